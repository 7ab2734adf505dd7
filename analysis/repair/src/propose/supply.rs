//! For a counter that runs out: more of it at the start, or a way to get more.

use std::cmp::Ordering;

use aem_engine::Task;
use aem_engine::report::WayIn;
use aem_semantics::amend::Amendment;
use aem_semantics::numbers::{Assignment, Comparison, Expression, Number, written};
use aem_semantics::{Action, Atom, Effect, Formula};
use itertools::Itertools;

use super::{Kind, Proposal, action_name, bound};

pub(super) fn proposals(task: &Task, way_in: &WayIn) -> Vec<Proposal> {
    let states = task.trace(&task.initial_state(), &task.retrace(&way_in.witness));
    let mut proposals = Vec::new();
    for fluent in &counters(task, way_in) {
        let values: Option<Vec<Number>> =
            states.iter().map(|it| task.value_in(it, fluent)).collect();
        let Some(values @ [.., before, left]) = values.as_deref() else { continue };
        let Some(peak) = values.iter().max().filter(|peak| *peak > left) else { continue };
        if !is_repeatable(task, way_in) {
            let amounts = [before - left, peak - left].into_iter().chain(deficit(
                task,
                way_in,
                &states[states.len() - 1],
            ));
            for more in amounts.filter(|it| *it > Number::ZERO).sorted() {
                proposals.push(starting_at(task, fluent, &values[0] + more));
            }
        }
        proposals.push(refill(task, way_in, fluent, left.clone(), peak.clone()));
    }
    proposals
}

/// Those that the dead-end's formula speaks of, and those that the fatal move changes.
pub(super) fn counters(task: &Task, way_in: &WayIn) -> Vec<Atom> {
    let fatal = way_in.fatal();
    let assignments =
        task.source.actions[fatal.schema].effects.iter().flat_map(|it| &it.assignments);
    let changed = assignments.map(|it| it.target.map_terms(&|term| bound(term, &fatal.arguments)));
    way_in.formula.fluents().into_iter().cloned().chain(changed).unique().collect()
}

/// By how much the comparison that the move loses is missed.
fn deficit(task: &Task, way_in: &WayIn, after: &[u64]) -> Option<Number> {
    let Formula::Compare(comparison) = way_in.chain()?.lost() else { return None };
    let gap = comparison.difference().evaluate(&|fluent| task.value_in(after, fluent))?;
    let gap = gap.clone().max(-gap);
    Some(if comparison.accepts(Ordering::Equal) { gap } else { gap + Number::ONE })
}

pub(super) fn starting_at(task: &Task, fluent: &Atom, value: Number) -> Proposal {
    let mut title = format!("Start `{fluent}` at {}", written(&value));
    if let Some(old) = task.source.stated_value(fluent) {
        title += &format!(", not {}", written(old));
    }
    Proposal::new(Kind::Number, title, Amendment::SetValue(fluent.clone(), value))
}

/// No amount is enough for a move that can be made again and again.
fn is_repeatable(task: &Task, way_in: &WayIn) -> bool {
    let fatal = way_in.fatal();
    !task.source.actions[fatal.schema].travels().is_empty()
        || way_in.witness.iter().filter(|it| *it == fatal).count() > 1
}

fn refill(task: &Task, way_in: &WayIn, fluent: &Atom, left: Number, full: Number) -> Proposal {
    let name = action_name(task, "refill", fluent.predicate.name());
    let title = format!(
        "Add `{name}`, which puts `{fluent}` back to {} once it is down to {}",
        written(&full),
        written(&left)
    );
    let is_low =
        Comparison::new("<=", [Expression::Fluent(fluent.clone()), Expression::Number(left)]);
    let filling =
        Assignment { operator: None, target: fluent.clone(), operand: Expression::Number(full) };
    let action = Action {
        name,
        parameters: Vec::new(),
        precondition: vec![Formula::Compare(is_low.into())],
        effects: vec![Effect { assignments: vec![filling], ..Effect::default() }],
        agents: None,
    };
    Proposal::new(Kind::Refill, title, Amendment::Action(way_in.schema, action))
}
