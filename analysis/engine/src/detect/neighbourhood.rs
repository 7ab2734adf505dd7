//! Patterns that are made for one state.
//!
//! One has what the last move changed, and what is changed along with that.
//!
//! A comb was eaten, a comb lures the bear, and so does the other comb, which also makes the physic.
//! Whether there is enough of something, or whether one step undoes another, shows only where all of
//! those are kept apart. The other has what is still to be done, and so sees that there is time for
//! each errand but not for all.

use itertools::Itertools;

use super::{Detector, Pattern, Precision, SHARE};
use crate::diagnose::cube::only;
use crate::task::{Effect, Fact};
use crate::{Budget, Stop};

/// An exploration may have a region for each combination of their classes.
const MAX_VARIABLES: usize = 9;
/// How many of the known cubes cut an exploration short, as when the time is up.
const MAX_CUBES: usize = 16;

impl Detector<'_> {
    /// Says whether it proved a state dead, by what has changed since `before` among some `variables`.
    pub(crate) fn look_around(
        &mut self,
        before: &[u64],
        state: &[u64],
        variables: &[usize],
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        budget.spend(MAX_VARIABLES * 10 * self.task.actions().len())?;
        let task = self.task;
        let mut chosen = variables
            .iter()
            .copied()
            .filter(|&it| task.fact_of(before, it) != task.fact_of(state, it))
            .collect_vec();
        let mut next = 0;
        while let Some(&variable) = chosen.get(next)
            && chosen.len() < MAX_VARIABLES
        {
            let more = self
                .companions(variable)
                .filter(|it| variables.contains(it) && !chosen.contains(it));
            chosen.extend(more.unique().collect_vec());
            next += 1;
        }
        let mut pattern = self.patterns[0].pattern.clone();
        for &variable in chosen.iter().take(MAX_VARIABLES) {
            self.split_by_what_lasts(&mut pattern, task.fact_of(state, variable));
        }
        let proves = pattern.classes.len() > 1
            && budget.share(SHARE, |budget| self.explore(&pattern, state, budget))?.is_some();
        Ok(proves && self.learn_with(&pattern, before, state, budget)?.is_some())
    }

    /// The same by the player's place, and by which of some variables have changed yet.
    pub(crate) fn look_ahead(
        &mut self,
        before: &[u64],
        state: &[u64],
        variables: &[usize],
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let task = self.task;
        let mut pattern = self.patterns[Precision::Counted as usize].pattern.clone();
        pattern.dead = self.cubes.iter().take(MAX_CUBES).cloned().collect();
        for &variable in variables.iter().take(MAX_VARIABLES) {
            pattern.split_off(task, variable, &only(task, task.fact_of(state, variable)));
        }
        Ok(self.learn_with(&pattern, before, state, budget)?.is_some())
    }

    /// The variables that are set by the moves that change one for good, or at all if it is a flag.
    fn companions(&self, variable: usize) -> impl Iterator<Item = usize> {
        let task = self.task;
        let is_flag = task.variables[variable].size() == 2;
        let actions = task.actions().iter().filter(move |action| {
            let lasts =
                |it: &Effect| is_flag || self.components.left_by(task, action, it).is_some();
            action.effects.iter().any(|it| it.fact.variable() == variable && lasts(it))
        });
        actions.flat_map(|action| &action.effects).map(|effect| effect.fact.variable())
    }

    /// By components, or where all the values are in one, by whether it still has the value of `now`.
    fn split_by_what_lasts(&self, pattern: &mut Pattern, now: Fact) {
        let task = self.task;
        let variable = now.variable();
        if !pattern.refine(task, variable, |fact| self.components.of(task, fact)) {
            pattern.split_off(task, variable, &only(task, now));
        }
    }
}
