//! Trains an experience manager by self-play. This is the only program that links libtorch.
//!
//! An iteration plays games with the current networks, fits candidates to what the search found in
//! them, and lets a candidate replace its side's current networks if it passes the gate.

mod curve;
mod device;
mod gate;
mod learner;
mod progress;
mod self_play;
mod tensors;
mod training;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use aem_game::PlayerKind;
use aem_game::arguments::positive;
use aem_game::{Rewards, Scoring, Terms};
use aem_ide::Overrides;
use aem_managers::model::Model;
use aem_project::shown;
use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, value_parser};

use self::device::DeviceChoice;
use self::gate::Gate;
use self::progress::{Format, Progress};
use self::training::Training;
use self::world::World;

/// Train an experience manager by self-play, for play, evaluation and hovers.
///
/// A model that is there already is the starting point, even if the world has changed since.
#[derive(Parser)]
#[command(name = "aem-train", version)]
struct Cli {
    /// A folder, a problem file, a story file, or DOMAIN PROBLEM
    #[arg(required = true, value_name = "WORLD")]
    paths: Vec<PathBuf>,
    /// Stop by this time, if it is still improving [default: 2, or 15 for a large world]
    #[arg(long, value_parser = positive(100_000.0))]
    minutes: Option<f64>,
    /// Stop after this many iterations
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    iterations: Option<u32>,
    /// Go on with a run that was stopped, with its seed, player and rules
    #[arg(long, conflicts_with_all = ["fresh", "seed", "player", "horizon", "rewards"])]
    resume: bool,
    /// Start from nothing, and replace the model that is there
    #[arg(long)]
    fresh: bool,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// What the player wants
    #[arg(long, default_value = "random", value_parser = player_name())]
    player: PlayerKind,
    /// The rounds after which a game is a draw
    #[arg(long, value_name = "ROUNDS", default_value_t = Scoring::LEAST_HORIZON as u16, value_parser = value_parser!(u16).range(1..))]
    horizon: u16,
    /// For the goal, a dead-end and a draw
    #[arg(long, value_name = "G,D,D", default_value_t, allow_hyphen_values = true)]
    rewards: Rewards,
    /// What a new model must do to replace the current one
    #[arg(long, value_enum, default_value_t)]
    gate: Gate,
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
    /// How many threads to use; the model is the same [default: all cores]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Multiply the budget for finding the dead-ends
    #[arg(long, value_name = "FACTOR", value_parser = positive(Overrides::MAX_EFFORT))]
    effort: Option<f64>,
    /// Where the model is kept [default: beside the problem]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The other players have no aim that a network could learn.
fn player_name() -> impl TypedValueParser<Value = PlayerKind> {
    let players = [PlayerKind::Random, PlayerKind::Cooperative, PlayerKind::Adversarial];
    PossibleValuesParser::new(players.map(PlayerKind::name)).try_map(|name| name.parse())
}

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

impl Cli {
    fn run(self) -> anyhow::Result<()> {
        let started = Instant::now();
        device::start_threads(self.threads.unwrap_or(0).into())?;
        let device = self.device.open()?;
        let world = World::load(&self.paths, self.effort)?;
        let path = self.model.clone().unwrap_or_else(|| world.model_path.clone());
        let mut stored = None;
        if !self.fresh && path.exists() {
            let failure = || format!("cannot use `{}` (`--fresh` replaces it)", shown(&path));
            stored = Some(Model::load(&path).with_context(failure)?);
        }

        let (game, model) = if self.resume {
            let model =
                stored.with_context(|| format!("there is no `{}` to resume", shown(&path)))?;
            let game = world.game(model.about.scoring.into())?;
            let model = model
                .for_game(&game)
                .context("cannot resume (without `--resume`, it starts from what is still true)")?;
            (game, model)
        } else {
            let game =
                world.game(Terms { horizon: Some(self.horizon.into()), rewards: self.rewards })?;
            let model = Model::new(&game, self.player, self.seed, stored);
            (game, model)
        };

        let seconds = 60.0 * self.minutes.unwrap_or_else(|| training::default_minutes(&game));
        let progress = Progress::new(self.format, started, seconds, &game);
        let mut training = Training::new(&game, model, self.gate, device)?;
        let curve = path.with_extension("svg");
        let mut iterations = 0..self.iterations.unwrap_or(u32::MAX);
        let reason = loop {
            if iterations.next().is_none() {
                break "the iterations are done";
            }
            let iteration = training.iterate();
            let model = training.model();
            model.save(&path).with_context(|| format!("cannot write `{}`", shown(&path)))?;
            curve::save(&world.name, &model.about, &curve)
                .with_context(|| format!("cannot write `{}`", shown(&curve)))?;
            progress.report(model.about.history.len(), &iteration)?;
            if training.has_settled() {
                break "it no longer improves";
            } else if !progress.has_time_for(training.pace()) {
                break "the time is up";
            }
        };
        progress.finish(&world.name, reason, &training.model().about, [&path, &curve], device)
    }
}
