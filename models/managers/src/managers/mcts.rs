//! Monte Carlo tree search with a value for each side, since the game is not zero-sum.
//!
//! Each side picks by UCB on its own value, except that a random player has no value and is sampled.
//! A leaf is played out with the player at random and the manager looking one move ahead. Neither in the
//! tree nor in a playout does the manager step into a known dead-end.

use aem_semantics::Side;
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Manager, Reply};
use crate::players::Aim;
use crate::{Choice, End, Game, Position, Random};

const EXPLORATION: f64 = 0.9;
/// How often the manager moves in a playout with no threat. Moving at random is mostly worse than doing nothing.
const PLAYOUT_ACTIVITY: f64 = 0.15;

#[derive(Clone, Default)]
struct Node {
    /// What led here from the parent.
    choice: Option<Choice>,
    /// Indices of the tree. Empty until the second visit.
    children: std::ops::Range<usize>,
    visits: f64,
    /// The player's and the manager's.
    totals: [f64; 2],
}

#[derive(Clone)]
pub(crate) struct Mcts<'g> {
    game: &'g Game,
    aim: Aim,
    simulations: usize,
    tree: Vec<Node>,
    choices: Vec<Choice>,
}

/// What a search found of one option.
pub(crate) struct Finding {
    pub(crate) choice: Option<Choice>,
    pub(crate) visits: f64,
    /// The manager's mean reward.
    pub(crate) value: f64,
}

impl<'g> Mcts<'g> {
    pub(crate) fn new(game: &'g Game, aim: Aim, simulations: usize) -> Self {
        Self { game, aim, simulations, tree: Vec::new(), choices: Vec::new() }
    }

    /// Passing comes first.
    pub(crate) fn search(
        &mut self,
        root: &Position,
        to_move: Side,
        random: &mut Random,
    ) -> Vec<Finding> {
        self.tree = vec![Node::default()];
        self.expand(0, root, to_move);
        let mut path = Vec::new();
        for _ in 0..self.simulations.max(self.tree.len()) {
            let (mut position, mut side) = (root.clone(), to_move);
            path.clear();
            path.push(0);
            let end = loop {
                let node = path[path.len() - 1];
                if self.tree[node].children.is_empty() {
                    if self.tree[node].visits == 0.0 {
                        break self.play_out(position, side, random);
                    }
                    self.expand(node, &position, side);
                }
                let child = self.select(node, side, random);
                path.push(child);
                if let Some(end) = self.take(&mut position, &mut side, self.tree[child].choice) {
                    break end;
                }
            };
            let rewards = [self.aim.payoff(self.game, end), self.game.reward(end)];
            for &node in &path {
                self.tree[node].visits += 1.0;
                (0..2).for_each(|side| self.tree[node].totals[side] += rewards[side]);
            }
        }
        let finding = |it: &Node| Finding {
            choice: it.choice,
            visits: it.visits,
            value: it.totals[Side::Manager as usize] / it.visits.max(1.0),
        };
        self.tree[self.tree[0].children.clone()].iter().map(finding).collect()
    }

    pub(crate) fn best_reply(&mut self, position: &Position, random: &mut Random) -> Finding {
        let mut findings = self.search(position, Side::Manager, random);
        let most = (0..findings.len())
            .rev()
            .max_by(|&left, &right| findings[left].visits.total_cmp(&findings[right].visits));
        findings.swap_remove(most.unwrap_or(0))
    }

    fn is_fatal(&self, position: &Position, choice: Choice) -> bool {
        self.game.end(&self.game.after(position, Some(choice))) == Some(End::DeadEnd)
    }

    fn expand(&mut self, node: usize, position: &Position, side: Side) {
        let mut choices = self.game.choices(position, side);
        choices.retain(|&choice| side == Side::Player || !self.is_fatal(position, choice));
        let first = self.tree.len();
        let options = [None].into_iter().chain(choices.into_iter().map(Some));
        self.tree.extend(options.map(|choice| Node { choice, ..Node::default() }));
        self.tree[node].children = first..self.tree.len();
    }

    fn select(&self, node: usize, side: Side, random: &mut Random) -> usize {
        let Node { children, visits, .. } = &self.tree[node];
        if side == Side::Player && self.aim == Aim::Random {
            // In turn, from a random first: as fair as dice, with less noise.
            let offset = if *visits < children.len() as f64 {
                random.random_range(0..children.len() as u32) as usize
            } else {
                0
            };
            let turn = |step: usize| children.start + (step + offset) % children.len();
            return (0..children.len())
                .map(turn)
                .min_by_key(|&it| self.tree[it].visits as u64)
                .unwrap_or(children.start);
        }
        let bound = |child: usize| match &self.tree[child] {
            Node { visits: 0.0, .. } => f64::INFINITY,
            child => {
                child.totals[side as usize] / child.visits
                    + EXPLORATION * (visits.ln() / child.visits).sqrt()
            }
        };
        children
            .clone()
            .rev()
            .max_by(|&left, &right| bound(left).total_cmp(&bound(right)))
            .unwrap_or(children.start)
    }

    /// One side's turn.
    #[inline]
    fn take(
        &self,
        position: &mut Position,
        side: &mut Side,
        choice: Option<Choice>,
    ) -> Option<End> {
        let mover = std::mem::replace(side, side.other());
        self.game.take_turn(position, mover, choice)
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

    fn play_out(&mut self, mut position: Position, mut side: Side, random: &mut Random) -> End {
        loop {
            let choice = if side == Side::Player {
                self.game.fill_choices(&position, side, &mut self.choices);
                self.choices
                    .get(random.random_range(0..=self.choices.len() as u32) as usize)
                    .copied()
            } else {
                self.quick_reply(&position, random)
            };
            if let Some(end) = self.take(&mut position, &mut side, choice) {
                return end;
            }
        }
    }
}

impl<'g> Manager<'g> for Mcts<'g> {
    fn reply(&mut self, position: &Position, _: Option<Choice>, random: &mut Random) -> Reply {
        let has_choice = !self.game.choices(position, Side::Manager).is_empty();
        has_choice.then(|| self.best_reply(position, random).choice).flatten().into()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(Self::new(self.game, self.aim, self.simulations))
    }
}
