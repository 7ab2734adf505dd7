//! Proofs that a state is live: a way to win from it.
//!
//! A trial leaves a known plan and does a few other things. Undoing those and going on with the plan
//! is far easier than planning afresh, and works where the planner could never have found the plan.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Hunter, Route};
use crate::search::{Request, Target};
use crate::task::Fact;
use crate::{ActionId, Budget, Outcome, Stop};

/// The states that a search for one step of the plan may expand.
const REPAIR_ALLOWANCE: usize = 100;
/// It gives up on a plan after so many such searches have failed.
const MAX_FAILED_REPAIRS: usize = 6;

impl Hunter<'_> {
    /// That it is not proved says nothing.
    pub(super) fn prove_live(&mut self, route: &Route, budget: &mut Budget) -> bool {
        if self.live.contains(route.end()) {
            return true;
        }
        let mut won = budget.keeping(0.6, |budget| self.rejoin(route, budget));
        if !matches!(won, Ok(Some(_))) {
            won = self.reach(0, route, &Target::Goal, budget);
        }
        let Ok(Some(won)) = won else { return false };
        self.live.extend(won.states.iter().cloned());
        if !self.has_plan() {
            self.adopt(won);
        }
        true
    }

    fn rejoin(&mut self, route: &Route, budget: &mut Budget) -> Result<Option<Route>, Stop> {
        let task = self.task;
        let Some((plan, position)) = self.nearest_point(route.end(), budget)? else {
            return Ok(None);
        };
        let plan = self.plans[plan].clone();
        let steps = &plan.actions[position..];
        if let Some(won) = self.follow(route.clone(), (&plan, position), 0, budget)? {
            return Ok(Some(won));
        }
        let reachable = self.detector.reachable(route.end(), budget)?;
        let is_restored = |fact: &Fact| {
            task.counter(fact.variable()).is_none()
                && !self.hazards.bookkeeping[fact.variable()]
                && self.detector.may_have(&reachable, *fact)
        };
        let facts = self
            .variables_read_by(steps)
            .ones()
            .map(|it| task.fact_of(&plan.states[position], it))
            .filter(is_restored)
            .collect();
        let restored =
            budget.keeping(0.5, |budget| self.reach(0, route, &Target::Facts(facts), budget));
        self.follow(
            restored.ok().flatten().unwrap_or_else(|| route.clone()),
            (&plan, position),
            MAX_FAILED_REPAIRS,
            budget,
        )
    }

    /// The plan and the position on it that a state is most like. What cannot be undone counts most.
    fn nearest_point(
        &self,
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<(usize, usize)>, Stop> {
        let task = self.task;
        let variables =
            task.basic_variables().filter(|&it| task.counter(it).is_none()).collect_vec();
        let distance = |other: &[u64]| -> usize {
            let pairs =
                variables.iter().map(|&it| (task.fact_of(state, it), task.fact_of(other, it)));
            let differing = pairs.filter(|(own, other)| own != other);
            differing
                .map(|(own, other)| {
                    if self.components.of(task, own) == self.components.of(task, other) {
                        1
                    } else {
                        4
                    }
                })
                .sum()
        };
        let points = self
            .plans
            .iter()
            .enumerate()
            .flat_map(|(plan, route)| (0..route.actions.len()).map(move |it| (plan, it)));
        budget.spend(4 * variables.len() * points.clone().count())?;
        Ok(points.min_by_key(|&(plan, position)| distance(&self.plans[plan].states[position])))
    }

    /// The basic ones that some steps or a win depend on.
    fn variables_read_by(&self, steps: &[ActionId]) -> FixedBitSet {
        let task = self.task;
        let mut read = FixedBitSet::with_capacity(task.variables.len());
        task.win.visit(&mut |literal| read.insert(literal.variable()));
        for condition in steps.iter().flat_map(|&it| task.actions()[it].conditions()) {
            condition.visit(&mut |literal| read.insert(literal.variable()));
        }
        for axiom in task.rules.axioms.iter().rev() {
            if read[axiom.variable] {
                axiom.condition.visit(&mut |literal| read.insert(literal.variable()));
            }
        }
        task.basic_variables().filter(|&it| read[it]).collect()
    }

    /// Takes the steps that are still to be done, with a short search where one is not open.
    fn follow(
        &mut self,
        mut route: Route,
        (plan, position): (&Route, usize),
        mut repairs: usize,
        budget: &mut Budget,
    ) -> Result<Option<Route>, Stop> {
        let task = self.task;
        for (&step, planned) in plan.actions[position..].iter().zip(&plan.states[position..]) {
            budget.spend(100 + task.work_to_apply(step) + self.detector.work_to_recall())?;
            let is_wanted = repairs > 0
                && !task.is_safe_to_take(route.end(), step)
                && !self.is_done(step, route.end());
            if is_wanted {
                match budget.keeping(0.6, |budget| self.repair(&route, step, planned, budget)) {
                    Ok(repair) => {
                        for action in repair.into_iter().flatten() {
                            route.push(task, action);
                        }
                    }
                    Err(_) => repairs -= 1,
                }
            }
            if task.outcome(route.end()) != Outcome::Ongoing {
                break;
            }
            if task.is_safe_to_take(route.end(), step)
                && self.detector.recall(&task.apply(route.end(), step)).is_none()
            {
                route.push(task, step);
            }
        }
        Ok((task.outcome(route.end()) == Outcome::Win).then_some(route))
    }

    fn is_done(&self, step: ActionId, state: &[u64]) -> bool {
        let effects = self.task.actions()[step].effects.iter();
        let mut effects =
            effects.filter(|it| it.when.is_none() && !self.hazards.bookkeeping[it.fact.variable()]);
        effects.all(|it| self.task.has(state, it.fact))
    }

    /// A way to where a step is open. It keeps what it can of the state that the plan has there.
    fn repair(
        &mut self,
        route: &Route,
        step: ActionId,
        planned: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task;
        let target = Target::SafeAction(step);
        let protected = self
            .things()
            .map(|it| task.fact_of(planned, it))
            .filter(|&it| task.has(route.end(), it))
            .collect_vec();
        let request = Request {
            target: &target,
            avoid: &|state| self.detector.recall(state).is_some(),
            protected: &protected,
            allowance: REPAIR_ALLOWANCE,
        };
        let repair = self.planners[0].search().run_to(route.end(), &request, budget);
        repair.or_else(|_| self.planners[0].reach(route.end(), &target, &mut self.detector, budget))
    }
}
