//! A complete search of a totally ordered network.
//!
//! Methods are a grammar whose words are actions, so this is Earley's parser, with states for positions.
//! A task is expanded once in each state, and all who need it there share the states that it can end in.
//! That is why left recursion and cycles end. Held to the steps of a plan, the same search parses that plan.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{CompoundId, Htn, MethodId, Network, Subtask};
use crate::report::Adherence;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

const WORK_PER_ITEM: usize = 400;
const BYTES_PER_ITEM: usize = 250;

/// A method that was begun for a `call`, and has done so many subtasks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Progress {
    method: MethodId,
    call: usize,
    done: usize,
    state: usize,
}

#[derive(Clone, Copy)]
struct Item {
    progress: Progress,
    /// The actions since the call.
    length: usize,
    previous: Option<usize>,
    /// The finished item that did the last subtask, if that was no action.
    child: Option<usize>,
}

/// A task in a state.
#[derive(Default)]
struct Call {
    /// The actions before it, for its first caller.
    prefix: usize,
    callers: Vec<usize>,
    /// One finished item for each state that it ends in.
    results: IndexMap<usize, usize, FxBuildHasher>,
}

struct Chart<'a> {
    task: &'a Task,
    network: &'a Network,
    is_shortest: bool,
    /// The only actions that may be taken, in their order.
    script: Option<&'a [ActionId]>,
    /// Each with how much of the script leads to it.
    states: IndexSet<(State, usize), FxBuildHasher>,
    calls: IndexMap<(CompoundId, usize), Call, FxBuildHasher>,
    items: Vec<Item>,
    agenda: BinaryHeap<(Reverse<usize>, usize)>,
}

/// A plan that carries out the `:htn`, or `None` if there is none.
pub(crate) fn plan(
    task: &Task,
    network: &Network,
    is_shortest: bool,
    budget: &mut Budget,
) -> Result<Option<Vec<ActionId>>, Stop> {
    let search = |is_shortest: bool, budget: &mut Budget| {
        let mut chart = Chart { is_shortest, ..Chart::new(task, network) };
        chart.search(budget)?.map(|last| chart.actions(last, budget)).transpose()
    };
    if is_shortest {
        return search(true, budget);
    }
    // Depth first goes further, and wanders.
    budget.share(0.1, |it| search(true, it)).or_else(|_| search(false, budget))
}

/// For steps that can all be taken.
pub(super) fn adherence(
    task: &Task,
    network: &Network,
    steps: &[ActionId],
    budget: &mut Budget,
) -> Result<Adherence, Stop> {
    let mut chart = Chart { script: Some(steps), ..Chart::new(task, network) };
    if chart.search(budget)?.is_some() {
        return Ok(Adherence::Complete);
    }
    let furthest = chart.states.iter().map(|(_, taken)| *taken).max().unwrap_or(0);
    Ok(if furthest == steps.len() { Adherence::Partial } else { Adherence::StraysAt(furthest) })
}

impl<'a> Chart<'a> {
    fn new(task: &'a Task, network: &'a Network) -> Self {
        Self {
            task,
            network,
            is_shortest: false,
            script: None,
            states: IndexSet::default(),
            calls: IndexMap::default(),
            items: Vec::new(),
            agenda: BinaryHeap::new(),
        }
    }

    fn is_the_end(&self, state: usize, htn: &Htn) -> bool {
        let (state, taken) = &self.states[state];
        match self.script {
            Some(script) => *taken == script.len(),
            None => htn.is_won_in(self.task, state),
        }
    }

