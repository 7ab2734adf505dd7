//! Lifted world to ground task.
//!
//! 1. `program` numbers the names and pushes negation down to the atoms.
//! 2. `reach` finds the atoms and actions that are reachable if nothing is ever deleted, by joins.
//! 3. `instantiate` writes those out, over one Boolean variable for each atom.
//! 4. `triggers` become effects of the actions.
//! 5. `constants` takes out the atoms that never change.
//! 6. `invariants` and `places` find groups of atoms of which at most one holds, and `encode` makes each group
//!    one variable.
//! 7. `counters` finds the values of each fluent, and makes it a variable too.
//! 8. `clashes` takes away the moves whose updates contradict each other.

mod arithmetic;

mod clashes;
mod constants;
mod counters;
mod database;
mod encode;
mod instantiate;
mod invariants;
mod join;
mod places;
mod program;
mod reach;

mod sharing;
mod triggers;

use std::cell::Cell;
use std::sync::Arc;

use aem_semantics::narrative::motives;
use aem_semantics::{SchemaId, World};

pub use self::counters::MAX_VALUES;
pub(crate) use self::counters::is_tame;
use crate::{Budget, Cancel, Task};

/// The most ground actions that a world may have at effort 1.
pub const MAX_ACTIONS: usize = 2_000_000;
/// The most facts, effects and conditions that those may hold.
const MAX_SIZE: usize = 40_000_000;
/// Steps of a join. As many as this take the whole budget.
const MAX_STEPS: usize = 400_000_000;
/// What it takes to write out one of those facts, effects and conditions, and to pass over it later.
const STEPS_PER_ITEM: usize = 6;
const POLL_EVERY: usize = 1 << 16;

/// A world too large to ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// The action being grounded when the limit was met, if it was one.
    pub schema: Option<SchemaId>,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Actions(usize),
    Size,
    Work,
}

/// Calls `poll` often, so that a caller can cancel by unwinding.
pub fn ground(source: &Arc<World>, effort: f64, poll: &dyn Fn()) -> Result<Task, TooLarge> {
    if !source.is_intentional() {
        return as_it_is(source, source, effort, poll);
    }
    let compiled = Arc::new(motives::compile(source, Some(source.intention_depth)));
    as_it_is(&compiled, source, effort, poll)
}

/// Intentions are mere facts here, unless `world` is what [`motives::compile`] made of the `source`.
pub(crate) fn as_it_is(
    world: &Arc<World>,
    source: &Arc<World>,
    effort: f64,
    poll: &dyn Fn(),
) -> Result<Task, TooLarge> {
    let scale = effort.max(1.0).sqrt();
    let max_steps = (MAX_STEPS as f64 * effort.max(1.0)) as usize;
    let meter = Meter {
        scale,
        max_actions: (MAX_ACTIONS as f64 * scale) as usize,
        size: Cell::new((MAX_SIZE as f64 * scale) as usize),
        steps: Cell::new(max_steps),
        schema: Cell::new(None),
        poll,
    };
    let too_large = |limit| TooLarge {
        schema: meter.schema.get().filter(|&it| it < world.actions.next_key()),
        limit,
    };
    let (program, mut database) = program::compile(world);
    let instances = reach::explore(&program, &mut database, &meter).map_err(too_large)?;
    let (mut rules, mut atoms, mut arithmetic) =
        instantiate::instantiate(world, &program, database, &instances, &meter)
            .map_err(too_large)?;
    // The triggers come in as the last actions.
    let first_trigger = rules.actions.partition_point(|it| it.schema < world.actions.next_key());
    let triggers = rules.actions.split_off(first_trigger);
    if !triggers.is_empty() {
        triggers::fold(&mut rules, &triggers.raw, &mut atoms, &mut arithmetic, &meter)
            .map_err(too_large)?;
    }
    poll();
    let constants = constants::remove(&mut rules, &atoms);
    poll();
    let mut groups = invariants::find(&program, &atoms, &rules, &constants);
    poll();
    let atoms = Arc::new(atoms);
    let tests = arithmetic.tests.len();
    let encode =
        |rules, groups| encode::encode([world, source], &atoms, rules, &constants, groups, tests);
    if groups.has_doubts(atoms.len()) {
        let draft = encode(rules.clone(), groups.proved.clone());
        let mut budget = Budget::new(0.05 * effort.max(1.0), Cancel::default());
        groups.settle_doubts(&draft, &mut budget);
        meter.steps((budget.effort_spent() * MAX_STEPS as f64) as usize).map_err(too_large)?;
        poll();
    }
    let mut task = encode(rules, groups.proved);
    drop(atoms);
    arithmetic.first_test = task.variables.len() - tests;
    if !arithmetic.fluents.is_empty() {
        meter.schema.set(None);
        task = counters::add(task, &arithmetic, &meter).map_err(too_large)?;
    }
    let mut task = clashes::forbid(task, &meter).map_err(too_large)?;
    task.unset = arithmetic.unset(&task);
    task.effort_to_ground = (max_steps - meter.steps.get()) as f64 / MAX_STEPS as f64;
    Ok(task)
}

/// Counts what grounding uses, against its limits. Once it has failed, it always does.
struct Meter<'a> {
    /// What the effort does to the limits on size.
    scale: f64,
    max_actions: usize,
    size: Cell<usize>,
    steps: Cell<usize>,
    schema: Cell<Option<SchemaId>>,
    poll: &'a dyn Fn(),
}

impl Meter<'_> {
    #[inline]
    fn step(&self) -> Result<(), Limit> {
        self.steps(1)
    }

    #[inline]
    fn steps(&self, count: usize) -> Result<(), Limit> {
        let before = self.steps.get();
        let left = before.saturating_sub(count);
        self.steps.set(left);
        if left == 0 {
            return Err(Limit::Work);
        }
        if left / POLL_EVERY != before / POLL_EVERY {
            (self.poll)();
        }
        Ok(())
    }

    #[inline]
    fn store(&self, size: usize) -> Result<(), Limit> {
        self.size.set(self.size.get().saturating_sub(size));
        if self.size.get() == 0 { Err(Limit::Size) } else { self.steps(STEPS_PER_ITEM * size) }
    }
}
