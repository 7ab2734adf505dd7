//! Runs an errand on the spot, where a path goes out of its way for it.
//!
//! No one step can be dropped from a walk to the shop to put something down there, and back, if the hands
//! must be free. Putting anything down where one stands does as well. And putting down what is not
//! wanted again saves coming back for it.

use super::shorten;
use crate::{ActionId, Budget, Outcome, State, Task};

/// Steps that end where they start, of which only one is more than a walk.
struct Detour {
    start: usize,
    errand: usize,
    end: usize,
}

/// For a `path` from the start that [`shorten`] can do no more for. It stops early where the budget does.
pub(crate) fn cut_detours(
    task: &Task,
    mut path: Vec<ActionId>,
    is_done: &dyn Fn(&[u64]) -> bool,
    budget: &mut Budget,
) -> Vec<ActionId> {
    let Some(hub) = task.hub() else { return path };
    let start = task.initial_state();
    loop {
        let states = task.trace(&start, &path);
        let mut detours = detours(task, hub, &states).into_iter();
        let shorter = detours.find_map(|it| without(task, &path, &states, &it, is_done, budget));
        let Some(shorter) = shorter else { return path };
        path = shorten(task, &start, shorter, is_done, &|_| false, budget);
    }
}

/// For each errand, the widest one around it, and itself alone. The `hub` says where the player is.
fn detours(task: &Task, hub: usize, states: &[State]) -> Vec<Detour> {
    let place = |position: usize| task.fact_of(&states[position], hub);
    let is_a_walk = |step: &usize| {
        let mut others = task.basic_variables().filter(|&it| it != hub);
        others.all(|it| task.has(&states[step + 1], task.fact_of(&states[*step], it)))
    };
    let steps = states.len() - 1;
    let mut detours = Vec::new();
    for errand in (0..steps).filter(|it| !is_a_walk(it)) {
        let first = (0..errand).rev().take_while(is_a_walk).last().unwrap_or(errand);
        let ends = (errand + 1..steps).take_while(is_a_walk).map(|it| it + 1).collect::<Vec<_>>();
        detours.extend((first..errand).find_map(|start| {
            let &end = ends.iter().rfind(|&&end| place(end) == place(start))?;
            Some(Detour { start, errand, end })
        }));
        detours.push(Detour { start: errand, errand, end: errand + 1 });
    }
    detours
}

/// The path with some other move of the errand's action in place of the detour, less the steps that then fail.
fn without(
    task: &Task,
    path: &[ActionId],
    states: &[State],
    detour: &Detour,
    is_done: &dyn Fn(&[u64]) -> bool,
    budget: &mut Budget,
) -> Option<Vec<ActionId>> {
    let schema = task.actions()[path[detour.errand]].schema;
    let mut stand_ins = task.moves(&states[detour.start]);
    budget.spend(stand_ins.len() * task.work_per_move()).ok()?;
    stand_ins.retain(|(action, _)| task.actions()[*action].schema == schema);
    for (stand_in, mut state) in stand_ins {
        budget.spend(200 * path.len()).ok()?;
        let mut shorter = [&path[..detour.start], &[stand_in]].concat();
        for &action in &path[detour.end..] {
            if task.outcome(&state) != Outcome::Ongoing || !task.is_applicable(&state, action) {
                continue;
            }
            let next = task.apply(&state, action);
            if next != state {
                state = next;
                shorter.push(action);
            }
        }
        if shorter.len() < path.len() && is_done(&state) {
            return Some(shorter);
        }
    }
    None
}
