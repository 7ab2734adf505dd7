//! Each request, from LSP's terms to the editor queries and back.

use aem_diagnostics::{Edit, FileId, Rule, Span};
use aem_ide::editor::{CompletionKind, Consequence, Outline, Role};
use itertools::Itertools;
use text_size::{TextRange, TextSize};
use tower_lsp::lsp_types as lsp;

use super::{Context, edits, insights};
use crate::lsp::capabilities::appearance;
use crate::lsp::convert;
use crate::lsp::documents::Documents;
use crate::render::plain;

type Place = lsp::TextDocumentPositionParams;

const MAX_SYMBOLS: usize = 500;

pub(crate) fn hover(cx: &mut Context<'_>, place: &Place) -> Option<lsp::Hover> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let (range, value) = match (cx.editor.hover(file, offset), insights::hover(cx, file, offset)) {
        (Some((range, known)), Some((_, insight))) => {
            (range, format!("{known}\n\n---\n\n{insight}"))
        }
        (known, insight) => known.or(insight)?,
    };
    let content = if cx.client.lists("/textDocument/hover/contentFormat", "markdown") {
        lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
    } else {
        lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: plain::from_markdown(&value) }
    };
    let range = convert::range(cx.documents, file, range);
    Some(lsp::Hover { contents: lsp::HoverContents::Markup(content), range: Some(range) })
}

pub(crate) fn completion(cx: &Context<'_>, place: &Place) -> Option<lsp::CompletionResponse> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let has_snippets = cx.client.supports("/textDocument/completion/completionItem/snippetSupport");
    let has_label_details =
        cx.client.supports("/textDocument/completion/completionItem/labelDetailsSupport");
    let mut items = Vec::new();
    for (rank, completion) in cx.editor.completions(file, offset).into_iter().enumerate() {
        let (text, insert_text_format) = match completion.snippet {
            Some(snippet) if has_snippets => (snippet, Some(lsp::InsertTextFormat::SNIPPET)),
            _ => (completion.text, None),
        };
        let range = convert::range(cx.documents, file, completion.range);
        let consequence = completion.consequence.map(Consequence::name);
        // An editor cuts the detail short, and shows it only for the chosen item.
        let label_details = consequence.filter(|_| has_label_details).map(|it| {
            lsp::CompletionItemLabelDetails { detail: None, description: Some(it.to_owned()) }
        });
        let detail = consequence.into_iter().chain([completion.detail.as_str()]).join("; ");
        items.push(lsp::CompletionItem {
            label: completion.label,
            label_details,
            kind: Some(match completion.kind {
                CompletionKind::Keyword => lsp::CompletionItemKind::KEYWORD,
                CompletionKind::Symbol(kind) => appearance(kind).in_completions,
            }),
            detail: Some(detail).filter(|detail| !detail.is_empty()),
            sort_text: Some(format!("{rank:06}")),
            insert_text_format,
            text_edit: Some(lsp::TextEdit::new(range, text).into()),
            ..Default::default()
        });
    }
    Some(items.into())
}

pub(crate) fn signature_help(cx: &Context<'_>, place: &Place) -> Option<lsp::SignatureHelp> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let help = cx.editor.signature_help(file, offset)?;
    let column = |byte: usize| {
        cx.documents.encoding.map_or(byte, |it| it.measure(&help.label[..byte])) as u32
    };
    let has_offsets = cx.client.supports(
        "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
    );
    let parameters = help.parameters.iter().map(|range| lsp::ParameterInformation {
        label: if has_offsets {
            lsp::ParameterLabel::LabelOffsets([column(range.start), column(range.end)])
        } else {
            lsp::ParameterLabel::Simple(help.label[range.clone()].to_owned())
        },
        documentation: None,
    });
    let signature = lsp::SignatureInformation {
        parameters: Some(parameters.collect()),
        label: help.label.clone(),
        documentation: help.documentation.map(lsp::Documentation::String),
        active_parameter: None,
    };
    Some(lsp::SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(help.active as u32),
    })
}

pub(crate) fn definition(cx: &Context<'_>, place: &Place) -> Option<lsp::GotoDefinitionResponse> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let spans = cx.editor.definitions(file, offset).into_iter();
    Some(spans.map(|span| convert::location(cx.documents, span)).collect_vec().into())
}

pub(crate) fn references(
    cx: &Context<'_>,
    params: &lsp::ReferenceParams,
) -> Option<Vec<lsp::Location>> {
    let (file, offset) = convert::cursor(cx.documents, &params.text_document_position)?;
    let mut locations = Vec::new();
    for (span, role) in cx.editor.references(file, offset) {
        if params.context.include_declaration || role != Role::Declaration {
            locations.push(convert::location(cx.documents, span));
        }
    }
    Some(locations)
}

pub(crate) fn highlights(cx: &Context<'_>, place: &Place) -> Option<Vec<lsp::DocumentHighlight>> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let highlight = |(span, role): (Span, Role)| lsp::DocumentHighlight {
        range: convert::range(cx.documents, file, span.range),
        kind: Some(match role {
            Role::Declaration => lsp::DocumentHighlightKind::TEXT,
            Role::Read => lsp::DocumentHighlightKind::READ,
            Role::Write => lsp::DocumentHighlightKind::WRITE,
        }),
    };
    let references = cx.editor.references(file, offset).into_iter();
    Some(references.filter(|(span, _)| span.file == file).map(highlight).collect())
}

pub(crate) fn prepare_rename(
    cx: &Context<'_>,
    place: &Place,
) -> Option<lsp::PrepareRenameResponse> {
    let (file, offset) = convert::cursor(cx.documents, place)?;
    let range = cx.editor.renameable(file, offset)?;
    Some(lsp::PrepareRenameResponse::Range(convert::range(cx.documents, file, range)))
}

