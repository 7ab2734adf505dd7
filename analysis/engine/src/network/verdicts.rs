//! What can be proved of a network.

use aem_semantics::ids::IdSet;
use itertools::Itertools;

use super::{Network, Subtask, chart};
use crate::report::{Adherence, Goal, Hindrance, Reason, Root};
use crate::task::{Effect, Formula};
use crate::{Budget, Move, Report, Task};

/// Adds to the `report`, and gives the verdict on the goal where there is an `:htn`.
pub(crate) fn analyse(task: &Task, plans: &[Vec<Move>], report: &mut Report, budget: &mut Budget) {
    let is_exact = task.is_exact();
    let Ok(network) = Network::new(task, budget) else {
        report.network.is_incomplete = true;
        return;
    };
    let is_impossible = |role: &super::Role| network.tasks[role.task].cost.is_none();
    let impossible_roles = network.roles.iter().positions(is_impossible).collect_vec();
    if is_exact {
        report.network.unusable = unusable(task, &network);
        report.network.impossible_roles = impossible_roles;
    } else {
        report.network.is_incomplete = !impossible_roles.is_empty();
    }
    let Some(htn) = &network.htn else { return };
    for moves in plans {
        let steps = task.number_path(moves);
        let Ok(adherence) = budget.keeping(0.5, |it| chart::adherence(task, &network, &steps, it))
        else {
            report.network.is_incomplete = true;
            continue;
        };

        if adherence == Adherence::Complete && htn.is_won_in(task, &task.follow(moves)) {
            report.goal = Goal::Reachable(moves.clone());
        }
        report.network.plans.push((moves.clone(), adherence));
    }
    if report.goal != Goal::Unknown {
        return;
    }
    match chart::plan(task, &network, false, budget) {
        Ok(Some(plan)) => report.goal = Goal::Reachable(task.name_path(&plan)),
        Ok(None) if is_exact => {
            let reason =
                unserved_goal(task, &network).unwrap_or(Reason::plain(Vec::new(), Root::Never));
            report.goal = Goal::Unreachable(Box::new(reason));
        }
        _ => report.network.is_incomplete = true,
    }
}

/// A part of the goal that is false at the start, and that no action of any method brings about.
fn unserved_goal(task: &Task, network: &Network) -> Option<Reason> {
    let subtasks = network.methods.iter().flat_map(|method| &method.subtasks);
    let mut used = IdSet::with_capacity(task.actions().len());
    for subtask in subtasks {
        if let Subtask::Action(action) = *subtask {
            used.insert(action);
        }
    }
    let start = task.initial_state();
    for (part, wanted) in task.source.network.goal().iter().enumerate() {
        let Some(Formula::Literal(literal)) = task.number_formula(wanted) else { continue };
        let variable = literal.variable();
        let is_plain = !task.variables[variable].is_derived && task.counter(variable).is_none();
        if !is_plain || task.fits(&start, literal) {
            continue;
        }
        let brings_it = |effect: &Effect| {
            effect.fact.variable() == variable && literal.allows(effect.fact.value())
        };
        let providers = task
            .actions()
            .iter_enumerated()
            .filter(|(_, it)| it.effects.iter().any(brings_it))
            .collect_vec();
        if providers.iter().all(|(id, _)| !used.contains(*id)) {
            let schemas = providers.iter().map(|(_, action)| action.schema).dedup().collect();
            let reason = Reason::plain(vec![part], Root::Unserved(schemas));
            return Some(Reason { wanted: Some(wanted.clone()), ..reason });
        }
    }
    None
}

fn unusable(task: &Task, network: &Network) -> Vec<(usize, Hindrance)> {
    let world = &task.source;
    let instances = network.methods.iter().into_group_map_by(|it| it.schema);
    let hindrance = |schema: usize| {
        let source = &world.network.methods[schema];
        let Some(instances) = instances.get(&Some(schema)) else {
            let is_called = network
                .tasks
                .iter()
                .any(|it| source.task.as_ref().is_some_and(|own| own.predicate.name() == &it.name));
            let never_runs = |call: &aem_semantics::Atom| {
                let mut schemas = world.actions_named(call.predicate.name());
                !world.network.tasks.contains_key(call.predicate.name())
                    && schemas.all(|it| task.instances(it).is_empty())
            };
            let stuck = source.subtasks.iter().position(never_runs).map(Hindrance::Subtask);
            return Some(if is_called {
                stuck.unwrap_or(Hindrance::Precondition)
            } else {
                Hindrance::Uncalled
            });
        };
        // A task that goes on for ever is still of use to a character.
        let is_stuck = |it: Subtask| matches!(it, Subtask::Task(task) if network.tasks[task].methods.is_empty());
        (0..source.subtasks.len())
            .find(|&at| instances.iter().all(|it| is_stuck(it.subtasks[at])))
            .map(Hindrance::Subtask)
    };
    (0..world.network.methods.len())
        .filter_map(|schema| Some((schema, hindrance(schema)?)))
        .collect()
}
