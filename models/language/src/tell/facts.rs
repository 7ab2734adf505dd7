//! A fact, or its absence, as a clause. The story file's wording comes first. Without one, the shape of the
//! predicate's name says what sort of clause it is: `covets`, `lamp-lit`, `weak-to`.

use aem_diagnostics::wording::series;
use aem_semantics::{Atom, Name, Term};
use itertools::Itertools;

use super::{Narrator, spaced, template};
use crate::english::inflect::{
    MODALS, is_adjective, is_participle, is_plural, third_person, with_article, without_s,
};
use crate::english::nouns::{PLACEHOLDERS, THESAURUS};
use crate::english::{List, PREPOSITIONS, words};
use crate::relations::Relation;

/// With no subject, they are about the player.
const PERSONAL: List = List(
    "alive, dead, hungry, thirsty, tired, asleep, awake, hurt, injured, sick, caught, free, armed",
);

/// Who or what a clause is about.
pub(super) struct Subject {
    text: String,
    /// "You" is too.
    is_plural: bool,
}

impl Subject {
    pub(super) fn new(text: String) -> Self {
        let is_plural = text == "you" || text.starts_with("the ") && is_plural(&text);
        Self { text, is_plural }
    }

    fn with(&self, verb: &str) -> String {
        let verb = if self.is_plural { verb.to_owned() } else { third_person(verb) };
        format!("{} {verb}", self.text)
    }

    pub(super) fn is(&self, holds: bool, rest: &str) -> String {
        format!("{}{} {rest}", self.with("are"), not(holds))
    }

    /// `deed` starts with a verb in its plain form.
    pub(super) fn does(&self, holds: bool, deed: &str) -> String {
        if holds { self.with(deed) } else { format!("{} not {deed}", self.with("do")) }
    }
}

fn not(holds: bool) -> &'static str {
    if holds { "" } else { " not" }
}

fn there_is(holds: bool, noun: &str) -> String {
    let verb = if is_plural(noun) { "are" } else { "is" };
    let noun = if holds { with_article(noun) } else { format!("no {noun}") };
    format!("there {verb} {noun}")
}

/// "lamp lit" is the lamp, and what it is like.
fn noun_and_adjective(said: &[String]) -> Option<(Subject, &str)> {
    let (last, noun) = said.split_last()?;
    let is_noun = noun.first().is_some_and(|it| !is_adjective(it) && !PREPOSITIONS.has(it));
    (is_noun && is_adjective(last))
        .then(|| (Subject::new(format!("the {}", noun.join(" "))), &**last))
}

impl Narrator {
    pub(super) fn subject(&self, name: &Name) -> Subject {
        Subject::new(self.noun(name))
    }

    /// A variable stands for anything of its type.
    fn term(&self, term: &Term) -> String {
        match term {
            Term::Object(name) => self.noun(name),
            Term::Variable(_) => "one".to_owned(),
        }
    }

    /// In the story file's words, if it has them. `number` is a fluent's.
    pub(super) fn phrased(&self, atom: &Atom, holds: bool, number: Option<&str>) -> Option<String> {
        let phrasing = self.wording.phrasing(atom)?;
        let template = if holds { &phrasing.holds } else { phrasing.fails.as_ref()? };
        let text = template::fill(template, |variable| {
            match phrasing.arguments.iter().position(|it| it.starts_with('?') && it == variable) {
                Some(place) => Some(self.term(&atom.arguments[place])),
                None => {
                    number.filter(|_| variable == aem_semantics::wording::VALUE).map(str::to_owned)
                }
            }
        });
        Some(text.trim_end_matches('.').to_owned())
    }

