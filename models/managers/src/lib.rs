//! Every way of running a story is a [`Manager`] facing a [`PlayerModel`] in one [`Game`].

pub mod advice;
pub mod arena;
pub mod arguments;
pub mod audit;
pub mod breadth;
pub mod cast;
pub mod drama;
mod game;
pub mod learned;
pub mod managers;
pub mod outline;
mod plans;
pub mod players;
pub mod statistics;
mod values;

pub use game::{Choice, End, Game, Position, Rules};
pub use managers::{Manager, Nudge, Reply};
pub use plans::Class;
pub use players::PlayerModel;
pub use values::{Policy, Values};

/// The same numbers from the same seed, on every machine.
pub type Random = rand_pcg::Pcg32;

/// The stream with this number, of those that a seed gives.
pub fn seeded((seed, number): (u64, usize)) -> Random {
    use rand::{RngCore, SeedableRng};
    Random::seed_from_u64(Random::seed_from_u64(seed).next_u64().wrapping_add(number as u64))
}
