//! One person's game against one manager. There is no draw: it goes on for as long as they like.

mod commands;
mod recording;
mod transcript;

use std::collections::VecDeque;
use std::sync::Arc;

use aem_engine::{ActionId, State};
use aem_game::{
    Advice, End, Event, Game, HorizonMode, Manager, Playthrough, Random, Reply, random_stream,
};
use aem_language::{Dialogue, Interpreter, Narrator};
use aem_managers::{Kind, Need, Options, Prepared};
use aem_semantics::Side;
use aem_semantics::wording::Wording;
use anyhow::{Context, ensure};
use serde::Serialize;

use self::recording::Recording;
pub use self::recording::{Rateable, Rateables};
pub(crate) use self::transcript::{Entry, Occurrence};
use self::transcript::{Length, Transcript};
pub use self::transcript::{Line, Voice};
use crate::author_view::AuthorView;
use crate::{Archive, Moment, Profile};

/// How many turns can be undone.
const MAX_UNDO: usize = 500;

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
    version: usize,
}

/// What undoing a turn goes back to.
struct Checkpoint {
    playthrough: Playthrough,
    manager: Box<dyn Manager>,
    random: Random,
    replayed: usize,
    transcript: Length,
}

/// All that starting again replaces.
struct Sitting {
    playthrough: Playthrough,
    manager: Box<dyn Manager>,
    random: Random,
    /// How many steps of the script have been taken.
    replayed: usize,
    transcript: Transcript,
    checkpoints: VecDeque<Checkpoint>,
    dialogue: Dialogue,
    /// With none, nothing is stored.
    recording: Option<Recording>,
}

impl Sitting {
    fn new(setup: &Setup, prepared: &Prepared, interpreter: &Arc<Interpreter>, seed: u64) -> Self {
        let game = &setup.game;
        let mut playthrough = Playthrough::new(game, game.start(), HorizonMode::Receding);
        let mut manager = prepared.make();
        let mut random = random_stream(seed, 0);
        let mut transcript = Transcript::new(game, interpreter, &playthrough);
        manager.observe(Event::Began(playthrough.position()));
        if setup.manager.need == Need::Roles && setup.script.is_empty() {
            // The characters take their places before the curtain rises.
            playthrough.round(game, &mut *manager, None, &mut random, |now, decision| {
                transcript.decision(now, decision);
            });
        }
        transcript.raise_curtain(&playthrough);
        Self {
            playthrough,
            manager,
            random,
            replayed: 0,
            transcript,
            checkpoints: VecDeque::new(),
            dialogue: Dialogue::default(),
            recording: None,
        }
    }
}

pub struct Session {
    pub setup: Setup,
    prepared: Prepared,
    interpreter: Arc<Interpreter>,
    /// Made when it is first asked for.
    author_view: Option<AuthorView>,
    sitting: Sitting,
    /// Grows with every change to the game.
    version: usize,
}

impl Session {
    /// The error says what the manager lacks.
    pub fn new(setup: Setup) -> anyhow::Result<Self> {
        let prepared = setup.manager.prepare(&setup.game, &setup.options)?;
        let interpreter = Arc::new(Interpreter::new(&setup.game.task, setup.wording.clone()));
        let sitting = Sitting::new(&setup, &prepared, &interpreter, setup.seed);
        Ok(Self { setup, prepared, interpreter, author_view: None, sitting, version: 0 })
    }

    /// A new game, which is stored as a playtest if there is a `profile`.
    pub fn restart(&mut self, profile: Option<Profile>, seed: Option<u64>) {
        let seed = seed.unwrap_or(self.setup.seed);
        self.sitting = Sitting::new(&self.setup, &self.prepared, &self.interpreter, seed);
        self.sitting.recording = profile.map(Recording::new);
        self.version += 1;
    }

    /// What the manager's guard goes by, where it has one.
    pub fn assurance(&self) -> Option<String> {
        self.setup.manager.assurance(&self.setup.game, &self.prepared)
    }

