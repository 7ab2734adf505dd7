//! The grammar of a command: a verb of the move, and then phrases that each name one of its parts.
//!
//! ```text
//! command = VERB phrase* [PARTICLE]  |  "use" INSTRUMENT "on" THEME  |  "leave" SETTING  |  a pattern of the story file
//! phrase  = [PREPOSITION] [DETERMINER] NAME
//! ```
//!
//! The preposition must suit the part's role, the theme must be named, and no word may be left over.

use aem_engine::Move;
use aem_semantics::Name;
use aem_semantics::wording::{is_variable, pieces};
use itertools::Itertools;

use super::Interpreter;
use super::lexicon::{MAX_NAME, is_short_for, singulars};
use crate::english::inflect::singular;
use crate::english::nouns::PORTALS;
use crate::english::verbs::{GO, LEAVE, Sense};
use crate::english::{DETERMINERS, DIRECTIONS, List, PARTICLES, after, words};
use crate::frame::{Frame, Noun, Part, Role};

const SCENERY_PREPOSITIONS: List = List("in, into, with, using, through, via, on, at, by way of");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Synonym,
    OwnVerb,
}

/// What the pronouns stand for.
#[derive(Clone, Copy, Default)]
pub(super) struct Referents<'a> {
    pub(super) it: Option<&'a Name>,
    /// "Him" or "her".
    pub(super) person: Option<&'a Name>,
}

pub(super) struct Grammar<'a> {
    interpreter: &'a Interpreter,
    referents: Referents<'a>,
    step: &'a Move,
    pub(super) frame: Frame,
}

impl<'a> Grammar<'a> {
    pub(super) fn new(
        interpreter: &'a Interpreter,
        referents: Referents<'a>,
        step: &'a Move,
    ) -> Self {
        Self { interpreter, referents, step, frame: interpreter.narrator.geography.frame(step) }
    }

    /// `None` unless every word is accounted for.
    pub(super) fn fit(&self, said: &[String]) -> Option<Fit> {
        let stated = self.interpreter.narrator.wording.verbs(&self.step.name);
        let (patterns, stated): (Vec<&String>, Vec<&String>) =
            stated.iter().partition(|it| pieces(it).any(is_variable));
        let stated = stated.into_iter().flat_map(|it| with_or_without_articles(it));
        let stated = stated.map(|it| it.join(" ")).collect_vec();
        let follows = |verb: &str, is_own: bool| {
            after_verb(said, verb)
                .into_iter()
                .any(|rest| self.completes(rest, &mut Vec::new(), is_own))
        };
        // "Ring the bell" may be all that there is to say.
        let is_whole = |phrase: &String| {
            phrase.contains(' ') && !self.has_argument_as_theme() && *phrase == said.join(" ")
        };
        if follows(&self.frame.verb, true)
            || stated.iter().any(|it| follows(it, true) || is_whole(it))
            || patterns.iter().any(|it| self.follows_pattern(said, &pieces(it).collect_vec()))
        {
            return Some(Fit::OwnVerb);
        }
        let mut synonyms = self.interpreter.lexicon.synonyms[self.step.schema].clone();
        if self.frame.has(Role::Destination) {
            synonyms = GO.phrases().chain(["take me", "climb", "descend"]).collect();
        }
        (synonyms.into_iter().any(|it| follows(it, false))
            || self.is_use(said)
            || self.is_leaving(said))
        .then_some(Fit::Synonym)
    }

    fn has_argument_as_theme(&self) -> bool {
        let mut objects =
            [Role::Theme, Role::Destination].into_iter().filter_map(|it| self.frame.object(it));
        objects.any(|it| self.step.arguments.contains(it))
    }

