//! Which values of a variable can be got back to, judging by that variable alone.
//!
//! These are the strongly connected components of its domain transition graph. A move from one
//! component to another can never be undone.

use aem_semantics::Side;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use super::{Action, Effect, Fact, Task};

/// By the index of a fact. Counters are left out: each of their values is a component.
pub(crate) struct Components(Vec<usize>);

impl Action {
    /// The value that an effect replaces, where the conditions say.
    pub(crate) fn replaced_by(&self, effect: &Effect) -> Option<Fact> {
        let variable = effect.fact.variable;
        let own = effect.when.as_ref().and_then(|when| when.value_of(variable));
        Some(Fact { variable, value: own.or(self.precondition.value_of(variable))? })
    }
}

impl Task {
    /// The variable that the most of the player's moves need: in most games, where the player is.
    pub(crate) fn hub(&self) -> Option<usize> {
        let mut counts = vec![0; self.variables.len()];
        for action in self.actions().iter().filter(|it| it.side == Side::Player) {
            for fact in &action.precondition.facts {
                counts[fact.variable()] += 1;
            }
        }
        let is_wide = |&it: &usize| self.counter(it).is_none() && self.variables[it].size() > 2;
        self.basic_variables().filter(is_wide).max_by_key(|&it| counts[it])
    }
}

impl Components {
    pub(crate) fn new(task: &Task) -> Self {
        // One more node for each variable stands for "any value".
        let any = |variable: usize| task.fact_count() + variable;
        let mut edges = FxHashSet::default();
        for action in task.actions() {
            for effect in &action.effects {
                let from = action.replaced_by(effect);
                let from = from.map_or(any(effect.fact.variable()), |it| task.fact_index(it));
                edges.insert((from, task.fact_index(effect.fact)));
            }
        }
        for variable in 0..task.variables.len() {
            edges.extend(task.fact_range(variable).map(|fact| (fact, any(variable))));
        }
        let graph: DiGraph<(), (), usize> = DiGraph::from_edges(edges);
        let mut components = vec![0; graph.node_count()];
        for members in kosaraju_scc(&graph) {
            let least = members.iter().map(|it| it.index()).min().unwrap_or_default();
            for member in members {
                components[member.index()] = least;
            }
        }
        Self(components)
    }

    pub(crate) fn of(&self, task: &Task, fact: Fact) -> usize {
        self.0[task.fact_index(fact)]
    }

    /// The component that an effect leaves for good, if it is sure to leave one.
    pub(crate) fn left_by(&self, task: &Task, action: &Action, effect: &Effect) -> Option<usize> {
        let from = self.of(task, action.replaced_by(effect)?);
        let mut writes =
            action.effects.iter().filter(|it| it.fact.variable == effect.fact.variable);
        writes.all(|it| self.of(task, it.fact) != from).then_some(from)
    }
}
