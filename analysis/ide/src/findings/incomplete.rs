//! `incomplete`: what was proved, what was not, and how to get further.

use aem_diagnostics::wording::{count, grouped, series};
use aem_diagnostics::{Diagnostic, Rule};
use aem_engine::report::{DeadEnds, Goal, Shortfall};
use aem_engine::{Limit, MAX_VALUES, Report, Stop, TooLarge};

use super::Findings;

impl Findings<'_> {
    pub(super) fn incomplete(&self, report: &Report, shortfall: &Shortfall) -> Diagnostic {
        let has_player = self.world.cast.has_player();
        let open = match (&report.goal, report.dead_ends) {
            (Goal::Unknown, _) => "whether it can be finished is not settled",
            (_, DeadEnds::Unknown) => {
                "it can be finished, but whether it has dead-ends is not settled"
            }
            _ if !shortfall.found_every_way_in && has_player => {
                "it has dead-ends, but there may be others, and whether the manager can prevent them is not settled"
            }
            _ if !shortfall.found_every_way_in => {
                "it has dead-ends, and there may be others than those reported"
            }
            (_, DeadEnds::Reachable) if has_player => {
                "all ways into its dead-ends are reported, but whether the manager can prevent them is not settled"
            }
            _ => "its verdicts are settled, but the formulas do not cover all its dead-ends",
        };
        if let Some((fluent, is_proved)) = &shortfall.outgrown {
            let (growth, values) = (
                if *is_proved { "grows" } else { "may grow" },
                grouped((MAX_VALUES as f64 * self.effort.max(1.0).sqrt()) as usize),
            );
            let message = format!(
                "`{fluent}` {growth} past the values that aem follows in {}: {open}",
                self.name()
            );
            return Diagnostic::new(Rule::Incomplete, self.title(), message)
        .note(format!("A fluent may take at most {values} values, and fewer in a large world. If it has no bound, cap it in a precondition."))
        .note(self.more_effort());
        }
        let limit = if shortfall.stop == Stop::Memory { "memory" } else { "work" };
        let message = format!("{} is too large for the budget: {open}", self.name());
        let largest = shortfall
            .largest
            .iter()
            .map(|(name, bits)| format!("`{name}` ({})", count(bits, "bit")));
        let sizes = [
            format!(
                "The limit on {limit} was reached, with {} listed.",
                count(shortfall.states, "state")
            ),
            format!("Most of a state is taken by {}.", series(largest, "and")),
        ];
        let notes = sizes
            .into_iter()
            .filter(|_| !shortfall.largest.is_empty())
            .chain([self.more_effort()])
            .collect();
        Diagnostic { notes, ..Diagnostic::new(Rule::Incomplete, self.title(), message) }
    }

    pub(super) fn too_large(&self, too_large: &TooLarge) -> Diagnostic {
        let cause = match too_large.limit {
            Limit::Actions(limit) => format!("it has more than {} ground actions", grouped(limit)),
            Limit::Size => "its ground conditions and effects would not fit in memory".to_owned(),
            Limit::Work => "its parameters have too many combinations to try".to_owned(),
        };
        let message = format!("{} is too large to ground: {cause}", self.name());
        let diagnostic =
            Diagnostic::new(Rule::Incomplete, self.title(), message).note(self.more_effort());
        match too_large.schema {
            Some(schema) => diagnostic.label(
                self.action(schema),
                "the limit was met here: can it have fewer parameters?",
            ),
            None => diagnostic,
        }
    }

    pub(super) fn more_effort(&self) -> String {
        format!(
            "To go further, use `--effort {0}`, or `effort = {0}` in `aem.toml`.",
            self.effort * 10.0
        )
    }
}
