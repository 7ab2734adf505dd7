//! Repairs as quick fixes.

use aem_diagnostics::{Diagnostic, Edit, FileId, Rule, Span};
use aem_ide::WorldFiles;
use aem_repair::Repair;
use itertools::Itertools;
use similar::{DiffTag, TextDiff};
use text_size::{TextRange, TextSize};
use tower_lsp::lsp_types as lsp;

use super::commands::AWAIT_REPAIRS;
use super::{Context, edits};
use crate::lsp::convert;

pub(super) fn actions(cx: &mut Context<'_>, diagnostic: &Diagnostic) -> Vec<lsp::CodeAction> {
    if diagnostic.formula.is_none() && diagnostic.rule != Rule::UnreachableGoal {
        return Vec::new();
    }
    let worlds = cx.editor.layout.worlds_of(diagnostic.span.file).collect_vec();
    let offer = cx.repairs.ask(&worlds, &diagnostic.message);
    let quick_fix = |title: String| lsp::CodeAction {
        title,
        kind: Some(lsp::CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![convert::diagnostic(cx.documents, diagnostic)]),
        ..Default::default()
    };

    let mut actions = Vec::new();
    for (world, repair) in &offer.repairs {
        let Some(edits) = edits_for(cx, *world, repair) else { continue };
        let title =
            format!("{} ({}; {})", repair.title, repair.assurance.name(), repair.brief_toll());
        let edit = Some(edits::changing(cx, edits));
        actions.push(lsp::CodeAction { edit, ..quick_fix(title) });
    }
    let is_searching = worlds.iter().any(|&it| {
        cx.editor.workspace.analysis(it, cx.editor.analyses).is_some_and(|it| !it.is_final())
    });
    if actions.is_empty() && (offer.is_pending || is_searching) {
        let title = "Repairs are still being verified…".to_owned();
        let command = Some(lsp::Command::new(title.clone(), AWAIT_REPAIRS.to_owned(), None));
        actions.push(lsp::CodeAction { command, ..quick_fix(title) });
    }
    actions
}

/// For today's text, which may have other comments or another layout than the one that was verified.
fn edits_for(cx: &Context<'_>, world: WorldFiles, repair: &Repair) -> Option<Vec<Edit>> {
    let workspace = cx.editor.workspace;
    let mut excerpt = workspace.excerpt(world, cx.editor.layout);
    excerpt.amend(&repair.amendments)?;
    let texts = excerpt.texts();
    Some(
        texts
            .iter()
            .flat_map(|(&file, new)| changed_lines(file, workspace.text(file), new))
            .collect(),
    )
}

fn changed_lines(file: FileId, old: &str, new: &str) -> Vec<Edit> {
    let diff = TextDiff::from_lines(old, new);
    let mut edits = Vec::new();
    let mut offset = TextSize::default();
    for (tag, old_lines, new_lines) in diff.ops().iter().map(|it| it.as_tag_tuple()) {
        let length = diff.old_slices()[old_lines].iter().map(|&line| TextSize::of(line)).sum();
        if tag != DiffTag::Equal {
            let span = Span::new(file, TextRange::at(offset, length));
            edits.push(Edit::replace(span, diff.new_slices()[new_lines].concat()));
        }
        offset += length;
    }
    edits
}
