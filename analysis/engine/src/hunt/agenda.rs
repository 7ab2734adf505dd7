//! Which trial is made next.
//!
//! Each has a share of its own, and the dead-ends that it turns up are looked into before the next.
//! No kind of trial finds every kind of mistake, so the kinds take turns by the work that they have had.

use itertools::Itertools;

use super::Hunter;
use super::aims::Risk;
use crate::{ActionId, Budget, Stop};

/// How often each kind of trial is made again, from other points and with more patience.
const ROUNDS: usize = 8;
const WALKS: usize = 200;

/// Aims are given by their positions, and then comes the round.
#[derive(Clone, Debug)]
pub(super) enum Trial {
    /// An aim's moves, from some of the points of a plan at which they are open.
    StepOff {
        aim: usize,
        plan: usize,
        occasions: Vec<(usize, ActionId)>,
    },
    Rush(usize),
    Vary(usize, usize),
    Settle(usize, usize),
    /// From a position on the first plan.
    Burn(usize),
    Spree(usize),
    Wander,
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
        let steps = self.steps_off_the_plans(budget)?;
        budget
            .keeping(0.6, |budget| self.run(&mut vec![Lane::new(1, steps)], budget))
            .or(budget.spend(0))?;
        let rushes = self.aims_where(|risk| risk < Risk::Doubtful).map(Trial::Rush);
        let burns = self.points_to_burn_from().into_iter().map(Trial::Burn);
        self.run(
            &mut vec![
                Lane::new(9, rushes),
                Lane::new(3, burns),
                Lane::new(1, std::iter::repeat_n(Trial::Wander, WALKS / 4)),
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
        let certain = self.aims_where(|risk| risk < Risk::Doubtful).collect_vec();
        let doubtful = self.aims_where(|risk| risk == Risk::Doubtful).collect_vec();
        let rounds = |aims: &[usize]| (1..=ROUNDS).cartesian_product(aims.to_vec());
        let untried = certain.iter().copied().filter(|&it| !self.tried[it]).map(Trial::Rush);
        vec![
            Lane::new(4, untried),
            Lane::new(4, rounds(&certain).map(|(round, aim)| Trial::Vary(aim, round))),
            Lane::new(2, rounds(&doubtful).map(|(round, aim)| Trial::Vary(aim, round))),
            Lane::new(2, rounds(&certain).map(|(round, aim)| Trial::Settle(aim, round))),
            Lane::new(3, (1..=2 * ROUNDS).map(Trial::Spree)),
            Lane::new(2, std::iter::repeat_n(Trial::Wander, WALKS)),
        ]
    }

    fn aims_where(&self, is_wanted: impl Fn(Risk) -> bool) -> impl Iterator<Item = usize> {
        self.aims.all.iter().positions(move |aim| is_wanted(aim.risk))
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
            Trial::StepOff { aim, plan, occasions } => {
                budget.share(0.005, |it| self.step_off(aim, plan, &occasions, it))
            }
            Trial::Rush(aim) => budget.share(0.01, |it| self.rush(aim, it)),
            Trial::Vary(aim, round) => budget.share(0.03, |it| self.vary(aim, round, it)),
            Trial::Settle(aim, round) => {
                budget.share(0.03, |it| self.make_and_settle(aim, round, it))
            }
            Trial::Burn(position) => budget.share(0.02, |it| self.burn_from(position, it)),
            Trial::Spree(round) => budget.share(0.06, |it| self.go_on_a_spree(round, it)),
            Trial::Wander => budget.share(0.005, |it| self.wander(it)),
        }
    }
}
