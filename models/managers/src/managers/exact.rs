//! The best safe play, which the other managers are measured against.

use std::sync::Arc;

use aem_engine::Atlas;
use aem_semantics::Side;

use super::{Manager, Reply};
use crate::{Choice, Game, Position, Random, Values};

#[derive(Clone)]
pub(super) struct Exact<'g> {
    pub(super) game: &'g Game,
    pub(super) atlas: &'g Atlas,
    pub(super) values: Arc<Values>,
}

impl<'g> Manager<'g> for Exact<'g> {
    fn reply(&mut self, position: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
        let best = self.values.best(self.game, self.atlas, position.id(), position.rounds_left);
        self.game.choices(position, Side::Manager).into_iter().find(|it| it.target() == best).into()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(self.clone())
    }
}
