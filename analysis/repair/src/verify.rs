//! Whether an edited world is the better for it.
//!
//! Each move that leads into a dead-end there must be one that an old finding describes, and not the finding
//! that was to be mended. That is proved where the edited world has no dead-end, or its live states can all
//! be listed. Otherwise only the ways in that its analysis found can be looked at.

use aem_diagnostics::{Category, Diagnostic, Rule};
use aem_engine::report::{DeadEnds, Verdict, WayIn};
use aem_engine::{ActionId, Budget, Evidence, Move, Report, Task};
use aem_semantics::Name;
use itertools::Itertools;

use crate::Assurance;
use crate::examination::{Examination, Fall, Signs};
use crate::sample::Judge;

/// The findings that are judged by other means than their number.
const JUDGED_APART: [Rule; 13] = [
    Rule::Softlock,
    Rule::DeadEnd,
    Rule::Unmotivated,
    Rule::Trap,
    Rule::Incomplete,
    Rule::UnreachableAction,
    Rule::UnmotivatedAction,
    Rule::UnusedSuppression,
    Rule::UnsettledTest,
    Rule::FailedStep,
    Rule::DeadEndStep,
    Rule::UnfinishedPlan,
    Rule::OutdatedWitness,
];

/// Why a proposal is no repair.
pub(crate) enum Flaw {
    /// This still has the cause.
    Remains(Box<WayIn>),
    /// These lead into a dead-end that was none before.
    Opens(Vec<Move>),
    /// The goal, an ending, a test or a walkthrough no longer works.
    BreaksAStory,
    HarmsAnotherWorld,
    /// Such as a slip, or a plot point that is now out of reach.
    BringsAFinding,
    /// It could not be written, or not be checked within the budget.
    Unverified,
}

pub(crate) struct Verifier<'a> {
    pub(crate) before: &'a Examination,
    /// The ways in that must be gone.
    pub(crate) cause: &'a [WayIn],
}

