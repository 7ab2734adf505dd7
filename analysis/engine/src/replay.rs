//! Steps and formulas as the author writes them, tried on a state.

use aem_semantics::numbers::{Assignment, Expression};
use aem_semantics::{Atom, Formula, Name, ObjectId, SchemaId, Term};
use itertools::Itertools;

use crate::explain::binding::{self, Binding};
use crate::explain::evaluator::{Evaluator, Knowledge};
use crate::ground::is_tame;
use crate::task::{self, Bounds, Clash, Overflow, Reading};
use crate::{ActionId, Budget, Move, State, Task};

/// An editor waits for the answer, so it may take only some hundredths of a second.
const MAX_LOOK_UPS: usize = 300_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepFailure {
    /// This part of the precondition does not hold. The formula has the step's objects for its variables.
    Precondition {
        part: usize,
        formula: Formula,
        /// Of the fluents that it compares.
        readings: Vec<Reading>,
    },
    /// It is possible, but this character has no motive for it.
    Unmotivated(Name),
    /// An effect calculates with this fluent, which has no value.
    Unset(Atom),
    /// An effect divides by zero, or it is not known which of its fluents has no value.
    Undefined,
    /// It would update this fluent in two ways at once.
    Clash(Atom),
    /// It would take too long to find out which part of the precondition is at fault.
    Unexplained,
}

impl StepFailure {
    pub fn unwilling(&self) -> Option<&Name> {
        if let Self::Unmotivated(character) = self { Some(character) } else { None }
    }
}

impl std::fmt::Display for StepFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Precondition { formula, readings, .. } => {
                write!(f, "`{formula}` does not hold")?;
                if !readings.is_empty() {
                    write!(f, ", since {}", readings.iter().format(" and "))?;
                }
                Ok(())
            }
            Self::Unmotivated(character) => write!(f, "`{character}` has no motive for it"),
            Self::Unset(fluent) => write!(f, "an effect uses `{fluent}`, which has no value"),
            Self::Undefined => {
                write!(f, "an effect uses a fluent that has no value, or divides by zero")
            }
            Self::Clash(fluent) => write!(f, "it would change `{fluent}` in two ways at once"),
            Self::Unexplained => write!(f, "its precondition does not hold"),
        }
    }
}

impl Task {
    /// The ground action for a step, if it can be taken.
    pub fn applicable_instance(
        &self,
        state: &[u64],
        schema: SchemaId,
        arguments: &[ObjectId],
    ) -> Option<ActionId> {
        self.find_action(schema, arguments).filter(|&it| self.is_applicable(state, it))
    }

    /// For a step that cannot be taken, though its objects are of the right types.
    pub fn why_not(&self, state: &[u64], schema: SchemaId, arguments: &[ObjectId]) -> StepFailure {
        let is_its = |it: &&Clash| it.schema == schema && it.arguments.as_slice() == arguments;
        if let Some(clash) =
            self.clashes.iter().filter(is_its).find(|it| self.satisfies(state, &it.when))
        {
            return StepFailure::Clash(clash.fluent.clone());
        }
        let mut binding: Binding = arguments.iter().copied().enumerate().collect();
        let parts = &self.world.actions[schema].precondition;
        let failure = self.evaluating(state, |evaluator| {
            let Some(part) = parts.iter().position(|part| !evaluator.is(true, part, &mut binding))
            else {
                let unset = self.unset_operand(evaluator, state, schema, &mut binding);
                return unset.map_or(StepFailure::Undefined, StepFailure::Unset);
            };
            match self.agent_of(schema, part, &binding) {
                Some(character) => StepFailure::Unmotivated(character),
                None => {
                    let formula = evaluator.culprit(&parts[part], &mut binding);
                    let fluents = formula.compared_fluents().into_iter();
                    let readings = fluents.filter_map(|it| self.reading_in(state, it)).collect();
                    StepFailure::Precondition { part, formula, readings }
                }
            }
        });
        failure.unwrap_or(StepFailure::Unexplained)
    }

    /// A fluent with no value that one of a step's effects calculates with.
    fn unset_operand(
        &self,
        evaluator: &Evaluator<'_>,
        state: &[u64],
        schema: SchemaId,
        binding: &mut Binding,
    ) -> Option<Atom> {
        let is_unset = |fluent: &&Atom| {
            self.reading_in(state, fluent).is_some_and(|it| it.bounds == Bounds::Unset)
        };
        let made = self.assignments_made(evaluator, schema, binding);
        let results = made.iter().map(Assignment::result).collect_vec();
        results.iter().flat_map(Expression::fluents).find(is_unset).cloned()
    }

