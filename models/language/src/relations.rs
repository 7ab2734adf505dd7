//! Which predicates say that a thing lies somewhere, is held, or is inside another.
//!
//! Their names are a clue. So is what the actions do: whatever a thing gains as it leaves the floor is a
//! way of holding it, and whatever must be true of the place that the actor stands in is scenery there.

use std::collections::BTreeSet;

use aem_semantics::{Action, Atom, Formula, Name, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Geography;
use crate::english::{List, words};

pub(crate) const HOLDING: List = List(
    "has, have, got, holding, holds, hold, held, carrying, carries, carried, inventory, inv, owns, possesses, wearing, wears, wielding, equipped, received",
);
/// The thing comes first.
const INSIDE: List = List("in, inside, within, on, inreceptacle");
/// The container comes first.
const CONTAINING: List = List("contains, holds, has");
pub(crate) const SHUT: List = List("shut, closed, sealed, locked");
pub(crate) const OPEN: List = List("open, opened");

type Names<'a> = SmallVec<[&'a Name; 4]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// Where it is the player who is there, the predicate may leave them out.
    At {
        thing: Option<Name>,
        place: Name,
    },
    /// And the same of the holder.
    Holds {
        who: Option<Name>,
        thing: Name,
    },
    Inside {
        thing: Name,
        container: Name,
    },
    /// Something else about one place.
    Mark(Name),
    Between(Name, Name),
    Other,
}

/// What a predicate's name suggests.
#[derive(Clone, Copy)]
pub(crate) struct Clues {
    holding: bool,
    /// It says no more than that: `(carrying ?x)`, and not `(has-lid ?x)`.
    only_holding: bool,
    inside: bool,
    containing: bool,
    locating: bool,
    pub(crate) shut: bool,
    pub(crate) open: bool,
}

impl Clues {
    fn of(predicate: &str) -> Self {
        let said = words(predicate);
        let is_bare = |it: &String| HOLDING.has(it) || List("in, is, item, player").has(it);
        Self {
            holding: HOLDING.has_any(&said),
            only_holding: HOLDING.has_any(&said) && said.len() <= 2 && said.iter().all(is_bare),
            inside: INSIDE.has_any(&said),
            containing: CONTAINING.has_any(&said),
            locating: List("at, in, location, located").has_any(&said),
            shut: SHUT.has_any(&said),
            open: OPEN.has_any(&said),
        }
    }
}

#[derive(Default)]
pub(crate) struct Predicates {
    /// Every fact is sorted after every move, so names are read only once.
    clues: FxHashMap<Name, Clues>,
    holding: BTreeSet<Name>,
    /// Those that the player's actions ask of the player's own place.
    pub(crate) local: BTreeSet<Name>,
    pub(crate) changing: BTreeSet<Name>,
}

impl Predicates {
    pub(crate) fn clues(&self, predicate: &Name) -> Clues {
        self.clues.get(predicate).copied().unwrap_or_else(|| Clues::of(predicate))
    }
}

/// The atoms that must hold.
pub(crate) fn needs(action: &Action) -> impl Iterator<Item = &Atom> {
    let literals = action.precondition.iter().filter_map(Formula::as_literal);
    literals.filter(|(_, is_wanted)| *is_wanted).map(|(atom, _)| atom)
}

impl Geography {
    pub(crate) fn sort_predicates(&self) -> Predicates {
        let mut found = Predicates::default();
        let name = |atom: &Atom| atom.predicate.name().clone();
        for action in self.task.source.schemas() {
            let changed = action.effects.iter().flat_map(|it| it.adds.iter().chain(&it.deletes));
            found.changing.extend(changed.map(name));
            let Some(location) = &self.location else { continue };
            let here = needs(action).find(|it| self.is_location(it));
            let Some(here) = here.and_then(|it| it.arguments.get(location.column)) else {
                continue;
            };
            let local = needs(action).filter(|it| it.arguments.contains(here));
            found.local.extend(local.map(name));
        }
        found.changing.extend(self.task.source.strata.keys().cloned());
        let initial = self.task.source.init.iter().map(|it| it.predicate.name()).dedup();
        found.clues =
            initial.chain(&found.changing).map(|it| (it.clone(), Clues::of(it))).collect();
        for (schema, action) in self.task.source.actions.iter_enumerated() {
            let Some(id) = self.task.instance_ids(schema).next() else { continue };
            let ground = |atom: &Atom| self.ground(atom, &self.task.name_move(id).arguments);
            for effect in action.effects.iter().filter(|it| it.is_plain()) {
                for (old, new) in effect.deletes.iter().cartesian_product(&effect.adds) {
                    if self.is_pickup(&ground(old), &ground(new)) {
                        found.holding.insert(name(new));
                    }
                }
            }
        }
        found
    }

