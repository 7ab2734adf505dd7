//! Where a game stands, and the moves that lead on from there.

use aem_engine::{ActionId, Edge, State, StateId};

use crate::End;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub state: State,
    /// The current round included.
    pub rounds_left: usize,
    /// Where the game has a solved graph, and the state is in it.
    pub(crate) id: Option<StateId>,
    /// False once facts have been set that play is not known to bring about, or a number has had a stand-in.
    pub(crate) is_reachable: bool,
}

impl Position {
    /// Whether what was proved of the world holds here.
    pub fn is_within_proofs(&self) -> bool {
        self.is_reachable || self.id.is_some()
    }

    pub(crate) fn leave_proofs(&mut self) {
        (self.id, self.is_reachable) = (None, false);
    }

    #[inline]
    pub(crate) fn draw(&self) -> Option<End> {
        (self.rounds_left == 0).then_some(End::Draw)
    }
}

/// A move that is open in some position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) action: ActionId,
    /// Where it is an edge of the game's solved graph.
    pub(crate) target: Option<StateId>,
}

impl Choice {
    pub fn action(self) -> ActionId {
        self.action
    }
}

impl From<Edge> for Choice {
    fn from(edge: Edge) -> Self {
        Self { action: edge.action, target: Some(edge.to) }
    }
}
