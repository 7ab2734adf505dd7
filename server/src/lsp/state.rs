//! What the server's threads share.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::Instant;

use aem_diagnostics::{Diagnostic, FileId};
use aem_engine::Cancel;
use aem_ide::editor::Editor;
use aem_ide::{Analyses, Fingerprint, Layout, PlanFiles, WideEncoding, Workspace, WorldFiles};
use parking_lot::{Condvar, Mutex};
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp::lsp_types::Url;

use super::Event;
use super::scanner::Listing;
use super::scholar::Studies;
use super::training::Training;

/// How many outdated results are kept, so that an undo or a mended bracket finds its own again.
const RECENT_RESULTS: usize = 4;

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
    /// `None` after an edit, until it is asked for.
    layout: Option<Layout>,
    /// The same, and also after news from the engine.
    diagnostics: Option<Vec<Diagnostic>>,
    pub(super) has_news: bool,

    /// The file that was last opened or edited, and when. Its worlds come first.
    pub(super) focus: Option<(FileId, Instant)>,
    pub(super) queue: VecDeque<(WorldFiles, Fingerprint)>,
    /// As of the queue.
    pub(super) plans: PlanFiles,
    pub(super) running: Option<Running>,
    recent: VecDeque<Fingerprint>,
    /// A request that only reads the rest may leave a question here.
    pub(super) studies: RefCell<Studies>,
    /// By the path of the model.
    pub(super) trainings: BTreeMap<PathBuf, Training>,
}

impl State {
    /// The only way to change the workspace, so that nothing outdated is kept.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Workspace) -> T) -> T {
        (self.layout, self.diagnostics, self.has_news) = (None, None, true);
        self.queue.clear();
        change(&mut self.workspace)
    }

    pub(super) fn forget_diagnostics(&mut self) {
        self.diagnostics = None;
    }

    pub(super) fn pair_files(&mut self) -> &Layout {
        self.layout.get_or_insert_with(|| self.workspace.layout())
    }

    pub(super) fn check(&mut self) {
        let layout = self.layout.get_or_insert_with(|| self.workspace.layout());
        self.diagnostics
            .get_or_insert_with(|| self.workspace.check(layout, &self.analyses).diagnostics);
    }

    /// As of the last [`Self::check`].
    pub(super) fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.as_deref().unwrap_or_default()
    }

    /// Only after [`Self::pair_files`].
    pub(super) fn editor(&self) -> Editor<'_> {
        let layout = self.layout.as_ref().expect("the files have been paired");
        Editor { workspace: &self.workspace, layout, analyses: &self.analyses }
    }

    /// Queues the worlds that lack a result, and stops a search that is outdated or in the way.
    pub(super) fn schedule(&mut self) {
        let (layout, focus) = (self.editor().layout, self.focus.map(|(file, _)| file));
        let is_focused = |world: WorldFiles| {
            focus.is_some_and(|file| layout.worlds_of(file).any(|it| it == world))
        };
        let mut worlds: Vec<_> = layout
            .worlds
            .iter()
            .filter_map(|&it| Some((it, self.workspace.fingerprint(it)?)))
            .collect();
        worlds.sort_by_cached_key(|&(world, _)| !is_focused(world));
        let plans = self.workspace.plan_files(layout);
        let lacks_result = |it: &(WorldFiles, Fingerprint)| {
            self.workspace.lacks_result(it.1, &plans, &self.analyses)
        };
        let queue: VecDeque<_> = worlds.iter().copied().filter(lacks_result).collect();
        if let Some(running) = &self.running {
            let is_wanted =
                queue.iter().any(|(_, fingerprint)| *fingerprint == running.fingerprint);
            let is_in_the_way =
                queue.front().is_some_and(|it| is_focused(it.0) && !is_focused(running.world));
            if !is_wanted || is_in_the_way {
                running.cancel.cancel();
            }
        }
        (self.queue, self.plans) = (queue, plans);

        let current: Vec<Fingerprint> =
            worlds.into_iter().map(|(_, fingerprint)| fingerprint).collect();
        self.recent.retain(|it| !current.contains(it) && self.analyses.get(*it).is_some());
        self.recent.truncate(RECENT_RESULTS);
        current.into_iter().rev().for_each(|fingerprint| self.recent.push_front(fingerprint));
        self.analyses.retain(&self.recent.iter().copied().collect());
    }
}
