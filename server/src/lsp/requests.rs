//! Each request, from LSP's terms to the editor queries and back. `None` is an empty answer.

use aem_diagnostics::{Edit, FileId, Span};
use aem_ide::WideEncoding;
use aem_ide::editor::{Completion, CompletionKind, Outline, Role};
use itertools::Itertools;
use text_size::{TextRange, TextSize};
use tower_lsp::lsp_types as lsp;

use super::capabilities::appearance;
use super::state::State;

type Place = lsp::TextDocumentPositionParams;

const MAX_SYMBOLS: usize = 500;

impl State {
    pub(super) fn hover(&self, place: &Place) -> Option<lsp::Hover> {
        let (file, offset) = self.cursor(place)?;
        let (range, value) = match (self.editor().hover(file, offset), self.insight(file, offset)) {
            (Some((range, known)), Some((_, insight))) => {
                (range, format!("{known}\n\n---\n\n{insight}"))
            }
            (known, insight) => known.or(insight)?,
        };
        let contents = lsp::HoverContents::Markup(lsp::MarkupContent {
            kind: lsp::MarkupKind::Markdown,
            value,
        });
        Some(lsp::Hover { contents, range: Some(self.range(file, range)) })
    }

    pub(super) fn completion(&self, place: &Place) -> Option<lsp::CompletionResponse> {
        let (file, offset) = self.cursor(place)?;
        let has_snippets = self.supports("/textDocument/completion/completionItem/snippetSupport");
        let item = |(rank, completion): (usize, Completion)| {
            let snippet = completion.snippet.filter(|_| has_snippets);
            lsp::CompletionItem {
                label: completion.label,
                kind: Some(match completion.kind {
                    CompletionKind::Keyword => lsp::CompletionItemKind::KEYWORD,
                    CompletionKind::Symbol(kind) => appearance(kind).2,
                }),
                detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
                sort_text: Some(format!("{rank:06}")),
                insert_text_format: snippet.is_some().then_some(lsp::InsertTextFormat::SNIPPET),
                text_edit: Some(
                    lsp::TextEdit::new(
                        self.range(file, completion.range),
                        snippet.unwrap_or(completion.text),
                    )
                    .into(),
                ),
                ..Default::default()
            }
        };
        Some(
            self.editor()
                .completions(file, offset)
                .into_iter()
                .enumerate()
                .map(item)
                .collect_vec()
                .into(),
        )
    }

