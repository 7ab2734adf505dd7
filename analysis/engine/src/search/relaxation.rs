//! FF's heuristic (Hoffmann and Nebel 2001).
//!
//! Spread through the AND/OR graph from a state's facts. Walking back from the target along first
//! suppliers gives a relaxed plan, whose length is the estimate. Where the target is not reached at
//! all, it cannot be reached in the real task either. A counter that needs many steps to cross an
//! interval arrives so many layers later, so that sleeping is preferred to waiting a minute at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use aem_semantics::ids::IdSet;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::graph::{AndOrGraph, Role};
use super::{Restrictions, Target};
use crate::task::{Fact, Formula, Update};
use crate::{ActionId, Task};

const UNREACHED: u32 = u32::MAX;
const GIVEN: u32 = u32::MAX - 1;

pub struct Relaxation<'t> {
    task: &'t Task,
    graph: AndOrGraph,
    goal: u32,
    /// The OR nodes that must all be reached.
    target: Vec<u32>,
    is_in_target: FixedBitSet,

    supplier: Vec<u32>,
    missing: Vec<u32>,
    queue: Vec<u32>,
    /// Crossings, by the layer in which they end.
    delayed: BinaryHeap<Reverse<(u32, u32)>>,
    is_in_plan: Vec<bool>,
    /// The AND nodes of the last relaxed plan, and its actions, sorted.
    used: Vec<u32>,
    plan: Vec<ActionId>,
    /// The counters that it changes for a reason, with the tables that do it.
    tables: Vec<(usize, usize)>,
}

impl<'t> Relaxation<'t> {
    pub fn new(task: &'t Task, goal: &Formula) -> Self {
        Self::restricted(task, goal, &Restrictions::default())
    }

    pub(super) fn restricted(task: &'t Task, goal: &Formula, restrictions: &Restrictions) -> Self {
        let (graph, goal) = AndOrGraph::new(task, goal, restrictions);
        let mut this = Self {
            task,
            goal,
            target: Vec::new(),
            is_in_target: FixedBitSet::with_capacity(graph.or_nodes as usize),
            is_in_plan: vec![false; graph.roles.len()],
            graph,
            supplier: Vec::new(),
            missing: Vec::new(),
            queue: Vec::new(),
            delayed: BinaryHeap::new(),
            used: Vec::new(),
            plan: Vec::new(),
            tables: Vec::new(),
        };
        this.aim_at(&Target::Goal);
        this
    }

    pub(crate) fn size(&self) -> usize {
        self.graph.size()
    }

    pub(super) fn node(&self, fact: Fact) -> u32 {
        self.graph.facts[self.task.fact_index(fact)]
    }

    pub(crate) fn aim_at(&mut self, target: &Target) {
        let inputs = |action: ActionId| self.graph.preconditions.get(action.index()).to_vec();
        let nodes = |facts: &[Fact]| facts.iter().map(|&it| self.node(it)).collect::<Vec<_>>();
        self.target = match target {
            Target::Goal => vec![self.goal],
            Target::Facts(facts) => nodes(facts),
            Target::SafeAction(action) => {
                [&inputs(*action), self.graph.guards.get(action.index())].concat()
            }
            Target::Action(action, facts) => [inputs(*action), nodes(facts)].concat(),
        };
        self.is_in_target.clear();
        self.is_in_target.extend(self.target.iter().map(|&node| node as usize));
    }

    fn has_reached_target(&self) -> bool {
        self.target.iter().all(|&node| self.supplier[node as usize] != UNREACHED)
    }

