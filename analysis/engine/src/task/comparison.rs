//! A comparison as a formula over the counters that it reads.

use std::cmp::Ordering;

use aem_semantics::numbers::{Comparison, Number, Value};
use itertools::Itertools;

use super::{Formula, Literal};

/// A fluent that a calculation reads.
pub(crate) struct Operand<'v, F> {
    pub(crate) fluent: F,
    pub(crate) values: &'v [Value],
    /// `None` where it never changes.
    pub(crate) variable: Option<usize>,
}

impl<F> Operand<'_, F> {
    /// Joins the formulas that hold for each run of its values, given with the runs' lengths.
    fn by_runs(&self, runs: impl IntoIterator<Item = (usize, Formula)>) -> Formula {
        let runs = runs.into_iter().filter(|(length, _)| *length > 0).coalesce(|first, second| {
            if first.1 == second.1 {
                Ok((first.0 + second.0, first.1))
            } else {
                Err((first, second))
            }
        });
        let mut cases = Vec::new();
        let mut start = 0;
        for (length, formula) in runs {
            let run = self.variable.map(|it| Literal::within(it, start..start + length));
            cases.push(Formula::all(run.map(Formula::Literal).into_iter().chain([formula])));
            start += length;
        }
        Formula::any(cases)
    }
}

/// That a counter has one of the values for which `allowed` gives true.
pub(crate) fn one_of(variable: usize, allowed: impl IntoIterator<Item = bool>) -> Formula {
    let operand = Operand { fluent: (), values: &[], variable: Some(variable) };
    operand.by_runs(allowed.into_iter().map(|it| (1, Formula::constant(it))))
}

/// That the `operands` have values for which the comparison holds. Adds the calculations to `work`,
/// and stops making sense once that is above `limit`.
pub(crate) fn where_it_holds<F: Clone + PartialEq>(
    comparison: &Comparison<F>,
    mut operands: Vec<Operand<'_, F>>,
    work: &mut usize,
    limit: usize,
) -> Formula {
    operands.sort_by_key(|it| (it.variable.is_some(), it.values.len()));
    Cases { comparison, operands: &operands, chosen: Vec::new(), work, limit }.formula()
}

struct Cases<'a, F> {
    comparison: &'a Comparison<F>,
    /// The widest comes last, and is solved for where that can be done.
    operands: &'a [Operand<'a, F>],
    /// The values of the first few.
    chosen: Vec<&'a Value>,
    work: &'a mut usize,
    limit: usize,
}

impl<F: Clone + PartialEq> Cases<'_, F> {
    fn value_of(&self, fluent: &F) -> Value {
        let position = self.operands.iter().position(|it| it.fluent == *fluent)?;
        Value::clone(self.chosen.get(position)?)
    }

    fn formula(&mut self) -> Formula {
        *self.work += 1;
        let [operand, later @ ..] = &self.operands[self.chosen.len()..] else {
            return Formula::constant(self.comparison.holds(&|it| self.value_of(it)));
        };
        if *self.work > self.limit {
            return Formula::FALSE;
        }
        if later.is_empty()
            && let Some(line) =
                self.comparison.difference().as_line(&operand.fluent, &|it| self.value_of(it))
        {
            *self.work += 20;
            return self.solve(operand, line);
        }
        let mut cases = Vec::new();
        for value in operand.values {
            self.chosen.push(value);
            cases.push((1, self.formula()));
            self.chosen.pop();
        }
        operand.by_runs(cases)
    }

    /// Where the difference between the sides is this line, it changes sign at most once.
    fn solve(&self, operand: &Operand<'_, F>, [slope, offset]: [Number; 2]) -> Formula {
        let undefined = operand.values.partition_point(Option::is_none);
        let numbers = &operand.values[undefined..];
        let outcome = |order: Ordering| Formula::constant(self.comparison.accepts(order));
        if slope.is_zero() {
            let order = offset.cmp(&Number::ZERO);
            return operand.by_runs([(undefined, Formula::FALSE), (numbers.len(), outcome(order))]);
        }
        let above_root = slope.cmp(&Number::ZERO);
        let root = Some(-offset / slope);
        let below = numbers.partition_point(|it| *it < root);
        let up_to = numbers.partition_point(|it| *it <= root);
        operand.by_runs([
            (undefined, Formula::FALSE),
            (below, outcome(above_root.reverse())),
            (up_to - below, outcome(Ordering::Equal)),
            (numbers.len() - up_to, outcome(above_root)),
        ])
    }
}
