//! Plays many games at once, and works out what each position in them was worth.
//!
//! How one game ends is mostly luck. So a position's worth is taken to be what the search expected
//! there, plus the surprise that followed: how much better the option taken turned out than the search
//! had thought it. The luck of which option was taken cancels, and the mean stays true even where the
//! networks are wrong. A surprise that follows an exploring move says little of normal play, and
//! counts for less (as in Retrace).

use std::sync::Arc;

use aem_game::{End, Game, Position, Random, random_stream};
use aem_managers::model::{Branch, Encoder, GuidedSearch, Networks, Tree};
use aem_semantics::Side;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use tch::Device;

use crate::tensors::DeviceNetworks;

/// Games that move in step, so that the networks see their positions in one batch.
const GAMES_PER_BATCH: usize = 128;
/// One step, which values every option.
const SEARCH_BUDGET: usize = 1;
/// How often a side that learns moves at random.
const EXPLORATION: f32 = 0.1;
/// What a surprise keeps with each turn that it is carried back.
const TRUST: f32 = 0.95;
const FROM_THE_BEGINNING: f64 = 0.3;
const MAX_DETOUR: usize = 10;

/// What the networks are fitted to.
pub(crate) struct Sample {
    pub(crate) position: Position,
    pub(crate) to_move: Side,
    /// By side.
    pub(crate) values: [f32; 2],
    /// The search's chance for each option, by its place among a policy's outputs.
    pub(crate) policy: Box<[(u32, f32)]>,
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

pub(crate) struct SelfPlay {
    pub(crate) game: Arc<Game>,
    pub(crate) search: GuidedSearch,
    pub(crate) learning_sides: &'static [Side],
    pub(crate) device: Device,
}

struct Turn {
    sample: Sample,
    /// What the search thought of the option that was taken.
    expected: [f32; 2],
    /// How much of the surprise counts.
    trust: f32,
}

struct Ongoing {
    tree: Tree,
    turns: Vec<Turn>,
    end: Option<End>,
}

impl SelfPlay {
    /// One game from each start. The games depend on the seed, and not on the threads.
    pub(crate) fn play(
        &self,
        networks: &Networks,
        starts: &[Position],
        mode: Mode,
        seed: u64,
    ) -> Vec<Episode> {
        let batches = starts.par_chunks(GAMES_PER_BATCH.min(starts.len().div_ceil(2))).enumerate();
        let play = |(batch, starts)| {
            self.play_batch(networks, starts, mode, &mut random_stream(seed, batch))
        };
        batches.flat_map_iter(play).collect()
    }

    fn play_batch(
        &self,
        networks: &Networks,
        starts: &[Position],
        mode: Mode,
        random: &mut Random,
    ) -> Vec<Episode> {
        let networks = DeviceNetworks::new(networks, self.device);
        let begin = |start: &Position| Ongoing {
            tree: Tree::new(start.clone(), Side::Player),
            turns: Vec::new(),
            end: None,
        };
        let mut games = starts.iter().map(begin).collect_vec();

        loop {
            let mut open = games.iter_mut().filter(|it| it.end.is_none()).collect_vec();
            if open.is_empty() {
                return games.into_iter().filter_map(Ongoing::review).collect();
            }
            self.search.search(
                &networks,
                &mut open.iter_mut().map(|it| &mut it.tree).collect_vec(),
                SEARCH_BUDGET,
            );
            for game in open {
                self.take_turn(game, mode, random);
            }
        }
    }

    fn take_turn(&self, game: &mut Ongoing, mode: Mode, random: &mut Random) {
        let root = game.tree.root();
        let options = game.tree.options();
        let explores = mode == Mode::Exploring && self.learning_sides.contains(&root.to_move);
        let exploration = if explores { EXPLORATION } else { 0.0 };
        let odds = |option: &Branch| {
            (1.0 - exploration) * option.chance + exploration / options.len() as f32
        };
        let (taken, values) = if mode == Mode::Greedy && root.to_move == Side::Manager {
            (game.tree.best(), options[game.tree.best()].values)
        } else {
            let mut left = random.random::<f32>();
            let drawn = options.iter().position(|option| {
                left -= odds(option);
                left < 0.0
            });
            (drawn.unwrap_or_else(|| game.tree.best()), root.values)
        };
        let trust = match mode {
            Mode::Exploring => TRUST * (options[taken].chance / odds(&options[taken])).min(1.0),
            Mode::Greedy => 1.0,
        };
        let mut policy = Box::default();
        if explores {
            policy =
                options.iter().map(|it| (Encoder::option(it.choice) as u32, it.chance)).collect();
        }
        let sample =
            Sample { position: root.position.clone(), to_move: root.to_move, values, policy };
        game.turns.push(Turn { sample, expected: options[taken].values, trust });
        game.end = options[taken].end;
        game.tree.descend(taken);
    }

    /// Some games start at the beginning. The others start a few random moves from somewhere that
    /// play has been, so that the networks also learn what good play would never show them.
    pub(crate) fn starts(
        &self,
        count: usize,
        visited: &[Sample],
        random: &mut Random,
    ) -> Vec<Position> {
        let game = &self.game;
        let start = |_| {
            if random.random_bool(FROM_THE_BEGINNING) {
                return game.start();
            }
            let mut position =
                visited.choose(random).map_or_else(|| game.start(), |it| it.position.clone());
            for _ in 0..random.random_range(0..=MAX_DETOUR) {
                let side = if random.random() { Side::Player } else { Side::Manager };
                let next =
                    game.after(&position, game.choices(&position, side).choose(random).copied());
                if game.end(&next).is_none() {
                    position = next;
                }
            }
            // Hovers ask about every state with the whole horizon to go.
            position.rounds_left =
                game.scoring.horizon.min(random.random_range(1..=2 * game.scoring.horizon));
            position
        };
        (0..count).map(start).collect()
    }
}

impl Ongoing {
    fn review(mut self) -> Option<Episode> {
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
