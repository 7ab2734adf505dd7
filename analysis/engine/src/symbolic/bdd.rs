//! Decision diagrams whose operations count their work.
//!
//! Edges can be complemented, and a node's high edge never is, which keeps each function to one node. No node is
//! freed before the table is: the budget ends before memory does, and no collection makes one run differ from
//! the next.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::ops::Not;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Budget, Stop};

const BYTES_PER_NODE: usize = 64;
const WORK_PER_STEP: usize = 75;
const WORK_PER_NODE: usize = 220;
const MEMO_SIZES: [usize; 2] = [1 << 12, 1 << 22];

/// A node's number, and in the lowest bit whether it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Bdd(u32);

impl Bdd {
    pub(crate) const TRUE: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);

    fn number(self) -> usize {
        self.0 as usize >> 1
    }

    fn tag(self) -> u32 {
        self.0 & 1
    }
}

impl Not for Bdd {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The operation, and a number that it may use as it likes.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    And,
    Disjoint,
    Exists,
    Step(u32),
    Saturate(u32),
}

type Key = [u32; 3];

/// A level, and the diagrams for where it is false and true.
type Node = (u32, [Bdd; 2]);

const TERMINAL: Node = (u32::MAX, [Bdd::TRUE; 2]);

pub(crate) struct BddTable {
    /// By number.
    nodes: RefCell<Vec<Node>>,
    /// The number of each node, by its hash.
    unique: RefCell<HashTable<u32>>,
    /// Recent results. A newer one takes the place of an older.
    memo: RefCell<Vec<(Key, Bdd)>>,
    memo_writes: Cell<usize>,
    capacity: usize,
}

impl BddTable {
    pub(super) fn new(memory: usize) -> Self {
        Self {
            nodes: RefCell::new(vec![TERMINAL]),
            unique: RefCell::default(),
            memo: RefCell::new(vec![([u32::MAX; 3], Bdd::FALSE); MEMO_SIZES[0]]),
            memo_writes: Cell::new(0),
            capacity: (memory / BYTES_PER_NODE).min(1 << 29),
        }
    }

    /// The level that a diagram tests first, and what it is where that is false and true.
    #[inline(always)]
    pub(super) fn open(&self, bdd: Bdd) -> Node {
        let (level, [low, high]) = self.nodes.borrow()[bdd.number()];
        (level, [Bdd(low.0 ^ bdd.tag()), Bdd(high.0 ^ bdd.tag())])
    }

    pub(super) fn level(&self, bdd: Bdd) -> u32 {
        self.open(bdd).0
    }

    /// Both diagrams split at the first level that either tests.
    #[inline]
    pub(super) fn open_both(&self, left: Bdd, right: Bdd) -> (u32, [Bdd; 2], [Bdd; 2]) {
        let opened_left = self.open(left);
        let opened_right = self.open(right);
        let level = opened_left.0.min(opened_right.0);
        (level, at(level, left, opened_left), at(level, right, opened_right))
    }

