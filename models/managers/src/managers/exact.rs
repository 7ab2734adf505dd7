//! The best safe play, which the other managers are measured against.

use std::sync::Arc;

use aem_engine::SolvedGraph;

use super::{Manager, Reply};
use crate::{Choice, Game, Position, Random, Values};

#[derive(Clone)]
pub(super) struct Exact<'g> {
    pub(super) game: &'g Game,
    pub(super) graph: &'g SolvedGraph,
    pub(super) values: Arc<Values>,
}

impl<'g> Manager<'g> for Exact<'g> {
    fn reply(&mut self, position: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
        self.values.best_reply(self.game, self.graph, position).into()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(self.clone())
    }
}
