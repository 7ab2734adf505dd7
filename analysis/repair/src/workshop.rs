//! Where proposals are written into a copy of the files, and the result is analysed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_engine::report::{DeadEnds, WayIn};
use aem_engine::{Budget, Cancel, Move, Report, Settings, Task};
use aem_ide::{Assessment, Excerpt, Fingerprint, WorldFiles};
use aem_semantics::amend::Amendment;

use crate::examination::Examination;
use crate::propose::Proposal;
use crate::stories::Stories;
use crate::verify::{self, Flaw, Verifier};
use crate::{Assurance, Benefit, Repair};

/// For reading the edited files, which counts no work of its own.
const WORK_PER_EDIT: usize = 10_000_000;

/// How hard a trial looks, in a world that is too large to be solved.
#[derive(Clone, Copy)]
pub(crate) enum Hunt {
    Trial,
    Glance,
}

impl Hunt {
    /// Of a check's budget.
    fn share(self) -> f64 {
        match self {
            Self::Trial => 0.35,
            Self::Glance => 0.1,
        }
    }
}

/// The files with some repairs made.
pub(crate) struct Draft {
    pub(crate) texts: BTreeMap<FileId, String>,
    pub(crate) world: Examination,
}

/// Another world of the domain, as it was at the outset.
struct Neighbour {
    files: WorldFiles,
    fingerprint: Fingerprint,
    /// From when a repair first changes it.
    examination: Option<Examination>,
}

pub(crate) struct Workshop {
    pub(crate) excerpt: Excerpt,
    pub(crate) budget: Budget,
    /// Paths that have shown up a repair which had passed its trial. They are tried in every later one.
    pub(crate) suspects: Vec<Vec<Move>>,
    cancel: Cancel,
    original: BTreeMap<FileId, String>,
    neighbours: Vec<Neighbour>,
}

impl Workshop {
    pub(crate) fn new(excerpt: Excerpt, cancel: Cancel) -> Self {
        let neighbour = |&files: &WorldFiles| {
            let fingerprint = excerpt.workspace.fingerprint(files)?;
            Some(Neighbour { files, fingerprint, examination: None })
        };
        let effort = excerpt.workspace.settings(excerpt.layout.worlds[0]).effort;
        Self {
            budget: Budget::new(effort, cancel.clone()),
            suspects: Vec::new(),
            cancel,
            original: excerpt.texts(),
            neighbours: excerpt.layout.worlds[1..].iter().filter_map(neighbour).collect(),
            excerpt,
        }
    }

    /// The files as they are, with their `report` if there is one already.
    pub(crate) fn first_draft(&mut self, report: Option<Arc<Report>>) -> Option<Draft> {
        let world = self.examine(self.excerpt.layout.worlds[0], report, 1.0)?;
        Some(Draft { texts: self.original.clone(), world })
    }

    /// The world with the amendments, unless they cannot be written or leave its meaning unclear.
    pub(crate) fn ground(&mut self, draft: &Draft, amendments: &[Amendment]) -> Option<Arc<Task>> {
        self.budget.spend(WORK_PER_EDIT).ok()?;
        self.excerpt.set_texts(&draft.texts);
        self.excerpt.amend(amendments)?;
        self.excerpt.workspace.ground(draft.world.files)?.ok()
    }

    /// The report on that world, by a quick analysis.
    pub(crate) fn glance(&mut self, files: WorldFiles, task: &Task) -> Option<Report> {
        self.analyse(
            files,
            task,
            &Stories::written(&self.excerpt, files, task),
            Hunt::Glance.share(),
        )
    }

    pub(crate) fn try_out(
        &mut self,
        draft: &Draft,
        cause: &[WayIn],
        proposal: &Proposal,
        hunt: Hunt,
    ) -> Result<(Repair, Draft), Flaw> {
        let before = &draft.world;
        let task = self.ground(draft, &proposal.amendments).ok_or(Flaw::Unverified)?;
        let share = if before.is_solved() { 1.0 } else { hunt.share() };
        let (world, assurance) = self.compare(Verifier { before, cause }, task, share)?;
        let (other_worlds, of_others) = self.check_neighbours()?;
        let repair = Repair {
            amendments: proposal.amendments.clone(),
            title: proposal.title.clone(),
            toll: proposal.toll.clone(),
            lost_actions: verify::lost_actions(before, &world),
            assurance: assurance.min(of_others),
            benefit: match world.report.dead_ends {
                DeadEnds::None => Benefit::NoDeadEnd,
                _ if cause.is_empty() => Benefit::Winnable,
                _ => Benefit::FindingGone,
            },
            other_worlds,
            unchecked_ends: world.stories.missed.clone(),
        };
        Ok((repair, Draft { texts: self.excerpt.texts(), world }))
    }

