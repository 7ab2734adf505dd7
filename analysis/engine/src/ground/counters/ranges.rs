//! Which values each fluent takes.
//!
//! Starting from its first value, apply every action's assignments wherever the action's comparisons
//! allow, taking all else to be possible. If that comes to an end, play meets no other values. If it
//! does not, it is cut well past the greatest number that the fluent is compared with. A fluent that
//! only ever rises is then still exact, since all values past the cut are alike. Any other is open,
//! and whether play gets past the cut is a question for the engine.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use aem_semantics::numbers::{Assignment, Comparison, Number, Value};
use dashu_int::ops::BitTest;
use indexmap::IndexSet;
use itertools::Itertools;
use num_traits::Signed;
use rustc_hash::FxBuildHasher;

use super::usage::{Step, Usage, usages};
use super::{STEPS_PER_CALCULATION, play};
use crate::Task;
use crate::ground::arithmetic::{Arithmetic, FluentId};
use crate::ground::{Limit, Meter};
use crate::task::counter::Extent;
use crate::task::{Formula, Literal};

/// The most values that a fluent may take at effort 1.
pub const MAX_VALUES: usize = 20_000;
/// It may take so many however small the numbers that it is compared with.
const MIN_VALUES: usize = 250;
/// Fluents that meet in one assignment multiply its cost, so they may get fewer values.
const MAX_CALCULATIONS: usize = 2_000_000;
/// A comparison that reads other fluents with more combinations of values than this is no guard.
const MAX_COMBINATIONS: usize = 64;
/// Fluents that still feed each other new values after so many rounds are open.
const MAX_ROUNDS: usize = 12;
/// A number that is squared again and again would soon fill the memory.
const MAX_BITS: usize = 256;

#[derive(Clone, PartialEq)]
pub(super) struct Range {
    /// Ascending.
    pub(super) values: Vec<Value>,
    pub(super) extent: Extent,
    pub(super) is_predictable: bool,
}

impl Range {
    pub(super) fn closed(values: BTreeSet<Value>) -> Self {
        Self { values: values.into_iter().collect(), extent: Extent::Closed, is_predictable: true }
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.extent, Extent::Open { .. })
    }

    pub(super) fn only_rises(&self) -> bool {
        matches!(self.extent, Extent::Open { only_rises: true, .. })
    }

    pub(super) fn size(&self) -> usize {
        self.values.len() + usize::from(self.is_open())
    }

    /// The variable's value that stands for this one of the fluent's. What a closed range lacks
    /// cannot happen in play from the start, and the nearest serves for it.
    pub(super) fn position(&self, value: &Value) -> usize {
        match self.values.binary_search(value) {
            Ok(position) => position,
            Err(position)
                if position < self.values.len() && (value.is_none() || self.only_rises()) =>
            {
                position
            }
            Err(_) if self.is_open() => self.values.len(),
            Err(position) => position.min(self.values.len() - 1),
        }
    }

    /// Whether a comparison with only this fluent in doubt is beyond its range as at its top.
    pub(super) fn ends_past(
        &self,
        test: &Comparison<FluentId>,
        fluent: FluentId,
        start: &[Value],
    ) -> bool {
        let line = test.difference().as_line(&fluent, &|&other| start[other].clone());
        let is_past = |[slope, offset]: [Number; 2]| {
            slope.is_zero() || self.values.last() > Some(&Some(-offset / slope))
        };
        self.only_rises() && line.is_some_and(is_past)
    }
}

pub(crate) fn is_tame(number: &Number) -> bool {
    number.numerator().bit_len() + number.denominator().bit_len() <= MAX_BITS
}

/// What the steps have given so far, other than the values that they end with.
#[derive(Default)]
struct Made {
    /// The values between two assignments of one step.
    passing: BTreeSet<Value>,
    /// The assignments that copy other fluents, and so give the same from every value.
    resets: BTreeSet<usize>,
}

pub(super) struct Finder<'a> {
    pub(super) arithmetic: &'a Arithmetic,
    pub(super) usages: &'a [Usage<'a>],
    pub(super) ranges: Vec<Range>,
    /// By fluent: the values that were met and left out.
    pub(super) refused: Vec<Vec<Value>>,
    /// By fluent, as of this round.
    pub(super) horizons: Vec<OnceCell<Number>>,
    most: usize,
    pub(super) meter: &'a Meter<'a>,
}

