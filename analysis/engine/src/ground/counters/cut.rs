//! Where the range of a fluent with no end is cut, and what is known of the values past the cut.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use aem_semantics::numbers::{Assignment, Number};
use dashu_int::ops::Gcd;
use itertools::Itertools;
use num_traits::Signed;

use super::STEPS_PER_CALCULATION;
use super::ranges::{Finder, look_up};
use crate::ground::arithmetic::FluentId;
use crate::task::counter::Extent;

impl Finder<'_> {
    /// The values at which the comparisons with a fluent change, and whether those are all.
    fn thresholds(&self, fluent: FluentId) -> (Vec<Number>, bool) {
        let mut thresholds = Vec::new();
        let mut are_all = true;
        for test in &self.usages[fluent].tests {
            if !self.is_decidable(test, fluent) {
                are_all = false;
                continue;
            }
            for others in self.combinations(test.fluents().collect(), fluent) {
                if self.meter.steps(4 * STEPS_PER_CALCULATION).is_err() {
                    return (thresholds, false);
                }
                match test.difference().as_line(&fluent, &look_up(&others, &None)) {
                    Some([slope, offset]) if !slope.is_zero() => thresholds.push(-offset / slope),
                    line => are_all &= line.is_some(),
                }
            }
        }
        (thresholds, are_all)
    }

    /// How far from zero a fluent's values are worth following.
    fn horizon(&self, fluent: FluentId) -> Number {
        let usage = &self.usages[fluent];
        let amounts = usage.changes.iter().filter_map(|it| it.operand.evaluate(&|_| None));
        let landmarks = itertools::chain!(
            self.thresholds(fluent).0,
            self.arithmetic.start[fluent].clone(),
            amounts
        );
        let farthest = landmarks.map(|it| it.abs()).max().unwrap_or_default();
        usage.bounds.reach().max(&farthest + &farthest)
    }

    /// A fluent that is copied from another, or compared with it, must go as far.
    pub(super) fn shared_horizon(&self, fluent: FluentId) -> Number {
        let fluents = self.usages[fluent].partners().chain([fluent]).unique();
        fluents
            .map(|it| self.horizons[it].get_or_init(|| self.horizon(it)))
            .max()
            .cloned()
            .unwrap_or_default()
    }

    pub(super) fn open(&self, fluent: FluentId, only_rises: bool) -> Extent {
        Extent::Open { spacing: self.spacing(fluent), only_rises }
    }

    /// The least distance between two values, where a fluent is only ever shifted or reset.
    fn spacing(&self, fluent: FluentId) -> Option<Number> {
        let start = self.arithmetic.start[fluent].as_ref()?;
        let mut spacing = Number::ZERO;
        for change in &self.usages[fluent].changes {
            let distance = change.shift().or_else(|| Some(change.constant()? - start))?;
            if !distance.is_zero() {
                let left = spacing.numerator() * distance.denominator();
                let right = distance.numerator() * spacing.denominator();
                let denominator = spacing.denominator() * distance.denominator();
                spacing = Number::from_parts(left.gcd(right).into(), denominator);
            }
        }
        Some(spacing)
    }

    /// Marks the open ranges of the fluents that cannot come back once they are past the cut, and
    /// closes those for which nothing changes from there on.
    pub(super) fn saturate(&mut self, are_all_tests_known: bool) {
        let sources: BTreeSet<FluentId> = (self.usages.iter().enumerate())
            .flat_map(|(fluent, usage)| usage.sources().filter(move |&it| it != fluent))
            .collect();
        for (fluent, way) in
            (0..self.usages.len()).cartesian_product([Ordering::Greater, Ordering::Less])
        {
            let refused = self.refused[fluent].iter().flatten();
            let nearest = if way.is_gt() { refused.min() } else { refused.max() };
            let Some(cut) = nearest.cloned() else { continue };
            let is_before_cut = |number: &Number| cut.cmp(number) == way;
            let keeps_its_way = |change: &&Assignment<FluentId>| match change.shift() {
                Some(shift) => shift.cmp(&Number::ZERO) != way.reverse(),
                None => change.constant().is_some_and(|it| is_before_cut(&it)),
            };
            if !self.usages[fluent].changes.iter().all(keeps_its_way)
                || self.arithmetic.start[fluent].is_none()
            {
                continue;
            }
            let (thresholds, are_all) = self.thresholds(fluent);
            let are_alike = are_all_tests_known
                && are_all
                && !sources.contains(&fluent)
                && thresholds.iter().all(is_before_cut);
            let extent = match way {
                Ordering::Greater if are_alike => Extent::SaturatesAbove,
                Ordering::Greater => self.open(fluent, true),
                _ if are_alike => Extent::SaturatesBelow,
                _ => continue,
            };
            let range = &mut self.ranges[fluent];
            range.values.retain(|it| it.as_ref().is_some_and(is_before_cut));
            if are_alike {
                range.values.insert(if way.is_gt() { range.values.len() } else { 0 }, Some(cut));
            }
            range.extent = extent;
            self.refused[fluent].clear();
        }
    }

    pub(super) fn is_predictable(&self, fluent: FluentId) -> bool {
        let range = &self.ranges[fluent];
        let (thresholds, are_all) = self.thresholds(fluent);
        let mut changes = self.usages[fluent].changes.iter();
        !range.is_open()
            || are_all
                && thresholds.into_iter().all(|it| range.values.last() > Some(&Some(it)))
                && changes.all(|it| it.shift().or(it.constant()).is_some())
    }
}
