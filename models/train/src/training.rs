//! The cycle of self-play, training and the gate.

use std::sync::Arc;
use std::time::Instant;

use aem_game::{Game, random_stream};
use aem_managers::model::{About, GuidedSearch, Iteration, Model, NetworkId, Networks, learners};
use aem_semantics::Side;
use itertools::Itertools;
use rand::RngCore;
use rayon::prelude::*;
use tch::Device;

use crate::gate::{Gate, Score};
use crate::learner::Learner;
use crate::self_play::{Mode, Sample, SelfPlay};

/// A world with no more states than this is learned in the time of a coffee.
const SMALL_WORLD: usize = 100_000;

const MAX_GAMES: usize = 1024;
/// The inputs that an iteration's searches should read, where that allows a few games.
const WORK_PER_ITERATION: usize = 500_000_000;
const FIRST_RATE: f64 = 0.002;
const RATE_AFTER_STALL: f64 = 0.6;
const STRETCH: usize = 10;
/// As a share of the rewards' range.
const LEAST_GAIN: f64 = 0.0005;
const MAX_STALLS: usize = 5;

pub(crate) fn default_minutes(game: &Game) -> f64 {
    if game.solved_graph().is_some_and(|it| it.state_count() <= SMALL_WORLD) { 2.0 } else { 15.0 }
}

/// Fewer in a world with many facts or options, so that checkpoints stay close together.
fn games_per_iteration(self_play: &SelfPlay) -> usize {
    let game = &self_play.game;
    let starts = self_play.starts(32, &[], &mut random_stream(0, 0));
    let options = itertools::iproduct!(&starts, [Side::Player, Side::Manager])
        .map(|(start, side)| 1 + game.choices(start, side).len());
    let work = game.scoring.horizon * self_play.search.encoder().width() * options.sum::<usize>()
        / starts.len();
    (WORK_PER_ITERATION / work).clamp(16, MAX_GAMES)
}

pub(crate) struct Training {
    self_play: SelfPlay,
    model: Model,
    gate: Gate,
    /// Of self-play, in each iteration.
    games: usize,
    learners: Vec<Learner>,
    /// Those of the last iteration.
    samples: Vec<Sample>,
    /// Of the current networks, where they have met each other.
    scores: Option<[Score; 2]>,
}

impl Training {
    pub(crate) fn new(
        game: &Arc<Game>,
        model: Model,
        gate: Gate,
        device: Device,
    ) -> anyhow::Result<Self> {
        let player = model.about.player;
        let self_play = SelfPlay {
            game: game.clone(),
            search: GuidedSearch::new(game, player),
            learning_sides: learners(player),
            device,
        };
        let learners =
            model.candidates.iter().map(|(&id, it)| Learner::new(id, it, device)).try_collect()?;
        Ok(Self {
            games: games_per_iteration(&self_play),
            self_play,
            model,
            gate,
            learners,
            samples: Vec::new(),
            scores: None,
        })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn iterate(&mut self) -> Iteration {
        let started = Instant::now();
        let About { seed, history, .. } = &self.model.about;
        let mut random = random_stream(*seed, history.len());
        let rate = FIRST_RATE * RATE_AFTER_STALL.powi(self.stalls().min(MAX_STALLS) as i32);
        let (seconds, games) = history.last().map_or((0.0, 0), |it| (it.seconds, it.games));

        let starts = self.self_play.starts(self.games, &self.samples, &mut random);
        let episodes =
            self.self_play.play(&self.model.current, &starts, Mode::Exploring, random.next_u64());
        self.samples = episodes.into_iter().flat_map(|game| game.samples).collect();

        let seed = random.next_u64();
        let fit = |learner: &mut Learner| {
            (
                learner.id,
                learner.fit(
                    &self.samples,
                    &self.self_play.search,
                    rate,
                    &mut random_stream(seed, 0),
                ),
            )
        };
        self.model.candidates = self.learners.par_iter_mut().map(fit).collect();

        let (candidate, value) = self.hold_gate(random.next_u64());
        let iteration = Iteration {
            seconds: seconds + started.elapsed().as_secs_f64(),
            games: games + self.games,
            candidate,
            value,
        };
        self.model.about.history.push(iteration);
        iteration
    }

    /// Each side's candidate meets the other side's current networks. Gives the mean rewards of the
    /// manager's candidate and of the manager that is kept.
    fn hold_gate(&mut self, seed: u64) -> (f64, f64) {
        let measure = |networks: &Networks| {
            Score::measure(&self.self_play, networks, self.model.about.player, self.games / 4, seed)
        };
        let mut held = self.scores.unwrap_or_else(|| measure(&self.model.current));
        let mut candidate = 0.0;
        for &side in self.self_play.learning_sides {
            let mut networks = self.model.current.clone();
            networks.extend(NetworkId::of(side).map(|id| (id, self.model.candidates[&id].clone())));
            let new = measure(&networks);
            candidate = new[Side::Manager as usize].mean;
            if self.gate.admits(new[side as usize], held[side as usize]) {
                self.model.current = networks;
                held = new;
            }
        }
        // A score that has kept a candidate out may have been lucky, so it is not used twice.
        self.scores = (self.model.current == self.model.candidates).then_some(held);
        (candidate, held[Side::Manager as usize].mean)
    }

    /// How many stretches of iterations have been no better than the one before.
    fn stalls(&self) -> usize {
        let (least, most) = self.self_play.game.reward_range();
        let mean =
            |stretch: &[Iteration]| stretch.iter().map(|it| it.value).sum::<f64>() / STRETCH as f64;
        let means = self.model.about.history.chunks_exact(STRETCH).map(mean);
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
        let history = &self.model.about.history;
        history.last().map_or(0.0, |it| it.seconds / history.len() as f64)
    }
}
