//! The thread that grounds and searches, one world at a time, and its queue.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use aem_diagnostics::FileId;
use aem_engine::Cancel;
use aem_ide::{Analyses, Cancelled, Fingerprint, Tracker, WorldFiles};

use super::documents::Documents;
use super::state::Shared;

/// How long the author must pause. Work begun between two keystrokes would be thrown away.
const PAUSE: Duration = Duration::from_millis(60);

struct Running {
    world: WorldFiles,
    fingerprint: Fingerprint,
    cancel: Cancel,
}

#[derive(Default)]
pub(super) struct Searches {
    pub(super) analyses: Analyses,
    tracker: Tracker,
    queue: VecDeque<(WorldFiles, Fingerprint)>,
    running: Option<Running>,
}

impl Searches {
    /// Follows the edits and the results since the last call. Gives the files whose diagnostics may have changed.
    pub(super) fn catch_up(&mut self, documents: &mut Documents) -> BTreeSet<FileId> {
        let touched = self.tracker.catch_up(&mut documents.workspace, &self.analyses);
        self.schedule(documents);
        touched
    }

    /// Queues the worlds that lack a result, and stops a search that is outdated or in the way.
    fn schedule(&mut self, documents: &Documents) {
        let layout = documents.workspace.layout();
        let focused: HashSet<WorldFiles> =
            documents.focus.iter().flat_map(|focus| layout.worlds_of(focus.file)).collect();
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

    pub(super) fn clear_queue(&mut self) {
        self.queue.clear();
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.queue.is_empty() || self.running.is_some()
    }

    pub(super) fn running_world(&self) -> Option<WorldFiles> {
        self.running.as_ref().map(|running| running.world)
    }

    pub(super) fn cancel(&self) {
        if let Some(running) = &self.running {
            running.cancel.cancel();
        }
    }
}

pub(super) fn run(shared: &Shared) {
    loop {
        let mut state = shared.state.lock();
        if let Some(focus) = state.documents.focus
            && focus.since + PAUSE > Instant::now()
        {
            shared.wake_search_worker.wait_until(&mut state, focus.since + PAUSE);
            continue;
        }
        let Some((world, fingerprint)) = state.searches.queue.pop_front() else {
            shared.wake_search_worker.wait(&mut state);
            continue;
        };
        let snapshot = state.documents.workspace.clone();
        let analyses = state.searches.analyses.clone();
        let plans = state.searches.tracker.plan_files(fingerprint);
        let cancel = Cancel::default();
        state.searches.running = Some(Running { world, fingerprint, cancel: cancel.clone() });
        drop(state);

        // An edit waits for the snapshot while it holds the lock, so this must end before locking.
        let store = &analyses;
        let job =
            Cancelled::catch(AssertUnwindSafe(move || snapshot.prepare(world, &plans, store)));
        if let Ok(Some(job)) = job {
            let on_news = || shared.announce(|_| {});
            on_news();
            job.run(&analyses, cancel, &on_news);
        }
        shared.announce(|state| state.searches.running = None);
    }
}
