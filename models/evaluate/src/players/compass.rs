//! Which way a player's aim lies, in a world of any size.

use aem_game::{Choice, Game, Position, Random};

use super::distances::Distances;
use super::follower::Follower;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    Win,
    DeadEnd,
}

/// A copy shares all that is costly to make.
#[derive(Clone)]
pub(super) enum Compass<'g> {
    Listed(Distances<'g>),
    Unlisted(Follower<'g>),
}

impl<'g> Compass<'g> {
    pub(super) fn new(game: &'g Game, aim: Aim) -> Self {
        match Distances::new(game, aim) {
            Some(distances) => Self::Listed(distances),
            None => Self::Unlisted(Follower::new(game, aim)),
        }
    }

    /// For a new game.
    pub(super) fn reset(&mut self) {
        if let Self::Unlisted(follower) = self {
            follower.reset();
        }
    }

    /// One of the `choices`, or a pass. `None` where it has lost its way.
    pub(super) fn step(
        &mut self,
        position: &Position,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Option<Choice>> {
        match self {
            Self::Listed(distances) => distances.step(position, choices, random),
            Self::Unlisted(follower) => follower.step(position, choices, random),
        }
    }

    /// Takes note of what the player tries, whether or not that was the step.
    pub(super) fn follow(&mut self, before: &Position, option: Option<Choice>) {
        if let (Self::Unlisted(follower), Some(choice)) = (self, option) {
            follower.follow(before, choice);
        }
    }
}
