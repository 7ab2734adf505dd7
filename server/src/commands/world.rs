//! The one world that `explore`, `plan` and `eval` work on.

use std::path::PathBuf;
use std::sync::Arc;

use aem_diagnostics::{Level, Rule, Stage, wording};
use aem_engine::{Budget, Cancel, Report, Task};
use aem_ide::{Analyses, Layout, Workspace, WorldFiles};
use anyhow::{Context, bail};
use clap::Args;

use super::{Resources, Status, check};
use crate::project::Project;
use crate::render::View;

#[derive(Args)]
pub(super) struct WorldArgs {
    /// A folder, a problem file, a story file, or DOMAIN PROBLEM
    #[arg(required = true, value_name = "WORLD")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    resources: Resources,
}

pub(super) struct World {
    pub(super) workspace: Workspace,
    pub(super) files: WorldFiles,
    pub(super) task: Arc<Task>,
    layout: Layout,
}

impl WorldArgs {
    /// The ground world, or else the status for the reasons that have been shown.
    pub(super) fn load(&self) -> anyhow::Result<Result<World, Status>> {
        let Project { workspace, mut layout } =
            Project::load(&self.paths, self.resources.claim()?)?;
        layout.plans.clear();
        layout.worlds.retain(|world| world.problem.is_some());
        let is_sound = workspace.is_readable(&layout);
        match layout.worlds[..] {
            [files] if is_sound => {
                if let Some(Ok(task)) = workspace.ground(files) {
                    return Ok(Ok(World { workspace, files, task, layout }));
                }
            }
            [] | [_] => {}
            _ => {
                let view = View::new(&workspace);
                let problems =
                    layout.worlds.iter().filter_map(|world| world.story.or(world.problem));
                let names = problems.take(5).map(|file| wording::code(view.path(file)));
                bail!(
                    "there are {} worlds here: choose one, such as {}",
                    layout.worlds.len(),
                    wording::series(names, "or")
                );
            }
        }
        let analyses = Analyses::default();
        layout.worlds.iter().for_each(|&world| drop(workspace.prepare(world, &analyses)));
        match show_obstacles(&workspace, &layout, &analyses)? {
            Status::Clean if layout.worlds.is_empty() => {
                bail!("no world was found: a world is a domain and a problem, in `.pddl` files")
            }
            status => Ok(Err(status.max(Status::Findings))),
        }
    }
}

impl World {
    pub(super) fn name(&self) -> String {
        self.workspace
            .summary(self.files, &Analyses::default())
            .map(|it| it.name.to_string())
            .unwrap_or_default()
    }

    pub(super) fn report(&self) -> anyhow::Result<Report> {
        let settings = self.workspace.settings(self.files);
        aem_engine::analyse(&self.task, settings, Cancel::default(), &mut |_| {})
            .context("the analysis was cancelled")
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.workspace.settings(self.files).effort, Cancel::default())
    }

    pub(super) fn show_why_unreachable(&self) -> anyhow::Result<()> {
        let analyses = Analyses::default();
        if let Some(job) = self.workspace.prepare(self.files, &analyses) {
            job.run(&analyses, Cancel::default(), &|| {});
        }
        show_obstacles(&self.workspace, &self.layout, &analyses).map(drop)
    }
}

/// Writes to standard error what stands in the way, and none of the lesser findings.
fn show_obstacles(
    workspace: &Workspace,
    layout: &Layout,
    analyses: &Analyses,
) -> anyhow::Result<Status> {
    let mut diagnostics = workspace.check(layout, analyses).diagnostics;
    diagnostics.retain(|it| {
        it.level == Level::Error || it.rule.stage() == Stage::Fault || it.rule == Rule::Incomplete
    });
    View::new(workspace).to_stderr(&diagnostics)?;
    Ok(check::status(&diagnostics))
}
