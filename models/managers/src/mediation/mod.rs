//! Narrative mediation: keep one plan for the whole story, and mend it when the player breaks it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use aem_game::{Choice, Event, Game, Manager, Playthrough, Position, Random, Reason, Reply};
use aem_semantics::Side;

use crate::methods::{MoveClass, Plan, Planner};
use crate::{Options, Prepared, Veto};

/// After so many failures in a row to find a plan, the wait between tries stops growing.
const MAX_FAILURES: u32 = 6;

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let game = game.clone();
    let veto = options.veto;
    Some(Prepared::new(move || Mediation {
        game: game.clone(),
        veto,
        planner: Rc::new(RefCell::new(Planner::new(&game))),
        plan: None,
        broken: None,
        failures: 0,
        rounds_to_wait: 0,
    }))
}

#[derive(Clone)]
struct Mediation {
    game: Arc<Game>,
    veto: Veto,
    planner: Rc<RefCell<Planner>>,
    /// `None` where it has to be made anew.
    plan: Option<Plan>,
    /// The one before, which is most of the next.
    broken: Option<Plan>,
    /// A search that fails takes its whole budget, and will most likely fail again in the next round.
    failures: u32,
    rounds_to_wait: u32,
}

impl Mediation {
    fn accommodate(&mut self, before: &Position, choice: Choice) {
        let Some(plan) = &mut self.plan else { return };
        let task = &self.game.task;
        match plan.classify(task, &before.state, Some(choice.action())) {
            MoveClass::Consistent => {}
            MoveClass::Constituent => {
                if let Some(step) = plan.players_step(task, &before.state) {
                    plan.steps.remove(step);
                }
            }
            MoveClass::Exceptional => self.broken = self.plan.take(),
        }
    }

    fn replan(&mut self, position: &Position) {
        if self.rounds_to_wait > 0 {
            self.rounds_to_wait -= 1;
            return;
        }
        self.plan = self.planner.borrow_mut().replan(position, self.broken.take().as_ref());
        self.failures = if self.plan.is_some() { 0 } else { MAX_FAILURES.min(self.failures + 1) };
        self.rounds_to_wait = (1 << self.failures) / 2;
    }
}

impl Manager for Mediation {
    fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Began(start) => {
                (self.broken, self.failures, self.rounds_to_wait) = (None, 0, 0);
                self.replan(start);
            }
            Event::Overruled => self.broken = self.plan.take(),
            Event::Altered { .. } => {
                (self.broken, self.failures, self.rounds_to_wait) = (self.plan.take(), 0, 0);
            }
            Event::PlayerMoves { before, choice } => self.accommodate(before, choice),
            _ => {}
        }
    }

    fn allows(&self, before: &Position, attempt: Choice) -> bool {
        let Some(plan) = &self.plan else { return true };
        if self.veto == Veto::Never {
            return true;
        }
        let game = &self.game;
        // A losing ending breaks the plan without touching a link.
        if let Some(end) = game.end(&game.after(before, Some(attempt))) {
            return game.is_win(end);
        }
        self.veto == Veto::Fatal
            || plan.classify(&game.task, &before.state, Some(attempt.action()))
                != MoveClass::Exceptional
    }

    /// Takes the first of its own steps that can go before all the others.
    fn reply(&mut self, playthrough: &Playthrough, _: &mut Random) -> Reply {
        let position = playthrough.position();
        if self.plan.is_none() {
            self.replan(position);
        }
        let Some(plan) = &mut self.plan else { return Reply::default() };
        for (step, &action) in plan.steps.iter().enumerate() {
            if self.game.side_of(action) == Side::Manager
                && let Some(choice) = self.game.choice(position, action)
                && plan.can_move_to_front(&self.game.task, &position.state, step)
            {
                plan.steps.remove(step);
                return Reply::of(Some(choice), Reason::NextInPlan);
            }
        }
        Reply::default()
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }

    fn memory(&self) -> Vec<usize> {
        self.plan.iter().flat_map(|plan| &plan.steps).map(|action| action.index()).collect()
    }
}
