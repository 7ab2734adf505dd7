//! What a solved task, or its solved reduction, adds to the report.

use std::ops::ControlFlow::{Break, Continue};

use aem_semantics::Side;

use super::{Ladder, RungResult, Solved};
use crate::diagnose::{self, Diagnosis, Reach, SolvedSpace};
use crate::reduce::TaskView;
use crate::report::{DeadEnds, Defence, Goal, SolvedStates, WayIn};
use crate::task::{Formula, Renumbering, StateMap};
use crate::{Budget, Stop};

/// A report may be held for long, and beside many others, so it keeps only this part of the budget's memory.
const KEPT_PART: usize = 16;

impl Ladder<'_> {
    pub(super) fn conclude(
        &mut self,
        view: TaskView<'_>,
        solved: Result<impl SolvedSpace, Stop>,
        reach: &impl Reach,
        budget: &mut Budget,
    ) -> RungResult {
        let diagnosis = match solved.and_then(|space| self.diagnose(view, space, budget)) {
            Ok(diagnosis) if self.report.goal != Goal::Unknown => diagnosis,
            unfinished => {
                self.shortfall.stop = unfinished.err().unwrap_or(Stop::Work);
                return Continue(());
            }
        };
        let stop = diagnosis.stop;
        // An earlier rung may have got further with the game.
        let is_news = stop.is_none() || self.solved < Solved::Task;
        if !is_news || !self.accept_diagnosis(view, diagnosis, budget) {
            return Continue(());
        }
        self.solved = if view.is_reduced() { Solved::Reduction } else { Solved::Task };
        self.settle_unseen(view, reach, budget);
        self.shortfall.stop = stop.unwrap_or(Stop::Work);
        let is_open = |it: &WayIn| !it.is_covered || it.defence == Defence::Unproved;
        if self.report.ways_in.iter().any(is_open) { Continue(()) } else { Break(()) }
    }

    /// Keeps what the space knows of single states, even if the budget ends before it is explained.
    fn diagnose(
        &mut self,
        view: TaskView<'_>,
        mut space: impl SolvedSpace,
        budget: &mut Budget,
    ) -> Result<Diagnosis, Stop> {
        let plays_the_game = self.task.world.cast.has_player() && !view.is_reduced();
        let mut game = None;
        let diagnosis = diagnose::diagnose(&mut space, plays_the_game, &mut game, budget);
        let is_player_harmless =
            diagnosis.as_ref().is_ok_and(|it| it.is_player_harmless(view.task()));
        let is_news =
            game.is_some() || is_player_harmless || !self.report.solution.has_solved_states();
        if is_news
            && !budget.is_cancelled()
            && let Some(classifier) = space.classifier(game, budget.memory() / KEPT_PART)
        {
            let map = StateMap::new(view.extend(&self.abstraction), self.given, view.task());
            self.report.solution.keep(SolvedStates { map, classifier, is_player_harmless });
        }
        diagnosis
    }

    /// Says whether every finding could be restored.
    fn accept_diagnosis(
        &mut self,
        view: TaskView<'_>,
        diagnosis: Diagnosis,
        budget: &mut Budget,
    ) -> bool {
        let task = self.task;
        let mut ways_in = Vec::new();
        for finding in diagnosis.findings {
            let Some(mut finding) = view.restore_finding(finding, budget) else { return false };
            budget.share(0.003, |budget| finding.try_to_prove_forced(task, budget));
            let way_in = finding.named(task);
            let is_lumped = diagnosis.lumped.contains(&way_in.schema);
            let others = if is_lumped { self.other_mistakes(&way_in) } else { Vec::new() };
            ways_in.push(way_in);
            ways_in.extend(others);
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
        let task = self.task;
        let shown = self.task.number_path(&all.witness);
        let is_other = |it: &&WayIn| {
            let fatal = task.number_path(&it.witness).last().copied();
            it.schema == all.schema
                && it.is_blamed
                && !fatal
                    .zip(shown.last())
                    .is_some_and(|(own, &other)| task.do_the_same(own, other))
        };
        let inherit = |it: &WayIn| WayIn {
            is_covered: all.is_covered,
            instances: Some(0),
            defence: if all.defence.foils_the_player() && it.defence == Defence::Unproved {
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

    fn settle_unseen(&mut self, view: TaskView<'_>, reach: &impl Reach, budget: &mut Budget) {
        let numbers = Renumbering::new(self.variables);
        for schema in std::mem::take(&mut self.unseen) {
            let instances = self.whole.instances(schema).iter();
            let applicable = Formula::any(instances.map(|action| action.precondition.to_formula()));
            let mut is_relevant = true;
            applicable.visit(&mut |fact| is_relevant &= self.variables[fact.variable()]);
            if !is_relevant {
                continue;
            }
            let applicable = view.reduce_formula(&numbers.formula(&applicable));
            if budget.keeping(0.8, |budget| reach.ever_holds(&applicable, true, budget))
                == Ok(false)
            {
                self.report.unreachable_actions.push((schema, self.explainer.action(schema)));
            } else if view.is_reduced() {
                self.unseen.push(schema);
            }
        }
    }
}
