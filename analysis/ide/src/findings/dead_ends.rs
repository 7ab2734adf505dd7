//! `softlock` and `dead-end`.

use aem_diagnostics::wording::{code, count};
use aem_diagnostics::{Change, Diagnostic, Edit, Fix, Rule};
use aem_engine::Task;
use aem_engine::report::{Defence, WayIn};
use aem_semantics::{Name, Side};
use itertools::Itertools;

use super::{Findings, prose};
use crate::move_pattern::MovePattern;

/// How many of a formula's cases are put into words, and how many players are proposed.
const MAX_SHOWN: usize = 3;
const ONLY_WITH_A_MANAGER: &str = "That helps only if the game runs such a manager. If it does not, say `(:manager none)` in a story file.";

impl Findings<'_> {
    /// `all` are the ways in by its action. Where there are others, it names the very move.
    pub(super) fn way_in(&self, task: &Task, way_in: &WayIn, all: &[WayIn]) -> Diagnostic {
        if let Some(missing_motive) = &way_in.missing_motive {
            return self.unmotivated_dead_end(way_in, missing_motive);
        }
        let fatal = way_in.fatal();
        let world = self.name();
        let action = if all.len() > 1 { fatal.to_string() } else { fatal.name.to_string() };
        let plain = format!(
            "`{action}` can lead {world} into a dead-end in {}",
            count(way_in.witness.len(), "move")
        );
        let plays_alone = || task.actions().iter().all(|it| it.side == Side::Player);
        let (rule, message, advice) = match &way_in.defence {
            _ if !way_in.is_blamed => (
                // Whichever move it was, it was then the player's.
                if !self.has_manager() || matches!(way_in.defence, Defence::None { .. }) { Rule::Softlock } else { Rule::DeadEnd },
                format!("{world} cannot be won after {}, of which the last is `{action}`", count(way_in.witness.len(), "move")),
                Some("No way to win was found from before that move either, so an earlier one may be at fault.".to_owned()),
            ),
            _ if !self.has_manager() => (Rule::Softlock, plain, None),
            Defence::Unproved | Defence::None { .. } if plays_alone() => (Rule::Softlock, plain, None),
            Defence::Unproved => (Rule::Softlock, format!("{plain}; no way for the manager to prevent it is known"), None),
            Defence::Possible => (Rule::DeadEnd, format!("{plain}; the manager can prevent it"), None),
            Defence::None { turns, is_fewest } => {
                let turns = format!(
                    "{} {}",
                    if *is_fewest { "in" } else { "within" },
                    count(turns, "move")
                );
                let message = format!(
                    "the player can force {world} into a dead-end with `{action}` {turns}, whatever the manager does"
                );
                (Rule::Softlock, message, None)
            }
            Defence::Stall => (
                Rule::Softlock,
                format!(
                    "{plain}; the manager can prevent it only by keeping the story from ending"
                ),
                None,
            ),
            Defence::Moves(moves) => {
                let last = &moves[moves.len() - 1];
                let advice = format!(
                    "The manager's saving moves, one after each of the player's where needed: {}.",
                    moves.iter().map(code).join(", ")
                );
                (
                    Rule::DeadEnd,
                    format!("{plain}; {} can prevent it with `{}`", prose::actor(last), last.name),
                    Some(advice),
                )
            }
            Defence::Withhold(own) => (
                Rule::DeadEnd,
                format!("{plain}; the manager can prevent it by not playing `{own}`"),
                None,
            ),
            Defence::Abstain if self.world.cast.has_player() => (
                Rule::DeadEnd,
                format!("{plain}; {} must never do it there", prose::actor(fatal)),
                None,
            ),
            Defence::Abstain | Defence::Moot => (Rule::DeadEnd, plain, None),
        };

        let mut diagnostic = Diagnostic {
            witness: Some(self.witness(&way_in.witness)),
            formula: Some(way_in.formula.to_string()),
            mistake: Some(self.mistake(way_in, all).to_string()),
            chain: way_in.loss.as_ref().map(|loss| self.chain(way_in, loss)).unwrap_or_default(),
            notes: cases(way_in).into_iter().chain(advice).collect(),
            ..Diagnostic::new(rule, self.action(way_in.schema), message)
        };
        let is_the_managers_to_prevent =
            rule == Rule::DeadEnd && way_in.is_blamed && self.world.cast.has_player();
        if is_the_managers_to_prevent {
            diagnostic = diagnostic.note(ONLY_WITH_A_MANAGER);
        }
        if self.world.cast.has_player() {
            return diagnostic.label(
                self.action(way_in.schema),
                format!("here a move of {}", prose::owner(fatal)),
            );
        }
        if !self.has_manager() {
            return diagnostic;
        }
        diagnostic
            .fixes
            .extend(self.likely_players(task).iter().filter_map(|name| self.name_the_player(name)));
        diagnostic.note("Name the player, with `(:player NAME)` in a story file, to learn whether the game can prevent it.")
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

    /// The characters, or else the objects, that come first in the most actions.
    fn likely_players(&self, task: &Task) -> Vec<Name> {
        let mut counts = vec![0; self.world.objects.len()];
        let firsts =
            task.actions().iter().filter_map(|it| Some((it.schema, *it.arguments.first()?)));
        for (_, object) in firsts.dedup() {
            counts[object.index()] += 1;
        }
        let objects =
            self.world.objects.iter().map(|object| &object.name).zip(counts).filter(|it| it.1 > 0);
        let ranked = objects
            .sorted_by_key(|&(name, count)| (!self.world.cast.characters.contains(name), -count));
        ranked.take(MAX_SHOWN).map(|(name, _)| name.clone()).collect()
    }

    fn name_the_player(&self, player: &Name) -> Option<Fix> {
        let title = format!("Name `{player}` as the player");
        let change = match self.lowered.story {
            Some(story) => {
                let edit =
                    Edit::insert(story.file, story.title.end(), format!("\n  (:player {player})"));
                Change::Edits(vec![edit])
            }
            None => {
                let name = self.problem.name.as_ref()?;
                let text =
                    format!("(define (story {name})\n  (:problem {name})\n  (:player {player}))\n");
                Change::NewFile { beside: self.problem.file, extension: "story", text }
            }
        };
        Some(Fix { title, is_safe: false, change })
    }
}

fn cases(way_in: &WayIn) -> Vec<String> {
    let mut notes = Vec::new();
    for case in way_in.cases.iter().take(MAX_SHOWN) {
        let lead = if notes.is_empty() { "The story cannot be won when" } else { "Nor when" };
        notes.push(format!("{lead} {}.", prose::case(case)));
    }
    if way_in.cases.len() > MAX_SHOWN {
        let more = count(way_in.cases.len() - MAX_SHOWN, "more case");
        notes.push(format!("The formula in `--format json` has {more}."));
    }
    notes
}
