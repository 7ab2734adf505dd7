//! Which moves a line may have meant, by the words that it shares with each. Nothing is done on a guess.

use aem_engine::Move;
use aem_semantics::wording::{is_variable, pieces};
use itertools::Itertools;

use super::Interpreter;
use super::grammar::Referents;
use super::lexicon::singulars;
use crate::english::inflect::{singular, stem};
use crate::english::nouns::{PORTALS, THESAURUS};
use crate::english::verbs::{self, DROP, GO, KINDRED, SYNONYMS, Sense};
use crate::english::{DETERMINERS, FILLERS, List, PARTICLES, PREPOSITIONS, words};
use crate::frame::{Frame, Noun, Part, Role};

/// What a move's verb is worth, by how the line has it.
const OWN_VERB: f64 = 3.0;
const SYNONYM: f64 = 2.6;
const KINDRED_VERB: f64 = 1.8;
const VAGUE_VERB: f64 = 0.8;
/// What one of its nouns is worth, by its role. An inexact word is worth a share of that.
const CHIEF_NOUN: f64 = 3.0;
const LESSER_NOUN: f64 = 2.0;
const SCENERY: f64 = 1.3;
const SETTING: f64 = 0.3;
/// What is lost for each object that the line names and the move has no part for.
const STRAY_OBJECT: f64 = 0.9;
const USUAL: [Sense; 6] =
    [Sense::Go, Sense::Take, Sense::Put, Sense::Give, Sense::Consume, Sense::Examine];
/// A move that is worth less is not offered.
pub(super) const ENOUGH: f64 = 1.4;
/// One that is worth more has a verb and a noun to go on.
pub(super) const LIKELY: f64 = 3.2;

struct Word {
    text: String,
    stem: String,
    /// It is neither an article, a preposition nor a filler.
    is_content: bool,
}

pub(super) struct Guess<'a> {
    interpreter: &'a Interpreter,
    referents: Referents<'a>,
    words: Vec<Word>,
}

fn is_content(word: &str) -> bool {
    ![DETERMINERS, PREPOSITIONS, PARTICLES, FILLERS].iter().any(|it| it.has(word))
}

fn everyday_words() -> impl Iterator<Item = &'static str> {
    let verbs = SYNONYMS.iter().chain(KINDRED).map(|(_, list)| list);
    verbs.chain(THESAURUS).flat_map(|it| it.phrases()).flat_map(|it| it.split(' '))
}

impl<'a> Guess<'a> {
    pub(super) fn new(
        interpreter: &'a Interpreter,
        referents: Referents<'a>,
        said: &[String],
    ) -> Self {
        let mut this = Self { interpreter, referents, words: Vec::new() };
        for word in &this.without_light_verbs(said) {
            let text = this.respelt(word).unwrap_or_else(|| word.clone());
            this.words.push(Word { stem: stem(&text), is_content: is_content(&text), text });
        }
        this
    }

    /// To take a nap is to nap, to give the frog a kiss is to kiss it, and to be going to sleep is to go nowhere.
    fn without_light_verbs(&self, said: &[String]) -> Vec<String> {
        let Interpreter { lexicon, narrator } = self.interpreter;
        let is_deed = |word: &String| {
            let mut own = narrator.geography.titles.iter().map(|it| &it.verb);
            (verbs::is_verb(word) || own.contains(word)) && lexicon.objects_with(word).is_empty()
        };
        let mut said = said.to_vec();
        if let Some(at) =
            said.windows(3).position(|it| it[0] == "going" && it[1] == "to" && is_deed(&it[2]))
        {
            said.drain(at..at + 2);
        }
        if let Some(light) = said.iter().position(|it| List("take, have, give").has(it))
            && let Some(article) = (light..said.len()).find(|&at| List("a, an").has(&said[at]))
            && let Some(deed) = (article..said.len()).take(3).find(|&at| is_deed(&said[at]))
        {
            said[light] = said[deed].clone();
            said.drain(article..=deed);
        }
        said
    }

    fn known_words(&self) -> impl Iterator<Item = &str> {
        let own = self.interpreter.lexicon.vocabulary.iter().map(String::as_str);
        own.chain(everyday_words().map(|it| -> &str { it }))
    }

    fn is_known(&self, word: &str) -> bool {
        let own = stem(word);
        // "Enterance" has the stem of "enter", and is no form of it.
        let is_form = |known: &str| {
            word.len() <= own.len() + 3 && known.get(..2) == word.get(..2) && stem(known) == own
        };
        !is_content(word) || self.known_words().any(|it| it == word || is_form(it))
    }

    /// The known word that is a slip of the finger away. A short word is too near too many others.
    fn respelt(&self, word: &str) -> Option<String> {
        let length = word.chars().count();
        if length < 3 || self.is_known(word) {
            return None;
        }
        let is_near = |known: &&str| {
            let is_slip = length > 4
                || known.len() > length
                || known.chars().sorted().eq(word.chars().sorted());
            is_slip
                && known.chars().next() == word.chars().next()
                && strsim::damerau_levenshtein(known, word) <= 1 + usize::from(length >= 7)
        };
        let near = self.known_words().filter(is_near);
        near.min_by_key(|it| strsim::damerau_levenshtein(it, word)).map(str::to_owned)
    }