    /// Spreads from a state until the target is reached, or else all that can be. Adds to `work`.
    fn spread(&mut self, state: &[u64], stops_at_target: bool, work: &mut usize) {
        let task = self.task;
        let graph = &self.graph;
        self.supplier.clear();
        self.supplier.resize(graph.or_nodes as usize, UNREACHED);
        self.missing.clone_from(&graph.input_counts);
        self.delayed.clear();
        self.queue.clear();
        self.queue.push(graph.always);
        self.queue.extend(
            (0..task.variables.len())
                .map(|it| graph.facts[task.fact_index(task.fact_of(state, it))]),
        );
        for &node in &self.queue {
            self.supplier[node as usize] = GIVEN;
        }
        *work += 50 + 4 * self.queue.len() + (self.missing.len() + self.supplier.len()) / 8;

        let mut next = 0;
        let mut layer = 0;
        loop {
            let end = self.queue.len();
            for position in next..end {
                let node = self.queue[position];
                if stops_at_target && self.is_in_target[node as usize] && self.has_reached_target()
                {
                    return;
                }
                let readers = graph.readers.get(node as usize);
                *work += 8 + 3 * readers.len();
                for &reader in readers {
                    self.missing[reader as usize] -= 1;
                    if self.missing[reader as usize] > 0 {
                        continue;
                    }
                    if let Role::Crossing(index) = graph.roles[reader as usize] {
                        let crossing = &graph.crossings[index as usize];
                        let steps = crossing.steps(task.fact_of(state, crossing.variable).value());
                        *work += 20;
                        if steps > 1 {
                            self.delayed.push(Reverse((layer + steps, reader)));
                            continue;
                        }
                    }
                    supply(graph, reader, &mut self.supplier, &mut self.queue);
                }
            }
            next = end;
            layer += 1;
            while let Some(&Reverse((due, crossing))) = self.delayed.peek()
                && (due <= layer || next == self.queue.len())
            {
                self.delayed.pop();
                layer = layer.max(due);
                supply(graph, crossing, &mut self.supplier, &mut self.queue);
            }
            if next == self.queue.len() {
                return;
            }
        }
    }

    /// Turns the actions that are `chosen` off, or on again.
    pub(super) fn switch(&mut self, is_on: bool, chosen: impl Fn(ActionId) -> bool) {
        for (role, count) in self.graph.roles.iter().zip(&mut self.graph.input_counts) {
            if matches!(*role, Role::Action(action) if chosen(action)) {
                *count = if is_on { *count - 1 } else { *count + 1 };
            }
        }
    }

    /// The actions that cannot be reached from a state. Adds to `work`.
    pub(super) fn unreachable_actions(
        &mut self,
        state: &[u64],
        work: &mut usize,
    ) -> IdSet<ActionId> {
        self.spread(state, false, work);
        let mut unreachable = IdSet::with_capacity(self.task.actions().len());
        for (role, &missing) in self.graph.roles.iter().zip(&self.missing) {
            if let Role::Action(action) = *role
                && missing > 0
            {
                unreachable.insert(action);
            }
        }
        unreachable
    }

    /// Those of the `facts` that can be reached from a state. Adds to `work`.
    pub(crate) fn reachable_among(
        &mut self,
        state: &[u64],
        facts: &[Fact],
        work: &mut usize,
    ) -> Vec<Fact> {
        self.spread(state, false, work);
        let is_reached = |&fact: &Fact| self.supplier[self.node(fact) as usize] != UNREACHED;
        facts.iter().copied().filter(is_reached).collect()
    }

    /// For each fact by its index, its place in the order in which they are reached from a state. What
    /// first supplies a fact needs only facts before it. Adds to `work`.
    pub(crate) fn ranks(&mut self, state: &[u64], work: &mut usize) -> Vec<Option<usize>> {
        self.spread(state, false, work);
        *work += 2 * self.graph.facts.len();
        let mut ranks = vec![None; self.graph.or_nodes as usize];
        for (rank, &node) in self.queue.iter().enumerate() {
            ranks[node as usize] = Some(rank);
        }
        self.graph.facts.iter().map(|&node| ranks[node as usize]).collect()
    }

