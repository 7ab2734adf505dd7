//! From a mistake and a way to it to a finding with a short witness and formula.

use super::blame::Discovery;
use super::{Hunter, Route};
use crate::diagnose::{Finding, Mistake};
use crate::search::{cut_detours, shorten};
use crate::{Budget, Outcome, Stop};

impl Hunter<'_> {
    /// Without the moves that the fatal one does not need to end in the cube.
    pub(super) fn shortened(
        &self,
        before: &Route,
        mistake: &Mistake,
        budget: &mut Budget,
    ) -> Route {
        let task = self.task;
        let is_brink = |state: &[u64]| self.is_brink(state, mistake);
        let avoid = |state: &[u64]| self.detector.recall(state).is_some();
        let path = before.actions.clone();
        Route::new(task, shorten(task, &before.states[0], path, &is_brink, &avoid, budget))
    }

    /// Whether the mistake can be made in a state.
    fn is_brink(&self, state: &[u64], Mistake { action, cube, .. }: &Mistake) -> bool {
        let task = self.task;
        task.outcome(state) == Outcome::Ongoing && task.is_applicable(state, *action) && {
            let after = task.apply(state, *action);
            task.outcome(&after) == Outcome::Ongoing && cube.contains(task, &after)
        }
    }

    /// Shortens the witnesses further, where the story is still proved winnable before the fatal move. While
    /// there may be more to find, the budget is better spent on that.
    pub(crate) fn polish(&mut self, budget: &mut Budget) {
        self.report_to(drop);
        for position in 0..self.discoveries.len() {
            let Discovery { mistake, finding, approach, .. } = &self.discoveries[position];
            if !finding.is_blamed {
                continue;
            }
            let is_done = |state: &[u64]| {
                self.is_brink(state, mistake) && self.detector.recall(state).is_none()
            };
            let path = cut_detours(self.task, approach.actions.clone(), &is_done, budget);
            if path.len() == approach.len() {
                continue;
            }
            let mistake = mistake.clone();
            let short = Route::new(self.task, path);
            if budget.keeping(0.5, |budget| self.prove_live(&short, budget))
                && let Some(better) = self.discovery(mistake, short, true, budget)
                && is_an_improvement(&better.finding, &self.discoveries[position].finding)
            {
                self.discoveries[position] = better;
            }
        }
    }

    /// Takes out of each formula what only rules out states that play cannot reach.
    pub(crate) fn narrow_formulas(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        for Discovery { mistake, finding, end, .. } in &mut self.discoveries {
            if let Some(cube) = self.detector.narrowed_to_a_milestone(end, &mistake.cube, budget)? {
                finding.cubes = vec![self.view.restore_cube(cube)];
            }
        }
        Ok(())
    }

    /// `None` where its witness cannot be restored.
    pub(super) fn discovery(
        &self,
        mistake: Mistake,
        approach: Route,
        is_blamed: bool,
        budget: &mut Budget,
    ) -> Option<Discovery> {
        let witness = approach.then(self.task, &[mistake.action]);
        let finding = Finding {
            witness: witness.actions.clone(),
            cubes: vec![mistake.cube.clone()],
            is_blamed,
            is_covered: false,
            instances: None,
            defence: None,
        };
        let mut finding = self.view.restore_finding(finding, budget)?;
        if self.has_plan() {
            finding.try_to_prove_forced(self.view.original(), budget);
        }
        Some(Discovery {
            mistake,
            finding,
            doubts: Vec::new(),
            end: witness.end().clone(),
            approach,
        })
    }
}

/// A shorter witness is not worth the proof that the player can force it.
fn is_an_improvement(new: &Finding, old: &Finding) -> bool {
    new.witness.len() < old.witness.len() && (new.defence.is_some() || old.defence.is_none())
}
