//! Which methods are tried, in what order, and on how much of the budget: to analyse a world, to count
//! its states, and to find a plan.

use self::Exhaustive::{Backward, Forward, List};
use self::Method::{
    Exhaust, Greedy, HuntAfar, HuntInATrap, HuntNearby, HuntOn, ListForAWin, Milestones, Reduce,
};
use self::Share::{OfAll, OfRest};
use super::Engine;
use crate::symbolic::Order::{self, HubsFirst, HubsLast, Local};
use crate::task::Action;
use crate::{Budget, Task};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    /// From here on, the methods work on the reduced task, if that gains so much. A little is not worth
    /// solving two tasks for.
    Reduce(f64),
    /// Two searches for a plan. Only the first can prove that there is none.
    Greedy,
    Milestones,
    /// Three hunts for ways into dead-ends.
    HuntNearby,
    HuntAfar,
    HuntInATrap,
    /// Hunts afar for longer, where that has found something.
    HuntOn,
    Exhaust(Exhaustive),
    /// Lists the states, while the goal is open.
    ListForAWin,
}

/// The methods that settle everything, where they finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exhaustive {
    List,
    Forward(Order),
    Backward(Order),
}

/// How [`super::census`] counts.
#[derive(Clone, Copy)]
pub(super) enum Counting {
    List,
    Forward(Order),
}

/// How a plan is sought, where nothing else is.
#[derive(Clone, Copy)]
pub(super) enum Planning {
    /// From here on, the heuristic searches work on the reduced task.
    Reduce,
    Greedy,
    /// The greedy search, only for a proof that there is no plan.
    Refute,
    Milestones,
    Diagrams {
        is_shortest: bool,
    },
    BreadthFirst,
}

/// A plan is often sought on a small part of another search's budget, so most of its shares are relative.
#[derive(Clone, Copy)]
pub(super) enum Share {
    OfAll(f64),
    OfRest(f64),
}

impl Share {
    pub(super) fn of<T>(self, budget: &mut Budget, work: impl FnOnce(&mut Budget) -> T) -> T {
        match self {
            Self::OfAll(fraction) => budget.share(fraction, work),
            Self::OfRest(fraction) => budget.keeping(1.0 - fraction, work),
        }
    }
}

/// Each method with the most of the whole budget that it may have.
type Schedule<M = Method> = &'static [(M, f64)];
pub(super) type PlanSchedule = &'static [(Planning, Share)];

/// Which order suits a world cannot be told beforehand, and the right one is usually quick, so each
/// has a short try before a long one.
const EXHAUSTING: Schedule = &[
    (Exhaust(List), 0.012),
    (Greedy, 0.07),
    (Exhaust(Forward(Local)), 0.025),
    (Reduce(0.1), 0.02),
    (Exhaust(Forward(Local)), 0.025),
    (Exhaust(Backward(Local)), 0.025),
    (Milestones, 0.03),
    (HuntNearby, 0.03),
    (Exhaust(Forward(HubsLast)), 0.025),
    (Exhaust(Backward(HubsFirst)), 0.025),
    (ListForAWin, 0.35),
    (Exhaust(Forward(Local)), 0.12),
    (Greedy, 0.15),
    (HuntNearby, 0.03),
    (HuntInATrap, 0.04),
    (Exhaust(Backward(HubsLast)), 0.1),
    (HuntAfar, 0.08),
    (Exhaust(Backward(HubsFirst)), 0.12),
    (Exhaust(Backward(Local)), 0.12),
    (Exhaust(List), 1.0),
];

