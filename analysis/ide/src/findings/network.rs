//! Findings on methods, roles and a problem's `:htn`.

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::Report;
use aem_engine::report::{Goal, Hindrance, Reason, Root};

use super::Findings;

impl Findings<'_> {
    pub(super) fn network(&self, report: &Report) -> Vec<Diagnostic> {
        let domain = self.lowered.domain;
        let network = &self.world.network;
        let mut found = Vec::new();
        for &(index, hindrance) in &report.network.unusable {
            let method = &network.methods[index];
            let cause = match hindrance {
                Hindrance::Uncalled => "nothing leads to its task".to_owned(),
                Hindrance::Precondition => {
                    "its precondition never holds with objects that its subtasks can take"
                        .to_owned()
                }
                Hindrance::Subtask(at) => format!("`{}` can never be done", method.subtasks[at]),
            };
            let span = Span::new(domain.file, domain.methods[index].name);
            let message = format!("`{}` can never apply: {cause}", method.name);
            found.push(Diagnostic::new(Rule::UnusableMethod, span, message));
        }
        if let Some(story) = self.lowered.story {
            for &index in &report.network.impossible_roles {
                let role = &network.casting.roles[index];
                let span = Span::new(story.file, story.casting.roles[index]);
                let message = format!("`{}` can never complete `{}`", role.character, role.task);
                let why =
                    "Every way of doing it comes to something impossible, or goes on for ever.";
                found.push(Diagnostic::new(Rule::ImpossibleRole, span, message).note(why));
            }
        }
        let htn = self.problem.htn.as_ref().map(|it| Span::new(self.problem.file, it.name));
        if let Some(span) = htn
            && let Goal::Unreachable(reason) = &report.goal
        {
            found.push(self.unreachable_htn(span, reason));
        }
        if report.network.is_incomplete {
            let span = htn.unwrap_or(self.title());
            let message = format!("the task network of {} was not settled", self.name());
            found.push(Diagnostic::new(Rule::Incomplete, span, message).note(self.more_effort()));
        }
        found
    }

    fn unreachable_htn(&self, htn: Span, reason: &Reason) -> Diagnostic {
        let finding = |cause: String| {
            let message = format!("{} cannot be finished: {cause}", self.name());
            Diagnostic::new(Rule::UnreachableGoal, htn, message)
        };
        let (Some(wanted), Root::Unserved(providers)) = (&reason.wanted, &reason.root) else {
            let goal =
                if self.world.network.goal().is_empty() { "" } else { " and ends in the goal" };
            return finding(format!("no way of doing these tasks is possible to the end{goal}"));
        };
        let mut diagnostic = finding(format!(
            "the goal needs `{wanted}`, and no method of these tasks brings it about"
        ));
        for &schema in providers {
            let name = &self.world.actions[schema].name;
            diagnostic = diagnostic
                .label(self.action(schema), format!("`{name}` would, but no method leads to it"));
        }
        diagnostic
    }
}
