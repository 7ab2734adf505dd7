//! Between byte ranges and LSP's positions.

use aem_diagnostics::{Diagnostic, Edit, FileId, Level, Rule, Span};
use aem_ide::{LineCol, LineIndex, WideEncoding, WideLineCol};
use itertools::Itertools;
use text_size::{TextRange, TextSize};
use tower_lsp::lsp_types as lsp;

use super::state::State;

/// A position past the end of its line, or of the text, is at that end.
fn offset(
    text: &str,
    index: &LineIndex,
    encoding: Option<WideEncoding>,
    position: lsp::Position,
) -> TextSize {
    let Some(line) = index.line(position.line) else { return TextSize::of(text) };
    let content = text[line].trim_end_matches(['\r', '\n']);
    let col = position.character.min(content.len() as u32);
    let narrow =
        encoding.and_then(|it| index.to_utf8(it, WideLineCol { line: position.line, col }));
    let column = narrow.map_or(col, |LineCol { col, .. }| col);
    line.start() + TextSize::new(content.floor_char_boundary(column as usize) as u32)
}

pub(super) fn text_range(
    text: &str,
    index: &LineIndex,
    encoding: Option<WideEncoding>,
    range: lsp::Range,
) -> TextRange {
    let [start, end] =
        [range.start, range.end].map(|position| offset(text, index, encoding, position));
    TextRange::new(start.min(end), start.max(end))
}

impl State {
    pub(super) fn span(&self, url: &lsp::Url, range: lsp::Range) -> Option<Span> {
        let file = self.file(url)?;
        Some(Span::new(
            file,
            text_range(
                self.workspace.text(file),
                self.workspace.line_index(file),
                self.encoding,
                range,
            ),
        ))
    }

    pub(super) fn cursor(
        &self,
        place: &lsp::TextDocumentPositionParams,
    ) -> Option<(FileId, TextSize)> {
        let span =
            self.span(&place.text_document.uri, lsp::Range::new(place.position, place.position))?;
        Some((span.file, span.range.start()))
    }

    pub(super) fn position(&self, file: FileId, offset: TextSize) -> lsp::Position {
        let index = self.workspace.line_index(file);
        let place = index.line_col(offset);
        let wide = self.encoding.and_then(|encoding| index.to_wide(encoding, place));
        lsp::Position::new(place.line, wide.map_or(place.col, |wide| wide.col))
    }

    pub(super) fn range(&self, file: FileId, range: TextRange) -> lsp::Range {
        lsp::Range::new(self.position(file, range.start()), self.position(file, range.end()))
    }

    pub(super) fn location(&self, span: Span) -> lsp::Location {
        lsp::Location::new(self.url(span.file), self.range(span.file, span.range))
    }

    pub(super) fn text_edit(&self, edit: Edit) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(edit.span.file, edit.span.range), edit.text)
    }

    pub(super) fn workspace_edit(&self, edits: Vec<Edit>) -> lsp::WorkspaceEdit {
        let edits = edits.into_iter().map(|edit| (self.url(edit.span.file), self.text_edit(edit)));
        lsp::WorkspaceEdit::new(edits.into_group_map())
    }

    pub(super) fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = |span, message| lsp::DiagnosticRelatedInformation {
            location: self.location(span),
            message,
        };
        let labels = diagnostic.labels.iter().map(|label| related(label.span, label.text.clone()));
        let steps = (1..).zip(diagnostic.witness.iter().flat_map(|witness| &witness.steps)).map(
            |(number, step)| {
                let owner = step.owner.map(|owner| format!(" by the {owner}")).unwrap_or_default();
                related(step.action, format!("{number}. {}{owner}", step.text))
            },
        );
        let is_unused = matches!(
            diagnostic.rule,
            Rule::UnusedPredicate | Rule::UnusedParameter | Rule::UnusedType | Rule::UnusedObject
        );
        lsp::Diagnostic {
            range: self.range(diagnostic.span.file, diagnostic.span.range),
            severity: Some(match diagnostic.level {
                Level::Error => lsp::DiagnosticSeverity::ERROR,
                Level::Warning => lsp::DiagnosticSeverity::WARNING,
                Level::Note => lsp::DiagnosticSeverity::INFORMATION,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.rule.code().to_owned())),
            source: Some("aem".to_owned()),
            message: [&diagnostic.message].into_iter().chain(&diagnostic.notes).join("\n"),
            related_information: Some(labels.chain(steps).collect_vec())
                .filter(|it| !it.is_empty()),
            tags: is_unused.then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
            ..lsp::Diagnostic::default()
        }
    }
}
