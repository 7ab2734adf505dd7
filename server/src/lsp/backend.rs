//! The handlers. None waits for the client: what has to is spawned.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_ide::WideEncoding;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types as lsp;
use tower_lsp::{Client, LanguageServer};

use super::capabilities;
use super::commands::{OPEN_FILE, PICTURE};
use super::publish::Publisher;
use super::state::{Shared, State};
use super::training::{STOP_TRAINING, TRAIN, Training};

pub(super) struct Backend {
    client: Client,
    shared: Arc<Shared>,
    publisher: tokio::sync::Mutex<Publisher>,
}

/// A panic costs one answer, and not the author's editor.
fn guarded<T>(shared: &Shared, work: impl FnOnce(&mut State) -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| work(&mut shared.state.lock()))).map_err(|_| Error {
        message: "aem has a bug here: see its log".into(),
        ..Error::internal_error()
    })
}

impl Backend {
    pub(super) fn new(client: Client, shared: Arc<Shared>) -> Self {
        Self { client, shared, publisher: Default::default() }
    }

    fn answer<T>(&self, question: impl FnOnce(&State) -> T) -> Result<T> {
        guarded(&self.shared, |state| question(state))
    }

    /// For notifications, which have no answer to carry an error. The panic is in the log.
    fn update(&self, change: impl FnOnce(&mut State)) {
        let _ = guarded(&self.shared, change);
    }

    /// Has the editor open a file, and gives its address.
    fn show(&self, uri: lsp::Url) -> Value {
        let (client, address) = (self.client.clone(), Value::from(uri.as_str()));
        let show = lsp::ShowDocumentParams {
            uri,
            external: None,
            take_focus: Some(true),
            selection: None,
        };
        tokio::spawn(async move { client.show_document(show).await });
        address
    }

    pub(super) async fn cancel_progress(&self, params: lsp::WorkDoneProgressCancelParams) {
        if let lsp::NumberOrString::String(token) = params.token {
            self.update(|state| state.cancel_progress(&token));
        }
    }

    /// Tells the client and the analyst of whatever has changed.
    pub(super) async fn catch_up(&self) {
        if let Ok(Some(news)) = guarded(&self.shared, State::news) {
            self.shared.wake_analyst.notify_one();
            self.publisher.lock().await.publish(&self.client, news).await;
        }
        self.shared.wake_scholar.notify_one();
    }
}

