//! The answers to a story's tests, in words.

use aem_diagnostics::wording::{code, count};
use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::Task;
use aem_engine::report::{Answer, Reason, Root, Vacuity, Verdict};
use aem_semantics::Formula;
use aem_semantics::claims::{Assertion, Claim};

use super::Findings;

impl Findings<'_> {
    /// For each test that does not pass, or that tests nothing.
    pub(super) fn tests(&self, task: Option<&Task>, answers: &[Answer]) -> Vec<Diagnostic> {
        let tests = self.lowered.story.iter().flat_map(|story| &story.tests);
        let mut found = Vec::new();
        for (index, (test, answer)) in tests.zip(answers).enumerate() {
            let outcome = match answer.verdict {
                Verdict::Yes if answer.vacuity.is_some() => "passes only by default",
                Verdict::Yes => continue,
                Verdict::No => "fails",
                Verdict::Unknown => "is not settled",
            };
            let Some(mut diagnostic) = self.answer(task, index, answer) else { continue };
            diagnostic.message =
                format!("the test `{}` {outcome}: {}", test.name, diagnostic.message);
            if answer.verdict == Verdict::Yes {
                diagnostic =
                    Diagnostic::new(Rule::VacuousTest, diagnostic.span, diagnostic.message);
            }
            // It is the same failure, whatever shows it.
            diagnostic.stake = Some(test.claim.to_string());
            found.push(diagnostic);
        }
        found
    }

    /// What shows the answer to be so, as a finding on the test, even where that passes.
    pub(crate) fn answer(
        &self,
        task: Option<&Task>,
        index: usize,
        answer: &Answer,
    ) -> Option<Diagnostic> {
        let story = self.lowered.story?;
        let test = story.tests.get(index)?;
        let span = Span::new(story.file, test.name_range);
        let Some(task) = task.filter(|_| answer.verdict != Verdict::Unknown) else {
            let message = "neither a play nor a proof was found within the budget";
            return Some(
                Diagnostic::new(Rule::UnsettledTest, span, message).note(self.more_effort()),
            );
        };
        let mut diagnostic =
            Diagnostic::new(Rule::FailedTest, span, statement(&test.claim, answer));
        if let Some(reason) = answer.reason.as_ref().filter(|it| says_something(it)) {
            let condition = self.world.tests[index].conditions().next()?;
            let lead = diagnostic.message;
            diagnostic =
                self.out_of_reach(Rule::FailedTest, &lead, (span, condition), task, reason);
            let echo = format!(": {} never holds,", code(condition));
            diagnostic.message = diagnostic.message.replacen(&echo, ",", 1);
        }
        if let Some(step) = &answer.dependant {
            let needed = match &test.claim.assertion {
                Assertion::Before(it, _) | Assertion::Needed(it) => it,
                _ => test.claim.avoided.as_ref()?,
            };
            diagnostic = diagnostic.note(format!("For example, `{step}` needs `{needed}`."));
        }
        diagnostic.witness = answer.witness.as_ref().map(|moves| self.witness(moves));
        Some(diagnostic)
    }
}

fn says_something(reason: &Reason) -> bool {
    reason.wanted.is_some() || reason.root != Root::Never
}

fn statement(claim: &Claim, answer: &Answer) -> String {
    if let (Some(Vacuity::AvoidedAtTheStart), Some(avoided)) = (answer.vacuity, &claim.avoided) {
        return format!("no play counts, since `{avoided}` holds at the start");
    }
    let such = claim.avoided.as_ref().map(|it| format!(" that avoids `{it}`")).unwrap_or_default();
    let no_way_to = |it: &Formula| format!("no play{such} reaches `{it}`");
    let moves = answer.witness.as_ref().map(|moves| count(moves.len(), "move"));
    match (&claim.assertion, moves) {
        (Assertion::Possible(it) | Assertion::Never(it), None) => no_way_to(it),
        (Assertion::Possible(it) | Assertion::Never(it), Some(moves)) => {
            format!("a play{such} reaches `{it}` in {moves}")
        }
        (Assertion::Before(_, later), None) if answer.vacuity.is_some() => {
            format!("{} at all", no_way_to(later))
        }
        (Assertion::Before(earlier, later), None) => {
            format!("{} before `{earlier}`", no_way_to(later))
        }
        (Assertion::Before(earlier, later), Some(moves)) => {
            format!("a play{such} reaches `{later}` in {moves}, before `{earlier}` has held")
        }
        (Assertion::Needed(_), None) if answer.vacuity.is_some() => {
            format!("no play{such} wins at all")
        }
        (Assertion::Needed(it), None) => format!("no play{such} wins without `{it}`"),
        (Assertion::Needed(it), Some(moves)) => {
            format!("a play{such} wins in {moves} without `{it}`")
        }
        (Assertion::Recoverable(it), None) => {
            format!("wherever a play{such} goes on, `{it}` can still be reached")
        }
        (Assertion::Recoverable(it), Some(moves)) => match answer.witness.iter().flatten().last() {
            Some(last) => format!(
                "after a play{such} of {moves}, of which the last is {}, `{it}` is out of reach",
                code(last)
            ),
            None => no_way_to(it),
        },
    }
}
