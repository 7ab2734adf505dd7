//! `--format json`.

use aem_diagnostics::Diagnostic;
use aem_ide::{Checked, WorldSummary};
use serde::Serialize;

use super::{Location, View};

#[derive(Serialize)]
struct Output<'a> {
    worlds: Vec<World<'a>>,
    diagnostics: Vec<Finding<'a>>,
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
            worlds: checked.worlds.iter().map(|world| self.world(world)).collect(),
            diagnostics: checked.diagnostics.iter().map(|it| self.finding(it)).collect(),
        }
    }

    fn world<'w>(&self, world: &'w WorldSummary) -> World<'w> {
        World {
            name: &world.name,
            domain: self.path(world.files.domain),
            problem: world.files.problem.map(|file| self.path(file)),
            story: world.files.story.map(|file| self.path(file)),
            players: world.cast.players.iter().map(|name| name.as_str()).collect(),
            goal: world.goal.name(),
            dead_ends: world.dead_ends.name(),
            plan: world.goal.plan().map(|plan| plan.iter().map(ToString::to_string).collect()),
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
            witness: witness
                .as_ref()
                .map(|it| it.steps.iter().map(|step| step.text.as_str()).collect()),
            formula: diagnostic.formula.as_deref(),
        }
    }
}
