//! Dead-ends in a world that was not solved: a search for a way into each part of a trap.
//!
//! A trap shows that a state is dead, but not that the last move made it so. To blame an action
//! there must also be a plan from the state before it.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;

use super::Cube;
use crate::mutexes::Mutexes;
use crate::report::WayIn;
use crate::search::{Errand, Relaxation, Search, Target};
use crate::task::{Condition, Fact, Formula};
use crate::traps::Trap;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

/// How many ways into the trap one search looks for at once.
const MAX_DOORS: usize = 48;
const WALKS: usize = 40;
const WALK_LENGTH: usize = 150;

/// An action, and a condition under which it enters the trap.
type Door = (ActionId, Condition);

pub(crate) fn probe(
    task: &Task,
    mutexes: &Mutexes<'_>,
    trap: &Trap<'_>,
    budget: &mut Budget,
) -> Vec<WayIn> {
    let mut ways_in: Vec<WayIn> = Vec::new();
    let (Ok(doors), Ok(mut planner)) =
        (doors(task, mutexes, trap, budget), Search::new(task, task.win.clone(), budget))
    else {
        return ways_in;
    };
    for (left, (schema, doors)) in (1..=doors.len()).rev().zip(&doors) {
        if ways_in.iter().any(|found| found.schema == *schema) {
            continue;
        }
        let kept = 1.0 - 1.0 / (left + 1) as f64;
        let found = budget.keeping(kept, |budget| {
            let Some(path) = enter(task, trap, doors, budget)? else { return Ok(None) };
            first_fall(task, trap, &mut planner, path, budget).map(Some)
        });
        ways_in.extend(
            found.ok().flatten().filter(|it| ways_in.iter().all(|old| old.schema != it.schema)),
        );
    }
    let mut random = Pcg32::seed_from_u64(0);
    for _ in 0..WALKS {
        let Ok(path) = wander(task, planner.relaxation(), &mut random, budget) else { break };
        let is_new =
            |ways_in: &[WayIn], schema: usize| ways_in.iter().all(|old| old.schema != schema);
        if path.last().is_some_and(|&last| is_new(&ways_in, task.actions()[last].schema)) {
            let found =
                budget.keeping(0.7, |budget| first_fall(task, trap, &mut planner, path, budget));
            ways_in.extend(found.ok().filter(|it| is_new(&ways_in, it.schema)));
        }
    }
    ways_in.sort_by_key(|way_in| way_in.schema);
    ways_in
}

/// A random walk, without its detours, to a state from which even the relaxed task cannot win. It
/// is empty if it met none. This finds dead-ends that take more facts to describe than a trap has.
fn wander(
    task: &Task,
    relaxation: &mut Relaxation<'_>,
    random: &mut Pcg32,
    budget: &mut Budget,
) -> Result<Vec<ActionId>, Stop> {
    let (start, mut path) = (task.initial_state(), Vec::new());
    let mut is_hopeless = |state: &[u64], budget: &mut Budget| {
        let mut work = 0;
        let is_hopeless = task.outcome(state) == Outcome::Ongoing
            && relaxation.estimate(state, &mut work).is_none();
        budget.spend(work).map(|()| is_hopeless)
    };
    let mut state = start.clone();
    while !is_hopeless(&state, budget)? {
        let mut moves = task.moves(&state);
        budget.spend(moves.len() * (60 + task.work_per_move()))?;
        moves.retain(|(_, next)| task.outcome(next) == Outcome::Ongoing);
        // By schema first, or a rare action would be lost among all the ways to walk about.
        let schemas: Vec<_> = moves
            .chunk_by(|a, b| task.actions()[a.0].schema == task.actions()[b.0].schema)
            .collect();
        let chosen = schemas.choose(random).and_then(|instances| instances.choose(random));
        let Some((action, next)) = chosen.filter(|_| path.len() < WALK_LENGTH) else {
            return Ok(Vec::new());
        };
        path.push(*action);
        state.clone_from(next);
    }
    for position in (0..path.len()).rev() {
        let shorter = [&path[..position], &path[position + 1..]].concat();
        let take = |state: State, &action: &ActionId| {
            let next = task.is_applicable(&state, action).then(|| task.apply(&state, action))?;
            (next != state && task.outcome(&next) == Outcome::Ongoing).then_some(next)
        };
        budget.spend(30 * path.len())?;
        if let Some(end) = shorter.iter().try_fold(start.clone(), take)
            && is_hopeless(&end, budget)?
        {
            path = shorter;
        }
    }
    Ok(path)
}

