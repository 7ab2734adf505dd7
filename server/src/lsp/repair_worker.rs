//! The thread that works out repairs. It waits for the searches, whose findings matter more.

use aem_ide::Basis;
use aem_repair::Repairer;

use super::repairs::Work;
use super::state::Shared;
use super::unless_it_panics;

pub(super) fn run(shared: &Shared) {
    // It has the stories and the sample of its world, which the next finding needs too.
    let mut last: Option<(Basis, Repairer)> = None;
    loop {
        let mut state = shared.state.lock();
        let work = if state.searches.is_busy() || state.has_news {
            None
        } else {
            state.repairs.start_work()
        };
        let Some(Work { files, basis, report, wanted, cancel }) = work else {
            shared.wake_repair_worker.wait(&mut state);
            continue;
        };
        let kept = last.take().filter(|(known, _)| *known == basis).map(|(_, it)| it);
        let workspace = &state.documents.workspace;
        let excerpt = kept.is_none().then(|| workspace.excerpt(files, workspace.layout()));
        drop(state);

        let mut repairer = kept
            .or_else(|| unless_it_panics(|| Repairer::new(excerpt?, Some(report), cancel.clone())));
        match wanted {
            None => {
                let faults = repairer.as_ref().map(Repairer::faults).unwrap_or_default();
                shared.state.lock().repairs.finish_listing(faults);
            }
            Some((fault, most)) => {
                let found =
                    unless_it_panics(|| Some(repairer.as_mut()?.alternatives(&fault, most)));
                shared.state.lock().repairs.finish_search(fault, most, found.unwrap_or_default());
            }
        }
        last = repairer.filter(|_| !cancel.is_cancelled()).map(|it| (basis, it));
    }
}
