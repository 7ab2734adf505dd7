//! A person's games against one manager. There is no draw: each goes on for as long as they like.

mod alteration;
mod commands;
mod foresight;
mod journal;
mod recording;
mod saving;
mod sitting;
mod transcript;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use aem_engine::{ActionId, State};
use aem_game::{Choice, End, Event, Game, Manager, Playthrough, Random, Reply};
use aem_language::{Interpreter, Narrator};
use aem_managers::methods::Planner;
use aem_managers::{Kind, Options, Prepared};
use aem_semantics::Side;
use aem_semantics::wording::Wording;
use anyhow::{Context, ensure};
use serde::Serialize;

pub use self::alteration::Alteration;
pub(crate) use self::alteration::read_atom;
pub use self::foresight::Answer;
pub use self::journal::Journal;
pub use self::recording::{Rateable, Rateables};
pub use self::saving::SavedGame;
use self::sitting::Sitting;
pub(crate) use self::transcript::{Entry, Occurrence};
pub use self::transcript::{Line, Voice};
use crate::author_view::AuthorView;
use crate::{Archive, Moment, Profile};

/// How many games are kept beside the present one. A playtest can still be resumed from its file.
const MAX_SHELVED: usize = 16;

/// All that stays the same from one game of a session to the next.
pub struct Setup {
    pub game: Arc<Game>,
    pub wording: Wording,
    pub manager: Kind,
    pub options: Options,
    pub archive: Archive,
    /// The plan that `next` steps through.
    pub script: Vec<ActionId>,
    pub world_name: String,
    /// What the playthrough begins with, as a plan file.
    pub plan_header: String,
    /// For a game that is started with none.
    pub seed: u64,
    /// Whether the manager acts when its host says, and not after each typed move.
    pub is_real_time: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Outcome {
    Playing,
    Won,
    Lost,
    /// The player may still look around.
    DeadEnd,
}

impl From<Outcome> for &str {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Playing => "playing",
            Outcome::Won => "won",
            Outcome::Lost => "lost",
            Outcome::DeadEnd => "dead-end",
        }
    }
}

/// A reply that has been worked out and not yet made, so that in real time a move can come between.
pub struct PendingReply {
    manager: Box<dyn Manager>,
    random: Random,
    reply: Reply,
    version: (String, usize),
}

pub struct Session {
    pub setup: Setup,
    prepared: Prepared,
    interpreter: Arc<Interpreter>,
    /// Made when it is first asked for.
    author_view: Option<AuthorView>,
    /// The same. It looks for a win where none was proved.
    planner: Option<Planner>,
    sitting: Sitting,
    /// The other games, which other tabs may be playing. The latest to be used is last.
    shelf: VecDeque<Sitting>,
    games_begun: usize,
    /// When the games' clocks were last moved on. Only playtests that are stored need them.
    last_tick: Option<Instant>,
}

impl Session {
    /// The error says what the manager lacks.
    pub fn new(setup: Setup) -> anyhow::Result<Self> {
        let prepared = setup.manager.prepare(&setup.game, &setup.options)?;
        let interpreter = Arc::new(Interpreter::new(&setup.game.task, setup.wording.clone()));
        let sitting = Sitting::new("0".to_owned(), &setup, &prepared, &interpreter, setup.seed);
        Ok(Self {
            last_tick: setup.archive.has_folder().then(Instant::now),
            setup,
            prepared,
            interpreter,
            author_view: None,
            planner: None,
            sitting,
            shelf: VecDeque::new(),
            games_begun: 0,
        })
    }

    /// A new game, which is stored as a playtest if there is a `profile`.
    pub fn restart(&mut self, profile: Option<Profile>, seed: Option<u64>) {
        self.games_begun += 1;
        self.begin(self.games_begun.to_string(), seed.unwrap_or(self.setup.seed));
        if let Some(profile) = profile {
            self.record(profile);
        }
    }

    fn begin(&mut self, id: String, seed: u64) {
        self.take_up(Sitting::new(id, &self.setup, &self.prepared, &self.interpreter, seed));
    }