fn doors(
    task: &Task,
    mutexes: &Mutexes<'_>,
    trap: &Trap<'_>,
    budget: &mut Budget,
) -> Result<BTreeMap<usize, Vec<Door>>, Stop> {
    let mut terms_with = vec![Vec::new(); task.fact_count()];
    for term in &trap.terms {
        term.iter().for_each(|&fact| terms_with[task.fact_index(fact)].push(term));
    }
    let mut doors: BTreeMap<usize, Vec<Door>> = BTreeMap::new();
    for (id, action) in task.actions().iter().enumerate() {
        for effect in &action.effects {
            let mut terms = terms_with[task.fact_index(effect.fact)].iter().copied();
            budget.spend(200 * terms.len())?;
            let door = terms.find_map(|term| {
                let set_to = |fact: &Fact| {
                    let mut effects = action
                        .effects
                        .iter()
                        .filter(|it| it.when.is_none() || it.when == effect.when);
                    effects.rfind(|it| it.fact.variable == fact.variable).map(|it| it.fact)
                };
                term.iter().all(|fact| set_to(fact).is_none_or(|set| set == *fact)).then_some(())?;
                let kept =
                    term.iter().filter(|fact| set_to(fact).is_none()).map(|&it| Formula::is(it));
                let given = [&action.precondition].into_iter().chain(effect.when.as_deref());
                let door = Condition::new(kept.chain(given.map(Condition::to_formula)))?;
                (mutexes.allows(&door) && trap.term_within(&door.facts).is_none()).then_some(door)
            });
            if let Some(door) = door {
                doors.entry(action.schema).or_default().push((id, door));
            }
        }
    }
    for doors in doors.values_mut() {
        *doors = doors.iter().step_by(doors.len().div_ceil(MAX_DOORS)).cloned().collect();
    }
    Ok(doors)
}

/// A path through one of the doors, into a dead-end.
fn enter(
    task: &Task,
    trap: &Trap<'_>,
    doors: &[Door],
    budget: &mut Budget,
) -> Result<Option<Vec<ActionId>>, Stop> {
    let start = task.initial_state();
    let target = Formula::any(doors.iter().map(|(_, door)| door.to_formula()));
    let avoid =
        |state: &[u64]| task.outcome(state) != Outcome::Ongoing || trap.term_in(state).is_some();
    let Some(mut path) =
        Search::new(task, target, budget)?.run_to(&start, &avoiding(&avoid), budget)?
    else {
        return Ok(None);
    };
    let before = task.trace(&start, &path).swap_remove(path.len());
    let fatal = doors.iter().find(|(action, door)| {
        let next = task.apply(&before, *action);
        task.satisfies(&before, door)
            && task.outcome(&next) == Outcome::Ongoing
            && trap.term_in(&next).is_some()
    });
    Ok(fatal.map(|(action, _)| {
        path.push(*action);
        path
    }))
}

/// Cuts a path that ends in a dead-end back to the move that entered one. The start must be live.
fn first_fall(
    task: &Task,
    trap: &Trap<'_>,
    planner: &mut Search<'_>,
    mut path: Vec<ActionId>,
    budget: &mut Budget,
) -> Result<WayIn, Stop> {
    let states = task.trace(&task.initial_state(), &path);
    let is_trapped = |state: &[u64]| trap.term_in(state).is_some();
    while path.len() > 1
        && planner.run_to(&states[path.len() - 1], &avoiding(&is_trapped), budget)?.is_none()
    {
        path.pop();
    }
    let end = &states[path.len()];
    let cube = match trap.term_in(end) {
        Some(term) => Cube::of_facts(task, term),
        None => Cube::of_state(task, end),
    };
    let finding = super::Finding {
        witness: path,
        cubes: vec![cube],
        includes_losses: true,
        is_blamed: true,
        is_covered: false,
        instances: None,
        defence: None,
    };
    Ok(finding.named(task))
}

fn avoiding<'a>(avoid: &'a dyn Fn(&[u64]) -> bool) -> Errand<'a> {
    Errand { target: &Target::Goal, avoid, protected: &[], allowance: usize::MAX }
}
