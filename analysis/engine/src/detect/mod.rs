//! Proofs that a state is dead, in a world of any size.
//!
//! Each detector is an exploration under a pattern, and the finer the pattern, the more it sees and
//! the more it costs. A proof is widened to a cube of states and kept, so that the next one like it
//! costs a look-up.

mod exploration;
mod forcing;
mod generalise;
mod pattern;
mod region;

use itertools::Itertools;

use self::exploration::{Exploration, Index};
pub(crate) use self::pattern::Pattern;
use self::region::Region;
use crate::diagnose::{Cube, cube};
use crate::task::{Components, Fact, Formula};
use crate::{ActionId, Budget, State, Stop, Task};

/// The most patterns that are kept for use on other states.
const MAX_PATTERNS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// Relaxed reachability.
    Relaxed,
    /// The same for each place of the player's.
    Placed,
    /// Also every pattern that has proved something before.
    Learned,
}

pub(crate) struct Detector<'t> {
    task: &'t Task,
    index: Index<'t>,
    components: Components,
    /// In the order of [`Strength`].
    patterns: Vec<Pattern>,
    /// No state in any of these can win.
    pub(crate) cubes: Vec<Cube>,
}

impl<'t> Detector<'t> {
    pub(crate) fn new(task: &'t Task, budget: &mut Budget) -> Result<Self, Stop> {
        let mut placed = Pattern::default();
        if let Some(hub) = task.hub() {
            placed.split(task, hub);
        }
        Ok(Self {
            task,
            components: Components::new(task),
            index: Index::new(task, budget)?,
            patterns: vec![Pattern::default(), placed],
            cubes: Vec::new(),
        })
    }

    pub(crate) fn placed(&self) -> &Pattern {
        &self.patterns[Strength::Placed as usize]
    }

    /// A cube that is known already.
    pub(crate) fn recall(&self, state: &[u64]) -> Option<usize> {
        self.cubes.iter().position(|cube| cube.contains(self.task, state))
    }

