//! The three ways to reach a session: from a terminal, from a browser, and through a pipe.

pub(crate) mod pipe;
pub(crate) mod terminal;
pub(crate) mod web;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use aem_play::Session;
use aem_play::protocol::Response;
use aem_project::{disk, shown};
use anyhow::{Context, ensure};

/// Marks a plan file as one that may be replaced.
pub(crate) const SAVED: &str = "; A playthrough, saved by `aem play`.\n";

/// A session, with the clock and the file that it knows nothing of.
pub(crate) struct Host {
    pub(crate) session: Session,
    pub(crate) save: Option<PathBuf>,
    /// In real time, how often the manager acts.
    pub(crate) pace: Option<Duration>,
}

impl Host {
    /// An earlier playthrough may be replaced, and nothing else.
    pub(crate) fn check_save(&self) -> anyhow::Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let is_ours = !path.exists()
            || disk::read(path)
                .is_ok_and(|text| text.is_empty() || text.contains(SAVED.trim_end()));
        ensure!(is_ours, "`{}` exists, and is not a playthrough", shown(path));
        let opened = fs::File::options().create(true).append(true).open(path);
        opened.with_context(|| format!("cannot write `{}`", shown(path)))?;
        Ok(())
    }

    /// After every turn, so that no way of leaving loses it. A game with no turns replaces nothing.
    fn save(&self) -> anyhow::Result<()> {
        if let Some(path) = &self.save
            && self.session.can_undo()
        {
            disk::rewrite(path, &self.session.plan())
                .with_context(|| format!("cannot write `{}`", shown(path)))?;
        }
        Ok(())
    }

    /// From JSON to JSON.
    fn answer(&mut self, request: &[u8]) -> String {
        let mut response = self.session.respond(request);
        if matches!(response, Response::Turn { .. })
            && let Err(error) = self.save()
        {
            response = error.into();
        }
        response.to_json()
    }

    /// Waits for the next input. In real time the manager thinks meanwhile, and acts when its moment is
    /// `due`. Input that comes during a search goes first, and if it is a move, the search starts again.
    fn wait<T>(
        &mut self,
        due: &mut Instant,
        mut receive: impl FnMut(Option<Duration>) -> Option<T>,
        mut on_news: impl FnMut(&Session),
    ) -> anyhow::Result<T> {
        loop {
            let pace = self.pace.filter(|_| !self.session.is_paused());
            let patience = pace.map(|_| due.saturating_duration_since(Instant::now()));
            if let Some(input) = receive(patience) {
                return Ok(input);
            }
            let pending = self.session.think();
            if let Some(input) = receive(Some(Duration::ZERO)) {
                return Ok(input);
            }
            *due = Instant::now() + self.pace.unwrap_or_default();
            if let Some(pending) = pending
                && self.session.commit(pending)
            {
                self.save()?;
                on_news(&self.session);
            }
        }
    }
}
