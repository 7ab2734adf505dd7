//! Plays the Boolean rules directly, with real numbers and with triggers, before either is compiled away.

use std::cell::Cell;

use aem_semantics::numbers::Value;
use fixedbitset::FixedBitSet;

use super::arithmetic::Arithmetic;
use crate::task::{Action, Condition, Fact, Formula, Rules};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Snapshot {
    pub(super) atoms: FixedBitSet,
    /// By fluent.
    pub(super) values: Vec<Value>,
}

pub(super) struct Simulator<'a> {
    pub(super) rules: &'a Rules,
    pub(super) triggers: &'a [Action],
    pub(super) arithmetic: &'a Arithmetic,
    pub(super) work: Cell<usize>,
}

/// Of one calculation, as against one fact.
const WORK_PER_NUMBER: usize = 40;

impl Simulator<'_> {
    fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work);
    }

    fn has(&self, state: &Snapshot, fact: Fact) -> bool {
        let test = self.arithmetic.test(fact);
        self.spend(if test.is_some() { WORK_PER_NUMBER } else { 1 });
        let holds = test.map_or_else(
            || state.atoms[fact.variable()],
            |it| it.holds(&|&fluent| state.values[fluent].clone()),
        );
        fact == Fact::boolean(fact.variable(), holds)
    }

    fn satisfies(&self, state: &Snapshot, condition: &Condition) -> bool {
        condition.evaluate(&|it| self.has(state, Fact::boolean(it.variable(), it.is_true())))
    }

    pub(super) fn is_terminal(&self, state: &Snapshot) -> bool {
        let holds = |formula: &Formula| {
            formula.evaluate(&|it| self.has(state, Fact::boolean(it.variable(), it.is_true())))
        };
        self.rules.goal.iter().all(holds)
            || self.rules.endings.iter().any(|(condition, _)| holds(condition))
    }

    /// Derives what follows, and fires the triggers. `pass` sees the fluents at every stage of that.
    pub(super) fn settle(&self, mut state: Snapshot, pass: &mut impl FnMut(&[Value])) -> Snapshot {
        pass(&state.values);
        self.derive(&mut state);
        self.triggers.iter().fold(state, |state, trigger| {
            let fired = self.fire(&state, trigger).filter(|next| *next != state);
            fired.map_or(state, |mut next| {
                pass(&next.values);
                self.derive(&mut next);
                next
            })
        })
    }

    pub(super) fn fire(&self, state: &Snapshot, action: &Action) -> Option<Snapshot> {
        let mut next = self.satisfies(state, &action.precondition).then(|| state.clone())?;
        self.spend(WORK_PER_NUMBER * (1 + state.values.len()));
        let fired = action
            .effects
            .iter()
            .filter(|it| it.when.as_ref().is_none_or(|when| self.satisfies(state, when)));
        let mut adds = Vec::new();
        for fact in fired.map(|effect| effect.fact) {
            match self.arithmetic.change(fact) {
                Some(change) => {
                    let so_far = next.values[change.target].take();
                    next.values[change.target] =
                        Some(change.apply(so_far, &|&it| state.values[it].clone())?);
                }
                None if fact.is_true() => adds.push(fact.variable()),
                None => next.atoms.remove(fact.variable()),
            }
        }
        next.atoms.extend(adds);
        Some(next)
    }

    fn derive(&self, state: &mut Snapshot) {
        self.rules.axioms.iter().for_each(|axiom| state.atoms.remove(axiom.variable));
        for stratum in self.rules.axioms.chunk_by(|left, right| left.stratum == right.stratum) {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                self.spend(stratum.len());
                for axiom in stratum {
                    if !state.atoms[axiom.variable] && self.satisfies(state, &axiom.condition) {
                        state.atoms.insert(axiom.variable);
                        has_grown = true;
                    }
                }
            }
        }
    }
}
