//! A cube that names only what bears on its cause.
//!
//! A cube is proved for every state in it, reachable or not. So "the apple is gone and the barn is shut" must
//! add some fact to rule out holding the barn's oar all the same. But where every win from the start takes a
//! step that is never taken back, such as opening the barn, a reachable state that has yet to take it is dead
//! as soon as it cannot. That needs nothing of what comes afterwards.

use fixedbitset::FixedBitSet;

use super::exploration::Exploration;
use super::generalise::generalise;
use super::{Detector, Precision};
use crate::diagnose::Cube;
use crate::task::{Fact, Formula};
use crate::{ActionId, Budget, Stop, Task};

impl Detector<'_> {
    /// One of fewer clauses for a state in the `cube`. It holds only among the reachable states.
    pub(crate) fn narrowed_to_a_milestone(
        &self,
        state: &[u64],
        cube: &Cube,
        budget: &mut Budget,
    ) -> Result<Option<Cube>, Stop> {
        let task = self.task;
        let start = task.initial_state();
        for (variable, values) in &cube.0 {
            budget.spend(10 * task.actions().len())?;
            let Some(exits) = lasting_exits(task, *variable, values) else { continue };
            let others = values.zeroes().map(|value| Formula::is(Fact::new(*variable, value)));
            let has_left = Formula::any(others);
            let mut proof = Exploration::new(&self.index, self.placed());
            if proof.may_reach(self.index.regions.of_state(state), &has_left, budget)?
                || !self.is_dead_without(&start, exits, Precision::Placed, budget)?
            {
                continue;
            }
            let (narrow, _) = generalise(&self.index.regions, state, proof, &has_left, &[], budget);
            if narrow.0.len() < cube.0.len() {
                return Ok(Some(narrow));
            }
        }
        Ok(None)
    }
}

/// The actions that are sure to take a variable out of some `values`, if nothing brings it back.
fn lasting_exits(task: &Task, variable: usize, values: &FixedBitSet) -> Option<Vec<ActionId>> {
    if task.counter(variable).is_some() {
        return None;
    }
    let mut exits = Vec::new();
    for (id, action) in task.actions().iter_enumerated() {
        for effect in action.effects.iter().filter(|it| it.fact.variable() == variable) {
            if values[effect.fact.value()] {
                return None;
            }
            if effect.when.is_none() {
                exits.push(id);
            }
        }
    }
    (!exits.is_empty()).then_some(exits)
}
