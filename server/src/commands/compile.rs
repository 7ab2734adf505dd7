//! `aem compile`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use aem_project::disk::Draft;
use aem_project::{COMPILED_MARK, shown};
use aem_semantics::export::{self, Files};
use anyhow::{Context, ensure};
use clap::Args;

use super::Status;
use super::world::WorldArgs;

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    world: WorldArgs,
    /// Write domain.pddl and problem.pddl into this folder [default: print them]
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

impl Compile {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let world = match self.world.load()? {
            Ok(world) => world,
            Err(status) => return Ok(status),
        };
        let task = &world.task;
        let name = world.workspace.world_name(world.files);
        ensure!(
            task.source.formalism().wins_by_state(),
            "classical PDDL cannot say what an `:htn` does"
        );
        let lacks_value = task.unset.iter().any(|it| task.world.starting_value(it).is_none());
        let mut ground = None;
        if task.world.has_numbers() || lacks_value {
            let as_facts = task.to_world();
            ground =
                Some(as_facts.context("its fluents take too many values to write each as a fact")?);
        }
        let Files { domain, problem } = export::strict(
            ground.as_ref().unwrap_or(&task.world),
            &format!("{name}-domain"),
            &name,
        );
        for (_, fluent) in &task.rules.limits {
            eprintln!(
                "warning: `{fluent}` may take more values than were written, and no plan can use those"
            );
        }
        let Some(folder) = self.output else {
            write!(out, "{domain}\n{problem}")?;
            return Ok(Status::Clean);
        };
        let files = [("domain.pddl", domain), ("problem.pddl", problem)]
            .map(|(name, text)| (folder.join(name), text));
        for (path, _) in files.iter().filter(|(path, _)| path.exists()) {
            let is_ours = fs::read(path).is_ok_and(|it| it.starts_with(COMPILED_MARK.as_bytes()));
            ensure!(
                is_ours,
                "`{}` was not written by `aem compile`, so it is left alone: choose another folder",
                shown(path)
            );
        }
        let failure = || format!("cannot write into `{}`", shown(&folder));
        fs::create_dir_all(&folder).with_context(failure)?;
        // The two belong together, so neither is replaced until both are written.
        let drafts =
            files.iter().map(|(path, text)| Draft::new(path, &(COMPILED_MARK.to_owned() + text)));
        for draft in drafts.collect::<Result<Vec<Draft>, _>>().with_context(failure)? {
            draft.commit().with_context(failure)?;
        }
        for (path, _) in &files {
            writeln!(out, "{}", shown(path))?;
        }
        Ok(Status::Clean)
    }
}
