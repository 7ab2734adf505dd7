//! `unmotivated`, `unmotivated-action` and `unachievable-intention`.

use aem_diagnostics::wording::count;
use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::report::{Defence, MissingMotive, Motives, WayIn};
use aem_semantics::SchemaId;
use aem_semantics::narrative::Attitude;

use super::Findings;

impl Findings<'_> {
    /// `is_blamed` says which of the actions that never run to report.
    pub(super) fn motives(
        &self,
        motives: &Motives,
        is_blamed: &dyn Fn(SchemaId) -> bool,
    ) -> Vec<Diagnostic> {
        let goal = motives.goal.iter().map(|missing_motive| {
            let message =
                format!("{} could be finished, but {}", self.name(), self.refusal(missing_motive));
            let diagnostic = Diagnostic::new(Rule::Unmotivated, self.goal(), message);
            Diagnostic {
                witness: Some(self.witness(&missing_motive.story)),
                is_unsettled: true,
                ..self.advise(diagnostic, missing_motive)
            }
        });
        let actions = motives.idle_actions.iter().filter(|&&schema| is_blamed(schema)).map(|&schema| {
            let name = &self.world.actions[schema].name;
let depth = self.world.intention_depth;
            let message = format!("`{name}` is possible, but never runs: it, or a step that it needs, serves no intention within depth {depth}");
            Diagnostic::new(Rule::UnmotivatedAction, self.action(schema), message)
        });
        let intentions = motives.unachievable.iter().filter_map(|atom| {
            let Attitude { holder, literal, .. } = Attitude::intention(atom)?;
            let message = format!(
                "`{}` intends `{}`, which nothing can bring about",
                holder.name(),
                literal.formula()
            );
            Some(Diagnostic::new(
                Rule::UnachievableIntention,
                Span::new(self.problem.file, *self.problem.init.get(atom)?),
                message,
            ))
        });
        itertools::chain!(goal, actions, intentions).collect()
    }

    pub(super) fn unmotivated_dead_end(
        &self,
        way_in: &WayIn,
        missing_motive: &MissingMotive,
    ) -> Diagnostic {
        let action = &self.world.actions[way_in.schema].name;
        let moves = count(way_in.witness.len(), "move");
        let message = format!(
            "`{action}` can leave {} stuck in {moves}: it could still be finished, but {}",
            self.name(),
            self.refusal(missing_motive)
        );
        Diagnostic {
            witness: Some(self.witness(&way_in.witness)),
            formula: Some(way_in.formula.as_written().to_string()),
            // With the motive ignored it is no softlock, but nor is it proved to be none.
            is_unsettled: matches!(
                way_in.defence,
                Defence::Unproved | Defence::Stall | Defence::None { .. }
            ),
            ..self.advise(
                Diagnostic::new(Rule::Unmotivated, self.action(way_in.schema), message),
                missing_motive,
            )
        }
    }

    fn refusal(
        &self,
        MissingMotive { story, step, character, may_be_depth, .. }: &MissingMotive,
    ) -> String {
        let within = if *may_be_depth {
            format!(" within intention depth {}", self.world.intention_depth)
        } else {
            String::new()
        };
        format!("`{character}` has no reason for `{}`{within}", story[*step])
    }

    fn advise(&self, diagnostic: Diagnostic, missing_motive: &MissingMotive) -> Diagnostic {
        let advice = match (missing_motive.depth, missing_motive.may_be_depth) {
            (Some(depth), _) => format!(
                "With `(:intention-depth {depth})` in a story file, every step has a motive."
            ),
            (None, true) => {
                "A greater `:intention-depth` in a story file may be enough.".to_owned()
            }
            (None, false) => {
                "No depth would do: every way to finish has a step that serves no intention."
                    .to_owned()
            }
        };
        diagnostic
            .label(
                self.action(missing_motive.story[missing_motive.step].schema),
                "the step that lacks a motive",
            )
            .note(advice)
    }
}
