//! Changes to files, in the form that the client can apply.

use aem_diagnostics::{Edit, FileId};
use itertools::Itertools;
use tower_lsp::lsp_types as lsp;

use super::Context;
use crate::lsp::convert;

/// Each file's edits name its version where they can, so that they are not applied to a later text.
pub(super) fn changing(cx: &Context<'_>, edits: Vec<Edit>) -> lsp::WorkspaceEdit {
    let documents = cx.documents;
    let edits = edits.into_iter().map(|it| (it.span.file, convert::text_edit(documents, it)));
    let by_file = edits.into_group_map().into_iter().sorted_by_key(|(file, _)| *file);
    if !cx.client.supports("/workspace/workspaceEdit/documentChanges") {
        let changes = by_file.map(|(file, edits)| (documents.url(file), edits));
        return lsp::WorkspaceEdit::new(changes.collect());
    }
    let changes = by_file.map(|(file, edits)| lsp::TextDocumentEdit {
        text_document: lsp::OptionalVersionedTextDocumentIdentifier {
            uri: documents.url(file),
            version: documents.version(file),
        },
        edits: edits.into_iter().map(lsp::OneOf::Left).collect(),
    });
    of(lsp::DocumentChanges::Edits(changes.collect()))
}

/// `None` for a client that cannot.
pub(super) fn deleting(cx: &Context<'_>, file: FileId) -> Option<lsp::WorkspaceEdit> {
    if !cx.client.lists("/workspace/workspaceEdit/resourceOperations", "delete") {
        return None;
    }
    let delete = lsp::DeleteFile { uri: cx.documents.url(file), options: None };
    let operation = lsp::DocumentChangeOperation::Op(lsp::ResourceOp::Delete(delete));
    Some(of(lsp::DocumentChanges::Operations(vec![operation])))
}

fn of(changes: lsp::DocumentChanges) -> lsp::WorkspaceEdit {
    lsp::WorkspaceEdit { document_changes: Some(changes), ..Default::default() }
}
