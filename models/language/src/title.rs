//! An action's name, read as English: `throw-at-crystal` is a verb, a preposition and a noun.

use aem_semantics::World;
use itertools::Itertools;

use crate::english::nouns::PLACEHOLDERS;
use crate::english::verbs::{self, Sense};
use crate::english::{DETERMINERS, List, PARTICLES, PREPOSITIONS, words};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Title {
    /// With its particle, as in "put out".
    pub(crate) verb: String,
    pub(crate) preposition: Option<String>,
    pub(crate) noun: Vec<String>,
    pub(crate) sense: Option<Sense>,
    /// Whether it says all by itself, as `proceed-cautiously-to-the-cave` does.
    pub(crate) is_sentence: bool,
}

impl Title {
    pub(crate) fn of(name: &str, world: &World) -> Self {
        let mut name = words(name);
        // `player-move` and `hero_attack` say who does it.
        if name.len() > 1 && !verbs::is_verb(&name[0]) && verbs::is_verb(&name[1]) {
            name.remove(0);
        }
        let Some(first) = name.first() else { return Self::default() };
        if let Some(parts) = unglued(first, world) {
            name.splice(..1, parts);
        }
        let mut verb = name.remove(0);
        if name.first().is_some_and(|it| PARTICLES.has(it))
            && (name.len() == 1
                || !PREPOSITIONS.has(&name[0])
                || verbs::is_verb(&format!("{verb} {}", name[0])))
        {
            verb = format!("{verb} {}", name.remove(0));
        }
        name.retain(|it| !PLACEHOLDERS.has(it) && !DETERMINERS.has(it));
        let preposition =
            name.first().is_some_and(|it| PREPOSITIONS.has(it)).then(|| name.remove(0));
        while name.last().is_some_and(|it| PREPOSITIONS.has(it)) {
            name.pop();
        }
        let bare = verb.split(' ').next().unwrap_or_default();
        let sense = verbs::senses(&verb).chain(verbs::senses(bare)).next();
        let is_noun = |it: &String| {
            !PREPOSITIONS.has(it) && !List("and, is, along, while").has(it) && !it.ends_with("ly")
        };
        let is_sentence = name.len() > 3 || !name.iter().all(is_noun);
        Self { verb, preposition, noun: name, sense, is_sentence }
    }
}

/// `pickupobject` is three words. `settle` is one, since `tle` is none.
fn unglued(word: &str, world: &World) -> Option<Vec<String>> {
    if verbs::is_verb(word) {
        return None;
    }
    let is_noun = |rest: &str| {
        PLACEHOLDERS.has(rest)
            || world.objects.iter().any(|it| it.name == rest || it.types.contains(rest))
    };
    let splits = word.char_indices().skip(2).map(|(at, _)| word.split_at(at));
    for (verb, rest) in splits.filter(|(verb, _)| verbs::is_verb(verb)) {
        for link in PARTICLES.phrases().chain(PREPOSITIONS.phrases()).chain([""]) {
            if let Some(noun) = rest.strip_prefix(link).filter(|it| it.is_empty() || is_noun(it)) {
                let parts = [verb, link, noun].into_iter().filter(|it| !it.is_empty());
                return Some(parts.map(str::to_owned).collect_vec());
            }
        }
    }
    None
}
