//! One version of a world, with what its analysis found.

use std::cell::OnceCell;
use std::sync::Arc;

use aem_diagnostics::Diagnostic;
use aem_engine::report::{DeadEnds, WayIn};
use aem_engine::task::Formula;
use aem_engine::{ActionId, Budget, Move, Report, State, Task};
use aem_ide::WorldFiles;

use crate::sample::Sample;
use crate::stories::Stories;

pub(crate) struct Examination {
    pub(crate) files: WorldFiles,
    pub(crate) task: Arc<Task>,
    pub(crate) report: Arc<Report>,
    pub(crate) findings: Vec<Diagnostic>,
    /// What the author has allowed.
    pub(crate) accepted: Vec<Diagnostic>,
    pub(crate) stories: Stories,
    pub(crate) sample: OnceCell<Sample>,
}

impl Examination {
    /// Whether every way into a dead-end is known.
    pub(crate) fn is_solved(&self) -> bool {
        self.report.solution.knows_every_dead_end() && self.task.rules.limits.is_empty()
            || self.report.dead_ends == DeadEnds::None
    }

    pub(crate) fn sample(&self, budget: &mut Budget) -> &Sample {
        self.sample.get_or_init(|| Sample::of(self, budget))
    }
}

/// A way in, for telling the moves that make it in some version of its world.
pub(crate) struct Signs<'a> {
    task: &'a Task,
    way_in: &'a WayIn,
    formula: Option<Formula>,
}

impl<'a> Signs<'a> {
    pub(crate) fn of(task: &'a Task, ways_in: impl IntoIterator<Item = &'a WayIn>) -> Vec<Self> {
        let signs = |way_in: &'a WayIn| Self {
            task,
            way_in,
            formula: task.number_formula(&way_in.formula),
        };
        ways_in.into_iter().map(signs).collect()
    }

    /// Whether a move is by its action, and ends where its formula holds.
    pub(crate) fn fit(&self, action: ActionId, after: &[u64]) -> bool {
        let schema = self.task.actions()[action].schema;
        self.task.source.actions[schema].name == self.way_in.fatal().name
            && self.formula.as_ref().is_some_and(|formula| self.task.holds(after, formula))
    }
}

pub(crate) fn end_of(task: &Task, path: &[ActionId]) -> State {
    path.iter().fold(task.initial_state(), |state, &action| task.apply(&state, action))
}

/// The last move of a witness, with the states on each side of it.
pub(crate) struct Fall {
    pub(crate) before: State,
    pub(crate) action: ActionId,
    pub(crate) after: State,
}

impl Fall {
    /// `None` unless that move can be made in this version of the world.
    pub(crate) fn of(task: &Task, witness: &[Move]) -> Option<Self> {
        let path = task.retrace(witness);
        let (&action, approach) = path.split_last()?;
        if task.name_move(action).to_string() != witness.last()?.to_string() {
            return None;
        }
        let before = end_of(task, approach);
        Some(Self { after: task.apply(&before, action), before, action })
    }
}
