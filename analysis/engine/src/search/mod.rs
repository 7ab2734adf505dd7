//! Heuristic search, for plans and witnesses in worlds that nothing exhausts.

mod greedy;
mod relaxation;

pub(crate) use self::greedy::Search;
pub(crate) use self::relaxation::Relaxation;
