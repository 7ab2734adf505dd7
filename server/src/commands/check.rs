//! `aem check`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use aem_diagnostics::{Category, Diagnostic, Level, Rule, wording};
use aem_engine::Cancel;
use aem_ide::{Analyses, Overrides, Workspace};
use anyhow::Context;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::{Resources, Status, write_json};
use crate::{STACK_BYTES, render};
use aem_project::Project;
use aem_project::disk;

#[derive(Args)]
pub struct Check {
    /// Folders or files. One domain and one problem are a pair, whatever their names
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Apply the fixes that cannot change a verdict
    #[arg(long)]
    fix: bool,
    /// Accept today's findings in aem-baseline.json, so that later checks fail only on new ones
    #[arg(long)]
    update_baseline: bool,
    /// Also add a summary in Markdown to this file
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Treat all `warnings`, or one rule's findings, as errors
    #[arg(long, value_name = "warnings|RULE", value_delimiter = ',')]
    deny: Vec<String>,
    /// The most facts in one term of a trap [default: 2]
    #[arg(long, value_name = "1|2|3", value_parser = clap::value_parser!(u8).range(1..=3))]
    trap_size: Option<u8>,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// With the source, for people
    #[default]
    Text,
    /// One line for each finding
    Concise,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1, for code scanning
    Sarif,
    /// JUnit's XML, for other CI systems
    Junit,
}

impl Check {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let mut project = Project::load(&self.paths, self.overrides()?)?;
        if self.fix {
            project.load_neighbours();
            fix(&mut project)?;
            project = Project::load(&self.paths, project.workspace.overrides)?;
        }
        let threads = self.resources.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, usize::from),
            usize::from,
        );
        let analyses = analyse(&project, threads)?;
        if self.update_baseline {
            update_baselines(&mut project, &analyses)?;
        }
        let Project { workspace, layout } = project;
        let mut checked = workspace.check(&layout, &analyses);
        checked.fold_slips();
        let view = render::View::new(&workspace);
        match self.format {
            Format::Text => view.text(out, &checked)?,
            Format::Concise => view.concise(out, &checked)?,
            Format::Github => view.github(out, &checked)?,
            Format::Json => write_json(out, &view.json(&checked))?,
            Format::Sarif => write_json(out, &view.sarif(&checked))?,
            Format::Junit => view.junit(out, &checked)?,
        }
        if let Some(path) = &self.summary {
            let file = File::options().create(true).append(true).open(path);
            file.and_then(|mut file| view.markdown(&mut file, &checked))
                .with_context(|| format!("cannot write `{}`", path.display()))?;
        }
        let status = status(&checked.diagnostics);
        if !layout.has_world() && (status < Status::Findings || layout.has_unpaired_file()) {
            let paths = self.paths.iter().map(|path| wording::code(path.display()));
            let cause = if layout.has_unpaired_file() {
                "no problem could be paired with a domain"
            } else {
                "a world is a domain and a problem, in `.pddl` files"
            };
            anyhow::bail!("no world in {}: {cause}", wording::series(paths, "or"));
        }
        // Freeing every state and tree takes time, and the process is about to end.
        std::mem::forget((workspace, analyses));
        Ok(status)
    }

    fn overrides(&self) -> anyhow::Result<Overrides> {
        let (all, codes): (Vec<_>, Vec<_>) = self.deny.iter().partition(|it| *it == "warnings");
        Ok(Overrides {
            trap_size: self.trap_size.map(usize::from),
            deny_warnings: !all.is_empty(),
            denied: codes.into_iter().map(|code| super::explain::find_rule(code)).try_collect()?,
            ..self.resources.claim()?
        })
    }
}

pub(super) fn status(diagnostics: &[Diagnostic]) -> Status {
    let of = |diagnostic: &Diagnostic| match diagnostic.rule {
        Rule::InternalError => Status::Bug,
        Rule::UnreadableFile | Rule::InvalidConfig => Status::Misuse,
        _ if diagnostic.level == Level::Error => Status::Findings,
        _ if diagnostic.is_open_risk() => Status::Unsettled,
        _ => Status::Clean,
    };
    diagnostics.iter().map(of).max().unwrap_or(Status::Clean)
}

fn fix(Project { workspace, layout }: &mut Project) -> anyhow::Result<()> {
    let (count, files) = workspace.apply_safe_fixes(layout);
    for &file in &files {
        let path = workspace.path(file);
        disk::rewrite(path, workspace.text(file))
            .with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    if count > 0 {
        eprintln!(
            "Fixed {} in {}.",
            wording::count(count, "finding"),
            wording::count(files.len(), "file")
        );
    }
    Ok(())
}

/// A world that could not be analysed has no findings on play, and its entries would be lost.
fn update_baselines(project: &mut Project, analyses: &Analyses) -> anyhow::Result<()> {
    let Project { workspace, layout } = project;
    let checked = workspace.check(layout, analyses);
    let is_a_fault =
        |it: &Diagnostic| it.rule.category() == Category::Fault && it.rule.level() == Level::Error;
    if checked.diagnostics.iter().any(is_a_fault) {
        eprintln!(
            "The baseline was left as it is, since a file has an error that must be mended first."
        );
        return Ok(());
    }
    let folder = std::env::current_dir()?;
    for (path, text) in workspace.updated_baselines(&checked, layout, &folder, Path::exists) {
        let name = aem_project::shown(&path);
        disk::rewrite(&path, &text).with_context(|| format!("cannot write `{name}`"))?;
        eprintln!("Wrote `{name}`.");
        workspace.set_file(&path, Ok(text));
    }
    Ok(())
}

/// Worlds get threads of their own, not rayon's: one that waits for its search must not take on
/// another world, with another world's memory.
fn analyse(Project { workspace, layout }: &Project, threads: usize) -> anyhow::Result<Analyses> {
    let analyses = Analyses::default();
    let plans = workspace.plan_files(layout);
    let worlds =
        layout.worlds.iter().copied().filter(|world| world.problem.is_some()).collect_vec();
    let progress = ProgressBar::new(worlds.len() as u64);
    if !progress.is_hidden() {
        progress.set_style(ProgressStyle::with_template(
            "{spinner} {pos}/{len} worlds, {elapsed} {wide_msg}",
        )?);
        progress.enable_steady_tick(Duration::from_millis(120));
    }
    let queue = Mutex::new(worlds.iter());
    let work = |workspace: Workspace| {
        while let Some(&world) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            progress.set_message(
                workspace
                    .summary(world, &analyses)
                    .map(|it| it.name.to_string())
                    .unwrap_or_default(),
            );
            if let Some(job) = workspace.prepare(world, &plans, &analyses) {
                job.run(&analyses, Cancel::default(), &|| {});
            }
            progress.inc(1);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads.min(worlds.len()) {
            let snapshot = workspace.clone();
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || work(snapshot))?;
        }
        work(workspace.clone());
        anyhow::Ok(())
    })?;
    progress.finish_and_clear();
    Ok(analyses)
}
