//! The methods in order, cheapest first, each on a share of the budget.

mod census;
mod conclude;
mod exhaust;
mod explore;
mod plans;
mod schedule;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use aem_semantics::{Name, SchemaId};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

pub use self::census::{Census, census};
pub use self::plans::{find_plan, find_way, is_lack_of_plan_conclusive, shortest_plan};
use self::schedule::{Exhaustive, Method};
use crate::explain::Explainer;
use crate::hunt::Hunter;
use crate::mutexes::Mutexes;
use crate::reduce::{Reduction, TaskView};
use crate::report::{DeadEnds, Goal, Reason, Root, Shortfall};
use crate::task::{Abstraction, Action, Fact};
use crate::{ActionId, Budget, Move, Outcome, Report, Task, survey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Multiplies the budget.
    pub effort: f64,
    /// The most facts in a term of a trap.
    pub trap_size: usize,
    pub engine: Engine,
}

/// Which rungs to use. All but the default are for comparing the engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Engine {
    #[default]
    Auto,
    /// The searches and the hunts, which never exhaust a world.
    Traps,
    Explicit,
    /// Decision diagrams over the reachable states.
    Symbolic,
    /// The same over all that mutexes allow, from the goal backwards.
    Backward,
    /// The reduced task before any other, however small the world.
    Reduced,
}

impl Default for Settings {
    fn default() -> Self {
        Self { effort: 1.0, trap_size: 2, engine: Engine::Auto }
    }
}

/// By the task's rules, whatever they were compiled from.
pub(crate) fn climb(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    budget: &mut Budget,
    progress: &dyn Fn(&Report),
) -> Report {
    climb_until(task, plans, settings, budget, progress, |_| false)
}

/// The same, but it stops after the first rung whose report `is_enough`.
pub(crate) fn climb_until(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    budget: &mut Budget,
    progress: &dyn Fn(&Report),
    is_enough: fn(&Report) -> bool,
) -> Report {
    let mutexes = budget.share(0.04, |budget| Mutexes::compute(task, budget)).ok();
    let is_possible =
        |action: &Action| mutexes.as_ref().is_none_or(|it| it.allows(&action.precondition));
    let explainer = Explainer::new(task, mutexes.as_ref());
    let coarse = task.coarsened();
    let whole = coarse.as_ref().map_or(task, |(coarse, _)| coarse);
    let variables = whole.story_variables();
    let relevant = whole.project(&variables, is_possible);
    let projection = Abstraction::projection(whole, &variables);
    let abstraction = match &coarse {
        Some((_, coarsening)) => coarsening.then(&projection),
        None => projection,
    };
    let originals = variables.ones().collect_vec();
    let can_coexist = |left: Fact, right: Fact| {
        let [left, right] = [left, right].map(|it| Fact::new(originals[it.variable()], it.value()));
        mutexes.as_ref().is_none_or(|it| it.allows_pair(left, right))
    };
    let reduction = OnceCell::new();
    let mut ladder = Ladder {
        given: task,
        whole,
        abstraction,
        task: &relevant,
        variables: &variables,
        explainer,
        can_coexist: &can_coexist,
        settings,
        progress,
        reduction: &reduction,
        view: TaskView::Plain(&relevant),
        mutexes: Default::default(),
        hunts: Vec::new(),
        hunter: None,
        new_plans: Vec::new(),
        attempts: Vec::new(),
        is_endless: [false; 2],
        solved: Solved::Nothing,
        unseen: Vec::new(),
        report: Report::default(),
        announced: Report::default(),
        shortfall: Shortfall { largest: largest(&relevant), ..Shortfall::BARE },
    };
    for plan in plans {
        ladder.add_plan(&relevant.number_path(plan));
    }
    if ladder.climb(mutexes.as_ref(), is_enough, budget).is_continue() {
        ladder.polish_findings(budget);
        let found_every_way_in = ladder.solved != Solved::Nothing;
        ladder.report.shortfall = Some(Shortfall { found_every_way_in, ..ladder.shortfall });
    }
    ladder.report
}

struct Ladder<'a> {
    given: &'a Task,
    /// The same with its counters coarsened.
    whole: &'a Task,
    /// The relevant part, which has the `variables` of the whole.
    task: &'a Task,
    variables: &'a FixedBitSet,
    /// From the given task to the relevant part.
    abstraction: Abstraction,
    explainer: Explainer<'a>,
    /// By the mutexes of the whole, for facts of the task.
    can_coexist: &'a dyn Fn(Fact, Fact) -> bool,
    settings: Settings,
    progress: &'a dyn Fn(&Report),

    reduction: &'a OnceCell<Reduction<'a>>,
    view: TaskView<'a>,
    /// Of the task, and of its reduction.
    mutexes: [OnceCell<Option<Rc<Mutexes<'a>>>>; 2],
    /// For the same two: whether a fluent is known to leave its range.
    is_endless: [bool; 2],
    /// Whether on the reduction, which method, and on what share.
    attempts: Vec<(bool, Exhaustive, f64)>,
    /// Which hunts there have been, and whether with a plan.
    hunts: Vec<(Method, bool)>,
    hunter: Option<Hunter<'a>>,
    /// Those that the hunter has yet to hear of.
    new_plans: Vec<Vec<ActionId>>,

    solved: Solved,
    /// The schemas that have been neither seen to run nor proved not to.
    unseen: Vec<SchemaId>,
    report: Report,
    announced: Report,
    shortfall: Shortfall,
}

/// That of which every way into a dead-end has been found.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Solved {
    Nothing,
    Reduction,
    Task,
}

