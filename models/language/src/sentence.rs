//! From words to verbs, and the things that they are done to.

use std::collections::BTreeSet;

use aem_semantics::{ObjectId, SchemaId};

use crate::english::Sense;
use crate::lexicon::{Entry, Fit, Function, Lexicon};

/// What the word before a noun makes of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Part {
    #[default]
    Object,
    Origin,
    Setting,
    /// After any other preposition.
    Oblique,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mention {
    pub(crate) objects: BTreeSet<ObjectId>,
    /// The schemas that it is a topic of.
    pub(crate) topics: BTreeSet<SchemaId>,
    /// Whether it names objects, and not only their kind.
    pub(crate) is_specific: bool,
    pub(crate) part: Part,
    /// Whether it only describes the next, as in "the office door".
    pub(crate) is_modifier: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sentence {
    pub(crate) verbs: Vec<(SchemaId, Fit)>,
    pub(crate) senses: Vec<Sense>,
    pub(crate) has_verb: bool,
    pub(crate) mentions: Vec<Mention>,
    pub(crate) is_negated: bool,
    /// The words that are not known, each with whether the sentence depends on it.
    pub(crate) unknown: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Last {
    #[default]
    Other,
    Verb,
    Preposition,
    Determiner,
    Noun,
    /// In a noun's place: it may yet turn out to be an adjective.
    Unknown,
}

#[derive(Default)]
struct Reader {
    sentence: Sentence,
    part: Part,
    last: Last,
    /// An unknown word after a noun. If another follows, it says how they relate: "Noor hates tulips".
    link: Option<usize>,
}

impl Sentence {
    pub(crate) fn read(lexicon: &Lexicon, words: &[String]) -> Self {
        let mut words = words.to_vec();
        let mut reader = Reader::default();
        let mut at = 0;
        while at < words.len() {
            if !lexicon.knows(&words[at..])
                && let Some(meant) = lexicon.respell(&words[at])
            {
                words[at] = meant;
            }
            let Some((length, entry)) = lexicon.look_up(&words[at..]) else {
                reader.unknown(&words[at]);
                at += 1;
                continue;
            };
            let rest = &words[at + length..];
            let has_object = lexicon
                .look_up(rest)
                .is_some_and(|(_, it)| it.function == Some(Function::Determiner));
            reader.known(entry, rest.is_empty(), has_object, &words[at]);
            at += length;
        }
        reader.sentence
    }
}

impl Reader {
    fn unknown(&mut self, word: &str) {
        let is_noun = !matches!(self.last, Last::Other | Last::Noun) && !word.ends_with("ly");
        if !is_noun && !self.sentence.mentions.is_empty() && !word.ends_with("ly") {
            self.link = Some(self.sentence.unknown.len());
        }
        self.sentence.unknown.push((word.to_owned(), is_noun));
        self.last = if is_noun { Last::Unknown } else { Last::Other };
    }

    fn known(&mut self, entry: &Entry, is_last: bool, has_object: bool, word: &str) {
        let expects_noun = matches!(self.last, Last::Determiner | Last::Unknown)
            || !entry.named.is_empty() && (self.sentence.has_verb || is_last)
            || entry.is_noun()
                && self.sentence.has_verb
                && matches!(self.last, Last::Verb | Last::Noun)
                && !entry.verbs.iter().any(|it| it.1 == Fit::Name);
        let is_verb = entry.is_verb() && !expects_noun;
        // "Think about burning it" and "save it from burning" burn nothing.
        self.sentence.is_negated |= is_verb
            && self.last == Last::Preposition
            && word.ends_with("ing")
            && !["using", "going"].contains(&word);
        self.last =
            match entry.function {
                // "Going" in "I am going to", and "using" in "using the key", are no commands.
                Some(Function::Preposition) if word == "using" => self.preposition(Part::Oblique),
                _ if is_verb
                    && (is_last || has_object || !matches!(word, "going" | "try" | "trying")) =>
                {
                    self.verb(entry)
                }
                Some(Function::Negation) => {
                    self.sentence.is_negated = true;
                    Last::Other
                }
                Some(Function::Origin) => self.preposition(Part::Origin),
                Some(Function::Setting) => self.preposition(Part::Setting),
                Some(Function::Preposition) => self.preposition(Part::Oblique),
                Some(Function::Determiner) => Last::Determiner,
                Some(Function::Filler)
                    if entry.named.is_empty() || self.last != Last::Determiner =>
                {
                    if self.last == Last::Noun { Last::Other } else { self.last }
                }
                Some(Function::Pronoun) if entry.named.is_empty() => self.vague_noun(),
                _ if entry.is_noun() => self.noun(entry),
                Some(Function::Scenery) if self.part != Part::Object || self.last == Last::Noun => {
                    self.vague_noun()
                }
                // "A bottle of rum" is rum.
                Some(Function::Scenery) => {
                    self.sentence.unknown.push((word.to_owned(), false));
                    Last::Other
                }
                _ => {
                    self.unknown(word);
                    self.last
                }
            };
    }

    fn verb(&mut self, entry: &Entry) -> Last {
        self.sentence.verbs.extend(&entry.verbs);
        self.sentence.senses.extend(&entry.senses);
        self.sentence.has_verb = true;
        self.part =
            if entry.senses.first() == Some(&Sense::Leave) { Part::Origin } else { Part::Object };
        Last::Verb
    }

    fn preposition(&mut self, part: Part) -> Last {
        self.part = part;
        Last::Preposition
    }

    fn vague_noun(&mut self) -> Last {
        if self.last == Last::Noun
            && let Some(last) = self.sentence.mentions.last_mut()
        {
            last.is_modifier = true;
        }
        Last::Other
    }

    fn noun(&mut self, entry: &Entry) -> Last {
        let mention = Mention {
            objects: &entry.named | &entry.kinds,
            topics: entry.topics.clone(),
            is_specific: !entry.named.is_empty(),
            part: self.part,
            is_modifier: false,
        };
        if self.last == Last::Noun
            && let Some(last) = self.sentence.mentions.last_mut()
        {
            if !last.objects.is_disjoint(&mention.objects) {
                last.objects = &last.objects & &mention.objects;
                last.is_specific |= mention.is_specific;
                last.topics.clear();
                return Last::Noun;
            }
            last.is_modifier = true;
        }
        // "The dusty ledger" is the ledger, if there is only one. "The silver key" may not be the brass one.
        if self.last == Last::Unknown && entry.is_whole_name {
            for (_, is_noun) in self.sentence.unknown.iter_mut().rev().take(2) {
                *is_noun = false;
            }
        }
        if let Some(link) = self.link.take() {
            self.sentence.unknown[link].1 = true;
        }
        self.sentence.mentions.push(mention);
        Last::Noun
    }
}
