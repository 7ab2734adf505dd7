//! What a point of no return costs the player.
//!
//! Most of them only say that progress is progress. One costs something where relaxed reachability finds a
//! way to a winning ending, a plot point or a place before the move, and proves that there is none after it.

use itertools::Itertools;

use crate::cause::Investigator;
use crate::report::{Forfeit, Liveness, PointOfNoReturn, Solution};
use crate::search::Relaxation;
use crate::task::{Fact, Formula};
use crate::{Budget, State, Stop, Task};

/// A map has at least so many places.
const FEWEST_PLACES: usize = 3;

/// A point of no return, with the states of its witness.
struct Passage<'p> {
    point: &'p mut PointOfNoReturn,
    states: Vec<State>,
}

impl Passage<'_> {
    fn before(&self) -> &State {
        &self.states[self.states.len() - 2]
    }

    fn after(&self) -> &State {
        &self.states[self.states.len() - 1]
    }
}

/// Fills in the forfeits, as far as the budget goes.
pub(crate) fn find(
    task: &Task,
    points: &mut [PointOfNoReturn],
    solution: &Solution,
    investigator: &mut Investigator<'_>,
    budget: &mut Budget,
) -> Result<(), Stop> {
    let prizes = prizes(task);
    let places = places(task);
    if points.is_empty() || prizes.is_empty() && places.is_empty() {
        return Ok(());
    }
    let to_win = investigator.relaxation(budget)?;
    let mut passages = Vec::new();
    for point in points {
        let states = task.trace(&task.initial_state(), &task.number_path(&point.witness));
        let passage = Passage { point, states };
        let mut work = 0;
        // Where every win is lost, that is a dead-end, which has a finding of its own.
        if solution.liveness(passage.after()) != Liveness::DeadEnd
            && to_win.estimate(passage.after(), &mut work).is_some()
        {
            passages.push(passage);
        }
        budget.spend(work)?;
    }

    for (forfeit, condition) in prizes {
        let mut relaxation = Relaxation::new(task, &condition);
        let mut work = relaxation.size();
        for passage in &mut passages {
            let has_happened = passage.states.iter().any(|state| task.holds(state, &condition));
            if !has_happened
                && relaxation.estimate(passage.after(), &mut work).is_none()
                && relaxation.estimate(passage.before(), &mut work).is_some()
            {
                passage.point.forfeits.push(forfeit.clone());
            }
        }
        budget.spend(work)?;
    }
    for passage in &mut passages {
        let mut work = 0;
        let open = to_win.reachable_among(passage.before(), &places, &mut work);
        let still_open = to_win.reachable_among(passage.after(), &places, &mut work);
        let closed = open.into_iter().filter(|place| !still_open.contains(place));
        passage.point.forfeits.extend(closed.filter_map(|it| task.atom(it)).map(Forfeit::Place));
        budget.spend(work)?;
    }
    Ok(())
}

/// The plot points, and the wins where there are several.
fn prizes(task: &Task) -> Vec<(Forfeit, Formula)> {
    let mut prizes = Vec::new();
    if task.world.goal.is_some() {
        prizes.push((Forfeit::Goal, Formula::all(task.rules.goal.iter().cloned())));
    }
    for (index, (condition, reward)) in task.rules.endings.iter().enumerate() {
        if reward.wins() {
            prizes.push((Forfeit::Ending(index), condition.clone()));
        }
    }
    if prizes.len() == 1 {
        prizes.clear();
    }
    for point in 0..task.world.drama.points.len() {
        prizes.push((Forfeit::PlotPoint(point), task.plot_point(point).clone()));
    }
    prizes
}

/// That the player is in each place, where the world has a map.
fn places(task: &Task) -> Vec<Fact> {
    let Some(hub) = task.hub() else { return Vec::new() };
    let (facts, atoms): (Vec<Fact>, Vec<_>) =
        task.values(hub).filter_map(|fact| Some((fact, task.atom(fact)?))).unzip();
    let cast = &task.world.cast;
    let is_about_the_player = atoms.iter().all(|atom| {
        atom.arguments.len() == 1
            || !cast.has_player()
            || atom.arguments.iter().any(|term| cast.players.contains(term.name()))
    });
    let is_a_map = atoms.len() >= FEWEST_PLACES
        && atoms.iter().map(|atom| &atom.predicate).all_equal()
        && is_about_the_player;
    if is_a_map { facts } else { Vec::new() }
}
