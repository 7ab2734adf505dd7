//! How good a story is. Each feature is from 0 to 1, and is 1 where there is nothing to judge.

use aem_semantics::drama::Feature;
use itertools::Itertools;
use smallvec::SmallVec;

use super::plot::{Traits, members};
use super::{Plot, Points, Telling};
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
    pub(super) fn blend(&self, telling: &Telling, quality: f64) -> f64 {
        let seen = telling
            .points()
            .map(|it| self.points[it])
            .chain(members(telling.used).filter_map(|it| self.interventions[it]));
        let (total, count) = seen.fold((0.0, 0.0), |(total, count), it| (total + it, count + 1.0));
        if count == 0.0 {
            quality
        } else {
            self.confidence * total / count + (1.0 - self.confidence) * quality
        }
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 1.0 } else { part / whole }
}

impl Telling {
    /// The weighted mean of the features, or with no weights given the plain mean. A story that gets stuck is worth nothing.
    pub fn quality(&self, game: &Game, plot: &Plot, end: End) -> f64 {
        let (weights, even) = (
            &game.task.world.drama.weights,
            Feature::ALL.map(|it| (it, aem_semantics::Weight(1.0))),
        );
        let weights = if weights.is_empty() { &even[..] } else { weights };
        let total: f64 =
            weights.iter().map(|(feature, weight)| weight.0 * self.feature(plot, *feature)).sum();
        if end == End::DeadEnd {
            0.0
        } else {
            total / weights.iter().map(|(_, weight)| weight.0).sum::<f64>()
        }
    }

    pub fn feature(&self, plot: &Plot, feature: Feature) -> f64 {
        let length = self.sequence.len() as f64;
        let following = |partners: fn(&Traits) -> Points| {
            self.points()
                .tuple_windows()
                .filter(|&(first, then)| partners(&plot.traits[then]) >> first & 1 == 1)
                .count() as f64
        };
        let (first_half, second_half) = self.sequence.split_at(self.sequence.len() / 2);
        match feature {
            Feature::LocationFlow => {
                share(following(|it| it.same_location), (length - 1.0).max(0.0))
            }
            Feature::ThoughtFlow => {
                share(following(|it| it.shared_thought), (length - 1.0).max(0.0))
            }
            Feature::Motivation => {
                let judged = self
                    .moments()
                    .map(|(point, before)| (plot.traits[point].motivators, before))
                    .filter(|it| it.0 != 0);
                share(
                    judged.clone().filter(|(motivators, before)| motivators & before != 0).count()
                        as f64,
                    judged.count() as f64,
                )
            }
            Feature::Momentum => {
                let pairs = members(self.happened)
                    .map(|it| (plot.traits[it].builds_on & self.happened).count_ones());
                share(following(|it| it.builds_on), pairs.sum::<u32>().into())
            }
            Feature::PlotMixing => {
                let shares = subplot_shares(plot, first_half);
                let entropy = shares.iter().map(|share| -share * share.ln()).sum();
                if shares.is_empty() { 1.0 } else { share(entropy, (plot.subplots as f64).ln()) }
            }
            Feature::PlotHoming => {
                subplot_shares(plot, second_half).into_iter().reduce(f64::max).unwrap_or(1.0)
            }
            Feature::Choices => share(self.freedom, length).min(1.0),
            Feature::Options if plot.player_goals.is_empty() => 1.0,
            Feature::Options => {
                let options = self.moments().map(|(point, before)| {
                    let now = before | 1 << point;
                    let active = plot.player_goals.iter().filter(|(from, until)| {
                        (*from == 0 || from & now != 0) && until & now == 0
                    });
                    (active.count() as f64 / ENOUGH_OPTIONS).min(1.0)
                });
                let weighted =
                    options.enumerate().map(|(at, options)| (length - at as f64) * options);
                share(weighted.sum(), length * (length + 1.0) / 2.0)
            }
            Feature::Manipulativity => 1.0 - (self.cost / length.max(1.0)).min(1.0),
        }
    }

    /// Each point, with those before it.
    fn moments(&self) -> impl Iterator<Item = (usize, Points)> + Clone {
        self.points()
            .scan(0, |before, point| Some((point, std::mem::replace(before, *before | 1 << point))))
    }
}

/// Of the subplots that these points have.
fn subplot_shares(plot: &Plot, points: &[u8]) -> SmallVec<[f64; 4]> {
    let mut counts = SmallVec::<[f64; 4]>::from_elem(0.0, plot.subplots);
    points
        .iter()
        .filter_map(|&it| plot.traits[usize::from(it)].subplot)
        .for_each(|subplot| counts[subplot] += 1.0);
    let total: f64 = counts.iter().sum();
    counts.into_iter().filter(|&count| count > 0.0).map(|count| count / total).collect()
}
