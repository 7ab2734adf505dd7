//! Plays by a trained model, with a search that the model guides.

use std::sync::Arc;

use aem_game::{Choice, Game, Manager, Playthrough, Position, Random, Reason, Reply};
use rustc_hash::FxHashMap;

use crate::model::Predictor;
use crate::{Options, Prepared};

/// A position always gets the same reply, and in a small world the same ones come up again and again.
const MAX_CACHED_REPLIES: usize = 500_000;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let predictor = Arc::new(Predictor::new(game, options.model.clone()?, options.positions()));
    Some(Prepared::new(move || Learned::new(predictor.clone())))
}

struct Learned {
    predictor: Arc<Predictor>,
    replies: FxHashMap<Position, Option<Choice>>,
}

impl Learned {
    fn new(predictor: Arc<Predictor>) -> Self {
        Self { predictor, replies: FxHashMap::default() }
    }

    fn best_reply(&mut self, position: &Position) -> Option<Choice> {
        if let Some(&known) = self.replies.get(position) {
            return known;
        }
        let best = self.predictor.best_reply(position);
        if self.replies.len() < MAX_CACHED_REPLIES {
            self.replies.insert(position.clone(), best);
        }
        best
    }
}

impl Manager for Learned {
    fn reply(&mut self, playthrough: &Playthrough, _: &mut Random) -> Reply {
        Reply::of(self.best_reply(playthrough.position()), Reason::BestEstimate)
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(Self::new(self.predictor.clone()))
    }
}
