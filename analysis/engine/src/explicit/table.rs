//! Each state once, numbered in order of arrival.
//!
//! The hash table is open-addressed, with four bytes a slot: the state's number, and in the bits
//! that the number does not need, part of its hash. A look-up nearly always touches one slot, and a
//! state only if it is the one. It is our own so that a batch of look-ups can fetch its slots from
//! memory all at once, which takes longer than everything else in a large search.

use std::hint::black_box;
use std::num::NonZero;

use aem_semantics::id_type;
use serde::{Deserialize, Serialize};

use crate::task::same;

const BATCH: usize = 64;

id_type! {
/// A state, by the order in which it was found.
pub struct StateId;
}

impl StateId {
    pub const START: Self = Self(0);
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(from = "Stored")]
pub(crate) struct StateTable {
    words: usize,
    states: Vec<u64>,
    #[serde(skip)]
    len: usize,
    /// Zero, or a tag above the state's number plus one. The length is a power of two.
    #[serde(skip)]
    slots: Vec<u32>,
}

#[derive(Deserialize)]
struct Stored {
    words: NonZero<usize>,
    states: Vec<u64>,
}

impl From<Stored> for StateTable {
    fn from(Stored { words, states }: Stored) -> Self {
        let mut table = Self::new(words.get());
        for state in states.chunks_exact(words.get()) {
            table.insert(state);
        }
        table
    }
}

#[inline]
pub(super) fn hash(state: &[u64]) -> u64 {
    let mix = |value: u64| {
        let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(state.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| mix(hash ^ word)))
}

impl StateTable {
    pub(crate) fn new(words: usize) -> Self {
        Self { words, states: Vec::new(), len: 0, slots: vec![0; 256] }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Allows for the slots doubling.
    pub(crate) fn bytes(&self) -> usize {
        8 * self.states.len() + 11 * self.len
    }

    #[inline]
    pub(crate) fn get(&self, id: StateId) -> &[u64] {
        &self.states[id.index() * self.words..][..self.words]
    }

    #[inline]
    fn mask(&self) -> usize {
        self.slots.len() - 1
    }

    #[inline]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !(self.mask() as u32)
    }

    /// Brings the slots for these hashes into the cache. With no branches, the loads overlap.
    #[inline]
    pub(super) fn warm_slots(&self, hashes: &[u64]) {
        black_box(
            hashes.iter().fold(0, |sum, &hash| sum ^ self.slots[hash as usize & self.mask()]),
        );
    }

    /// The same for the slots and the states in them.
    #[inline]
    pub(super) fn warm(&self, hashes: &[u64]) {
        self.warm_slots(hashes);
        black_box(hashes.iter().fold(0, |sum, &hash| {
            let slot = self.slots[hash as usize & self.mask()];
            let is_match = slot & !(self.mask() as u32) == self.tag(hash);
            let id = (slot as usize & self.mask()).saturating_sub(1) * usize::from(is_match);
            sum ^ self.states[id * self.words]
        }));
    }

    /// The state's number, or else the free slot where it belongs.
    #[inline]
    pub(super) fn probe(&self, state: &[u64], hash: u64) -> Result<StateId, usize> {
        let mask = self.mask();
        let tag = self.tag(hash);
        let mut position = hash as usize & mask;
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                return Err(position);
            }
            let id = StateId::new((slot as usize & mask) - 1);
            if slot & !(mask as u32) == tag && same(self.get(id), state) {
                return Ok(id);
            }
            position = (position + 1) & mask;
        }
    }

    pub(crate) fn find(&self, state: &[u64]) -> Option<StateId> {
        self.probe(state, hash(state)).ok()
    }

    /// Whether the state is new.
    pub(crate) fn insert(&mut self, state: &[u64]) -> bool {
        self.insert_hashed(state, hash(state))
    }

    #[inline]
    pub(super) fn insert_hashed(&mut self, state: &[u64], hash: u64) -> bool {
        let Err(position) = self.probe(state, hash) else { return false };
        self.states.extend(state.iter().copied());
        self.len += 1;
        self.slots[position] = self.tag(hash) | self.len as u32;
        if self.len * 4 > self.slots.len() * 3 {
            self.grow();
        }
        true
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 2;
        // Freed first, so that the two are never held together.
        self.slots = Vec::new();
        self.slots = vec![0; size];
        let mut hashes = Vec::with_capacity(BATCH);
        for first in (0..self.len).step_by(BATCH) {
            hashes.clear();
            hashes.extend(
                (first..self.len.min(first + BATCH)).map(|id| hash(self.get(StateId::new(id)))),
            );
            self.warm_slots(&hashes);
            for (id, &hash) in (first..).zip(&hashes) {
                let mut position = hash as usize & self.mask();
                while self.slots[position] != 0 {
                    position = (position + 1) & self.mask();
                }
                self.slots[position] = self.tag(hash) | (id as u32 + 1);
            }
        }
    }
}
