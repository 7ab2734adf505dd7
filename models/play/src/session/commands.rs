//! What a typed line does.

use aem_engine::ActionId;
use aem_game::{Advice, End};
use aem_language::{Aside, Meaning};
use aem_managers::Need;
use aem_semantics::{Name, Side};

use super::{Entry, Occurrence, Outcome, PendingReply, Session, Voice};

const HELP: &str = "Type a command, such as `take the key`, `give it to the guard`, `drop all`, or `go to` a place that you know. `x` examines a thing, and you can `look in` it or `talk to` someone. There are also `look`, `i`, `moves`, `wait`, `undo` and `quit`.";
const HELP_WITH_ROLES: &str =
    "You can advise a character, as in `NAME, be nice`, and ask `why is NAME doing that?`.";

impl Session {
    /// Does what the line says. If that was the player's turn, the manager replies, except in real time.
    pub fn say(&mut self, line: &str) -> Meaning {
        let state = self.state().clone();
        let interpreter = self.interpreter.with(self.playthrough().overflow());
        let meaning = interpreter.understand(line, &state, &mut self.sitting.dialogue);
        if let Err(refusal) = self.obey(line, &meaning) {
            self.answer(line, &refusal.to_string());
        }
        meaning
    }

    fn obey(&mut self, line: &str, meaning: &Meaning) -> anyhow::Result<()> {
        match meaning {
            Meaning::Moves(moves) => self.take_turn(line, moves.iter().copied().map(Some))?,
            Meaning::Aside(Aside::Wait) => self.take_turn(line, [None].into_iter())?,
            Meaning::Aside(Aside::Undo) => self.undo()?,
            Meaning::Aside(Aside::Next) => self.step()?,
            Meaning::Aside(Aside::Quit) => {}
            Meaning::Aside(aside) => self.aside(line, *aside),
            Meaning::Advice(advice) => self.advise(advice, line),
            Meaning::Why(None) if self.outcome() == Outcome::DeadEnd => {
                self.answer(line, &self.mistake())
            }
            Meaning::Why(who) => self.answer(line, &self.purpose(who.as_ref())),
            Meaning::Remark(_, remark) => self.answer(line, remark),
        }
        Ok(())
    }

    fn answer(&mut self, line: &str, answer: &str) {
        self.change(|this| {
            this.sitting.tell(Voice::Typed, line.trim());
            this.sitting.tell(Voice::Narrator, answer);
        });
    }

    /// Several moves are several rounds, and one turn to undo. They stop where the story takes a turn.
    fn take_turn(
        &mut self,
        line: &str,
        mut attempts: impl Iterator<Item = Option<ActionId>>,
    ) -> anyhow::Result<()> {
        let mut choice = self.permit(attempts.next().flatten())?;
        self.change(|this| {
            let outcome = this.outcome();
            this.sitting.begin_turn();
            this.sitting.tell(Voice::Typed, line.trim());
            loop {
                this.sitting.act(choice);
                if !this.setup.is_real_time
                    && let Some(PendingReply { manager, random, reply, .. }) = this.think()
                {
                    this.sitting.carry_out(manager, random, &reply);
                }
                let Some(attempt) = attempts.next().filter(|_| this.outcome() == outcome) else {
                    return;
                };
                choice = match this.permit(attempt) {
                    Ok(choice) => choice,
                    Err(refusal) => {
                        return this.sitting.tell(Voice::Narrator, &refusal.to_string());
                    }
                };
            }
        });
        Ok(())
    }

    /// It takes no round.
    fn advise(&mut self, advice: &Advice, line: &str) {
        let roles = &self.setup.game.task.source.network.casting.roles;
        let is_heeded = self.setup.manager.need == Need::Roles
            && roles.iter().any(|role| role.character == advice.character);
        let does = if is_heeded { "takes that to heart" } else { "takes no advice" };
        let answer = format!("{} {does}.", self.narrator().label(&advice.character));
        self.sitting.begin_turn();
        self.sitting.advise(advice, line);
        self.answer(line, &answer);
    }

    fn aside(&mut self, line: &str, aside: Aside) {
        let narrator = self.narrator();
        let answer = match aside {
            Aside::Inventory => narrator.inventory(self.state()),
            Aside::Help if self.setup.manager.need == Need::Roles => {
                format!("{} {HELP_WITH_ROLES} {HELP}", self.aim())
            }
            Aside::Help => format!("{} {HELP}", self.aim()),
            Aside::Moves if !self.is_over() => {
                let mut commands = narrator.commands(&self.moves());
                commands.push("wait".to_owned());
                format!("You can: {}.", commands.join("; "))
            }
            Aside::Moves => "The story is over. You can undo.".to_owned(),
            Aside::Pause | Aside::Resume if !self.setup.is_real_time => {
                "Nothing happens until you move.".to_owned()
            }
            Aside::Pause | Aside::Resume => {
                self.pause(aside == Aside::Pause);
                if self.is_paused() { "Paused. Type `resume` to go on." } else { "Time goes on." }
                    .to_owned()
            }
            _ => narrator.look(self.state()),
        };
        self.answer(line, &answer);
    }

    fn mistake(&self) -> String {
        let entries = &self.sitting.transcript.entries;
        let since_altered =
            entries.iter().rposition(|it| matches!(it.what, Occurrence::Alteration));
        let is_fatal = |entry: &&Entry| self.setup.game.end(&entry.after) == Some(End::DeadEnd);
        match entries[since_altered.unwrap_or(0)..].iter().find(is_fatal).map(|it| it.what) {
            Some(Occurrence::Move(action)) => {
                format!(
                    "It went wrong with this: {} You can undo until that is gone.",
                    self.narrator().narrate(action)
                )
            }
            _ => "No move of yours is to blame.".to_owned(),
        }
    }

    /// Of `who`, or else of the character who last acted.
    fn purpose(&self, who: Option<&Name>) -> String {
        let entries = self.sitting.transcript.entries.iter().rev();
        let mut actors = entries.filter_map(|entry| match (entry.what, entry.side) {
            (Occurrence::Move(action), Side::Manager) => {
                self.setup.game.task.name_move(action).actor
            }
            _ => None,
        });
        let Some(who) = who.cloned().or_else(|| actors.next()) else {
            return "Nobody else has done anything yet.".to_owned();
        };
        let purpose = self.narrator().purpose(&who, &self.sitting.manager.pursuits(&who));
        purpose.unwrap_or_else(|| format!("{} does not say.", self.narrator().label(&who)))
    }
}
