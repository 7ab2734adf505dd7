//! `--format json`.

use aem_diagnostics::Diagnostic;
use aem_ide::{Checked, Entry, TestResult, WorldSummary};
use serde::Serialize;

use super::{Location, View};

#[derive(Serialize)]
struct Output<'a> {
    worlds: Vec<World<'a>>,
    diagnostics: Vec<Finding<'a>>,
    baseline: Option<Baseline<'a>>,
}

#[derive(Serialize)]
struct Baseline<'a> {
    known: Vec<Finding<'a>>,
    mended: &'a [Entry],
    not_found: &'a [Entry],
}

#[derive(Serialize)]
struct World<'a> {
    name: &'a str,
    domain: String,
    problem: Option<String>,
    story: Option<String>,
    players: Vec<&'a str>,
    goal: &'static str,
    dead_ends: &'static str,
    plan: Option<Vec<String>>,
    endings: Vec<Ending<'a>>,
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Ending<'a> {
    name: &'a str,
    verdict: &'static str,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    #[serde(flatten)]
    answer: Answer<'a>,
}

#[derive(Serialize)]
pub(crate) struct Answer<'a> {
    claim: &'a str,
    answer: &'static str,
    message: &'a str,
    notes: &'a [String],
    witness: Option<Vec<&'a str>>,
}

impl<'a> Answer<'a> {
    pub(crate) fn to(test: &'a TestResult) -> Self {
        Self {
            claim: &test.claim,
            answer: test.verdict.name(),
            message: &test.evidence.message,
            notes: &test.evidence.notes,
            witness: steps(&test.evidence),
        }
    }
}

fn steps(diagnostic: &Diagnostic) -> Option<Vec<&str>> {
    Some(diagnostic.witness.as_ref()?.steps.iter().map(|step| step.text.as_str()).collect())
}

#[derive(Serialize)]
struct Finding<'a> {
    code: &'static str,
    level: &'static str,
    #[serde(flatten)]
    location: Location,
    message: &'a str,
    why: &'a [String],
    notes: &'a [String],
    related: Vec<Related<'a>>,
    fixes: Vec<Fix<'a>>,
    /// The problem that the witness starts from.
    problem: Option<String>,
    witness: Option<Vec<&'a str>>,
    formula: Option<&'a str>,
    fingerprint: String,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    location: Location,
    message: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
}

impl View<'_> {
    pub(crate) fn json(&self, checked: &Checked) -> impl Serialize {
        Output {
            worlds: checked.worlds.iter().map(|world| self.world(world, &checked.tests)).collect(),
            diagnostics: checked.diagnostics.iter().map(|it| self.finding(it)).collect(),
            baseline: checked.baseline.as_ref().map(|baseline| Baseline {
                known: baseline.known.iter().map(|it| self.finding(it)).collect(),
                mended: &baseline.mended,
                not_found: &baseline.not_found,
            }),
        }
    }

    fn world<'w>(&self, world: &'w WorldSummary, tests: &'w [TestResult]) -> World<'w> {
        let tests = tests.iter().filter(|test| test.world == world.files);
        World {
            name: &world.name,
            domain: self.path(world.files.domain),
            problem: world.files.problem.map(|file| self.path(file)),
            story: world.files.story.map(|file| self.path(file)),
            players: world.cast.players.iter().map(|name| name.as_str()).collect(),
            goal: world.goal.name(),
            dead_ends: world.dead_ends.name(),
            plan: world.goal.plan().map(|plan| plan.iter().map(ToString::to_string).collect()),
            endings: world
                .endings
                .iter()
                .map(|(name, fate)| Ending { name, verdict: fate.verdict() })
                .collect(),
            tests: tests.map(|test| Test { name: &test.name, answer: Answer::to(test) }).collect(),
        }
    }

    fn finding<'d>(&self, diagnostic: &'d Diagnostic) -> Finding<'d> {
        let Diagnostic { fixes, witness, .. } = diagnostic;
        Finding {
            code: diagnostic.rule.code(),
            level: diagnostic.level.name(),
            location: self.locate(diagnostic.span),
            message: &diagnostic.message,
            why: &diagnostic.why,
            notes: &diagnostic.notes,
            related: diagnostic
                .related()
                .map(|it| Related { location: self.locate(it.span), message: &it.text })
                .collect(),
            fixes: fixes.iter().map(|fix| Fix { title: &fix.title, safe: fix.is_safe }).collect(),
            problem: witness.as_ref().map(|witness| self.path(witness.problem)),
            witness: steps(diagnostic),
            formula: diagnostic.formula.as_deref(),
            fingerprint: self.workspace.fingerprint_of(diagnostic),
        }
    }
}
