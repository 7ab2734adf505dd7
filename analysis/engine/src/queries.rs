//! What `aem explore` and `aem plan` ask.

use crate::explicit::{Graph, live_states};
use crate::search::Search;
use crate::{Budget, Move, Outcome, Stop, Task};

/// The states of the whole world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Where false, `states` and `goal_states` count only what was listed.
    pub is_complete: bool,
    pub states: usize,
    pub goal_states: usize,
    pub dead_end_states: Option<usize>,
}

pub fn census(task: &Task, max_states: usize, budget: &mut Budget) -> Census {
    if max_states == 0 {
        return Census::default();
    }
    let mut graph = Graph::new(task);
    let listed = graph.grow_until(budget, |graph| graph.len() > max_states);
    let has_all = listed.is_ok() && graph.is_complete() && graph.len() <= max_states;
    let live = has_all.then(|| live_states(&graph, budget).ok()).flatten();
    let states = graph.len().min(max_states);
    let with_outcome = |outcome| (0..states).filter(|&id| graph.outcome(id) == outcome).count();
    Census {
        is_complete: live.is_some(),
        states,
        goal_states: with_outcome(Outcome::Win),
        dead_end_states: live
            .map(|live| states - live.count_ones(..) - with_outcome(Outcome::Loss)),
    }
}

/// A plan that wins, or `None` if there is provably none.
pub fn find_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    let task = task.relevant();
    let plan = Search::new(&task, task.win.clone(), budget)?.run(&task.initial_state(), budget)?;
    Ok(plan.map(|plan| task.name_path(&plan)))
}

/// The same, in the fewest steps.
pub fn shortest_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    if budget.share(0.05, |budget| find_plan(task, budget)) == Ok(None) {
        return Ok(None);
    }
    let task = task.relevant();
    let mut graph = Graph::new(&task);
    let searched = graph.grow_until(budget, |graph| graph.first_win().is_some());
    match graph.first_win() {
        Some(win) => Ok(Some(task.name_path(&graph.path_to(win)))),
        None => searched.map(|()| None),
    }
}
