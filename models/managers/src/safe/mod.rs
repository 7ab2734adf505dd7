//! A shield, which lets another manager reply as it likes until that would endanger the player.
//!
//! `safe` is mediation behind one: it helps the story along, and guards it first.

use std::sync::Arc;

use aem_game::{Choice, Event, Game, Manager, Playthrough, Position, Random, Reason, Reply};

use crate::methods::Guard;
use crate::{Options, Prepared, Veto, mediation};

/// Where no proof stands behind a shield, it holds back the manager's moves for at most so many rounds running.
/// The story may need them, and to keep it from ever ending is no way to guard it.
const PATIENCE: usize = 5;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let helper = mediation::prepare(game, &Options { veto: Veto::Never, ..options.clone() })?;
    Some(behind(Guard::holding_out(game), game, helper))
}

pub(crate) fn shield(game: &Arc<Game>, inner: Prepared) -> Prepared {
    behind(Guard::as_a_shield(game), game, inner)
}

fn behind(guard: Guard, game: &Arc<Game>, inner: Prepared) -> Prepared {
    let (game, own) = (game.clone(), guard.clone());
    let make =
        move || Shield { game: game.clone(), guard: own.clone(), inner: inner.make(), withheld: 0 };
    Prepared { guard: Some(guard), ..Prepared::new(make) }
}

struct Shield {
    game: Arc<Game>,
    guard: Guard,
    inner: Box<dyn Manager>,
    /// The moves that it has held back since it last let one through.
    withheld: usize,
}

impl Manager for Shield {
    fn observe(&mut self, event: Event<'_>) {
        if let Event::Began(_) = event {
            self.withheld = 0;
        }
        self.inner.observe(event);
    }

    fn allows(&self, before: &Position, attempt: Choice) -> bool {
        self.inner.allows(before, attempt)
    }

    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let position = playthrough.position();
        // A copy replies, so that the manager does not remember a reply that was never made.
        let mut copy = self.inner.fork();
        let reply = copy.reply(playthrough, random);
        let mut proposed = position.clone();
        for choice in reply.moves() {
            if self.game.end(&proposed).is_none() {
                self.game.advance(&mut proposed, choice);
            }
        }
        let has_moves = reply.moves().next().is_some();
        let is_overdue = has_moves && self.withheld >= PATIENCE;
        let better = self.guard.better_than(position, &proposed);
        let Some(better) = better.filter(|it| !(it.are_a_respite && is_overdue)) else {
            if has_moves {
                self.withheld = 0;
            }
            self.inner = copy;
            return reply;
        };
        self.withheld += usize::from(has_moves);
        let option = self.inner.prefer(position, &better.options, random);
        if option.is_some() {
            self.inner.observe(Event::Overruled);
        }
        Reply::of(option, Reason::Guarding)
    }

    fn fork(&self) -> Box<dyn Manager> {
        let (game, guard) = (self.game.clone(), self.guard.clone());
        Box::new(Self { game, guard, inner: self.inner.fork(), withheld: self.withheld })
    }

    fn memory(&self) -> Vec<usize> {
        [vec![self.withheld], self.inner.memory()].concat()
    }
}
