//! The task with nothing ever deleted, as an AND/OR graph, and FF's heuristic on it.
//!
//! An OR node is a fact or a disjunction, and is reached by the first AND node to supply it. An AND
//! node is an action, a conditional effect, an axiom or a conjunction. Walking back from the target
//! along first suppliers gives a relaxed plan, whose length is the estimate. Where the target is not
//! reached at all, it cannot be reached in the real task either.

use rustc_hash::FxHashMap;

use crate::task::{Condition, Fact, Formula, Literal};
use crate::{ActionId, Task};

const UNREACHED: u32 = u32::MAX;
const GIVEN: u32 = u32::MAX - 1;

/// Lists of numbers, in one allocation.
#[derive(Default)]
struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }

    #[inline]
    fn get(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[index as usize] as usize]
    }
}

pub struct Relaxation<'t> {
    task: &'t Task,
    inputs: Lists,
    outputs: Lists,
    /// For each OR node, the AND nodes that it is an input of.
    readers: Lists,
    /// The action that each AND node stands for, if any.
    actions: Vec<Option<u32>>,
    input_counts: Vec<u32>,
    or_nodes: u32,
    /// An OR node that always holds, so that every AND node has an input.
    always: u32,
    target: u32,
    others: FxHashMap<Literal, u32>,

    supplier: Vec<u32>,
    missing: Vec<u32>,
    queue: Vec<u32>,
    is_in_plan: Vec<bool>,
    /// The actions of the last relaxed plan, sorted.
    plan: Vec<ActionId>,
}

impl<'t> Relaxation<'t> {
    pub fn new(task: &'t Task, target: &Formula) -> Self {
        let always = task.fact_count() as u32;
        let mut this = Self {
            task,
            inputs: Lists::default(),
            outputs: Lists::default(),
            readers: Lists::default(),
            actions: Vec::new(),
            input_counts: Vec::new(),
            or_nodes: always + 1,
            always,
            target: 0,
            others: FxHashMap::default(),
            supplier: Vec::new(),
            missing: Vec::new(),
            queue: Vec::new(),
            is_in_plan: Vec::new(),
            plan: Vec::new(),
        };
        let index = |fact: Fact| task.fact_index(fact) as u32;
        for (id, action) in (0..).zip(task.actions()) {
            let plain = action.effects.iter().filter(|it| it.when.is_none());
            let mut outputs: Vec<u32> = plain.map(|effect| index(effect.fact)).collect();
            let conditional =
                action.effects.iter().filter_map(|it| Some((it.when.as_ref()?, it.fact)));
            let taken = (outputs.len() < action.effects.len()).then(|| this.new_or_node());
            outputs.extend(taken);
            let inputs = this.condition(&action.precondition);
            this.add_and_node(inputs, outputs, Some(id));
            for (when, fact) in conditional {
                let mut inputs = this.condition(when);
                inputs.extend(taken);
                this.add_and_node(inputs, [index(fact)], None);
            }
        }
        for axiom in &task.rules.axioms {
            let inputs = this.condition(&axiom.condition);
            this.add_and_node(inputs, [index(Fact::boolean(axiom.variable, true))], None);
        }
        // What makes a derived atom false is not modelled, so it always may be.
        let derived = (0..task.variables.len()).filter(|&it| task.variables[it].is_derived);
        this.add_and_node(Vec::new(), derived.map(|it| index(Fact::boolean(it, false))), None);
        this.target = this.formula(target);

        let mut readers = vec![Vec::new(); this.or_nodes as usize];
        for node in 0..this.actions.len() as u32 {
            this.inputs.get(node).iter().for_each(|&input| readers[input as usize].push(node));
        }
        readers.into_iter().for_each(|list| this.readers.push(list));
        this.is_in_plan = vec![false; this.actions.len()];
        this
    }

    fn new_or_node(&mut self) -> u32 {
        self.or_nodes += 1;
        self.or_nodes - 1
    }

    fn add_and_node(
        &mut self,
        mut inputs: Vec<u32>,
        outputs: impl IntoIterator<Item = u32>,
        action: Option<u32>,
    ) {
        inputs.extend(inputs.is_empty().then_some(self.always));
        self.input_counts.push(inputs.len() as u32);
        self.inputs.push(inputs);
        self.outputs.push(outputs);
        self.actions.push(action);
    }

    fn condition(&mut self, condition: &Condition) -> Vec<u32> {
        let mut inputs: Vec<u32> = condition.rest.iter().map(|part| self.formula(part)).collect();
        inputs.extend(condition.facts.iter().map(|&fact| self.task.fact_index(fact) as u32));
        inputs
    }

    fn formula(&mut self, formula: &Formula) -> u32 {
        let cases: Vec<Vec<u32>> = match formula {
            Formula::Literal(it) if let Some(fact) = it.fact() => {
                return self.task.fact_index(fact) as u32;
            }
            Formula::Literal(it) if let Some(&node) = self.others.get(it) => return node,
            Formula::Literal(literal) => {
                let others = self.task.facts_of(*literal);
                others.map(|other| vec![self.task.fact_index(other) as u32]).collect()
            }
            Formula::All(parts) => vec![parts.iter().map(|part| self.formula(part)).collect()],
            Formula::Any(parts) => parts.iter().map(|part| vec![self.formula(part)]).collect(),
        };
        let node = self.new_or_node();
        cases.into_iter().for_each(|inputs| self.add_and_node(inputs, [node], None));
        if let Formula::Literal(literal) = formula {
            self.others.insert(*literal, node);
        }
        node
    }

    /// The size of the graph, which is about the work of building it over 10.
    pub(crate) fn size(&self) -> usize {
        self.inputs.items.len() + self.outputs.items.len()
    }

    /// Spreads from `facts` until the target is reached, and says whether it was. Adds to `work`.
    pub(crate) fn reaches(&mut self, facts: impl Iterator<Item = Fact>, work: &mut usize) -> bool {
        self.supplier.clear();
        self.supplier.resize(self.or_nodes as usize, UNREACHED);
        self.missing.clone_from(&self.input_counts);
        self.queue.clear();
        self.queue.extend(facts.map(|fact| self.task.fact_index(fact) as u32).chain([self.always]));
        self.queue.iter().for_each(|&node| self.supplier[node as usize] = GIVEN);
        *work += 50 + (self.missing.len() + self.supplier.len()) / 8;
        let mut next = 0;
        while next < self.queue.len() && self.supplier[self.target as usize] == UNREACHED {
            let readers = self.readers.get(self.queue[next]);
            next += 1;
            *work += 8 + 3 * readers.len();
            for &reader in readers {
                self.missing[reader as usize] -= 1;
                if self.missing[reader as usize] == 0 {
                    for &output in self.outputs.get(reader) {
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
                self.queue.extend(self.inputs.get(supplier));
            }
        }
        *work += 30 * used.len();
        used.iter().for_each(|&node| self.is_in_plan[node] = false);
        self.plan.clear();
        self.plan
            .extend(used.iter().filter_map(|&node| self.actions[node]).map(|it| it as ActionId));
        self.plan.sort_unstable();
        Some(self.plan.len())
    }

    pub(crate) fn is_helpful(&self, action: ActionId) -> bool {
        self.plan.binary_search(&action).is_ok()
    }
}