/// By fluent.
pub(super) fn find(
    draft: &Task,
    arithmetic: &Arithmetic,
    meter: &Meter<'_>,
) -> Result<Vec<Range>, Limit> {
    let usages = usages(draft, arithmetic, meter)?;
    let mut has_played = false;
    let mut most = (MAX_VALUES as f64 * meter.scale) as usize;
    loop {
        let start = arithmetic.start.iter().map(|it| Range::closed([it.clone()].into()));
        let refused = vec![Vec::new(); usages.len()];
        let mut finder = Finder {
            arithmetic,
            usages: &usages,
            ranges: start.collect(),
            refused,
            horizons: Vec::new(),
            most,
            meter,
        };
        finder.run()?;
        if finder.ranges.iter().any(Range::is_open) {
            if !std::mem::replace(&mut has_played, true)
                && let Some(played) = play::ranges(draft, arithmetic, meter)?
            {
                return Ok(played);
            }
            // A method's comparisons are grounded later, so what they tell apart is not known.
            finder.saturate(draft.source.network.conditions().all(|it| it.fluents().is_empty()));
            for fluent in 0..usages.len() {
                finder.ranges[fluent].is_predictable = finder.is_predictable(fluent);
            }
        }
        if most <= MIN_VALUES
            || finder.calculations() as f64 <= MAX_CALCULATIONS as f64 * meter.scale
        {
            return Ok(finder.ranges);
        }
        most = finder.ranges.iter().map(Range::size).max().unwrap_or(0).min(most) / 2;
        most = most.max(MIN_VALUES);
    }
}

