//! Trains an experience manager by self-play. This is the only program that links libtorch.
//!
//! An iteration plays games with the current networks, fits candidates to what the search found in
//! them, and lets a candidate replace its side's current networks if it passes the gate.

mod curve;
mod device;
mod episode;
mod gate;
mod learner;
mod lessons;
mod pool;
mod progress;
mod scale;
mod self_play;
mod starts;
mod tensors;
mod training;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use aem_evaluate::players;
use aem_game::arguments::positive;
use aem_game::{Game, PlayerKind, Rewards, Terms};
use aem_ide::Overrides;
use aem_managers::model::Model;
use aem_project::shown;
use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, value_parser};
use tch::Device;

use self::device::DeviceChoice;
use self::gate::Gate;
use self::progress::{Format, Progress};
use self::scale::Scale;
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
    /// What the player wants [default: random, or curious where that never wins]
    #[arg(long, value_parser = player_name())]
    player: Option<PlayerKind>,
    /// The rounds after which a game is a draw [default: 4 for each move of the shortest known win, and at least 50]
    #[arg(long, value_name = "ROUNDS", value_parser = value_parser!(u16).range(1..))]
    horizon: Option<u16>,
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
    let players =
        [PlayerKind::Random, PlayerKind::Curious, PlayerKind::Cooperative, PlayerKind::Adversarial];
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
        let gpu = match self.device {
            DeviceChoice::Cuda => Some(device::open_gpu().context("`--device cuda` needs a GPU")?),
            _ => None,
        };
        let world = World::load(&self.paths, self.effort)?;
        let path = self.model.clone().unwrap_or_else(|| world.model_path.clone());
        let mut stored = None;
        if !self.fresh && path.exists() {
            let failure = || format!("cannot use `{}` (`--fresh` replaces it)", shown(&path));
            stored = Some(Model::load(&path).with_context(failure)?);
        }
        let mut terms = Terms { horizon: self.horizon.map(usize::from), rewards: self.rewards };
        let mut player = self.player;
        if self.resume {
            let nothing = || format!("there is no `{}` to resume", shown(&path));
            let about = &stored.as_ref().with_context(nothing)?.about;
            (terms, player) = (about.scoring.into(), Some(about.player));
        }
        let game = world.game(terms)?;

        let seconds = 60.0 * self.minutes.unwrap_or_else(|| training::default_minutes(&game));
        let mut progress = Progress::new(self.format, started, seconds, &game);
        let player = player.unwrap_or_else(|| {
            let usual = players::usual(&game);
            if usual == PlayerKind::Curious {
                progress.note(
                    "A random player never wins here, so it was trained against the curious one.",
                );
            }
            usual
        });
        let start_on = |device| self.start(&game, player, stored.clone(), device);
        let mut training = match (self.device, gpu) {
            // A small world is learned in the time that CUDA takes to start.
            (DeviceChoice::Auto, _) if !training::is_small(&game) => {
                device::faster(start_on, &mut progress)?
            }
            (_, gpu) => start_on(gpu.unwrap_or(Device::Cpu))?,
        };
        let curve = path.with_extension("svg");
        let mut iterations = 0..self.iterations.unwrap_or(u32::MAX);
        let reason = loop {
            if iterations.next().is_none() {
                break "the iterations are done";
            }
            let iteration = training.iterate();
            let model = training.checkpoint();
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
        progress.finish(
            &world.name,
            reason,
            training.about(),
            [&path, &curve],
            training.scale.device,
        )
    }

    fn start<'g>(
        &self,
        game: &'g Arc<Game>,
        player: PlayerKind,
        stored: Option<Model>,
        device: Device,
    ) -> anyhow::Result<Training<'g>> {
        let scale = Scale::new(game, device);
        let model = match stored {
            Some(model) if self.resume => model
                .for_game(game)
                .context("cannot resume (without `--resume`, it starts from what is still true)")?,
            earlier => Model::new(game, player, scale.width, self.seed, earlier),
        };
        Training::new(game, model, self.gate, scale)
    }
}
