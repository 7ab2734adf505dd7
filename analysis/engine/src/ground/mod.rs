//! Lifted world to ground task.
//!
//! 1. `program` numbers the names and pushes negation down to the atoms.
//! 2. `reach` finds the atoms and actions that are reachable if nothing is ever deleted, by joins.
//! 3. `instantiate` writes those out, over one Boolean variable for each atom.
//! 4. `numbers` gives each value of a fluent an atom, and `triggers` become effects of the actions.
//! 5. `constants` takes out the atoms that never change.
//! 6. `invariants` finds groups of atoms of which at most one holds, and `encode` makes each group
//!    one variable.

mod arithmetic;
mod atoms;
mod constants;
mod encode;
mod instantiate;
mod invariants;
mod join;
mod numbers;
mod program;
mod ranges;
mod reach;
mod relation;
mod simulate;
mod triggers;

use std::cell::Cell;
use std::sync::Arc;

use aem_semantics::narrative::motives;
use aem_semantics::{Name, World};

use self::arithmetic::Arithmetic;
pub(crate) use self::atoms::{AtomId, Atoms};
pub use self::ranges::MAX_VALUES;
use self::simulate::{Simulator, Snapshot};
use crate::Task;
use crate::task::Rules;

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
pub fn ground(source: &Arc<World>, effort: f64, poll: &dyn Fn()) -> Result<Task, TooLarge> {
    let compiled = source
        .is_intentional()
        .then(|| Arc::new(motives::compile(source, Some(source.intention_depth))));
    as_it_is(compiled.as_ref().unwrap_or(source), source, effort, poll)
}

/// Intentions are mere facts here, unless `world` is what [`motives::compile`] made of the `source`.
pub(crate) fn as_it_is(
    world: &Arc<World>,
    source: &Arc<World>,
    effort: f64,
    poll: &dyn Fn(),
) -> Result<Task, TooLarge> {
    let scale = effort.max(1.0).sqrt();
    let meter = Meter {
        scale,
        max_actions: (MAX_ACTIONS as f64 * scale) as usize,
        size: Cell::new((MAX_SIZE as f64 * scale) as usize),
        steps: Cell::new((MAX_STEPS as f64 * effort.max(1.0)) as usize),
        schema: Cell::new(None),
        poll,
    };
    let too_large = |limit| TooLarge {
        schema: meter.schema.get().filter(|&it| it < world.actions.len()),
        limit,
    };
    let (program, mut database) = program::compile(world);
    let instances = reach::explore(&program, &mut database, &meter).map_err(too_large)?;
    let (mut rules, mut atoms, arithmetic) =
        instantiate::instantiate(world, &program, database, &instances, &meter)
            .map_err(too_large)?;
    let mut groups =
        make_classical(world, &mut rules, &mut atoms, &arithmetic, &meter).map_err(too_large)?;
    poll();
    let constants = constants::remove(&mut rules, &atoms);
    poll();
    groups.extend(invariants::find(&program, &atoms, &rules, &constants));
    poll();
    let mut task = encode::encode(world, atoms, rules, &constants, groups);
    task.source = source.clone();
    Ok(task)
}

/// Compiles away the numbers and the triggers, which come in as the last actions. Gives the fluents' atoms.
fn make_classical(
    world: &World,
    rules: &mut Rules,
    atoms: &mut Atoms,
    arithmetic: &Arithmetic,
    meter: &Meter<'_>,
) -> Result<Vec<Vec<AtomId>>, Limit> {
    let take_triggers = |rules: &mut Rules| {
        rules.actions.split_off(rules.actions.partition_point(|it| it.schema < world.actions.len()))
    };
    let (mut triggers, mut groups) = (take_triggers(rules), Vec::new());
    if triggers.is_empty() && arithmetic.calculations.is_empty() {
        return Ok(groups);
    }
    let simulator = Simulator { rules, triggers: &triggers, arithmetic, work: Cell::new(0) };
    let values = arithmetic.fluents.iter().map(|it| world.values.get(it).cloned()).collect();
    let start = simulator.settle(Snapshot { atoms: atoms.initial.clone(), values }, &mut |_| {});
    for atom in 0..atoms.len() {
        let holds = start.atoms[atom] && !atoms.is_derived(atom);
        atoms.initial.set(atom, holds);
    }
    if !arithmetic.calculations.is_empty() {
        let ranges = ranges::find(&simulator, &start, meter)?;
        rules.actions.append(&mut triggers);
        groups = numbers::spell_out(rules, atoms, arithmetic, &ranges, meter)?;
        triggers = take_triggers(rules);
    }
    triggers::fold(rules, &triggers, meter)?;
    Ok(groups)
}

/// Counts what grounding uses, against its limits.
struct Meter<'a> {
    /// What the effort does to the limits on size.
    scale: f64,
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

    fn steps(&self, count: usize) -> Result<(), Limit> {
        (0..count).try_for_each(|_| self.step())
    }

    /// Once it has failed, it always does.
    #[inline]
    fn store(&self, size: usize) -> Result<(), Limit> {
        self.size.set(self.size.get().saturating_sub(size));
        if self.size.get() == 0 { Err(Limit::Size) } else { self.step() }
    }
}

/// A predicate is its name and its arity.
type PredicateKey = (Name, usize);
