//! The symbolic engine: sets of states as binary decision diagrams.

mod classifier;
mod counters;
mod encoding;
mod forest;
mod game;
mod order;
mod paths;
mod solution;
mod space;
mod transitions;

pub(crate) use self::order::Order;
pub(crate) use self::solution::Symbolic;
pub(crate) use self::space::{Scope, Space, with_space};
