//! Counts the states of a world, for `aem explore`.

use dashu_int::UBig;

use super::Engine;
use super::schedule::{self, Counting};
use crate::diagnose::Reach;
use crate::explicit::{Graph, live_states};
use crate::symbolic::{Scope, Space, with_space};
use crate::{Budget, Outcome, Stop, Task};

/// The states of the whole world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Where false, `states` and `goal_states` count only what was listed.
    pub has_all_states: bool,
    pub states: UBig,
    pub goal_states: UBig,
    pub dead_end_states: Option<UBig>,
}

impl Census {
    pub fn is_complete(&self) -> bool {
        self.dead_end_states.is_some()
    }
}

/// With `max_states`, the states are listed up to that many, and never counted symbolically.
pub fn census(
    task: &Task,
    max_states: Option<usize>,
    engine: Engine,
    budget: &mut Budget,
) -> Census {
    if max_states == Some(0) {
        return Census::default();
    }
    let engine = if max_states.is_some() { Engine::Explicit } else { engine };
    let max_states = max_states.unwrap_or(usize::MAX);
    let mut best = Census::default();
    for &(method, share) in schedule::for_census(engine) {
        let found = match method {
            Counting::List => budget.share(share, |budget| list(task, max_states, budget)),
            Counting::Forward(order) => {
                with_space(task, (Scope::Reachable, order), share, budget, count)
                    .unwrap_or_default()
            }
        };
        if found.has_all_states || (!best.has_all_states && found.states > best.states) {
            best = found;
        }
        if best.is_complete() {
            break;
        }
    }
    best
}

fn count(space: &Space<'_>, budget: &mut Budget) -> Result<Census, Stop> {
    let (states, goal_states) = space.count();
    if space.ever_holds(&space.task().past_a_range(), false, budget)? {
        return Ok(Census { states, goal_states, ..Census::default() });
    }
    Ok(Census {
        has_all_states: true,
        states,
        goal_states,
        dead_end_states: space.count_dead_ends(budget).ok(),
    })
}

fn list(task: &Task, max_states: usize, budget: &mut Budget) -> Census {
    let mut graph = Graph::new(task);
    let listed = graph.grow_until(budget, |graph| graph.len() > max_states);
    let has_all_states = listed.is_ok()
        && graph.is_complete()
        && graph.len() <= max_states
        && graph.ever_holds(&task.past_a_range(), false, budget) == Ok(false);
    let live = if has_all_states { live_states(&graph, budget).ok() } else { None };
    let states = graph.len().min(max_states);
    let with_outcome =
        |outcome| graph.ids().take(states).filter(|&id| graph.outcome(id) == outcome).count();
    Census {
        has_all_states,
        states: states.into(),
        goal_states: with_outcome(Outcome::Win).into(),
        dead_end_states: live
            .map(|live| (states - live.len() - with_outcome(Outcome::Loss)).into()),
    }
}
