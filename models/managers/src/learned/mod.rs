//! Plays by a trained model, with a search that the model guides.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use aem_game::{Choice, Game, Manager, Playthrough, Position, Random, Reason, Reply};
use rustc_hash::FxHashMap;

use crate::model::Predictor;
use crate::{Options, Prepared};

/// A position always gets the same reply, and in a small world the same ones come up again and again.
const MAX_CACHED_REPLIES: usize = 500_000;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let is_shielded = options.shield != Some(false);
    let predictor =
        Arc::new(Predictor::new(game, options.model.clone()?, options.positions(), is_shielded));
    Some(Prepared::new(move || Learned { predictor: predictor.clone(), replies: Rc::default() }))
}

#[derive(Clone)]
struct Learned {
    predictor: Arc<Predictor>,
    replies: Rc<RefCell<FxHashMap<Position, Option<Choice>>>>,
}

impl Learned {
    fn best_reply(&self, position: &Position) -> Option<Choice> {
        let mut replies = self.replies.borrow_mut();
        if let Some(&known) = replies.get(position) {
            return known;
        }
        let best = self.predictor.best_reply(position);
        if replies.len() < MAX_CACHED_REPLIES {
            replies.insert(position.clone(), best);
        }
        best
    }
}

impl Manager for Learned {
    fn reply(&mut self, playthrough: &Playthrough, _: &mut Random) -> Reply {
        Reply::of(self.best_reply(playthrough.position()), Reason::BestEstimate)
    }

    fn prefer(
        &mut self,
        position: &Position,
        options: &[Option<Choice>],
        _: &mut Random,
    ) -> Option<Choice> {
        self.predictor.best_among(position, options)
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }
}
