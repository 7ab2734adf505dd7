//! The cycle of self-play, training and the gate.

use std::time::Instant;

use aem_managers::learned::{About, Iteration, Model, Networks, Role, Searcher};

use aem_managers::{Game, seeded};
use aem_semantics::Side;
use itertools::Itertools;
use rand::RngCore;
use rayon::prelude::*;
use tch::Device;

use crate::gate::{Gate, Score};
use crate::pupil::Pupil;
use crate::self_play::{Hall, Lesson, Manner};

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
fn games_per_iteration(hall: &Hall<'_>) -> usize {
    let (game, starts) = (hall.game, hall.starts(32, &[], &mut seeded((0, 0))));
    let options = itertools::iproduct!(&starts, [Side::Player, Side::Manager])
        .map(|(start, side)| 1 + game.choices(start, side).len());
    let work = game.rules.horizon * hall.searcher.encoder().width() * options.sum::<usize>()
        / starts.len();
    (WORK_PER_ITERATION / work).clamp(16, MAX_GAMES)
}

pub(crate) struct Training<'g> {
    hall: Hall<'g>,
    model: Model,
    gate: Gate,
    /// Of self-play, in each iteration.
    games: usize,
    pupils: Vec<Pupil>,
    /// Those of the last iteration.
    lessons: Vec<Lesson>,
    /// Of the current networks, where they have met each other.
    scores: Option<[Score; 2]>,
}

impl<'g> Training<'g> {
    pub(crate) fn new(
        game: &'g Game,
        model: Model,
        gate: Gate,
        device: Device,
    ) -> anyhow::Result<Self> {
        let aim = model.about.aim;
        let hall =
            Hall { game, searcher: Searcher::new(game, aim), learners: aim.learners(), device };
        let pupils = model
            .candidates
            .iter()
            .map(|(&role, it)| Pupil::new(role, it, device))
            .try_collect()?;
        Ok(Self {
            games: games_per_iteration(&hall),
            hall,
            model,
            gate,
            pupils,
            lessons: Vec::new(),
            scores: None,
        })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn iterate(&mut self) -> Iteration {
        let (started, About { seed, history, .. }) = (Instant::now(), &self.model.about);
        let mut random = seeded((*seed, history.len()));
        let rate = FIRST_RATE * RATE_AFTER_STALL.powi(self.stalls().min(MAX_STALLS) as i32);
        let (seconds, games) = history.last().map_or((0.0, 0), |it| (it.seconds, it.games));

        let starts = self.hall.starts(self.games, &self.lessons, &mut random);
        let played =
            self.hall.play(&self.model.current, &starts, Manner::Exploring, random.next_u64());
        self.lessons = played.into_iter().flat_map(|game| game.lessons).collect();

        let seed = random.next_u64();
        let study = |pupil: &mut Pupil| {
            (
                pupil.role,
                pupil.study(&self.lessons, &self.hall.searcher, rate, &mut seeded((seed, 0))),
            )
        };
        self.model.candidates = self.pupils.par_iter_mut().map(study).collect();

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
            Score::measure(&self.hall, networks, self.model.about.aim, self.games / 4, seed)
        };
        let mut held = self.scores.unwrap_or_else(|| measure(&self.model.current));
        let mut candidate = 0.0;
        for &side in self.hall.learners {
            let mut networks = self.model.current.clone();
            networks
                .extend(Role::of(side).map(|role| (role, self.model.candidates[&role].clone())));
            let new = measure(&networks);
            candidate = new[Side::Manager as usize].mean;
            if self.gate.admits(new[side as usize], held[side as usize]) {
                (self.model.current, held) = (networks, new);
            }
        }
        // A score that has kept a candidate out may have been lucky, so it is not used twice.
        self.scores = Some(held).filter(|_| self.model.current == self.model.candidates);
        (candidate, held[Side::Manager as usize].mean)
    }

    /// How many stretches of iterations have been no better than the one before.
    fn stalls(&self) -> usize {
        let (least, most) = self.hall.game.reward_range();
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
