//! Counters that have been run too far.
//!
//! Oil that must last there and back runs short while every single step can still be paid for, so nothing
//! is lost outright. The formula then bounds the counter. What a win needs it for is found by supposing
//! that it stays where it is, or else that it has run out.

use aem_semantics::{Formula, SchemaId};
use itertools::Itertools;

use super::{Fall, prospects};
use crate::explain::loss::{self, End, Prospects};
use crate::report::{Explanation, Loss, Shortage, Stake};
use crate::search::Relaxation;
use crate::task::counter::Table;
use crate::task::{self, Effect, Fact, Reading, Update};
use crate::{Budget, Stop, Task};

/// That of the counter which keeps a comparison from holding after the move.
pub(super) fn behind(fall: &Fall<'_>, comparison: &Formula) -> Option<Shortage> {
    let numbered = fall.task.number_formula(comparison)?;
    counters_to_blame(fall, &numbered).into_iter().find_map(|it| numbers(fall, it))
}

/// Fills in the shortage and the stake, if one of the circumstances bounds a counter that a win needs.
pub(super) fn find(
    fall: &Fall<'_>,
    earlier: &Prospects<'_>,
    exact: Option<&Prospects<'_>>,
    explanation: &mut Explanation,
    budget: &mut Budget,
) -> Result<(), Stop> {
    let task = fall.task;
    let newest_first = explanation.circumstances.iter().sorted_by_key(|it| !it.is_new);
    let escapes = newest_first.filter_map(|it| Some(task.number_formula(&it.formula)?.negated()));
    for excess in escapes.flat_map(|it| counters_to_blame(fall, &it)).collect_vec() {
        let Some(shortage) = numbers(fall, excess) else { continue };
        let demand = demand(fall, excess, earlier, exact, budget)?;
        if demand.is_some() || task.ends_the_story(excess.limit(task)) {
            explanation.stake = Some(Stake::Fluent(shortage.after.fluent.clone()));
            explanation.shortage = Some(Box::new(Shortage { demand, ..shortage }));
            break;
        }
    }
    Ok(())
}

/// A counter, and the way in which it has gone too far.
#[derive(Clone, Copy)]
struct Excess {
    counter: usize,
    is_too_high: bool,
}

impl Excess {
    /// As far as it can go that way.
    fn limit(self, task: &Task) -> Fact {
        let values = task.counter(self.counter).map_or(&[][..], |it| &it.values);
        let mut defined = values.iter().positions(Option::is_some);
        let value = if self.is_too_high { defined.next_back() } else { defined.next() };
        Fact::new(self.counter, value.unwrap_or_default())
    }
}

/// The counters by which `wanted` would hold after the move if they had other values. Those that the move
/// changed come first.
fn counters_to_blame(fall: &Fall<'_>, wanted: &task::Formula) -> Vec<Excess> {
    let task = fall.task;
    let mut variables = Vec::new();
    wanted.visit(&mut |literal| variables.push(literal.variable()));
    let mut found = Vec::new();
    for variable in variables.into_iter().unique() {
        let Some(counter) = task.counter(variable) else { continue };
        let [old, new] = [fall.before(), fall.after()].map(|it| task.fact_of(it, variable).value());
        let would_do = |value: usize| {
            counter.values[value].is_some()
                && wanted.evaluate(&|literal| match literal.variable() {
                    own if own == variable => literal.allows(value),
                    _ => task.fits(fall.after(), literal),
                })
        };
        let is_too_high = match ((0..new).any(would_do), (new..counter.values.len()).any(would_do))
        {
            (false, false) => continue,
            (true, true) if old == new => continue,
            (true, true) => new > old,
            (less_would_do, _) => less_would_do,
        };
        found.push((old == new, Excess { counter: variable, is_too_high }));
    }
    found.sort_by_key(|(is_unchanged, _)| *is_unchanged);
    found.into_iter().map(|(_, excess)| excess).collect()
}

fn numbers(fall: &Fall<'_>, Excess { counter, is_too_high }: Excess) -> Option<Shortage> {
    let task = fall.task;
    let own = task.counter(counter)?;
    Some(Shortage {
        before: task.reading_in(fall.before(), &own.fluent)?,
        after: task.reading_in(fall.after(), &own.fluent)?,
        is_too_high,
        drains: movers(task, counter, is_too_high),
        refills: movers(task, counter, !is_too_high),
        demand: None,
    })
}

/// The actions that may take a counter `upwards`, or else downwards.
fn movers(task: &Task, counter: usize, upwards: bool) -> Vec<SchemaId> {
    let Some(own) = task.counter(counter) else { return Vec::new() };
    let goes_that_way = |table: &Table| {
        let results = (0..own.values.len()).map(|value| (value, table.of(value)));
        let changes = results.filter(|(old, new)| old != new);
        let (beyond, within): (Vec<_>, Vec<_>) = changes.partition(|it| own.beyond() == Some(it.1));
        // An update that only ever leaves the range may do so either way.
        let is_unclear = within.is_empty() && !beyond.is_empty();
        is_unclear || within.iter().any(|(old, new)| (new > old) == upwards)
    };
    let tables = own.tables.iter().map(goes_that_way).collect_vec();
    let moves_it = |update: &Update| update.variable == counter && tables[update.table];
    let movers = task.actions().iter().filter(|action| action.updates.iter().any(moves_it));
    movers.map(|action| action.schema).dedup().collect()
}

/// A chain from a win to a comparison of the counter.
fn demand(
    fall: &Fall<'_>,
    excess: Excess,
    earlier: &Prospects<'_>,
    exact: Option<&Prospects<'_>>,
    budget: &mut Budget,
) -> Result<Option<Loss>, Stop> {
    let task = fall.task;
    let Some(counter) = task.counter(excess.counter) else { return Ok(None) };
    let end = End::Compares(&counter.fluent);
    if let Some(later) = exact
        && let Some(chain) = loss::trace(earlier, later, end, fall.after(), budget)?
    {
        return Ok(Some(chain));
    }
    let mut rules = task.rules.clone();
    for action in &mut rules.actions {
        action.updates.retain(|update| update.variable != excess.counter);
    }
    let frozen = task.with_rules(rules);
    let mut relaxation = Relaxation::new(&frozen, &frozen.win);
    budget.spend(2 * relaxation.size())?;
    for value in [task.fact_of(fall.after(), excess.counter), excess.limit(task)] {
        let mut state = fall.after().clone();
        task.set(&mut state, [value]);
        let later = prospects::relaxed(task, &mut relaxation, &state, budget)?;
        if let Some(chain) = loss::trace(earlier, &later, end, fall.after(), budget)? {
            return Ok(Some(chain));
        }
    }
    Ok(None)
}

impl Task {
    /// A counter that nothing raises, and that every move which brings one of some facts about lowers.
    /// The reading is of the start.
    pub fn shared_cost(&self, facts: &[&Formula]) -> Option<Reading> {
        let mut moves = Vec::new();
        for fact in facts {
            let Some(task::Formula::Literal(literal)) = self.number_formula(fact) else {
                return None;
            };
            let brings_it_about = |effect: &Effect| {
                effect.fact.variable() == literal.variable() && literal.allows(effect.fact.value())
            };
            let known = moves.len();
            moves.extend(self.actions().iter().filter(|it| it.effects.iter().any(brings_it_about)));
            if moves.len() == known {
                return None;
            }
        }
        let counter = moves.first()?.updated().find(|&counter| {
            moves.iter().all(|action| action.updated().contains(&counter))
                && movers(self, counter, true).is_empty()
        })?;
        self.reading_in(&self.initial_state(), &self.counter(counter)?.fluent)
    }
}
