//! Expected rewards against the random player, by backward induction over the rounds left.

use aem_engine::{SolvedGraph, StateId};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use smallvec::SmallVec;

use crate::{Choice, Game, Position};

/// How the manager chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Pass,
    /// The best of the options in the safe region, or of all where none is.
    BestSafe,
}

pub struct Values {
    policy: Policy,
    /// For the states that end the game.
    rewards: IdVec<StateId, Option<f64>>,
    /// By rounds left and then by state, with the player to move.
    table: Vec<IdVec<StateId, f64>>,
}

/// The states that a side can bring about, passing first.
pub(crate) fn options(
    graph: &SolvedGraph,
    id: StateId,
    side: Side,
) -> impl Iterator<Item = StateId> + Clone {
    [id].into_iter().chain(graph.moves(id, side).iter().map(|edge| edge.to))
}

impl Values {
    /// How many numbers a table may hold.
    pub const MAX_ENTRIES: usize = 100_000_000;

    /// `None` where the game has no solved graph.
    pub fn new(game: &Game, policy: Policy) -> Option<Self> {
        let graph = game.solved_graph()?;
        let all = graph.ids();
        let rewards: IdVec<_, _> =
            all.clone().map(|id| game.end_of(graph, id).map(|end| game.reward(end))).collect();
        let open: Vec<StateId> = all.filter(|&id| rewards[id].is_none()).collect();
        let last = rewards.iter().map(|reward| reward.unwrap_or(game.rules.draw)).collect();
        let mut values = Self { policy, rewards, table: vec![last] };
        let permitted: Vec<SmallVec<[StateId; 4]>> =
            open.iter().map(|&id| values.permitted(graph, id).collect()).collect();

        let mut for_manager = values.table[0].clone();
        for rounds in 0..game.rules.horizon {
            let later = &values.table[rounds];
            for (&id, options) in open.iter().zip(&permitted) {
                for_manager[id] = options.iter().map(|&it| later[it]).fold(f64::MIN, f64::max);
            }
            let mut for_player = later.clone();
            for &id in &open {
                let total: f64 = options(graph, id, Side::Player).map(|it| for_manager[it]).sum();
                for_player[id] = total / (1 + graph.moves(id, Side::Player).len()) as f64;
            }
            values.table.push(for_player);
        }
        Some(values)
    }

    /// The states among which the manager chooses.
    pub(crate) fn permitted(
        &self,
        graph: &SolvedGraph,
        id: StateId,
    ) -> impl Iterator<Item = StateId> {
        let all = options(graph, id, Side::Manager).take(if self.policy == Policy::Pass {
            1
        } else {
            usize::MAX
        });
        let has_safe = all.clone().any(|it| graph.is_safe(it, Side::Player));
        all.filter(move |&it| !has_safe || graph.is_safe(it, Side::Player))
    }

    pub(crate) fn of(
        &self,
        graph: &SolvedGraph,
        id: StateId,
        to_move: Side,
        rounds_left: usize,
    ) -> f64 {
        match (self.rewards[id], to_move) {
            (Some(reward), _) => reward,
            (None, Side::Player) => self.table[rounds_left][id],
            (None, Side::Manager) => self
                .permitted(graph, id)
                .map(|it| self.table[rounds_left - 1][it])
                .fold(f64::MIN, f64::max),
        }
    }

    pub fn of_start(&self) -> f64 {
        self.table[self.table.len() - 1][StateId::START]
    }

    /// The move that takes the story to its best state. `None` is a pass.
    pub(crate) fn best_reply(
        &self,
        game: &Game,
        graph: &SolvedGraph,
        position: &Position,
    ) -> Option<Choice> {
        let best = self.best(game, graph, position.id(), position.rounds_left);
        game.choices(position, Side::Manager).into_iter().find(|choice| choice.target() == best)
    }

    /// Where the manager takes the story. Of equals it prefers the nearer to a win, and then passing.
    pub(crate) fn best(
        &self,
        game: &Game,
        graph: &SolvedGraph,
        id: StateId,
        rounds_left: usize,
    ) -> StateId {
        let distance =
            |id: StateId| game.distances_to_win().and_then(|it| it[id]).unwrap_or(u32::MAX);
        let value = |id: StateId| self.table[rounds_left - 1][id];
        let order = |&left: &StateId, &right: &StateId| {
            value(right).total_cmp(&value(left)).then_with(|| distance(left).cmp(&distance(right)))
        };
        self.permitted(graph, id).min_by(order).unwrap_or(id)
    }
}
