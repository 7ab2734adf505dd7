//! What stories need beyond classical PDDL, rewritten into what the engine knows.
//!
//! The linker replaces `expression` parameters by objects, turns trajectory constraints into
//! triggers, and puts the triggers in order. That leaves a world in which intentions are mere facts.
//! [`motives::compile`] then makes the characters act on them.

mod attitude;
mod constraints;
pub(crate) mod expressions;
pub mod motives;
pub(crate) mod triggers;

pub use self::attitude::{Attitude, Literal, Shape, Verb};

pub use self::constraints::{Constraint, Memory, Timing};
