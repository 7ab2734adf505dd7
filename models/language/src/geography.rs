//! Places, the ways between them, and who and what is where.
//!
//! The predicate that the player's travels change most says where things are, and the objects that
//! they lead to are the places.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aem_engine::task::{Fact, Literal};
use aem_engine::{ActionId, Task};
use aem_semantics::ids::IdVec;
use aem_semantics::travel::{Location, Travel};
use aem_semantics::{Action, Atom, Formula, Name, Object, SchemaId, Side, Term, World};
use itertools::Itertools;

use crate::english::verbs::Sense;
use crate::english::{List, words};
use crate::relations::{HOLDING, Predicates, Relation};
use crate::title::Title;

const MAX_NESTING: usize = 8;

pub struct Geography {
    pub(crate) task: Arc<Task>,
    /// Whom the player plays.
    pub hero: Option<Name>,
    pub(crate) location: Option<Location>,
    /// By schema.
    pub(crate) travels: IdVec<SchemaId, Option<Travel>>,
    pub places: BTreeSet<Name>,
    ways: BTreeMap<(Name, Name), Vec<ActionId>>,
    /// The characters, and whoever else is of a type such as `person`.
    people: BTreeSet<Name>,
    pub(crate) titles: IdVec<SchemaId, Title>,
    pub(crate) predicates: Predicates,
    /// The facts that never change, and say where things are or what they are like.
    fixtures: Vec<Atom>,
}

pub struct Way<'a> {
    pub from: &'a Name,
    pub to: &'a Name,
    /// Whether someone at its start could take it now.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Whereabouts {
    pub here: Option<Name>,
    /// Each character or thing, with its place.
    pub located: Vec<(Name, Name)>,
    /// Each thing, with the character that has it.
    pub held: Vec<(Name, Name)>,
    /// Each thing, with the open container that it is in.
    pub contained: Vec<(Name, Name)>,
    /// The same for those that are shut away. They are in no other list.
    pub(crate) hidden: Vec<(Name, Name)>,
    /// Each predicate that holds of a place, with the place.
    pub marks: Vec<(Name, Name)>,
    /// All that holds.
    pub(crate) facts: Vec<Atom>,
}

impl Whereabouts {
    /// What a thing lies in, is held by or is inside.
    pub(crate) fn holder_of(&self, thing: &Name) -> Option<&Name> {
        let mut all = itertools::chain!(&self.held, &self.contained, &self.located);
        all.find(|(own, _)| own == thing).map(|(_, holder)| holder)
    }

    pub(crate) fn is_hidden(&self, thing: &Name) -> bool {
        self.hidden.iter().any(|(own, _)| own == thing)
    }
}

/// The things that are paired with a holder.
pub(crate) fn things_of<'w>(
    pairs: &'w [(Name, Name)],
    holder: &'w Name,
) -> impl Iterator<Item = &'w Name> {
    pairs.iter().filter(move |(_, own)| own == holder).map(|(thing, _)| thing)
}

/// The one that the player's travels change most. A spectator is nowhere, so then the characters' decide.
fn find_location(task: &Task, titles: &IdVec<SchemaId, Title>) -> Option<Location> {
    let cast = &task.source.cast;
    let mut uses: BTreeMap<Location, [usize; 2]> = BTreeMap::new();
    for (schema, action) in task.source.actions.iter_enumerated() {
        // To swap one thing for another is to go nowhere.
        if titles[schema].noun.is_empty() && titles[schema].sense.is_some_and(|it| it != Sense::Go)
        {
            continue;
        }
        for travel in action
            .travels()
            .into_iter()
            .filter(|it| !HOLDING.has_any(&words(&it.location.predicate)))
        {
            let [by_player, by_anyone] = uses.entry(travel.location).or_default();
            for id in task.instance_ids(schema) {
                // Handing a thing over changes its holder in the same way, and holders are not places.
                if cast.characters.contains(object(task, id, &travel.to)) {
                    continue;
                }
                let who = travel.who.as_ref().map(|who| object(task, id, who));
                let is_hero =
                    who.is_none_or(|who| !cast.has_player() || cast.players.contains(who));
                *by_player += usize::from(is_hero && task.actions()[id].side == Side::Player);
                *by_anyone += usize::from(who.is_some_and(|who| cast.characters.contains(who)));
            }
        }
    }
    uses.retain(|_, counts| *counts != [0, 0]);
    uses.into_iter().max_by_key(|(_, counts)| *counts).map(|(location, _)| location)
}

