//! The explicit engine: every reachable state, listed.

mod classifier;
mod columns;
mod game;
mod graph;
mod liveness;
mod solution;
mod solved_graph;
mod table;

pub(crate) use self::graph::Graph;
pub(crate) use self::liveness::live_states;
pub(crate) use self::solution::Explicit;
pub use self::solved_graph::{Edge, SolvedGraph};
pub use self::table::StateId;
pub(crate) use self::table::StateTable;
