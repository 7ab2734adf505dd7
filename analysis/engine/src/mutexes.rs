//! Pairs of facts that are never true together (h², Haslum and Geffner 2000).
//!
//! Starting from the initial state, a pair becomes possible when an action whose preconditions are
//! pairwise possible makes both facts true, or makes one true and may leave the other so. The pairs
//! that never become possible are mutexes. Conditional effects may all fire together or not at all,
//! and a derived variable or a counter may have any value, which errs on the side of "possible".

use fixedbitset::FixedBitSet;

use crate::task::{Action, Condition, Effect, Fact, Formula, Literal, Variable};
use crate::{Budget, Stop, Task};

pub(crate) struct Mutexes<'t> {
    task: &'t Task,
    /// For each fact, those that it can be true with.
    pairs: Vec<FixedBitSet>,
    reachable: FixedBitSet,
}

impl<'t> Mutexes<'t> {
    pub(crate) fn compute(task: &'t Task, budget: &mut Budget) -> Result<Self, Stop> {
        let variables =
            &task.variables[..task.variables.partition_point(|it| it.counter.is_none())];
        let facts: usize = variables.iter().map(Variable::size).sum();
        budget.fit(facts * facts / 2)?;
        budget.spend(facts * facts / 16)?;
        let start = task.initial_state();
        let mut reachable = FixedBitSet::with_capacity(facts);
        for (index, variable) in variables.iter().enumerate() {
            if variable.is_derived {
                reachable.insert_range(task.fact_range(index));
            } else {
                reachable.insert(task.fact_index(task.fact_of(&start, index)));
            }
        }
        let row = |fact| {
            if reachable[fact] { reachable.clone() } else { FixedBitSet::with_capacity(facts) }
        };
        let mut this = Self { task, pairs: (0..facts).map(row).collect(), reachable };

        // An action has nothing new to give until one of its preconditions has a new partner.
        let mut changed = this.reachable.clone();
        let mut scratch = [(); 3].map(|()| FixedBitSet::with_capacity(facts));
        while !changed.is_clear() {
            let before = std::mem::replace(&mut changed, FixedBitSet::with_capacity(facts));
            budget.spend(8 * task.actions().len())?;
            for action in task.actions() {
                let Condition { facts: required, rest } = &action.precondition;
                let is_plain = rest.is_empty() && action.effects.iter().all(|it| it.when.is_none());
                let is_news =
                    |&fact: &Fact| this.is_free(fact.variable()) || before[task.fact_index(fact)];
                if !is_plain || required.is_empty() || required.iter().any(is_news) {
                    let work = this.apply(action, &mut scratch, &mut changed);
                    budget.spend(work)?;
                }
            }
        }
        Ok(this)
    }

    fn apply(
        &mut self,
        action: &Action,
        scratch: &mut [FixedBitSet; 3],
        changed: &mut FixedBitSet,
    ) -> usize {
        let task = self.task;
        let [before, after, fresh] = scratch;
        let row_work = 8 + self.reachable.len() / 128;
        if !self.allows_facts(&action.precondition.facts) {
            return 4 * action.precondition.facts.len();
        }
        before.clone_from(&self.reachable);
        if !self.narrow(before, &action.precondition) {
            return row_work * action.precondition.size();
        }
        let can_fire =
            |it: &&Effect| it.when.as_ref().is_none_or(|when| self.permits(before, when));
        let possible: Vec<&Effect> = action.effects.iter().filter(can_fire).collect();
        let mut alongside: Vec<&Effect> = Vec::new();
        for effect in &possible {
            after.clone_from(before);
            if effect.when.as_ref().is_some_and(|when| !self.narrow(after, when)) {
                continue;
            }
            alongside.clear();
            alongside.extend(possible.iter().filter(|other| match (&effect.when, &other.when) {
                (Some(_), Some(when)) => self.permits(after, when),
                _ => true,
            }));
            for other in &alongside {
                self.remove_overwritten(after, action, effect, other);
            }
            after.extend(alongside.iter().map(|other| task.fact_index(other.fact)));
            after.remove_range(task.fact_range(effect.fact.variable()));
            let fact = task.fact_index(effect.fact);
            after.insert(fact);
            if !after.is_subset(&self.pairs[fact]) {
                fresh.clone_from(after);
                fresh.difference_with(&self.pairs[fact]);
                self.pairs[fact].union_with(fresh);
                for other in fresh.ones() {
                    self.pairs[other].insert(fact);
                }
                self.reachable.insert(fact);
                changed.union_with(fresh);
                changed.insert(fact);
            }
        }
        row_work * (action.precondition.size() + 4 * action.effects.len())
            + 4 * possible.len().pow(2)
    }