fn people(world: &World, hero: Option<&Name>) -> BTreeSet<Name> {
    const KINDS: List = List("person, human, agent, actor, being, creature");
    let is_person = |it: &&Object| it.types.iter().any(|kind| KINDS.has(kind));
    let others = world.objects.iter().filter(is_person).map(|it| &it.name);
    world.cast.characters.iter().chain(others).chain(hero).cloned().collect()
}

/// The object that a term of its schema stands for in a ground action.
pub(crate) fn object<'t>(task: &'t Task, action: ActionId, term: &'t Term) -> &'t Name {
    match term {
        Term::Object(name) => name,
        Term::Variable(variable) => {
            &task.world.objects[task.actions()[action].arguments[variable.slot]].name
        }
    }
}

impl Geography {
    pub fn new(task: &Arc<Task>) -> Self {
        let world = &task.source;
        let titles = world.actions.iter().map(|it| Title::of(&it.name, world)).collect();
        let location = find_location(task, &titles);
        let travel_of = |action: &Arc<Action>| {
            action.travels().into_iter().find(|it| Some(&it.location) == location.as_ref())
        };
        let travels: IdVec<SchemaId, _> = task.source.actions.iter().map(travel_of).collect();
        let mut ways: BTreeMap<(Name, Name), Vec<ActionId>> = BTreeMap::new();
        let mut journeys: BTreeMap<&Name, usize> = BTreeMap::new();
        for (id, action) in task.actions().iter_enumerated() {
            let Some(travel) = &travels[action.schema] else { continue };
            let [from, to] = [&travel.from, &travel.to].map(|it| object(task, id, it).clone());
            if from != to {
                ways.entry((from, to)).or_default().push(id);
            }
            if let Some(who) = &travel.who {
                *journeys.entry(object(task, id, who)).or_default() += 1;
            }
        }
        let busiest =
            journeys.into_iter().rev().max_by_key(|(_, count)| *count).map(|(who, _)| who);
        let hero = world.cast.players.first().or(busiest).cloned();
        let mut this = Self {
            task: task.clone(),
            people: people(world, hero.as_ref()),
            hero,
            places: ways.keys().flat_map(|(from, to)| [from.clone(), to.clone()]).collect(),
            titles,
            predicates: Predicates::default(),
            fixtures: Vec::new(),
            location,
            travels,
            ways,
        };
        this.predicates = this.sort_predicates();
        this.fixtures = world.init.iter().filter(|it| this.is_fixture(it)).cloned().collect();
        this
    }

    fn is_fixture(&self, atom: &Atom) -> bool {
        let predicate = atom.predicate.name();
        if self.predicates.changing.contains(predicate) {
            let truth = self.task.number_formula(&Formula::Atom(atom.clone()));
            return truth.is_some_and(|it| it.is_constant(true));
        }
        match self.relation(atom) {
            Relation::Mark(_) => self.predicates.local.contains(predicate),
            Relation::Between(..) | Relation::Other => false,
            _ => true,
        }
    }

    pub(crate) fn is_hero(&self, name: &Name) -> bool {
        Some(name) == self.hero.as_ref()
    }

    pub(crate) fn is_person(&self, name: &Name) -> bool {
        self.people.contains(name)
    }

    /// The holder of what the player carries, in a world that may have no object for them.
    pub fn bearer(&self) -> Name {
        self.hero.clone().unwrap_or_else(|| Name::new_static("you"))
    }

