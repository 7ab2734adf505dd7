//! The engine's report, put into words and onto today's spans.

mod dead_ends;
mod endings;
mod incomplete;
mod loss;
mod merge;
mod motives;
mod naming;
mod network;
mod numbers;
mod plot;
pub(crate) mod prose;
mod tests;
mod traps;
mod unreachable;

use aem_diagnostics::{Diagnostic, Rule, Span, Step, Walk, Witness};
use aem_engine::report::{Answer, Goal};
use aem_engine::{Move, Report, Task};
use aem_semantics::lower::Problem;
use aem_semantics::{SchemaId, Term, World};

pub(crate) use self::merge::merge_causes;
use crate::workspace::Lowered;
use crate::{Analysis, Workspace, WorldFiles};

pub(crate) struct Findings<'a> {
    lowered: Lowered<'a>,
    problem: &'a Problem,
    world: &'a World,
    effort: f64,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(workspace: &'a Workspace, files: WorldFiles) -> Option<Self> {
        let lowered = workspace.lowered(files);
        let effort = workspace.settings(files).effort;
        Some(Self {
            lowered,
            problem: lowered.problem?,
            world: lowered.linked.world.as_deref()?,
            effort,
        })
    }

    /// `is_blamed` says which of the unreachable actions to report.
    pub(crate) fn all(
        &self,
        analysis: &Analysis,
        is_blamed: &dyn Fn(SchemaId) -> bool,
    ) -> Vec<Diagnostic> {
        let (task, report) = match analysis {
            Analysis::Grounded { task, report, .. } => (task, report),
            Analysis::TooLarge(too_large) => {
                let unknown = vec![Answer::default(); self.world.tests.len()];
                return [vec![self.too_large(too_large)], self.tests(None, &unknown)].concat();
            }
            Analysis::Crashed(message) => {
                let message = format!("aem failed while checking {}: {message}", self.name());
                return vec![Diagnostic::new(Rule::InternalError, self.title(), message)];
            }
        };
        let mut found = self.verdicts(task, report, is_blamed);
        found.extend(self.tests(Some(task), &report.tests));
        found.extend(self.numbers(task, report));
        found
    }

    fn verdicts(
        &self,
        task: &Task,
        report: &Report,
        is_blamed: &dyn Fn(SchemaId) -> bool,
    ) -> Vec<Diagnostic> {
        match &report.goal {
            _ if self.problem.htn.is_some() => return self.network(report),
            Goal::Unreachable(reason) => return vec![self.unreachable_goal(task, reason)],
            Goal::Reachable(plan) if plan.is_empty() => {
                let message = format!("{} is won before the first move", self.name());
                return vec![Diagnostic::new(Rule::GoalAlreadyTrue, self.goal(), message)];
            }
            _ => {}
        }
        let mut found = self.dead_ends(task, report);
        found.extend(self.endings(task, report));
        found.extend(self.motives(&report.motives, is_blamed));
        found.extend(self.plot(&report.plot));
        found.extend(self.network(report));
        found.extend(self.traps(&report.points_of_no_return));
        let unreachable =
            report.unreachable_actions.iter().filter(|(schema, _)| is_blamed(*schema));
        found.extend(
            unreachable.filter_map(|(schema, reason)| self.unreachable_action(*schema, reason)),
        );
        if let Some(shortfall) = &report.shortfall
            && self.leaves_a_question(report, shortfall)
        {
            found.push(self.incomplete(report, shortfall));
        }
        found
    }

    fn has_manager(&self) -> bool {
        self.lowered.story.is_none_or(|story| story.has_manager)
    }

    fn name(&self) -> String {
        format!("`{}`", self.problem.name.as_deref().unwrap_or_default())
    }

    fn title(&self) -> Span {
        Span::new(self.problem.file, self.problem.title)
    }

    fn goal(&self) -> Span {
        self.problem
            .goal
            .as_ref()
            .map_or(self.title(), |it| Span::new(self.problem.file, it.keyword))
    }

    fn action(&self, schema: SchemaId) -> Span {
        Span::new(self.lowered.domain.file, self.lowered.domain.actions[schema].name)
    }

    fn precondition(&self, schema: SchemaId, part: usize) -> Span {
        Span::new(self.lowered.domain.file, self.lowered.domain.actions[schema].precondition[part])
    }

    pub(crate) fn witness(&self, moves: &[Move]) -> Witness {
        let step = |it: &Move| Step {
            text: it.to_string(),
            owner: self.world.cast.has_player().then(|| it.side.name()),
            action: self.action(it.schema),
            walk: self.walk(it),
            narration: self.narration(it),
            is_key: false,
        };
        Witness { problem: self.problem.file, steps: moves.iter().map(step).collect() }
    }

    fn narration(&self, step: &Move) -> Option<String> {
        let parameters = &self.world.actions[step.schema].parameters;
        let argument = |variable: &str| {
            let place = parameters.iter().position(|it| it.variable.name == variable)?;
            Some(step.arguments.get(place)?.to_string())
        };
        let template = self.lowered.story?.wording.wording.narration(&step.name)?;
        Some(aem_semantics::wording::fill(template, argument))
    }

    fn walk(&self, step: &Move) -> Option<Walk> {
        let travel = self.world.actions[step.schema].as_walk()?;
        let object = |term: &Term| match term {
            Term::Object(name) => Some(name.clone()),
            Term::Variable(variable) => step.arguments.get(variable.slot).cloned(),
        };
        let players = &self.world.cast.players;
        let manner = match travel.who.as_ref().and_then(object) {
            Some(who) if players.len() != 1 || !players.contains(&who) => {
                format!("{} {who}", step.name)
            }
            _ => step.name.to_string(),
        };
        Some(Walk { manner, destination: object(&travel.to)?.to_string() })
    }
}
