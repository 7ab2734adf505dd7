//! What a user can set of a manager. Each manager reads only the settings that concern it.

use std::sync::Arc;
use std::time::Duration;

use aem_game::PlayerKind;
use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::registry;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Options {
    pub veto: Veto,
    /// For each decision, how many positions may be valued, or stories sampled.
    pub simulations: Option<usize>,
    /// For each decision.
    #[serde(skip)]
    pub time: Option<Duration>,
    /// How many plot points ahead to search.
    pub depth: Option<usize>,
    /// Whether a person is waiting for each reply, which lowers the defaults.
    pub is_awaited: bool,
    /// Whether to put the manager behind a shield, where the user has said.
    pub shield: Option<bool>,
    /// The player to expect.
    pub player: PlayerKind,
    /// It has been through [`Model::for_game`].
    #[serde(skip)]
    pub model: Option<Arc<Model>>,
}

/// Which of the moves that break a manager's plan are made to fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Veto {
    #[default]
    Never,
    /// Those that lose, by a dead-end or an ending, where there is nothing to replan.
    Fatal,
    Always,
}

/// What a manager may read of the [`Options`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Veto,
    /// The simulations, as positions.
    Positions,
    /// The simulations, as stories; the time; and the depth.
    Stories,
    Model,
}

impl Options {
    pub fn positions(&self) -> usize {
        self.simulations.unwrap_or(registry::USUAL_POSITIONS)
    }

    pub(crate) fn stories(&self) -> usize {
        match self.simulations {
            Some(count) => count,
            None if self.time.is_some() => usize::MAX,
            None if self.is_awaited => registry::STORIES_IN_PLAY,
            None => registry::USUAL_STORIES,
        }
    }
}
