//! Who can be the first argument of a move, before there are any moves.
//!
//! This is relaxed reachability with each place of each predicate taken by itself: a parameter can be an
//! object only if that can stand in every place where the precondition has the parameter. It may allow too
//! many, so an object that it finds to be the only one is.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Evidence;
use crate::{Action, Atom, Formula, Name, Parameter, Term, Types};

/// Each pass lets objects go one action further. A world that needs more is left with no player.
const MAX_PASSES: usize = 100;

struct Places<'a> {
    evidence: &'a Evidence<'a>,
    names: Vec<&'a Name>,
    /// By their own type.
    objects: HashMap<&'a Name, Vec<usize>>,
    typed: FxHashMap<&'a Types, FixedBitSet>,
    derived: FxHashSet<&'a Name>,
    /// The objects that can stand in each place of a predicate that is not derived.
    occupants: FxHashMap<(&'a Name, usize), FixedBitSet>,
}

pub(super) fn only_first_argument(evidence: &Evidence<'_>) -> Option<Name> {
    let names = evidence.objects.keys().collect_vec();
    let mut actors = FixedBitSet::with_capacity(names.len());
    let objects = evidence.objects.values().zip(0..).into_group_map();
    let derived = evidence.domain.axioms.iter().map(|it| it.axiom.predicate.name()).collect();

    let mut places = Places {
        evidence,
        names,
        objects,
        typed: Default::default(),
        derived,
        occupants: Default::default(),
    };
    for fact in evidence.init {
        places.admit(fact, &FxHashMap::default());
    }
    let domain = evidence.domain;
    for _ in 0..MAX_PASSES {
        let mut has_grown = false;
        for (index, source) in domain.actions.iter().chain(&domain.triggers).enumerate() {
            let Some(candidates) = places.candidates(&source.action) else { continue };
            if index < domain.actions.len() && !source.action.parameters.is_empty() {
                actors.union_with(&candidates[&0]);
                if actors.count_ones(..) > 1 {
                    return None;
                }
            }
            for atom in source.action.effects.iter().flat_map(|effect| &effect.adds) {
                has_grown |= places.admit(atom, &candidates);
            }
        }
        if !has_grown {
            return actors.minimum().map(|actor| places.names[actor].clone());
        }
    }
    None
}

impl<'a> Places<'a> {
    /// What each variable can be, by slot. `None` if the action cannot run.
    fn candidates(&mut self, action: &'a Action) -> Option<FxHashMap<usize, FixedBitSet>> {
        let mut candidates: FxHashMap<usize, FixedBitSet> =
            action.variables().map(|it| (it.variable.slot, self.of_type(it))).collect();
        for part in &action.precondition {
            let Formula::Atom(atom) = part else { continue };
            if !self.is_followed(atom.predicate.name()) {
                continue;
            }
            for (place, term) in atom.arguments.iter().enumerate() {
                if let Term::Variable(variable) = term {
                    let occupants = self.occupants.get(&(atom.predicate.name(), place))?;
                    candidates.get_mut(&variable.slot)?.intersect_with(occupants);
                }
            }
        }
        action
            .parameters
            .iter()
            .all(|it| !candidates[&it.variable.slot].is_clear())
            .then_some(candidates)
    }

    /// Whether only `:init` and plain effects can make it true.
    fn is_followed(&self, predicate: &Name) -> bool {
        let declared = &self.evidence.domain.declarations.signature.predicates;
        declared.contains_key(predicate) && !self.derived.contains(predicate)
    }

    fn of_type(&mut self, parameter: &'a Parameter) -> FixedBitSet {
        let find = || {
            let mut found = FixedBitSet::with_capacity(self.names.len());
            found.set_range(.., parameter.types.is_any());
            let kinds = self.evidence.hierarchy.descendants(&parameter.types.0);
            found.extend(kinds.iter().filter_map(|kind| self.objects.get(kind)).flatten().copied());
            found
        };
        self.typed.entry(&parameter.types).or_insert_with(find).clone()
    }

    /// Says whether that is news.
    fn admit(&mut self, atom: &'a Atom, candidates: &FxHashMap<usize, FixedBitSet>) -> bool {
        let mut has_grown = false;
        for (place, term) in atom.arguments.iter().enumerate() {
            let occupants = self.occupants.entry((atom.predicate.name(), place));
            let occupants =
                occupants.or_insert_with(|| FixedBitSet::with_capacity(self.names.len()));
            if let Term::Variable(variable) = term {
                let Some(objects) = candidates.get(&variable.slot) else { continue };
                has_grown |= !objects.is_subset(occupants);
                occupants.union_with(objects);
            } else if let Ok(object) = self.names.binary_search(&term.name()) {
                has_grown |= !occupants.put(object);
            }
        }
        has_grown
    }
}