    /// `here` is where the player is.
    pub(super) fn fact(&self, atom: &Atom, holds: bool, here: Option<&Name>) -> String {
        if let Some(text) = self.phrased(atom, holds, None) {
            return text;
        }
        let bearer = self.geography.bearer();
        let at = |place: &Name| {
            if Some(place) == here { "here".to_owned() } else { format!("at {}", self.noun(place)) }
        };
        let mut said = words(&atom.predicate.subject());
        said.retain(|it| it != "is");
        match self.geography.relation(atom) {
            Relation::At { thing, place } => {
                self.subject(&thing.unwrap_or(bearer)).is(holds, &at(&place))
            }
            Relation::Holds { who, thing } if said != ["received"] => self
                .subject(&who.unwrap_or(bearer))
                .does(holds, &format!("have {}", self.noun(&thing))),
            Relation::Inside { thing, container } => {
                self.subject(&thing).is(holds, &format!("in {}", self.noun(&container)))
            }
            Relation::Mark(place) => self.mark(&said, holds, &place, &at(&place)),
            Relation::Between(from, to) => {
                let way = match here {
                    Some(here) if *here == from => format!("to {}", self.noun(&to)),
                    Some(here) if *here == to => format!("to {}", self.noun(&from)),
                    _ => format!("from {} to {}", self.noun(&from), self.noun(&to)),
                };
                match said.last() {
                    Some(last)
                        if List("connected, adjacent, linked, to").has(last)
                            || MODALS.has(&said[0]) =>
                    {
                        format!("{} {way}", there_is(holds, "way"))
                    }
                    Some(last) if is_adjective(last) => {
                        format!("the way {way} is{} {last}", not(holds))
                    }
                    _ => format!("{} {way}", there_is(holds, &said.join(" "))),
                }
            }
            _ => self.predication(atom, &said, holds),
        }
    }

    fn mark(&self, said: &[String], holds: bool, place: &Name, at: &str) -> String {
        let said = List("has, contains").trim(said);
        let said = said.strip_suffix(&["at".to_owned()]).unwrap_or(said);
        if let Some((subject, adjective)) = noun_and_adjective(said) {
            format!("{} {at}", subject.is(holds, adjective))
        } else if said.last().is_some_and(|it| is_adjective(it)) {
            self.subject(place).is(holds, &said.join(" "))
        } else {
            format!("{} {at}", there_is(holds, &said.join(" ")))
        }
    }

    fn predication(&self, atom: &Atom, said: &[String], holds: bool) -> String {
        let mut nouns = atom.arguments.iter().map(|it| self.term(it)).collect_vec();
        // `(exists (?n) (received ?n rum))` fails: no one has received the rum.
        let is_of_anyone = matches!(atom.arguments.first(), Some(Term::Variable(_)));
        if is_of_anyone {
            nouns[0] = if holds { "someone" } else { "no one" }.to_owned();
        }
        let holds = holds || is_of_anyone;
        let Some((first, others)) = said.split_first().filter(|_| atom.predicate.is_written())
        else {
            return format!("{atom} is{} so", not(holds));
        };
        let is_verb = without_s(first).is_some() && (nouns.len() > 1 || !others.is_empty());
        let (subject, objects) = match nouns.split_first() {
            Some((subject, objects)) => (Subject::new(subject.clone()), objects.join(" and ")),
            None if is_verb || PERSONAL.has(first) => {
                (Subject::new("you".to_owned()), String::new())
            }
            None => match noun_and_adjective(said) {
                Some((subject, adjective)) => return subject.is(holds, adjective),
                None => (Subject::new("it".to_owned()), String::new()),
            },
        };
        let rest =
            |words: &[String]| words.iter().chain([&objects]).filter(|it| !it.is_empty()).join(" ");
        let has_preposition = PREPOSITIONS.has_any(said);
        let quoted = || {
            let (name, nouns) = (spaced(atom.predicate.name()), series(&nouns, "and"));
            format!("\"{name}\" is{} true of {nouns}", not(holds))
        };
        if nouns.len() > 2 {
            quoted()
        } else if MODALS.has(first) {
            format!("{} {first}{} {}", subject.text, not(holds), rest(others))
        } else if is_verb {
            let plain = without_s(first).unwrap_or_default();
            let is_noun_next =
                objects.is_empty() && others.last().is_some_and(|it| !is_adjective(it));
            let article = if is_noun_next && !has_preposition { "the " } else { "" };
            subject.does(holds, &format!("{plain} {article}{}", rest(others)))
        } else if is_participle(first) && !has_preposition && !objects.is_empty() {
            format!("{}{} {}", subject.with("have"), not(holds), rest(said))
        } else if nouns.is_empty()
            || has_preposition
            || said.last().is_some_and(|it| is_adjective(it))
        {
            subject.is(holds, &rest(said))
        } else if objects.is_empty() {
            let is_noun = said
                .last()
                .is_some_and(|last| THESAURUS.iter().chain([&PLACEHOLDERS]).any(|it| it.has(last)));
            subject.is(holds, &if is_noun { with_article(&said.join(" ")) } else { said.join(" ") })
        } else {
            quoted()
        }
    }
}
