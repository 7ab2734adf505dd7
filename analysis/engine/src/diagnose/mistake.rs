//! When two ways into a dead-end by one action are the same mistake.
//!
//! Eating the apple and eating the herring are two, and so are walking into one pit and into another.
//! Burning the key in either of two rooms is one, and so is running out of oil anywhere.

use aem_semantics::SchemaId;

use super::Cube;
use crate::{ActionId, Task};

/// The most that one action is reported for. The last of them stands for the rest.
pub(crate) const MAX_MISTAKES: usize = 12;

#[derive(Clone)]
pub(crate) struct Mistake {
    pub(crate) action: ActionId,
    /// It holds after the move.
    pub(crate) cube: Cube,
    /// The variables that the move brought into the cube.
    fatal: Vec<usize>,
    /// Where the player went, if that is one of them.
    place: Option<usize>,
}

impl Mistake {
    /// The `hub` is the task's.
    pub(crate) fn new(
        task: &Task,
        hub: Option<usize>,
        before: &[u64],
        action: ActionId,
        cube: Cube,
    ) -> Self {
        let was_outside = |(variable, values): &&(usize, fixedbitset::FixedBitSet)| {
            !values[task.fact_of(before, *variable).value()]
        };
        let mut fatal: Vec<usize> =
            cube.0.iter().filter(was_outside).map(|(variable, _)| *variable).collect();
        fatal.sort_unstable();
        let after = task.apply(before, action);
        let place =
            hub.filter(|it| fatal.contains(it)).map(|hub| task.fact_of(&after, hub).value());
        Self { action, cube, fatal, place }
    }

    /// Whether a move that is known to be fatal makes this mistake again, as far as this cube shows.
    pub(crate) fn is_repeated_by(
        &self,
        task: &Task,
        hub: Option<usize>,
        before: &[u64],
        action: ActionId,
    ) -> bool {
        if task.do_the_same(self.action, action) {
            return true;
        }
        if self.schema(task) != task.actions()[action].schema
            || !self.cube.contains(task, &task.apply(before, action))
        {
            return false;
        }
        let other = Self::new(task, hub, before, action, self.cube.clone());
        // With too little left of something, it makes no difference which wrong turn is taken.
        let is_short_of_something = self.cube.0.iter().any(|(it, _)| task.counter(*it).is_some());
        (self.fatal == other.fatal && (self.place == other.place || is_short_of_something))
            || self.exhausts_the_same(task, &other)
    }

    /// Whether both are one action's way to run a counter too far.
    pub(crate) fn exhausts_the_same(&self, task: &Task, other: &Self) -> bool {
        let mut counters = self.fatal.iter().filter(|&&it| task.counter(it).is_some());
        self.schema(task) == other.schema(task) && counters.any(|it| other.fatal.contains(it))
    }

    pub(crate) fn schema(&self, task: &Task) -> SchemaId {
        task.actions()[self.action].schema
    }
}
