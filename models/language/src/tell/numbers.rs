//! Counters, prices, and comparisons that fail.

use std::cmp::Ordering;

use aem_engine::Move;
use aem_semantics::numbers::{self, Comparison, Expression, Number, Operator};
use aem_semantics::{Atom, Term};
use itertools::Itertools;

use super::{Narrator, spaced};
use crate::english::inflect::{singular, without_s};

impl Narrator {
    fn value(&self, expression: &Expression, state: &[u64]) -> Option<Number> {
        expression.evaluate(&|it| self.count(it, state).or_else(|| self.constant(it)))
    }

    fn count(&self, fluent: &Atom, state: &[u64]) -> Option<Number> {
        self.overflow.get(fluent).cloned().or_else(|| self.geography.task.value_in(state, fluent))
    }

    fn constant(&self, fluent: &Atom) -> Option<Number> {
        let is_fixed = !self.counters().contains(fluent);
        self.geography.task.source.starting_value(fluent).filter(|_| is_fixed)
    }

    fn counters(&self) -> impl Iterator<Item = &Atom> {
        let task = &self.geography.task;
        (0..task.variables.len()).filter_map(|it| task.counter(it)).map(|it| &it.fluent)
    }

    fn is_players(&self, fluent: &Atom) -> bool {
        fluent.arguments.iter().all(|it| self.geography.is_hero(it.name()))
    }

    /// "3 coins", "1 coin", "5 gold".
    fn amount(fluent: &Atom, number: &Number) -> String {
        let name = spaced(fluent.predicate.name());
        let unit = if *number == Number::ONE { singular(&name) } else { name };
        format!("{} {unit}", numbers::written(number))
    }

    /// "you have 3 coins", "your load is 5". It is empty where the story file hides it.
    fn reading(&self, fluent: &Atom, number: &Number) -> String {
        let written = numbers::written(number);
        if let Some(text) = self.phrased(fluent, true, Some(&written)) {
            return text;
        }
        let name = spaced(fluent.predicate.name());
        if !self.is_players(fluent) {
            let owners = self.list(fluent.arguments.iter().map(Term::name), "and");
            format!("the {name} of {} is {written}", owners.unwrap_or_default())
        } else if without_s(&name).is_some() {
            format!("you have {}", Self::amount(fluent, number))
        } else {
            format!("your {name} is {written}")
        }
    }

    /// Those of the player, and any that the story file words.
    pub(super) fn readings(&self, state: &[u64]) -> Vec<String> {
        let is_shown = |it: &&Atom| self.is_players(it) || self.wording.phrasing(it).is_some();
        let reading = |it: &Atom| Some(self.reading(it, &self.count(it, state)?));
        self.counters().filter(is_shown).filter_map(reading).filter(|it| !it.is_empty()).collect()
    }

    /// What a move takes from the player's counters.
    pub(super) fn price(&self, step: &Move, state: &[u64]) -> Option<String> {
        let ground = |atom: &Atom| self.geography.ground(atom, &step.arguments);
        let effects = self.geography.task.source.actions[step.schema].effects.iter();
        let mut changes = effects.filter(|it| it.is_plain()).flat_map(|it| &it.assignments);
        let payment = changes.find(|it| it.operator == Some(Operator::Subtract))?;
        let number = self.value(&payment.operand.map(&mut &ground), state)?;
        Some(Self::amount(&ground(&payment.target), &number))
    }

    /// Why a comparison is not as it should be.
    pub(super) fn shortfall(
        &self,
        comparison: &Comparison,
        is_wanted: bool,
        state: &[u64],
    ) -> Option<String> {
        let counter_of = |side: &Expression| match side {
            Expression::Fluent(it) if self.counters().contains(it) => Some(it.clone()),
            _ => None,
        };
        let side = comparison.sides.iter().position(|it| counter_of(it).is_some())?;
        let fluent = counter_of(&comparison.sides[side])?;
        if let Some(text) = self.phrased(&fluent, false, None) {
            return Some(text);
        }
        let [own, bound] = [side, 1 - side].map(|it| self.value(&comparison.sides[it], state));
        let suits = |order: Ordering| {
            comparison.accepts(if side == 0 { order } else { order.reverse() }) == is_wanted
        };
        let relation = match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(suits) {
            [true, false, false] => "under",
            [true, true, _] => "at most",
            [false, true, true] => "at least",
            [false, false, _] => "over",
            [false, true, false] => "exactly",
            [true, false, true] => "other than",
        };
        let reading = Some(self.reading(&fluent, &own?)).filter(|it| !it.is_empty())?;
        Some(format!("{reading}, and that needs {relation} {}", numbers::written(&bound?)))
    }
}
