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
use aem_semantics::{Action, Atom, Formula, Name, SchemaId, Side, Term};
use itertools::Itertools;

pub struct Geography {
    pub(crate) task: Arc<Task>,
    /// Whom the player plays.
    pub hero: Option<Name>,
    pub(crate) location: Option<Location>,
    /// By schema.
    pub(crate) travels: IdVec<SchemaId, Option<Travel>>,
    pub places: BTreeSet<Name>,
    ways: BTreeMap<(Name, Name), Vec<ActionId>>,
    /// Facts of predicates that change, which in this world never do.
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
    /// Each predicate that holds of a place, with the place.
    pub marks: Vec<(Name, Name)>,
}

/// The one that the player's travels change most. A spectator is nowhere, so then the characters' decide.
fn find_location(task: &Task) -> Option<Location> {
    let cast = &task.source.cast;
    let mut uses: BTreeMap<Location, [usize; 2]> = BTreeMap::new();
    for (schema, action) in task.source.actions.iter_enumerated() {
        for travel in action.travels() {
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

fn fixtures(task: &Task) -> Vec<Atom> {
    let world = &task.source;
    let predicates = world.init.iter().map(|atom| atom.predicate.name()).dedup();
    let changing: BTreeSet<&Name> = predicates.filter(|it| !world.is_static(it)).collect();
    let always_holds = |atom: &Atom| {
        task.number_formula(&Formula::Atom(atom.clone())).is_some_and(|it| it.is_constant(true))
    };
    let is_fixture = |atom: &&Atom| changing.contains(atom.predicate.name()) && always_holds(atom);
    world.init.iter().filter(is_fixture).cloned().collect()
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
        let location = find_location(task);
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
        Self {
            task: task.clone(),
            hero: task.source.cast.players.first().or(busiest).cloned(),
            places: ways.keys().flat_map(|(from, to)| [from.clone(), to.clone()]).collect(),
            fixtures: fixtures(task),
            location,
            travels,
            ways,
        }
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
        let characters = &self.task.source.cast.characters;
        let mut found = Whereabouts::default();
        let is_character =
            |name: &Name| characters.contains(name) || Some(name) == self.hero.as_ref();
        let atoms = self.task.true_atoms(state);
        for atom in atoms.iter().chain(&self.fixtures).filter(|it| it.predicate.is_written()) {
            let is_location = self.is_location(atom);
            let (places, others): (Vec<&Name>, Vec<&Name>) =
                atom.arguments.iter().map(Term::name).partition(|it| self.places.contains(*it));
            match (&places[..], &others[..]) {
                ([place], []) if is_location => found.here = Some((*place).clone()),
                ([place], []) => {
                    found.marks.push((atom.predicate.name().clone(), (*place).clone()))
                }
                ([_], [who]) if is_character(who) && !is_location => {}
                ([place], [who]) if Some(*who) == self.hero.as_ref() => {
                    found.here = Some((*place).clone())
                }
                ([place], [thing]) => found.located.push(((*thing).clone(), (*place).clone())),
                ([], [who, thing] | [thing, who]) if is_character(who) && !is_character(thing) => {
                    found.held.push(((*thing).clone(), (*who).clone()))
                }
                _ => {}
            }
        }
        found
    }
}
