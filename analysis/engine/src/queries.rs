//! What `aem explore` and `aem plan` ask, and the checks that are questions of planning.

use aem_semantics::{Formalism, Reward};
use dashu_int::UBig;

use crate::diagnose::Reach;
use crate::explicit::{Graph, live_states};
use crate::hunt::Hunter;
use crate::network::{self, Network};
use crate::reduce::{Lens, Reduction};
use crate::search::Search;
use crate::symbolic::{Order, Scope, Space, with_space};
use crate::task::{Formula, Rules};
use crate::{ActionId, Budget, Engine, Move, Outcome, Stop, Task};

/// The states of the whole world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Where false, `states` and `goal_states` count only what was listed.
    pub has_all_states: bool,
    pub states: UBig,
    pub goal_states: UBig,
    pub dead_end_states: Option<UBig>,
}

impl Census {
    pub fn is_complete(&self) -> bool {
        self.dead_end_states.is_some()
    }
}

/// With `max_states`, the states are listed up to that many, and never counted symbolically.
pub fn census(
    task: &Task,
    max_states: Option<usize>,
    engine: Engine,
    budget: &mut Budget,
) -> Census {
    if max_states == Some(0) {
        return Census::default();
    }
    if max_states.is_some() || engine == Engine::Explicit {
        return list(task, max_states.unwrap_or(usize::MAX), budget);
    }
    let mut best = if engine == Engine::Symbolic {
        Census::default()
    } else {
        budget.share(0.01, |it| list(task, usize::MAX, it))
    };
    let orders = [Order::Local, Order::HubsLast, Order::HubsFirst];
    let symbolic =
        [0.03, 0.17].into_iter().flat_map(|share| orders.map(|order| Some((order, share))));
    for rung in symbolic.chain([None]) {
        if best.is_complete() {
            break;
        }
        let found = match rung {
            Some((order, share)) => {
                with_space(task, (Scope::Reachable, order), share, budget, count)
                    .unwrap_or_default()
            }
            None => list(task, usize::MAX, budget),
        };
        best = if found.has_all_states || (!best.has_all_states && found.states > best.states) {
            found
        } else {
            best
        };
    }
    best
}

fn count(space: &Space<'_>, budget: &mut Budget) -> Result<Census, Stop> {
    let (states, goal_states) = space.count();
    if space.ever_holds(&space.task().past_a_range(), false, budget)? {
        return Ok(Census { states, goal_states, ..Census::default() });
    }
    Ok(Census {
        has_all_states: true,
        states,
        goal_states,
        dead_end_states: space.count_dead_ends(budget).ok(),
    })
}

fn list(task: &Task, max_states: usize, budget: &mut Budget) -> Census {
    let mut graph = Graph::new(task);
    let listed = graph.grow_until(budget, |graph| graph.len() > max_states);
    let has_all_states = listed.is_ok()
        && graph.is_complete()
        && graph.len() <= max_states
        && graph.ever_holds(&task.past_a_range(), false, budget) == Ok(false);
    let live = has_all_states.then(|| live_states(&graph, budget).ok()).flatten();
    let states = graph.len().min(max_states);
    let with_outcome =
        |outcome| graph.ids().take(states).filter(|&id| graph.outcome(id) == outcome).count();
    Census {
        has_all_states,
        states: states.into(),
        goal_states: with_outcome(Outcome::Win).into(),
        dead_end_states: live
            .map(|live| (states - live.len() - with_outcome(Outcome::Loss)).into()),
    }
}

