//! The methods in order, cheapest first, each on a share of the budget.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};

use aem_semantics::Name;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::diagnose::{self, Reach, Solution};
use crate::explain::Explainer;
use crate::explicit::{Explicit, Graph};
use crate::mutexes::Mutexes;
use crate::report::{DeadEnds, Goal, Reason, Root, Shortfall};
use crate::search::Search;
use crate::symbolic::{Order, Scope, Symbolic, with_space};
use crate::task::{Fact, Formula, Renumbering};
use crate::traps::Trap;
use crate::{
    Budget, Cancel, Outcome, Report, Stop, Task, intentions, limits, network, plot, survey,
};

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
    /// Heuristic search and traps, which never exhaust a world.
    Traps,
    Explicit,
    /// Decision diagrams over the reachable states.
    Symbolic,
    /// The same over all that mutexes allow, from the goal backwards.
    Backward,
}

#[derive(Clone, Copy)]
enum Method {
    List,
    /// The same, while the goal is open.
    ListForAWin,
    Search,
    Traps,
    Forward(Order),
    Backward(Order),
}

/// Each method with the most of the budget that it may have. Which order suits a world cannot be
/// told beforehand, and the right one is usually quick, so each has a short try before a long one.
const SCHEDULE: &[(Method, f64)] = &[
    (Method::List, 0.012),
    (Method::Search, 0.07),
    (Method::Forward(Order::Local), 0.025),
    (Method::Backward(Order::Local), 0.025),
    (Method::ListForAWin, 0.4),
    (Method::Search, 0.15),
    (Method::Traps, 0.04),
    (Method::Forward(Order::HubsLast), 0.025),
    (Method::Backward(Order::HubsFirst), 0.025),
    (Method::Backward(Order::HubsLast), 0.1),
    (Method::Forward(Order::Local), 0.12),
    (Method::Backward(Order::HubsFirst), 0.12),
    (Method::Backward(Order::Local), 0.12),
    (Method::List, 1.0),
];

impl Default for Settings {
    fn default() -> Self {
        Self { effort: 1.0, trap_size: 2, engine: Engine::Auto }
    }
}

/// Calls `progress` with what is known each time that a rung adds to it. `None` if cancelled.
pub fn analyse(
    task: &Task,
    settings: Settings,
    cancel: Cancel,
    progress: &mut dyn FnMut(&Report),
) -> Option<Report> {
    let mut budget = Budget::new(settings.effort, cancel.clone());
    // An `:htn` says which stories there are, so what the bare actions could do is beside the point.
    let mut report = if task.source.network.root.is_some() {
        Report::default()
    } else if task.source.is_intentional() {
        intentions::analyse(task, settings, &mut budget)
    } else {
        limits::analyse(task, settings, &mut budget, progress)
    };
    if !task.world.drama.points.is_empty() && report.goal.plan().is_some() {
        progress(&report);
        report.plot = plot::analyse(task, &mut Budget::new(settings.effort / 2.0, cancel.clone()));
    }
    if task.source.network.has_roles() {
        network::analyse(task, &mut report, &mut Budget::new(settings.effort, cancel));
    }
    (!budget.is_cancelled()).then_some(report)
}

/// For a task that is taken as exact.
pub(crate) fn climb(
    task: &Task,
    settings: Settings,
    budget: &mut Budget,
    progress: &mut dyn FnMut(&Report),
) -> Report {
    let mutexes = budget.share(0.04, |budget| Mutexes::compute(task, budget)).ok();
    let is_possible = |action: &crate::task::Action| {
        mutexes.as_ref().is_none_or(|it| it.allows(&action.precondition))
    };
    let explainer = Explainer::new(task, mutexes.as_ref());
    let coarse = task.coarsened();
    let task = coarse.as_ref().unwrap_or(task);
    let variables = task.story_variables();
    let relevant = task.project(&variables, is_possible);
    let mut ladder = Ladder {
        whole: task,
        task: &relevant,
        variables,
        explainer,
        settings,
        report: Report::default(),
        unseen: Vec::new(),
        shortfall: Shortfall { largest: largest(&relevant), ..Shortfall::BARE },
    };
    if ladder.climb(mutexes.as_ref(), budget, progress).is_continue() {
        ladder.report.shortfall = Some(ladder.shortfall);
    }
    ladder.report
}

