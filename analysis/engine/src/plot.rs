//! What can be proved of a story's plot points and interventions.
//!
//! A sequence break refutes a claim of `before`, and a point that can be skipped one of `needed`, so they are
//! asked as the story's tests are.

use aem_semantics::drama::Influence;
use aem_semantics::ids::IdSet;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::claims::{Inquiry, Way};
use crate::explicit::{Graph, live_states};
use crate::report::{DeadEnds, PlotReport};
use crate::task::{Action, Formula};
use crate::{ActionId, Budget, Move, State, Stop, Task, ladder};

/// The most of the budget that one question may have.
const SHARE: f64 = 0.1;
/// How many of the states where an intervention can be used are tried first.
const SPREAD: usize = 24;

impl Task {
    pub fn plot_point(&self, point: usize) -> &Formula {
        &self.rules.watched[point]
    }

    pub fn intervention_precondition(&self, intervention: usize) -> &Formula {
        &self.rules.watched[self.world.drama.points.len() + intervention]
    }

    /// The actions that can bear on a plot point, an intervention or the end of the story.
    pub fn actions_that_affect_the_plot(&self) -> IdSet<ActionId> {
        let of_the_drama = self.rules.watched.iter().take(self.world.drama.conditions().count());
        let variables =
            self.relevant_variables(&self.terminal_conditions().chain(of_the_drama).collect_vec());
        let affects = |&id: &ActionId| self.actions()[id].writes().any(|(it, _)| variables[it]);
        self.actions().keys().filter(affects).collect()
    }

    /// Whether some move changes both what the formula reads and what the end of the story depends on.
    fn can_move_the_story_with(&self, formula: &Formula) -> bool {
        let story = self.story_variables();
        let mut read = FixedBitSet::with_capacity(self.variables.len());
        formula.visit(&mut |literal| read.insert(literal.variable()));
        let writes = |action: &Action, set: &FixedBitSet| action.writes().any(|(it, _)| set[it]);
        read.ones().any(|it| self.variables[it].is_derived)
            || self.actions().iter().any(|it| writes(it, &read) && writes(it, &story))
    }
}

struct PlotChecker<'a, 't> {
    task: &'t Task,
    inquiry: &'a mut Inquiry<'t>,
    may_have_dead_ends: bool,
    report: PlotReport,
}

pub(crate) fn analyse(
    inquiry: &mut Inquiry<'_>,
    dead_ends: DeadEnds,
    budget: &mut Budget,
) -> PlotReport {
    let task = inquiry.task;
    let may_have_dead_ends = dead_ends != DeadEnds::None;
    let mut checker =
        PlotChecker { task, inquiry, may_have_dead_ends, report: PlotReport::default() };
    let witnesses = (0..task.world.drama.points.len())
        .map(|point| checker.check_point(point, budget))
        .collect_vec();
    for intervention in 0..task.world.drama.interventions.len() {
        budget.share(SHARE, |budget| checker.check_intervention(intervention, budget));
    }
    checker.derive_order(&witnesses, budget);
    checker.report
}

impl PlotChecker<'_, '_> {
    fn way(&self, from: &[u64], target: &Formula, avoided: &Formula, budget: &mut Budget) -> Way {
        budget.share(SHARE, |budget| ladder::find_way(self.task, from, target, avoided, budget))
    }

    /// From the start, for a question that a finding depends on.
    fn ask(&mut self, target: &Formula, avoided: &Formula, budget: &mut Budget) -> Way {
        budget
            .share(SHARE, |budget| self.inquiry.way(target, avoided, budget))
            .inspect_err(|_| self.report.open_questions += 1)
    }

    /// Gives a way to the point.
    fn check_point(&mut self, point: usize, budget: &mut Budget) -> Option<Vec<Move>> {
        let task = self.task;
        let written = &self.task.world.drama.points[point];
        let Some(witness) = self.ask(task.plot_point(point), &Formula::FALSE, budget).ok()? else {
            let reason = budget.share(SHARE, |budget| {
                self.inquiry.reason(&written.condition, task.plot_point(point), budget)
            });
            self.report.unreachable.push((point, reason));
            return None;
        };
        for &required in &written.after {
            if let Ok(Some(moves)) =
                self.ask(task.plot_point(point), task.plot_point(required), budget)
            {
                self.report.sequence_breaks.push((point, required, moves));
            }
        }
        if written.is_essential
            && let Ok(Some(moves)) = self.ask(&task.won(), task.plot_point(point), budget)
        {
            self.report.skippable.push((point, moves));
        }
        Some(witness)
    }

