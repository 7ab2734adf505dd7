//! Sorts the fatal moves of a solved world by the mistake that they make.

use aem_semantics::Side;
use itertools::Itertools;

use super::mistake::{MAX_MISTAKES, Mistake};
use super::{FatalMove, SolvedSpace, formulas};
use crate::{ActionId, Budget, Stop};

/// The most of the whole budget that telling one action's mistakes apart may have.
const SHARE: f64 = 0.05;

/// The moves of one action that lead from a live state into a dead-end by one mistake.
#[derive(Clone)]
pub(super) struct FatalGroup {
    pub(super) actions: Vec<ActionId>,
    /// A short path that ends with one. It is the player's if any is.
    pub(super) witness: Vec<ActionId>,
    /// Whether it stands for all the action's mistakes, which there was no budget to tell apart.
    pub(super) is_lumped: bool,
}

/// By schema.
pub(super) fn find<S: SolvedSpace>(
    space: &S,
    survivors: &S::Set,
    budget: &mut Budget,
) -> Result<Vec<FatalGroup>, Stop> {
    let task = space.task();
    let fatal_moves = space.fatal_moves();
    let schemas = fatal_moves.chunk_by(|left, right| {
        task.actions()[left.action].schema == task.actions()[right.action].schema
    });
    let mut groups = Vec::new();
    let mut schemas = schemas.collect_vec().into_iter();
    while let Some(fatal_moves) = schemas.next() {
        // Telling the mistakes apart must leave enough to show that each action makes one.
        let kept = 1.0 - 0.3 / (1 + schemas.len()) as f64;
        let split = budget.keeping(kept, |budget| {
            budget.share(SHARE, |budget| split(space, survivors, fatal_moves, budget))
        });
        match split {
            Ok(Some(split)) => groups.extend(split),
            _ => {
                let all = with_witness(
                    space,
                    fatal_moves.iter().flat_map(FatalMove::actions).collect(),
                    budget,
                )?;
                groups.extend(all.map(|group| FatalGroup { is_lumped: split.is_err(), ..group }));
            }
        }
    }
    Ok(groups)
}

/// `None` where the fatal moves are all one mistake.
fn split<S: SolvedSpace>(
    space: &S,
    survivors: &S::Set,
    fatal_moves: &[FatalMove],
    budget: &mut Budget,
) -> Result<Option<Vec<FatalGroup>>, Stop> {
    let sorted = sort_by_mistake(space, survivors, fatal_moves, budget)?;
    if sorted.len() == 1 {
        return Ok(None);
    }
    let mut groups = Vec::new();
    for actions in sorted {
        groups.extend(with_witness(space, actions, budget)?);
    }
    groups.sort_by_key(|group| group.witness.len());
    Ok(Some(groups))
}

fn sort_by_mistake<S: SolvedSpace>(
    space: &S,
    survivors: &S::Set,
    fatal_moves: &[FatalMove],
    budget: &mut Budget,
) -> Result<Vec<Vec<ActionId>>, Stop> {
    let task = space.task();
    if fatal_moves.iter().all(|it| task.do_the_same(it.action, fatal_moves[0].action)) {
        return Ok(vec![fatal_moves.iter().flat_map(FatalMove::actions).collect()]);
    }
    let hub = task.hub();
    let mut groups = Vec::<(Vec<Mistake>, Vec<ActionId>)>::new();
    for fatal @ FatalMove { before, action, .. } in fatal_moves {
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
        groups[position].1.extend(fatal.actions());
    }
    Ok(groups.into_iter().map(|(_, actions)| actions).collect())
}

/// `None` where the story never gets to a state in which one of them is fatal.
fn with_witness(
    space: &impl SolvedSpace,
    actions: Vec<ActionId>,
    budget: &mut Budget,
) -> Result<Option<FatalGroup>, Stop> {
    for side in [Side::Player, Side::Manager] {
        let own = actions
            .iter()
            .copied()
            .filter(|&it| space.task().actions()[it].side == side)
            .collect_vec();
        if !own.is_empty()
            && let Some(witness) = space.witness(&own, budget)?
        {
            return Ok(Some(FatalGroup { actions, witness, is_lumped: false }));
        }
    }
    Ok(None)
}
