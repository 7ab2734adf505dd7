//! Changes to a world, made in a copy of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use aem_diagnostics::{Diagnostic, Edit, FileId, Rule};
use aem_engine::{Report, Task};
use aem_semantics::DocumentKind;
use aem_semantics::amend::{Amendment, Manuscript};
use aem_semantics::lower::Declarations;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analyses::Walkthroughs;
use crate::{Analyses, Analysis, Layout, Workspace, WorldFiles, fix};

/// What an amendment may leave undeclared, or declared twice once that is put right.
const DECLARATIONS: [Rule; 3] = [Rule::MissingRequirement, Rule::UndeclaredObject, Rule::Duplicate];
/// Each may need one in every problem of the domain.
const MAX_DECLARATIONS: usize = 12;

/// The worlds of one domain, in a workspace that can be edited without touching the one that they came from.
/// Their files have the ids that they had there.
pub struct Excerpt {
    pub workspace: Workspace,
    pub layout: Layout,
}

pub struct Assessment {
    pub findings: Vec<Diagnostic>,
    /// What the search found and the author has allowed, each way into a dead-end by itself.
    pub accepted: Vec<Diagnostic>,
}

/// Changes with anything that the repairs of a world depend on, and not with its layout or its prose comments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Basis(u64);

impl Workspace {
    pub fn basis(&self, world: WorldFiles) -> Basis {
        let Layout { worlds, plans, .. } = self.layout();
        let kin = worlds.iter().filter(|it| it.domain == world.domain);
        let meanings = kin.map(|&it| self.fingerprint(it)).collect_vec();
        let plans = plans.iter().filter(|(_, it)| it.domain == world.domain).map(|it| it.0);
        let texts =
            plans.chain(self.config_above(world.domain)).map(|it| self.text(it)).collect_vec();
        let lines = world.iter().flat_map(|file| self.text(file).lines());
        let suppressions = lines.filter(|line| line.contains("aem:")).collect_vec();
        Basis(FxBuildHasher.hash_one((world, meanings, texts, suppressions)))
    }

    /// With the `world` first, whether or not the files would pair so by themselves.
    pub fn excerpt(&self, world: WorldFiles, chosen: &Layout) -> Excerpt {
        let layouts = [chosen, self.layout()];
        let is_kin = |it: &WorldFiles| it.domain == world.domain && it.problem.is_some();
        let worlds = layouts.iter().flat_map(|layout| layout.worlds.iter().copied());
        let worlds = [world].into_iter().chain(worlds.filter(is_kin)).unique().collect_vec();
        let plans = layouts.iter().flat_map(|layout| layout.plans.iter().copied());
        let plans = plans.filter(|(_, it)| worlds.contains(it)).unique_by(|it| it.0).collect_vec();

        let mut files: BTreeSet<FileId> = worlds.iter().flat_map(|world| world.iter()).collect();
        files.extend(plans.iter().map(|(plan, _)| plan));
        let configs: BTreeSet<FileId> =
            files.iter().filter_map(|&file| self.config_above(file)).collect();
        let workspace = self.copy(|file| files.contains(&file) || configs.contains(&file));
        Excerpt { workspace, layout: Layout { worlds, plans, files, ..Layout::default() } }
    }
}

impl Excerpt {
    pub fn texts(&self) -> BTreeMap<FileId, String> {
        let text = |&file: &FileId| (file, self.workspace.text(file).to_owned());
        self.layout.files.iter().map(text).collect()
    }

    pub fn set_texts(&mut self, texts: &BTreeMap<FileId, String>) {
        for (&file, text) in texts {
            self.set_text(file, text.clone());
        }
    }

    /// Makes the amendments in the first world, and declares what they need in strict PDDL. Where one
    /// cannot be written, it gives `None` and leaves the files half done.
    pub fn amend(&mut self, amendments: &[Amendment]) -> Option<()> {
        let known: FxHashSet<(FileId, String)> =
            self.undeclared().into_iter().map(|it| (it.span.file, it.message)).collect();
        for amendment in amendments {
            let edits = self.manuscript()?.edits(amendment)?;
            self.apply(edits);
        }
        for _ in 0..MAX_DECLARATIONS * self.layout.worlds.len() {
            let mut slips = self.undeclared().into_iter();
            let Some(slip) = slips.find(|it| !known.contains(&(it.span.file, it.message.clone())))
            else {
                return Some(());
            };
            let edits = self.manuscript()?.respelt(slip.fixes.first()?.edits());
            self.apply(edits);
        }
        None
    }

    /// Of the domain.
    pub fn declarations(&self) -> &Declarations {
        &self.workspace.lowered(self.layout.worlds[0]).domain.declarations
    }

    /// What a check of one world and its plans would say, if its search gave this report.
    pub fn assess(&self, world: WorldFiles, task: &Arc<Task>, report: &Arc<Report>) -> Assessment {
        let analyses = Analyses::default();
        if let Some(fingerprint) = self.workspace.fingerprint(world) {
            let analysis = Analysis::Grounded {
                task: task.clone(),
                walkthroughs: Walkthroughs::default(),
                report: report.clone(),
                is_final: true,
            };
            analyses.set_result(fingerprint.search, analysis);
        }
        let plans = self.layout.plans.iter().copied().filter(|it| it.1 == world).collect_vec();
        let files = world.iter().chain(plans.iter().map(|(plan, _)| *plan)).collect();
        let layout = Layout { worlds: vec![world], plans, files, ..Layout::default() };
        let mut accepted = self.workspace.engine_findings(&[world], &analyses);
        accepted.retain(|it| self.workspace.is_silenced(it));
        Assessment { findings: self.workspace.check(&layout, &analyses).diagnostics, accepted }
    }

    fn manuscript(&self) -> Option<Manuscript<'_>> {
        let world = self.layout.worlds[0];
        let lowered = self.workspace.lowered(world);
        let document = |file, kind| self.workspace.document(file, kind);
        Some(Manuscript {
            domain: (lowered.domain, document(world.domain, DocumentKind::Domain)?),
            problem: (lowered.problem?, document(world.problem?, DocumentKind::Problem)?),
        })
    }

    fn undeclared(&self) -> Vec<Diagnostic> {
        let mut slips = self.workspace.check(&self.layout, &Analyses::default()).diagnostics;
        slips.retain(|slip| DECLARATIONS.contains(&slip.rule));
        slips
    }

    fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.span.position());
        for edit in &mut edits {
            self.workspace.match_line_ending(edit);
        }
        for edits in edits.chunk_by(|left, right| left.span.file == right.span.file) {
            let file = edits[0].span.file;
            self.set_text(file, fix::edited(self.workspace.text(file), edits));
        }
    }

    fn set_text(&mut self, file: FileId, text: String) {
        let path = self.workspace.path(file).to_owned();
        self.workspace.set_file(&path, Ok(text));
    }
}
