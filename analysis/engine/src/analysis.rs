//! All that is asked of a world: the ladder's verdicts, and then the checks on its endings, its tests, its plot,
//! its updates, its points of no return, what its dead-ends lose, and its task network.

use std::cell::RefCell;

use aem_semantics::Formalism;

use crate::cause::{self, Investigator};
use crate::claims::{self, Inquiry};
use crate::ladder::{self, Settings};
use crate::report::{Fate, Forfeit};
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
    let (mut report, mut investigator) = judge(task, plans, settings, &cancel, progress);
    let formalism = task.source.formalism();
    if formalism.wins_by_state() {
        inquire(task, plans, settings, &cancel, &mut report, progress);
    }
    // Each of these has a part of its own, so that the others cannot starve it.
    report.clashes = task.clashing_moves(&mut Budget::new(settings.effort / 10.0, cancel.clone()));
    let mut own = Budget::new(settings.effort / 50.0, cancel.clone());
    // A point whose cost is not found in time is taken to be harmless.
    let points = &mut report.points_of_no_return;
    let _ = forfeits::find(task, points, &report.solution, &mut investigator, &mut own);
    // A move does not close off an ending that was never open.
    for (ending, fate) in report.endings.iter().enumerate() {
        if let Fate::Unreachable(_) = fate {
            for point in &mut report.points_of_no_return {
                point.forfeits.retain(|it| *it != Forfeit::Ending(ending));
            }
        }
    }
    if task.source.network.has_roles() {
        let share = if formalism == Formalism::Hierarchical { 1.0 } else { 0.2 };
        let mut budget = Budget::for_task(task, settings.effort, cancel.clone());
        budget.share(share, |budget| network::analyse(task, plans, &mut report, budget));
    }
    (!cancel.is_cancelled()).then_some(report)
}

/// Only the goal and the dead-ends, as a check finds them.
pub fn analyse_for_play(task: &Task, plans: &[Vec<Move>], settings: Settings) -> Report {
    judge(task, plans, settings, &Cancel::default(), &|_| {}).0
}

/// The ladder's verdicts, with short witnesses and with causes.
fn judge<'t>(
    task: &'t Task,
    plans: &[Vec<Move>],
    settings: Settings,
    cancel: &Cancel,
    progress: &dyn Fn(&Report),
) -> (Report, Investigator<'t>) {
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
    (report, investigator)
}

/// The endings, the tests and the plot, which share the plays that any of them finds.
fn inquire(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    cancel: &Cancel,
    report: &mut Report,
    progress: &dyn Fn(&Report),
) {
    let world = &task.world;
    let has_a_plot = !world.drama.points.is_empty() && report.goal.plan().is_some();
    if world.endings.is_empty() && world.tests.is_empty() && !has_a_plot {
        return;
    }
    progress(report);
    let mut inquiry = Inquiry::new(task, settings);
    for plan in plans.iter().map(Vec::as_slice).chain(report.goal.plan()) {
        inquiry.remember(plan);
    }
    let mut budget = Budget::new(settings.effort, cancel.clone());
    report.endings = claims::check_endings(&mut inquiry, &report.goal, &mut budget);
    report.work += budget.spent();

    budget.top_up(claims::TESTS_EFFORT);
    let allowed = budget.left();
    report.tests = claims::check_tests(&mut inquiry, &mut budget);
    report.work += (allowed - budget.left()) as usize;
    if has_a_plot {
        let mut budget = Budget::new(settings.effort / 2.0, cancel.clone());
        report.plot = plot::analyse(&mut inquiry, report.dead_ends, &mut budget);
    }
}
