//! Which methods are tried, in what order, and on how much of the budget.

use super::Engine;
use crate::symbolic::Order;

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

/// Each method with the most of the budget that it may have.
pub(super) fn schedule(engine: Engine) -> &'static [(Method, f64)] {
    use Exhaustive::{Backward, Forward, List};
    use Method::{
        Exhaust, Greedy, HuntAfar, HuntInATrap, HuntNearby, HuntOn, ListForAWin, Milestones, Reduce,
    };
    use Order::{HubsFirst, HubsLast, Local};
    match engine {
        // Which order suits a world cannot be told beforehand, and the right one is usually quick,
        // so each has a short try before a long one.
        Engine::Auto => &[
            (Exhaust(List), 0.012),
            (Greedy, 0.01),
            (Exhaust(Forward(Local)), 0.025),
            (Reduce(0.1), 0.04),
            (Milestones, 0.1),
            (HuntNearby, 0.12),
            (Exhaust(Forward(Local)), 0.025),
            (Exhaust(Backward(Local)), 0.025),
            (Greedy, 0.07),
            (Milestones, 0.2),
            (HuntNearby, 0.12),
            (ListForAWin, 0.3),
            (Greedy, 0.15),
            (Exhaust(Forward(HubsLast)), 0.025),
            (Exhaust(Backward(HubsFirst)), 0.025),
            (HuntAfar, 0.35),
            (HuntInATrap, 0.04),
            (HuntOn, 0.25),
            (Exhaust(Backward(HubsLast)), 0.1),
            (Exhaust(Forward(Local)), 0.12),
            (Exhaust(Backward(HubsFirst)), 0.12),
            (Exhaust(Backward(Local)), 0.12),
            (Exhaust(List), 1.0),
        ],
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
