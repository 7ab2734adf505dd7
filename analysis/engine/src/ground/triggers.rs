//! Folds the triggers into the actions, so that every engine sees only settled states.
//!
//! An action's effects say, for each atom, when it is added and when it is deleted. That gives the
//! atom's value afterwards as a formula over the state before, and a fluent's as an expression.
//! Putting those into a trigger's condition tells when it will fire, and its effects join the
//! action's under that condition.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use aem_semantics::numbers::{Assignment, Comparison, Expression, Value};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arithmetic::{Arithmetic, FluentId};
use super::sharing::{Auxiliaries, Definitions};
use super::{Limit, Meter};
use crate::task::{
    Action, AtomId, Atoms, Condition, Effect, Fact, Formula, Literal, Rules, Update,
};

/// Each effect and update has its whole condition, with no derived atom in it but the `shared` ones.
#[derive(Default)]
struct Trigger {
    effects: Vec<(Formula, Fact)>,
    updates: Vec<Update>,
    /// With their bodies, lowest first.
    shared: Vec<(AtomId, Formula)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Atom(AtomId),
    Fluent(FluentId),
}

/// Also fires the triggers at the start.
pub(super) fn fold(
    rules: &mut Rules,
    triggers: &[Action],
    atoms: &mut Atoms,
    arithmetic: &mut Arithmetic,
    meter: &Meter<'_>,
) -> Result<(), Limit> {
    let mut definitions = Definitions::new(&rules.axioms);
    let triggers: Vec<Trigger> = triggers
        .iter()
        .map(|it| Trigger::new(it, &mut definitions, arithmetic, meter))
        .try_collect()?;
    let mut watchers: FxHashMap<Subject, Vec<usize>> = FxHashMap::default();
    for (index, trigger) in triggers.iter().enumerate() {
        if let Some(values) = trigger.fire(&mut atoms.initial, arithmetic) {
            arithmetic.start = values;
        }
        for subject in trigger.subjects(arithmetic) {
            watchers.entry(subject).or_default().push(index);
        }
    }
    let watching = |subject: Subject| watchers.get(&subject).into_iter().flatten().copied();

    let arithmetic = RefCell::new(arithmetic);
    let mut auxiliaries = Auxiliaries::default();
    for action in &mut rules.actions {
        // The state before is settled, so only what the action disturbs can fire.
        let disturbed = written(action.effects.iter().map(|it| it.fact), &action.updates);
        let mut pending: BTreeSet<usize> = disturbed.flat_map(watching).collect();
        if pending.is_empty() {
            continue;
        }
        meter.schema.set(Some(action.schema));
        let mut outcome = Outcome {
            precondition: &action.precondition,
            fates: BTreeMap::new(),
            derived: FxHashMap::default(),
            updates: std::mem::take(&mut action.updates),
            arithmetic: &arithmetic,
            meter,
        };
        outcome.add_effects(action.effects.iter().map(|it| (it.condition(), it.fact)).collect());
        while let Some(index) = pending.pop_first() {
            let Trigger { effects, updates, .. } =
                outcome.regress_trigger(&triggers[index], &mut auxiliaries)?;
            let disturbed = written(effects.iter().map(|(_, fact)| *fact), &updates);
            pending.extend(disturbed.flat_map(watching).filter(|&later| later > index));
            outcome.add_effects(effects);
            outcome.updates.extend(updates);
        }
        action.effects = outcome.effects();
        action.updates = outcome.updates;
    }
    auxiliaries.install(rules, atoms, arithmetic.into_inner());
    Ok(())
}

fn written(facts: impl Iterator<Item = Fact>, updates: &[Update]) -> impl Iterator<Item = Subject> {
    let atoms = facts.map(|fact| Subject::Atom(fact.variable()));
    atoms.chain(updates.iter().map(|it| Subject::Fluent(it.variable)))
}

