//! What a set of games says of their plots.

use aem_game::Game;
use aem_game::plot::PlotHistory;
use itertools::Itertools;

use crate::Estimate;
use crate::arena::Record;

#[derive(Clone, Debug, PartialEq)]
pub struct PlotStatistics {
    /// Of each story, sorted.
    pub qualities: Vec<f64>,
    pub mean_interventions: f64,
    pub mean_length: f64,
    /// How many different sequences of plot points there were.
    pub distinct: usize,
    /// By plot point, the share of the stories that have it.
    pub frequencies: Vec<f64>,
}

impl PlotStatistics {
    /// `None` where the story has no plot points.
    pub fn new(game: &Game, records: &[Record]) -> Option<Self> {
        let plot = game.plot.as_ref()?;
        let mut histories = Vec::new();
        let mut qualities = Vec::new();
        for record in records {
            let history = record.history.as_deref()?;
            histories.push(history);
            qualities.push(history.quality(game, plot, record.end));
        }
        qualities.sort_by(f64::total_cmp);
        let mean = |of: &dyn Fn(&PlotHistory) -> usize| {
            histories.iter().map(|it| of(it)).sum::<usize>() as f64 / histories.len() as f64
        };
        let frequency = |point| mean(&|it| it.happened.contains(point).into());
        Some(Self {
            qualities,
            mean_interventions: mean(&|it| it.intervention_count),
            mean_length: mean(&|it| it.sequence.len()),
            distinct: histories.iter().map(|it| &it.sequence).unique().count(),
            frequencies: (0..plot.point_count()).map(frequency).collect(),
        })
    }

    pub fn quality(&self) -> Estimate {
        Estimate::of_mean(&self.qualities, [0.0, 1.0])
    }

    /// The share of the `unmanaged` stories that one of ours beats, with a tie counted as half.
    pub fn percentile(&self, unmanaged: &Self) -> Estimate {
        const TIE: f64 = 1e-9;
        let count = unmanaged.qualities.len() as f64;
        let below = |limit: f64| unmanaged.qualities.partition_point(|&it| it < limit) as f64;
        let rank = |quality: &f64| (below(quality - TIE) + below(quality + TIE)) / 2.0 / count;
        Estimate::of_mean(&self.qualities.iter().map(rank).collect_vec(), [0.0, 1.0])
    }
}
