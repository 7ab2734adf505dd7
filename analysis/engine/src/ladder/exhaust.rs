//! The rungs that account for every state.

use std::ops::ControlFlow::{Break, Continue};

use aem_semantics::{Name, Side};

use super::schedule::Exhaustive;
use super::{Ladder, Rung, Solved};
use crate::diagnose::{self, Diagnosis, Reach, Solution};
use crate::explicit::{Explicit, Graph};
use crate::mutexes::Mutexes;
use crate::reduce::Lens;
use crate::report::{DeadEnds, Defence, Goal, Reason, WayIn};
use crate::symbolic::{Order, Scope, Symbolic, with_space};
use crate::task::{Formula, Renumbering};
use crate::{ActionId, Budget, Stop};

impl<'a> Ladder<'a> {
    /// The reduced task shows the ways in, and only the task itself can settle the game.
    pub(super) fn exhaust(&mut self, method: Exhaustive, share: f64, budget: &mut Budget) -> Rung {
        if self.lens.is_reduced() && self.solved == Solved::Nothing {
            self.exhaust_through(self.lens, method, share, budget)?;
            if self.solved == Solved::Nothing {
                return Continue(());
            }
            self.announce();
        }
        self.exhaust_through(Lens::Plain(self.task), method, share, budget)
    }

    fn exhaust_through(
        &mut self,
        lens: Lens<'a>,
        method: Exhaustive,
        share: f64,
        budget: &mut Budget,
    ) -> Rung {
        let attempt = (lens.is_reduced(), method, share);
        if self.attempts.contains(&attempt) || self.is_endless[usize::from(lens.is_reduced())] {
            return Continue(());
        }
        self.attempts.push(attempt);
        match method {
            Exhaustive::List => self.list_states(lens, share, budget),
            Exhaustive::Forward(order) => {
                self.use_diagrams(lens, (Scope::Reachable, order), share, budget)
            }
            // What is left is the game, which is cheaper without unreachable states.
            Exhaustive::Backward(_) if self.solved == Solved::Task => Continue(()),
            Exhaustive::Backward(order) => {
                let compute = || {
                    budget.share(0.03, |it| Mutexes::compute(lens.task(), it)).ok().map(Into::into)
                };
                let mutexes =
                    self.mutexes[usize::from(lens.is_reduced())].get_or_init(compute).clone();
                self.use_diagrams(lens, (Scope::Possible(mutexes.as_deref()), order), share, budget)
            }
        }
    }

