//! Takes the needless moves out of a path.

use crate::{ActionId, Budget, Outcome, State, Task};

/// Drops each move that the path can do without, with those that then fail, for as long as it meets
/// no state to `avoid` and gets to one that `is_done`. It stops early where the budget does.
pub(crate) fn shorten(
    task: &Task,
    start: &[u64],
    mut path: Vec<ActionId>,
    is_done: &dyn Fn(&[u64]) -> bool,
    avoid: &dyn Fn(&[u64]) -> bool,
    budget: &mut Budget,
) -> Vec<ActionId> {
    let mut before = State::from_slice(start);
    let mut position = 0;
    while position < path.len() {
        let mut state = before.clone();
        let mut kept = Vec::new();
        let mut work = 0;
        let mut has_arrived = is_done(&state);
        for &action in &path[position + 1..] {
            work += 15;
            if has_arrived || !task.is_applicable(&state, action) {
                continue;
            }
            work += 100 + task.work_to_apply(action);
            let next = task.apply(&state, action);
            if next == state || avoid(&next) {
                continue;
            }
            has_arrived = is_done(&next);
            if has_arrived || task.outcome(&next) == Outcome::Ongoing {
                state = next;
                kept.push(action);
            }
        }
        if has_arrived {
            path.splice(position.., kept);
        } else {
            before = task.apply(&before, path[position]);
            position += 1;
        }
        if budget.spend(work).is_err() {
            break;
        }
    }
    path
}
