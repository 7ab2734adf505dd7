//! `aem play`.

use std::path::PathBuf;
use std::time::Duration;

use aem_language::{Geography, Interpreter};
use aem_managers::advice::Adviser;
use aem_managers::arguments::{named, positive};
use aem_managers::drama::{Effort, Plot};
use aem_managers::managers::{Kind, Options};
use aem_managers::{Game, Rules};
use aem_play::{Archive, Insight, Session};
use aem_project::shown;
use anyhow::{Context, anyhow, ensure};
use clap::Args;

use super::Status;
use super::managers::ManagerArgs;
use super::world::{World, WorldArgs};
use crate::play::{Host, protocol, terminal, web};

/// For each decision of a drama manager. A reply may take several, and someone is waiting.
const BRISK: Effort = Effort { samples: 250, ..Effort::USUAL };

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    world: WorldArgs,
    /// [default: cast where there are roles, drama where there are plot points, else exact, else learned or mcts]
    #[arg(long, value_name = "NAME", value_parser = named(Kind::ALL, Kind::name))]
    manager: Option<Kind>,
    /// Play in a browser, on a page that only this machine can reach
    #[arg(long)]
    web: bool,
    /// For `--web` [default: any that is free]
    #[arg(long, requires = "web")]
    port: Option<u16>,
    /// Speak the JSON protocol on standard input and output, for a game engine
    #[arg(long, conflicts_with_all = ["web", "real_time"])]
    stdio: bool,
    /// Let the manager act every so many seconds, and not once after each move
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true, default_missing_value = "2", value_parser = positive(3600.0))]
    real_time: Option<f64>,
    /// Keep the playthrough in this plan file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// A plan or a witness, to step through with `next`
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// What `learned` plays by [default: the one beside the problem]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    search: ManagerArgs,
}

impl Play {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let mut world = match self.world.load()? {
            Ok(world) => world,
            Err(status) => return Ok(status.max(Status::Misuse)),
        };
        world.check_playable()?;
        let [read, written] = [&self.replay, &self.save].map(|it| it.as_ref()?.canonicalize().ok());
        ensure!(
            read.is_none() || read != written,
            "`--save` would cut short the plan that is being replayed: choose another file"
        );
        let script = self.replay.as_deref().map(|path| world.steps_of(path)).transpose()?;
        let mut game =
            Game::new(world.task.clone(), Rules::default(), world.workspace.settings(world.files));
        game.plot.iter_mut().for_each(Plot::suit_a_person);
        let adviser = Adviser::new(game);
        let (game, model) = (&adviser.game, world.model(self.model.as_deref(), &adviser.game));
        let kind = self.manager.unwrap_or(match game {
            _ if game.task.source.network.has_roles() => Kind::Cast,
            _ if game.plot.is_some() => Kind::Drama,
            _ if game.solved_graph().is_some() => Kind::Exact,
            _ if model.is_ok() => Kind::Learned,
            _ => Kind::Mcts,
        });
        let model = (kind == Kind::Learned).then_some(model).transpose()?;
        let wording = world.workspace.wording(world.files);
        let interpreter = Interpreter::new(Geography::new(&world.task), &wording);
        let options = Options { model: model.as_ref(), ..self.search.options(BRISK) };
        let manager = kind.prepare(game, options).with_context(|| kind.lack())?;

        let World { workspace, files, .. } = &world;
        let archive = Archive::open(workspace.playtests_path(*files));
        archive.damaged.iter().for_each(|(path, why)| {
            eprintln!("warning: the playtest `{}` is skipped: {why}", shown(path))
        });
        let session = Session::new(
            game,
            (kind, manager.make.into()),
            &interpreter,
            archive,
            script.unwrap_or_default(),
            self.seed,
        );
        let mut host = Host {
            session,
            insight: Insight::new(&adviser),
            name: workspace.world_name(*files),
            plan_header: workspace.plan_text(*files, &[]),
            save: self.save,
            pace: self.real_time.map(Duration::from_secs_f64),
            seed: self.seed,
        };
        host.check_save().map_err(|why| anyhow!("{why}: choose another file for `--save`"))?;
        match (self.web, self.stdio) {
            (true, _) => web::serve(&mut host, self.port.unwrap_or(0))?,
            (_, true) => protocol::serve(&mut host)?,
            _ => terminal::play(&mut host)?,
        }
        Ok(Status::Clean)
    }
}
