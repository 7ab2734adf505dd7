//! What was proved of a world before an edit, proved again after it.
//!
//! Most of a hunt goes into finding the paths, and little into proving where they end. So the old
//! plan and witnesses are replayed by name in the new task, and the hunter looks into those alone.
//! Nothing old is believed: a path is only a hint of where to look, and each finding is made anew.

use aem_semantics::Formalism;
use itertools::Itertools;

use crate::cause::{self, Investigator};
use crate::diagnose::Finding;
use crate::hunt::Hunter;
use crate::reduce::{Reduction, TaskView};
use crate::report::{DeadEnds, Defence, Goal, WayIn};
use crate::{ActionId, Budget, Move, Outcome, Report, Task};

/// The most that it may take, beside the whole budget of a search. That search waits for it.
const SHARE: f64 = 0.15;

/// The paths of a report that has a plan.
#[derive(Debug)]
pub struct Evidence {
    plan: Vec<Move>,
    witnesses: Vec<Vec<Move>>,
}

impl Evidence {
    pub fn new(plan: Vec<Move>, witnesses: Vec<Vec<Move>>) -> Self {
        Self { plan, witnesses }
    }

    pub fn of(report: &Report) -> Option<Self> {
        // Only a search proves a defence again. Until then, what had one would look like a softlock.
        let is_undefended = |way_in: &&WayIn| {
            !matches!(way_in.defence, Defence::Possible | Defence::Moves(_) | Defence::Withhold(_))
        };
        Some(Self {
            plan: report.goal.plan()?.to_vec(),
            witnesses: report
                .ways_in
                .iter()
                .filter(is_undefended)
                .map(|it| it.witness.clone())
                .collect(),
        })
    }

    pub fn witness_count(&self) -> usize {
        self.witnesses.len()
    }

    /// Calls `progress` with all that holds in `task`, each time that there is more. It tries the
    /// `plans` too.
    pub fn recheck(
        &self,
        task: &Task,
        plans: &[Vec<Move>],
        budget: &mut Budget,
        progress: &mut dyn FnMut(&Report),
    ) {
        // With motives or an `:htn`, a path into a dead state is not yet a finding.
        if task.source.formalism() != Formalism::Classical {
            return;
        }
        let coarse = task.coarsened();
        let whole = coarse.as_ref().map_or(task, |(coarse, _)| coarse);
        let relevant = whole.project(&whole.story_variables(), |_| true);

        let plans = plans.iter().chain([&self.plan]).map(|plan| relevant.retrace(plan));
        let plans =
            plans.filter(|plan| wins(&relevant, plan)).sorted_by_key(Vec::len).collect_vec();
        if !self.witnesses.is_empty() {
            let mut investigator = Investigator::new(task);
            let mut for_causes = budget.beside(cause::EFFORT);
            let progress = &mut |report: &Report| {
                let mut report = report.clone();
                investigator.explain(&mut report.ways_in, &mut for_causes);
                progress(&report);
            };
            budget
                .share(SHARE, |budget| self.recheck_witnesses(&relevant, &plans, progress, budget));
        } else if let Some(plan) = plans.first() {
            progress(&Report::of_plan(&relevant, plan));
        }
    }