    /// Takes out of `facts` those that `other` is sure to overwrite where `effect` happens.
    fn remove_overwritten(
        &self,
        facts: &mut FixedBitSet,
        action: &Action,
        effect: &Effect,
        other: &Effect,
    ) {
        let variable = other.fact.variable;
        let when = match &other.when {
            Some(when) if other.when != effect.when => when,
            _ => {
                facts.remove_range(self.task.fact_range(variable as usize));
                return;
            }
        };
        let is_given = |fact: Fact| {
            action.precondition.requires(fact)
                || effect.when.as_ref().is_some_and(|it| it.requires(fact))
        };
        if !when.rest.is_empty()
            || !when.facts.iter().all(|&it| it.variable == variable || is_given(it))
        {
            return;
        }
        match when.value_of(variable) {
            Some(value) => facts.remove(self.task.fact_index(Fact { variable, value })),
            None => facts.remove_range(self.task.fact_range(variable as usize)),
        }
    }

    /// Keeps the facts that can be true with `condition`, and says whether that can hold among them.
    fn narrow(&self, facts: &mut FixedBitSet, condition: &Condition) -> bool {
        for &fact in condition.facts.iter().filter(|fact| !self.is_free(fact.variable())) {
            facts.intersect_with(&self.pairs[self.task.fact_index(fact)]);
        }
        self.permits(facts, condition)
    }

    fn permits(&self, facts: &FixedBitSet, condition: &Condition) -> bool {
        condition.evaluate(&self.literal(|fact| facts[self.task.fact_index(fact)]))
    }

    /// Whether a variable is taken to have any value.
    pub(crate) fn is_free(&self, variable: usize) -> bool {
        let variable = &self.task.variables[variable];
        variable.is_derived || variable.counter.is_some()
    }

    /// Whether a literal can hold, given which facts can.
    fn literal(&self, can_hold: impl Fn(Fact) -> bool) -> impl Fn(Literal) -> bool {
        move |literal| {
            self.is_free(literal.variable()) || self.task.facts_of(literal).any(&can_hold)
        }
    }

    /// The facts that one can be true with, by their indices. Those of counters are left out.
    pub(crate) fn partners(&self, fact: Fact) -> &FixedBitSet {
        &self.pairs[self.task.fact_index(fact)]
    }

    pub(crate) fn allows_pair(&self, left: Fact, right: Fact) -> bool {
        self.is_free(left.variable())
            || self.is_free(right.variable())
            || self.pairs[self.task.fact_index(left)][self.task.fact_index(right)]
    }

    pub(crate) fn allows_facts(&self, facts: &[Fact]) -> bool {
        (0..facts.len()).all(|at| facts[at..].iter().all(|&it| self.allows_pair(facts[at], it)))
    }

    /// Whether `formula` may hold together with the `given` facts.
    pub(crate) fn allows_with(&self, given: &[Fact], formula: &Formula) -> bool {
        formula.evaluate(&self.beside(given))
    }

    pub(crate) fn beside(&self, given: &[Fact]) -> impl Fn(Literal) -> bool {
        self.literal(move |fact| {
            self.allows_pair(fact, fact) && given.iter().all(|&it| self.allows_pair(it, fact))
        })
    }

    pub(crate) fn allows(&self, condition: &Condition) -> bool {
        condition.evaluate(&self.beside(&condition.facts))
    }

    pub(crate) fn allows_formula(&self, formula: &Formula) -> bool {
        match formula {
            Formula::Any(cases) => cases.iter().any(|case| self.allows_formula(case)),
            _ => Condition::new([formula.clone()]).is_some_and(|it| self.allows(&it)),
        }
    }
}
