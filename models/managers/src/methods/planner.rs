//! Finds a way to win from any position.

use std::sync::Arc;

use aem_engine::{Budget, Cancel, Search, Task};
use aem_game::{Game, Position};
use self_cell::self_cell;

use super::Plan;

/// The effort that one plan in a large world may take.
const PLAN_EFFORT: f64 = 0.01;

self_cell!(
    /// A search is costly to set up, so it is kept, with the task that it borrows.
    struct OwnedSearch {
        owner: Arc<Task>,
        #[not_covariant]
        dependent: Search,
    }
);

/// Gives shortest plans in a game with a solved graph, and otherwise searches.
pub struct Planner {
    game: Arc<Game>,
    search: Option<OwnedSearch>,
}

impl Planner {
    pub fn new(game: &Arc<Game>) -> Self {
        let mut search = None;
        if game.solved_graph().is_none() {
            let mut budget = Budget::new(1.0, Cancel::default());
            search = OwnedSearch::try_new(game.task.clone(), |task| {
                Search::new(task, task.win.clone(), &mut budget)
            })
            .ok();
        }
        Self { game: game.clone(), search }
    }

    pub fn plan(&mut self, position: &Position) -> Option<Plan> {
        let Some(search) = &mut self.search else { return self.shortest_plan(position) };
        let mut budget = Budget::new(PLAN_EFFORT, Cancel::default());
        let found = search.with_dependent_mut(|_, search| search.run(&position.state, &mut budget));
        Some(Plan { steps: found.ok()?? })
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
