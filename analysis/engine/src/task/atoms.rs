//! The atoms that can ever hold, numbered.

use std::ops::Range;

use aem_semantics::numbers::{Comparison, Value};
use aem_semantics::{Atom, ObjectId, Predicate};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::relation::Relation;

pub(crate) type AtomId = usize;

/// The atoms of one predicate and arity.
pub(crate) struct Extension {
    pub(crate) predicate: Predicate,
    pub(crate) rows: Relation,
    /// So many of the rows, the first, hold at the start.
    pub(crate) initial: usize,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Atoms {
    /// The relation of each predicate and arity.
    predicates: FxHashMap<(Predicate, usize), usize>,
    names: Vec<Predicate>,
    relations: Vec<Relation>,
    offsets: Vec<AtomId>,
    is_derived: Vec<bool>,
    /// Atoms that no predicate of the world's has, each named by its whole text. They come last.
    made_up: IndexSet<Predicate>,
    /// So many of those, the first, are derived, and mean nothing to the author.
    auxiliary_count: usize,
    pub(crate) initial: FixedBitSet,
    /// The values that a fluent takes, and the atom of the first. The others follow it.
    pub(crate) fluents: FxHashMap<Atom, (Vec<Value>, AtomId)>,
    /// All the ground ones that read a fluent which changes.
    pub(crate) comparisons: Vec<Comparison>,
}

impl Atoms {
    pub(crate) fn new(extensions: Vec<Extension>, is_derived: impl Fn(&Predicate) -> bool) -> Self {
        let offsets = Self::offsets(extensions.iter().map(|it| &it.rows));
        let mut atoms = Self {
            initial: FixedBitSet::with_capacity(offsets[extensions.len()]),
            offsets,
            ..Self::default()
        };
        for (relation, Extension { predicate, mut rows, initial }) in
            extensions.into_iter().enumerate()
        {
            let first = atoms.offsets[relation];
            atoms.initial.insert_range(first..first + initial);
            atoms.is_derived.push(is_derived(&predicate));
            atoms.predicates.insert((predicate.clone(), rows.arity()), relation);
            atoms.names.push(predicate);
            rows.drop_indexes();
            atoms.relations.push(rows);
        }
        atoms
    }

    /// The first atom of each relation, and then the number of atoms.
    pub(crate) fn offsets<'r>(relations: impl IntoIterator<Item = &'r Relation>) -> Vec<AtomId> {
        let mut offsets = vec![0];
        for relation in relations {
            offsets.push(offsets[offsets.len() - 1] + relation.rows.len());
        }
        offsets
    }

    pub(crate) fn add(&mut self, predicate: Predicate, is_initial: bool) -> AtomId {
        let atom = self.len();
        self.made_up.insert(predicate);
        self.initial.grow(atom + 1);
        self.initial.set(atom, is_initial);
        atom
    }

    /// Before any other is made up.
    pub(crate) fn add_auxiliary(&mut self) -> AtomId {
        self.auxiliary_count += 1;
        let text = format!("(auxiliary {})", self.auxiliary_count);
        self.add(Predicate::statement("auxiliary", text), false)
    }

    pub(crate) fn is_auxiliary(&self, atom: AtomId) -> bool {
        atom.checked_sub(self.offsets[self.relations.len()])
            .is_some_and(|it| it < self.auxiliary_count)
    }

    pub(crate) fn len(&self) -> usize {
        self.offsets[self.relations.len()] + self.made_up.len()
    }

    fn locate(&self, atom: AtomId) -> (usize, usize) {
        let relation = self.offsets.partition_point(|&offset| offset <= atom) - 1;
        (relation, atom - self.offsets[relation])
    }

    pub(crate) fn get(&self, atom: AtomId) -> (&Predicate, &[ObjectId]) {
        let (relation, row) = self.locate(atom);
        match self.relations.get(relation) {
            Some(it) => (&self.names[relation], it.rows.get(row)),
            None => (&self.made_up[row], &[]),
        }
    }

    pub(crate) fn find(&self, predicate: &Predicate, arguments: &[ObjectId]) -> Option<AtomId> {
        let Some(&relation) = self.predicates.get(&(predicate.clone(), arguments.len())) else {
            return Some(
                self.offsets[self.relations.len()] + self.made_up.get_index_of(predicate)?,
            );
        };
        Some(self.offsets[relation] + self.relations[relation].find(arguments.iter().copied())?)
    }

    pub(crate) fn is_initial(&self, atom: AtomId) -> bool {
        self.initial[atom]
    }

    pub(crate) fn is_derived(&self, atom: AtomId) -> bool {
        self.is_derived.get(self.locate(atom).0) == Some(&true) || self.is_auxiliary(atom)
    }

    pub(crate) fn of_relation(
        &self,
        relation: usize,
    ) -> impl Iterator<Item = (AtomId, &[ObjectId])> {
        let range: Range<AtomId> = self.offsets[relation]..self.offsets[relation + 1];
        range.enumerate().map(move |(row, atom)| (atom, self.relations[relation].rows.get(row)))
    }
}