impl Finder<'_> {
    fn run(&mut self) -> Result<(), Limit> {
        let fluents = 0..self.usages.len();
        let mut stale = fluents.clone().collect_vec();
        for round in 0.. {
            self.horizons = vec![OnceCell::new(); fluents.len()];
            let mut has_grown = vec![false; fluents.len()];
            for &fluent in &stale {
                let was_open = self.ranges[fluent].is_open();
                self.refused[fluent].clear();
                let mut range = if round < MAX_ROUNDS {
                    self.close(fluent)?
                } else {
                    self.ranges[fluent].clone()
                };
                if round >= MAX_ROUNDS
                    || was_open
                    || self.usages[fluent].sources().any(|it| self.ranges[it].is_open())
                {
                    range.extent = self.open(fluent, false);
                }
                has_grown[fluent] = range != self.ranges[fluent];
                self.ranges[fluent] = range;
            }
            let is_stale = |&fluent: &FluentId| {
                let usage = &self.usages[fluent];
                !usage.steps.is_empty() && usage.partners().any(|it| it != fluent && has_grown[it])
            };
            stale = fluents.clone().filter(is_stale).collect();
            if stale.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn close(&mut self, fluent: FluentId) -> Result<Range, Limit> {
        let usage = &self.usages[fluent];
        let start = &self.arithmetic.start[fluent];
        if usage.steps.is_empty() {
            return Ok(self.ranges[fluent].clone());
        }
        let horizon = self.shared_horizon(fluent);
        // The extremes that are reached by a step that can be repeated. One-shot steps add to them.
        let mut extremes = start.clone().map(|it| [it.clone(), it]);
        loop {
            let before = extremes.clone();
            let mut resting: IndexSet<Value, FxBuildHasher> = IndexSet::from_iter([start.clone()]);
            let mut refused = Vec::new();
            let mut next = 0;
            let mut has_held_back = false;
            let mut made = Made::default();
            let steps_before = self.meter.steps.get();
            while let Some(value) = resting.get_index(next).cloned()
                && steps_before - self.meter.steps.get() < STEPS_PER_CALCULATION * MAX_CALCULATIONS
            {
                next += 1;
                if !self.may_hold(&usage.goes_on, fluent, &value)? {
                    continue;
                }
                for step in &usage.steps {
                    for result in self.results(step, fluent, &value, &mut made)? {
                        let Some(number) = result.as_ref().filter(|it| usage.bounds.allow(it))
                        else {
                            continue;
                        };
                        if !step.is_one_shot {
                            widen(&mut extremes, &value, number);
                        } else if extremes
                            .as_ref()
                            .is_some_and(|it| !usage.bounds.allow_one_shot(it, number))
                        {
                            has_held_back = true;
                            continue;
                        }
                        let is_near = resting.len() < MIN_VALUES || number.abs() <= horizon;
                        if is_near && resting.len() < self.most && is_tame(number) {
                            resting.insert(result);
                        } else if !resting.contains(&result) {
                            refused.push(result);
                        }
                    }
                }
            }
            if has_held_back && extremes != before && refused.is_empty() {
                continue;
            }
            let is_cut_short = next < resting.len();
            let mut range = Range::closed(made.passing.into_iter().chain(resting).collect());
            if is_cut_short || !refused.is_empty() {
                range.extent = self.open(fluent, false);
            }
            if !has_held_back && !is_cut_short {
                self.refused[fluent] = refused;
            }
            return Ok(range);
        }
    }

    /// What a step can make of a value.
    fn results(
        &self,
        step: &Step,
        fluent: FluentId,
        before: &Value,
        made: &mut Made,
    ) -> Result<Vec<Value>, Limit> {
        if !self.may_hold(&step.guard, fluent, before)? {
            return Ok(Vec::new());
        }
        let is_reset = step.changes.iter().all(|(.., id)| {
            let change = &self.arithmetic.changes[*id];
            change.operator.is_none() && !change.operand.fluents().contains(&&fluent)
        });
        // The `latest` are those that are not yet among the passing ones.
        let mut values = BTreeSet::from([before.clone()]);
        let mut latest = vec![before.clone()];
        for (position, (when, unless, id)) in step.changes.iter().enumerate() {
            let change = &self.arithmetic.changes[*id];
            let read = change.operand.fluents();
            if !self.may_hold(when, fluent, before)?
                || (is_reset && !read.is_empty() && !made.resets.insert(*id))
            {
                continue;
            }
            let mut changed = Vec::new();
            for others in self.combinations(read, fluent) {
                let inputs =
                    if change.operator.is_some() { Vec::from_iter(&values) } else { vec![&None] };
                self.meter.steps(STEPS_PER_CALCULATION * inputs.len())?;
                let results = inputs
                    .into_iter()
                    .map(|it| change.apply(it.clone(), &look_up(&others, before)));
                changed.extend(results.filter(Option::is_some));
            }
            if position > 0 {
                made.passing.extend(latest.drain(..));
            }
            if !self.may_hold(unless, fluent, before)? {
                values.clear();
                latest.clear();
            }
            values.extend(changed.iter().cloned());
            latest.extend(changed);
        }
        Ok(values.into_iter().collect())
    }

    /// Each way to give values to the `fluents`, other than one.
    pub(super) fn combinations(
        &self,
        fluents: Vec<&FluentId>,
        except: FluentId,
    ) -> impl Iterator<Item = Vec<(FluentId, &Value)>> {
        let others = fluents.into_iter().copied().filter(move |&it| it != except).unique();
        others
            .map(|it| self.ranges[it].values.iter().map(move |value| (it, value)))
            .multi_cartesian_product()
    }

    /// Whether the other fluents of a comparison are known, and few enough to try.
    pub(super) fn is_decidable(&self, test: &Comparison<FluentId>, fluent: FluentId) -> bool {
        let others = || test.fluents().filter(|&&it| it != fluent).map(|&it| &self.ranges[it]);
        others().all(|it| !it.is_open())
            && others().map(Range::size).fold(1, usize::saturating_mul) <= MAX_COMBINATIONS
    }

    fn may_hold(&self, formula: &Formula, fluent: FluentId, value: &Value) -> Result<bool, Limit> {
        self.meter.steps(1 + STEPS_PER_CALCULATION * formula.size())?;
        Ok(formula.evaluate(&|literal: Literal| match self.arithmetic.test(literal.variable()) {
            Some(test) if self.is_decidable(test, fluent) => self
                .combinations(test.fluents().collect(), fluent)
                .any(|others| test.holds(&look_up(&others, value)) == literal.is_true()),
            _ => true,
        }))
    }

    /// How many it will take to tabulate the assignments.
    fn calculations(&self) -> usize {
        let cost = |change: &Assignment<FluentId>| {
            let result = change.result();
            let sizes = result.fluents().into_iter().unique().map(|&it| self.ranges[it].size());
            sizes.fold(1, usize::saturating_mul)
        };
        self.arithmetic.changes.iter().map(cost).fold(0, usize::saturating_add)
    }
}

/// The value of a fluent that is among the `others`, or else `own`.
pub(super) fn look_up<'a>(
    others: &'a [(FluentId, &Value)],
    own: &'a Value,
) -> impl Fn(&FluentId) -> Value {
    move |fluent| others.iter().find(|(it, _)| it == fluent).map_or(own, |(_, value)| value).clone()
}

/// Takes in the result of a step, on the side towards which it went.
fn widen(extremes: &mut Option<[Number; 2]>, from: &Value, to: &Number) {
    let [lowest, highest] = extremes.get_or_insert_with(|| [to.clone(), to.clone()]);
    if to < lowest && from.as_ref().is_none_or(|from| to < from) {
        lowest.clone_from(to);
    }
    if to > highest && from.as_ref().is_none_or(|from| to > from) {
        highest.clone_from(to);
    }
}
