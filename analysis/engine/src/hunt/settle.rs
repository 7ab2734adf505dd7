//! Decides whether one state can be won.
//!
//! Either a search finds a way, or the dead-ends that it runs into show what a detector must keep
//! apart to prove that there is none (after Rovner, Sievers and Helmert 2019).

use itertools::Itertools;

use super::{Hunter, Route};
use crate::{Budget, State, Stop};

const MAX_REFINEMENTS: usize = 4;

impl Hunter<'_> {
    /// Says whether the end of a route was shown to be dead. If so, it is looked into later.
    pub(super) fn settle(&mut self, route: Route, budget: &mut Budget) -> Result<bool, Stop> {
        let is_dead = route.goes_on(self.task)
            && budget.share(0.02, |budget| self.is_live(&route, budget)) == Some(false);
        if is_dead {
            self.suspects.push(route);
        }
        budget.spend(0).map(|()| is_dead)
    }

    /// Tries a pattern that is made for the last move in which there was a choice.
    fn look_around(&mut self, route: &Route, budget: &mut Budget) -> bool {
        let had_a_choice = |state: &&State| self.task.moves(state).len() > 1;
        let before = route.states[..route.len()].iter().rfind(had_a_choice).unwrap_or(route.end());
        let things = self.things().collect_vec();
        self.detector.look_around(before, route.end(), &things, budget) == Ok(true)
    }

    /// Where it is dead, the detector has its cube.
    pub(super) fn is_live(&mut self, route: &Route, budget: &mut Budget) -> Option<bool> {
        let length = route.len();
        let before = route.before_the_end();
        if !self.live.contains(route.end()) && self.look_around(route, budget) {
            return Some(false);
        }
        let mut pattern = self.detector.placed().clone();
        for _ in 0..MAX_REFINEMENTS {
            let known = self.suspects.len();
            if budget.keeping(0.45, |budget| self.prove_live(route, budget)) {
                return Some(true);
            }
            let mut is_finer = false;
            for conflict in self.suspects[known..].iter().filter(|it| it.len() >= length) {
                is_finer |= self.detector.refine(
                    &mut pattern,
                    &conflict.states[length..],
                    &conflict.actions[length..],
                );
            }
            let is_dead = match is_finer {
                _ if self.detector.recall(route.end()).is_some() => Ok(true),
                true => budget
                    .keeping(0.3, |budget| {
                        self.detector.learn_with(&pattern, before, route.end(), budget)
                    })
                    .map(|it| it.is_some()),
                false => budget.keeping(0.3, |budget| self.try_without_a_lead(route, budget)),
            };
            if is_dead == Ok(true) {
                self.suspects.truncate(known);
                return Some(false);
            }
            if is_dead.is_err() || !is_finer {
                break;
            }
        }
        None
    }

    /// With no conflict to go by: first by what is still to be done, and then state by state.
    fn try_without_a_lead(&mut self, route: &Route, budget: &mut Budget) -> Result<bool, Stop> {
        let before = route.before_the_end();
        let state = route.end();
        let things = self.things().collect_vec();
        let mut pending = self.planners[0].variables_to_change(state, budget)?;
        pending.retain(|it| things.contains(it));
        let is_dead =
            budget.keeping(0.4, |budget| self.detector.look_ahead(before, state, &pending, budget));
        Ok(is_dead == Ok(true) || self.detector.exhaust(before, state, budget)?)
    }
}
