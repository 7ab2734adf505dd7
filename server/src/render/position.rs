//! What a hover or a hint says of a position: whether it can be won, its value, and the moves from it.

use aem_diagnostics::wording::count;
use aem_engine::Move;
use aem_evaluate::{Appraisal, Opinion, Outlook, PlayerOption, Source, Study, Value};
use aem_game::End;
use aem_ide::editor::Markdown;
use aem_managers::methods::MoveClass;
use aem_managers::registry::{FOR_MODEL, FOR_SAFETY};
use aem_semantics::Side;
use itertools::Itertools;

use super::values::{self, figure, models_figure, source_name};

/// A replanned story shows only its first steps.
const MAX_STEPS: usize = 4;

/// Its plan is to follow. How a game has ended is said with its value.
pub(crate) fn outlook(outlook: &Outlook, text: &mut Markdown) {
    match outlook {
        Outlook::Over(_) => {}
        Outlook::Winnable { plan, is_shortest } => {
            let bound = if *is_shortest { "" } else { "at most " };
            let moves = count(plan.len(), "move");
            text.line(format!("**It can still be won**, in {bound}{moves}. Mediation plan:"));
        }
        Outlook::WinnableSomehow => {
            text.line("**It can still be won**, though no plan from here was found.");
        }
        Outlook::Unknown => text.line(
            "It is **not known** whether it can still be won: no plan from here was found, and no known dead-end holds.",
        ),
    }
}

pub(crate) struct PositionView<'a> {
    pub(crate) study: &'a Study,
    /// That of a trained model.
    pub(crate) opinion: Option<Opinion>,
    pub(crate) to_move: Side,
    pub(crate) has_manager: bool,
}

impl PositionView<'_> {
    /// A label and its tooltip. An editor may cut a label short, so the tooltip has the reply too.
    pub(crate) fn hint(&self, value: Value) -> (String, String) {
        let mut label = figure(value);
        let mut tooltip = format!("The value after this step: {}.", values::meaning(self.study));
        if let Some(opinion) = &self.opinion {
            label += &format!(", {}", models_figure(opinion));
            if self.is_managers_turn() {
                let reply = opinion.reply.as_ref().map_or("pass".to_owned(), Move::to_string);
                label += &format!(", reply: {reply}");
                tooltip += &format!(" The {FOR_MODEL} manager's reply: {reply}.");
            }
        }
        (label, tooltip)
    }

    pub(crate) fn describe(&self, appraisal: &Appraisal, text: &mut Markdown) {
        let expected_reward = appraisal.value;
        if let Some(end) = appraisal.end {
            let value = figure(Value { expected_reward, source: Source::Computed });
            return text.line(format!("**Value {value}**: the score for {}.", self.end_name(end)));
        }
        let source = self.study.valuer.source();
        let mut figures = format!("**Value {}**", figure(Value { expected_reward, source }));
        if let Some(opinion) = &self.opinion {
            figures += &format!(" and **{}**", models_figure(opinion));
        }
        text.line(format!("{figures}: {}.", values::meaning(self.study)));
        if let Some(games) = self.study.valuer.games_played() {
            let with = format!(", with the manager `{FOR_SAFETY}`");
            text.line(format!(
                "A random player never wins here, so that is from {games} games against a curious one{}.",
                if self.has_manager { &with } else { "" }
            ));
        }
        if self.has_manager {
            text.line(safety(appraisal.is_safe));
            text.line(self.reply(appraisal));
        } else if appraisal.is_safe == Some(false) {
            text.line("**Not safe**: the player can still make the story unwinnable.");
        } else if appraisal.is_safe == Some(true) && !self.study.has_manager_moves() {
            text.line("**Safe**: nothing that the player does can make the story unwinnable.");
        }
        text.line(self.options(appraisal));
    }

    fn is_managers_turn(&self) -> bool {
        self.has_manager && self.to_move == Side::Manager
    }

    fn reply(&self, appraisal: &Appraisal) -> String {
        let name =
            |reply: Option<&Move>| reply.map_or("to pass".to_owned(), |it| format!("`{it}`"));
        let lead = match self.to_move {
            Side::Manager => "The manager moves next. Its",
            Side::Player => "The player moves next. If they pass, the manager's",
        };
        let valuer = &self.study.valuer;
        let kind = match valuer.games_played() {
            Some(_) => "reply".to_owned(),
            None => format!("best reply ({})", source_name(valuer.source())),
        };
        let mut line = format!("{lead} {kind} is {}.", name(appraisal.reply.as_ref()));
        if let Some(opinion) = &self.opinion {
            line += &format!(" The {FOR_MODEL} manager prefers {}.", name(opinion.reply.as_ref()));
        }
        line
    }

    fn options(&self, appraisal: &Appraisal) -> String {
        let mut text = if self.is_managers_turn() {
            "The player's moves, if the manager passes:".to_owned()
        } else {
            "The player's moves:".to_owned()
        };
        for option in &appraisal.options {
            text += &format!("\n- {}", self.option(option));
        }
        if appraisal.hidden_options > 0 {
            text += &format!("\n- and {} more", appraisal.hidden_options);
        }
        text
    }

    fn option(&self, option: &PlayerOption) -> String {
        let source = self.study.valuer.source();
        let mut remarks = Vec::new();
        remarks.extend(option.end.map(|end| format!("**leads to {}**", self.end_name(end))));
        remarks.extend(option.class.map(|it| format!("{} ({})", bearing(it), it.name())));
        let value = option.value.map(|expected_reward| Value { expected_reward, source });
        remarks.extend(value.map(|it| format!("value {}", figure(it))));

        let mut line = option.attempt.as_ref().map_or("pass".to_owned(), |it| format!("`{it}`"));
        if !remarks.is_empty() {
            line += &format!(": {}", remarks.join(", "));
        }
        if let Some(plan) = &option.replanned {
            line += &format!(". A new plan: `{}`", plan.iter().take(MAX_STEPS).join(" "));
            if plan.len() > MAX_STEPS {
                line += &format!(" and {} more", plan.len() - MAX_STEPS);
            }
        }
        line
    }

    fn end_name(&self, end: End) -> String {
        let endings = &self.study.game().task.world.endings;
        match end {
            End::Goal => "the goal".to_owned(),
            End::Ending(index) => format!("the ending `{}`", endings[index].name),
            End::DeadEnd | End::Draw => "a dead-end".to_owned(),
        }
    }
}

fn safety(is_safe: Option<bool>) -> &'static str {
    match is_safe {
        Some(true) => {
            "**Safe**: the manager, which moves the other characters, can keep the story winnable."
        }
        Some(false) => {
            "**Not safe**: the manager, which moves the other characters, cannot be sure to keep the story winnable."
        }
        None => "The world is too large to say here whether the manager can keep it winnable.",
    }
}

fn bearing(class: MoveClass) -> &'static str {
    match class {
        MoveClass::Constituent => "follows the plan",
        MoveClass::Consistent => "leaves the plan intact",
        MoveClass::Exceptional => "breaks the plan",
    }
}
