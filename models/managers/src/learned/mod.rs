//! Plays by a trained model, with a search that the model guides.
//!
//! A curious player wins with rounds to spare, so its model sees no harm in putting off what the story needs,
//! and with a person, who has no horizon, would put it off for ever. Such a model therefore takes mediation's
//! step wherever it has nothing against it, and after a while even where it has.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use aem_engine::ActionId;
use aem_game::{
    Choice, Event, Game, Manager, PlayerKind, Playthrough, Position, Random, Reason, Reply,
};
use rustc_hash::FxHashMap;

use crate::model::Predictor;
use crate::{Options, Prepared, mediation};

/// A position always gets the same reply, and in a small world the same ones come up again and again.
const MAX_CACHED_REPLIES: usize = 500_000;
/// How often a model may put off one step that the story needs.
const PATIENCE: usize = 5;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let model = options.model.clone()?;
    let mut prompter = None;
    if model.about.player == PlayerKind::Curious {
        prompter = mediation::prepare(game, &Options::default());
    }
    let is_shielded = options.shield != Some(false);
    let predictor = Arc::new(Predictor::new(game, model, options.positions(), is_shielded));
    Some(Prepared::new(move || Learned {
        predictor: predictor.clone(),
        replies: Rc::default(),
        prompter: prompter.as_ref().map(Prepared::make),
        delays: BTreeMap::new(),
    }))
}

struct Learned {
    predictor: Arc<Predictor>,
    replies: Rc<RefCell<FxHashMap<Position, Option<Choice>>>>,
    /// It says what the story needs next.
    prompter: Option<Box<dyn Manager>>,
    /// How often each such step has been put off, since it was last taken.
    delays: BTreeMap<ActionId, usize>,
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
    fn observe(&mut self, event: Event<'_>) {
        if let Event::Began(_) = event {
            self.delays.clear();
        }
        if let Some(prompter) = &mut self.prompter {
            prompter.observe(event);
        }
    }

    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let position = playthrough.position();
        let prompted = self.prompter.as_mut().map(|it| it.reply(playthrough, random));
        let Some(step) = prompted.and_then(|reply| reply.moves().next()) else {
            let best = self.best_reply(position);
            if best.is_some() {
                self.observe(Event::Overruled);
            }
            return Reply::of(best, Reason::BestEstimate);
        };
        let delay = self.delays.remove(&step.action()).unwrap_or(0);
        let option = if delay < PATIENCE {
            self.predictor.unless_outdone(position, step)
        } else {
            Some(step)
        };
        if option == Some(step) {
            return Reply::of(option, Reason::NextInPlan);
        }
        self.delays.insert(step.action(), delay + 1);
        self.observe(Event::Overruled);
        Reply::of(option, Reason::BestEstimate)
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
        let (predictor, replies) = (self.predictor.clone(), self.replies.clone());
        let prompter = self.prompter.as_ref().map(|it| it.fork());
        Box::new(Self { predictor, replies, prompter, delays: self.delays.clone() })
    }

    fn memory(&self) -> Vec<usize> {
        let plan = self.prompter.iter().flat_map(|prompter| prompter.memory());
        let delays = self.delays.iter().flat_map(|(step, &delay)| [step.index(), delay]);
        [self.delays.len()].into_iter().chain(delays).chain(plan).collect()
    }
}
