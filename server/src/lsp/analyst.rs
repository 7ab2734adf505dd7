//! The thread that grounds and searches, one world at a time.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use aem_engine::Cancel;
use aem_ide::Cancelled;

use super::state::{Running, Shared, State};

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
        let (snapshot, analyses, cancel) =
            (state.workspace.clone(), state.analyses.clone(), Cancel::default());
        let plans = state.plans.clone();
        state.running = Some(Running { world, fingerprint, cancel: cancel.clone() });
        drop(state);

        // An edit waits for the snapshot while it holds the lock, so this must end before locking.
        let store = &analyses;
        let job =
            Cancelled::catch(AssertUnwindSafe(move || snapshot.prepare(world, &plans, store)));
        if let Ok(Some(job)) = job {
            shared.announce(State::forget_diagnostics);
            job.run(&analyses, cancel, &|| shared.announce(State::forget_diagnostics));
        }
        shared.announce(|state| {
            state.running = None;
            state.forget_diagnostics();
        });
    }
}
