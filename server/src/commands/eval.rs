//! `aem eval`.

use std::io::Write;

use aem_engine::Atlas;
use aem_managers::managers::{Intervention, Kind, Options};
use aem_managers::players::Aim;
use aem_managers::statistics::Summary;
use aem_managers::{Game, Rules, Values, arena, breadth};
use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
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
    #[arg(long, default_value = "random", value_parser = named(Aim::ALL, Aim::name))]
    player: Aim,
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
    /// For each decision of `mcts`
    #[arg(long, default_value_t = Options::default().simulations as u32, value_parser = value_parser!(u32).range(1..=1_000_000))]
    simulations: u32,
    /// The rounds after which a game is a draw
    #[arg(long, value_name = "ROUNDS", default_value_t = Rules::default().horizon as u16, value_parser = value_parser!(u16).range(1..=10_000))]
    horizon: u16,
    /// For the goal, a dead-end and a draw
    #[arg(long, value_name = "G,D,D", default_value = "1,-1,0.5", allow_hyphen_values = true, value_parser = rewards)]
    rewards: [f64; 3],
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

fn named<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |given| all.into_iter().find(|it| name(*it) == given).ok_or("no such name"))
}

fn rewards(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers =
        text.split(',').map(|it| it.trim().parse().ok().filter(|it: &f64| it.abs() <= 1e6));
    numbers
        .collect::<Option<Vec<f64>>>()
        .and_then(|it| it.try_into().ok())
        .ok_or("expected three numbers within a million of 0, such as 1,-1,0.5")
}

impl Eval {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        ensure!(
            self.breadth.is_none_or(|depth| depth <= self.horizon),
            "every game is over after {} rounds: lower `--breadth` or raise `--horizon`",
            self.horizon
        );
        let world = match self.world.load()? {
            Ok(world) => world,
            // With no game there is no result, which is not the same as a finding.
            Err(status) => return Ok(status.max(Status::Misuse)),
        };
        let game = self.game(&world)?;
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
            .map(|kind| self.row(&game, kind))
            .inspect(|_| progress.inc(1));
        let evaluation = Evaluation {
            rows: rows.try_collect()?,
            name: world.name(),
            aim: self.player,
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

    fn game(&self, world: &World) -> anyhow::Result<Game> {
        let [goal, dead_end, draw] = self.rewards;
        let rules = Rules { horizon: self.horizon.into(), goal, dead_end, draw };
        let max_states = Values::MAX_ENTRIES / (rules.horizon + 1);
        if let Ok(atlas) =
            world.budget().share(0.5, |budget| Atlas::new(&world.task, max_states, budget))
        {
            return Ok(Game::charted(world.task.clone(), rules, atlas));
        }
        Ok(Game::described(world.task.clone(), rules, &world.report()?))
    }

    fn row(&self, game: &Game, kind: Kind) -> anyhow::Result<Row> {
        let intervention = match self.intervene {
            None => Intervention::Never,
            Some(Which::Fatal) => Intervention::Fatal,
            Some(Which::All) => Intervention::Always,
        };
        let options =
            Options { intervention, simulations: self.simulations as usize, aim: self.player };
        let manager = kind
            .prepare(game, options)
            .context("this world has too many states for `exact`: use `mcts`")?;
        let records =
            arena::play_many(game, &*manager.make, self.player, self.games as usize, self.seed);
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
        Ok(Row {
            name: kind.name(),
            summary: Summary::new(game, &records),
            expected_value: manager.expected_value.filter(|_| self.player == Aim::Random),
            levels: levels.unwrap_or_default(),
        })
    }
}