    /// Without a plan it says nothing, since the start itself may now be lost.
    fn recheck_witnesses(
        &self,
        task: &Task,
        plans: &[Vec<ActionId>],
        progress: &mut dyn FnMut(&Report),
        budget: &mut Budget,
    ) {
        let reduction = budget.keeping(0.7, |budget| Reduction::new(task, budget));
        let view = reduction.as_ref().map_or(TaskView::Plain(task), TaskView::Reduced).for_search();
        let Ok(mut hunter) = Hunter::new(view, budget) else { return };
        for plan in plans {
            hunter.add_plan(plan);
        }
        let shortest = plans.first().cloned();
        let Some(plan) = shortest.or_else(|| budget.keeping(0.3, |it| hunter.find_plan(it))) else {
            return;
        };

        let mut report = Report::of_plan(task, &plan);
        progress(&report);
        let mut fatal_moves = Vec::new();
        let mut found = |finding: Finding| {
            // After the edit, two paths may go wrong at one earlier move.
            let fatal = finding.witness[finding.witness.len() - 1];
            if fatal_moves.iter().any(|&known| task.do_the_same(known, fatal)) {
                return;
            }
            fatal_moves.push(fatal);
            report.ways_in.push(finding.named(task));
            report.ways_in.sort_by_key(|it| (it.schema, it.witness.len()));
            report.dead_ends = DeadEnds::shown_by(&report.ways_in);
            progress(&report);
        };
        let paths = self.witnesses.iter().map(|witness| task.retrace(witness)).collect_vec();
        // What it has found when the budget ends stands all the same.
        let _ = hunter.revisit(&paths, &mut found, budget);
    }
}

impl Task {
    /// Those of the moves of an earlier version of the world that can still be made, each in its turn.
    pub fn retrace(&self, moves: &[Move]) -> Vec<ActionId> {
        let mut state = self.initial_state();
        let mut path = Vec::new();
        for step in moves {
            if self.outcome(&state) != Outcome::Ongoing {
                break;
            }
            // An edit may have moved the action, so its old number says nothing.
            let arguments = self.number_arguments(step);
            let mut named =
                self.world.actions.iter_enumerated().filter(|(_, it)| it.name == step.name);
            let found =
                named.find_map(|(schema, _)| self.applicable_instance(&state, schema, &arguments));
            let Some(action) = found else { continue };
            let next = self.apply(&state, action);
            if next != state {
                state = next;
                path.push(action);
            }
        }
        path
    }
}

fn wins(task: &Task, path: &[ActionId]) -> bool {
    let states = task.trace(&task.initial_state(), path);
    task.outcome(&states[path.len()]) == Outcome::Win
}

impl Report {
    fn of_plan(task: &Task, plan: &[ActionId]) -> Self {
        Self { goal: Goal::Reachable(task.name_path(plan)), ..Self::default() }
    }

    /// With those of some other ways into dead-ends of its `task` that end where none of its own formulas holds.
    #[must_use]
    pub fn keeping(mut self, task: &Task, ways_in: &[WayIn]) -> Self {
        if self.solution.knows_every_dead_end() {
            return self;
        }
        for way_in in ways_in {
            let end = task.follow(&way_in.witness);
            let describes = |own: &WayIn| {
                own.schema == way_in.schema
                    && task.number_formula(&own.formula).is_some_and(|it| task.holds(&end, &it))
            };
            if !self.ways_in.iter().any(describes) {
                self.ways_in.push(way_in.clone());
            }
        }
        self.ways_in.sort_by_key(|it| it.schema);
        if self.dead_ends == DeadEnds::Unknown {
            self.dead_ends = DeadEnds::shown_by(&self.ways_in);
        }
        self.draw_implications(task);
        self
    }

    /// With the plan and the ways in of `other`, which is of the same task, where this has yet to
    /// catch up with them.
    #[must_use]
    pub fn filled_in_from(&self, other: &Self) -> Self {
        let mut report = self.clone();
        if report.goal == Goal::Unknown {
            report.goal = other.goal.clone();
        }
        // Two hunts seldom show one mistake by the same path, so they are compared action by action.
        for theirs in other.ways_in.chunk_by(|left, right| left.schema == right.schema) {
            let is_alike = |it: &WayIn| it.schema == theirs[0].schema;
            if self.ways_in.iter().filter(|it| is_alike(it)).count() < theirs.len() {
                report.ways_in.retain(|it| !is_alike(it));
                report.ways_in.extend_from_slice(theirs);
            }
        }
        report.ways_in.sort_by_key(|it| it.schema);
        if matches!(report.dead_ends, DeadEnds::Unknown | DeadEnds::Reachable)
            && !report.ways_in.is_empty()
        {
            report.dead_ends = DeadEnds::shown_by(&report.ways_in);
        }
        report
    }
}
