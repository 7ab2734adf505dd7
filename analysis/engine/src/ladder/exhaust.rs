//! The rungs that account for every state.

use std::ops::ControlFlow::Continue;

use aem_semantics::Name;

use super::schedule::Exhaustive;
use super::{Ladder, RungResult, Solved};
use crate::diagnose::Reach;
use crate::explicit::{Explicit, Graph};
use crate::mutexes::Mutexes;
use crate::reduce::TaskView;
use crate::report::{Goal, Reason};
use crate::symbolic::{Order, Scope, Symbolic, with_space};
use crate::{ActionId, Budget};

impl<'a> Ladder<'a> {
    /// The reduced task shows the ways in, and only the task itself can settle the game.
    pub(super) fn exhaust(
        &mut self,
        method: Exhaustive,
        share: f64,
        budget: &mut Budget,
    ) -> RungResult {
        if self.view.is_reduced() && self.solved == Solved::Nothing {
            self.exhaust_through(self.view, method, share, budget)?;
            if self.solved == Solved::Nothing {
                return Continue(());
            }
            self.announce();
        }
        self.exhaust_through(TaskView::Plain(self.task), method, share, budget)
    }

    fn exhaust_through(
        &mut self,
        view: TaskView<'a>,
        method: Exhaustive,
        share: f64,
        budget: &mut Budget,
    ) -> RungResult {
        let attempt = (view.is_reduced(), method, share);
        if self.attempts.contains(&attempt) || self.is_endless[usize::from(view.is_reduced())] {
            return Continue(());
        }
        self.attempts.push(attempt);
        match method {
            Exhaustive::List => self.list_states(view, share, budget),
            Exhaustive::Forward(order) => {
                self.use_diagrams(view, (Scope::Reachable, order), share, budget)
            }
            // What is left is the game, which is cheaper without unreachable states.
            Exhaustive::Backward(_) if self.solved == Solved::Task => Continue(()),
            Exhaustive::Backward(order) => {
                let compute = || {
                    budget.share(0.03, |it| Mutexes::compute(view.task(), it)).ok().map(Into::into)
                };
                let mutexes =
                    self.mutexes[usize::from(view.is_reduced())].get_or_init(compute).clone();
                self.use_diagrams(view, (Scope::Possible(mutexes.as_deref()), order), share, budget)
            }
        }
    }

    /// The `share` is for finding the dead-ends. An order that gets so far may have most of the rest.
    fn use_diagrams(
        &mut self,
        view: TaskView<'_>,
        way: (Scope<'_>, Order),
        share: f64,
        budget: &mut Budget,
    ) -> RungResult {
        let rung = with_space(view.task(), way, share, budget, |space, budget| {
            let can_be_won = budget.share(share, |budget| space.can_be_won(budget))?;
            if can_be_won && self.report.goal == Goal::Unknown {
                let plan = budget.keeping(0.3, |budget| space.plan(budget))?;
                self.accept_plan(view, plan, budget);
            }
            if let Some(fluent) = budget.share(share, |budget| space.outgrown(budget))? {
                return Ok(self.note_growth(view, fluent));
            }
            if !can_be_won {
                return Ok(self.no_state_wins(view, space, budget));
            }
            budget.share(2.0 * share, |budget| space.live(budget))?;
            Ok(budget.keeping(0.25, |budget| {
                self.conclude(view, Symbolic::solve(space, budget), space, budget)
            }))
        });
        rung.unwrap_or(Continue(()))
    }

    /// The `share` is for finding the dead-ends, here too.
    fn list_states(&mut self, view: TaskView<'_>, share: f64, budget: &mut Budget) -> RungResult {
        let mut graph = Graph::new(view.task());
        let has_plan = self.report.goal != Goal::Unknown;
        // With a win, the edges have to be made twice more.
        let kept = if has_plan { 0.6 } else { 0.0 };
        let listed =
            budget.share(share, |budget| budget.keeping(kept, |budget| graph.complete(budget)));
        if let Some(win) = graph.first_win() {
            self.accept_plan(view, graph.path_to(win), budget);
        }
        if let Some(fluent) = graph.outgrown() {
            return self.note_growth(view, fluent);
        }
        if graph.first_win().is_none() && listed.is_ok() {
            return budget.share(share, |budget| self.no_state_wins(view, &graph, budget));
        }
        let solved =
            listed.and_then(|()| budget.share(share, |budget| Explicit::solve(&graph, budget)));
        budget.keeping(0.25, |budget| self.conclude(view, solved, &graph, budget))
    }

    fn no_state_wins(
        &mut self,
        view: TaskView<'_>,
        reach: &impl Reach,
        budget: &mut Budget,
    ) -> RungResult {
        let given = self.given;
        let abstraction = view.extend(&self.abstraction);
        self.cannot_be_won(|| {
            Some(Reason::from_reach(given, &abstraction, view.task(), reach, budget))
        })
    }

    /// Takes a plan of the view's task, unless a shorter one is known.
    pub(super) fn accept_plan(
        &mut self,
        view: TaskView<'_>,
        plan: Vec<ActionId>,
        budget: &mut Budget,
    ) {
        if let Some(plan) = view.restore_plan(plan, budget) {
            self.add_plan(&plan);
        }
    }

    /// Nothing is known of the states past a fluent's range, so no method can account for them all.
    fn note_growth(&mut self, view: TaskView<'_>, fluent: &Name) -> RungResult {
        self.is_endless[usize::from(view.is_reduced())] = true;
        self.shortfall.outgrown = Some(fluent.clone());
        Continue(())
    }
}