/// A rung breaks when everything is settled.
type RungResult = ControlFlow<()>;

impl Ladder<'_> {
    fn climb(
        &mut self,
        mutexes: Option<&Mutexes<'_>>,
        is_enough: fn(&Report) -> bool,
        budget: &mut Budget,
    ) -> RungResult {
        self.look_at_the_start(mutexes)?;
        budget.share(0.01, |budget| self.survey(mutexes, budget));
        for &(method, share) in schedule::for_analysis(self.settings.engine, self.task) {
            let has_plan = self.report.goal != Goal::Unknown;
            match method {
                Method::Greedy | Method::Milestones | Method::ListForAWin if has_plan => {}
                Method::Reduce(gain) => budget.share(share, |budget| self.reduce(gain, budget)),
                Method::Greedy => budget.share(share, |budget| self.search_greedily(budget))?,
                Method::Milestones => {
                    budget.share(share, |budget| self.search_by_milestones(budget))?;
                }
                // Until there is a plan, the start itself may lie in the trap.
                Method::HuntInATrap if !has_plan => {}
                Method::HuntOn if self.report.ways_in.is_empty() => {}
                Method::HuntNearby | Method::HuntAfar | Method::HuntOn | Method::HuntInATrap => {
                    budget.share(share, |budget| self.hunt(method, budget))?;
                }
                Method::ListForAWin => self.exhaust(Exhaustive::List, share, budget)?,
                Method::Exhaust(method) => self.exhaust(method, share, budget)?,
            }
            if is_enough(&self.report) {
                return Break(());
            }
            if budget.spend(0).is_err() {
                break;
            }
            self.announce();
        }
        Continue(())
    }

    fn announce(&mut self) {
        if self.report != self.announced {
            self.announced = self.report.clone();
            (self.progress)(&self.report);
        }
    }

    /// Less the steps that change nothing relevant.
    fn add_plan(&mut self, plan: &[ActionId]) {
        let states = self.task.trace(&self.task.initial_state(), plan);
        let moves = plan
            .iter()
            .zip(states.iter().tuple_windows())
            .filter(|(_, (before, after))| before != after);
        let plan = moves.map(|(&action, _)| action).collect_vec();
        self.note_plan(&plan);
        self.new_plans.push(plan);
    }

    fn note_plan(&mut self, plan: &[ActionId]) {
        if self.report.goal.plan().is_none_or(|known| plan.len() < known.len()) {
            self.report.goal = Goal::Reachable(self.task.name_path(plan));
        }
    }

    fn reduce(&mut self, least_gain: f64, budget: &mut Budget) {
        if self.solved == Solved::Nothing
            && let Some(reduction) = Reduction::new(self.task, budget)
            && reduction.gain() >= least_gain
        {
            self.view = TaskView::Reduced(self.reduction.get_or_init(|| reduction));
        }
    }

    fn look_at_the_start(&mut self, mutexes: Option<&Mutexes<'_>>) -> RungResult {
        let outcome = self.task.outcome(&self.task.initial_state());
        if outcome == Outcome::Win {
            self.report = Report {
                goal: Goal::Reachable(Vec::new()),
                dead_ends: DeadEnds::None,
                ..Report::default()
            };
            return Break(());
        }
        let win = &self.whole.win;
        if outcome == Outcome::Loss
            || win.is_constant(false)
            || mutexes.is_some_and(|it| !it.allows_formula(win))
        {
            return self.cannot_be_won(|| None);
        }
        Continue(())
    }

    /// `from_states` gives the reason where mutexes give none.
    fn cannot_be_won(&mut self, from_states: impl FnOnce() -> Option<Reason>) -> RungResult {
        let parts = self.task.world.goal.as_ref().map_or(0, Vec::len);
        let reason = self.explainer.goal().or_else(from_states);
        let reason = reason.unwrap_or_else(|| Reason::plain((0..parts).collect(), Root::Never));
        let is_over = self.task.outcome(&self.task.initial_state()) == Outcome::Loss;
        let dead_ends = if is_over { DeadEnds::None } else { DeadEnds::Reachable };
        self.report =
            Report { goal: Goal::Unreachable(reason.into()), dead_ends, ..Report::default() };
        Break(())
    }

    fn survey(&mut self, mutexes: Option<&Mutexes<'_>>, budget: &mut Budget) {
        let survey = survey::survey(self.whole, budget);
        self.report.points_of_no_return = survey.points_of_no_return;
        for schema in self.whole.world.actions.keys().filter(|&it| !survey.seen.contains(it)) {
            let mut instances = self.whole.instances(schema).iter();
            if survey.is_complete
                || !instances.any(|it| mutexes.is_none_or(|m| m.allows(&it.precondition)))
            {
                self.report.unreachable_actions.push((schema, self.explainer.action(schema)));
            } else {
                self.unseen.push(schema);
            }
        }
    }
}

/// The three predicates whose variables take the most bits.
fn largest(task: &Task) -> Vec<(Name, u32)> {
    let mut bits: BTreeMap<Name, f64> = BTreeMap::new();
    for variable in task.basic_variables() {
        let atoms = &task.variables[variable].atoms;
        let size = task.variables[variable].size();
        if let Some(typical) = task.atom(Fact::new(variable, atoms.len() / 2)) {
            *bits.entry(typical.predicate.subject()).or_default() += (size as f64).log2();
        }
    }
    let sizes = bits.into_iter().map(|(name, bits)| (name, bits.round() as u32));
    sizes.sorted_by_key(|(_, bits)| std::cmp::Reverse(*bits)).take(3).collect()
}
