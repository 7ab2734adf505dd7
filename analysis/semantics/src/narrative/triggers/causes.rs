//! What can make a formula true, and what a trigger changes.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Action, Formula, Name, World};

/// A predicate or function, and whether it is its growth that matters.
pub(super) type Change<'w> = (&'w Name, bool);

pub(crate) struct Causes<'w> {
    world: &'w World,
    bodies: FxHashMap<&'w Name, Vec<&'w Formula>>,
}

impl<'w> Causes<'w> {
    pub(crate) fn new(world: &'w World) -> Self {
        let bodies = world.axioms.iter().map(|it| (it.predicate.name(), &it.body)).into_group_map();
        Self { world, bodies: bodies.into_iter().collect() }
    }

    /// What can give a formula a value, through derived predicates too. `None` if one of those is recursive.
    pub(super) fn of(&self, formula: &'w Formula, value: bool) -> Option<BTreeSet<Change<'w>>> {
        let mut pending = vec![(formula, value, None)];
        let mut found = BTreeSet::new();
        while let Some((formula, value, stratum)) = pending.pop() {
            found.extend(
                formula
                    .fluents()
                    .into_iter()
                    .flat_map(|it| [(it.predicate.name(), true), (it.predicate.name(), false)]),
            );
            let mut atoms = Vec::new();
            formula
                .visit_atoms(value, &mut |atom, value| atoms.push((atom.predicate.name(), value)));
            for (predicate, value) in atoms {
                let own = self.world.strata.get(predicate);
                // Only predicates that read each other share a stratum.
                if own.is_some() && own == stratum {
                    return None;
                }
                if found.insert((predicate, value)) {
                    pending.extend(
                        self.bodies
                            .get(predicate)
                            .into_iter()
                            .flatten()
                            .map(|&it| (it, value, own)),
                    );
                }
            }
        }
        Some(found)
    }

    /// What can give a trigger something to do: its conditions, and the undoing of its effects.
    pub(super) fn occasions(&self, trigger: &'w Action) -> Option<BTreeSet<Change<'w>>> {
        let mut found: BTreeSet<Change<'_>> =
            changes(trigger).map(|(name, grows)| (name, !grows)).collect();
        for condition in trigger.conditions() {
            found.extend(self.of(condition, true)?);
        }
        let operands = trigger
            .effects
            .iter()
            .flat_map(|it| &it.assignments)
            .flat_map(|it| it.operand.fluents());
        found.extend(operands.map(|it| (it.predicate.name(), true)));
        Some(found)
    }

    pub(crate) fn reads_recursion(&self, trigger: &'w Action) -> bool {
        self.occasions(trigger).is_none()
    }

    pub(super) fn is_derived(&self, predicate: &Name) -> bool {
        self.bodies.contains_key(predicate)
    }
}

pub(super) fn changes(trigger: &Action) -> impl Iterator<Item = Change<'_>> {
    trigger.effects.iter().flat_map(|effect| {
        let numbers = effect.assignments.iter().flat_map(|it| {
            [(it.target.predicate.name(), true), (it.target.predicate.name(), false)]
        });
        let atoms = [(&effect.adds, true), (&effect.deletes, false)].into_iter();
        atoms
            .flat_map(|(atoms, grows)| atoms.iter().map(move |it| (it.predicate.name(), grows)))
            .chain(numbers)
    })
}