    /// Whether the words are phrases for parts that are not yet `named`, and leave out none that is needed.
    fn completes(&self, said: &[String], named: &mut Vec<usize>, is_own_verb: bool) -> bool {
        if said.is_empty() {
            return self.is_enough(named, is_own_verb);
        }
        for (index, part) in self.frame.parts.iter().enumerate() {
            // "Tell Ann about Bob and Cy" is not "about Cy and Bob".
            let mut unnamed = (0..self.frame.parts.len()).filter(|it| !named.contains(it));
            if unnamed.find(|&it| self.frame.parts[it].role == part.role) != Some(index) {
                continue;
            }
            let phrases = self.after_preposition(said, part, named.is_empty());
            named.push(index);
            for rest in phrases.into_iter().flat_map(|it| self.after_name(it, &part.noun)) {
                if self.completes(rest, named, is_own_verb) {
                    return true;
                }
            }
            named.pop();
        }
        let is_scenery = |it: &[String]| it.iter().all(|word| self.is_scenery(word));
        let rests = SCENERY_PREPOSITIONS.strip(said).map(|it| after_noun(it, &is_scenery));
        rests.into_iter().flatten().any(|rest| self.completes(rest, named, is_own_verb))
    }

    fn is_enough(&self, named: &[usize], is_own_verb: bool) -> bool {
        let is_named = |role: Role| named.iter().any(|&it| self.frame.parts[it].role == role);
        let is_given = |role: Role| is_named(role) || !self.frame.has(role);
        if self.frame.has(Role::Destination) {
            let is_particular =
                is_own_verb && (self.frame.has(Role::Theme) || !GO.has(&self.frame.verb));
            return is_named(Role::Destination)
                || is_particular && is_given(Role::Theme) && is_given(Role::Complement);
        }
        (is_given(Role::Theme) || is_named(Role::Topic)) && is_given(Role::Complement)
    }

