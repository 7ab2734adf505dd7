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
            .map(|it| it.shift().filter(|_| it.operator.is_some() || self.updates.len() == 1))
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
        let bound = |sign: i32| {
            let mut weights = Weights {
                draft,
                arithmetic,
                fluent,
                sign: Number::from(sign),
                of_facts: FxHashMap::default(),
            };
            weights.guess(writers);
            Ok(weights.least(writers, meter)?.map(|it| it * weights.sign))
        };
        Ok(Self { lowest: bound(1)?, highest: bound(-1)?, ..Self::default() })
    }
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
    /// A fact that is entered as the fluent rises, and left as it falls, weighs the least such fall.
    fn guess(&mut self, writers: &[Writer<'_>]) {
        let (mut entered, mut disproved) = (FxHashSet::default(), FxHashSet::default());
        for writer in writers {
            for (update, shift) in
                writer.updates.iter().zip(writer.shifts(self.arithmetic).unwrap_or_default())
            {
                let shift = shift * &self.sign;
                for effect in writer.effects_with(update) {
                    if shift.is_positive() {
                        entered.insert(effect.fact);
                    } else if let Some(left) =
                        left_by(writer.action, update.when.as_deref(), effect)
                    {
                        let weight = self.of_facts.entry(left).or_insert(-&shift);
                        *weight = (-&shift).min(weight.clone());
                    }
                    if shift.is_negative() && update.when.is_none() {
                        disproved.insert(effect.fact);
                    }
                }
            }
        }
        self.of_facts.retain(|fact, _| entered.contains(fact) && !disproved.contains(fact));
    }

    fn of(&self, fact: Fact) -> Number {
        self.of_facts.get(&fact).cloned().unwrap_or_default()
    }

    /// The least that the fluent times the sign can be, if the claim holds.
    fn least(&self, writers: &[Writer<'_>], meter: &Meter<'_>) -> Result<Option<Number>, Limit> {
        let Some(start) =
            self.arithmetic.start[self.fluent].as_ref().filter(|_| !self.of_facts.is_empty())
        else {
            return Ok(None);
        };
        let state = self.draft.initial_state();
        let held = self.of_facts.iter().filter(|(fact, _)| self.draft.has(&state, **fact));
        let mut least = start * &self.sign - sum(held.map(|(_, weight)| weight.clone()));
        for writer in writers.iter().filter(|it| it.shifts(self.arithmetic).is_none()) {
            // After a reset, everything may be held.
            let ([update], total) = (&writer.updates[..], sum(self.of_facts.values().cloned()))
            else {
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
        for when in conditions.unique() {
            meter.steps(20 * (effects.len() + updates.len()))?;
            let own = updates.iter().filter(|it| it.when == *when);
            let shifts = own.map(|it| self.arithmetic.change(it).shift().unwrap_or_default());
            let mut slack = sum(shifts) * &self.sign;
            for variable in effects.iter().map(|it| it.fact.variable).unique() {
                let writes =
                    effects.iter().filter(|it| it.fact.variable == variable).copied().collect_vec();
                slack -= self.greatest_gain(action, when.as_deref(), &writes);
            }
            if slack.is_negative() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the `writes` of one variable add to the weights, as charged to those under `when`. Only
    /// a condition that says which fact is left is credited with it.
    fn greatest_gain(
        &self,
        action: &Action,
        when: Option<&Condition>,
        writes: &[&Effect],
    ) -> Number {
        let own = writes.iter().filter(|it| it.when.as_deref() == when);
        let gain = own.map(|it| self.of(it.fact)).max().unwrap_or_default();
        let is_sure = |effect: &&&Effect| effect.when.is_none() || effect.when.as_deref() == when;
        let left = writes.iter().filter(is_sure).find_map(|it| left_by(action, when, it));
        let is_credited = left.is_some_and(|left| {
            // Two conditions that could both hold must not both be credited.
            let claims =
                |other: &Option<Box<Condition>>| other.as_ref().is_some_and(|it| it.requires(left));
            let conditions = action
                .effects
                .iter()
                .map(|it| &it.when)
                .chain(action.updates.iter().map(|it| &it.when));
            match action.precondition.requires(left) {
                true => when.is_none() || writes.iter().all(|it| it.when.as_deref() == when),
                false => conditions.filter(|it| claims(it)).all(|it| it.as_deref() == when),
            }
        });
        gain - left.filter(|_| is_credited).map_or(Number::ZERO, |it| self.of(it))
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