    pub(crate) fn is_location(&self, atom: &Atom) -> bool {
        self.location.as_ref().is_some_and(|it| it.predicate == *atom.predicate.name())
    }

    /// Each way that can ever be taken.
    pub fn ways(&self, state: &[u64]) -> impl Iterator<Item = Way<'_>> {
        let is_location = |fact: Fact| self.task.atom(fact).is_some_and(|it| self.is_location(&it));
        let is_given = move |literal: Literal| {
            self.task.fits(state, literal)
                || literal.fact().or(literal.negated().fact()).is_some_and(is_location)
                || self.task.variables[literal.variable()].is_derived
                    && self.task.source.is_intentional()
        };
        let is_open =
            move |&id: &ActionId| self.task.actions()[id].precondition.evaluate(&is_given);
        self.ways.iter().map(move |((from, to), actions)| Way {
            from,
            to,
            is_open: actions.iter().any(is_open),
        })
    }

    pub fn whereabouts(&self, state: &[u64]) -> Whereabouts {
        let mut facts = self.task.true_atoms(state);
        facts.extend(self.fixtures.iter().cloned());
        let mut found = Whereabouts::default();
        let mut inside = Vec::new();
        for atom in &facts {
            match self.relation(atom) {
                Relation::At { thing: None, place } => found.here = Some(place),
                Relation::At { thing: Some(thing), place } => found.located.push((thing, place)),
                Relation::Holds { who, thing } => {
                    found.held.push((thing, who.unwrap_or_else(|| self.bearer())));
                }
                Relation::Inside { thing, container } => inside.push((atom, thing, container)),
                Relation::Mark(place) => found.marks.push((atom.predicate.name().clone(), place)),
                Relation::Between(..) | Relation::Other => {}
            }
        }
        for (atom, thing, container) in inside {
            // A fact that never changes says only where the thing began.
            let is_there = self.predicates.changing.contains(atom.predicate.name())
                || found.located.iter().any(|(own, _)| *own == thing);
            if found.held.iter().any(|(own, _)| *own == thing) {
                continue;
            }
            found.located.retain(|(own, _)| *own != thing);
            if self.is_shut(&container, &facts, state) {
                found.hidden.push((thing, container));
            } else if is_there {
                found.contained.push((thing, container));
            }
        }
        found.located = found.located.into_iter().unique().collect();
        Whereabouts { facts, ..found }
    }

    /// It is said to be shut, or could be said to be open and is not.
    pub(crate) fn is_shut(&self, container: &Name, facts: &[Atom], state: &[u64]) -> bool {
        let arguments = vec![Term::Object(container.clone())];
        let says_shut = |it: &Atom| {
            it.arguments == arguments && self.predicates.clues(it.predicate.name()).shut
        };
        let is_unopened = |predicate: &Name| {
            let atom = Atom { predicate: predicate.clone().into(), arguments: arguments.clone() };
            let open = self.task.number_formula(&Formula::Atom(atom));
            open.is_some_and(|it| !it.is_constant(false) && !self.task.holds(state, &it))
        };
        let mut openings =
            self.predicates.changing.iter().filter(|it| self.predicates.clues(it).open);
        facts.iter().any(says_shut) || openings.any(is_unopened)
    }

    /// Whether the player can see it. A spectator sees all, and what is nowhere may be anywhere.
    pub(crate) fn is_in_view(&self, name: &Name, scene: &Whereabouts) -> bool {
        // Containers may be said to be inside each other.
        let holders = std::iter::successors(Some(name), |it| scene.holder_of(it)).take(MAX_NESTING);
        let Some(outermost) = holders.last() else { return false };
        let is_elsewhere = self.places.contains(outermost)
            && scene.here.as_ref().is_some_and(|here| here != outermost);
        !is_elsewhere && !scene.is_hidden(outermost)
    }
}
