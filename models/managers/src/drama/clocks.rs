//! Draws the player's choices so that two stories from one seed stay alike.
//!
//! Each plot point has a clock with a random time on it, which runs while the point is open, at the pace
//! of its weight. The first to run out happens. That picks in proportion to the weights, and unlike a
//! draw from a list, it does not reshuffle the whole story when one point comes or goes.

use aem_game::Random;
use aem_game::plot::{PlotStep, Prospect};
use rand::Rng;

/// The time left for each plot point, and then for ending without any.
pub(super) struct ExponentialClocks(Vec<f64>);

fn exponential(random: &mut Random) -> f64 {
    -libm::log(1.0 - random.random::<f64>())
}

/// The step that takes the least time, and that time.
fn soonest<'s>(
    prospects: &[Prospect<'s>],
    mut time_left: impl FnMut(&PlotStep) -> f64,
) -> Option<(&'s PlotStep, f64)> {
    let waits = prospects.iter().map(|it| (it.step, time_left(it.step) / it.weight));
    waits.min_by(|(_, left), (_, right)| left.total_cmp(right))
}

impl ExponentialClocks {
    pub(super) fn new(point_count: usize, random: &mut Random) -> Self {
        Self((0..=point_count).map(|_| exponential(random)).collect())
    }

    pub(super) fn first_to_run_out<'s>(
        &mut self,
        prospects: &[Prospect<'s>],
        random: &mut Random,
    ) -> Option<&'s PlotStep> {
        // Steps that bring several points may share a clock.
        if prospects.iter().any(|it| it.step.points.len() > 1) {
            return soonest(prospects, |_| exponential(random)).map(|(step, _)| step);
        }
        let last = self.0.len() - 1;
        let clock = |step: &PlotStep| step.points.first().unwrap_or(last);
        let (first, wait) = soonest(prospects, |step| self.0[clock(step)])?;
        for Prospect { step, weight } in prospects {
            self.0[clock(step)] -= wait * weight;
        }
        Some(first)
    }
}
