//! The search for repairs: a few for one finding, or a set for all of them.
//!
//! A set grows by one repair at a time, each tried with those before it in place. Where a trial is only a short
//! hunt, a whole check follows the last. If that finds what some repair should have been refused for, that one
//! is taken out, those after it are tried again without it, and the set grows anew.

use std::collections::BTreeMap;
use std::sync::Arc;

use aem_diagnostics::{Diagnostic, FileId};
use aem_engine::{Cancel, Move, Report};
use aem_ide::Excerpt;
use itertools::Itertools;

use crate::examination::{Fall, Signs};
use crate::propose::{Proposal, Proposer};
use crate::verify::{self, Verifier};
use crate::workshop::{Draft, Hunt, Workshop};
use crate::{Fault, Repair};

/// How many repairs are worth choosing from.
pub const MAX_ALTERNATIVES: usize = 3;
/// How many proposals are tried for one finding.
const MAX_TRIALS: usize = 12;
/// A set is for an author to read.
const MAX_REPAIRS: usize = 24;
/// How often a set is grown.
const MAX_ROUNDS: usize = 3;
/// The budgets, in checks of the world: for a set, for confirming it, and for the repairs of one finding.
const FOR_A_SET: f64 = 10.0;
const FOR_CONFIRMING: f64 = 2.0;
const FOR_A_FINDING: f64 = 3.0;

pub struct Repairer {
    workshop: Workshop,
    original: Draft,
    steps: Vec<Step>,
}

struct Step {
    fault: Fault,
    proposal: Proposal,
    repair: Repair,
    /// With this repair, and those before it.
    draft: Draft,
}

/// Repairs that work together.
pub struct Mended {
    pub repairs: Vec<(Fault, Repair)>,
    /// The files with all of them made.
    pub texts: BTreeMap<FileId, String>,
    /// What a check of those finds.
    pub findings: Vec<Diagnostic>,
    /// The goal, the endings and the walkthroughs that were played through in them, in words.
    pub still_working: Vec<String>,
    /// Those of the findings that no repair was found for.
    pub unmended: Vec<Fault>,
    /// Whether the author has allowed some dead-end.
    pub has_allowed_dead_ends: bool,
    /// Whether a finding may be unmended for want of budget.
    pub is_cut_short: bool,
}

impl Repairer {
    /// For the excerpt's first world, with its final `report` if there is one. `None` where it cannot be analysed.
    pub fn new(excerpt: Excerpt, report: Option<Arc<Report>>, cancel: Cancel) -> Option<Self> {
        let mut workshop = Workshop::new(excerpt, cancel);
        workshop.budget.top_up(FOR_A_FINDING);
        let original = workshop.first_draft(report)?;
        Some(Self { workshop, original, steps: Vec::new() })
    }

    /// What a check of the world finds.
    pub fn findings(&self) -> &[Diagnostic] {
        &self.latest().world.findings
    }

    pub fn faults(&self) -> Vec<Fault> {
        Fault::all(&self.latest().world)
    }

    /// At most so many, each of another kind and verified by itself. The one that takes least comes first.
    pub fn alternatives(&mut self, fault: &Fault, most: usize) -> Vec<Repair> {
        self.workshop.budget.top_up(FOR_A_FINDING);
        self.search(fault, most).into_iter().map(|step| step.repair).collect()
    }

    /// Calls `on_start` with each fault that it turns to.
    pub fn mend(mut self, on_start: &dyn Fn(&Fault)) -> Mended {
        let mut failures = Vec::new();
        let mut confirmed = 0;
        let mut is_cut_short = false;
        self.workshop.budget.top_up(FOR_A_SET);
        for round in 0.. {
            if !is_cut_short {
                is_cut_short = round == MAX_ROUNDS || !self.grow(&mut failures, on_start);
            }
            if self.steps.len() == confirmed {
                break;
            }
            self.workshop.budget.top_up(FOR_CONFIRMING);
            confirmed = if self.confirm() { self.steps.len() } else { 0 };
        }
        let unmended = self.faults();
        let (repairs, drafts): (Vec<_>, Vec<_>) =
            self.steps.into_iter().map(|it| ((it.fault, it.repair), it.draft)).unzip();
        let Draft { texts, world } = drafts.into_iter().next_back().unwrap_or(self.original);
        let still_working = world.stories.describe();
        let has_allowed_dead_ends = world.accepted.iter().any(|it| it.cause.is_some());
        let findings = world.findings;
        Mended {
            repairs,
            texts,
            findings,
            still_working,
            unmended,
            has_allowed_dead_ends,
            is_cut_short,
        }
    }

    fn latest(&self) -> &Draft {
        self.steps.last().map_or(&self.original, |step| &step.draft)
    }

