//! Numbers that a state cannot hold.
//!
//! A counter has only the values that grounding expected of play. A real game can leave them: it sets
//! the purse, or its player earns money for hours. The true number is then kept beside the state, which
//! holds a stand-in: a value next to it that no comparison in the world tells from it. So the same moves
//! are possible, and the same endings hold. What was proved of the stand-in's future does not carry over.

use std::collections::BTreeMap;

use aem_semantics::numbers::{self, Comparison, Number, Value};
use aem_semantics::{Atom, Formula};

use super::counter::Extent;
use super::{Fact, Task};

/// The true values of the fluents for which a state has stand-ins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overflow(pub(crate) BTreeMap<Atom, Number>);

impl Overflow {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, fluent: &Atom) -> Option<&Number> {
        self.0.get(fluent)
    }
}

impl Task {
    /// The true value. Of one that stands for all past it, this is the first.
    pub(crate) fn number_in(
        &self,
        state: &[u64],
        numbers: &BTreeMap<Atom, Number>,
        fluent: &Atom,
    ) -> Value {
        match (numbers.get(fluent), self.values_of(fluent, Some(state))) {
            (Some(number), _) => Some(number.clone()),
            (None, Some((values, _))) => values.first()?.clone(),
            (None, None) => self.world.starting_value(fluent),
        }
    }

    /// The facts that give some fluents these `numbers`, where the others are as in `state`.
    /// The error is a fluent for which there is no stand-in.
    pub(crate) fn encode(
        &self,
        state: &[u64],
        numbers: &BTreeMap<Atom, Number>,
    ) -> Result<(Vec<Fact>, Overflow), Atom> {
        let mut facts = Vec::new();
        let mut overflow = Overflow::default();
        let mut shown = numbers.clone();
        for (fluent, number) in numbers {
            let Some((values, variable)) = self.values_of(fluent, None) else { continue };
            let position = match (values.binary_search(&Some(number.clone())), self.extent(fluent))
            {
                (Ok(position), _) => position,
                (Err(above), Extent::SaturatesAbove) if above == values.len() => above - 1,
                (Err(above), Extent::SaturatesBelow)
                    if values[..above].iter().all(Option::is_none) =>
                {
                    above
                }
                (Err(above), _) => {
                    overflow.0.insert(fluent.clone(), number.clone());
                    let stands_in = |&position: &usize| {
                        let Some(Some(value)) = values.get(position) else { return false };
                        shown.insert(fluent.clone(), value.clone());
                        self.compares_alike(state, fluent, numbers, &shown)
                    };
                    (above.saturating_sub(1)..=above).find(stands_in).ok_or(fluent.clone())?
                }
            };
            facts.extend(variable.map(|it| Fact::new(it, position)));
        }
        Ok((facts, overflow))
    }

    /// Whether each comparison that reads the fluent comes out the same with either of two sets of numbers.
    fn compares_alike(
        &self,
        state: &[u64],
        fluent: &Atom,
        left: &BTreeMap<Atom, Number>,
        right: &BTreeMap<Atom, Number>,
    ) -> bool {
        // The values past such a one's end are alike only beside those that were expected.
        let is_vague = |other: &Atom| {
            other != fluent
                && matches!(self.extent(other), Extent::SaturatesAbove | Extent::SaturatesBelow)
        };
        let reads_it = |it: &&Comparison| it.fluents().any(|read| read == fluent);
        self.atoms.comparisons.iter().filter(reads_it).all(|comparison| {
            let holds = |numbers| comparison.holds(&|it| self.number_in(state, numbers, it));
            holds(left) == holds(right) && !comparison.fluents().any(is_vague)
        })
    }

    /// A fluent with only one value has none.
    pub(super) fn variable_of(&self, fluent: &Atom) -> Option<usize> {
        self.values_of(fluent, None)?.1
    }

    fn extent(&self, fluent: &Atom) -> &Extent {
        let counter = self.variable_of(fluent).and_then(|it| self.counter(it));
        counter.map_or(&Extent::Closed, |it| &it.extent)
    }

    /// As [`Self::true_facts`], with true numbers for the stand-ins.
    pub fn true_facts_with(&self, state: &[u64], overflow: &Overflow) -> Vec<String> {
        let mut facts = self.true_facts(state);
        for (fluent, number) in &overflow.0 {
            let variable = self.variable_of(fluent);
            if let Some(atom) = variable.and_then(|it| self.atom(self.fact_of(state, it))) {
                let stand_in = Formula::Atom(atom).as_written().to_string();
                facts.retain(|it| *it != stand_in);
            }
            facts.push(format!("(= {fluent} {})", numbers::written(number)));
        }
        facts
    }
}
