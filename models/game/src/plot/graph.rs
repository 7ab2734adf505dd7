//! The world seen at the level of plot points.
//!
//! From a state, a breadth-first search over the moves that can affect the story finds each plot point
//! that can be the next to happen, and the shortest way to it. So the plot's order is never listed by
//! the author: it is whatever the world allows.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use aem_engine::{ActionId, Outcome, State};
use aem_semantics::Side;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Plot, SmallSet};
use crate::{End, Game};

/// A plot point that is further away than this many states is not seen as coming next.
const MAX_STATES: usize = 3_000;
const MAX_CACHED_STEPS: usize = 600_000;

/// A way to the next plot point.
#[derive(Clone, Debug)]
pub struct PlotStep {
    /// Several where one move brings them about, and none where the story just ends.
    pub points: SmallSet,
    pub state: State,
    pub end: Option<End>,
    pub first_move: ActionId,
}

impl PlotStep {
    pub fn is_fatal(&self) -> bool {
        self.end == Some(End::DeadEnd)
    }
}

/// The steps that lead on from one state.
pub struct Successors {
    /// By the player's own moves, nearest first.
    pub own: Vec<PlotStep>,
    /// By anyone's, where other characters matter.
    with_help: Option<Vec<PlotStep>>,
}

impl Successors {
    pub(super) fn new(game: &Game, plot: &Plot, state: &State, happened: SmallSet) -> Self {
        let search = |movers| search_steps(game, plot, state, happened, movers);
        let mut with_help = None;
        if plot.needs_other_characters {
            with_help = Some(search(Movers::Anyone));
        }
        Self { own: search(Movers::Player), with_help }
    }

    /// What a manager can bring about.
    pub fn possible(&self) -> &[PlotStep] {
        self.with_help.as_deref().unwrap_or(&self.own)
    }

    /// What comes next if the manager only sees to it that something does.
    pub fn enabled(&self) -> &[PlotStep] {
        if self.own.is_empty() { self.possible() } else { &self.own }
    }
}

/// Remembers the successors that it has found. Its copies share what they remember.
#[derive(Clone)]
pub struct PlotGraph {
    pub game: Arc<Game>,
    pub plot: Arc<Plot>,
    cache: Rc<RefCell<Cache>>,
}

#[derive(Default)]
struct Cache {
    successors: FxHashMap<(State, SmallSet), Rc<Successors>>,
    step_count: usize,
}

impl PlotGraph {
    /// `plot` is the game's.
    pub fn new(game: Arc<Game>, plot: Arc<Plot>) -> Self {
        Self { game, plot, cache: Rc::default() }
    }

    pub fn successors(&self, state: &State, happened: SmallSet) -> Rc<Successors> {
        let key = (state.clone(), happened);
        let mut cache = self.cache.borrow_mut();
        if let Some(known) = cache.successors.get(&key) {
            return known.clone();
        }
        let found = Rc::new(Successors::new(&self.game, &self.plot, state, happened));
        cache.step_count += 2 + found.own.len() + found.with_help.as_ref().map_or(0, Vec::len);
        if cache.step_count > MAX_CACHED_STEPS {
            *cache = Cache::default();
        }
        cache.successors.insert(key, found.clone());
        found
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Movers {
    Player,
    Anyone,
}

fn search_steps(
    game: &Game,
    plot: &Plot,
    start: &State,
    happened: SmallSet,
    movers: Movers,
) -> Vec<PlotStep> {
    let task = &game.task;
    let mut steps: Vec<PlotStep> = Vec::new();
    if task.outcome(start) != Outcome::Ongoing {
        return steps;
    }
    // Each state with the first move on the way to it.
    let mut seen: IndexMap<State, Option<ActionId>, FxBuildHasher> =
        IndexMap::with_capacity_and_hasher(32, FxBuildHasher);
    seen.insert(start.clone(), None);
    for index in 0..MAX_STATES {
        let Some((state, &first)) = seen.get_index(index) else { break };
        task.for_each_move(&state.clone(), |action, next| {
            let may_move = movers == Movers::Anyone || game.side_of(action) == Side::Player;
            if !plot.relevant_actions.contains(action) || !may_move || seen.contains_key(next) {
                return;
            }
            let points = plot.brought(task, action, next, happened);
            let known = steps.iter().position(|step| step.points == points);
            if !points.is_empty() && known.is_some_and(|it| !steps[it].is_fatal()) {
                return;
            }
            let position = game.position(State::from_slice(next));
            let end = game.end(&position);
            let first_move = first.unwrap_or(action);
            if points.is_empty() && end.is_none() {
                seen.insert(position.state, Some(first_move));
                return;
            }
            let step = PlotStep { points, state: position.state, end, first_move };
            match known {
                // Nobody sets out for a dead-end with nothing in it.
                _ if points.is_empty() && step.is_fatal() => {}
                Some(known) if steps[known].is_fatal() && !step.is_fatal() => steps[known] = step,
                Some(_) => {}
                None => steps.push(step),
            }
        });
    }
    steps.shrink_to_fit();
    steps
}
