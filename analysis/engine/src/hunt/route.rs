//! A path from the start, with its states.

use crate::{ActionId, Outcome, State, Task};

/// The most moves in a row that are made because there is no other.
const MAX_FORCED: usize = 40;

#[derive(Clone)]
pub(super) struct Route {
    pub(super) actions: Vec<ActionId>,
    pub(super) states: Vec<State>,
}

impl Route {
    pub(super) fn new(task: &Task, actions: Vec<ActionId>) -> Self {
        Self { states: task.trace(&task.initial_state(), &actions), actions }
    }

    pub(super) fn len(&self) -> usize {
        self.actions.len()
    }

    pub(super) fn end(&self) -> &State {
        &self.states[self.len()]
    }

    /// The state before the last move, or else the start.
    pub(super) fn before_the_end(&self) -> &State {
        &self.states[self.len().saturating_sub(1)]
    }

    pub(super) fn prefix(&self, length: usize) -> Self {
        Self { actions: self.actions[..length].to_vec(), states: self.states[..=length].to_vec() }
    }

    pub(super) fn goes_on(&self, task: &Task) -> bool {
        task.outcome(self.end()) == Outcome::Ongoing
    }

    pub(super) fn allows(&self, task: &Task, action: ActionId) -> bool {
        task.is_applicable(self.end(), action) && self.goes_on(task)
    }

    /// It leaves out a step that changes nothing, which is no move.
    pub(super) fn push(&mut self, task: &Task, action: ActionId) {
        let next = task.apply(self.end(), action);
        if next != *self.end() {
            self.states.push(next);
            self.actions.push(action);
        }
    }

    #[must_use]
    pub(super) fn then(&self, task: &Task, more: &[ActionId]) -> Self {
        let mut longer = self.clone();
        for &action in more {
            longer.push(task, action);
        }
        longer
    }

    /// With a move, and all that must follow it.
    #[must_use]
    pub(super) fn playing_out(&self, task: &Task, action: ActionId) -> Self {
        let mut route = self.then(task, &[action]);
        route.play_out(task);
        route
    }

    /// Adds each move that is the only one, short of an ending.
    pub(super) fn play_out(&mut self, task: &Task) {
        for _ in 0..MAX_FORCED {
            let [(only, next)] = &task.moves(self.end())[..] else { break };
            if !self.goes_on(task) || task.outcome(next) != Outcome::Ongoing {
                break;
            }
            self.push(task, *only);
        }
    }
}
