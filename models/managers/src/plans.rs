//! Plans, and how a player's move bears on one (Riedl, Saretto and Young 2003).

use aem_engine::task::{Action, Formula, Literal};
use aem_engine::{ActionId, Budget, Cancel, Outcome, Search, State, Task};
use aem_semantics::Side;
use rustc_hash::FxHashSet;

use crate::{Game, Position};

/// The effort that one plan in a large world may take.
const PLAN_EFFORT: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The player's next step in the plan, or a pass where the plan has none for now.
    Constituent,
    /// It leaves the plan whole.
    Consistent,
    /// It undoes something that a later step, or the goal, relies on.
    Exceptional,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constituent => "constituent",
            Self::Consistent => "consistent",
            Self::Exceptional => "exceptional",
        }
    }
}

/// Gives shortest plans in a game with a solved graph, and otherwise searches.
pub(crate) struct Planner<'g> {
    game: &'g Game,
    search: Option<Search<'g>>,
}

impl<'g> Planner<'g> {
    pub(crate) fn new(game: &'g Game) -> Self {
        let mut budget = Budget::new(1.0, Cancel::default());
        let search = game
            .solved_graph()
            .is_none()
            .then(|| Search::new(&game.task, game.task.win.clone(), &mut budget));
        Self { game, search: search.and_then(Result::ok) }
    }

    pub(crate) fn plan(&mut self, position: &Position) -> Option<Plan> {
        let (Some(graph), Some(distances)) =
            (self.game.solved_graph(), self.game.distances_to_win())
        else {
            let mut budget = Budget::new(PLAN_EFFORT, Cancel::default());
            return self.search.as_mut()?.run(&position.state, &mut budget).ok()?.map(Plan);
        };
        let (mut id, mut steps) = (position.id(), Vec::new());
        while distances[id]? > 0 {
            let edge = graph
                .all_moves(id)
                .iter()
                .find(|it| distances[it.to].is_some_and(|it| Some(it) < distances[id]))?;
            steps.push(edge.action);
            id = edge.to;
        }
        Some(Plan(steps))
    }
}

/// Steps that win from some state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Plan(pub(crate) Vec<ActionId>);

impl Plan {
    fn wins_from(task: &Task, state: &[u64], steps: impl IntoIterator<Item = ActionId>) -> bool {
        let mut state = State::from_slice(state);
        for action in steps {
            if task.outcome(&state) != Outcome::Ongoing || !task.is_applicable(&state, action) {
                break;
            }
            state = task.apply(&state, action);
        }
        task.outcome(&state) == Outcome::Win
    }

    pub(crate) fn can_move_to_front(&self, task: &Task, state: &[u64], step: usize) -> bool {
        let others =
            self.0.iter().enumerate().filter(|(position, _)| *position != step).map(|it| *it.1);
        task.is_applicable(state, self.0[step])
            && Self::wins_from(task, state, [self.0[step]].into_iter().chain(others))
    }

    /// The player's first step, if it can be taken now.
    pub(crate) fn players_step(&self, task: &Task, state: &[u64]) -> Option<usize> {
        let first = self.0.iter().position(|&action| task.actions()[action].side == Side::Player);
        first.filter(|&step| self.can_move_to_front(task, state, step))
    }

    pub(crate) fn classify(&self, task: &Task, state: &[u64], attempt: Option<ActionId>) -> Class {
        if attempt == self.players_step(task, state).map(|step| self.0[step]) {
            return Class::Constituent;
        }
        let Some(next) = attempt.map(|action| task.apply(state, action)) else {
            return Class::Consistent;
        };
        let keeps_links =
            self.spanning_links(task, state).iter().all(|&link| task.fits(&next, link));
        // A move can also set off a conditional effect that no link foresaw.
        if keeps_links && Self::wins_from(task, &next, self.0.iter().copied()) {
            Class::Consistent
        } else {
            Class::Exceptional
        }
    }

    /// The literals of the causal links that span the present: those that a step or the goal needs,
    /// and that no step before it supplies.
    fn spanning_links(&self, task: &Task, state: &[u64]) -> Vec<Literal> {
        let states = task.trace(state, &self.0);
        let (mut links, mut supplied) = (Vec::new(), FxHashSet::default());
        for (step, state) in states.iter().enumerate() {
            let action = self.0.get(step).map(|&action| &task.actions()[action]);
            let need =
                action.map_or_else(|| task.win.clone(), |action| action.precondition.to_formula());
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

/// The literals by which a formula holds.
fn support(task: &Task, state: &[u64], formula: &Formula, found: &mut impl FnMut(Literal)) {
    match formula {
        Formula::Literal(literal) => found(*literal),
        Formula::All(parts) => parts.iter().for_each(|part| support(task, state, part, found)),
        Formula::Any(parts) => parts
            .iter()
            .filter(|it| task.holds(state, it))
            .take(1)
            .for_each(|it| support(task, state, it, found)),
    }
}