    fn is_pickup(&self, old: &Atom, new: &Atom) -> bool {
        let names = |atom: &Atom| atom.arguments.iter().map(Term::name).cloned().collect_vec();
        let (places, things): (Vec<Name>, Vec<Name>) =
            names(old).into_iter().partition(|it| self.places.contains(it));
        let (people, taken): (Vec<Name>, Vec<Name>) =
            names(new).into_iter().partition(|it| self.is_person(it));
        places.len() == 1 && people.len() == 1 && things.len() == 1 && things == taken
    }

    /// With these objects for an action's parameters.
    pub(crate) fn ground(&self, atom: &Atom, arguments: &[Name]) -> Atom {
        atom.map_terms(&|term| bind(term, arguments))
    }

    pub(crate) fn relation(&self, atom: &Atom) -> Relation {
        let is_ground = atom.arguments.iter().all(|it| matches!(it, Term::Object(_)));
        if !atom.predicate.is_written() || !is_ground {
            return Relation::Other;
        }
        let predicate = atom.predicate.name();
        let clues = self.predicates.clues(predicate);
        let is_holding = || clues.holding || self.predicates.holding.contains(predicate);
        let other = |name: &Name| Some(name.clone()).filter(|it| !self.is_hero(it));
        let (places, others): (Names<'_>, Names<'_>) =
            atom.arguments.iter().map(Term::name).partition(|it| self.places.contains(*it));
        match (&places[..], &others[..]) {
            ([from, to], _) => Relation::Between((*from).clone(), (*to).clone()),
            ([place], []) if self.is_location(atom) => {
                Relation::At { thing: None, place: (*place).clone() }
            }
            ([place], []) => Relation::Mark((*place).clone()),
            ([_], [who]) if self.is_person(who) && !self.is_whereabouts(atom, who) => {
                Relation::Other
            }
            ([place], [thing])
                if self.predicates.changing.contains(predicate)
                    || self.predicates.local.contains(predicate) =>
            {
                Relation::At { thing: other(thing), place: (*place).clone() }
            }
            ([], [thing]) if clues.only_holding && !self.is_person(thing) => {
                Relation::Holds { who: None, thing: (*thing).clone() }
            }
            ([], [who, thing] | [thing, who])
                if self.is_person(who)
                    && !self.is_person(thing)
                    && (is_holding() || clues.inside || self.is_location(atom)) =>
            {
                Relation::Holds { who: other(who), thing: (*thing).clone() }
            }
            ([], [first, second]) if !self.is_person(first) && !self.is_person(second) => {
                let [thing, container] = match (clues.inside, clues.containing) {
                    (true, _) => [first, second],
                    (_, true) => [second, first],
                    _ => return Relation::Other,
                };
                Relation::Inside { thing: (*thing).clone(), container: (*container).clone() }
            }
            _ => Relation::Other,
        }
    }

    /// Others may have a predicate of their own for where they are. `(visited hero hall)` is none.
    fn is_whereabouts(&self, atom: &Atom, who: &Name) -> bool {
        self.is_location(atom)
            || !self.is_hero(who) && self.predicates.clues(atom.predicate.name()).locating
    }
}

/// A variable that is not a parameter stays as it is.
pub(crate) fn bind(term: &Term, arguments: &[Name]) -> Term {
    match term {
        Term::Variable(it) if it.slot < arguments.len() => Term::Object(arguments[it.slot].clone()),
        _ => term.clone(),
    }
}
