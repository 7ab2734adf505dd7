//! Where things and characters are, as far as the actions show which predicates say so.

use aem_semantics::travel::Location;
use aem_semantics::{Action, Atom, Parameter, Term, World};
use itertools::{Itertools, iproduct};

const MAX_PLACES: usize = 10;

/// What an action does that turns one fact about a thing into another.
pub(super) struct Taking<'a> {
    pub(super) lying: &'a Atom,
    pub(super) held: &'a Atom,
    pub(super) thing: &'a Term,
}

impl<'a> Taking<'a> {
    pub(super) fn of(action: &'a Action) -> Option<Self> {
        let effect = action.effects.iter().find(|effect| effect.is_plain())?;
        let lying =
            effect.deletes.iter().exactly_one().ok().filter(|it| it.arguments.len() == 2)?;
        let is_about_it =
            |held: &&Atom| held.arguments.iter().any(|it| lying.arguments.contains(it));
        let held = effect.adds.iter().filter(is_about_it).exactly_one().ok()?;
        let thing =
            lying.arguments.iter().filter(|it| held.arguments.contains(it)).exactly_one().ok()?;
        (lying.predicate != held.predicate).then_some(Self { lying, held, thing })
    }

    /// The thing that a fact says is lying somewhere, or held.
    fn thing_in<'f>(&self, fact: &'f Atom) -> Option<&'f Term> {
        let pattern =
            [self.lying, self.held].into_iter().find(|it| it.predicate == fact.predicate)?;
        fact.arguments.get(pattern.arguments.iter().position(|it| it == self.thing)?)
    }
}

/// The fact of `:init` that has the same thing somewhere else.
pub(super) fn elsewhere<'w>(world: &'w World, fact: &Atom) -> Option<&'w Atom> {
    world.schemas().filter_map(Taking::of).find_map(|taking| {
        let thing = taking.thing_in(fact)?;
        world.init.iter().find(|it| taking.thing_in(it) == Some(thing))
    })
}

/// Whether the fact says where someone or something is that moves by travel.
pub(super) fn is_a_whereabouts(world: &World, fact: &Atom) -> bool {
    world.schemas().any(|action| {
        action.travels().into_iter().any(|travel| {
            let Some(traveller) = fact.arguments.get(1 - travel.location.column) else {
                return travel.location.predicate == *fact.predicate.name();
            };
            let object = world.find_object(traveller.name()).map(|it| &world.objects[it]);
            let can_be_it = |who: &Term| {
                let mut parameters = action.parameters.iter().filter(|it| it.term() == *who);
                who == traveller
                    || parameters.any(|it| object.is_some_and(|object| object.is_of(&it.types)))
            };
            travel.location.predicate == *fact.predicate.name()
                && travel.who.as_ref().is_some_and(can_be_it)
        })
    })
}

/// Where someone could start who can travel, and who is nowhere.
pub(super) fn places_for_the_unplaced(world: &World) -> impl Iterator<Item = Atom> {
    let mut facts = Vec::new();
    for (action, travel) in world.schemas().flat_map(|it| iproduct!([it], it.travels())) {
        let Location { predicate, column } = travel.location;
        let fillers = |term: &Term| match action.parameters.iter().find(|it| it.term() == *term) {
            Some(parameter) => objects_of(world, parameter).collect(),
            None => vec![term.clone()],
        };
        let travellers = travel
            .who
            .as_ref()
            .map_or(vec![None], |who| fillers(who).into_iter().map(Some).collect());
        for who in travellers {
            let is_theirs = |it: &Atom| {
                *it.predicate.name() == predicate && it.arguments.get(1 - column) == who.as_ref()
            };
            if world.init.iter().any(is_theirs) {
                continue;
            }
            for place in fillers(&travel.from).into_iter().take(MAX_PLACES) {
                let mut arguments = Vec::from_iter(who.clone());
                arguments.insert(column, place);
                facts.push(Atom { predicate: predicate.clone().into(), arguments });
            }
        }
    }
    facts.into_iter().unique()
}

pub(super) fn objects_of(world: &World, parameter: &Parameter) -> impl Iterator<Item = Term> {
    world.objects_of(&parameter.types).map(|it| Term::Object(world.objects[it].name.clone()))
}
