//! Sets of states that give each variable some values, whatever the others have.
//!
//! A counter has an interval. A formula *may* hold in a region if each literal that it needs does in
//! some state, and *must* hold if its negation may not.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Task;
use crate::diagnose::Cube;
use crate::task::counter::Table;
use crate::task::{Action, Condition, Fact, Formula, Literal, Update};

/// The values of a counter from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) low: usize,
    pub(super) high: usize,
}

impl Span {
    pub(super) fn point(value: usize) -> Self {
        Self { low: value, high: value }
    }

    #[must_use]
    pub(super) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn within(self, run: Range<usize>) -> Option<Self> {
        let (low, high) = (self.low.max(run.start), self.high.min(run.end - 1));
        (low <= high).then_some(Self { low, high })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    /// By their indices, up to the first counter's.
    pub(super) facts: FixedBitSet,
    pub(super) spans: SmallVec<[Span; 4]>,
}

impl Region {
    /// Grows to hold the other's states too.
    pub(super) fn include(&mut self, other: &Self) {
        self.facts.union_with(&other.facts);
        for (own, other) in self.spans.iter_mut().zip(&other.spans) {
            *own = own.hull(*other);
        }
    }
}

/// The operations on the regions of one task.
pub(crate) struct Regions<'t> {
    pub(super) task: &'t Task,
    pub(super) first_counter: usize,
    /// By counter and table: the values whose result is less than that of the value before.
    descents: FxHashMap<(usize, usize), Vec<usize>>,
}

impl<'t> Regions<'t> {
    pub(crate) fn new(task: &'t Task) -> Self {
        let first_counter = task.variables.partition_point(|it| it.counter.is_none());
        let mut descents = FxHashMap::default();
        for variable in first_counter..task.variables.len() {
            let tables = task.counter(variable).into_iter().flat_map(|it| &it.tables);
            for (index, table) in
                tables.enumerate().filter(|it| !matches!(it.1, Table::Constant(_)))
            {
                let values = 1..task.variables[variable].size();
                descents.insert(
                    (variable, index),
                    values.filter(|&it| table.of(it) < table.of(it - 1)).collect(),
                );
            }
        }
        Self { task, first_counter, descents }
    }

    pub(super) fn fact_count(&self) -> usize {
        self.first_counter.checked_sub(1).map_or(0, |last| self.task.fact_range(last).end)
    }

    pub(super) fn counters(&self) -> Range<usize> {
        self.first_counter..self.task.variables.len()
    }

    pub(crate) fn of_state(&self, state: &[u64]) -> Region {
        let task = self.task;
        let mut facts = FixedBitSet::with_capacity(self.fact_count());
        facts.extend((0..self.first_counter).map(|it| task.fact_index(task.fact_of(state, it))));
        let span = |it: usize| self.settled(it, Span::point(task.fact_of(state, it).value()));
        Region { facts, spans: self.counters().map(span).collect() }
    }

    pub(super) fn span(&self, region: &Region, counter: usize) -> Span {
        region.spans[counter - self.first_counter]
    }

    pub(super) fn set_span(&self, region: &mut Region, counter: usize, span: Span) {
        region.spans[counter - self.first_counter] = self.settled(counter, span);
    }

    /// With all that a fluent may be once it has left its range.
    pub(super) fn settled(&self, counter: usize, span: Span) -> Span {
        match self.task.counter(counter) {
            Some(it) if it.beyond() == Some(span.high) => {
                span.hull(Span::point(it.lowest_after_beyond()))
            }
            _ => span,
        }
    }

    /// Gives a variable every value.
    pub(super) fn free(&self, region: &mut Region, variable: usize) {
        if variable < self.first_counter {
            region.facts.insert_range(self.task.fact_range(variable));
        } else {
            self.set_span(
                region,
                variable,
                Span { low: 0, high: self.task.variables[variable].size() - 1 },
            );
        }
    }

    pub(crate) fn to_cube(&self, region: &Region) -> Cube {
        let constraint = |variable: usize| {
            let mut values = FixedBitSet::with_capacity(self.task.variables[variable].size());
            values.extend(
                self.task
                    .values(variable)
                    .filter(|&it| self.may(region, it.into()))
                    .map(Fact::value),
            );
            (variable, values)
        };
        Cube(
            self.task
                .basic_variables()
                .map(constraint)
                .filter(|(_, values)| !values.is_full())
                .collect(),
        )
    }

    pub(super) fn lies_within(&self, region: &Region, cube: &Cube) -> bool {
        cube.0.iter().all(|(variable, values)| {
            if *variable >= self.first_counter {
                let span = self.span(region, *variable);
                return values.contains_all_in_range(span.low..span.high + 1);
            }
            let first = self.task.fact_range(*variable).start;
            values.zeroes().all(|value| !region.facts[first + value])
        })
    }

    #[inline]
    pub(super) fn may(&self, region: &Region, literal: Literal) -> bool {
        let variable = literal.variable();
        let run = literal.run();
        if variable >= self.first_counter {
            let span = self.span(region, variable);
            return if literal.is_negated() {
                span.low < run.start || span.high >= run.end
            } else {
                span.low < run.end && span.high >= run.start
            };
        }
        let all = self.task.fact_range(variable);
        let named = all.start + run.start;
        if !literal.is_negated() {
            return region.facts[named];
        }
        !region.facts[named] || region.facts.count_ones(all) > 1
    }

    #[inline]
    pub(super) fn may_satisfy(&self, region: &Region, condition: &Condition) -> bool {
        condition.evaluate(&|literal| self.may(region, literal))
    }

