//! Finds a way to win from any position.

use std::sync::Arc;

use aem_engine::{Budget, Cancel, Course, Guide, Search, Task};
use aem_game::{Choice, Game, Position};
use self_cell::self_cell;

use super::Plan;

/// The effort that one plan in a large world may take: to get back to a known plan, and to search afresh.
const EFFORT_TO_MEND: f64 = 0.005;
const EFFORT_TO_SEARCH: f64 = 0.005;

struct Methods<'t> {
    guide: Guide<'t>,
    /// Made when it is first needed.
    search: Option<Search<'t>>,
}

self_cell!(
    /// They are costly to set up, so they are kept, with the task that they borrow.
    struct OwnedMethods {
        owner: Arc<Task>,
        #[not_covariant]
        dependent: Methods,
    }
);

/// Gives shortest plans in a game with a solved graph. Otherwise it mends a plan that is known, or searches.
pub struct Planner {
    game: Arc<Game>,
    /// Made when they are first needed.
    methods: Option<OwnedMethods>,
}

impl Planner {
    pub fn new(game: &Arc<Game>) -> Self {
        Self { game: game.clone(), methods: None }
    }

    /// `None` where the solved graph has the answers.
    fn methods(&mut self, position: &Position) -> Option<&mut OwnedMethods> {
        let game = &self.game;
        if game.solved_graph().is_some() && position.is_within_proofs() {
            return None;
        }
        Some(self.methods.get_or_insert_with(|| {
            OwnedMethods::new(game.task.clone(), |task| Methods {
                guide: Guide::new(task, task.win.clone()),
                search: None,
            })
        }))
    }

    pub fn plan(&mut self, position: &Position) -> Option<Plan> {
        self.replan(position, None)
    }

    /// The same, starting from what is left of a `broken` one.
    pub fn replan(&mut self, position: &Position, broken: Option<&Plan>) -> Option<Plan> {
        let game = self.game.clone();
        let Some(methods) = self.methods(position) else { return self.shortest_plan(position) };
        let state = &position.state;
        let budget = |effort| Budget::new(effort, Cancel::default());
        let steps = methods.with_dependent_mut(|task, Methods { guide, search }| {
            let course = match broken {
                Some(plan) => Course::new(&plan.steps),
                None => guide.join(&game.lore.plans, state),
            };
            guide.complete(course, state, &mut budget(EFFORT_TO_MEND)).or_else(|| {
                if search.is_none() {
                    *search = Search::new(task, task.win.clone(), &mut budget(1.0)).ok();
                }
                search.as_mut()?.run(state, &mut budget(EFFORT_TO_SEARCH)).ok()?
            })
        })?;
        Some(Plan { steps })
    }

    /// The same after a move that breaks a `plan`. Where it is best taken back at once, the new one does so.
    pub fn replan_after(&mut self, before: &Position, choice: Choice, plan: &Plan) -> Option<Plan> {
        let mut course = Course::new(&plan.steps);
        if let Some(methods) = self.methods(before) {
            methods.with_dependent_mut(|_, it| {
                it.guide.follow(&mut course, &before.state, choice.action())
            });
        }
        let broken = Plan { steps: course.into_steps() };
        self.replan(&self.game.after(before, Some(choice)), Some(&broken))
    }

    fn shortest_plan(&self, position: &Position) -> Option<Plan> {
        let (graph, mut id) = self.game.locate(position)?;
        let distances = self.game.distances_to_win()?;
        let mut steps = Vec::new();
        for nearer in (0..distances[id]?).rev() {
            let edges = graph.all_moves(id);
            let edge = edges.iter().find(|edge| distances[edge.to] == Some(nearer))?;
            steps.push(edge.action);
            id = edge.to;
        }
        Some(Plan { steps })
    }
}
