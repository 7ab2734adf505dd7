//! What the author is offered to do: code lenses and code actions.

use aem_diagnostics::{Diagnostic, FileId, Rule, Span};
use aem_ide::WorldFiles;
use aem_ide::editor::{Action, ActionKind, Editor, Lens};
use aem_managers::model::Unusable;
use aem_semantics::Side;
use tower_lsp::lsp_types as lsp;

use super::commands::{self, APPLY_EDIT, STOP_TRAINING, TRAIN};
use super::{Context, edits, insights, repairs};
use crate::lsp::capabilities::TRAIN_ACTION;
use crate::lsp::convert;
use crate::lsp::documents::Documents;

pub(crate) fn code_lenses(cx: &mut Context<'_>, url: &lsp::Url) -> Option<Vec<lsp::CodeLens>> {
    let file = cx.documents.file(url)?;
    let mut lenses = Vec::new();
    for mut lens in cx.editor.lenses(file) {
        let world = lens.world;
        lens.title.extend(insights::value_remark(cx, world));
        let verdict = code_lens(cx.documents, file, lens);
        let training = training_command(cx, world)
            .map(|it| lsp::CodeLens { command: Some(it), ..verdict.clone() });
        lenses.push(verdict);
        lenses.extend(training);
    }
    lenses.extend(
        cx.editor.test_lenses(file).into_iter().map(|it| code_lens(cx.documents, file, it)),
    );
    Some(lenses)
}

fn code_lens(documents: &Documents, file: FileId, lens: Lens) -> lsp::CodeLens {
    let command = match lens.plan {
        Some(plan) => commands::to_open(documents, lens.title, plan),
        None => lsp::Command::new(lens.title, String::new(), None),
    };
    lsp::CodeLens {
        range: convert::range(documents, file, lens.range),
        command: Some(command),
        data: None,
    }
}

pub(crate) fn code_actions(
    cx: &mut Context<'_>,
    params: &lsp::CodeActionParams,
) -> Option<lsp::CodeActionResponse> {
    let span = convert::span(cx.documents, &params.text_document.uri, params.range)?;
    let Editor { workspace, layout, analyses } = cx.editor;
    let mut by_file = workspace.diagnostics(layout, analyses, &[span.file].into());
    let diagnostics = by_file.remove(&span.file).unwrap_or_default();
    let mut actions = Vec::new();
    for diagnostic in diagnostics.iter().filter(|it| it.span.range.intersect(span.range).is_some())
    {
        actions.extend(repairs::actions(cx, diagnostic));
    }
    for action in cx.editor.actions(span, &diagnostics) {
        actions.extend(code_action(cx, action));
    }
    actions.extend(training_actions(cx, span, &diagnostics));
    if let Some(only) = &params.context.only {
        actions.retain(|action| {
            let kind = action.kind.as_ref().map_or("", lsp::CodeActionKind::as_str);
            only.iter().any(|wanted| kind.starts_with(wanted.as_str()))
        });
    }
    if cx.client.has_action_literals() {
        return Some(actions.into_iter().map(Into::into).collect());
    }
    Some(actions.into_iter().filter_map(|it| as_command(cx, it)).map(Into::into).collect())
}

/// `None` for an edit that the client could not be asked to make.
fn as_command(cx: &Context<'_>, action: lsp::CodeAction) -> Option<lsp::Command> {
    let lsp::CodeAction { title, edit, command, .. } = action;
    if let Some(command) = command {
        return Some(lsp::Command { title, ..command });
    }
    let edit = serde_json::to_value(edit?).ok()?;
    let command = lsp::Command::new(title, APPLY_EDIT.to_owned(), Some(vec![edit]));
    cx.client.supports("/workspace/applyEdit").then_some(command)
}

/// `None` for one that the client could not carry out.
fn code_action(cx: &Context<'_>, action: Action<'_>) -> Option<lsp::CodeAction> {
    let documents = cx.documents;
    let mut edit = None;
    if let Some(file) = action.deletes {
        edit = Some(edits::deleting(cx, file)?);
    } else if !action.edits.is_empty() {
        edit = Some(edits::changing(cx, action.edits));
    }
    Some(lsp::CodeAction {
        kind: Some(match action.kind {
            ActionKind::FixAll => lsp::CodeActionKind::SOURCE_FIX_ALL,
            _ => lsp::CodeActionKind::QUICKFIX,
        }),
        is_preferred: Some(action.kind == ActionKind::SafeFix),
        diagnostics: action.diagnostic.map(|it| vec![convert::diagnostic(documents, it)]),
        edit,
        command: action.opens.map(|file| commands::to_open(documents, action.title.clone(), file)),
        title: action.title,
        ..Default::default()
    })
}

/// Training is on offer anywhere in a world, but as a quick fix only at a dead-end, or the lightbulb would never go out.
fn training_actions(
    cx: &mut Context<'_>,
    span: Span,
    diagnostics: &[Diagnostic],
) -> Vec<lsp::CodeAction> {
    let is_at_dead_end = diagnostics.iter().any(|it| {
        matches!(it.rule, Rule::DeadEnd | Rule::Softlock)
            && it.span.range.intersect(span.range).is_some()
    });
    let kind = if is_at_dead_end { lsp::CodeActionKind::QUICKFIX } else { TRAIN_ACTION };
    let workspace = cx.editor.workspace;
    let lenses = cx.editor.lenses(span.file);
    let mut actions = Vec::new();
    for &Lens { world, .. } in &lenses {
        let Some(command) = training_command(cx, world) else { continue };
        let mut title = command.title.clone();
        if lenses.len() > 1 {
            let name = workspace.story_name(world).unwrap_or_else(|| workspace.world_name(world));
            title += &format!(": {name}");
        }
        let kind = Some(kind.clone());
        actions.push(lsp::CodeAction { title, kind, command: Some(command), ..Default::default() });
    }
    actions
}

/// The command that starts or stops a world's training, where a manager has something to learn.
fn training_command(cx: &mut Context<'_>, world: WorldFiles) -> Option<lsp::Command> {
    let workspace = cx.editor.workspace;
    let arguments = Some(vec![cx.documents.url(world.story.or(world.problem)?).as_str().into()]);
    if let Some(news) = cx.trainings.news_of(&workspace.model_path(world)) {
        let title = format!("Stop training ({news})");
        return Some(lsp::Command::new(title, STOP_TRAINING.to_owned(), arguments));
    }
    let analysis = workspace.analysis(world, cx.editor.analyses)?;
    let (task, report) = analysis.grounded()?;
    if task.actions_of(Side::Manager).next().is_none() || report.goal.plan().is_none() {
        return None;
    }
    let remark = match cx.model(world) {
        None => "",
        Some(Ok(_)) => " further",
        Some(Err(why)) if matches!(*why, Unusable::Stale(_)) => " (its model is stale)",
        Some(Err(_)) => " (its model cannot be read)",
    };
    Some(lsp::Command::new(
        format!("Train experience manager{remark}"),
        TRAIN.to_owned(),
        arguments,
    ))
}
