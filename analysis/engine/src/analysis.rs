//! All that is asked of a world: the ladder's verdicts, and then the checks on its plot, its updates, its
//! points of no return, what its dead-ends lose, and its task network.

use std::cell::RefCell;

use aem_semantics::Formalism;

use crate::cause::{self, Investigator};
use crate::ladder::{self, Settings};
use crate::{Budget, Cancel, Move, Report, Task, forfeits, intentions, network, plot, witnesses};

/// What the task alone proves. `None` if cancelled.
pub fn analyse(task: &Task, settings: Settings, cancel: Cancel) -> Option<Report> {
    analyse_with(task, &[], settings, cancel, &|_| {})
}

/// The same with some `plans` that win, or for an `:htn`, that can be taken. Calls `progress` with what is
/// known each time that there is more.
pub fn analyse_with(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    cancel: Cancel,
    progress: &dyn Fn(&Report),
) -> Option<Report> {
    let mut budget = Budget::for_task(task, settings.effort, cancel.clone());
    let investigator = RefCell::new(Investigator::new(task));
    let for_causes = || Budget::new(settings.effort * cause::EFFORT, cancel.clone());
    let for_announcements = RefCell::new(for_causes());
    let announce = |report: &Report| {
        let mut report = report.clone();
        investigator.borrow_mut().explain(&mut report.ways_in, &mut for_announcements.borrow_mut());
        report.draw_implications(task);
        progress(&report);
    };
    let formalism = task.source.formalism();
    let mut report = match formalism {
        Formalism::Classical => ladder::climb(task, plans, settings, &mut budget, &announce),
        Formalism::Intentional => intentions::analyse(task, plans, settings, &mut budget),
        // An `:htn` says which stories there are, so what the bare actions could do is beside the point.
        Formalism::Hierarchical => Report::default(),
    };
    report.work = budget.spent();
    if formalism.wins_by_state() {
        report.draw_implications(task);
    }
    let mut own = for_causes();
    if own.keeping(0.8, |budget| witnesses::shorten_all(task, &mut report, budget)) {
        report.draw_implications(task);
    }
    let mut investigator = investigator.into_inner();
    investigator.explain(&mut report.ways_in, &mut own);
    if !task.world.drama.points.is_empty() && report.goal.plan().is_some() {
        progress(&report);
        report.plot = plot::analyse(
            task,
            report.dead_ends,
            &mut Budget::new(settings.effort / 2.0, cancel.clone()),
        );
    }
    // Each of these has a part of its own, so that the others cannot starve it.
    report.clashes = task.clashing_moves(&mut Budget::new(settings.effort / 10.0, cancel.clone()));
    let mut own = Budget::new(settings.effort / 50.0, cancel.clone());
    // A point whose cost is not found in time is taken to be harmless.
    let points = &mut report.points_of_no_return;
    let _ = forfeits::find(task, points, &report.solution, &mut investigator, &mut own);
    if task.source.network.has_roles() {
        let share = if formalism == Formalism::Hierarchical { 1.0 } else { 0.2 };
        let mut budget = Budget::for_task(task, settings.effort, cancel);
        budget.share(share, |budget| network::analyse(task, plans, &mut report, budget));
    }
    (!budget.is_cancelled()).then_some(report)
}
