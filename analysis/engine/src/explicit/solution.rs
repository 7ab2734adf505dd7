//! A complete graph with its dead-ends, answering what a diagnosis asks.

use std::collections::BTreeMap;

use aem_semantics::Side;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::columns::Columns;
use super::game::{Board, Game, position};
use super::graph::Predecessors;
use super::{Graph, live_states};
use crate::diagnose::{Door, Reach, Solution};
use crate::task::Formula;
use crate::{ActionId, Budget, Outcome, Stop, Task};

/// A move from a live state into a dead-end.
#[derive(Clone, Copy)]
struct Fall {
    from: u32,
    action: u32,
    to: u32,
}

pub(crate) struct Explicit<'g> {
    graph: &'g Graph<'g>,
    pub(super) live: FixedBitSet,
    /// By schema, nearest the start first.
    falls: BTreeMap<usize, Vec<Fall>>,
    board: Option<Board>,
}

impl<'g> Explicit<'g> {
    pub(crate) fn solve(graph: &'g Graph<'g>, budget: &mut Budget) -> Result<Self, Stop> {
        let live = live_states(graph, budget)?;
        let mut this = Self { graph, live, falls: BTreeMap::new(), board: None };
        if (0..graph.len()).any(|id| this.is_dead_id(id)) {
            let (mut falls, mut count) = (BTreeMap::<usize, Vec<Fall>>::new(), 0);
            let fall = |from: usize, action: ActionId, to: usize| {
                this.is_dead_id(to).then_some(Fall {
                    from: from as u32,
                    action: action as u32,
                    to: to as u32,
                })
            };
            graph.collect_edges(&this.live_ids(), budget, fall, |run, budget| {
                count += run.len();
                for fall in run {
                    falls
                        .entry(graph.task.actions()[fall.action as usize].schema)
                        .or_default()
                        .push(fall);
                }
                budget.fit(2 * graph.bytes() + count * size_of::<Fall>())
            })?;
            this.falls = falls;
        }
        Ok(this)
    }

    pub(super) fn live_ids(&self) -> Vec<u32> {
        self.live.ones().map(|id| id as u32).collect()
    }

    fn is_dead_id(&self, id: usize) -> bool {
        !self.live[id] && self.graph.outcome(id) == Outcome::Ongoing
    }

    fn falls_of(&self, schema: usize, side: Option<Side>) -> impl Iterator<Item = &Fall> {
        let actions = self.graph.task.actions();
        let falls = self.falls.get(&schema).into_iter().flatten();
        falls.filter(move |fall| side.is_none_or(|side| actions[fall.action as usize].side == side))
    }

    fn lay_board(&self, budget: &mut Budget) -> Result<Board, Stop> {
        let graph = self.graph;
        let (mut player, mut manager) = (Vec::new(), Vec::new());
        let mut options = vec![1; graph.len()];
        let edge = |from: usize, action: ActionId, to: usize| {
            (!self.is_dead_id(to))
                .then(|| (graph.task.actions()[action].side, (from as u32, to as u32)))
        };
        graph.collect_edges(&self.live_ids(), budget, edge, |run, budget| {
            for (side, edge) in run {
                options[edge.0 as usize] += u32::from(side == Side::Manager);
                if side == Side::Player { player.push(edge) } else { manager.push(edge) }
            }
            budget.fit(graph.bytes() + 40 * graph.len() + 12 * (player.len() + manager.len()))
        })?;
        budget.spend(15 * (player.len() + manager.len()))?;
        let [player_moves, manager_moves] =
            [player, manager].map(|it| Predecessors::new(graph.len(), &it));
        Ok(Board { player_moves, manager_moves, options })
    }
}

impl Reach for Graph<'_> {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let counts = |id: usize| !before_the_end || self.outcome(id) == Outcome::Ongoing;
        let found =
            (0..self.len()).position(|id| counts(id) && self.task.holds(self.state(id), formula));
        budget.spend(found.unwrap_or(self.len()) * (4 + formula.size()))?;
        Ok(found.is_some())
    }
}

impl<'g> Solution for Explicit<'g> {
    type Set = Columns<'g>;
    type Game = Game;

    fn task(&self) -> &Task {
        self.graph.task
    }

    fn is_dead(&self, state: &[u64]) -> bool {
        self.graph.find(state).is_some_and(|id| self.is_dead_id(id))
    }

    fn doors(&self) -> Vec<Door> {
        let door = |(&schema, side): (&usize, Side)| {
            let nearest = self.falls_of(schema, Some(side)).next()?;
            let actions: FixedBitSet =
                self.falls_of(schema, Some(side)).map(|it| it.action as usize).collect();
            let witness =
                [self.graph.path_to(nearest.from as usize), vec![nearest.action as ActionId]]
                    .concat();
            Some(Door { schema, side, instances: Some(actions.count_ones(..)), witness })
        };
        self.falls
            .keys()
            .cartesian_product([Side::Player, Side::Manager])
            .filter_map(door)
            .collect()
    }

    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let ids = (0..self.graph.len()).filter(|&id| !self.is_dead_id(id));
        Columns::new(self.graph, ids.map(|id| id as u32).collect(), budget)
    }

    fn landings(&self, schema: usize, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let ids = self.falls_of(schema, None).map(|fall| fall.to).sorted_unstable().dedup();
        Columns::new(self.graph, ids.collect(), budget)
    }

    fn play(&mut self, threats: &[usize], budget: &mut Budget) -> Result<Game, Stop> {
        let board = match self.board.take() {
            Some(board) => board,
            None => self.lay_board(budget)?,
        };
        let falls = threats.iter().flat_map(|&schema| self.falls_of(schema, Some(Side::Player)));
        let game = board.solve(self.graph, &self.live, falls.map(|it| it.from as usize), budget);
        self.board = Some(board);
        game
    }

    fn is_safe(&self, game: &Game, state: &[u64], side: Side) -> bool {
        let is_safe =
            |id: usize| !self.is_dead_id(id) && !game.unsafe_positions[position(id, side)];
        self.graph.find(state).is_some_and(is_safe)
    }

    fn counts_exactly(_: &Game) -> bool {
        true
    }

    fn turns_to_loss(&self, game: &Game, state: &[u64]) -> Option<u32> {
        Some(game.turns[self.graph.find(state)?]).filter(|&turns| turns > 0)
    }
}
