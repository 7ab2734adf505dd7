//! Which trial is made next.
//!
//! Each has a share of its own, and the dead-ends that it turns up are looked into before the next.
//! No kind of trial finds every kind of mistake, so the kinds take turns by the work that they have had.

use itertools::Itertools;

use super::Hunter;
use super::hazards::Risk;
use crate::{ActionId, Budget, Stop};

/// How often each kind of trial is made again, from other points and with more patience.
const ROUNDS: usize = 8;
const WALKS: usize = 200;

/// Hazards are given by their positions, and then comes the round.
#[derive(Clone, Debug)]
pub(super) enum Trial {
    /// A hazard's moves, from some of the points of a plan at which they are open.
    Deviate {
        hazard: usize,
        plan: usize,
        occasions: Vec<(usize, ActionId)>,
    },
    /// A hazard's move, as early and as unprepared as can be.
    Earliest(usize),
    /// The same, under stronger detectors and after other moves.
    Vary(usize, usize),
    /// The same, with a search to decide whether the result can be won.
    Settle(usize, usize),
    /// Runs the counters down, from a position on the first plan.
    Drain(usize),
    /// Many moves that no plan makes, one after another.
    Needless(usize),
    RandomWalk,
}

pub(super) struct Lane {
    trials: std::vec::IntoIter<Trial>,
    weight: u64,
    spent: u64,
}

impl Lane {
    fn new(weight: u64, trials: impl IntoIterator<Item = Trial>) -> Self {
        Self { trials: trials.into_iter().collect_vec().into_iter(), weight, spent: 0 }
    }
}

impl Hunter<'_> {
    /// The trials that need little or no search.
    pub(crate) fn hunt_nearby(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let steps = self.deviations(budget)?;
        budget
            .keeping(0.6, |budget| self.run(&mut vec![Lane::new(1, steps)], budget))
            .or(budget.spend(0))?;
        let earliest = self.hazards_where(|risk| risk < Risk::Doubtful).map(Trial::Earliest);
        let drains = self.points_to_drain_from().into_iter().map(Trial::Drain);
        self.run(
            &mut vec![
                Lane::new(9, earliest),
                Lane::new(3, drains),
                Lane::new(1, std::iter::repeat_n(Trial::RandomWalk, WALKS / 4)),
            ],
            budget,
        )
    }

    /// It goes on from where it stopped.
    pub(crate) fn hunt_afar(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let mut lanes = self.lanes.take().unwrap_or_else(|| self.far_lanes());
        let hunted = self.run(&mut lanes, budget);
        self.lanes = Some(lanes);
        hunted
    }

    fn far_lanes(&self) -> Vec<Lane> {
        let certain = self.hazards_where(|risk| risk < Risk::Doubtful).collect_vec();
        let doubtful = self.hazards_where(|risk| risk == Risk::Doubtful).collect_vec();
        let rounds = |hazards: &[usize]| (1..=ROUNDS).cartesian_product(hazards.to_vec());
        let untried = certain.iter().copied().filter(|&it| !self.tried[it]).map(Trial::Earliest);
        vec![
            Lane::new(4, untried),
            Lane::new(4, rounds(&certain).map(|(round, hazard)| Trial::Vary(hazard, round))),
            Lane::new(2, rounds(&doubtful).map(|(round, hazard)| Trial::Vary(hazard, round))),
            Lane::new(2, rounds(&certain).map(|(round, hazard)| Trial::Settle(hazard, round))),
            Lane::new(3, (1..=2 * ROUNDS).map(Trial::Needless)),
            Lane::new(2, std::iter::repeat_n(Trial::RandomWalk, WALKS)),
        ]
    }

    fn hazards_where(&self, is_wanted: impl Fn(Risk) -> bool) -> impl Iterator<Item = usize> {
        self.hazards.all.iter().positions(move |hazard| is_wanted(hazard.risk))
    }

    fn run(&mut self, lanes: &mut Vec<Lane>, budget: &mut Budget) -> Result<(), Stop> {
        self.look_into_suspects(budget)?;
        while let Some(next) = lanes.iter().position_min_by_key(|it| it.spent / it.weight) {
            let Some(trial) = lanes[next].trials.next() else {
                lanes.remove(next);
                continue;
            };
            let left = budget.left();
            // One that runs out of its share has still shown what it could.
            let _ = self.make(trial, budget);
            lanes[next].spent += 1 + left - budget.left();
            self.look_into_suspects(budget)?;
        }
        Ok(())
    }

    fn make(&mut self, trial: Trial, budget: &mut Budget) -> Result<(), Stop> {
        match trial {
            Trial::Deviate { hazard, plan, occasions } => {
                budget.share(0.005, |it| self.deviate(hazard, plan, &occasions, it))
            }
            Trial::Earliest(hazard) => budget.share(0.01, |it| self.make_earliest(hazard, it)),
            Trial::Vary(hazard, round) => budget.share(0.03, |it| self.vary(hazard, round, it)),
            Trial::Settle(hazard, round) => {
                budget.share(0.03, |it| self.make_and_settle(hazard, round, it))
            }
            Trial::Drain(position) => budget.share(0.02, |it| self.drain_from(position, it)),
            Trial::Needless(round) => budget.share(0.06, |it| self.make_needless_moves(round, it)),
            Trial::RandomWalk => budget.share(0.005, |it| self.walk_at_random(it)),
        }
    }
}
