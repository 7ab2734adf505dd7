//! The task with nothing ever deleted, as an AND/OR graph.
//!
//! An OR node is a fact or a disjunction, and is reached by the first AND node to supply it. An AND
//! node is an action, a conditional effect, an axiom or a conjunction. A wide counter has one node
//! for each interval of values that no condition tells apart, and an AND node for each way that one
//! of its tables leads from one interval to another.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Task;
use crate::task::counter::Table;
use crate::task::{Axiom, Condition, Fact, Formula, Literal, Update};

/// The most nodes that a counter has. With no more values than this, it has one for each.
const MAX_INTERVALS: usize = 48;

/// Lists of numbers, in one allocation.
#[derive(Default)]
pub(super) struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[index as usize] as usize]
    }
}

#[derive(Default)]
pub(super) struct AndOrGraph {
    /// Both by AND node.
    pub(super) inputs: Lists,
    pub(super) outputs: Lists,
    /// The action that each AND node stands for, if any.
    pub(super) actions: Vec<Option<u32>>,
    pub(super) input_counts: Vec<u32>,
    /// For each OR node, the AND nodes that it is an input of.
    pub(super) readers: Lists,
    pub(super) or_nodes: u32,
    /// The OR node of each fact, by its index.
    pub(super) facts: Vec<u32>,
    /// An OR node that always holds, so that every AND node has an input.
    pub(super) always: u32,
}

pub(super) struct Builder<'t> {
    task: &'t Task,
    graph: AndOrGraph,
    /// The conjunctions and the disjunctions, by their parts.
    junctions: FxHashMap<(bool, Vec<u32>), u32>,
    /// By counter and table: that some action applies it.
    tables: FxHashMap<(usize, usize), u32>,
    /// The derived variables that something needs to be false.
    denied: BTreeSet<usize>,
}

impl AndOrGraph {
    /// With an OR node for each of the `targets`.
    pub(super) fn new(task: &Task, targets: &[&Formula]) -> (Self, Vec<u32>) {
        let mut builder = Builder {
            task,
            graph: Self::default(),
            junctions: FxHashMap::default(),
            tables: FxHashMap::default(),
            denied: BTreeSet::new(),
        };
        builder.add_facts(targets);
        builder.add_actions();
        let targets = targets.iter().map(|target| builder.formula(target)).collect();
        builder.add_axioms();

        let mut graph = builder.graph;
        let mut readers = vec![Vec::new(); graph.or_nodes as usize];
        for node in 0..graph.actions.len() as u32 {
            graph.inputs.get(node).iter().for_each(|&input| readers[input as usize].push(node));
        }
        readers.into_iter().for_each(|list| graph.readers.push(list));
        (graph, targets)
    }

    /// About the work of building it, over 30.
    pub(super) fn size(&self) -> usize {
        self.inputs.items.len() + self.outputs.items.len() + self.facts.len() / 8
    }
}

