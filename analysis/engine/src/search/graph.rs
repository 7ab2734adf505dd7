//! The task with nothing ever deleted, as an AND/OR graph.
//!
//! An OR node is a fact or a disjunction, and is reached by the first AND node to supply it. An AND
//! node is an action, a conditional effect, an axiom or a conjunction. A wide counter has one node
//! for each interval of values that no condition tells apart, and an AND node for each way that one
//! of its tables leads from one interval to another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Restrictions;
use crate::lists::Lists;
use crate::task::counter::Table;
use crate::task::{Axiom, Condition, Fact, Formula, Literal, Update};
use crate::{ActionId, Task};

/// The most nodes that a counter has. With no more values than this, it has one for each.
const MAX_INTERVALS: usize = 48;

/// What an AND node stands for.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Logic,
    Action(ActionId),
    /// An index of the graph's crossings.
    Crossing(u32),
}

/// A way for a counter to get from one interval into another.
pub(super) struct Crossing {
    pub(super) variable: usize,
    pub(super) table: usize,
    from: Range<usize>,
    /// The value from which one step gets there, and where that step ends.
    last_step: (usize, usize),
}

impl Crossing {
    /// About how many steps it takes, where the counter is at `value` now.
    pub(super) fn steps(&self, value: usize) -> u32 {
        let (brink, landing) = self.last_step;
        let far_end = if landing > brink { self.from.start } else { self.from.end - 1 };
        let start = if self.from.contains(&value) { value } else { far_end };
        let distance =
            if landing > brink { brink.saturating_sub(start) } else { start.saturating_sub(brink) };
        1 + distance.div_ceil(landing.abs_diff(brink)) as u32
    }
}

#[derive(Default)]
pub(super) struct AndOrGraph {
    /// Both by AND node.
    pub(super) inputs: Lists,
    pub(super) outputs: Lists,
    pub(super) roles: Vec<Role>,
    pub(super) crossings: Vec<Crossing>,
    /// Both by action.
    pub(super) preconditions: Lists,
    pub(super) guards: Lists,
    pub(super) input_counts: Vec<u32>,
    /// For each OR node, the AND nodes that it is an input of.
    pub(super) readers: Lists,
    pub(super) or_nodes: u32,
    /// The OR node of each fact, by its index.
    pub(super) facts: Vec<u32>,
    /// The fact of each OR node that is one, but for the counters'.
    pub(super) plain_facts: Vec<Option<Fact>>,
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
    /// With the OR node of the `goal`.
    pub(super) fn new(task: &Task, goal: &Formula, restrictions: &Restrictions) -> (Self, u32) {
        let mut builder = Builder {
            task,
            graph: Self::default(),
            junctions: FxHashMap::default(),
            tables: FxHashMap::default(),
            denied: BTreeSet::new(),
        };
        builder.add_facts(&restrictions.guards.values().flatten().chain([goal]).collect_vec());
        builder.add_actions(restrictions);
        let goal = builder.formula(goal);
        builder.add_axioms();

        let mut graph = builder.graph;
        let mut readers = vec![Vec::new(); graph.or_nodes as usize];
        for node in 0..graph.roles.len() as u32 {
            for &input in graph.inputs.get(node as usize) {
                readers[input as usize].push(node);
            }
        }
        for list in readers {
            graph.readers.push(list);
        }
        (graph, goal)
    }

    /// About the work of building it, over 30.
    pub(super) fn size(&self) -> usize {
        self.inputs.item_count() + self.outputs.item_count() + self.facts.len() / 8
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
        role: Role,
    ) {
        if inputs.is_empty() {
            inputs.push(self.graph.always);
        }
        self.graph.input_counts.push(inputs.len() as u32);
        self.graph.inputs.push(inputs);
        self.graph.outputs.push(outputs);
        self.graph.roles.push(role);
    }

    fn node(&self, fact: Fact) -> u32 {
        self.graph.facts[self.task.fact_index(fact)]
    }

