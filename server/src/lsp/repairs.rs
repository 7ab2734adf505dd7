//! The repairs for the findings of the open worlds, and which are to be worked out next.
//!
//! Each finding gets its best repair unasked. In a large world a repair takes seconds to verify, so there the
//! alternatives wait until the author asks what can be done about that finding.

use std::sync::Arc;

use aem_engine::{Cancel, Report};
use aem_ide::{Analyses, Basis, WorldFiles};
use aem_repair::{Fault, MAX_ALTERNATIVES, Repair};

use super::documents::Documents;

#[derive(Default)]
pub(super) struct Repairs {
    /// Those whose checks have ended, and found something to mend.
    worlds: Vec<World>,
    /// The message of the finding that the author last asked about.
    asked: Option<String>,
    running: Option<(Basis, Cancel)>,
}

struct World {
    files: WorldFiles,
    basis: Basis,
    report: Arc<Report>,
    /// `None` until the worker has listed them.
    faults: Option<Vec<Entry>>,
}

struct Entry {
    fault: Fault,
    repairs: Vec<Repair>,
    /// How many have been looked for.
    sought: usize,
}

/// For the repair worker.
pub(super) struct Work {
    pub(super) files: WorldFiles,
    pub(super) basis: Basis,
    pub(super) report: Arc<Report>,
    /// The fault, and how many repairs to look for. Without one, the faults are to be listed.
    pub(super) wanted: Option<(Fault, usize)>,
    pub(super) cancel: Cancel,
}

/// What can be done about a finding.
#[derive(Default)]
pub(super) struct Offer {
    pub(super) repairs: Vec<(WorldFiles, Repair)>,
    /// Whether it is still to be seen if there are any.
    pub(super) is_pending: bool,
}

impl Repairs {
    /// Keeps what still holds for the open worlds.
    pub(super) fn catch_up(&mut self, documents: &Documents, analyses: &Analyses) {
        let workspace = &documents.workspace;
        let mut known = std::mem::take(&mut self.worlds);
        for files in documents.open_worlds() {
            let analysis = workspace.analysis(files, analyses).filter(|it| it.is_final());
            let Some(report) = analysis.as_ref().and_then(|it| it.report()) else { continue };
            if report.ways_in.is_empty() && !report.solution.is_unwinnable() {
                continue;
            }
            let basis = workspace.basis(files);
            let kept =
                known.iter().position(|it| it.basis == basis).map(|it| known.swap_remove(it));
            self.worlds.push(kept.unwrap_or_else(|| World {
                files,
                basis,
                report: report.clone(),
                faults: None,
            }));
        }
        if let Some((basis, cancel)) = &self.running
            && self.worlds.iter().all(|it| it.basis != *basis)
        {
            cancel.cancel();
        }
    }

    /// What is still missing for this finding is the next to be worked out.
    pub(super) fn ask(&mut self, worlds: &[WorldFiles], message: &str) -> Offer {
        self.asked = Some(message.to_owned());
        let mut offer = Offer::default();
        for world in self.worlds.iter().filter(|it| worlds.contains(&it.files)) {
            offer.is_pending |= world.faults.is_none();
            for entry in
                world.faults.iter().flatten().filter(|it| it.fault.finding.message == message)
            {
                offer.repairs.extend(entry.repairs.iter().map(|it| (world.files, it.clone())));
                offer.is_pending |= entry.sought == 0;
            }
        }
        offer
    }

    /// The worker then calls [`Self::finish_listing`] or [`Self::finish_search`].
    pub(super) fn start_work(&mut self) -> Option<Work> {
        let mut open = Vec::new();
        for world in &self.worlds {
            let Some(entries) = &world.faults else {
                open.push(((false, 0), world, None));
                continue;
            };
            for Entry { fault, sought, .. } in entries {
                let is_asked = self.asked.as_ref() == Some(&fault.finding.message);
                let is_quick = world.report.shortfall.is_none();
                let most = if is_quick || (is_asked && *sought > 0) { MAX_ALTERNATIVES } else { 1 };
                if *sought < most {
                    open.push(((!is_asked, most), world, Some((fault, most))));
                }
            }
        }
        let (_, world, wanted) = open.into_iter().min_by_key(|(priority, ..)| *priority)?;
        let cancel = Cancel::default();
        self.running = Some((world.basis, cancel.clone()));
        let wanted = wanted.map(|(fault, most)| (fault.clone(), most));
        Some(Work {
            files: world.files,
            basis: world.basis,
            report: world.report.clone(),
            wanted,
            cancel,
        })
    }

    pub(super) fn finish_listing(&mut self, faults: Vec<Fault>) {
        if let Some(world) = self.end_work() {
            let entry = |fault: Fault| Entry { fault, repairs: Vec::new(), sought: 0 };
            world.faults = Some(faults.into_iter().map(entry).collect());
        }
    }

    pub(super) fn finish_search(&mut self, fault: Fault, sought: usize, repairs: Vec<Repair>) {
        let mut entries = self.end_work().into_iter().flat_map(|it| it.faults.iter_mut().flatten());
        if let Some(entry) = entries.find(|it| it.fault.finding == fault.finding) {
            *entry = Entry { fault, repairs, sought };
        }
    }

    /// The world that was worked on, if it is still wanted.
    fn end_work(&mut self) -> Option<&mut World> {
        let (basis, cancel) = self.running.take()?;
        self.worlds.iter_mut().find(|it| it.basis == basis && !cancel.is_cancelled())
    }
}
