//! `softlock` and `dead-end`.

use aem_diagnostics::wording::{code, count};
use aem_diagnostics::{CauseId, Diagnostic, Rule};
use aem_engine::report::{Defence, Stake, WayIn};
use aem_engine::{Move, Report, Task};
use aem_semantics::Side;
use itertools::Itertools;

use super::{Findings, prose};
use crate::move_pattern::MovePattern;

const MAX_SAVING_MOVES: usize = 3;
const ONLY_WITH_A_MANAGER: &str = "That helps only if the game runs such a manager. If it does not, say `(:manager none)` in a story file.";
const MAY_BE_EARLIER: &str =
    "No way to win was found from before that move either, so an earlier one may be at fault.";

impl Findings<'_> {
    /// One for each way in, marked with its cause.
    pub(super) fn dead_ends(&self, task: &Task, report: &Report) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for (index, cause) in report.causes().into_iter().enumerate() {
            for way_in in cause.ways_in {
                let diagnostic = match &way_in.missing_motive {
                    Some(missing_motive) => self.unmotivated_dead_end(way_in, missing_motive),
                    None => self.way_in(task, way_in, &report.ways_in),
                };
                let cause = Some(CauseId { problem: self.problem.file, index });
                found.push(Diagnostic { cause, stake: Some(self.stake(way_in)), ..diagnostic });
            }
        }
        found
    }

    fn way_in(&self, task: &Task, way_in: &WayIn, all: &[WayIn]) -> Diagnostic {
        let action = self.action(way_in.schema);
        let mut witness = self.witness(&way_in.witness);
        for &position in &way_in.explanation.key_steps {
            witness.steps[position].is_key = true;
        }
        let chain = self.chain(way_in);
        let mut diagnostic = Diagnostic {
            witness: Some(witness),
            formula: Some(way_in.formula.as_written().to_string()),
            mistake: Some(self.mistake(way_in, all).to_string()),
            chain: chain.links,
            why: chain.summary,
            notes: Vec::from_iter(prose::dead_end(&way_in.explanation.circumstances)),
            ..Diagnostic::new(Rule::Softlock, action, self.headline(way_in))
        };
        if self.world.cast.has_player() {
            let owner = prose::owner(way_in.fatal());
            diagnostic = diagnostic.label(action, format!("here a move of {owner}"));
        }
        if !way_in.is_blamed {
            diagnostic = diagnostic.note(MAY_BE_EARLIER);
        }
        if self.has_manager() { self.with_defence(task, way_in, diagnostic) } else { diagnostic }
    }

    /// Where it is not known what is lost, the action stands for that, with the objects that bear on it.
    fn stake(&self, way_in: &WayIn) -> String {
        match &way_in.explanation.stake {
            Some(Stake::Fact(lost)) => format!("loses {}", lost.as_written()),
            Some(Stake::Fluent(fluent)) => format!("uses up {fluent}"),
            Some(Stake::WayBack(lacking)) => {
                format!("no way back without {}", lacking.as_written())
            }
            Some(Stake::Place(place)) => format!("stranded with {place}"),
            None => format!("by {}", self.mistake(way_in, &[]).without_variables()),
        }
    }

    fn headline(&self, way_in: &WayIn) -> String {
        let fatal = way_in.fatal();
        let world = self.name();
        if !way_in.is_blamed {
            let moves = count(way_in.witness.len(), "move");
            return format!("{world} cannot be won after {moves}, of which the last is `{fatal}`");
        }
        let loss = self.what_is_lost(way_in).map(|it| format!(": {it}")).unwrap_or_default();
        format!("`{fatal}` can make {world} unwinnable{loss}")
    }

    /// A softlock, as it is in a game whose manager tries to help.
    fn with_defence(&self, task: &Task, way_in: &WayIn, mut diagnostic: Diagnostic) -> Diagnostic {
        if !way_in.is_softlock() {
            diagnostic.rule = Rule::DeadEnd;
            diagnostic.level = Rule::DeadEnd.level();
        }
        if !self.world.cast.has_player() {
            return self.ask_for_a_player(task, diagnostic);
        }
        let plays_alone = task.actions().iter().all(|it| it.side == Side::Player);
        if !way_in.is_blamed || plays_alone {
            return diagnostic;
        }
        diagnostic.notes.extend(advice(&way_in.defence));
        if let Some(prevention) = prevention(&way_in.defence, way_in.fatal()) {
            diagnostic.message += &format!("; {prevention}");
            diagnostic = diagnostic.note(ONLY_WITH_A_MANAGER);
        }
        diagnostic
    }

    /// The fatal move with only the objects that the dead-end is about, so that it still fits after an edit
    /// has changed the witness. It has all its objects where that would take in another way in.
    fn mistake(&self, way_in: &WayIn, all: &[WayIn]) -> MovePattern {
        let fatal = way_in.fatal();
        let mentioned = way_in.formula.terms();
        let mut words = vec![fatal.name.as_str()];
        for (object, parameter) in
            fatal.arguments.iter().zip(&self.world.actions[fatal.schema].parameters)
        {
            let matters = mentioned.iter().any(|term| term.name() == object)
                && !self.world.cast.players.contains(object);
            words.push(if matters { object } else { &parameter.variable.name });
        }
        let general = MovePattern::new(words);
        let mut others = all.iter().map(WayIn::fatal).filter(|&other| other != fatal);
        if others.any(|other| general.fits(&other.to_string())) {
            return MovePattern::parse(&fatal.to_string());
        }
        general
    }
}

/// The end of a warning's headline.
fn prevention(defence: &Defence, fatal: &Move) -> Option<String> {
    Some(match defence {
        Defence::Possible => "the manager can prevent it".to_owned(),
        Defence::Moves(moves) => {
            let saving = moves.last()?;
            format!("{} can prevent it with `{}`", prose::actor(saving), saving.name)
        }
        Defence::Withhold(own) => format!("the manager can prevent it by not playing `{own}`"),
        Defence::Abstain => format!("{} must never do it there", prose::actor(fatal)),
        _ => return None,
    })
}

/// What there is to say of the manager besides that.
fn advice(defence: &Defence) -> Option<String> {
    Some(match defence {
        Defence::Unproved => "No way for the manager to prevent it is known.".to_owned(),
        Defence::None { turns, is_fewest } => format!(
            "The player can force it {} {}, whatever the manager does.",
            if *is_fewest { "in" } else { "within" },
            count(turns, "move")
        ),
        Defence::Stall => {
            "The manager can prevent it only by keeping the story from ending.".to_owned()
        }
        Defence::Moves(moves) => {
            let (earlier, last) = moves.split_at(moves.len().saturating_sub(MAX_SAVING_MOVES));
            let lead = if earlier.is_empty() { "" } else { "..., " };
            format!(
                "The manager's saving moves, each after one of the player's: {lead}{}.",
                last.iter().map(code).join(", ")
            )
        }
        _ => return None,
    })
}
