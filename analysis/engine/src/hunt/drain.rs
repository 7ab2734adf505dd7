//! Runs a counter down, or a clock up, by repeating a cycle of moves.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Hunter, Route};
use crate::detect::Precision;
use crate::{ActionId, Budget, Outcome, State, Stop};

/// How many states the search for cycles looks at.
const MAX_STATES: usize = 400;
const MAX_CYCLES: usize = 4;
/// How far the quickest cycle is followed, and the others.
const MAX_MOVES: [usize; 2] = [4000, 400];
/// From how many points of a plan the counters are run down.
const POINTS: usize = 12;

impl Hunter<'_> {
    /// Late points first: the less of the story is left, the more exactly the detector knows how
    /// much of the counter it takes.
    pub(super) fn points_to_drain_from(&self) -> Vec<usize> {
        let task = self.task;
        let plan = self.base();
        let action = |position: usize| &task.actions()[plan.actions[position]];
        let costly =
            (0..plan.len()).rev().filter(|&it| !action(it).updates.is_empty()).collect_vec();
        let kinds = costly.iter().unique_by(|&&it| action(it).schema);
        let spread = costly.iter().step_by(costly.len().div_ceil(POINTS).max(1));
        kinds.interleave(spread).copied().chain([0]).unique().collect()
    }

    pub(super) fn drain_from(&mut self, position: usize, budget: &mut Budget) -> Result<(), Stop> {
        let route = self.base().prefix(position);
        for drained in self.drained(&route, budget)? {
            self.points.insert(route.end().clone());
            let nearly = drained.prefix(drained.len().saturating_sub(1));
            if !self.judge(drained, Precision::Counted, budget)? && nearly.len() > position {
                self.judge(nearly, Precision::Counted, budget)?;
            }
        }
        Ok(())
    }

    /// The route with each cycle added for as long as that changes a counter and the story goes on.
    pub(super) fn drained(&self, route: &Route, budget: &mut Budget) -> Result<Vec<Route>, Stop> {
        let task = self.task;
        let mut all = Vec::new();
        for (index, cycle) in self.cycles(route.end(), budget)?.iter().enumerate() {
            let mut drained = route.clone();
            let mut seen = FxHashSet::default();
            for &action in cycle.iter().cycle().take(MAX_MOVES[index.min(1)]) {
                budget.spend(200 + 2 * task.work_to_apply(action))?;
                let next = task.apply(drained.end(), action);
                if !task.is_applicable(drained.end(), action)
                    || task.outcome(&next) != Outcome::Ongoing
                    || !seen.insert(next)
                {
                    break;
                }
                drained.push(task, action);
            }
            all.push(drained);
        }
        Ok(all)
    }

    /// Short paths that change counters and nothing else. Of those of one action that change the same
    /// counters the same way, the one that does so most.
    fn cycles(&self, start: &State, budget: &mut Budget) -> Result<Vec<Vec<ActionId>>, Stop> {
        let task = self.task;
        let (counters, others): (Vec<usize>, Vec<usize>) =
            task.basic_variables().partition(|&it| task.counter(it).is_some());
        if counters.is_empty() {
            return Ok(Vec::new());
        }
        let mut pending = VecDeque::from([(start.clone(), Vec::new())]);
        let mut seen = FxHashSet::default();
        let mut cycles = Vec::new();
        while let Some((state, path)) = pending.pop_front()
            && seen.len() < MAX_STATES
        {
            let moves = task.moves(&state);
            budget.spend(moves.len() * (300 + task.work_per_move()))?;
            for (action, next) in moves {
                if task.outcome(&next) != Outcome::Ongoing
                    || next == *start
                    || !seen.insert(next.clone())
                {
                    continue;
                }
                let path = [&path[..], &[action]].concat();
                if others.iter().any(|&it| task.fact_of(&next, it) != task.fact_of(start, it)) {
                    pending.push_back((next, path));
                    continue;
                }
                let changes = counters.iter().map(|&it| {
                    task.fact_of(&next, it).value() as isize
                        - task.fact_of(start, it).value() as isize
                });
                let costly =
                    path.iter().map(|&it| &task.actions()[it]).find(|it| !it.updates.is_empty());
                let kind =
                    (costly.map(|it| it.schema), changes.clone().map(isize::signum).collect_vec());
                cycles.push((path.len(), -changes.map(isize::abs).sum::<isize>(), kind, path));
            }
        }
        let best = cycles.into_iter().sorted().unique_by(|(_, _, kind, _)| kind.clone());
        Ok(best.map(|(.., path)| path).take(MAX_CYCLES).collect())
    }
}