struct Ladder<'a> {
    whole: &'a Task,
    /// The relevant part, which has the `variables` of the whole.
    task: &'a Task,
    variables: FixedBitSet,
    explainer: Explainer<'a>,
    settings: Settings,
    report: Report,
    /// The schemas that have been neither seen to run nor proved not to.
    unseen: Vec<usize>,
    shortfall: Shortfall,
}

/// A rung breaks when everything is settled.
type Rung = ControlFlow<()>;

impl Ladder<'_> {
    fn climb(
        &mut self,
        mutexes: Option<&Mutexes<'_>>,
        budget: &mut Budget,
        progress: &mut dyn FnMut(&Report),
    ) -> Rung {
        self.look_at_the_start(mutexes)?;
        budget.share(0.01, |budget| self.survey(mutexes, budget));
        let schedule = match self.settings.engine {
            Engine::Auto => SCHEDULE,
            Engine::Traps => &[(Method::Search, 0.5), (Method::Traps, 1.0)],
            Engine::Explicit => &[(Method::List, 1.0)],
            Engine::Symbolic => {
                &[(Method::Forward(Order::Local), 0.5), (Method::Forward(Order::HubsLast), 1.0)]
            }
            Engine::Backward => {
                &[(Method::Backward(Order::Local), 0.5), (Method::Backward(Order::HubsFirst), 1.0)]
            }
        };
        let own_mutexes = OnceCell::new();
        for &(method, share) in schedule {
            let (task, before) = (self.task, self.report.clone());
            let mut mutexes = || {
                own_mutexes
                    .get_or_init(|| budget.share(0.03, |it| Mutexes::compute(task, it)).ok())
                    .as_ref()
            };
            match method {
                _ if !self.could_gain_from(method) => {}
                Method::Search => budget.share(share, |budget| self.search_for_a_plan(budget))?,
                Method::List | Method::ListForAWin => {
                    budget.share(share, |budget| self.list_states(budget))?
                }
                Method::Traps => {
                    if let Some(mutexes) = mutexes() {
                        budget.share(share, |budget| self.look_for_traps(mutexes, budget));
                    }
                }
                Method::Forward(order) => {
                    self.use_diagrams((Scope::Reachable, order), share, budget)?
                }
                Method::Backward(order) => {
                    self.use_diagrams((Scope::Possible(mutexes()), order), share, budget)?
                }
            }
            if budget.spend(0).is_err() {
                break;
            } else if self.report != before {
                progress(&self.report);
            }
        }
        Continue(())
    }

    fn could_gain_from(&self, method: Method) -> bool {
        match method {
            Method::Search | Method::ListForAWin => self.report.goal == Goal::Unknown,
            // Until there is a plan, the start itself may be the dead-end.
            Method::Traps => self.report.goal != Goal::Unknown && self.report.ways_in.is_empty(),
            // What is left is the game, which is cheaper without unreachable states.
            Method::Backward(_) => !self.shortfall.found_every_way_in,
            Method::List | Method::Forward(_) => true,
        }
    }

    /// The `share` is for finding the dead-ends. An order that gets so far may have most of the rest.
    fn use_diagrams(&mut self, way: (Scope<'_>, Order), share: f64, budget: &mut Budget) -> Rung {
        let task = self.task;
        let rung = with_space(task, way, share, budget, |space, budget| {
            if !budget.share(share, |budget| space.can_be_won(budget))? {
                return Ok(self.cannot_be_won(|| Some(Reason::from_reach(task, space, budget))));
            }
            if self.report.goal == Goal::Unknown {
                self.report.goal =
                    Goal::Reachable(task.name_path(&budget.keeping(0.3, |it| space.plan(it))?));
            }
            budget.share(2.0 * share, |budget| space.live(budget))?;
            Ok(budget.keeping(0.25, |budget| {
                self.conclude(Symbolic::solve(space, budget), space, budget)
            }))
        });
        rung.unwrap_or(Continue(()))
    }

    fn look_at_the_start(&mut self, mutexes: Option<&Mutexes<'_>>) -> Rung {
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
    fn cannot_be_won(&mut self, from_states: impl FnOnce() -> Option<Reason>) -> Rung {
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
        for schema in survey.seen.zeroes() {
            let mut instances = self.whole.actions()[self.whole.instances(schema)].iter();
            if survey.is_complete
                || !instances.any(|it| mutexes.is_none_or(|m| m.allows(&it.precondition)))
            {
                self.report.unreachable_actions.push((schema, self.explainer.action(schema)));
            } else {
                self.unseen.push(schema);
            }
        }
    }

    fn search_for_a_plan(&mut self, budget: &mut Budget) -> Rung {
        let search = Search::new(self.task, self.task.win.clone(), budget);
        match search.and_then(|mut search| search.run(&self.task.initial_state(), budget)) {
            Ok(Some(plan)) => self.report.goal = Goal::Reachable(self.task.name_path(&plan)),
            Ok(None) => return self.cannot_be_won(|| None),
            Err(_) => {}
        }
        Continue(())
    }

    fn look_for_traps(&mut self, mutexes: &Mutexes<'_>, budget: &mut Budget) {
        let trap = budget
            .keeping(0.5, |budget| Trap::find(self.task, mutexes, self.settings.trap_size, budget));
        self.report.ways_in = diagnose::probe(self.task, mutexes, &trap, budget);
        if !self.report.ways_in.is_empty() {
            self.report.dead_ends = DeadEnds::Reachable;
        }
    }

    fn list_states(&mut self, budget: &mut Budget) -> Rung {
        let mut graph = Graph::new(self.task);
        let has_plan = self.report.goal != Goal::Unknown;
        // With a win, the edges have to be made twice more.
        let listed =
            budget.keeping(if has_plan { 0.6 } else { 0.0 }, |budget| graph.complete(budget));
        self.shortfall.states = self.shortfall.states.max(graph.len());
        match graph.first_win() {
            Some(win) => {
                self.report.goal = Goal::Reachable(self.task.name_path(&graph.path_to(win)))
            }
            None if listed.is_ok() => {
                let task = self.task;
                return self.cannot_be_won(|| Some(Reason::from_reach(task, &graph, budget)));
            }
            None => {}
        }
        let solved = listed.and_then(|()| Explicit::solve(&graph, budget));
        self.conclude(solved, &graph, budget)
    }

    fn conclude(
        &mut self,
        solved: Result<impl Solution, Stop>,
        reach: &impl Reach,
        budget: &mut Budget,
    ) -> Rung {
        match solved.and_then(|mut solution| {
            diagnose::diagnose(&mut solution, self.task.world.cast.has_player(), budget)
        }) {
            // An earlier rung got further with the game.
            Ok(diagnosis) if diagnosis.stop.is_some() && self.shortfall.found_every_way_in => {}
            Ok(diagnosis) => {
                let is_covered = diagnosis.findings.iter().all(|way_in| way_in.is_covered);
                (self.report.dead_ends, self.report.ways_in) = (
                    diagnosis.dead_ends,
                    diagnosis.findings.into_iter().map(|it| it.named(self.task)).collect(),
                );
                self.shortfall.found_every_way_in = true;
                self.settle_unseen(reach, budget);
                match diagnosis.stop.or((!is_covered).then_some(Stop::Work)) {
                    Some(stop) => self.shortfall.stop = stop,
                    None => return Break(()),
                }
            }
            Err(stop) => self.shortfall.stop = stop,
        }
        Continue(())
    }

    fn settle_unseen(&mut self, reach: &impl Reach, budget: &mut Budget) {
        let numbers = Renumbering::new(&self.variables);
        for schema in std::mem::take(&mut self.unseen) {
            let instances = self.whole.actions()[self.whole.instances(schema)].iter();
            let applicable = Formula::any(instances.map(|action| action.precondition.to_formula()));
            let mut is_relevant = true;
            applicable.visit(&mut |fact| is_relevant &= self.variables[fact.variable()]);
            let applicable = numbers.formula(&applicable);
            if is_relevant
                && budget.share(0.01, |it| reach.ever_holds(&applicable, true, it)) == Ok(false)
            {
                self.report.unreachable_actions.push((schema, self.explainer.action(schema)));
            }
        }
    }
}

/// The three predicates whose variables take the most bits.
fn largest(task: &Task) -> Vec<(Name, u32)> {
    let mut bits: BTreeMap<Name, f64> = BTreeMap::new();
    for variable in task.basic_variables() {
        let (atoms, size) = (&task.variables[variable].atoms, task.variables[variable].size());
        if let Some(typical) = task.atom(Fact::new(variable, atoms.len() / 2)) {
            *bits.entry(typical.subject()).or_default() += (size as f64).log2();
        }
    }
    let sizes = bits.into_iter().map(|(name, bits)| (name, bits.round() as u32));
    sizes.sorted_by_key(|(_, bits)| std::cmp::Reverse(*bits)).take(3).collect()
}
