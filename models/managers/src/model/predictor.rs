//! What a model makes of single positions.

use std::sync::Arc;

use aem_game::{Choice, Game, Position};
use aem_semantics::Side;

use super::{Branch, GuidedSearch, Model, Tree};

/// A value network's outputs, which run from -1 to 1, may differ by so much for no reason.
const NOISE: f32 = 0.05;

pub struct Predictor {
    game: Arc<Game>,
    model: Arc<Model>,
    search: GuidedSearch,
    /// How many positions may be valued for one reply.
    simulations: usize,
}

impl Predictor {
    /// The model has been through [`Model::for_game`].
    pub fn new(game: &Arc<Game>, model: Arc<Model>, simulations: usize, is_shielded: bool) -> Self {
        let search = GuidedSearch::new(game, model.about.player, is_shielded);
        Self { game: game.clone(), model, search, simulations }
    }

    fn search(&self, position: &Position, to_move: Side, budget: usize) -> Tree {
        // It has never seen more rounds left than its own horizon.
        let mut position = position.clone();
        position.rounds_left = position.rounds_left.min(self.model.about.scoring.horizon);
        let mut tree = Tree::new(position, to_move);
        self.search.search(&self.model.current, &mut tree, budget);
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

    /// The `suggested` reply, unless the best one is clearly better.
    pub fn unless_outdone(&self, position: &Position, suggested: Choice) -> Option<Choice> {
        let tree = self.search(position, Side::Manager, self.simulations);
        let best = &tree.options()[tree.best()];
        let output =
            |it: &Branch| self.search.to_output(Side::Manager, it.values[Side::Manager as usize]);
        let own = tree.options().iter().find(|option| option.choice == Some(suggested));
        own.filter(|own| output(own) >= output(best) - NOISE).unwrap_or(best).choice
    }

    /// The best of some `options`.
    pub fn best_among(&self, position: &Position, options: &[Option<Choice>]) -> Option<Choice> {
        let tree = self.search(position, Side::Manager, self.simulations);
        let allowed = tree.options().iter().filter(|it| options.contains(&it.choice));
        // An option far worse than the best has no chance at all, so only values can tell them apart.
        let value = |option: &Branch| option.values[Side::Manager as usize];
        let best = allowed.rev().max_by(|left, right| value(left).total_cmp(&value(right)));
        best.map_or(options[0], |option| option.choice)
    }
}
