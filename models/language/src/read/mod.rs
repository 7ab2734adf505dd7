//! What a typed line means.
//!
//! A move is made only when the `grammar` accounts for every word of the line. Anything less goes to
//! `guess`, and what that finds is only offered: it is made when the next line says yes.

mod advice;
mod clauses;
mod commands;
mod grammar;
mod guess;
mod lexicon;
mod misses;
mod reading;
mod remarks;
mod route;

use std::collections::BTreeSet;
use std::sync::Arc;

use aem_engine::task::Overflow;
use aem_engine::{ActionId, Task};
use aem_game::Advice;
use aem_semantics::Name;
use aem_semantics::wording::Wording;

use self::lexicon::Lexicon;
use self::reading::Reading;
use crate::english::Aside;
use crate::{Geography, Narrator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeechAct {
    Command,
    Question,
    Greeting,
    Opinion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// To be made one after another.
    Moves(Vec<ActionId>),
    Aside(Aside),
    Advice(Advice),
    /// Why is this character, or the one who last acted, doing that?
    Why(Option<Name>),
    /// It makes no move, and gets this answer. That may end in an offer, which the [`Dialogue`] keeps.
    Remark(SpeechAct, String),
}

/// What a line may lean on, from those before it.
#[derive(Clone, Debug, Default)]
pub struct Dialogue {
    /// What the last answer offered. Each is one move, or a journey.
    offers: Vec<Vec<ActionId>>,
    /// What "it" is.
    subject: Option<Name>,
    visited: BTreeSet<Name>,
    here: Option<Name>,
    came_from: Option<Name>,
}

impl Dialogue {
    pub fn offers(&self) -> &[Vec<ActionId>] {
        &self.offers
    }

    /// For after each of the player's turns, and each undo. An offer lapses then.
    pub fn arrive(&mut self, place: Option<Name>) {
        self.offers.clear();
        self.visited.extend(place.clone());
        if place != self.here {
            self.came_from = std::mem::replace(&mut self.here, place);
        }
    }
}

pub struct Interpreter {
    pub narrator: Narrator,
    lexicon: Arc<Lexicon>,
}

impl Interpreter {
    pub fn new(task: &Arc<Task>, wording: Wording) -> Self {
        let narrator = Narrator::new(Geography::new(task), wording);
        Self { lexicon: Lexicon::new(&narrator).into(), narrator }
    }

    /// The same, for a state that has stand-ins for these numbers.
    #[must_use]
    pub fn with(&self, overflow: &Overflow) -> Self {
        Self { narrator: self.narrator.with(overflow), lexicon: self.lexicon.clone() }
    }

    pub fn understand(&self, line: &str, state: &[u64], dialogue: &mut Dialogue) -> Meaning {
        Reading::new(self, state, dialogue).understand(line)
    }
}
