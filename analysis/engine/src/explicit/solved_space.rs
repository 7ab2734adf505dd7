//! A complete graph with its dead-ends, answering what a diagnosis asks.

use std::collections::BTreeMap;

use aem_semantics::Side;
use aem_semantics::ids::{IdSet, IdVec};
use itertools::Itertools;

use super::classifier::LabelledStates;
use super::columns::Columns;
use super::game::{Game, GameGraph, position};
use super::graph::Predecessors;
use super::{Graph, StateId, live_states};
use crate::diagnose::{FatalMove, Reach, SolvedSpace};
use crate::report::Classifier;
use crate::task::Formula;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

pub(crate) struct Explicit<'g> {
    graph: &'g Graph<'g>,
    pub(super) live: IdSet<StateId>,
    /// By action, its moves from a live state into a dead-end, nearest the start first.
    fatal_edges: BTreeMap<ActionId, Vec<(StateId, StateId)>>,
    fatal_moves: Vec<FatalMove>,
    game_graph: Option<GameGraph>,
}

impl<'g> Explicit<'g> {
    pub(crate) fn solve(graph: &'g Graph<'g>, budget: &mut Budget) -> Result<Self, Stop> {
        let live = live_states(graph, budget)?;
        let mut this = Self {
            graph,
            live,
            fatal_edges: BTreeMap::new(),
            fatal_moves: Vec::new(),
            game_graph: None,
        };
        if graph.ids().any(|id| this.is_dead_id(id)) {
            let mut fatal_edges = BTreeMap::<ActionId, Vec<_>>::new();
            let mut count = 0;
            let edge = |from: StateId, action: ActionId, to: StateId| {
                this.is_dead_id(to).then_some((action, (from, to)))
            };
            graph.collect_edges(&this.live_ids(), budget, edge, |run, budget| {
                count += run.len();
                for (action, edge) in run {
                    fatal_edges.entry(action).or_default().push(edge);
                }
                budget.fit(2 * graph.bytes() + 12 * count)
            })?;
            for (&action, edges) in &fatal_edges {
                let before = State::from_slice(graph.state(edges[0].0));
                this.fatal_moves.push(FatalMove { before, action, others: Vec::new() });
            }
            this.fatal_edges = fatal_edges;
        }
        Ok(this)
    }

    pub(super) fn live_ids(&self) -> Vec<StateId> {
        self.live.iter().collect()
    }

    fn is_dead_id(&self, id: StateId) -> bool {
        !self.live.contains(id) && self.graph.outcome(id) == Outcome::Ongoing
    }

    fn fatal_edges_of(&self, actions: &[ActionId]) -> impl Iterator<Item = (StateId, StateId)> {
        actions.iter().filter_map(|action| self.fatal_edges.get(action)).flatten().copied()
    }

    fn build_game_graph(&self, budget: &mut Budget) -> Result<GameGraph, Stop> {
        let graph = self.graph;
        let mut player = Vec::new();
        let mut manager = Vec::new();
        let mut options = IdVec::from(vec![1; graph.len()]);
        let edge = |from: StateId, action: ActionId, to: StateId| {
            (!self.is_dead_id(to)).then(|| (graph.task.actions()[action].side, (from, to)))
        };
        graph.collect_edges(&self.live_ids(), budget, edge, |run, budget| {
            for (side, edge) in run {
                options[edge.0] += u32::from(side == Side::Manager);
                if side == Side::Player { player.push(edge) } else { manager.push(edge) }
            }
            budget.fit(graph.bytes() + 40 * graph.len() + 12 * (player.len() + manager.len()))
        })?;
        budget.spend(15 * (player.len() + manager.len()))?;
        let [player_moves, manager_moves] =
            [player, manager].map(|it| Predecessors::new(graph.len(), &it));
        Ok(GameGraph { player_moves, manager_moves, options })
    }
}

impl Reach for Graph<'_> {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let counts = |id: StateId| !before_the_end || self.outcome(id) == Outcome::Ongoing;
        let work = 4 + formula.size();
        for id in self.ids().filter(|&id| counts(id)) {
            budget.spend(work)?;
            if self.task.holds(self.state(id), formula) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl<'g> SolvedSpace for Explicit<'g> {
    type Set = Columns<'g>;
    type Game = Game;

    fn task(&self) -> &Task {
        self.graph.task
    }

    fn is_dead(&self, state: &[u64]) -> bool {
        self.graph.find(state).is_some_and(|id| self.is_dead_id(id))
    }

    fn fatal_moves(&self) -> &[FatalMove] {
        &self.fatal_moves
    }

    fn counts_fatal_moves_exactly(&self) -> bool {
        true
    }

    fn witness(&self, actions: &[ActionId], _: &mut Budget) -> Result<Option<Vec<ActionId>>, Stop> {
        let nearest =
            actions.iter().filter_map(|&it| Some((self.fatal_edges.get(&it)?[0].0, it))).min();
        Ok(nearest.map(|(from, action)| [self.graph.path_to(from), vec![action]].concat()))
    }

    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let ids = self.graph.ids().filter(|&id| self.live.contains(id));
        Columns::new(self.graph, ids.collect(), budget)
    }

    fn landings(&self, actions: &[ActionId], budget: &mut Budget) -> Result<Self::Set, Stop> {
        let ids = self.fatal_edges_of(actions).map(|(_, to)| to).sorted_unstable().dedup();
        Columns::new(self.graph, ids.collect(), budget)
    }

    fn play(&mut self, threats: &[ActionId], budget: &mut Budget) -> Result<Game, Stop> {
        let game_graph = match self.game_graph.take() {
            Some(game_graph) => game_graph,
            None => self.build_game_graph(budget)?,
        };
        let brinks = self.fatal_edges_of(threats).map(|(from, _)| from);
        let game = game_graph.solve(self.graph, &self.live, brinks, budget);
        self.game_graph = Some(game_graph);
        game
    }

    fn is_safe(&self, game: &Game, state: &[u64], side: Side) -> bool {
        let is_safe =
            |id: StateId| !self.is_dead_id(id) && !game.unsafe_positions[position(id, side)];
        self.graph.find(state).is_some_and(is_safe)
    }

    fn counts_exactly(_: &Game) -> bool {
        true
    }

    fn turns_to_dead_end(&self, game: &Game, state: &[u64]) -> Option<u32> {
        game.turns_to_dead_end(self.graph.find(state)?)
    }

    fn classifier(&self, game: Option<Game>, max_bytes: usize) -> Option<Box<dyn Classifier>> {
        if self.graph.bytes() > max_bytes {
            return None;
        }
        let dead_ends = self.graph.ids().filter(|&id| self.is_dead_id(id)).collect();
        Some(Box::new(LabelledStates { table: self.graph.table.clone(), dead_ends, game }))
    }
}
