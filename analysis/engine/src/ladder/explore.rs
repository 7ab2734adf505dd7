//! The rungs that look at few states: the searches for a plan, and the hunts.

use std::ops::ControlFlow::Continue;

use super::schedule::Method;
use super::{Ladder, RungResult, Solved};
use crate::diagnose::Finding;
use crate::hunt::Hunter;
use crate::report::{DeadEnds, Goal};
use crate::search::Search;
use crate::task::Fact;
use crate::{Budget, Report, Stop, Task};

/// The most that shortening the witnesses at the end may take, beside the whole budget, and so for the formulas.
const POLISHING: f64 = 0.02;

impl<'a> Ladder<'a> {
    pub(super) fn search_greedily(&mut self, budget: &mut Budget) -> RungResult {
        let view = self.view.for_search();
        let task = view.task();
        let search = Search::new(task, task.win.clone(), budget);
        match search.and_then(|mut search| search.run(&task.initial_state(), budget)) {
            Ok(Some(plan)) => self.accept_plan(view, plan, budget),
            Ok(None) => return self.cannot_be_won(|| None),
            Err(_) => {}
        }
        Continue(())
    }

    pub(super) fn search_by_milestones(&mut self, budget: &mut Budget) -> RungResult {
        let Ok(hunter) = self.hunter(budget) else { return Continue(()) };
        if let Some(plan) = hunter.find_plan(budget) {
            self.note_plan(&plan);
        } else if hunter.is_hopeless() {
            return self.cannot_be_won(|| None);
        }
        Continue(())
    }

    pub(super) fn hunt(&mut self, method: Method, budget: &mut Budget) -> RungResult {
        // A second hunt of one kind is worth it only with a plan that the first did not have.
        let hunt = (method, self.report.goal != Goal::Unknown);
        if self.solved != Solved::Nothing || self.hunts.contains(&hunt) {
            return Continue(());
        }
        self.hunts.push(hunt);
        let task = self.task;
        let progress = self.progress;
        let known = self.report.clone();
        let trap_size = self.settings.trap_size;
        let can_coexist = self.can_coexist;
        let Ok(hunter) = self.hunter(budget) else { return Continue(()) };
        hunter.report_to(move |findings| {
            progress(&with_findings(task, can_coexist, known.clone(), findings));
        });
        // What it has found when the budget ends stands all the same.
        let _ = match method {
            Method::HuntNearby => hunter.hunt_nearby(budget),
            Method::HuntAfar | Method::HuntOn => hunter.hunt_afar(budget),
            _ => hunter.hunt_in_a_trap(trap_size, budget),
        };
        if hunter.is_hopeless() {
            return self.cannot_be_won(|| None);
        }
        let findings = hunter.findings();
        let coverage = hunter.coverage();
        if let Some(plan) = hunter.plan(budget)
            && self.report.goal == Goal::Unknown
        {
            self.note_plan(&plan);
        }
        self.report = with_findings(task, can_coexist, std::mem::take(&mut self.report), findings);
        self.shortfall.coverage = Some(coverage);
        Continue(())
    }

    /// For when the hunter's findings are the ones that stand.
    pub(super) fn polish_findings(&mut self, budget: &Budget) {
        if let Some(hunter) = &mut self.hunter
            && self.solved == Solved::Nothing
            && !self.report.ways_in.is_empty()
        {
            let mut own = budget.beside(1.0);
            own.share(POLISHING, |budget| hunter.polish(budget));
            // Those that it does not come to stay as they are.
            let _ = own.share(POLISHING, |budget| hunter.narrow_formulas(budget));
            let report = std::mem::take(&mut self.report);
            self.report = with_findings(self.task, self.can_coexist, report, hunter.findings());
        }
    }

    /// It has been told of every plan that is known.
    fn hunter(&mut self, budget: &mut Budget) -> Result<&mut Hunter<'a>, Stop> {
        let hunter = match self.hunter.take() {
            Some(hunter) => hunter,
            None => Hunter::new(self.view.for_search(), budget)?,
        };
        let hunter = self.hunter.insert(hunter);
        for plan in self.new_plans.drain(..) {
            hunter.add_plan(&plan);
        }
        Ok(hunter)
    }
}

fn with_findings(
    task: &Task,
    can_coexist: &dyn Fn(Fact, Fact) -> bool,
    mut report: Report,
    mut findings: Vec<Finding>,
) -> Report {
    for cube in findings.iter_mut().flat_map(|finding| &mut finding.cubes) {
        cube.simplify(task, can_coexist);
    }
    report.ways_in = findings.into_iter().map(|finding| finding.named(task)).collect();
    report.ways_in.sort_by_key(|it| (it.schema, it.witness.len()));
    report.dead_ends = DeadEnds::shown_by(&report.ways_in);
    report
}
