//! Draws the player's choices so that two stories from one seed stay alike.
//!
//! Each plot point has a clock with a random time on it, which runs while the point is open, at the pace
//! of its weight. The first to run out happens. That picks in proportion to the weights, and unlike a
//! draw from a list, it does not reshuffle the whole story when one point comes or goes.

use rand::Rng;

use super::Step;
use crate::Random;

/// A clock for each plot point, and one for ending without any.
pub(super) struct Race(Vec<f64>);

fn wind(random: &mut Random) -> f64 {
    -(1.0 - random.random::<f64>()).ln()
}

impl Race {
    pub(super) fn new(points: usize, random: &mut Random) -> Self {
        Self((0..=points).map(|_| wind(random)).collect())
    }

    pub(super) fn winner<'s>(
        &mut self,
        prospects: &[(&'s Step, f64)],
        random: &mut Random,
    ) -> Option<&'s Step> {
        let last = self.0.len() - 1;
        let clock = |step: &Step| last.min(step.points.trailing_zeros() as usize);
        // Steps that bring several points may share a clock.
        if prospects.iter().any(|(step, _)| step.points.count_ones() > 1) {
            let waits = prospects.iter().map(|&(step, weight)| (step, wind(random) / weight));
            return waits.min_by(|left, right| left.1.total_cmp(&right.1)).map(|it| it.0);
        }
        let waits = prospects.iter().map(|&(step, weight)| (step, self.0[clock(step)] / weight));
        let (winner, wait) = waits.min_by(|left, right| left.1.total_cmp(&right.1))?;
        prospects.iter().for_each(|&(step, weight)| self.0[clock(step)] -= wait * weight);
        Some(winner)
    }
}
