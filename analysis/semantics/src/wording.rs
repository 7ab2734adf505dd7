//! What a story file says of words. None of it changes the world, so it is no part of one.
//!
//! A template is a text that names variables, as in "?who lights ?lamp".

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Atom, Name};

/// In the wording of a function, it stands for the number.
pub const VALUE: &str = "?value";

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Wording {
    /// By object.
    pub(crate) synonyms: BTreeMap<Name, Vec<String>>,
    pub(crate) descriptions: BTreeMap<Name, String>,
    /// By action, as templates over its parameters.
    pub(crate) verbs: BTreeMap<Name, Vec<String>>,
    pub(crate) narrations: BTreeMap<Name, String>,
    /// By action, and by the predicate or function that stands in its way, where it is for only one.
    pub(crate) refusals: BTreeMap<(Name, Option<Name>), String>,
    pub(crate) phrasings: Vec<Phrasing>,
    pub aim: Option<String>,
}

/// How to say a fact, a fluent or a task.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Phrasing {
    pub(crate) name: Name,
    /// Variables, and objects where it is only for those.
    pub arguments: Vec<Name>,
    pub holds: String,
    pub fails: Option<String>,
}

/// Whether a piece of a template is one.
pub fn is_variable(text: &str) -> bool {
    text.strip_prefix('?').is_some_and(|it| it.starts_with(char::is_alphabetic))
}

/// A template as text and variables in turn.
pub fn pieces(template: &str) -> impl Iterator<Item = &str> {
    let mut rest = template;
    std::iter::from_fn(move || {
        let mut starts = rest.char_indices().skip(1);
        let end = if is_variable(rest) {
            starts.find(|&(_, c)| !c.is_alphanumeric() && !"-_".contains(c))
        } else {
            starts.find(|&(at, _)| is_variable(&rest[at..]))
        };
        let piece;
        (piece, rest) = rest.split_at(end.map_or(rest.len(), |it| it.0));
        (!piece.is_empty()).then_some(piece)
    })
}

/// `argument` is given each piece in lower case.
pub fn fill(template: &str, argument: impl Fn(&str) -> Option<String>) -> String {
    let filled = |piece: &str| argument(&piece.to_lowercase()).unwrap_or_else(|| piece.to_owned());
    pieces(template).map(filled).collect()
}

impl Wording {
    pub fn synonyms(&self, object: &str) -> &[String] {
        self.synonyms.get(object).map_or(&[], Vec::as_slice)
    }

    pub fn description(&self, object: &str) -> Option<&str> {
        self.descriptions.get(object).map(String::as_str)
    }

    pub fn verbs(&self, action: &str) -> &[String] {
        self.verbs.get(action).map_or(&[], Vec::as_slice)
    }

    pub fn narration(&self, action: &str) -> Option<&str> {
        self.narrations.get(action).map(String::as_str)
    }

    pub fn refusal(&self, action: &Name, obstacle: Option<&Name>) -> Option<&str> {
        self.refusals.get(&(action.clone(), obstacle.cloned())).map(String::as_str)
    }

    /// Of those that fit, the one that names the most objects.
    pub fn phrasing(&self, atom: &Atom) -> Option<&Phrasing> {
        let fits = |phrasing: &&Phrasing| {
            let mut pairs = phrasing.arguments.iter().zip(&atom.arguments);
            phrasing.name == *atom.predicate.name()
                && phrasing.arguments.len() == atom.arguments.len()
                && pairs.all(|(own, given)| is_variable(own) || own == given.name())
        };
        let fitting = self.phrasings.iter().filter(fits);
        fitting.min_by_key(|it| it.arguments.iter().filter(|own| is_variable(own)).count())
    }
}
