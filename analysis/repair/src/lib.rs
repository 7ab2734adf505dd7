//! Small edits that mend a world, each verified by analysing the edited world.
//!
//! Proposing is guesswork, and need not be sound: `propose` makes the edits that a designer would think of,
//! and ranks them by what they take from the player. Nothing is believed until the `workshop` has written
//! one into a copy of the files, analysed those, and had `verify` compare the result with what was there.
//! A proposal that fails leaves a counterexample, from which a better guard is learned.

mod examination;
mod fault;
mod propose;
mod repair;
mod repairer;
mod sample;
mod stories;
mod verify;
mod workshop;

pub use fault::Fault;
pub use repair::{Assurance, Benefit, Repair, Toll};
pub use repairer::{MAX_ALTERNATIVES, Mended, Repairer};
