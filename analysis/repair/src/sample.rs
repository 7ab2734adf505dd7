//! States from which the story can still be won, in which to try moves out.
//!
//! A small world gives all of them. A larger one gives those along its stories and witnesses, and some
//! nearby. Where it was not solved, those are only presumed live: no known sign says otherwise.

use aem_engine::report::Liveness;
use aem_engine::task::Formula;
use aem_engine::{ActionId, Budget, Outcome, Relaxation, Search, State, Task};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;
use rustc_hash::FxHashSet;

use crate::examination::Examination;

/// The most states that are listed in the hope of listing all.
const MAX_LISTED: usize = 40_000;
/// Many more are taken where looking a state up is all that it takes to tell whether it is live.
const WALKS: usize = 300;
const WALKS_IF_SOLVED: usize = 2000;
const WALK_LENGTH: usize = 16;
/// From how many points of a story each fatal move is sought again, and on what part of the budget.
const DETOURS: usize = 6;
const DETOUR_SHARE: f64 = 0.005;
/// Of a check's budget, for listing and for walking.
const SHARE: f64 = 0.1;
const WORK_PER_LOOK_UP: usize = 500;

pub(crate) struct Sample {
    /// The story goes on in each.
    pub(crate) states: Vec<State>,
    /// Whether they are all that there are.
    pub(crate) is_whole: bool,
}

/// Tells the dead-ends of a world, as far as that is quickly done.
pub(crate) struct Judge<'a> {
    world: &'a Examination,
    relaxation: Option<Relaxation<'a>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(world: &'a Examination) -> Self {
        Self { world, relaxation: None }
    }

    pub(crate) fn is_dead_end(&mut self, state: &[u64], budget: &mut Budget) -> bool {
        let task = &*self.world.task;
        let mut work = WORK_PER_LOOK_UP;
        let is_dead_end = match self.world.report.solution.liveness(state) {
            Liveness::DeadEnd => true,
            Liveness::Live | Liveness::Lost => false,
            Liveness::Unknown => {
                let relaxation =
                    self.relaxation.get_or_insert_with(|| Relaxation::new(task, &task.win));
                relaxation.estimate(state, &mut work).is_none()
            }
        };
        // Its callers do a bounded amount, and stop at the next thing that the budget must allow.
        let _ = budget.spend(work);
        is_dead_end
    }
}

struct Sampler<'a> {
    task: &'a Task,
    judge: Judge<'a>,
    seen: FxHashSet<State>,
    states: Vec<State>,
}

impl Sample {
    pub(crate) fn of(world: &Examination, budget: &mut Budget) -> Self {
        let task = &*world.task;
        let mut sampler = Sampler {
            task,
            judge: Judge::new(world),
            seen: FxHashSet::default(),
            states: Vec::new(),
        };
        if world.is_solved() && budget.share(SHARE, |budget| sampler.list(budget)) {
            return Self { states: sampler.states, is_whole: true };
        }
        // What was listed lies near the start, and would crowd out the rest.
        sampler.states.clear();
        sampler.seen.clear();

        let witnesses = world.report.ways_in.iter().map(|way_in| &way_in.witness[..]);
        for moves in world.stories.iter().chain(witnesses) {
            sampler.follow(&task.initial_state(), &task.retrace(moves), budget);
        }
        sampler.make_detours(world, budget);
        let walks = if world.is_solved() { WALKS_IF_SOLVED } else { WALKS };
        budget.share(SHARE, |budget| sampler.wander(walks, budget));
        Self { states: sampler.states, is_whole: false }
    }
}

impl Sampler<'_> {
    /// Says whether the story goes on in the state, and can be won.
    fn visit(&mut self, state: &[u64], budget: &mut Budget) -> bool {
        if self.seen.contains(state) {
            return true;
        }
        if self.task.outcome(state) != Outcome::Ongoing || self.judge.is_dead_end(state, budget) {
            return false;
        }
        self.seen.insert(state.into());
        self.states.push(state.into());
        true
    }

    /// Says whether it got to the end.
    fn list(&mut self, budget: &mut Budget) -> bool {
        self.visit(&self.task.initial_state(), budget);
        let mut next = 0;
        while let Some(state) = self.states.get(next).cloned() {
            next += 1;
            let work = self.task.for_each_move(&state, |_, after| {
                self.visit(after, budget);
            });
            if self.states.len() > MAX_LISTED || budget.spend(work).is_err() {
                return false;
            }
        }
        true
    }

    fn follow(&mut self, start: &[u64], path: &[ActionId], budget: &mut Budget) {
        for state in self.task.trace(start, path) {
            if !self.visit(&state, budget) {
                break;
            }
        }
    }

    /// A move that is fatal early on is often harmless later, and chance would seldom get there to see it.
    fn make_detours(&mut self, world: &Examination, budget: &mut Budget) {
        let task = self.task;
        let Some(story) = world.stories.iter().next() else { return };
        let states = task.trace(&task.initial_state(), &task.retrace(story));
        for way_in in &world.report.ways_in {
            let Some(&fatal) = task.retrace(&way_in.witness).last() else { continue };
            let target: Formula = task.actions()[fatal].precondition.to_formula();
            let Ok(mut search) = Search::new(task, target, budget) else { return };
            for start in states.iter().step_by(states.len().div_ceil(DETOURS)) {
                let found = budget.share(DETOUR_SHARE, |budget| search.run(start, budget));
                if let Ok(Some(path)) = found {
                    self.follow(start, &path, budget);
                }
            }
        }
    }

    /// Where the world was solved, one walk may go on from another.
    fn wander(&mut self, walks: usize, budget: &mut Budget) {
        let mut random = Pcg32::seed_from_u64(0);
        let known = self.states.len();
        for walk in 0..walks {
            let starts = &self.states[..if walk < WALKS { known } else { self.states.len() }];
            let Some(mut state) = starts.choose(&mut random).cloned() else { return };
            for _ in 0..WALK_LENGTH {
                let mut actions = Vec::new();
                let work = self.task.for_each_applicable(&state, |action| actions.push(action));
                let Some(&action) = actions.choose(&mut random) else { break };
                if budget.spend(work + self.task.work_to_apply(action)).is_err() {
                    return;
                }
                let after = self.task.apply(&state, action);
                if self.visit(&after, budget) {
                    state = after;
                }
            }
        }
    }
}
