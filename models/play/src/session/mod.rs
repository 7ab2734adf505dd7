//! One person's game against one manager. There is no draw: it goes on for as long as they like.

mod recording;
mod replies;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use aem_engine::{ActionId, State};
use aem_language::{Advice, Aside, Interpreter, Meaning};
use aem_managers::arena::Table;
use aem_managers::cast;
use aem_managers::managers::{Kind, Maker};
use aem_managers::{Choice, End, Game, Manager, Random};
use aem_semantics::Side;
use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::Serialize;

pub use self::replies::Thought;
use crate::{Archive, Profile, Ratings};

/// How many turns can be undone.
const MAX_UNDO: usize = 500;
const HELP: &str = "Say what you want to do, in your own words. You can also type `look`, `inventory`, `moves`, `wait`, `undo` or `quit`.";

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
pub struct Event {
    pub voice: Voice,
    pub text: String,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Playing,
    Won,
    Lost,
    /// The player may still look around.
    DeadEnd,
}

/// A move that was made, or a hint or a denial.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) side: Side,
    pub(crate) action: Option<ActionId>,
    pub(crate) lever: Option<usize>,
    pub(crate) after: State,
    pub(crate) plot_points: Vec<usize>,
    pub(crate) at: Instant,
}

/// What undoing a turn goes back to.
struct Mark<'g> {
    table: Table,
    manager: Box<dyn Manager<'g> + 'g>,
    entries: usize,
    log: usize,
    replayed: usize,
}

pub struct Session<'g> {
    pub game: &'g Game,
    pub kind: Kind,
    pub interpreter: &'g Interpreter<'g>,
    pub archive: Archive,
    pub log: Vec<Event>,
    /// The plan that `next` steps through.
    pub script: Vec<ActionId>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) began: Instant,
    maker: Rc<Maker<'g>>,
    manager: Box<dyn Manager<'g> + 'g>,
    table: Table,
    random: Random,
    /// The player's move that the manager has not answered yet.
    unanswered: Option<Choice>,
    asked: Vec<ActionId>,
    marks: Vec<Mark<'g>>,
    replayed: usize,
    /// Grows with every change to the game.
    version: usize,
    /// With none, nothing is stored.
    profile: Option<Profile>,
    ratings: Ratings,
    stored: Option<PathBuf>,
}

