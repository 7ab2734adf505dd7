//! The atoms that can ever hold, numbered.

use std::ops::Range;

use aem_semantics::numbers::Value;
use aem_semantics::{Atom, ObjectId, Predicate};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::PredicateKey;
use super::relation::{Database, Relation};

pub(crate) type AtomId = usize;

#[derive(Debug)]
pub(crate) struct Atoms {
    predicates: FxHashMap<PredicateKey, usize>,
    names: Vec<Predicate>,
    relations: Vec<Relation>,
    offsets: Vec<AtomId>,
    is_derived: Vec<bool>,
    /// Atoms that no predicate of the world's has, each named by its whole text. They come last.
    made_up: IndexSet<Predicate>,
    /// So many of those, the first, are derived, and mean nothing to the author.
    auxiliary_count: usize,
    pub(super) initial: FixedBitSet,
    /// The values that a fluent takes, and the atom of the first. The others follow it.
    pub(crate) fluents: FxHashMap<Atom, (Vec<Value>, AtomId)>,
}

/// The first atom of each predicate, and then the number of atoms.
pub(super) fn offsets(database: &Database) -> Vec<AtomId> {
    let mut offsets = vec![0];
    for relation in &database.relations[..database.predicates.len()] {
        offsets.push(offsets[offsets.len() - 1] + relation.rows.len());
    }
    offsets
}

impl Atoms {
    pub(super) fn new(database: Database, is_derived: impl Fn(&Predicate) -> bool) -> Self {
        let offsets = offsets(&database);
        let Database { mut relations, predicates, initial, .. } = database;
        relations.truncate(predicates.len());
        relations.iter_mut().for_each(Relation::drop_indexes);
        let in_order = predicates.iter().sorted_by_key(|(_, relation)| **relation);
        let names = in_order.map(|((predicate, _), _)| predicate.clone()).collect_vec();
        let is_derived = names.iter().map(is_derived).collect();
        let mut holds = FixedBitSet::with_capacity(offsets[relations.len()]);
        offsets
            .iter()
            .zip(&initial[..relations.len()])
            .for_each(|(&first, count)| holds.insert_range(first..first + count));
        Self {
            predicates,
            names,
            relations,
            offsets,
            is_derived,
            made_up: IndexSet::new(),
            auxiliary_count: 0,
            initial: holds,
            fluents: FxHashMap::default(),
        }
    }

    pub(super) fn add(&mut self, predicate: Predicate, is_initial: bool) -> AtomId {
        let atom = self.len();
        self.made_up.insert(predicate);
        self.initial.grow(atom + 1);
        self.initial.set(atom, is_initial);
        atom
    }

    /// Before any other is made up.
    pub(super) fn add_auxiliary(&mut self) -> AtomId {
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

    pub(super) fn is_initial(&self, atom: AtomId) -> bool {
        self.initial[atom]
    }

    pub(super) fn is_derived(&self, atom: AtomId) -> bool {
        self.is_derived.get(self.locate(atom).0) == Some(&true) || self.is_auxiliary(atom)
    }

    pub(super) fn of_relation(
        &self,
        relation: usize,
    ) -> impl Iterator<Item = (AtomId, &[ObjectId])> {
        let range: Range<AtomId> = self.offsets[relation]..self.offsets[relation + 1];
        range.enumerate().map(move |(row, atom)| (atom, self.relations[relation].rows.get(row)))
    }
}
