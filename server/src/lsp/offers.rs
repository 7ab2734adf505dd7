//! What the author is offered to do: code lenses and code actions.

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_ide::editor::{Action, ActionKind, Lens};
use itertools::Itertools;
use tower_lsp::lsp_types as lsp;

use super::capabilities::TRAIN_ACTION;
use super::state::State;

impl State {
    pub(super) fn code_lenses(&self, url: &lsp::Url) -> Option<Vec<lsp::CodeLens>> {
        let file = self.file(url)?;
        let of_world = |Lens { world, range, mut title, plan }| {
            title.extend(self.value_remark(world));
            let verdict = match plan {
                Some(plan) => self.command(title, plan),
                None => lsp::Command::new(title, String::new(), None),
            };
            let lens = move |command| lsp::CodeLens {
                range: self.range(file, range),
                command: Some(command),
                data: None,
            };
            [verdict].into_iter().chain(self.training_command(world)).map(lens)
        };
        Some(self.editor().lenses(file).into_iter().flat_map(of_world).collect())
    }

    pub(super) fn code_actions(
        &self,
        params: &lsp::CodeActionParams,
    ) -> Option<lsp::CodeActionResponse> {
        let span = self.span(&params.text_document.uri, params.range)?;
        let diagnostics = self.diagnostics(span.file);
        let actions = self.editor().actions(span, &diagnostics);
        let actions = actions
            .into_iter()
            .map(|action| self.code_action(action))
            .chain(self.training_actions(span, &diagnostics));
        let is_wanted = |action: &lsp::CodeAction| {
            let kind = action.kind.as_ref().map_or("", lsp::CodeActionKind::as_str);
            params
                .context
                .only
                .as_ref()
                .is_none_or(|only| only.iter().any(|it| kind.starts_with(it.as_str())))
        };
        Some(actions.filter(is_wanted).map(Into::into).collect())
    }

    fn code_action(&self, action: Action<'_>) -> lsp::CodeAction {
        lsp::CodeAction {
            kind: Some(if action.kind == ActionKind::FixAll {
                lsp::CodeActionKind::SOURCE_FIX_ALL
            } else {
                lsp::CodeActionKind::QUICKFIX
            }),
            is_preferred: Some(action.kind == ActionKind::SafeFix),
            diagnostics: action.diagnostic.map(|diagnostic| vec![self.diagnostic(diagnostic)]),
            edit: (!action.edits.is_empty()).then(|| self.workspace_edit(action.edits)),
            command: action.opens.map(|file| self.command(action.title.clone(), file)),
            title: action.title,
            ..Default::default()
        }
    }

    /// Training is on offer anywhere in a world, but as a quick fix only at a dead-end, or the lightbulb would never go out.
    fn training_actions(&self, span: Span, diagnostics: &[Diagnostic]) -> Vec<lsp::CodeAction> {
        let is_at_dead_end = diagnostics.iter().any(|it| {
            matches!(it.rule, Rule::DeadEnd | Rule::Softlock)
                && it.span.range.intersect(span.range).is_some()
        });
        let worlds =
            self.editor().lenses(span.file).into_iter().map(|lens| lens.world).collect_vec();
        let action = |&world| {
            let command = self.training_command(world)?;
            let name = self
                .workspace
                .story_name(world)
                .unwrap_or_else(|| self.workspace.world_name(world));
            Some(lsp::CodeAction {
                title: if worlds.len() > 1 {
                    format!("{}: {name}", command.title)
                } else {
                    command.title.clone()
                },
                kind: Some(if is_at_dead_end {
                    lsp::CodeActionKind::QUICKFIX
                } else {
                    TRAIN_ACTION
                }),
                command: Some(command),
                ..Default::default()
            })
        };
        worlds.iter().filter_map(action).collect()
    }
}