    /// A word in a noun's place that means nothing here.
    pub(super) fn unknown_noun(&self) -> Option<&str> {
        let mut pairs = self.words.iter().tuple_windows();
        let found =
            pairs.find(|(before, it)| DETERMINERS.has(&before.text) && !self.is_known(&it.text));
        found.map(|(_, it)| it.text.as_str())
    }

    fn has_verb(&self) -> bool {
        (0..self.words.len())
            .any(|at| self.could_be_verb(at) && verbs::is_verb(&self.words[at].text))
    }

    fn could_be_verb(&self, at: usize) -> bool {
        at == 0 || !DETERMINERS.has(&self.words[at - 1].text)
    }

    /// Where the phrase starts. A verb's particle may come later.
    fn find(&self, phrase: &str) -> impl Iterator<Item = usize> {
        let stems = phrase.split(' ').map(stem).collect_vec();
        let is_parted = stems.len() == 2 && phrase.split(' ').any(|it| PARTICLES.has(it));
        (0..self.words.len()).filter(move |&at| {
            let said = self.words[at..].iter().map(|it| &it.stem);
            said.clone().take(stems.len()).eq(&stems)
                || is_parted && self.words[at].stem == stems[0] && said.clone().contains(&stems[1])
        })
    }

    /// The best verb, and where it is.
    fn verb(&self, step: &Move, frame: &Frame) -> Option<(f64, usize)> {
        let stated = self.interpreter.narrator.wording.verbs(&step.name).iter();
        let stated = stated.filter_map(|it| words(it).into_iter().next()).collect_vec();
        let bare = frame.verb.split(' ').next().unwrap_or_default();
        let is_travel = frame.has(Role::Destination);
        let mut verbs = vec![(frame.verb.as_str(), OWN_VERB), (bare, KINDRED_VERB)];
        if is_travel && bare == "take" {
            // `take-stairs` takes nothing.
            verbs = vec![(bare, KINDRED_VERB)];
        } else {
            verbs.extend(verbs::synonyms(&frame.verb).map(|it| (it, SYNONYM)));
        }
        verbs.extend(stated.iter().map(|it| (it.as_str(), OWN_VERB)));
        verbs.extend(GO.phrases().filter(|_| is_travel).map(|it| (it, SYNONYM)));
        let senses = frame.sense.into_iter().chain(frame.outcomes.iter().copied());
        verbs.extend(senses.flat_map(verbs::of_sense).map(|it| (it, KINDRED_VERB)));
        verbs.extend(verbs::of_sense(Sense::Use).filter(|_| !is_travel).map(|it| (it, VAGUE_VERB)));
        let titles = &self.interpreter.narrator.geography.titles;
        let mut found = Vec::new();
        for (verb, worth) in verbs {
            // Where the world has `sell`, selling is hardly giving.
            let is_anothers = worth == KINDRED_VERB
                && verb != bare
                && titles.iter().any(|it| it.verb == verb && it.noun.is_empty());
            let worth = if is_anothers { VAGUE_VERB } else { worth };
            // "Take me to" is more than "take".
            let worth = worth + if verb.contains(' ') { 0.3 } else { 0.0 };
            let starts = self.words.iter().any(|it| it.text.get(..1) == verb.get(..1));
            let places = starts.then(|| self.find(verb)).into_iter().flatten();
            found.extend(places.filter(|&at| self.could_be_verb(at)).map(|at| (worth, at)));
        }
        found.into_iter().rev().max_by(|left, right| left.0.total_cmp(&right.0))
    }

    /// From 0 to 1: how surely the word at `at` is one of `own`.
    fn likeness(&self, at: usize, own: &[String]) -> f64 {
        let Word { text, stem: said, .. } = &self.words[at];
        let is_kin = |word: &String| {
            let mut groups = THESAURUS.iter().filter(|it| it.has(word));
            groups.any(|group| group.phrases().any(|it| self.find(it).contains(&at)))
        };
        // "Screw driver", "torch" for a blowtorch, and "lab".
        let is_part = |word: &String| {
            let is_within = |part: &str, whole: &str| {
                part.len() >= 3
                    && whole.len() > part.len() + 1
                    && (whole.starts_with(part) || whole.ends_with(part))
            };
            is_within(&singular(text), word) || is_within(word, text)
        };
        // "Space suit" for a spacesuit, and "medical bay" for a medbay.
        let is_blend = |word: &String| {
            let mut pairs = self.words.iter().enumerate().tuple_windows();
            pairs.any(|((place, first), (_, second))| {
                (place == at || place + 1 == at)
                    && word
                        .strip_suffix(&second.text)
                        .is_some_and(|start| start.len() >= 3 && first.text.starts_with(start))
            })
        };
        if own.iter().any(|it| stem(it) == *said || is_blend(it)) {
            1.0
        } else if own.iter().any(is_kin) {
            0.8
        } else if own.iter().any(is_part) {
            0.6
        } else {
            0.0
        }
    }

