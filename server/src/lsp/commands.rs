//! The commands.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use aem_ide::editor::NewFile;
use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Command, Url};

use super::state::State;
use crate::render::{picture, plot};

/// Gives an SVG picture of the story that a file belongs to.
pub(super) const PICTURE: &str = "aem.picture";
/// Writes a plan or a story file beside a problem, and shows it.
pub(super) const OPEN_FILE: &str = "aem.openFile";

#[derive(Deserialize, Serialize)]
pub(super) struct OpenFile {
    beside: Url,
    suffix: String,
    text: String,
}

impl State {
    pub(super) fn picture(&self, url: Option<&Url>) -> anyhow::Result<String> {
        let world = url.and_then(|url| {
            self.editor().layout.worlds_of(self.file(url)?).find(|it| it.problem.is_some())
        });
        let fingerprint =
            self.workspace.fingerprint(world.context("this file is not part of a world")?);
        let analysis = fingerprint.and_then(|it| self.analyses.get(it)).filter(|it| it.is_final());
        if let Some((task, report)) = analysis
            .as_ref()
            .and_then(|it| it.grounded())
            .filter(|(task, _)| !task.world.drama.points.is_empty())
        {
            return picture::svg(&plot::dot(&task.world.drama, report)?);
        }
        let studies = self.studies.borrow();
        let study =
            studies.get(fingerprint.context("this world cannot be analysed: see its findings")?);
        let game = &study
            .context("this world is still being analysed: try again in a moment")?
            .adviser
            .game;
        picture::svg(&picture::dot(game).context("this world has too many states to draw")?)
    }

    pub(super) fn command(&self, title: String, file: NewFile) -> Command {
        let argument =
            OpenFile { beside: self.url(file.beside), suffix: file.suffix, text: file.text };
        Command::new(
            title,
            OPEN_FILE.to_owned(),
            serde_json::to_value(argument).ok().map(|it| vec![it]),
        )
    }

    /// Never overwrites: the author may have gone on from an earlier one.
    pub(super) fn create(
        &mut self,
        OpenFile { beside, suffix, text }: OpenFile,
    ) -> anyhow::Result<Url> {
        let beside = self
            .workspace
            .path(self.file(&beside).context("that problem is not in the workspace")?);
        let (tag, extension) = suffix.split_once('.').unwrap_or_default();
        let is_plain = tag.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        ensure!(
            is_plain && ["plan", "story"].contains(&extension),
            "only plans and stories can be made"
        );
        let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
        for number in 1..1000 {
            let number = if number == 1 { String::new() } else { format!("-{number}") };
            let path = beside.with_file_name(format!("{stem}{tag}{number}.{extension}"));
            match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                    bail!("cannot write `{}`: {error}", path.display())
                }
                Err(_)
                    if !path.is_file()
                        || fs::read(&path).ok().as_deref() != Some(text.as_bytes()) => {}
                _ => {
                    self.rescan();
                    return Url::from_file_path(&path).ok().context("the path is not absolute");
                }
            }
        }
        bail!("there are too many such files already")
    }
}
