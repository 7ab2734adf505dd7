//! What is wrong with a plan.

use aem_diagnostics::wording::{self, code, count, series};
use aem_diagnostics::{Diagnostic, FileId, Level, Rule, Span};
use aem_engine::report::{Adherence, Verdict, WayIn};
use aem_engine::{Outcome, Report, StepFailure, Task};
use aem_semantics::SchemaId;
use aem_semantics::lower::{Domain, PlanStep};

use super::{Replay, replay, resolve, steps_of};
use crate::{Analysis, Workspace, WorldFiles};

/// More steps than this that name nothing say only that the plan is for another world.
const MAX_MISNAMED: usize = 20;

struct PlanChecker<'a> {
    file: FileId,
    steps: &'a [PlanStep],
    domain: &'a Domain,
    task: &'a Task,
    report: &'a Report,
    replay: Replay,
}

impl Workspace {
    pub(crate) fn plan_findings(
        &self,
        file: FileId,
        files: WorldFiles,
        analysis: Option<&Analysis>,
    ) -> Vec<Diagnostic> {
        let plan = self.plan(file);
        let lowered = self.lowered(files);
        let mut found = plan.notes.diagnostics.clone();
        found.retain(|it| !self.source(file).echoes_syntax_error(&self.db, it));
        let Some(world) = &lowered.linked.world else { return found };
        let steps = steps_of(plan, world);
        let misnamed = steps.iter().filter_map(|step| resolve(world, file, step).err());
        found.extend(misnamed.take(MAX_MISNAMED).map(|it| *it));
        if let Some((name, range)) = &plan.ending
            && world.end_named(name).is_none()
        {
            let message = format!("there is no ending `{name}`");
            let near = wording::nearest(name, world.ends().map(|end| world.name_of(end)));
            let unknown = Diagnostic::new(Rule::UnknownName, Span::new(file, *range), message);
            found.push(unknown.did_you_mean(near));
        }
        if !plan.notes.has_fault()
            && let Some((task, report)) = analysis.and_then(Analysis::grounded)
        {
            let checker = PlanChecker {
                file,
                steps,
                domain: lowered.domain,
                task,
                report,
                replay: replay(task, plan),
            };
            let fatal = checker.replay.first_dead_end(task, report);
            found.extend(fatal.map(|(step, way_in)| checker.dead_end(step, way_in)));
            found.extend(checker.stop(fatal.is_some()));
            let ending =
                self.ending_reached(file, task).filter(|(verdict, _)| *verdict != Verdict::Yes);
            if let Some((_, wrong)) = ending {
                found.retain(|it| it.rule != Rule::UnfinishedPlan);
                // A step that fails has a finding of its own, and this would only follow from it.
                if found.iter().all(|it| it.level < Level::Error) {
                    found.push(wrong);
                }
            }
        }
        self.outdated_witness(file, files, analysis, &found).map_or(found, |it| vec![it])
    }

    /// For a plan that says where it ends: whether it does, and a finding that says where it really does.
    pub(crate) fn ending_reached(
        &self,
        file: FileId,
        task: &Task,
    ) -> Option<(Verdict, Diagnostic)> {
        let plan = self.plan(file);
        let (name, range) = plan.ending.as_ref()?;
        let world = &task.source;
        let replay = replay(task, plan);
        let last = replay.states.last()?;
        let reached = task.ends_at(last);
        let steps = count(replay.actions.len(), "step");
        let (verdict, message) = if world.end_named(name).is_some_and(|end| reached.contains(&end))
        {
            (Verdict::Yes, format!("the plan ends in `{name}` after {steps}"))
        } else if replay.is_too_ambiguous
            || task.outgrown(last).is_some()
            || world.network.htn.is_some()
        {
            (Verdict::Unknown, format!("whether the plan ends in `{name}` could not be told"))
        } else if reached.is_empty() {
            (
                Verdict::No,
                format!("the plan should end in `{name}`, but after {steps} the story goes on"),
            )
        } else {
            let ends = series(reached.iter().map(|&end| code(world.name_of(end))), "and");
            (Verdict::No, format!("the plan should end in `{name}`, but ends in {ends}"))
        };
        let rule =
            if verdict == Verdict::Unknown { Rule::UnsettledTest } else { Rule::WrongEnding };
        Some((verdict, Diagnostic::new(rule, Span::new(file, *range), message)))
    }
}

