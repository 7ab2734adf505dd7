//! What a set of games shows, and how surely.

use aem_game::{End, Game};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;
use statrs::stats_tests::Alternative;
use statrs::stats_tests::mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu};

use crate::arena::Record;

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_964;

/// With its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    pub interval: [f64; 2],
}

impl Estimate {
    /// By Student's t, within what is possible. One sample rules nothing out.
    pub(crate) fn of_mean(samples: &[f64], [least, most]: [f64; 2]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let t = StudentsT::new(0.0, 1.0, count - 1.0).map(|it| it.inverse_cdf(0.975));
        let margin = t.map_or(f64::INFINITY, |t| t * samples.std_dev() / count.sqrt());
        Self { mean, interval: [(mean - margin).max(least), (mean + margin).min(most)] }
    }

    /// By Wilson's score, which stays honest at 0% and 100%.
    fn of_rate(hits: usize, count: usize) -> Self {
        let count = count as f64;
        let mean = hits as f64 / count;
        let pull = Z * Z / count;
        let margin = (pull * mean * (1.0 - mean) + pull * pull / 4.0).sqrt();
        Self {
            mean,
            interval: [-margin, margin]
                .map(|it| ((mean + pull / 2.0 + it) / (1.0 + pull)).clamp(0.0, 1.0)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub rounds: Estimate,
    /// The goal, or an ending that wins.
    pub wins: Estimate,
    pub dead_ends: Estimate,
    /// Those of each of the lore's pitfalls.
    pub falls: Vec<Estimate>,
    /// An ending that does not win.
    pub lost: Estimate,
    pub value: Estimate,
    pub rewards: Vec<f64>,
    pub moves: usize,
}

/// By the Mann-Whitney test, two-sided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub u: f64,
    pub p: f64,
}

impl Summary {
    pub fn new(game: &Game, records: &[Record]) -> Self {
        let rewards: Vec<f64> = records.iter().map(|record| game.reward(record.end)).collect();
        let rate = |counts: &dyn Fn(End) -> bool| {
            Estimate::of_rate(records.iter().filter(|it| counts(it.end)).count(), records.len())
        };
        let rounds: Vec<f64> = records.iter().map(|record| record.rounds as f64).collect();
        let fall = |pitfall: usize| {
            let falls = records.iter().filter(|it| it.pitfall == Some(pitfall));
            Estimate::of_rate(falls.count(), records.len())
        };
        Self {
            falls: (0..game.lore.pitfalls.len()).map(fall).collect(),
            rounds: Estimate::of_mean(&rounds, [0.0, game.scoring.horizon as f64]),
            wins: rate(&|end| game.is_win(end)),
            dead_ends: rate(&|end| end == End::DeadEnd),
            lost: rate(&|end| matches!(end, End::Ending(_)) && !game.is_win(end)),
            value: Estimate::of_mean(&rewards, game.reward_range().into()),
            moves: records.iter().map(|record| record.moves).sum(),
            rewards,
        }
    }

    /// These rewards against the other's.
    pub fn compare(&self, other: &Self) -> Option<Comparison> {
        let method = MannWhitneyUMethod::AsymptoticInclContinuityCorrection;
        let (u, p) =
            mannwhitneyu(&self.rewards, &other.rewards, method, Alternative::TwoSided).ok()?;
        // Where every game has the same reward, there is no spread to divide by.
        Some(Comparison { u, p: if p.is_nan() { 1.0 } else { p } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_their_textbook_values() {
        let near = |left: [f64; 2], right: [f64; 2]| {
            (0..2).all(|end| (left[end] - right[end]).abs() < 1e-3)
        };
        assert!(near(Estimate::of_rate(0, 10).interval, [0.0, 0.2775]));
        assert!(near(Estimate::of_rate(50, 100).interval, [0.4038, 0.5962]));
        assert!(near(Estimate::of_mean(&[1.0, 2.0, 3.0], [-9.0, 9.0]).interval, [-0.4841, 4.4841]));
        assert!(near(Estimate::of_mean(&[1.0, 2.0, 3.0], [0.0, 9.0]).interval, [0.0, 4.4841]));
        assert!(near(Estimate::of_mean(&[1.0], [0.0, 9.0]).interval, [0.0, 9.0]));
    }
}
