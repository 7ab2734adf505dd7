//! What each word and key phrase can mean in one world.

use std::collections::BTreeSet;

use aem_semantics::wording::Wording;
use aem_semantics::{Action, ObjectId, SchemaId, Term, Types};
use itertools::Itertools;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::Geography;
use crate::english::{self, Sense};

/// How well a verb fits an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// As "throw" fits burning, given a fire.
    Indirect,
    /// As "use" fits anything, given something to use.
    Vague,
    Related,
    Synonym,
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Negation,
    Determiner,
    Origin,
    Setting,
    Preposition,
    Pronoun,
    Scenery,
    Filler,
}

/// All that a phrase can be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    /// With the schema.
    pub(crate) verbs: Vec<(SchemaId, Fit)>,
    /// It is a verb, even if no action here fits it.
    pub(crate) senses: Vec<Sense>,
    /// The objects that it names, or is part of the name of.
    pub(crate) named: BTreeSet<ObjectId>,
    /// The objects that it is a type of.
    pub(crate) kinds: BTreeSet<ObjectId>,
    /// The schemas that speak of it, in a predicate or in their own names.
    pub(crate) topics: BTreeSet<SchemaId>,
    /// Whether it is all of some object's name.
    pub(crate) is_whole_name: bool,
    pub(crate) is_predicate: bool,
    pub(crate) function: Option<Function>,
}

impl Entry {
    pub(crate) fn is_verb(&self) -> bool {
        !self.verbs.is_empty() || !self.senses.is_empty()
    }

    pub(crate) fn is_noun(&self) -> bool {
        !self.named.is_empty()
            || !self.kinds.is_empty()
            || !self.topics.is_empty()
            || self.is_predicate
    }
}

const LONGEST_PHRASE: usize = 5;

pub(crate) struct Lexicon {
    stemmer: Stemmer,
    /// By stems, joined with spaces.
    entries: FxHashMap<String, Entry>,
    /// The words that a misspelling may have been meant for.
    spellings: BTreeSet<String>,
}

/// In lower case, with `room1a` as `room 1 a`, and `don't` as `do not`.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not");
    let runs = text.chars().chunk_by(|c| (c.is_alphabetic(), c.is_numeric()));
    runs.into_iter()
        .filter(|(kind, _)| *kind != (false, false))
        .map(|(_, run)| run.collect())
        .collect()
}

pub(crate) fn phrases(list: &str) -> impl Iterator<Item = &str> {
    list.split(", ")
}

impl Lexicon {
    pub(crate) fn new(geography: &Geography, wording: &Wording) -> Self {
        let mut this = Self {
            stemmer: Stemmer::create(Algorithm::English),
            entries: FxHashMap::default(),
            spellings: BTreeSet::new(),
        };
        this.learn_english();
        let world = &geography.task.source;
        for (index, object) in world.objects.iter_enumerated() {
            for word in words(&object.name) {
                this.entry(&word).named.insert(index);
            }
            for name in wording.synonyms(&object.name).iter().map(String::as_str).chain([object.name.as_str()]) {
                let entry = this.entry(name);
                entry.named.insert(index);
                entry.is_whole_name = true;
            }
            for word in
                object.types.iter().filter(|it| **it != Types::ROOT).flat_map(|it| words(it))
            {
                this.entry(&word).kinds.insert(index);
            }
        }
        for word in world.init.iter().flat_map(|atom| words(&atom.predicate.subject())).unique() {
            this.entry(&word).is_predicate = true;
        }
        for (schema, action) in world.actions.iter_enumerated() {
            this.learn_action(schema, action, geography);
            for phrase in wording.verbs(&action.name) {
                this.entry(phrase).verbs.push((schema, Fit::Name));
            }
        }
        for group in english::THESAURUS {
            this.learn_alike(group);
        }
        this
    }

    /// A word that the world does not use comes to mean what the others of its group do.
    fn learn_alike(&mut self, group: &str) {
        let known =
            |phrase: &str| self.entries.get(&self.key(&words(phrase))).filter(|it| it.is_noun());
        let (used, unused): (Vec<&str>, Vec<&str>) =
            phrases(group).partition(|it| known(it).is_some());
        let meanings = used.into_iter().filter_map(known).cloned().collect_vec();
        for (phrase, meaning) in unused.into_iter().cartesian_product(meanings) {
            let entry = self.entry(phrase);
            entry.named.extend(meaning.named);
            entry.kinds.extend(meaning.kinds);
            entry.topics.extend(meaning.topics);
        }
    }

    fn key(&self, words: &[String]) -> String {
        words.iter().map(|word| self.stemmer.stem(word)).join(" ")
    }

    fn entry(&mut self, phrase: &str) -> &mut Entry {
        let words = words(phrase);
        self.spellings.extend(words.iter().cloned());
        self.entries.entry(self.key(&words)).or_default()
    }

    fn learn_english(&mut self) {
        let functions = [
            (Function::Filler, english::FILLERS),
            (Function::Scenery, english::SCENERY),
            (Function::Pronoun, english::PRONOUNS),
            (Function::Preposition, english::PREPOSITIONS),
            (Function::Setting, english::SETTINGS),
            (Function::Origin, english::ORIGINS),
            (Function::Determiner, english::DETERMINERS),
            (Function::Negation, english::NEGATIONS),
        ];
        for (function, list) in functions {
            for phrase in phrases(list) {
                self.entry(phrase).function = Some(function);
            }
        }
        for (sense, list) in english::VERBS {
            for phrase in phrases(list) {
                self.entry(phrase).senses = vec![*sense];
            }
        }
        for (senses, list) in english::LOOSE_VERBS {
            for phrase in phrases(list) {
                let known = &mut self.entry(phrase).senses;
                *known = known.iter().chain(*senses).copied().unique().collect();
            }
        }
    }

