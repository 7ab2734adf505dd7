//! What is kept of a solved space: a few diagrams, copied out from among all that it took to make them.

use aem_semantics::Side;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Space;
use super::bdd::Bdd;
use super::encoding::Encoding;
use super::game::Game;
use crate::report::Classifier;

#[derive(Deserialize, Serialize)]
pub(crate) struct Diagrams {
    nodes: Vec<Node>,
    dead_ends: Link,
    /// With the dead-ends, these are all the states that were solved.
    survivors: [Link; 3],
    /// For the player and the manager to move, where they were worked out.
    safe: Option<[Link; 2]>,
    /// Where the player, to move, forces a loss within 1, 2, ... turns.
    losing: Vec<Link>,
}

/// Tests one bit of a packed state.
#[derive(Deserialize, Serialize)]
struct Node {
    bit: u32,
    children: [Link; 2],
}

#[derive(Clone, Copy, Deserialize, Serialize)]
enum Link {
    Leaf(bool),
    Node(u32),
}

struct Copier<'e> {
    encoding: &'e Encoding<'e>,
    nodes: Vec<Node>,
    copies: FxHashMap<Bdd, Link>,
    max_nodes: usize,
}

impl Diagrams {
    /// `None` where they would take more than `max_bytes`.
    pub(super) fn new(
        space: &Space<'_>,
        [live, dead_ends]: [Bdd; 2],
        game: Option<&Game>,
        max_bytes: usize,
    ) -> Option<Self> {
        let mut copier = Copier {
            encoding: &space.encoding,
            nodes: Vec::new(),
            copies: FxHashMap::default(),
            max_nodes: max_bytes / size_of::<Node>(),
        };
        let dead_ends = copier.copy(dead_ends)?;
        let survivors = [copier.copy(live)?, copier.copy(space.wins)?, copier.copy(space.losses)?];
        let mut safe = None;
        let mut losing = Vec::new();
        if let Some(game) = game {
            if let Some([for_player, for_manager]) = game.safe {
                safe = Some([copier.copy(for_player)?, copier.copy(for_manager)?]);
            }
            for &layer in &game.losing {
                losing.push(copier.copy(layer)?);
            }
        }
        copier.nodes.shrink_to_fit();
        Some(Self { nodes: copier.nodes, dead_ends, survivors, safe, losing })
    }

    fn contains(&self, mut set: Link, state: &[u64]) -> bool {
        loop {
            match set {
                Link::Leaf(holds) => return holds,
                Link::Node(number) => {
                    let Node { bit, children } = self.nodes[number as usize];
                    set = children[(state[bit as usize / 64] >> (bit % 64) & 1) as usize];
                }
            }
        }
    }
}

impl Copier<'_> {
    fn copy(&mut self, set: Bdd) -> Option<Link> {
        if set == Bdd::TRUE || set == Bdd::FALSE {
            return Some(Link::Leaf(set == Bdd::TRUE));
        }
        if let Some(&known) = self.copies.get(&set) {
            return Some(known);
        }
        let (level, [low, high]) = self.encoding.bdds.open(set);
        let children = [self.copy(low)?, self.copy(high)?];
        if self.nodes.len() == self.max_nodes {
            return None;
        }
        let link = Link::Node(self.nodes.len() as u32);
        self.nodes.push(Node { bit: self.encoding.packed_bit(level), children });
        self.copies.insert(set, link);
        Some(link)
    }
}

impl Classifier for Diagrams {
    fn is_dead_end(&self, state: &[u64]) -> Option<bool> {
        if self.contains(self.dead_ends, state) {
            Some(true)
        } else if self.survivors.iter().any(|&set| self.contains(set, state)) {
            Some(false)
        } else {
            None
        }
    }

    fn is_safe(&self, state: &[u64], to_move: Side) -> Option<bool> {
        match self.safe {
            Some(safe) => Some(self.contains(safe[to_move as usize], state)),
            None if to_move == Side::Player && self.turns_to_dead_end(state).is_some() => {
                Some(false)
            }
            None => None,
        }
    }

    fn turns_to_dead_end(&self, state: &[u64]) -> Option<u32> {
        let misses = self.losing.partition_point(|&layer| !self.contains(layer, state));
        (misses < self.losing.len()).then_some(misses as u32 + 1)
    }
}
