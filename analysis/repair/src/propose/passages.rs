//! The facts that let an action go from one place to another, and those that a map lacks.

use std::cmp::Reverse;

use aem_semantics::travel::Location;
use aem_semantics::{Atom, Predicate, World};
use itertools::{Itertools, iproduct};

/// A predicate of passages, with the columns of its two places.
#[derive(PartialEq)]
struct Link<'w> {
    predicate: &'w Predicate,
    from: usize,
    to: usize,
    /// Of those who use it.
    location: Location,
}

impl Link<'_> {
    fn facts<'w>(&self, world: &'w World) -> impl Iterator<Item = &'w Atom> {
        let is_its = |it: &&Atom| {
            it.predicate == *self.predicate && self.from.max(self.to) < it.arguments.len()
        };
        world.init.iter().filter(is_its)
    }
}

fn links(world: &World) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    for action in world.schemas() {
        for (travel, part) in iproduct!(action.travels(), &action.precondition) {
            part.visit_atoms(true, &mut |atom, positive| {
                let [from, to] = [&travel.from, &travel.to]
                    .map(|term| atom.arguments.iter().position(|it| it == term));
                if let (Some(from), Some(to), true) = (from, to, positive) {
                    let link = Link {
                        predicate: &atom.predicate,
                        from,
                        to,
                        location: travel.location.clone(),
                    };
                    if !links.contains(&link) {
                        links.push(link);
                    }
                }
            });
        }
    }
    links
}

/// Each with the fact for the way back, which is missing.
pub(super) fn one_way(world: &World) -> Vec<(Atom, Atom)> {
    let mut passages = Vec::new();
    for link in links(world) {
        for there in link.facts(world) {
            let mut back = there.clone();
            back.arguments.swap(link.from, link.to);
            if world.init.binary_search(&back).is_err() {
                passages.push((there.clone(), back));
            }
        }
    }
    passages.into_iter().unique().collect()
}

/// New ones, to where a fact has someone be. They come from the places with most exits first.
pub(super) fn towards(world: &World, whereabouts: &Atom) -> Vec<Atom> {
    let mut passages = Vec::new();
    for link in
        links(world).iter().filter(|it| it.location.predicate == *whereabouts.predicate.name())
    {
        let Some(place) = whereabouts.arguments.get(link.location.column) else { continue };
        let exits = link.facts(world).counts_by(|it| &it.arguments[link.from]);
        let models = link.facts(world).unique_by(|it| &it.arguments[link.from]);
        for model in models.sorted_by_key(|it| Reverse(exits[&it.arguments[link.from]])) {
            let mut passage = model.clone();
            passage.arguments[link.to] = place.clone();
            if passage.arguments[link.from] != *place && world.init.binary_search(&passage).is_err()
            {
                passages.push(passage);
            }
        }
    }
    passages
}
