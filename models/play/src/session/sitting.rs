//! One game, from its start through all its turns and undos. Each change to it goes into its journal.

use std::collections::VecDeque;
use std::sync::Arc;

use aem_engine::task::Overflow;
use aem_game::{
    Advice, Choice, Event, Game, HorizonMode, Manager, Playthrough, Position, Random, Reason,
    Reply, random_stream,
};
use aem_language::{Dialogue, Interpreter};
use aem_managers::{Need, Prepared};
use anyhow::Context;

use super::journal::{self, Journal, Step};
use super::recording::Recording;
use super::transcript::{Length, Occurrence, Transcript};
use super::{Alteration, Setup, Voice};

/// How many turns can be undone.
const MAX_UNDO: usize = 500;
/// Of a longer typed line, the journal keeps only the start.
const MAX_KEPT_LETTERS: usize = 1_000;

/// What undoing a turn goes back to.
struct Checkpoint {
    playthrough: Playthrough,
    manager: Box<dyn Manager>,
    random: Random,
    replayed: usize,
    transcript: Length,
}

pub(super) struct Sitting {
    /// For a playtest, the name of its file.
    pub(super) id: String,
    game: Arc<Game>,
    interpreter: Arc<Interpreter>,
    pub(super) playthrough: Playthrough,
    pub(super) manager: Box<dyn Manager>,
    pub(super) random: Random,
    /// How many steps of the script have been taken.
    pub(super) replayed: usize,
    pub(super) transcript: Transcript,
    pub(super) journal: Journal,
    pub(super) dialogue: Dialogue,
    checkpoints: VecDeque<Checkpoint>,
    /// How many turns have been taken or undone.
    pub(super) turn: usize,
    pub(super) is_paused: bool,
    /// With none, nothing is stored.
    pub(super) recording: Option<Recording>,
}

impl Sitting {
    pub(super) fn new(
        id: String,
        setup: &Setup,
        prepared: &Prepared,
        interpreter: &Arc<Interpreter>,
        seed: u64,
    ) -> Self {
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
        let mut this = Self {
            id,
            game: game.clone(),
            interpreter: interpreter.clone(),
            playthrough,
            manager,
            random,
            replayed: 0,
            transcript,
            journal: Journal { seed, steps: Vec::new() },
            dialogue: Dialogue::default(),
            checkpoints: VecDeque::new(),
            turn: 0,
            is_paused: false,
            recording: None,
        };
        this.arrive();
        this
    }

    pub(super) fn can_undo(&self) -> bool {
        !self.checkpoints.is_empty()
    }

    fn seconds(&self) -> u32 {
        self.transcript.clock.round() as u32
    }

    fn arrive(&mut self) {
        let geography = &self.interpreter.narrator.geography;
        self.dialogue.arrive(geography.whereabouts(&self.playthrough.position().state).here);
    }

    pub(super) fn begin_turn(&mut self) {
        if self.checkpoints.len() > MAX_UNDO {
            self.checkpoints.pop_front();
        }
        self.checkpoints.push_back(Checkpoint {
            playthrough: self.playthrough.clone(),
            manager: self.manager.fork(),
            random: self.random.clone(),
            replayed: self.replayed,
            transcript: self.transcript.begin_turn(),
        });
        self.turn += 1;
        self.journal.steps.push(Step::Turn);
    }

    /// What was typed, or the narrator's answer to it.
    pub(super) fn tell(&mut self, voice: Voice, text: &str) {
        self.transcript.tell(voice, text);
        self.journal.steps.push(match voice {
            Voice::Typed => Step::Typed(text.chars().take(MAX_KEPT_LETTERS).collect()),
            _ => Step::Answer(text.to_owned()),
        });
    }

    /// The player's half of a round. `None` is a pass.
    pub(super) fn act(&mut self, choice: Option<Choice>) {
        let turn = self.playthrough.players_turn(&self.game, &mut *self.manager, choice);
        self.transcript.players_turn(&self.playthrough, turn);
        self.arrive();
        let r#move = choice.map(|it| self.game.task.name_move(it.action()).to_string());
        self.journal.steps.push(Step::Act { r#move, at: self.seconds() });
    }

    /// The manager's half. `manager` and `random` are as working out the reply has left them.
    pub(super) fn carry_out(&mut self, manager: Box<dyn Manager>, random: Random, reply: &Reply) {
        (self.manager, self.random) = (manager, random);
        let (transcript, narrator) = (&mut self.transcript, &self.interpreter.narrator);
        let earlier = transcript.entries.len();
        self.playthrough.carry_out(&self.game, reply, |now, it| transcript.decision(now, it));
        transcript.close_reply(&self.playthrough, reply);
        for entry in &mut transcript.entries[earlier..] {
            if let (Occurrence::Move(action), Some(Reason::OwnRole)) = (entry.what, entry.reason)
                && let Some(who) = self.game.task.name_move(action).actor
            {
                entry.purpose = narrator.purpose(&who, &self.manager.pursuits(&who));
            }
        }
        let deeds = journal::deeds(&self.game, reply);
        self.journal.steps.push(Step::Reply { deeds, at: self.seconds() });
    }

    /// A step of the script, whoever's it is. The manager then starts afresh from there.
    pub(super) fn impose(&mut self, choice: Choice) {
        self.replayed += 1;
        self.playthrough.impose(&self.game, choice);
        self.transcript.replayed(&self.playthrough, choice.action());
        self.manager.observe(Event::Began(self.playthrough.position()));
        self.arrive();
        self.journal.steps.push(Step::Next(self.game.task.name_move(choice.action()).to_string()));
    }

    pub(super) fn alter(
        &mut self,
        position: Position,
        overflow: Overflow,
        alteration: &Alteration,
    ) {
        let before = self.playthrough.position().clone();
        self.playthrough.alter(&self.game, position, overflow);
        self.transcript.altered(&self.playthrough);
        self.manager
            .observe(Event::Altered { before: &before, after: self.playthrough.position() });
        self.arrive();
        self.journal.steps.push(Step::Set(alteration.clone()));
    }

    pub(super) fn advise(&mut self, advice: &Advice, line: &str) {
        self.manager.observe(Event::Advised(advice));
        self.journal.steps.push(Step::Advice(line.to_owned()));
    }

    /// Takes back the player's last turn, and all that followed it.
    pub(super) fn undo(&mut self) -> anyhow::Result<()> {
        let checkpoint = self.checkpoints.pop_back().context("There is nothing to undo.")?;
        self.playthrough = checkpoint.playthrough;
        self.manager = checkpoint.manager;
        self.random = checkpoint.random;
        self.replayed = checkpoint.replayed;
        self.transcript.rewind(checkpoint.transcript, &self.playthrough);
        self.arrive();
        self.turn += 1;
        self.journal.steps.push(Step::Undo);
        Ok(())
    }
}