    fn take_up(&mut self, sitting: Sitting) {
        self.tick();
        self.shelf.push_back(std::mem::replace(&mut self.sitting, sitting));
        if self.shelf.len() > MAX_SHELVED {
            self.shelf.pop_front();
        }
    }

    /// Makes that game the present one: from the shelf, or else from its playtest.
    pub fn turn_to(&mut self, id: &str) -> anyhow::Result<()> {
        let place = self.shelf.iter().position(|it| it.id == id);
        match place.and_then(|it| self.shelf.remove(it)) {
            Some(sitting) => self.take_up(sitting),
            None if self.id() == id => {}
            None => self.resume(id)?,
        }
        Ok(())
    }

    /// Time passes in every game that is open, whichever is the present one.
    fn tick(&mut self) {
        let Some(last_tick) = &mut self.last_tick else { return };
        let seconds = std::mem::replace(last_tick, Instant::now()).elapsed().as_secs_f64();
        for sitting in self.shelf.iter_mut().chain([&mut self.sitting]) {
            sitting.transcript.clock += seconds;
        }
    }

    pub fn id(&self) -> &str {
        &self.sitting.id
    }

    /// Grows with every change to the game or its log.
    pub fn version(&self) -> usize {
        self.sitting.journal.steps.len()
    }

    /// Grows with each turn of the player's, and each undo.
    pub fn turn(&self) -> usize {
        self.sitting.turn
    }

    /// It is the first line of every game.
    pub fn aim(&self) -> &str {
        self.log().first().map_or("", |line| &line.text)
    }

    pub fn is_paused(&self) -> bool {
        self.sitting.is_paused
    }

    pub fn pause(&mut self, is_paused: bool) {
        self.sitting.is_paused = is_paused;
    }

    /// What the last answer offered to do. Of a journey, it is the last step.
    pub fn offers(&self) -> Vec<String> {
        let offers = self.sitting.dialogue.offers().iter();
        self.narrator().commands(&offers.filter_map(|it| it.last().copied()).collect::<Vec<_>>())
    }

    /// What the manager's guard goes by, where it has one.
    pub fn assurance(&self) -> Option<String> {
        self.setup.manager.assurance(&self.setup.game, &self.prepared)
    }

    pub fn narrator(&self) -> Narrator {
        self.interpreter.narrator.with(self.playthrough().overflow())
    }

    pub fn playthrough(&self) -> &Playthrough {
        &self.sitting.playthrough
    }

    pub fn state(&self) -> &State {
        &self.playthrough().position().state
    }

    pub fn log(&self) -> &[Line] {
        &self.sitting.transcript.lines
    }

    pub fn outcome(&self) -> Outcome {
        match self.playthrough().end() {
            None => Outcome::Playing,
            Some(End::DeadEnd) => Outcome::DeadEnd,
            Some(end) if self.setup.game.is_win(end) => Outcome::Won,
            Some(_) => Outcome::Lost,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.outcome(), Outcome::Won | Outcome::Lost)
    }

    pub fn can_undo(&self) -> bool {
        self.sitting.can_undo()
    }

    /// The player's, the hinted ones first.
    pub fn moves(&self) -> Vec<ActionId> {
        if self.is_over() {
            return Vec::new();
        }
        let game = &self.setup.game;
        let nudges = self.playthrough().nudges();
        let mut moves = Vec::new();
        for (action, _) in game.task.moves(self.state()) {
            if game.side_of(action) == Side::Player && !nudges.denied.contains(&action) {
                moves.push(action);
            }
        }
        moves.sort_by_key(|&action| nudges.strength_of(action) <= 1.0);
        moves
    }

    /// The script's next step, if it can be taken.
    pub fn next_step(&self) -> Option<ActionId> {
        let step = *self.setup.script.get(self.sitting.replayed)?;
        (!self.is_over() && self.setup.game.task.is_applicable(self.state(), step)).then_some(step)
    }