impl Verifier<'_> {
    /// The quick part, for a world that only a hunt can check: tries the old witnesses and some `suspects`
    /// in the edited `task`. Gives what is found, which the hunt might miss.
    pub(crate) fn recheck(
        &self,
        task: &Task,
        plans: &[Vec<Move>],
        suspects: &[Vec<Move>],
        budget: &mut Budget,
    ) -> Result<Vec<WayIn>, Flaw> {
        let own = self.cause.iter().map(|way_in| way_in.witness.clone());
        let mut found =
            dead_ends_along(task, plans, own.chain(suspects.to_vec()).collect(), budget);
        for way_in in &found {
            self.judge(task, way_in, budget)?;
        }
        let others = self.others().map(|way_in| way_in.witness.clone()).collect();
        found.extend(dead_ends_along(task, plans, others, budget));
        Ok(found)
    }

    pub(crate) fn verify(
        &self,
        after: &Examination,
        budget: &mut Budget,
    ) -> Result<Assurance, Flaw> {
        let tests = self.before.report.tests.iter().zip(&after.report.tests);
        let mut passed = tests.filter(|(old, _)| old.verdict == Verdict::Yes);
        if passed.any(|(old, new)| old.vacuity.is_none() && new.verdict != Verdict::Yes) {
            return Err(Flaw::BreaksAStory);
        }
        // A counter that has lost its bound was one that kept count of something.
        if after.task.rules.limits.len() > self.before.task.rules.limits.len() {
            return Err(Flaw::BringsAFinding);
        }
        if self.before.report.solution.is_unwinnable() {
            // Every state was a dead-end, so none is new. `unreachable-goal` hid what else a search finds.
            self.count_findings(after, |rule| rule.category() != Category::Play)?;
            return Ok(Assurance::Proved);
        }
        self.count_findings(after, |_| true)?;
        for way_in in &after.report.ways_in {
            self.judge(&after.task, way_in, budget)?;
        }
        let is_proved = after.report.dead_ends == DeadEnds::None
            || (self.before.is_solved()
                && after.is_solved()
                && self.judge_every_move(after, budget)?);
        Ok(Assurance::proved_if(is_proved && after.stories.missed.is_empty()))
    }

    /// For a way into a dead-end of the edited `task`.
    pub(crate) fn judge(
        &self,
        task: &Task,
        way_in: &WayIn,
        budget: &mut Budget,
    ) -> Result<(), Flaw> {
        let Fall { action, after, .. } = Fall::of(task, &way_in.witness).ok_or(Flaw::Unverified)?;
        let fits = |signs: Vec<Signs<'_>>| signs.iter().any(|it| it.fit(action, &after));
        let remains = || Err(Flaw::Remains(way_in.clone().into()));
        if fits(Signs::of(task, self.cause)) {
            return remains();
        }
        if fits(Signs::of(task, self.others())) {
            return Ok(());
        }
        // A hunter's formula covers only part of its cause.
        if self.cause.iter().any(|it| it.shares_a_cause_with(way_in)) {
            return remains();
        }
        if !self.before.is_solved() && self.was_missed(way_in, budget) {
            return Ok(());
        }
        Err(Flaw::Opens(way_in.witness.clone()))
    }

    /// Says whether the sample had every live state.
    fn judge_every_move(&self, after: &Examination, budget: &mut Budget) -> Result<bool, Flaw> {
        let task = &*after.task;
        let own = Signs::of(task, self.cause);
        let others = Signs::of(task, self.others());
        let is_old = |action: ActionId, state: &[u64]| {
            let fits = |signs: &Signs<'_>| signs.fit(action, state);
            others.iter().any(fits) && !own.iter().any(fits)
        };
        let mut judge = Judge::new(after);
        let sample = after.sample(budget);
        for state in &sample.states {
            for (action, next) in task.moves(state) {
                if judge.is_dead_end(&next, budget) && !is_old(action, &next) {
                    return Err(Flaw::BringsAFinding);
                }
            }
        }
        Ok(sample.is_whole)
    }

    fn others(&self) -> impl Iterator<Item = &WayIn> {
        self.before.report.ways_in.iter().filter(|way_in| !self.cause.contains(way_in))
    }

    /// Whether the same moves led into a dead-end before the edit, though the hunt did not come upon them.
    fn was_missed(&self, way_in: &WayIn, budget: &mut Budget) -> bool {
        let task = &*self.before.task;
        let plans = self.before.stories.winning(task);
        !dead_ends_along(task, &plans, vec![way_in.witness.clone()], budget).is_empty()
    }

    fn count_findings(&self, after: &Examination, counts: fn(Rule) -> bool) -> Result<(), Flaw> {
        let by_rule = |findings: &[Diagnostic]| findings.iter().counts_by(|it| it.rule);
        let before = by_rule(&self.before.findings);
        for (rule, count) in by_rule(&after.findings) {
            if counts(rule)
                && !JUDGED_APART.contains(&rule)
                && count > *before.get(&rule).unwrap_or(&0)
            {
                return Err(Flaw::BringsAFinding);
            }
        }
        Ok(())
    }
}

/// The ways in that are proved along some paths.
pub(crate) fn dead_ends_along(
    task: &Task,
    plans: &[Vec<Move>],
    paths: Vec<Vec<Move>>,
    budget: &mut Budget,
) -> Vec<WayIn> {
    let mut found = Vec::new();
    let evidence = Evidence::new(plans.first().cloned().unwrap_or_default(), paths);
    let mut keep = |report: &Report| found.clone_from(&report.ways_in);
    evidence.recheck(task, plans, budget, &mut keep);
    found
}

/// The actions that could run `before`, as far as is known, and are proved not to `after`.
pub(crate) fn lost_actions(before: &Examination, after: &Examination) -> Vec<Name> {
    let idle = |world: &Examination| {
        let unreachable = world.report.unreachable_actions.iter().map(|(schema, _)| schema);
        let schemas = unreachable.chain(&world.report.motives.idle_actions);
        schemas.map(|&schema| world.task.source.actions[schema].name.clone()).collect_vec()
    };
    if before.report.solution.is_unwinnable() {
        return Vec::new();
    }
    let known = idle(before);
    idle(after).into_iter().filter(|name| !known.contains(name)).collect()
}
