//! Ways to solve a game that belong to no one manager.

mod detour;
mod guard;
mod plan;
mod planner;
mod tree_search;
mod values;

pub(crate) use self::detour::detour;
pub(crate) use self::guard::Guard;
pub use self::plan::{MoveClass, Plan};
pub use self::planner::Planner;
pub use self::tree_search::{SampledOption, TreeSearch};
pub use self::values::{Policy, TurnValues, Values, reachable_in_a_turn};