fn paths(folders: Vec<lsp::WorkspaceFolder>) -> impl Iterator<Item = std::path::PathBuf> {
    folders.into_iter().filter_map(|folder| folder.uri.to_file_path().ok())
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let offered =
            params.capabilities.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let is_utf8 =
            offered.is_some_and(|it| it.first() == Some(&lsp::PositionEncodingKind::UTF8));
        guarded(&self.shared, |state| {
            state.encoding = (!is_utf8).then_some(WideEncoding::Utf16);
            state.client = serde_json::to_value(&params.capabilities).unwrap_or_default();
            state.roots = match params.workspace_folders {
                Some(folders) => paths(folders).collect(),
                None => params.root_uri.iter().filter_map(|url| url.to_file_path().ok()).collect(),
            };
            state.configure(&params.initialization_options.unwrap_or_default());
            state.has_news = false;
        })?;
        let encoding = if is_utf8 {
            lsp::PositionEncodingKind::UTF8
        } else {
            lsp::PositionEncodingKind::UTF16
        };
        Ok(lsp::InitializeResult {
            capabilities: capabilities::of_server(encoding),
            server_info: Some(lsp::ServerInfo {
                name: "aem".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        self.update(|state| {
            state.rescan();
            state.has_news = true;
            if state.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
                let client = self.client.clone();
                tokio::spawn(async move {
                    client.register_capability(vec![capabilities::file_watcher()]).await
                });
            }
        });
    }

    async fn shutdown(&self) -> Result<()> {
        guarded(&self.shared, |state| {
            state.running.iter().for_each(|running| running.cancel.cancel());
            state.trainings.values_mut().for_each(Training::stop);
        })
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.update(|state| state.open(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.update(|state| {
            state.change(
                &params.text_document.uri,
                params.text_document.version,
                params.content_changes,
            )
        });
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.update(|state| state.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        self.update(|state| state.configure(&params.settings));
    }

    async fn did_change_watched_files(&self, params: lsp::DidChangeWatchedFilesParams) {
        self.update(|state| {
            state.changed_on_disk(params.changes.into_iter().map(|change| change.uri))
        });
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        self.update(|state| {
            paths(params.event.removed).for_each(|root| _ = state.roots.remove(&root));
            state.roots.extend(paths(params.event.added));
            state.rescan();
        });
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        self.answer(|state| state.hover(&params.text_document_position_params))
    }

    async fn completion(
        &self,
        params: lsp::CompletionParams,
    ) -> Result<Option<lsp::CompletionResponse>> {
        self.answer(|state| state.completion(&params.text_document_position))
    }

    async fn signature_help(
        &self,
        params: lsp::SignatureHelpParams,
    ) -> Result<Option<lsp::SignatureHelp>> {
        self.answer(|state| state.signature_help(&params.text_document_position_params))
    }

    async fn goto_definition(
        &self,
        params: lsp::GotoDefinitionParams,
    ) -> Result<Option<lsp::GotoDefinitionResponse>> {
        self.answer(|state| state.definition(&params.text_document_position_params))
    }

    async fn references(&self, params: lsp::ReferenceParams) -> Result<Option<Vec<lsp::Location>>> {
        self.answer(|state| {
            state.references(&params.text_document_position, params.context.include_declaration)
        })
    }

    async fn document_highlight(
        &self,
        params: lsp::DocumentHighlightParams,
    ) -> Result<Option<Vec<lsp::DocumentHighlight>>> {
        self.answer(|state| state.highlights(&params.text_document_position_params))
    }

    async fn prepare_rename(
        &self,
        params: lsp::TextDocumentPositionParams,
    ) -> Result<Option<lsp::PrepareRenameResponse>> {
        self.answer(|state| state.prepare_rename(&params))
    }

    async fn rename(&self, params: lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>> {
        let renamed =
            self.answer(|state| state.rename(&params.text_document_position, &params.new_name))?;
        renamed.transpose().map_err(Error::invalid_params)
    }

    async fn document_symbol(
        &self,
        params: lsp::DocumentSymbolParams,
    ) -> Result<Option<lsp::DocumentSymbolResponse>> {
        self.answer(|state| state.document_symbols(&params.text_document.uri))
    }

    async fn symbol(
        &self,
        params: lsp::WorkspaceSymbolParams,
    ) -> Result<Option<Vec<lsp::SymbolInformation>>> {
        self.answer(|state| Some(state.workspace_symbols(&params.query)))
    }

    async fn semantic_tokens_full(
        &self,
        params: lsp::SemanticTokensParams,
    ) -> Result<Option<lsp::SemanticTokensResult>> {
        self.answer(|state| state.semantic_tokens(&params.text_document.uri))
    }

    async fn folding_range(
        &self,
        params: lsp::FoldingRangeParams,
    ) -> Result<Option<Vec<lsp::FoldingRange>>> {
        self.answer(|state| state.folding_ranges(&params.text_document.uri))
    }

    async fn inlay_hint(
        &self,
        params: lsp::InlayHintParams,
    ) -> Result<Option<Vec<lsp::InlayHint>>> {
        self.answer(|state| state.inlay_hints(&params.text_document.uri, params.range))
    }

    async fn code_lens(&self, params: lsp::CodeLensParams) -> Result<Option<Vec<lsp::CodeLens>>> {
        self.answer(|state| state.code_lenses(&params.text_document.uri))
    }

    async fn code_action(
        &self,
        params: lsp::CodeActionParams,
    ) -> Result<Option<lsp::CodeActionResponse>> {
        self.answer(|state| state.code_actions(&params))
    }

    async fn formatting(
        &self,
        params: lsp::DocumentFormattingParams,
    ) -> Result<Option<Vec<lsp::TextEdit>>> {
        self.answer(|state| state.formatting(&params.text_document.uri))
    }

    async fn execute_command(&self, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
        let url = params.arguments.first().and_then(|it| it.as_str()?.parse().ok());
        let result = guarded(&self.shared, |state| match params.command.as_str() {
            PICTURE => state.picture(url.as_ref()).map(|svg| Some(svg.into())),
            TRAIN => state.start_training(url.as_ref(), &self.shared, &self.client).map(|()| None),
            STOP_TRAINING => state.stop_training(url.as_ref()).map(|()| None),
            OPEN_FILE => {
                let file = serde_json::from_value(
                    params.arguments.into_iter().next().unwrap_or_default(),
                )?;
                state.create(file).map(|uri| Some(self.show(uri)))
            }
            _ => anyhow::bail!("no such command"),
        })?;
        // VS Code says only that the request failed.
        if let Some(error) = result.as_ref().err().filter(|_| params.command == TRAIN) {
            self.client.show_message(lsp::MessageType::ERROR, format!("{error:#}")).await;
        }
        result.map_err(|error| Error::invalid_params(format!("{error:#}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_and_the_next_request_is_answered() {
        let shared = Shared::new(tokio::sync::mpsc::unbounded_channel().0);
        let failed = guarded(&shared, |_| panic!("a bug")).map_err(|error| error.code);
        assert_eq!(failed, Err(tower_lsp::jsonrpc::ErrorCode::InternalError));
        assert_eq!(guarded(&shared, |state| state.open.len()), Ok(0));
    }
}
