//! The relations that grounding fills.

use aem_semantics::ids::IdSet;
use aem_semantics::{ObjectId, Predicate};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::relation::Relation;
use crate::task::{AtomId, Atoms, Extension};

/// The objects of a type.
#[derive(Debug)]
pub(super) struct Domain {
    pub(super) members: Vec<ObjectId>,
    pub(super) contains: IdSet<ObjectId>,
}

/// Predicates come first among the relations, and then the instances of actions and effects.
#[derive(Debug, Default)]
pub(super) struct Database {
    pub(super) relations: Vec<Relation>,
    pub(super) is_static: Vec<bool>,
    pub(super) domains: Vec<Domain>,
    /// The relation of each predicate and arity.
    pub(super) predicates: FxHashMap<(Predicate, usize), usize>,
    /// How many rows of each predicate are from `:init`.
    pub(super) initial: Vec<usize>,
}

impl Database {
    pub(super) fn add_relation(&mut self, arity: usize, is_static: bool) -> usize {
        self.relations.push(Relation::new(arity));
        self.is_static.push(is_static);
        self.relations.len() - 1
    }

    pub(super) fn atom_offsets(&self) -> Vec<AtomId> {
        Atoms::offsets(&self.relations[..self.predicates.len()])
    }

    pub(super) fn into_atoms(self, is_derived: impl Fn(&Predicate) -> bool) -> Atoms {
        let predicates = self.predicates.into_iter().sorted_by_key(|(_, relation)| *relation);
        let extensions = itertools::izip!(predicates, self.relations, self.initial)
            .map(|(((predicate, _), _), rows, initial)| Extension { predicate, rows, initial });
        Atoms::new(extensions.collect(), is_derived)
    }
}
