//! Names ignore case, and the lifted world has them in lower case. This gives them back as they were written.

use std::collections::hash_map::Entry;

use aem_syntax::{List, Word};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Name;

#[derive(Default)]
pub(super) struct Spelling(FxHashMap<Name, String>);

impl Spelling {
    /// Each word as the first of the lists that has it spells it.
    pub(super) fn of<'a>(lists: impl IntoIterator<Item = &'a List>) -> Self {
        let mut spelling = Self::default();
        for list in lists {
            let tokens = list.0.descendants_with_tokens().filter_map(|it| it.into_token());
            for word in tokens.filter(|token| token.kind().is_word()).map(Word) {
                if let Entry::Vacant(entry) = spelling.0.entry(word.name()) {
                    entry.insert(word.text().to_owned());
                }
            }
        }
        spelling
    }

    pub(super) fn apply(&self, text: &str) -> String {
        let is_between = |it: char| it.is_whitespace() || it == '(' || it == ')';
        let is_in_capitals = self.0.get("define").is_some_and(|it| it == "DEFINE");
        let new_word = |word: &str| if is_in_capitals { word.to_uppercase() } else { word.into() };
        let mut spelt = String::new();
        for (_, run) in &text.chars().chunk_by(|&it| is_between(it)) {
            let run: String = run.collect();
            // The name of a new action is a verb, and then a name that there is.
            let (verb, rest) = run.split_at(run.find(['-', '_']).map_or(0, |joint| joint + 1));
            match (self.0.get(run.as_str()), self.0.get(rest)) {
                (Some(word), _) => spelt += word,
                (None, Some(rest)) => spelt += &(new_word(verb) + rest),
                (None, None) => spelt += &new_word(&run),
            }
        }
        spelt
    }
}
