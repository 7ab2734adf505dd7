//! What the server says unasked: diagnostics, progress, and that hints are out of date.

use std::collections::HashMap;

use aem_diagnostics::FileId;
use aem_ide::WorldFiles;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::progress::{self, Reporter};
use super::state::State;

/// `aem/status`, for a client that has asked for it. It follows the diagnostics that it is about.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Status {
    busy: bool,
    /// Those of the open files.
    worlds: Vec<WorldStatus>,
}

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
struct WorldStatus {
    files: Vec<Url>,
    name: String,
    goal: String,
    dead_ends: String,
    verdict: String,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "aem/status";
}

/// One `textDocument/publishDiagnostics`. It has a version where the file is open.
type FileDiagnostics = lsp::PublishDiagnosticsParams;

pub(super) struct News {
    /// Only of the files where they may have changed.
    diagnostics: Vec<(FileId, FileDiagnostics)>,
    status: Status,
    /// The world being searched.
    searching: Option<String>,
    wants_status: bool,
    wants_progress: bool,
    refreshes_lenses: bool,
    refreshes_hints: bool,
    studies: usize,
}

impl State {
    pub(super) fn news(&mut self) -> Option<News> {
        if !std::mem::take(&mut self.has_news) {
            return None;
        }
        let touched = self.tracker.catch_up(&mut self.workspace, &self.analyses);
        self.schedule();
        self.plan_studies();
        let mut diagnostics = Vec::new();
        let layout = self.workspace.layout();
        for (file, found) in self.workspace.diagnostics(layout, &self.analyses, &touched) {
            let found = found.iter().map(|it| self.diagnostic(it)).collect();
            diagnostics
                .push((file, FileDiagnostics::new(self.url(file), found, self.version(file))));
        }
        Some(News {
            diagnostics,
            status: self.status(),
            searching: self.running.as_ref().map(|it| self.workspace.world_name(it.world)),
            studies: self.studies.borrow().version,
            wants_status: self.supports("/experimental/aemStatus"),
            wants_progress: self.supports("/window/workDoneProgress"),
            refreshes_lenses: self.supports("/workspace/codeLens/refreshSupport"),
            refreshes_hints: self.supports("/workspace/inlayHint/refreshSupport"),
        })
    }

    fn status(&self) -> Status {
        let layout = self.workspace.layout();
        let open = self.open.keys().filter_map(|path| self.workspace.file_id(path));
        let worlds = open.flat_map(|file| layout.worlds_of(file)).unique();
        Status {
            busy: !self.queue.is_empty() || self.running.is_some(),
            worlds: worlds.filter_map(|world| self.world_status(world)).collect(),
        }
    }

    fn world_status(&self, world: WorldFiles) -> Option<WorldStatus> {
        let summary = self.workspace.summary(world, &self.analyses)?;
        let plans = self.workspace.layout().plans.iter().filter(|it| it.1 == world).map(|it| it.0);
        Some(WorldStatus {
            files: world.iter().chain(plans).map(|file| self.url(file)).collect(),
            name: summary.name.to_string(),
            goal: summary.goal.name().to_owned(),
            dead_ends: summary.dead_ends.name().to_owned(),
            verdict: self.editor().verdict(world),
        })
    }
}

/// What the client has been told.
#[derive(Default)]
pub(super) struct Publisher {
    /// Of the files that are open, or that have any.
    diagnostics: HashMap<FileId, FileDiagnostics>,
    status: Status,
    progress: Option<Reporter>,
    tokens: i32,
    studies: usize,
}

impl Publisher {
    pub(super) async fn publish(&mut self, client: &Client, news: News) {
        for (file, diagnostics) in news.diagnostics {
            self.publish_diagnostics(client, file, diagnostics).await;
        }
        match news.searching {
            Some(name) if news.wants_progress => {
                let _ = self.progress(client).send((name, None));
            }
            _ if news.status.busy => {}
            _ => self.progress = None,
        }
        if news.status != self.status || news.studies != self.studies {
            let client = client.clone();
            // The client's answers come through the loop that is calling this.
            tokio::spawn(async move {
                if news.refreshes_lenses {
                    let _ = client.code_lens_refresh().await;
                }
                if news.refreshes_hints {
                    let _ = client.inlay_hint_refresh().await;
                }
            });
        }
        self.status = news.status;
        self.studies = news.studies;
        if news.wants_status {
            client.send_notification::<Status>(self.status.clone()).await;
        }
    }

    async fn publish_diagnostics(&mut self, client: &Client, file: FileId, new: FileDiagnostics) {
        let old = self.diagnostics.remove(&file);
        let is_shown = new.version.is_some() || !new.diagnostics.is_empty();
        // The editor may spell the address of an open file otherwise than the server does.
        if let Some(old) = &old
            && (!is_shown || old.uri != new.uri)
        {
            client.publish_diagnostics(old.uri.clone(), Vec::new(), None).await;
        }
        if is_shown {
            if old.as_ref() != Some(&new) {
                client.send_notification::<PublishDiagnostics>(new.clone()).await;
            }
            self.diagnostics.insert(file, new);
        }
    }

    fn progress(&mut self, client: &Client) -> &Reporter {
        self.progress.get_or_insert_with(|| {
            self.tokens += 1;
            progress::begin(
                client,
                lsp::NumberOrString::Number(self.tokens),
                "Looking for dead-ends",
                false,
            )
        })
    }
}
