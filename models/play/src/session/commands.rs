//! What a typed line does.

use aem_language::{Aside, Meaning};
use itertools::Itertools;

use super::{Session, Voice};

const HELP: &str = "Say what you want to do, in your own words. You can also type `look`, `inventory`, `moves`, `wait`, `undo` or `quit`.";

impl Session {
    /// Does what the line says. If that was the player's turn, the manager replies, except in real time.
    pub fn say(&mut self, line: &str) -> Meaning {
        let state = self.state().clone();
        let meaning = self.interpreter.understand(line, &state, &mut self.sitting.dialogue);
        let lines_before = self.log().len();
        if meaning != Meaning::Aside(Aside::Undo) {
            self.sitting.transcript.tell(Voice::Typed, line.trim());
        }
        let result = self.obey(&meaning);
        // Undoing a turn takes its line with it.
        if let Some(checkpoint) = self.sitting.checkpoints.back_mut()
            && checkpoint.transcript.lines == lines_before + 1
        {
            checkpoint.transcript.lines = lines_before;
        }
        let is_turn = matches!(meaning, Meaning::Moves(_) | Meaning::Aside(Aside::Wait));
        match result {
            Ok(Some(answer)) => self.sitting.transcript.tell(Voice::Narrator, answer),
            Ok(None) if is_turn && !self.setup.is_real_time => self.reply(),
            Ok(None) => {}
            Err(refusal) => self.sitting.transcript.tell(Voice::Narrator, refusal.to_string()),
        }
        meaning
    }

    /// Gives the narrator's answer, if there is one.
    fn obey(&mut self, meaning: &Meaning) -> anyhow::Result<Option<String>> {
        let mut answer = None;
        match meaning {
            Meaning::Moves(moves) => moves.iter().try_for_each(|&it| self.act(Some(it)))?,
            Meaning::Aside(Aside::Wait) => self.act(None)?,
            Meaning::Aside(Aside::Undo) => self.undo()?,
            Meaning::Aside(Aside::Next) => self.step()?,
            Meaning::Aside(Aside::Quit | Aside::Pause | Aside::Resume) | Meaning::Why(_) => {}
            Meaning::Aside(Aside::Look) => answer = Some(self.narrator().look(self.state())),
            Meaning::Aside(Aside::Inventory) => {
                answer = Some(self.narrator().inventory(self.state()))
            }
            Meaning::Aside(Aside::Help) => answer = Some(HELP.to_owned()),
            Meaning::Aside(Aside::Moves) => {
                let commands = self.moves().into_iter().map(|it| self.narrator().command(it));
                answer =
                    Some(format!("You can: {}.", commands.chain(["wait".to_owned()]).join("; ")));
            }
            Meaning::Advice(advice) => {
                let does =
                    if self.advise(advice) { "takes that to heart" } else { "takes no advice" };
                answer = Some(format!("{} {does}.", self.narrator().label(&advice.character)));
            }
            Meaning::Remark(_, remark) => answer = Some(remark.clone()),
        }
        Ok(answer)
    }
}
