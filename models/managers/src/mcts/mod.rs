//! Plays by a Monte Carlo tree search from each position, with nothing learned beforehand.

use std::sync::Arc;

use aem_game::{Game, Manager, PlayerKind, Playthrough, Random, Reason, Reply};
use aem_semantics::Side;

use crate::methods::TreeSearch;
use crate::{Options, Prepared};

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let mcts =
        Mcts { game: game.clone(), player: options.player, simulations: options.positions() };
    Some(Prepared::new(move || mcts.clone()))
}

#[derive(Clone)]
struct Mcts {
    game: Arc<Game>,
    player: PlayerKind,
    simulations: usize,
}

impl Manager for Mcts {
    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let position = playthrough.position();
        if self.game.choices(position, Side::Manager).is_empty() {
            return Reply::default();
        }
        let mut search = TreeSearch::new(&self.game, self.player, self.simulations);
        Reply::of(search.best_reply(position, random).choice, Reason::BestEstimate)
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }
}
