//! Ways to solve a game that belong to no one manager.

mod guard;
mod plan;
mod planner;
mod tree_search;
mod values;

pub use self::guard::{Alternatives, Guard};
pub use self::plan::{MoveClass, Plan};
pub use self::planner::Planner;
pub use self::tree_search::{SampledOption, TreeSearch};
pub use self::values::{Policy, Values, reachable_in_a_turn};
