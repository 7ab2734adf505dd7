//! From the last link of a chain to the thing that an author would say is lost.

use aem_semantics::{Atom, Formula, Name};
use itertools::Itertools;

use super::{Fall, shortage};
use crate::Task;
use crate::report::{Explanation, Loss, Stake};
use crate::task;

/// Fills in the stake, and the place or the counter that goes with it.
pub(super) fn find(fall: &Fall<'_>, loss: &Loss, explanation: &mut Explanation) {
    let (lacking, stake) = match (departure(fall, loss.lost()), &loss.way_back) {
        (None, _) => (loss.lost(), Stake::Fact(lost_thing(fall.task, loss).clone())),
        (Some((left, reached)), way_back) => {
            explanation.place_left = Some(left);
            match way_back {
                Some(need) => (&need.formula, Stake::WayBack(need.formula.clone())),
                None => (loss.lost(), Stake::Place(reached)),
            }
        }
    };
    explanation.shortage = shortage::behind(fall, lacking).map(Box::new);
    explanation.stake = Some(match &explanation.shortage {
        Some(shortage) => Stake::Fluent(shortage.after.fluent.clone()),
        None => stake,
    });
}

/// Where `lost` says that a character is in some place: that place, and where they are now.
fn departure(fall: &Fall<'_>, lost: &Formula) -> Option<(Name, Atom)> {
    let task = fall.task;
    let Formula::Atom(old) = lost else { return None };
    let new = task.atom(task.fact_of(fall.after(), variable_of(task, lost)?))?;
    let (same, changed): (Vec<_>, Vec<_>) =
        old.arguments.iter().zip(&new.arguments).partition(|(old, new)| old == new);
    let (place, _) = changed.into_iter().exactly_one().ok()?;
    let cast = &task.world.cast;
    // Handing a thing over looks the same, but for which of the two is the character.
    let is_travel = old.predicate == new.predicate
        && !cast.characters.contains(place.name())
        && same.iter().all(|(who, _)| cast.characters.contains(who.name()));
    is_travel.then(|| (place.name().clone(), new.clone()))
}

/// Whoever takes the lens from the altar for good takes it from the player, who was to pick it up.
fn lost_thing<'l>(task: &Task, loss: &'l Loss) -> &'l Formula {
    let variable = variable_of(task, loss.lost());
    let is_alike = |link: &&Formula| variable.is_some() && variable_of(task, link) == variable;
    loss.links().rev().take_while(is_alike).last().unwrap_or(loss.lost())
}

fn variable_of(task: &Task, literal: &Formula) -> Option<usize> {
    match task.number_formula(literal)? {
        task::Formula::Literal(literal) => Some(literal.variable()),
        _ => None,
    }
}
