//! Plays by a trained model, with a search that the model guides.

use aem_semantics::Side;
use rustc_hash::FxHashMap;

use super::{Manager, Reply};
use crate::learned::{Model, Searcher, Tree};
use crate::{Choice, Game, Position, Random};

/// A position always gets the same reply, and in a small world the same ones come up again and again.
const REMEMBERED_REPLIES: usize = 500_000;

pub struct Learned<'g> {
    game: &'g Game,
    model: &'g Model,
    searcher: Searcher<'g>,
    simulations: usize,
    replies: FxHashMap<Position, Option<Choice>>,
}

impl<'g> Learned<'g> {
    /// The model has been through [`Model::for_game`].
    pub fn new(game: &'g Game, model: &'g Model, simulations: usize) -> Self {
        let searcher = Searcher::new(game, model.about.aim);
        Self { game, model, searcher, simulations, replies: FxHashMap::default() }
    }

    fn search(&self, position: &Position, to_move: Side, budget: usize) -> Tree {
        let mut tree = Tree::new(position.clone(), to_move);
        self.searcher.search(&self.model.current, &mut [&mut tree], budget);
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

impl<'g> Manager<'g> for Learned<'g> {
    fn reply(&mut self, position: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
        let reply =
            self.replies.get(position).copied().unwrap_or_else(|| self.best_reply(position));
        if self.replies.len() < REMEMBERED_REPLIES {
            self.replies.insert(position.clone(), reply);
        }
        reply.into()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(Self::new(self.game, self.model, self.simulations))
    }
}
