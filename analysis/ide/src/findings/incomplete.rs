//! `incomplete`: what was proved, what was not, and how to get further.

use aem_diagnostics::wording::{count, grouped, series};
use aem_diagnostics::{Diagnostic, Rule};
use aem_engine::report::{Coverage, DeadEnds, Defence, Goal, Shortfall};
use aem_engine::{Limit, Report, Stop, TooLarge};

use super::Findings;

impl Findings<'_> {
    /// With no manager, it does not matter that what one could prevent is not settled.
    pub(super) fn leaves_a_question(&self, report: &Report, shortfall: &Shortfall) -> bool {
        let is_only_the_game_open = has_open_game(report)
            && shortfall.found_every_way_in
            && report.ways_in.iter().all(|way_in| way_in.is_covered);
        self.has_manager() || !is_only_the_game_open
    }

    pub(super) fn incomplete(&self, report: &Report, shortfall: &Shortfall) -> Diagnostic {
        let world = self.name();
        let standing = self.standing(report, shortfall);
        let message = match &shortfall.outgrown {
            Some(fluent) => {
                format!("`{fluent}` grows past the values that aem follows in {world}: {standing}")
            }
            None => format!("{world} is too large for the budget: {standing}"),
        };
        let hunt = shortfall.coverage.filter(|it| it.tried > 0 && !shortfall.found_every_way_in);
        let notes = hunt.map(tried).into_iter().chain([self.advice(report, shortfall)]).collect();
        Diagnostic { notes, ..Diagnostic::new(Rule::Incomplete, self.title(), message) }
    }

    fn standing(&self, report: &Report, shortfall: &Shortfall) -> &'static str {
        let is_game_open = self.has_manager() && has_open_game(report);
        match (&report.goal, report.dead_ends) {
            (Goal::Unknown, _) => "whether it can be finished is not settled",
            (_, DeadEnds::Unknown) => {
                "it can be finished, but whether it has dead-ends is not settled"
            }
            _ if !shortfall.found_every_way_in && is_game_open => {
                "it has dead-ends, but there may be others, and whether the manager can prevent them is not settled"
            }
            _ if !shortfall.found_every_way_in => {
                "it has dead-ends, and there may be others than those reported"
            }
            _ if is_game_open => {
                "all ways into its dead-ends are reported, but whether the manager can prevent them is not settled"
            }
            _ => "its verdicts are settled, but the formulas do not cover all its dead-ends",
        }
    }

    /// The one thing that would help most.
    fn advice(&self, report: &Report, shortfall: &Shortfall) -> String {
        if report.goal == Goal::Unknown && !self.world.is_intentional() {
            return "A walkthrough would help most: write the steps that win in a `.plan` file, and check it with the world.".to_owned();
        }
        if let Some(fluent) = &shortfall.outgrown {
            return format!(
                "A cap would help most: give the actions that change `{fluent}` a precondition that bounds it."
            );
        }
        let largest = shortfall
            .largest
            .iter()
            .map(|(name, bits)| format!("`{name}` ({})", count(bits, "bit")));
        match shortfall.stop {
            Stop::Memory if !shortfall.largest.is_empty() => format!(
                "The limit on memory was reached, and most of a state is taken by {}. {}",
                series(largest, "and"),
                self.more_effort()
            ),
            _ => self.more_effort(),
        }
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

fn has_open_game(report: &Report) -> bool {
    report.ways_in.iter().any(|way_in| way_in.defence == Defence::Unproved)
}

fn tried(Coverage { moves, tried, points }: Coverage) -> String {
    let which = match moves {
        1 => "the one move".to_owned(),
        _ if tried == moves => format!("all {} moves", grouped(moves)),
        _ => format!("{} of the {} moves", grouped(tried), grouped(moves)),
    };
    format!(
        "aem tried {which} that cannot be undone, from {} of the story.",
        count(points, "point")
    )
}
