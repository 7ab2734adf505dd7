//! What has happened in a game: as the player reads it, and as a record of moves and interventions.

use std::sync::Arc;

use aem_engine::{ActionId, State};
use aem_game::plot::InterventionId;
use aem_game::{
    Decision, End, Game, Incident, PlayerTurn, Playthrough, Position, Reason, Reply, ReplyEvent,
    RoleId,
};
use aem_language::Interpreter;
use aem_semantics::Side;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    /// What was typed.
    Typed,
    Player,
    Manager,
    Intervention,
    Narrator,
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    pub voice: Voice,
    pub text: String,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The character that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Occurrence {
    Move(ActionId),
    Intervention(InterventionId),
    /// The game set some facts.
    Alteration,
}

pub(crate) struct Entry {
    pub(crate) what: Occurrence,
    pub(crate) side: Side,
    /// Where the manager decided it.
    pub(crate) reason: Option<Reason>,
    pub(crate) after: Position,
    /// Those that it brought about.
    pub(crate) plot_points: Vec<usize>,
    /// What the character was after, where it follows a role.
    pub(crate) purpose: Option<String>,
    /// In seconds of play.
    pub(crate) at: f64,
}

/// How far a transcript had got.
#[derive(Clone, Copy)]
pub(super) struct Length {
    lines: usize,
    entries: usize,
}

/// As much of the game as it takes to tell what the next move changes.
struct Snapshot {
    state: State,
    end: Option<End>,
    plot_point_count: usize,
}

impl Snapshot {
    fn of(playthrough: &Playthrough) -> Self {
        Self {
            state: playthrough.position().state.clone(),
            end: playthrough.end(),
            plot_point_count: playthrough.history().map_or(0, |it| it.sequence.len()),
        }
    }
}

/// Each method is given the playthrough as it is just after what it tells of.
pub(super) struct Transcript {
    game: Arc<Game>,
    interpreter: Arc<Interpreter>,
    /// Seconds of play so far.
    pub(super) clock: f64,
    pub(super) lines: Vec<Line>,
    pub(super) entries: Vec<Entry>,
    latest: Snapshot,
    /// The line that described where this turn last took the player.
    passing_look: Option<usize>,
}

impl Transcript {
    pub(super) fn new(game: &Arc<Game>, interpreter: &Arc<Interpreter>, now: &Playthrough) -> Self {
        Self {
            game: game.clone(),
            interpreter: interpreter.clone(),
            clock: 0.0,
            lines: Vec::new(),
            entries: Vec::new(),
            latest: Snapshot::of(now),
            passing_look: None,
        }
    }

    pub(super) fn begin_turn(&mut self) -> Length {
        self.passing_look = None;
        Length { lines: self.lines.len(), entries: self.entries.len() }
    }

    pub(super) fn rewind(&mut self, length: Length, now: &Playthrough) {
        self.lines.truncate(length.lines);
        self.entries.truncate(length.entries);
        self.latest = Snapshot::of(now);
    }

    pub(super) fn tell(&mut self, voice: Voice, text: impl Into<String>) {
        self.lines.push(Line { voice, text: text.into(), step: None, who: None });
    }

    /// The player reads from here on, and nothing of what came before.
    pub(super) fn raise_curtain(&mut self, now: &Playthrough) {
        self.lines.clear();
        self.tell(Voice::Narrator, self.interpreter.narrator.aim());
        self.look(now);
        if let Some(end) = now.end() {
            self.announce(end);
        }
    }

    pub(super) fn players_turn(&mut self, now: &Playthrough, turn: PlayerTurn) {
        match turn {
            PlayerTurn::Passed => self.tell(Voice::Player, "You wait."),
            PlayerTurn::Failed => self.tell(Voice::Intervention, "You try, but it does not work."),
            PlayerTurn::Moved(action) => self.moved(now, action, Side::Player, None),
        }
    }

    pub(super) fn replayed(&mut self, now: &Playthrough, action: ActionId) {
        self.moved(now, action, self.game.side_of(action), None);
    }

    /// The game tells the player what it changed, so only an end is announced.
    pub(super) fn altered(&mut self, now: &Playthrough) {
        let new_end = self.new_end(now);
        self.enter(now, Occurrence::Alteration, Side::Manager, None);
        if let Some(end) = new_end {
            self.announce(end);
        }
    }

    fn new_end(&self, now: &Playthrough) -> Option<End> {
        now.end().filter(|&end| Some(end) != self.latest.end)
    }

