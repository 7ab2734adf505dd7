//! Between byte ranges and LSP's positions.

use aem_diagnostics::{Diagnostic, Edit, FileId, Level, Rule, Span};
use aem_ide::{LineCol, LineIndex, WideEncoding, WideLineCol};
use text_size::{TextRange, TextSize};
use tower_lsp::lsp_types as lsp;

use super::documents::Documents;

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

pub(super) fn span(documents: &Documents, url: &lsp::Url, range: lsp::Range) -> Option<Span> {
    let file = documents.file(url)?;
    let workspace = &documents.workspace;
    let range =
        text_range(workspace.text(file), workspace.line_index(file), documents.encoding, range);
    Some(Span::new(file, range))
}

pub(super) fn cursor(
    documents: &Documents,
    place: &lsp::TextDocumentPositionParams,
) -> Option<(FileId, TextSize)> {
    let span =
        span(documents, &place.text_document.uri, lsp::Range::new(place.position, place.position))?;
    Some((span.file, span.range.start()))
}

pub(super) fn position(documents: &Documents, file: FileId, offset: TextSize) -> lsp::Position {
    let index = documents.workspace.line_index(file);
    let place = index.line_col(offset);
    let wide = documents.encoding.and_then(|encoding| index.to_wide(encoding, place));
    lsp::Position::new(place.line, wide.map_or(place.col, |wide| wide.col))
}

pub(super) fn range(documents: &Documents, file: FileId, range: TextRange) -> lsp::Range {
    lsp::Range::new(
        position(documents, file, range.start()),
        position(documents, file, range.end()),
    )
}

pub(super) fn location(documents: &Documents, span: Span) -> lsp::Location {
    lsp::Location::new(documents.url(span.file), range(documents, span.file, span.range))
}

pub(super) fn text_edit(documents: &Documents, edit: Edit) -> lsp::TextEdit {
    lsp::TextEdit::new(range(documents, edit.span.file, edit.span.range), edit.text)
}

pub(super) fn diagnostic(documents: &Documents, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let related = |span, message| lsp::DiagnosticRelatedInformation {
        location: location(documents, span),
        message,
    };
    let mut all_related = Vec::new();
    for label in diagnostic.related() {
        all_related.push(related(label.span, label.text.clone()));
    }
    for leg in diagnostic.witness.iter().flat_map(|it| it.legs()) {
        let owner = leg.owner.map(|owner| format!(" by the {owner}")).unwrap_or_default();
        all_related.push(related(leg.action, format!("{}. {}{owner}", leg.numbers, leg.text)));
    }
    let is_unused = matches!(
        diagnostic.rule,
        Rule::UnusedPredicate | Rule::UnusedParameter | Rule::UnusedType | Rule::UnusedObject
    );
    lsp::Diagnostic {
        range: range(documents, diagnostic.span.file, diagnostic.span.range),
        severity: Some(match diagnostic.level {
            Level::Error => lsp::DiagnosticSeverity::ERROR,
            Level::Warning => lsp::DiagnosticSeverity::WARNING,
            Level::Note => lsp::DiagnosticSeverity::INFORMATION,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.rule.code().to_owned())),
        source: Some("aem".to_owned()),
        message: diagnostic.full_text(),
        related_information: Some(all_related).filter(|it| !it.is_empty()),
        tags: is_unused.then_some(vec![lsp::DiagnosticTag::UNNECESSARY]),
        ..lsp::Diagnostic::default()
    }
}