impl Trigger {
    fn new(
        rule: &Action,
        definitions: &mut Definitions<'_>,
        arithmetic: &mut Arithmetic,
        meter: &Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut context = rule.precondition.clone();
        // "If it is not so, make it so" is just "make it so".
        if let ([Effect { fact, when: None }], []) = (&rule.effects[..], &rule.updates[..]) {
            context.facts.retain(|it| *it != Fact::boolean(fact.variable(), !fact.is_true()));
        }
        let mut context = vec![context.to_formula()];
        // A trigger that would calculate with no value does not fire, and stops nothing.
        for update in &rule.updates {
            let change = arithmetic.change(update);
            if arithmetic.may_be_undefined(change) {
                let is_defined = arithmetic.add_test(Comparison::is_defined(change.result()));
                context.push(Formula::any([update.condition().negated(), is_defined]));
            }
        }
        let context = Formula::all(context);
        let mut whole =
            |own: Formula| definitions.expand(&Formula::all([context.clone(), own]), meter);
        let mut trigger = Self::default();
        for effect in &rule.effects {
            trigger.effects.push((whole(effect.condition())?, effect.fact));
        }
        for update in &rule.updates {
            trigger.updates.extend(Update::new(
                update.variable,
                update.table,
                whole(update.condition())?,
            ));
        }
        let conditions = trigger.updates.iter().map(Update::condition).collect_vec();
        trigger.shared =
            definitions.shared_by(trigger.effects.iter().map(|it| &it.0).chain(&conditions));
        meter.store(trigger.shared.iter().map(|(_, body)| body.size()).sum())?;
        Ok(trigger)
    }

    /// What it reads, and what it writes, since undoing that gives it work too.
    fn subjects(&self, arithmetic: &Arithmetic) -> Vec<Subject> {
        let mut subjects = written(self.effects.iter().map(|it| it.1), &self.updates).collect_vec();
        let conditions = self.effects.iter().map(|(when, _)| when.clone());
        let conditions = conditions.chain(self.shared.iter().map(|(_, body)| body.clone()));
        for condition in conditions.chain(self.updates.iter().map(Update::condition)) {
            condition.visit(&mut |literal| match arithmetic.test(literal.variable()) {
                Some(test) => subjects.extend(test.fluents().map(|&it| Subject::Fluent(it))),
                None => subjects.push(Subject::Atom(literal.variable())),
            });
        }
        subjects
    }

    /// In the state of these `atoms` and the starting values. Gives the values after it.
    fn fire(&self, atoms: &mut FixedBitSet, arithmetic: &Arithmetic) -> Option<Vec<Value>> {
        let mut derived: FxHashMap<AtomId, bool> = FxHashMap::default();
        let holds_given = |derived: &FxHashMap<AtomId, bool>, literal: Literal| {
            let is_true = match arithmetic.test(literal.variable()) {
                Some(test) => test.holds(&|&it| arithmetic.start[it].clone()),
                None => {
                    derived.get(&literal.variable()).copied().unwrap_or(atoms[literal.variable()])
                }
            };
            is_true == literal.is_true()
        };
        for (atom, body) in &self.shared {
            derived.insert(*atom, body.evaluate(&|literal| holds_given(&derived, literal)));
        }
        let holds = |literal: Literal| holds_given(&derived, literal);
        let updates = self.updates.iter().filter(|it| it.condition().evaluate(&holds));
        let values = arithmetic.apply(updates, &arithmetic.start, |_, _| {});
        let fired = self.effects.iter().filter(|(when, _)| when.evaluate(&holds)).map(|it| it.1);
        for fact in fired.sorted_by_key(|fact| fact.is_true()) {
            atoms.set(fact.variable(), fact.is_true());
        }
        values
    }
}

/// What an action and the triggers so far do, in terms of the state before the action.
struct Outcome<'a, 'n> {
    precondition: &'a Condition,
    /// When an atom is deleted, and when it is added, which wins.
    fates: BTreeMap<AtomId, [Formula; 2]>,
    /// When each shared atom of the trigger in hand holds afterwards.
    derived: FxHashMap<AtomId, Formula>,
    updates: Vec<Update>,
    arithmetic: &'a RefCell<&'n mut Arithmetic>,
    /// It stays failed, so a step that cannot say so just stops growing.
    meter: &'a Meter<'a>,
}

/// Conditions that exclude each other, each with what an expression is where it holds.
type Cases = Vec<(Formula, Expression<FluentId>)>;

impl Outcome<'_, '_> {
    fn regress_trigger(
        &mut self,
        trigger: &Trigger,
        auxiliaries: &mut Auxiliaries,
    ) -> Result<Trigger, Limit> {
        self.derived.clear();
        for (atom, body) in &trigger.shared {
            let after = self.regress(body);
            self.meter.store(4 + after.size())?;
            if after != *body {
                self.derived.insert(*atom, auxiliaries.name(after));
            }
        }
        let mut fired = Trigger::default();
        for (when, fact) in &trigger.effects {
            let when = self.regress(when);
            if !when.is_constant(false) {
                self.meter.store(4 + 2 * when.size())?;
                fired.effects.push((when, *fact));
            }
        }
        for update in &trigger.updates {
            let when = self.regress(&update.condition());
            let change = self.arithmetic.borrow().change(update).clone();
            for (case, operand) in self.regress_expression(&change.operand) {
                self.meter.store(4 + 2 * when.size())?;
                let change = Assignment { operand, ..change };
                let when = Formula::all([when.clone(), case]);
                fired.updates.extend(self.arithmetic.borrow_mut().add_change(change, when));
            }
        }
        self.meter.store(1)?;
        Ok(fired)
    }