    pub(super) fn decision(&mut self, now: &Playthrough, &Decision { event, reason }: &Decision) {
        match event {
            ReplyEvent::Move(choice) => {
                self.moved(now, choice.action(), Side::Manager, Some(reason))
            }
            ReplyEvent::Intervene(id) => {
                self.enter(now, Occurrence::Intervention(id), Side::Manager, Some(reason));
                if let Some(text) = self.game.plot.as_ref().and_then(|plot| plot[id].text.clone()) {
                    self.tell(Voice::Intervention, text);
                }
            }
            ReplyEvent::Incident(role, incident) => self.incident(now, role, incident),
            ReplyEvent::Hint(_) | ReplyEvent::Deny(_) => {}
        }
    }

    /// A player who was led on to a plot point is shown where that has left them.
    pub(super) fn close_reply(&mut self, now: &Playthrough, reply: &Reply) {
        let leads_the_player = |decision: &Decision| match (decision.event, decision.reason) {
            (ReplyEvent::Move(choice), Reason::NextPlotPoint) => {
                self.game.side_of(choice.action()) == Side::Player
            }
            _ => false,
        };
        if reply.decisions.iter().any(leads_the_player) {
            self.look_unless_over(now);
        }
    }

    fn moved(&mut self, now: &Playthrough, action: ActionId, side: Side, reason: Option<Reason>) {
        let narrator = &self.interpreter.narrator;
        let [before, after] = [&self.latest.state, &now.position().state]
            .map(|it| narrator.geography.whereabouts(it));
        let has_travelled = side == Side::Player && before.here != after.here;
        let discoveries = narrator.discoveries(&before, &after);
        let new_end = self.new_end(now);
        let step = self.game.task.name_move(action);
        self.lines.push(Line {
            voice: if side == Side::Player { Voice::Player } else { Voice::Manager },
            text: narrator.narrate(action),
            step: Some(step.to_string()),
            who: step.actor.map(String::from),
        });
        self.enter(now, Occurrence::Move(action), side, reason);
        if let Some(text) = discoveries {
            self.tell(Voice::Narrator, text);
        }
        if has_travelled {
            // On a journey, only the last place is described.
            if let Some(line) = self.passing_look.take() {
                self.lines.remove(line);
            }
            let line = self.lines.len();
            self.look_unless_over(now);
            self.passing_look = Some(line).filter(|&it| it < self.lines.len());
        }
        if let Some(end) = new_end {
            self.announce(end);
        }
    }

    fn enter(&mut self, now: &Playthrough, what: Occurrence, side: Side, reason: Option<Reason>) {
        let mut plot_points = Vec::new();
        if let Some(history) = now.history() {
            plot_points.extend(history.points().skip(self.latest.plot_point_count));
        }
        self.latest = Snapshot::of(now);
        let after = now.position().clone();
        let at = self.clock;
        self.entries.push(Entry { what, side, reason, after, plot_points, purpose: None, at });
    }

    fn incident(&mut self, now: &Playthrough, role: RoleId, incident: Incident) {
        let narrator = self.interpreter.narrator.with(now.overflow());
        let state = &now.position().state;
        let who = &self.game.task.source.network.casting.roles[role.0].character;
        let text = match incident {
            Incident::Performs(action) => narrator.narrate(action),
            Incident::Fails(action) => narrator.setback(action, state, false),
            Incident::Waits(action) => narrator.setback(action, state, true),
            Incident::Reconsiders => format!("{} has second thoughts.", narrator.label(who)),
            Incident::Despairs => format!("{} gives up, for now.", narrator.label(who)),
            Incident::Chooses { .. } | Incident::GivesUp { .. } => return,
        };
        self.lines.push(Line {
            voice: Voice::Manager,
            text,
            step: None,
            who: Some(who.to_string()),
        });
    }

    fn look(&mut self, now: &Playthrough) {
        let narrator = self.interpreter.narrator.with(now.overflow());
        self.tell(Voice::Narrator, narrator.look(&now.position().state));
    }

    fn look_unless_over(&mut self, now: &Playthrough) {
        if matches!(now.end(), None | Some(End::DeadEnd)) {
            self.look(now);
        }
    }

    fn announce(&mut self, end: End) {
        let text = match end {
            End::Goal => "The story is finished. You have won.".to_owned(),
            End::DeadEnd => {
                "This is a dead-end: the story can no longer be finished. You can undo.".to_owned()
            }
            End::Draw => {
                "A number has grown past what aem follows, so the story stops here.".to_owned()
            }
            End::Ending(index) => {
                let name = &self.game.task.world.endings[index].name;
                let result = if self.game.is_win(end) { "won" } else { "lost" };
                format!("The story ends: {}. You have {result}.", name.replace('-', " "))
            }
        };
        self.tell(Voice::End, text);
    }
}
