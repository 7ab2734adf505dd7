//! Pairs of triggers that share a predicate or a function, and yet leave each other alone.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::causes::Causes;
use crate::narrative::Literal;
use crate::numbers::{Comparison, Number};
use crate::{Action, Formula, Term, Variable};

/// Its one effect, where that is a literal of all its variables.
pub(super) fn conclusion(trigger: &Action) -> Option<Literal> {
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
pub(super) fn are_opposites<'w>(
    causes: &Causes<'w>,
    first: &'w Action,
    second: &'w Action,
) -> bool {
    let Some((own, other)) = conclusion(first).zip(conclusion(second)) else { return false };
    let name = own.atom.predicate.name();
    if *name != *other.atom.predicate.name() {
        return false;
    }
    let is_independent = |trigger: &'w Action, concluded: &Literal| {
        let mut parts =
            trigger.precondition.iter().filter(|it| **it != concluded.formula().negated());
        parts.all(|part| {
            causes.of(part, true).is_some_and(|it| it.iter().all(|(read, _)| *read != name))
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
pub(super) fn is_out_of_range<'w>(causes: &Causes<'w>, first: &Action, second: &'w Action) -> bool {
    let Ok(effect) = first.effects.iter().exactly_one() else { return false };
    let ([assignment], 0) = (&effect.assignments[..], effect.literals().count()) else {
        return false;
    };
    let function = assignment.target.predicate.name();
    let value = assignment.constant();
    let mut readers = second
        .conditions()
        .filter(|part| causes.of(part, true).is_none_or(|it| it.contains(&(function, true))))
        .peekable();
    let fails = |part: &Formula| {
        let Formula::Compare(comparison) = part else { return false };
        comparison.fluents().all_equal() && !comparison.holds(&|_| value.clone())
    };
    let mut operands =
        second.effects.iter().flat_map(|it| &it.assignments).flat_map(|it| it.operand.fluents());
    value.is_some()
        && (readers.peek().is_some() || std::ptr::eq(first, second))
        && readers.all(fails)
        && operands.all(|it| it.predicate.name() != function)
}

/// A conjunction, in the form in which it is compared with others.
pub(super) struct Context<'w> {
    /// The normal forms of its parts, and of their negations.
    asserted: FxHashSet<String>,
    denied: FxHashSet<String>,
    comparisons: Vec<&'w Comparison>,
}

impl<'w> Context<'w> {
    pub(super) fn new(parts: &'w [Formula]) -> Self {
        let [asserted, denied] =
            [true, false].map(|sign| parts.iter().map(|it| normal(it, sign)).collect());
        let comparison =
            |part: &'w Formula| if let Formula::Compare(it) = part { Some(&**it) } else { None };
        Self { asserted, denied, comparisons: parts.iter().filter_map(comparison).collect() }
    }

    /// Whether they plainly never hold together, as those of a floor and a cap do not.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let mut pairs = itertools::iproduct!(&self.comparisons, &other.comparisons);
        !self.asserted.is_disjoint(&other.denied)
            || pairs.any(|(own, other)| are_disjoint(own, other))
    }
}

/// Whether both compare the same one fluent with numbers, and no value of it satisfies both.
fn are_disjoint(left: &Comparison, right: &Comparison) -> bool {
    let root = |test: &Comparison| {
        let fluent = test.fluents().all_equal_value().ok()?;
        let [slope, offset] = test.difference().as_line(fluent, &|_| None)?;
        (!slope.is_zero()).then(|| (normal(&Formula::Atom(fluent.clone()), true), -offset / slope))
    };
    let Some(((own, first), (other, second))) = root(left).zip(root(right)) else { return false };
    let (low, high) = (first.clone().min(second.clone()), first.max(second));
    let samples =
        [&low - Number::ONE, (&low + &high) / Number::from(2), &high + Number::ONE, low, high];
    let satisfies_both =
        |value: Number| [left, right].iter().all(|it| it.holds(&|_| Some(value.clone())));
    own == other && !samples.into_iter().any(satisfies_both)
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
