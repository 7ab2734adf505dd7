//! What an exploration keeps apart.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::Task;
use crate::task::Fact;

/// Some variables, each with its values sorted into classes. States are merged unless one of these
/// variables has values of different classes in them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pattern {
    /// Sorted. The classes of a counter are runs of values.
    pub(crate) classes: Vec<(usize, Vec<u32>)>,
}

impl Pattern {
    pub(super) fn classes_of(&self, variable: usize) -> Option<&[u32]> {
        Some(&self.classes[self.position_of(variable)?].1)
    }

    pub(super) fn position_of(&self, variable: usize) -> Option<usize> {
        self.classes.binary_search_by_key(&variable, |it| it.0).ok()
    }

    /// Tells all of a variable's values apart, and says whether that is new.
    pub(crate) fn split(&mut self, task: &Task, variable: usize) -> bool {
        self.refine(task, variable, Fact::value)
    }

    /// Tells some of a variable's values from the others, and says whether that is new.
    pub(crate) fn split_off(&mut self, task: &Task, variable: usize, values: &FixedBitSet) -> bool {
        if task.counter(variable).is_some() {
            let edges = (1..values.len()).filter(|&it| values[it] != values[it - 1]).collect_vec();
            return self.refine(task, variable, |fact| {
                edges.partition_point(|&edge| edge <= fact.value())
            });
        }
        self.refine(task, variable, |fact| usize::from(values[fact.value()]))
    }

    fn refine(&mut self, task: &Task, variable: usize, kind: impl Fn(Fact) -> usize) -> bool {
        let old = self
            .classes_of(variable)
            .map_or(vec![0; task.variables[variable].size()], <[u32]>::to_vec);
        let mut kinds = indexmap::IndexSet::new();
        let class = |fact: Fact| kinds.insert_full((old[fact.value()], kind(fact))).0 as u32;
        let new = task.values(variable).map(class).collect_vec();
        if new == old {
            return false;
        }
        self.classes.retain(|(other, _)| *other != variable);
        self.classes.push((variable, new));
        self.classes.sort_unstable();
        true
    }
}