/// A full-size game is exhausted at once or not at all, so most goes to the hunter.
const HUNTING: Schedule = &[
    (Exhaust(List), 0.012),
    (Greedy, 0.01),
    (Exhaust(Forward(Local)), 0.025),
    (Reduce(0.1), 0.04),
    (Milestones, 0.1),
    (HuntNearby, 0.12),
    (Exhaust(Forward(Local)), 0.025),
    (Exhaust(Backward(Local)), 0.025),
    (Greedy, 0.07),
    (ListForAWin, 0.1),
    (Milestones, 0.35),
    (HuntNearby, 0.12),
    (Exhaust(Forward(HubsLast)), 0.025),
    (Exhaust(Backward(HubsFirst)), 0.025),
    (Greedy, 0.15),
    (HuntAfar, 0.35),
    (HuntInATrap, 0.04),
    (HuntOn, 0.25),
    (Exhaust(Backward(HubsLast)), 0.1),
    (Exhaust(Forward(Local)), 0.12),
    (Exhaust(Backward(HubsFirst)), 0.12),
    (Exhaust(Backward(Local)), 0.12),
    (Exhaust(List), 1.0),
];

const COUNTING: Schedule<Counting> = &[
    (Counting::List, 0.01),
    (Counting::Forward(Local), 0.03),
    (Counting::Forward(HubsLast), 0.03),
    (Counting::Forward(HubsFirst), 0.03),
    (Counting::Forward(Local), 0.17),
    (Counting::Forward(HubsLast), 0.17),
    (Counting::Forward(HubsFirst), 0.17),
    (Counting::List, 1.0),
];

/// Each heuristic search has a short try before a long one.
pub(super) const ANY_PLAN: PlanSchedule = &[
    (Planning::Greedy, OfAll(0.01)),
    (Planning::Reduce, OfRest(0.05)),
    (Planning::Milestones, OfRest(0.1)),
    (Planning::Greedy, OfRest(0.1)),
    (Planning::Milestones, OfRest(0.45)),
    (Planning::Greedy, OfRest(0.6)),
    (Planning::Diagrams { is_shortest: false }, OfRest(0.5)),
    (Planning::BreadthFirst, OfRest(1.0)),
];

pub(super) const SHORTEST_PLAN: PlanSchedule = &[
    (Planning::Refute, OfAll(0.05)),
    (Planning::BreadthFirst, OfAll(0.65)),
    (Planning::Diagrams { is_shortest: true }, OfRest(1.0)),
];

pub(super) fn for_census(engine: Engine) -> Schedule<Counting> {
    match engine {
        Engine::Explicit => &[(Counting::List, 1.0)],
        Engine::Symbolic => &COUNTING[1..],
        _ => COUNTING,
    }
}

pub(super) fn for_analysis(engine: Engine, task: &Task) -> Schedule {
    match engine {
        Engine::Auto if is_a_large_game(task) => HUNTING,
        Engine::Auto => EXHAUSTING,
        Engine::Traps => &[
            (Reduce(0.0), 0.04),
            (Greedy, 0.1),
            (Milestones, 0.3),
            (HuntNearby, 0.2),
            (HuntInATrap, 0.1),
            (HuntAfar, 1.0),
        ],
        Engine::Reduced => {
            &[(Reduce(0.0), 0.2), (Exhaust(Forward(Local)), 0.5), (Exhaust(List), 1.0)]
        }
        Engine::Explicit => &[(Exhaust(List), 1.0)],
        Engine::Symbolic => &[(Exhaust(Forward(Local)), 0.5), (Exhaust(Forward(HubsLast)), 1.0)],
        Engine::Backward => &[(Exhaust(Backward(Local)), 0.5), (Exhaust(Backward(HubsFirst)), 1.0)],
    }
}

/// It has a player, or at least a place among many at which most moves are made.
fn is_a_large_game(task: &Task) -> bool {
    let is_a_map = |hub: usize| {
        let stays = |action: &&Action| action.writes().all(|(variable, _)| variable != hub);
        let local = task
            .actions()
            .iter()
            .filter(|it| it.precondition.value_of(hub as u32).is_some())
            .filter(stays);
        task.variables[hub].size() >= 12 && 2 * local.count() > task.actions().len()
    };
    task.bits() > 64.0 && (task.world.cast.has_player() || task.hub().is_some_and(is_a_map))
}
