//! Moves, states and obstacles as sentences.

use aem_diagnostics::wording::series;
use aem_engine::{ActionId, Move};
use aem_semantics::wording::Wording;
use aem_semantics::{Action, Formula, Name, Side, Term};
use itertools::Itertools;

use crate::geography::object;
use crate::{Geography, Whereabouts};

pub struct Narrator {
    pub geography: Geography,
    wording: Wording,
}

/// `brass-key` is "brass key".
pub(crate) fn spaced(name: &str) -> String {
    name.replace(['-', '_'], " ")
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

fn sentence(text: &str) -> String {
    format!("{}.", capitalised(text))
}

/// "put out" is "puts out".
fn third_person(phrase: &str) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    match verb.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies{rest}"),
        None if ["s", "sh", "ch", "x", "o"].iter().any(|it| verb.ends_with(it)) => {
            format!("{verb}es{rest}")
        }
        None => format!("{verb}s{rest}"),
    }
}

impl Narrator {
    pub fn new(geography: Geography, wording: Wording) -> Self {
        Self { geography, wording }
    }

    fn is_hero(&self, name: &Name) -> bool {
        Some(name) == self.geography.hero.as_ref()
    }

    pub fn is_character(&self, name: &Name) -> bool {
        self.geography.task.world.cast.characters.contains(name)
    }

    /// As a label, with no article.
    pub fn label(&self, name: &Name) -> String {
        if self.is_character(name) { capitalised(&spaced(name)) } else { spaced(name) }
    }

    pub fn noun(&self, name: &Name) -> String {
        match self.label(name) {
            _ if self.is_hero(name) => "you".to_owned(),
            label
                if self.is_character(name)
                    || name.contains(|c: char| c.is_numeric() || c == '(') =>
            {
                label
            }
            label => format!("the {label}"),
        }
    }

    fn schema_of(&self, action: ActionId) -> &Action {
        let task = &self.geography.task;
        &task.source.actions[task.actions()[action].schema]
    }

    fn is_place(&self, name: &Name) -> bool {
        self.geography.places.contains(name)
    }

    fn actor(&self, step: &Move) -> Option<Name> {
        step.actor.as_ref().or_else(|| step.arguments.iter().find(|it| self.is_hero(it))).cloned()
    }

    /// The arguments that go without saying: the actor, and where the actor is.
    fn implied(&self, action: ActionId, actor: Option<Name>) -> Vec<Name> {
        let task = &self.geography.task;
        let mut implied = Vec::new();
        for part in &self.schema_of(action).precondition {
            if let Some((atom, true)) = part.as_literal()
                && self.geography.is_location(atom)
            {
                let names =
                    atom.arguments.iter().map(|it| object(task, action, it).clone()).collect_vec();
                if names.len() == 1 || actor.as_ref().is_some_and(|actor| names.contains(actor)) {
                    implied.extend(names);
                }
            }
        }
        implied.extend(actor);
        implied
    }

    /// Whether one of the things is only used, and not changed.
    fn has_tool(&self, action: ActionId, things: &[&Name]) -> bool {
        let effects = self.schema_of(action).effects.iter().filter(|it| it.is_plain());
        let atoms = effects.flat_map(|it| it.adds.iter().chain(&it.deletes));
        let terms = atoms.flat_map(|atom| &atom.arguments);
        let changed = terms.map(|it| object(&self.geography.task, action, it)).collect_vec();
        things.iter().any(|it| !changed.contains(it) && !self.is_place(it))
    }

