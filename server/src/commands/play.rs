//! `aem play`.

use std::path::PathBuf;
use std::time::Duration;

use aem_game::arguments::positive;
use aem_play::{Archive, Session, Setup};
use aem_project::shown;
use anyhow::{anyhow, ensure};
use clap::Args;

use super::Status;
use super::session::SessionArgs;
use super::world::{World, WorldArgs};
use crate::play::{Host, pipe, terminal, web};

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    world: WorldArgs,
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
    #[command(flatten)]
    session: SessionArgs,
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
        Ok(Setup {
            archive: Archive::open(world.workspace.playtests_path(world.files)),
            script,
            is_real_time: self.real_time.is_some(),
            ..self.session.setup(world)?
        })
    }
}
