//! Findings, evaluations and values, in each output format.

mod baseline;
pub(crate) mod chart;
pub(crate) mod evaluation;
pub(crate) mod insights;
pub(crate) mod json;
mod junit;
mod lines;
mod markdown;
pub(crate) mod picture;
pub(crate) mod plain;
pub(crate) mod plot;
pub(crate) mod position;
pub(crate) mod puzzles;
pub(crate) mod repairs;
pub(crate) mod report;
mod sarif;
mod text;
pub(crate) mod values;

use aem_diagnostics::{Diagnostic, FileId, Span, Witness};
use aem_ide::{WideEncoding, Workspace};
use serde::Serialize;

pub(crate) struct View<'a> {
    workspace: &'a Workspace,
}

/// Lines and columns start at 1. Columns count characters, and the end is just past the last.
#[derive(Serialize)]
struct Location {
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl<'a> View<'a> {
    pub(crate) fn new(workspace: &'a Workspace) -> Self {
        Self { workspace }
    }

    pub(crate) fn path(&self, file: FileId) -> String {
        aem_project::shown(self.workspace.path(file))
    }

    fn locate(&self, span: Span) -> Location {
        let index = self.workspace.line_index(span.file);
        let [(line, column), (end_line, end_column)] =
            [span.range.start(), span.range.end()].map(|offset| {
                let place = index.line_col(offset);
                (
                    place.line + 1,
                    index.to_wide(WideEncoding::Utf32, place).map_or(place.col, |it| it.col) + 1,
                )
            });
        Location { file: self.path(span.file), line, column, end_line, end_column }
    }
}

pub(crate) fn in_full(diagnostic: &Diagnostic) -> String {
    [vec![diagnostic.message.clone()], details(diagnostic)].concat().join("\n")
}

/// The chain, the notes, and then the witness.
fn details(diagnostic: &Diagnostic) -> Vec<String> {
    let mut details = Vec::new();
    if !diagnostic.why.is_empty() {
        details.push(format!("Why: {}", diagnostic.why.join("\n     ")));
    }
    details.extend(diagnostic.notes.iter().cloned());
    details.extend(diagnostic.witness.iter().map(listing));
    details
}

fn listing(witness: &Witness) -> String {
    if witness.steps.is_empty() {
        return "It takes no move: it is so from the start.".to_owned();
    }
    let legs = witness.legs();
    let width = legs.iter().map(|leg| leg.numbers.len()).max().unwrap_or_default();
    let has_owners = legs.iter().any(|leg| leg.owner.is_some());
    let mut text = "Witness:".to_owned();
    for leg in legs {
        text += &format!("\n{:>width$}. ", leg.numbers);
        if has_owners {
            text += &format!("{:7} ", leg.owner.unwrap_or_default());
        }
        text += &leg.text;
    }
    text
}

/// Keeps a file's text or name from acting on a terminal. Offsets stay as they are.
pub(crate) fn printable(text: &str, keeps_lines: bool) -> String {
    let is_layout = |c: char| keeps_lines && matches!(c, '\n' | '\r' | '\t');
    let mut printable = String::with_capacity(text.len());
    for c in text.chars() {
        match c.len_utf8() {
            _ if !c.is_control() || is_layout(c) => printable.push(c),
            1 => printable.push('?'),
            _ => printable.push('¿'),
        }
    }
    printable
}