    /// What a player could type for it: "take the brass key".
    pub fn command(&self, action: ActionId) -> String {
        let task = &self.geography.task;
        let step = task.name_move(action);
        let implied = self.implied(action, self.actor(&step));
        let mut shown =
            step.arguments.iter().filter(|it| !implied.contains(it)).unique().collect_vec();
        let travel = self.geography.travels[step.schema].as_ref();
        let destination = travel.map(|it| object(task, action, &it.to));
        // "Unlock the office with the key", and not "unlock the key at the office".
        let places_come_first = destination.is_some() || self.has_tool(action, &shown);
        shown.sort_by_key(|it| places_come_first != self.is_place(it));

        let is_speech = ["ask", "tell"].contains(&step.name.as_str());
        let mut command = spaced(&step.name);
        for (at, &name) in shown.iter().enumerate() {
            let is_place = self.is_place(name);
            let lead = match at {
                _ if Some(name) == destination => "to ",
                0 if shown.len() > 1 || !step.name.contains('-') || !is_place => "",
                _ if is_place && step.name == "move" => "to ",
                _ if is_place && step.name == "take" => "from ",
                _ if is_place => "at ",
                1 if is_speech => "about ",
                _ if is_speech => "and ",
                _ if self.is_character(name) && step.name.starts_with("buy") => "from ",
                _ if self.is_character(name) => "to ",
                _ => "with ",
            };
            command += &format!(" {lead}{}", self.noun(name));
        }
        command
    }

    pub fn narrate(&self, action: ActionId) -> String {
        let step = self.geography.task.name_move(action);
        let argument = |variable: &str| {
            let parameters = &self.schema_of(action).parameters;
            let place = parameters.iter().position(|it| it.variable.name == variable)?;
            Some(self.noun(&step.arguments[place]))
        };
        if let Some(template) = self.wording.narration(&step.name) {
            return capitalised(&aem_semantics::wording::fill(template, argument));
        }
        let command = self.command(action);
        sentence(&match self.actor(&step) {
            Some(actor) if !self.is_hero(&actor) => {
                format!("{} {}", self.noun(&actor), third_person(&command))
            }
            None if step.side != Side::Player => format!("something happens: {command}"),
            _ => format!("you {command}"),
        })
    }

    /// A character's attempt at an action that is not possible.
    pub fn setback(&self, action: ActionId, state: &[u64], will_wait: bool) -> String {
        let task = &self.geography.task;
        let ground = |term: &Term| match term {
            Term::Variable(it) if it.slot >= task.actions()[action].arguments.len() => term.clone(),
            _ => Term::Object(object(task, action, term).clone()),
        };
        let mut parts = self.schema_of(action).precondition.iter().map(|it| it.map_terms(&ground));
        let cause = match parts.find(|part| task.truth_in(state, part) == Some(false)) {
            Some(failing) => self.denial(&task.culprit(state, &failing), state),
            None => "cannot".to_owned(),
        };
        let who =
            self.actor(&task.name_move(action)).map_or("someone".to_owned(), |it| self.label(&it));
        let command = self.command(action);
        sentence(&if will_wait {
            format!("{who} waits to {command}, since {cause}")
        } else {
            format!("{who} tries to {command}, but {cause}")
        })
    }

