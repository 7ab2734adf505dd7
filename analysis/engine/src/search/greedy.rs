//! Greedy best-first search with deferred evaluation and helpful actions (Helmert 2006).
//!
//! A move waits in the queues under its parent's estimate, and its state is made only when its turn
//! comes. Moves of the relaxed plan have a queue of their own, which gets extra turns after each
//! step forward. So do the moves from a state that shows a fact for the first time at its estimate,
//! which is what gets the search off a plateau.

use std::collections::VecDeque;

use aem_semantics::ids::{IdSet, IdSlice, IdVec};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Relaxation, Request, Restrictions, Target, shorten};
use crate::explicit::{StateId, StateTable};
use crate::task::Formula;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

const HELPFUL: usize = 1;
const BOOST: i64 = 1000;
const MAX_REPEATS: usize = 40;

/// A state, and an action to take in it.
type Edge = (StateId, ActionId);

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

/// How far a search got, for one that fails.
#[derive(Default)]
pub(super) struct Closest {
    /// To the state of least estimate.
    pub(super) path: Vec<ActionId>,
    /// To the first state that the relaxed plan led to, and from which there is none.
    pub(super) fall: Option<Vec<ActionId>>,
}

pub struct Search<'t> {
    pub(super) task: &'t Task,
    goal: Formula,
    pub(super) relaxation: Relaxation<'t>,
    pub(super) hub: Option<usize>,
    excluded: IdSet<ActionId>,
    /// Of the last search.
    pub(super) closest: Closest,
}

impl<'t> Search<'t> {
    pub fn new(task: &'t Task, goal: Formula, budget: &mut Budget) -> Result<Self, Stop> {
        Self::restricted(task, goal, &Restrictions::default(), budget)
    }

    pub(super) fn restricted(
        task: &'t Task,
        goal: Formula,
        restrictions: &Restrictions,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        let relaxation = Relaxation::restricted(task, &goal, restrictions);
        budget.spend(30 * relaxation.size())?;
        Ok(Self {
            task,
            goal,
            relaxation,
            hub: task.hub(),
            excluded: restrictions.excluded.clone(),
            closest: Closest::default(),
        })
    }

