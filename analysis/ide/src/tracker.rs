//! What an editor has to do again after an edit, or after news from a search.
//!
//! Salsa finds that a result still holds by walking all that it depends on. For one world that is
//! nothing, but for hundreds it costs far more than the edit does. So this works the other way
//! round, from the files that were edited to their worlds, and asks no query about any other.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use aem_diagnostics::FileId;
use rustc_hash::FxHashSet;

use crate::analyses::SearchKey;
use crate::{Analyses, Fingerprint, Layout, Overrides, PlanFiles, Workspace, WorldFiles, pairing};

/// How many outdated results are kept, so that an undo or a mended bracket finds its own again.
const RECENT_RESULTS: usize = 4;

/// There can be only one for a workspace, since it takes the record of edits away.
#[derive(Default)]
pub struct Tracker {
    layout: Arc<Layout>,
    overrides: Overrides,
    /// For each world of the layout.
    fingerprints: Vec<Option<Fingerprint>>,
    /// Those of them for which [`Workspace::prepare`] has something to do.
    unfinished: FxHashSet<Fingerprint>,
    /// Those that worlds have had, with results, and the latest first.
    recent: VecDeque<Fingerprint>,
}

impl Tracker {
    /// Gives the files whose diagnostics may have changed since the last call, removed ones too.
    /// It also drops the results that are no longer wanted.
    pub fn catch_up(&mut self, workspace: &mut Workspace, analyses: &Analyses) -> BTreeSet<FileId> {
        let mut replaced = Vec::new();
        let is_all_new = self.is_out_of_date(workspace);
        if is_all_new {
            replaced.extend(self.worlds());
            self.start_again(workspace);
        }
        let mut touched = self.update_fingerprints(workspace, &mut replaced);
        self.remember(replaced, analyses);

        let news = analyses.take_news();
        touched.extend(&news);
        self.update_unfinished(&touched, workspace, analyses);
        if is_all_new || !news.is_empty() {
            let current = self.fingerprints.iter().flatten();
            analyses.retain(&current.chain(&self.recent).copied().collect());
        }

        self.with_dependents(std::mem::take(&mut workspace.edited), &news)
    }

    /// The worlds that still need [`Workspace::prepare`], and perhaps a search.
    pub fn unfinished(&self) -> impl Iterator<Item = (WorldFiles, Fingerprint)> {
        self.worlds().filter(|(_, fingerprint)| self.unfinished.contains(fingerprint))
    }

    /// What [`Workspace::plan_files`] has for the worlds that share a search with this one.
    pub fn plan_files(&self, fingerprint: Fingerprint) -> PlanFiles {
        let sharing = self.worlds().filter(|(_, it)| it.shares_search_with(fingerprint));
        PlanFiles::new(&self.layout, &sharing.collect::<Vec<_>>())
    }

    /// Those whose meaning is clear.
    fn worlds(&self) -> impl Iterator<Item = (WorldFiles, Fingerprint)> {
        let worlds = self.layout.worlds.iter().zip(&self.fingerprints);
        worlds.filter_map(|(&world, &fingerprint)| Some((world, fingerprint?)))
    }

    /// Whether the pairing or a setting has changed, either of which can bear on any world.
    fn is_out_of_date(&mut self, workspace: &Workspace) -> bool {
        let layout = pairing::layout(&workspace.db);
        if self.layout != *layout {
            return true;
        }
        // The next comparison is then one of addresses.
        self.layout = layout.clone();
        self.overrides != workspace.overrides
            || workspace.edited.iter().any(|&it| workspace.source(it).is_setting(&workspace.db))
    }

    fn start_again(&mut self, workspace: &mut Workspace) {
        self.layout = pairing::layout(&workspace.db).clone();
        self.overrides = workspace.overrides.clone();
        self.fingerprints = vec![None; self.layout.worlds.len()];
        self.unfinished.clear();
        workspace.edited.extend(&self.layout.files);
    }

    /// Gives the searches that an edited world or plan file is for, or was.
    fn update_fingerprints(
        &mut self,
        workspace: &Workspace,
        replaced: &mut Vec<(WorldFiles, Fingerprint)>,
    ) -> FxHashSet<SearchKey> {
        // A plan is for every story of its problem.
        let mut files = workspace.edited.clone();
        for (plan, world) in &self.layout.plans {
            if workspace.edited.contains(plan) {
                files.extend(world.problem);
            }
        }
        let mut touched = FxHashSet::default();
        for (&world, fingerprint) in self.layout.worlds.iter().zip(&mut self.fingerprints) {
            if world.iter().any(|file| files.contains(&file)) {
                let old = std::mem::replace(fingerprint, workspace.fingerprint(world));
                touched.extend(old.iter().chain(&*fingerprint).map(|it| it.search));
                replaced.extend(old.map(|old| (world, old)));
            }
        }
        touched
    }

    fn remember(&mut self, replaced: Vec<(WorldFiles, Fingerprint)>, analyses: &Analyses) {
        let is_current = |it: Fingerprint| self.fingerprints.contains(&Some(it));
        self.recent.retain(|&it| !is_current(it));
        for (world, old) in replaced {
            analyses.keep_evidence(world, old.search);
            if !is_current(old) && !self.recent.contains(&old) && analyses.get(old).is_some() {
                self.recent.push_front(old);
            }
        }
        self.recent.truncate(RECENT_RESULTS);
    }

    fn update_unfinished(
        &mut self,
        touched: &FxHashSet<SearchKey>,
        workspace: &Workspace,
        analyses: &Analyses,
    ) {
        let worlds: Vec<_> = self.worlds().filter(|(_, it)| touched.contains(&it.search)).collect();
        let plans = PlanFiles::new(&self.layout, &worlds);
        let fingerprints: FxHashSet<Fingerprint> = worlds.iter().map(|(_, it)| *it).collect();
        self.unfinished.retain(|it| !touched.contains(&it.search));
        for fingerprint in fingerprints {
            if workspace.lacks_result(fingerprint, &plans, analyses) {
                self.unfinished.insert(fingerprint);
            }
        }
    }

    /// With all the files and plans of each world that was edited, or of whose search there is news.
    /// Its domain's other worlds bear only on what is said in the domain, so their files are left out.
    fn with_dependents(
        &self,
        edited: BTreeSet<FileId>,
        news: &FxHashSet<SearchKey>,
    ) -> BTreeSet<FileId> {
        let mut worlds = FxHashSet::default();
        for (&world, fingerprint) in self.layout.worlds.iter().zip(&self.fingerprints) {
            if world.iter().any(|file| edited.contains(&file))
                || fingerprint.is_some_and(|it| news.contains(&it.search))
            {
                worlds.insert(world);
            }
        }
        let mut files = edited;
        files.extend(worlds.iter().flat_map(|world| world.iter()));
        for (plan, world) in &self.layout.plans {
            if worlds.contains(world) {
                files.insert(*plan);
            }
        }
        files
    }
}