    pub fn narrator(&self) -> &Narrator {
        &self.interpreter.narrator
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
        !self.sitting.checkpoints.is_empty()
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
            if let Occurrence::Move(action) = entry.what {
                text += &format!("{}\n", self.setup.game.task.name_move(action));
            }
        }
        text
    }

    /// What the author sees of the game so far, and whether its values are exact.
    pub(crate) fn moments(&mut self) -> (Vec<Moment>, bool) {
        let view = self.author_view.get_or_insert_with(|| AuthorView::new(&self.setup.game));
        (view.moments(&self.sitting.transcript.entries), view.is_exact())
    }

    /// The player's half of a round. `None` is a pass.
    pub fn act(&mut self, attempt: Option<ActionId>) -> anyhow::Result<()> {
        ensure!(!self.is_over(), "The story is over. You can undo.");
        let mut choice = None;
        if let Some(action) = attempt {
            let is_denied = self.playthrough().nudges().denied.contains(&action);
            ensure!(!is_denied, "Something prevents that, at least for now.");
            choice = self.setup.game.any_choice(self.playthrough().position(), action);
            let is_own = self.setup.game.side_of(action) == Side::Player;
            ensure!(is_own && choice.is_some(), "That is not one of your moves now.");
        }
        self.save_checkpoint();
        self.advance(|game, Sitting { playthrough, manager, transcript, .. }| {
            let turn = playthrough.players_turn(game, &mut **manager, choice);
            transcript.players_turn(playthrough, turn);
        });
        Ok(())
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
        Some(PendingReply { manager, random, reply, version: self.version })
    }

    /// Makes the reply, unless the game has changed since it was worked out. Says whether it did.
    pub fn commit(&mut self, pending: PendingReply) -> bool {
        if pending.version != self.version {
            return false;
        }
        self.sitting.manager = pending.manager;
        self.sitting.random = pending.random;
        self.advance(|game, Sitting { playthrough, transcript, .. }| {
            playthrough.carry_out(game, &pending.reply, |now, it| transcript.decision(now, it));
            transcript.close_reply(playthrough, &pending.reply);
        });
        true
    }

    /// The script's next step, whoever's it is. The manager then starts afresh from there.
    pub fn step(&mut self) -> anyhow::Result<()> {
        let position = self.playthrough().position();
        let choice = self.next_step().and_then(|it| self.setup.game.any_choice(position, it));
        let choice = choice.context("There is no next step to replay from here.")?;
        self.save_checkpoint();
        self.sitting.replayed += 1;
        self.advance(|game, Sitting { playthrough, manager, transcript, .. }| {
            playthrough.impose(game, choice);
            transcript.replayed(playthrough, choice.action());
            manager.observe(Event::Began(playthrough.position()));
        });
        Ok(())
    }

    /// It takes no turn. Says whether there is a character to heed it.
    fn advise(&mut self, advice: &Advice) -> bool {
        self.save_checkpoint();
        self.advance(|_, sitting| sitting.manager.observe(Event::Advised(advice)));
        let roles = &self.setup.game.task.source.network.casting.roles;
        self.setup.manager.need == Need::Roles
            && roles.iter().any(|role| role.character == advice.character)
    }

    /// Takes back the player's last turn, and all that followed it. A playtest that was stored stays as it is.
    pub fn undo(&mut self) -> anyhow::Result<()> {
        let sitting = &mut self.sitting;
        let checkpoint = sitting.checkpoints.pop_back().context("There is nothing to undo.")?;
        sitting.playthrough = checkpoint.playthrough;
        sitting.manager = checkpoint.manager;
        sitting.random = checkpoint.random;
        sitting.replayed = checkpoint.replayed;
        sitting.transcript.rewind(checkpoint.transcript, &sitting.playthrough);
        if let Some(recording) = &mut sitting.recording {
            *recording = Recording::new(recording.profile);
        }
        self.version += 1;
        Ok(())
    }

    fn save_checkpoint(&mut self) {
        let sitting = &mut self.sitting;
        if sitting.checkpoints.len() > MAX_UNDO {
            sitting.checkpoints.pop_front();
        }
        sitting.checkpoints.push_back(Checkpoint {
            playthrough: sitting.playthrough.clone(),
            manager: sitting.manager.fork(),
            random: sitting.random.clone(),
            replayed: sitting.replayed,
            transcript: sitting.transcript.length(),
        });
    }

    /// Every step forward goes through here, so that a playtest is stored whenever its game ends.
    fn advance(&mut self, change: impl FnOnce(&Game, &mut Sitting)) {
        let before = self.outcome();
        change(&self.setup.game, &mut self.sitting);
        self.version += 1;
        if self.outcome() != before
            && self.is_playtest()
            && let Err(error) = self.store()
        {
            self.sitting.transcript.tell(Voice::Narrator, format!("{error:#}"));
        }
    }
}
