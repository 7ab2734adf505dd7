//! What a path into a dead-end teaches: where it fell, and what a pattern must see to foretell that.

use itertools::Itertools;

use super::{Detector, Pattern, Precision};
use crate::diagnose::Cube;
use crate::diagnose::cube::only;
use crate::{ActionId, Budget, State, Stop};

impl Detector<'_> {
    /// The first of a path's states that is seen to be dead, and its cube. The last must be one.
    pub(crate) fn trace_back(
        &mut self,
        states: &[State],
        budget: &mut Budget,
    ) -> Result<Option<(usize, Cube)>, Stop> {
        let mut last = states.len() - 1;
        loop {
            let fall = self.first_dead(&states[..=last], budget)?;
            let Some(cube) = self.learn(&states[fall.saturating_sub(1)], &states[fall], budget)?
            else {
                return Ok(None);
            };
            // Where there was no other move, the state before was dead too.
            let had_a_choice = |&position: &usize| self.task.moves(&states[position]).len() > 1;
            last = (0..fall).rfind(had_a_choice).map_or(0, |position| position + 1);
            if last == fall {
                return Ok(Some((fall, cube)));
            }
            let pattern = self.pattern_along(&states[last..=fall], cube);
            let before = &states[last.saturating_sub(1)];
            let doomed = &states[last];
            if !matches!(
                budget.keeping(0.3, |budget| self.learn_with(&pattern, before, doomed, budget)),
                Ok(Some(_))
            ) {
                self.hasty_cubes.push(Cube::of_state(self.task, doomed));
            }
        }
    }

    /// One that tells some states apart, of which the last lies in a cube that is `dead`.
    fn pattern_along(&self, states: &[State], dead: Cube) -> Pattern {
        let task = self.task;
        let mut pattern =
            Pattern { dead: vec![dead], max_regions: Some(4 * states.len()), ..Pattern::default() };
        for variable in task.basic_variables().filter(|&it| task.counter(it).is_none()) {
            let facts =
                states.iter().map(|state| task.fact_of(state, variable)).unique().collect_vec();
            if facts.len() == 1 {
                continue;
            }
            for fact in facts {
                pattern.split_off(task, variable, &only(task, fact));
            }
        }
        pattern
    }

    /// What follows a dead state is dead, so this bisects.
    fn first_dead(&self, states: &[State], budget: &mut Budget) -> Result<usize, Stop> {
        budget.spend(states.len() * self.work_to_recall())?;
        let mut dead =
            states.iter().position(|it| self.recall(it).is_some()).unwrap_or(states.len() - 1);
        for precision in [Precision::Relaxed, Precision::Refined] {
            // Most often it is the last move that did it.
            let mut open = 0;
            let mut middle = dead.saturating_sub(1);
            while open < dead {
                if budget.keeping(0.6, |budget| self.is_dead(&states[middle], precision, budget))
                    == Ok(true)
                {
                    dead = middle;
                } else {
                    open = middle + 1;
                }
                middle = open.midpoint(dead);
            }
        }
        Ok(dead)
    }

    /// Makes a pattern see what a path ran into, from the first of its states. It keeps apart what
    /// took the path into its cube, and what changed along with that: the doors that the keys went on.
    pub(crate) fn refine(
        &self,
        pattern: &mut Pattern,
        states: &[State],
        actions: &[ActionId],
    ) -> bool {
        let Some(cube) = states.last().and_then(|it| self.recall(it)) else { return false };
        let task = self.task;
        let hub = self.placed().classes.first().map(|it| it.0);
        let mut is_finer = false;
        for (variable, values) in cube.0.iter().filter(|it| Some(it.0) != hub) {
            let variable = *variable;
            let is_counter = task.counter(variable).is_some();
            is_finer |= pattern.heed(variable);
            if !is_counter && !values[task.fact_of(&states[0], variable).value()] {
                is_finer |= pattern.split_off(task, variable, values);
            }
            for ((before, after), &action) in states.iter().tuple_windows().zip(actions) {
                let [from, to] = [before, after].map(|it| task.fact_of(it, variable).value());
                if from == to || (!is_counter && values[from] == values[to]) {
                    continue;
                }
                let others = task.actions()[action].effects.iter().map(|it| it.fact.variable());
                for other in others.filter(|&it| Some(it) != hub && it != variable) {
                    let [from, to] = [before, after].map(|it| task.fact_of(it, other));
                    if self.components.of(task, from) != self.components.of(task, to) {
                        is_finer |= pattern.split_off(task, other, &only(task, from));
                    }
                }
            }
        }
        is_finer
    }
}
