//! Lifted world to ground task.
//!
//! 1. `program` numbers the names and pushes negation down to the atoms.
//! 2. `reach` finds the atoms and actions that are reachable if nothing is ever deleted, by joins.
//! 3. `instantiate` writes those out, over one Boolean variable for each atom.
//! 4. `constants` takes out the atoms that never change.
//! 5. `invariants` finds groups of atoms of which at most one holds, and `encode` makes each group
//!    one variable.

mod atoms;
mod constants;
mod encode;
mod instantiate;
mod invariants;
mod join;
mod program;
mod reach;
mod relation;

use std::cell::Cell;
use std::sync::Arc;

use aem_semantics::{Name, World};

pub(crate) use self::atoms::{AtomId, Atoms};
use crate::Task;

/// The most ground actions that a world may have at effort 1.
pub const MAX_ACTIONS: usize = 2_000_000;
/// The most facts, effects and conditions that those may hold.
const MAX_SIZE: usize = 40_000_000;
const MAX_STEPS: usize = 400_000_000;

/// A world too large to ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// The action being grounded when the limit was met, if it was one.
    pub schema: Option<usize>,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Actions(usize),
    Size,
    Work,
}

/// Calls `poll` often, so that a caller can cancel by unwinding.
pub fn ground(world: &Arc<World>, effort: f64, poll: &dyn Fn()) -> Result<Task, TooLarge> {
    let scale = |limit: usize| (limit as f64 * effort.max(1.0).sqrt()) as usize;
    let meter = Meter {
        max_actions: scale(MAX_ACTIONS),
        size: Cell::new(scale(MAX_SIZE)),
        steps: Cell::new((MAX_STEPS as f64 * effort.max(1.0)) as usize),
        schema: Cell::new(None),
        poll,
    };
    let too_large = |limit| TooLarge { schema: meter.schema.get(), limit };
    let (program, mut database) = program::compile(world);
    let instances = reach::explore(&program, &mut database, &meter).map_err(too_large)?;
    let (mut rules, atoms) =
        instantiate::instantiate(world, &program, database, &instances, &meter)
            .map_err(too_large)?;
    poll();
    let constants = constants::remove(&mut rules, &atoms);
    poll();
    let groups = invariants::find(&program, &atoms, &rules, &constants);
    poll();
    Ok(encode::encode(world, atoms, rules, &constants, groups))
}

/// Counts what grounding uses, against its limits.
struct Meter<'a> {
    max_actions: usize,
    size: Cell<usize>,
    steps: Cell<usize>,
    schema: Cell<Option<usize>>,
    poll: &'a dyn Fn(),
}

impl Meter<'_> {
    #[inline]
    fn step(&self) -> Result<(), Limit> {
        let left = self.steps.get().checked_sub(1).ok_or(Limit::Work)?;
        self.steps.set(left);
        if left % (1 << 16) == 0 {
            (self.poll)();
        }
        Ok(())
    }

    #[inline]
    fn store(&self, size: usize) -> Result<(), Limit> {
        self.size.set(self.size.get().checked_sub(size).ok_or(Limit::Size)?);
        self.step()
    }
}

/// A predicate is its name and its arity.
type PredicateKey = (Name, usize);
