//! Drops a counter of which there can always be enough, such as money where there is work to be had.
//!
//! Each action that needs some must have a remedy: a move that only earns, and is open wherever it is.

use itertools::Itertools;

use super::history::Remedy;
use super::merge::Merger;
use crate::task::{Action, Formula};
use crate::{Budget, Stop};

impl Merger<'_> {
    pub(super) fn try_to_drop_counter(
        &mut self,
        variable: usize,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let task = self.task;
        let Some(counter) = task.counter(variable).filter(|it| it.is_predictable) else {
            return Ok(false);
        };
        if self.history.is_renewable(variable)
            || self.pinned.contains_any_in_range(task.fact_range(variable))
        {
            return Ok(false);
        }
        budget.spend(60 * self.actions.len())?;
        let needs = |action: &'_ Action| {
            action.precondition.literals().filter(|it| it.variable() == variable).collect_vec()
        };
        let is_earner = |action: &Action| {
            action.effects.is_empty() && action.writes().all(|it| it == (variable, None))
        };
        let spenders = self
            .live_actions()
            .filter(|(_, it)| !is_earner(it) && !needs(it).is_empty())
            .collect_vec();
        let mut enough = 0;
        for need in spenders.iter().flat_map(|(_, action)| needs(action)) {
            let Some(least) = counter.least_that_passes(need) else { return Ok(false) };
            enough = enough.max(least);
        }
        let earns_enough = |action: &Action| {
            let [update] = &action.updates[..] else { return false };
            let rises = |value: usize| {
                (value + 1..counter.values.len()).contains(&task.table(update).of(value))
            };
            let needs = needs(action);
            (counter.beyond().is_none() || needs.is_empty())
                && (0..enough.max(1))
                    .all(|value| rises(value) && needs.iter().all(|it| it.allows(value)))
        };
        let without_counter = |action: &Action| {
            let mut action = action.clone();
            action.precondition.rewrite(&|it| {
                if it.variable() == variable { Formula::TRUE } else { Formula::Literal(it) }
            });
            action.updates.retain(|update| update.variable != variable);
            action
        };
        let earners = self.live_actions().filter(|(_, it)| is_earner(it) && earns_enough(it));
        let earners = earners.map(|(id, action)| (id, without_counter(action))).collect_vec();

        let mut cures = Vec::new();
        let mut work = 0;
        for (id, spender) in spenders {
            let cure = earners.iter().find_map(|(earner, action)| {
                Some((id, Remedy::Before(*earner), self.guards(spender, action, None, &mut work)?))
            });
            budget.spend(std::mem::take(&mut work))?;
            let Some(cure) = cure else { return Ok(false) };
            cures.push(cure);
        }
        if earners.is_empty() {
            return Ok(false);
        }
        self.history.drop_counter(variable);
        self.apply(cures);
        for action in &mut self.actions {
            *action =
                action.as_ref().map(without_counter).filter(|it| it.writes().next().is_some());
        }
        Ok(true)
    }
}
