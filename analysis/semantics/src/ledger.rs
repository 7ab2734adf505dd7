//! Which functions matter, and what is kept of the others.
//!
//! A function that no condition depends on, such as a cost, stays out of the state. It can still stop a
//! move, by having no value to calculate with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::numbers::{Assignment, Comparison, Expression, Number, Operator};
use crate::{Atom, Effect, Formula, Name, SchemaId, Signature, World};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Ledger {
    /// Where the fluents that do not matter start.
    pub values: BTreeMap<Atom, Number>,
    /// That what a schema does to those can be calculated.
    pub needs: BTreeMap<SchemaId, Vec<Formula>>,
    /// The functions that start at 0 where `:init` gives them no value.
    pub tallies: BTreeSet<Name>,
}

/// The assignments to each function.
type Writes<'w> = BTreeMap<&'w Name, Vec<&'w Assignment>>;

/// Gives the world its `values`, and takes out what does not matter. Returns the functions that do.
pub(crate) fn open(
    world: &mut World,
    values: &BTreeMap<Atom, Number>,
    signature: &Signature,
) -> BTreeSet<Name> {
    let mut writes = Writes::new();
    for assignment in world.schemas().flat_map(|it| &it.effects).flat_map(|it| &it.assignments) {
        writes.entry(assignment.target.predicate.name()).or_default().push(assignment);
    }
    let counts = values.keys().map(|fluent| fluent.predicate.name()).counts();
    let is_whole = |name: &Name| {
        counts.get(name).is_some_and(|&count| count >= instance_count(world, signature, name))
    };
    let late = writes
        .iter()
        .filter(|(name, all)| all.iter().any(|it| it.operator.is_none()) && !is_whole(name));
    let mattering = that_matter(world, &writes, &late.map(|(&name, _)| name).collect());

    let mut ledger = Ledger::default();
    for (&name, all) in &writes {
        let is_only_increased = all.iter().all(|it| it.operator == Some(Operator::Add));
        // Where the author gives values one by one, and they decide moves, a missing one need not be 0.
        let is_set_by_hand = mattering.contains(name) && counts.contains_key(name);
        if is_only_increased && !is_set_by_hand {
            ledger.tallies.insert(name.clone());
        }
    }

    let matters = |fluent: &Atom| mattering.contains(fluent.predicate.name());
    (world.values, ledger.values) = values.clone().into_iter().partition(|(it, _)| matters(it));
    for (schema, action) in world.actions.iter_mut().chain(&mut world.triggers).enumerate() {
        if action.effects.iter().all(|effect| effect.assignments.is_empty()) {
            continue;
        }
        Arc::make_mut(action).effects.retain_mut(|effect| {
            let dropped =
                effect.assignments.extract_if(.., |it| !matters(&it.target)).collect_vec();
            if let Some(need) = calculability(effect, &dropped, values) {
                ledger.needs.entry(SchemaId::new(schema)).or_default().push(need);
            }
            !effect.is_empty()
        });
    }
    world.ledger = ledger;
    mattering
}

fn instance_count(world: &World, signature: &Signature, function: &Name) -> usize {
    let parameters =
        signature.functions.get(function).into_iter().flat_map(|overloads| &overloads[0]);
    let sizes =
        parameters.map(|it| world.objects.iter().filter(|object| object.is_of(&it.types)).count());
    sizes.fold(1, usize::saturating_mul)
}

/// Those that a condition reads, those that decide whether a calculation has a result, and all that go into
/// them. The `late` ones get some of their values only during the story.
fn that_matter(world: &World, writes: &Writes<'_>, late: &BTreeSet<&Name>) -> BTreeSet<Name> {
    let read = world.conditions().flat_map(Formula::fluents);
    let mut pending = read.map(|fluent| fluent.predicate.name().clone()).collect_vec();
    for result in writes.values().flatten().map(|assignment| assignment.result()) {
        let divisors = result.divisors().into_iter().flat_map(Expression::fluents);
        let changing = divisors.filter(|it| writes.contains_key(it.predicate.name()));
        let unset = result.fluents().into_iter().filter(|it| late.contains(it.predicate.name()));
        pending.extend(changing.chain(unset).map(|fluent| fluent.predicate.name().clone()));
    }
    let mut found = BTreeSet::new();
    while let Some(function) = pending.pop() {
        if found.insert(function.clone()) {
            let sources =
                writes.get(&function).into_iter().flatten().flat_map(|it| it.operand.fluents());
            pending.extend(sources.map(|fluent| fluent.predicate.name().clone()));
        }
    }
    found
}

/// That the `assignments` have results wherever the effect happens, unless they plainly do.
fn calculability(
    effect: &Effect,
    assignments: &[Assignment],
    values: &BTreeMap<Atom, Number>,
) -> Option<Formula> {
    let mut doubts: Vec<Expression> = Vec::new();
    for result in assignments.iter().map(Assignment::result) {
        let fluents = result.fluents().into_iter().filter(|it| !values.contains_key(it));
        doubts.extend(fluents.cloned().map(Expression::Fluent));
        let inverse = |divisor: &Expression| {
            Expression::Operation(
                Operator::Divide,
                [Expression::Number(Number::ONE), divisor.clone()].into(),
            )
        };
        doubts.extend(result.divisors().into_iter().map(inverse));
    }
    if doubts.is_empty() {
        return None;
    }
    let defined = doubts.into_iter().map(|it| Formula::Compare(Comparison::is_defined(it).into()));
    let failure =
        [effect.condition.clone(), vec![Formula::And(defined.collect()).negated()]].concat();
    Some(Formula::exists(effect.variables.clone(), failure).negated())
}
