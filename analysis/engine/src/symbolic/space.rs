//! The states of a world, or a few more.

use std::cell::Cell;
use std::cmp::Reverse;

use aem_semantics::Name;
use dashu_int::UBig;
use fixedbitset::FixedBitSet;

use super::Order;
use super::bdd::{Bdd, BddTable};
use super::encoding::Encoding;
use super::transitions::{Direction, Transitions};
use crate::diagnose::{Cube, Reach};
use crate::mutexes::Mutexes;
use crate::task::{Fact, Formula};
use crate::{Budget, Stop, Task};

const WORK_TO_START: usize = 100_000;
const MAX_MUTEX_NODES: usize = 20_000;

/// Which states to work with.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'m> {
    Reachable,
    /// Those that no mutex rules out. What is live, lost or safe depends only on what comes after a
    /// state, so for a reachable one the answers are the same, and often far cheaper.
    Possible(Option<&'m Mutexes<'m>>),
}

pub(crate) struct Space<'a> {
    pub(super) bdds: &'a BddTable,
    pub(super) encoding: Encoding<'a>,
    pub(super) transitions: Transitions<'a>,
    pub(super) start: Bdd,
    /// Whether every state is reachable.
    pub(super) is_all_reachable: bool,
    /// The states in which the story goes on, that win, and that lose.
    pub(super) ongoing: Bdd,
    pub(super) wins: Bdd,
    pub(super) losses: Bdd,
    /// The wins and the states that lead to one.
    live: Cell<Option<Bdd>>,
}

/// Finds the states in `scope`, on a `share` of the budget, and lends them to `work`.
pub(crate) fn with_space<T>(
    task: &Task,
    (scope, order): (Scope<'_>, Order),
    share: f64,
    budget: &mut Budget,
    work: impl FnOnce(&Space<'_>, &mut Budget) -> Result<T, Stop>,
) -> Result<T, Stop> {
    budget.spend(WORK_TO_START)?;
    if !task.fits_in_a_diagram() {
        return Err(Stop::Memory);
    }
    let bdds = BddTable::new(budget.memory());
    let space =
        budget.share(share, |it| Space::new(Encoding::new(&bdds, task, order, it)?, scope, it))?;
    work(&space, budget)
}

impl<'a> Space<'a> {
    fn new(encoding: Encoding<'a>, scope: Scope<'_>, budget: &mut Budget) -> Result<Self, Stop> {
        let bdds = encoding.bdds;
        let task = encoding.task;
        let transitions = Transitions::new(&encoding, budget)?;
        let start = encoding.state(&task.initial_state(), budget)?;
        let win = encoding.formula(&task.win, budget)?;
        let terminal = bdds.or(win, encoding.formula(&task.loss, budget)?, budget)?;
        let (ongoing, beyond) = match scope {
            Scope::Reachable => {
                let first = bdds.and(start, !terminal, budget)?;
                let ongoing = transitions.saturate(first, !terminal, Direction::Forward, budget)?;
                let beyond = transitions.step_all(ongoing, Direction::Forward, |_| true, budget)?;
                (ongoing, bdds.or(beyond, start, budget)?)
            }
            Scope::Possible(mutexes) => {
                let possible = budget.keeping(0.7, |it| possible_states(&encoding, mutexes, it))?;
                (bdds.and(possible, !terminal, budget)?, possible)
            }
        };
        let ends = bdds.and(beyond, terminal, budget)?;
        let wins = bdds.and(ends, win, budget)?;
        let losses = bdds.and(ends, !win, budget)?;
        let is_all_reachable = matches!(scope, Scope::Reachable);
        Ok(Self {
            bdds,
            encoding,
            transitions,
            start,
            is_all_reachable,
            ongoing,
            wins,
            losses,
            live: Cell::new(None),
        })
    }

    pub(crate) fn task(&self) -> &'a Task {
        self.encoding.task
    }

    pub(super) fn leading_to(&self, target: Bdd, budget: &mut Budget) -> Result<Bdd, Stop> {
        self.transitions.saturate(target, self.ongoing, Direction::Backward, budget)
    }

    pub(super) fn has_start(&self, set: Bdd) -> bool {
        self.encoding.contains(set, &self.encoding.task.initial_state())
    }

    pub(crate) fn live(&self, budget: &mut Budget) -> Result<Bdd, Stop> {
        let live = self.live.get().map_or_else(|| self.leading_to(self.wins, budget), Ok)?;
        self.live.set(Some(live));
        Ok(live)
    }

    pub(crate) fn can_be_won(&self, budget: &mut Budget) -> Result<bool, Stop> {
        Ok(if self.is_all_reachable {
            self.wins != Bdd::FALSE
        } else {
            self.has_start(self.live(budget)?)
        })
    }

    /// A fluent that play can take out of its range.
    pub(crate) fn outgrown(&self, budget: &mut Budget) -> Result<Option<&'a Name>, Stop> {
        for (beyond, fluent) in &self.encoding.task.rules.limits {
            let beyond =
                self.bdds.and(self.encoding.formula(beyond, budget)?, self.losses, budget)?;
            if beyond != Bdd::FALSE
                && (self.is_all_reachable || self.has_start(self.leading_to(beyond, budget)?))
            {
                return Ok(Some(fluent));
            }
        }
        Ok(None)
    }

    pub(super) fn dead_ends(&self, budget: &mut Budget) -> Result<Bdd, Stop> {
        self.bdds.and(self.ongoing, !self.live(budget)?, budget)
    }

    /// All the states, and the wins among them.
    pub(crate) fn count(&self) -> (UBig, UBig) {
        let [ongoing, wins, losses] =
            [self.ongoing, self.wins, self.losses].map(|set| self.encoding.count(set));
        (ongoing + &wins + losses, wins)
    }

    pub(crate) fn count_dead_ends(&self, budget: &mut Budget) -> Result<UBig, Stop> {
        Ok(self.encoding.count(self.dead_ends(budget)?))
    }
}

