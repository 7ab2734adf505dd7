//! Narrative mediation: keep one plan for the whole story, and mend it when the player breaks it.

use std::cell::RefCell;
use std::rc::Rc;

use aem_semantics::Side;

use super::{Manager, Reply};
use crate::plans::{Plan, Planner};
use crate::{Choice, Class, Game, Position, Random};

/// Which exceptional moves are made to fail. The others are accommodated by replanning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intervention {
    Never,
    /// Those that lose, by a dead-end or an ending, where there is nothing to replan.
    Fatal,
    Always,
}

#[derive(Clone)]
pub(super) struct Mediation<'g> {
    game: &'g Game,
    intervention: Intervention,
    planner: Rc<RefCell<Planner<'g>>>,
    /// `None` where it has to be made anew.
    plan: Option<Plan>,
}

impl<'g> Mediation<'g> {
    pub(super) fn new(game: &'g Game, intervention: Intervention) -> Self {
        Self { game, intervention, planner: Rc::new(RefCell::new(Planner::new(game))), plan: None }
    }
}

impl<'g> Manager<'g> for Mediation<'g> {
    fn begin(&mut self, start: &Position) {
        self.plan = self.planner.borrow_mut().plan(start);
    }

    fn allows(&mut self, before: &Position, attempt: Choice) -> bool {
        let (game, Some(plan)) = (self.game, &mut self.plan) else { return true };
        let end = || game.end(&game.after(before, Some(attempt)));
        // A losing ending breaks the plan without touching a link.
        if self.intervention != Intervention::Never && end().is_some_and(|end| !game.is_win(end)) {
            return false;
        }
        match plan.classify(&game.task, &before.state, Some(attempt.action())) {
            Class::Consistent => {}
            Class::Constituent => plan
                .players_step(&game.task, &before.state)
                .into_iter()
                .for_each(|step| _ = plan.0.remove(step)),
            Class::Exceptional if self.intervention == Intervention::Always && end().is_none() => {
                return false;
            }
            Class::Exceptional => self.plan = None,
        }
        true
    }

    fn reply(&mut self, position: &Position, _: Option<Choice>, _: &mut Random) -> Reply {
        self.plan = self.plan.take().or_else(|| self.planner.borrow_mut().plan(position));
        let Some(plan) = &mut self.plan else { return Reply::default() };
        let choices = self.game.choices(position, Side::Manager);
        let next = plan.0.iter().enumerate().find_map(|(step, &action)| {
            let choice = choices.iter().find(|choice| choice.action() == action)?;
            plan.can_move_to_front(&self.game.task, &position.state, step)
                .then_some((step, *choice))
        });
        next.inspect(|(step, _)| _ = plan.0.remove(*step)).map(|(_, choice)| choice).into()
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(self.clone())
    }

    fn memory(&self) -> Vec<usize> {
        self.plan.iter().flat_map(|plan| &plan.0).map(|action| action.index()).collect()
    }
}
