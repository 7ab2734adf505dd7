//! The thread that grounds and searches, one world at a time.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use aem_engine::Cancel;
use aem_ide::Cancelled;

use super::state::{Running, Shared};

/// How long the author must pause. Work begun between two keystrokes would be thrown away.
const PAUSE: Duration = Duration::from_millis(60);

pub(super) fn run(shared: &Shared) {
    loop {
        let mut state = shared.state.lock();
        let quiet_from =
            state.focus.map(|(_, edited)| edited + PAUSE).filter(|&it| it > Instant::now());
        if let Some(deadline) = quiet_from {
            shared.wake_analyst.wait_until(&mut state, deadline);
            continue;
        }
        let Some((world, fingerprint)) = state.queue.pop_front() else {
            shared.wake_analyst.wait(&mut state);
            continue;
        };
        let snapshot = state.workspace.clone();
        let analyses = state.analyses.clone();
        let plans = state.tracker.plan_files(fingerprint);
        let cancel = Cancel::default();
        state.running = Some(Running { world, fingerprint, cancel: cancel.clone() });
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
        shared.announce(|state| state.running = None);
    }
}
