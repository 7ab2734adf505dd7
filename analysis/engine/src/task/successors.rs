//! Finds and applies the actions of a state.
//!
//! Preconditions form a decision tree, so that a state meets only the actions that agree with it
//! so far. The tree is threaded: each node knows where to go when its subtree is done, which makes
//! the walk one loop with no stack.

use std::ops::Range;

use aem_semantics::Side;
use aem_semantics::ids::IdVec;

use super::layout::{Bits, Field};
use super::{ActionId, Fact, Formula, State, Task};

/// Below this depth, actions test their remaining facts one by one. It bounds the recursion.
const MAX_DEPTH: usize = 48;
/// Reading so many is part of what any state costs.
const FEW_LITERALS: usize = 16;
const DONE: u32 = u32::MAX;

#[derive(Debug)]
enum Node {
    Applicable { action: ActionId, steps_for_rest: u32, next: u32 },
    Test { bits: Bits, then: u32, otherwise: u32 },
    Switch { field: Field, table: u32 },
}

#[derive(Debug)]
struct Writes {
    bits: Range<u32>,
    is_conditional: bool,
    has_updates: bool,
    /// Of its conditional effects, its updates, and the `rest` of its precondition.
    work: u32,
}

#[derive(Debug, Default)]
pub(super) struct Successors {
    root: u32,
    nodes: Vec<Node>,
    tables: Vec<u32>,
    writes: IdVec<ActionId, Writes>,
    bits: Vec<Bits>,
    /// Makes every derived variable false.
    underive: Vec<Bits>,
    /// To derive what follows in a new state, and to judge it.
    work_per_state: usize,
    /// With that, on average.
    work_per_move: usize,
}

/// About how many are read before a formula is seen to be false, as most are in most states.
fn literals_to_refute(formula: &Formula) -> usize {
    match formula {
        Formula::Literal(_) => 1,
        Formula::All(parts) => parts.iter().map(literals_to_refute).max().unwrap_or(0),
        Formula::Any(parts) => parts.iter().map(literals_to_refute).sum(),
    }
}

impl Successors {
    fn new(task: &Task) -> Self {
        let mut this = Self::default();
        let mut order: Vec<ActionId> = task.actions().keys().collect();
        order.sort_by_key(|&action| &task.actions()[action].precondition.facts);
        this.root = this.subtree(task, &order, 0, DONE);

        for action in task.actions() {
            let start = this.bits.len() as u32;
            this.bits.extend(task.layout.pack(action.effects.iter().map(|effect| effect.fact)));
            let conditions = action.conditions().skip(1).map(|when| 1 + when.size());
            let rest = action.precondition.size() - action.precondition.facts.len();
            this.writes.push(Writes {
                bits: start..this.bits.len() as u32,
                is_conditional: action.effects.iter().any(|it| it.when.is_some()),
                has_updates: !action.updates.is_empty(),
                work: 3 * (conditions.sum::<usize>() + rest + 3 * action.updates.len()) as u32,
            });
        }
        let derived = (0..task.variables.len()).filter(|&it| task.variables[it].is_derived);
        this.underive = task.layout.pack(derived.map(|it| Fact::boolean(it, false))).collect();
        let deriving: usize = task.rules.axioms.iter().map(|it| 4 + it.condition.size()).sum();
        // Whoever makes a move then asks, more than once, whether the story is over.
        let judging = (literals_to_refute(&task.win) + literals_to_refute(&task.loss))
            .saturating_sub(FEW_LITERALS);
        this.work_per_state = 2 * deriving + 12 * judging + 4 * task.layout.words;
        let irregular: usize = this.writes.iter().map(|it| it.work as usize).sum();
        this.work_per_move = irregular / task.actions().len().max(1) + this.work_per_state;
        this
    }

    fn push(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Builds backwards from `next`. The `actions` are sorted, and share their first `depth` facts.
    fn subtree(&mut self, task: &Task, actions: &[ActionId], depth: usize, mut next: u32) -> u32 {
        let fact =
            |action: &ActionId| task.actions()[*action].precondition.facts.get(depth).copied();
        let variable = |action: &ActionId| fact(action).map(Fact::variable);
        for group in actions.chunk_by(|left, right| variable(left) == variable(right)).rev() {
            let variable = match variable(&group[0]) {
                Some(variable) if group.len() > 1 && depth < MAX_DEPTH => variable,
                _ => {
                    for &action in group.iter().rev() {
                        next = self.leaf(task, action, depth, next);
                    }
                    continue;
                }
            };
            let branches = || {
                let branches = group.chunk_by(|left, right| fact(left) == fact(right));
                branches.filter_map(|branch| Some((fact(&branch[0])?, branch)))
            };
            let size = task.variables[variable].size();
            let count = branches().count();
            let after = next;
            if count > 1 && count * 16 >= size {
                let table = self.tables.len();
                self.tables.resize(table + size, after);
                for (fact, branch) in branches() {
                    self.tables[table + fact.value()] =
                        self.subtree(task, branch, depth + 1, after);
                }
                next = self.push(Node::Switch {
                    field: task.layout.fields[variable],
                    table: table as u32,
                });
            } else {
                for (fact, branch) in branches() {
                    let then = self.subtree(task, branch, depth + 1, after);
                    next = self.push(Node::Test {
                        bits: task.layout.bits_of(fact),
                        then,
                        otherwise: next,
                    });
                }
            }
        }
        next
    }

    fn leaf(&mut self, task: &Task, action: ActionId, depth: usize, next: u32) -> u32 {
        let precondition = &task.actions()[action].precondition;
        let cost = precondition.rest.iter().map(literals_to_refute).max();
        let steps_for_rest = cost.map_or(0, |it| it.max(4)) as u32;
        let found = self.push(Node::Applicable { action, steps_for_rest, next });
        let tests = task.layout.pack(precondition.facts[depth..].iter().copied());
        tests.fold(found, |then, bits| self.push(Node::Test { bits, then, otherwise: next }))
    }
}

impl Task {
    #[inline]
    fn successors(&self) -> &Successors {
        self.successors.get_or_init(|| Successors::new(self))
    }

