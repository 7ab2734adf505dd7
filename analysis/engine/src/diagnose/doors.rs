//! Sorts the fatal moves of a solved world by the mistake that they make.

use aem_semantics::Side;
use itertools::Itertools;

use super::mistake::{MAX_MISTAKES, Mistake};
use super::{Fall, SolvedSpace, formulas};
use crate::{ActionId, Budget, Stop};

/// The most of the whole budget that telling one action's mistakes apart may have.
const SHARE: f64 = 0.05;

/// The moves of one action that lead from a live state into a dead-end by one mistake.
#[derive(Clone)]
pub(super) struct Door {
    pub(super) actions: Vec<ActionId>,
    /// A short path that ends with one. It is the player's if any is.
    pub(super) witness: Vec<ActionId>,
    /// Whether it stands for all the action's mistakes, which there was no budget to tell apart.
    pub(super) is_lumped: bool,
}

/// By schema.
pub(super) fn find<S: SolvedSpace>(
    solution: &S,
    survivors: &S::Set,
    budget: &mut Budget,
) -> Result<Vec<Door>, Stop> {
    let task = solution.task();
    let falls = solution.falls();
    let schemas = falls.chunk_by(|left, right| {
        task.actions()[left.action].schema == task.actions()[right.action].schema
    });
    let (mut doors, mut schemas) = (Vec::new(), schemas.collect_vec().into_iter());
    while let Some(falls) = schemas.next() {
        // Telling the mistakes apart must leave enough to show that each action makes one.
        let kept = 1.0 - 0.3 / (1 + schemas.len()) as f64;
        let split = budget.keeping(kept, |budget| {
            budget.share(SHARE, |budget| split(solution, survivors, falls, budget))
        });
        match split {
            Ok(Some(split)) => doors.extend(split),
            _ => {
                let all = door(solution, falls.iter().flat_map(Fall::actions).collect(), budget)?;
                doors.extend(all.map(|door| Door { is_lumped: split.is_err(), ..door }));
            }
        }
    }
    Ok(doors)
}

/// `None` where the falls are all one mistake.
fn split<S: SolvedSpace>(
    solution: &S,
    survivors: &S::Set,
    falls: &[Fall],
    budget: &mut Budget,
) -> Result<Option<Vec<Door>>, Stop> {
    let groups = group(solution, survivors, falls, budget)?;
    if groups.len() == 1 {
        return Ok(None);
    }
    let mut doors = Vec::new();
    for actions in groups {
        doors.extend(door(solution, actions, budget)?);
    }
    doors.sort_by_key(|door| door.witness.len());
    Ok(Some(doors))
}

fn group<S: SolvedSpace>(
    solution: &S,
    survivors: &S::Set,
    falls: &[Fall],
    budget: &mut Budget,
) -> Result<Vec<Vec<ActionId>>, Stop> {
    let task = solution.task();
    if falls.iter().all(|it| task.do_the_same(it.action, falls[0].action)) {
        return Ok(vec![falls.iter().flat_map(Fall::actions).collect()]);
    }
    let (hub, mut groups) = (task.hub(), Vec::<(Vec<Mistake>, Vec<ActionId>)>::new());
    for fall @ Fall { before, action, .. } in falls {
        budget.spend(500 * (1 + groups.len()))?;
        let mut position = groups.iter().position(|(known, _)| {
            known.iter().any(|it| it.is_repeated_by(task, hub, before, *action))
        });
        if position.is_none() && groups.len() < MAX_MISTAKES {
            let cube =
                formulas::widest_cube(task, survivors, &task.apply(before, *action), budget)?;
            let mistake = Mistake::new(task, hub, before, *action, cube);
            position =
                groups.iter().position(|(known, _)| known[0].exhausts_the_same(task, &mistake));
            match position {
                Some(position) => groups[position].0.push(mistake),
                None => groups.push((vec![mistake], Vec::new())),
            }
        }
        let position = position.unwrap_or(groups.len() - 1);
        groups[position].1.extend(fall.actions());
    }
    Ok(groups.into_iter().map(|(_, actions)| actions).collect())
}

/// `None` where the story never gets to a state in which one of them is fatal.
fn door(
    solution: &impl SolvedSpace,
    actions: Vec<ActionId>,
    budget: &mut Budget,
) -> Result<Option<Door>, Stop> {
    for side in [Side::Player, Side::Manager] {
        let own = actions
            .iter()
            .copied()
            .filter(|&it| solution.task().actions()[it].side == side)
            .collect_vec();
        if !own.is_empty()
            && let Some(witness) = solution.witness(&own, budget)?
        {
            return Ok(Some(Door { actions, witness, is_lumped: false }));
        }
    }
    Ok(None)
}
