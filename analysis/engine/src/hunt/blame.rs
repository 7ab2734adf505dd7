//! From a path that ends in a dead state to the move that did it.

use aem_semantics::Side;

use super::{Hunter, Route};
use crate::detect::Strength;
use crate::diagnose::{Finding, MAX_MISTAKES, Mistake};
use crate::search::shorten;
use crate::{ActionId, Budget, Outcome, Stop};

/// The most of the whole budget that one path may have.
const SHARE: f64 = 0.05;
/// How often the detector is refined for one state.
const MAX_REFINEMENTS: usize = 4;

impl Hunter<'_> {
    /// Says whether the end of a route is dead, and if so looks for the fatal move.
    pub(super) fn judge(
        &mut self,
        route: &Route,
        strength: Strength,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        if self.task.outcome(route.end()) != Outcome::Ongoing || self.live.contains(route.end()) {
            return Ok(false);
        }
        let is_dead =
            budget.share(SHARE, |budget| self.detector.is_dead(route.end(), strength, budget));
        if is_dead == Ok(true) {
            let _ = budget.share(SHARE, |budget| self.blame(route.clone(), budget));
        }
        budget.spend(0)?;
        Ok(is_dead == Ok(true))
    }

    /// Those that searches have met, and those that judging them turns up.
    pub(super) fn judge_suspects(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        while let Some(route) = self.suspects.pop() {
            self.judge(&route, Strength::Learned, budget)?;
        }
        Ok(())
    }

    /// Tries to win from the end of a route. Where that fails, the way in which it does may show why.
    pub(super) fn settle(&mut self, route: &Route, budget: &mut Budget) -> Result<bool, Stop> {
        if budget.share(SHARE, |budget| self.is_live_or_dead(route, budget)) != Ok(Some(false)) {
            return budget.spend(0).map(|()| false);
        }
        self.judge(route, Strength::Learned, budget)
    }

    /// Whether it is live. Where it is dead, the detector knows.
    fn is_live_or_dead(
        &mut self,
        route: &Route,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stop> {
        let (task, length) = (self.task, route.actions.len());
        let mut pattern = self.detector.placed().clone();
        for _ in 0..MAX_REFINEMENTS {
            let known = self.suspects.len();
            if budget.keeping(0.6, |budget| self.prove_live(route, budget)) {
                return Ok(Some(true));
            }
            let mut is_finer = false;
            for conflict in self.suspects[known..].iter().filter(|it| it.actions.len() >= length) {
                is_finer |= self.detector.refine(
                    &mut pattern,
                    &conflict.states[length..],
                    &conflict.actions[length..],
                );
            }
            if self.detector.recall(route.end()).is_some() {
                return Ok(Some(false));
            }
            if !is_finer {
                // With nothing to go by, all that is left is to tell every state from every other.
                task.basic_variables()
                    .for_each(|variable| is_finer |= pattern.split(task, variable));
            }
            let before = &route.states[length.saturating_sub(1)];
            let proof = budget.keeping(if is_finer { 0.5 } else { 1.0 }, |budget| {
                self.detector.learn_with(&pattern, before, route.end(), budget)
            });
            match proof {
                Ok(Some(_)) => {
                    self.suspects.truncate(known);
                    return Ok(Some(false));
                }
                Ok(None) => {}
                Err(_) => break,
            }
        }
        Ok(None)
    }

    fn blame(&mut self, mut route: Route, budget: &mut Budget) -> Result<(), Stop> {
        loop {
            let first = route.states.iter().rposition(|it| self.live.contains(it)).unwrap_or(0);
            let Some((fall, cube)) = self.detector.trace_back(
                &route.states[first..],
                &route.actions[first..],
                budget,
            )?
            else {
                return Ok(());
            };
            route = route.prefix(first + fall);
            let Some(&fatal) = route.actions.last() else { return Ok(()) };
            let before = route.prefix(route.actions.len() - 1);
            let mistake = Mistake::new(
                self.task,
                self.hub,
                before.end(),
                fatal,
                self.detector.cubes[cube].clone(),
            );
            if self.is_known(&mistake, &before, fatal) {
                return Ok(());
            }
            self.planners[0].guard_against(fatal, before.end(), &mistake.cube, budget)?;
            match if self.has_plan() { self.is_live_or_dead(&before, budget) } else { Ok(None) } {
                Ok(Some(false)) => route = before,
                life => {
                    let is_blamed = life == Ok(Some(true));
                    let witness = self.shortened(before, fatal, cube, is_blamed, budget);
                    self.record(mistake, witness, is_blamed, budget);
                    return Ok(());
                }
            }
        }
    }

    /// The position of an earlier finding of the same mistake.
    fn earlier(&self, mistake: &Mistake, before: &[u64], fatal: ActionId) -> Option<usize> {
        let task = self.task;
        self.found.iter().position(|(known, _)| {
            known.is_repeated_by(task, self.hub, before, fatal)
                || known.exhausts_the_same(task, mistake)
        })
    }

    fn is_known(&self, mistake: &Mistake, before: &Route, fatal: ActionId) -> bool {
        let (task, action) = (self.task, &self.task.actions()[fatal]);
        match self.earlier(mistake, before.end(), fatal) {
            Some(earlier) => self.settles(&self.found[earlier], action.side),
            None => {
                self.found
                    .iter()
                    .filter(|(known, it)| it.is_blamed && known.schema(task) == action.schema)
                    .count()
                    >= MAX_MISTAKES
            }
        }
    }

    /// Whether a finding leaves nothing to say about the same mistake by this side.
    pub(super) fn settles(&self, (mistake, finding): &(Mistake, Finding), side: Side) -> bool {
        let own = self.task.actions()[mistake.action].side;
        (finding.is_blamed || !self.has_plan()) && (own == Side::Player || side == Side::Manager)
    }

    /// The witness without its needless moves, if it can still be won before the last.
    fn shortened(
        &mut self,
        before: Route,
        fatal: ActionId,
        cube: usize,
        is_live: bool,
        budget: &mut Budget,
    ) -> Route {
        let (task, detector) = (self.task, &self.detector);
        let is_brink = |state: &[u64]| {
            task.outcome(state) == Outcome::Ongoing && task.is_applicable(state, fatal) && {
                let after = task.apply(state, fatal);
                task.outcome(&after) == Outcome::Ongoing
                    && detector.cubes[cube].contains(task, &after)
            }
        };
        let path = budget.keeping(0.7, |budget| {
            shorten(
                task,
                &before.states[0],
                before.actions.clone(),
                &is_brink,
                &|it| detector.recall(it).is_some(),
                budget,
            )
        });
        let short = Route::new(task, path);
        let is_as_good = !is_live || budget.keeping(0.6, |budget| self.prove_live(&short, budget));
        if is_as_good { short } else { before }.then(task, &[fatal])
    }

    fn record(&mut self, mistake: Mistake, witness: Route, is_blamed: bool, budget: &mut Budget) {
        let last = witness.actions.len() - 1;
        let earlier = self.earlier(&mistake, &witness.states[last], witness.actions[last]);
        if earlier.is_some() && !is_blamed {
            return;
        }
        let finding = Finding {
            witness: witness.actions.clone(),
            cubes: vec![mistake.cube.clone()],
            includes_losses: true,
            is_blamed,
            is_covered: false,
            instances: None,
            defence: None,
        };
        let Some(mut finding) = self.lens.restore_finding(finding, budget) else { return };
        budget.keeping(0.8, |budget| finding.try_to_prove_forced(self.lens.original(), budget));
        if !self.has_plan() {
            self.unblamed.push(witness);
        }
        match earlier {
            Some(earlier) => self.found[earlier] = (mistake, finding),
            None => self.found.push((mistake, finding)),
        }
        (self.on_news)(self.findings());
    }
}
