//! Worlds in which a fluent may grow past the values that were grounded.
//!
//! If no play gets there, the task is exact. If some play does, nothing is known of what lies beyond.
//! A plan that stays within the range is still a plan, and a state is still a dead-end if it stays one
//! when getting beyond counts as a win. All else is open.

use aem_semantics::{Name, Reward};

use crate::report::{DeadEnds, Defence, Goal, Shortfall};
use crate::task::{Formula, Rules};
use crate::{Budget, Report, Task, ladder, queries};

impl Task {
    /// A fluent that is not proved to stay within its range, and whether it is proved not to.
    pub(crate) fn may_outgrow(&self, budget: &mut Budget) -> Option<(Name, bool)> {
        let (_, first) = self.rules.limits.first()?;
        let ends = self
            .rules
            .endings
            .iter()
            .map(|it| it.0.clone())
            .chain([Formula::all(self.rules.goal.clone())]);
        let endings = ends.map(|it| (it, Reward(-1.0))).chain(self.limits_as_wins()).collect();
        let task = self.with_rules(Rules {
            goal: vec![Formula::FALSE],
            endings,
            limits: Vec::new(),
            ..self.rules.clone()
        });
        match budget.share(0.25, |budget| queries::find_plan(&task, budget)) {
            Ok(None) => None,
            Ok(Some(path)) => Some((self.outgrown(&self.follow(&path))?.clone(), true)),
            Err(_) => Some((first.clone(), false)),
        }
    }

    fn limits_as_wins(&self) -> impl Iterator<Item = (Formula, Reward)> {
        self.rules.limits.iter().map(|(beyond, _)| (beyond.clone(), Reward(0.0)))
    }
}

pub(crate) fn analyse(
    task: &Task,
    settings: ladder::Settings,
    budget: &mut Budget,
    progress: &mut dyn FnMut(&Report),
) -> Report {
    if task.rules.limits.is_empty() {
        return ladder::climb(task, settings, budget, progress);
    }
    let mut rules = Rules { limits: Vec::new(), ..task.rules.clone() };
    let Some(outgrown) = task.may_outgrow(budget) else {
        return ladder::climb(&task.with_rules(rules), settings, budget, progress);
    };
    let plan = budget.share(0.35, |budget| queries::find_plan(task, budget)).ok().flatten();
    rules.endings.extend(task.limits_as_wins());
    let hopeful = ladder::climb(&task.with_rules(rules), settings, budget, &mut |_| {});
    let goal = match hopeful.goal {
        Goal::Unreachable(_) => return hopeful,
        Goal::Reachable(path) if task.outgrown(&task.follow(&path)).is_none() => {
            Goal::Reachable(path)
        }
        _ => plan.map_or(Goal::Unknown, Goal::Reachable),
    };
    let mut ways_in = if goal == Goal::Unknown { Vec::new() } else { hopeful.ways_in };
    for way_in in &mut ways_in {
        way_in.instances = None;
        if !matches!(way_in.defence, Defence::None { .. } | Defence::Abstain) {
            way_in.defence = Defence::Unproved;
        }
    }
    let dead_ends = match hopeful.dead_ends {
        _ if ways_in.is_empty() => DeadEnds::Unknown,
        DeadEnds::Forced => DeadEnds::Forced,
        _ => DeadEnds::Reachable,
    };
    let shortfall = Shortfall { outgrown: Some(outgrown), ..Shortfall::BARE };
    Report { goal, dead_ends, ways_in, shortfall: Some(shortfall), ..Report::default() }
}
