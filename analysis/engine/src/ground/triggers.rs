//! Folds the triggers into the actions, so that every engine sees only settled states.
//!
//! An action's effects say, for each atom, when it is added and when it is deleted. That gives the
//! atom's value afterwards as a formula over the state before. Putting those formulas into a trigger's
//! condition tells when it will fire, and its effects join the action's under that condition.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{AtomId, Limit, Meter};
use crate::task::{Action, Condition, Effect, Fact, Formula, Literal, Rules};

/// When an atom is deleted, and when it is added, which wins.
type Fate = [Formula; 2];

/// The effects of a trigger, each with its whole condition.
type Trigger = Vec<(Formula, Fact)>;

pub(super) fn fold(rules: &mut Rules, triggers: &[Action], meter: &Meter<'_>) -> Result<(), Limit> {
    let definitions = rules
        .axioms
        .iter()
        .map(|axiom| (axiom.variable, &axiom.condition))
        .into_group_map()
        .into_iter()
        .collect();
    let triggers: Vec<Trigger> =
        triggers.iter().map(|it| prepare(it, &definitions, meter)).try_collect()?;
    let mut watchers: FxHashMap<AtomId, Vec<usize>> = FxHashMap::default();
    for (index, trigger) in triggers.iter().enumerate() {
        for (condition, effect) in trigger {
            let mut watch =
                |literal: Literal| watchers.entry(literal.variable()).or_default().push(index);
            condition.visit(&mut watch);
            watch((*effect).into());
        }
    }
    let watching = |atom: AtomId| watchers.get(&atom).into_iter().flatten().copied();

    for action in &mut rules.actions {
        // The state before is settled, so only what the action disturbs can fire.
        let mut pending: BTreeSet<usize> =
            action.effects.iter().flat_map(|it| watching(it.fact.variable())).collect();
        if pending.is_empty() {
            continue;
        }
        meter.schema.set(Some(action.schema));
        let mut fates = BTreeMap::new();
        compose(&mut fates, action.effects.iter().map(|it| (it.condition(), it.fact)).collect());
        while let Some(index) = pending.pop_first() {
            let regressed = triggers[index]
                .iter()
                .map(|(condition, fact)| (regress(condition, &fates, &action.precondition), *fact));
            let fired =
                regressed.filter(|(condition, _)| !condition.is_constant(false)).collect_vec();
            meter.store(fired.iter().map(|(condition, _)| 4 + 2 * condition.size()).sum())?;
            pending.extend(
                fired
                    .iter()
                    .flat_map(|(_, fact)| watching(fact.variable()))
                    .filter(|&later| later > index),
            );
            compose(&mut fates, fired);
        }
        let effects = fates.into_iter().flat_map(|(atom, fate)| {
            [false, true]
                .into_iter()
                .zip(fate)
                .map(move |(holds, when)| (Fact::boolean(atom, holds), when))
        });
        action.effects = effects
            .flat_map(|(fact, when)| {
                cases(when).into_iter().filter_map(move |it| Effect::new(fact, it))
            })
            .collect();
    }
    Ok(())
}

/// Mutex groups are proved from plain conjunctions.
fn cases(formula: Formula) -> Vec<Formula> {
    if let Formula::Any(cases) = formula { cases } else { vec![formula] }
}

fn prepare(
    trigger: &Action,
    definitions: &FxHashMap<AtomId, Vec<&Condition>>,
    meter: &Meter<'_>,
) -> Result<Trigger, Limit> {
    let mut context = trigger.precondition.clone();
    // "If it is not so, make it so" is just "make it so".
    if let [Effect { fact, when: None }] = trigger.effects[..] {
        context.facts.retain(|it| *it != Fact::boolean(fact.variable(), !fact.is_true()));
    }
    let effects = trigger.effects.iter().map(|it| {
        (
            without_derived(
                &Formula::all([context.to_formula(), it.condition()]),
                definitions,
                meter,
            ),
            it.fact,
        )
    });
    let effects = effects.collect();
    meter.store(1).map(|()| effects)
}

/// The linker has seen to it that none of them is recursive.
fn without_derived(
    formula: &Formula,
    definitions: &FxHashMap<AtomId, Vec<&Condition>>,
    meter: &Meter<'_>,
) -> Formula {
    formula.rewritten(&|fact| match definitions
        .get(&fact.variable())
        .filter(|_| meter.store(4).is_ok())
    {
        Some(ways) => {
            let holds = Formula::any(
                ways.iter().map(|it| without_derived(&it.to_formula(), definitions, meter)),
            );
            if fact.is_true() { holds } else { holds.negated() }
        }
        None => Formula::Literal(fact),
    })
}

/// What must hold before the action for `formula` to hold after it.
fn regress(formula: &Formula, fates: &BTreeMap<AtomId, Fate>, precondition: &Condition) -> Formula {
    formula.rewritten(&|fact| {
        let atom = Fact::boolean(fact.variable(), true);
        let before = precondition
            .value_of(atom.variable)
            .map_or(Formula::is(atom), |it| Formula::constant(it == atom.value));
        let after = match fates.get(&fact.variable()) {
            Some([deleted, added]) => {
                Formula::any([added.clone(), Formula::all([before, deleted.negated()])])
            }
            None => before,
        };
        if fact.is_true() { after } else { after.negated() }
    })
}

/// Adds effects that happen together, after those so far.
fn compose(fates: &mut BTreeMap<AtomId, Fate>, mut effects: Vec<(Formula, Fact)>) {
    effects.sort_by_key(|(_, fact)| fact.is_true());
    for (when, fact) in effects {
        let [deleted, added] =
            fates.entry(fact.variable()).or_insert([Formula::FALSE, Formula::FALSE]);
        let take = |formula: &mut Formula| std::mem::replace(formula, Formula::FALSE);
        if fact.is_true() {
            *added = Formula::any([take(added), when]);
        } else {
            *added = Formula::all([take(added), when.negated()]);
            *deleted = Formula::any([take(deleted), when]);
        }
    }
}
