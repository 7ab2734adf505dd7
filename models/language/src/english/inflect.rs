//! The forms of words, by the regular rules and their commonest exceptions.

use rust_stemmers::{Algorithm, Stemmer};

use super::List;

const IRREGULAR: [(&str, &str); 4] =
    [("are", "is"), ("have", "has"), ("do", "does"), ("were", "was")];
pub(crate) const MODALS: List = List("can, may, must, will, should");
const PARTICIPLES: List = List(
    "lit, met, fed, hung, shut, cut, set, built, bought, brought, caught, found, made, paid, read, said, sent, sold, told, won, lost, left, held, dug, done, gone, seen, known, shown, thrown, worn, torn, drunk, sunk, slain, taken, given, eaten, broken, stolen, spoken, hidden, chosen, beaten, frozen, written, woken, burnt, spent, heard",
);
const ADJECTIVES: List = List(
    "open, dark, alive, dead, full, empty, hot, cold, warm, wet, dry, free, busy, safe, asleep, awake, ready, clean, dirty, on, off, up, down, out, hungry, thirsty, angry, happy, sad, heavy, sick, ill, well, hurt, rich, poor, sharp, blunt, clear, active, complete, loose, tight, ripe, raw, friendly, hostile, evil, weak, strong, single, stuck, secure, present, calm, quiet, intact, aboard, ajar, low, high, deep, narrow, small, large, secret",
);
/// They end as a plural or a participle would.
const SINGULARS: List = List(
    "lens, gas, canvas, atlas, bed, shed, seed, sled, ring, king, spring, string, wing, table",
);

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// "put out" is "puts out".
pub(crate) fn third_person(phrase: &str) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    if let Some((_, irregular)) = IRREGULAR.iter().find(|(plain, _)| *plain == verb) {
        return format!("{irregular}{rest}");
    }
    match verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies{rest}"),
        None if ["s", "sh", "ch", "x", "o"].iter().any(|it| verb.ends_with(it)) => {
            format!("{verb}es{rest}")
        }
        None => format!("{verb}s{rest}"),
    }
}

/// "carries" is "carry", and "coins" is "coin". `None` for a word with no such ending.
pub(crate) fn without_s(word: &str) -> Option<String> {
    if let Some((plain, _)) = IRREGULAR.iter().find(|(_, irregular)| *irregular == word) {
        return Some((*plain).to_owned());
    }
    let ends = |endings: &[&str]| endings.iter().any(|it| word.ends_with(it));
    if ends(&["ss", "us", "is"]) || word.len() < 3 || SINGULARS.has(word) {
        None
    } else if ends(&["ies"]) && word.len() > 5 {
        word.strip_suffix("ies").map(|stem| format!("{stem}y"))
    } else if ends(&["sses", "shes", "ches", "xes", "zzes", "goes"]) {
        word.strip_suffix("es").map(str::to_owned)
    } else {
        word.strip_suffix('s').map(str::to_owned)
    }
}

pub(crate) fn singular(word: &str) -> String {
    without_s(word).unwrap_or_else(|| word.to_owned())
}

pub(crate) fn is_participle(word: &str) -> bool {
    PARTICIPLES.has(word) || word.ends_with("ed") && !SINGULARS.has(word)
}

/// Whether it can follow "is".
pub(crate) fn is_adjective(word: &str) -> bool {
    let has_ending =
        ["ing", "able", "ible", "ful", "less", "ous"].iter().any(|it| word.ends_with(it));
    is_participle(word) || ADJECTIVES.has(word) || has_ending && !SINGULARS.has(word)
}

/// By its last word.
pub(crate) fn is_plural(noun: &str) -> bool {
    noun.rsplit(' ').next().and_then(without_s).is_some()
}

pub(crate) fn with_article(noun: &str) -> String {
    if is_plural(noun) {
        noun.to_owned()
    } else if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        format!("an {noun}")
    } else {
        format!("a {noun}")
    }
}
