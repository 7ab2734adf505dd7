//! Places, the ways between them, and who and what is where.
//!
//! Travel is an action that deletes a fact and adds the same one with one argument changed. The
//! predicate that the player's actions change most in that way says where things are, and the objects
//! in that argument are the places.

use std::collections::{BTreeMap, BTreeSet};

use aem_engine::task::{Fact, Literal};
use aem_engine::{ActionId, Task};
use aem_semantics::ids::IdVec;
use aem_semantics::{Action, Atom, Formula, Name, SchemaId, Side, Term};
use itertools::{Itertools, iproduct};

/// What a travelling action does, in its own terms.
#[derive(Clone)]
pub(crate) struct Travel {
    pub(crate) who: Option<Term>,
    pub(crate) from: Term,
    pub(crate) to: Term,
}

pub struct Geography<'t> {
    pub(crate) task: &'t Task,
    /// Whom the player plays.
    pub hero: Option<Name>,
    /// With the position of the place among its arguments.
    pub(crate) predicate: Option<(Name, usize)>,
    /// By schema.
    pub(crate) travels: IdVec<SchemaId, Option<Travel>>,
    pub places: BTreeSet<Name>,
    ways: BTreeMap<(Name, Name), Vec<ActionId>>,
    /// Facts of predicates that change, which in this world never do.
    fixtures: Vec<Atom>,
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

fn shifts(action: &Action) -> impl Iterator<Item = ((Name, usize), Travel)> {
    let plain = action.effects.iter().filter(|effect| effect.is_plain());
    plain.flat_map(|effect| iproduct!(&effect.deletes, &effect.adds)).filter_map(|(old, new)| {
        let is_alike = old.predicate == new.predicate
            && old.arguments.len() == new.arguments.len()
            && old.arguments.len() <= 2;
        let column = old
            .arguments
            .iter()
            .zip(&new.arguments)
            .positions(|(old, new)| old != new)
            .exactly_one()
            .ok()
            .filter(|_| is_alike)?;
        let who = old.arguments.get(1 - column).cloned();
        Some((
            (old.predicate.name().clone(), column),
            Travel { who, from: old.arguments[column].clone(), to: new.arguments[column].clone() },
        ))
    })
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

impl<'t> Geography<'t> {
    pub fn new(task: &'t Task) -> Self {
        let (world, mut uses) = (&task.source, BTreeMap::<(Name, usize), [usize; 2]>::new());
        for (schema, action) in world.actions.iter_enumerated() {
            for (key, travel) in shifts(action) {
                let is_hero = |&id: &ActionId| {
                    let who = travel.who.as_ref().map(|who| object(task, id, who));
                    task.actions()[id].side == Side::Player
                        && who.is_none_or(|who| {
                            !world.cast.has_player() || world.cast.players.contains(who)
                        })
                };
                // Handing a thing over changes its holder in the same way, and holders are not places.
                let is_place =
                    |&id: &ActionId| !world.cast.characters.contains(object(task, id, &travel.to));
                // A spectator is nowhere, so then the characters' travels decide.
                let is_character = |&id: &ActionId| {
                    travel
                        .who
                        .as_ref()
                        .is_some_and(|who| world.cast.characters.contains(object(task, id, who)))
                };
                let [own, anyones] = uses.entry(key).or_default();
                *own += task.instance_ids(schema).filter(is_hero).filter(is_place).count();
                *anyones += task.instance_ids(schema).filter(is_character).filter(is_place).count();
            }
        }
        let predicate = uses
            .into_iter()
            .filter(|(_, count)| *count != [0, 0])
            .max_by_key(|(_, count)| *count)
            .map(|(key, _)| key);
        let travels: IdVec<SchemaId, _> = world
            .actions
            .iter()
            .map(|it| shifts(it).find(|(key, _)| Some(key) == predicate.as_ref()).map(|it| it.1))
            .collect();

        let (mut ways, mut travellers) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<&Name, usize>::new());
        for (id, travel) in task
            .actions()
            .iter_enumerated()
            .filter_map(|(id, it)| Some((id, travels[it.schema].as_ref()?)))
        {
            ways.entry([&travel.from, &travel.to].map(|it| object(task, id, it).clone()).into())
                .or_default()
                .push(id);
            travel
                .who
                .iter()
                .for_each(|who| *travellers.entry(object(task, id, who)).or_default() += 1);
        }
        ways.retain(|(from, to): &(Name, Name), _| from != to);
        let busiest =
            travellers.into_iter().rev().max_by_key(|(_, count)| *count).map(|(who, _)| who);
        let changing: BTreeSet<&Name> = world
            .init
            .iter()
            .map(|it| it.predicate.name())
            .dedup()
            .filter(|it| !world.is_static(it))
            .collect();
        let is_fixture = |atom: &&Atom| {
            changing.contains(atom.predicate.name())
                && task
                    .number_formula(&Formula::Atom((*atom).clone()))
                    .is_some_and(|it| it.is_constant(true))
        };
        Self {
            task,
            hero: world.cast.players.first().or(busiest).cloned(),
            places: ways.keys().flat_map(|(from, to)| [from.clone(), to.clone()]).collect(),
            fixtures: world.init.iter().filter(is_fixture).cloned().collect(),
            predicate,
            travels,
            ways,
        }
    }

    /// Each way that can ever be taken, and whether someone at its start could take it now.
    pub fn ways(&self, state: &[u64]) -> impl Iterator<Item = (&Name, &Name, bool)> {
        let is_location = |fact: Fact| {
            self.task
                .atom(fact)
                .zip(self.predicate.as_ref())
                .is_some_and(|(atom, (name, _))| atom.predicate.name() == name)
        };
        let is_given = move |literal: Literal| {
            self.task.fits(state, literal)
                || literal.fact().or(literal.negated().fact()).is_some_and(is_location)
                || self.task.variables[literal.variable()].is_derived
                    && self.task.source.is_intentional()
        };
        let is_open =
            move |&id: &ActionId| self.task.actions()[id].precondition.evaluate(&is_given);
        self.ways.iter().map(move |((from, to), actions)| (from, to, actions.iter().any(is_open)))
    }

    pub fn whereabouts(&self, state: &[u64]) -> Whereabouts {
        let (characters, mut found) = (&self.task.source.cast.characters, Whereabouts::default());
        let is_character =
            |name: &Name| characters.contains(name) || Some(name) == self.hero.as_ref();
        for atom in self
            .task
            .true_atoms(state)
            .iter()
            .chain(&self.fixtures)
            .filter(|it| it.predicate.is_written())
        {
            let is_location =
                self.predicate.as_ref().is_some_and(|(name, _)| *name == *atom.predicate.name());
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
