//! Real-time AO*: the forward half of the search, one action at a time.
//!
//! An agenda is the open path through the AND/OR graph. It descends by the best method and the first
//! unfinished subtask until it meets an action. A failure makes its method's value infinite, which
//! passes up to the nearest task that has another method. Nothing that was done is undone.

use aem_engine::network::{CompoundId, Method, MethodId, Network, Subtask};
use aem_engine::{ActionId, State, Task};
use aem_game::{Incident, Random};
use rand::Rng;
use smallvec::SmallVec;

use super::turn::Turn;

/// Deeper than this, a task fails.
const MAX_DEPTH: usize = 100;
/// After this many expansions a character lets the round pass, and goes on thinking in the next.
const MAX_EXPANSIONS: usize = 200;
/// What each action that a method needs takes from its appeal, and the most that they all can.
const COST_PER_ACTION: f64 = 0.1;
const MAX_COST: f64 = 2.0;
const COST_OF_ENDLESSNESS: f64 = 10.0;

#[derive(Clone, Debug)]
struct Frame {
    task: CompoundId,
    method: Option<MethodId>,
    /// How many of the method's subtasks.
    done: usize,
    failed: SmallVec<[MethodId; 2]>,
    /// How many actions had been taken when this was opened.
    opened: usize,
}

impl Frame {
    fn new(task: CompoundId, opened: usize) -> Self {
        Self { task, method: None, done: 0, failed: SmallVec::new(), opened }
    }

    fn remaining<'n>(&self, network: &'n Network) -> &'n [Subtask] {
        self.method.map_or(&[], |it| &network.methods[it].subtasks[self.done..])
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Agenda {
    frames: Vec<Frame>,
    actions_taken: usize,
    pub(super) has_failed: bool,
    /// The state that its last action left.
    left: Option<State>,
}

impl Agenda {
    pub(super) fn new(task: CompoundId) -> Self {
        Self { frames: vec![Frame::new(task, 0)], ..Self::default() }
    }

    pub(super) fn is_over(&self) -> bool {
        self.frames.is_empty()
    }

    pub(super) fn memory(&self) -> impl Iterator<Item = usize> {
        self.frames.iter().flat_map(|it| {
            [it.method.map_or(usize::MAX, MethodId::index), it.done, it.failed.len()]
        })
    }

    pub(super) fn open_tasks(&self) -> impl Iterator<Item = CompoundId> {
        self.frames.iter().map(|it| it.task)
    }

    /// Drops a method that a change has taken the grounds for, where it gave grounds for another: who
    /// is told a better gift does not go on to buy the first. Says whether there was one.
    pub(super) fn reconsider(
        &mut self,
        task: &Task,
        network: &Network,
        [before, after]: [&State; 2],
    ) -> bool {
        let held = |method: MethodId| {
            [before, after].map(|it| task.holds(it, &network.methods[method].precondition))
        };
        let is_outdated = |frame: &Frame| {
            !frame.remaining(network).is_empty()
                && frame.method.is_some_and(|it| held(it) == [true, false])
                && network.tasks[frame.task].methods.iter().any(|&it| held(it) == [false, true])
        };
        let Some(depth) = self.frames.iter().position(is_outdated) else { return false };
        self.frames.truncate(depth + 1);
        self.frames[depth].method = None;
        true
    }

    /// The actions to come, as far as they are decided.
    pub(super) fn intentions(&self, network: &Network) -> impl Iterator<Item = ActionId> {
        let open = self.frames.iter().rev().enumerate();
        // Each frame but the last is in the middle of a subtask, which the next frame spells out.
        let subtasks =
            open.flat_map(|(above, it)| it.remaining(network).iter().skip(usize::from(above > 0)));
        subtasks.map_while(|subtask| match subtask {
            Subtask::Action(action) => Some(*action),
            Subtask::Task(_) => None,
        })
    }

    /// The action to try now. `appeal` is how much the character likes a method.
    pub(super) fn next(
        &mut self,
        turn: &mut Turn<'_>,
        appeal: &impl Fn(&Method) -> f64,
    ) -> Option<ActionId> {
        let network = &turn.script.network;
        self.drop_what_others_did(&turn.game.task, network, &turn.position.state);
        for _ in 0..MAX_EXPANSIONS {
            let frame = self.frames.last_mut()?;
            if frame.method.is_some() {
                match frame.remaining(network).first() {
                    Some(&Subtask::Action(action)) => return Some(action),
                    Some(&Subtask::Task(task)) => self.open(task, turn),
                    None => self.close(self.frames.len() - 1),
                }
            } else if let Some(chosen) = choose_method(frame, turn, appeal) {
                frame.method = Some(chosen);
                frame.done = 0;
                if let Some(method) = network.methods[chosen].schema {
                    turn.note(Incident::Chooses { method });
                }
            } else {
                self.frames.pop();
                self.has_failed = self.frames.is_empty();
                self.fail(turn);
            }
        }
        None
    }

