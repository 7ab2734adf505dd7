//! Which values each fluent takes.
//!
//! In a small world, playing every move finds them all. In a large one, it finds some, and applying
//! the assignments to those gives more, nearest first, up to a limit. Whether play can go past that
//! limit is then a question for the engine like any other.

use aem_semantics::numbers::{Comparison, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use super::arithmetic::FluentId;
use super::simulate::{Simulator, Snapshot};
use super::{Limit, Meter};
use crate::task::Action;

/// The most values that a fluent may take at effort 1.
pub const MAX_VALUES: usize = 1000;
/// The share of those that are guessed, where play has found fewer.
const GUESSED: usize = 4;
const MAX_WORK: usize = 60_000_000;
/// A number that is squared again and again would soon fill the memory.
const MAX_BITS: u64 = 256;

pub(super) struct Ranges {
    /// By fluent, the first one first.
    pub(super) values: Vec<IndexSet<Value>>,
    /// Whether play is known to meet no others.
    pub(super) are_complete: bool,
}

/// Each way to give the `fluents` values from their ranges, by position in them.
pub(super) fn combinations(
    values: &[IndexSet<Value>],
    fluents: &[FluentId],
) -> impl Iterator<Item = Vec<usize>> + use<> {
    fluents
        .iter()
        .map(|&fluent| 0..values[fluent].len())
        .collect_vec()
        .into_iter()
        .multi_cartesian_product()
}

pub(super) fn look_up<'a>(
    values: &'a [IndexSet<Value>],
    fluents: &'a [FluentId],
    combination: &'a [usize],
) -> impl Fn(&FluentId) -> Value + 'a {
    move |fluent| values[*fluent][combination[fluents.iter().position(|it| it == fluent)?]].clone()
}

fn is_tame(value: &Value) -> bool {
    value.as_ref().is_none_or(|it| it.numer().bits() + it.denom().bits() <= MAX_BITS)
}

pub(super) fn find(
    simulator: &Simulator<'_>,
    start: &Snapshot,
    meter: &Meter<'_>,
) -> Result<Ranges, Limit> {
    let most = (MAX_VALUES as f64 * meter.scale) as usize;
    let mut values = start.values.iter().map(|it| IndexSet::from([it.clone()])).collect_vec();
    let are_complete = play(simulator, start, most, meter, &mut values);
    if !are_complete {
        while guess(simulator, most / GUESSED, meter, &mut values)? {}
    }
    Ok(Ranges { values, are_complete })
}

/// Whether it met every state.
fn play(
    simulator: &Simulator<'_>,
    start: &Snapshot,
    most: usize,
    meter: &Meter<'_>,
    values: &mut [IndexSet<Value>],
) -> bool {
    let (mut states, mut next) = (IndexSet::from([start.clone()]), 0);
    while let Some(state) = states.get_index(next).cloned() {
        (meter.poll)();
        next += 1;
        let actions =
            if simulator.is_terminal(&state) { &[][..] } else { &simulator.rules.actions };
        for unsettled in actions.iter().filter_map(|action| simulator.fire(&state, action)) {
            // A value that a trigger replaces at once is in no state, but the trigger must see it.
            let mut fits = true;
            let successor = simulator.settle(unsettled, &mut |passing| {
                for (range, value) in values.iter_mut().zip(passing) {
                    fits &= range.contains(value)
                        || (range.len() < most && is_tame(value) && range.insert(value.clone()));
                }
            });
            if !fits || simulator.work.get() as f64 > MAX_WORK as f64 * meter.scale {
                return false;
            }
            states.insert(successor);
        }
    }
    true
}

/// Applies each assignment once to the values so far, and says whether that gave new ones.
fn guess(
    simulator: &Simulator<'_>,
    most: usize,
    meter: &Meter<'_>,
    values: &mut [IndexSet<Value>],
) -> Result<bool, Limit> {
    let arithmetic = simulator.arithmetic;
    let guarded = |action: &'_ Action| {
        let guards = action
            .precondition
            .facts
            .iter()
            .copied()
            .filter(|&it| arithmetic.test(it).is_some())
            .collect_vec();
        action
            .effects
            .iter()
            .filter(|it| arithmetic.change(it.fact).is_some())
            .map(|it| (it.fact, guards.clone()))
            .collect_vec()
    };
    let mut found = Vec::new();
    for (fact, guards) in
        simulator.rules.actions.iter().chain(simulator.triggers).flat_map(guarded).unique()
    {
        let Some(change) = arithmetic.change(fact).filter(|it| values[it.target].len() < most)
        else {
            continue;
        };
        let fluents = change
            .operand
            .fluents()
            .into_iter()
            .chain([&change.target])
            .copied()
            .unique()
            .collect_vec();
        let is_decided =
            |test: &&Comparison<FluentId>| test.fluents().all(|it| fluents.contains(it));
        let guards = guards
            .iter()
            .filter_map(|&it| Some((arithmetic.test(it).filter(is_decided)?, it.is_true())))
            .collect_vec();
        for combination in combinations(values, &fluents) {
            meter.steps(20)?;
            let value_of = look_up(values, &fluents, &combination);
            if guards.iter().all(|(test, wanted)| test.holds(&value_of) == *wanted) {
                let value = change.apply(value_of(&change.target), &value_of);
                found.extend(
                    (value.is_some() && is_tame(&value) && !values[change.target].contains(&value))
                        .then_some((change.target, value)),
                );
            }
        }
    }
    let has_new = !found.is_empty();
    for (fluent, value) in found {
        if values[fluent].len() < most {
            values[fluent].insert(value);
        }
    }
    Ok(has_new)
}