    /// The length of a relaxed plan from `state`, if there is one. Adds to `work`.
    pub fn estimate(&mut self, state: &[u64], work: &mut usize) -> Option<usize> {
        self.spread(state, true, work);
        if !self.has_reached_target() {
            return None;
        }
        self.queue.clone_from(&self.target);
        self.used.clear();
        self.plan.clear();
        self.tables.clear();
        let mut steps = 0;
        while let Some(node) = self.queue.pop() {
            let supplier = self.supplier[node as usize];
            if supplier == GIVEN || std::mem::replace(&mut self.is_in_plan[supplier as usize], true)
            {
                continue;
            }
            self.used.push(supplier);
            self.queue.extend(self.graph.inputs.get(supplier as usize));
            match self.graph.roles[supplier as usize] {
                Role::Logic => {}
                Role::Action(action) => self.plan.push(action),
                Role::Crossing(index) => {
                    let crossing = &self.graph.crossings[index as usize];
                    self.tables.push((crossing.variable, crossing.table));
                    steps += crossing.steps(self.task.fact_of(state, crossing.variable).value())
                        as usize;
                }
            }
        }
        *work += 30 * self.used.len();
        for &node in &self.used {
            self.is_in_plan[node as usize] = false;
        }
        self.plan.sort_unstable();
        Some(self.plan.len() + steps)
    }

    /// Whether the last relaxed plan does no more than change counters.
    pub(super) fn only_counts(&self) -> bool {
        !self.tables.is_empty() && self.plan.len() <= self.tables.len()
    }

    pub(crate) fn is_helpful(&self, action: ActionId) -> bool {
        // If one way to change a counter helps, so does any other that changes it alike.
        let helps = |update: &Update| self.tables.contains(&(update.variable, update.table));
        self.plan.binary_search(&action).is_ok()
            || self.task.actions()[action].updates.iter().any(helps)
    }

    pub(super) fn reader_count(&self, fact: Fact) -> u32 {
        self.graph.readers.get(self.node(fact) as usize).len() as u32
    }

    /// The OR nodes that the last relaxed plan needs, whether they hold already or not.
    pub(super) fn needed_nodes(&self) -> FixedBitSet {
        let mut needed = FixedBitSet::with_capacity(self.graph.or_nodes as usize);
        let inputs = self.used.iter().flat_map(|&node| self.graph.inputs.get(node as usize));
        needed.extend(inputs.chain(&self.target).map(|&node| node as usize));
        needed
    }

    /// The facts that the last relaxed plan brings about for a reason and that `count`. Each comes
    /// with how many others that count it needs in a row, and the nearest come first.
    pub(super) fn facts_by_depth(&self, counts: impl Fn(Fact) -> bool) -> Vec<(usize, Fact)> {
        let graph = &self.graph;
        let needed =
            self.used.iter().flat_map(|&node| graph.inputs.get(node as usize)).chain(&self.target);
        let mut pending = needed
            .copied()
            .filter(|&node| self.supplier[node as usize] != GIVEN)
            .unique()
            .collect_vec();
        // How many facts that count, and how many nodes, are in the longest chain that ends with each.
        let mut chains: FxHashMap<u32, (usize, usize)> = FxHashMap::default();
        let mut found = Vec::new();
        while let Some(&node) = pending.last() {
            let inputs = graph
                .inputs
                .get(self.supplier[node as usize] as usize)
                .iter()
                .filter(|&&it| self.supplier[it as usize] != GIVEN);
            if let Some(&unknown) = inputs.clone().find(|it| !chains.contains_key(it)) {
                pending.push(unknown);
                continue;
            }
            pending.pop();
            let (depth, length) = inputs
                .map(|it| chains[it])
                .fold((0, 0), |most, it| (most.0.max(it.0), most.1.max(it.1)));
            let fact =
                graph.plain_facts.get(node as usize).copied().flatten().filter(|&it| counts(it));
            if chains.insert(node, (depth + usize::from(fact.is_some()), length + 1)).is_none() {
                found.extend(fact.map(|fact| (depth, length, fact)));
            }
        }
        found.into_iter().sorted().map(|(depth, _, fact)| (depth, fact)).collect()
    }
}

#[inline]
fn supply(graph: &AndOrGraph, node: u32, supplier: &mut [u32], queue: &mut Vec<u32>) {
    for &output in graph.outputs.get(node as usize) {
        if supplier[output as usize] == UNREACHED {
            supplier[output as usize] = node;
            queue.push(output);
        }
    }
}