    /// What a call of [`Self::recall`] costs.
    pub(crate) fn work_to_recall(&self) -> usize {
        10 * self.cubes.len()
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

    pub(crate) fn proves(
        &self,
        pattern: &Pattern,
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        Ok(self.explore(pattern, state, budget)?.is_some())
    }

    /// The weakest of the detectors up to `strength` that proves a state dead.
    fn prover(
        &self,
        state: &[u64],
        strength: Strength,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Stop> {
        let count =
            if strength == Strength::Learned { self.patterns.len() } else { strength as usize + 1 };
        for (position, pattern) in self.patterns[..count].iter().enumerate() {
            if self.proves(pattern, state, budget)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    pub(crate) fn is_dead(
        &self,
        state: &[u64],
        strength: Strength,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        budget.spend(self.work_to_recall())?;
        Ok(self.recall(state).is_some() || self.prover(state, strength, budget)?.is_some())
    }

    /// All that relaxed reachability finds from a state.
    pub(crate) fn reachable(&self, state: &[u64], budget: &mut Budget) -> Result<Region, Stop> {
        let start = self.index.regions.of_state(state);
        let mut exploration = Exploration::new(&self.index, &self.patterns[0]);
        exploration.may_reach(start.clone(), &Formula::FALSE, budget)?;
        Ok(exploration.union().unwrap_or(start))
    }

    pub(crate) fn may_have(&self, region: &Region, fact: Fact) -> bool {
        self.index.regions.may(region, fact.into())
    }

    pub(crate) fn may_win(&self, region: &Region) -> bool {
        self.index.regions.may_hold(region, &self.task.win)
    }

    /// The first of a path's states that is seen to be dead, and its cube. The last must be one.
    pub(crate) fn trace_back(
        &mut self,
        states: &[State],
        actions: &[ActionId],
        budget: &mut Budget,
    ) -> Result<Option<(usize, usize)>, Stop> {
        let mut last = states.len() - 1;
        loop {
            let fall = self.first_dead(&states[..=last], budget)?;
            let before = &states[fall.saturating_sub(1)];
            let Some(cube) = self.learn(before, &states[fall], budget)? else { return Ok(None) };
            // Where there was no other move, the state before was dead too.
            let had_a_choice = |&position: &usize| self.task.moves(&states[position]).len() > 1;
            last = (0..fall).rfind(had_a_choice).map_or(0, |position| position + 1);
            if last == fall {
                return Ok(Some((fall, cube)));
            }
            let mut pattern = self.placed().clone();
            let changed = self.task.basic_variables().filter(|&it| self.task.counter(it).is_none());
            for variable in changed.filter(|&it| {
                !states[last..=fall].iter().map(|state| self.task.fact_of(state, it)).all_equal()
            }) {
                for state in &states[last..=fall] {
                    pattern.split_off(
                        self.task,
                        variable,
                        &cube::only(self.task, self.task.fact_of(state, variable)),
                    );
                }
            }
            self.refine(&mut pattern, &states[last..=fall], &actions[last..fall]);
            let before = &states[last.saturating_sub(1)];
            if !matches!(
                budget.keeping(0.3, |budget| self.learn_with(
                    &pattern,
                    before,
                    &states[last],
                    budget
                )),
                Ok(Some(_))
            ) {
                self.cubes.push(Cube::of_state(self.task, &states[last]));
            }
        }
    }

    /// What follows a dead state is dead, so this bisects.
    fn first_dead(&self, states: &[State], budget: &mut Budget) -> Result<usize, Stop> {
        budget.spend(states.len() * self.work_to_recall())?;
        let mut dead =
            states.iter().position(|it| self.recall(it).is_some()).unwrap_or(states.len() - 1);
        for strength in [Strength::Relaxed, Strength::Learned] {
            // Most often it is the last move that did it.
            let (mut open, mut middle) = (0, dead.saturating_sub(1));
            while open < dead {
                let verdict =
                    budget.keeping(0.6, |budget| self.is_dead(&states[middle], strength, budget));
                if verdict == Ok(true) {
                    dead = middle;
                } else {
                    open = middle + 1;
                }
                middle = open.midpoint(dead);
            }
        }
        Ok(dead)
    }

    /// Makes a pattern see what a path ran into, from the first of its states. It keeps apart what
    /// took the path into its cube, and what changed along with that: the doors that the keys went on.
    pub(crate) fn refine(
        &self,
        pattern: &mut Pattern,
        states: &[State],
        actions: &[ActionId],
    ) -> bool {
        let task = self.task;
        let Some(cube) = states.last().and_then(|it| self.recall(it)).map(|it| &self.cubes[it])
        else {
            return false;
        };
        let (hub, mut is_finer) = (self.placed().classes.first().map(|it| it.0), false);
        for (variable, values) in cube.0.iter().filter(|it| Some(it.0) != hub) {
            if task.counter(*variable).is_none()
                && !values[task.fact_of(&states[0], *variable).value()]
            {
                is_finer |= pattern.split_off(task, *variable, values);
            }
            for ((before, after), &action) in states.iter().tuple_windows().zip(actions) {
                let [from, to] = [before, after].map(|it| task.fact_of(it, *variable).value());
                if from == to || (task.counter(*variable).is_none() && values[from] == values[to]) {
                    continue;
                }
                let others = task.actions()[action].effects.iter().map(|it| it.fact.variable());
                for other in others.filter(|&it| Some(it) != hub && it != *variable) {
                    let [from, to] = [before, after].map(|it| task.fact_of(it, other));
                    if self.components.of(task, from) != self.components.of(task, to) {
                        is_finer |= pattern.split_off(task, other, &cube::only(task, from));
                    }
                }
            }
        }
        is_finer
    }

    /// The cube of a state that a detector proves dead. It keeps to what has changed since `before`.
    fn learn(
        &mut self,
        before: &[u64],
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<usize>, Stop> {
        if let Some(known) = self.recall(state) {
            return Ok(Some(known));
        }
        let Some(prover) = self.prover(state, Strength::Learned, budget)? else { return Ok(None) };
        self.learn_with(&self.patterns[prover].clone(), before, state, budget)
    }

    /// The same by one pattern, which is kept if it proves it.
    pub(crate) fn learn_with(
        &mut self,
        pattern: &Pattern,
        before: &[u64],
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<usize>, Stop> {
        let task = self.task;
        let Some(proof) = self.explore(pattern, state, budget)? else { return Ok(None) };
        let changed = task
            .basic_variables()
            .filter(|&it| task.fact_of(before, it) != task.fact_of(state, it))
            .collect_vec();
        let cube = budget.keeping(0.3, |budget| {
            generalise::generalise(&self.index.regions, state, proof, &changed, budget)
        });
        self.cubes.push(cube);
        if self.patterns.len() < MAX_PATTERNS && !self.patterns.contains(pattern) {
            self.patterns.push(pattern.clone());
        }
        Ok(Some(self.cubes.len() - 1))
    }
}
