//! A story file's synonyms, narrations and descriptions.

use aem_syntax::{List, TextRange};

use super::Lowerer;
use crate::wording::Wording;
use crate::{Name, Role, SymbolKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordingSource {
    pub wording: Wording,
    /// Each action that is named, with where its template is, if it has one.
    pub actions: Vec<(Name, TextRange, Option<TextRange>)>,
}

impl Lowerer<'_> {
    pub(super) fn wording(&mut self, keyword: &str, section: &List, source: &mut WordingSource) {
        let items = section.tail();
        let is_single = matches!(keyword, ":narration" | ":description");
        let has_its_texts = items.len() == 2 || !is_single && items.len() > 2;
        let word = if has_its_texts { items[0].as_name() } else { None };
        let Some(word) = word else {
            let subject =
                if matches!(keyword, ":verbs" | ":narration") { "ACTION" } else { "OBJECT" };
            return self.malformed(
                section.focus(),
                format!(
                    "expected `({keyword} {subject} \"TEXT\"{})`",
                    if is_single { "" } else { "..." }
                ),
            );
        };
        let is_action = matches!(keyword, ":verbs" | ":narration");
        let name = self.occurs(
            if is_action { SymbolKind::Action } else { SymbolKind::Object },
            Role::Read,
            word,
        );
        if is_action {
            source.actions.push((name.clone(), word.range(), is_single.then(|| items[1].range())));
        }
        for text in items[1..].iter().filter_map(|item| self.text(item)) {
            match keyword {
                ":narration" => {
                    source.wording.narrations.insert(name.clone(), text);
                }
                ":description" => {
                    source.wording.descriptions.insert(name.clone(), text);
                }
                _ => source.wording.synonyms.entry(name.clone()).or_default().push(text),
            }
        }
    }
}