    /// The task at this depth is done.
    fn close(&mut self, depth: usize) {
        self.frames.truncate(depth);
        if let Some(parent) = self.frames.last_mut() {
            parent.done += 1;
        }
    }

    fn open(&mut self, task: CompoundId, turn: &mut Turn<'_>) {
        if self.frames.len() >= MAX_DEPTH {
            return self.fail(turn);
        }
        if let Some(same) = self.frames.iter().rposition(|frame| frame.task == task) {
            // It would go round in a circle, doing nothing.
            if self.frames[same].opened == self.actions_taken {
                return self.fail(turn);
            }
            // A routine that repeats takes no more room.
            let network = &turn.script.network;
            if self.frames[same..].iter().all(|frame| frame.remaining(network).len() == 1) {
                self.frames.truncate(same);
            }
        }
        self.frames.push(Frame::new(task, self.actions_taken));
    }

    /// A task is done once someone else, or a reaction, has made a method with no subtasks apply.
    fn drop_what_others_did(&mut self, task: &Task, network: &Network, state: &State) {
        let Some(left) = self.left.take().filter(|left| left != state) else { return };
        let has_come_true = |method: &Method| {
            method.subtasks.is_empty()
                && task.holds(state, &method.precondition)
                && !task.holds(&left, &method.precondition)
        };
        let is_moot = |frame: &Frame| {
            network.tasks[frame.task].methods.iter().any(|&it| has_come_true(&network.methods[it]))
        };
        if let Some(depth) = self.frames.iter().position(is_moot) {
            self.close(depth);
        }
    }

    /// Remembers the state at the end of its turn.
    pub(super) fn leave(&mut self, state: &State) {
        self.left = Some(state.clone());
    }

    pub(super) fn succeed(&mut self) {
        self.actions_taken += 1;
        self.close(self.frames.len());
    }

    /// Gives up the innermost method.
    pub(super) fn fail(&mut self, turn: &mut Turn<'_>) {
        if let Some(frame) = self.frames.last_mut()
            && let Some(failed) = frame.method.take()
        {
            frame.failed.push(failed);
            if let Some(method) = turn.script.network.methods[failed].schema {
                turn.note(Incident::GivesUp { method });
            }
        }
    }
}

/// One that cannot even begin is the last resort.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    can_begin: bool,
    noisy_value: f64,
}

/// The greatest of values with this noise is a draw with odds that grow exponentially with the value.
fn gumbel_noise(random: &mut Random) -> f64 {
    -libm::log(-libm::log(random.random()))
}

fn cost(method: &Method) -> f64 {
    match method.cost {
        Some(actions) => (COST_PER_ACTION * f64::from(actions)).min(MAX_COST),
        None => COST_OF_ENDLESSNESS,
    }
}

/// Draws an instance of each method, and then one of those, so that having many is no advantage.
fn choose_method(
    frame: &Frame,
    turn: &mut Turn<'_>,
    appeal: &impl Fn(&Method) -> f64,
) -> Option<MethodId> {
    let task = &turn.game.task;
    let state = &turn.position.state;
    let network = &turn.script.network;
    let mut rank = |method: &Method| Rank {
        can_begin: match method.subtasks.first() {
            Some(&Subtask::Action(first)) => task.is_applicable(state, first),
            _ => true,
        },
        noisy_value: appeal(method) - cost(method) + gumbel_noise(turn.random),
    };
    let methods = &network.tasks[frame.task].methods;
    let mut best = Best::default();
    for instances in
        methods.chunk_by(|&a, &b| network.methods[a].schema == network.methods[b].schema)
    {
        // A last resort is tried in only one way.
        let has_failed = frame.failed.iter().any(|it| instances.contains(it));
        let mut best_instance = Best::default();
        for &id in instances {
            if task.holds(state, &network.methods[id].precondition) && !frame.failed.contains(&id) {
                let rank = rank(&network.methods[id]);
                if rank.can_begin || !has_failed {
                    best_instance.offer(id, rank);
                }
            }
        }
        if let Some(id) = best_instance.method {
            best.offer(id, rank(&network.methods[id]));
        }
    }
    best.method
}

#[derive(Default)]
struct Best {
    method: Option<MethodId>,
    rank: Option<Rank>,
}

impl Best {
    fn offer(&mut self, method: MethodId, rank: Rank) {
        if Some(rank) > self.rank {
            *self = Self { method: Some(method), rank: Some(rank) };
        }
    }
}
