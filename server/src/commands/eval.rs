//! `aem eval`.

use std::io::Write;
use std::path::PathBuf;

use aem_managers::arguments::{GameArgs, named};
use aem_managers::audit::Audit;
use aem_managers::learned::Model;
use aem_managers::managers::{Intervention, Kind, Options};
use aem_managers::players::Aim;
use aem_managers::statistics::Summary;
use aem_managers::{Game, arena, breadth};
use anyhow::{Context, anyhow, ensure};

use clap::{Args, ValueEnum, value_parser};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::world::{World, WorldArgs};
use super::{Status, write_json};
use crate::render::evaluation::{Evaluation, Row};

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    world: WorldArgs,
    /// [default: idle, mediation, and exact or else mcts]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = named(Kind::ALL, Kind::name))]
    manager: Vec<Kind>,
    #[command(flatten)]
    game: GameArgs,
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=10_000_000))]
    games: u32,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also count the dead-ends at each depth, over every choice of the player's
    #[arg(long, value_name = "DEPTH", value_parser = value_parser!(u16).range(1..=100))]
    breadth: Option<u16>,
    /// Let `mediation` make exceptional moves fail: all, or only those that lose
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    intervene: Option<Which>,
    /// What `learned` plays by [default: the one beside the problem]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The positions that `mcts` or `learned` may value for each decision
    #[arg(long, default_value_t = Options::default().simulations as u32, value_parser = value_parser!(u32).range(1..=1_000_000))]
    simulations: u32,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    All,
    Fatal,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A chart of the values, or with `--breadth` of the dead-ends
    Svg,
}

impl Eval {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let rules = self.game.rules();
        ensure!(
            self.breadth.is_none_or(|depth| usize::from(depth) <= rules.horizon),
            "every game is over after {} rounds: lower `--breadth` or raise `--horizon`",
            rules.horizon
        );
        let world = match self.world.load()? {
            Ok(world) => world,
            // With no game there is no result, which is not the same as a finding.
            Err(status) => return Ok(status.max(Status::Misuse)),
        };
        let game = Game::new(world.task.clone(), rules, world.workspace.settings(world.files));
        let model =
            self.manager.contains(&Kind::Learned).then(|| self.model(&world, &game)).transpose()?;
        let best = if game.atlas().is_some() { Kind::Exact } else { Kind::Mcts };
        let kinds = if self.manager.is_empty() {
            vec![Kind::Idle, Kind::Mediation, best]
        } else {
            self.manager.clone()
        };
        let progress = ProgressBar::new(kinds.len() as u64);
        let rows = kinds
            .into_iter()
            .unique_by(|kind| kind.name())
            .map(|kind| self.row(&game, kind, model.as_ref()))
            .inspect(|_| progress.inc(1));
        let evaluation = Evaluation {
            rows: rows.try_collect()?,
            name: world.workspace.world_name(world.files),
            aim: self.game.player,
            game: &game,
        };
        progress.finish_and_clear();
        match self.format {
            Format::Text => evaluation.text(out)?,
            Format::Json => write_json(out, &evaluation.json())?,
            Format::Svg => write!(out, "{}", evaluation.chart()?)?,
        }
        Ok(Status::Clean)
    }

    fn model(&self, world: &World, game: &Game) -> anyhow::Result<Model> {
        let path = self.model.clone().unwrap_or_else(|| world.workspace.model_path(world.files));
        let name = aem_project::shown(&path);
        ensure!(
            path.exists(),
            "`learned` needs a model, and there is no `{name}`: `aem train` makes it"
        );
        let model = Model::load(&path).with_context(|| format!("cannot use `{name}`"))?;
        model
            .for_game(game)
            .map_err(|why| anyhow!("`{name}` is stale: {why}. `aem train` brings it up to date"))
    }

    fn row(&self, game: &Game, kind: Kind, model: Option<&Model>) -> anyhow::Result<Row> {
        let intervention = match self.intervene {
            None => Intervention::Never,
            Some(Which::Fatal) => Intervention::Fatal,
            Some(Which::All) => Intervention::Always,
        };
        let options = Options {
            intervention,
            simulations: self.simulations as usize,
            aim: self.game.player,
            model,
        };
        let manager = kind
            .prepare(game, options)
            .context("this world has too many states for `exact`: use `mcts`")?;
        let records = arena::play_many(
            game,
            &*manager.make,
            self.game.player,
            self.games as usize,
            self.seed,
        );
        let levels = self
            .breadth
            .map(|depth| breadth::expand(game, (manager.make)(), depth.into(), self.seed));
        if let Some(levels) =
            levels.as_ref().filter(|levels| Some(levels.len() as u16) != self.breadth)
        {
            anyhow::bail!(
                "past depth {}, `{}` meets more than {} situations: lower `--breadth`",
                levels.len(),
                kind.name(),
                breadth::MAX_SITUATIONS
            );
        }
        let is_random = self.game.player == Aim::Random;
        let judged = model.filter(|_| kind == Kind::Learned && is_random);
        let audit = judged.and_then(|model| Audit::new(game, model, options.simulations));
        Ok(Row {
            name: kind.name(),
            audit,
            summary: Summary::new(game, &records),
            expected_value: manager
                .expected_value
                .filter(|_| is_random)
                .or(audit.map(|it| it.expected_value)),
            levels: levels.unwrap_or_default(),
        })
    }
}
