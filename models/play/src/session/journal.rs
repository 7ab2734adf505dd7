//! All that went into a sitting, in order, so that it can be played again to where it stood.
//!
//! The manager is asked for each reply afresh, which rebuilds its memory and its random stream. The
//! record has the last word: where the manager would now answer otherwise, the recorded reply is made.

use aem_game::{Choice, Event, Game, Position, Reason, Reply, ReplyEvent};
use aem_language::Meaning;
use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::recording::Recording;
use super::{Alteration, PendingReply, Session, Voice};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Journal {
    pub(crate) seed: u64,
    pub(crate) steps: Vec<Step>,
}

/// It names moves as a plan file does, so that it outlasts edits to its world. `at` is in seconds of play.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Step {
    /// What an undo goes back to.
    Turn,
    Typed(String),
    Answer(String),
    /// `None` is a pass.
    Act {
        r#move: Option<String>,
        #[serde(default, skip_serializing_if = "is_zero")]
        at: u32,
    },
    /// Its moves and interventions.
    Reply {
        deeds: Vec<String>,
        #[serde(default, skip_serializing_if = "is_zero")]
        at: u32,
    },
    /// A step of the plan that was being replayed.
    Next(String),
    /// As it was typed.
    Advice(String),
    Set(Alteration),
    Undo,
}

fn is_zero(seconds: &u32) -> bool {
    *seconds == 0
}

/// How many come before the undo that takes back the turn in which they begin, if there is one.
fn steps_until_undone(steps: &[Step]) -> Option<usize> {
    let mut later_turns = 0;
    for (count, step) in steps.iter().enumerate() {
        match step {
            Step::Turn => later_turns += 1,
            Step::Undo if later_turns == 0 => return Some(count),
            Step::Undo => later_turns -= 1,
            _ => {}
        }
    }
    None
}

pub(super) fn deeds(game: &Game, reply: &Reply) -> Vec<String> {
    let name = |event: ReplyEvent| match event {
        ReplyEvent::Move(choice) => Some(game.task.name_move(choice.action()).to_string()),
        ReplyEvent::Intervene(id) => Some(game.plot.as_ref()?[id].name.clone()),
        _ => None,
    };
    reply.decisions.iter().filter_map(|it| name(it.event)).collect()
}

fn choice_named(game: &Game, position: &Position, step: &str) -> anyhow::Result<Choice> {
    let mut found = None;
    game.task.for_each_applicable(&position.state, |action| {
        if game.task.name_move(action).to_string() == step {
            found = game.any_choice(position, action);
        }
    });
    found.with_context(|| format!("`{step}` is no longer possible where it was made"))
}

fn recorded_reply(game: &Game, mut position: Position, deeds: &[String]) -> anyhow::Result<Reply> {
    let mut reply = Reply::default();
    for deed in deeds {
        let event = match game.plot.as_ref().and_then(|plot| plot.intervention_named(deed)) {
            Some(id) => ReplyEvent::Intervene(id),
            None => {
                let choice = choice_named(game, &position, deed)?;
                game.advance(&mut position, choice);
                ReplyEvent::Move(choice)
            }
        };
        reply.push(event, Reason::Recorded);
    }
    Ok(reply)
}

impl Session {
    /// Makes the game of a journal the present one. If it cannot be retraced whole, nothing changes.
    pub(super) fn retrace(
        &mut self,
        id: String,
        manager: &str,
        journal: &Journal,
        recording: Option<Recording>,
    ) -> anyhow::Result<()> {
        ensure!(
            manager == self.setup.manager.name,
            "That game was against the manager `{manager}`."
        );
        self.begin(id, journal.seed);
        self.sitting.recording = recording;
        let retraced = self.take_all_again(&journal.steps);
        if retraced.is_err()
            && let Some(earlier) = self.shelf.pop_back()
        {
            self.sitting = earlier;
        }
        retraced
            .context("That game cannot go on, since the story has changed or its record is damaged")
    }

    /// What is left of a turn that was undone need not be possible any more. It stays in the record.
    fn take_all_again(&mut self, mut steps: &[Step]) -> anyhow::Result<()> {
        while let Some(step) = steps.first() {
            let mut taken = 1;
            if let Err(error) = self.take_again(step) {
                taken = steps_until_undone(steps).filter(|&it| it > 0).ok_or(error)?;
                self.sitting.journal.steps.extend_from_slice(&steps[..taken]);
            }
            steps = &steps[taken..];
        }
        Ok(())
    }

    fn take_again(&mut self, step: &Step) -> anyhow::Result<()> {
        let game = self.setup.game.clone();
        let position = self.playthrough().position().clone();
        if let Step::Act { at, .. } | Step::Reply { at, .. } = step {
            self.sitting.transcript.clock = f64::from(*at);
        }
        match step {
            Step::Turn => self.sitting.begin_turn(),
            Step::Typed(text) => {
                // For what it leaves to the next line: an offer, or a thing for "it".
                self.interpreter.understand(text, &position.state, &mut self.sitting.dialogue);
                self.sitting.tell(Voice::Typed, text);
            }
            Step::Answer(text) => self.sitting.tell(Voice::Narrator, text),
            Step::Act { r#move, .. } => {
                ensure!(!self.is_over(), "it now ends sooner");
                let choice = r#move.as_ref().map(|it| choice_named(&game, &position, it));
                self.sitting.act(choice.transpose()?);
            }
            Step::Reply { deeds: recorded, .. } => {
                let PendingReply { manager, random, reply, .. } =
                    self.think().context("it now ends sooner")?;
                if deeds(&game, &reply) == *recorded {
                    self.sitting.carry_out(manager, random, &reply);
                } else {
                    self.sitting.carry_out(
                        manager,
                        random,
                        &recorded_reply(&game, position, recorded)?,
                    );
                    let now = self.sitting.playthrough.position();
                    self.sitting.manager.observe(Event::Began(now));
                }
            }
            Step::Next(step) => self.sitting.impose(choice_named(&game, &position, step)?),
            Step::Advice(text) => {
                let dialogue = &mut self.sitting.dialogue.clone();
                if let Meaning::Advice(advice) =
                    self.interpreter.understand(text, &position.state, dialogue)
                {
                    self.sitting.advise(&advice, text);
                }
            }
            Step::Set(alteration) => self.alter(alteration)?,
            Step::Undo => self.sitting.undo()?,
        }
        Ok(())
    }
}
