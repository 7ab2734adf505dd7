//! Hands each message to what handles it. Nothing waits for the client: what has to is spawned.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_ide::{Overrides, WideEncoding};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types as lsp;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::{self, ClientCapabilities};
use super::documents::Documents;
use super::handlers::commands::{
    self, APPLY_EDIT, AWAIT_REPAIRS, OPEN_FILE, PICTURE, STOP_TRAINING, TESTS, TRAIN,
};
use super::handlers::{Context, offers, picture, requests};
use super::publish::{News, Publisher};
use super::state::{Shared, State};
use super::trainings;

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

    fn answer<T>(&self, request: impl FnOnce(&mut Context<'_>) -> T) -> Result<T> {
        guarded(&self.shared, |state| request(&mut state.context()))
    }

    /// For notifications, which have no answer to carry an error. The panic is in the log.
    fn update(&self, change: impl FnOnce(&mut State)) {
        let _ = guarded(&self.shared, change);
    }

    fn edit(&self, change: impl FnOnce(&mut Documents)) {
        self.update(|state| state.edit(change));
    }

    fn execute(
        &self,
        state: &mut State,
        params: &lsp::ExecuteCommandParams,
    ) -> anyhow::Result<Option<Value>> {
        let argument = params.arguments.first().cloned().unwrap_or_default();
        let url = argument.as_str().and_then(|it| it.parse().ok());
        match params.command.as_str() {
            PICTURE => {
                let world = commands::world_named_by(&state.documents, url.as_ref())?;
                state.has_news |= state.studies.pictured.replace(world) != Some(world);
                return Ok(picture::svg(&mut state.context(), world)?.map(Value::from));
            }
            TESTS => return Ok(Some(commands::tests(&state.context()))),
            OPEN_FILE => {
                let file = serde_json::from_value(argument)?;
                let created = state.edit(|documents| commands::create(documents, file))?;
                let address = Value::from(created.as_str());
                self.show(created, &state.client);
                return Ok(Some(address));
            }
            APPLY_EDIT => {
                let (client, edit) = (self.client.clone(), serde_json::from_value(argument)?);
                tokio::spawn(async move { client.apply_edit(edit).await });
            }
            TRAIN => {
                let world = commands::world_named_by(&state.documents, url.as_ref())?;
                trainings::start(state, world, &self.shared, &self.client)?;
            }
            STOP_TRAINING => {
                let world = commands::world_named_by(&state.documents, url.as_ref())?;
                state.trainings.stop(&state.documents.workspace.model_path(world));
            }
            AWAIT_REPAIRS => {
                let text =
                    "aem offers a repair only once it has verified it. Ask again in a few seconds.";
                self.tell(lsp::MessageType::INFO, text.to_owned());
            }
            _ => anyhow::bail!("no such command"),
        }
        Ok(None)
    }

    fn tell(&self, kind: lsp::MessageType, text: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, text).await });
    }

    /// Has the editor open a file, or else says where it is.
    fn show(&self, uri: lsp::Url, capabilities: &ClientCapabilities) {
        if !capabilities.supports("/window/showDocument/support") {
            let path = uri.to_file_path().unwrap_or_default();
            return self.tell(lsp::MessageType::INFO, format!("Wrote `{}`.", path.display()));
        }
        let client = self.client.clone();
        let show = lsp::ShowDocumentParams {
            uri,
            external: None,
            take_focus: Some(true),
            selection: None,
        };
        tokio::spawn(async move { client.show_document(show).await });
    }

    pub(super) async fn cancel_progress(&self, params: lsp::WorkDoneProgressCancelParams) {
        if let lsp::NumberOrString::String(token) = params.token {
            self.update(|state| state.trainings.stop_by_token(&token));
        }
    }

    /// Tells the client and the workers of whatever has changed.
    pub(super) async fn catch_up(&self) {
        if let Ok(Some(news)) = guarded(&self.shared, News::gather) {
            self.shared.wake_search_worker.notify_one();
            self.publisher.lock().await.publish(&self.client, news).await;
        }
        self.shared.wake_value_worker.notify_one();
        self.shared.wake_repair_worker.notify_one();
    }
}

fn paths(folders: Vec<lsp::WorkspaceFolder>) -> impl Iterator<Item = std::path::PathBuf> {
    folders.into_iter().filter_map(|folder| folder.uri.to_file_path().ok())
}

