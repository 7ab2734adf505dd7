//! The manager's half of a round. It is worked out and then made, so that in real time a move can come between.

use std::time::Instant;

use aem_managers::cast::Incident;
use aem_managers::{Choice, Manager, Reply};
use aem_semantics::Side;

use super::{Entry, Outcome, Session, Voice};

/// A reply that has been worked out and not yet made.
pub struct Thought<'g> {
    manager: Box<dyn Manager<'g> + 'g>,
    reply: Reply,
    version: usize,
}

impl<'g> Session<'g> {
    /// Works out the manager's reply. `None` where the story needs none.
    pub fn think(&mut self) -> Option<Thought<'g>> {
        (self.outcome() == Outcome::Playing).then_some(())?;
        let mut manager = self.manager.fork();
        self.table.telling.iter().for_each(|telling| manager.notice(telling));
        if let Some(taste) = self
            .playtest()
            .filter(|_| self.kind.steers_plot())
            .and_then(|it| self.archive.predict(self.game, &it))
        {
            manager.suit(taste);
        }
        let reply = manager.reply(&self.table.position, self.unanswered, &mut self.random);
        Some(Thought { manager, reply, version: self.version })
    }

    /// Makes the reply, unless the game has changed since the thought began. Says whether it did.
    pub fn commit(&mut self, Thought { manager, reply, version }: Thought<'g>) -> bool {
        if version != self.version {
            return false;
        }
        for made in 0..=reply.moves.len() {
            reply
                .interventions
                .iter()
                .filter(|it| it.0 == made)
                .for_each(|it| self.intervene(it.1));
            reply
                .incidents
                .iter()
                .filter(|it| it.0 == made)
                .for_each(|it| self.dramatise(it.1, it.2));
            reply
                .moves
                .get(made)
                .into_iter()
                .for_each(|choice| self.make(choice.action(), Side::Manager));
        }
        let is_moved =
            |choice: &Choice| self.game.task.actions()[choice.action()].side == Side::Player;
        if self.kind.steers_plot() && reply.moves.iter().any(is_moved) && !self.is_over() {
            self.tell(Voice::Narrator, self.interpreter.narrator.look(self.state()));
        }
        (self.manager, self.table.nudges, self.unanswered, self.version) =
            (manager, reply.nudges, None, version + 1);
        true
    }

    /// The manager's half of a round.
    pub fn reply(&mut self) {
        self.think().into_iter().for_each(|thought| _ = self.commit(thought));
    }

    fn dramatise(&mut self, part: usize, incident: Incident) {
        let narrator = &self.interpreter.narrator;
        let text = match incident {
            Incident::Performs(action) => narrator.narrate(action),
            Incident::Fails(action) => narrator.setback(action, self.state(), false),
            Incident::Waits(action) => narrator.setback(action, self.state(), true),
            Incident::Despairs => format!(
                "{} gives up, for now.",
                narrator.label(&self.game.task.source.network.casting.roles[part].character)
            ),
            Incident::Chooses(_) | Incident::GivesUp(_) => return,
        };
        self.tell(Voice::Manager, text);
    }

    fn intervene(&mut self, lever: usize) {
        let Some((telling, plot)) = self.table.telling.as_mut().zip(self.game.plot.as_ref()) else {
            return;
        };
        telling.intervene(plot, lever);
        self.entries.push(Entry {
            side: Side::Manager,
            action: None,
            lever: Some(lever),
            after: self.state().clone(),
            plot_points: Vec::new(),
            at: Instant::now(),
        });
        plot.levers[lever].text.iter().for_each(|text| self.tell(Voice::Intervention, text));
    }
}