    /// What the word at `at` says for a part, as a share of its worth.
    fn share(&self, at: usize, part: &Part, frame: &Frame) -> f64 {
        let text = self.words[at].text.as_str();
        let name = match &part.noun {
            Noun::Words(own) if self.words[at].is_content => {
                return self.likeness(at, &singulars(own));
            }
            Noun::Words(_) => return 0.0,
            Noun::Object(name) => name,
        };
        let Interpreter { lexicon, narrator } = self.interpreter;
        let Some(names) = lexicon.names(name) else { return 0.0 };
        let is_referred_to = match text {
            "it" | "them" | "that" => self.referents.it == Some(name),
            "him" | "her" | "you" => self.referents.person == Some(name),
            _ => {
                part.role == Role::Theme
                    && narrator.geography.places.contains(name)
                    && PORTALS.has(text)
            }
        };
        if is_referred_to {
            return 0.5;
        }
        if part.role == Role::Theme
            && self.words[at].is_content
            && frame.alias.contains(&singular(text))
        {
            return 0.9;
        }
        let by_name = names.whole.iter().map(|it| self.likeness(at, it)).fold(0.0, f64::max);
        let is_telling = self.words[at].is_content || text.len() == 1 && at > 1;
        if is_telling { by_name.max(0.45 * self.likeness(at, &names.kinds)) } else { 0.0 }
    }

    pub(super) fn worth(&self, step: &Move) -> f64 {
        let Interpreter { lexicon, narrator } = self.interpreter;
        let frame = narrator.geography.frame(step);
        let verb = self.verb(step, &frame);
        let mut total = verb.map_or(if self.has_verb() { -0.6 } else { 0.0 }, |(worth, _)| worth);
        // Anything can be dropped, so a loose verb more likely means what only this thing is for.
        if DROP.has(&frame.verb) && total < SYNONYM {
            total -= if verb.is_some() { 0.5 } else { CHIEF_NOUN };
        }
        // The usual actions have many verbs here, so one that is unknown more likely means another.
        if verb.is_none() && !frame.sense.is_some_and(|it| USUAL.contains(&it)) {
            total += 0.3;
        }
        let mut unused =
            (0..self.words.len()).filter(|&at| verb.is_none_or(|(_, own)| own != at)).collect_vec();
        for part in &frame.parts {
            let worth = match part.role {
                Role::Theme | Role::Complement | Role::Destination => CHIEF_NOUN,
                Role::Instrument if verb.is_some_and(|(_, at)| self.words[at].stem == "use") => {
                    CHIEF_NOUN
                }
                Role::Setting => SETTING,
                _ => LESSER_NOUN,
            };
            let mut shares = Vec::new();
            unused.retain(|&at| {
                shares.push(self.share(at, part, &frame));
                shares.last() == Some(&0.0)
            });
            let (best, sum) =
                (shares.iter().copied().fold(0.0, f64::max), shares.iter().sum::<f64>());
            // One word says less for a long name in the action's own.
            let worth_now = if matches!(&part.noun, Noun::Words(own) if own.len() > 2) {
                LESSER_NOUN
            } else {
                worth
            };
            total += worth_now * (best + 0.25 * (sum - best).min(2.0));
            let has_more = unused.iter().any(|&at| self.words[at].is_content);
            total -= match part.role {
                _ if best > 0.0 => 0.0,
                // "Go fishing" goes nowhere.
                Role::Destination if has_more && !frame.has(Role::Theme) && GO.has(&frame.verb) => {
                    1.2
                }
                Role::Theme | Role::Complement | Role::Destination => 0.3,
                _ => 0.0,
            };
        }
        let templates = narrator
            .wording
            .verbs(&step.name)
            .iter()
            .map(String::as_str)
            .chain(narrator.wording.narration(&step.name));
        let mut scenery =
            templates.flat_map(pieces).filter(|it| !is_variable(it)).flat_map(words).collect_vec();
        scenery.extend(frame.scenery.iter().chain(&frame.upshot).cloned());
        // To name the shopkeeper is no argument against a sale that has no part for anyone.
        let is_person =
            |part: &Part| part.object().is_some_and(|it| narrator.geography.is_person(it));
        for at in unused.into_iter().filter(|&at| self.words[at].is_content) {
            let likeness = self.likeness(at, &singulars(&scenery));
            if likeness > 0.0 {
                total += SCENERY * likeness;
            } else if lexicon
                .objects_with(&self.words[at].text)
                .iter()
                .any(|it| !narrator.geography.is_person(it) || frame.parts.iter().any(is_person))
            {
                total -= STRAY_OBJECT;
            }
        }
        total
    }
}
