//! A move with variables for some of its objects, by which a suppression names one mistake.

use std::collections::BTreeMap;
use std::fmt;

/// As in `(eat ?p apple)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MovePattern(Vec<String>);

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|it| !it.is_empty())
}

impl MovePattern {
    pub(crate) fn new<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        Self(words.into_iter().map(str::to_lowercase).collect())
    }

    pub(crate) fn parse(text: &str) -> Self {
        Self::new(words(text))
    }

    /// As in `(eat ? apple)`, which outlasts a change of the parameters' names.
    pub(crate) fn without_variables(&self) -> Self {
        Self::new(self.0.iter().map(|word| if word.starts_with('?') { "?" } else { word }))
    }

    /// Whether a step, as a plan file has it, is one of its instances.
    pub(crate) fn fits(&self, step: &str) -> bool {
        let mut objects = BTreeMap::new();
        words(step).count() == self.0.len()
            && self.0.iter().zip(words(step)).all(|(own, word)| {
                if own.starts_with('?') {
                    *objects.entry(own).or_insert(word) == word
                } else {
                    own == word
                }
            })
    }
}

impl fmt::Display for MovePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.0.join(" "))
    }
}