    /// The draft's world again, on the whole budget of a check.
    pub(crate) fn check_in_full(&mut self, draft: &Draft) -> Option<Examination> {
        let Examination { files, task, report: known, stories, .. } = &draft.world;
        self.excerpt.set_texts(&draft.texts);
        let report = self.analyse(*files, task, stories, 1.0)?.keeping(task, &known.ways_in);
        Some(self.examination(*files, task.clone(), Arc::new(report), stories.clone()))
    }

    /// Examines the `task` of the files as they now are, on a `share` of a check's budget.
    fn compare(
        &mut self,
        verifier: Verifier<'_>,
        task: Arc<Task>,
        share: f64,
    ) -> Result<(Examination, Assurance), Flaw> {
        let before = verifier.before;
        let files = before.files;
        let stories = before.stories.carried_over(&self.excerpt, &task, &mut self.budget);
        let mut stories = stories.ok_or(Flaw::BreaksAStory)?;
        let was_unwinnable = before.report.solution.is_unwinnable();
        if was_unwinnable {
            stories.read(&self.excerpt, files, &task);
        }

        let mut known = Vec::new();
        if !before.is_solved() {
            known = verifier.recheck(
                &task,
                &stories.winning(&task),
                &self.suspects,
                &mut self.budget,
            )?;
        }
        let report = self.analyse(files, &task, &stories, share).ok_or(Flaw::Unverified)?;
        let report = report.keeping(&task, &known);
        if was_unwinnable {
            stories.complete(&task, &report, &mut self.budget);
        }
        let after = self.examination(files, task, Arc::new(report), stories);
        let assurance = verifier.verify(&after, &mut self.budget)?;
        self.budget.spend(0).map_err(|_| Flaw::Unverified)?;
        Ok((after, assurance))
    }

    /// How many the files as they now are have changed, and how sure it is that none is the worse for it.
    fn check_neighbours(&mut self) -> Result<(usize, Assurance), Flaw> {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        // They have one check between them.
        let share = 1.0 / neighbours.len() as f64;
        let mut changed = neighbours.iter_mut().collect::<Vec<_>>();
        changed.retain(|it| self.excerpt.workspace.fingerprint(it.files) != Some(it.fingerprint));
        let assurances: Option<Vec<Assurance>> =
            changed.into_iter().map(|it| self.check_neighbour(it, share)).collect();
        self.neighbours = neighbours;
        let assurances = assurances.ok_or(Flaw::HarmsAnotherWorld)?;
        Ok((assurances.len(), assurances.into_iter().min().unwrap_or(Assurance::Proved)))
    }

    fn check_neighbour(&mut self, neighbour: &mut Neighbour, share: f64) -> Option<Assurance> {
        if neighbour.examination.is_none() {
            let texts = self.excerpt.texts();
            self.excerpt.set_texts(&self.original);
            neighbour.examination = self.examine(neighbour.files, None, share);
            self.excerpt.set_texts(&texts);
        }
        let verifier = Verifier { before: neighbour.examination.as_ref()?, cause: &[] };
        let task = self.excerpt.workspace.ground(neighbour.files)?.ok()?;
        let (_, assurance) = self.compare(verifier, task, share).ok()?;
        Some(assurance)
    }

    fn examine(
        &mut self,
        files: WorldFiles,
        report: Option<Arc<Report>>,
        share: f64,
    ) -> Option<Examination> {
        let task = self.excerpt.workspace.ground(files)?.ok()?;
        let mut stories = Stories::written(&self.excerpt, files, &task);
        let report =
            report.or_else(|| self.analyse(files, &task, &stories, share).map(Arc::new))?;
        stories.complete(&task, &report, &mut self.budget);
        Some(self.examination(files, task, report, stories))
    }

    fn analyse(
        &mut self,
        files: WorldFiles,
        task: &Task,
        stories: &Stories,
        share: f64,
    ) -> Option<Report> {
        let settings = self.excerpt.workspace.settings(files);
        let settings = Settings { effort: share * settings.effort, ..settings };
        let plans = stories.winning(task);
        let report =
            aem_engine::analyse_with(task, &plans, settings, self.cancel.clone(), &|_| {})?;
        // It has been done, and what comes next will find the budget spent.
        let _ = self.budget.spend(report.work);
        Some(report)
    }

    fn examination(
        &self,
        files: WorldFiles,
        task: Arc<Task>,
        report: Arc<Report>,
        stories: Stories,
    ) -> Examination {
        let Assessment { findings, accepted } = self.excerpt.assess(files, &task, &report);
        Examination { files, task, report, findings, accepted, stories, sample: OnceCell::new() }
    }
}
