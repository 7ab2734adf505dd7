//! `aem eval`.

use std::io::Write;
use std::sync::Arc;

use aem_evaluate::Experiment;
use aem_game::arguments::MAX_HORIZON;
use aem_game::{PlayerKind, Rewards, Terms};
use aem_managers::{Kind, registry};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};
use indicatif::ProgressBar;

use super::managers::{ManagerArgs, manager_name};
use super::world::WorldArgs;
use super::{Status, write_json};
use crate::render::{chart, evaluation};

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    world: WorldArgs,
    #[arg(
        long, value_name = "NAMES", value_delimiter = ',', value_parser = manager_name(),
        help = format!("[default: {}]", registry::DEFAULT_LINE_UP)
    )]
    manager: Vec<Kind>,
    /// What the player wants [default: random, or curious where that never wins, or plot against a manager that steers the plot]
    #[arg(long, value_parser = player_name())]
    player: Option<PlayerKind>,
    /// The rounds after which a game is a draw [default: 4 for each move of the shortest known win and at least 50; or the model's; or 1000 for a plot]
    #[arg(long, value_name = "ROUNDS", value_parser = value_parser!(u16).range(1..=i64::from(MAX_HORIZON)))]
    horizon: Option<u16>,
    /// For the goal, a dead-end and a draw
    #[arg(long, value_name = "G,D,D", default_value_t, allow_hyphen_values = true)]
    rewards: Rewards,
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=10_000_000))]
    games: u32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also count the dead-ends at each depth, over every choice of the player's
    #[arg(long, value_name = "DEPTH", value_parser = value_parser!(u16).range(1..=100))]
    breadth: Option<u16>,
    #[command(flatten)]
    managers: ManagerArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn player_name() -> impl TypedValueParser<Value = PlayerKind> {
    PossibleValuesParser::new(PlayerKind::ALL.map(PlayerKind::name)).try_map(|name| name.parse())
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A chart of the values or the qualities, or with `--breadth` of the dead-ends
    Svg,
}

impl Eval {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let world = match self.world.load()? {
            Ok(world) => world,
            // With no game there is no result, which is not the same as a finding.
            Err(status) => return Ok(status.max(Status::Misuse)),
        };
        world.check_playable()?;
        let experiment = Experiment {
            managers: self.manager,
            player: self.player,
            horizon: self.horizon.map(usize::from),
            games: self.games as usize,
            seed: self.seed,
            breadth: self.breadth.map(usize::from),
        };
        let mut horizon = experiment.horizon(&world.task)?;
        let mut stored = None;
        if experiment.needs_model() {
            let model = stored.insert(world.model(self.managers.model.as_deref())?);
            horizon.get_or_insert(model.horizon());
        }
        let game = world.game(Terms { horizon, rewards: self.rewards });
        let mut options = self.managers.options();
        options.model = stored.map(|model| model.for_game(&game)).transpose()?;
        let progress = ProgressBar::new(experiment.line_up(&game).len() as u64);
        let results = experiment.run(Arc::new(game), options, || progress.inc(1))?;
        progress.finish_and_clear();

        let name = world.workspace.world_name(world.files);
        match self.format {
            Format::Text => evaluation::text(out, &name, &results)?,
            Format::Json => write_json(out, &evaluation::json(&results))?,
            Format::Svg => write!(out, "{}", chart::svg(&name, &results)?)?,
        }
        Ok(Status::Clean)
    }
}
