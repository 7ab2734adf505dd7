//! The engine's results, kept under a fingerprint of the world so that an edit which changes no
//! meaning finds them again.
//!
//! Plan files are no part of the fingerprint, so that a result outlives the typing of one. It is made
//! again only when the plans that win are no longer the same.

use std::any::Any;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_engine::{Cancel, Engine, Move, Report, Settings, Task, TooLarge};
use dashmap::DashMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Layout, Workspace, WorldFiles, db};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    world: u128,
    effort_bits: u64,
    trap_size: usize,
    engine: Engine,
}

#[derive(Clone, Debug, Default)]
pub struct PlanFiles(FxHashMap<Fingerprint, Vec<FileId>>);

impl PlanFiles {
    fn of(&self, world: Fingerprint) -> &[FileId] {
        self.0.get(&world).map_or(&[], Vec::as_slice)
    }
}

/// The plans that win a world.
#[derive(Clone, Debug)]
pub struct Walkthroughs {
    plans: Arc<[Vec<Move>]>,
    /// Of the texts of all the world's plan files.
    stamp: u64,
}

#[derive(Debug)]
pub enum Analysis {
    Grounded {
        task: Arc<Task>,
        walkthroughs: Walkthroughs,
        report: Box<Report>,
        /// False while the engine is still at work.
        is_final: bool,
    },
    TooLarge(TooLarge),
    Crashed(String),
}

impl Analysis {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Grounded { is_final: false, .. })
    }

    pub fn grounded(&self) -> Option<(&Task, &Report)> {
        if let Self::Grounded { task, report, .. } = self { Some((task, report)) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Analyses(Arc<DashMap<Fingerprint, Arc<Analysis>>>);

impl Analyses {
    pub fn get(&self, fingerprint: Fingerprint) -> Option<Arc<Analysis>> {
        self.0.get(&fingerprint).map(|entry| entry.clone())
    }

    fn insert(&self, fingerprint: Fingerprint, analysis: Analysis) {
        self.0.insert(fingerprint, Arc::new(analysis));
    }

    pub fn retain(&self, wanted: &FxHashSet<Fingerprint>) {
        self.0.retain(|fingerprint, _| wanted.contains(fingerprint));
    }
}

/// A search that holds nothing of the workspace, and so does not delay an edit.
pub struct Job {
    pub fingerprint: Fingerprint,
    task: Arc<Task>,
    walkthroughs: Walkthroughs,
    settings: Settings,
}

impl Job {
    /// Stores results as they come, calling `on_news` after each.
    pub fn run(self, analyses: &Analyses, cancel: Cancel, on_news: &dyn Fn()) {
        let store = |report: Report, is_final: bool| {
            let (task, walkthroughs) = (self.task.clone(), self.walkthroughs.clone());
            analyses.insert(
                self.fingerprint,
                Analysis::Grounded { task, walkthroughs, report: report.into(), is_final },
            );
            on_news();
        };
        let progress = |report: &Report| store(report.clone(), false);
        let search = || {
            aem_engine::analyse_with(
                &self.task,
                &self.walkthroughs.plans,
                self.settings,
                cancel,
                &progress,
            )
        };
        match catch_unwind(AssertUnwindSafe(search)) {
            Ok(Some(report)) => store(report, true),
            Ok(None) => {}
            Err(panic) => {
                analyses.insert(self.fingerprint, crashed(&*panic));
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
    /// `None` where the world's meaning is not clear.
    pub fn fingerprint(&self, world: WorldFiles) -> Option<Fingerprint> {
        let Settings { effort, trap_size, engine } = self.settings(world);
        let world = db::world_hash(&self.db, self.key(world))?;
        Some(Fingerprint { world, effort_bits: effort.to_bits(), trap_size, engine })
    }

    pub fn ground(&self, world: WorldFiles) -> Option<Result<Arc<Task>, TooLarge>> {
        db::ground(&self.db, self.key(world), self.settings(world).effort.to_bits())
    }

    /// Worlds that mean the same share their plan files, and so do the stories of one problem.
    pub fn plan_files(&self, layout: &Layout) -> PlanFiles {
        let by_problem =
            layout.plans.iter().map(|(plan, world)| (world.problem, *plan)).into_group_map();
        let mut files = PlanFiles::default();
        for &world in &layout.worlds {
            if let Some(plans) = by_problem.get(&world.problem)
                && let Some(fingerprint) = self.fingerprint(world)
            {
                files.0.entry(fingerprint).or_default().extend(plans);
            }
        }
        files
    }

    /// Whether [`Self::prepare`] has anything to do.
    pub fn lacks_result(
        &self,
        fingerprint: Fingerprint,
        plans: &PlanFiles,
        analyses: &Analyses,
    ) -> bool {
        match analyses.get(fingerprint).as_deref() {
            Some(Analysis::Grounded { walkthroughs, is_final, .. }) => {
                !is_final || walkthroughs.stamp != self.stamp(plans.of(fingerprint))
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
        let fingerprint =
            self.fingerprint(world).filter(|&it| self.lacks_result(it, plans, analyses))?;
        let (files, known) = (plans.of(fingerprint), analyses.get(fingerprint));
        let analysis = match catch_unwind(AssertUnwindSafe(|| {
            self.brought_up_to_date(world, files, known.as_deref())
        })) {
            Ok(analysis) => analysis?,
            Err(panic) if panic.is::<salsa::Cancelled>() => std::panic::resume_unwind(panic),
            Err(panic) => crashed(&*panic),
        };
        let job = match &analysis {
            Analysis::Grounded { task, walkthroughs, is_final: false, .. } => Some(Job {
                fingerprint,
                task: task.clone(),
                walkthroughs: walkthroughs.clone(),
                settings: self.settings(world),
            }),
            _ => None,
        };
        analyses.insert(fingerprint, analysis);
        job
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
        Some(match self.ground(world)? {
            Ok(task) => {
                let walkthroughs = self.walkthroughs(&task, plans);
                Analysis::Grounded { task, walkthroughs, report: Box::default(), is_final: false }
            }
            Err(too_large) => Analysis::TooLarge(too_large),
        })
    }

    fn walkthroughs(&self, task: &Task, files: &[FileId]) -> Walkthroughs {
        let plans = files.iter().unique().filter_map(|&file| self.walkthrough(file, task));
        Walkthroughs { plans: plans.collect(), stamp: self.stamp(files) }
    }

    fn stamp(&self, files: &[FileId]) -> u64 {
        FxBuildHasher.hash_one(files.iter().map(|&file| self.text(file)).collect_vec())
    }

    pub fn analysis(&self, world: WorldFiles, analyses: &Analyses) -> Option<Arc<Analysis>> {
        analyses.get(self.fingerprint(world)?)
    }
}
