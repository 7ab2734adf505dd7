//! What an exploration keeps apart.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::diagnose::Cube;
use crate::task::Fact;
use crate::{ActionId, Task};

/// With fewer actions than this, nothing is too costly to follow.
const MANY: usize = 100;

/// Some variables, each with its values sorted into classes. States are merged unless one of these
/// variables has values of different classes in them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pattern {
    /// Sorted. The classes of a counter are runs of values.
    pub(crate) classes: Vec<(usize, Vec<u32>)>,
    /// Counters that are taken to have any value.
    pub(super) ignored: Vec<usize>,
    /// States that are known to be dead, and need not be gone on from.
    pub(super) dead: Vec<Cube>,
    /// Actions that are supposed never to be taken. No pattern with any proves a state dead.
    pub(super) forgone: Vec<ActionId>,
    /// An exploration that needs more regions than this gives up.
    pub(super) max_regions: Option<usize>,
}

impl Pattern {
    /// A counter that most moves change, such as a clock or a load, would have them all looked at
    /// again for each step that it takes.
    pub(super) fn ignoring_busy_counters(task: &Task) -> Self {
        let counts = task.actions().iter().flat_map(|action| action.updated()).counts();
        let busy =
            counts.into_iter().filter(|(_, count)| 2 * count > task.actions().len().max(MANY));
        Self { ignored: busy.map(|(counter, _)| counter).sorted().collect(), ..Self::default() }
    }

    /// Says whether that is new.
    pub(super) fn heed(&mut self, variable: usize) -> bool {
        self.ignored.extract_if(.., |it| *it == variable).count() > 0
    }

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

    pub(super) fn refine(
        &mut self,
        task: &Task,
        variable: usize,
        kind: impl Fn(Fact) -> usize,
    ) -> bool {
        let old = self
            .classes_of(variable)
            .map_or(vec![0; task.variables[variable].size()], <[u32]>::to_vec);
        let mut kinds = indexmap::IndexSet::new();
        let class = |fact: Fact| kinds.insert_full((old[fact.value()], kind(fact))).0 as u32;
        let new = task.values(variable).map(class).collect_vec();
        if new == old {
            return false;
        }
        self.heed(variable);
        self.classes.retain(|(other, _)| *other != variable);
        self.classes.push((variable, new));
        self.classes.sort_unstable();
        true
    }
}
