//! Always passes.

use std::sync::Arc;

use aem_game::{Game, Manager, Playthrough, Random, Reply};

use crate::methods::{Policy, Values};
use crate::{Options, Prepared};

pub(crate) fn prepare(game: &Arc<Game>, _: &Options) -> Option<Prepared> {
    let expected_value = Values::new(game, Policy::Pass).map(|values| values.of_start());
    Some(Prepared { expected_value, ..Prepared::new(|| Idle) })
}

struct Idle;

impl Manager for Idle {
    fn reply(&mut self, _: &Playthrough, _: &mut Random) -> Reply {
        Reply::default()
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(Self)
    }
}
