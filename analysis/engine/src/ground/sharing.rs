//! The derived atoms that triggers read.
//!
//! A trigger's condition is folded into an action by putting in, for each atom, what it is after the action.
//! A derived atom is replaced by its definition first. But definitions that build on each other can double at
//! each step, so a large one stays an atom, and what it is after an action becomes a derived atom too.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::Arithmetic;
use super::{Limit, Meter};
use crate::task::{AtomId, Atoms, Axiom, Condition, Fact, Formula, Literal, Rules};

/// A definition with more literals than this is shared, and not copied.
const MAX_COPIED: usize = 256;
/// Comparisons are still being numbered, so until the end the new atoms count from here.
const FIRST_AUXILIARY: usize = 1 << 31;

/// The linker has seen to it that no trigger reads a recursive one.
pub(super) struct Definitions<'r> {
    axioms: FxHashMap<AtomId, Vec<&'r Axiom>>,
    /// In terms of basic atoms, and of the derived ones that are shared.
    bodies: FxHashMap<AtomId, Formula>,
}

impl<'r> Definitions<'r> {
    pub(super) fn new(axioms: &'r [Axiom]) -> Self {
        let axioms = axioms.iter().into_group_map_by(|axiom| axiom.variable).into_iter().collect();
        Self { axioms, bodies: FxHashMap::default() }
    }

    /// With no derived atoms but those that are shared.
    pub(super) fn expand(
        &mut self,
        formula: &Formula,
        meter: &Meter<'_>,
    ) -> Result<Formula, Limit> {
        let unknown = |atom: AtomId| {
            if self.bodies.contains_key(&atom) {
                return None;
            }
            let ways = self.axioms.get(&atom)?;
            Some(Formula::any(ways.iter().map(|it| it.condition.to_formula())))
        };
        for (atom, body) in self.cone([formula], unknown) {
            let body = self.copy_into(&body);
            meter.store(4 + body.size())?;
            self.bodies.insert(atom, body);
        }
        let expanded = self.copy_into(formula);
        meter.store(expanded.size())?;
        Ok(expanded)
    }

    /// The shared atoms that some expanded formulas depend on, with their bodies, lowest first.
    pub(super) fn shared_by<'f>(
        &self,
        formulas: impl IntoIterator<Item = &'f Formula>,
    ) -> Vec<(AtomId, Formula)> {
        self.cone(formulas, |atom| self.bodies.get(&atom).cloned())
    }

    fn cone<'f>(
        &self,
        formulas: impl IntoIterator<Item = &'f Formula>,
        body_of: impl Fn(AtomId) -> Option<Formula>,
    ) -> Vec<(AtomId, Formula)> {
        let mut pending = Vec::new();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for formula in formulas {
            formula.visit(&mut |it| pending.push(it.variable()));
        }
        while let Some(atom) = pending.pop() {
            if seen.insert(atom)
                && let Some(body) = body_of(atom)
            {
                body.visit(&mut |it| pending.push(it.variable()));
                found.push((atom, body));
            }
        }
        found.sort_by_key(|(atom, _)| self.axioms[atom][0].stratum);
        found
    }

    fn copy_into(&self, formula: &Formula) -> Formula {
        formula.rewritten(&|literal| match self.bodies.get(&literal.variable()) {
            Some(body) if body.size() <= MAX_COPIED && literal.is_true() => body.clone(),
            Some(body) if body.size() <= MAX_COPIED => body.negated(),
            _ => Formula::Literal(literal),
        })
    }
}

/// The bodies of the new derived atoms. Each reads only earlier ones.
#[derive(Default)]
pub(super) struct Auxiliaries(IndexSet<Formula>);

impl Auxiliaries {
    /// At most one literal, which holds where the `body` does.
    pub(super) fn name(&mut self, body: Formula) -> Formula {
        if body.size() <= 1 {
            return body;
        }
        Formula::is(Fact::boolean(FIRST_AUXILIARY + self.0.insert_full(body).0, true))
    }

    /// Gives them their places, between the other atoms and the comparisons.
    pub(super) fn install(self, rules: &mut Rules, atoms: &mut Atoms, arithmetic: &mut Arithmetic) {
        let first = atoms.len();
        let count = self.0.len();
        if count == 0 {
            return;
        }
        let top = rules.axioms.last().map_or(0, |axiom| axiom.stratum);
        for (stratum, body) in (top + 1..).zip(self.0) {
            let variable = atoms.add_auxiliary();
            rules.axioms.extend(Condition::new([body]).map(|condition| Axiom {
                variable,
                stratum,
                condition,
            }));
        }
        let moved = |literal: Literal| match literal.variable() {
            variable if variable >= FIRST_AUXILIARY => first + variable - FIRST_AUXILIARY,
            variable if variable >= first => variable + count,
            variable => variable,
        };
        rules.rewrite_conditions(&|literal| Formula::Literal(literal.of(moved(literal))));
        arithmetic.first_test += count;
    }
}
