//! Works out a move's frame from what its action needs and changes.

use aem_engine::Move;
use aem_semantics::{Atom, Name, Side, Term};
use itertools::Itertools;

use super::{Frame, Noun, Part, Role};
use crate::Geography;
use crate::english::inflect::{is_adjective, singular};
use crate::english::verbs::{DROP, Sense, TALK};
use crate::english::{List, PREPOSITIONS, words};
use crate::relations::{OPEN, Relation, SHUT, bind, needs};
use crate::title::Title;

/// What one move needs and changes.
struct Evidence<'a> {
    geography: &'a Geography,
    step: &'a Move,
    title: &'a Title,
    actor: Option<&'a Name>,
    needs: Vec<Atom>,
    adds: Vec<Atom>,
    deletes: Vec<Atom>,
    destination: Option<Name>,
    /// Its arguments and constants, less the actor.
    objects: Vec<Name>,
}

impl Geography {
    pub(crate) fn actor<'a>(&'a self, step: &'a Move) -> Option<&'a Name> {
        // The player may be a constant of the action's, and no argument.
        let hero = self
            .hero
            .as_ref()
            .filter(|it| step.side == Side::Player || step.arguments.contains(it));
        step.actor.as_ref().or(hero)
    }

    pub(crate) fn frame(&self, step: &Move) -> Frame {
        let action = &self.task.source.actions[step.schema];
        let ground = |atom: &Atom| self.ground(atom, &step.arguments);
        let object = |term: &Term| bind(term, &step.arguments).name().clone();
        let effects = action.effects.iter();
        let actor = self.actor(step);
        let travel = self.travels[step.schema].as_ref();
        let own_travel =
            travel.filter(|it| it.who.as_ref().is_none_or(|who| Some(&object(who)) == actor));
        let mut evidence = Evidence {
            geography: self,
            step,
            title: &self.titles[step.schema],
            actor,
            needs: needs(action).map(ground).collect(),
            adds: effects.clone().flat_map(|it| &it.adds).map(ground).collect(),
            deletes: effects.flat_map(|it| &it.deletes).map(ground).collect(),
            destination: own_travel.map(|it| object(&it.to)),
            objects: Vec::new(),
        };
        let atoms = itertools::chain!(&evidence.needs, &evidence.adds, &evidence.deletes);
        let terms = atoms.flat_map(|it| &it.arguments).filter(|it| matches!(it, Term::Object(_)));
        let objects = step.arguments.iter().chain(terms.map(Term::name));
        evidence.objects = objects.filter(|&it| Some(it) != actor).unique().cloned().collect();
        evidence.frame()
    }
}

