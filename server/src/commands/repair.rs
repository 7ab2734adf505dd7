//! `aem repair`.

use std::collections::BTreeMap;
use std::io::Write;

use aem_diagnostics::FileId;
use aem_engine::Cancel;
use aem_ide::Workspace;
use aem_project::disk::{self, Draft};
use aem_repair::{Fault, MAX_ALTERNATIVES, Repairer};
use anyhow::{Context, ensure};
use clap::Args;

use super::world::WorldArgs;
use super::{Status, check, spinner};
use crate::render::{View, printable, repairs};

#[derive(Args)]
pub struct Repair {
    #[command(flatten)]
    world: WorldArgs,
    /// Make the changes, and not only show them
    #[arg(long)]
    write: bool,
    /// Show a few repairs to choose from for each finding, each verified by itself
    #[arg(long, conflicts_with = "write")]
    each: bool,
}

impl Repair {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let world = match self.world.load_with_its_domain()? {
            Ok(world) => world,
            Err(status) => return Ok(status),
        };
        let progress = spinner("Checking")?;
        let announce = |fault: &Fault| {
            progress
                .set_message(format!("Repairing: {}", printable(&fault.finding.message, false)));
        };
        let repairer = Repairer::new(world.excerpt(), None, Cancel::default());
        let mut repairer = repairer.context("the world could not be analysed")?;
        let view = View::new(&world.workspace);

        if self.each && !repairer.faults().is_empty() {
            for fault in repairer.faults() {
                announce(&fault);
                let mut repairs = Vec::new();
                for repair in repairer.alternatives(&fault, MAX_ALTERNATIVES) {
                    let texts = world.amended(&repair)?;
                    repairs.push((repair, texts));
                }
                view.alternatives(out, &fault, &repairs)?;
            }
            progress.finish_and_clear();
            return Ok(check::status(repairer.findings()));
        }
        let mended = repairer.mend(&announce);
        progress.finish_and_clear();
        view.repairs(out, &mended)?;
        if self.write && !mended.repairs.is_empty() {
            write(&world.workspace, &mended.texts)?;
        }
        writeln!(out, "{}", repairs::summary(&mended, self.write))?;
        Ok(check::status(&mended.findings))
    }
}

/// All the files or none: each is written out beside its old self before any is replaced.
fn write(workspace: &Workspace, texts: &BTreeMap<FileId, String>) -> anyhow::Result<()> {
    let mut drafts = Vec::new();
    for (&file, text) in texts {
        let path = workspace.path(file);
        let name = aem_project::shown(path);
        let old = workspace.text(file);
        ensure!(
            disk::read(path).unwrap_or_default() == old,
            "`{name}` changed while the repairs were worked out, so nothing was written"
        );
        if text != old {
            let draft = Draft::new(path, text);
            drafts.push(
                draft.with_context(|| format!("cannot write `{name}`, so nothing was written"))?,
            );
        }
    }
    for draft in drafts {
        draft.commit()?;
    }
    Ok(())
}
