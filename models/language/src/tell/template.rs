//! A story file's template, filled in. It is written for anyone, so where a variable turns out to be the
//! player, its verbs must follow: "?p gobbles ?i and runs" is "you gobble the pie and run".

use aem_semantics::wording::pieces;

use crate::english::inflect::{capitalised, without_s};
use crate::english::verbs;

const STOPS: [char; 4] = ['.', '!', '?', ';'];

#[derive(Default)]
struct Writer {
    text: String,
    /// Whether the present sentence began with "you".
    is_about_you: bool,
    follows_you: bool,
}

/// `argument` is given each piece in lower case.
pub(super) fn fill(template: &str, argument: impl Fn(&str) -> Option<String>) -> String {
    let mut writer = Writer::default();
    for piece in pieces(template) {
        match argument(&piece.to_lowercase()) {
            Some(noun) => writer.noun(&noun),
            None => writer.prose(piece),
        }
    }
    writer.text
}

impl Writer {
    fn noun(&mut self, noun: &str) {
        let follows_stop = self.text.trim_end().ends_with(['.', '!', '?']);
        self.follows_you = noun == "you";
        if follows_stop || self.text.is_empty() {
            self.is_about_you = self.follows_you;
        }
        self.text += &if follows_stop { capitalised(noun) } else { noun.to_owned() };
    }

    fn prose(&mut self, mut prose: &str) {
        if self.follows_you
            && let Some(rest) = prose.strip_prefix("'s").or_else(|| prose.strip_prefix("’s"))
        {
            self.text.push('r');
            (prose, self.follows_you, self.is_about_you) = (rest, false, false);
        }
        let mut follows_and = false;
        for word in prose.split_inclusive(' ') {
            let bare = word.trim_end_matches(|c: char| !c.is_alphabetic());
            // After "you" as an object, or after "and", it may as well be a plural.
            let is_verb = |plain: &String| {
                let is_known =
                    verbs::is_verb(plain) || ["are", "do", "were"].contains(&plain.as_str());
                self.follows_you && (self.is_about_you || is_known)
                    || follows_and && self.is_about_you && is_known
            };
            self.text += &match without_s(bare).filter(is_verb) {
                Some(plain) => word.replacen(bare, &plain, 1),
                None => word.to_owned(),
            };
            self.follows_you &= word == " " || bare.ends_with("ly");
            self.is_about_you &= !word.trim_end().ends_with(STOPS);
            follows_and = bare == "and";
        }
    }
}