    /// The `share` is for finding the dead-ends. An order that gets so far may have most of the rest.
    fn use_diagrams(
        &mut self,
        lens: Lens<'_>,
        way: (Scope<'_>, Order),
        share: f64,
        budget: &mut Budget,
    ) -> Rung {
        let rung = with_space(lens.task(), way, share, budget, |space, budget| {
            let can_be_won = budget.share(share, |budget| space.can_be_won(budget))?;
            if can_be_won && self.report.goal == Goal::Unknown {
                let plan = budget.keeping(0.3, |budget| space.plan(budget))?;
                self.accept_plan(lens, plan, budget);
            }
            if let Some(fluent) = budget.share(share, |budget| space.outgrown(budget))? {
                return Ok(self.note_growth(lens, fluent));
            }
            if !can_be_won {
                return Ok(
                    self.cannot_be_won(|| Some(Reason::from_reach(lens.task(), space, budget)))
                );
            }
            budget.share(2.0 * share, |budget| space.live(budget))?;
            Ok(budget.keeping(0.25, |budget| {
                self.conclude(lens, Symbolic::solve(space, budget), space, budget)
            }))
        });
        rung.unwrap_or(Continue(()))
    }

    /// The `share` is for finding the dead-ends, here too.
    fn list_states(&mut self, lens: Lens<'_>, share: f64, budget: &mut Budget) -> Rung {
        let mut graph = Graph::new(lens.task());
        let has_plan = self.report.goal != Goal::Unknown;
        // With a win, the edges have to be made twice more.
        let kept = if has_plan { 0.6 } else { 0.0 };
        let listed =
            budget.share(share, |budget| budget.keeping(kept, |budget| graph.complete(budget)));
        if let Some(win) = graph.first_win() {
            self.accept_plan(lens, graph.path_to(win), budget);
        }
        if let Some(fluent) = graph.outgrown() {
            return self.note_growth(lens, fluent);
        }
        if graph.first_win().is_none() && listed.is_ok() {
            return self.cannot_be_won(|| {
                Some(budget.share(share, |it| Reason::from_reach(lens.task(), &graph, it)))
            });
        }
        let solved =
            listed.and_then(|()| budget.share(share, |budget| Explicit::solve(&graph, budget)));
        budget.keeping(0.25, |budget| self.conclude(lens, solved, &graph, budget))
    }

    /// Takes a plan of the lens's task, unless a shorter one is known.
    pub(super) fn accept_plan(&mut self, lens: Lens<'_>, plan: Vec<ActionId>, budget: &mut Budget) {
        if let Some(plan) = lens.restore_plan(plan, budget) {
            self.add_plan(&plan);
        }
    }

    /// Nothing is known of the states past a fluent's range, so no method can account for them all.
    fn note_growth(&mut self, lens: Lens<'_>, fluent: &Name) -> Rung {
        self.is_endless[usize::from(lens.is_reduced())] = true;
        self.shortfall.outgrown = Some(fluent.clone());
        Continue(())
    }

    fn conclude(
        &mut self,
        lens: Lens<'_>,
        solved: Result<impl Solution, Stop>,
        reach: &impl Reach,
        budget: &mut Budget,
    ) -> Rung {
        let plays_the_game = self.task.world.cast.has_player() && !lens.is_reduced();
        let diagnosis =
            solved.and_then(|mut it| diagnose::diagnose(&mut it, plays_the_game, budget));
        let diagnosis = match diagnosis {
            Ok(diagnosis) if self.report.goal != Goal::Unknown => diagnosis,
            _ => {
                self.shortfall.stop = diagnosis.err().unwrap_or(Stop::Work);
                return Continue(());
            }
        };
        let stop = diagnosis.stop;
        // An earlier rung may have got further with the game.
        let is_news = stop.is_none() || self.solved < Solved::Task;
        if !is_news || !self.accept_diagnosis(lens, diagnosis, budget) {
            return Continue(());
        }
        self.solved = if lens.is_reduced() { Solved::Reduction } else { Solved::Task };
        self.settle_unseen(lens, reach, budget);
        self.shortfall.stop = stop.unwrap_or(Stop::Work);
        let is_open = |it: &WayIn| !it.is_covered || it.defence == Defence::Unproved;
        if self.report.ways_in.iter().any(is_open) { Continue(()) } else { Break(()) }
    }

    /// Says whether every finding could be restored.
    fn accept_diagnosis(
        &mut self,
        lens: Lens<'_>,
        diagnosis: Diagnosis,
        budget: &mut Budget,
    ) -> bool {
        let (task, mut ways_in) = (self.task, Vec::new());
        for finding in diagnosis.findings {
            let Some(mut finding) = lens.restore_finding(finding, budget) else { return false };
            budget.share(0.003, |budget| finding.try_to_prove_forced(task, budget));
            let way_in = finding.named(task);
            let others =
                diagnosis.lumped.contains(&way_in.schema).then(|| self.other_mistakes(&way_in));
            ways_in.extend([way_in].into_iter().chain(others.into_iter().flatten()));
        }
        let is_managers = |it: &WayIn| it.fatal().side == Side::Manager;
        self.report.dead_ends = match diagnosis.dead_ends {
            DeadEnds::Reachable
                if task.world.cast.has_player() && ways_in.iter().all(is_managers) =>
            {
                DeadEnds::Avoidable
            }
            DeadEnds::Reachable if self.report.dead_ends == DeadEnds::Forced => DeadEnds::Forced,
            DeadEnds::Reachable => DeadEnds::shown_by(&ways_in),
            verdict => verdict,
        };
        self.report.ways_in = ways_in;
        true
    }

    /// What has been found before, of the mistakes that one way in stands for without showing them.
    fn other_mistakes(&self, all: &WayIn) -> Vec<WayIn> {
        let (task, shown) = (self.task, self.task.number_path(&all.witness));
        let is_other = |it: &&WayIn| {
            let fatal = task.number_path(&it.witness).last().copied();
            it.schema == all.schema
                && it.is_blamed
                && !fatal
                    .zip(shown.last())
                    .is_some_and(|(own, &other)| task.do_the_same(own, other))
        };
        let can_be_prevented =
            matches!(all.defence, Defence::Possible | Defence::Moves(_) | Defence::Withhold(_));
        let inherit = |it: &WayIn| WayIn {
            is_covered: all.is_covered,
            instances: Some(0),
            defence: if can_be_prevented && it.defence == Defence::Unproved {
                Defence::Possible
            } else {
                it.defence.clone()
            },
            ..it.clone()
        };
        let known = self.report.ways_in.iter().filter(|it| it.schema == all.schema);
        if known.count() < 2 {
            return Vec::new();
        }
        self.report.ways_in.iter().filter(is_other).map(inherit).collect()
    }

    fn settle_unseen(&mut self, lens: Lens<'_>, reach: &impl Reach, budget: &mut Budget) {
        let numbers = Renumbering::new(self.variables);
        for schema in std::mem::take(&mut self.unseen) {
            let instances = self.whole.actions()[self.whole.instances(schema)].iter();
            let applicable = Formula::any(instances.map(|action| action.precondition.to_formula()));
            let mut is_relevant = true;
            applicable.visit(&mut |fact| is_relevant &= self.variables[fact.variable()]);
            if !is_relevant {
                continue;
            }
            let applicable = lens.reduce_formula(&numbers.formula(&applicable));
            if budget.keeping(0.8, |budget| reach.ever_holds(&applicable, true, budget))
                == Ok(false)
            {
                self.report.unreachable_actions.push((schema, self.explainer.action(schema)));
            } else if lens.is_reduced() {
                self.unseen.push(schema);
            }
        }
    }
}
