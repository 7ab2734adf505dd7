//! What the server answers, in LSP's terms. `None` is an empty answer.

pub(super) mod commands;
mod edits;
mod insights;
pub(super) mod offers;
pub(super) mod picture;
mod repairs;
pub(super) mod requests;

use aem_ide::WorldFiles;
use aem_ide::editor::Editor;

use super::capabilities::ClientCapabilities;
use super::documents::Documents;
use super::repairs::Repairs;
use super::studies::{FittedModel, Studies};
use super::trainings::Trainings;

/// All that a request can see. It changes nothing, except that it may leave a question for a worker.
pub(super) struct Context<'a> {
    pub(super) client: &'a ClientCapabilities,
    pub(super) documents: &'a Documents,
    pub(super) editor: Editor<'a>,
    pub(super) studies: &'a mut Studies,
    pub(super) repairs: &'a mut Repairs,
    pub(super) trainings: &'a Trainings,
}

impl Context<'_> {
    /// The one that lies beside the world.
    fn model(&mut self, world: WorldFiles) -> Option<FittedModel> {
        let workspace = self.editor.workspace;
        self.studies.model(workspace.fingerprint(world)?, &workspace.model_path(world))
    }
}
