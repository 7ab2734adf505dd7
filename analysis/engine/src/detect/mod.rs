//! Proofs that a state is dead, in a world of any size.
//!
//! Each detector is an exploration under a pattern, and the finer the pattern, the more it sees and
//! the more it costs. A proof is widened to a cube of states and kept, so that the next one like it
//! costs a look-up.

mod exploration;
mod forcing;
mod generalise;
mod index;
mod milestone;
mod neighbourhood;
mod pattern;
mod region;
mod trace;

use std::cell::Cell;

use itertools::Itertools;

use self::exploration::Exploration;
use self::index::Index;
pub(crate) use self::pattern::Pattern;
use self::region::Region;
use crate::diagnose::Cube;
use crate::task::{Components, Fact, Formula};
use crate::{ActionId, Budget, Stop, Task};

/// The most patterns that are kept for use on other states.
const MAX_PATTERNS: usize = 9;
/// The most of the whole budget that one of those may have for a state.
const SHARE: f64 = 0.004;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    /// Relaxed reachability.
    Relaxed,
    /// The same for each place of the player's.
    Placed,
    /// The same with every counter followed, however busy.
    Counted,
    /// Also every pattern that has proved something before.
    Refined,
}

pub(crate) struct Detector<'t> {
    task: &'t Task,
    index: Index<'t>,
    components: Components,
    /// In the order of [`Precision`].
    patterns: Vec<RationedPattern>,
    finest: RationedPattern,
    /// No state in any of these can win.
    cubes: Vec<Cube>,
    /// The same, but narrower than they would be had the budget lasted.
    hasty_cubes: Vec<Cube>,
}

/// One that proves too costly sits out more and more of its turns.
struct RationedPattern {
    pattern: Pattern,
    overruns: Cell<u32>,
    turns_out: Cell<u32>,
}

impl RationedPattern {
    fn new(pattern: Pattern) -> Self {
        Self { pattern, overruns: Cell::new(0), turns_out: Cell::new(0) }
    }

    fn sits_out(&self) -> bool {
        self.turns_out.replace(self.turns_out.get().saturating_sub(1)) > 0
    }

    fn note_overrun(&self) {
        self.overruns.update(|it| it + 1);
        self.turns_out.set(4_u32.saturating_pow(self.overruns.get()));
    }
}

impl<'t> Detector<'t> {
    pub(crate) fn new(task: &'t Task, budget: &mut Budget) -> Result<Self, Stop> {
        let relaxed = Pattern::ignoring_busy_counters(task);
        let mut placed = relaxed.clone();
        if let Some(hub) = task.hub() {
            placed.split(task, hub);
        }
        let counted = Pattern { ignored: Vec::new(), ..placed.clone() };
        let mut finest = Pattern::default();
        for variable in task.basic_variables() {
            finest.split(task, variable);
        }
        Ok(Self {
            finest: RationedPattern::new(finest),
            task,
            components: Components::new(task),
            index: Index::new(task, budget)?,
            patterns: [relaxed, placed, counted].map(RationedPattern::new).into(),
            cubes: Vec::new(),
            hasty_cubes: Vec::new(),
        })
    }

    pub(crate) fn placed(&self) -> &Pattern {
        &self.patterns[Precision::Placed as usize].pattern
    }

    /// A cube that is known already.
    pub(crate) fn recall(&self, state: &[u64]) -> Option<&Cube> {
        self.cubes.iter().chain(&self.hasty_cubes).find(|cube| cube.contains(self.task, state))
    }

    /// For one that something else has proved.
    pub(crate) fn remember(&mut self, cube: Cube) {
        self.cubes.push(cube);
    }

    /// So that they are learned anew, by whoever has more budget.
    pub(crate) fn forget_hasty_cubes(&mut self) {
        self.hasty_cubes.clear();
    }

    /// What a call of [`Self::recall`] costs.
    pub(crate) fn work_to_recall(&self) -> usize {
        10 * (self.cubes.len() + self.hasty_cubes.len())
    }

