//! Glaive's axioms, which change the state: after every move they fire until none has anything to do.
//!
//! They are sorted so that none can set off an earlier one. Then a single pass settles a state, and
//! the engine can fold that pass into each action.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::Literal;
use crate::{Action, Formula, Name, Term, Variable, World};

/// A predicate or function, and whether it is its growth that matters.
type Change<'w> = (&'w Name, bool);

/// What can make a formula true, through derived predicates too. `None` if one of those is recursive.
fn causes<'w>(
    world: &'w World,
    formula: &'w Formula,
    positive: bool,
    within: &[&Name],
) -> Option<BTreeSet<Change<'w>>> {
    let (mut atoms, mut found) = (Vec::new(), BTreeSet::new());
    formula.visit_atoms(positive, &mut |atom, positive| atoms.push((&atom.predicate, positive)));
    found.extend(
        formula
            .fluents()
            .into_iter()
            .flat_map(|it| [(&it.predicate, true), (&it.predicate, false)]),
    );
    for (predicate, positive) in atoms {
        (!within.contains(&predicate)).then_some(())?;
        found.insert((predicate, positive));
        for axiom in world.axioms.iter().filter(|it| it.predicate == *predicate) {
            found.extend(causes(world, &axiom.body, positive, &[within, &[predicate]].concat())?);
        }
    }
    Some(found)
}

/// What can give a trigger something to do: its conditions, and the undoing of its effects.
fn occasions<'w>(world: &'w World, trigger: &'w Action) -> Option<BTreeSet<Change<'w>>> {
    let conditions =
        trigger.precondition.iter().chain(trigger.effects.iter().flat_map(|it| &it.condition));
    let mut found: BTreeSet<Change<'_>> =
        changes(trigger).map(|(name, grows)| (name, !grows)).collect();
    for condition in conditions {
        found.extend(causes(world, condition, true, &[])?);
    }
    let operands =
        trigger.effects.iter().flat_map(|it| &it.assignments).flat_map(|it| it.operand.fluents());
    found.extend(operands.map(|it| (&it.predicate, true)));
    Some(found)
}

fn changes(trigger: &Action) -> impl Iterator<Item = Change<'_>> {
    trigger.effects.iter().flat_map(|effect| {
        let numbers = effect
            .assignments
            .iter()
            .flat_map(|it| [(&it.target.predicate, true), (&it.target.predicate, false)]);
        let atoms = [(&effect.adds, true), (&effect.deletes, false)].into_iter();
        atoms
            .flat_map(|(atoms, grows)| atoms.iter().map(move |it| (&it.predicate, grows)))
            .chain(numbers)
    })
}

pub(crate) fn reads_recursion(world: &World, trigger: &Action) -> bool {
    occasions(world, trigger).is_none()
}

/// Sorts the world's triggers, or gives the index of one that is in a circle.
pub(crate) fn sort(world: &mut World) -> Result<(), usize> {
    let occasions =
        world.triggers.iter().map(|it| occasions(world, it).unwrap_or_default()).collect_vec();
    let sets_off = |first: usize, then: usize| {
        let (first, occasions, then) =
            (&world.triggers[first], &occasions[then], &world.triggers[then]);
        changes(first).any(|it| occasions.contains(&it))
            && !are_opposites(world, first, then)
            && !is_out_of_range(world, first, then)
    };
    let (mut waiting, mut sorted) = ((0..world.triggers.len()).collect_vec(), Vec::new());
    while let Some(&stuck) = waiting.first() {
        let is_free = |&then: &usize| waiting.iter().all(|&first| !sets_off(first, then));
        sorted.push(Arc::clone(
            &world.triggers[waiting.remove(waiting.iter().position(is_free).ok_or(stuck)?)],
        ));
    }
    world.triggers = sorted;
    Ok(())
}

/// Its one effect, where that is a literal of all its variables.
fn conclusion(trigger: &Action) -> Option<Literal> {
    let effect = trigger
        .effects
        .iter()
        .exactly_one()
        .ok()
        .filter(|it| it.is_plain() && it.assignments.is_empty())?;
    let literal = effect.literals().exactly_one().ok()?;
    trigger
        .parameters
        .iter()
        .all(|it| literal.atom.arguments.contains(&it.term()))
        .then_some(literal)
}

/// Whether one sets a fact where some condition holds, and the other clears it where that does not.
fn are_opposites(world: &World, first: &Action, second: &Action) -> bool {
    let Some((own, other)) = conclusion(first).zip(conclusion(second)) else { return false };
    let name = &own.atom.predicate;
    let is_independent = |trigger: &Action, concluded: &Literal| {
        let mut parts =
            trigger.precondition.iter().filter(|it| **it != concluded.formula().negated());
        parts.all(|part| {
            causes(world, part, true, &[])
                .is_some_and(|it| it.iter().all(|(read, _)| *read != name))
        })
    };
    let guard = own.formula().negated();
    let mut pairs = itertools::iproduct!(
        first.precondition.iter().filter(|it| **it != guard),
        &second.precondition
    );
    normal(&own.formula(), true) == normal(&other.formula(), false)
        && is_independent(first, &own)
        && is_independent(second, &other)
        && pairs.any(|(left, right)| normal(left, true) == normal(right, false))
}

/// Whether the first sets a fluent to a number for which the second does not fire, as a cap does.
/// Setting it to a number again changes nothing, so a trigger that does not read it cannot set itself off.
fn is_out_of_range(world: &World, first: &Action, second: &Action) -> bool {
    let Ok(effect) = first.effects.iter().exactly_one() else { return false };
    let ([assignment], 0) = (&effect.assignments[..], effect.literals().count()) else {
        return false;
    };
    let (function, value) = (&assignment.target.predicate, assignment.constant());
    let conditions = second.effects.iter().flat_map(|it| &it.condition).chain(&second.precondition);
    let mut readers = conditions
        .filter(|part| {
            causes(world, part, true, &[]).is_none_or(|it| it.contains(&(function, true)))
        })
        .peekable();
    let fails = |part: &Formula| matches!(part, Formula::Compare(it) if it.fluents().all_equal() && !it.holds(&|_| value.clone()));
    let mut operands =
        second.effects.iter().flat_map(|it| &it.assignments).flat_map(|it| it.operand.fluents());
    value.is_some()
        && (readers.peek().is_some() || std::ptr::eq(first, second))
        && readers.all(fails)
        && operands.all(|it| it.predicate != *function)
}

/// Equal for formulas that differ only in their variables' names, and in where negations stand.
fn normal(formula: &Formula, positive: bool) -> String {
    let by_slot = |term: &Term| match term {
        Term::Variable(Variable { slot, .. }) => Term::Object(format!("?{slot}").into()),
        object => object.clone(),
    };
    match formula {
        Formula::Not(inner) => normal(inner, !positive),
        Formula::And(parts) | Formula::Or(parts) => {
            let is_all = matches!(formula, Formula::And(_)) == positive;
            format!("({is_all} {})", parts.iter().map(|it| normal(it, positive)).sorted().join(" "))
        }
        Formula::Forall(bound, body) | Formula::Exists(bound, body) => {
            let is_all = matches!(formula, Formula::Forall(..)) == positive;
            let bound = bound.iter().map(|it| format!("{} {}", it.variable.slot, it.types));
            format!("({is_all} ({}) {})", bound.format(" "), normal(body, positive))
        }
        _ => format!("{positive}{}", formula.map_terms(&by_slot)),
    }
}
