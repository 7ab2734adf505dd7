//! The explicit engine: every reachable state, listed.

pub(crate) mod classifier;
mod columns;
mod game;
mod graph;
mod liveness;
mod solved_graph;
mod solved_space;
mod table;

pub(crate) use self::graph::Graph;
pub(crate) use self::liveness::live_states;
pub use self::solved_graph::{Edge, SolvedGraph};
pub(crate) use self::solved_space::Explicit;
pub use self::table::StateId;
pub(crate) use self::table::StateTable;