    /// What must hold before the action for `formula` to hold after it.
    fn regress(&self, formula: &Formula) -> Formula {
        formula.rewritten(&|literal| {
            let test = self.arithmetic.borrow().test(literal.variable()).cloned();
            let after = match test {
                Some(test) => self.regress_test(&test),
                None => self.regress_atom(literal.variable()),
            };
            if literal.is_true() { after } else { after.negated() }
        })
    }

    fn regress_atom(&self, atom: AtomId) -> Formula {
        if let Some(after) = self.derived.get(&atom) {
            return after.clone();
        }
        let holds = Fact::boolean(atom, true);
        let before = match self.precondition.value_of(holds.variable) {
            Some(value) => Formula::constant(value == holds.value),
            None => Formula::is(holds),
        };
        match self.fates.get(&atom) {
            Some([deleted, added]) => {
                Formula::any([added.clone(), Formula::all([before, deleted.negated()])])
            }
            None => before,
        }
    }

    fn regress_test(&self, test: &Comparison<FluentId>) -> Formula {
        let [lefts, rights] = test.sides.each_ref().map(|side| self.regress_expression(side));
        let mut cases = Vec::new();
        for ((left_case, left), (right_case, right)) in lefts.iter().cartesian_product(&rights) {
            if self.meter.store(4 + left_case.size() + right_case.size()).is_err() {
                break;
            }
            let before = Comparison::new(test.symbol, [left.clone(), right.clone()]);
            let holds = self.arithmetic.borrow_mut().add_test(before);
            cases.push(Formula::all([left_case.clone(), right_case.clone(), holds]));
        }
        Formula::any(cases)
    }

    fn regress_expression(&self, expression: &Expression<FluentId>) -> Cases {
        let arithmetic = self.arithmetic.borrow();
        let fluents = expression.fluents();
        let mut cases = vec![(Formula::TRUE, BTreeMap::new())];
        for update in self.updates.iter().filter(|it| fluents.contains(&&it.variable)) {
            let change = arithmetic.change(update);
            for (case, values) in std::mem::take(&mut cases) {
                if self.meter.store(8 + 2 * (case.size() + update.condition().size())).is_err() {
                    return Vec::new();
                }
                let so_far = values.get(&change.target).cloned();
                let mut changed = values.clone();
                changed.insert(
                    change.target,
                    change.result_from(so_far.unwrap_or(Expression::Fluent(change.target))),
                );
                cases.push((Formula::all([case.clone(), update.condition()]), changed));
                if update.when.is_some() {
                    cases.push((Formula::all([case, update.condition().negated()]), values));
                }
            }
        }
        let substitute = |(case, values): (Formula, BTreeMap<FluentId, Expression<FluentId>>)| {
            let value_of =
                &mut |it: &FluentId| values.get(it).cloned().unwrap_or(Expression::Fluent(*it));
            (case, expression.substitute(value_of))
        };
        cases.into_iter().map(substitute).collect()
    }

    /// Adds effects that happen together, after those so far.
    fn add_effects(&mut self, mut effects: Vec<(Formula, Fact)>) {
        effects.sort_by_key(|(_, fact)| fact.is_true());
        for (when, fact) in effects {
            let [deleted, added] =
                self.fates.entry(fact.variable()).or_insert([Formula::FALSE, Formula::FALSE]);
            let take = |formula: &mut Formula| std::mem::replace(formula, Formula::FALSE);
            if fact.is_true() {
                *added = Formula::any([take(added), when]);
            } else {
                *added = Formula::all([take(added), when.negated()]);
                *deleted = Formula::any([take(deleted), when]);
            }
        }
    }

    fn effects(&mut self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for (atom, [deleted, added]) in std::mem::take(&mut self.fates) {
            for (holds, when) in [(false, deleted), (true, added)] {
                // Mutex groups are proved from plain conjunctions.
                let cases = if let Formula::Any(cases) = when { cases } else { vec![when] };
                let fact = Fact::boolean(atom, holds);
                effects.extend(cases.into_iter().filter_map(|case| Effect::new(fact, case)));
            }
        }
        effects
    }
}
