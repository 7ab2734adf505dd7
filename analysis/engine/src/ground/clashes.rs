//! Two updates of one fluent whose order would matter. PDDL gives a move no meaning where it makes both, so
//! there it does not exist.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::{Limit, Meter};
use crate::task::{Action, Clash, CompetingUpdates, Condition, Fact, Formula, Update};
use crate::{ActionId, Task};

/// Those of an action's own updates. A trigger's come after them, and so clash with none.
pub(super) fn competing_updates(action: &Action, arithmetic: &Arithmetic) -> Vec<CompetingUpdates> {
    let mut found = Vec::new();
    let sorted = action.updates.iter().sorted_by_key(|update| update.variable).collect_vec();
    for updates in sorted.chunk_by(|left, right| left.variable == right.variable) {
        let mut kinds = IndexSet::new();
        let mut kind_of = |update: &Update| kinds.insert_full(arithmetic.change(update).kind()).0;
        let rivals = updates
            .iter()
            .map(|it| (kind_of(it), it.when.as_deref().cloned().unwrap_or_default()))
            .collect();
        if kinds.len() > 1 {
            let fluent = arithmetic.fluents[updates[0].variable].clone();
            found.push(CompetingUpdates {
                schema: action.schema,
                arguments: action.arguments.clone(),
                fluent,
                rivals,
            });
        }
    }
    found
}

/// Takes each move away where it would clash, now that it is known which conditions exclude each other.
pub(super) fn forbid(mut task: Task, meter: &Meter<'_>) -> Result<Task, Limit> {
    let mut clashes = Vec::new();
    let mut forbidden = BTreeMap::<ActionId, Vec<Formula>>::new();
    for CompetingUpdates { schema, arguments, fluent, rivals } in
        std::mem::take(&mut task.rules.competing_updates)
    {
        meter.schema.set(Some(schema));
        let Some(action) = task.find_action(schema, &arguments) else { continue };
        let precondition = &task.actions()[action].precondition;
        let cases = overlaps(&task, precondition, &rivals, meter)?;
        if let Some(when) = Condition::new([precondition.to_formula(), cases.clone()]) {
            forbidden.entry(action).or_default().push(cases);
            clashes.push(Clash { schema, arguments, fluent, when });
        }
    }
    if clashes.is_empty() {
        return Ok(task);
    }
    let mut parts = task.into_parts();
    for (id, action) in std::mem::take(&mut parts.rules.actions).into_iter_enumerated() {
        let is_allowed = Formula::any(forbidden.remove(&id).unwrap_or_default()).negated();
        let precondition = Condition::new([action.precondition.to_formula(), is_allowed]);
        parts
            .rules
            .actions
            .extend(precondition.map(|precondition| Action { precondition, ..action }));
    }
    let mut task = Task::new(parts);
    task.clashes = clashes;
    Ok(task)
}

/// That two rivals of different kinds hold.
fn overlaps(
    task: &Task,
    precondition: &Condition,
    rivals: &[(usize, Condition)],
    meter: &Meter<'_>,
) -> Result<Formula, Limit> {
    // Usually each is for another value of one variable.
    let tells_apart = |fact: &Fact| {
        let mut values = rivals.iter().map(|(_, when)| when.value_of(fact.variable));
        values.clone().all(|it| it.is_some()) && values.all_unique()
    };
    if rivals.first().is_none_or(|(_, when)| when.facts.iter().any(tells_apart)) {
        return Ok(Formula::FALSE);
    }
    let mut cases = Vec::new();
    for ((kind, first), (other_kind, second)) in rivals.iter().tuple_combinations() {
        meter.store(4 + precondition.size() + first.size() + second.size())?;
        let both = Formula::all([first.to_formula(), second.to_formula()]);
        if kind != other_kind
            && Condition::new([precondition.to_formula(), both.clone()])
                .is_some_and(|it| may_hold(task, &it))
        {
            cases.push(both);
        }
    }
    Ok(Formula::any(cases))
}

/// Whether each variable has a value that all its literals allow.
fn may_hold(task: &Task, condition: &Condition) -> bool {
    let by_variable = condition.literals().into_group_map_by(|literal| literal.variable());
    by_variable.values().all(|literals| {
        let mut starts = literals.iter().flat_map(|&it| task.runs_of(it)).map(|run| run.start);
        starts.any(|value| literals.iter().all(|literal| literal.allows(value)))
    })
}
