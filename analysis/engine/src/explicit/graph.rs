//! The reachable states, in breadth-first order. Edges are not stored: they are made again.
//!
//! Runs of states are expanded in parallel against a table that nobody writes to, and what they
//! find new is then inserted in order. So the numbering is that of a plain breadth-first search,
//! at any thread count.

use std::ops::Range;

use aem_semantics::Name;
use aem_semantics::ids::IdVec;
use rayon::prelude::*;

use super::table::{StateId, StateTable, hash};
use crate::{ActionId, Budget, Outcome, Stop, Task};

/// The states in one thread's share of a round, and the shares in a round.
pub(super) const RUN: usize = 256;
pub(super) const RUNS: usize = 64;
/// Below this many states, threads cost more than they save.
const PARALLEL_FROM: usize = 20_000;
/// How many successors are looked up together.
const BATCH: usize = 128;
const WORK_PER_STATE: usize = 50;
const WORK_PER_MOVE: usize = 14;

pub(crate) struct Graph<'t> {
    pub(crate) task: &'t Task,
    pub(super) table: StateTable,
    parents: IdVec<StateId, StateId>,
    outcomes: IdVec<StateId, Outcome>,
    expanded: usize,
    first_win: Option<StateId>,
}

/// Where a move is made, and its action.
type Origin = (StateId, ActionId);

/// Moves that are still to be looked up.
#[derive(Default)]
pub(super) struct Batch {
    origins: Vec<Origin>,
    states: Vec<u64>,
    hashes: Vec<u64>,
}

impl Batch {
    #[inline]
    fn push(&mut self, origin: Origin, state: &[u64], hash: u64) {
        self.origins.push(origin);
        self.states.extend(state.iter().copied());
        self.hashes.push(hash);
    }

    fn clear(&mut self) {
        self.origins.clear();
        self.states.clear();
        self.hashes.clear();
    }

    #[inline]
    fn iter(&self, words: usize) -> impl Iterator<Item = (Origin, &[u64], u64)> {
        let moves = self.origins.iter().zip(self.states.chunks_exact(words)).zip(&self.hashes);
        moves.map(|((&origin, state), &hash)| (origin, state, hash))
    }
}

/// What one run of states found new. The buffers are kept from round to round.
#[derive(Default)]
struct Expansion {
    scratch: Batch,
    fresh: Batch,
    outcomes: Vec<Outcome>,
    work: usize,
}

impl<'t> Graph<'t> {
    pub(crate) fn new(task: &'t Task) -> Self {
        let start = task.initial_state();
        let mut table = StateTable::new(start.len());
        table.insert(&start);
        let outcome = task.outcome(&start);
        let first_win = (outcome == Outcome::Win).then_some(StateId::START);
        Self {
            task,
            table,
            parents: vec![StateId::START].into(),
            outcomes: vec![outcome].into(),
            expanded: 0,
            first_win,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..self.len()).map(StateId::new)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.table.bytes() + 5 * self.len()
    }

    pub(crate) fn state(&self, id: StateId) -> &[u64] {
        self.table.get(id)
    }

    pub(crate) fn find(&self, state: &[u64]) -> Option<StateId> {
        self.table.find(state)
    }

    pub(crate) fn outcome(&self, id: StateId) -> Outcome {
        self.outcomes[id]
    }

    /// The win that is fewest moves away, if one has been found.
    pub(crate) fn first_win(&self) -> Option<StateId> {
        self.first_win
    }

