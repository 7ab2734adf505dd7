//! The tree of stories. A node is a story so far. Its branches are the manager's interventions, and
//! their outcomes are the plot points that may follow.

use aem_game::End;
use aem_game::plot::{InterventionId, PlotGraph, PlotHistory};

#[derive(Clone)]
pub(super) struct Node {
    pub(super) history: PlotHistory,
    pub(super) end: Option<End>,
    /// How many ways for the story to go on by itself were sampled, and the sum of their qualities.
    pub(super) samples: usize,
    pub(super) total: f64,
    /// Doing nothing comes first.
    pub(super) branches: Vec<Branch>,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub(super) intervention: Option<InterventionId>,
    pub(super) outcomes: Vec<Outcome>,
}

#[derive(Clone)]
pub(super) struct Outcome {
    pub(super) chance: f64,
    pub(super) node: Node,
}

impl Node {
    pub(super) fn new(history: PlotHistory, end: Option<End>) -> Self {
        Self { history, end, samples: 0, total: 0.0, branches: Vec::new() }
    }

    pub(super) fn child_count(&self) -> usize {
        self.branches.iter().map(|branch| branch.outcomes.len()).sum()
    }

    /// Adds the stories that are still open `depth` points from here.
    pub(super) fn gather<'n>(&'n mut self, depth: usize, leaves: &mut Vec<&'n mut Self>) {
        if self.end.is_some() {
            return;
        }
        if depth == 0 {
            return leaves.push(self);
        }
        for outcome in self.branches.iter_mut().flat_map(|branch| &mut branch.outcomes) {
            outcome.node.gather(depth - 1, leaves);
        }
    }

    pub(super) fn expand(&mut self, graph: &PlotGraph) {
        if !self.branches.is_empty() {
            return;
        }
        let next = graph.successors(&self.history.state, self.history.happened);
        let open = self.history.open_interventions(&graph.game.task, &graph.plot, &next);
        for intervention in std::iter::once(None).chain(open.into_iter().map(Some)) {
            let mut steered = self.history.clone();
            if let Some(intervention) = intervention {
                steered.intervene(&graph.plot, intervention);
            }
            let prospects = steered.prospects(&graph.plot, &next);
            let total: f64 = prospects.iter().map(|it| it.weight).sum();
            let mut outcomes = Vec::with_capacity(prospects.len());
            for prospect in &prospects {
                let mut history = steered.clone();
                history.record(&graph.plot, &next, prospect.step.points, &prospect.step.state);
                let node = Self::new(history, prospect.step.end);
                outcomes.push(Outcome { chance: prospect.weight / total, node });
            }
            if outcomes.is_empty() {
                let stuck = Self::new(steered, Some(End::DeadEnd));
                outcomes.push(Outcome { chance: 1.0, node: stuck });
            }
            self.branches.push(Branch { intervention, outcomes });
        }
    }
}
