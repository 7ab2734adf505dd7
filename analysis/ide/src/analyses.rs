//! The engine's results, kept under a fingerprint of the world so that an edit which changes no
//! meaning finds them again.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_engine::{Cancel, Engine, Report, Settings, Task, TooLarge};
use dashmap::DashMap;
use rustc_hash::FxHashSet;

use crate::{Workspace, WorldFiles, db};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    world: u128,
    effort_bits: u64,
    trap_size: usize,
    engine: Engine,
}

#[derive(Debug)]
pub enum Analysis {
    Grounded {
        task: Arc<Task>,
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
    settings: Settings,
}

impl Job {
    /// Stores results as they come, calling `on_news` after each.
    pub fn run(self, analyses: &Analyses, cancel: Cancel, on_news: &dyn Fn()) {
        let store = |report: Report, is_final: bool| {
            let task = self.task.clone();
            analyses.insert(
                self.fingerprint,
                Analysis::Grounded { task, report: report.into(), is_final },
            );
            on_news();
        };
        let mut progress = |report: &Report| store(report.clone(), false);
        let search = || aem_engine::analyse(&self.task, self.settings, cancel, &mut progress);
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

    /// Grounds the world into `analyses`, and gives the search that remains to be done, if any.
    pub fn prepare(&self, world: WorldFiles, analyses: &Analyses) -> Option<Job> {
        let fingerprint = self.fingerprint(world)?;
        let job = |task| Some(Job { fingerprint, task, settings: self.settings(world) });
        match analyses.get(fingerprint).as_deref() {
            Some(Analysis::Grounded { task, is_final: false, .. }) => return job(task.clone()),
            Some(_) => return None,
            None => {}
        }
        let analysis = match catch_unwind(AssertUnwindSafe(|| self.ground(world))) {
            Ok(grounded) => match grounded? {
                Ok(task) => Analysis::Grounded { task, report: Box::default(), is_final: false },
                Err(too_large) => Analysis::TooLarge(too_large),
            },
            Err(panic) if panic.is::<salsa::Cancelled>() => std::panic::resume_unwind(panic),
            Err(panic) => crashed(&*panic),
        };
        let task =
            if let Analysis::Grounded { task, .. } = &analysis { Some(task.clone()) } else { None };
        analyses.insert(fingerprint, analysis);
        job(task?)
    }

    pub fn analysis(&self, world: WorldFiles, analyses: &Analyses) -> Option<Arc<Analysis>> {
        analyses.get(self.fingerprint(world)?)
    }
}
