//! Making a fatal move undoable: a passage that leads back, or an action that does the opposite.

use aem_engine::Task;
use aem_engine::report::WayIn;
use aem_semantics::amend::Amendment;
use aem_semantics::numbers::{Assignment, Operator};
use aem_semantics::{Action, Atom, Effect, Formula, Name, Term};
use itertools::Itertools;

use super::{Kind, Proposal, action_name, bound, holds, is_written, passages};
use crate::examination::Fall;

/// The way back along the passage that the move took.
pub(super) fn passage(task: &Task, way_in: &WayIn) -> Option<Proposal> {
    let fatal = way_in.fatal();
    let parts = task.source.actions[fatal.schema].precondition.iter();
    let needed = parts.map(|it| it.map_terms(&|term| bound(term, &fatal.arguments))).collect_vec();
    let mut one_way = passages::one_way(&task.source).into_iter();
    let (_, back) = one_way.find(|(there, _)| needed.contains(&Formula::Atom(there.clone())))?;
    let title = format!("Add the way back, `{back}`, to `:init`");
    Some(Proposal::new(Kind::Fact, title, Amendment::AddFact(back)))
}

/// An action that takes back what the move did. There is none where it could be used without that move
/// having been made, and so would give the player something for nothing.
pub(super) fn undoing(task: &Task, way_in: &WayIn, fall: &Fall) -> Option<Proposal> {
    let fatal = way_in.fatal();
    let action = &task.source.actions[fatal.schema];
    let done = what_it_did(task, action, &fatal.arguments, &fall.before);
    let is_its_mark = |atom: &Atom| {
        has_no_rival(task, &atom.map_terms(&|term| bound(term, &fatal.arguments)))
            && always_starts_true(task, action, atom)
    };
    let marks: Vec<Formula> = if done.adds.is_empty() {
        let gone = done.deletes.iter().filter(|it| is_its_mark(it));
        gone.map(|it| Formula::Atom(it.clone()).negated()).collect()
    } else {
        done.adds.iter().cloned().map(Formula::Atom).collect()
    };
    // Going to and fro would earn what each step costs.
    let is_paid_travel = !action.travels().is_empty() && !done.assignments.is_empty();
    if marks.is_empty() || is_paid_travel {
        return None;
    }

    let assignments: Vec<Assignment> =
        done.assignments.iter().map(inverse).collect::<Option<_>>()?;
    let lasting = action.precondition.iter().filter(|it| is_written(it) && !changes(&done, it));
    let limits = assignments.iter().flat_map(|it| limits_on(task, it));
    let precondition = lasting.cloned().chain(marks).chain(limits).unique().collect_vec();
    let effect =
        Effect { adds: done.deletes, deletes: done.adds, assignments, ..Effect::default() };

    let name = action_name(task, "undo", &action.name);
    let title = format!("Add `{name}`, which takes `{}` back", action.name);
    let mut undoing = Action { name, precondition, effects: vec![effect], ..Action::clone(action) };
    let used = terms_of(&undoing);
    undoing.parameters.retain(|it| used.contains(&it.term()));
    Some(Proposal::new(Kind::Undo, title, Amendment::Action(fatal.schema, undoing)))
}

/// The effects that a move had in a state, as one, in the action's terms. Quantified ones are left out.
fn what_it_did(task: &Task, action: &Action, arguments: &[Name], before: &[u64]) -> Effect {
    let mut done = Effect::default();
    for effect in action.effects.iter().filter(|effect| effect.variables.is_empty()) {
        if effect.condition.iter().all(|it| holds(task, before, it, arguments)) {
            for literal in effect.literals().filter(|it| it.atom.predicate.is_written()) {
                if !holds(task, before, &literal.formula(), arguments) {
                    done.push(literal);
                }
            }
            done.assignments.extend_from_slice(&effect.assignments);
        }
    }
    done
}

/// Whether the atom's being false says all that there is to say: it is not one place among several.
fn has_no_rival(task: &Task, atom: &Atom) -> bool {
    let mut has_no_rival = true;
    if let Some(formula) = task.number_formula(&Formula::Atom(atom.clone())) {
        formula.visit(&mut |it| has_no_rival &= task.variables[it.variable()].size() == 2);
    }
    has_no_rival
}

/// For all the objects that the action could be used on, as far as facts that never change say.
fn always_starts_true(task: &Task, action: &Action, atom: &Atom) -> bool {
    let is_fixed = |part: &&Formula| {
        let mut is_fixed = part.fluents().is_empty();
        part.visit_atoms(true, &mut |it, _| is_fixed &= task.source.is_static(it.predicate.name()));
        is_fixed
    };
    let fixed = action.precondition.iter().filter(is_fixed).cloned();
    let exception = fixed.chain([Formula::Atom(atom.clone()).negated()]).collect();
    let exception = Formula::exists(action.parameters.clone(), exception);
    task.truth_in(&task.initial_state(), &exception) == Some(false)
}

fn inverse(assignment: &Assignment) -> Option<Assignment> {
    let operator = match assignment.operator? {
        Operator::Add => Operator::Subtract,
        Operator::Subtract => Operator::Add,
        Operator::Multiply | Operator::Divide => return None,
    };
    Some(Assignment { operator: Some(operator), ..assignment.clone() })
}

fn changes(effect: &Effect, condition: &Formula) -> bool {
    let fluents = condition.fluents();
    let mut changes = effect.assignments.iter().any(|it| fluents.contains(&&it.target));
    condition.visit_atoms(true, &mut |atom, _| {
        changes |= effect.adds.contains(atom) || effect.deletes.contains(atom);
    });
    changes
}

/// What the first action that makes this very update asks of the fluent, such as room in a pack.
fn limits_on(task: &Task, assignment: &Assignment) -> Vec<Formula> {
    let makes_it =
        |action: &&Action| action.effects.iter().any(|it| it.assignments.contains(assignment));
    let parts = task.source.schemas().find(makes_it).into_iter().flat_map(|it| &it.precondition);
    parts.filter(|it| it.compared_fluents() == [&assignment.target]).cloned().collect()
}

fn terms_of(action: &Action) -> Vec<Term> {
    let mut terms = action.conditions().flat_map(Formula::terms).cloned().collect_vec();
    action.visit_atoms(&mut |atom| terms.extend_from_slice(&atom.arguments));
    for assignment in action.effects.iter().flat_map(|effect| &effect.assignments) {
        let result = assignment.result();
        terms.extend(result.fluents().into_iter().flat_map(|it| it.arguments.clone()));
    }
    terms.extend(action.agents.iter().flatten().cloned());
    terms
}
