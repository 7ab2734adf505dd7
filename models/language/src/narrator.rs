//! Moves, states and obstacles as sentences.

use aem_diagnostics::wording::series;
use aem_engine::ActionId;
use aem_semantics::wording::Wording;
use aem_semantics::{Atom, Formula, Name, Term};
use itertools::Itertools;

use crate::geography::object;
use crate::{Geography, Whereabouts};

pub struct Narrator<'t> {
    pub geography: Geography<'t>,
    wording: &'t Wording,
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

impl<'t> Narrator<'t> {
    pub(crate) fn new(geography: Geography<'t>, wording: &'t Wording) -> Self {
        Self { geography, wording }
    }

    fn is_hero(&self, name: &Name) -> bool {
        Some(name) == self.geography.hero.as_ref()
    }

    fn is_character(&self, name: &Name) -> bool {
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

    /// Who acts, and the rest as an order: "take the brass key".
    fn predicate(&self, action: ActionId) -> (Option<Name>, String) {
        let (task, geography) = (self.geography.task, &self.geography);
        let (step, schema) =
            (task.name_move(action), &task.source.actions[task.actions()[action].schema]);
        let actor = step
            .actor
            .clone()
            .or_else(|| step.arguments.iter().find(|it| self.is_hero(it)).cloned());
        let is_location = |atom: &&Atom| {
            geography.predicate.as_ref().is_some_and(|it| it.0 == *atom.predicate.name())
        };
        let locations = schema
            .precondition
            .iter()
            .filter_map(Formula::as_literal)
            .filter(|it| it.1)
            .map(|it| it.0)
            .filter(is_location);
        let own = locations
            .map(|atom| atom.arguments.iter().map(|it| object(task, action, it)).collect_vec());
        let given = own
            .filter(|it| it.len() == 1 || actor.as_ref().is_some_and(|actor| it.contains(&actor)))
            .flatten()
            .collect_vec();
        let mut shown = step
            .arguments
            .iter()
            .filter(|it| Some(*it) != actor.as_ref() && !given.contains(it))
            .unique()
            .collect_vec();
        let destination =
            geography.travels[step.schema].as_ref().map(|it| object(task, action, &it.to));
        let (is_alone, is_speech) =
            (shown.len() == 1, ["ask", "tell"].contains(&step.name.as_str()));
        // "Unlock the office with the key", and not "unlock the key at the office".
        let changed = schema
            .effects
            .iter()
            .filter(|it| it.is_plain())
            .flat_map(|it| it.adds.iter().chain(&it.deletes));
        let changed =
            changed.flat_map(|it| &it.arguments).map(|it| object(task, action, it)).collect_vec();
        let has_tool =
            shown.iter().any(|it| !changed.contains(it) && !geography.places.contains(*it));
        shown.sort_by_key(|it| {
            (destination.is_some() || has_tool) != geography.places.contains(*it)
        });
        let parts = shown.iter().enumerate().map(|(at, name)| {
            let lead = match at {
                _ if Some(*name) == destination => "to ",
                0 if !is_alone || !step.name.contains('-') || !geography.places.contains(*name) => {
                    ""
                }
                _ if geography.places.contains(*name) && step.name == "move" => "to ",
                _ if geography.places.contains(*name) && step.name == "take" => "from ",
                _ if geography.places.contains(*name) => "at ",
                1 if is_speech => "about ",
                _ if is_speech => "and ",
                _ if self.is_character(name) && step.name.starts_with("buy") => "from ",
                _ if self.is_character(name) => "to ",
                _ => "with ",
            };
            format!(" {lead}{}", self.noun(name))
        });
        (actor, spaced(&step.name) + &parts.collect::<String>())
    }

    /// What a player could type for it.
    pub fn command(&self, action: ActionId) -> String {
        self.predicate(action).1
    }

    pub fn narrate(&self, action: ActionId) -> String {
        let (task, (actor, order)) = (self.geography.task, self.predicate(action));
        let (step, schema) =
            (task.name_move(action), &task.source.actions[task.actions()[action].schema]);
        let is_own = step.side == aem_semantics::Side::Player
            && actor.as_ref().is_none_or(|it| self.is_hero(it));
        let argument = |variable: &str| {
            Some(self.noun(
                &step.arguments
                    [schema.parameters.iter().position(|it| it.variable.name == variable)?],
            ))
        };
        match (self.wording.narration(&step.name, argument), actor) {
            (Some(text), _) => capitalised(&text),
            (None, _) if is_own => sentence(&format!("you {order}")),
            (None, Some(actor)) if self.is_hero(&actor) => sentence(&format!("you {order}")),
            (None, Some(actor)) => {
                sentence(&format!("{} {}", self.noun(&actor), third_person(&order)))
            }
            (None, None) => sentence(&format!("something happens: {order}")),
        }
    }

    /// A character's attempt at an action that is not possible.
    pub fn setback(&self, action: ActionId, state: &[u64], will_wait: bool) -> String {
        let (task, (actor, order)) = (self.geography.task, self.predicate(action));
        let ground = |term: &Term| match term {
            Term::Variable(it) if it.slot >= task.actions()[action].arguments.len() => term.clone(),
            _ => Term::Object(object(task, action, term).clone()),
        };
        let parts = task.source.actions[task.actions()[action].schema].precondition.iter();
        let failing = parts
            .map(|it| it.map_terms(&ground))
            .find(|it| task.truth_in(state, it) == Some(false));
        let cause =
            failing.map_or("cannot".to_owned(), |it| self.denial(&task.culprit(state, &it), state));
        let who = actor.map_or("someone".to_owned(), |it| self.label(&it));
        sentence(&if will_wait {
            format!("{who} waits to {order}, since {cause}")
        } else {
            format!("{who} tries to {order}, but {cause}")
        })
    }

    fn list<'n>(&self, names: impl Iterator<Item = &'n Name>, conjunction: &str) -> Option<String> {
        Some(series(names.unique().map(|it| self.noun(it)), conjunction))
            .filter(|it| !it.is_empty())
    }

