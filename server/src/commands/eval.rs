//! `aem eval`.

use std::io::Write;
use std::path::PathBuf;

use aem_managers::arguments::{GameArgs, named};
use aem_managers::audit::Audit;
use aem_managers::cast::Reviews;
use aem_managers::drama::{Effort, Survey};
use aem_managers::managers::{Kind, Options};
use aem_managers::players::Aim;
use aem_managers::statistics::Summary;
use aem_managers::{Game, arena, breadth};
use anyhow::{Context, ensure};
use clap::{Args, ValueEnum, value_parser};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::managers::ManagerArgs;
use super::world::WorldArgs;
use super::{Status, write_json};
use crate::render::evaluation::{Evaluation, Row};

const UNMANAGED_STORIES: usize = 5000;

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    world: WorldArgs,
    /// [default: idle, mediation, and exact or else mcts; with plot points, idle, drama and ttd; with roles, cast]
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
    #[command(flatten)]
    search: ManagerArgs,
    /// What `learned` plays by [default: the one beside the problem]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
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
        let has_plot = !world.task.world.drama.points.is_empty();
        let is_cast = self.manager.contains(&Kind::Cast)
            || (world.task.source.network.has_roles() && self.manager.is_empty());
        let steers_plot =
            self.manager.iter().any(|it| it.steers_plot()) || (has_plot && self.manager.is_empty());
        let aim = self.game.player.unwrap_or(match () {
            () if is_cast => Aim::Spectator,
            () if steers_plot => Aim::Plot,
            () => Aim::Random,
        });
        ensure!(
            has_plot || !(steers_plot || aim == Aim::Plot),
            "`drama`, `ttd` and the `plot` player need a story file with a `:plot-point`"
        );
        let rules = self.game.rules(is_cast || steers_plot || aim == Aim::Plot);
        ensure!(
            self.breadth.is_none_or(|depth| usize::from(depth) <= rules.horizon),
            "every game is over after {} rounds: lower `--breadth` or raise `--horizon`",
            rules.horizon
        );
        let game = Game::new(world.task.clone(), rules, world.workspace.settings(world.files));
        let model = self
            .manager
            .contains(&Kind::Learned)
            .then(|| world.model(self.model.as_deref(), &game))
            .transpose()?;
        let kinds = match self.manager[..] {
            [] if is_cast => vec![Kind::Cast],
            [] if has_plot => vec![Kind::Idle, Kind::Drama, Kind::Ttd],
            [] => vec![
                Kind::Idle,
                Kind::Mediation,
                if game.solved_graph().is_some() { Kind::Exact } else { Kind::Mcts },
            ],
            _ => self.manager.iter().copied().unique_by(|kind| kind.name()).collect(),
        };
        let (progress, options) = (
            ProgressBar::new(kinds.len() as u64),
            Options { aim, model: model.as_ref(), ..self.search.options(Effort::USUAL) },
        );
        let rows = kinds
            .into_iter()
            .map(|kind| self.row(&game, kind, options))
            .inspect(|_| progress.inc(1));
        let evaluation = Evaluation {
            rows: rows.try_collect()?,
            unmanaged: self.unmanaged(&game, options),
            name: world.workspace.world_name(world.files),
            aim,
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

    /// The stories that a percentile is among. They have a seed of their own, so `idle` is judged like any other.
    fn unmanaged(&self, game: &Game, options: Options<'_>) -> Option<Survey> {
        let (plot, idle) = (game.plot.as_ref()?, Kind::Idle.prepare(game, options)?);
        Some(Survey::new(
            game,
            plot,
            &arena::play_many(game, &*idle.make, options.aim, UNMANAGED_STORIES, !self.seed),
        ))
    }

    fn row(&self, game: &Game, kind: Kind, options: Options<'_>) -> anyhow::Result<Row> {
        let manager = kind.prepare(game, options).with_context(|| kind.lack())?;
        let records =
            arena::play_many(game, &*manager.make, options.aim, self.games as usize, self.seed);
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
        let is_random = options.aim == Aim::Random;
        let judged = options.model.filter(|_| kind == Kind::Learned && is_random);
        let audit = judged.and_then(|model| Audit::new(game, model, options.simulations));
        Ok(Row {
            name: kind.name(),
            audit,
            reviews: (kind == Kind::Cast).then(|| Reviews::new(&records)),
            survey: game.plot.as_ref().map(|plot| Survey::new(game, plot, &records)),
            summary: Summary::new(game, &records),
            expected_value: manager
                .expected_value
                .filter(|_| is_random)
                .or(audit.map(|it| it.expected_value)),
            levels: levels.unwrap_or_default(),
        })
    }
}