    pub(crate) fn relaxation(&mut self) -> &mut Relaxation<'t> {
        &mut self.relaxation
    }

    /// A path from `start` to the goal, or `None` if there is provably none.
    pub fn run(
        &mut self,
        start: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let request = Request {
            target: &Target::Goal,
            avoid: &|_| false,
            protected: &[],
            allowance: usize::MAX,
        };
        self.run_to(start, &request, budget)
    }

    /// Gives the work that it took.
    pub(super) fn fill_applicable(&self, state: &[u64], actions: &mut Vec<ActionId>) -> usize {
        actions.clear();
        self.task.for_each_applicable(state, |action| {
            if !self.excluded.contains(action) {
                actions.push(action);
            }
        })
    }

    pub(crate) fn has_reached(&self, state: &[u64], target: &Target) -> bool {
        let task = self.task;
        let (action, facts) = match target {
            Target::Goal => return task.holds(state, &self.goal),
            Target::SafeAction(action) => return task.is_safe_to_take(state, *action),
            Target::Facts(facts) => (None, facts),
            Target::Action(action, facts) => (Some(*action), facts),
        };
        facts.iter().all(|&fact| task.has(state, fact))
            && action.is_none_or(|action| task.is_applicable(state, action))
            && task.outcome(state) != Outcome::Loss
    }

    /// The same for any target.
    pub(crate) fn run_to(
        &mut self,
        start: &[u64],
        request: &Request<'_>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task;
        let &Request { target, avoid, mut allowance, .. } = request;
        self.closest = Closest::default();
        self.relaxation.aim_at(target);
        let mut table = StateTable::new(start.len());
        let mut arrivals: IdVec<StateId, Edge> = IdVec::new();
        let mut queues: [Queue; 3] = Default::default();
        let mut seen_facts: FxHashMap<usize, FixedBitSet> = FxHashMap::default();
        let mut best = usize::MAX;
        let mut has_outgrown = false;
        let mut applicable = Vec::new();
        let mut state = State::from_slice(start);
        // Nothing leads to the start, so its edge is never read.
        let mut edge = (StateId::START, ActionId::new(0));
        let mut is_led_on = false;
        loop {
            let id = arrivals.next_key();
            let mut work = 100;
            applicable.clear();
            if table.insert(&state) {
                arrivals.push(edge);
                let is_open = !avoid(&state);
                if is_open && self.has_reached(&state, target) {
                    let is_done = |state: &[u64]| self.has_reached(state, target);
                    return Ok(Some(shorten(
                        task,
                        start,
                        path_to(id, &arrivals),
                        &is_done,
                        avoid,
                        budget,
                    )));
                }
                has_outgrown |= task.outgrown(&state).is_some();
                if is_open && task.outcome(&state) == Outcome::Ongoing {
                    work += self.fill_applicable(&state, &mut applicable);
                }
            }
            // Where there is no choice, there is nothing to estimate.
            let forced = applicable.iter().exactly_one().ok().map(|&action| (id, action));
            let estimate = if applicable.len() > 1 {
                Some(self.relaxation.estimate(&state, &mut work))
            } else {
                None
            };
            if estimate == Some(None) && is_led_on && self.closest.fall.is_none() {
                self.closest.fall = Some(path_to(id, &arrivals));
            }
            if let Some(Some(estimate)) = estimate {
                allowance = allowance.checked_sub(1).ok_or(Stop::Work)?;
                if self.relaxation.only_counts()
                    && let Some(waits) =
                        self.repeat_one_move(&state, &applicable, request, &mut work)
                {
                    budget.spend(work)?;
                    return Ok(Some([path_to(id, &arrivals), waits].concat()));
                }
                let estimate = estimate + request.loss(task, &state);
                let [all, helpful, novel] = &mut queues;
                if estimate < best {
                    best = estimate;
                    self.closest.path = path_to(id, &arrivals);
                    helpful.turns -= BOOST;
                }
                let is_novel = self.note_facts(&state, estimate, &mut seen_facts);
                work += 25 * applicable.len() + 4 * task.variables.len();
                applicable.sort_by_key(|&action| request.threatens(task, action));
                for &action in &applicable {
                    let edge = (id, action);
                    all.push(estimate, edge);
                    if self.relaxation.is_helpful(action) {
                        helpful.push(estimate, edge);
                    }
                    if is_novel {
                        novel.push(estimate, edge);
                    }
                }
            }
            budget.fit(table.bytes() + 16 * (arrivals.len() + queues[0].len + queues[2].len))?;
            let Some(next) = forced.or_else(|| {
                let waiting = queues.iter_mut().enumerate().filter(|(_, queue)| queue.len > 0);
                let (position, queue) = waiting.min_by_key(|(_, queue)| queue.turns)?;
                is_led_on = position == HELPFUL;
                queue.pop()
            }) else {
                return if has_outgrown { Err(Stop::Outgrown) } else { Ok(None) };
            };
            edge = next;
            budget.spend(work + task.work_to_apply(edge.1))?;
            task.apply_into(table.get(edge.0), edge.1, &mut state);
        }
    }

    /// The fewest repeats of one move that only changes counters, such as waiting for the shop to open,
    /// that get to the target.
    fn repeat_one_move(
        &self,
        start: &State,
        actions: &[ActionId],
        request: &Request<'_>,
        work: &mut usize,
    ) -> Option<Vec<ActionId>> {
        let task = self.task;
        let idle = actions.iter().filter(|&&it| task.actions()[it].effects.is_empty());
        let mut runs = idle.map(|&action| (action, start.clone())).collect_vec();
        for repeats in 1..=MAX_REPEATS {
            runs.retain_mut(|(action, state)| {
                *work += 100 + task.work_to_apply(*action);
                let goes_on =
                    task.is_applicable(state, *action) && task.outcome(state) == Outcome::Ongoing;
                let before = std::mem::replace(state, task.apply(state, *action));
                goes_on && before != *state && !(request.avoid)(state)
            });
            if let Some((action, _)) =
                runs.iter().find(|(_, state)| self.has_reached(state, request.target))
            {
                return Some(vec![*action; repeats]);
            }
        }
        None
    }

    /// Whether the state has a fact that no other with this estimate has had. A clock's would always be.
    fn note_facts(
        &self,
        state: &[u64],
        estimate: usize,
        seen: &mut FxHashMap<usize, FixedBitSet>,
    ) -> bool {
        let task = self.task;
        let seen = seen.entry(estimate).or_default();
        let mut is_novel = false;
        for variable in 0..task.variables.len() {
            let node = self.relaxation.node(task.fact_of(state, variable)) as usize;
            is_novel |= !seen.contains(node);
            seen.grow_and_insert(node);
        }
        is_novel
    }
}

fn path_to(mut id: StateId, arrivals: &IdSlice<StateId, Edge>) -> Vec<ActionId> {
    let mut path = Vec::new();
    while id != StateId::START {
        let (parent, action) = arrivals[id];
        path.push(action);
        id = parent;
    }
    path.reverse();
    path
}
