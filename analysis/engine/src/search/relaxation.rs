//! FF's heuristic (Hoffmann and Nebel 2001).
//!
//! Spread through the AND/OR graph from a state's facts. Walking back from the target along first
//! suppliers gives a relaxed plan, whose length is the estimate. Where the target is not reached at
//! all, it cannot be reached in the real task either.

use super::graph::AndOrGraph;
use crate::task::{Fact, Formula};
use crate::{ActionId, Task};

const UNREACHED: u32 = u32::MAX;
const GIVEN: u32 = u32::MAX - 1;

pub struct Relaxation<'t> {
    task: &'t Task,
    graph: AndOrGraph,
    target: u32,

    supplier: Vec<u32>,
    missing: Vec<u32>,
    queue: Vec<u32>,
    is_in_plan: Vec<bool>,
    /// The actions of the last relaxed plan, sorted.
    plan: Vec<ActionId>,
}

impl<'t> Relaxation<'t> {
    pub fn new(task: &'t Task, target: &Formula) -> Self {
        let (graph, targets) = AndOrGraph::new(task, &[target]);
        Self {
            task,
            is_in_plan: vec![false; graph.actions.len()],
            graph,
            target: targets[0],
            supplier: Vec::new(),
            missing: Vec::new(),
            queue: Vec::new(),
            plan: Vec::new(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.graph.size()
    }

    /// Spreads from `facts` until the target is reached, and says whether it was. Adds to `work`.
    pub(crate) fn reaches(&mut self, facts: impl Iterator<Item = Fact>, work: &mut usize) -> bool {
        let graph = &self.graph;
        self.supplier.clear();
        self.supplier.resize(graph.or_nodes as usize, UNREACHED);
        self.missing.clone_from(&graph.input_counts);
        self.queue.clear();
        for node in facts.map(|fact| graph.facts[self.task.fact_index(fact)]).chain([graph.always])
        {
            if std::mem::replace(&mut self.supplier[node as usize], GIVEN) != GIVEN {
                self.queue.push(node);
            }
        }
        *work += 50 + (self.missing.len() + self.supplier.len()) / 8;
        let mut next = 0;
        while next < self.queue.len() && self.supplier[self.target as usize] == UNREACHED {
            let readers = graph.readers.get(self.queue[next]);
            next += 1;
            *work += 8 + 3 * readers.len();
            for &reader in readers {
                self.missing[reader as usize] -= 1;
                if self.missing[reader as usize] == 0 {
                    for &output in graph.outputs.get(reader) {
                        if self.supplier[output as usize] == UNREACHED {
                            self.supplier[output as usize] = reader;
                            self.queue.push(output);
                        }
                    }
                }
            }
        }
        self.supplier[self.target as usize] != UNREACHED
    }

    /// The length of a relaxed plan from `state`, if there is one. Adds to `work`.
    pub fn estimate(&mut self, state: &[u64], work: &mut usize) -> Option<usize> {
        let task = self.task;
        if !self.reaches((0..task.variables.len()).map(|it| task.fact_of(state, it)), work) {
            return None;
        }
        let mut used = Vec::new();
        self.queue.clear();
        self.queue.push(self.target);
        while let Some(node) = self.queue.pop() {
            let supplier = self.supplier[node as usize];
            if supplier != GIVEN
                && !std::mem::replace(&mut self.is_in_plan[supplier as usize], true)
            {
                used.push(supplier as usize);
                self.queue.extend(self.graph.inputs.get(supplier));
            }
        }
        *work += 30 * used.len();
        used.iter().for_each(|&node| self.is_in_plan[node] = false);
        self.plan.clear();
        self.plan.extend(
            used.iter().filter_map(|&node| self.graph.actions[node]).map(|it| it as ActionId),
        );
        self.plan.sort_unstable();
        Some(self.plan.len())
    }

    pub(crate) fn is_helpful(&self, action: ActionId) -> bool {
        self.plan.binary_search(&action).is_ok()
    }
}