    fn learn_action(&mut self, schema: SchemaId, action: &Action, geography: &Geography) {
        let name = words(&action.name);
        let travels = geography.travels[schema].is_some();
        let mut senses = self.senses_of(action, &name, travels);
        // To move a thing is not to go anywhere.
        senses.retain(|&it| it != Sense::Go || travels || geography.location.is_none());
        let destroys = senses.contains(&Sense::Destroy);
        for entry in self.entries.values_mut() {
            let place = entry
                .senses
                .iter()
                .position(|&it| senses.contains(&if it == Sense::Leave { Sense::Go } else { it }));
            let fit = place.map(|place| if place == 0 { Fit::Synonym } else { Fit::Related });
            // Nothing is destroyed on a loose word, unless the means is named.
            let loose = if destroys {
                entry
                    .senses
                    .iter()
                    .any(|it| matches!(it, Sense::Any | Sense::Consign))
                    .then_some(Fit::Indirect)
            } else {
                entry.senses.contains(&Sense::Any).then_some(Fit::Vague)
            };
            entry.verbs.extend(fit.or(loose).map(|fit| (schema, fit)));
        }
        if let Some(first_word) = name.first() {
            self.entry(first_word).verbs.push((schema, Fit::Name));
            self.entry(&name.join(" ")).verbs.push((schema, Fit::Name));
        }
        let mut topics = name.into_iter().skip(1).collect_vec();
        if destroys {
            topics.extend(["fire", "flames"].map(String::from));
        }
        action.visit_atoms(&mut |atom| topics.extend(words(&atom.predicate.subject())));
        for word in topics {
            self.entry(&word).topics.insert(schema);
        }
    }

    fn senses_of(&self, action: &Action, name: &[String], travels: bool) -> Vec<Sense> {
        let is_named = |phrase: &str| name.starts_with(&words(phrase));
        let mut senses = english::VERBS
            .iter()
            .filter(|(_, list)| phrases(list).any(is_named))
            .map(|(sense, _)| *sense)
            .collect_vec();
        if travels {
            senses.push(Sense::Go);
        }
        if !senses.is_empty() {
            return senses;
        }
        let literals = action.effects.iter().flat_map(|effect| effect.literals()).collect_vec();
        let by_effect = english::EFFECTS.iter().filter(|(word, adds, _)| {
            literals.iter().any(|it| {
                it.positive == *adds
                    && self.key(&words(it.atom.predicate.name())).split(' ').any(|own| own == *word)
            })
        });
        let actor = action.parameters.first().map(|it| it.term());
        let is_acquisition = |terms: &[Term]| terms.len() == 2 && Some(&terms[0]) == actor.as_ref();
        senses.extend(by_effect.map(|(.., sense)| *sense));
        if literals.iter().any(|it| it.positive && is_acquisition(&it.atom.arguments)) {
            senses.push(Sense::Take);
        }
        senses
    }

    /// The longest phrase that these words start with, and how many it takes. Two words may be one in a name.
    pub(crate) fn look_up(&self, words: &[String]) -> Option<(usize, &Entry)> {
        let phrase =
            |length: usize| Some((length, self.entries.get(&self.key(words.get(..length)?))?));
        let compound = || {
            Some((
                2,
                self.entries
                    .get(&self.key(&[words.get(..2)?.concat()]))
                    .filter(|it| !it.named.is_empty())?,
            ))
        };
        (2..=LONGEST_PHRASE).rev().find_map(phrase).or_else(compound).or_else(|| phrase(1))
    }

    /// Whether the first word can stand as it is. "Enterance" has the stem of "enter", and is no form of it.
    pub(crate) fn knows(&self, words: &[String]) -> bool {
        let is_plain = |word: &String| {
            word.len() <= self.stemmer.stem(word).len() + 3
                || self.spellings.contains(word)
                || word.ends_with("ing")
        };
        self.look_up(words).is_some() && words.first().is_some_and(is_plain)
    }

    /// The one known word that is a slip of the finger away. A short word is too near too many others.
    pub(crate) fn respell(&self, word: &str) -> Option<String> {
        let length = word.chars().count();
        let is_near = |known: &&String| {
            let is_slip = match length {
                0..3 => false,
                3 | 4 => {
                    known.len() >= length
                        && (known.len() > length
                            || known.chars().sorted().eq(word.chars().sorted()))
                }
                _ => true,
            };
            is_slip
                && known.chars().next() == word.chars().next()
                && strsim::damerau_levenshtein(known, word) <= 1 + usize::from(length >= 8)
        };
        let is_of_world = |known: &&String| {
            self.look_up(&[(*known).clone()]).is_some_and(|(_, it)| {
                !it.named.is_empty() || it.verbs.iter().any(|it| it.1 == Fit::Name)
            })
        };
        let near = self.spellings.iter().filter(is_near).max_set_by_key(is_of_world);
        near.into_iter().unique_by(|it| self.stemmer.stem(it)).exactly_one().ok().cloned()
    }
}
