//! `aem play`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use aem_game::Terms;
use aem_game::arguments::positive;
use aem_managers::{Kind, Need, Options, registry};
use aem_play::{Archive, Session, Setup};
use aem_project::shown;
use anyhow::{anyhow, ensure};
use clap::Args;

use super::Status;
use super::managers::{ManagerArgs, manager_name};
use super::world::{World, WorldArgs};
use crate::play::{Host, SAVED, pipe, terminal, web};

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    world: WorldArgs,
    #[arg(
        long, value_name = "NAME", value_parser = manager_name(),
        help = format!("[default: {}]", registry::DEFAULT_IN_PLAY)
    )]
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
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    managers: ManagerArgs,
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
        let session = Session::new(self.setup(&mut world)?)?;
        for (path, why) in &session.setup.archive.damaged {
            eprintln!("warning: the playtest `{}` is skipped: {why}", shown(path));
        }
        if let Some(assurance) = session.assurance() {
            eprintln!("note: {assurance}");
        }
        let pace = self.real_time.map(Duration::from_secs_f64);
        let mut host = Host { session, save: self.save, pace };
        host.check_save().map_err(|why| anyhow!("{why}: choose another file for `--save`"))?;
        if self.web {
            web::serve(&mut host, self.port.unwrap_or(0))?;
        } else if self.stdio {
            pipe::serve(&mut host)?;
        } else {
            terminal::play(&mut host)?;
        }
        Ok(Status::Clean)
    }

    fn setup(&self, world: &mut World) -> anyhow::Result<Setup> {
        let script = match &self.replay {
            Some(path) => world.steps_of(path)?,
            None => Vec::new(),
        };
        let game = world.game(Terms::default()).for_a_person();
        let model = world.model(self.managers.model.as_deref()).and_then(|it| it.for_game(&game));
        let manager =
            self.manager.unwrap_or_else(|| registry::default_in_play(&game, model.is_ok()));
        let mut options = Options { is_awaited: true, ..self.managers.options() };
        if manager.need == Need::Model {
            options.model = Some(model?);
        }
        let World { workspace, files, .. } = world;
        Ok(Setup {
            game: Arc::new(game),
            wording: workspace.wording(*files),
            manager,
            options,
            archive: Archive::open(workspace.playtests_path(*files)),
            script,
            world_name: workspace.world_name(*files),
            plan_header: workspace.plan_text(*files, &[]) + SAVED,
            seed: self.seed,
            is_real_time: self.real_time.is_some(),
        })
    }
}
