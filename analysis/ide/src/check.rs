//! The diagnostics of some files, from what is known so far.
//!
//! What follows from the text alone comes from queries, one for each file or world. The results of
//! searches are outside salsa, so they are merged in here. A finding can depend on the other worlds
//! of its domain, and on no world beyond those.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aem_diagnostics::{Category, Diagnostic, FileId, Fix, Rule};
use aem_engine::report::{DeadEnds, Fate, Goal};
use aem_semantics::{Cast, Name, SchemaId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::findings::{Findings, merge_causes};
use crate::slips::{domain_slips, world_slips};
use crate::suppress::{Suppression, suppressions};
use crate::{Analyses, Analysis, Comparison, Layout, TestResult, Workspace, WorldFiles, db};

#[derive(Clone, Debug)]
pub struct Checked {
    pub worlds: Vec<WorldSummary>,
    /// How many domains have no problem, and so had only their names checked.
    pub lone_domains: usize,
    /// By path and position.
    pub diagnostics: Vec<Diagnostic>,
    pub tests: Vec<TestResult>,
    pub baseline: Option<Comparison>,
}

#[derive(Clone, Debug)]
pub struct WorldSummary {
    pub files: WorldFiles,
    pub name: Name,
    pub cast: Cast,
    pub goal: Goal,
    pub dead_ends: DeadEnds,
    pub endings: Vec<(Name, Fate)>,
    /// A problem with an `:htn` is none, and so has no verdict on dead-ends.
    pub is_game: bool,
}

/// A domain is shared, so these hold only if they do with every one of its problems.
const OF_ALL_PROBLEMS: [Rule; 3] = [Rule::UnusedPredicate, Rule::UnusedType, Rule::UnusedObject];

impl Workspace {
    /// Grounds nothing and searches nothing: the engine's findings are those in `analyses`.
    pub fn check(&self, layout: &Layout, analyses: &Analyses) -> Checked {
        let by_file = self.all_diagnostics(layout, analyses, &layout.files);
        let mut diagnostics = Vec::new();
        let mut known = Vec::new();
        for (_, mut found) in by_file.into_iter().sorted_by_key(|(file, _)| self.path(*file)) {
            known.extend(self.take_known(&mut found));
            diagnostics.extend(found);
        }
        Checked {
            worlds: layout.worlds.iter().filter_map(|&it| self.summary(it, analyses)).collect(),
            lone_domains: layout.worlds.iter().filter(|it| it.problem.is_none()).count(),
            diagnostics,
            tests: layout.worlds.iter().flat_map(|&it| self.tests(it, layout, analyses)).collect(),
            baseline: self.compare(known, layout, analyses),
        }
    }

    /// What [`Self::check`] has for each of the `files`, by position.
    pub fn diagnostics(
        &self,
        layout: &Layout,
        analyses: &Analyses,
        files: &BTreeSet<FileId>,
    ) -> BTreeMap<FileId, Vec<Diagnostic>> {
        let mut by_file = self.all_diagnostics(layout, analyses, files);
        for found in by_file.values_mut() {
            self.take_known(found);
        }
        by_file
    }

    /// With those that a baseline accepts.
    fn all_diagnostics(
        &self,
        layout: &Layout,
        analyses: &Analyses,
        files: &BTreeSet<FileId>,
    ) -> BTreeMap<FileId, Vec<Diagnostic>> {
        let mut found = layout.config_errors.clone();
        for &file in files.intersection(&layout.files) {
            if let Some(tied) = layout.unpaired.get(&file) {
                found.push(self.unpaired_file(file, tied));
            }
            found.extend(self.syntax_errors(file));
        }
        for (domain, worlds) in layout.domains_of(files) {
            let slips = self.slips(domain, &worlds);
            if slips.iter().any(|it| it.rule == Rule::Unsupported) {
                found.extend(worlds.iter().flat_map(|&world| self.unanalysed_tests(world)));
            }
            found.extend(slips);
            found.extend(self.engine_findings(&worlds, analyses));
        }
        for &(plan, world) in layout.plans.iter().filter(|(plan, _)| files.contains(plan)) {
            found.extend(self.plan_findings(
                plan,
                world,
                self.search_result(world, analyses).as_deref(),
            ));
        }

        let mut by_file = found.into_iter().into_group_map_by(|it| it.span.file);
        let finished = |&file: &FileId| {
            let mut found = by_file.remove(&file).unwrap_or_default();
            self.apply_suppressions(file, &mut found, layout, analyses);
            self.apply_levels(&mut found);
            merge_causes(&mut found);
            for edit in found.iter_mut().flat_map(|it| &mut it.fixes).flat_map(Fix::edits_mut) {
                self.match_line_ending(edit);
            }
            found.sort_by_key(|it| (it.span.position(), it.rule));
            (file, found)
        };
        files.iter().map(finished).collect()
    }

    /// What lowering and linking found in the worlds of one domain.
    fn slips(&self, domain: FileId, worlds: &[WorldFiles]) -> Vec<Diagnostic> {
        let mut found = domain_slips(&self.db, self.key(worlds[0])).iter().collect_vec();
        for &world in worlds {
            found.extend(world_slips(&self.db, self.key(world)));
        }
        let domain = db::domain(&self.db, self.source(domain));
        let needs_all =
            |it: &Diagnostic| domain.contains(it.span) && OF_ALL_PROBLEMS.contains(&it.rule);
        let counts = found.iter().filter(|it| needs_all(it)).map(|it| it.span).counts();
        found.retain(|it| !needs_all(it) || counts[&it.span] == worlds.len());
        found.into_iter().unique_by(|&it| (it.rule, it.span, &it.message)).cloned().collect()
    }

    /// What the searches found in the worlds of one domain.
    pub(crate) fn engine_findings(
        &self,
        worlds: &[WorldFiles],
        analyses: &Analyses,
    ) -> Vec<Diagnostic> {
        let results: Vec<Option<Arc<Analysis>>> =
            worlds.iter().map(|&world| self.search_result(world, analyses)).collect();
        let never_runs = |schema: SchemaId| {
            results.iter().all(|analysis| {
                analysis.as_deref().and_then(Analysis::grounded).is_some_and(|(_, it)| {
                    it.motives.idle_actions.contains(&schema)
                        || it.unreachable_actions.iter().any(|(own, _)| *own == schema)
                })
            })
        };
        let mut found = Vec::new();
        for (index, (&world, analysis)) in worlds.iter().zip(&results).enumerate() {
            if let Some(analysis) = analysis
                && let Some(findings) = Findings::new(self, world)
            {
                found.extend(findings.all(analysis, &|schema| index == 0 && never_runs(schema)));
            }
        }
        // One problem may need a method that another has no use for.
        let mut unusable =
            found.iter().filter(|it| it.rule == Rule::UnusableMethod).map(|it| it.span).counts();
        found.retain(|it| {
            it.rule != Rule::UnusableMethod || unusable.remove(&it.span) == Some(worlds.len())
        });
        // A trap that several problems share is noted once.
        let mut noted: FxHashSet<String> = FxHashSet::default();
        found.retain(|it| it.rule != Rule::Trap || noted.insert(it.message.clone()));
        found
    }

    pub(crate) fn is_silenced(&self, diagnostic: &Diagnostic) -> bool {
        let file = diagnostic.span.file;
        self.level(diagnostic.rule, file).is_none()
            || suppressions(&self.db, self.source(file)).iter().any(|it| it.silences(diagnostic))
    }

    fn apply_suppressions(
        &self,
        file: FileId,
        found: &mut Vec<Diagnostic>,
        layout: &Layout,
        analyses: &Analyses,
    ) {
        let mut unused = Vec::new();
        for suppression in suppressions(&self.db, self.source(file)) {
            let before = found.len();
            found.retain(|it| !suppression.silences(it));
            if found.len() == before
                && !layout.worlds_of(file).any(|it| self.may_yet_need(it, suppression, analyses))
            {
                unused.push(suppression.unused());
            }
        }
        found.extend(unused);
    }

    /// Whether the world could have a finding for the suppression that is not known.
    fn may_yet_need(
        &self,
        world: WorldFiles,
        suppression: &Suppression,
        analyses: &Analyses,
    ) -> bool {
        match suppression.rule().map(Rule::category) {
            Some(Category::Play) => {
                !self.search_result(world, analyses).is_some_and(|it| it.is_settled())
            }
            Some(_) => world.problem.is_some() && self.fingerprint(world).is_none(),
            None => false,
        }
    }

    fn apply_levels(&self, found: &mut Vec<Diagnostic>) {
        found.retain_mut(|diagnostic| {
            let Some(level) = self.level(diagnostic.rule, diagnostic.span.file) else {
                return false;
            };
            // A finding that was made less grave than its rule stays so.
            if diagnostic.level >= diagnostic.rule.level() {
                diagnostic.level = level;
            }
            if diagnostic.is_open_risk() {
                diagnostic.notes.push(diagnostic.rule.how_to_accept());
            }
            true
        });
    }

    pub fn summary(&self, files: WorldFiles, analyses: &Analyses) -> Option<WorldSummary> {
        let lowered = self.lowered(files);
        let analysis = self.search_result(files, analyses);
        let report = analysis.as_ref().and_then(|it| it.grounded()).map(|(_, report)| report);
        let names =
            lowered.story.iter().flat_map(|story| &story.endings).map(|it| it.0.name.clone());
        let mut fates = report.into_iter().flat_map(|it| &it.endings).cloned();
        Some(WorldSummary {
            files,
            name: lowered.problem?.name.clone().unwrap_or_default(),
            is_game: lowered.problem?.htn.is_none(),
            cast: lowered.linked.cast.clone(),
            goal: report.map(|it| it.goal.clone()).unwrap_or_default(),
            dead_ends: report.map(|it| it.dead_ends).unwrap_or_default(),
            endings: names.map(|name| (name, fates.next().unwrap_or_default())).collect(),
        })
    }
}
