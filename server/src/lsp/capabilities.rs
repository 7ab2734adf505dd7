//! What the server can do, and what it asks of the client.

use aem_ide::editor::SymbolKind;
use serde_json::Value;
use tower_lsp::lsp_types as lsp;

use super::handlers::commands;

pub(super) const TRAIN_ACTION: lsp::CodeActionKind = lsp::CodeActionKind::new("source.train");

const TOKEN_TYPES: [lsp::SemanticTokenType; 6] = [
    lsp::SemanticTokenType::NAMESPACE,
    lsp::SemanticTokenType::TYPE,
    lsp::SemanticTokenType::FUNCTION,
    lsp::SemanticTokenType::METHOD,
    lsp::SemanticTokenType::ENUM_MEMBER,
    lsp::SemanticTokenType::PARAMETER,
];

/// How editors draw a symbol.
pub(super) struct Appearance {
    /// An index of [`TOKEN_TYPES`].
    pub(super) token_type: u32,
    pub(super) in_outlines: lsp::SymbolKind,
    pub(super) in_completions: lsp::CompletionItemKind,
}

pub(super) fn appearance(kind: SymbolKind) -> Appearance {
    use lsp::{CompletionItemKind as Item, SymbolKind as Symbol};
    let (token_type, in_outlines, in_completions) = match kind {
        SymbolKind::Domain | SymbolKind::Problem => (0, Symbol::MODULE, Item::MODULE),
        SymbolKind::Type => (1, Symbol::CLASS, Item::CLASS),
        SymbolKind::Predicate | SymbolKind::Function => (2, Symbol::FUNCTION, Item::FUNCTION),
        SymbolKind::PlotPoint | SymbolKind::PlayerGoal => (4, Symbol::EVENT, Item::EVENT),
        SymbolKind::Action
        | SymbolKind::Task
        | SymbolKind::Method
        | SymbolKind::Ending
        | SymbolKind::Test
        | SymbolKind::Intervention => (3, Symbol::METHOD, Item::METHOD),
        SymbolKind::Object => (4, Symbol::CONSTANT, Item::CONSTANT),
        SymbolKind::Variable(_) => (5, Symbol::VARIABLE, Item::VARIABLE),
    };
    Appearance { token_type, in_outlines, in_completions }
}

pub(super) fn of_server(
    encoding: lsp::PositionEncodingKind,
    client: &ClientCapabilities,
) -> lsp::ServerCapabilities {
    let characters = |characters: &str| Some(characters.chars().map(String::from).collect());
    let legend = lsp::SemanticTokensLegend {
        token_types: TOKEN_TYPES.to_vec(),
        token_modifiers: vec![
            lsp::SemanticTokenModifier::DECLARATION,
            lsp::SemanticTokenModifier::STATIC,
        ],
    };
    let full = Some(lsp::SemanticTokensFullOptions::Bool(true));
    let folders = lsp::WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(lsp::OneOf::Left(true)),
    };
    let code_action_kinds = Some(vec![
        lsp::CodeActionKind::QUICKFIX,
        lsp::CodeActionKind::SOURCE_FIX_ALL,
        TRAIN_ACTION,
    ]);
    let code_actions = if client.has_action_literals() {
        lsp::CodeActionOptions { code_action_kinds, ..Default::default() }.into()
    } else {
        true.into()
    };
    lsp::ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(lsp::TextDocumentSyncKind::INCREMENTAL.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: characters("(:?"),
            ..Default::default()
        }),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: characters(" "),
            ..Default::default()
        }),
        definition_provider: Some(lsp::OneOf::Left(true)),
        references_provider: Some(lsp::OneOf::Left(true)),
        document_highlight_provider: Some(lsp::OneOf::Left(true)),
        document_symbol_provider: Some(lsp::OneOf::Left(true)),
        workspace_symbol_provider: Some(lsp::OneOf::Left(true)),
        document_formatting_provider: Some(lsp::OneOf::Left(true)),
        inlay_hint_provider: Some(lsp::OneOf::Left(true)),
        rename_provider: Some(lsp::OneOf::Right(lsp::RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        folding_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(
            lsp::SemanticTokensOptions { legend, full, ..Default::default() }.into(),
        ),
        code_action_provider: Some(code_actions),
        code_lens_provider: Some(lsp::CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: commands::ALL.map(String::from).to_vec(),
            ..Default::default()
        }),
        workspace: Some(lsp::WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

pub(super) fn file_watcher() -> lsp::Registration {
    let pattern = |glob: &str| serde_json::json!({ "globPattern": glob });
    let sources = format!("**/*.{{{}}}", aem_project::EXTENSIONS.join(","));
    let settings = format!("**/{{{}}}", aem_project::SETTINGS.join(","));
    let watchers = [&sources, &settings, "**/.gitignore"].map(pattern);
    let method = "workspace/didChangeWatchedFiles".to_owned();
    lsp::Registration {
        id: method.clone(),
        method,
        register_options: Some(serde_json::json!({ "watchers": watchers })),
    }
}

#[derive(Default)]
pub(super) struct ClientCapabilities(Value);

impl ClientCapabilities {
    pub(super) fn new(capabilities: &lsp::ClientCapabilities) -> Self {
        Self(serde_json::to_value(capabilities).unwrap_or_default())
    }

    /// Whether they have `true` at a path such as `/window/workDoneProgress`.
    pub(super) fn supports(&self, path: &str) -> bool {
        self.0.pointer(path) == Some(&Value::Bool(true))
    }

    /// Whether the list at a path has that `item`.
    pub(super) fn lists(&self, path: &str, item: &str) -> bool {
        let list = self.0.pointer(path).and_then(Value::as_array);
        list.is_some_and(|list| list.iter().any(|it| it == item))
    }

    /// Without them, a code action can only be a command.
    pub(super) fn has_action_literals(&self) -> bool {
        self.0.pointer("/textDocument/codeAction/codeActionLiteralSupport").is_some()
    }
}