    fn check_intervention(&mut self, index: usize, budget: &mut Budget) -> Option<()> {
        let task = self.task;
        let all = &self.task.world.drama.interventions;
        let influence = all[index].influence;
        let point = task.plot_point(all[index].point);
        let is_usable = Formula::all([
            task.intervention_precondition(index).clone(),
            task.win.negated(),
            task.loss.negated(),
        ]);
        let is_ever_denied = task.world.drama.has_synthetic_interventions
            || all.iter().any(|it| {
                it.influence == Influence::TemporarilyDeny && it.point == all[index].point
            });
        let first = if influence == Influence::ReEnable && !is_ever_denied {
            None
        } else {
            self.ask(&is_usable, point, budget).ok()?
        };
        let Some(first) = first else {
            self.report.unusable.push(index);
            return None;
        };
        let may_harm = match influence {
            Influence::Cause => self.may_have_dead_ends,
            Influence::Deny => task.can_move_the_story_with(point),
            _ => false,
        };
        if may_harm {
            match self.find_harm(first, &is_usable, influence, point, budget) {
                Ok(harm) => self.report.softlocks.extend(harm.map(|moves| (index, moves))),
                Err(_) => self.report.open_questions += 1,
            }
        }
        Some(())
    }

    /// Tries an intervention after the `first` moves that allow it, and then wherever else it may do harm.
    fn find_harm(
        &self,
        first: Vec<Move>,
        is_usable: &Formula,
        influence: Influence,
        point: &Formula,
        budget: &mut Budget,
    ) -> Way {
        if let Ok(Some(harm)) = self.harm(first, influence, point, budget) {
            return Ok(Some(harm));
        }
        let is_denial = influence == Influence::Deny;
        let occasion = Formula::all([is_usable.clone(), point.negated()]);
        let (question, occasion) =
            self.task.reach_avoid(&self.task.win, point).relevant_to(&occasion);
        let mut graph = Graph::new(&question);
        // What was listed serves all the same.
        let listed = budget.keeping(0.6, |budget| graph.complete(budget));
        let is_whole = listed.is_ok() && graph.is_exhaustive();
        let mut suspects =
            graph.ids().filter(|&id| question.holds(graph.state(id), &occasion)).collect_vec();
        if is_denial && is_whole {
            let live = live_states(&graph, budget)?;
            suspects.retain(|&id| !live.contains(id));
        }
        // Evenly spread at first, in case the budget does not last.
        let stride = suspects.len().div_ceil(SPREAD);
        for first in 0..stride {
            for &id in suspects[first..].iter().step_by(stride) {
                let harm =
                    self.harm(question.name_path(&graph.path_to(id)), influence, point, budget)?;
                if harm.is_some() {
                    return Ok(harm);
                }
            }
        }
        if is_whole { Ok(None) } else { Err(Stop::Work) }
    }

    /// The moves to where the story cannot be won, if it could be before the intervention was used after `moves`.
    fn harm(
        &self,
        moves: Vec<Move>,
        influence: Influence,
        point: &Formula,
        budget: &mut Budget,
    ) -> Way {
        let task = self.task;
        let before: State = self.task.follow(&moves);
        let (moves, avoided) = match influence {
            Influence::Cause => {
                let question = task.reach_avoid(point, &Formula::FALSE).starting_at(&before);
                let Some(caused) = ladder::shortest_plan(&question, budget)? else {
                    return Ok(None);
                };
                ([moves, caused].concat(), &Formula::FALSE)
            }
            _ => (moves, point),
        };
        let after = task.follow(&moves);
        let is_harmed = !task.holds(&after, &task.loss)
            && self.way(&after, &task.win, avoided, budget)?.is_none()
            && self.way(&before, &task.win, &Formula::FALSE, budget)?.is_some();
        Ok(is_harmed.then_some(moves))
    }

    /// One point comes before another if there is no way to that without it. Each way that is found
    /// clears all the points that it does not pass.
    fn derive_order(&mut self, witnesses: &[Option<Vec<Move>>], budget: &mut Budget) {
        let task = self.task;
        let passed = |moves: &[Move]| {
            let states =
                (0..=moves.len()).map(|length| task.follow(&moves[..length])).collect_vec();
            (0..witnesses.len())
                .filter(|&it| states.iter().any(|state| task.holds(state, task.plot_point(it))))
                .collect_vec()
        };
        for (later, witness) in witnesses.iter().enumerate() {
            let mut suspects = witness.as_deref().map(passed).unwrap_or_default();
            suspects.retain(|&it| it != later);
            while let Some(earlier) = suspects.pop() {
                let [target, avoided] = [later, earlier].map(|it| task.plot_point(it));
                match budget.share(SHARE, |budget| self.inquiry.way(target, avoided, budget)) {
                    Ok(None) => self.report.order.push((earlier, later)),
                    Ok(Some(moves)) => {
                        let passed = passed(&moves);
                        suspects.retain(|it| passed.contains(it));
                    }
                    Err(_) => {}
                }
            }
        }
        self.report.order.sort_unstable();
    }
}
