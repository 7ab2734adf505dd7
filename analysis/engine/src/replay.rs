//! Steps and formulas as the author writes them, tried on a state.

use aem_semantics::{Formula, Name};

use crate::explain::binding::{Binding, Evaluator};
use crate::task::Truth;
use crate::{ActionId, Move, State, Task};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepFailure {
    /// This part of the precondition does not hold. The formula has the step's objects for its variables.
    Precondition { part: usize, formula: Formula },
    /// It is possible, but this character has no motive for it.
    Unmotivated(Name),
    /// An effect calculates with a fluent that has no value, or divides by zero.
    Undefined,
}

impl StepFailure {
    pub fn unwilling(&self) -> Option<&Name> {
        if let Self::Unmotivated(character) = self { Some(character) } else { None }
    }
}

impl std::fmt::Display for StepFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Precondition { formula, .. } => write!(f, "`{formula}` does not hold"),
            Self::Unmotivated(character) => write!(f, "`{character}` has no motive for it"),
            Self::Undefined => {
                write!(f, "an effect uses a fluent that has no value, or divides by zero")
            }
        }
    }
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
        Err(self.evaluating(state, |evaluator| {
            let Some(part) = parts.iter().position(|part| !evaluator.is(true, part, &mut binding))
            else {
                return StepFailure::Undefined;
            };
            match self.agent_of(schema, part, &binding) {
                Some(character) => StepFailure::Unmotivated(character),
                None => StepFailure::Precondition {
                    part,
                    formula: evaluator.culprit(&parts[part], &mut binding),
                },
            }
        }))
    }

    pub(crate) fn number_arguments(&self, step: &Move) -> Vec<u32> {
        step.arguments
            .iter()
            .filter_map(|name| Some(self.world.object_index(name)? as u32))
            .collect()
    }

    /// The state after moves that are possible in the world. A projection skips those that it has dropped.
    pub(crate) fn follow(&self, moves: &[Move]) -> State {
        let actions = self.number_path(moves).into_iter();
        actions.fold(self.initial_state(), |state, action| self.apply(&state, action))
    }

    pub(crate) fn number_path(&self, moves: &[Move]) -> Vec<ActionId> {
        moves
            .iter()
            .filter_map(|it| self.find_action(it.schema, &self.number_arguments(it)))
            .collect()
    }

    /// The smallest part of a formula that shows it not to hold.
    pub fn culprit(&self, state: &[u64], formula: &Formula) -> Formula {
        self.evaluating(state, |evaluator| evaluator.culprit(formula, &mut Binding::new()))
    }

    /// Whether a formula with no free variables holds.
    pub fn is_true_in(&self, state: &[u64], formula: &Formula) -> bool {
        self.evaluating(state, |evaluator| evaluator.is(true, formula, &mut Binding::new()))
    }

    pub(crate) fn evaluating<T>(&self, state: &[u64], ask: impl FnOnce(&Evaluator<'_>) -> T) -> T {
        let judge = |truth: Truth, wanted: bool| match truth {
            Truth::Constant(holds) => holds == wanted,
            Truth::Fact(fact) => self.has(state, fact) == wanted,
        };
        ask(&Evaluator { task: self, judge: &judge })
    }
}
