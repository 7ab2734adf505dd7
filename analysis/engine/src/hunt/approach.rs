//! Gets to where a risky move is open.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::{Hunter, Route};
use crate::search::{Target, shorten};
use crate::task::Fact;
use crate::{ActionId, Budget, Outcome, Stop};

/// The most of the whole budget that the search for one move may have, in round 0.
const SHARE: f64 = 0.004;
/// How many of a hazard's moves are weighed against each other.
const MAX_CHOICES: usize = 8;

impl Hunter<'_> {
    /// One of a hazard's moves, and a route to where it is open. `None` for a move that needs no more trials.
    pub(super) fn set_out(
        &mut self,
        hazard: usize,
        round: usize,
        budget: &mut Budget,
    ) -> Result<Option<(ActionId, Route)>, Stop> {
        let plan = self.plans.choose(&mut self.random).cloned().unwrap_or_else(|| self.base());
        let (action, position) = self.choose_occasion(hazard, &plan, round, budget)?;
        if self.is_settled(action) {
            return Ok(None);
        }
        let facts = self.hazards.all[hazard].facts.clone();
        let before = self.approach(&plan.prefix(position), action, facts, round, budget)?;
        Ok(before.map(|before| (action, before)))
    }

    /// One of a hazard's moves, and the position in the plan to start from: up to round 1 the first that
    /// is most ready for it, and after that any that is ready.
    pub(super) fn choose_occasion(
        &mut self,
        hazard: usize,
        plan: &Route,
        round: usize,
        budget: &mut Budget,
    ) -> Result<(ActionId, usize), Stop> {
        let task = self.task;
        let hazard = &self.hazards.all[hazard];
        let is_early = round <= 1;
        let is_bystanders = |&action: &ActionId| !self.planners[0].may_take(action);
        let actions = if is_early {
            hazard
                .actions
                .iter()
                .copied()
                .sorted_by_key(is_bystanders)
                .take(MAX_CHOICES)
                .collect_vec()
        } else {
            hazard.actions.choose(&mut self.random).copied().into_iter().collect()
        };
        let positions = 0..plan.len().max(1);
        budget.spend(30 * actions.len() * positions.len())?;
        // How many things that cannot be undone are still to be done for it, or have been done against it.
        let unreadiness = |&(action, position): &(ActionId, usize)| {
            let needs = &task.actions()[action].precondition;
            let state = &plan.states[position];
            let component = |fact: Fact| self.components.of(task, fact);
            let is_far =
                |&&fact: &&Fact| component(fact) != component(task.fact_of(state, fact.variable()));
            let far = needs.facts.iter().chain(&hazard.facts).filter(is_far).count();
            far + needs.rest.iter().filter(|it| !task.holds(state, it)).count()
        };
        let distance = |&(action, position): &(ActionId, usize)| {
            let needs = task.actions()[action].precondition.facts.iter();
            needs.filter(|&&it| !task.has(&plan.states[position], it)).count()
        };
        let ready = actions
            .into_iter()
            .cartesian_product(positions)
            .min_set_by_key(|it| (is_bystanders(&it.0), unreadiness(it)));
        let chosen = if is_early {
            ready.iter().min_by_key(|it| distance(it))
        } else {
            ready.choose(&mut self.random)
        };
        chosen.copied().ok_or(Stop::Work)
    }

    /// Goes on from a route to where a move is open and some facts hold.
    pub(super) fn approach(
        &mut self,
        from: &Route,
        action: ActionId,
        facts: Vec<Fact>,
        round: usize,
        budget: &mut Budget,
    ) -> Result<Option<Route>, Stop> {
        let planner =
            if self.planners[0].may_take(action) { 0 } else { self.whole_planner(budget)? };
        let share = SHARE * (1 + round.min(4)) as f64;
        let target = Target::Action(action, facts);
        let before = budget.share(share, |budget| self.reach(planner, from, &target, budget));
        budget.spend(0)?;
        Ok(before.ok().flatten().filter(|it| it.goes_on(self.task)))
    }

    /// The route without all that the move does not need.
    pub(super) fn unprepared(
        &self,
        before: &Route,
        action: ActionId,
        budget: &mut Budget,
    ) -> Route {
        let task = self.task;
        let fired = |state: &[u64]| {
            let conditions =
                task.actions()[action].effects.iter().filter_map(|it| it.when.as_ref());
            conditions.map(|it| task.satisfies(state, it)).collect_vec()
        };
        let wanted = fired(before.end());
        let is_open = |state: &[u64]| {
            task.is_applicable(state, action)
                && task.outcome(state) == Outcome::Ongoing
                && fired(state) == wanted
        };
        let avoid = |state: &[u64]| self.detector.recall(state).is_some();
        let start = &before.states[0];
        let path = before.actions.clone();
        Route::new(
            task,
            budget.share(SHARE, |budget| shorten(task, start, path, &is_open, &avoid, budget)),
        )
    }
}
