//! The atoms that can ever hold, numbered.

use std::ops::Range;

use aem_semantics::Name;
use rustc_hash::FxHashMap;

use super::PredicateKey;
use super::relation::{Database, Relation};

pub(crate) type AtomId = usize;

#[derive(Debug)]
pub(crate) struct Atoms {
    predicates: FxHashMap<PredicateKey, usize>,
    names: Vec<Name>,
    relations: Vec<Relation>,
    offsets: Vec<AtomId>,
    initial: Vec<usize>,
    is_derived: Vec<bool>,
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
    pub(super) fn new(database: Database, is_derived: impl Fn(&Name) -> bool) -> Self {
        let offsets = offsets(&database);
        let Database { mut relations, predicates, initial, .. } = database;
        relations.truncate(predicates.len());
        relations.iter_mut().for_each(Relation::drop_indexes);
        let mut names = vec![Name::default(); predicates.len()];
        predicates.iter().for_each(|((name, _), &relation)| names[relation] = name.clone());
        let is_derived = names.iter().map(is_derived).collect();
        Self { predicates, names, relations, offsets, initial, is_derived }
    }

    pub(crate) fn len(&self) -> usize {
        self.offsets[self.relations.len()]
    }

    fn locate(&self, atom: AtomId) -> (usize, usize) {
        let relation = self.offsets.partition_point(|&offset| offset <= atom) - 1;
        (relation, atom - self.offsets[relation])
    }

    pub(crate) fn get(&self, atom: AtomId) -> (&Name, &[u32]) {
        let (relation, row) = self.locate(atom);
        (&self.names[relation], self.relations[relation].rows.get(row))
    }

    pub(crate) fn find(&self, predicate: &Name, arguments: &[u32]) -> Option<AtomId> {
        let &relation = self.predicates.get(&(predicate.clone(), arguments.len()))?;
        Some(self.offsets[relation] + self.relations[relation].find(arguments.iter().copied())?)
    }

    pub(super) fn is_initial(&self, atom: AtomId) -> bool {
        let (relation, row) = self.locate(atom);
        row < self.initial[relation]
    }

    pub(super) fn is_derived(&self, atom: AtomId) -> bool {
        self.is_derived[self.locate(atom).0]
    }

    pub(super) fn of_relation(&self, relation: usize) -> impl Iterator<Item = (AtomId, &[u32])> {
        let range: Range<AtomId> = self.offsets[relation]..self.offsets[relation + 1];
        range.enumerate().map(move |(row, atom)| (atom, self.relations[relation].rows.get(row)))
    }
}