    fn list<'n>(&self, names: impl Iterator<Item = &'n Name>, conjunction: &str) -> Option<String> {
        Some(series(names.unique().map(|it| self.noun(it)), conjunction))
            .filter(|it| !it.is_empty())
    }

    pub fn look(&self, state: &[u64]) -> String {
        let Whereabouts { here, located, marks, .. } = self.geography.whereabouts(state);
        let things_at = |place: &Name| {
            self.list(located.iter().filter(|(_, at)| at == place).map(|(thing, _)| thing), "and")
        };
        let mut sentences = Vec::new();
        let Some(here) = here else {
            for place in &self.geography.places {
                if let Some(things) = things_at(place) {
                    sentences.push(format!("At {}: {things}.", self.noun(place)));
                }
            }
            sentences.push("Type `moves` to see what you can do.".to_owned());
            return sentences.join(" ");
        };
        sentences.push(match self.wording.description(&here) {
            Some(description) => description.to_owned(),
            None => format!("You are at {}.", self.noun(&here)),
        });
        for (mark, _) in marks.iter().filter(|(_, place)| *place == here) {
            sentences.push(sentence(&format!("{} here", spaced(mark.trim_end_matches("-at")))));
        }
        if let Some(things) = things_at(&here) {
            sentences.push(format!("You see {things}."));
        }
        let exits = self.geography.ways(state).filter(|way| *way.from == here && way.is_open);
        if let Some(exits) = self.list(exits.map(|way| way.to), "or") {
            sentences.push(format!("You can go to {exits}."));
        }
        sentences.join(" ")
    }

    pub fn inventory(&self, state: &[u64]) -> String {
        let held = self.geography.whereabouts(state).held;
        let own = held.iter().filter(|(_, holder)| self.is_hero(holder)).map(|(thing, _)| thing);
        format!("You have {}.", self.list(own, "and").as_deref().unwrap_or("nothing"))
    }

    /// To a question about these things, as far as the map shows.
    pub(crate) fn answer(&self, about: &[Name], state: &[u64]) -> String {
        let Whereabouts { located, held, .. } = self.geography.whereabouts(state);
        let mut facts = Vec::new();
        for name in about {
            let noun = self.noun(name);
            if let Some(description) = self.wording.description(name) {
                facts.push(description.to_owned());
            } else if let Some((_, place)) = located.iter().find(|(thing, _)| thing == name) {
                facts.push(sentence(&format!("{noun} is at {}", self.noun(place))));
            } else if let Some((_, holder)) = held.iter().find(|(thing, _)| thing == name) {
                let has = self.verb(holder, "have", "has");
                facts.push(sentence(&format!("{} {has} {noun}", self.noun(holder))));
            }
        }
        let answer = facts.join(" ");
        if answer.is_empty() { self.look(state) } else { answer }
    }

    fn verb<'v>(&self, subject: &Name, for_you: &'v str, for_others: &'v str) -> &'v str {
        if self.is_hero(subject) { for_you } else { for_others }
    }

    /// Why a step cannot be taken, given the parts of its precondition that fail.
    pub(crate) fn obstacle(&self, failing: &[Formula], state: &[u64]) -> String {
        match failing.first() {
            Some(part) => format!(
                "You can't: {}.",
                self.denial(&self.geography.task.culprit(state, part), state)
            ),
            None => "That would change nothing now.".to_owned(),
        }
    }

    /// That a condition does not hold.
    fn denial(&self, formula: &Formula, state: &[u64]) -> String {
        let literal = match formula {
            Formula::Or(parts) => parts.iter().rev().find_map(Formula::as_literal),
            _ => formula.as_literal(),
        };
        let Some((atom, wanted)) =
            literal.filter(|(atom, _)| atom.predicate.is_written() && !atom.arguments.is_empty())
        else {
            return format!("that needs {formula}");
        };
        let names = atom.arguments.iter().map(Term::name).collect_vec();
        let places = &self.geography.places;
        let word = spaced(atom.predicate.name());
        let not = if wanted { " not" } else { "" };
        let Whereabouts { here, held, .. } = self.geography.whereabouts(state);
        let is_here = |place: &Name| here.as_ref() == Some(place);
        let is_held =
            |thing: &Name| held.iter().any(|(it, holder)| it == thing && self.is_hero(holder));
        match names[..] {
            [thing, place] if wanted && is_here(place) && is_held(thing) => {
                format!("you have {} already", self.noun(thing))
            }
            [from, to] if places.contains(from) && places.contains(to) && wanted => {
                let [from, to] =
                    if is_here(to) { [to, from] } else { [from, to] }.map(|it| self.noun(it));
                if word.ends_with("ed") {
                    format!("the way from {from} to {to} is not {word}")
                } else {
                    format!("there is no {word} from {from} to {to}")
                }
            }
            [thing, place] | [place, thing]
                if places.contains(place) && !places.contains(thing) =>
            {
                let place = if is_here(place) {
                    "here".to_owned()
                } else {
                    format!("at {}", self.noun(place))
                };
                format!("{} {}{not} {place}", self.noun(thing), self.verb(thing, "are", "is"))
            }
            [who, thing]
                if self.is_hero(who)
                    && wanted
                    && ["has", "have", "holding", "carrying", "holds"].contains(&word.as_str()) =>
            {
                format!("you don't have {}", self.noun(thing))
            }
            [only] if word.contains(' ') && places.contains(only) => format!(
                "there is {} {word} at {}",
                if wanted { "no" } else { "a" },
                self.noun(only)
            ),
            [only] => format!("{} {}{not} {word}", self.noun(only), self.verb(only, "are", "is")),
            _ => {
                let mut words = names.iter().map(|it| self.noun(it)).collect_vec();
                words.insert(1, word);
                format!("it is{not} so that {}", words.join(" "))
            }
        }
    }
}
