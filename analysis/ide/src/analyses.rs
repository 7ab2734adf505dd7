//! The engine's results, kept under a key of all that a search reads, so that an edit which changes
//! none of that finds them again.
//!
//! A search is given the world without what only a drama manager reads, so it cannot come to depend
//! on that. Those who play the world get a second task, which has it all.
//!
//! Plan files are no part of the key, so that a result outlives the typing of one. It is made again
//! only when the plans that win are no longer the same.

use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_engine::{Engine, Evidence, Move, Report, Settings, Task, TooLarge};
use dashmap::{DashMap, DashSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Layout, Workspace, WorldFiles, db};

/// Changes with anything in a world or its settings, and not with how the files spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    pub(crate) search: SearchKey,
    drama: u128,
}

impl Fingerprint {
    /// Whether the worlds differ in nothing that a search reads.
    pub fn shares_search_with(self, other: Self) -> bool {
        self.search == other.search
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SearchKey {
    world: u128,
    effort_bits: u64,
    trap_size: usize,
    engine: Engine,
}

/// Worlds that share a search share their plan files, and so do the stories of one problem.
#[derive(Clone, Debug, Default)]
pub struct PlanFiles(FxHashMap<SearchKey, Vec<FileId>>);

impl PlanFiles {
    pub(crate) fn new(layout: &Layout, worlds: &[(WorldFiles, Fingerprint)]) -> Self {
        let mut by_problem: FxHashMap<_, Vec<FileId>> =
            worlds.iter().map(|(world, _)| (world.problem, Vec::new())).collect();
        for (plan, world) in &layout.plans {
            if let Some(plans) = by_problem.get_mut(&world.problem) {
                plans.push(*plan);
            }
        }
        let mut files = Self::default();
        for (world, fingerprint) in worlds {
            files.0.entry(fingerprint.search).or_default().extend(&by_problem[&world.problem]);
        }
        files
    }

    pub(crate) fn of(&self, world: Fingerprint) -> &[FileId] {
        self.0.get(&world.search).map_or(&[], Vec::as_slice)
    }
}

/// The plans that win a world.
#[derive(Clone, Debug, Default)]
pub struct Walkthroughs {
    pub plans: Arc<[Vec<Move>]>,
    /// Of the texts of all the world's plan files.
    pub(crate) text_hash: u64,
}

#[derive(Clone, Debug)]
pub enum Analysis {
    Grounded {
        task: Arc<Task>,
        walkthroughs: Walkthroughs,
        report: Arc<Report>,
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

    /// Whether the story can be won, and nothing more about it is to be found.
    pub(crate) fn is_settled(&self) -> bool {
        let is_whole = |report: &Report| report.shortfall.is_none() && report.goal.plan().is_some();
        self.is_final() && self.grounded().is_some_and(|(_, report)| is_whole(report))
    }

    pub fn report(&self) -> Option<&Arc<Report>> {
        if let Self::Grounded { report, .. } = self { Some(report) } else { None }
    }

    pub fn grounded(&self) -> Option<(&Task, &Report)> {
        if let Self::Grounded { task, report, .. } = self { Some((task, report)) } else { None }
    }
}

/// A clone shares its contents.
#[derive(Clone, Debug, Default)]
pub struct Analyses(Arc<Store>);

#[derive(Debug, Default)]
struct Store {
    /// Their tasks have only what a search reads.
    results: DashMap<SearchKey, Arc<Analysis>>,
    whole_tasks: DashMap<Fingerprint, Arc<Task>>,
    /// The searches of which more is known than when a [`crate::Tracker`] last looked.
    news: DashSet<SearchKey>,
    /// From each world as it was before an edit. It is small, and outlasts versions that cannot be won.
    evidence: DashMap<WorldFiles, Arc<Evidence>>,
}

impl Analyses {
    /// With the task of that very world, and never one with another's texts.
    pub fn get(&self, fingerprint: Fingerprint) -> Option<Arc<Analysis>> {
        let mut analysis = Analysis::clone(&*self.result(fingerprint.search)?);
        if let Analysis::Grounded { task, .. } = &mut analysis {
            *task = self.0.whole_tasks.get(&fingerprint)?.clone();
        }
        Some(Arc::new(analysis))
    }

    pub(crate) fn result(&self, search: SearchKey) -> Option<Arc<Analysis>> {
        self.0.results.get(&search).map(|entry| entry.clone())
    }

    pub(crate) fn set_result(&self, search: SearchKey, analysis: Analysis) {
        self.0.results.insert(search, Arc::new(analysis));
        self.0.news.insert(search);
    }

    pub(crate) fn set_whole_task(
        &self,
        fingerprint: Fingerprint,
        task: impl FnOnce() -> Arc<Task>,
    ) {
        if !self.0.whole_tasks.contains_key(&fingerprint) {
            self.0.whole_tasks.insert(fingerprint, task());
        }
    }

    pub(crate) fn evidence(&self, world: WorldFiles) -> Option<Arc<Evidence>> {
        self.0.evidence.get(&world).map(|entry| entry.clone())
    }

    /// Keeps what a search found, to be rechecked in what the world has become.
    pub(crate) fn keep_evidence(&self, world: WorldFiles, search: SearchKey) {
        let Some(analysis) = self.result(search) else { return };
        let Some(new) = analysis.grounded().and_then(|(_, report)| Evidence::of(report)) else {
            return;
        };
        // A search that the edit cut short may not have come to all that was known before it.
        let is_no_less = |old: Arc<Evidence>| new.witness_count() >= old.witness_count();
        if analysis.is_final() || self.evidence(world).is_none_or(is_no_less) {
            self.0.evidence.insert(world, Arc::new(new));
        }
    }

    pub(crate) fn take_news(&self) -> FxHashSet<SearchKey> {
        let news: FxHashSet<SearchKey> = self.0.news.iter().map(|it| *it).collect();
        for search in &news {
            self.0.news.remove(search);
        }
        news
    }

    pub(crate) fn retain(&self, wanted: &FxHashSet<Fingerprint>) {
        let searches: FxHashSet<SearchKey> = wanted.iter().map(|it| it.search).collect();
        self.0.results.retain(|search, _| searches.contains(search));
        self.0.whole_tasks.retain(|fingerprint, _| wanted.contains(fingerprint));
    }
}

impl Workspace {
    /// `None` where the world's meaning is not clear.
    pub fn fingerprint(&self, world: WorldFiles) -> Option<Fingerprint> {
        let Settings { effort, trap_size, engine } = self.settings(world);
        let key = self.key(world);
        let search = SearchKey {
            world: db::searched_hash(&self.db, key)?,
            effort_bits: effort.to_bits(),
            trap_size,
            engine,
        };
        Some(Fingerprint { search, drama: db::drama_hash(&self.db, key)? })
    }

    pub fn plan_files(&self, layout: &Layout) -> PlanFiles {
        let worlds = layout.worlds.iter().filter_map(|&it| Some((it, self.fingerprint(it)?)));
        PlanFiles::new(layout, &worlds.collect::<Vec<_>>())
    }

    /// As for [`Analyses::get`].
    pub fn analysis(&self, world: WorldFiles, analyses: &Analyses) -> Option<Arc<Analysis>> {
        analyses.get(self.fingerprint(world)?)
    }

    /// This outlasts a change of prose, but its task has only what a search reads.
    pub(crate) fn search_result(
        &self,
        world: WorldFiles,
        analyses: &Analyses,
    ) -> Option<Arc<Analysis>> {
        analyses.result(self.fingerprint(world)?.search)
    }
}
