//! Sets of tuples that only grow, with hash indexes for joins.

use aem_semantics::ObjectId;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use serde::{Deserialize, Serialize};

const NO_ROW: u32 = u32::MAX;

#[inline]
fn hash(values: impl Iterator<Item = ObjectId>) -> u64 {
    let mixed = values.fold(0, |hash: u64, value| {
        (hash.rotate_left(23) ^ value.index() as u64)
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    });
    mixed ^ (mixed >> 32)
}

/// Rows of one length, in one allocation.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Rows {
    arity: usize,
    count: usize,
    values: Vec<ObjectId>,
}

impl Rows {
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &[ObjectId] {
        &self.values[row * self.arity..][..self.arity]
    }

    pub(crate) fn push(&mut self, row: impl Iterator<Item = ObjectId>) {
        self.values.extend(row);
        self.count += 1;
    }

    pub(crate) fn reset(&mut self, arity: usize) {
        self.values.clear();
        self.arity = arity;
        self.count = 0;
    }
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(from = "Stored")]
pub(crate) struct Relation {
    pub(crate) rows: Rows,
    /// Joins see only the rows before this one.
    #[serde(skip)]
    pub(crate) visible: usize,
    #[serde(skip)]
    lookup: HashTable<u32>,
    #[serde(skip)]
    indexes: Vec<Index>,
}

#[derive(Deserialize)]
struct Stored {
    rows: Rows,
}

impl From<Stored> for Relation {
    fn from(Stored { rows }: Stored) -> Self {
        let mut relation = Self::new(rows.arity);
        for row in 0..rows.len() {
            relation.insert(rows.get(row).iter().copied());
        }
        relation
    }
}

/// The visible rows, chained by their values in some columns.
#[derive(Debug)]
struct Index {
    columns: Vec<usize>,
    latest: HashTable<u32>,
    earlier: Vec<u32>,
}

impl Index {
    fn add_next(&mut self, rows: &Rows) {
        let row = self.earlier.len() as u32;
        let key = |row: u32| self.columns.iter().map(move |&column| rows.get(row as usize)[column]);
        let entry =
            self.latest.entry(hash(key(row)), |&it| key(it).eq(key(row)), |&it| hash(key(it)));
        self.earlier.push(match entry {
            Entry::Occupied(mut latest) => std::mem::replace(latest.get_mut(), row),
            Entry::Vacant(vacant) => {
                vacant.insert(row);
                NO_ROW
            }
        });
    }
}

impl Relation {
    pub(crate) fn new(arity: usize) -> Self {
        Self { rows: Rows { arity, ..Rows::default() }, ..Self::default() }
    }

    pub(crate) fn arity(&self) -> usize {
        self.rows.arity
    }

    #[inline]
    pub(crate) fn find(&self, tuple: impl Iterator<Item = ObjectId> + Clone) -> Option<usize> {
        let is_it = |&row: &u32| {
            self.rows.get(row as usize).iter().zip(tuple.clone()).all(|(a, b)| *a == b)
        };
        self.lookup.find(hash(tuple.clone()), is_it).map(|&row| row as usize)
    }

    /// Whether the tuple is new.
    pub(crate) fn insert(&mut self, tuple: impl Iterator<Item = ObjectId> + Clone) -> bool {
        if self.find(tuple.clone()).is_some() {
            return false;
        }
        self.rows.push(tuple.clone());
        let rows = &self.rows;
        let row = self.rows.len() as u32 - 1;
        self.lookup
            .insert_unique(hash(tuple), row, |&it| hash(rows.get(it as usize).iter().copied()));
        true
    }

    /// Shows the next row to joins, and returns it.
    pub(crate) fn reveal(&mut self) -> Option<usize> {
        if self.visible == self.rows.len() {
            return None;
        }
        for index in &mut self.indexes {
            index.add_next(&self.rows);
        }
        self.visible += 1;
        Some(self.visible - 1)
    }

    pub(crate) fn index_on(&mut self, columns: Vec<usize>) -> usize {
        self.indexes.iter().position(|index| index.columns == columns).unwrap_or_else(|| {
            let mut index = Index { columns, latest: HashTable::new(), earlier: Vec::new() };
            for _ in 0..self.visible {
                index.add_next(&self.rows);
            }
            self.indexes.push(index);
            self.indexes.len() - 1
        })
    }

    #[inline]
    pub(crate) fn matching<'r>(
        &'r self,
        index: usize,
        key: &[ObjectId],
    ) -> impl Iterator<Item = &'r [ObjectId]> + use<'r> {
        let Index { columns, latest, earlier } = &self.indexes[index];
        let has_key = |&row: &u32| {
            let row = self.rows.get(row as usize);
            columns.iter().zip(key).all(|(&column, &value)| row[column] == value)
        };
        let first = latest.find(hash(key.iter().copied()), has_key).copied();
        std::iter::successors(first, |&row| Some(earlier[row as usize]).filter(|&it| it != NO_ROW))
            .map(|row| self.rows.get(row as usize))
    }

    pub(crate) fn drop_indexes(&mut self) {
        self.indexes = Vec::new();
    }
}
