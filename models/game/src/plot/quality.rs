//! How good a story is. Each feature is from 0 to 1, and is 1 where there is nothing to judge.

use aem_semantics::drama::Feature;
use itertools::Itertools;
use smallvec::SmallVec;

use super::definition::Ties;
use super::{Plot, PlotHistory, SmallSet};
use crate::{End, Game};

/// More goals at once than this are no more of a choice.
const ENOUGH_OPTIONS: f64 = 3.0;

/// What one player is predicted to enjoy, each from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Taste {
    pub confidence: f64,
    pub points: Vec<f64>,
    /// For those of the author's that the player can see.
    pub interventions: Vec<Option<f64>>,
}

impl Taste {
    /// The player's interest in a story and the author's `quality`, mixed by confidence.
    pub fn blend(&self, history: &PlotHistory, quality: f64) -> f64 {
        let of_points = history.points().map(|it| self.points[it]);
        let of_interventions = history.used.iter().filter_map(|it| self.interventions[it]);
        let mut total = 0.0;
        let mut count = 0.0;
        for interest in of_points.chain(of_interventions) {
            total += interest;
            count += 1.0;
        }
        if count == 0.0 {
            return quality;
        }
        self.confidence * total / count + (1.0 - self.confidence) * quality
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 1.0 } else { part / whole }
}

impl PlotHistory {
    /// The weighted mean of the features, or with no weights given the plain mean. A story that gets stuck is worth nothing.
    pub fn quality(&self, game: &Game, plot: &Plot, end: End) -> f64 {
        if end == End::DeadEnd {
            return 0.0;
        }
        let weights = &game.task.world.drama.weights;
        if weights.is_empty() {
            let total: f64 = Feature::ALL.iter().map(|&it| self.feature(plot, it)).sum();
            return total / Feature::ALL.len() as f64;
        }
        let total: f64 =
            weights.iter().map(|(feature, weight)| weight.0 * self.feature(plot, *feature)).sum();
        total / weights.iter().map(|(_, weight)| weight.0).sum::<f64>()
    }

    pub fn feature(&self, plot: &Plot, feature: Feature) -> f64 {
        let length = self.sequence.len() as f64;
        let pair_count = (length - 1.0).max(0.0);
        let (first_half, second_half) = self.sequence.split_at(self.sequence.len() / 2);
        match feature {
            Feature::LocationFlow => {
                share(self.tied_pairs(plot, |it| it.same_location), pair_count)
            }
            Feature::ThoughtFlow => {
                share(self.tied_pairs(plot, |it| it.shared_thought), pair_count)
            }
            Feature::Motivation => self.motivation(plot),
            Feature::Momentum => {
                let possible =
                    self.happened.iter().map(|it| plot.ties[it].builds_on & self.happened);
                let possible: usize = possible.map(SmallSet::len).sum();
                share(self.tied_pairs(plot, |it| it.builds_on), possible as f64)
            }
            Feature::PlotMixing => {
                let shares = subplot_shares(plot, first_half);
                let entropy = shares.iter().map(|share| -share * libm::log(*share)).sum();
                if shares.is_empty() {
                    1.0
                } else {
                    share(entropy, libm::log(plot.subplot_count as f64))
                }
            }
            Feature::PlotHoming => {
                subplot_shares(plot, second_half).into_iter().reduce(f64::max).unwrap_or(1.0)
            }
            Feature::Choices => share(self.freedom, length).min(1.0),
            Feature::Options => self.options(plot),
            Feature::Manipulativity => 1.0 - (self.cost / length.max(1.0)).min(1.0),
        }
    }

    /// How many points come straight after one that they are tied to.
    fn tied_pairs(&self, plot: &Plot, tie: fn(&Ties) -> SmallSet) -> f64 {
        let pairs = self.points().tuple_windows();
        pairs.filter(|&(first, then)| tie(&plot.ties[then]).contains(first)).count() as f64
    }

    /// Of the points that have motivators, the share that came after one.
    fn motivation(&self, plot: &Plot) -> f64 {
        let mut before = SmallSet::EMPTY;
        let mut judged = 0.0;
        let mut motivated = 0.0;
        for point in self.points() {
            let motivators = plot.ties[point].motivators;
            judged += f64::from(!motivators.is_empty());
            motivated += f64::from(motivators.intersects(before));
            before.insert(point);
        }
        share(motivated, judged)
    }

    /// How many goals the player has had at once. Early ones count for more.
    fn options(&self, plot: &Plot) -> f64 {
        if plot.player_goals.is_empty() {
            return 1.0;
        }
        let length = self.sequence.len() as f64;
        let mut so_far = SmallSet::EMPTY;
        let mut total = 0.0;
        for (place, point) in self.points().enumerate() {
            so_far.insert(point);
            let active = plot.player_goals.iter().filter(|goal| {
                let has_begun = goal.from.is_empty() || goal.from.intersects(so_far);
                has_begun && !goal.until.intersects(so_far)
            });
            total += (length - place as f64) * (active.count() as f64 / ENOUGH_OPTIONS).min(1.0);
        }
        share(total, length * (length + 1.0) / 2.0)
    }
}

/// Of the subplots that these points have.
fn subplot_shares(plot: &Plot, points: &[u8]) -> SmallVec<[f64; 4]> {
    let mut counts = SmallVec::<[f64; 4]>::from_elem(0.0, plot.subplot_count);
    for &point in points {
        if let Some(subplot) = plot.ties[usize::from(point)].subplot {
            counts[subplot] += 1.0;
        }
    }
    let total: f64 = counts.iter().sum();
    counts.into_iter().filter(|&count| count > 0.0).map(|count| count / total).collect()
}