impl PlanChecker<'_> {
    fn at(&self, rule: Rule, step: usize, message: impl Into<String>) -> Diagnostic {
        let range = self.steps.get(step).map(|it| it.range).unwrap_or_default();
        Diagnostic::new(rule, Span::new(self.file, range), message)
    }

    fn action(&self, schema: SchemaId) -> Span {
        Span::new(self.domain.file, self.domain.actions[schema].name)
    }

    fn dead_end(&self, step: usize, way_in: &WayIn) -> Diagnostic {
        let proviso = if way_in.missing_motive.is_some() {
            " by characters who act on their intentions"
        } else {
            ""
        };
        let message = format!("after step {} the story cannot be won{proviso}", step + 1);
        let diagnostic = self.at(Rule::DeadEndStep, step, message);
        let diagnostic =
            diagnostic.label(self.action(way_in.schema), "this action can lead into that dead-end");
        if self.report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in) {
            return diagnostic;
        }
        diagnostic.note("Not all of this world's dead-ends are known, so it may have been lost at an earlier step.")
    }

    /// Why the replay stopped where it did, unless that is where both the plan and the story end.
    fn stop(&self, is_lost: bool) -> Option<Diagnostic> {
        let taken = self.replay.actions.len();
        let moves = self.task.name_path(&self.replay.actions);
        let state = &self.replay.states[taken];
        let last = taken.saturating_sub(1);
        let adherence = self.report.network.plans.iter().find(|it| it.0 == moves).map(|it| it.1);
        if let Some(Adherence::StraysAt(step)) = adherence {
            let message =
                format!("step {} fails: no method of the `:htn` leads to it here", step + 1);
            return Some(self.at(Rule::FailedStep, step, message));
        }
        if let Some((schema, failure)) = &self.replay.failure {
            return Some(self.failure(taken, *schema, failure));
        }
        if self.replay.is_too_ambiguous {
            let message =
                "the steps so far could mean too many things, so the plan is replayed no further";
            return Some(
                self.at(Rule::Incomplete, taken, message)
                    .note("Give each action a name of its own."),
            );
        }
        if let Some(fluent) = self.task.outgrown(state) {
            let message = format!(
                "step {taken} takes `{fluent}` past the values that aem follows, so the plan is replayed no further"
            );
            return Some(self.at(Rule::Incomplete, last, message));
        }
        let is_over = self.task.outcome(state) != Outcome::Ongoing;
        let has_more = taken < self.steps.len();
        if is_over && has_more {
            return Some(self.at(
                Rule::UnfinishedPlan,
                taken,
                "the story has ended before this step",
            ));
        }
        if is_over || has_more || is_lost {
            return None;
        }
        let world = &self.task.source;
        let mut goal = world.goal.iter().flatten().chain(world.network.goal());
        let reason = match goal.find(|it| self.task.truth_in(state, it) != Some(true)) {
            _ if adherence == Some(Adherence::Partial) => {
                ": the tasks of the `:htn` are not done".to_owned()
            }
            Some(part) if self.task.truth_in(state, part) == Some(false) => {
                format!(": `{}` does not hold", self.task.culprit(state, part).as_written())
            }
            _ if !world.formalism().wins_by_state() => return None,
            _ => String::new(),
        };
        Some(self.at(
            Rule::UnfinishedPlan,
            last,
            format!("the plan stops before the story ends{reason}"),
        ))
    }

    fn failure(&self, step: usize, schema: SchemaId, failure: &StepFailure) -> Diagnostic {
        let failed = self.at(Rule::FailedStep, step, format!("step {} fails: {failure}", step + 1));
        match failure {
            StepFailure::Precondition { part, .. } => {
                let range = self.domain.actions[schema].precondition[*part];
                failed.label(Span::new(self.domain.file, range), "this precondition")
            }
            StepFailure::Unmotivated(_) => {
                let depth = self.task.source.intention_depth;
                let message = format!(
                    "step {} is possible, but {failure} within intention depth {depth}",
                    step + 1
                );
                self.at(Rule::Unmotivated, step, message)
            }
            _ => failed.label(self.action(schema), "in this action"),
        }
    }
}
