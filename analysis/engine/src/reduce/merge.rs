//! Joins two values of a variable where whatever can be done at one can be done from the other.
//!
//! An action that needs the one must have a remedy at the other: a switch that leads back and changes
//! nothing else, or a twin with the same result. Each thing that the remedy needs must follow, by the
//! mutexes, from being at the other value or from the action's own precondition. In that case it
//! joins the precondition, so that what lay behind a gate still needs the gate to be open.
//!
//! Switches make rooms into regions, and a door that opens from both sides into no door. Twins then
//! make the places of a thing within a region into one. A value that anything but a plain
//! precondition names is never merged, and so neither is a terminal state.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::history::{History, Origin, Remedy};
use crate::mutexes::Mutexes;
use crate::task::{Action, Condition, Fact, Formula, Literal};
use crate::{ActionId, Budget, Stop, Task};

/// How many of the values that look like one are tried against it.
const MAX_LOOKALIKES: usize = 4;
/// How many actions with the same result are tried for making one needless.
const MAX_RIVALS: usize = 64;

pub(super) struct Merger<'t> {
    pub(super) task: &'t Task,
    /// `None` for those that have come to change nothing, or that another makes needless.
    pub(super) actions: Vec<Option<Action>>,
    /// All three by the index of a fact that leads its merged values.
    readers: Vec<Vec<usize>>,
    writers: Vec<Vec<usize>>,
    /// The facts of the task that one of those values can be true with.
    partners: Vec<FixedBitSet>,
    /// The facts that are never merged.
    pub(super) pinned: FixedBitSet,
    pub(super) history: History,
}

/// An action, its remedy, and the facts that must join its precondition.
type Cure = (usize, Remedy, Vec<Fact>);

impl<'t> Merger<'t> {
    pub(super) fn new(task: &'t Task, origins: Vec<ActionId>) -> Self {
        let mut history = History::default();
        for (action, origin) in task.actions().iter().zip(origins) {
            let facts = action.precondition.facts.iter().map(|&fact| (fact, 0)).collect();
            let literals =
                action.precondition.literals().filter(|it| task.counter(it.variable()).is_some());
            history.origins.push(Origin { action: origin, facts, literals: literals.collect() });
        }
        Self {
            task,
            actions: task.actions().iter().cloned().map(Some).collect(),
            readers: Vec::new(),
            writers: Vec::new(),
            partners: Vec::new(),
            pinned: FixedBitSet::new(),
            history,
        }
    }

    /// The actions that are left, each with its number in the history.
    pub(super) fn finish(self) -> (Vec<(usize, Action)>, History) {
        let numbered = self.actions.into_iter().enumerate();
        (numbered.filter_map(|(number, action)| Some((number, action?))).collect(), self.history)
    }

