//! Always passes.

use super::{Manager, Reply};
use crate::{Choice, Position, Random};

pub(super) struct Idle;

impl<'g> Manager<'g> for Idle {
    fn reply(&mut self, _: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
        Reply::default()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(Self)
    }
}
