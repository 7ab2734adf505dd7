//! What the server's threads share. Each part keeps its own rules, in its own file.

use aem_ide::editor::Editor;
use parking_lot::{Condvar, Mutex};
use tokio::sync::mpsc::UnboundedSender;

use super::Message;
use super::capabilities::ClientCapabilities;
use super::documents::Documents;
use super::handlers::Context;
use super::repairs::Repairs;
use super::search_worker::Searches;
use super::studies::Studies;
use super::trainings::Trainings;

pub(super) struct Shared {
    pub(super) state: Mutex<State>,
    pub(super) wake_search_worker: Condvar,
    pub(super) wake_value_worker: Condvar,
    pub(super) wake_repair_worker: Condvar,
    messages: UnboundedSender<Message>,
}

impl Shared {
    pub(super) fn new(messages: UnboundedSender<Message>) -> Self {
        Self {
            state: Mutex::default(),
            wake_search_worker: Condvar::new(),
            wake_value_worker: Condvar::new(),
            wake_repair_worker: Condvar::new(),
            messages,
        }
    }

    /// Has the main thread publish whatever `change` did.
    pub(super) fn announce<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        state.has_news = true;
        let _ = self.messages.send(Message::News);
        result
    }
}

#[derive(Default)]
pub(super) struct State {
    pub(super) client: ClientCapabilities,
    pub(super) documents: Documents,
    pub(super) searches: Searches,
    pub(super) studies: Studies,
    pub(super) repairs: Repairs,
    pub(super) trainings: Trainings,
    pub(super) has_news: bool,
}

impl State {
    /// The way to change the documents, so that no outdated world is searched.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Documents) -> T) -> T {
        self.has_news = true;
        self.searches.clear_queue();
        change(&mut self.documents)
    }

    pub(super) fn context(&mut self) -> Context<'_> {
        let workspace = &self.documents.workspace;
        Context {
            client: &self.client,
            documents: &self.documents,
            editor: Editor {
                workspace,
                layout: workspace.layout(),
                analyses: &self.searches.analyses,
            },
            studies: &mut self.studies,
            repairs: &mut self.repairs,
            trainings: &self.trainings,
        }
    }
}
