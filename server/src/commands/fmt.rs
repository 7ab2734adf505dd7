//! `aem fmt`.

use std::io::Write;
use std::path::PathBuf;

use aem_diagnostics::Category;
use aem_ide::Workspace;
use aem_project::{self as project, disk};
use anyhow::{Context, ensure};
use clap::Args;

use super::{Status, check};
use crate::render::View;

#[derive(Args)]
pub struct Fmt {
    /// Folders or files
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing, and list the files that would change
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let mut workspace = Workspace::default();
        let (mut files, _) = project::load_paths(&mut workspace, &self.paths)?;
        files.retain(|&file| !aem_project::is_setting(workspace.path(file)));
        ensure!(!files.is_empty(), "there is no `.pddl`, `.story` or `.plan` file to format");
        let view = View::new(&workspace);
        let mut status = Status::Clean;
        for file in files {
            match workspace.formatted(file) {
                None => {
                    let mut errors = workspace.syntax_errors(file);
                    errors.retain(|error| error.rule.category() == Category::Fault);
                    view.to_stderr(&errors)?;
                    status = status.max(check::status(&errors));
                }
                Some(text) if text == workspace.text(file) => {}
                Some(_) if self.check => {
                    writeln!(out, "Would format {}", view.path(file))?;
                    status = status.max(Status::Findings);
                }
                Some(text) => {
                    let path = view.path(file);
                    disk::rewrite(workspace.path(file), &text)
                        .with_context(|| format!("cannot write `{path}`"))?;
                    writeln!(out, "Formatted {path}")?;
                }
            }
        }
        Ok(status)
    }
}
