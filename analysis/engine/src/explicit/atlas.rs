//! A whole world with its moves stored and its game solved, for playing in.

use aem_semantics::Side;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::game::position;
use super::graph::Predecessors;
use super::{Explicit, Graph, StateTable};
use crate::diagnose::Solution;
use crate::{ActionId, Budget, Outcome, Stop, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub action: u32,
    pub to: u32,
}

/// States are numbered from 0, the start. No move leads out of a dead-end or a terminal state.
pub struct Atlas {
    table: StateTable,
    outcomes: Vec<Outcome>,
    live: FixedBitSet,
    unsafe_positions: FixedBitSet,
    turns_to_loss: Vec<u32>,
    /// By position.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Atlas {
    pub fn new(task: &Task, max_states: usize, budget: &mut Budget) -> Result<Self, Stop> {
        let mut graph = Graph::new(task);
        budget.keeping(0.7, |budget| graph.grow_until(budget, |graph| graph.len() > max_states))?;
        if !graph.is_complete() || graph.outgrown().is_some() {
            return Err(Stop::Memory);
        }
        let mut solution = Explicit::solve(&graph, budget)?;
        let threats: Vec<ActionId> =
            task.actions().iter().positions(|it| it.side == Side::Player).collect();
        let game = solution.play(&threats, budget)?;
        let (live, ids) = (solution.live.clone(), solution.live_ids());
        drop(solution);

        let mut edges = Vec::new();
        let edge = |from: usize, action: ActionId, to: usize| {
            Some((
                position(from, task.actions()[action].side),
                Edge { action: action as u32, to: to as u32 },
            ))
        };
        graph.collect_edges(&ids, budget, edge, |mut run, budget| {
            run.sort_unstable_by_key(|(position, edge)| (*position, edge.action));
            edges.extend(run);
            budget.fit(graph.bytes() + 32 * edges.len())
        })?;
        let mut starts = vec![0; 2 * graph.len() + 1];
        edges.iter().for_each(|(position, _)| starts[position + 1] += 1);
        (1..starts.len()).for_each(|position| starts[position] += starts[position - 1]);
        let (table, outcomes) = graph.into_states();
        let edges = edges.into_iter().map(|(_, edge)| edge).collect();
        Ok(Self {
            table,
            outcomes,
            live,
            unsafe_positions: game.unsafe_positions,
            turns_to_loss: game.turns,
            starts,
            edges,
        })
    }

    pub fn state_count(&self) -> usize {
        self.outcomes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn state(&self, id: usize) -> &[u64] {
        self.table.get(id)
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        self.table.find(state)
    }

    #[inline]
    pub fn outcome(&self, id: usize) -> Outcome {
        self.outcomes[id]
    }

    #[inline]
    pub fn is_dead(&self, id: usize) -> bool {
        !self.live[id] && self.outcomes[id] == Outcome::Ongoing
    }

    #[inline]
    pub fn is_safe(&self, id: usize, to_move: Side) -> bool {
        !self.is_dead(id) && !self.unsafe_positions[position(id, to_move)]
    }

    /// How many turns the player, to move, needs to force a dead-end.
    pub fn turns_to_loss(&self, id: usize) -> Option<u32> {
        Some(self.turns_to_loss[id]).filter(|&turns| turns > 0)
    }

    /// In the order of their actions.
    #[inline]
    pub fn moves(&self, id: usize, side: Side) -> &[Edge] {
        let position = position(id, side);
        &self.edges[self.starts[position] as usize..self.starts[position + 1] as usize]
    }

    pub fn all_moves(&self, id: usize) -> &[Edge] {
        &self.edges[self.starts[2 * id] as usize..self.starts[2 * id + 2] as usize]
    }

    /// For each state, the fewest moves by anyone to a target.
    pub fn distances(&self, is_target: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
        let all = 0..self.state_count();
        let edges = all
            .clone()
            .flat_map(|from| self.all_moves(from).iter().map(move |it| (from as u32, it.to)));
        let predecessors = Predecessors::new(all.len(), &edges.collect::<Vec<_>>());
        let mut distances: Vec<Option<u32>> =
            all.clone().map(|id| is_target(id).then_some(0)).collect();
        let mut queue: std::collections::VecDeque<usize> =
            all.filter(|&id| is_target(id)).collect();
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
