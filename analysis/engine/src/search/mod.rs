//! Heuristic search, for plans and witnesses in worlds that nothing exhausts.

mod graph;
mod greedy;
mod relaxation;

pub use self::greedy::Search;
pub use self::relaxation::Relaxation;
