//! What a story file says of words. None of it changes the world, so it is no part of one.

use std::collections::BTreeMap;

use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wording {
    /// By action or object.
    pub(crate) synonyms: BTreeMap<Name, Vec<String>>,
    /// By action. A template names the action's parameters, as in "?who lights ?lamp".
    pub(crate) narrations: BTreeMap<Name, String>,
    /// By object.
    pub(crate) descriptions: BTreeMap<Name, String>,
}

/// A template as text and variables in turn.
pub fn pieces(template: &str) -> impl Iterator<Item = &str> {
    let mut rest = template;
    std::iter::from_fn(move || {
        let is_variable = |text: &str| {
            text.strip_prefix('?').is_some_and(|it| it.starts_with(char::is_alphabetic))
        };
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

impl Wording {
    pub fn synonyms(&self, name: &str) -> impl Iterator<Item = &str> {
        self.synonyms.get(name).into_iter().flatten().map(String::as_str)
    }

    pub fn description(&self, object: &str) -> Option<&str> {
        self.descriptions.get(object).map(String::as_str)
    }

    pub fn narration(
        &self,
        action: &str,
        argument: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        Some(
            pieces(self.narrations.get(action)?)
                .map(|it| argument(&it.to_lowercase()).unwrap_or_else(|| it.to_owned()))
                .collect(),
        )
    }
}
