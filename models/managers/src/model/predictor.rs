//! What a model makes of single positions.

use std::sync::Arc;

use aem_game::{Choice, Game, Position};
use aem_semantics::Side;

use super::{GuidedSearch, Model, Tree};

pub struct Predictor {
    game: Arc<Game>,
    model: Arc<Model>,
    search: GuidedSearch,
    /// How many positions may be valued for one reply.
    simulations: usize,
}

impl Predictor {
    /// The model has been through [`Model::for_game`].
    pub fn new(game: &Arc<Game>, model: Arc<Model>, simulations: usize) -> Self {
        let search = GuidedSearch::new(game, model.about.player);
        Self { game: game.clone(), model, search, simulations }
    }

    fn search(&self, position: &Position, to_move: Side, budget: usize) -> Tree {
        let mut tree = Tree::new(position.clone(), to_move);
        self.search.search(&self.model.current, &mut [&mut tree], budget);
        tree
    }

    /// The expected reward by the value network, looking one turn ahead.
    pub fn value(&self, position: &Position, to_move: Side) -> f64 {
        match self.game.end(position) {
            Some(end) => self.game.reward(end),
            None => self.search(position, to_move, 1).root().values[Side::Manager as usize].into(),
        }
    }

    /// `None` is a pass.
    pub fn best_reply(&self, position: &Position) -> Option<Choice> {
        let tree = self.search(position, Side::Manager, self.simulations);
        tree.options()[tree.best()].choice
    }
}