    /// Those of a step's effects whose conditions hold, with objects for their variables.
    fn assignments_made(
        &self,
        evaluator: &Evaluator<'_>,
        schema: SchemaId,
        binding: &mut Binding,
    ) -> Vec<Assignment> {
        let mut made = Vec::new();
        let effects = self.world.actions[schema].effects.iter();
        for effect in effects.filter(|it| !it.assignments.is_empty()) {
            evaluator.any_binding(&effect.variables, binding, &mut |binding| {
                if effect.condition.iter().all(|part| evaluator.is(true, part, binding)) {
                    let object = |term: &Term| binding::substitute_term(&self.world, term, binding);
                    let mut ground = |fluent: &Atom| fluent.map_terms(&object);
                    made.extend(effect.assignments.iter().map(|it| it.map(&mut ground)));
                }
                false
            });
        }
        made
    }

    /// As [`Self::apply`], but by arithmetic and not by the counters' tables, which are right only where play
    /// was expected to go. `None` where a number comes to have no stand-in.
    pub fn apply_exactly(
        &self,
        state: &[u64],
        overflow: &Overflow,
        action: ActionId,
    ) -> Option<(State, Overflow)> {
        let task::Action { schema, arguments, .. } = &self.actions()[action];
        let mut binding: Binding = arguments.iter().copied().enumerate().collect();
        let made = self.evaluating(state, |it| self.assignments_made(it, *schema, &mut binding))?;
        let before = |fluent: &Atom| self.number_in(state, &overflow.0, fluent);
        let mut numbers = overflow.0.clone();
        for assignment in made.iter().filter(|it| self.atoms.fluents.contains_key(&it.target)) {
            let so_far = self.number_in(state, &numbers, &assignment.target);
            let result = assignment.apply(so_far, &before).filter(is_tame)?;
            numbers.insert(assignment.target.clone(), result);
        }
        let (counts, overflow) = self.encode(state, &numbers).ok()?;
        let mut next = self.apply(state, action);
        self.set(&mut next, counts);
        Some((next, overflow))
    }

    /// Whose motive a part of a precondition asks for, if it is not one that the author wrote.
    pub(crate) fn agent_of(
        &self,
        schema: SchemaId,
        part: usize,
        binding: &Binding,
    ) -> Option<Name> {
        let written = &self.source.actions[schema];
        let agent = written.agents.as_ref()?.get(part.checked_sub(written.precondition.len())?)?;
        Some(self.world.objects[binding::object(&self.world, agent, binding)?].name.clone())
    }

    /// The smallest part of a formula that shows it not to hold.
    pub fn culprit(&self, state: &[u64], formula: &Formula) -> Formula {
        let found = self.evaluating(state, |it| it.culprit(formula, &mut Binding::new()));
        found.unwrap_or_else(|| formula.clone())
    }

    /// Whether a formula with no free variables holds, unless that takes too long to find out.
    pub fn truth_in(&self, state: &[u64], formula: &Formula) -> Option<bool> {
        self.evaluating(state, |evaluator| evaluator.is(true, formula, &mut Binding::new()))
    }

    pub(crate) fn evaluating<T>(
        &self,
        state: &[u64],
        ask: impl FnOnce(&Evaluator<'_>) -> T,
    ) -> Option<T> {
        let evaluator = Evaluator::new(self, Knowledge::State(state), MAX_LOOK_UPS);
        let answer = ask(&evaluator);
        if evaluator.is_spent() { None } else { Some(answer) }
    }

    /// For each action that has one, a fluent and a way to a move that would update it in two ways.
    pub(crate) fn clashing_moves(&self, budget: &mut Budget) -> Vec<(Atom, Vec<Move>)> {
        let mut found = Vec::new();
        for clashes in self.clashes.chunk_by(|left, right| left.schema == right.schema) {
            let any = task::Formula::any(clashes.iter().map(|clash| clash.when.to_formula()));
            let target = task::Formula::all([any, self.win.negated(), self.loss.negated()]);
            let Ok(Some(mut moves)) = budget.keeping(0.5, |it| self.way_to(&[], &target, it))
            else {
                continue;
            };
            let state = self.follow(&moves);
            if let Some(clash) = clashes.iter().find(|it| self.satisfies(&state, &it.when)) {
                moves.push(self.name_instance(clash.schema, &clash.arguments));
                found.push((clash.fluent.clone(), moves));
            }
        }
        found
    }
}
