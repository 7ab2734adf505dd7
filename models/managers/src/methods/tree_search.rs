//! Monte Carlo tree search with a value for each side, since the game is not zero-sum.
//!
//! Each side picks by UCB on its own value, except that a random or curious player has no value and is sampled.
//! A leaf is played out with the player at random and the manager looking one move ahead. Neither in the
//! tree nor in a playout does the manager step into a known dead-end.

use std::ops::Range;

use aem_game::{Choice, End, Game, PlayerKind, Position, Random, Scoring};
use aem_semantics::Side;
use rand::Rng;
use rand::seq::SliceRandom;

const EXPLORATION: f64 = 0.9;
/// How often the manager moves in a playout with no threat. Moving at random is mostly worse than doing nothing.
const PLAYOUT_ACTIVITY: f64 = 0.15;
/// A playout that has not ended after so many rounds is a draw: played at random, it will not be won.
const MAX_PLAYOUT: usize = Scoring::LEAST_HORIZON;
const ROOT: usize = 0;

#[derive(Clone, Default)]
struct Node {
    /// What led here from the parent.
    choice: Option<Choice>,
    /// Indices of the tree. Empty until the second visit.
    children: Range<usize>,
    visits: f64,
    /// By side.
    totals: [f64; 2],
}

pub struct TreeSearch<'g> {
    game: &'g Game,
    player: PlayerKind,
    simulations: usize,
    tree: Vec<Node>,
    /// The nodes of the present simulation.
    path: Vec<usize>,
    choices: Vec<Choice>,
}

/// What a search found of one option.
#[derive(Clone, Copy, Debug)]
pub struct SampledOption {
    /// `None` is a pass.
    pub choice: Option<Choice>,
    pub visits: f64,
    /// The manager's mean reward.
    pub value: f64,
}

impl<'g> TreeSearch<'g> {
    pub fn new(game: &'g Game, player: PlayerKind, simulations: usize) -> Self {
        Self { game, player, simulations, tree: Vec::new(), path: Vec::new(), choices: Vec::new() }
    }

    /// Passing comes first.
    pub fn options(
        &mut self,
        root: &Position,
        to_move: Side,
        random: &mut Random,
    ) -> Vec<SampledOption> {
        self.tree = vec![Node::default()];
        self.expand(ROOT, root, to_move);
        for _ in 0..self.simulations.max(self.tree.len()) {
            let end = self.simulate(root.clone(), to_move, random);
            self.back_up(end);
        }
        let sampled = |node: &Node| SampledOption {
            choice: node.choice,
            visits: node.visits,
            value: node.totals[Side::Manager as usize] / node.visits.max(1.0),
        };
        self.tree[self.tree[ROOT].children.clone()].iter().map(sampled).collect()
    }

    /// The option that was visited most, and of equals the first.
    pub fn best_reply(&mut self, position: &Position, random: &mut Random) -> SampledOption {
        let options = self.options(position, Side::Manager, random);
        let mut best = options[0];
        for option in options {
            if option.visits > best.visits {
                best = option;
            }
        }
        best
    }

    /// Goes down the tree to a node that is new, and plays the game out from there.
    fn simulate(&mut self, mut position: Position, mut side: Side, random: &mut Random) -> End {
        let mut node = ROOT;
        self.path.clear();
        self.path.push(node);
        loop {
            if self.tree[node].children.is_empty() {
                if self.tree[node].visits == 0.0 {
                    return self.play_out(position, side, random);
                }
                self.expand(node, &position, side);
            }
            node = if side == Side::Player && self.is_player_sampled() {
                self.least_visited_child(node, random)
            } else {
                self.most_promising_child(node, side)
            };
            self.path.push(node);
            if let Some(end) = self.game.take_turn(&mut position, side, self.tree[node].choice) {
                return end;
            }
            side = side.other();
        }
    }

    fn is_player_sampled(&self) -> bool {
        matches!(self.player, PlayerKind::Random | PlayerKind::Curious)
    }

    fn back_up(&mut self, end: End) {
        let for_player = self.player.payoff(self.game, end);
        let for_manager = self.game.reward(end);
        for &index in &self.path {
            let node = &mut self.tree[index];
            node.visits += 1.0;
            node.totals[Side::Player as usize] += for_player;
            node.totals[Side::Manager as usize] += for_manager;
        }
    }

    fn is_fatal(&self, position: &Position, choice: Choice) -> bool {
        self.game.end(&self.game.after(position, Some(choice))) == Some(End::DeadEnd)
    }

    fn expand(&mut self, node: usize, position: &Position, side: Side) {
        let first = self.tree.len();
        self.tree.push(Node::default());
        for choice in self.game.choices(position, side) {
            if side == Side::Player || !self.is_fatal(position, choice) {
                self.tree.push(Node { choice: Some(choice), ..Node::default() });
            }
        }
        self.tree[node].children = first..self.tree.len();
    }

    /// In turn, from a random first: as fair as dice, with less noise.
    fn least_visited_child(&self, node: usize, random: &mut Random) -> usize {
        let Node { children, visits, .. } = &self.tree[node];
        let mut offset = 0;
        if *visits < children.len() as f64 {
            offset = random.random_range(0..children.len() as u32) as usize;
        }
        (0..children.len())
            .map(|step| children.start + (step + offset) % children.len())
            .min_by_key(|&child| self.tree[child].visits as u64)
            .unwrap_or(children.start)
    }

    /// By the upper confidence bound, and of equals the first.
    fn most_promising_child(&self, node: usize, side: Side) -> usize {
        let Node { children, visits, .. } = &self.tree[node];
        let bound = |child: &usize| {
            let child = &self.tree[*child];
            if child.visits == 0.0 {
                return f64::INFINITY;
            }
            let mean = child.totals[side as usize] / child.visits;
            mean + EXPLORATION * (libm::log(*visits) / child.visits).sqrt()
        };
        let best =
            children.clone().rev().max_by(|left, right| bound(left).total_cmp(&bound(right)));
        best.unwrap_or(children.start)
    }

    /// Whether the player has a move into a dead-end.
    fn is_threatened(&mut self, position: &Position) -> bool {
        self.game.fill_choices(position, Side::Player, &mut self.choices);
        self.choices.iter().any(|&choice| self.is_fatal(position, choice))
    }

    /// Mostly a pass, unless that leaves a threat which some move takes away.
    fn quick_reply(&mut self, position: &Position, random: &mut Random) -> Option<Choice> {
        if !self.is_threatened(position) && !random.random_bool(PLAYOUT_ACTIVITY) {
            return None;
        }
        let mut replies = self.game.choices(position, Side::Manager);
        replies.shuffle(random);
        replies.into_iter().find(|&reply| {
            let next = self.game.after(position, Some(reply));
            match self.game.end(&next) {
                Some(end) => self.game.is_win(end),
                None => !self.is_threatened(&next),
            }
        })
    }

    fn random_option(&mut self, position: &Position, random: &mut Random) -> Option<Choice> {
        self.game.fill_choices(position, Side::Player, &mut self.choices);
        let drawn = random.random_range(0..=self.choices.len() as u32);
        self.choices.get(drawn as usize).copied()
    }

    fn play_out(&mut self, mut position: Position, mut side: Side, random: &mut Random) -> End {
        position.rounds_left = position.rounds_left.min(MAX_PLAYOUT);
        loop {
            let option = match side {
                Side::Player => self.random_option(&position, random),
                Side::Manager => self.quick_reply(&position, random),
            };
            if let Some(end) = self.game.take_turn(&mut position, side, option) {
                return end;
            }
            side = side.other();
        }
    }
}
