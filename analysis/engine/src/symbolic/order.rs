//! The order of the variables, on which the size of every diagram depends.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::Task;
use crate::task::Fact;

const SWAPS_PER_VARIABLE: usize = 400;
const MAX_SWAP_WORK: usize = 30_000_000;

/// No one order suits every world, so the ladder may try both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// What many others depend on, such as where the characters are, goes last. Saturation works
    /// from the bottom, so they have been everywhere before anything else moves.
    HubsLast,
    /// The reverse, which suits a world where moving depends on much else, such as locks.
    HubsFirst,
    /// Variables that meet in an action go near each other (Kissmann and Edelkamp 2011).
    Local,
}

impl Order {
    /// The basic variables, from the top down.
    pub(super) fn of(self, task: &Task) -> Vec<usize> {
        let dependents = dependents(task);
        let subject =
            |variable: usize| task.atom(Fact::new(variable, 0)).map(|atom| atom.arguments);
        let mut order = task.basic_variables().collect_vec();
        order.sort_by_cached_key(|&it| ((dependents[it].len() + 1).ilog2(), subject(it)));
        match self {
            Self::HubsLast => {}
            Self::HubsFirst => order.reverse(),
            Self::Local => gather(&mut order, &dependents),
        }
        order
    }
}

/// For each variable, the others that an action changes while reading or changing it.
fn dependents(task: &Task) -> Vec<BTreeSet<usize>> {
    let mut dependents = vec![BTreeSet::new(); task.variables.len()];
    for action in task.actions() {
        let plain = action.writes().filter(|(_, when)| when.is_none());
        let mut read = plain.map(|(variable, _)| variable).collect_vec();
        action.precondition.visit(&mut |literal| read.push(literal.variable()));
        for (written, when) in action.writes() {
            let mut note = |variable: usize| {
                if variable != written {
                    dependents[variable].insert(written);
                }
            };
            for &variable in &read {
                note(variable);
            }
            if let Some(when) = when {
                when.visit(&mut |literal| note(literal.variable()));
            }
        }
    }
    dependents
}

/// Swaps variables at random while that lowers the sum of squared distances between neighbours.
fn gather(order: &mut [usize], dependents: &[BTreeSet<usize>]) {
    let mut places = vec![None; dependents.len()];
    for (place, &variable) in order.iter().enumerate() {
        places[variable] = Some(place);
    }
    let mut neighbours = dependents.to_vec();
    for (variable, others) in dependents.iter().enumerate() {
        for &other in others {
            neighbours[other].insert(variable);
        }
    }
    let neighbours: Vec<Vec<usize>> = neighbours.into_iter().map(Vec::from_iter).collect();
    let degree = neighbours.iter().map(Vec::len).sum::<usize>() / order.len().max(1);
    let mut random = Pcg32::seed_from_u64(0);
    for _ in 0..(SWAPS_PER_VARIABLE * order.len()).min(MAX_SWAP_WORK / (1 + 4 * degree)) {
        let [left, right] = [0, 1].map(|_| random.random_range(0..order.len() as u32) as usize);
        let cost = |variable: usize, place: usize| -> usize {
            let others = neighbours[variable].iter().filter_map(|&other| places[other]);
            others.filter(|&it| it != left && it != right).map(|it| it.abs_diff(place).pow(2)).sum()
        };
        if cost(order[left], right) + cost(order[right], left)
            < cost(order[left], left) + cost(order[right], right)
        {
            order.swap(left, right);
            places[order[left]] = Some(left);
            places[order[right]] = Some(right);
        }
    }
}
