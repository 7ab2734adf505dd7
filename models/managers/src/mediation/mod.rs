//! Narrative mediation: keep one plan for the whole story, and mend it when the player breaks it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use aem_game::{Choice, Event, Game, Manager, Playthrough, Position, Random, Reason, Reply};
use aem_semantics::Side;

use crate::methods::{MoveClass, Plan, Planner};
use crate::{Options, Prepared, Veto};

pub(crate) fn prepare(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    let game = game.clone();
    let veto = options.veto;
    Some(Prepared::new(move || Mediation {
        game: game.clone(),
        veto,
        planner: Rc::new(RefCell::new(Planner::new(&game))),
        plan: None,
    }))
}

#[derive(Clone)]
struct Mediation {
    game: Arc<Game>,
    veto: Veto,
    planner: Rc<RefCell<Planner>>,
    /// `None` where it has to be made anew.
    plan: Option<Plan>,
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
            MoveClass::Exceptional => self.plan = None,
        }
    }
}

impl Manager for Mediation {
    fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Began(start) => self.plan = self.planner.borrow_mut().plan(start),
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
            self.plan = self.planner.borrow_mut().plan(position);
        }
        let Some(plan) = &mut self.plan else { return Reply::default() };
        let choices = self.game.choices(position, Side::Manager);
        for (step, &action) in plan.steps.iter().enumerate() {
            if let Some(&choice) = choices.iter().find(|choice| choice.action() == action)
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