    pub(super) fn run(&mut self, mutexes: &Mutexes<'_>, budget: &mut Budget) -> Result<(), Stop> {
        let task = self.task;
        let counters = task.variables.partition_point(|it| it.counter.is_none());
        self.partners = (0..counters)
            .flat_map(|it| task.values(it))
            .map(|it| mutexes.partners(it).clone())
            .collect();
        for action in &mut self.actions {
            action.take_if(|it| !mutexes.allows(&it.precondition));
        }
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            self.index(budget)?;
            for variable in (0..counters).filter(|&it| !task.variables[it].is_derived) {
                for (left, right) in self.candidates(variable, budget)? {
                    let [left, right] = [left, right].map(|it| self.history.leader(it));
                    has_changed |= left != right
                        && self.try_to_merge(left.min(right), left.max(right), budget)?;
                }
            }
            for variable in counters..task.variables.len() {
                has_changed |= self.try_to_drop_counter(variable, budget)?;
            }
            if has_changed {
                self.drop_needless_actions(budget)?;
            }
        }
        Ok(())
    }

    pub(super) fn live_actions(&self) -> impl Iterator<Item = (usize, &Action)> {
        self.actions.iter().enumerate().filter_map(|(id, action)| Some((id, action.as_ref()?)))
    }

    fn readers_of(&self, fact: Fact) -> impl Iterator<Item = (usize, &Action)> {
        let readers = self.readers[self.task.fact_index(fact)].iter();
        readers.filter_map(|&id| Some((id, self.actions[id].as_ref()?)))
    }

    fn index(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let task = self.task;
        let mut lists = [0, 1].map(|_| vec![Vec::new(); self.partners.len()]);
        let mut pinned = FixedBitSet::with_capacity(task.fact_count());
        let mut pin = |literal: Literal| {
            pinned.insert(task.fact_index(Fact::new(literal.variable(), literal.run().start)));
        };
        for formula in task.terminal_conditions() {
            formula.visit(&mut pin);
        }
        for axiom in &task.rules.axioms {
            axiom.condition.visit(&mut pin);
        }
        for (id, action) in self.live_actions() {
            budget.spend(100 + 10 * action.conditions().map(Condition::size).sum::<usize>())?;
            for when in action.conditions().skip(1) {
                when.visit(&mut pin);
            }
            for part in &action.precondition.rest {
                if !matches!(part, Formula::Literal(it) if task.counter(it.variable()).is_some()) {
                    part.visit(&mut pin);
                }
            }
            let written = action.effects.iter().map(|effect| effect.fact).dedup().collect_vec();
            for (list, facts) in lists.iter_mut().zip([&action.precondition.facts, &written]) {
                for &fact in facts.iter().filter(|it| task.counter(it.variable()).is_none()) {
                    list[task.fact_index(fact)].push(id);
                }
            }
        }
        [self.readers, self.writers] = lists;
        self.pinned = pinned;
        Ok(())
    }

    /// The pairs of values that a switch joins, and then those whose actions have the same results.
    fn candidates(&self, variable: usize, budget: &mut Budget) -> Result<Vec<(Fact, Fact)>, Stop> {
        let mut pairs = Vec::new();
        let mut lookalikes: FxHashMap<Vec<u64>, Vec<Fact>> = FxHashMap::default();
        let mut twins = Vec::new();
        for fact in self.task.values(variable).filter(|&it| self.history.leader(it) == it) {
            budget.spend(150 * (1 + self.readers[self.task.fact_index(fact)].len()))?;
            pairs.extend(
                self.readers_of(fact)
                    .filter_map(|(_, it)| Some((fact, switch_target(it, variable)?))),
            );
            let results = self.readers_of(fact).map(|(_, action)| result_hash(action, [fact; 2]));
            let earlier =
                lookalikes.entry(results.sorted_unstable().dedup().collect()).or_default();
            twins.extend(earlier.iter().take(MAX_LOOKALIKES).map(|&other| (other, fact)));
            earlier.push(fact);
        }
        Ok(pairs.into_iter().map(|(a, b)| (a.min(b), a.max(b))).chain(twins).unique().collect())
    }

    fn try_to_merge(
        &mut self,
        leader: Fact,
        other: Fact,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let [kept, gone] = [leader, other].map(|fact| self.task.fact_index(fact));
        if self.pinned[kept] || self.pinned[gone] {
            return Ok(false);
        }
        let Some(mut cures) = self.cures(other, leader, budget)? else { return Ok(false) };
        let Some(more) = self.cures(leader, other, budget)? else { return Ok(false) };
        cures.extend(more);
        self.history.merge(leader, other);
        self.apply(cures);

        let [readers, writers] = [&mut self.readers, &mut self.writers].map(|lists| {
            let moved = std::mem::take(&mut lists[gone]);
            lists[kept].extend(&moved);
            lists[kept].clone()
        });
        for id in readers.into_iter().chain(writers) {
            let Some(action) = &mut self.actions[id] else { continue };
            let facts = action.effects.iter_mut().map(|effect| &mut effect.fact);
            for fact in facts.chain(&mut action.precondition.facts).filter(|it| **it == other) {
                *fact = leader;
            }
            if action.precondition.requires(leader) && keeps_to(action, [leader; 2]) {
                action.effects.retain(|effect| effect.fact != leader);
            }
            self.actions[id].take_if(|action| action.writes().next().is_none());
        }
        let partners = std::mem::take(&mut self.partners[gone]);
        self.partners[kept].union_with(&partners);
        Ok(true)
    }

    pub(super) fn apply(&mut self, cures: Vec<Cure>) {
        for (id, remedy, guards) in cures {
            self.history.add_remedy(id, remedy, &guards);
            let Some(action) = &mut self.actions[id] else { continue };
            action.precondition.facts.extend(&guards);
            action.precondition.facts.sort_unstable();
            for &guard in &guards {
                self.readers[self.task.fact_index(guard)].push(id);
            }
        }
    }

    /// For each action that needs `wanted`, what to do `from` the other value. `None` if one has no remedy.
    fn cures(
        &self,
        wanted: Fact,
        from: Fact,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Cure>>, Stop> {
        let pair = [wanted, from];
        let is_switch = |action: &Action| {
            switch_target(action, from.variable()).is_some_and(|it| pair.contains(&it))
        };
        budget.spend(20 * self.readers[self.task.fact_index(from)].len())?;
        let switches = self
            .readers_of(from)
            .filter(|(_, it)| switch_target(it, from.variable()) == Some(wanted))
            .collect_vec();
        let mut twins: Option<FxHashMap<u64, Vec<(usize, &Action)>>> = None;
        let mut cures = Vec::new();
        for (id, action) in self.readers_of(wanted).filter(|(_, it)| !is_switch(it)) {
            let mut work = 100;
            let mut cure = |(other, remedy): (&Action, Remedy)| {
                Some((id, remedy, self.guards(action, other, Some(from), &mut work)?))
            };
            let mut found =
                switches.iter().map(|&(id, it)| (it, Remedy::Before(id))).find_map(&mut cure);
            if found.is_none() {
                if twins.is_none() {
                    budget.spend(150 * self.readers[self.task.fact_index(from)].len())?;
                }
                let twins = twins.get_or_insert_with(|| {
                    self.readers_of(from)
                        .into_group_map_by(|(_, it)| result_hash(it, pair))
                        .into_iter()
                        .collect()
                });
                let alike = twins.get(&result_hash(action, pair)).into_iter().flatten();
                let alike = alike.filter(|(_, twin)| result(twin, pair) == result(action, pair));
                found = alike
                    .map(|&(id, it)| (it, Remedy::Instead(id)))
                    .filter_map(&mut cure)
                    .min_by_key(|it| it.2.len());
            }
            budget.spend(work)?;
            let Some(found) = found else { return Ok(None) };
            cures.push(found);
        }
        Ok(Some(cures))
    }

    /// What must join the precondition of `action` for `remedy` to be open wherever that holds with
    /// `from` in place of its own value. `None` where that would shut the action out of some state.
    pub(super) fn guards(
        &self,
        action: &Action,
        remedy: &Action,
        from: Option<Fact>,
        work: &mut usize,
    ) -> Option<Vec<Fact>> {
        let own = &action.precondition;
        let wanted = &remedy.precondition;
        *work += 30 + 10 * wanted.size();
        if !wanted.rest.iter().all(|part| own.rest.contains(part)) {
            return None;
        }
        let there = |&fact: &Fact| from.filter(|it| it.variable == fact.variable).unwrap_or(fact);
        let mut guards = Vec::new();
        for &fact in wanted.facts.iter().filter(|&&it| Some(it) != from && !own.requires(it)) {
            *work += 60 + 8 * own.facts.len() * self.task.variables[fact.variable()].size();
            if own.value_of(fact.variable).is_some() {
                return None;
            }
            if !self.implies(&own.facts.iter().map(there).collect_vec(), fact) {
                guards.push(Some(fact).filter(|&it| self.implies(&own.facts, it))?);
            }
        }
        Some(guards)
    }

    /// Whether the mutexes rule out every other value of the fact's variable.
    fn implies(&self, given: &[Fact], fact: Fact) -> bool {
        let task = self.task;
        let is_free = |fact: &Fact| {
            task.variables[fact.variable()].is_derived || task.counter(fact.variable()).is_some()
        };
        let is_possible = |other: Fact| {
            let mut rows = given
                .iter()
                .filter(|it| !is_free(it))
                .map(|&it| &self.partners[task.fact_index(it)]);
            rows.all(|row| row[task.fact_index(other)])
        };
        !is_free(&fact)
            && task
                .values(fact.variable())
                .all(|it| !is_possible(it) || self.history.leader(it) == fact)
    }

    /// Drops each action for which another has the same result and needs no more.
    fn drop_needless_actions(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        budget.spend(250 * self.live_actions().count())?;
        let groups = self
            .live_actions()
            .into_group_map_by(|(_, it)| (it.schema, it.side, &it.effects, &it.updates));
        let mut needless = Vec::new();
        let mut work = 0;
        for mut group in groups.into_values() {
            group.sort_by_key(|(_, action)| action.precondition.size());
            let mut kept: Vec<&Condition> = Vec::new();
            for (id, Action { precondition, .. }) in group {
                work += 15 * kept.len();
                if kept.iter().any(|weaker| precondition.includes(weaker)) {
                    needless.push(id);
                } else if kept.len() < MAX_RIVALS {
                    kept.push(precondition);
                }
            }
        }
        for id in needless {
            self.actions[id] = None;
        }
        budget.spend(work)
    }
}

/// The value that an action gives a variable, if it does nothing else.
fn switch_target(action: &Action, variable: usize) -> Option<Fact> {
    let ([effect], []) = (&action.effects[..], &action.updates[..]) else { return None };
    (effect.fact.variable() == variable && effect.when.is_none()).then_some(effect.fact)
}

/// Whether an action gives the variable of the `pair` no other value.
fn keeps_to(action: &Action, pair: [Fact; 2]) -> bool {
    let mut writes = action.effects.iter().filter(|it| it.fact.variable == pair[0].variable);
    writes.all(|effect| pair.contains(&effect.fact))
}

/// What an action that needs one of the `pair` does, taking the two for the same.
fn result(action: &Action, pair: [Fact; 2]) -> impl PartialEq + std::hash::Hash {
    let stays = keeps_to(action, pair);
    let effects = action.effects.iter().filter(|it| !stays || !pair.contains(&it.fact));
    let effects = effects.map(|it| (Some(it.fact).filter(|fact| !pair.contains(fact)), &it.when));
    (action.schema, action.side, effects.collect_vec(), &action.updates)
}

fn result_hash(action: &Action, pair: [Fact; 2]) -> u64 {
    FxBuildHasher.hash_one(result(action, pair))
}