    pub(super) fn node(
        &self,
        level: u32,
        [low, high]: [Bdd; 2],
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        if low == high {
            return Ok(low);
        }
        budget.spend(WORK_PER_NODE)?;
        let mut nodes = self.nodes.borrow_mut();
        if nodes.len() >= self.capacity {
            return Err(Stop::Memory);
        }
        let tag = high.tag();
        let node = (level, [Bdd(low.0 ^ tag), Bdd(high.0 ^ tag)]);
        let mut unique = self.unique.borrow_mut();
        let entry = unique.entry(
            FxBuildHasher.hash_one(node),
            |&number| nodes[number as usize] == node,
            |&number| FxBuildHasher.hash_one(nodes[number as usize]),
        );
        let number = match entry {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                nodes.push(node);
                *place.insert(nodes.len() as u32 - 1).get()
            }
        };
        Ok(Bdd(number << 1 | tag))
    }

    #[inline]
    pub(super) fn memoised(
        &self,
        (operation, left, right): (Operation, Bdd, Bdd),
        budget: &mut Budget,
        compute: impl FnOnce(&mut Budget) -> Result<Bdd, Stop>,
    ) -> Result<Bdd, Stop> {
        let code = match operation {
            Operation::And => 0,
            Operation::Disjoint => 4,
            Operation::Exists => 1,
            Operation::Step(number) => number << 2 | 2,
            Operation::Saturate(number) => number << 2 | 3,
        };
        let key = [code, left.0, right.0];
        budget.spend(WORK_PER_STEP)?;
        let (known, result) = {
            let memo = self.memo.borrow();
            memo[slot(key, memo.len())]
        };
        if known == key {
            return Ok(result);
        }
        let result = compute(budget)?;
        let mut memo = self.memo.borrow_mut();
        self.memo_writes.set(self.memo_writes.get() + 1);
        if self.memo_writes.get() > memo.len() && memo.len() < MEMO_SIZES[1] {
            // An entry's new slot is its old one in one of the copies.
            *memo = memo.repeat(4);
        }
        let slot = slot(key, memo.len());
        memo[slot] = (key, result);
        Ok(result)
    }

    pub(super) fn and(&self, left: Bdd, right: Bdd, budget: &mut Budget) -> Result<Bdd, Stop> {
        match (left.min(right), left.max(right)) {
            (Bdd::TRUE, other) => Ok(other),
            (Bdd::FALSE, _) => Ok(Bdd::FALSE),
            (left, right) if left == right => Ok(left),
            (left, right) if left == !right => Ok(Bdd::FALSE),
            (left, right) => self.memoised((Operation::And, left, right), budget, |budget| {
                let (level, left, right) = self.open_both(left, right);
                let children =
                    [self.and(left[0], right[0], budget)?, self.and(left[1], right[1], budget)?];
                self.node(level, children, budget)
            }),
        }
    }

    pub(super) fn or(&self, left: Bdd, right: Bdd, budget: &mut Budget) -> Result<Bdd, Stop> {
        Ok(!self.and(!left, !right, budget)?)
    }

    /// In pairs, so that most of the unions are of small diagrams.
    pub(super) fn any(&self, parts: &[Bdd], budget: &mut Budget) -> Result<Bdd, Stop> {
        match parts {
            [] => Ok(Bdd::FALSE),
            [only] => Ok(*only),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                self.or(self.any(left, budget)?, self.any(right, budget)?, budget)
            }
        }
    }

    /// Quantifies over the levels that the conjunction `levels` tests.
    pub(super) fn exists(&self, bdd: Bdd, levels: Bdd, budget: &mut Budget) -> Result<Bdd, Stop> {
        if levels == Bdd::TRUE || self.level(bdd) == u32::MAX {
            return Ok(bdd);
        }
        self.memoised((Operation::Exists, bdd, levels), budget, |budget| {
            let (level, [low, high], [unless_bound, rest]) = self.open_both(bdd, levels);
            let children = [self.exists(low, rest, budget)?, self.exists(high, rest, budget)?];
            match unless_bound {
                Bdd::FALSE => self.or(children[0], children[1], budget),
                _ => self.node(level, children, budget),
            }
        })
    }

    /// How many nodes it has, counted no further than `limit`.
    pub(super) fn size(&self, bdd: Bdd, limit: usize, budget: &mut Budget) -> Result<usize, Stop> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![bdd];
        while let Some(bdd) = pending.pop()
            && seen.len() < limit
        {
            if seen.insert(bdd.number()) {
                pending.extend(self.open(bdd).1);
            }
        }
        budget.spend(30 * seen.len()).map(|()| seen.len())
    }

    /// The levels that are true in one assignment that satisfies both, if any does. Where it can, it
    /// agrees with the `preferred` ones. Makes no nodes.
    pub(super) fn pick(
        &self,
        left: Bdd,
        right: Bdd,
        preferred: &FxHashSet<u32>,
        budget: &mut Budget,
    ) -> Result<Option<FxHashSet<u32>>, Stop> {
        if self.are_disjoint(left, right, budget)? {
            return Ok(None);
        }
        let mut ones = preferred.clone();
        let mut pair = (left, right);
        while pair != (Bdd::TRUE, Bdd::TRUE) {
            let (level, left, right) = self.open_both(pair.0, pair.1);
            let mut branch = usize::from(preferred.contains(&level));
            if self.are_disjoint(left[branch], right[branch], budget)? {
                branch ^= 1;
                if branch == 1 {
                    ones.insert(level);
                } else {
                    ones.remove(&level);
                }
            }
            pair = (left[branch], right[branch]);
        }
        Ok(Some(ones))
    }

    pub(super) fn are_disjoint(
        &self,
        left: Bdd,
        right: Bdd,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        if left == Bdd::FALSE || right == Bdd::FALSE || left == !right {
            return Ok(true);
        }
        if left == Bdd::TRUE || right == Bdd::TRUE || left == right {
            return Ok(false);
        }
        let answer = self.memoised((Operation::Disjoint, left, right), budget, |budget| {
            let (_, left, right) = self.open_both(left, right);
            let are_disjoint = self.are_disjoint(left[0], right[0], budget)?
                && self.are_disjoint(left[1], right[1], budget)?;
            Ok(if are_disjoint { Bdd::TRUE } else { Bdd::FALSE })
        });
        Ok(answer? == Bdd::TRUE)
    }
}

/// The two halves of an opened diagram at `level`, which it may skip.
#[inline]
pub(super) fn at(level: u32, bdd: Bdd, (own, children): Node) -> [Bdd; 2] {
    if own == level { children } else { [bdd; 2] }
}

#[inline]
fn slot([code, left, right]: Key, size: usize) -> usize {
    let mixed = (u64::from(left) << 32 | u64::from(right)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_add(code.into()).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32)
        as usize
        & (size - 1)
}
