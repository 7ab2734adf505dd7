//! What the server says unasked: diagnostics, progress, and that hints are out of date.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{self as lsp, Url};

use super::progress::{self, Reporter};
use super::state::State;

/// `aem/status`, for a client that has asked for it. It follows the diagnostics that it is about.
#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Status {
    busy: bool,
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

type Diagnostics = HashMap<Url, (Option<i32>, Vec<lsp::Diagnostic>)>;

pub(super) struct News {
    diagnostics: Diagnostics,
    status: Status,
    /// The world being searched.
    searching: Option<String>,
    wants_status: bool,
    wants_progress: bool,
    refreshes: [bool; 2],
    studies: usize,
}

impl State {
    pub(super) fn news(&mut self) -> Option<News> {
        std::mem::take(&mut self.has_news).then_some(())?;
        self.check();
        self.schedule();
        self.plan_studies();
        let mut diagnostics: Diagnostics =
            self.open.values().map(|it| (it.url.clone(), (Some(it.version), Vec::new()))).collect();
        for of_file in self.diagnostics().chunk_by(|left, right| left.span.file == right.span.file)
        {
            let file = of_file[0].span.file;
            diagnostics.insert(
                self.url(file),
                (self.version(file), of_file.iter().map(|it| self.diagnostic(it)).collect()),
            );
        }
        let editor = self.editor();
        let world = |&files| {
            let summary = self.workspace.summary(files, &self.analyses)?;
            let plans = editor.layout.plans.iter().filter(|it| it.1 == files).map(|it| it.0);
            Some(WorldStatus {
                files: files.iter().chain(plans).map(|file| self.url(file)).collect(),
                name: summary.name.to_string(),
                goal: summary.goal.name().to_owned(),
                dead_ends: summary.dead_ends.name().to_owned(),
                verdict: editor.verdict(files),
            })
        };
        let busy = !self.queue.is_empty() || self.running.is_some();
        Some(News {
            diagnostics,
            status: Status {
                busy,
                worlds: editor.layout.worlds.iter().filter_map(world).collect(),
            },
            searching: self.running.as_ref().and_then(|it| world(&it.world)).map(|it| it.name),
            studies: self.studies.borrow().version,
            wants_status: self.supports("/experimental/aemStatus"),
            wants_progress: self.supports("/window/workDoneProgress"),
            refreshes: ["codeLens", "inlayHint"]
                .map(|it| self.supports(&format!("/workspace/{it}/refreshSupport"))),
        })
    }
}

/// What the client has been told.
#[derive(Default)]
pub(super) struct Publisher {
    diagnostics: Diagnostics,
    status: Status,
    progress: Option<Reporter>,
    tokens: i32,
    studies: usize,
}

impl Publisher {
    pub(super) async fn publish(&mut self, client: &Client, news: News) {
        for url in self.diagnostics.keys().filter(|url| !news.diagnostics.contains_key(url)) {
            client.publish_diagnostics(url.clone(), Vec::new(), None).await;
        }
        for (url, (version, found)) in
            news.diagnostics.iter().filter(|(url, it)| self.diagnostics.get(url) != Some(it))
        {
            client.publish_diagnostics(url.clone(), found.clone(), *version).await;
        }
        self.diagnostics = news.diagnostics;

        match news.searching.filter(|_| news.wants_progress) {
            Some(name) => drop(self.progress(client).send((name, None))),
            None if news.status.busy => {}
            None => self.progress = None,
        }
        if news.status != self.status || news.studies != self.studies {
            let (client, [lenses, hints]) = (client.clone(), news.refreshes);
            // The client's answers come through the loop that is calling this.
            tokio::spawn(async move {
                if lenses {
                    let _ = client.code_lens_refresh().await;
                }
                if hints {
                    let _ = client.inlay_hint_refresh().await;
                }
            });
        }
        (self.status, self.studies) = (news.status, news.studies);
        if news.wants_status {
            client.send_notification::<Status>(self.status.clone()).await;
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
