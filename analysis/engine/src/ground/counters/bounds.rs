//! Bounds on a fluent that its comparisons do not show.
//!
//! A chest gives its coins once, so all chests together give no more than their sum. A load falls
//! only when something is put down, so it stays above the weight of what is held. The weights are
//! guessed from the actions that change the fluent, and then checked against every action.

use aem_semantics::numbers::Number;
use itertools::Itertools;
use num_traits::Signed;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Task;
use crate::ground::arithmetic::{Arithmetic, FluentId};
use crate::ground::{Limit, Meter};
use crate::task::{Action, Components, Condition, Effect, Fact, Update};

/// An action, with its updates of one fluent.
pub(super) struct Writer<'t> {
    pub(super) action: &'t Action,
    pub(super) updates: Vec<&'t Update>,
}

impl Writer<'_> {
    /// What each update adds, if they all add a number.
    fn shifts(&self, arithmetic: &Arithmetic) -> Option<Vec<Number>> {
        let changes = self.updates.iter().map(|it| arithmetic.change(it));
        // An `assign` undoes the updates before it.
        changes
            .map(
                |it| {
                    if it.operator.is_some() || self.updates.len() == 1 { it.shift() } else { None }
                },
            )
            .collect()
    }

    /// The effects that happen whenever `update` does.
    fn effects_with(&self, update: &Update) -> impl Iterator<Item = &Effect> {
        self.action.effects.iter().filter(|it| it.when.is_none() || it.when == update.when)
    }
}

#[derive(Default)]
pub(super) struct Bounds {
    lowest: Option<Number>,
    highest: Option<Number>,
    /// What all the one-shot actions together can take away, and can add.
    one_shot_loss: Number,
    one_shot_gain: Number,
}

impl Bounds {
    pub(super) fn allow(&self, value: &Number) -> bool {
        self.lowest.as_ref().is_none_or(|it| it <= value)
            && self.highest.as_ref().is_none_or(|it| value <= it)
    }

    /// Given the extremes that the other actions lead to.
    pub(super) fn allow_one_shot(&self, [lowest, highest]: &[Number; 2], value: &Number) -> bool {
        lowest - &self.one_shot_loss <= *value && *value <= highest + &self.one_shot_gain
    }

    /// How far from zero the bounds lie.
    pub(super) fn reach(&self) -> Number {
        let known = self.lowest.iter().chain(&self.highest).map(Number::abs).max();
        known.unwrap_or_default() + &self.one_shot_loss + &self.one_shot_gain
    }

