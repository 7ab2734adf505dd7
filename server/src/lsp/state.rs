//! What the server's threads share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::PathBuf;
use std::time::Instant;

use aem_diagnostics::{Diagnostic, FileId};
use aem_engine::Cancel;
use aem_ide::editor::Editor;
use aem_ide::{Analyses, Fingerprint, Tracker, WideEncoding, Workspace, WorldFiles};
use parking_lot::{Condvar, Mutex};
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp::lsp_types::Url;

use super::Event;
use super::scanner::Listing;
use super::scholar::Studies;
use super::training::Training;

pub(super) struct Shared {
    pub(super) state: Mutex<State>,
    pub(super) wake_analyst: Condvar,
    pub(super) wake_scholar: Condvar,
    events: UnboundedSender<Event>,
}

impl Shared {
    pub(super) fn new(events: UnboundedSender<Event>) -> Self {
        Self {
            state: Mutex::default(),
            wake_analyst: Condvar::new(),
            wake_scholar: Condvar::new(),
            events,
        }
    }

    /// Has the main thread publish whatever `change` did.
    pub(super) fn announce(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        state.has_news = true;
        let _ = self.events.send(Event::News);
    }
}

pub(super) struct OpenDocument {
    pub(super) url: Url,
    pub(super) version: i32,
}

pub(super) struct Running {
    pub(super) world: WorldFiles,
    pub(super) fingerprint: Fingerprint,
    pub(super) cancel: Cancel,
}

#[derive(Default)]
pub(super) struct State {
    /// Its capabilities.
    pub(super) client: serde_json::Value,
    /// `None` for UTF-8.
    pub(super) encoding: Option<WideEncoding>,
    pub(super) roots: BTreeSet<PathBuf>,
    /// Folders that are read without their subfolders, for the sake of a file outside the roots.
    pub(super) outposts: BTreeSet<PathBuf>,
    pub(super) on_disk: Listing,
    pub(super) open: BTreeMap<PathBuf, OpenDocument>,

    pub(super) workspace: Workspace,
    pub(super) analyses: Analyses,
    pub(super) tracker: Tracker,
    pub(super) has_news: bool,

    /// The file that was last opened or edited, and when. Its worlds come first.
    pub(super) focus: Option<(FileId, Instant)>,
    pub(super) queue: VecDeque<(WorldFiles, Fingerprint)>,
    pub(super) running: Option<Running>,
    /// A request that only reads the rest may leave a question here.
    pub(super) studies: RefCell<Studies>,
    /// By the path of the model.
    pub(super) trainings: BTreeMap<PathBuf, Training>,
}

impl State {
    /// The only way to change the workspace, so that no outdated world is searched.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Workspace) -> T) -> T {
        self.has_news = true;
        self.queue.clear();
        change(&mut self.workspace)
    }

    pub(super) fn diagnostics(&self, file: FileId) -> Vec<Diagnostic> {
        let Self { workspace, analyses, .. } = self;
        let mut by_file = workspace.diagnostics(workspace.layout(), analyses, &[file].into());
        by_file.remove(&file).unwrap_or_default()
    }

    pub(super) fn editor(&self) -> Editor<'_> {
        let Self { workspace, analyses, .. } = self;
        Editor { workspace, layout: workspace.layout(), analyses }
    }

    /// Queues the worlds that lack a result, and stops a search that is outdated or in the way.
    pub(super) fn schedule(&mut self) {
        let layout = self.workspace.layout();
        let focused: HashSet<WorldFiles> =
            self.focus.iter().flat_map(|&(file, _)| layout.worlds_of(file)).collect();
        self.queue = self.tracker.unfinished().collect();
        self.queue.make_contiguous().sort_by_cached_key(|(world, _)| !focused.contains(world));

        let Some(running) = &self.running else { return };
        let is_wanted = self.queue.iter().any(|(_, it)| it.shares_search_with(running.fingerprint));
        let is_in_the_way = !focused.contains(&running.world)
            && self.queue.front().is_some_and(|(world, _)| focused.contains(world));
        if !is_wanted || is_in_the_way {
            running.cancel.cancel();
        }
    }
}
