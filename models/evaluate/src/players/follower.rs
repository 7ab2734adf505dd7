//! The way to a player's aim, where the states are not listed: along a plan or a witness that is known.

use std::sync::Arc;

use aem_engine::task::Formula;
use aem_engine::{ActionId, Budget, Cancel, Course, Guide};
use aem_game::{Choice, End, Game, Position, Random};
use aem_semantics::Side;
use itertools::Itertools;
use parking_lot::Mutex;
use rand::seq::IndexedRandom;

use super::Aim;

/// For all the searches of one game. A player who has spent it stays lost.
const EFFORT: f64 = 0.03;
/// The rounds for which it first waits for the manager, or wanders when lost. Each time it is twice as long.
const FIRST_PATIENCE: usize = 3;

#[derive(Clone)]
pub(super) struct Follower<'g> {
    game: &'g Game,
    aim: Aim,
    guide: Arc<Mutex<Guide<'g>>>,
    progress: Progress,
}

/// What belongs to one game.
#[derive(Clone)]
struct Progress {
    /// `None` until it sets out, and while it is lost.
    course: Option<Course>,
    budget: Budget,
    /// How many more rounds it waits or wanders before it thinks again.
    rounds_to_think: usize,
    patience: usize,
}

impl Progress {
    fn new() -> Self {
        let budget = Budget::new(EFFORT, Cancel::default());
        Self { course: None, budget, rounds_to_think: 0, patience: FIRST_PATIENCE }
    }

    /// Counts a round without progress, and says whether it is time to think again.
    fn is_impatient(&mut self) -> bool {
        if self.rounds_to_think > 0 {
            self.rounds_to_think -= 1;
            return false;
        }
        self.rounds_to_think = self.patience;
        self.patience *= 2;
        true
    }
}

impl<'g> Follower<'g> {
    pub(super) fn new(game: &'g Game, aim: Aim) -> Self {
        let formula = match aim {
            Aim::Win => game.task.win.clone(),
            Aim::DeadEnd => game.dead_end_formula().unwrap_or(Formula::FALSE),
        };
        let guide = Arc::new(Mutex::new(Guide::new(&game.task, formula)));
        Self { game, aim, guide, progress: Progress::new() }
    }

    pub(super) fn reset(&mut self) {
        self.progress = Progress::new();
    }

    pub(super) fn step(
        &mut self,
        position: &Position,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Option<Choice>> {
        let action = self.attack(position, choices).or_else(|| self.next(position, random))?;
        Some(choices.iter().copied().find(|choice| choice.action() == action))
    }

    pub(super) fn follow(&mut self, before: &Position, choice: Choice) {
        if let Some(course) = &mut self.progress.course {
            self.guide.lock().follow(course, &before.state, choice.action());
        }
    }

    /// A move that is fatal, or sure to lead to one, for a player who wants that.
    fn attack(&self, position: &Position, choices: &[Choice]) -> Option<ActionId> {
        if self.aim != Aim::DeadEnd {
            return None;
        }
        let game = self.game;
        let is_fatal =
            |&&it: &&Choice| game.end(&game.after(position, Some(it))) == Some(End::DeadEnd);
        choices.iter().find(is_fatal).map(|it| it.action()).or_else(|| game.forcing_move(position))
    }

    /// It may be the manager's, and is then waited for.
    fn next(&mut self, position: &Position, random: &mut Random) -> Option<ActionId> {
        if self.progress.course.is_none() && self.progress.is_impatient() {
            self.progress.course = Some(self.set_out(position, random));
        }
        let Progress { course, budget, .. } = &mut self.progress;
        let Some(step) = self.guide.lock().next(course.as_mut()?, &position.state, budget) else {
            *course = None;
            return None;
        };
        if self.game.side_of(step) == Side::Manager && self.progress.is_impatient() {
            match self.aim {
                Aim::Win => self.progress.course.as_mut()?.stop_waiting(),
                // No manager will help with that, so it tries another way in.
                Aim::DeadEnd => self.progress.course = None,
            }
        }
        Some(step)
    }

    fn set_out(&self, position: &Position, random: &mut Random) -> Course {
        let game = self.game;
        if self.aim == Aim::Win {
            return self.guide.lock().join(&game.lore.plans, &position.state);
        }
        let needs_help =
            |witness: &&Vec<ActionId>| witness.iter().any(|&it| game.side_of(it) == Side::Manager);
        let witnesses = game.lore.entrances().map(|it| &it.witness).min_set_by_key(needs_help);
        witnesses.choose(random).map_or_else(Course::default, |witness| Course::new(witness))
    }
}
