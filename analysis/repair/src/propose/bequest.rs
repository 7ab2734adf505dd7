//! The effect that was forgotten: what someone holds stays behind when a move puts an end to them.

use std::cmp::Reverse;

use aem_engine::Task;
use aem_engine::report::WayIn;
use aem_semantics::amend::Amendment;
use aem_semantics::{Action, Atom, Effect, Formula, Signature, Term, Types, World};
use itertools::{Itertools, iproduct};

use super::things::{Taking, is_a_whereabouts};
use super::{Kind, Proposal, bound};
use crate::examination::Fall;

/// For one thing. The likeliest come first.
const MAX_PLACES: usize = 2;

pub(super) fn proposals(
    task: &Task,
    signature: &Signature,
    way_in: &WayIn,
    fall: &Fall,
) -> Vec<Proposal> {
    let fatal = way_in.fatal();
    let action = &task.source.actions[fatal.schema];
    let needs = way_in.loss.iter().flat_map(|loss| &loss.needs).map(|need| &need.formula);
    let needed = needs.chain([&way_in.formula]).flat_map(Formula::terms).collect_vec();
    let facts = task.true_atoms(&fall.after);

    let mut proposals = Vec::new();
    for victim in victims(action) {
        let object = bound(&victim, &fatal.arguments);
        for fact in facts.iter().filter(|it| it.predicate.is_written() && it.arguments.len() == 2) {
            let Some(holder) = fact.arguments.iter().position(|it| *it == object) else { continue };
            let thing = &fact.arguments[1 - holder];
            if is_a_whereabouts(&task.source, fact)
                || !needed.contains(&thing)
                || fatal.arguments.contains(thing.name())
            {
                continue;
            }
            let mut held = fact.clone();
            held.arguments[holder] = victim.clone();
            let mut places = places(&task.source, signature, action, thing);
            places.retain(|it| !it.arguments.contains(&victim));
            for left in places.into_iter().take(MAX_PLACES) {
                let title = format!("Have `{}` turn `{held}` into `{left}`", action.name);
                let effect = Effect {
                    condition: vec![Formula::Atom(held.clone())],
                    deletes: vec![held.clone()],
                    adds: vec![left],
                    ..Effect::default()
                };
                proposals.push(Proposal::new(
                    Kind::Effect,
                    title,
                    Amendment::Effect(fatal.schema, effect),
                ));
            }
        }
    }
    proposals
}

/// Those of whom the action changes a one-place fact, such as being alive.
fn victims(action: &Action) -> Vec<Term> {
    let changed =
        action.effects.iter().filter(|it| it.variables.is_empty()).flat_map(Effect::literals);
    changed.filter_map(|it| it.atom.arguments.into_iter().exactly_one().ok()).unique().collect()
}

/// How the thing could lie at one of the action's parameters, so that some action can pick it up.
fn places(world: &World, signature: &Signature, action: &Action, thing: &Term) -> Vec<Atom> {
    let Some(object) = world.find_object(thing.name()) else { return Vec::new() };
    let mentions =
        |term: &Term| action.precondition.iter().filter(|it| it.terms().contains(&term)).count();
    let spots = action.parameters.iter().sorted_by_key(|it| Reverse(mentions(&it.term())));

    let mut places = Vec::new();
    for (spot, taker) in iproduct!(spots, world.schemas()) {
        let Some(Taking { lying, thing: taken, .. }) = Taking::of(taker) else { continue };
        let column = usize::from(lying.arguments[0] != *taken);
        let fits = |term: &Term, fits: &dyn Fn(&Types) -> bool| {
            taker.parameters.iter().any(|it| it.term() == *term && fits(&it.types))
        };
        let holds_the_spot =
            |types: &Types| spot.types.0.iter().all(|name| signature.hierarchy.fits(name, types));
        if fits(&lying.arguments[column], &|types| world.objects[object].is_of(types))
            && fits(&lying.arguments[1 - column], &holds_the_spot)
        {
            let mut place = lying.clone();
            place.arguments[column] = thing.clone();
            place.arguments[1 - column] = spot.term();
            places.push(place);
        }
    }
    places.into_iter().unique().collect()
}
