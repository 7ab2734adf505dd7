//! The manager's turn, as the characters fill it one after another.

use aem_engine::ActionId;
use aem_game::{Game, Incident, Position, Random, Reason, Reply, ReplyEvent, RoleId};

use super::script::{Character, Script};

pub(super) struct Turn<'a> {
    pub(super) game: &'a Game,
    pub(super) script: &'a Script,
    pub(super) random: &'a mut Random,
    /// Who acts now.
    pub(super) role: RoleId,
    /// What they have done so far, and where that leaves the story.
    pub(super) reply: Reply,
    pub(super) position: Position,
    pub(super) has_ended: bool,
}

impl<'a> Turn<'a> {
    pub(super) fn new(
        game: &'a Game,
        script: &'a Script,
        position: Position,
        random: &'a mut Random,
    ) -> Self {
        let reply = Reply::default();
        Self { game, script, random, role: RoleId(0), reply, position, has_ended: false }
    }

    pub(super) fn character(&self) -> &'a Character {
        &self.script.characters[self.role.0]
    }

    pub(super) fn note(&mut self, incident: Incident) {
        self.reply.push(ReplyEvent::Incident(self.role, incident), Reason::OwnRole);
    }

    pub(super) fn perform(&mut self, action: ActionId, reason: Reason) {
        let Some(choice) = self.game.choice(&self.position, action) else {
            return self.note(Incident::Performs(action));
        };
        self.game.advance(&mut self.position, choice);
        self.reply.push(ReplyEvent::Move(choice), reason);
        self.has_ended = self.game.end(&self.position).is_some();
    }
}