    /// A fluent that has left its range in one of the states so far.
    pub(crate) fn outgrown(&self) -> Option<&'t Name> {
        let mut losses = self.ids().filter(|&id| self.outcomes[id] == Outcome::Loss);
        losses.find_map(|id| self.task.outgrown(self.state(id)))
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.expanded == self.len()
    }

    /// Whether these are all the states that play can reach, with no fluent cut off in any.
    pub(crate) fn is_exhaustive(&self) -> bool {
        self.is_complete() && self.outgrown().is_none()
    }

    pub(super) fn is_large(&self) -> bool {
        self.len() >= PARALLEL_FROM
    }

    pub(crate) fn complete(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        self.grow_until(budget, |_| false)
    }

    pub(crate) fn grow_until(
        &mut self,
        budget: &mut Budget,
        is_enough: impl Fn(&Self) -> bool,
    ) -> Result<(), Stop> {
        let mut expansions: Vec<Expansion> = Vec::new();
        // A round must be short enough to cancel, however dear a state is.
        let mut width = 16;
        while !self.is_complete() && !is_enough(self) {
            let first = self.expanded;
            let end = self.len().min(self.expanded + width);
            let run = (end - first).div_ceil(RUNS).max(8);
            let runs = (end - first).div_ceil(run);
            expansions.resize_with(expansions.len().max(runs), Expansion::default);
            let expansions = &mut expansions[..runs];
            let expand = |(index, expansion): (usize, &mut Expansion)| {
                self.expand(first + index * run..end.min(first + (index + 1) * run), expansion);
            };
            if self.is_large() {
                expansions.par_iter_mut().enumerate().for_each(expand);
            } else {
                expansions.iter_mut().enumerate().for_each(expand);
            }
            for expansion in expansions.iter() {
                self.insert(expansion);
            }
            self.expanded = end;
            let work: usize = expansions.iter().map(|expansion| expansion.work).sum();
            width = ((end - first) * 10_000_000 / work.max(1)).clamp(16, RUN * RUNS).min(4 * width);
            budget.spend(work)?;
            budget.fit(self.bytes())?;
        }
        Ok(())
    }

    fn expand(&self, ids: Range<usize>, expansion: &mut Expansion) {
        let Expansion { scratch, fresh, outcomes, work } = expansion;
        fresh.clear();
        outcomes.clear();
        *work = self.look_up_moves(ids.map(StateId::new), scratch, |origin, state, hash, found| {
            if found.is_none() {
                fresh.push(origin, state, hash);
                outcomes.push(self.task.outcome(state));
            }
        });
        *work += outcomes.len() * WORK_PER_STATE;
    }

    fn insert(&mut self, Expansion { fresh, outcomes, .. }: &Expansion) {
        for (index, (origin, state, hash)) in fresh.iter(self.task.layout.words).enumerate() {
            if index % BATCH == 0 {
                self.table.warm_slots(&fresh.hashes[index..fresh.hashes.len().min(index + BATCH)]);
            }
            if self.table.insert_hashed(state, hash) {
                if outcomes[index] == Outcome::Win {
                    self.first_win.get_or_insert(self.parents.next_key());
                }
                self.parents.push(origin.0);
                self.outcomes.push(outcomes[index]);
            }
        }
    }

    #[inline]
    fn look_up_moves(
        &self,
        ids: impl Iterator<Item = StateId>,
        batch: &mut Batch,
        mut visit: impl FnMut(Origin, &[u64], u64, Option<StateId>),
    ) -> usize {
        let mut work = 0;
        let mut ids = ids.filter(|&id| self.outcomes[id] == Outcome::Ongoing).peekable();
        while let Some(id) = ids.next() {
            work += self.task.for_each_move(self.state(id), |action, next| {
                batch.push((id, action), next, hash(next));
            });
            if batch.hashes.len() >= BATCH || ids.peek().is_none() {
                self.table.warm(&batch.hashes);
                for (origin, state, hash) in batch.iter(self.task.layout.words) {
                    visit(origin, state, hash, self.table.probe(state, hash).ok());
                }
                work += batch.hashes.len() * WORK_PER_MOVE;
                batch.clear();
            }
        }
        work
    }

    /// Maps the edges out of `ids` to a list, in order. The graph must be complete.
    pub(super) fn collect_edges<T: Send>(
        &self,
        ids: &[StateId],
        budget: &mut Budget,
        map: impl Fn(StateId, ActionId, StateId) -> Option<T> + Sync,
        mut sink: impl FnMut(Vec<T>, &Budget) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let of_run = |ids: &[StateId]| {
            let mut found = Vec::new();
            let ids = ids.iter().copied();
            let work =
                self.look_up_moves(ids, &mut Batch::default(), |(from, action), _, _, to| {
                    found.extend(to.and_then(|to| map(from, action, to)));
                });
            (found, work)
        };
        let run = (1_000_000 / (20 * self.task.work_per_move())).clamp(1, RUN);
        for round in ids.chunks(run * RUNS) {
            let results: Vec<_> = if self.is_large() {
                round.par_chunks(run).map(of_run).collect()
            } else {
                round.chunks(run).map(of_run).collect()
            };
            for (found, work) in results {
                budget.spend(work)?;
                sink(found, budget)?;
            }
        }
        Ok(())
    }

    /// A shortest path from the start.
    pub(crate) fn path_to(&self, mut id: StateId) -> Vec<ActionId> {
        let mut path = Vec::new();
        while id != StateId::START {
            let parent = self.parents[id];
            let moves = self.task.moves(self.state(parent)).into_iter();
            path.extend(
                moves.filter(|(_, next)| next.as_slice() == self.state(id)).map(|it| it.0).next(),
            );
            id = parent;
        }
        path.reverse();
        path
    }

    pub(super) fn into_states(self) -> (StateTable, IdVec<StateId, Outcome>) {
        (self.table, self.outcomes)
    }

    pub(super) fn parent(&self, id: StateId) -> StateId {
        self.parents[id]
    }
}

/// For each node, the nodes with an edge to it.
pub(super) struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<StateId>,
}

impl Predecessors {
    pub(super) fn new(nodes: usize, edges: &[(StateId, StateId)]) -> Self {
        let mut starts = vec![0; nodes + 1];
        for (_, to) in edges {
            starts[to.index()] += 1;
        }
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }
        let mut sources = vec![StateId::START; edges.len()];
        for &(from, to) in edges {
            starts[to.index()] -= 1;
            sources[starts[to.index()] as usize] = from;
        }
        Self { starts, sources }
    }

    pub(super) fn of(&self, state: StateId) -> impl Iterator<Item = StateId> {
        let range = self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize;
        self.sources[range].iter().copied()
    }

    pub(super) fn edge_count(&self) -> usize {
        self.sources.len()
    }
}