impl<'g> Session<'g> {
    pub fn new(
        game: &'g Game,
        (kind, maker): (Kind, Rc<Maker<'g>>),
        interpreter: &'g Interpreter<'g>,
        archive: Archive,
        script: Vec<ActionId>,
        seed: u64,
    ) -> Self {
        let (mut manager, table) = (maker(), Table::new(game, game.start()));
        manager.begin(&table.position);
        let mut session = Self {
            game,
            kind,
            interpreter,
            archive,
            maker,
            manager,
            table,
            log: Vec::new(),
            script,
            entries: Vec::new(),
            began: Instant::now(),
            random: aem_managers::seeded((seed, 0)),
            unanswered: None,
            asked: Vec::new(),
            marks: Vec::new(),
            replayed: 0,
            version: 0,
            profile: None,
            ratings: Ratings::default(),
            stored: None,
        };
        if kind == Kind::Cast && session.script.is_empty() {
            // The characters take their places before the curtain rises.
            session.reply();
            session.log.clear();
        }
        session.tell(Voice::Narrator, interpreter.narrator.look(session.state()));
        session.announce(Outcome::Playing);
        session
    }

    /// A new game, which is stored as a playtest if there is a `profile`.
    pub fn restart(&mut self, profile: Option<Profile>, seed: u64) {
        let fresh = Self::new(
            self.game,
            (self.kind, self.maker.clone()),
            self.interpreter,
            std::mem::take(&mut self.archive),
            std::mem::take(&mut self.script),
            seed,
        );
        *self = Self { profile, version: self.version + 1, ..fresh };
    }

    pub fn state(&self) -> &State {
        &self.table.position.state
    }

    pub fn profile(&self) -> Option<Profile> {
        self.profile
    }

    pub fn outcome(&self) -> Outcome {
        match self.game.end(&self.table.position) {
            None => Outcome::Playing,
            Some(End::DeadEnd) => Outcome::DeadEnd,
            Some(end) if self.game.is_win(end) => Outcome::Won,
            Some(_) => Outcome::Lost,
        }
    }

    fn is_over(&self) -> bool {
        matches!(self.outcome(), Outcome::Won | Outcome::Lost)
    }

    fn is_denied(&self, action: ActionId) -> bool {
        self.table.nudges.iter().any(|nudge| nudge.action == action && nudge.weight == 0.0)
    }

    /// The player's, the hinted ones first.
    pub fn moves(&self) -> Vec<ActionId> {
        let (task, is_hinted) = (&self.game.task, |action: ActionId| {
            self.table.nudges.iter().any(|it| it.action == action && it.weight > 1.0)
        });
        let all = task.moves(self.state()).into_iter().map(|it| it.0).filter(|_| !self.is_over());
        all.filter(|&it| task.actions()[it].side == Side::Player && !self.is_denied(it))
            .sorted_by_key(|&it| !is_hinted(it))
            .collect()
    }

    pub fn can_undo(&self) -> bool {
        !self.marks.is_empty()
    }

    pub fn next_step(&self) -> Option<ActionId> {
        self.script
            .get(self.replayed)
            .copied()
            .filter(|&it| !self.is_over() && self.game.task.is_applicable(self.state(), it))
    }

    pub fn plan(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter_map(|it| Some(self.game.task.name_move(it.action?).to_string()))
            .collect()
    }

    fn tell(&mut self, voice: Voice, text: impl Into<String>) {
        self.log.push(Event { voice, text: text.into(), step: None });
    }

    /// Does what a typed line says. Gives whether it was the player's turn, which the manager should answer.
    pub fn say(&mut self, line: &str) -> (Meaning, bool) {
        let (interpreter, logged) = (self.interpreter, self.log.len());
        let (narrator, asked) = (&interpreter.narrator, std::mem::take(&mut self.asked));
        let meaning = interpreter.understand(line, self.state(), &asked);
        if meaning != Meaning::Aside(Aside::Undo) {
            self.tell(Voice::Typed, line.trim());
        }
        let (answer, took_turn) = match &meaning {
            Meaning::Move(action) => refusal(self.act(Some(*action)), true),
            Meaning::Aside(Aside::Wait) => refusal(self.act(None), true),
            Meaning::Aside(Aside::Undo) => refusal(self.undo(), false),
            Meaning::Aside(Aside::Next) => refusal(self.step(), false),
            Meaning::Aside(Aside::Look) => (Some(narrator.look(self.state())), false),
            Meaning::Aside(Aside::Inventory) => (Some(narrator.inventory(self.state())), false),
            Meaning::Aside(Aside::Help) => (Some(HELP.to_owned()), false),
            Meaning::Aside(Aside::Quit) => (None, false),
            Meaning::Aside(Aside::Moves) => {
                let commands = self
                    .moves()
                    .into_iter()
                    .map(|it| narrator.command(it))
                    .chain(["wait".to_owned()]);
                (Some(format!("You can: {}.", commands.format("; "))), false)
            }
            Meaning::Ambiguous(actions) => {
                self.asked.clone_from(actions);
                (Some(interpreter.question(actions)), false)
            }
            Meaning::Advice(advice) => (Some(self.advise(advice.clone())), false),
            Meaning::Remark(_, answer) => (Some(answer.clone()), false),
        };
        // Undoing a turn takes its line with it.
        self.marks
            .last_mut()
            .into_iter()
            .filter(|it| it.log == logged + 1)
            .for_each(|it| it.log = logged);
        answer.into_iter().for_each(|answer| self.tell(Voice::Narrator, answer));
        (meaning, took_turn)
    }

    /// It takes no turn.
    fn advise(&mut self, Advice { character, traits, toward }: Advice) -> String {
        let who = self.interpreter.narrator.label(&character);
        self.mark();
        let is_heeded = self.manager.advise(cast::Advice { character, traits, toward });
        format!("{who} {}.", if is_heeded { "takes that to heart" } else { "takes no advice" })
    }

    fn mark(&mut self) {
        self.marks.drain(..self.marks.len().saturating_sub(MAX_UNDO));
        let (table, manager) = (self.table.clone(), self.manager.fork());
        self.marks.push(Mark {
            table,
            manager,
            entries: self.entries.len(),
            log: self.log.len(),
            replayed: self.replayed,
        });
        self.version += 1;
    }

    /// The player's half of a round. `None` is a pass.
    pub fn act(&mut self, attempt: Option<ActionId>) -> anyhow::Result<()> {
        let task = &self.game.task;
        ensure!(!self.is_over(), "The story is over. You can undo.");
        ensure!(
            attempt.is_none_or(|it| !self.is_denied(it)),
            "Something prevents that, at least for now."
        );
        ensure!(
            attempt.is_none_or(|it| task.actions()[it].side == Side::Player
                && task.is_applicable(self.state(), it)),
            "That is not one of your moves now."
        );
        self.mark();
        let choice = attempt
            .filter(|_| self.outcome() == Outcome::Playing)
            .and_then(|it| self.game.choice(&self.table.position, it));
        let fails = choice.is_some_and(|choice| !self.manager.allows(&self.table.position, choice));
        self.unanswered = choice.filter(|_| !fails);
        match attempt {
            Some(_) if fails => self.tell(Voice::Intervention, "You try, but it does not work."),
            Some(action) => self.make(action, Side::Player),
            None => self.tell(Voice::Player, "You wait."),
        }
        Ok(())
    }

    fn make(&mut self, action: ActionId, side: Side) {
        let (game, narrator, before) = (self.game, &self.interpreter.narrator, self.outcome());
        let (told, place) = (
            self.table.telling.as_ref().map_or(0, |it| it.sequence.len()),
            narrator.geography.whereabouts(self.state()).here,
        );
        self.table.take(game, action);
        let plot_points = self.table.telling.iter().flat_map(|it| it.points().skip(told)).collect();
        self.entries.push(Entry {
            side,
            action: Some(action),
            lever: None,
            after: self.state().clone(),
            plot_points,
            at: Instant::now(),
        });
        let voice = if side == Side::Player { Voice::Player } else { Voice::Manager };
        self.log.push(Event {
            voice,
            text: narrator.narrate(action),
            step: Some(game.task.name_move(action).to_string()),
        });
        if side == Side::Player
            && !self.is_over()
            && narrator.geography.whereabouts(self.state()).here != place
        {
            self.tell(Voice::Narrator, narrator.look(self.state()));
        }
        self.announce(before);
    }

    fn announce(&mut self, before: Outcome) {
        let text = match self.game.end(&self.table.position).filter(|_| self.outcome() != before) {
            None => return,
            Some(End::Goal) => "The story is finished. You have won.".to_owned(),
            Some(End::DeadEnd) => {
                "This is a dead-end: the story can no longer be finished. You can undo.".to_owned()
            }
            Some(End::Draw) => {
                "A number has grown past what aem follows, so the story stops here.".to_owned()
            }
            Some(End::Ending(index)) => format!(
                "The story ends: {}.",
                self.game.task.world.endings[index].name.replace('-', " ")
            ),
        };
        self.tell(Voice::End, text);
        if let Some(Err(error)) = self.profile.map(|_| self.store()) {
            self.tell(Voice::Narrator, format!("{error:#}"));
        }
    }

    /// The script's next step, whoever's it is. The manager then starts afresh from there.
    pub fn step(&mut self) -> anyhow::Result<()> {
        let action = self.next_step().context("There is no next step to replay from here.")?;
        self.mark();
        self.make(action, self.game.task.actions()[action].side);
        self.manager.begin(&self.table.position);
        (self.replayed, self.table.nudges) = (self.replayed + 1, Vec::new());
        Ok(())
    }

    /// Takes back the player's last turn, and all that followed it. A playtest that was stored stays as it is.
    pub fn undo(&mut self) -> anyhow::Result<()> {
        let mark = self.marks.pop().context("There is nothing to undo.")?;
        self.entries.truncate(mark.entries);
        self.log.truncate(mark.log);
        (self.table, self.manager, self.replayed) = (mark.table, mark.manager, mark.replayed);
        (self.unanswered, self.stored, self.ratings, self.version) =
            (None, None, Ratings::default(), self.version + 1);
        Ok(())
    }
}

/// What to answer, and whether a turn was taken.
fn refusal(result: anyhow::Result<()>, is_turn: bool) -> (Option<String>, bool) {
    result.map_or_else(|error| (Some(error.to_string()), false), |()| (None, is_turn))
}
