//! Fluents as variables whose values are numbers, in order.
//!
//! A comparison is then a run of values, and an assignment a table from the old value to the new.
//! Actions share the tables, so a clock of thousands costs an action no more than a flag does.

use std::ops::Range;

use aem_semantics::numbers::{Comparison, Expression, Number, Value};
use aem_semantics::{self as lifted, Atom};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Action, Condition, Fact, Formula, Literal, Task};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Counter {
    pub fluent: Atom,
    /// Ascending, after "undefined" where that is one of them.
    pub(crate) values: Vec<Value>,
    pub(crate) extent: Extent,
    pub(crate) tables: Vec<Table>,
    /// Whether it is sure to behave above its range as it does at the top.
    pub(crate) is_predictable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Extent {
    /// Play meets no other values.
    Closed,
    /// The greatest value stands for all above it too. Nothing tells them apart.
    SaturatesAbove,
    SaturatesBelow,
    /// One more value, "beyond", stands for any other. Play cannot go on from there.
    Open {
        /// The least distance between two values, where that is known.
        spacing: Option<Number>,
        /// Whether all the others are greater, and only an `assign` comes back from them.
        only_rises: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Table {
    Constant(u32),
    /// By the value before the action, as an `assign` reads it.
    Replacing(Vec<u32>),
    /// By what the action's earlier updates have made of it, so that two increases add up.
    Adjusting(Vec<u32>),
}

impl Table {
    #[inline]
    pub(crate) fn apply(&self, before: usize, so_far: usize) -> usize {
        match self {
            Self::Constant(value) => *value as usize,
            Self::Replacing(results) => results[before] as usize,
            Self::Adjusting(results) => results[so_far] as usize,
        }
    }

    /// Where it is the action's only update.
    #[inline]
    pub(crate) fn of(&self, value: usize) -> usize {
        self.apply(value, value)
    }

    /// For each value before the action, what this makes of it after the updates `so_far`.
    fn after(&self, so_far: &[u32]) -> Vec<u32> {
        let results = so_far.iter().enumerate();
        results.map(|(before, &value)| self.apply(before, value as usize) as u32).collect()
    }
}

/// An effect on a counter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Update {
    pub(crate) variable: usize,
    /// An index of the counter's tables.
    pub(crate) table: usize,
    pub(crate) when: Option<Box<Condition>>,
}

impl Update {
    /// `None` where it plainly never happens.
    pub(crate) fn new(variable: usize, table: usize, when: Formula) -> Option<Self> {
        let when = Condition::new([when])?;
        Some(Self { variable, table, when: (!when.is_true()).then(|| Box::new(when)) })
    }

    pub(crate) fn condition(&self) -> Formula {
        self.when.as_ref().map_or(Formula::TRUE, |when| when.to_formula())
    }
}

impl Counter {
    /// The value that says that the fluent has left its range, if it can.
    pub(crate) fn beyond(&self) -> Option<usize> {
        matches!(self.extent, Extent::Open { .. }).then_some(self.values.len())
    }

    /// A proof that goes on past "beyond" must allow every value from this one up.
    pub(crate) fn lowest_after_beyond(&self) -> usize {
        let only_rises = matches!(self.extent, Extent::Open { only_rises: true, .. });
        if only_rises { self.values.len() - 1 } else { 0 }
    }

    /// The least value that satisfies a literal, if all the greater ones do too.
    pub(crate) fn least_that_passes(&self, literal: Literal) -> Option<usize> {
        let least = (0..self.values.len()).find(|&value| literal.allows(value))?;
        (least..self.values.len()).all(|value| literal.allows(value)).then_some(least)
    }

    fn first_defined(&self) -> usize {
        usize::from(self.values[0].is_none())
    }

    /// That the fluent has one of the `allowed` values. No number that lies between two of the
    /// counter's values, or past them, satisfies it, unless "beyond" is allowed too.
    pub(crate) fn describe(&self, allowed: impl Fn(usize) -> bool) -> lifted::Formula {
        let has_gaps = self.beyond().is_some_and(|beyond| !allowed(beyond));
        let mut runs: Vec<Range<usize>> = Vec::new();
        for value in (self.first_defined()..self.values.len()).filter(|&it| allowed(it)) {
            match runs.last_mut() {
                Some(run) if run.end == value && !(has_gaps && self.follows_a_gap(value)) => {
                    run.end += 1;
                }
                _ => runs.push(value..value + 1),
            }
        }
        let mut cases = runs.into_iter().map(|run| self.describe_run(run, has_gaps)).collect_vec();
        if self.values[0].is_none() && allowed(0) {
            cases.push(self.is_defined().negated());
        }
        if cases.len() == 1 { cases.swap_remove(0) } else { lifted::Formula::Or(cases) }
    }

    fn follows_a_gap(&self, value: usize) -> bool {
        match (&self.extent, &self.values[value - 1], &self.values[value]) {
            (Extent::Open { spacing: Some(it), .. }, Some(lower), Some(higher)) => {
                higher - lower != *it
            }
            _ => true,
        }
    }

    fn describe_run(&self, run: Range<usize>, has_gaps: bool) -> lifted::Formula {
        let (first, last) = (run.start, run.end - 1);
        let is_lowest = first == self.first_defined() && !has_gaps;
        let is_highest = run.end == self.values.len() && !has_gaps;
        let stands_for_more = (is_lowest && self.extent == Extent::SaturatesBelow)
            || (is_highest && self.extent == Extent::SaturatesAbove);
        match (is_lowest, is_highest) {
            _ if first == last && !stands_for_more => self.compare("=", first),
            (true, true) => self.is_defined(),
            (true, false) => self.compare("<=", last),
            (false, true) => self.compare(">=", first),
            (false, false) => {
                lifted::Formula::And(vec![self.compare(">=", first), self.compare("<=", last)])
            }
        }
    }

    fn compare(&self, symbol: &'static str, value: usize) -> lifted::Formula {
        let fluent = Expression::Fluent(self.fluent.clone());
        let other = self.values[value].clone().map_or(fluent.clone(), Expression::Number);
        lifted::Formula::Compare(Box::new(Comparison::new(symbol, [fluent, other])))
    }

    fn is_defined(&self) -> lifted::Formula {
        let fluent = Expression::Fluent(self.fluent.clone());
        lifted::Formula::Compare(Box::new(Comparison::is_defined(fluent)))
    }
}

impl Task {
    #[inline]
    pub fn counter(&self, variable: usize) -> Option<&Counter> {
        self.variables[variable].counter.as_deref()
    }

    /// That a counter has a value which stands for many.
    pub(crate) fn past_a_range(&self) -> Formula {
        Formula::any((0..self.variables.len()).filter_map(|variable| {
            let value = match self.counter(variable)?.extent {
                Extent::Closed => return None,
                Extent::SaturatesBelow => 0,
                Extent::SaturatesAbove | Extent::Open { .. } => self.variables[variable].size() - 1,
            };
            Some(Formula::is(Fact::new(variable, value)))
        }))
    }

    #[inline]
    pub(crate) fn table(&self, update: &Update) -> &Table {
        &self.counter(update.variable).expect("only a counter is updated").tables[update.table]
    }

    /// What all of an action's updates make of a counter, in cases that exclude each other. `None`
    /// where there would be more than `limit`.
    pub(super) fn update_cases(
        &self,
        action: &Action,
        variable: usize,
        limit: usize,
    ) -> Option<Vec<(Condition, Vec<u32>)>> {
        let unchanged = (0..self.variables[variable].size() as u32).collect_vec();
        let mut cases = vec![(Condition::default(), unchanged)];
        for update in action.updates.iter().filter(|it| it.variable == variable) {
            for (case, results) in std::mem::take(&mut cases) {
                if let Some(fired) = Condition::new([case.to_formula(), update.condition()]) {
                    cases.push((fired, self.table(update).after(&results)));
                }
                let skipped = Condition::new([case.to_formula(), update.condition().negated()]);
                cases.extend(skipped.map(|skipped| (skipped, results)));
            }
            if cases.len() > limit {
                return None;
            }
        }
        Some(cases)
    }
}