    /// Says which of the `writers` are one-shot: each update goes with an effect that cannot be undone.
    pub(super) fn count_one_shots(
        &mut self,
        draft: &Task,
        arithmetic: &Arithmetic,
        components: &Components,
        writers: &[Writer<'_>],
    ) -> Vec<bool> {
        // A component is left only once, by whichever action does it.
        let mut by_component: FxHashMap<usize, [Number; 2]> = FxHashMap::default();
        let mut are_one_shot = Vec::new();
        for writer in writers {
            let left = writer.updates.iter().map(|update| {
                writer
                    .effects_with(update)
                    .find_map(|it| components.left_by(draft, writer.action, it))
            });
            let shots = left.collect::<Option<Vec<usize>>>().zip(writer.shifts(arithmetic));
            are_one_shot.push(shots.is_some());
            let Some((left, shifts)) = shots else { continue };
            for (component, shifts) in left.into_iter().zip(shifts).into_group_map() {
                let (losses, gains): (Vec<_>, Vec<_>) =
                    shifts.into_iter().partition(Number::is_negative);
                let [loss, gain] = by_component.entry(component).or_default();
                *loss = (-sum(losses)).max(loss.clone());
                *gain = sum(gains).max(gain.clone());
            }
        }
        for [loss, gain] in by_component.into_values() {
            self.one_shot_loss += loss;
            self.one_shot_gain += gain;
        }
        are_one_shot
    }

    pub(super) fn of_weights(
        draft: &Task,
        arithmetic: &Arithmetic,
        fluent: FluentId,
        writers: &[Writer<'_>],
        meter: &Meter<'_>,
    ) -> Result<Self, Limit> {
        let bound = |sign: Number| {
            // Selling a thing back raises a purse only as far as buying it lowered it.
            for of_facts in [
                guess(arithmetic, writers, &sign),
                complement(draft, guess(arithmetic, writers, &-&sign)),
            ] {
                let weights = Weights { draft, arithmetic, fluent, sign: sign.clone(), of_facts };
                if let Some(least) = weights.least(writers, meter)? {
                    return Ok(Some(least * sign));
                }
            }
            Ok(None)
        };
        Ok(Self {
            lowest: bound(Number::ONE)?,
            highest: bound(Number::NEG_ONE)?,
            ..Self::default()
        })
    }
}

/// A fact that is entered as the fluent rises, and left as it falls, weighs the least such fall.
fn guess(
    arithmetic: &Arithmetic,
    writers: &[Writer<'_>],
    sign: &Number,
) -> FxHashMap<Fact, Number> {
    let mut weights: FxHashMap<Fact, Number> = FxHashMap::default();
    let mut entered_rising = FxHashSet::default();
    let mut entered_falling = FxHashSet::default();
    for writer in writers {
        for (update, shift) in
            writer.updates.iter().zip(writer.shifts(arithmetic).unwrap_or_default())
        {
            let fall = -(shift * sign);
            for effect in writer.effects_with(update) {
                if fall.is_negative() {
                    entered_rising.insert(effect.fact);
                } else if let Some(left) = left_by(writer.action, update.when.as_deref(), effect) {
                    let weight = weights.entry(left).or_insert(fall.clone());
                    *weight = fall.clone().min(weight.clone());
                }
                if fall.is_positive() && update.when.is_none() {
                    entered_falling.insert(effect.fact);
                }
            }
        }
    }
    weights.retain(|fact, _| entered_rising.contains(fact) && !entered_falling.contains(fact));
    weights
}

/// The weights negated, and then raised within each variable until none is below zero.
fn complement(draft: &Task, weights: FxHashMap<Fact, Number>) -> FxHashMap<Fact, Number> {
    let mut complement = FxHashMap::default();
    for variable in weights.keys().map(|it| it.variable()).unique() {
        let weight = |fact: Fact| weights.get(&fact).cloned().unwrap_or_default();
        let greatest = draft.values(variable).map(weight).max().unwrap_or_default();
        complement.extend(draft.values(variable).map(|fact| (fact, &greatest - weight(fact))));
    }
    complement
}

/// A claim that the fluent, times `sign`, less the weights of the facts that hold, never falls.
struct Weights<'a> {
    draft: &'a Task,
    arithmetic: &'a Arithmetic,
    fluent: FluentId,
    sign: Number,
    of_facts: FxHashMap<Fact, Number>,
}

impl Weights<'_> {
    fn of(&self, fact: Fact) -> Number {
        self.of_facts.get(&fact).cloned().unwrap_or_default()
    }

    /// The most that the facts of one state weigh.
    fn heaviest(&self) -> Number {
        let by_variable =
            self.of_facts.iter().map(|(fact, weight)| (fact.variable, weight.clone()));
        sum(by_variable.into_grouping_map().max().into_values())
    }

    /// The least that the fluent times the sign can be, if the claim holds.
    fn least(&self, writers: &[Writer<'_>], meter: &Meter<'_>) -> Result<Option<Number>, Limit> {
        if self.of_facts.is_empty() {
            return Ok(None);
        }
        let Some(start) = &self.arithmetic.start[self.fluent] else {
            return Ok(None);
        };
        let state = self.draft.initial_state();
        let held = self.of_facts.iter().filter(|(fact, _)| self.draft.has(&state, **fact));
        let mut least = start * &self.sign - sum(held.map(|(_, weight)| weight.clone()));
        for writer in writers.iter().filter(|it| it.shifts(self.arithmetic).is_none()) {
            // After a reset, everything may be held.
            let ([update], total) = (&writer.updates[..], self.heaviest()) else {
                return Ok(None);
            };
            let Some(reset) = self.arithmetic.change(update).constant() else { return Ok(None) };
            least = least.min(reset * &self.sign - total);
        }
        let weighted: FxHashSet<u32> = self.of_facts.keys().map(|it| it.variable).collect();
        for action in self.draft.actions() {
            meter.steps(1 + action.effects.len())?;
            let effects = action.effects.iter().filter(|it| weighted.contains(&it.fact.variable));
            let updates = action.updates.iter().filter(|it| it.variable == self.fluent);
            if !self.is_kept_by(action, &effects.collect_vec(), &updates.collect_vec(), meter)? {
                return Ok(None);
            }
        }
        Ok(Some(least))
    }

    /// Whether each set of effects that happen together keeps the claim.
    fn is_kept_by(
        &self,
        action: &Action,
        effects: &[&Effect],
        updates: &[&Update],
        meter: &Meter<'_>,
    ) -> Result<bool, Limit> {
        let conditions = effects.iter().map(|it| &it.when).chain(updates.iter().map(|it| &it.when));
        let conditions = conditions.map(Option::as_deref).unique().collect_vec();
        for &when in &conditions {
            meter.steps(20 * (effects.len() + updates.len()))?;
            let own = updates.iter().filter(|it| it.when.as_deref() == when);
            let shifts = own.map(|it| self.arithmetic.change(it).shift().unwrap_or_default());
            let mut slack = sum(shifts) * &self.sign;
            for variable in effects.iter().map(|it| it.fact.variable).unique() {
                let writes =
                    effects.iter().filter(|it| it.fact.variable == variable).copied().collect_vec();
                slack -= self.greatest_gain(action, when, &conditions, &writes);
            }
            if slack.is_negative() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the `writes` of one variable add to the weights, as charged to those under `when`.
    fn greatest_gain(
        &self,
        action: &Action,
        when: Option<&Condition>,
        conditions: &[Option<&Condition>],
        writes: &[&Effect],
    ) -> Number {
        let is_own = |effect: &&Effect| effect.when.as_deref() == when;
        let gain = writes.iter().filter(|it| is_own(it)).map(|it| self.of(it.fact)).max();
        let Some(sure) = writes.iter().find(|it| it.when.is_none() || is_own(it)) else {
            return Number::ZERO;
        };
        // Of two conditions that could both hold, at most one is credited with the fact that is left.
        let credit = match left_by(action, when, sure) {
            Some(left) if action.precondition.requires(left) => {
                let is_alone = when.is_none() || writes.iter().all(is_own);
                if is_alone { self.of(left) } else { Number::ZERO }
            }
            Some(left) => {
                let claimants = conditions.iter().flatten().filter(|it| it.requires(left));
                if claimants.count() == 1 { self.of(left) } else { Number::ZERO }
            }
            None => Number::ZERO,
        };
        gain.unwrap_or_default() - credit
    }
}

fn sum(numbers: impl IntoIterator<Item = Number>) -> Number {
    numbers.into_iter().fold(Number::ZERO, |sum, it| sum + it)
}

/// The fact that an effect replaces, where `when` holds too.
fn left_by(action: &Action, when: Option<&Condition>, effect: &Effect) -> Option<Fact> {
    let variable = effect.fact.variable;
    let value =
        when.and_then(|it| it.value_of(variable)).or(action.precondition.value_of(variable))?;
    Some(Fact { variable, value })
}
