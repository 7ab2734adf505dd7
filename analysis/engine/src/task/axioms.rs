//! Derived variables, and how they follow from the others.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::{Axiom, Fact, Task};

/// Axioms that read only lower strata and, where it is recursive, each other's heads.
pub(crate) struct Stratum<'t> {
    pub(crate) axioms: &'t [Axiom],
    pub(crate) is_recursive: bool,
}

/// The positions of each stratum's axioms, and whether it is recursive.
pub(super) fn find_strata(axioms: &[Axiom], variables: usize) -> Vec<(Range<usize>, bool)> {
    let mut strata = Vec::new();
    let mut start = 0;
    let mut heads = FixedBitSet::with_capacity(variables);
    for stratum in axioms.chunk_by(|left, right| left.stratum == right.stratum) {
        heads.extend(stratum.iter().map(|axiom| axiom.variable));
        let mut is_recursive = false;
        for axiom in stratum {
            axiom.condition.visit(&mut |literal| is_recursive |= heads[literal.variable()]);
        }
        for axiom in stratum {
            heads.remove(axiom.variable);
        }
        strata.push((start..start + stratum.len(), is_recursive));
        start += stratum.len();
    }
    strata
}

impl Task {
    /// From the lowest up.
    pub(crate) fn strata(&self) -> impl DoubleEndedIterator<Item = Stratum<'_>> {
        self.strata.iter().map(|(positions, is_recursive)| Stratum {
            axioms: &self.rules.axioms[positions.clone()],
            is_recursive: *is_recursive,
        })
    }

    /// In a state whose derived variables are all false.
    pub(super) fn apply_axioms(&self, state: &mut [u64]) {
        for stratum in self.strata() {
            let mut may_grow = true;
            while may_grow {
                may_grow = false;
                for axiom in stratum.axioms {
                    let head = Fact::boolean(axiom.variable, true);
                    if !self.has(state, head) && self.satisfies(state, &axiom.condition) {
                        self.layout.set(state, head);
                        may_grow = stratum.is_recursive;
                    }
                }
            }
        }
    }
}
