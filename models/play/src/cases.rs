//! The player model of Sharma et al.: those who play alike are taken to like alike.

use std::collections::{BTreeMap, BTreeSet};

use aem_game::Game;
use aem_game::plot::Taste;
use itertools::Itertools;

use crate::playtest::TraceEntry;
use crate::{Archive, Playtest, Rating, Ratings};

const NEIGHBOURS: usize = 3;
/// Having played this often is as good as having played more.
const OFTEN: u32 = 5;
/// For what no neighbour has rated.
const INDIFFERENT: f64 = 0.5;

/// From 0 to 1.
fn gap(left: f64, right: f64) -> f64 {
    if left == right { 0.0 } else { (left - right).abs() / (left.abs() + right.abs()) }
}

/// Compares as much of each trace as both have.
fn trace_distance(left: &[TraceEntry], right: &[TraceEntry]) -> f64 {
    let length = left.len().min(right.len());
    if length == 0 {
        return 0.0;
    }
    let traces = [&left[..length], &right[..length]];
    let [left_kinds, right_kinds] = traces.map(|trace| trace.iter().map(|it| &it.kind).counts());
    let shared: usize = left_kinds
        .iter()
        .map(|(kind, count)| right_kinds.get(kind).map_or(0, |it| *it.min(count)))
        .sum();
    let [left_points, right_points] =
        traces.map(|trace| trace.iter().flat_map(|it| &it.plot_points).collect::<BTreeSet<_>>());
    let [left_habits, right_habits] = traces.map(|trace| {
        let counts = trace.iter().map(|it| &it.name).counts();
        let repeated = counts.values().filter(|&&count| count > 1).count();
        let seconds = trace.iter().map(|it| it.seconds).sum::<f64>() / length as f64;
        [
            counts.len() as f64,
            repeated as f64,
            counts.into_values().max().unwrap_or(0) as f64,
            seconds,
        ]
    });
    let differences =
        left_habits.into_iter().zip(right_habits).map(|(left, right)| gap(left, right)).chain([
            1.0 - shared as f64 / length as f64,
            (&left_points ^ &right_points).len() as f64
                / (&left_points | &right_points).len().max(1) as f64,
        ]);
    let squares = differences.map(|it| it * it).collect_vec();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

fn distance(left: &Playtest, right: &Playtest) -> f64 {
    let times = |it: &Playtest| f64::from(it.profile.times_played.min(OFTEN)) / f64::from(OFTEN);
    let distances = [
        (left.profile.experience.share() - right.profile.experience.share()).abs(),
        (times(left) - times(right)).abs(),
        trace_distance(&left.moves, &right.moves),
        trace_distance(&left.interventions, &right.interventions),
    ];
    distances.iter().sum::<f64>() / distances.len() as f64
}

impl Archive {
    /// What the nearest rated playtests say of the player of `current`.
    pub fn predict(&self, game: &Game, current: &Playtest) -> Option<Taste> {
        let rated = self.playtests.iter().map(|it| &it.1).filter(|it| {
            !it.ratings.plot_points.is_empty() || !it.ratings.interventions.is_empty()
        });
        let nearest = rated
            .map(|it| (distance(current, it), &it.ratings))
            .k_smallest_by(NEIGHBOURS, |left, right| left.0.total_cmp(&right.0));
        // The paper weighs by distance, which would favour the least alike.
        let neighbours =
            nearest.map(|(distance, ratings)| (1.0 / (distance + 0.01), ratings)).collect_vec();
        let mean = |opinion: &dyn Fn(&Ratings) -> Option<f64>| {
            let mut total = 0.0;
            let mut weights = 0.0;
            for (weight, ratings) in &neighbours {
                if let Some(opinion) = opinion(ratings) {
                    total += weight * opinion;
                    weights += weight;
                }
            }
            (weights > 0.0).then_some(total / weights)
        };
        let interest = |of: fn(&Ratings) -> &BTreeMap<String, Rating>, name: &str| {
            mean(&|it| Some(of(it).get(name)?.rating.share())).unwrap_or(INDIFFERENT)
        };
        let confidence = |ratings: &Ratings| {
            let all = ratings
                .plot_points
                .values()
                .chain(ratings.interventions.values())
                .chain(&ratings.overall)
                .collect_vec();
            Some(all.iter().map(|it| it.confidence.share()).sum::<f64>() / all.len() as f64)
        };
        let drama = &game.task.world.drama;
        Some(Taste {
            confidence: mean(&confidence)?,
            points: drama
                .points
                .iter()
                .map(|it| interest(|it| &it.plot_points, &it.name))
                .collect(),
            interventions: drama
                .interventions
                .iter()
                .map(|it| it.text.as_ref().map(|_| interest(|it| &it.interventions, &it.name)))
                .collect(),
        })
    }
}
