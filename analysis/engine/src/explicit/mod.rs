//! The explicit engine: every reachable state, listed.

mod atlas;
mod columns;
mod game;
mod graph;
mod liveness;
mod solution;
mod table;

pub use self::atlas::{Atlas, Edge};
pub(crate) use self::graph::Graph;
pub(crate) use self::liveness::live_states;
pub(crate) use self::solution::Explicit;
pub(crate) use self::table::StateTable;
