//! Settles the groups that induction left in doubt, by the mutexes of a first encoding.
//!
//! A thing that a quest makes once, or that swaps places with another, is in one place at a time for
//! reasons that lie in other variables. h² sees those, at a price that only such worlds pay.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::invariants::Groups;
use crate::mutexes::Mutexes;
use crate::task::{AtomId, Fact, Truth};
use crate::{Budget, Task};

/// A group with fewer atoms that are in no other is not worth the trouble.
const MIN_GAIN: usize = 4;

impl Groups {
    /// Drops the doubtful groups that would add little, and says whether any is left.
    pub(super) fn has_doubts(&mut self, atom_count: usize) -> bool {
        let mut is_covered = FixedBitSet::with_capacity(atom_count);
        is_covered.extend(self.proved.iter().flatten().copied());
        self.doubtful
            .retain(|group| group.iter().filter(|&&it| !is_covered[it]).count() >= MIN_GAIN);
        !self.doubtful.is_empty()
    }

    /// Adds as much of each doubtful group as is pairwise exclusive in the `draft`.
    pub(super) fn settle_doubts(&mut self, draft: &Task, budget: &mut Budget) {
        let Ok(mutexes) = Mutexes::compute(draft, budget) else { return };
        for group in std::mem::take(&mut self.doubtful) {
            if budget.spend(4 * group.len().pow(2)).is_err() {
                return;
            }
            let mut members: Vec<(AtomId, Fact)> = Vec::new();
            for atom in group {
                if let Truth::Fact(fact) = draft.truth[atom]
                    && members.iter().all(|&(_, other)| !mutexes.allows_pair(fact, other))
                {
                    members.push((atom, fact));
                }
            }
            self.proved.push(members.into_iter().map(|(atom, _)| atom).collect_vec());
        }
    }
}
