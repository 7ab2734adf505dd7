//! Numbers that know what they count, so that one kind cannot be used for another.

use std::marker::PhantomData;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
pub use typed_index_collections::{TiSlice as IdSlice, TiVec as IdVec};

/// Declares a type of dense numbers from 0, which index an [`IdVec`] and fill an [`IdSet`].
#[macro_export]
macro_rules! id_type {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize)]
        $visibility struct $name(u32);

        impl $name {
            #[inline]
            $visibility const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            $visibility const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> Self {
                id.index()
            }
        }
    };
}

/// A bit for each id. It grows as it needs to.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent, bound = "")]
pub struct IdSet<I> {
    bits: FixedBitSet,
    #[serde(skip)]
    id: PhantomData<I>,
}

impl<I: From<usize> + Into<usize>> IdSet<I> {
    pub fn with_capacity(ids: usize) -> Self {
        Self { bits: FixedBitSet::with_capacity(ids), id: PhantomData }
    }

    #[inline]
    pub fn contains(&self, id: I) -> bool {
        self.bits.contains(id.into())
    }

    /// Says whether the id is new.
    #[inline]
    pub fn insert(&mut self, id: I) -> bool {
        let index = id.into();
        if index >= self.bits.len() {
            self.bits.grow(index + 1);
        }
        !self.bits.put(index)
    }

    pub fn len(&self) -> usize {
        self.bits.count_ones(..)
    }

    pub fn is_empty(&self) -> bool {
        self.bits.is_clear()
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        self.bits.ones().map(I::from)
    }
}

impl<I> Default for IdSet<I> {
    fn default() -> Self {
        Self { bits: FixedBitSet::new(), id: PhantomData }
    }
}

impl<I: Into<usize>> FromIterator<I> for IdSet<I> {
    fn from_iter<T: IntoIterator<Item = I>>(ids: T) -> Self {
        Self { bits: ids.into_iter().map(Into::into).collect(), id: PhantomData }
    }
}
