//! A story world as a game between a player and an experience manager.
//!
//! A [`Game`] says which moves are open in a [`Position`], and how a story ends. A [`Playthrough`]
//! is one game under way, and is the only place where a round is played. In it a [`PlayerModel`], or
//! a person, faces a [`Manager`].
//!
//! A seed gives the same game on every platform. So logarithms and the like come from `libm`, here and in
//! the managers: those of the system differ in their last bit.

pub mod arguments;
mod game;
mod lore;
mod manager;
mod matcher;
mod player;
mod playthrough;
pub mod plot;
mod position;
mod reply;
mod scoring;

use rand::{RngCore, SeedableRng};

pub use self::game::Game;
pub use self::lore::{Entrance, Lore, Pitfall};
pub use self::manager::{Advice, Event, Manager, TraitAdvice};
pub use self::player::{PlayerKind, PlayerModel};
pub use self::playthrough::{Hint, HorizonMode, Nudges, PlayerTurn, Playthrough};
pub use self::position::{Choice, Position};
pub use self::reply::{Decision, Incident, Reason, Reply, ReplyEvent, RoleId};
pub use self::scoring::{End, Rewards, Scoring, Terms};

/// The same numbers from the same seed, on every machine.
pub type Random = rand_pcg::Pcg32;

/// One of the independent streams that a seed gives.
pub fn random_stream(seed: u64, number: usize) -> Random {
    let base = Random::seed_from_u64(seed).next_u64();
    Random::seed_from_u64(base.wrapping_add(number as u64))
}
