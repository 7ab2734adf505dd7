//! Gives each fluent that changes a variable, its comparisons literals, and its assignments tables.
//!
//! `ranges` finds the values that a fluent can take, helped by `bounds`. Where that leaves one open
//! in a small world, `play` finds them by making every move.

mod bounds;
mod cut;
mod play;
mod ranges;
mod usage;

use std::sync::Arc;

use aem_semantics::numbers::{self, Assignment, Comparison, Expression, Number, Value};
use aem_semantics::{Atom, Predicate};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use self::ranges::MAX_VALUES;
use self::ranges::Range;
pub(crate) use self::ranges::is_tame;
use super::arithmetic::{Arithmetic, FluentId};
use super::{Limit, Meter};
use crate::Task;
use crate::task::comparison::{Operand, where_it_holds};
use crate::task::counter::{Extent, Table};
use crate::task::{Action, Condition, Counter, Fact, Formula, Literal, Truth, Update, Variable};

/// How many steps of a join one calculation in exact fractions is worth.
const STEPS_PER_CALCULATION: usize = 10;

/// One assignment, for each way that the other fluents in it can be.
struct Tabulated {
    cases: Vec<(Formula, usize)>,
    /// Where its operand has no value, or it divides by zero.
    is_undefined: Formula,
}

struct Tabulator<'a> {
    arithmetic: &'a Arithmetic,
    ranges: &'a [Range],
    /// By fluent. One that never changes has none.
    variables: Vec<Option<usize>>,
    tables: Vec<IndexSet<Table>>,
    /// By assignment, and by whether it is the first of its action to change its fluent.
    known: FxHashMap<(usize, bool), Tabulated>,
    meter: &'a Meter<'a>,
}

/// The `draft` has a variable for each comparison, after all the others.
pub(super) fn add(draft: Task, arithmetic: &Arithmetic, meter: &Meter<'_>) -> Result<Task, Limit> {
    let ranges = ranges::find(&draft, arithmetic, meter)?;
    let mut parts = draft.into_parts();
    parts.variables.truncate(arithmetic.first_test);
    parts.initial_values.truncate(arithmetic.first_test);

    let mut next = arithmetic.first_test..;
    let variables =
        ranges.iter().map(|it| if it.size() > 1 { next.next() } else { None }).collect();
    let tables = vec![IndexSet::new(); ranges.len()];
    let mut tabulator = Tabulator {
        arithmetic,
        ranges: &ranges,
        variables,
        tables,
        known: FxHashMap::default(),
        meter,
    };
    let tests: Vec<Formula> = arithmetic.tests.iter().map(|it| tabulator.test(it)).try_collect()?;
    parts.rules.rewrite_conditions(&|literal| match literal
        .variable()
        .checked_sub(arithmetic.first_test)
        .map(|it| &tests[it])
    {
        None => Formula::Literal(literal),
        Some(holds) if meter.store(2 * holds.size()).is_err() => Formula::FALSE,
        Some(holds) if literal.is_true() => holds.clone(),
        Some(holds) => holds.negated(),
    });
    meter.store(1)?;
    for action in std::mem::take(&mut parts.rules.actions) {
        meter.schema.set(Some(action.schema));
        parts.rules.actions.extend(tabulator.action(action)?);
    }

    let atoms = Arc::get_mut(&mut parts.atoms).expect("no other task has them yet");
    let named = |test: &Comparison<FluentId>| test.map(&mut |&it| arithmetic.fluents[it].clone());
    atoms.comparisons = arithmetic.tests.iter().map(named).collect();
    for (id, (range, tables)) in ranges.iter().zip(tabulator.tables).enumerate() {
        let fluent = &arithmetic.fluents[id];
        let variable = tabulator.variables[id];
        let start = range.position(&arithmetic.start[id]);
        let members = (0..range.size()).map(|it| {
            let predicate =
                Predicate::statement(fluent.predicate.subject(), text(fluent, range, it));
            atoms.add(predicate, it == start)
        });
        let members = members.collect_vec();
        atoms.fluents.insert(fluent.clone(), (range.values.clone(), members[0]));
        let Some(variable) = variable else {
            parts.truth.push(Truth::Constant(true));
            continue;
        };
        parts.truth.extend((0..range.size()).map(|it| Truth::Fact(Fact::new(variable, it))));
        if range.is_open() {
            let beyond = Formula::is(Fact::new(variable, range.values.len()));
            parts.rules.limits.push((beyond, fluent.to_string().into()));
        }
        let counter = Counter {
            fluent: fluent.clone(),
            values: range.values.clone(),
            extent: range.extent.clone(),
            is_predictable: range.is_predictable,
            tables: tables.into_iter().collect(),
        };
        let counter = Some(Arc::new(counter));
        parts.variables.push(Variable {
            atoms: members,
            can_be_none: false,
            is_derived: false,
            counter,
        });
        parts.initial_values.push(start as u32);
    }
    Ok(Task::new(parts))
}

