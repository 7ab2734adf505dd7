//! What the server says unasked: diagnostics, progress, and that hints are out of date.

use std::collections::HashMap;

use aem_diagnostics::FileId;
use aem_ide::WorldFiles;
use aem_ide::editor::Editor;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::convert;
use super::handlers::Context;
use super::progress::{self, Reporter};
use super::state::State;

/// `aem/status`, for a client that has asked for it. It follows the diagnostics that it is about.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Status {
    busy: bool,
    /// Those of the open files.
    worlds: Vec<WorldStatus>,
    /// The open domains that no problem uses.
    lone_domains: Vec<Url>,
}

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
struct WorldStatus {
    /// Its story file, or else its problem: the one that a command takes.
    uri: Url,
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
    /// Grows whenever lenses or hints may have more to show.
    version: usize,
}

impl News {
    /// Brings the searches, the studies and the repairs up to date with the documents, if anything has happened.
    pub(super) fn gather(state: &mut State) -> Option<Self> {
        if !std::mem::take(&mut state.has_news) {
            return None;
        }
        let touched = state.searches.catch_up(&mut state.documents);
        state.studies.catch_up(&state.documents, &state.searches.analyses);
        state.repairs.catch_up(&state.documents, &state.searches.analyses);
        let busy = state.searches.is_busy();
        let searching = state.searches.running_world();

        let cx = state.context();
        let Editor { workspace, layout, analyses } = cx.editor;
        let mut diagnostics = Vec::new();
        for (file, mut found) in workspace.diagnostics(layout, analyses, &touched) {
            let version = cx.documents.version(file);
            if version.is_some() {
                cx.editor.excuse_new_file(&mut found);
            }
            let found = found.iter().map(|it| convert::diagnostic(cx.documents, it)).collect();
            diagnostics.push((file, FileDiagnostics::new(cx.documents.url(file), found, version)));
        }
        let worlds = cx.documents.open_files().flat_map(|file| layout.worlds_of(file)).unique();
        let (worlds, lone): (Vec<_>, Vec<_>) = worlds.partition(|it| it.problem.is_some());
        let worlds = worlds.into_iter().filter_map(|world| WorldStatus::of(&cx, world)).collect();
        let lone_domains = lone.iter().map(|it| cx.documents.url(it.domain)).collect();
        Some(Self {
            diagnostics,
            status: Status { busy, worlds, lone_domains },
            searching: searching.map(|world| workspace.world_name(world)),
            version: cx.studies.version + cx.trainings.version,
            wants_status: cx.client.supports("/experimental/aemStatus"),
            wants_progress: cx.client.supports("/window/workDoneProgress"),
            refreshes_lenses: cx.client.supports("/workspace/codeLens/refreshSupport"),
            refreshes_hints: cx.client.supports("/workspace/inlayHint/refreshSupport"),
        })
    }
}

impl WorldStatus {
    fn of(cx: &Context<'_>, world: WorldFiles) -> Option<Self> {
        let Editor { workspace, layout, analyses } = cx.editor;
        let summary = workspace.summary(world, analyses)?;
        let plans = layout.plans.iter().filter(|(_, of)| *of == world).map(|(plan, _)| *plan);
        Some(Self {
            uri: cx.documents.url(world.story.or(world.problem)?),
            files: world.iter().chain(plans).map(|file| cx.documents.url(file)).collect(),
            name: summary.name.to_string(),
            goal: summary.goal.name().to_owned(),
            dead_ends: summary.dead_ends.name().to_owned(),
            verdict: cx.editor.verdict(world),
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
    version: usize,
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
        if news.status != self.status || news.version != self.version {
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
        self.version = news.version;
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
