//! Findings on a story file's plot points and interventions.

use aem_diagnostics::wording::count;
use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::Move;
use aem_engine::report::PlotReport;
use aem_semantics::drama::Influence;

use super::Findings;

impl Findings<'_> {
    pub(super) fn plot(&self, report: &PlotReport) -> Vec<Diagnostic> {
        let Some(story) = self.lowered.story else { return Vec::new() };
        let points = &self.world.drama.points;
        let interventions = &self.world.drama.interventions;
        let at_point =
            |point: usize, part: usize| Span::new(story.file, story.drama.points[point][part]);
        let at_intervention =
            |index: usize| Span::new(story.file, story.drama.interventions[index]);
        let witnessed = |rule, span, message: String, moves: &[Move]| Diagnostic {
            witness: Some(self.witness(moves)),
            ..Diagnostic::new(rule, span, message)
        };

        let unreachable = report.unreachable.iter().map(|(point, reason)| {
            let lead = format!("`{}` can never happen", points[*point].name);
            self.explained(
                Rule::UnreachablePlotPoint,
                &lead,
                &[(at_point(*point, 1), &points[*point].condition)],
                reason,
            )
        });
        let breaks = report.sequence_breaks.iter().map(|(point, required, moves)| {
            let message = format!(
                "`{}` can happen before `{}`, which it requires, in {}",
                points[*point].name,
                points[*required].name,
                count(moves.len(), "move")
            );
            witnessed(Rule::SequenceBreak, at_point(*point, 0), message, moves)
                .label(at_point(*required, 0), "this has not happened yet")
        });
        let skippable = report.skippable.iter().map(|(point, moves)| {
            let message = format!(
                "the story can be finished without `{}`, which is essential",
                points[*point].name
            );
            witnessed(Rule::SkippablePlotPoint, at_point(*point, 0), message, moves)
        });
        let unusable = report.unusable.iter().map(|&index| {
            let it = &interventions[index];
            let point = &points[interventions[index].point].name;
            let is_denied = |other: &aem_semantics::drama::Intervention| {
                other.influence == Influence::TemporarilyDeny && other.point == it.point
            };
            let cause = if it.influence == Influence::ReEnable
                && !interventions.iter().any(is_denied)
                && !self.world.drama.has_synthetic_interventions
            {
                format!("nothing denies `{point}` temporarily")
            } else {
                format!("its `:when` never holds while `{point}` is still to happen")
            };
            Diagnostic::new(
                Rule::UnusableIntervention,
                at_intervention(index),
                format!("`{}` can never be used: {cause}", it.name),
            )
        });
        let softlocks = report.softlocks.iter().map(|(index, moves)| {
            let it = &interventions[*index];
            let point = &points[interventions[*index].point].name;
            let harm = match it.influence {
                Influence::Cause => format!("once it has caused `{point}`"),
                _ => format!(
                    "if it is used after {}, since every win then needs `{point}`",
                    count(moves.len(), "move")
                ),
            };
            witnessed(
                Rule::InterventionSoftlock,
                at_intervention(*index),
                format!("`{}` leaves the story unwinnable {harm}", it.name),
                moves,
            )
        });
        let mut found: Vec<Diagnostic> =
            itertools::chain!(unreachable, breaks, skippable, unusable, softlocks).collect();
        if report.open_questions > 0 {
            let span = Span::new(story.file, story.title);
            let questions = count(report.open_questions, "question");
            let message = format!("the budget did not settle {questions} about the plot");
            found.push(Diagnostic::new(Rule::Incomplete, span, message).note(self.more_effort()));
        }
        found
    }
}
