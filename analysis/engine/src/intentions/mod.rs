//! Tells what cannot happen from what no character has a reason to do.
//!
//! The game is played by the compiled rules, but those reject some stories that an author would accept.
//! So each thing that they find impossible is tried again with intentions ignored. If it is possible
//! there, it is only unmotivated, and a third try shows whether deeper subgoals would motivate it.

mod hidden;
mod reasons;

use std::cell::OnceCell;
use std::sync::Arc;

use aem_semantics::World;
use aem_semantics::narrative::Attitude;
use aem_semantics::narrative::motives::{self, MAX_DEPTH};

pub use self::reasons::Motive;
use crate::explain::Explainer;
use crate::report::{Defence, Goal, MissingMotive, Shortfall};
use crate::task::Formula;
use crate::{Budget, Move, Report, Settings, Task, ground, ladder};

struct MotiveChecker<'a> {
    task: &'a Task,
    /// With intentions ignored.
    free: Task,
    /// With subgoals to any depth.
    deep: OnceCell<Option<Task>>,
    effort: f64,
}

pub(crate) fn analyse(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    budget: &mut Budget,
) -> Report {
    let mut compiled =
        budget.keeping(0.3, |budget| ladder::climb(task, plans, settings, budget, &|_| {}));
    // Play goes by the compiled rules, whatever the findings come to say of the others.
    compiled.draw_implications(task);
    let solution = compiled.solution.clone();
    Report { solution, ..sort_out(task, compiled, settings, budget) }
}

fn sort_out(task: &Task, mut report: Report, settings: Settings, budget: &mut Budget) -> Report {
    let free = match ground::as_it_is(&task.source, &task.source, settings.effort, &|| {}) {
        Ok(free) if !budget.is_cancelled() => free,
        _ if report.goal.plan().is_some() && report.ways_in.is_empty() => {
            return Report { unreachable_actions: Vec::new(), ..report };
        }
        _ => return unsettled(),
    };
    let checker = MotiveChecker { task, free, deep: OnceCell::new(), effort: settings.effort };
    let unachievable = budget.share(0.03, |budget| checker.unachievable(budget));
    if report.goal.plan().is_none() {
        report = checker.without_a_plan(report, settings, budget);
    } else {
        budget.share(0.08, |budget| checker.sort_out_actions(&mut report, budget));
        budget.keeping(0.5, |budget| checker.sort_out_dead_ends(&mut report, budget));
        if report.ways_in.iter().any(|it| it.missing_motive.is_some()) {
            hidden::uncover(task, &checker.free, &mut report, settings, budget);
        }
    }
    if report.goal == Goal::Unknown && report.motives.goal.is_none() {
        report.shortfall.get_or_insert(Shortfall::BARE);
    }
    report.motives.unachievable = unachievable;
    report
}

fn unsettled() -> Report {
    Report { shortfall: Some(Shortfall::BARE), ..Report::default() }
}

impl MotiveChecker<'_> {
    fn at_depth(&self, depth: Option<usize>) -> Option<Task> {
        let source = &self.task.source;
        ground::as_it_is(&Arc::new(motives::compile(source, depth)), source, self.effort, &|| {})
            .ok()
    }

    fn without_a_plan(&self, compiled: Report, settings: Settings, budget: &mut Budget) -> Report {
        let free =
            budget.keeping(0.3, |budget| ladder::climb(&self.free, &[], settings, budget, &|_| {}));
        match (&compiled.goal, &free.goal) {
            (_, Goal::Unreachable(_)) => free,
            (Goal::Unreachable(_), Goal::Reachable(story)) => {
                let mut report = Report::default();
                report.motives.goal = self.missing_motive(&[], story.clone(), budget);
                report
            }
            _ => Report { shortfall: compiled.shortfall.or(free.shortfall), ..unsettled() },
        }
    }

    /// Why the characters do not play `sequel`, which would win after `past`.
    fn missing_motive(
        &self,
        past: &[Move],
        sequel: Vec<Move>,
        budget: &mut Budget,
    ) -> Option<MissingMotive> {
        let deep = self.deep.get_or_init(|| self.at_depth(None)).as_ref();
        let deeper =
            deep.map(|deep| budget.share(0.04, |budget| deep.way_to(past, &deep.win, budget)));
        let is_beyond_depth = !matches!(deeper, Some(Ok(None)));
        let deeper = deeper.and_then(Result::ok).flatten();
        let depths = std::iter::successors(Some(self.task.source.intention_depth + 1), |&it| {
            Some(it + 1 + it / 8)
        });
        let depth = deeper.as_ref().and_then(|sequel| {
            let story = [past, sequel].concat();
            let mut depths =
                depths.take_while(|&depth| depth <= MAX_DEPTH && !budget.is_cancelled());
            depths.find(|&depth| {
                self.at_depth(Some(depth)).is_some_and(|it| it.first_refusal(&story).is_none())
            })
        });
        let story = [past, &deeper.unwrap_or(sequel)].concat();
        let (step, character) = self.task.first_refusal(&story)?;
        Some(MissingMotive { story, step, character, depth, may_be_depth: is_beyond_depth })
    }

    fn sort_out_dead_ends(&self, report: &mut Report, budget: &mut Budget) {
        let count = report.ways_in.len();
        for (index, way_in) in report.ways_in.iter_mut().enumerate() {
            budget.keeping(1.0 - 1.0 / (count - index) as f64, |budget| {
                match budget.keeping(0.3, |budget| {
                    self.free.way_to(&way_in.witness, &self.free.win, budget)
                }) {
                    Ok(Some(sequel)) => {
                        way_in.missing_motive =
                            self.missing_motive(&way_in.witness, sequel, budget);
                    }
                    Ok(None) => {}
                    // It may be only a motive that is wanting, and that is never an error.
                    Err(_) => {
                        way_in.defence = Defence::Moot;
                        report.shortfall.get_or_insert(Shortfall::BARE);
                    }
                }
            });
        }
    }

    fn sort_out_actions(&self, report: &mut Report, budget: &mut Budget) {
        let free = &self.free;
        let explainer = Explainer::new(&self.free, None);
        for (schema, _) in std::mem::take(&mut report.unreachable_actions) {
            let instances = free.instances(schema);
            let is_possible = Formula::any(instances.iter().map(|it| it.precondition.to_formula()));
            let target = Formula::all([is_possible, free.win.negated(), free.loss.negated()]);
            match budget.share(0.01, |budget| free.way_to(&[], &target, budget)) {
                Ok(None) => report.unreachable_actions.push((schema, explainer.action(schema))),
                Ok(Some(_)) => report.motives.idle_actions.push(schema),
                Err(_) => {}
            }
        }
    }

    /// The intentions of `:init` that hold in no state, whatever anyone does.
    fn unachievable(&self, budget: &mut Budget) -> Vec<aem_semantics::Atom> {
        // A story may well end before an intention is met, so here it goes on. That lets the fluents go further
        // too, so it is grounded anew.
        let source = &self.task.source;
        let endless = Arc::new(World { goal: None, endings: Vec::new(), ..World::clone(source) });
        let Ok(free) = ground::as_it_is(&endless, &endless, self.effort, &|| {}) else {
            return Vec::new();
        };
        let is_unachievable = |atom: &&aem_semantics::Atom| {
            let target =
                Attitude::intention(atom).and_then(|it| free.number_formula(&it.literal.formula()));
            target.is_some_and(|target| {
                budget.share(0.003, |budget| free.way_to(&[], &target, budget)) == Ok(None)
            })
        };
        free.world.init.iter().filter(is_unachievable).cloned().collect()
    }
}