/// The text of the atom that says that a fluent has a value.
fn text(fluent: &Atom, range: &Range, position: usize) -> String {
    let Some(value) = range.values.get(position) else {
        return format!("(beyond {fluent})");
    };
    let Some(number) = value else { return format!("(= {fluent} undefined)") };
    let symbol = match range.extent {
        Extent::SaturatesAbove if position + 1 == range.values.len() => ">=",
        Extent::SaturatesBelow if position == 0 => "<=",
        _ => "=",
    };
    format!("({symbol} {fluent} {})", numbers::written(number))
}

impl<'a> Tabulator<'a> {
    fn operands<'f>(
        &self,
        fluents: impl Iterator<Item = &'f FluentId>,
    ) -> Vec<Operand<'a, FluentId>> {
        let operand = |&fluent: &FluentId| Operand {
            fluent,
            values: &self.ranges[fluent].values,
            variable: self.variables[fluent],
        };
        fluents.unique().map(operand).collect()
    }

    fn solve(&self, test: &Comparison<FluentId>) -> Result<Formula, Limit> {
        let operands = self.operands(test.fluents());
        let mut work = 0;
        let holds = where_it_holds(
            test,
            operands,
            &mut work,
            self.meter.steps.get() / STEPS_PER_CALCULATION,
        );
        self.meter.steps(STEPS_PER_CALCULATION * work)?;
        // A literal that allows every value says nothing.
        Ok(holds.rewritten(&|literal| {
            let fluent = test.fluents().find(|&&it| self.variables[it] == Some(literal.variable()));
            let is_whole = fluent.is_some_and(|&it| literal.run().len() == self.ranges[it].size());
            if is_whole { Formula::TRUE } else { Formula::Literal(literal) }
        }))
    }

    /// That one of them has left its range.
    fn is_beyond(&self, operands: &[Operand<'_, FluentId>]) -> Formula {
        let open = operands.iter().filter(|it| self.ranges[it.fluent].is_open());
        Formula::any(
            open.filter_map(|it| Some(Formula::is(Fact::new(it.variable?, it.values.len())))),
        )
    }

    /// Play stops at "beyond", so what holds there matters only to a proof that goes on from it.
    /// Unless the answer is known there, the formula must depend on whether the fluent is beyond.
    fn test(&self, test: &Comparison<FluentId>) -> Result<Formula, Limit> {
        let holds = self.solve(test)?;
        let operands = self.operands(test.fluents());
        let varying = operands.iter().filter(|it| it.variable.is_some()).collect_vec();
        if let [Operand { fluent, values, variable: Some(variable) }] = varying[..]
            && self.ranges[*fluent].ends_past(test, *fluent, &self.arithmetic.start)
        {
            return Ok(holds.rewritten(&|literal| {
                let run = literal.run();
                let end = run.end + usize::from(run.end == values.len());
                Formula::Literal(Literal::within(*variable, run.start..end))
            }));
        }
        let only_rises = varying.iter().any(|it| self.ranges[it.fluent].only_rises());
        if varying.len() > 1 || only_rises || holds.is_constant(false) {
            return Ok(Formula::any([holds, self.is_beyond(&operands)]));
        }
        Ok(holds)
    }

    /// `None` where an assignment is always undefined, which makes the action impossible.
    fn action(&mut self, mut action: Action) -> Result<Option<Action>, Limit> {
        let drafts = std::mem::take(&mut action.updates);
        let mut undefined = Vec::new();
        for (position, draft) in drafts.iter().enumerate() {
            let change = self.arithmetic.change(draft);
            let when = draft.condition();
            let earlier = || drafts[..position].iter().filter(|it| it.variable == change.target);
            let key = (draft.table, earlier().next().is_none());
            if !self.known.contains_key(&key) {
                let tabulated = self.tabulate(change, key.1)?;
                self.known.insert(key, tabulated);
            }
            let Tabulated { cases, is_undefined } = &self.known[&key];
            undefined.push(Formula::all([when.clone(), is_undefined.clone()]));
            let variable = self.variables[change.target];
            if change.operator.is_some() && self.ranges[change.target].values[0].is_none() {
                let has_none = variable.map_or(Formula::TRUE, |it| Formula::is(Fact::new(it, 0)));
                let was_set = Formula::any(earlier().map(Update::condition));
                undefined.push(Formula::all([when.clone(), has_none, was_set.negated()]));
            }
            let Some(variable) = variable else { continue };
            for (case, table) in cases {
                self.meter.store(4 + when.size() + case.size())?;
                let when = Formula::all([when.clone(), case.clone()]);
                action.updates.extend(Update::new(variable, *table, when));
            }
        }
        let is_defined = Formula::any(undefined).negated();
        if is_defined.is_constant(true) {
            return Ok(Some(action));
        }
        let precondition = Condition::new([action.precondition.to_formula(), is_defined]);
        Ok(precondition.map(|precondition| Action { precondition, ..action }))
    }

    fn tabulate(
        &mut self,
        change: &Assignment<FluentId>,
        is_first: bool,
    ) -> Result<Tabulated, Limit> {
        let target = change.target;
        let range = &self.ranges[change.target];
        let read = change.operand.fluents();
        let reads_target = read.contains(&&target);
        // Where the table is given the value from before the action, the operand can read that too.
        let is_given_before = change.operator.is_none() || is_first;
        let others =
            self.operands(read.into_iter().filter(|&&it| it != target || !is_given_before));

        let mut cases = Vec::new();
        for chosen in others.iter().map(|it| 0..it.values.len()).multi_cartesian_product() {
            let result = |own: &Value| {
                let value_of =
                    |fluent: &FluentId| match others.iter().position(|it| it.fluent == *fluent) {
                        Some(other) => others[other].values[chosen[other]].clone(),
                        None => own.clone(),
                    };
                range.position(&change.apply(own.clone(), &value_of)) as u32
            };
            let table = if change.operator.is_none() && !reads_target {
                self.meter.steps(2 * STEPS_PER_CALCULATION)?;
                Table::Constant(result(&None))
            } else {
                self.meter.steps(2 * STEPS_PER_CALCULATION * range.size())?;
                self.meter.store(range.size() / 4)?;
                let mut results = range.values.iter().map(result).collect_vec();
                // Nothing but a constant is sure to bring a fluent back from beyond its range.
                results.resize(range.size(), range.values.len() as u32);
                if change.operator.is_none() {
                    Table::Replacing(results)
                } else {
                    Table::Adjusting(results)
                }
            };
            if !matches!(&table, Table::Adjusting(it) if it.iter().copied().eq(0..it.len() as u32))
            {
                let facts = others
                    .iter()
                    .zip(&chosen)
                    .filter_map(|(it, &value)| Some(Fact::new(it.variable?, value)));
                cases.push((
                    Formula::all(facts.map(Formula::is)),
                    self.tables[target].insert_full(table).0,
                ));
            }
        }
        let is_beyond = self.is_beyond(&others);
        if range.is_open() && !is_beyond.is_constant(false) {
            let beyond = Table::Constant(range.values.len() as u32);
            cases.push((is_beyond, self.tables[target].insert_full(beyond).0));
        }
        let is_undefined = if self.arithmetic.may_be_undefined(change) {
            let result = change.result_from(Expression::Number(Number::default()));
            self.test(&Comparison::is_defined(result))?.negated()
        } else {
            Formula::FALSE
        };
        Ok(Tabulated { cases, is_undefined })
    }
}
