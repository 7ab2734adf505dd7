//! The commands.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use aem_diagnostics::Span;
use aem_ide::editor::{Editor, NewFile};
use aem_ide::{TestResult, WorldFiles};
use anyhow::{Context as _, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{Command, Url};

use super::Context;
use crate::lsp::convert;
use crate::lsp::documents::Documents;
use crate::render;

/// Gives an SVG picture of the story that a file belongs to, or null while that is being worked out.
pub(crate) const PICTURE: &str = "aem.picture";
/// Writes a plan or a story file beside a problem, and shows it.
pub(crate) const OPEN_FILE: &str = "aem.openFile";
/// Stands in for the repairs of a finding until there are some, and only says so.
pub(crate) const AWAIT_REPAIRS: &str = "aem.awaitRepairs";
/// Gives every test of the workspace, with what is known of it.
pub(crate) const TESTS: &str = "aem.tests";
pub(crate) const TRAIN: &str = "aem.train";
pub(crate) const STOP_TRAINING: &str = "aem.stopTraining";
/// Has the client make an edit, where its code actions can only be commands.
pub(crate) const APPLY_EDIT: &str = "aem.applyEdit";

pub(crate) const ALL: [&str; 7] =
    [PICTURE, OPEN_FILE, AWAIT_REPAIRS, TESTS, TRAIN, STOP_TRAINING, APPLY_EDIT];

const NO_WORLD: &str = "this file is not part of a world";
const MAX_NAMESAKES: usize = 1000;

#[derive(Deserialize, Serialize)]
pub(crate) struct OpenFile {
    beside: Url,
    suffix: String,
    text: String,
}

/// Of the worlds that a file is part of, the one that is named after it.
pub(crate) fn world_named_by(
    documents: &Documents,
    url: Option<&Url>,
) -> anyhow::Result<WorldFiles> {
    let file = url.and_then(|url| documents.file(url)).context(NO_WORLD)?;
    let worlds = documents.workspace.layout().worlds_of(file).filter(|it| it.problem.is_some());
    worlds.min_by_key(|it| it.story.or(it.problem) != Some(file)).context(NO_WORLD)
}

pub(crate) fn tests(cx: &Context<'_>) -> Value {
    let Editor { workspace, layout, analyses } = cx.editor;
    let described = |test: TestResult| {
        let Span { file, range } = test.span;
        json!({
            "name": test.name,
            "claim": test.claim,
            "uri": cx.documents.url(file),
            "range": convert::range(cx.documents, file, range),
            "world": workspace.world_name(test.world),
            "world_uri": cx.documents.url(test.world.iter().last().unwrap_or(file)),
            "answer": (!test.is_pending).then(|| test.verdict.name()),
            "message": render::in_full(&test.evidence),
        })
    };
    layout
        .worlds
        .iter()
        .flat_map(|&it| workspace.tests(it, layout, analyses))
        .map(described)
        .collect()
}

pub(super) fn to_open(documents: &Documents, title: String, file: NewFile) -> Command {
    let argument =
        OpenFile { beside: documents.url(file.beside), suffix: file.suffix, text: file.text };
    let arguments = serde_json::to_value(argument).ok().map(|it| vec![it]);
    Command::new(title, OPEN_FILE.to_owned(), arguments)
}

/// Never overwrites: the author may have gone on from an earlier one.
pub(crate) fn create(documents: &mut Documents, file: OpenFile) -> anyhow::Result<Url> {
    let OpenFile { beside, suffix, text } = file;
    let beside = documents.file(&beside).context("that problem is not in the workspace")?;
    let beside = documents.workspace.path(beside);
    let (tag, extension) = suffix.split_once('.').unwrap_or_default();
    let is_plain = tag.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    ensure!(
        is_plain && ["plan", "story"].contains(&extension),
        "only plans and stories can be made"
    );
    let stem = beside.file_stem().unwrap_or_default().to_string_lossy();
    for number in 1..MAX_NAMESAKES {
        let number = if number == 1 { String::new() } else { format!("-{number}") };
        let path = beside.with_file_name(format!("{stem}{tag}{number}.{extension}"));
        if let Err(error) = File::create_new(&path).and_then(|mut it| it.write_all(text.as_bytes()))
        {
            ensure!(
                error.kind() == ErrorKind::AlreadyExists,
                "cannot write `{}`: {error}",
                path.display()
            );
            let is_the_same =
                path.is_file() && fs::read(&path).is_ok_and(|it| it == text.as_bytes());
            if !is_the_same {
                continue;
            }
        }
        documents.rescan();
        return Url::from_file_path(&path).ok().context("the path is not absolute");
    }
    bail!("there are too many such files already")
}
