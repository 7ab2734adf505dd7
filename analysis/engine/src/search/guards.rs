//! What must hold before a move for it to keep out of a dead-end, or of a losing ending.
//!
//! A guard only steers the relaxation, so it need not be exact.

use super::Restrictions;
use crate::diagnose::Cube;
use crate::task::comparison::one_of;
use crate::task::{Action, Condition, Fact, Formula, Update};
use crate::{ActionId, Task};

impl Restrictions {
    /// Against the moves that take a counter to where the story is lost, such as a last heart.
    pub(super) fn guard_against_losing(&mut self, task: &Task) {
        let Some(goes_on) = Condition::new([task.lost_ending().negated()]) else { return };
        for literal in goes_on.literals().filter(|it| task.counter(it.variable()).is_some()) {
            let mut known = rustc_hash::FxHashMap::default();
            for (id, action) in task.actions().iter_enumerated() {
                let plain = |update: &&Update| {
                    update.variable == literal.variable() && update.when.is_none()
                };
                let updates: Vec<&Update> = action.updates.iter().filter(plain).collect();
                if !updates.is_empty() {
                    let guard = known.entry(updates.clone()).or_insert_with(|| {
                        leading_to(
                            task,
                            literal.variable(),
                            &updates,
                            |_| true,
                            |it| literal.allows(it),
                        )
                    });
                    self.guards.entry(id).or_default().push(guard.clone());
                }
            }
        }
    }

    /// Against a cube that `fatal` entered from `before`, for it and for the moves that do the same.
    pub(super) fn guard_against(
        &mut self,
        task: &Task,
        fatal: ActionId,
        before: &[u64],
        cube: &Cube,
    ) {
        for id in task.instance_ids(task.actions()[fatal].schema) {
            let action = &task.actions()[id];
            if task.do_the_same(id, fatal) {
                let escapes = cube.0.iter().map(|(variable, values)| {
                    escape(task, action, before, *variable, |it| !values[it])
                });
                self.guards.entry(id).or_default().push(Formula::any(escapes));
            }
        }
    }
}

/// That an action leaves a variable with a value that `is_safe`, where it did not from `before`.
fn escape(
    task: &Task,
    action: &Action,
    before: &[u64],
    variable: usize,
    is_safe: impl Fn(usize) -> bool,
) -> Formula {
    let fires = |when: Option<&Condition>| when.is_none_or(|it| task.satisfies(before, it));
    let is_allowed = |value: usize| {
        action.precondition.literals().all(|it| it.variable() != variable || it.allows(value))
    };
    if task.counter(variable).is_some() {
        let updates: Vec<&Update> = action
            .updates
            .iter()
            .filter(|it| it.variable == variable && fires(it.when.as_deref()))
            .collect();
        return leading_to(task, variable, &updates, is_allowed, is_safe);
    }
    let mut escapes = Vec::new();
    let mut is_kept = true;
    for effect in action.effects.iter().filter(|it| it.fact.variable() == variable) {
        if fires(effect.when.as_deref()) {
            is_kept = false;
            if is_safe(task.fact_of(before, variable).value()) {
                escapes.push(effect.condition().negated());
            }
        } else if is_safe(effect.fact.value()) {
            escapes.push(effect.condition());
        }
    }
    if is_kept {
        let values =
            task.values(variable).filter(|it| is_allowed(it.value()) && is_safe(it.value()));
        escapes.extend(values.map(Formula::is));
    }
    Formula::any(escapes)
}

/// That a counter has a value that `is_allowed`, and that the `updates` take to one that `is_wanted`.
fn leading_to(
    task: &Task,
    counter: usize,
    updates: &[&Update],
    is_allowed: impl Fn(usize) -> bool,
    is_wanted: impl Fn(usize) -> bool,
) -> Formula {
    let result =
        |from: usize| updates.iter().fold(from, |so_far, it| task.table(it).apply(from, so_far));
    one_of(
        counter,
        task.values(counter).map(Fact::value).map(|it| is_allowed(it) && is_wanted(result(it))),
    )
}
