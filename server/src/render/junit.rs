//! JUnit's XML, which most CI systems show: a suite for each world's tests, and one for the other findings.

use std::io::{self, Write};

use aem_diagnostics::{Diagnostic, Level, Rule};
use aem_engine::report::Verdict;
use aem_ide::{Checked, TestResult};
use itertools::Itertools;

use super::{Location, View, in_full, printable};

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failure,
    /// What was not settled. A system would let a skipped test pass.
    Error,
    /// What the author has accepted.
    Skipped,
}

struct Case<'d> {
    name: String,
    outcome: Outcome,
    evidence: &'d Diagnostic,
}

fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let text = printable(text, true).replace(['\u{fffe}', '\u{ffff}'], "?");
    entities.iter().fold(text, |text, (character, entity)| text.replace(*character, entity))
}

fn outcome_of(finding: &Diagnostic) -> Outcome {
    match finding.level {
        Level::Error => Outcome::Failure,
        _ if finding.is_open_risk() => Outcome::Error,
        _ => Outcome::Skipped,
    }
}

fn is_on(finding: &Diagnostic, test: &TestResult) -> bool {
    finding.span == test.span
        && matches!(finding.rule, Rule::FailedTest | Rule::UnsettledTest | Rule::WrongEnding)
}

impl View<'_> {
    pub(crate) fn junit(&self, out: &mut Vec<u8>, checked: &Checked) -> io::Result<()> {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"aem\">")?;
        for (world, tests) in &checked.tests.iter().chunk_by(|test| test.world) {
            let cases = tests.map(|test| {
                let finding = checked.diagnostics.iter().find(|it| is_on(it, test));
                let outcome = match test.verdict {
                    Verdict::Yes => Outcome::Passed,
                    _ => finding.map_or(Outcome::Skipped, outcome_of),
                };
                Case { name: test.name.clone(), outcome, evidence: &test.evidence }
            });
            self.suite(out, &self.workspace.world_name(world), &cases.collect_vec())?;
        }
        let mut findings = Vec::new();
        for finding in &checked.diagnostics {
            let outcome = outcome_of(finding);
            if outcome != Outcome::Skipped && !checked.tests.iter().any(|test| is_on(finding, test))
            {
                let name =
                    format!("{} {}", finding.rule.code(), self.workspace.fingerprint_of(finding));
                findings.push(Case { name, outcome, evidence: finding });
            }
        }
        if findings.is_empty() {
            // Some systems refuse a file with no case in it.
            writeln!(
                out,
                "  <testsuite name=\"findings\" tests=\"1\" failures=\"0\" errors=\"0\">"
            )?;
            writeln!(
                out,
                "    <testcase classname=\"findings\" name=\"no errors\"/>\n  </testsuite>"
            )?;
        } else {
            self.suite(out, "findings", &findings)?;
        }
        writeln!(out, "</testsuites>")
    }

    fn suite(&self, out: &mut Vec<u8>, name: &str, cases: &[Case<'_>]) -> io::Result<()> {
        let suite = escaped(name);
        let [failures, errors, skipped] = [Outcome::Failure, Outcome::Error, Outcome::Skipped]
            .map(|outcome| cases.iter().filter(|case| case.outcome == outcome).count());
        writeln!(
            out,
            r#"  <testsuite name="{suite}" tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#,
            cases.len()
        )?;
        for Case { name, outcome, evidence } in cases {
            let Location { file, line, .. } = self.locate(evidence.span);
            let [name, file, message, text] =
                [name, &file, &evidence.message, &in_full(evidence)].map(|it| escaped(it));
            writeln!(
                out,
                r#"    <testcase classname="{suite}" name="{name}" file="{file}" line="{line}">"#
            )?;
            let tag = match outcome {
                Outcome::Passed => "system-out",
                Outcome::Failure => "failure",
                Outcome::Error => "error",
                Outcome::Skipped => "skipped",
            };
            let attribute = if *outcome == Outcome::Passed {
                String::new()
            } else {
                format!(r#" message="{message}""#)
            };
            writeln!(out, "      <{tag}{attribute}>{text}</{tag}>\n    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")
    }
}
