//! Grounding a world, which needs the workspace, and searching it, which does not.

use std::any::Any;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_engine::{Budget, Cancel, Evidence, Move, Report, Settings, Task, TooLarge};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::analyses::{SearchKey, Walkthroughs};
use crate::{Analyses, Analysis, Fingerprint, PlanFiles, Workspace, WorldFiles, db};

/// A search that holds nothing of the workspace, and so does not delay an edit.
pub struct Job {
    search: SearchKey,
    task: Arc<Task>,
    walkthroughs: Walkthroughs,
    settings: Settings,
    /// What is known of this very task, from an earlier search of it.
    known: Arc<Report>,
    /// From before the last edit.
    evidence: Option<Arc<Evidence>>,
}

impl Job {
    /// Stores results as they come, calling `on_news` after each. What still holds of the world as it
    /// was comes first, and stays until the search ends. The search knows nothing of it, so that its
    /// result does not depend on what was edited when.
    pub fn run(self, analyses: &Analyses, cancel: Cancel, on_news: &dyn Fn()) {
        let store = |report: Report, is_final: bool| {
            let analysis = Analysis::Grounded {
                task: self.task.clone(),
                walkthroughs: self.walkthroughs.clone(),
                report: Arc::new(report),
                is_final,
            };
            analyses.set_result(self.search, analysis);
            on_news();
        };
        let search = || {
            let plans = &self.walkthroughs.plans;
            let mut known = Report::clone(&self.known);
            if let Some(evidence) = &self.evidence {
                let mut progress = |rechecked: &Report| {
                    known = rechecked.filled_in_from(&self.known);
                    store(known.clone(), false);
                };
                let mut budget = Budget::new(self.settings.effort, cancel.clone());
                evidence.recheck(&self.task, plans, &mut budget, &mut progress);
            }
            let progress = |report: &Report| store(report.filled_in_from(&known), false);
            aem_engine::analyse_with(&self.task, plans, self.settings, cancel, &progress)
        };
        match catch_unwind(AssertUnwindSafe(search)) {
            Ok(Some(report)) => store(report, true),
            Ok(None) => {}
            Err(panic) => {
                analyses.set_result(self.search, crashed(&*panic));
                on_news();
            }
        }
    }
}

fn crashed(panic: &(dyn Any + Send)) -> Analysis {
    let literal = panic.downcast_ref::<&str>().copied();
    let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
    Analysis::Crashed(message.unwrap_or("a panic").to_owned())
}

impl Workspace {
    pub fn ground(&self, world: WorldFiles) -> Option<Result<Arc<Task>, TooLarge>> {
        Some(self.ground_for_search(world)?.map(|task| self.with_whole_drama(world, &task)))
    }

    fn ground_for_search(&self, world: WorldFiles) -> Option<Result<Arc<Task>, TooLarge>> {
        db::ground(&self.db, self.key(world), self.settings(world).effort.to_bits())
    }

    fn with_whole_drama(&self, world: WorldFiles, task: &Arc<Task>) -> Arc<Task> {
        match db::lifted(&self.db, self.key(world)) {
            Some(whole) if whole.drama != task.source.drama => Arc::new(task.with_drama_of(whole)),
            _ => task.clone(),
        }
    }

    /// Whether [`Self::prepare`] has anything to do.
    pub(crate) fn lacks_result(
        &self,
        fingerprint: Fingerprint,
        plans: &PlanFiles,
        analyses: &Analyses,
    ) -> bool {
        match analyses.get(fingerprint).as_deref() {
            Some(Analysis::Grounded { walkthroughs, is_final, .. }) => {
                !is_final || walkthroughs.text_hash != self.text_hash(plans.of(fingerprint))
            }
            Some(_) => false,
            None => true,
        }
    }

    /// Grounds the world into `analyses`, and gives the search that remains to be done, if any.
    pub fn prepare(
        &self,
        world: WorldFiles,
        plans: &PlanFiles,
        analyses: &Analyses,
    ) -> Option<Job> {
        let fingerprint = self.fingerprint(world)?;
        if !self.lacks_result(fingerprint, plans, analyses) {
            return None;
        }
        let search = fingerprint.search;
        let known = analyses.result(search);
        let update = || self.brought_up_to_date(world, plans.of(fingerprint), known.as_deref());
        let analysis = match catch_unwind(AssertUnwindSafe(update)) {
            Ok(analysis) => analysis?,
            Err(panic) if panic.is::<salsa::Cancelled>() => resume_unwind(panic),
            Err(panic) => crashed(&*panic),
        };
        if let Analysis::Grounded { task, .. } = &analysis {
            analyses.set_whole_task(fingerprint, || self.with_whole_drama(world, task));
        }
        let settings = self.settings(world);
        analyses.set_result(search, analysis.clone());
        let Analysis::Grounded { task, walkthroughs, report, is_final: false } = analysis else {
            return None;
        };
        // Where only a plan file has changed, the findings are already those of this task.
        let evidence =
            if known.is_some_and(|it| it.is_final()) { None } else { analyses.evidence(world) };
        Some(Job { search, task, walkthroughs, settings, known: report, evidence })
    }

    fn brought_up_to_date(
        &self,
        world: WorldFiles,
        plans: &[FileId],
        known: Option<&Analysis>,
    ) -> Option<Analysis> {
        if let Some(Analysis::Grounded { task, walkthroughs: old, report, is_final }) = known {
            let walkthroughs = self.walkthroughs(task, plans);
            let is_final = *is_final && walkthroughs.plans == old.plans;
            return Some(Analysis::Grounded {
                task: task.clone(),
                walkthroughs,
                report: report.clone(),
                is_final,
            });
        }
        Some(match self.ground_for_search(world)? {
            Ok(task) => {
                let walkthroughs = self.walkthroughs(&task, plans);
                Analysis::Grounded { task, walkthroughs, report: Arc::default(), is_final: false }
            }
            Err(too_large) => Analysis::TooLarge(too_large),
        })
    }

    /// Those of the workspace's plans for a world's problem that win in a task.
    pub fn walkthroughs_of(&self, world: WorldFiles, task: &Task) -> Arc<[Vec<Move>]> {
        let plans = self.layout().plans.iter().filter(|(_, of)| of.problem == world.problem);
        self.walkthroughs(task, &plans.map(|(file, _)| *file).collect_vec()).plans
    }

    fn walkthroughs(&self, task: &Task, files: &[FileId]) -> Walkthroughs {
        let plans = files.iter().unique().filter_map(|&file| self.walkthrough(file, task));
        Walkthroughs { plans: plans.collect(), text_hash: self.text_hash(files) }
    }

    fn text_hash(&self, files: &[FileId]) -> u64 {
        FxBuildHasher.hash_one(files.iter().map(|&file| self.text(file)).collect_vec())
    }
}
