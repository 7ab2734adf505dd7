//! Where each variable lies in a packed state.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Fact, Variable};

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Field {
    pub(crate) word: u32,
    pub(crate) shift: u8,
    pub(crate) bits: u8,
}

impl Field {
    #[inline]
    pub(crate) fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.shift
    }

    #[inline]
    pub(crate) fn get(self, state: &[u64]) -> usize {
        ((state[self.word as usize] >> self.shift) & ((1 << self.bits) - 1)) as usize
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Layout {
    pub(crate) fields: Vec<Field>,
    pub(crate) words: usize,
}

impl Layout {
    pub(super) fn new(variables: &[Variable]) -> Self {
        let bits =
            |variable: usize| variables[variable].size().max(2).next_power_of_two().ilog2() as u8;
        let mut fields = vec![Field::default(); variables.len()];
        let mut used: Vec<u8> = vec![0];
        // Widest first, each into the first word with room.
        let order = (0..variables.len()).sorted_by_key(|&variable| Reverse(bits(variable)));
        for (bits, alike) in &order.chunk_by(|&variable| bits(variable)) {
            let mut word = 0;
            for variable in alike {
                while used[word] + bits > 64 {
                    word += 1;
                    used.resize(used.len().max(word + 1), 0);
                }
                fields[variable] = Field { word: word as u32, shift: used[word], bits };
                used[word] += bits;
            }
        }
        Self { fields, words: used.len() }
    }

    #[inline]
    pub(crate) fn get(&self, state: &[u64], variable: usize) -> usize {
        self.fields[variable].get(state)
    }

    #[inline]
    pub(crate) fn set(&self, state: &mut [u64], fact: Fact) {
        self.bits_of(fact).write(state);
    }

    #[inline]
    pub(crate) fn bits_of(&self, fact: Fact) -> Bits {
        let field = self.fields[fact.variable()];
        Bits { word: field.word, mask: field.mask(), value: u64::from(fact.value) << field.shift }
    }

    /// The facts, merged word by word. Of two for one variable, the later counts.
    pub(crate) fn pack(&self, facts: impl Iterator<Item = Fact>) -> impl Iterator<Item = Bits> {
        let sorted = facts.map(|fact| self.bits_of(fact)).sorted_by_key(|bits| bits.word);
        sorted.coalesce(|first, second| {
            let mask = first.mask | second.mask;
            let value = first.value & !second.mask | second.value;
            if first.word == second.word {
                Ok(Bits { mask, value, ..first })
            } else {
                Err((first, second))
            }
        })
    }
}

/// Some bits of one word, with their values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bits {
    pub(crate) word: u32,
    pub(crate) mask: u64,
    pub(crate) value: u64,
}

impl Bits {
    #[inline]
    pub(crate) fn matches(self, state: &[u64]) -> bool {
        state[self.word as usize] & self.mask == self.value
    }

    #[inline]
    pub(crate) fn write(self, state: &mut [u64]) {
        let word = &mut state[self.word as usize];
        *word = *word & !self.mask | self.value;
    }
}