pub(crate) fn rename(
    cx: &Context<'_>,
    params: &lsp::RenameParams,
) -> Option<Result<lsp::WorkspaceEdit, String>> {
    let (file, offset) = convert::cursor(cx.documents, &params.text_document_position)?;
    let edits = cx.editor.rename(file, offset, &params.new_name);
    Some(edits.map(|edits| edits::changing(cx, edits)))
}

pub(crate) fn document_symbols(
    cx: &Context<'_>,
    url: &lsp::Url,
) -> Option<lsp::DocumentSymbolResponse> {
    let file = cx.documents.file(url)?;
    let nested = symbols(cx.documents, file, cx.editor.outline(file));
    if cx.client.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Some(nested.into());
    }
    Some(flattened(url, &nested, None).into())
}

#[expect(deprecated, reason = "the field has to be given")]
fn flattened(
    url: &lsp::Url,
    symbols: &[lsp::DocumentSymbol],
    container: Option<&str>,
) -> Vec<lsp::SymbolInformation> {
    let mut flat = Vec::new();
    for lsp::DocumentSymbol { name, kind, range, children, .. } in symbols {
        flat.push(lsp::SymbolInformation {
            name: name.clone(),
            kind: *kind,
            location: lsp::Location::new(url.clone(), *range),
            container_name: container.map(str::to_owned),
            tags: None,
            deprecated: None,
        });
        flat.extend(flattened(url, children.as_deref().unwrap_or_default(), Some(name)));
    }
    flat
}

#[expect(deprecated, reason = "the field has to be given")]
fn symbols(
    documents: &Documents,
    file: FileId,
    outlines: Vec<Outline>,
) -> Vec<lsp::DocumentSymbol> {
    let symbol = |outline: Outline| lsp::DocumentSymbol {
        name: outline.name,
        kind: outline.kind.map_or(lsp::SymbolKind::NAMESPACE, |kind| appearance(kind).in_outlines),
        range: convert::range(documents, file, outline.range),
        selection_range: convert::range(documents, file, outline.name_range),
        children: Some(symbols(documents, file, outline.children)),
        detail: None,
        tags: None,
        deprecated: None,
    };
    outlines.into_iter().map(symbol).collect()
}

#[expect(deprecated, reason = "the field has to be given")]
pub(crate) fn workspace_symbols(cx: &Context<'_>, query: &str) -> Vec<lsp::SymbolInformation> {
    let found = cx.editor.search(query).into_iter();
    let shortest = found.k_smallest_by_key(MAX_SYMBOLS, |(name, ..)| name.len());
    let symbols = shortest.map(|(name, kind, span)| lsp::SymbolInformation {
        name: name.to_string(),
        kind: appearance(kind).in_outlines,
        location: convert::location(cx.documents, span),
        container_name: None,
        tags: None,
        deprecated: None,
    });
    symbols.collect()
}

pub(crate) fn semantic_tokens(
    cx: &Context<'_>,
    url: &lsp::Url,
) -> Option<lsp::SemanticTokensResult> {
    let file = cx.documents.file(url)?;
    let mut data = Vec::new();
    let mut previous = lsp::Position::default();
    for token in cx.editor.tokens(file) {
        let lsp::Range { start, end } = convert::range(cx.documents, file, token.range);
        let from = if start.line == previous.line { previous.character } else { 0 };
        data.push(lsp::SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - from,
            length: end.character - start.character,
            token_type: appearance(token.kind).token_type,
            token_modifiers_bitset: u32::from(token.is_declaration)
                | u32::from(token.is_static) << 1,
        });
        previous = start;
    }
    Some(lsp::SemanticTokens { result_id: None, data }.into())
}

pub(crate) fn folding_ranges(cx: &Context<'_>, url: &lsp::Url) -> Option<Vec<lsp::FoldingRange>> {
    let folds = cx.editor.folds(cx.documents.file(url)?).into_iter();
    let ranges = folds.map(|fold| lsp::FoldingRange {
        start_line: fold.first_line,
        end_line: fold.last_line,
        kind: fold.is_comment.then_some(lsp::FoldingRangeKind::Comment),
        ..Default::default()
    });
    Some(ranges.collect())
}

pub(crate) fn inlay_hints(
    cx: &mut Context<'_>,
    params: &lsp::InlayHintParams,
) -> Option<Vec<lsp::InlayHint>> {
    let Span { file, range } =
        convert::span(cx.documents, &params.text_document.uri, params.range)?;
    let mut hints = cx.editor.hints(file, range);
    hints.extend(insights::value_hints(cx, file, range));
    let hints = hints.into_iter().map(|hint| lsp::InlayHint {
        position: convert::position(cx.documents, file, hint.offset),
        label: hint.label.into(),
        tooltip: Some(hint.tooltip.into()),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    });
    Some(hints.collect())
}

/// The error says why the file is left as it is.
pub(crate) fn formatting(
    cx: &Context<'_>,
    url: &lsp::Url,
) -> Option<Result<Vec<lsp::TextEdit>, String>> {
    let file = cx.documents.file(url)?;
    let workspace = cx.editor.workspace;
    let Some(new) = workspace.formatted(file) else {
        let error = workspace.syntax_errors(file).into_iter().find(|it| it.rule == Rule::Syntax)?;
        let line = convert::position(cx.documents, file, error.span.range.start()).line + 1;
        return Some(Err(format!("Not formatted: mend the syntax error on line {line} first.")));
    };
    let old = workspace.text(file);
    let mut edits = Vec::new();
    if old != new {
        let whole = Span::new(file, TextRange::up_to(TextSize::of(old)));
        edits.push(convert::text_edit(cx.documents, Edit::replace(whole, new)));
    }
    Some(Ok(edits))
}