    /// A fault that had no repair may have one after others, so the `failures` are tried once more at the end.
    /// Says whether it got that far.
    fn grow(&mut self, failures: &mut Vec<(Fault, usize)>, on_start: &dyn Fn(&Fault)) -> bool {
        while self.steps.len() < MAX_REPAIRS && self.workshop.budget.spend(0).is_ok() {
            let failed_at = |fault: &Fault| {
                failures
                    .iter()
                    .filter(|(it, _)| it.recurs_as(fault))
                    .map(|(_, at)| *at)
                    .collect_vec()
            };
            let open = self.faults().into_iter().map(|fault| (failed_at(&fault), fault));
            let open =
                open.filter(|(tries, _)| tries.len() < 2 && !tries.contains(&self.steps.len()));
            let Some((_, fault)) = open.min_by_key(|(tries, _)| tries.len()) else { return true };
            on_start(&fault);
            match self.search(&fault, 1).pop() {
                Some(step) => self.steps.push(step),
                None => failures.push((fault, self.steps.len())),
            }
        }
        false
    }

    /// Checks the last draft in full, and says whether every step stands. Those that do not are taken back.
    fn confirm(&mut self) -> bool {
        let Some(last) = self.steps.last().filter(|it| !it.draft.world.is_solved()) else {
            return true;
        };
        let Some(world) = self.workshop.check_in_full(&last.draft) else {
            self.steps.clear();
            return false;
        };
        let known = Signs::of(&world.task, &last.draft.world.report.ways_in);
        let mut unforeseen = world.report.ways_in.iter().map(|it| it.witness.clone()).collect_vec();
        unforeseen.retain(|witness| {
            let fall = Fall::of(&world.task, witness);
            !fall.is_some_and(|fall| known.iter().any(|it| it.fit(fall.action, &fall.after)))
        });
        for witness in unforeseen {
            if let Some(step) = (0..self.steps.len()).find(|&step| self.refutes(&witness, step)) {
                self.workshop.suspects.push(witness);
                self.take_out(step);
                return false;
            }
        }
        if let Some(last) = self.steps.last_mut() {
            last.draft.world = world;
        }
        true
    }

    /// Keeps those after it that still work. They have had their trials, so a glance will do.
    fn take_out(&mut self, step: usize) {
        let taken = self.steps.split_off(step);
        for (earlier, Step { fault, proposal, .. }) in taken.iter().tuple_windows() {
            let Some(fault) = self.faults().into_iter().find(|it| fault.recurs_as(it)) else {
                continue;
            };
            let draft = self.steps.last().map_or(&self.original, |step| &step.draft);
            let Some(proposal) =
                proposal.renumbered(&earlier.draft.world.task.source, &draft.world.task.source)
            else {
                continue;
            };
            self.workshop.budget.top_up(1.0);
            if let Ok((repair, draft)) =
                self.workshop.try_out(draft, &fault.cause, &proposal, Hunt::Glance)
            {
                self.steps.push(Step { fault, proposal, repair, draft });
            }
        }
    }

    /// Whether a step would have failed its trial, had that come upon these moves.
    fn refutes(&mut self, witness: &[Move], step: usize) -> bool {
        let Step { fault, draft, .. } = &self.steps[step];
        let before = self.steps[..step].last().map_or(&self.original, |it| &it.draft);
        if before.world.report.solution.is_unwinnable() {
            return false;
        }
        let verifier = Verifier { before: &before.world, cause: &fault.cause };
        let task = &draft.world.task;
        let budget = &mut self.workshop.budget;
        let plans = draft.world.stories.winning(task);
        let found = verify::dead_ends_along(task, &plans, vec![witness.to_vec()], budget);
        found.iter().any(|way_in| verifier.judge(task, way_in, budget).is_err())
    }

    fn search(&mut self, fault: &Fault, most: usize) -> Vec<Step> {
        let draft = self.steps.last().map_or(&self.original, |step| &step.draft);
        let mut proposer = Proposer::new(&mut self.workshop, draft, fault);
        let mut found = Vec::new();
        let mut last_resort = None;
        for _ in 0..MAX_TRIALS {
            let Some(proposal) = proposer.next().filter(|_| found.len() < most) else { break };
            match self.workshop.try_out(draft, &fault.cause, &proposal, Hunt::Trial) {
                Ok((repair, draft)) => {
                    let step = Step { fault: fault.clone(), proposal, repair, draft };
                    if step.repair.lost_actions.is_empty() {
                        proposer.settle(step.proposal.kind);
                        found.push(step);
                    } else {
                        last_resort.get_or_insert(step);
                    }
                }
                Err(flaw) => proposer.learn_from(&proposal, flaw, &mut self.workshop.budget),
            }
        }
        if found.is_empty() {
            found.extend(last_resort);
        }
        found
    }
}
