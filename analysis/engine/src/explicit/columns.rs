//! A set of states stored bit by bit, so that one word operation tests 64 of them.

use fixedbitset::FixedBitSet;

use super::{Graph, StateId};
use crate::diagnose::{Cube, StateSet};
use crate::{Budget, State, Stop};

pub(crate) struct Columns<'g> {
    graph: &'g Graph<'g>,
    ids: Vec<StateId>,
    /// For each block of 64 states, a word for each bit of a state.
    planes: Vec<u64>,
    /// For each block, the states that have not been removed.
    present: Vec<u64>,
}

/// One constraint of a cube, over the fewer of the values that it allows and that it forbids.
struct Test {
    first_bit: usize,
    bits: usize,
    values: Vec<usize>,
    is_negated: bool,
}

impl<'g> Columns<'g> {
    pub(super) fn new(
        graph: &'g Graph<'g>,
        ids: Vec<StateId>,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        let width = 64 * graph.task.layout.words;
        budget.spend(ids.len() * width / 2)?;
        let mut planes = vec![0; ids.len().div_ceil(64) * width];
        let mut present = vec![0; ids.len().div_ceil(64)];
        for (row, &id) in ids.iter().enumerate() {
            present[row / 64] |= 1 << (row % 64);
            for (word, mut bits) in graph.state(id).iter().copied().enumerate() {
                while bits != 0 {
                    planes[row / 64 * width + word * 64 + bits.trailing_zeros() as usize] |=
                        1 << (row % 64);
                    bits &= bits - 1;
                }
            }
        }
        Ok(Self { graph, ids, planes, present })
    }

    fn tests(&self, cube: &Cube) -> Vec<Test> {
        let test = |(variable, values): &(usize, FixedBitSet)| {
            let field = self.graph.task.layout.fields[*variable];
            let is_negated = 2 * values.count_ones(..) > values.len();
            Test {
                first_bit: 64 * field.word as usize + usize::from(field.shift),
                bits: field.bits.into(),
                values: if is_negated {
                    values.zeroes().collect()
                } else {
                    values.ones().collect()
                },
                is_negated,
            }
        };
        cube.0.iter().map(test).collect()
    }

    fn matches(&self, block: usize, tests: &[Test], work: &mut usize) -> u64 {
        let planes = &self.planes[block * 64 * self.graph.task.layout.words..];
        let mut matching = self.present[block];
        *work += 2;
        for test in tests {
            if matching == 0 {
                break;
            }
            let planes = planes[test.first_bit..][..test.bits].iter().enumerate();
            let equal_to = |&value: &usize| {
                planes.clone().fold(!0, |all, (bit, plane)| {
                    all & (plane ^ (value as u64 >> bit & 1).wrapping_sub(1))
                })
            };
            let listed = test.values.iter().map(equal_to).fold(0, |any, equal| any | equal);
            matching &= if test.is_negated { !listed } else { listed };
            *work += 8 + 2 * test.bits * test.values.len();
        }
        matching
    }
}

impl StateSet for Columns<'_> {
    fn pick(&self, cube: &Cube, budget: &mut Budget) -> Result<Option<State>, Stop> {
        let tests = self.tests(cube);
        let mut work = 60 * cube.0.len();
        let mut blocks =
            (0..self.present.len()).map(|it| (it, self.matches(it, &tests, &mut work)));
        let found = blocks.find(|&(_, matching)| matching != 0);
        budget.spend(work)?;
        let row = found.map(|(block, matching)| 64 * block + matching.trailing_zeros() as usize);
        Ok(row.map(|row| State::from_slice(self.graph.state(self.ids[row]))))
    }

    fn remove(&mut self, cube: &Cube, budget: &mut Budget) -> Result<(), Stop> {
        let tests = self.tests(cube);
        let mut work = 0;
        for block in 0..self.present.len() {
            self.present[block] &= !self.matches(block, &tests, &mut work);
        }
        budget.spend(work)
    }
}
