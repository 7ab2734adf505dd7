//! `aem export`.

use std::io::Write;
use std::path::PathBuf;

use aem_diagnostics::wording::{code, grouped, series};
use aem_managers::registry;
use aem_play::{Session, Setup};
use aem_project::disk::Draft;
use aem_project::shown;
use anyhow::Context;
use clap::Args;

use super::session::SessionArgs;
use super::world::WorldArgs;
use super::{Status, spinner};

/// A list of so many takes about a megabyte.
const MANY_STATES: usize = 50_000;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    world: WorldArgs,
    /// The file to write [default: the problem's name, with .aem]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    session: SessionArgs,
}

impl Export {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let world = match self.world.load()? {
            Ok(world) => world,
            Err(status) => return Ok(status.max(Status::Misuse)),
        };
        world.check_playable()?;
        let path = world.output_path(self.output, "aem")?;
        let progress = spinner("Analysing")?;
        let file = self.session.setup(&world)?.export()?;
        // What a game could not open is not written.
        let session = Session::new(Setup::import(&file, None)?)?;
        progress.finish_and_clear();
        Draft::of_bytes(&path, &file)
            .and_then(Draft::commit)
            .with_context(|| format!("cannot write `{}`", shown(&path)))?;

        let Setup { game, manager, options, .. } = &session.setup;
        let others = registry::ALL
            .into_iter()
            .filter(|it| it.name != manager.name && it.need.is_met(game, options));
        let mut out = std::io::stdout();
        writeln!(out, "Wrote {}, of {} bytes.", shown(&path), grouped(file.len()))?;
        writeln!(
            out,
            "Its manager is `{manager}`. A game can also ask for {}.",
            series(others.map(code), "or")
        )?;
        if let Some(graph) = game.solved_graph().filter(|it| it.state_count() > MANY_STATES) {
            let states = grouped(graph.state_count());
            writeln!(
                out,
                "Most of it is the list of {states} states. `--max-states 0` leaves that out, and `exact` with it."
            )?;
        }
        if let Some(assurance) = session.assurance() {
            writeln!(out, "{assurance}")?;
        }
        if !game.knows_every_dead_end() {
            writeln!(out, "Not every dead-end is known, so `foresee` may answer `unknown`.")?;
        }
        Ok(Status::Clean)
    }
}