    pub fn look(&self, state: &[u64]) -> String {
        let Whereabouts { here, located, marks, .. } = self.geography.whereabouts(state);
        let Some(here) = here else {
            let places = self.geography.places.iter().filter_map(|place| {
                let things =
                    self.list(located.iter().filter(|it| it.1 == *place).map(|it| &it.0), "and")?;
                Some(format!("At {}: {things}.", self.noun(place)))
            });
            return places.chain(["Type `moves` to see what you can do.".to_owned()]).join(" ");
        };
        let things = self.list(located.iter().filter(|it| it.1 == here).map(|it| &it.0), "and");
        let exits = self.list(
            self.geography.ways(state).filter(|it| *it.0 == here && it.2).map(|it| it.1),
            "or",
        );
        let sentences = itertools::chain!(
            [self
                .wording
                .description(&here)
                .map_or_else(|| format!("You are at {}.", self.noun(&here)), str::to_owned)],
            marks
                .iter()
                .filter(|it| it.1 == here)
                .map(|it| sentence(&format!("{} here", spaced(it.0.trim_end_matches("-at"))))),
            things.map(|it| format!("You see {it}.")),
            exits.map(|it| format!("You can go to {it}."))
        );
        sentences.format(" ").to_string()
    }

    pub fn inventory(&self, state: &[u64]) -> String {
        let held = self.geography.whereabouts(state).held;
        format!(
            "You have {}.",
            self.list(held.iter().filter(|it| self.is_hero(&it.1)).map(|it| &it.0), "and")
                .as_deref()
                .unwrap_or("nothing")
        )
    }

    /// To a question about these things, as far as the map shows.
    pub(crate) fn answer(&self, about: &[Name], state: &[u64]) -> String {
        let Whereabouts { located, held, .. } = self.geography.whereabouts(state);
        let facts = about.iter().filter_map(|name| {
            let place = located
                .iter()
                .find(|it| it.0 == *name)
                .map(|it| sentence(&format!("{} is at {}", self.noun(name), self.noun(&it.1))));
            let holder = || {
                held.iter().find(|it| it.0 == *name).map(|it| {
                    sentence(&format!(
                        "{} {} {}",
                        self.noun(&it.1),
                        self.verb(&it.1, "have", "has"),
                        self.noun(name)
                    ))
                })
            };
            self.wording.description(name).map(str::to_owned).or(place).or_else(holder)
        });
        Some(facts.format(" ").to_string())
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| self.look(state))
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
        let (names, places) =
            (atom.arguments.iter().map(Term::name).collect_vec(), &self.geography.places);
        let (word, not) = (spaced(atom.predicate.name()), if wanted { " not" } else { "" });
        let is_here = |place: &Name| self.geography.whereabouts(state).here.as_ref() == Some(place);
        let is_held = |thing: &Name| {
            self.geography
                .whereabouts(state)
                .held
                .iter()
                .any(|it| it.0 == *thing && self.is_hero(&it.1))
        };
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
            _ => format!(
                "it is{} so that {}",
                not,
                itertools::chain!(
                    names.first().map(|it| self.noun(it)),
                    [word],
                    names.iter().skip(1).map(|it| self.noun(it))
                )
                .format(" ")
            ),
        }
    }
}
