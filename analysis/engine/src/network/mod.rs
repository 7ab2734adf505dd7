//! A task network as a ground AND/OR graph: a task is any one of its methods, and a method is all of its
//! subtasks, in order.

mod chart;
mod ground;
mod verdicts;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use aem_semantics::ids::IdVec;
use aem_semantics::{Name, ObjectId, id_type};

pub(crate) use self::chart::plan;
pub(crate) use self::verdicts::analyse;
use crate::task::Formula;
use crate::{ActionId, Outcome, Task};

id_type! {
/// A ground compound task.
pub struct CompoundId;
}

id_type! {
/// A ground method.
pub struct MethodId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subtask {
    Action(ActionId),
    Task(CompoundId),
}

#[derive(Clone, Debug, Default)]
pub struct Compound {
    pub name: Name,
    pub arguments: Vec<ObjectId>,
    pub methods: Vec<MethodId>,
    /// The fewest actions that it can take, whatever the state. `None` if no way of doing it ends.
    pub cost: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// Its index among the world's methods. That of an `:htn` or a role has none.
    pub schema: Option<usize>,
    pub task: CompoundId,
    pub arguments: Vec<ObjectId>,
    pub precondition: Formula,
    pub subtasks: Vec<Subtask>,
    pub cost: Option<u32>,
}

/// The tasks of one character's role.
#[derive(Clone, Debug)]
pub struct Role {
    pub task: CompoundId,
    pub reactions: Vec<CompoundId>,
}

#[derive(Clone, Debug)]
pub struct Htn {
    pub root: CompoundId,
    goal: Formula,
}

impl Htn {
    /// Whether the story is won, if its tasks are done in this state.
    fn is_won_in(&self, task: &Task, state: &[u64]) -> bool {
        task.holds(state, &self.goal) && task.outcome(state) != Outcome::Loss
    }
}

/// All that the `:htn` and the roles can lead to.
#[derive(Clone, Debug, Default)]
pub struct Network {
    pub tasks: IdVec<CompoundId, Compound>,
    pub methods: IdVec<MethodId, Method>,
    pub htn: Option<Htn>,
    pub roles: Vec<Role>,
}

impl Network {
    /// The values of AO*, from the leaves up and cheapest first: an AND node sums, and an OR node takes the least.
    fn settle_costs(&mut self) {
        let mut callers = IdVec::from(vec![Vec::new(); self.tasks.len()]);
        let mut queue = BinaryHeap::new();
        let mut sums = IdVec::<MethodId, _>::new();
        for (id, method) in self.methods.iter_enumerated() {
            let mut open = 0;
            let mut actions = 0u32;
            for subtask in &method.subtasks {
                match *subtask {
                    Subtask::Action(_) => actions += 1,
                    Subtask::Task(task) => {
                        callers[task].push(id);
                        open += 1;
                    }
                }
            }
            sums.push((open, actions));
            if open == 0 {
                queue.push(Reverse((actions, id)));
            }
        }
        while let Some(Reverse((cost, id))) = queue.pop() {
            let task = self.methods[id].task;
            self.methods[id].cost = Some(cost);
            self.tasks[task].cost.get_or_insert(cost);
            for caller in std::mem::take(&mut callers[task]) {
                let (open, sum) = &mut sums[caller];
                *open -= 1;
                *sum = sum.saturating_add(cost);
                if *open == 0 {
                    queue.push(Reverse((*sum, caller)));
                }
            }
        }
    }
}
