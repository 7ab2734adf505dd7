//! One game of self-play, and what each position in it was worth.
//!
//! How one game ends is mostly luck. So a position's worth is taken to be what the search expected
//! there, plus the surprise that followed: how much better the option taken turned out than the search
//! had thought it. The luck of which option was taken cancels, and the mean stays true even where the
//! networks are wrong. A surprise that follows an exploring move says little of normal play, and
//! counts for less (as in Retrace).

use aem_evaluate::players::Curious;
use aem_game::{End, PlayerKind, Position, Random};
use aem_managers::model::{Branch, Encoder, Tree, learners};
use aem_semantics::Side;
use itertools::Itertools;
use rand::Rng;

/// How often a side that learns moves at random.
const EXPLORATION: f32 = 0.1;
/// What a surprise keeps with each turn that it is carried back.
const TRUST: f32 = 0.95;

/// What the networks are fitted to.
pub(crate) struct Sample {
    pub(crate) position: Position,
    pub(crate) to_move: Side,
    /// By side.
    pub(crate) values: [f32; 2],
    /// The search's chance for each option, by its place among a policy's outputs.
    pub(crate) policy: Box<[(i32, f32)]>,
}

pub(crate) struct Episode {
    pub(crate) samples: Vec<Sample>,
    pub(crate) end: End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Exploring,
    /// The manager always takes its best option.
    Greedy,
}

struct Turn {
    sample: Sample,
    /// What the search thought of the option that was taken.
    expected: [f32; 2],
    /// How much of the surprise counts.
    trust: f32,
}

pub(crate) struct Ongoing<'g> {
    pub(crate) tree: Tree,
    pub(crate) end: Option<End>,
    /// Where it is the player. Any other is played by the search.
    curious: Option<Curious<'g>>,
    random: Random,
    turns: Vec<Turn>,
}

impl<'g> Ongoing<'g> {
    pub(crate) fn new(start: Position, curious: Option<Curious<'g>>, random: Random) -> Self {
        Self { tree: Tree::new(start, Side::Player), end: None, curious, random, turns: Vec::new() }
    }

    /// Once the search has valued the options.
    pub(crate) fn take_turn(&mut self, player: PlayerKind, mode: Mode) {
        let random = &mut self.random;
        let mover = self.tree.root().to_move;
        let mut curious = self.curious.as_mut().filter(|_| mover == Side::Player);
        if let Some(curious) = &mut curious {
            let choices = self.tree.options().iter().filter_map(|it| it.choice).collect_vec();
            let chances = curious.chances(&self.tree.root().position, &choices, random);
            self.tree.set_chances(&chances);
        }
        let root = self.tree.root();
        let options = self.tree.options();
        let explores = mode == Mode::Exploring && learners(player).contains(&mover);
        let exploration = if explores { EXPLORATION } else { 0.0 };
        let odds = |option: &Branch| {
            (1.0 - exploration) * option.chance + exploration / options.len() as f32
        };
        let (taken, values) = if mode == Mode::Greedy && mover == Side::Manager {
            (self.tree.best(), options[self.tree.best()].values)
        } else {
            let mut left = random.random::<f32>();
            let drawn = options.iter().position(|option| {
                left -= odds(option);
                left < 0.0
            });
            (drawn.unwrap_or_else(|| self.tree.best()), root.values)
        };
        let trust = match mode {
            Mode::Exploring => TRUST * (options[taken].chance / odds(&options[taken])).min(1.0),
            Mode::Greedy => 1.0,
        };
        let mut policy = Box::default();
        if explores || (mode == Mode::Exploring && curious.is_some()) {
            policy = options.iter().map(|it| (Encoder::option(it.choice), it.chance)).collect();
        }
        if let Some(curious) = curious {
            curious.attempt(&root.position, options[taken].choice);
        }
        let sample = Sample { position: root.position.clone(), to_move: mover, values, policy };
        self.turns.push(Turn { sample, expected: options[taken].values, trust });
        self.end = options[taken].end;
        self.tree.descend(taken);
    }

    pub(crate) fn review(mut self) -> Option<Episode> {
        let mut later = self.turns.last()?.expected;
        for Turn { sample, expected, trust } in self.turns.iter_mut().rev() {
            for side in 0..2 {
                sample.values[side] += *trust * (later[side] - expected[side]);
            }
            later = sample.values;
        }
        Some(Episode {
            samples: self.turns.into_iter().map(|turn| turn.sample).collect(),
            end: self.end?,
        })
    }
}