/// The editor's settings win over `aem.toml`. One that is left out stays as it is, since many clients
/// send none when anything changes. `null` takes one back.
fn configure(state: &mut State, settings: &Value) {
    let settings = settings.get("aem").unwrap_or(settings);
    if let Some(device) = settings.get("device") {
        state.trainings.device = device.as_str().map(str::to_owned);
    }
    state.edit(|documents| {
        if let Some(effort) = settings.get("effort") {
            let effort = effort.as_f64().filter(|it| Overrides::EFFORTS.contains(it));
            documents.workspace.overrides.effort = effort;
        }
    });
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let offered =
            params.capabilities.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let is_utf8 =
            offered.is_some_and(|it| it.first() == Some(&lsp::PositionEncodingKind::UTF8));
        let encoding = if is_utf8 {
            lsp::PositionEncodingKind::UTF8
        } else {
            lsp::PositionEncodingKind::UTF16
        };
        let client = ClientCapabilities::new(&params.capabilities);
        let capabilities = capabilities::of_server(encoding, &client);
        guarded(&self.shared, |state| {
            state.documents.encoding = (!is_utf8).then_some(WideEncoding::Utf16);
            state.client = client;
            state.documents.roots = match params.workspace_folders {
                Some(folders) => paths(folders).collect(),
                None => params.root_uri.iter().filter_map(|url| url.to_file_path().ok()).collect(),
            };
            configure(state, &params.initialization_options.unwrap_or_default());
        })?;
        Ok(lsp::InitializeResult {
            capabilities,
            server_info: Some(lsp::ServerInfo {
                name: "aem".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        self.update(|state| {
            state.edit(Documents::rescan);
            if state.client.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
                let client = self.client.clone();
                tokio::spawn(async move {
                    client.register_capability(vec![capabilities::file_watcher()]).await
                });
            }
        });
    }

    async fn shutdown(&self) -> Result<()> {
        guarded(&self.shared, |state| {
            state.searches.cancel();
            state.trainings.stop_all();
        })
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.edit(|documents| documents.open(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        let lsp::VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.edit(|documents| documents.change(&uri, version, params.content_changes));
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.edit(|documents| documents.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: lsp::DidChangeConfigurationParams) {
        self.update(|state| configure(state, &params.settings));
    }

    async fn did_change_watched_files(&self, params: lsp::DidChangeWatchedFilesParams) {
        let urls = params.changes.into_iter().map(|change| change.uri);
        self.edit(|documents| documents.changed_on_disk(urls));
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        self.edit(|documents| {
            for root in paths(params.event.removed) {
                documents.roots.remove(&root);
            }
            documents.roots.extend(paths(params.event.added));
            documents.rescan();
        });
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        self.answer(|cx| requests::hover(cx, &params.text_document_position_params))
    }

    async fn completion(
        &self,
        params: lsp::CompletionParams,
    ) -> Result<Option<lsp::CompletionResponse>> {
        self.answer(|cx| requests::completion(cx, &params.text_document_position))
    }

    async fn signature_help(
        &self,
        params: lsp::SignatureHelpParams,
    ) -> Result<Option<lsp::SignatureHelp>> {
        self.answer(|cx| requests::signature_help(cx, &params.text_document_position_params))
    }

    async fn goto_definition(
        &self,
        params: lsp::GotoDefinitionParams,
    ) -> Result<Option<lsp::GotoDefinitionResponse>> {
        self.answer(|cx| requests::definition(cx, &params.text_document_position_params))
    }

    async fn references(&self, params: lsp::ReferenceParams) -> Result<Option<Vec<lsp::Location>>> {
        self.answer(|cx| requests::references(cx, &params))
    }

    async fn document_highlight(
        &self,
        params: lsp::DocumentHighlightParams,
    ) -> Result<Option<Vec<lsp::DocumentHighlight>>> {
        self.answer(|cx| requests::highlights(cx, &params.text_document_position_params))
    }

    async fn prepare_rename(
        &self,
        params: lsp::TextDocumentPositionParams,
    ) -> Result<Option<lsp::PrepareRenameResponse>> {
        self.answer(|cx| requests::prepare_rename(cx, &params))
    }

    async fn rename(&self, params: lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>> {
        let renamed = self.answer(|cx| requests::rename(cx, &params))?;
        renamed.transpose().map_err(Error::invalid_params)
    }

    async fn document_symbol(
        &self,
        params: lsp::DocumentSymbolParams,
    ) -> Result<Option<lsp::DocumentSymbolResponse>> {
        self.answer(|cx| requests::document_symbols(cx, &params.text_document.uri))
    }

    async fn symbol(
        &self,
        params: lsp::WorkspaceSymbolParams,
    ) -> Result<Option<Vec<lsp::SymbolInformation>>> {
        self.answer(|cx| Some(requests::workspace_symbols(cx, &params.query)))
    }

    async fn semantic_tokens_full(
        &self,
        params: lsp::SemanticTokensParams,
    ) -> Result<Option<lsp::SemanticTokensResult>> {
        self.answer(|cx| requests::semantic_tokens(cx, &params.text_document.uri))
    }

    async fn folding_range(
        &self,
        params: lsp::FoldingRangeParams,
    ) -> Result<Option<Vec<lsp::FoldingRange>>> {
        self.answer(|cx| requests::folding_ranges(cx, &params.text_document.uri))
    }

    async fn inlay_hint(
        &self,
        params: lsp::InlayHintParams,
    ) -> Result<Option<Vec<lsp::InlayHint>>> {
        self.answer(|cx| requests::inlay_hints(cx, &params))
    }

    async fn code_lens(&self, params: lsp::CodeLensParams) -> Result<Option<Vec<lsp::CodeLens>>> {
        self.answer(|cx| offers::code_lenses(cx, &params.text_document.uri))
    }

    async fn code_action(
        &self,
        params: lsp::CodeActionParams,
    ) -> Result<Option<lsp::CodeActionResponse>> {
        self.answer(|cx| offers::code_actions(cx, &params))
    }

    async fn formatting(
        &self,
        params: lsp::DocumentFormattingParams,
    ) -> Result<Option<Vec<lsp::TextEdit>>> {
        let edits = self.answer(|cx| requests::formatting(cx, &params.text_document.uri))?;
        // Not as an error, which an editor that formats on saving would report as a failure of ours.
        Ok(edits.transpose().unwrap_or_else(|why| {
            self.tell(lsp::MessageType::WARNING, why);
            None
        }))
    }

    async fn execute_command(&self, params: lsp::ExecuteCommandParams) -> Result<Option<Value>> {
        let result = guarded(&self.shared, |state| self.execute(state, &params))?;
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
        assert_eq!(guarded(&shared, |state| state.documents.open_files().count()), Ok(0));
    }
}