    /// What applying an action costs on average, beyond setting bits.
    pub(crate) fn work_per_move(&self) -> usize {
        self.successors().work_per_move
    }

    /// What reading the conditions of one action costs, beyond its plain facts.
    #[inline]
    pub(crate) fn work_of(&self, action: ActionId) -> usize {
        self.successors().writes[action].work as usize
    }

    #[inline]
    pub fn work_to_apply(&self, action: ActionId) -> usize {
        self.work_of(action) + self.successors().work_per_state
    }

    /// Visits the actions whose preconditions hold, and returns the work that it took.
    #[inline]
    pub fn for_each_applicable(&self, state: &[u64], mut visit: impl FnMut(ActionId)) -> usize {
        let successors = self.successors();
        let mut node = successors.root;
        let mut steps = 0;
        while let Some(current) = successors.nodes.get(node as usize) {
            steps += 1;
            node = match *current {
                Node::Switch { field, table } => {
                    successors.tables[table as usize + field.get(state)]
                }
                Node::Test { bits, then, .. } if bits.matches(state) => then,
                Node::Test { otherwise, .. } => otherwise,
                Node::Applicable { action, steps_for_rest, next } => {
                    let rest = || &self.actions()[action].precondition.rest;
                    if steps_for_rest == 0 || rest().iter().all(|part| self.holds(state, part)) {
                        visit(action);
                    }
                    steps += steps_for_rest as usize;
                    next
                }
            };
        }
        3 * steps
    }

    /// Visits each move with the state that it leads to, and returns the work that it took.
    #[inline]
    pub fn for_each_move(&self, state: &[u64], mut visit: impl FnMut(ActionId, &[u64])) -> usize {
        let mut next = State::from_slice(state);
        let next = next.as_mut_slice();
        let mut applied = 0;
        let work = self.for_each_applicable(state, |action| {
            applied += self.work_to_apply(action);
            self.apply_into(state, action, next);
            if !same(next, state) {
                visit(action, next);
            }
        });
        work + applied
    }

    /// The moves of a state with where they lead, in the order of the actions.
    pub fn moves(&self, state: &[u64]) -> Vec<(ActionId, State)> {
        let mut moves = Vec::new();
        self.for_each_move(state, |action, next| moves.push((action, State::from_slice(next))));
        moves.sort_unstable_by_key(|(action, _)| *action);
        moves
    }

    pub(crate) fn moves_of(&self, state: &[u64], side: Side) -> Vec<(ActionId, State)> {
        let mut moves = self.moves(state);
        moves.retain(|(action, _)| self.actions()[*action].side == side);
        moves
    }

    pub fn is_applicable(&self, state: &[u64], action: ActionId) -> bool {
        self.satisfies(state, &self.actions()[action].precondition)
    }

    pub fn apply(&self, state: &[u64], action: ActionId) -> State {
        let mut next = State::from_slice(state);
        self.apply_into(state, action, &mut next);
        next
    }

    #[inline]
    pub fn apply_into(&self, state: &[u64], action: ActionId, next: &mut [u64]) {
        let successors = self.successors();
        match (&mut *next, state) {
            ([next], [state]) => *next = *state,
            (next, state) => next.copy_from_slice(state),
        }
        let Writes { bits, is_conditional, has_updates, .. } = &successors.writes[action];
        if *is_conditional {
            for effect in &self.actions()[action].effects {
                if effect.when.as_ref().is_none_or(|when| self.satisfies(state, when)) {
                    self.layout.set(next, effect.fact);
                }
            }
        } else {
            for it in &successors.bits[bits.start as usize..bits.end as usize] {
                it.write(next);
            }
        }
        if *has_updates {
            self.update_counters(state, action, next);
        }
        if !successors.underive.is_empty() {
            self.derive(next);
        }
    }

    fn update_counters(&self, state: &[u64], action: ActionId, next: &mut [u64]) {
        for update in &self.actions()[action].updates {
            if update.when.as_ref().is_none_or(|when| self.satisfies(state, when)) {
                let [before, so_far] = [state, next].map(|it| self.layout.get(it, update.variable));
                let value = self.table(update).apply(before, so_far);
                self.layout.set(next, Fact::new(update.variable, value));
            }
        }
    }

    pub(super) fn derive(&self, state: &mut [u64]) {
        for bits in &self.successors().underive {
            bits.write(state);
        }
        self.apply_axioms(state);
    }
}

/// States are a word or two, for which this beats a call to `memcmp`.
#[inline]
pub(crate) fn same(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).all(|(left, right)| left == right)
}
