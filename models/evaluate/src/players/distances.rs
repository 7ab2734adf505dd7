//! The way to a player's aim, where the states are listed.

use std::borrow::Cow;

use aem_engine::{SolvedGraph, StateId};
use aem_game::{Choice, End, Game, Position, Random};
use aem_managers::methods::reachable_in_a_turn;
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::{Aim, with_a_pass};

#[derive(Clone)]
pub(super) struct Distances<'g> {
    game: &'g Game,
    aim: Aim,
    /// In moves by anyone.
    to_the_aim: Cow<'g, IdVec<StateId, Option<u32>>>,
}

/// The nearer comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remoteness {
    Arrived,
    /// Whatever the manager does.
    Forced {
        turns: u32,
        distance: u32,
    },
    Away(u32),
    OutOfReach,
    /// The game is over, and not as the player wanted.
    Missed,
}

impl<'g> Distances<'g> {
    /// `None` where the game has no solved graph.
    pub(super) fn new(game: &'g Game, aim: Aim) -> Option<Self> {
        let graph = game.solved_graph()?;
        let to_the_aim = match aim {
            Aim::Win => Cow::Borrowed(game.distances_to_win()?),
            Aim::DeadEnd => Cow::Owned(graph.distances(|id| graph.is_dead(id))),
        };
        Some(Self { game, aim, to_the_aim })
    }

    /// One of those that get nearest.
    pub(super) fn step(
        &self,
        position: &Position,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Option<Choice>> {
        let remoteness =
            |&option: &Option<Choice>| self.remoteness(&self.game.after(position, option));
        with_a_pass(choices).min_set_by_key(remoteness).choose(random).copied()
    }

    fn remoteness(&self, next: &Position) -> Remoteness {
        match (self.game.end(next), self.aim) {
            (Some(End::DeadEnd), Aim::DeadEnd) => return Remoteness::Arrived,
            (Some(end), Aim::Win) if self.game.is_win(end) => return Remoteness::Arrived,
            (Some(_), _) => return Remoteness::Missed,
            (None, _) => {}
        }
        let Some((graph, id)) = self.game.locate(next) else { return Remoteness::OutOfReach };
        let Some(distance) = self.to_the_aim[id] else { return Remoteness::OutOfReach };
        if self.aim == Aim::DeadEnd
            && let Some(turns) = turns_to_force_a_dead_end(graph, id)
        {
            return Remoteness::Forced { turns, distance };
        }
        Remoteness::Away(distance)
    }
}

/// With the manager to move.
fn turns_to_force_a_dead_end(graph: &SolvedGraph, id: StateId) -> Option<u32> {
    let mut most = 0;
    for reply in reachable_in_a_turn(graph, id, Side::Manager) {
        if !graph.is_dead(reply) {
            most = most.max(graph.turns_to_dead_end(reply)?);
        }
    }
    Some(most)
}
