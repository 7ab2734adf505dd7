//! Aims at the moves that enter a trap, which sees what mutexes with the goal imply.

use itertools::Itertools;

use super::{Hunter, Route};
use crate::detect::Precision;
use crate::diagnose::Cube;
use crate::mutexes::Mutexes;
use crate::task::{Condition, Effect, Fact, Formula};
use crate::traps::{Term, Trap};
use crate::{ActionId, Budget, Stop, Task};

/// How many of one action's ways into the trap are tried.
const MAX_ENTRIES: usize = 24;

/// An action, and the facts with which it enters the trap.
type Entry = (ActionId, Vec<Fact>);

impl Hunter<'_> {
    /// The trap's terms have up to `size` facts.
    pub(crate) fn hunt_in_a_trap(&mut self, size: usize, budget: &mut Budget) -> Result<(), Stop> {
        let task = self.task;
        let start = Route::new(self.task, Vec::new());
        let mutexes = budget.keeping(0.5, |budget| Mutexes::compute(task, budget))?;
        let trap = budget.keeping(0.5, |budget| Trap::find(task, &mutexes, size, budget));
        for (action, facts) in entries(task, &mutexes, &trap, budget)? {
            if self.is_settled(action) {
                continue;
            }
            let Some(before) = self.approach(&start, action, facts, 0, budget)? else { continue };
            let route = before.then(task, &[action]);
            budget.spend(route.states.len() * 3 * task.variables.len().pow(size as u32))?;
            let terms = route.states.iter().map(|state| trap.term_in(state));
            if let Some((length, Some(term))) = terms.enumerate().find(|(_, term)| term.is_some()) {
                self.detector.remember(Cube::of_facts(task, term));
                self.judge(route.prefix(length), Precision::Relaxed, budget)?;
            }
            self.look_into_suspects(budget)?;
        }
        Ok(())
    }
}

/// Each action has a turn before any has a second.
fn entries(
    task: &Task,
    mutexes: &Mutexes<'_>,
    trap: &Trap<'_>,
    budget: &mut Budget,
) -> Result<Vec<Entry>, Stop> {
    let mut terms_with = vec![Vec::new(); task.fact_count()];
    for term in &trap.terms {
        for &fact in term {
            terms_with[task.fact_index(fact)].push(term);
        }
    }
    let mut entries = Vec::new();
    for (id, action) in task.actions().iter_enumerated() {
        for effect in &action.effects {
            let terms = &terms_with[task.fact_index(effect.fact)];
            budget.spend(200 * terms.len())?;
            let mut conditions = terms.iter().filter_map(|term| entering(task, id, effect, term));
            let entry =
                conditions.find(|it| mutexes.allows(it) && trap.term_within(&it.facts).is_none());
            entries.extend(entry.map(|condition| (id, condition.facts)));
        }
    }
    let by_schema = entries
        .chunk_by(|left, right| task.actions()[left.0].schema == task.actions()[right.0].schema);
    let turns = by_schema.flat_map(|entries| {
        entries.iter().step_by(entries.len().div_ceil(MAX_ENTRIES)).enumerate()
    });
    Ok(turns.sorted_by_key(|(turn, _)| *turn).map(|(_, entry)| entry.clone()).collect())
}

/// The condition under which an action, with one of its effects, makes a term true.
fn entering(task: &Task, action: ActionId, effect: &Effect, term: &Term) -> Option<Condition> {
    let action = &task.actions()[action];
    let mut parts = vec![action.precondition.to_formula(), effect.condition()];
    for &fact in term {
        let mut fired =
            action.effects.iter().filter(|it| it.when.is_none() || it.when == effect.when);
        match fired.rfind(|it| it.fact.variable == fact.variable) {
            Some(set) if set.fact != fact => return None,
            Some(_) => {}
            None => parts.push(Formula::is(fact)),
        }
    }
    Condition::new(parts)
}
