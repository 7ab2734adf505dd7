//! What a fluent's value is known to be, for telling the author.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use aem_semantics::Atom;
use aem_semantics::numbers::{Expression, Number};

use super::counter::Extent;
use super::{Counter, Task};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub fluent: Atom,
    pub bounds: Bounds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bounds {
    Unset,
    Between(Number, Number),
    AtLeast(Number),
    AtMost(Number),
}

impl Display for Bounds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown = |number: &Number| Expression::Number(number.clone());
        match self {
            Self::Unset => write!(f, "no value"),
            Self::Between(least, most) if least == most => write!(f, "{}", shown(least)),
            Self::Between(least, most) => write!(f, "from {} to {}", shown(least), shown(most)),
            Self::AtLeast(least) => write!(f, "at least {}", shown(least)),
            Self::AtMost(most) => write!(f, "at most {}", shown(most)),
        }
    }
}

impl Display for Reading {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verb = if self.bounds == Bounds::Unset { "has" } else { "is" };
        write!(f, "`{}` {verb} {}", self.fluent, self.bounds)
    }
}

impl Counter {
    /// Of a run of its values. `None` where nothing can be said.
    fn bounds(&self, run: RangeInclusive<usize>) -> Option<Bounds> {
        let values = self.values.get(run.clone())?;
        let mut numbers = values.iter().flatten();
        let Some(least) = numbers.next().cloned() else { return Some(Bounds::Unset) };
        let most = numbers.next_back().unwrap_or(&least).clone();
        let is_lowest = self.values.iter().flatten().next() == Some(&least);
        Some(match self.extent {
            Extent::SaturatesAbove if run.end() + 1 == self.values.len() => Bounds::AtLeast(least),
            Extent::SaturatesBelow if is_lowest => Bounds::AtMost(most),
            _ => Bounds::Between(least, most),
        })
    }
}

impl Task {
    /// `run_of` gives the first and the last value that the fluent's variable may have, if it has one.
    pub(crate) fn reading(
        &self,
        fluent: &Atom,
        run_of: impl FnOnce(usize) -> RangeInclusive<usize>,
    ) -> Option<Reading> {
        let bounds = match self.values_of(fluent, None) {
            Some((_, Some(variable))) => self.counter(variable)?.bounds(run_of(variable))?,
            _ => match self.world.starting_value(fluent) {
                Some(value) => Bounds::Between(value.clone(), value),
                None => Bounds::Unset,
            },
        };
        Some(Reading { fluent: fluent.clone(), bounds })
    }

    /// Where the state says exactly what it is.
    pub fn value_in(&self, state: &[u64], fluent: &Atom) -> Option<Number> {
        match self.reading_in(state, fluent)?.bounds {
            Bounds::Between(least, most) if least == most => Some(least),
            _ => None,
        }
    }

    pub(crate) fn reading_in(&self, state: &[u64], fluent: &Atom) -> Option<Reading> {
        self.reading(fluent, |variable| {
            let value = self.fact_of(state, variable).value();
            value..=value
        })
    }
}