    fn explore<'a>(
        &'a self,
        pattern: &'a Pattern,
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Exploration<'a>>, Stop> {
        let mut exploration = Exploration::new(&self.index, pattern);
        let may_win =
            exploration.may_reach(self.index.regions.of_state(state), &self.task.win, budget)?;
        Ok((!may_win).then_some(exploration))
    }

    /// The weakest of the detectors up to `precision` that proves a state dead. If it `is_thrifty`, it
    /// passes over those that cost much.
    fn prover(
        &self,
        state: &[u64],
        precision: Precision,
        is_thrifty: bool,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Stop> {
        let count = if precision == Precision::Refined {
            self.patterns.len()
        } else {
            precision as usize + 1
        };
        for (position, rationed) in self.patterns[..count].iter().enumerate() {
            let is_repeat = position > 0 && rationed.pattern == self.patterns[position - 1].pattern;
            let is_optional =
                precision == Precision::Refined && position > Precision::Placed as usize;
            if is_repeat || (is_optional && is_thrifty && rationed.sits_out()) {
                continue;
            }
            let share = if is_optional && is_thrifty { SHARE } else { 1.0 };
            match budget.share(share, |budget| self.explore(&rationed.pattern, state, budget)) {
                Ok(Some(_)) => return Ok(Some(position)),
                Ok(None) => {}
                Err(stop) => {
                    budget.spend(0).and(if is_optional { Ok(()) } else { Err(stop) })?;
                    rationed.note_overrun();
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn is_dead(
        &self,
        state: &[u64],
        precision: Precision,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        budget.spend(self.work_to_recall())?;
        Ok(self.recall(state).is_some() || self.prover(state, precision, true, budget)?.is_some())
    }

    /// Whether every way to win from a state is seen to take one of the `forgone` actions.
    pub(crate) fn is_dead_without(
        &self,
        state: &[u64],
        forgone: Vec<ActionId>,
        precision: Precision,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let pattern = Pattern { forgone, ..self.patterns[precision as usize].pattern.clone() };
        Ok(self.explore(&pattern, state, budget)?.is_some())
    }

    /// All that relaxed reachability finds from a state.
    pub(crate) fn reachable(&self, state: &[u64], budget: &mut Budget) -> Result<Region, Stop> {
        let start = self.index.regions.of_state(state);
        let mut exploration = Exploration::new(&self.index, &self.patterns[0].pattern);
        exploration.may_reach(start.clone(), &Formula::FALSE, budget)?;
        Ok(exploration.union().unwrap_or(start))
    }

    pub(crate) fn may_have(&self, region: &Region, fact: Fact) -> bool {
        self.index.regions.may(region, fact.into())
    }

    pub(crate) fn may_win(&self, region: &Region) -> bool {
        self.index.regions.may_hold(region, &self.task.win)
    }

    /// The cube of a state that a detector proves dead. It keeps to what has changed since `before`.
    fn learn(
        &mut self,
        before: &[u64],
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Cube>, Stop> {
        if let Some(known) = self.recall(state) {
            return Ok(Some(known.clone()));
        }
        let Some(prover) = self.prover(state, Precision::Refined, false, budget)? else {
            return Ok(None);
        };
        self.learn_with(&self.patterns[prover].pattern.clone(), before, state, budget)
    }

    /// The same by telling every state from every other, where that has not proved too costly.
    pub(crate) fn exhaust(
        &mut self,
        before: &[u64],
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        if self.finest.sits_out() {
            return Ok(false);
        }
        let cube = self.learn_with(&self.finest.pattern.clone(), before, state, budget);
        cube.map(|it| it.is_some()).inspect_err(|_| self.finest.note_overrun())
    }

    /// The same by one pattern, which is kept if it proves it.
    pub(crate) fn learn_with(
        &mut self,
        pattern: &Pattern,
        before: &[u64],
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Cube>, Stop> {
        let task = self.task;
        let Some(proof) = self.explore(pattern, state, budget)? else { return Ok(None) };
        let changed = task
            .basic_variables()
            .filter(|&it| task.fact_of(before, it) != task.fact_of(state, it))
            .collect_vec();
        let (cube, is_widest) = budget.keeping(0.3, |budget| {
            generalise::generalise(&self.index.regions, state, proof, &task.win, &changed, budget)
        });
        if is_widest {
            self.cubes.push(cube.clone());
        } else {
            self.hasty_cubes.push(cube.clone());
        }
        if pattern.max_regions.is_none() && self.patterns.iter().all(|it| it.pattern != *pattern) {
            if self.patterns.len() == MAX_PATTERNS {
                self.patterns.remove(Precision::Refined as usize);
            }
            self.patterns.push(RationedPattern::new(pattern.clone()));
        }
        Ok(Some(cube))
    }
}
