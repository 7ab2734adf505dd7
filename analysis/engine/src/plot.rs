//! What can be proved of a story's plot points and interventions.
//!
//! Every question here is whether play can get somewhere before some condition has ever held. That is
//! a planning task, in which the condition is a losing ending.

use std::sync::Arc;

use aem_semantics::drama::Influence;
use aem_semantics::{Reward, World};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::explain::Explainer;
use crate::explicit::Graph;
use crate::report::{PlotReport, Reason, Root};
use crate::task::{Formula, Rules};
use crate::{Budget, Move, State, Stop, Task, queries};

/// The most of the budget that one question may have.
const SHARE: f64 = 0.1;
/// An intervention is tried in so many of the first states where it can be used, evenly spread.
const LISTED_STATES: usize = 20_000;
const TRIED_STATES: usize = 24;

type Way = Result<Option<Vec<Move>>, Stop>;

impl Task {
    pub fn plot_point(&self, point: usize) -> &Formula {
        &self.rules.watched[point]
    }

    pub fn intervention_precondition(&self, intervention: usize) -> &Formula {
        &self.rules.watched[self.world.drama.points.len() + intervention]
    }

    /// The actions that can bear on a plot point, an intervention or the end of the story.
    pub fn actions_that_affect_the_plot(&self) -> FixedBitSet {
        let variables = self.relevant_variables(
            &self.terminal_conditions().chain(&self.rules.watched).collect_vec(),
        );
        let mut actions: FixedBitSet = self
            .actions()
            .iter()
            .positions(|it| it.writes().any(|(variable, _)| variables[variable]))
            .collect();
        actions.grow(self.actions().len());
        actions
    }

    /// The task of reaching `target` while `shunned` has never held, and the story has not ended before.
    fn quest(&self, target: &Formula, shunned: &Formula) -> Self {
        let mut rules = Rules {
            goal: vec![Formula::all([target.clone(), shunned.negated()])],
            endings: [shunned, &self.win, &self.loss].map(|it| (it.clone(), Reward(-1.0))).into(),
            ..self.rules.clone()
        };
        // Relaxed reachability knows nothing of endings, but with these gone it settles most questions.
        if let Formula::Literal(literal) = shunned
            && let Some(fact) = literal.fact()
        {
            rules.actions.retain(|action| {
                let last = action.effects.iter().rfind(|it| it.fact.variable == fact.variable);
                !last.is_some_and(|it| it.fact == fact && it.when.is_none())
            });
        }
        self.with_rules(rules)
    }
}

struct Inquiry<'a> {
    task: &'a Task,
    report: PlotReport,
}

pub(crate) fn analyse(task: &Task, budget: &mut Budget) -> PlotReport {
    let mut inquiry = Inquiry { task, report: PlotReport::default() };
    let witnesses = (0..task.world.drama.points.len())
        .map(|point| inquiry.check_point(point, budget))
        .collect_vec();
    for intervention in 0..task.world.drama.interventions.len() {
        budget.share(SHARE, |budget| inquiry.check_intervention(intervention, budget));
    }
    inquiry.derive_order(&witnesses, budget);
    inquiry.report
}

impl Inquiry<'_> {
    fn way(&self, from: &[u64], target: &Formula, shunned: &Formula, budget: &mut Budget) -> Way {
        budget.spend(300 * self.task.actions().len())?;
        let quest = self.task.quest(target, shunned).starting_at(from);
        budget.share(SHARE, |budget| queries::find_plan(&quest, budget))
    }

    /// From the start, for a question that a finding depends on.
    fn ask(&mut self, target: &Formula, shunned: &Formula, budget: &mut Budget) -> Way {
        self.way(&self.task.initial_state(), target, shunned, budget)
            .inspect_err(|_| self.report.open_questions += 1)
    }

    /// Gives a way to the point.
    fn check_point(&mut self, point: usize, budget: &mut Budget) -> Option<Vec<Move>> {
        let (task, written) = (self.task, &self.task.world.drama.points[point]);
        let Some(witness) = self.ask(task.plot_point(point), &Formula::FALSE, budget).ok()? else {
            self.report.unreachable.push((point, self.reason(point)));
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
            && let Ok(Some(moves)) = self.ask(&task.win, task.plot_point(point), budget)
        {
            self.report.skippable.push((point, moves));
        }
        Some(witness)
    }

    /// As if the point were the goal.
    fn reason(&self, point: usize) -> Reason {
        let mut task = self.task.with_rules(Rules {
            goal: vec![self.task.plot_point(point).clone()],
            ..self.task.rules.clone()
        });
        task.world = Arc::new(World {
            goal: Some(vec![task.world.drama.points[point].condition.clone()]),
            ..World::clone(&task.source)
        });
        let reason = Explainer::new(&task, None).goal().filter(|_| !task.source.is_intentional());
        reason.unwrap_or_else(|| Reason::plain(vec![0], Root::Never))
    }

    fn check_intervention(&mut self, index: usize, budget: &mut Budget) -> Option<()> {
        let (task, all) = (self.task, &self.task.world.drama.interventions);
        let (influence, point) = (all[index].influence, task.plot_point(all[index].point));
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
        if matches!(influence, Influence::Deny | Influence::Cause) {
            let mut occasions =
                [first].into_iter().chain(self.occasions(&is_usable, point, budget));
            let harm = occasions.find_map(|moves| self.harm(moves, influence, point, budget));
            self.report.softlocks.extend(harm.map(|moves| (index, moves)));
        }
        Some(())
    }

    /// Ways to some of the states in which an intervention can be used.
    fn occasions(
        &self,
        is_usable: &Formula,
        point: &Formula,
        budget: &mut Budget,
    ) -> Vec<Vec<Move>> {
        let quest = self.task.quest(&Formula::FALSE, point);
        let mut graph = Graph::new(&quest);
        // What was listed serves all the same.
        let _ =
            budget.keeping(0.7, |budget| graph.grow_until(budget, |it| it.len() > LISTED_STATES));
        let fits = |&id: &usize| {
            quest.holds(graph.state(id), is_usable) && !quest.holds(graph.state(id), point)
        };
        let states = (0..graph.len()).filter(fits).collect_vec();
        states
            .iter()
            .step_by(states.len().div_ceil(TRIED_STATES).max(1))
            .map(|&id| quest.name_path(&graph.path_to(id)))
            .collect()
    }

    /// The moves to where the story cannot be won, if it could be before the intervention was used after `moves`.
    fn harm(
        &self,
        moves: Vec<Move>,
        influence: Influence,
        point: &Formula,
        budget: &mut Budget,
    ) -> Option<Vec<Move>> {
        let (task, before): (_, State) = (self.task, self.task.follow(&moves));
        let (moves, shunned) = match influence {
            Influence::Cause => {
                let quest = task.quest(point, &Formula::FALSE).starting_at(&before);
                ([moves, queries::shortest_plan(&quest, budget).ok()??].concat(), &Formula::FALSE)
            }
            _ => (moves, point),
        };
        let after = task.follow(&moves);
        let is_stuck = !task.holds(&after, &task.loss)
            && self.way(&after, &task.win, shunned, budget) == Ok(None);
        (is_stuck && self.way(&before, &task.win, &Formula::FALSE, budget).ok()?.is_some())
            .then_some(moves)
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
                match self.way(
                    &task.initial_state(),
                    task.plot_point(later),
                    task.plot_point(earlier),
                    budget,
                ) {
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
