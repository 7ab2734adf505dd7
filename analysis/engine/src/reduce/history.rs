//! What was merged and why, from which a path gets back the moves that were left out of it.
//!
//! Each merge is a level. An action that needed one of the two values has a remedy for a state that
//! has the other. To take an action, apply the remedy of the latest merge that still stands in its
//! way, which may need remedies of earlier ones, until none does.

use rustc_hash::FxHashMap;

use crate::task::{Fact, Formula, Literal};
use crate::{ActionId, Outcome, State, Task};

/// No path is worth showing that has more moves.
const MAX_MOVES: usize = 100_000;

#[derive(Clone, Copy)]
pub(super) enum Remedy {
    /// Take this action first. It changes nothing but the one variable.
    Before(usize),
    /// Take this action instead. It has the same result.
    Instead(usize),
}

/// An action, as it was before any merge.
pub(super) struct Origin {
    pub(super) action: ActionId,
    /// Facts of its precondition, each with the level at which it was added.
    pub(super) facts: Vec<(Fact, usize)>,
    /// What it needs of the counters.
    pub(super) literals: Vec<Literal>,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) origins: Vec<Origin>,
    level: usize,
    /// For a value that was merged, the one that stands for it since, and the level.
    merged: FxHashMap<Fact, (Fact, usize)>,
    /// The counters that were dropped since there can always be enough, with the level.
    renewable: FxHashMap<usize, usize>,
    /// By level and action.
    remedies: FxHashMap<(usize, usize), Remedy>,
}

impl History {
    pub(super) fn is_empty(&self) -> bool {
        self.level == 0
    }

    pub(super) fn is_renewable(&self, variable: usize) -> bool {
        self.renewable.contains_key(&variable)
    }

    pub(super) fn merge(&mut self, leader: Fact, other: Fact) {
        self.level += 1;
        self.merged.insert(other, (leader, self.level));
    }

    pub(super) fn drop_counter(&mut self, variable: usize) {
        self.level += 1;
        self.renewable.insert(variable, self.level);
    }

    /// For the last merge. The remedy needs the `guards`, which join the action's precondition.
    pub(super) fn add_remedy(&mut self, action: usize, remedy: Remedy, guards: &[Fact]) {
        self.remedies.insert((self.level, action), remedy);
        self.origins[action].facts.extend(guards.iter().map(|&guard| (guard, self.level)));
    }

    /// The value that stands for one after all the merges.
    pub(super) fn leader(&self, mut fact: Fact) -> Fact {
        while let Some(&(leader, _)) = self.merged.get(&fact) {
            fact = leader;
        }
        fact
    }

    /// The level at which two values became one.
    fn level_of_union(&self, mut left: Fact, mut right: Fact) -> Option<usize> {
        let mut level = 0;
        while left != right {
            // A leader is always the lesser of the two.
            let later = if left > right { &mut left } else { &mut right };
            let (leader, merged_at) = *self.merged.get(later)?;
            *later = leader;
            level = level.max(merged_at);
        }
        Some(level)
    }

    pub(super) fn restore(
        &self,
        task: &Task,
        path: impl Iterator<Item = usize>,
    ) -> Option<Vec<ActionId>> {
        let mut state = task.initial_state();
        let mut moves = Vec::new();
        for action in path {
            self.take(task, action, &mut state, &mut moves)?;
        }
        Some(moves)
    }

    fn take(
        &self,
        task: &Task,
        mut action: usize,
        state: &mut State,
        moves: &mut Vec<ActionId>,
    ) -> Option<()> {
        while let Some(level) = self.latest_obstacle(task, action, state) {
            match *self.remedies.get(&(level, action))? {
                Remedy::Before(first) => self.take(task, first, state, moves)?,
                Remedy::Instead(other) => action = other,
            }
        }
        let action = self.origins[action].action;
        if !task.is_applicable(state, action)
            || task.outcome(state) != Outcome::Ongoing
            || moves.len() > MAX_MOVES
        {
            return None;
        }
        *state = task.apply(state, action);
        moves.push(action);
        Some(())
    }

    fn latest_obstacle(&self, task: &Task, action: usize, state: &[u64]) -> Option<usize> {
        let Origin { facts, literals, .. } = &self.origins[action];
        let of_facts = facts.iter().filter_map(|&(fact, added_at)| {
            let level = self.level_of_union(fact, task.fact_of(state, fact.variable()))?;
            (level > added_at).then_some(level)
        });
        let unmet = literals.iter().filter(|&&it| !task.holds(state, &Formula::Literal(it)));
        of_facts.chain(unmet.filter_map(|it| self.renewable.get(&it.variable()).copied())).max()
    }
}