    pub(crate) fn must_satisfy(&self, region: &Region, condition: &Condition) -> bool {
        condition.evaluate(&|literal| !self.may(region, literal.negated()))
    }

    pub(crate) fn may_hold(&self, region: &Region, formula: &Formula) -> bool {
        formula.evaluate(&|literal| self.may(region, literal))
    }

    /// Works out the derived variables from the others.
    pub(crate) fn derive(&self, region: &mut Region) {
        let index =
            |variable: usize, holds: bool| self.task.fact_index(Fact::boolean(variable, holds));
        for stratum in self.task.strata() {
            for axiom in stratum.axioms {
                region.facts.remove(index(axiom.variable, true));
                region.facts.insert(index(axiom.variable, false));
            }
            let mut may_grow = true;
            while may_grow {
                may_grow = false;
                for axiom in stratum.axioms {
                    let [is_true, is_false] = [true, false].map(|it| index(axiom.variable, it));
                    if !region.facts[is_false] || !self.may_satisfy(region, &axiom.condition) {
                        continue;
                    }
                    let must = self.must_satisfy(region, &axiom.condition);
                    may_grow |= stratum.is_recursive && (must || !region.facts[is_true]);
                    region.facts.insert(is_true);
                    region.facts.set(is_false, !must);
                }
            }
        }
    }

    /// Keeps what the literals of a condition allow. The condition must be one that may hold.
    pub(super) fn narrow(&self, region: &mut Region, condition: &Condition) {
        for literal in condition.literals() {
            let variable = literal.variable();
            if variable >= self.first_counter {
                self.set_span(
                    region,
                    variable,
                    self.narrowed(self.span(region, variable), literal),
                );
                continue;
            }
            let all = self.task.fact_range(variable);
            let named = all.start + literal.run().start;
            if !literal.is_negated() {
                region.facts.remove_range(all);
            }
            region.facts.set(named, !literal.is_negated());
        }
    }

    /// A fluent that may be beyond its range still may, whatever it is compared with.
    fn narrowed(&self, span: Span, literal: Literal) -> Span {
        let kept = self.task.runs_of(literal).filter_map(|run| span.within(run));
        let beyond = self.task.counter(literal.variable()).and_then(|it| it.beyond());
        let beyond = beyond.filter(|&it| it == span.high).map(Span::point);
        self.settled(literal.variable(), kept.chain(beyond).reduce(Span::hull).unwrap_or(span))
    }

    fn narrowed_by(&self, mut span: Span, counter: usize, condition: &Condition) -> Span {
        for literal in condition.literals().filter(|it| it.variable() == counter) {
            span = self.narrowed(span, literal);
        }
        span
    }

    fn image(&self, update: &Update, span: Span) -> Span {
        let table = self.task.table(update);
        let mut image = Span::point(table.of(span.low)).hull(Span::point(table.of(span.high)));
        let descents =
            self.descents.get(&(update.variable, update.table)).map_or(&[][..], Vec::as_slice);
        let inside = descents[descents.partition_point(|&it| it <= span.low)..].iter();
        for &value in inside.take_while(|&&it| it <= span.high) {
            image = image.hull(Span { low: table.of(value), high: table.of(value - 1) });
        }
        self.settled(update.variable, image)
    }

    /// What an action can make of a counter.
    pub(super) fn span_after(&self, region: &Region, action: &Action, counter: usize) -> Span {
        let before = self.narrowed_by(self.span(region, counter), counter, &action.precondition);
        let mut so_far = before;
        let mut is_untouched = true;
        for update in action.updates.iter().filter(|it| it.variable == counter) {
            let when = update.when.as_deref();
            if when.is_some_and(|when| !self.may_satisfy(region, when)) {
                continue;
            }
            let input = match self.task.table(update) {
                Table::Adjusting(_) if !is_untouched => so_far,
                _ => when.map_or(before, |when| self.narrowed_by(before, counter, when)),
            };
            let image = self.image(update, input);
            so_far = if when.is_none_or(|it| self.must_satisfy(region, it)) {
                image
            } else {
                so_far.hull(image)
            };
            is_untouched = false;
        }
        so_far
    }

    /// Where an action that may be applicable leads. Its derived variables are left to work out, and
    /// so are the `ignored` counters.
    pub(crate) fn after(&self, region: &Region, action: &Action, ignored: &[usize]) -> Region {
        let task = self.task;
        let mut after = region.clone();
        self.narrow(&mut after, &action.precondition);
        for effect in &action.effects {
            // "If it is here, it goes there" leaves it anywhere but here.
            let own = effect
                .when
                .as_ref()
                .and_then(|when| Some((when, when.value_of(effect.fact.variable)?)));
            let Some((when, value)) = own else { continue };
            let is_sure = |it: Literal| {
                it.variable() == effect.fact.variable() || !self.may(region, it.negated())
            };
            if when.rest.is_empty() && when.evaluate(&is_sure) {
                after.facts.remove(task.fact_index(Fact { value, ..effect.fact }));
            }
        }
        for effect in &action.effects {
            let when = effect.when.as_deref();
            if when.is_some_and(|when| !self.may_satisfy(region, when)) {
                continue;
            }
            if when.is_none_or(|when| self.must_satisfy(region, when)) {
                after.facts.remove_range(task.fact_range(effect.fact.variable()));
            }
            after.facts.insert(task.fact_index(effect.fact));
        }
        for counter in action.updated().filter(|it| !ignored.contains(it)) {
            self.set_span(&mut after, counter, self.span_after(region, action, counter));
        }
        after
    }
}
