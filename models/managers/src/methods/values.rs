//! Expected rewards against the random player, by backward induction over the rounds left.

use std::sync::Arc;

use aem_engine::{Edge, SolvedGraph, StateId};
use aem_game::{Choice, Game, Position};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use smallvec::SmallVec;

/// How the manager chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Pass,
    /// The best of the options in the safe region, or of all where none is.
    BestSafe,
}

pub struct Values {
    game: Arc<Game>,
    policy: Policy,
    /// For the states that end the game.
    rewards: IdVec<StateId, Option<f64>>,
    /// By rounds left and then by state, with the player to move.
    table: Vec<IdVec<StateId, f64>>,
}

/// The states that a side can bring about, passing first.
pub fn reachable_in_a_turn(
    graph: &SolvedGraph,
    id: StateId,
    side: Side,
) -> impl Iterator<Item = StateId> + Clone {
    std::iter::once(id).chain(graph.moves(id, side).iter().map(|edge| edge.to))
}

impl Values {
    /// `None` where the game has no solved graph.
    pub fn new(game: &Arc<Game>, policy: Policy) -> Option<Self> {
        let graph = game.solved_graph()?;
        let reward = |id| game.end_in(graph, id).map(|end| game.reward(end));
        let rewards: IdVec<StateId, Option<f64>> = graph.ids().map(reward).collect();
        let open: Vec<StateId> = graph.ids().filter(|id| rewards[*id].is_none()).collect();
        let at_horizon = rewards.iter().map(|it| it.unwrap_or(game.scoring.draw)).collect();
        let mut values = Self { game: game.clone(), policy, rewards, table: vec![at_horizon] };
        let permitted: Vec<SmallVec<[StateId; 4]>> =
            open.iter().map(|&id| values.permitted(graph, id).collect()).collect();

        let mut for_manager = values.table[0].clone();
        for rounds in 0..game.scoring.horizon {
            let later = &values.table[rounds];
            for (&id, options) in open.iter().zip(&permitted) {
                for_manager[id] = options.iter().map(|&it| later[it]).fold(f64::MIN, f64::max);
            }
            let mut for_player = later.clone();
            for &id in &open {
                let options = reachable_in_a_turn(graph, id, Side::Player);
                let total: f64 = options.map(|it| for_manager[it]).sum();
                for_player[id] = total / (1 + graph.moves(id, Side::Player).len()) as f64;
            }
            values.table.push(for_player);
        }
        Some(values)
    }

    /// The states among which the manager chooses.
    fn permitted(&self, graph: &SolvedGraph, id: StateId) -> impl Iterator<Item = StateId> {
        let count = match self.policy {
            Policy::Pass => 1,
            Policy::BestSafe => usize::MAX,
        };
        let all = reachable_in_a_turn(graph, id, Side::Manager).take(count);
        let has_safe = all.clone().any(|it| graph.is_safe(it, Side::Player));
        all.filter(move |&it| !has_safe || graph.is_safe(it, Side::Player))
    }

    /// `None` for a state that is not in the graph, as one past the end of the story is not.
    pub fn of(&self, position: &Position, to_move: Side) -> Option<f64> {
        let (graph, id) = self.game.locate(position)?;
        Some(self.of_state(graph, id, to_move, position.rounds_left))
    }

    pub fn of_state(&self, graph: &SolvedGraph, id: StateId, to_move: Side, rounds: usize) -> f64 {
        if let Some(reward) = self.rewards[id] {
            return reward;
        }
        match to_move {
            Side::Player => self.table[rounds][id],
            Side::Manager => {
                let later = &self.table[rounds - 1];
                self.permitted(graph, id).map(|it| later[it]).fold(f64::MIN, f64::max)
            }
        }
    }

    pub fn of_start(&self) -> f64 {
        self.table[self.game.scoring.horizon][StateId::START]
    }

    /// The move that takes the story to its best state. `None` is a pass.
    pub fn best_reply(&self, position: &Position) -> Option<Choice> {
        let (graph, id) = self.game.locate(position)?;
        self.best_edge(graph, id, position.rounds_left).map(Choice::from)
    }

    /// The same. Of equals it prefers the nearer to a win, and then passing.
    pub fn best_edge(&self, graph: &SolvedGraph, id: StateId, rounds: usize) -> Option<Edge> {
        let distances = self.game.distances_to_win()?;
        let distance = |id: &StateId| distances[*id].unwrap_or(u32::MAX);
        let value = |id: &StateId| self.table[rounds - 1][*id];
        let best = self.permitted(graph, id).min_by(|left, right| {
            value(right).total_cmp(&value(left)).then_with(|| distance(left).cmp(&distance(right)))
        })?;
        graph.moves(id, Side::Manager).iter().find(|edge| edge.to == best).copied()
    }
}
