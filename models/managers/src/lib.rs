//! The experience managers: one folder for each family, and the [`registry`] that knows their names.
//!
//! No manager can be built except through the registry. What several of them use, and what hovers use
//! too, belongs to none: the [`methods`] that solve a game, and the trained [`model`].

mod cast;
mod drama;
mod exact;
mod idle;
mod learned;
mod mcts;
mod mediation;
pub mod methods;
pub mod model;
mod options;
pub mod registry;
mod safe;

use aem_game::Manager;

pub use self::options::{Options, Setting, Veto};
pub use self::registry::{Kind, Need};

/// A kind of manager, made ready for one game.
pub struct Prepared {
    make: Box<dyn Fn() -> Box<dyn Manager> + Send + Sync>,
    /// Its value against the random player, where that can be computed.
    pub expected_value: Option<f64>,
    pub has_a_shield: bool,
}

impl Prepared {
    fn new<M: Manager + 'static>(make: impl Fn() -> M + Send + Sync + 'static) -> Self {
        Self { make: Box::new(move || Box::new(make())), expected_value: None, has_a_shield: false }
    }

    /// Each thread makes its own.
    pub fn make(&self) -> Box<dyn Manager> {
        (self.make)()
    }
}