    fn add_facts(&mut self, read: &[&Formula]) {
        let task = self.task;
        self.graph.always = self.new_or_node();
        let plain = (0..task.variables.len())
            .filter(|&it| task.counter(it).is_none())
            .flat_map(|it| task.values(it));
        self.graph.plain_facts = [None].into_iter().chain(plain.map(Some)).collect();
        let boundaries = task.boundaries(read);
        for variable in 0..task.variables.len() {
            let facts = task.fact_range(variable);
            let counter = task.counter(variable);
            let mut firsts = facts.clone().collect_vec();
            if let Some(counter) = counter
                && facts.len() > MAX_INTERVALS
            {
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
                self.add_and_node(vec![beyond], lowest..beyond, Role::Logic);
            }
        }
    }

    fn add_actions(&mut self, Restrictions { guards, excluded }: &Restrictions) {
        for (id, action) in self.task.actions().iter_enumerated() {
            if excluded.contains(id) {
                self.graph.preconditions.push([]);
                self.graph.guards.push([]);
                continue;
            }
            let mut writes = Vec::new();
            for effect in &action.effects {
                writes.push((self.node(effect.fact), effect.when.as_deref()));
            }
            for update in &action.updates {
                writes.push((self.table(update), update.when.as_deref()));
            }
            let mut outputs: Vec<u32> =
                writes.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
            let taken = if outputs.len() < writes.len() { Some(self.new_or_node()) } else { None };
            outputs.extend(taken);
            let mut inputs = self.condition(&action.precondition);
            self.graph.preconditions.push(inputs.iter().copied());
            let guards =
                guards.get(&id).into_iter().flatten().map(|it| self.formula(it)).collect_vec();
            inputs.extend(&guards);
            self.graph.guards.push(guards);
            self.add_and_node(inputs, outputs, Role::Action(id));
            let conditional = writes
                .into_iter()
                .filter_map(|(output, when)| Some((output, self.condition(when?))));
            for (output, mut inputs) in conditional.collect::<BTreeSet<_>>() {
                inputs.extend(taken);
                self.add_and_node(inputs, [output], Role::Logic);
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
        let variable = update.variable;
        let task = self.task;
        let nodes = self.graph.facts[task.fact_range(variable)].to_vec();
        let mut last_steps = BTreeMap::new();
        for (value, &from) in nodes.iter().enumerate() {
            let landing = table.of(value);
            let known = last_steps.entry((from, nodes[landing])).or_insert((value, landing));
            if landing < value {
                *known = (value, landing);
            }
        }
        for ((from, to), last_step) in last_steps.into_iter().filter(|((from, to), _)| from != to) {
            let values =
                nodes.partition_point(|&it| it < from)..nodes.partition_point(|&it| it <= from);
            let role = Role::Crossing(self.graph.crossings.len() as u32);
            self.graph.crossings.push(Crossing {
                variable,
                table: update.table,
                from: values,
                last_step,
            });
            self.add_and_node(vec![applied, from], [to], role);
        }
        applied
    }

    fn add_axioms(&mut self) {
        let task = self.task;
        for axiom in &task.rules.axioms {
            let inputs = self.condition(&axiom.condition);
            self.add_and_node(
                inputs,
                [self.node(Fact::boolean(axiom.variable, true))],
                Role::Logic,
            );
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
                let ways =
                    if stratum.is_recursive { &[][..] } else { &definitions[&axiom.variable] };
                let inputs = ways
                    .iter()
                    .map(|it| self.formula(&it.condition.to_formula().negated()))
                    .collect();
                self.add_and_node(
                    inputs,
                    [self.node(Fact::boolean(axiom.variable, false))],
                    Role::Logic,
                );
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
            self.add_and_node(key.1.clone(), [node], Role::Logic);
        } else {
            for &part in &key.1 {
                self.add_and_node(vec![part], [node], Role::Logic);
            }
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
