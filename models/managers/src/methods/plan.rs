//! A plan, and how a player's move bears on it (Riedl, Saretto and Young 2003).

use aem_engine::task::{Action, Formula, Literal};
use aem_engine::{ActionId, Outcome, State, Task};
use aem_semantics::Side;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveClass {
    /// The player's next step in the plan, or a pass where the plan has none for now.
    Constituent,
    /// It leaves the plan whole.
    Consistent,
    /// It undoes something that a later step, or the goal, relies on.
    Exceptional,
}

impl MoveClass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constituent => "constituent",
            Self::Consistent => "consistent",
            Self::Exceptional => "exceptional",
        }
    }
}

/// Steps that win from some state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub steps: Vec<ActionId>,
}

impl Plan {
    pub(crate) fn can_move_to_front(&self, task: &Task, state: &[u64], step: usize) -> bool {
        let first = self.steps[step];
        let others = self.steps[..step].iter().chain(&self.steps[step + 1..]).copied();
        task.is_applicable(state, first) && wins(task, state, std::iter::once(first).chain(others))
    }

    /// The player's first step, if it can be taken now.
    pub(crate) fn players_step(&self, task: &Task, state: &[u64]) -> Option<usize> {
        let first = self.steps.iter().position(|&it| task.actions()[it].side == Side::Player)?;
        self.can_move_to_front(task, state, first).then_some(first)
    }

    /// An `attempt` of `None` is a pass.
    pub fn classify(&self, task: &Task, state: &[u64], attempt: Option<ActionId>) -> MoveClass {
        if attempt == self.players_step(task, state).map(|step| self.steps[step]) {
            return MoveClass::Constituent;
        }
        let Some(action) = attempt else { return MoveClass::Consistent };
        let next = task.apply(state, action);
        let keeps_links =
            self.spanning_links(task, state).iter().all(|&link| task.fits(&next, link));
        // A move can also set off a conditional effect that no link foresaw.
        if keeps_links && wins(task, &next, self.steps.iter().copied()) {
            MoveClass::Consistent
        } else {
            MoveClass::Exceptional
        }
    }

    /// The literals of the causal links that span the present: those that a step or the goal needs,
    /// and that no step before it supplies.
    fn spanning_links(&self, task: &Task, state: &[u64]) -> Vec<Literal> {
        let mut links = Vec::new();
        let mut supplied = FxHashSet::default();
        for (step, state) in task.trace(state, &self.steps).iter().enumerate() {
            let action = self.steps.get(step).map(|&action| &task.actions()[action]);
            let need = match action {
                Some(action) => action.precondition.to_formula(),
                None => task.win.clone(),
            };
            support(task, state, &need, &mut |literal| {
                let variable = literal.variable();
                if !task.variables[variable].is_derived && !supplied.contains(&variable) {
                    links.push(literal);
                }
            });
            for (variable, when) in action.into_iter().flat_map(Action::writes) {
                if when.is_none_or(|when| task.satisfies(state, when)) {
                    supplied.insert(variable);
                }
            }
        }
        links
    }
}

fn wins(task: &Task, state: &[u64], steps: impl IntoIterator<Item = ActionId>) -> bool {
    let mut state = State::from_slice(state);
    for action in steps {
        if task.outcome(&state) != Outcome::Ongoing || !task.is_applicable(&state, action) {
            break;
        }
        state = task.apply(&state, action);
    }
    task.outcome(&state) == Outcome::Win
}

/// The literals by which a formula holds.
fn support(task: &Task, state: &[u64], formula: &Formula, found: &mut impl FnMut(Literal)) {
    match formula {
        Formula::Literal(literal) => found(*literal),
        Formula::All(parts) => {
            for part in parts {
                support(task, state, part, found);
            }
        }
        Formula::Any(parts) => {
            if let Some(part) = parts.iter().find(|part| task.holds(state, part)) {
                support(task, state, part, found);
            }
        }
    }
}
