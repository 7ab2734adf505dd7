//! Moves, scenes and obstacles as sentences.

mod aim;
mod facts;
mod numbers;
mod obstacles;
mod scene;
mod template;

use std::sync::Arc;

use aem_diagnostics::wording::series;
use aem_engine::task::Overflow;
use aem_engine::{ActionId, Move};
use aem_semantics::wording::{self, Wording};
use aem_semantics::{Name, Side};
use itertools::Itertools;

pub(crate) use self::obstacles::Refusal;
use crate::Geography;
use crate::english::inflect::{capitalised, third_person};
use crate::frame::{Noun, Part};

pub struct Narrator {
    pub geography: Arc<Geography>,
    pub(crate) wording: Arc<Wording>,
    overflow: Overflow,
}

/// `brass-key` is "brass key".
pub(crate) fn spaced(name: &str) -> String {
    name.replace(['-', '_'], " ")
}

pub(crate) fn sentence(text: &str) -> String {
    let stop = if text.ends_with(['.', '!', '?', '"', '\'']) { "" } else { "." };
    format!("{}{stop}", capitalised(text))
}

impl Narrator {
    pub fn new(geography: Geography, wording: Wording) -> Self {
        Self { geography: geography.into(), wording: wording.into(), overflow: Overflow::default() }
    }

    /// The same, for a state that has stand-ins for these numbers.
    #[must_use]
    pub fn with(&self, overflow: &Overflow) -> Self {
        let (geography, wording) = (self.geography.clone(), self.wording.clone());
        Self { geography, wording, overflow: overflow.clone() }
    }

    pub fn is_character(&self, name: &Name) -> bool {
        self.geography.task.world.cast.characters.contains(name)
    }

    /// As a label, with no article.
    pub fn label(&self, name: &Name) -> String {
        if self.is_character(name) {
            spaced(name).split(' ').map(capitalised).join(" ")
        } else {
            spaced(name)
        }
    }

    pub fn noun(&self, name: &Name) -> String {
        let label = self.label(name);
        let is_proper =
            name.contains(|c: char| c.is_numeric() || c == '(') || label.starts_with("the ");
        if *name == self.geography.bearer() {
            "you".to_owned()
        } else if self.is_character(name) || is_proper {
            label
        } else {
            format!("the {label}")
        }
    }

    fn list<'n>(&self, names: impl Iterator<Item = &'n Name>, conjunction: &str) -> Option<String> {
        Some(series(names.unique().map(|it| self.noun(it)), conjunction))
            .filter(|it| !it.is_empty())
    }

    fn fill_for(&self, template: &str, step: &Move) -> String {
        let parameters = &self.geography.task.source.actions[step.schema].parameters;
        template::fill(template, |variable| {
            let place = parameters.iter().position(|it| it.variable.name == variable)?;
            Some(self.noun(&step.arguments[place]))
        })
    }

    /// What a player could type for it: "take the brass key".
    pub fn command(&self, action: ActionId) -> String {
        self.command_for(&self.geography.task.name_move(action))
    }

    /// The same for moves that are offered together, so that no two read alike.
    pub fn commands(&self, actions: &[ActionId]) -> Vec<String> {
        let mut commands = actions.iter().map(|&it| self.command(it)).collect_vec();
        let steps = actions.iter().map(|&it| self.geography.task.name_move(it)).collect_vec();
        let namesakes = commands.iter().cloned().zip(&steps).into_group_map();
        for (command, step) in commands.iter_mut().zip(&steps) {
            let others = &namesakes[command];
            let differs = |(place, own): &(usize, &Name)| {
                others.iter().any(|it| it.arguments.get(*place) != Some(own))
            };
            let differing =
                step.arguments.iter().enumerate().filter(differs).map(|(_, it)| self.label(it));
            let differing = differing.collect_vec();
            if others.iter().any(|it| it.name != step.name) {
                *command += &format!(" {step}");
            } else if !differing.is_empty() {
                *command += &format!(" ({})", differing.join(", "));
            }
        }
        commands
    }

    pub(crate) fn command_for(&self, step: &Move) -> String {
        let is_pattern = |it: &&String| wording::pieces(it).any(wording::is_variable);
        if let Some(pattern) = self.wording.verbs(&step.name).iter().find(is_pattern) {
            return self.fill_for(pattern, step);
        }
        if self.geography.titles[step.schema].is_sentence {
            return spaced(&step.name);
        }
        let frame = self.geography.frame(step);
        let mut said = vec![frame.verb.clone()];
        let mut last_role = None;
        for Part { role, noun, preposition, .. } in frame.parts.iter().filter(|it| it.is_said) {
            let usual = role.prepositions().phrases().next().unwrap_or_default();
            let lead = if last_role == Some(role) {
                "and"
            } else {
                preposition.as_deref().unwrap_or(usual)
            };
            said.push(lead.to_owned());
            said.push(match noun {
                Noun::Object(name) => self.noun(name),
                Noun::Words(words) => format!("the {}", words.join(" ")),
            });
            last_role = Some(role);
        }
        said.into_iter().filter(|it| !it.is_empty()).join(" ")
    }

    pub fn narrate(&self, action: ActionId) -> String {
        let step = self.geography.task.name_move(action);
        if let Some(template) = self.wording.narration(&step.name) {
            return capitalised(&self.fill_for(template, &step));
        }
        let command = self.command_for(&step);
        sentence(&match self.geography.actor(&step) {
            Some(actor) if !self.geography.is_hero(actor) => {
                format!("{} {}", self.noun(actor), third_person(&command))
            }
            None if step.side != Side::Player => format!("something happens: {command}"),
            _ => format!("you {command}"),
        })
    }
}
