//! Steps and formulas as the author writes them, tried on a state.

use aem_semantics::{Formula, Name};

use crate::explain::binding::{Binding, Evaluator};
use crate::task::Truth;
use crate::{ActionId, Task};

/// The part of a precondition that does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepFailure {
    pub part: usize,
    /// With the step's objects for its variables.
    pub formula: Formula,
}

impl Task {
    /// The ground action for a step whose objects, by index, are of the right types.
    pub fn take_step(
        &self,
        state: &[u64],
        schema: usize,
        arguments: &[u32],
    ) -> Result<ActionId, StepFailure> {
        if let Some(action) =
            self.find_action(schema, arguments).filter(|&it| self.is_applicable(state, it))
        {
            return Ok(action);
        }
        let mut binding: Binding = arguments.iter().copied().enumerate().collect();
        let parts = &self.world.actions[schema].precondition;
        self.evaluating(state, |evaluator| {
            let part = parts.iter().position(|part| !evaluator.is(true, part, &mut binding));
            let part = part.expect("grounding keeps every action that can be applicable");
            Err(StepFailure { part, formula: evaluator.culprit(&parts[part], &mut binding) })
        })
    }

    /// Whether a formula with no free variables holds.
    pub fn is_true_in(&self, state: &[u64], formula: &Formula) -> bool {
        self.evaluating(state, |evaluator| evaluator.is(true, formula, &mut Binding::new()))
    }

    fn evaluating<T>(&self, state: &[u64], ask: impl FnOnce(&Evaluator<'_>) -> T) -> T {
        let judge = |predicate: &Name, arguments: &[u32], wanted: bool| match self
            .truth_of(predicate, arguments)
        {
            Truth::Constant(holds) => holds == wanted,
            Truth::Fact(fact) => self.has(state, fact) == wanted,
        };
        ask(&Evaluator { world: &self.world, judge: &judge })
    }
}