    /// Gives the item that finishes the `:htn`.
    fn search(&mut self, budget: &mut Budget) -> Result<Option<usize>, Stop> {
        let Some(htn) = &self.network.htn else { return Ok(None) };
        let start = self.states.insert_full((self.task.initial_state(), 0)).0;
        let mut seen = FxHashSet::default();
        self.call(htn.root, start, 0, budget)?;
        while let Some((_, id)) = self.agenda.pop() {
            let Item { progress, length, .. } = self.items[id];
            let known = self.items.len();
            if !seen.insert(progress) {
                continue;
            }
            let (state, taken) = &self.states[progress.state];
            match self.network.methods[progress.method].subtasks.get(progress.done) {
                Some(&Subtask::Action(action)) => {
                    if self.task.is_applicable(state, action)
                        && self.task.outcome(state) == Outcome::Ongoing
                        && self.script.is_none_or(|script| script.get(*taken) == Some(&action))
                    {
                        let taken = taken + usize::from(self.script.is_some());
                        let next =
                            self.states.insert_full((self.task.apply(state, action), taken)).0;
                        self.advance(id, next, None);
                    }
                }
                Some(&Subtask::Task(task)) => {
                    let call = self.call(
                        task,
                        progress.state,
                        self.calls[progress.call].prefix + length,
                        budget,
                    )?;
                    self.calls[call].callers.push(id);
                    for (end, child) in self.calls[call].results.clone() {
                        self.advance(id, end, Some(child));
                    }
                }
                None if progress.call == 0 && self.is_the_end(progress.state, htn) => {
                    return Ok(Some(id));
                }
                None if self.calls[progress.call].results.contains_key(&progress.state) => {}
                None => {
                    self.calls[progress.call].results.insert(progress.state, id);
                    for it in self.calls[progress.call].callers.clone() {
                        self.advance(it, progress.state, Some(id));
                    }
                }
            }
            budget.spend(WORK_PER_ITEM * (1 + self.items.len() - known))?;
            budget.fit(
                BYTES_PER_ITEM * self.items.len() + 8 * self.states.len() * self.states[0].0.len(),
            )?;
        }
        Ok(None)
    }

    fn call(
        &mut self,
        task: CompoundId,
        state: usize,
        prefix: usize,
        budget: &mut Budget,
    ) -> Result<usize, Stop> {
        if let Some(known) = self.calls.get_index_of(&(task, state)) {
            return Ok(known);
        }
        let call = self.calls.insert_full((task, state), Call { prefix, ..Call::default() }).0;
        let methods = &self.network.tasks[task].methods;
        // The last one pushed is the first tried.
        for &method in methods.iter().rev() {
            let own = &self.network.methods[method];
            if own.cost.is_some() && self.task.holds(&self.states[state].0, &own.precondition) {
                self.push(Item {
                    progress: Progress { method, call, done: 0, state },
                    length: 0,
                    previous: None,
                    child: None,
                });
            }
        }
        budget.spend(20 * methods.len()).map(|()| call)
    }

    fn advance(&mut self, id: usize, state: usize, child: Option<usize>) {
        let Item { progress, length, .. } = self.items[id];
        let length = length
            .saturating_add(child.map_or(1, |it| self.items[it].length))
            .min(usize::MAX >> 16);
        self.push(Item {
            progress: Progress { done: progress.done + 1, state, ..progress },
            length,
            previous: Some(id),
            child,
        });
    }

    fn push(&mut self, item: Item) {
        let rank =
            if self.is_shortest { self.calls[item.progress.call].prefix + item.length } else { 0 };
        self.agenda.push((Reverse(rank), self.items.len()));
        self.items.push(item);
    }

    /// Shared results can spell out a plan that is exponentially longer than the chart.
    fn actions(&self, last: usize, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        let mut pending = vec![last];
        let mut actions = Vec::new();
        budget.fit(BYTES_PER_ITEM.saturating_mul(self.items[last].length))?;
        while let Some(id) = pending.pop() {
            budget.spend(20)?;
            let Item { progress, previous: Some(previous), child, .. } = self.items[id] else {
                continue;
            };
            pending.push(previous);
            pending.extend(child);
            if let Subtask::Action(action) =
                self.network.methods[progress.method].subtasks[progress.done - 1]
            {
                actions.push(action);
            }
        }
        actions.reverse();
        Ok(actions)
    }
}
