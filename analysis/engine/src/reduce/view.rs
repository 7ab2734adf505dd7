//! The task that a method works on, with the way back to the one that was asked about.

use itertools::Itertools;

use super::Reduction;
use crate::diagnose::{Cube, Finding};
use crate::search::{cut_detours, shorten};
use crate::task::{Abstraction, Formula};
use crate::{ActionId, Budget, Outcome, Task};

/// The most of the whole budget that tidying one restored path may have.
const SHARE: f64 = 0.003;

#[derive(Clone, Copy)]
pub(crate) enum TaskView<'t> {
    Plain(&'t Task),
    Reduced(&'t Reduction<'t>),
}

impl<'t> TaskView<'t> {
    /// A search pays for each action, and a reduction may have split some.
    pub(crate) fn for_search(self) -> Self {
        let has_more_actions = self.task().actions().len() > self.original().actions().len();
        if has_more_actions { Self::Plain(self.original()) } else { self }
    }

    pub(crate) fn task(self) -> &'t Task {
        match self {
            Self::Plain(task) => task,
            Self::Reduced(reduction) => &reduction.task,
        }
    }

    pub(crate) fn original(self) -> &'t Task {
        match self {
            Self::Plain(task) => task,
            Self::Reduced(reduction) => reduction.original,
        }
    }

    pub(crate) fn is_reduced(self) -> bool {
        matches!(self, Self::Reduced(_))
    }

    /// Extends an abstraction onto the original to one onto the task.
    pub(crate) fn extend(self, abstraction: &Abstraction) -> Abstraction {
        match self {
            Self::Plain(_) => abstraction.clone(),
            Self::Reduced(reduction) => abstraction.then(&reduction.abstraction),
        }
    }

    pub(crate) fn reduce_path(self, path: &[ActionId]) -> Vec<ActionId> {
        match self {
            Self::Plain(_) => path.to_vec(),
            Self::Reduced(reduction) => reduction.reduce_path(path),
        }
    }

    /// It holds in the image of each state in which the formula does, and perhaps in others.
    pub(crate) fn reduce_formula(self, formula: &Formula) -> Formula {
        match self {
            Self::Plain(_) => formula.clone(),
            Self::Reduced(reduction) => reduction.reduce_formula(formula),
        }
    }

    /// `None` where a fluent would leave its range on the way.
    pub(crate) fn restore_plan(
        self,
        plan: Vec<ActionId>,
        budget: &mut Budget,
    ) -> Option<Vec<ActionId>> {
        let Self::Reduced(reduction) = self else { return Some(plan) };
        let wins = |state: &[u64]| reduction.original.outcome(state) == Outcome::Win;
        Some(self.tidied(reduction.restore_path(&plan)?, &wins, budget))
    }

    pub(crate) fn restore_cube(self, cube: Cube) -> Cube {
        match self {
            Self::Plain(_) => cube,
            Self::Reduced(reduction) => reduction.restore_cube(&cube),
        }
    }

    pub(crate) fn restore_finding(self, finding: Finding, budget: &mut Budget) -> Option<Finding> {
        let Self::Reduced(reduction) = self else { return Some(finding) };
        let task = reduction.original;
        let mut path = reduction.restore_path(&finding.witness)?;
        let states = task.trace(&task.initial_state(), &path);
        let fatal = path.pop()?;
        // Whether a state can be won depends only on its image.
        let brink = reduction.image(&states[path.len()]);
        let side = task.actions()[fatal].side;
        let twins = task.instance_ids(task.actions()[fatal].schema);
        let twins = twins
            .filter(|&it| task.do_the_same(it, fatal) && task.actions()[it].side == side)
            .collect_vec();
        let landing = reduction.image(&states[path.len() + 1]);
        let fatal_move_from = |state: &[u64]| {
            let is_fatal = |&twin: &ActionId| {
                task.is_applicable(state, twin) && {
                    let after = task.apply(state, twin);
                    task.outcome(&after) == Outcome::Ongoing && reduction.image(&after) == landing
                }
            };
            let twin = twins.iter().copied().find(is_fatal)?;
            (task.outcome(state) == Outcome::Ongoing && reduction.image(state) == brink)
                .then_some(twin)
        };
        let is_the_brink = |state: &[u64]| fatal_move_from(state).is_some();
        let path = self.tidied(path, &is_the_brink, budget);
        let mut witness = budget.share(SHARE, |it| cut_detours(task, path, &is_the_brink, it));
        witness.push(fatal_move_from(task.trace(&states[0], &witness).last()?)?);
        let cubes = finding.cubes.iter().map(|cube| reduction.restore_cube(cube)).collect();
        Some(Finding { witness, cubes, instances: None, ..finding })
    }

    fn tidied(
        self,
        path: Vec<ActionId>,
        is_done: &dyn Fn(&[u64]) -> bool,
        budget: &mut Budget,
    ) -> Vec<ActionId> {
        let task = self.original();
        budget.share(SHARE, |budget| {
            shorten(task, &task.initial_state(), path, is_done, &|_| false, budget)
        })
    }
}
