//! Makes every move of a small world with real numbers, to see which values the fluents take.

use std::collections::BTreeSet;

use aem_semantics::ids::IdVec;
use aem_semantics::numbers::Value;
use indexmap::IndexSet;
use itertools::Itertools;

use super::STEPS_PER_CALCULATION;
use super::ranges::{Range, is_tame};
use crate::ground::arithmetic::Arithmetic;
use crate::ground::{Limit, Meter};
use crate::task::{Fact, Update};
use crate::{ActionId, Outcome, State, Task};

const MAX_VALUES: usize = 1000;
const MAX_STEPS: usize = 6_000_000;

/// By fluent. `None` unless it meets every state.
pub(super) fn ranges(
    draft: &Task,
    arithmetic: &Arithmetic,
    meter: &Meter<'_>,
) -> Result<Option<Vec<Range>>, Limit> {
    let most = (MAX_VALUES as f64 * meter.scale) as usize;
    let mut steps_left = (MAX_STEPS as f64 * meter.scale) as usize;
    let calculations = arithmetic.tests.len() + 2 * arithmetic.fluents.len();
    if 100 * draft.actions().len() > steps_left {
        return Ok(None);
    }
    let mut variables = draft.variables.clone();
    let mut rules = draft.rules.clone();
    for test in &mut variables[arithmetic.first_test..] {
        test.is_derived = false;
    }
    let updates: IdVec<ActionId, Vec<Update>> =
        rules.actions.iter_mut().map(|it| std::mem::take(&mut it.updates)).collect();
    let start = draft.initial_state();
    let start = (0..variables.len()).map(|it| draft.fact_of(&start, it).value).collect();
    let task = draft.recoded(variables, start, rules);
    let compare = |mut state: State, values: Vec<Value>| {
        let tests = arithmetic.tests.iter().map(|it| it.holds(&|&fluent| values[fluent].clone()));
        let facts = tests
            .enumerate()
            .map(|(test, holds)| Fact::boolean(arithmetic.first_test + test, holds));
        task.set(&mut state, facts);
        (state, values)
    };

    let mut ranges = arithmetic.start.iter().map(|it| BTreeSet::from([it.clone()])).collect_vec();
    let mut states = IndexSet::from([compare(task.initial_state(), arithmetic.start.clone())]);
    let mut next = 0;
    while let Some((state, values)) = states.get_index(next).cloned() {
        next += 1;
        let mut applicable = Vec::new();
        let mut steps = task.for_each_applicable(&state, |action| applicable.push(action)) / 8;
        if task.outcome(&state) != Outcome::Ongoing {
            continue;
        }
        steps +=
            applicable.len() * (task.work_per_move() / 4 + STEPS_PER_CALCULATION * calculations);
        let Some(left) = steps_left.checked_sub(steps) else { return Ok(None) };
        steps_left = left;
        meter.steps(steps)?;
        for action in applicable {
            let fires =
                |update: &&Update| update.when.as_ref().is_none_or(|it| task.satisfies(&state, it));
            let mut fits = true;
            let after =
                arithmetic.apply(updates[action].iter().filter(fires), &values, |fluent, value| {
                    ranges[fluent].insert(value.clone());
                    fits &= ranges[fluent].len() <= most && value.iter().all(is_tame);
                });
            if !fits {
                return Ok(None);
            }
            states.extend(after.map(|after| compare(task.apply(&state, action), after)));
        }
    }
    Ok(Some(ranges.into_iter().map(Range::closed).collect()))
}