    pub(super) fn signature_help(&self, place: &Place) -> Option<lsp::SignatureHelp> {
        let (file, offset) = self.cursor(place)?;
        let help = self.editor().signature_help(file, offset)?;
        let column = |byte: usize| {
            self.encoding.map_or(byte, |it: WideEncoding| it.measure(&help.label[..byte])) as u32
        };
        let parameters = help.parameters.iter().map(|range| lsp::ParameterInformation {
            label: lsp::ParameterLabel::LabelOffsets([column(range.start), column(range.end)]),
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

    pub(super) fn definition(&self, place: &Place) -> Option<lsp::GotoDefinitionResponse> {
        let (file, offset) = self.cursor(place)?;
        Some(
            self.editor()
                .definitions(file, offset)
                .into_iter()
                .map(|it| self.location(it))
                .collect_vec()
                .into(),
        )
    }

    pub(super) fn references(
        &self,
        place: &Place,
        with_declarations: bool,
    ) -> Option<Vec<lsp::Location>> {
        let (file, offset) = self.cursor(place)?;
        let found = self.editor().references(file, offset).into_iter();
        Some(
            found
                .filter(|it| with_declarations || it.1 != Role::Declaration)
                .map(|it| self.location(it.0))
                .collect(),
        )
    }

    pub(super) fn highlights(&self, place: &Place) -> Option<Vec<lsp::DocumentHighlight>> {
        let (file, offset) = self.cursor(place)?;
        let highlight = |(span, role): (Span, Role)| lsp::DocumentHighlight {
            range: self.range(file, span.range),
            kind: Some(match role {
                Role::Declaration => lsp::DocumentHighlightKind::TEXT,
                Role::Read => lsp::DocumentHighlightKind::READ,
                Role::Write => lsp::DocumentHighlightKind::WRITE,
            }),
        };
        Some(
            self.editor()
                .references(file, offset)
                .into_iter()
                .filter(|it| it.0.file == file)
                .map(highlight)
                .collect(),
        )
    }

    pub(super) fn prepare_rename(&self, place: &Place) -> Option<lsp::PrepareRenameResponse> {
        let (file, offset) = self.cursor(place)?;
        Some(lsp::PrepareRenameResponse::Range(
            self.range(file, self.editor().renameable(file, offset)?),
        ))
    }

    pub(super) fn rename(
        &self,
        place: &Place,
        name: &str,
    ) -> Option<Result<lsp::WorkspaceEdit, String>> {
        let (file, offset) = self.cursor(place)?;
        Some(self.editor().rename(file, offset, name).map(|edits| self.workspace_edit(edits)))
    }

    pub(super) fn document_symbols(&self, url: &lsp::Url) -> Option<lsp::DocumentSymbolResponse> {
        let file = self.file(url)?;
        let documents = self.editor().outline(file).into_iter();
        Some(documents.map(|it| self.symbol(file, it)).collect_vec().into())
    }

    #[expect(deprecated, reason = "the field has to be given")]
    fn symbol(&self, file: FileId, outline: Outline) -> lsp::DocumentSymbol {
        lsp::DocumentSymbol {
            name: outline.name,
            kind: outline.kind.map_or(lsp::SymbolKind::NAMESPACE, |kind| appearance(kind).1),
            range: self.range(file, outline.range),
            selection_range: self.range(file, outline.name_range),
            children: Some(
                outline.children.into_iter().map(|child| self.symbol(file, child)).collect(),
            ),
            detail: None,
            tags: None,
            deprecated: None,
        }
    }

    #[expect(deprecated, reason = "the field has to be given")]
    pub(super) fn workspace_symbols(&self, query: &str) -> Vec<lsp::SymbolInformation> {
        let found =
            self.editor().search(query).into_iter().k_smallest_by_key(MAX_SYMBOLS, |it| it.0.len());
        let symbols = found.map(|(name, kind, span)| lsp::SymbolInformation {
            name: name.to_string(),
            kind: appearance(kind).1,
            location: self.location(span),
            container_name: None,
            tags: None,
            deprecated: None,
        });
        symbols.collect()
    }

    pub(super) fn semantic_tokens(&self, url: &lsp::Url) -> Option<lsp::SemanticTokensResult> {
        let (file, mut previous) = (self.file(url)?, lsp::Position::default());
        let data = self.editor().tokens(file).into_iter().map(|token| {
            let lsp::Range { start, end } = self.range(file, token.range);
            let before = std::mem::replace(&mut previous, start);
            lsp::SemanticToken {
                delta_line: start.line - before.line,
                delta_start: start.character
                    - if start.line == before.line { before.character } else { 0 },
                length: end.character - start.character,
                token_type: appearance(token.kind).0,
                token_modifiers_bitset: u32::from(token.is_declaration)
                    | u32::from(token.is_static) << 1,
            }
        });
        Some(lsp::SemanticTokens { result_id: None, data: data.collect() }.into())
    }

    pub(super) fn folding_ranges(&self, url: &lsp::Url) -> Option<Vec<lsp::FoldingRange>> {
        let folds =
            self.editor().folds(self.file(url)?).into_iter().map(|fold| lsp::FoldingRange {
                start_line: fold.first_line,
                end_line: fold.last_line,
                kind: fold.is_comment.then_some(lsp::FoldingRangeKind::Comment),
                ..Default::default()
            });
        Some(folds.collect())
    }

    pub(super) fn inlay_hints(
        &self,
        url: &lsp::Url,
        range: lsp::Range,
    ) -> Option<Vec<lsp::InlayHint>> {
        let Span { file, range } = self.span(url, range)?;
        let hints = self
            .editor()
            .hints(file, range)
            .into_iter()
            .chain(self.value_hints(file, range).into_iter().flatten())
            .map(|hint| lsp::InlayHint {
                position: self.position(file, hint.offset),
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

    pub(super) fn formatting(&self, url: &lsp::Url) -> Option<Vec<lsp::TextEdit>> {
        let file = self.file(url)?;
        let (old, new) = (self.workspace.text(file), self.workspace.formatted(file)?);
        let edit = (old != new)
            .then(|| Edit::replace(Span::new(file, TextRange::up_to(TextSize::of(old))), new));
        Some(edit.into_iter().map(|edit| self.text_edit(edit)).collect())
    }
}
