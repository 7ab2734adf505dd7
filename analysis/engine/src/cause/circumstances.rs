//! The case of a formula that its witness ends in, cut down for reading.
//!
//! Any narrower case is as true, so a choice of places gives way to the one that the witness has. And it
//! goes without saying that the story has not ended.

use aem_semantics::Formula;
use itertools::Itertools;

use super::Fall;
use crate::Task;
use crate::report::{Circumstance, Clause, Explanation, Stake};
use crate::task::Fact;

/// Rather than deny more atoms than this, it says which other one holds.
const MAX_DENIED: usize = 2;

pub(super) fn of(fall: &Fall<'_>, case: &[Clause]) -> Vec<Circumstance> {
    let mut circumstances = Vec::new();
    for clause in case {
        let is_new = !holds(fall.task, fall.before(), &Formula::And(clause.conjuncts()));
        for formula in narrowed(fall, clause) {
            if !goes_without_saying(fall.task, &formula) {
                let is_new = is_new && !holds(fall.task, fall.before(), &formula);
                circumstances.push(Circumstance { formula, is_new });
            }
        }
    }
    circumstances
}

/// Literals and comparisons that hold after the move, and that imply the clause.
fn narrowed(fall: &Fall<'_>, clause: &Clause) -> Vec<Formula> {
    let task = fall.task;
    let conjuncts = clause.conjuncts();
    match (clause, &conjuncts[..]) {
        (_, [Formula::Or(options)]) => {
            match options.iter().find(|it| holds(task, fall.after(), it)) {
                Some(Formula::And(bounds)) => bounds.clone(),
                Some(option) => vec![option.clone()],
                None => conjuncts,
            }
        }
        (Clause::Atoms { .. }, denials) if denials.len() > MAX_DENIED => {
            let variable = denials.iter().flat_map(|it| variables(task, it)).all_equal_value();
            let instead = variable.ok().and_then(|it| task.atom(task.fact_of(fall.after(), it)));
            instead.map_or(conjuncts, |atom| vec![Formula::Atom(atom)])
        }
        _ => conjuncts,
    }
}

/// Whether the story has ended wherever it does not hold.
fn goes_without_saying(task: &Task, formula: &Formula) -> bool {
    let (Some(numbered), &[variable]) =
        (task.number_formula(formula), &variables(task, formula)[..])
    else {
        return false;
    };
    let is_allowed = |fact: Fact| numbered.evaluate(&|literal| literal.allows(fact.value()));
    task.values(variable).all(|fact| is_allowed(fact) || task.ends_the_story(fact))
}

/// The steps that change the stake, and the last one to change each of the circumstances.
pub(super) fn key_steps(fall: &Fall<'_>, explanation: &Explanation) -> Vec<usize> {
    let task = fall.task;
    let changes = |variable: usize| {
        let values = fall.states.iter().map(move |state| task.fact_of(state, variable));
        values.tuple_windows().positions(|(before, after)| before != after)
    };
    let mut steps = Vec::new();
    if let Some(Stake::Fact(stake) | Stake::WayBack(stake)) = &explanation.stake {
        steps.extend(variables(task, stake).into_iter().flat_map(changes));
    }
    for Circumstance { formula, .. } in &explanation.circumstances {
        steps.extend(variables(task, formula).into_iter().filter_map(|it| changes(it).last()));
    }
    steps.into_iter().sorted().dedup().collect()
}

fn holds(task: &Task, state: &[u64], formula: &Formula) -> bool {
    task.number_formula(formula).is_some_and(|it| task.holds(state, &it))
}

fn variables(task: &Task, formula: &Formula) -> Vec<usize> {
    let mut variables = Vec::new();
    if let Some(numbered) = task.number_formula(formula) {
        numbered.visit(&mut |literal| variables.push(literal.variable()));
    }
    variables.into_iter().unique().collect()
}
