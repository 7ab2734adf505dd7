//! A search need not move the characters that the story can do without.
//!
//! Where anyone can walk, take and give, they have nearly all the actions, and an estimate pays for each.

use aem_semantics::Side;
use aem_semantics::ids::IdSet;
use itertools::Itertools;

use super::Relaxation;
use crate::{ActionId, Budget, Stop, Task};

/// With fewer actions of the manager's, there is little to gain.
const MIN_ACTIONS: usize = 2000;
/// A character's action with fewer instances may well be an event that must happen.
const MIN_INSTANCES: usize = 8;

/// The actions to leave out. `None` where that is not worth it.
pub(super) fn excluded(task: &Task, budget: &mut Budget) -> Result<Option<IdSet<ActionId>>, Stop> {
    // An action, by whoever is its first argument.
    let kind = |id: ActionId| {
        let action = &task.actions()[id];
        (action.side == Side::Manager).then(|| (action.schema, action.arguments.first().copied()))
    };
    let counts = task.actions().keys().filter_map(kind).counts();
    if counts.values().sum::<usize>() < MIN_ACTIONS.max(task.actions().len() / 2) {
        return Ok(None);
    }
    let mut relaxation = Relaxation::new(task, &task.win);
    let start = task.initial_state();
    budget.spend(30 * relaxation.size())?;
    let largest_first = counts
        .into_iter()
        .filter(|it| it.1 >= MIN_INSTANCES)
        .sorted_by_key(|&(kind, count)| (std::cmp::Reverse(count), kind));
    for (candidate, _) in largest_first {
        let mut work = 10 * task.actions().len();
        relaxation.switch(false, |action| kind(action) == Some(candidate));
        if relaxation.estimate(&start, &mut work).is_none() {
            relaxation.switch(true, |action| kind(action) == Some(candidate));
        }
        budget.spend(work)?;
    }
    Ok(Some(relaxation.unreachable_actions(&start, &mut 0)))
}
