//! The best safe play, which the other managers are measured against.

use std::sync::Arc;

use aem_game::{Game, Manager, Playthrough, Random, Reason, Reply};

use crate::methods::{Policy, Values};
use crate::{Options, Prepared};

pub(crate) fn prepare(game: &Arc<Game>, _: &Options) -> Option<Prepared> {
    let values = Arc::new(Values::new(game, Policy::BestSafe)?);
    let expected_value = Some(values.of_start());
    Some(Prepared { expected_value, ..Prepared::new(move || Exact(values.clone())) })
}

#[derive(Clone)]
struct Exact(Arc<Values>);

impl Manager for Exact {
    fn reply(&mut self, playthrough: &Playthrough, _: &mut Random) -> Reply {
        Reply::of(self.0.best_reply(playthrough.position()), Reason::BestSafeValue)
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }
}
