//! Two updates of one fluent whose order would matter. PDDL gives a move no meaning where it makes both, so
//! there it does not exist.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::{Limit, Meter};
use crate::Task;
use crate::task::{Action, Clash, Condition, Formula, Update};

/// Those of an action's own updates. A trigger's come after them, and so clash with none.
pub(super) fn find(
    action: &Action,
    arithmetic: &Arithmetic,
    meter: &Meter<'_>,
) -> Result<Vec<Clash>, Limit> {
    let mut clashes = Vec::new();
    let sorted = action.updates.iter().sorted_by_key(|update| update.variable).collect_vec();
    for updates in sorted.chunk_by(|left, right| left.variable == right.variable) {
        let commute = |left: &Update, right: &Update| {
            arithmetic.change(left).commutes_with(arithmetic.change(right))
        };
        if updates.iter().all(|it| commute(updates[0], it)) {
            continue;
        }
        for (left, right) in updates.iter().tuple_combinations() {
            meter.store(4)?;
            if !commute(left, right)
                && let Some(when) = Condition::new([left.condition(), right.condition()])
            {
                let fluent = arithmetic.fluents[left.variable].clone();
                clashes.push(Clash {
                    schema: action.schema,
                    arguments: action.arguments.clone(),
                    fluent,
                    when,
                });
            }
        }
    }
    Ok(clashes)
}

/// Takes each move away where it would clash. Those that could are kept, with their preconditions.
pub(super) fn forbid(mut task: Task) -> Task {
    if task.rules.clashes.is_empty() {
        return task;
    }
    let mut possible = Vec::new();
    for clash in std::mem::take(&mut task.rules.clashes) {
        let Some(action) = task.find_action(clash.schema, &clash.arguments) else { continue };
        let parts = [task.actions()[action].precondition.to_formula(), clash.when.to_formula()];
        if let Some(when) = Condition::new(parts).filter(|it| may_hold(&task, it)) {
            possible.push((action, clash.when.to_formula(), Clash { when, ..clash }));
        }
    }
    let mut forbidden =
        possible.iter().map(|(action, when, _)| (*action, when.clone())).into_group_map();
    let mut parts = task.into_parts();
    for (id, mut action) in std::mem::take(&mut parts.rules.actions).into_iter().enumerate() {
        if let Some(cases) = forbidden.remove(&id) {
            let allowed = [action.precondition.to_formula(), Formula::any(cases).negated()];
            let Some(precondition) = Condition::new(allowed) else { continue };
            action.precondition = precondition;
        }
        parts.rules.actions.push(action);
    }
    let mut task = Task::new(parts);
    task.clashes = possible.into_iter().map(|(.., clash)| clash).collect();
    task
}

/// Whether each variable has a value that all its literals allow.
fn may_hold(task: &Task, condition: &Condition) -> bool {
    let by_variable = condition.literals().into_group_map_by(|literal| literal.variable());
    by_variable.values().all(|literals| {
        let mut starts = literals.iter().flat_map(|&it| task.runs_of(it)).map(|run| run.start);
        starts.any(|value| literals.iter().all(|literal| literal.allows(value)))
    })
}
