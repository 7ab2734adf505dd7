//! The chain from what a fatal move loses to the win that needed it.

use aem_diagnostics::wording::{code, series};
use aem_diagnostics::{Label, Span};
use aem_engine::report::{Loss, WayIn, Win};
use itertools::Itertools;

use super::Findings;
use super::unreachable::shown;

impl Findings<'_> {
    pub(super) fn chain(&self, way_in: &WayIn, loss: &Loss) -> Vec<Label> {
        let action = self.action(way_in.schema);
        let mut text = format!("`{}` loses {} for good", way_in.fatal(), shown(loss.lost()));
        if !loss.readings.is_empty() {
            text += &format!(": {}", series(&loss.readings, "and"));
        }
        let mut chain = vec![Label { span: action, text }];
        if let Some(need) = &loss.way_back {
            let (name, span) = self.provider(need);
            let text = format!(
                "the way back by `{name}` needs {}, which is now out of reach",
                shown(&need.formula)
            );
            chain.push(Label { span: span.unwrap_or(action), text });
        }

        let purposes = [&loss.wanted].into_iter().chain(loss.needs.iter().map(|it| &it.formula));
        let links = purposes.zip(&loss.needs).collect_vec();
        // From one room to the next, and the next, is one link.
        let runs = links.chunk_by(|(first, middle), (_, last)| {
            first.has_predicate_of(&middle.formula) && first.has_predicate_of(&last.formula)
        });
        for run in runs.rev() {
            let (purpose, need) = (run[0].0, run[run.len() - 1].1);
            let (name, span) = self.provider(need);
            let reach = if run.len() > 1 { "on the way to" } else { "for" };
            let text =
                format!("`{name}` needs {} {reach} {}", shown(&need.formula), shown(purpose));
            chain.push(Label { span: span.unwrap_or(action), text });
        }

        let (win, span) = match loss.win {
            Win::GoalPart(part) => ("the goal".to_owned(), self.goal_parts().nth(part)),
            Win::Ending(index) => {
                let name = code(&self.world.endings[index].name);
                (format!("the ending {name}"), self.ending(index))
            }
        };
        let text = format!("{win} needs {}", shown(&loss.wanted));
        chain.push(Label { span: span.unwrap_or(self.goal()), text });
        chain
    }

    /// In the order of the world's goal, to which the constraints are added.
    pub(super) fn goal_parts(&self) -> impl Iterator<Item = Span> {
        let written = self.problem.goal.iter().flat_map(|goal| &goal.ranges);
        let written = written.map(|&it| Span::new(self.problem.file, it));
        written.chain(self.lowered.linked.constraints.iter().copied())
    }

    pub(super) fn ending(&self, index: usize) -> Option<Span> {
        let story = self.lowered.story?;
        Some(Span::new(story.file, story.endings[index].1))
    }
}
