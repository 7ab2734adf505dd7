//! What is kept of a solved graph: its states and their labels, without the edges.

use aem_semantics::Side;
use aem_semantics::ids::IdSet;
use serde::{Deserialize, Serialize};

use super::game::{Game, position};
use super::{StateId, StateTable};
use crate::report::Classifier;

#[derive(Deserialize, Serialize)]
pub(crate) struct LabelledStates {
    pub(super) table: StateTable,
    pub(super) dead_ends: IdSet<StateId>,
    pub(super) game: Option<Game>,
}

impl Classifier for LabelledStates {
    fn is_dead_end(&self, state: &[u64]) -> Option<bool> {
        Some(self.dead_ends.contains(self.table.find(state)?))
    }

    fn is_safe(&self, state: &[u64], to_move: Side) -> Option<bool> {
        Some(!self.game.as_ref()?.unsafe_positions[position(self.table.find(state)?, to_move)])
    }

    fn turns_to_dead_end(&self, state: &[u64]) -> Option<u32> {
        self.game.as_ref()?.turns_to_dead_end(self.table.find(state)?)
    }
}
