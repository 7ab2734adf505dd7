//! The symbolic engine: sets of states as binary decision diagrams.

mod bdd;
pub(crate) mod classifier;
mod counters;
mod encoding;
mod game;
mod order;
mod paths;
mod solved_space;
mod space;
mod transitions;

pub(crate) use self::order::Order;
pub(crate) use self::solved_space::Symbolic;
pub(crate) use self::space::{Scope, Space, with_space};
