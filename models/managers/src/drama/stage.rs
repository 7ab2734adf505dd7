//! The world seen at the level of plot points.
//!
//! From a state, a breadth-first search over the moves that can affect the story finds each plot point
//! that can be the next to happen, and the shortest way to it. So the plot's order is never listed by
//! the author: it is whatever the world allows.

use std::cell::RefCell;
use std::rc::Rc;

use aem_engine::{ActionId, Outcome, State};
use aem_semantics::Side;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Plot, Points};
use crate::{End, Game};

/// A plot point that is further away than this many states is not seen as coming next.
const MAX_STATES: usize = 3_000;
const REMEMBERED_STEPS: usize = 600_000;

/// A way to the next plot point.
#[derive(Clone, Debug)]
pub struct Step {
    /// Several where one move brings them about, and none where the story just ends.
    pub points: Points,
    pub state: State,
    pub end: Option<End>,
    pub first_move: ActionId,
}

pub struct Scene {
    /// By the player's own moves, nearest first.
    pub own: Vec<Step>,
    /// By anyone's, where other characters matter.
    with_help: Option<Vec<Step>>,
}

impl Scene {
    /// What a manager can bring about.
    pub fn possible(&self) -> &[Step] {
        self.with_help.as_deref().unwrap_or(&self.own)
    }

    /// What comes next if the manager only sees to it that something does.
    pub fn enabled(&self) -> &[Step] {
        if self.own.is_empty() { self.possible() } else { &self.own }
    }
}

#[derive(Clone)]
pub struct Stage<'g> {
    pub game: &'g Game,
    pub plot: &'g Plot,
    /// Copies share it.
    memory: Rc<RefCell<Memory>>,
}

#[derive(Default)]
struct Memory {
    scenes: FxHashMap<(State, Points), Rc<Scene>>,
    steps: usize,
}

impl<'g> Stage<'g> {
    pub fn new(game: &'g Game) -> Option<Self> {
        Some(Self { game, plot: game.plot.as_ref()?, memory: Rc::default() })
    }

    pub fn scene(&self, state: &State, happened: Points) -> Rc<Scene> {
        let (key, mut memory) = ((state.clone(), happened), self.memory.borrow_mut());
        if let Some(scene) = memory.scenes.get(&key) {
            return scene.clone();
        }
        let with_help = self.plot.needs_other_characters.then(|| self.steps(state, happened, true));
        let scene = Rc::new(Scene { own: self.steps(state, happened, false), with_help });
        memory.steps += 2 + scene.own.len() + scene.with_help.as_ref().map_or(0, Vec::len);
        if memory.steps > REMEMBERED_STEPS {
            *memory = Memory::default();
        }
        memory.scenes.insert(key, scene.clone());
        scene
    }

    fn steps(&self, start: &State, happened: Points, has_help: bool) -> Vec<Step> {
        let (task, mut steps) = (&self.game.task, Vec::<Step>::new());
        if task.outcome(start) != Outcome::Ongoing {
            return steps;
        }
        // Each state with the first move on the way to it.
        let mut seen: IndexMap<State, Option<ActionId>, FxBuildHasher> =
            IndexMap::with_capacity_and_hasher(32, FxBuildHasher);
        seen.insert(start.clone(), None);
        for index in 0..MAX_STATES {
            let Some((state, first)) =
                seen.get_index(index).map(|(state, first)| (state.clone(), *first))
            else {
                break;
            };
            task.for_each_move(&state, |action, next| {
                if !self.plot.matters.contains(action)
                    || !(has_help || task.actions()[action].side == Side::Player)
                    || seen.contains_key(next)
                {
                    return;
                }
                let (points, first_move) =
                    (self.plot.brought(task, action, next, happened), first.unwrap_or(action));
                if points != 0
                    && steps.iter().any(|it| it.points == points && it.end != Some(End::DeadEnd))
                {
                    return;
                }
                let position = self.game.position(State::from_slice(next));
                match (points, self.game.end(&position)) {
                    (0, None) => drop(seen.insert(position.state, Some(first_move))),
                    // Nobody sets out for a dead-end with nothing in it.
                    (0, Some(End::DeadEnd)) => {}
                    (_, end) => match steps.iter_mut().find(|it| it.points == points) {
                        Some(known) if known.end != Some(End::DeadEnd) || end == known.end => {}
                        Some(fatal) => {
                            *fatal = Step { points, state: position.state, end, first_move }
                        }
                        None => steps.push(Step { points, state: position.state, end, first_move }),
                    },
                }
            });
        }
        steps.shrink_to_fit();
        steps
    }
}
