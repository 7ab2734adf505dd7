//! Finds a plan, or proves that there is none, with no word on dead-ends.

use std::cell::OnceCell;

use aem_semantics::Formalism;

use super::schedule::{ANY_PLAN, PlanSchedule, Planning, SHORTEST_PLAN};
use crate::explicit::Graph;
use crate::hunt::Hunter;
use crate::network::{self, Network};
use crate::reduce::{Reduction, TaskView};
use crate::search::Search;
use crate::symbolic::{Order, Scope, with_space};
use crate::task::Formula;
use crate::{ActionId, Budget, Move, Stop, Task};

type Found = Result<Option<Vec<ActionId>>, Stop>;

/// A plan that wins, or `None` if there is none by the task's rules, which [`crate::analyse`] can explain.
pub fn find_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    plan(task, false, budget)
}

/// The same, in the fewest steps.
pub fn shortest_plan(task: &Task, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    plan(task, true, budget)
}

/// Moves from a state to where `target` holds, on which `avoided` never does and the story does not end.
pub fn find_way(
    task: &Task,
    from: &[u64],
    target: &Formula,
    avoided: &Formula,
    budget: &mut Budget,
) -> Result<Option<Vec<Move>>, Stop> {
    budget.spend(300 * task.actions().len())?;
    find_plan(&task.reach_avoid(target, avoided).starting_at(from), budget)
}

/// Whether the world has no winning story where [`find_plan`] finds none. A classical search stops by
/// itself if it meets the end of a fluent's range.
pub fn is_lack_of_plan_conclusive(task: &Task) -> bool {
    task.source.formalism() == Formalism::Classical || task.is_exact()
}

fn plan(task: &Task, is_shortest: bool, budget: &mut Budget) -> Result<Option<Vec<Move>>, Stop> {
    if task.source.formalism() == Formalism::Hierarchical {
        let plan = network::plan(task, &Network::new(task, budget)?, is_shortest, budget)?;
        return Ok(plan.map(|plan| task.name_path(&plan)));
    }
    let (relevant, schedule) = if is_shortest {
        (task.relevant(), SHORTEST_PLAN)
    } else {
        (task.coarsened().as_ref().map_or(task, |(coarse, _)| coarse).relevant(), ANY_PLAN)
    };
    let plan = follow(schedule, &relevant, budget)?;
    Ok(plan.map(|plan| relevant.name_path(&plan)))
}

/// The first answer that a method gives, or else why the last one gave up.
fn follow(schedule: PlanSchedule, task: &Task, budget: &mut Budget) -> Found {
    let reduction = OnceCell::new();
    let mut view = TaskView::Plain(task);
    let mut hunter = None;
    let mut found = Err(Stop::Work);
    for &(method, share) in schedule {
        match method {
            Planning::Reduce => {
                if let Some(reduced) = share.of(budget, |budget| Reduction::new(task, budget)) {
                    view = TaskView::Reduced(reduction.get_or_init(|| reduced)).for_search();
                }
            }
            Planning::Greedy => {
                found = share.of(budget, |budget| greedy(view.task(), budget));
                if let Ok(Some(plan)) = found {
                    return view.restore_plan(plan, budget).ok_or(Stop::Outgrown).map(Some);
                }
            }
            Planning::Refute => {
                if share.of(budget, |budget| greedy(task, budget)) == Ok(None) {
                    found = Ok(None);
                }
            }
            Planning::Milestones => {
                let hunter = match &mut hunter {
                    Some(hunter) => hunter,
                    None => hunter.insert(Hunter::new(view, budget)?),
                };
                let plan = share.of(budget, |budget| hunter.find_plan(budget));
                if plan.is_some() || hunter.is_hopeless() {
                    found = Ok(plan);
                }
            }
            Planning::Diagrams { is_shortest } => {
                found = share.of(budget, |budget| symbolic(task, is_shortest, budget));
            }
            Planning::BreadthFirst => {
                found = share.of(budget, |budget| breadth_first(task, budget));
            }
        }
        if found.is_ok() {
            break;
        }
    }
    found
}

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
