//! What stands in for a person, where many games are played.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Choice, End, Game, Playthrough, Random};

pub trait PlayerModel {
    /// Forgets any earlier game.
    fn begin(&mut self) {}

    /// One of the `choices`, from which the denied moves have been taken, or a pass.
    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice>;
}

/// A simulated player, by what it wants. Managers plan against one, and stored models name theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PlayerKind {
    #[default]
    Random,
    Cooperative,
    /// Makes progress, but tries whatever is new.
    Curious,
    Adversarial,
    /// Picks its next plot point at random, and goes straight there.
    Plot,
    /// Only watches.
    Spectator,
}

impl PlayerKind {
    pub const ALL: [Self; 6] = [
        Self::Random,
        Self::Cooperative,
        Self::Curious,
        Self::Adversarial,
        Self::Plot,
        Self::Spectator,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Cooperative => "cooperative",
            Self::Curious => "curious",
            Self::Adversarial => "adversarial",
            Self::Plot => "plot",
            Self::Spectator => "spectator",
        }
    }

    /// How often it acts at random, and not for what it wants.
    pub fn noise(self) -> f64 {
        match self {
            Self::Random => 1.0,
            Self::Cooperative => 0.2,
            Self::Curious | Self::Adversarial | Self::Plot | Self::Spectator => 0.0,
        }
    }

    /// How much it likes an end, from 0 to 1.
    pub fn payoff(self, game: &Game, end: End) -> f64 {
        match self {
            Self::Adversarial => f64::from(end == End::DeadEnd),
            _ => f64::from(game.is_win(end)),
        }
    }
}

impl FromStr for PlayerKind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|it| it.name() == name).ok_or("no player has this name")
    }
}