    fn after_preposition<'w>(
        &self,
        said: &'w [String],
        part: &Part,
        is_first: bool,
    ) -> Vec<&'w [String]> {
        let mut rests = Vec::new();
        let own = part.preposition.as_deref().filter(|it| !it.is_empty());
        rests.extend(own.and_then(|it| after(said, it)));
        if !own.is_some_and(|it| are_contrary(it, &said[0])) {
            rests.extend(part.role.prepositions().strip(said));
        }
        match part.role {
            Role::Theme if self.frame.sense == Some(Sense::Speak) => {
                rests.extend(List("to, with").strip(said).into_iter().chain([said]));
            }
            Role::Theme => rests.push(said),
            // "Give Obb the rum".
            Role::Recipient if is_first => rests.push(said),
            Role::Instrument if self.frame.sense == Some(Sense::Buy) => {
                rests.extend(after(said, "for"))
            }
            Role::Destination => {
                let direct = DIRECTIONS.trim(said);
                rests.extend(part.role.prepositions().strip(direct));
                rests.extend(is_first.then_some(said));
            }
            _ => {}
        }
        // To go from a place is no reason to do anything else from it.
        if part.role == Role::Setting && said[0] == "from" {
            rests
                .retain(|_| matches!(self.frame.sense, Some(Sense::Go | Sense::Take | Sense::Buy)));
        }
        rests
    }

    fn after_name<'w>(&self, said: &'w [String], noun: &Noun) -> Vec<&'w [String]> {
        let mut rests = after_noun(said, &|it| self.is_name_of(it, noun));
        if let (Some((pronoun, rest)), Noun::Object(name)) = (said.split_first(), noun) {
            let referent = match pronoun.as_str() {
                "it" | "them" => self.referents.it,
                "him" | "her" => self.referents.person,
                _ => None,
            };
            rests.extend((referent == Some(name)).then_some(rest));
        }
        rests
    }

    fn is_name_of(&self, said: &[String], noun: &Noun) -> bool {
        let Interpreter { lexicon, narrator } = self.interpreter;
        let name = match noun {
            Noun::Words(own) => return is_short_for(&singulars(said), &singulars(own)),
            Noun::Object(name) => name,
        };
        let is_theme = self.frame.object(Role::Theme) == Some(name);
        if is_theme
            && is_short_for(&singulars(said), &singulars(&self.frame.alias))
            && lexicon.mentioned(said).is_empty()
        {
            return true;
        }
        // What is done to a neighbouring place is done to its door: "unlock the office door".
        let is_neighbour = is_theme && narrator.geography.places.contains(name);
        let is_door = |it: &&String| is_neighbour && (PORTALS.has(it) || self.is_scenery(it));
        let place = &said[..said.len() - said.iter().rev().take_while(is_door).count()];
        place.is_empty() || lexicon.is_name_of(said, name) || lexicon.is_name_of(place, name)
    }

    fn is_scenery(&self, word: &str) -> bool {
        self.frame.scenery.iter().any(|it| singular(it) == singular(word))
    }

    fn is_use(&self, said: &[String]) -> bool {
        let part = |role: Role| self.frame.parts.iter().find(|it| it.role == role);
        let (Some(rest), Some(tool), Some(theme)) =
            (after(said, "use"), part(Role::Instrument), part(Role::Theme))
        else {
            return false;
        };
        let rests = self.after_name(rest, &tool.noun).into_iter().filter_map(|it| after(it, "on"));
        rests.flat_map(|it| self.after_name(it, &theme.noun)).any(<[String]>::is_empty)
    }

    /// "Leave the tent" is any way out of it.
    fn is_leaving(&self, said: &[String]) -> bool {
        let here = self.frame.parts.iter().find(|it| it.role == Role::Setting);
        let (Some(rest), Some(here)) = (LEAVE.strip(said), here) else { return false };
        self.frame.has(Role::Destination)
            && (rest.is_empty() || self.after_name(rest, &here.noun).iter().any(|it| it.is_empty()))
    }

    fn follows_pattern(&self, said: &[String], pattern: &[&str]) -> bool {
        let Some((piece, pattern)) = pattern.split_first() else { return said.is_empty() };
        let parameters =
            &self.interpreter.narrator.geography.task.source.actions[self.step.schema].parameters;
        let rests = match parameters.iter().position(|it| it.variable.name == piece.to_lowercase())
        {
            Some(place) => self.after_name(said, &Noun::Object(self.step.arguments[place].clone())),
            None => {
                let forms = with_or_without_articles(piece);
                forms.iter().filter_map(|it| said.strip_prefix(&it[..])).collect()
            }
        };
        rests.into_iter().any(|rest| self.follows_pattern(rest, pattern))
    }
}

/// What is put in a box is not put on it.
fn are_contrary(own: &str, said: &str) -> bool {
    let [inside, on_top] = [List("in, into, inside"), List("on, onto")];
    inside.has(own) && on_top.has(said) || on_top.has(own) && inside.has(said)
}

/// The author writes "blow the whistle", and a player types "blow whistle".
fn with_or_without_articles(text: &str) -> [Vec<String>; 2] {
    let whole = words(text);
    let bare = whole.iter().filter(|it| !List("the, a, an").has(it)).cloned().collect();
    [whole, bare]
}

/// A particle may stand at the end instead: "pick the key up".
pub(super) fn after_verb<'w>(said: &'w [String], verb: &str) -> Vec<&'w [String]> {
    let mut rests = Vec::from_iter(after(said, verb));
    if let Some((bare, particle)) = verb.split_once(' ').filter(|(_, it)| PARTICLES.has(it))
        && let Some([between @ .., last]) = after(said, bare)
        && last == particle
    {
        rests.push(between);
    }
    rests
}

/// What may follow a noun phrase at the start of the words.
fn after_noun<'w>(said: &'w [String], is_it: &dyn Fn(&[String]) -> bool) -> Vec<&'w [String]> {
    let mut rests = Vec::new();
    for said in [Some(said), DETERMINERS.strip(said)].into_iter().flatten() {
        let splits = (1..=said.len().min(MAX_NAME)).map(|length| said.split_at(length));
        rests.extend(splits.filter(|(noun, _)| is_it(noun)).map(|(_, rest)| rest));
    }
    rests
}
