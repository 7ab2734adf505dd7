//! What every experience manager can see and do.

use aem_semantics::{Atom, Name};

use crate::plot::Taste;
use crate::{Choice, Playthrough, Position, Random, Reply};

/// A way of running a story. It is made for one game, and may play it any number of times.
pub trait Manager {
    /// Keeps its memory up to date. It is free to ignore any event.
    fn observe(&mut self, _event: Event<'_>) {}

    /// Sees each move that the player tries, and makes it fail by saying no.
    fn allows(&self, _before: &Position, _attempt: Choice) -> bool {
        true
    }

    /// Its turn, in a game that has not ended.
    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply;

    /// Which of some `options` it likes best, where a shield allows only those. There is at least one.
    fn prefer(
        &mut self,
        _position: &Position,
        options: &[Option<Choice>],
        _random: &mut Random,
    ) -> Option<Choice> {
        options[0]
    }

    /// The tasks that a character has open, the outermost first, where it follows a role of its own.
    fn pursuits(&self, _character: &Name) -> Vec<Atom> {
        Vec::new()
    }

    /// A copy that goes on exactly as this one would.
    fn fork(&self) -> Box<dyn Manager>;

    /// Two managers that give the same numbers in the same position intend the same.
    fn memory(&self) -> Vec<usize> {
        Vec::new()
    }
}

/// What a manager is told of, between its replies.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A game begins, or goes on from where something other than play has put it. What came before is void.
    Began(&'a Position),
    PlayerMoves {
        before: &'a Position,
        choice: Choice,
    },
    /// The game has set some facts by itself.
    Altered {
        before: &'a Position,
        after: &'a Position,
    },
    /// Another move, or none, has been made in place of the manager's reply.
    Overruled,
    /// Earlier playtests say what this player is likely to enjoy.
    TastePredicted(&'a Taste),
    Advised(&'a Advice),
}

/// A spectator's wish for how a character should behave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub character: Name,
    pub traits: Vec<TraitAdvice>,
    /// Where it is only about its dealings with one other.
    pub toward: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraitAdvice {
    /// A tag of the story file.
    pub name: Name,
    /// Whether to have more of it, or less.
    pub is_more: bool,
}