impl Evidence<'_> {
    fn frame(&self) -> Frame {
        let Title { verb, preposition, noun, sense, .. } = self.title.clone();
        let named = self.objects.iter().find(|it| self.is_named_in_title(it));
        // What `take-suit` gains is the suit, whatever its name.
        let is_handled = |it: &&Name| match sense {
            Some(Sense::Take | Sense::Buy) => self.is_gained(it),
            Some(Sense::Wear) => self.is_at_hand(it),
            _ => DROP.has(&verb) && self.is_lost(it),
        };
        let named = named.or_else(|| {
            self.step.arguments.iter().find(is_handled).filter(|_| preposition.is_none())
        });
        let alias = if named.is_some() { noun.clone() } else { Vec::new() };
        let own_noun = Some(noun).filter(|it| !it.is_empty() && named.is_none());
        let theme = match (named, &own_noun) {
            (Some(named), _) if self.destination.as_ref() != Some(named) => Some(named),
            (_, Some(_)) if preposition.is_none() => None,
            _ => self.theme(),
        };
        let mut parts = Vec::new();
        for name in &self.objects {
            let role = if Some(name) == theme { Role::Theme } else { self.role(name, theme) };
            let is_said = match role {
                Role::Setting | Role::Other => false,
                Role::Theme | Role::Destination => true,
                _ => self.step.arguments.contains(name),
            };
            let preposition = self.preposition(role, name, theme);
            parts.push(Part { role, noun: Noun::Object(name.clone()), preposition, is_said });
        }
        let is_bare = theme.is_none() && self.destination.is_none();
        if let Some(words) = own_noun.or_else(|| self.changed_scenery().filter(|_| is_bare)) {
            let role = if preposition.is_some() { Role::Complement } else { Role::Theme };
            parts.push(Part { role, noun: Noun::Words(words), preposition: None, is_said: true });
        }
        parts.sort_by_key(|it| it.role);
        let (scenery, upshot, outcomes) = (self.scenery(), self.upshot(), self.outcomes());
        let mut frame = Frame { verb, sense, parts, alias, scenery, upshot, outcomes };
        frame.attach(preposition);
        if self.destination.is_some() {
            frame.sense = Some(Sense::Go);
        }
        frame
    }

    /// As the lantern is in `light-lantern`, and any chest in `open-chest`.
    fn is_named_in_title(&self, name: &Name) -> bool {
        let world = &self.geography.task.world;
        let types =
            world.find_object(name).into_iter().flat_map(|it| world.objects[it].types.iter());
        let noun = self.title.noun.iter().map(|it| singular(it)).collect_vec();
        let is_it =
            |own: &Name| words(own).iter().map(|it| singular(it)).collect_vec().ends_with(&noun);
        !noun.is_empty() && types.chain([name]).any(is_it) && !self.is_setting(name)
    }

    fn finds(&self, atoms: &[Atom], is_it: impl Fn(&Relation) -> bool) -> bool {
        atoms.iter().any(|atom| is_it(&self.geography.relation(atom)))
    }

    /// The actor, as a relation has it.
    fn own(&self) -> Option<Name> {
        self.actor.filter(|it| !self.geography.is_hero(it)).cloned()
    }

    fn is_held_in(&self, atoms: &[Atom], name: &Name) -> bool {
        self.finds(atoms, |it| *it == Relation::Holds { who: self.own(), thing: name.clone() })
    }

    fn is_gained(&self, name: &Name) -> bool {
        self.is_held_in(&self.adds, name)
    }

    fn is_lost(&self, name: &Name) -> bool {
        self.is_held_in(&self.deletes, name)
    }

    fn is_at_hand(&self, name: &Name) -> bool {
        self.is_held_in(&self.needs, name) || self.is_lost(name)
    }

    fn is_setting(&self, name: &Name) -> bool {
        self.finds(&self.needs, |it| *it == Relation::At { thing: self.own(), place: name.clone() })
    }

    fn is_changed(&self, name: &Name) -> bool {
        let mut terms = self.adds.iter().chain(&self.deletes).flat_map(|it| &it.arguments);
        terms.any(|it| it.name() == name)
    }

    /// Whether it ends up somewhere, and is not just used up.
    fn is_placed(&self, name: &Name) -> bool {
        self.finds(&self.adds, |relation| match relation {
            Relation::At { thing, .. } => thing.as_ref() == Some(name),
            Relation::Holds { thing, .. } | Relation::Inside { thing, .. } => thing == name,
            _ => false,
        })
    }

    fn theme(&self) -> Option<&Name> {
        if self.destination.is_some() {
            return None;
        }
        let first = |is_it: &dyn Fn(&Name) -> bool| {
            self.objects.iter().find(|it| !self.is_setting(it) && is_it(it))
        };
        let is_person = |it: &Name| self.geography.is_person(it);
        let is_place = |it: &Name| self.geography.places.contains(it);
        let by_sense = match self.title.sense {
            Some(Sense::Speak) => first(&is_person),
            Some(Sense::Give) if List("bribe, feed, pay").has(&self.title.verb) => {
                first(&is_person)
            }
            Some(Sense::Attack) => first(&is_person).or_else(|| {
                first(&|it| !self.is_at_hand(it) && !self.is_gained(it) && !is_place(it))
            }),
            Some(Sense::Give | Sense::Put | Sense::Consume) => first(&|it| self.is_lost(it)),
            _ => None,
        };
        let is_patient = |it: &Name| self.is_changed(it) && !self.is_at_hand(it);
        let is_argument = |it: &Name| self.step.arguments.contains(it);
        by_sense
            .or_else(|| first(&|it| self.is_gained(it)))
            .or_else(|| first(&|it| self.is_placed(it)))
            .or_else(|| first(&|it| is_patient(it) && !is_place(it)))
            .or_else(|| first(&is_patient))
            .or_else(|| first(&|it| is_argument(it) && !self.is_at_hand(it)))
            .or_else(|| first(&|it| self.is_changed(it)))
            .or_else(|| first(&is_argument))
    }

    fn role(&self, name: &Name, theme: Option<&Name>) -> Role {
        let is_taking = theme.is_some_and(|it| self.is_gained(it));
        let is_speech = self.title.sense == Some(Sense::Speak);
        let is_person = |it: &Name| self.geography.is_person(it);
        if self.destination.as_ref() == Some(name) {
            Role::Destination
        } else if self.is_setting(name) {
            Role::Setting
        } else if self.is_at_hand(name) {
            Role::Instrument
        } else if self.is_gained(name) {
            Role::Reward
        } else if is_taking && (is_person(name) || self.is_changed(name))
            || self.holds_theme(name, theme)
        {
            Role::Source
        } else if is_speech && theme.is_some_and(is_person) {
            Role::Topic
        } else if is_person(name) {
            Role::Recipient
        } else if self.is_changed(name)
            && (theme.is_some_and(|it| self.is_placed(it) || self.is_lost(it))
                || self.geography.places.contains(name))
        {
            Role::Target
        } else {
            Role::Other
        }
    }

    /// Whether the theme must be in it.
    fn holds_theme(&self, name: &Name, theme: Option<&Name>) -> bool {
        self.finds(&self.needs, |it| matches!(it, Relation::Inside { thing, container } if Some(thing) == theme && container == name))
    }

    fn preposition(&self, role: Role, name: &Name, theme: Option<&Name>) -> Option<String> {
        let is_handed = theme.is_some_and(|it| self.is_at_hand(it));
        let verb = self.title.verb.as_str();
        let said = match role {
            Role::Theme if TALK.has(verb) => "to",
            Role::Theme if verb == "look" => "at",
            Role::Theme if verb == "sit" => "on",
            Role::Recipient if !is_handed => "with",
            Role::Target if self.geography.places.contains(name) && !is_handed => "to",
            Role::Destination if List("enter, visit").has(verb) && self.title.noun.is_empty() => "",
            _ => return None,
        };
        Some(said.to_owned())
    }

    fn about_places<'e>(&self, atoms: impl Iterator<Item = &'e Atom>) -> Vec<Vec<String>> {
        let is_scenery = |atom: &&Atom| {
            atom.predicate.is_written()
                && (atom.arguments.is_empty()
                    || matches!(
                        self.geography.relation(atom),
                        Relation::Mark(_) | Relation::Between(..)
                    ))
        };
        let said = |atom: &Atom| {
            let mut said = words(atom.predicate.name());
            said.retain(|it| !PREPOSITIONS.has(it) && !List("is, has, can").has(it));
            said
        };
        atoms.filter(is_scenery).map(said).collect()
    }

    fn scenery(&self) -> Vec<String> {
        let atoms = itertools::chain!(&self.needs, &self.adds, &self.deletes);
        self.about_places(atoms).into_iter().flatten().unique().collect()
    }

    fn upshot(&self) -> Vec<String> {
        let action = &self.geography.task.source.actions[self.step.schema];
        let counters = action.effects.iter().flat_map(|it| &it.assignments).map(|it| &it.target);
        let changed = self.adds.iter().chain(&self.deletes).chain(counters);
        changed.flat_map(|it| words(&it.predicate.subject())).unique().collect()
    }

    fn outcomes(&self) -> Vec<Sense> {
        let says = |atoms: &[Atom], list: List| {
            atoms.iter().any(|it| list.has_any(&words(it.predicate.name())))
        };
        let any = |is_it: &dyn Fn(&Name) -> bool| self.objects.iter().any(is_it);
        let has_person = any(&|it| self.geography.is_person(it));
        let loses = any(&|it| self.is_lost(it));
        let opens_way = self.finds(&self.adds, |it| matches!(it, Relation::Between(..)));
        let senses = [
            (Sense::Take, any(&|it| self.is_gained(it))),
            (Sense::Give, loses && (has_person || !self.title.noun.is_empty())),
            (Sense::Put, loses && !has_person),
            (Sense::Open, opens_way || says(&self.deletes, SHUT) || says(&self.adds, OPEN)),
            (
                Sense::Attack,
                says(&self.deletes, List("alive")) || says(&self.adds, List("dead, defeated")),
            ),
            (Sense::Enable, says(&self.adds, List("lit, on, active, powered, running"))),
        ];
        senses.into_iter().filter(|(_, is_so)| *is_so).map(|(sense, _)| sense).collect()
    }

    /// The furnace of `(furnace-lit ?here)`.
    fn changed_scenery(&self) -> Option<Vec<String>> {
        let changed = self.about_places(self.adds.iter().chain(&self.deletes));
        let [said] = &changed[..] else { return None };
        let (last, noun) = said.split_last()?;
        (is_adjective(last) && !noun.is_empty() && self.title.sense != Some(Sense::Go))
            .then(|| noun.to_vec())
    }
}

impl Frame {
    /// Gives the name's preposition to the part that it belongs to.
    fn attach(&mut self, mut preposition: Option<String>) {
        // `put-on` is "put the hat on", and `put-in` is "put the coin in the slot".
        if let Some((verb, particle)) = self.verb.split_once(' ')
            && Role::Target.prepositions().has(particle)
            && self.has(Role::Target)
        {
            preposition = Some(particle.to_owned());
            self.verb = verb.to_owned();
        }
        let Some(preposition) = preposition else { return };
        let takes_it = |part: &Part| {
            part.role == Role::Complement
                || part.is_said && part.role.prepositions().has(&preposition)
        };
        let is_leading = |part: &Part| {
            part.role == Role::Theme
                && !matches!(self.sense, Some(Sense::Take | Sense::Give | Sense::Put))
        };
        let owner =
            self.parts.iter().position(takes_it).or_else(|| self.parts.iter().position(is_leading));
        if let Some(owner) = owner {
            self.parts[owner].preposition = Some(preposition);
        }
    }
}
