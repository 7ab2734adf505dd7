//! A whole world with its moves stored and its game solved, for playing in.

use std::collections::VecDeque;

use aem_semantics::Side;
use aem_semantics::ids::{IdSet, IdVec};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::game::{Game, position};
use super::graph::Predecessors;
use super::{Explicit, Graph, StateId, StateTable};
use crate::diagnose::SolvedSpace;
use crate::{ActionId, Budget, Outcome, Stop, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "(ActionId, StateId)", into = "(ActionId, StateId)")]
pub struct Edge {
    pub action: ActionId,
    pub to: StateId,
}

// There are millions, so they are stored without their fields' names.
impl From<(ActionId, StateId)> for Edge {
    fn from((action, to): (ActionId, StateId)) -> Self {
        Self { action, to }
    }
}

impl From<Edge> for (ActionId, StateId) {
    fn from(Edge { action, to }: Edge) -> Self {
        (action, to)
    }
}

/// No move leads out of a dead-end or a terminal state.
#[derive(Deserialize, Serialize)]
pub struct SolvedGraph {
    table: StateTable,
    outcomes: IdVec<StateId, Outcome>,
    live: IdSet<StateId>,
    game: Game,
    /// By position.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl SolvedGraph {
    pub fn new(task: &Task, max_states: usize, budget: &mut Budget) -> Result<Self, Stop> {
        let mut graph = Graph::new(task);
        budget.keeping(0.7, |budget| graph.grow_until(budget, |graph| graph.len() > max_states))?;
        if !graph.is_exhaustive() {
            return Err(Stop::Memory);
        }
        let mut solution = Explicit::solve(&graph, budget)?;
        let threats: Vec<ActionId> = task.actions_of(Side::Player).collect();
        let game = solution.play(&threats, budget)?;
        let live = solution.live.clone();
        let ids = solution.live_ids();
        drop(solution);

        let mut edges = Vec::new();
        let edge = |from: StateId, action: ActionId, to: StateId| {
            Some((position(from, task.actions()[action].side), Edge { action, to }))
        };
        graph.collect_edges(&ids, budget, edge, |mut run, budget| {
            run.sort_unstable_by_key(|(position, edge)| (*position, edge.action));
            edges.extend(run);
            budget.fit(graph.bytes() + 32 * edges.len())
        })?;
        let mut starts = vec![0; 2 * graph.len() + 1];
        for (position, _) in &edges {
            starts[position + 1] += 1;
        }
        for position in 1..starts.len() {
            starts[position] += starts[position - 1];
        }
        let (table, outcomes) = graph.into_states();
        let edges = edges.into_iter().map(|(_, edge)| edge).collect();
        Ok(Self { table, outcomes, live, game, starts, edges })
    }

    pub fn state_count(&self) -> usize {
        self.outcomes.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = StateId> + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &[u64] {
        self.table.get(id)
    }

    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.table.find(state)
    }

    #[inline]
    pub fn outcome(&self, id: StateId) -> Outcome {
        self.outcomes[id]
    }

    #[inline]
    pub fn is_dead(&self, id: StateId) -> bool {
        !self.live.contains(id) && self.outcomes[id] == Outcome::Ongoing
    }

    #[inline]
    pub fn is_safe(&self, id: StateId, to_move: Side) -> bool {
        !self.is_dead(id) && !self.game.unsafe_positions[position(id, to_move)]
    }

    /// How many turns the player, to move, needs to force a dead-end.
    pub fn turns_to_dead_end(&self, id: StateId) -> Option<u32> {
        self.game.turns_to_dead_end(id)
    }

    /// In the order of their actions.
    #[inline]
    pub fn moves(&self, id: StateId, side: Side) -> &[Edge] {
        let position = position(id, side);
        &self.edges[self.starts[position] as usize..self.starts[position + 1] as usize]
    }

    pub fn all_moves(&self, id: StateId) -> &[Edge] {
        let first = position(id, Side::Player);
        &self.edges[self.starts[first] as usize..self.starts[first + 2] as usize]
    }

    /// For each state, the fewest moves by anyone to a target.
    pub fn distances(&self, is_target: impl Fn(StateId) -> bool) -> IdVec<StateId, Option<u32>> {
        let edges =
            self.ids().flat_map(|from| self.all_moves(from).iter().map(move |it| (from, it.to)));
        let predecessors = Predecessors::new(self.state_count(), &edges.collect_vec());
        let mut distances: IdVec<_, _> = self.ids().map(|id| is_target(id).then_some(0)).collect();
        let mut queue: VecDeque<_> = self.ids().filter(|&id| is_target(id)).collect();
        while let Some(id) = queue.pop_front() {
            for source in predecessors.of(id) {
                if distances[source].is_none() {
                    distances[source] = distances[id].map(|distance| distance + 1);
                    queue.push_back(source);
                }
            }
        }
        distances
    }
}
