//! The three ways to play: in a terminal, in a browser, and from a game engine.

mod map;
pub(crate) mod protocol;
pub(crate) mod terminal;
pub(crate) mod web;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use aem_play::{Insight, Session};
use aem_project::{disk, shown};
use anyhow::{Context, ensure};

const SAVED: &str = "; A playthrough, saved by `aem play`.\n";

pub(crate) struct Host<'g> {
    pub(crate) session: Session<'g>,
    pub(crate) insight: Insight<'g>,
    pub(crate) name: String,
    pub(crate) plan_header: String,
    pub(crate) save: Option<PathBuf>,
    /// In real time, how often the manager acts.
    pub(crate) pace: Option<Duration>,
    pub(crate) seed: u64,
}

impl Host<'_> {
    fn plan(&self) -> String {
        format!(
            "{}{SAVED}{}",
            self.plan_header,
            self.session.plan().iter().map(|step| format!("{step}\n")).collect::<String>()
        )
    }

    /// An earlier playthrough may be replaced, and nothing else.
    pub(crate) fn check_save(&self) -> anyhow::Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let is_ours = !path.exists()
            || disk::read(path)
                .is_ok_and(|text| text.is_empty() || text.contains(SAVED.trim_end()));
        ensure!(is_ours, "`{}` exists, and is not a playthrough", shown(path));
        fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .map(drop)
            .with_context(|| format!("cannot write `{}`", shown(path)))
    }

    /// After every turn, so that no way of leaving loses it. A game with no turns replaces nothing.
    fn keep(&self) -> anyhow::Result<()> {
        let Some(path) = self.save.as_ref().filter(|_| self.session.can_undo()) else {
            return Ok(());
        };
        disk::rewrite(path, &self.plan()).with_context(|| format!("cannot write `{}`", shown(path)))
    }

    /// Waits for the next input. In real time the manager thinks meanwhile, and acts when its moment is
    /// `due`. Input that comes during a search goes first, and if it is a move, the search starts again.
    fn wait<T>(
        &mut self,
        due: &mut Instant,
        mut receive: impl FnMut(Option<Duration>) -> Option<T>,
        mut on_news: impl FnMut(&Self),
    ) -> anyhow::Result<T> {
        loop {
            if let Some(input) =
                receive(self.pace.map(|_| due.saturating_duration_since(Instant::now())))
            {
                return Ok(input);
            }
            let (thought, waiting) = (self.session.think(), receive(Some(Duration::ZERO)));
            if let Some(input) = waiting {
                return Ok(input);
            }
            *due = Instant::now() + self.pace.unwrap_or_default();
            if thought.is_some_and(|it| self.session.commit(it)) {
                self.keep()?;
                on_news(self);
            }
        }
    }
}
