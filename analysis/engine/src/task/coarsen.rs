//! Cuts a counter off where nothing tells its values apart any more.
//!
//! Past the last deadline, one minute is like the next. Play shows the real time, but a proof need
//! not have a state for each. The two tasks take the same moves in the same number of turns.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::counter::{Extent, Table};
use super::{Abstraction, Counter, Formula, Literal, Source, Task};

impl Task {
    /// The facts that are the first of their variable, or that a condition or one of the `others`
    /// tells from the fact before.
    pub(crate) fn boundaries(&self, others: &[&Formula]) -> FixedBitSet {
        let mut boundaries = FixedBitSet::with_capacity(self.fact_count() + 1);
        boundaries.extend(self.offsets.iter().copied());
        let mut mark = |literal: Literal| {
            let first = self.offsets[literal.variable()];
            let run = literal.run();
            boundaries.extend([first + run.start, first + run.end]);
        };
        let actions = self.actions().iter().flat_map(|action| action.conditions());
        for condition in actions.chain(self.rules.axioms.iter().map(|axiom| &axiom.condition)) {
            condition.visit(&mut mark);
        }
        for formula in [&self.win, &self.loss]
            .into_iter()
            .chain(self.terminal_conditions())
            .chain(&self.rules.watched)
            .chain(others.iter().copied())
        {
            formula.visit(&mut mark);
        }
        boundaries
    }

    /// With the same variables and actions. `None` where there is nothing to cut.
    pub(crate) fn coarsened(&self) -> Option<(Self, Abstraction)> {
        self.counter(self.variables.len().checked_sub(1)?)?;
        let boundaries = self.boundaries(&[]);
        let kept = (0..self.variables.len())
            .map(|it| self.values_that_differ(it, &boundaries))
            .collect_vec();
        if kept.iter().zip(&self.variables).all(|(kept, variable)| kept.len() == variable.size()) {
            return None;
        }

        let mut variables = self.variables.clone();
        let mut initial_values = self.initial_values.clone();
        for ((variable, initial), kept) in variables.iter_mut().zip(&mut initial_values).zip(&kept)
        {
            let counter = match &variable.counter {
                Some(counter) if kept.len() < variable.size() => counter,
                _ => continue,
            };
            let cut = |table: &Table| {
                let results = kept.clone().map(|value| clamp(table.of(value), kept) as u32);
                match table {
                    Table::Constant(value) => Table::Constant(clamp(*value as usize, kept) as u32),
                    Table::Replacing(_) => Table::Replacing(results.collect()),
                    Table::Adjusting(_) => Table::Adjusting(results.collect()),
                }
            };
            let counter = Counter {
                fluent: counter.fluent.clone(),
                is_predictable: counter.is_predictable,
                values: counter.values[kept.clone()].to_vec(),
                extent: if kept.start == 0 {
                    Extent::SaturatesAbove
                } else {
                    Extent::SaturatesBelow
                },
                tables: counter.tables.iter().map(cut).collect(),
            };
            variable.counter = Some(Arc::new(counter));
            variable.atoms = variable.atoms[kept.clone()].to_vec();
            *initial = clamp(*initial as usize, kept) as u32;
        }
        let mut rules = self.rules.clone();
        rules.rewrite_conditions(&|literal| {
            let kept = &kept[literal.variable()];
            let run = literal.run();
            let within = Literal::within(
                literal.variable(),
                clamp(run.start, kept)..clamp(run.end - 1, kept) + 1,
            );
            Formula::Literal(if literal.is_negated() { within.negated() } else { within })
        });
        let source = |(variable, kept)| Source {
            variable,
            values: self.values(variable).map(|fact| clamp(fact.value(), kept) as u32).collect(),
        };
        let abstraction = Abstraction(kept.iter().enumerate().map(source).collect());
        Some((self.recoded(variables, initial_values, rules), abstraction))
    }

    /// All of a variable's values, less an end of a counter's range that can be one value.
    fn values_that_differ(&self, variable: usize, boundaries: &FixedBitSet) -> Range<usize> {
        let all = 0..self.variables[variable].size();
        let first_fact = self.offsets[variable];
        let Some(counter) = self.counter(variable) else { return all };
        let inner = all.clone().skip(1).filter(|value| boundaries[first_fact + value]);
        let Some((first, last)) = inner.minmax().into_option() else { return all };
        let ends = [
            (0..last + 1, last..all.end, Extent::SaturatesAbove),
            (first - 1..all.end, 0..first, Extent::SaturatesBelow),
        ];
        for (kept, merged, extent) in ends {
            let stay_alike = |table: &Table| {
                matches!(table, Table::Constant(_))
                    || merged.clone().map(|it| clamp(table.of(it), &kept)).all_equal()
            };
            let may_cut = counter.extent == Extent::Closed || counter.extent == extent;
            let are_numbers = counter.values.get(merged.start).is_some_and(Option::is_some);
            if merged.len() > 1 && may_cut && are_numbers && counter.tables.iter().all(stay_alike) {
                return kept;
            }
        }
        all
    }
}

/// The new number of a value.
fn clamp(value: usize, kept: &Range<usize>) -> usize {
    value.clamp(kept.start, kept.end - 1) - kept.start
}
