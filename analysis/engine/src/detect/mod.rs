//! Proofs that a state is dead, in a world of any size.

mod exploration;
mod pattern;
mod region;
