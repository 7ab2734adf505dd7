//! Real-time AO*: the forward half of the search, one action at a time.
//!
//! A plan is the open path through the AND/OR graph. It descends by the best method and the first
//! unfinished subtask until it meets an action. A failure makes its method's value infinite, which
//! passes up to the nearest task that has another method. Nothing that was done is undone.

use aem_engine::network::{CompoundId, Method, MethodId, Network, Subtask};
use aem_engine::{ActionId, State, Task};
use rand::Rng;
use smallvec::SmallVec;

use super::{Incident, Scene};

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
    done: usize,
    failed: SmallVec<[MethodId; 2]>,
    /// How many actions the plan had taken when this was opened.
    opened: usize,
}

impl Frame {
    fn new(task: CompoundId, opened: usize) -> Self {
        Self { task, method: None, done: 0, failed: SmallVec::new(), opened }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    frames: Vec<Frame>,
    actions: usize,
    pub(super) has_failed: bool,
    /// The state that its last action left.
    left: Option<State>,
}

impl Plan {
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

    fn remaining<'n>(network: &'n Network, frame: &Frame) -> &'n [Subtask] {
        frame.method.map_or(&[], |it| &network.methods[it].subtasks[frame.done..])
    }

    /// The actions to come, as far as they are decided.
    pub(super) fn intentions(&self, network: &Network) -> impl Iterator<Item = ActionId> {
        let open = self.frames.iter().rev().enumerate();
        // Each frame but the last is in the middle of a subtask, which the next frame spells out.
        let subtasks = open.flat_map(|(above, it)| {
            Self::remaining(network, it).iter().skip(usize::from(above > 0))
        });
        subtasks.map_while(|it| if let Subtask::Action(action) = it { Some(*action) } else { None })
    }

    /// The action to try now. `appeal` is how much the character likes a method.
    pub(super) fn next(
        &mut self,
        scene: &mut Scene<'_>,
        appeal: &impl Fn(&Method) -> f64,
    ) -> Option<ActionId> {
        let network = &scene.script.network;
        self.drop_what_others_did(&scene.game.task, network, &scene.position.state);
        for _ in 0..MAX_EXPANSIONS {
            let frame = self.frames.last_mut()?;
            if frame.method.is_none() {
                (frame.method, frame.done) = (choose(frame, scene, appeal), 0);
                match frame.method {
                    Some(method) => network.methods[method]
                        .schema
                        .into_iter()
                        .for_each(|it| scene.note(Incident::Chooses(it))),
                    None => {
                        self.frames.pop();
                        self.has_failed = self.frames.is_empty();
                        self.fail(scene);
                    }
                }
                continue;
            }
            match Self::remaining(network, frame).first() {
                Some(&Subtask::Action(action)) => return Some(action),
                Some(&Subtask::Task(task)) => self.open(task, scene),
                None => self.close(self.frames.len() - 1),
            }
        }
        None
    }

    fn close(&mut self, depth: usize) {
        self.frames.truncate(depth);
        self.frames.last_mut().into_iter().for_each(|it| it.done += 1);
    }

    fn open(&mut self, task: CompoundId, scene: &mut Scene<'_>) {
        let fresh = Frame::new(task, self.actions);
        let is_last = |frame: &Frame| Self::remaining(&scene.script.network, frame).len() == 1;
        match self.frames.iter().rposition(|it| it.task == task) {
            _ if self.frames.len() >= MAX_DEPTH => self.fail(scene),
            // It would go round in a circle, doing nothing.
            Some(same) if self.frames[same].opened == self.actions => self.fail(scene),
            // A routine that repeats takes no more room.
            Some(same) if self.frames[same..].iter().all(is_last) => {
                drop(self.frames.splice(same.., [fresh]))
            }
            _ => self.frames.push(fresh),
        }
    }

    /// A task is done once someone else, or a reaction, has made a method with no subtasks apply.
    fn drop_what_others_did(&mut self, task: &Task, network: &Network, state: &State) {
        let Some(left) = self.left.take().filter(|it| it != state) else { return };
        let is_moot = |frame: &Frame| {
            let mut methods =
                network.tasks[frame.task].methods.iter().map(|&it| &network.methods[it]);
            methods.any(|it| {
                it.subtasks.is_empty()
                    && task.holds(state, &it.precondition)
                    && !task.holds(&left, &it.precondition)
            })
        };
        self.frames.iter().position(is_moot).into_iter().for_each(|depth| self.close(depth));
    }

    /// Remembers the state at the end of its turn.
    pub(super) fn leave(&mut self, state: &State) {
        self.left = Some(state.clone());
    }

    pub(super) fn succeed(&mut self) {
        self.actions += 1;
        self.close(self.frames.len());
    }

    /// Gives up the innermost method.
    pub(super) fn fail(&mut self, scene: &mut Scene<'_>) {
        if let Some(frame) = self.frames.last_mut()
            && let Some(method) = frame.method.take()
        {
            frame.failed.push(method);
            scene.script.network.methods[method]
                .schema
                .into_iter()
                .for_each(|it| scene.note(Incident::GivesUp(it)));
        }
    }
}

/// Draws a method with odds that grow exponentially with its value, and then one of its instances.
fn choose(
    frame: &Frame,
    scene: &mut Scene<'_>,
    appeal: &impl Fn(&Method) -> f64,
) -> Option<MethodId> {
    let (task, state, network) = (&scene.game.task, &scene.position.state, &scene.script.network);
    let can_begin = |method: &Method| !matches!(method.subtasks.first(), Some(&Subtask::Action(it)) if !task.is_applicable(state, it));
    let random = &mut *scene.random;
    // The greatest of values with Gumbel noise is such a draw.
    let mut noise = || -(-random.random::<f64>().ln()).ln();
    let value = |method: &Method| {
        appeal(method)
            - method
                .cost
                .map_or(COST_OF_ENDLESSNESS, |it| (COST_PER_ACTION * f64::from(it)).min(MAX_COST))
    };
    let mut best: Option<((bool, f64), MethodId)> = None;
    for instances in network.tasks[frame.task]
        .methods
        .chunk_by(|&left, &right| network.methods[left].schema == network.methods[right].schema)
    {
        let open = instances
            .iter()
            .map(|&it| (it, &network.methods[it]))
            .filter(|(id, it)| task.holds(state, &it.precondition) && !frame.failed.contains(id));
        // One that cannot even begin is the last resort, and is tried in only one way.
        let has_failed = frame.failed.iter().any(|it| instances.contains(it));
        let ranked = open
            .map(|(id, it)| ((can_begin(it), value(it) + noise()), id))
            .filter(|it| it.0.0 || !has_failed);
        if let Some(((is_ready, _), id)) =
            ranked.reduce(|best, it| if it.0 > best.0 { it } else { best })
        {
            let rank = (is_ready, value(&network.methods[id]) + noise());
            best = best.filter(|it| it.0 >= rank).or(Some((rank, id)));
        }
    }
    best.map(|it| it.1)
}