impl Reach for Space<'_> {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let formula = self.encoding.formula(formula, budget)?;
        for &set in &[self.ongoing, self.wins, self.losses][..if before_the_end { 1 } else { 3 }] {
            if !self.bdds.are_disjoint(set, formula, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Leaves out the mutexes that would make the diagram large, which only lets more states in.
fn possible_states(
    encoding: &Encoding<'_>,
    mutexes: Option<&Mutexes<'_>>,
    budget: &mut Budget,
) -> Result<Bdd, Stop> {
    let bdds = encoding.bdds;
    let task = encoding.task;
    let beside = |given: Option<Fact>, variable: usize| {
        let allows =
            |&it: &Fact| mutexes.is_none_or(|mutexes| mutexes.allows_pair(it, given.unwrap_or(it)));
        let mut values = FixedBitSet::with_capacity(task.variables[variable].size());
        values.extend(task.values(variable).filter(allows).map(Fact::value));
        (variable, values)
    };
    let alone = Cube(task.basic_variables().map(|variable| beside(None, variable)).collect());
    let mut possible = encoding.cube(&alone, budget)?;
    if mutexes.is_none() {
        return Ok(possible);
    }
    let mut upward: Vec<_> = alone.0.iter().collect();
    upward.sort_by_key(|(variable, _)| Reverse(encoding.levels(*variable).next()));
    for (position, (variable, values)) in upward.iter().enumerate() {
        let narrowed = budget.keeping(0.75, |budget| {
            let mut cases = Vec::new();
            for fact in values.ones().map(|value| Fact::new(*variable, value)) {
                budget.spend(10 * task.fact_count())?;
                let below =
                    upward[..position].iter().map(|(other, all)| (beside(Some(fact), *other), all));
                let narrower =
                    below.filter(|(constraint, all)| constraint.1 != **all).map(|it| it.0);
                let own = Cube::of_facts(task, [fact]).0;
                cases.push(encoding.cube(&Cube(narrower.chain(own).collect()), budget)?);
            }
            let narrowed = bdds.and(possible, bdds.any(&cases, budget)?, budget)?;
            Ok::<_, Stop>(
                (bdds.size(narrowed, MAX_MUTEX_NODES, budget)? < MAX_MUTEX_NODES)
                    .then_some(narrowed),
            )
        });
        possible = narrowed.ok().flatten().unwrap_or(possible);
    }
    Ok(possible)
}
