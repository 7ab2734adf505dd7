//! A witness that no longer shows its finding. Mending a bug breaks its witness, which is no error.
//!
//! An edit can also break a witness and leave the bug, so "mended" is said only on evidence.

use aem_diagnostics::{Change, Diagnostic, FileId, Fix, Level, Rule, Span};
use aem_engine::report::Liveness;
use aem_engine::{Report, Task};
use aem_semantics::lower::{PlanSource, PlanStep};
use itertools::Itertools;

use super::replay;
use super::witness_file::Shown;
use crate::findings::Findings;
use crate::move_pattern::MovePattern;
use crate::{Analysis, Workspace, WorldFiles};

const DEAD_ENDS: [Rule; 2] = [Rule::Softlock, Rule::DeadEnd];

enum Standing {
    /// It shows its finding still, for all that is known.
    Current,
    Mended,
    /// It replays and enters no known dead-end, in a world that is not settled.
    NoLongerFound,
    /// A step fails, and the finding may be there by another way.
    Broken,
}

/// A witness, in the world as it is now.
struct Review<'a> {
    plan: &'a PlanSource,
    last: &'a PlanStep,
    is_broken: bool,
    task: &'a Task,
    report: &'a Report,
    /// The world's, before any is silenced.
    findings: Vec<Diagnostic>,
}

impl Workspace {
    /// What stands in place of all that was `found` in a plan, if it is such a witness.
    pub(super) fn outdated_witness(
        &self,
        file: FileId,
        world: WorldFiles,
        analysis: Option<&Analysis>,
        found: &[Diagnostic],
    ) -> Option<Diagnostic> {
        let shown = self.shown_by(file, world)?;
        let plan = self.plan(file);
        let last = plan.steps.last()?;
        let failure = found.iter().find(|it| it.level == Level::Error);
        let is_broken = failure.is_some();

        let mut standing = if is_broken { Standing::Broken } else { Standing::Current };
        if let Shown::Finding(rule) = shown
            && let Some(analysis) = analysis.filter(|it| it.is_final())
            && let Some((task, report)) = analysis.grounded()
            && report.goal.plan().is_some()
        {
            let findings = Findings::new(self, world)?.all(analysis, &|_| false);
            let review = Review { plan, last, is_broken, task, report, findings };
            standing =
                if DEAD_ENDS.contains(&rule) { review.of_dead_end() } else { review.of(rule) };
        }

        let name = shown.name();
        let mut message = match standing {
            Standing::Current => return None,
            Standing::Mended => {
                // The same thing may still be lost by another move, which then has the finding.
                let is_by_a_move = DEAD_ENDS.map(Shown::Finding).contains(&shown);
                let by =
                    if is_by_a_move { format!(" by `{}`", text_of(last)) } else { String::new() };
                format!("the `{name}`{by} is mended, so this witness can be deleted")
            }
            Standing::NoLongerFound => {
                format!("the `{name}` of this witness is no longer found, but is not proved mended")
            }
            Standing::Broken => "this witness is out of date".to_owned(),
        };
        message.extend(failure.map(|it| format!(": {}", it.message)));
        let span = failure.map_or(Span::new(file, last.range), |it| it.span);
        let mut outdated = Diagnostic::new(Rule::OutdatedWitness, span, message);
        if matches!((standing, shown), (Standing::Broken, Shown::Finding(_))) {
            outdated = outdated.note(format!("Its `{name}` may still be there, by another way."));
        }
        let title = "Delete this witness".to_owned();
        outdated.fixes.push(Fix { title, is_safe: false, change: Change::DeleteFile(file) });
        Some(outdated)
    }
}

impl Review<'_> {
    fn of(&self, rule: Rule) -> Standing {
        let steps = self.plan.steps.iter().map(text_of).collect_vec();
        let mut witnesses = self.findings.iter().filter_map(|it| it.witness.as_ref());
        // That of `conflicting-updates` is meant to end in a step that fails.
        if witnesses.any(|it| it.steps.iter().map(|step| &step.text).eq(&steps)) {
            Standing::Current
        } else if self.findings.iter().all(|it| it.rule != rule && !it.is_unsettled) {
            Standing::Mended
        } else if self.is_broken {
            Standing::Broken
        } else {
            Standing::Current
        }
    }

    fn of_dead_end(&self) -> Standing {
        let replay = replay(self.task, self.plan);
        if replay.first_dead_end(self.task, self.report).is_some() {
            return Standing::Current;
        }
        let taken = replay.actions.len();
        if self.is_broken {
            return if self.is_way_in_closed(taken) { Standing::Mended } else { Standing::Broken };
        }
        match self.report.solution.liveness(&replay.states[taken]) {
            // To declare the outcome an ending is one way to mend it.
            Liveness::Live | Liveness::Lost => Standing::Mended,
            Liveness::Unknown => Standing::NoLongerFound,
            Liveness::DeadEnd => Standing::Current,
        }
    }

    /// For the witness of a dead-end, of which only so many steps can be `taken`.
    fn is_way_in_closed(&self, taken: usize) -> bool {
        let fatal = self.last;
        let ways_in = &self.report.ways_in;
        let knows_all = self.report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in);
        if super::resolve(&self.task.world, self.plan.file, fatal).is_err() {
            // The move may only have another name now.
            return knows_all && ways_in.is_empty();
        }
        let is_forbidden = taken + 1 == self.plan.steps.len();
        if !is_forbidden {
            return knows_all && ways_in.iter().all(|it| it.fatal().name != fatal.action.0);
        }
        let fatal = text_of(fatal);
        let mut mistakes = self.findings.iter().filter_map(|it| it.mistake.as_deref());
        !mistakes.any(|it| MovePattern::parse(it).fits(&fatal))
    }
}

fn text_of(step: &PlanStep) -> String {
    let words = std::iter::once(&step.action).chain(&step.arguments);
    format!("({})", words.map(|(name, _)| name).join(" "))
}
