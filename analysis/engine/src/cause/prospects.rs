//! What may yet hold from some state on.

use rustc_hash::FxHashSet;

use crate::explain::loss::Prospects;
use crate::search::Relaxation;
use crate::{Budget, Outcome, State, Stop, Task};

/// A dead-end with more states than this is not listed.
const MAX_STATES: usize = 4000;

/// The `relaxation` may be of another task over the same variables.
pub(super) fn relaxed<'t>(
    task: &'t Task,
    relaxation: &mut Relaxation<'_>,
    state: &[u64],
    budget: &mut Budget,
) -> Result<Prospects<'t>, Stop> {
    let mut work = 0;
    let ranks = relaxation.ranks(state, &mut work);
    budget.spend(work)?;
    Ok(Prospects::new(task, ranks))
}

/// By listing the states that follow, where they are few. This sees what the relaxation does not: that a
/// chest is opened only once, say.
pub(super) fn exact<'t>(
    task: &'t Task,
    start: &State,
    budget: &mut Budget,
) -> Option<Prospects<'t>> {
    let mut ranks = vec![None; task.fact_count()];
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut pending = vec![start.clone()];
    while let Some(state) = pending.pop() {
        if seen.len() > MAX_STATES || task.outgrown(&state).is_some() {
            return None;
        }
        for variable in 0..task.variables.len() {
            ranks[task.fact_index(task.fact_of(&state, variable))] = Some(0);
        }
        if task.outcome(&state) != Outcome::Ongoing {
            continue;
        }
        let moves = task.moves(&state);
        budget.spend(4 * task.variables.len() + moves.len() * (100 + task.work_per_move())).ok()?;
        for (_, next) in moves {
            if seen.insert(next.clone()) {
                pending.push(next);
            }
        }
    }
    Some(Prospects::new(task, ranks))
}
