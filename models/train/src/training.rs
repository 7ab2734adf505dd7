//! The cycle of self-play, training and the gate.

use std::sync::Arc;
use std::time::Instant;

use aem_game::{Game, random_stream};
use aem_managers::model::{About, Iteration, Model, learners};
use aem_semantics::Side;
use itertools::Itertools;
use rand::RngCore;
use rayon::prelude::*;

use crate::episode::{Mode, Sample};
use crate::gate::{Gate, Score};
use crate::learner::Learner;
use crate::lessons::Lessons;
use crate::scale::Scale;
use crate::self_play::SelfPlay;
use crate::starts::Starts;
use crate::tensors::Weights;

/// A world with no more states than this is learned in the time of a coffee.
const SMALL_WORLD: usize = 100_000;

const FIRST_RATE: f64 = 0.002;
const RATE_AFTER_STALL: f64 = 0.6;
const STRETCH: usize = 10;
/// As a share of the rewards' range.
const LEAST_GAIN: f64 = 0.0005;
const MAX_STALLS: usize = 5;

pub(crate) fn is_small(game: &Game) -> bool {
    game.solved_graph().is_some_and(|graph| graph.state_count() <= SMALL_WORLD)
}

pub(crate) fn default_minutes(game: &Game) -> f64 {
    if is_small(game) { 2.0 } else { 15.0 }
}

pub(crate) struct Training<'g> {
    self_play: SelfPlay,
    starts: Starts<'g>,
    about: About,
    current: Weights,
    candidates: Weights,
    gate: Gate,
    pub(crate) scale: Scale,
    learners: Vec<Learner>,
    /// Those of the last iteration.
    samples: Vec<Sample>,
    /// Of the current networks, where they have met each other.
    scores: Option<[Score; 2]>,
}

impl<'g> Training<'g> {
    pub(crate) fn new(
        game: &'g Arc<Game>,
        model: Model,
        gate: Gate,
        scale: Scale,
    ) -> anyhow::Result<Self> {
        let Model { about, current, candidates } = model;
        let self_play = SelfPlay::new(game, about.player, scale);
        let learners = candidates.iter().map(|(&id, it)| Learner::new(id, it, scale.device));
        Ok(Self {
            self_play,
            starts: Starts::new(game),
            about,
            current: Weights::upload(&current, scale.device),
            candidates: Weights::upload(&candidates, scale.device),
            gate,
            scale,
            learners: learners.try_collect()?,
            samples: Vec::new(),
            scores: None,
        })
    }

    pub(crate) fn about(&self) -> &About {
        &self.about
    }

    /// Fetches the weights from the device.
    pub(crate) fn checkpoint(&self) -> Model {
        let [current, candidates] = [&self.current, &self.candidates].map(Weights::download);
        Model { about: self.about.clone(), current, candidates }
    }

    pub(crate) fn iterate(&mut self) -> Iteration {
        let started = Instant::now();
        let About { seed, history, .. } = &self.about;
        let mut random = random_stream(*seed, history.len());
        let (seconds, games) = history.last().map_or((0.0, 0), |it| (it.seconds, it.games));

        let starts = self.starts.draw(self.scale.games, &self.samples, &mut random);
        let episodes =
            self.self_play.play(&self.current, &starts, Mode::Exploring, random.next_u64());
        self.samples = episodes.into_iter().flat_map(|game| game.samples).collect();
        self.candidates = self.fit(random.next_u64());
        let (candidate, value) = self.hold_gate(random.next_u64());

        let iteration = Iteration {
            seconds: seconds + started.elapsed().as_secs_f64(),
            games: games + self.scale.games,
            candidate,
            value,
        };
        self.about.history.push(iteration);
        iteration
    }

    fn fit(&mut self, seed: u64) -> Weights {
        let rate = FIRST_RATE * RATE_AFTER_STALL.powi(self.stalls().min(MAX_STALLS) as i32);
        let Self { learners, samples, self_play, scale, .. } = self;
        let fit = |learner: &mut Learner| {
            let lessons = Lessons::upload(learner.id, samples, &self_play.search, scale.device);
            let random = &mut random_stream(seed, 0);
            let batches = lessons.as_ref().map(|all| all.batches(scale.batch, random));
            (learner.id, learner.fit(batches.into_iter().flatten(), rate))
        };
        Weights::from_iter(learners.par_iter_mut().map(fit).collect::<Vec<_>>())
    }

    /// Each side's candidate meets the other side's current networks. Gives the mean rewards of the
    /// manager's candidate and of the manager that is kept.
    fn hold_gate(&mut self, seed: u64) -> (f64, f64) {
        let sides = learners(self.about.player);
        // An imitation of the player takes no part in these games.
        self.current = self.current.with(&self.candidates, |id| !sides.contains(&id.side));
        let measure = |weights: &Weights| {
            Score::measure(&self.self_play, weights, self.scale.games / 4, seed)
        };
        let mut held = self.scores.unwrap_or_else(|| measure(&self.current));
        let mut candidate = 0.0;
        let mut was_any_refused = false;
        for &side in sides {
            let weights = self.current.with(&self.candidates, |id| id.side == side);
            let new = measure(&weights);
            candidate = new[Side::Manager as usize].mean;
            if self.gate.admits(new[side as usize], held[side as usize]) {
                self.current = weights;
                held = new;
            } else {
                was_any_refused = true;
            }
        }
        // A score that has kept a candidate out may have been lucky, so it is not used twice.
        self.scores = (!was_any_refused).then_some(held);
        (candidate, held[Side::Manager as usize].mean)
    }

    /// How many stretches of iterations have been no better than the one before.
    fn stalls(&self) -> usize {
        let (least, most) = self.self_play.game.reward_range();
        let mean =
            |stretch: &[Iteration]| stretch.iter().map(|it| it.value).sum::<f64>() / STRETCH as f64;
        let means = self.about.history.chunks_exact(STRETCH).map(mean);
        means
            .tuple_windows()
            .filter(|(before, after)| after - before <= LEAST_GAIN * (most - least))
            .count()
    }

    pub(crate) fn has_settled(&self) -> bool {
        self.stalls() >= MAX_STALLS
    }

    /// The seconds that an iteration takes.
    pub(crate) fn pace(&self) -> f64 {
        let history = &self.about.history;
        history.last().map_or(0.0, |it| it.seconds / history.len() as f64)
    }
}
