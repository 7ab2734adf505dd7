//! Findings on methods, roles and a problem's `:htn`.

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::Report;
use aem_engine::report::{Goal, Hindrance};

use super::Findings;

impl Findings<'_> {
    pub(super) fn network(&self, report: &Report) -> Vec<Diagnostic> {
        let (domain, network) = (self.pieces.domain, &self.world.network);
        let methods = report.network.unusable.iter().map(|&(schema, hindrance)| {
            let method = &network.methods[schema];
            let cause = match hindrance {
                Hindrance::Uncalled => "nothing leads to its task".to_owned(),
                Hindrance::Precondition => {
                    "its precondition never holds with objects that its subtasks can take"
                        .to_owned()
                }
                Hindrance::Subtask(at) => format!("`{}` can never be done", method.subtasks[at]),
            };
            let span = Span::new(domain.file, domain.methods[schema].name);
            Diagnostic::new(
                Rule::UnusableMethod,
                span,
                format!("`{}` can never apply: {cause}", method.name),
            )
        });
        let roles =
            report.network.impossible_roles.iter().filter_map(|&index| {
                let (story, role) = (self.pieces.story?, &network.casting.roles[index]);
                let message = format!("`{}` can never complete `{}`", role.character, role.task);
                let diagnostic = Diagnostic::new(
                    Rule::ImpossibleRole,
                    Span::new(story.file, story.casting.roles[index]),
                    message,
                );
                Some(diagnostic.note(
                    "Every way of doing it comes to something impossible, or goes on for ever.",
                ))
            });
        let htn = self.problem.htn.as_ref().map(|it| Span::new(self.problem.file, it.name));
        let unsolvable = htn.filter(|_| matches!(report.goal, Goal::Unreachable(_))).map(|span| {
            let goal = if network.goal().is_empty() { "" } else { " and ends in the goal" };
            let message = format!(
                "{} cannot be finished: no way of doing these tasks is possible to the end{goal}",
                self.name()
            );
            Diagnostic::new(Rule::UnreachableGoal, span, message)
        });
        let open = report.network.is_incomplete.then(|| {
            let message = format!("the task network of {} was not settled", self.name());
            Diagnostic::new(Rule::Incomplete, htn.unwrap_or(self.title()), message)
                .note(self.more_effort())
        });
        itertools::chain!(methods, roles, unsolvable, open).collect()
    }
}
