//! Every diagnostic of a layout, from what is known so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use aem_diagnostics::{Category, Diagnostic, FileId, Fix, Rule, Span};
use aem_engine::report::{DeadEnds, Goal};
use aem_semantics::{Cast, DocumentKind, Name, SchemaId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::findings::Findings;
use crate::{Analyses, Analysis, Layout, Workspace, WorldFiles};

#[derive(Clone, Debug)]
pub struct Checked {
    pub worlds: Vec<WorldSummary>,
    /// How many domains have no problem, and so had only their names checked.
    pub lone_domains: usize,
    /// By path and position.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct WorldSummary {
    pub files: WorldFiles,
    pub name: Name,
    pub cast: Cast,
    pub goal: Goal,
    pub dead_ends: DeadEnds,
    /// A problem with an `:htn` is none, and so has no verdict on dead-ends.
    pub is_game: bool,
}

type Analysed = (WorldFiles, Option<Arc<Analysis>>);

/// A domain is shared, so these hold only if they do with every one of its problems.
const OF_ALL_PROBLEMS: [Rule; 3] = [Rule::UnusedPredicate, Rule::UnusedType, Rule::UnusedObject];

impl Workspace {
    /// Grounds nothing and searches nothing: the engine's findings are those in `analyses`.
    pub fn check(&self, layout: &Layout, analyses: &Analyses) -> Checked {
        let mut diagnostics = layout.diagnostics.clone();
        diagnostics.extend(layout.files.iter().flat_map(|&file| self.syntax_errors(file)));
        let mut by_domain: BTreeMap<FileId, Vec<Analysed>> = BTreeMap::new();
        for &world in &layout.worlds {
            by_domain
                .entry(world.domain)
                .or_default()
                .push((world, self.analysis(world, analyses)));
        }
        for (&domain, worlds) in &by_domain {
            diagnostics.extend(self.slips(domain, worlds.iter().map(|it| it.0)));
            diagnostics.extend(self.engine_findings(worlds));
        }
        for &(plan, world) in &layout.plans {
            diagnostics.extend(self.plan_findings(
                plan,
                world,
                self.analysis(world, analyses).as_deref(),
            ));
        }

        let mut diagnostics = self.apply_suppressions(diagnostics, layout, analyses);
        diagnostics.retain_mut(|diagnostic| {
            self.match_line_endings(diagnostic);
            self.level(diagnostic.rule, diagnostic.span.file)
                .map(|level| diagnostic.level = level)
                .is_some()
        });
        for diagnostic in diagnostics.iter_mut().filter(|it| it.is_open_risk()) {
            diagnostic.notes.push(diagnostic.rule.how_to_accept());
        }
        diagnostics.sort_by_key(|it| (self.path(it.span.file), it.span.position(), it.rule));
        let worlds =
            layout.worlds.iter().filter_map(|&world| self.summary(world, analyses)).collect();
        let lone_domains = layout.worlds.iter().filter(|it| it.problem.is_none()).count();
        Checked { worlds, lone_domains, diagnostics }
    }

    /// What lowering and linking found in the worlds of one domain.
    fn slips(
        &self,
        domain: FileId,
        worlds: impl ExactSizeIterator<Item = WorldFiles>,
    ) -> Vec<Diagnostic> {
        let world_count = worlds.len();
        let mut found: Vec<Diagnostic> = Vec::new();
        for (index, world) in worlds.enumerate() {
            let pieces = self.pieces(world);
            let is_template = |file: FileId| self.template_mark(file).is_some();
            let own = pieces
                .notes()
                .skip(usize::from(index > 0))
                .filter(|(file, _)| !is_template(*file))
                .flat_map(|(_, notes)| &notes.diagnostics);
            let is_cut_short =
                world.iter().any(|file| self.is_cut_short(file) || is_template(file));
            let is_damaged = world.iter().any(|file| !self.parse(file).errors.is_empty());
            let start = found.len();
            // What another file seems to lack may be in the part of this one that is missing.
            let is_sure = |it: &&Diagnostic| {
                world.iter().all(|file| file == it.span.file || !self.ends_early(file))
            };
            let all = own
                .chain(pieces.linked.diagnostics.iter().filter(|_| !is_cut_short))
                .filter(is_sure);
            found.extend(all.filter(|it| !is_damaged || !self.echoes_syntax_error(it)).cloned());
            for fix in found[start..].iter_mut().flat_map(|diagnostic| &mut diagnostic.fixes) {
                fix.is_safe &= !is_damaged;
            }
        }
        let define = self.document(domain, DocumentKind::Domain).map(|it| it.define.range());
        let is_in_domain = |span: Span| {
            span.file == domain && define.is_some_and(|it| it.contains_range(span.range))
        };
        let needs_all =
            |it: &Diagnostic| is_in_domain(it.span) && OF_ALL_PROBLEMS.contains(&it.rule);
        let counts = found.iter().filter(|it| needs_all(it)).map(|it| it.span).counts();
        found.retain(|it| !needs_all(it) || counts[&it.span] == world_count);
        found.into_iter().unique_by(|it| (it.rule, it.span, it.message.clone())).collect()
    }

    fn engine_findings(&self, worlds: &[Analysed]) -> Vec<Diagnostic> {
        let never_runs = |schema: SchemaId| {
            worlds.iter().all(|(_, analysis)| {
                let report =
                    analysis.as_ref().and_then(|it| it.grounded()).map(|(_, report)| report);
                report.is_some_and(|it| {
                    it.motives.idle_actions.contains(&schema)
                        || it.unreachable_actions.iter().any(|(own, _)| *own == schema)
                })
            })
        };
        let mut found = Vec::new();
        for (index, (world, analysis)) in worlds.iter().enumerate() {
            let (Some(analysis), Some(findings)) = (analysis, Findings::new(self, *world)) else {
                continue;
            };
            found.extend(findings.all(analysis, &|schema| index == 0 && never_runs(schema)));
        }
        // One problem may need a method that another has no use for.
        let mut unusable =
            found.iter().filter(|it| it.rule == Rule::UnusableMethod).map(|it| it.span).counts();
        found.retain(|it| {
            it.rule != Rule::UnusableMethod || unusable.remove(&it.span) == Some(worlds.len())
        });
        // An action gets one note at most, and none if there is worse to say of it.
        let mut noted: FxHashSet<Span> =
            found.iter().filter(|it| it.rule != Rule::Trap).map(|it| it.span).collect();
        found.retain(|it| it.rule != Rule::Trap || noted.insert(it.span));
        found
    }

    fn apply_suppressions(
        &self,
        mut diagnostics: Vec<Diagnostic>,
        layout: &Layout,
        analyses: &Analyses,
    ) -> Vec<Diagnostic> {
        let mut suppressions: Vec<_> =
            layout.files.iter().flat_map(|&file| self.suppressions(file)).collect();
        diagnostics.retain(|it| !suppressions.iter_mut().any(|own| own.silences(it)));
        let is_settled = |world: WorldFiles| {
            let analysis = self.analysis(world, analyses).filter(|it| it.is_final());
            analysis.is_some_and(|it| {
                it.grounded()
                    .is_some_and(|(_, it)| it.shortfall.is_none() && it.goal.plan().is_some())
            })
        };
        for suppression in &suppressions {
            let mut worlds = layout.worlds_of(suppression.file());
            let could_be_hidden = match suppression.rule().map(Rule::category) {
                Some(Category::Play) => !worlds.all(is_settled),
                Some(_) => {
                    worlds.any(|world| world.problem.is_some() && self.fingerprint(world).is_none())
                }
                None => false,
            };
            diagnostics.extend(suppression.report_if_unused().filter(|_| !could_be_hidden));
        }
        diagnostics
    }

    fn match_line_endings(&self, diagnostic: &mut Diagnostic) {
        for edit in diagnostic.fixes.iter_mut().flat_map(Fix::edits_mut) {
            if edit.text.contains('\n') {
                let line_ending = self.line_ending(edit.span.file);
                edit.text = edit.text.replace("\r\n", "\n").replace('\n', line_ending);
            }
        }
    }

    pub fn summary(&self, files: WorldFiles, analyses: &Analyses) -> Option<WorldSummary> {
        let pieces = self.pieces(files);
        let analysis = self.analysis(files, analyses);
        let report = analysis.as_ref().and_then(|it| it.grounded()).map(|(_, report)| report);
        Some(WorldSummary {
            files,
            name: pieces.problem?.name.clone().unwrap_or_default(),
            is_game: pieces.problem?.htn.is_none(),
            cast: pieces.linked.cast.clone(),
            goal: report.map(|it| it.goal.clone()).unwrap_or_default(),
            dead_ends: report.map(|it| it.dead_ends).unwrap_or_default(),
        })
    }
}