    /// The moves so far, as a plan file.
    pub fn plan(&self) -> String {
        let mut text = self.setup.plan_header.clone();
        for entry in &self.sitting.transcript.entries {
            match entry.what {
                Occurrence::Move(action) => {
                    text += &format!("{}\n", self.setup.game.task.name_move(action))
                }
                Occurrence::Alteration => text += "; The game set some facts here.\n",
                Occurrence::Intervention(_) => {}
            }
        }
        text
    }

    /// What the author sees of the game so far, and whether its values are exact.
    pub(crate) fn moments(&mut self) -> (Vec<Moment>, bool) {
        let view = self.author_view.get_or_insert_with(|| AuthorView::new(&self.setup.game));
        let entries = &self.sitting.transcript.entries;
        (view.moments(entries), view.is_exact(entries))
    }

    /// The player's half of a round. `None` is a pass.
    pub fn act(&mut self, attempt: Option<ActionId>) -> anyhow::Result<()> {
        let choice = self.permit(attempt)?;
        self.change(|this| {
            this.sitting.begin_turn();
            this.sitting.act(choice);
        });
        Ok(())
    }

    fn permit(&self, attempt: Option<ActionId>) -> anyhow::Result<Option<Choice>> {
        ensure!(!self.is_over(), "The story is over. You can undo.");
        let Some(action) = attempt else { return Ok(None) };
        let game = &self.setup.game;
        ensure!(game.side_of(action) == Side::Player, "That is not one of your moves.");
        ensure!(
            game.task.is_applicable(self.state(), action),
            self.narrator().hindrance(action, self.state())
        );
        let is_denied = self.playthrough().nudges().denied.contains(&action);
        ensure!(!is_denied, "Something prevents that, at least for now.");
        let choice = game.any_choice(self.playthrough().position(), action);
        choice.map(Some).context("That is not one of your moves now.")
    }

    /// The manager's half of a round.
    pub fn reply(&mut self) {
        if let Some(pending) = self.think() {
            self.commit(pending);
        }
    }

    /// Works out the manager's reply, and changes nothing yet. `None` where the story needs none.
    pub fn think(&self) -> Option<PendingReply> {
        if self.outcome() != Outcome::Playing {
            return None;
        }
        let mut manager = self.sitting.manager.fork();
        if let Some(taste) = self.predict_taste() {
            manager.observe(Event::TastePredicted(&taste));
        }
        let mut random = self.sitting.random.clone();
        let reply = manager.reply(&self.sitting.playthrough, &mut random);
        Some(PendingReply {
            manager,
            random,
            reply,
            version: (self.id().to_owned(), self.version()),
        })
    }

    /// Makes the reply, unless the game has changed since it was worked out. Says whether it did.
    pub fn commit(&mut self, pending: PendingReply) -> bool {
        let PendingReply { manager, random, reply, version } = pending;
        let is_current = version == (self.id().to_owned(), self.version());
        if is_current {
            self.change(|this| this.sitting.carry_out(manager, random, &reply));
        }
        is_current
    }

    /// The script's next step, whoever's it is.
    pub fn step(&mut self) -> anyhow::Result<()> {
        let position = self.playthrough().position();
        let choice = self.next_step().and_then(|it| self.setup.game.any_choice(position, it));
        let choice = choice.context("There is no next step to replay from here.")?;
        self.change(|this| {
            this.sitting.begin_turn();
            this.sitting.impose(choice);
        });
        Ok(())
    }

    /// Takes back the player's last turn, and all that followed it.
    pub fn undo(&mut self) -> anyhow::Result<()> {
        self.change(|this| this.sitting.undo())
    }

    /// Every change goes through here, so that a playtest is stored after each that a player could see.
    fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.tick();
        let progress =
            |this: &Self| (this.log().len(), this.turn(), this.sitting.transcript.entries.len());
        let seen = progress(self);
        let result = change(self);
        if progress(self) != seen {
            self.keep();
        }
        result
    }
}