impl Builder<'_> {
    fn new_or_node(&mut self) -> u32 {
        self.graph.or_nodes += 1;
        self.graph.or_nodes - 1
    }

    fn add_and_node(
        &mut self,
        mut inputs: Vec<u32>,
        outputs: impl IntoIterator<Item = u32>,
        action: Option<u32>,
    ) {
        if inputs.is_empty() {
            inputs.push(self.graph.always);
        }
        self.graph.input_counts.push(inputs.len() as u32);
        self.graph.inputs.push(inputs);
        self.graph.outputs.push(outputs);
        self.graph.actions.push(action);
    }

    fn node(&self, fact: Fact) -> u32 {
        self.graph.facts[self.task.fact_index(fact)]
    }

    fn add_facts(&mut self, targets: &[&Formula]) {
        let task = self.task;
        self.graph.always = self.new_or_node();
        let boundaries = task.boundaries(targets);
        for variable in 0..task.variables.len() {
            let (facts, counter) = (task.fact_range(variable), task.counter(variable));
            let mut firsts = facts.clone().collect_vec();
            if let Some(counter) = counter.filter(|_| facts.len() > MAX_INTERVALS) {
                firsts.retain(|&fact| boundaries[fact]);
                firsts =
                    firsts.iter().copied().step_by(firsts.len().div_ceil(MAX_INTERVALS)).collect();
                firsts.extend(counter.beyond().map(|beyond| facts.start + beyond));
            }
            for fact in facts {
                if firsts.binary_search(&fact).is_ok() {
                    self.new_or_node();
                }
                self.graph.facts.push(self.graph.or_nodes - 1);
            }
            if let Some(counter) = counter
                && let Some(beyond) = counter.beyond()
            {
                let [lowest, beyond] = [counter.lowest_after_beyond(), beyond]
                    .map(|it| self.node(Fact::new(variable, it)));
                self.add_and_node(vec![beyond], lowest..beyond, None);
            }
        }
    }

    fn add_actions(&mut self) {
        for (id, action) in (0..).zip(self.task.actions()) {
            let mut writes = Vec::new();
            for effect in &action.effects {
                writes.push((self.node(effect.fact), effect.when.as_deref()));
            }
            for update in &action.updates {
                writes.push((self.table(update), update.when.as_deref()));
            }
            let mut outputs: Vec<u32> =
                writes.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
            let taken = (outputs.len() < writes.len()).then(|| self.new_or_node());
            outputs.extend(taken);
            let inputs = self.condition(&action.precondition);
            self.add_and_node(inputs, outputs, Some(id));
            let conditional = writes
                .into_iter()
                .filter_map(|(output, when)| Some((output, self.condition(when?))));
            for (output, mut inputs) in conditional.collect::<BTreeSet<_>>() {
                inputs.extend(taken);
                self.add_and_node(inputs, [output], None);
            }
        }
    }

    /// The node that an update supplies.
    fn table(&mut self, update: &Update) -> u32 {
        let table = self.task.table(update);
        if let Table::Constant(value) = table {
            return self.node(Fact::new(update.variable, *value as usize));
        }
        if let Some(&applied) = self.tables.get(&(update.variable, update.table)) {
            return applied;
        }
        let applied = self.new_or_node();
        self.tables.insert((update.variable, update.table), applied);
        let step = |from: Fact| {
            (self.node(from), self.node(Fact::new(update.variable, table.of(from.value()))))
        };
        let steps = self.task.values(update.variable).map(step).filter(|(from, to)| from != to);
        for (from, to) in steps.collect::<BTreeSet<_>>() {
            self.add_and_node(vec![applied, from], [to], None);
        }
        applied
    }

    fn add_axioms(&mut self) {
        let task = self.task;
        for axiom in &task.rules.axioms {
            let inputs = self.condition(&axiom.condition);
            self.add_and_node(inputs, [self.node(Fact::boolean(axiom.variable, true))], None);
        }
        // From the top down, since one that is false may need a lower one to be.
        for stratum in task.strata().rev() {
            let mut definitions: FxHashMap<usize, Vec<&Axiom>> = FxHashMap::default();
            for axiom in stratum.axioms {
                definitions.entry(axiom.variable).or_default().push(axiom);
            }
            for axiom in stratum.axioms {
                if !self.denied.remove(&axiom.variable) {
                    continue;
                }
                // What makes a recursive atom false is not modelled, so it always may be.
                let ways = definitions[&axiom.variable].iter().filter(|_| !stratum.is_recursive);
                let inputs =
                    ways.map(|it| self.formula(&it.condition.to_formula().negated())).collect();
                self.add_and_node(inputs, [self.node(Fact::boolean(axiom.variable, false))], None);
            }
        }
    }

    fn fact(&mut self, fact: Fact) -> u32 {
        if self.task.variables[fact.variable()].is_derived && !fact.is_true() {
            self.denied.insert(fact.variable());
        }
        self.node(fact)
    }

    fn condition(&mut self, condition: &Condition) -> Vec<u32> {
        let mut inputs: Vec<u32> = condition.rest.iter().map(|part| self.formula(part)).collect();
        inputs.extend(condition.facts.iter().map(|&fact| self.fact(fact)));
        inputs
    }

    fn formula(&mut self, formula: &Formula) -> u32 {
        let (is_conjunction, mut parts) = match formula {
            Formula::Literal(literal) => (false, self.nodes_of(*literal)),
            Formula::All(parts) => (true, parts.iter().map(|part| self.formula(part)).collect()),
            Formula::Any(parts) => (false, parts.iter().map(|part| self.formula(part)).collect()),
        };
        parts.sort_unstable();
        parts.dedup();
        if let [only] = parts[..] {
            return only;
        }
        let key = (is_conjunction, parts);
        if let Some(&node) = self.junctions.get(&key) {
            return node;
        }
        let node = self.new_or_node();
        if is_conjunction {
            self.add_and_node(key.1.clone(), [node], None);
        } else {
            key.1.iter().for_each(|&part| self.add_and_node(vec![part], [node], None));
        }
        self.junctions.insert(key, node);
        node
    }

    /// Those by which a literal can hold.
    fn nodes_of(&mut self, literal: Literal) -> Vec<u32> {
        let mut nodes = Vec::new();
        for run in self.task.runs_of(literal) {
            let [first, last] =
                [run.start, run.end - 1].map(|it| self.fact(Fact::new(literal.variable(), it)));
            nodes.extend(first..=last);
        }
        nodes
    }
}
