//! What a set of games says of their stories.

use itertools::Itertools;

use super::{Plot, Telling};
use crate::Game;
use crate::arena::Record;
use crate::statistics::Estimate;

#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// Of each story, sorted.
    pub qualities: Vec<f64>,
    pub interventions: f64,
    pub length: f64,
    /// How many different sequences of plot points there were.
    pub distinct: usize,
    /// By plot point, the share of the stories that have it.
    pub frequencies: Vec<f64>,
}

impl Survey {
    pub fn new(game: &Game, plot: &Plot, records: &[Record]) -> Self {
        let stories =
            records.iter().filter_map(|it| Some((it.telling.as_deref()?, it.end))).collect_vec();
        let mean = |of: &dyn Fn(&Telling) -> usize| {
            stories.iter().map(|it| of(it.0)).sum::<usize>() as f64 / stories.len() as f64
        };
        Self {
            qualities: stories
                .iter()
                .map(|(telling, end)| telling.quality(game, plot, *end))
                .sorted_by(f64::total_cmp)
                .collect(),
            interventions: mean(&|it| it.interventions),
            length: mean(&|it| it.sequence.len()),
            distinct: stories.iter().map(|it| &it.0.sequence).unique().count(),
            frequencies: (0..plot.traits.len())
                .map(|point| mean(&|it| usize::from(it.happened >> point & 1 == 1)))
                .collect(),
        }
    }

    pub fn quality(&self) -> Estimate {
        Estimate::of_mean(&self.qualities, [0.0, 1.0])
    }

    /// The share of the `unmanaged` stories that one of ours beats, with a tie counted as half.
    pub fn percentile(&self, unmanaged: &Self) -> Estimate {
        const TIE: f64 = 1e-9;
        let below = |limit: f64| unmanaged.qualities.partition_point(|&it| it < limit) as f64;
        let ranks = self
            .qualities
            .iter()
            .map(|it| (below(it - TIE) + below(it + TIE)) / 2.0 / unmanaged.qualities.len() as f64);
        Estimate::of_mean(&ranks.collect_vec(), [0.0, 1.0])
    }
}
