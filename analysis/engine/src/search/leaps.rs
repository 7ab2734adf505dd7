//! Best-first search over leaps (after Lipovetzky and Geffner 2012).
//!
//! The heuristic misleads step by step: it falls all the way to a door for which the key was left
//! behind. So it is asked only where something has been done. From each such state a sweep of width
//! one, which keeps a state only if it shows a new fact, finds all that can be done next at the cost of
//! no estimate. What the relaxed plan wants is tried first, and then what is new in pairs of facts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::greedy::Closest;
use super::{Request, Search, shorten};
use crate::explicit::StateTable;
use crate::task::Fact;
use crate::{ActionId, Budget, Outcome, State, Stop};

/// A sweep goes on from a new fact only if so many actions need it, as they do a place.
const MIN_READERS: u32 = 4;
/// The most moves in a row that are made because there is no other.
const MAX_FORCED: usize = 30;

/// Every state that a sweep has kept, with the one before it and the move between.
#[derive(Default)]
struct Trail {
    states: Vec<State>,
    arrivals: Vec<(usize, ActionId)>,
}

impl Trail {
    fn push(&mut self, before: usize, action: ActionId, state: State) -> usize {
        self.states.push(state);
        self.arrivals.push((before, action));
        self.states.len() - 1
    }

    fn path_to(&self, mut end: usize) -> Vec<ActionId> {
        let mut path = Vec::new();
        while end != 0 {
            path.push(self.arrivals[end].1);
            end = self.arrivals[end].0;
        }
        path.reverse();
        path
    }
}

/// For each fact that a leap has ended with, by its node, those that it has been seen with.
#[derive(Default)]
struct Pairs(FxHashMap<u32, FixedBitSet>);

impl Pairs {
    /// Takes in a state's facts, and gives the size of the least set of them that is new, up to three.
    fn novelty(&mut self, facts: impl Iterator<Item = u32>) -> usize {
        let facts: FixedBitSet = facts.map(|it| it as usize).collect();
        let mut novelty: usize = 3;
        for fact in facts.ones() {
            let partners = self.0.entry(fact as u32).or_default();
            if !facts.is_subset(partners) {
                novelty = novelty.min(if partners.is_empty() { 1 } else { 2 });
                partners.union_with(&facts);
            }
        }
        novelty
    }
}

/// The end of a leap in the trail, and whether the relaxed plan wanted it.
type Leap = (usize, bool);

