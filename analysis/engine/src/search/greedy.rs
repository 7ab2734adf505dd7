//! Greedy best-first search with deferred evaluation and helpful actions (Helmert 2006).
//!
//! A move waits in the queues under its parent's estimate, and its state is made only when its turn
//! comes. Moves of the relaxed plan have a queue of their own, which gets extra turns after each
//! step forward. So do the moves from a state that shows a fact for the first time at its estimate,
//! which is what gets the search off a plateau.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::Relaxation;
use crate::explicit::StateTable;
use crate::task::Formula;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

const BOOST: i64 = 1000;
/// Longer plans are left as they are, since shortening takes quadratic time.
const MAX_SHORTENED: usize = 600;

/// A state's number, and an action to take in it.
type Edge = (u32, u32);

#[derive(Default)]
struct Queue {
    buckets: Vec<VecDeque<Edge>>,
    lowest: usize,
    len: usize,
    turns: i64,
}

impl Queue {
    fn push(&mut self, estimate: usize, edge: Edge) {
        self.buckets.resize_with(self.buckets.len().max(estimate + 1), VecDeque::new);
        self.buckets[estimate].push_back(edge);
        self.lowest = self.lowest.min(estimate);
        self.len += 1;
    }

    fn pop(&mut self) -> Option<Edge> {
        self.lowest += self.buckets[self.lowest..].iter().position(|it| !it.is_empty())?;
        self.len -= 1;
        self.turns += 1;
        self.buckets[self.lowest].pop_front()
    }
}

pub struct Search<'t> {
    task: &'t Task,
    target: Formula,
    relaxation: Relaxation<'t>,
}

impl<'t> Search<'t> {
    pub fn new(task: &'t Task, target: Formula, budget: &mut Budget) -> Result<Self, Stop> {
        let relaxation = Relaxation::new(task, &target);
        budget.spend(30 * relaxation.size())?;
        Ok(Self { task, target, relaxation })
    }

    pub(crate) fn relaxation(&mut self) -> &mut Relaxation<'t> {
        &mut self.relaxation
    }

    /// A path from `start` to the target, or `None` if there is provably none.
    pub fn run(
        &mut self,
        start: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        self.run_avoiding(start, &|_| false, budget)
    }

    /// The same, among the paths that meet no state to `avoid`.
    pub(crate) fn run_avoiding(
        &mut self,
        start: &[u64],
        avoid: &dyn Fn(&[u64]) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task;
        let mut table = StateTable::new(start.len());
        let mut arrivals: Vec<Edge> = Vec::new();
        let mut queues: [Queue; 3] = Default::default();
        let mut seen_facts: Vec<FixedBitSet> = Vec::new();
        let mut best = usize::MAX;
        let (mut state, mut edge) = (State::from_slice(start), (0, 0));
        loop {
            let mut work = 60 + task.work_per_move();
            if table.insert(&state) {
                let id = arrivals.len() as u32;
                arrivals.push(edge);
                let is_open = !avoid(&state);
                if is_open && task.holds(&state, &self.target) {
                    return Ok(Some(self.shorten(start, path_to(id, &arrivals), avoid)));
                }
                if is_open
                    && task.outcome(&state) == Outcome::Ongoing
                    && let Some(estimate) = self.relaxation.estimate(&state, &mut work)
                {
                    let [all, helpful, novel] = &mut queues;
                    if estimate < best {
                        best = estimate;
                        helpful.turns -= BOOST;
                    }
                    let is_novel = self.note_facts(&state, estimate, &mut seen_facts);
                    work += 2 * task.for_each_applicable(&state, |action| {
                        let edge = (id, action as u32);
                        all.push(estimate, edge);
                        if self.relaxation.is_helpful(action) {
                            helpful.push(estimate, edge);
                        }
                        if is_novel {
                            novel.push(estimate, edge);
                        }
                    });
                }
            }
            budget.spend(work)?;
            budget.fit(table.bytes() + 16 * (arrivals.len() + queues[0].len + queues[2].len))?;
            let waiting = queues.iter_mut().filter(|queue| queue.len > 0);
            let Some(next) = waiting.min_by_key(|queue| queue.turns).and_then(Queue::pop) else {
                return Ok(None);
            };
            edge = next;
            task.apply_into(table.get(edge.0 as usize), edge.1 as usize, &mut state);
        }
    }

    /// Whether the state has a fact that no other with this estimate has had.
    fn note_facts(&self, state: &[u64], estimate: usize, seen: &mut Vec<FixedBitSet>) -> bool {
        let task = self.task;
        seen.resize_with(seen.len().max(estimate + 1), || {
            FixedBitSet::with_capacity(task.fact_count())
        });
        let facts = (0..task.variables.len()).map(|it| task.fact_index(task.fact_of(state, it)));
        facts.filter(|&fact| !seen[estimate].put(fact)).count() > 0
    }

    /// Drops each move that the path can do without, with those that then fail.
    fn shorten(
        &self,
        start: &[u64],
        mut path: Vec<ActionId>,
        avoid: &dyn Fn(&[u64]) -> bool,
    ) -> Vec<ActionId> {
        let task = self.task;
        let (mut before, mut position) = (State::from_slice(start), 0);
        while position < path.len() && path.len() <= MAX_SHORTENED {
            let (mut state, mut kept) = (before.clone(), Vec::new());
            for &action in &path[position + 1..] {
                if task.holds(&state, &self.target) || task.outcome(&state) != Outcome::Ongoing {
                    break;
                }
                if task.is_applicable(&state, action) {
                    let next = task.apply(&state, action);
                    if next != state && !avoid(&next) {
                        state = next;
                        kept.push(action);
                    }
                }
            }
            if task.holds(&state, &self.target) {
                path.splice(position.., kept);
            } else {
                before = task.apply(&before, path[position]);
                position += 1;
            }
        }
        path
    }
}

fn path_to(mut id: u32, arrivals: &[Edge]) -> Vec<ActionId> {
    let mut path = Vec::new();
    while id != 0 {
        let (parent, action) = arrivals[id as usize];
        path.push(action as ActionId);
        id = parent;
    }
    path.reverse();
    path
}
