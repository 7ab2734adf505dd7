//! The reachable states.

use num_bigint::BigUint;

use super::Order;
use super::encoding::Encoding;
use super::forest::{Bdd, Forest, with_forest};
use super::transitions::{Direction, Transitions};
use crate::diagnose::Reach;
use crate::task::Formula;
use crate::{Budget, Stop, Task};

const WORK_TO_START: usize = 100_000;

pub(crate) struct Space<'a, 'id> {
    pub(super) forest: &'a Forest<'a, 'id>,
    pub(super) encoding: Encoding<'a, 'id>,
    pub(super) transitions: Transitions<'a, 'id>,
    pub(super) start: Bdd,
    /// The reachable states in which the story goes on, that win, and that lose.
    pub(super) ongoing: Bdd,
    pub(super) wins: Bdd,
    pub(super) losses: Bdd,
}

/// Finds the reachable states, and lends them to `work`.
pub(crate) fn with_space<T>(
    task: &Task,
    order: Order,
    budget: &mut Budget,
    work: impl FnOnce(&Space<'_, '_>, &mut Budget) -> Result<T, Stop>,
) -> Result<T, Stop> {
    budget.spend(WORK_TO_START)?;
    with_forest(task.levels().ok_or(Stop::Memory)?, budget.memory(), |forest| {
        work(&Space::explore(forest, task, order, budget)?, budget)
    })
}

impl<'a, 'id> Space<'a, 'id> {
    fn explore(
        forest: &'a Forest<'a, 'id>,
        task: &'a Task,
        order: Order,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        let encoding = Encoding::new(forest, task, order, budget)?;
        let transitions = Transitions::new(&encoding, budget)?;
        let start = encoding.state(&task.initial_state(), budget)?;
        let win = encoding.formula(&task.win, budget)?;
        let terminal = forest.or(win, encoding.formula(&task.loss, budget)?, budget)?;
        let ongoing = transitions.saturate(
            forest.and(start, !terminal, budget)?,
            !terminal,
            Direction::Forward,
            budget,
        )?;
        let beyond = transitions.step_all(ongoing, Direction::Forward, |_| true, budget)?;
        let ends = forest.and(forest.or(beyond, start, budget)?, terminal, budget)?;
        let (wins, losses) = (forest.and(ends, win, budget)?, forest.and(ends, !win, budget)?);
        Ok(Self { forest, encoding, transitions, start, ongoing, wins, losses })
    }

    pub(crate) fn has_win(&self) -> bool {
        self.wins != Bdd::FALSE
    }

    pub(super) fn dead_ends(&self, budget: &mut Budget) -> Result<Bdd, Stop> {
        let live =
            self.transitions.saturate(self.wins, self.ongoing, Direction::Backward, budget)?;
        self.forest.and(self.ongoing, !live, budget)
    }

    /// All the states, and the wins among them.
    pub(crate) fn count(&self) -> (BigUint, BigUint) {
        let [ongoing, wins, losses] =
            [self.ongoing, self.wins, self.losses].map(|set| self.encoding.count(set));
        (ongoing + &wins + losses, wins)
    }

    pub(crate) fn count_dead_ends(&self, budget: &mut Budget) -> Result<BigUint, Stop> {
        Ok(self.encoding.count(self.dead_ends(budget)?))
    }
}

impl Reach for Space<'_, '_> {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let formula = self.encoding.formula(formula, budget)?;
        for &set in &[self.ongoing, self.wins, self.losses][..if before_the_end { 1 } else { 3 }] {
            if !self.forest.are_disjoint(set, formula, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