impl Search<'_> {
    /// `None` where it has no more ideas, which proves nothing.
    pub(super) fn leap_to(
        &mut self,
        start: &[u64],
        request: &Request<'_>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task;
        self.closest = Closest::default();
        self.relaxation.aim_at(request.target);
        let mut trail = Trail::default();
        let mut table = StateTable::new(start.len());
        let mut leaps: Vec<Leap> =
            vec![(trail.push(0, ActionId::new(0), State::from_slice(start)), true)];
        let mut queues: [BinaryHeap<Reverse<(usize, usize, usize)>>; 2] = Default::default();
        let mut expanded = FxHashSet::default();
        let mut pairs = Pairs::default();
        let mut best = usize::MAX;
        let mut before = 0;
        let mut relevant = Vec::new();
        for turn in 0..request.allowance {
            for (end, is_wanted) in leaps.drain(..) {
                let state = &trail.states[end];
                let mut work = 300 + 50 * relevant.len();
                if !table.insert(state) {
                    continue;
                }
                if self.has_reached(state, request.target) {
                    let is_done = |state: &[u64]| self.has_reached(state, request.target);
                    return Ok(Some(shorten(
                        task,
                        start,
                        trail.path_to(end),
                        &is_done,
                        request.avoid,
                        budget,
                    )));
                }
                let estimate = if is_wanted {
                    self.relaxation.estimate(state, &mut work)
                } else {
                    Some(before + 2)
                };
                budget.spend(work)?;
                let Some(estimate) = estimate else {
                    self.closest.fall.get_or_insert_with(|| trail.path_to(end));
                    continue;
                };
                let estimate = estimate + request.loss(task, state);
                let width = pairs.novelty(
                    relevant.iter().map(|&it| self.relaxation.node(task.fact_of(state, it))),
                );
                queues[0].push(Reverse((0, estimate, end)));
                queues[1].push(Reverse((width, estimate, end)));
            }
            budget.fit(trail.states.len() * (100 + 16 * start.len()))?;
            let mut waiting = std::iter::from_fn(|| queues[turn % 2].pop());
            let Some(Reverse((.., from))) = waiting.find(|Reverse((.., it))| expanded.insert(*it))
            else {
                return Ok(None);
            };
            let mut work = 0;
            let estimate = self.relaxation.estimate(&trail.states[from], &mut work);
            budget.spend(work)?;
            let Some(estimate) = estimate else { continue };
            if estimate < best {
                best = estimate;
                self.closest.path = trail.path_to(from);
            }
            before = estimate;
            let needed = self.relaxation.needed_nodes();
            let is_needed = |&variable: &usize| {
                task.values(variable).any(|it| needed[self.relaxation.node(it) as usize])
            };
            relevant = task
                .basic_variables()
                .filter(|&it| task.counter(it).is_none())
                .filter(is_needed)
                .collect();
            budget.spend(500 + 3 * needed.len())?;
            leaps = self.sweep(&mut trail, from, &needed, request, budget)?;
        }
        Err(Stop::Work)
    }

    fn sweep(
        &self,
        trail: &mut Trail,
        from: usize,
        needed: &FixedBitSet,
        request: &Request<'_>,
        budget: &mut Budget,
    ) -> Result<Vec<Leap>, Stop> {
        let task = self.task;
        let node = |fact: Fact| self.relaxation.node(fact) as usize;
        let mut seen = FixedBitSet::with_capacity(needed.len());
        seen.extend(
            (0..task.variables.len()).map(|it| node(task.fact_of(&trail.states[from], it))),
        );
        let mut leaps = Vec::new();
        let mut pending = vec![from];
        let mut next = 0;
        let mut moves = Vec::new();
        while let Some(&before) = pending.get(next) {
            next += 1;
            let mut work = self.fill_applicable(&trail.states[before], &mut moves);
            work += moves.len() * (20 + 5 * request.protected.len());
            // Of two things to put down, the one that is not needed later goes first.
            moves.sort_by_cached_key(|&action| request.threatens(task, action));
            for &first in &moves {
                let length = trail.states.len();
                let end = self.take_with_what_follows(trail, before, first, &mut work);
                let state = &trail.states[end];
                let mut is_new = false;
                let mut is_wanted = false;
                let mut opens_ways = false;
                for (variable, _) in
                    trail.arrivals[length..].iter().flat_map(|it| task.actions()[it.1].writes())
                {
                    let fact = task.fact_of(state, variable);
                    if !seen[node(fact)] {
                        let is_place = self.hub == Some(variable);
                        is_new |= !is_place;
                        is_wanted |= !is_place && needed[node(fact)];
                        opens_ways |= is_place
                            || task.counter(variable).is_some()
                            || self.relaxation.reader_count(fact) >= MIN_READERS;
                    }
                }
                let has_arrived = self.has_reached(state, request.target);
                let is_worth_it = has_arrived
                    || ((is_new || opens_ways) && task.outcome(state) == Outcome::Ongoing);
                if !is_worth_it || (request.avoid)(state) {
                    trail.states.truncate(length);
                    trail.arrivals.truncate(length);
                    continue;
                }
                if has_arrived {
                    return Ok(vec![(end, true)]);
                }
                seen.extend(task.basic_variables().map(|it| node(task.fact_of(state, it))));
                work += 8 * task.variables.len();
                if is_new {
                    leaps.push((end, is_wanted));
                }
                if opens_ways {
                    pending.push(end);
                }
            }
            budget.spend(work)?;
        }
        Ok(leaps)
    }

    /// Adds a move to the trail, and then each that is the only one.
    fn take_with_what_follows(
        &self,
        trail: &mut Trail,
        mut end: usize,
        mut action: ActionId,
        work: &mut usize,
    ) -> usize {
        let task = self.task;
        for _ in 0..MAX_FORCED {
            end = trail.push(end, action, task.apply(&trail.states[end], action));
            *work += 120 + task.work_to_apply(action);
            let state = &trail.states[end];
            let mut count = 0;
            if task.outcome(state) != Outcome::Ongoing {
                break;
            }
            *work += task.for_each_applicable(state, |it| {
                action = it;
                count += 1;
            });
            if count != 1 {
                break;
            }
        }
        end
    }
}
