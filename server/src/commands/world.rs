//! The one world that a command works on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_diagnostics::{Category, FileId, Level, Rule};
use aem_engine::chart::{self, Chart, MAX_FEATS};
use aem_engine::report::Goal;
use aem_engine::{ActionId, Budget, Cancel, Report, Settings, Task};
use aem_game::{Game, Terms};
use aem_ide::{Analyses, Checked, Excerpt, Layout, PlanFiles, Workspace, WorldFiles};
use aem_project::Project;
use aem_repair::Repair;
use anyhow::{Context, anyhow, bail, ensure};
use clap::Args;

use super::managers::StoredModel;
use super::{Resources, Status, check};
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
        Self::narrow(Project::load(&self.paths, self.resources.claim()?)?)
    }

    /// The same, with the plans and the other problems that an edit could affect.
    pub(super) fn load_with_its_domain(&self) -> anyhow::Result<Result<World, Status>> {
        let mut project = Project::load(&self.paths, self.resources.claim()?)?;
        project.load_neighbours();
        Self::narrow(project)
    }

    fn narrow(mut project: Project) -> anyhow::Result<Result<World, Status>> {
        let files = project.narrow_to_one_world()?;
        let Project { workspace, layout } = project;
        if let Some(files) = files
            && let Some(Ok(task)) = workspace.ground(files)
        {
            return Ok(Ok(World { workspace, files, task, layout }));
        }
        let analyses = Analyses::default();
        for &world in &layout.worlds {
            workspace.prepare(world, &PlanFiles::default(), &analyses);
        }
        match show_obstacles(&workspace, &layout, &analyses)? {
            Status::Clean | Status::Unsettled if layout.worlds.is_empty() => {
                bail!("no world was found: a world is a domain and a problem, in `.pddl` files")
            }
            status => Ok(Err(status.max(Status::Unsettled))),
        }
    }
}

impl World {
    pub(super) fn excerpt(&self) -> Excerpt {
        self.workspace.excerpt(self.files, &self.layout)
    }

    /// The files with one repair made.
    pub(super) fn amended(&self, repair: &Repair) -> anyhow::Result<BTreeMap<FileId, String>> {
        let mut excerpt = self.excerpt();
        excerpt.amend(&repair.amendments).context("a repair cannot be written")?;
        Ok(excerpt.texts())
    }

    /// What `aem check` finds of this world and its plans, with the report behind it.
    pub(super) fn check(&self) -> (Checked, Option<Arc<Report>>) {
        let mut layout = self.layout.clone();
        layout.plans = self.workspace.layout().plans.clone();
        layout.plans.retain(|(_, world)| *world == self.files);
        layout.files.extend(layout.plans.iter().map(|(plan, _)| *plan));
        let analyses = Analyses::default();
        let plans = self.workspace.plan_files(&layout);
        if let Some(job) = self.workspace.prepare(self.files, &plans, &analyses) {
            job.run(&analyses, Cancel::default(), &|| {});
        }
        let analysis = self.workspace.analysis(self.files, &analyses);
        (self.workspace.check(&layout, &analyses), analysis.and_then(|it| it.report().cloned()))
    }

    pub(super) fn chart(&self) -> anyhow::Result<Chart> {
        let plans = self.workspace.walkthroughs_of(self.files, &self.task);
        let chart = chart::chart(&self.task, &plans, self.settings(), Cancel::default());
        chart.with_context(|| {
            format!("this world has more than {MAX_FEATS} puzzles, too many to draw")
        })
    }

    pub(super) fn steps_of(&mut self, plan: &Path) -> anyhow::Result<Vec<ActionId>> {
        let name = aem_project::shown(plan);
        let text =
            aem_project::disk::read(plan).map_err(|why| anyhow!("cannot read `{name}`: {why}"))?;
        let file = self.workspace.set_file(Path::new("replay.plan"), Ok(text));
        self.workspace.plan_actions(file, &self.task).map_err(|step| {
            anyhow!("step {step} of `{name}` cannot be taken: `aem check` says why")
        })
    }

    pub(super) fn game(&self, terms: Terms) -> Game {
        self.game_within(terms, usize::MAX)
    }

    /// Its states are listed only if there are at most `max_states`.
    pub(super) fn game_within(&self, terms: Terms, max_states: usize) -> Game {
        let walkthroughs = self.workspace.walkthroughs_of(self.files, &self.task);
        Game::within(self.task.clone(), &walkthroughs, terms, self.settings(), max_states)
    }

    /// The one that is `given`, or else the world's name in the present folder.
    pub(super) fn output_path(
        &self,
        given: Option<PathBuf>,
        extension: &str,
    ) -> anyhow::Result<PathBuf> {
        let name = self.workspace.world_name(self.files);
        let name = name.replace(|it: char| !it.is_alphanumeric() && it != '_', "-");
        let path =
            std::path::absolute(given.unwrap_or_else(|| format!("{name}.{extension}").into()))?;
        ensure!(
            !aem_project::is_ours(&path),
            "`{}` is named like a file of the world: choose another `--output`",
            aem_project::shown(&path)
        );
        Ok(path)
    }

    /// The one at `path`, or else the one beside the problem.
    pub(super) fn model(&self, path: Option<&Path>) -> anyhow::Result<StoredModel> {
        StoredModel::load(
            &path.map_or_else(|| self.workspace.model_path(self.files), Path::to_owned),
        )
    }

    /// A game ends in a state, and an `:htn` does not.
    pub(super) fn check_playable(&self) -> anyhow::Result<()> {
        let world = &self.task.source;
        ensure!(
            world.formalism().wins_by_state(),
            "a problem with an `:htn` can be checked and planned, but is no game: give it a `:goal` in its place, and roles in a story file"
        );
        Ok(())
    }

    pub(super) fn settings(&self) -> Settings {
        self.workspace.settings(self.files)
    }

    pub(super) fn budget(&self) -> Budget {
        Budget::for_task(&self.task, self.settings().effort, Cancel::default())
    }

    /// Says whether it is proved that there can be none, whatever the characters' motives.
    pub(super) fn show_why_there_is_no_plan(&self) -> anyhow::Result<bool> {
        let analyses = Analyses::default();
        if let Some(job) = self.workspace.prepare(self.files, &PlanFiles::default(), &analyses) {
            job.run(&analyses, Cancel::default(), &|| {});
        }
        show_obstacles(&self.workspace, &self.layout, &analyses)?;
        Ok(aem_engine::is_lack_of_plan_conclusive(&self.task)
            || self
                .workspace
                .summary(self.files, &analyses)
                .is_some_and(|it| matches!(it.goal, Goal::Unreachable(_))))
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
        it.level == Level::Error
            || it.rule.category() == Category::Fault
            || matches!(
                it.rule,
                Rule::Incomplete
                    | Rule::Unmotivated
                    | Rule::UndefinedFluent
                    | Rule::ConflictingUpdates
            )
    });
    View::new(workspace).to_stderr(&diagnostics)?;
    Ok(check::status(&diagnostics))
}