impl Task {
    /// Moves that go on from `past` to where `target` holds, or `None` if there are provably none.
    pub(crate) fn way_to(
        &self,
        past: &[Move],
        target: &Formula,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Move>>, Stop> {
        let (relevant, target) = self.relevant_to(target);
        let path = Search::new(&relevant, target, budget)?.run(&relevant.follow(past), budget)?;
        Ok(path.map(|path| relevant.name_path(&path)))
    }

    /// The task of reaching `target` while `shunned` has never held, and the story has not ended before.
    pub(crate) fn quest(&self, target: &Formula, shunned: &Formula) -> Self {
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

type Found = Result<Option<Vec<ActionId>>, Stop>;

fn greedy(task: &Task, budget: &mut Budget) -> Found {
    Search::new(task, task.win.clone(), budget)?.run(&task.initial_state(), budget)
}

fn breadth_first(task: &Task, budget: &mut Budget) -> Found {
    let mut graph = Graph::new(task);
    let searched = graph.grow_until(budget, |graph| graph.first_win().is_some());
    match graph.first_win() {
        Some(win) => Ok(Some(graph.path_to(win))),
        None if graph.outgrown().is_some() => Err(Stop::Outgrown),
        None => searched.map(|()| None),
    }
}

fn symbolic(task: &Task, is_shortest: bool, budget: &mut Budget) -> Found {
    with_space(task, (Scope::Reachable, Order::Local), 1.0, budget, |space, budget| {
        match space.can_be_won(budget)? {
            true if is_shortest => space.shortest_plan(budget).map(Some),
            true => space.plan(budget).map(Some),
            false if space.outgrown(budget)?.is_some() => Err(Stop::Outgrown),
            false => Ok(None),
        }
    })
}

fn hierarchical(
    task: &Task,
    is_shortest: bool,
    budget: &mut Budget,
) -> Result<Option<Vec<Move>>, Stop> {
    let plan = network::plan(task, &Network::new(task, budget)?, is_shortest, budget)?;
    Ok(plan.map(|plan| task.name_path(&plan)))
}

/// A plan that wins, or `None` if there is none by the task's rules, which [`crate::analyse`] can explain.
pub fn find_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    if task.source.formalism() == Formalism::Hierarchical {
        return hierarchical(task, false, budget);
    }
    let task = &task.coarsened().as_ref().map_or(task, |(coarse, _)| coarse).relevant();
    let plan =
        budget.share(0.01, |budget| greedy(task, budget)).or_else(|_| portfolio(task, budget))?;
    Ok(plan.map(|plan| task.name_path(&plan)))
}

/// Whether the world has no winning story where [`find_plan`] finds none. A classical search stops by
/// itself if it meets the end of a fluent's range.
pub fn is_lack_of_plan_conclusive(task: &Task) -> bool {
    task.source.formalism() == Formalism::Classical || task.is_exact()
}

fn portfolio(task: &Task, budget: &mut Budget) -> Found {
    let reduction = budget.keeping(0.95, |budget| Reduction::new(task, budget));
    let lens = reduction.as_ref().map_or(Lens::Plain(task), Lens::Reduced).for_search();
    let mut hunter = Hunter::new(lens, budget)?;
    // Each has a short try before a long one. The share is of what is left.
    for (by_milestones, by_steps) in [(0.1, 0.1), (0.45, 0.6)] {
        if let Some(plan) = budget.keeping(1.0 - by_milestones, |budget| hunter.find_plan(budget)) {
            return Ok(Some(plan));
        }
        if hunter.is_hopeless() {
            return Ok(None);
        }
        if let Ok(found) = budget.keeping(1.0 - by_steps, |budget| greedy(lens.task(), budget)) {
            return found
                .map(|plan| lens.restore_plan(plan, budget).ok_or(Stop::Outgrown))
                .transpose();
        }
    }
    budget
        .keeping(0.5, |budget| symbolic(task, false, budget))
        .or_else(|_| breadth_first(task, budget))
}

/// The same, in the fewest steps.
pub fn shortest_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    if task.source.formalism() == Formalism::Hierarchical {
        return hierarchical(task, true, budget);
    }
    let task = &task.relevant();
    if budget.share(0.05, |budget| greedy(task, budget)) == Ok(None) {
        return Ok(None);
    }
    let plan = budget
        .share(0.65, |budget| breadth_first(task, budget))
        .or_else(|_| symbolic(task, true, budget))?;
    Ok(plan.map(|plan| task.name_path(&plan)))
}
