//! Findings on a story file's endings.

use aem_diagnostics::wording::count;
use aem_diagnostics::{Diagnostic, Level, Rule};
use aem_engine::Task;
use aem_engine::report::{Fate, Report};

use super::Findings;

impl Findings<'_> {
    pub(super) fn endings(&self, task: &Task, report: &Report) -> Vec<Diagnostic> {
        let fates = report.endings.iter().enumerate();
        let mut found: Vec<Diagnostic> =
            fates.filter_map(|(index, fate)| self.fate(task, index, fate)).collect();
        // While it is not known that the story can be won at all, another finding says so.
        found.retain(|it| !it.is_unsettled || report.goal.plan().is_some());
        found
    }

    fn fate(&self, task: &Task, index: usize, fate: &Fate) -> Option<Diagnostic> {
        let ending = &self.world.endings[index];
        let name = &ending.name;
        let span = self.ending(index)?;
        let diagnostic = match fate {
            Fate::Reachable(_) => return None,
            Fate::Hidden(moves) => {
                let message =
                    format!("nobody loses by `{name}`: wherever it holds, the story is won");
                let hidden = Diagnostic::new(Rule::HiddenEnding, span, message);
                return Some(Diagnostic { witness: Some(self.witness(moves)), ..hidden });
            }
            Fate::Unreachable(reason) => {
                let lead = format!("the ending `{name}` can never be reached");
                self.out_of_reach(
                    Rule::UnreachableEnding,
                    &lead,
                    (span, &ending.condition),
                    task,
                    reason,
                )
            }
            Fate::Unmotivated(moves) => {
                let message = format!(
                    "the ending `{name}` could be reached in {}, but not by characters who act on their intentions",
                    count(moves.len(), "move")
                );
                let unmotivated = Diagnostic::new(Rule::Unmotivated, span, message);
                Diagnostic { witness: Some(self.witness(moves)), is_unsettled: true, ..unmotivated }
            }
            Fate::Unknown => {
                let message = format!("whether the ending `{name}` can be reached is not settled");
                let mut unknown = Diagnostic::new(Rule::Incomplete, span, message);
                if ending.reward.wins() {
                    unknown = unknown.note("A `.plan` file that ends there would settle it.");
                }
                unknown.note(self.more_effort())
            }
        };
        Some(if ending.reward.wins() {
            diagnostic
        } else {
            Diagnostic { level: Level::Note, ..diagnostic }
        })
    }
}
