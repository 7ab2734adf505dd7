//! `aem report`.

use std::path::PathBuf;
use std::sync::Arc;

use aem_diagnostics::Diagnostic;
use aem_engine::Cancel;
use aem_play::Storyteller;
use aem_project::disk;
use aem_repair::{MAX_ALTERNATIVES, Repairer};
use anyhow::Context;
use clap::Args;

use super::world::{World, WorldArgs};
use super::{Status, spinner};
use crate::render::View;
use crate::render::report::{Contents, Remedy};

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    world: WorldArgs,
    /// The file to write [default: the problem's name, with .html]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out the repairs, which take most of the time in a large world
    #[arg(long)]
    no_repairs: bool,
}

impl Report {
    /// It succeeds whatever the report says, so that a CI job can publish that of a broken world.
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let world = match self.world.load_with_its_domain()? {
            Ok(world) => world,
            Err(status) => return Ok(status),
        };
        world.check_playable()?;
        let progress = spinner("Checking")?;
        let (checked, report) = world.check();
        let report = report.context("the world could not be analysed")?;
        progress.set_message("Looking for repairs");
        let remedies = if self.no_repairs { None } else { Some(remedies(&world, &report)?) };
        progress.set_message("Charting the puzzles");
        let contents = Contents {
            task: &world.task,
            checked: &checked,
            remedies,
            chart: world.chart(),
            storyteller: Storyteller::new(&world.task, world.workspace.wording(world.files)),
        };
        let page = View::new(&world.workspace).report(&contents)?;
        progress.finish_and_clear();

        let path = world.output_path(self.output, "html")?;
        let shown = aem_project::shown(&path);
        disk::rewrite(&path, &page).with_context(|| format!("cannot write `{shown}`"))?;
        eprintln!("Wrote `{shown}`.");
        Ok(Status::Clean)
    }
}

/// In a world that was not settled each takes seconds, so there a finding gets only its best.
fn remedies(
    world: &World,
    report: &Arc<aem_engine::Report>,
) -> anyhow::Result<Vec<(Diagnostic, Remedy)>> {
    let repairer = Repairer::new(world.excerpt(), Some(report.clone()), Cancel::default());
    let mut repairer = repairer.context("the world could not be analysed")?;
    let most = if report.shortfall.is_some() { 1 } else { MAX_ALTERNATIVES };
    let mut remedies = Vec::new();
    for fault in repairer.faults() {
        for repair in repairer.alternatives(&fault, most) {
            let texts = world.amended(&repair)?;
            remedies.push((fault.finding.clone(), Remedy { repair, texts }));
        }
    }
    Ok(remedies)
}
