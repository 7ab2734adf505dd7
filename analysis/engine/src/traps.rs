//! The largest trap over small terms that contradict winning (Lipovetzky, Muise and Geffner 2016).
//!
//! A term is a few facts. Start with every term that is mutex with a win, and strike out any that
//! some action can leave without entering another. What remains can never be left, so a state that
//! has one of its terms cannot win. "None of these atoms" is a fact like any other, which is how a
//! trap can say that a key no longer exists.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::mutexes::Mutexes;
use crate::task::{Action, Fact};
use crate::{ActionId, Budget, Stop, Task};

/// Sorted, with at most one fact for a variable.
pub(crate) type Term = SmallVec<[Fact; 3]>;
type Facts = SmallVec<[Fact; 16]>;

pub(crate) struct Trap<'t> {
    task: &'t Task,
    pub(crate) terms: Vec<Term>,
    /// For each size from 1, the terms by their [`Self::number`].
    members: Vec<FixedBitSet>,
}

impl<'t> Trap<'t> {
    /// Goes up to terms of `size` facts, or as far as the budget reaches.
    pub(crate) fn find(
        task: &'t Task,
        mutexes: &Mutexes<'_>,
        size: usize,
        budget: &mut Budget,
    ) -> Self {
        let mut trap = Self { task, terms: Vec::new(), members: Vec::new() };
        let mut writers: Vec<Vec<ActionId>> = vec![Vec::new(); task.variables.len()];
        for (id, action) in task.actions().iter_enumerated() {
            let variables = action.effects.iter().map(|effect| effect.fact.variable());
            for variable in variables.unique() {
                writers[variable].push(id);
            }
        }
        for size in 1..=size {
            match trap.widened(size, mutexes, &writers, budget) {
                Ok(wider) => trap = wider,
                Err(_) => break,
            }
        }
        trap
    }

    fn widened(
        &self,
        size: usize,
        mutexes: &Mutexes<'_>,
        writers: &[Vec<ActionId>],
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        let task = self.task;
        let capacity = task.fact_count().saturating_pow(size as u32);
        budget.fit(capacity)?;
        budget.spend(capacity)?;
        let mut trap = Self { task, terms: Vec::new(), members: self.members.clone() };
        trap.members.push(FixedBitSet::with_capacity(capacity));

        // Smaller terms that were struck out get another chance, now that there is more to enter.
        let variables = (0..task.variables.len()).filter(|&it| !mutexes.is_free(it));
        let facts: Vec<Fact> = variables.flat_map(|it| task.values(it)).collect();
        let mut level = vec![Term::new()];
        let mut candidates = Vec::new();
        let work = 40 + 10 * size * task.win.size();
        for depth in 1..=size {
            let mut longer = Vec::new();
            for term in &level {
                let first = term
                    .last()
                    .map_or(0, |last| facts.partition_point(|it| it.variable <= last.variable));
                budget.spend(work * (facts.len() - first))?;
                for &fact in &facts[first..] {
                    let term: Term = term.iter().copied().chain([fact]).collect();
                    if mutexes.allows_facts(&term) && self.term_within(&term).is_none() {
                        if !mutexes.allows_with(&term, &task.win) {
                            candidates.push(term.clone());
                        }
                        if depth < size {
                            longer.push(term);
                        }
                    }
                }
                budget.fit((candidates.len() + longer.len()) * 4 * size_of::<Term>())?;
            }
            level = longer;
        }
        for term in &candidates {
            trap.set(term, true);
        }

        let mut count = usize::MAX;
        while candidates.len() < count {
            count = candidates.len();
            let mut kept = Vec::new();
            for term in candidates {
                let mut work = 0;
                let mut actions = term.iter().flat_map(|fact| &writers[fact.variable()]);
                if actions
                    .any(|&it| trap.can_escape(&term, &task.actions()[it], mutexes, &mut work))
                {
                    trap.set(&term, false);
                } else {
                    kept.push(term);
                }
                budget.spend(work)?;
            }
            candidates = kept;
        }
        candidates
            .retain(|term| trap.term_within(term).is_some_and(|least| least.len() == term.len()));
        trap.terms = [&self.terms[..], &candidates].concat();
        Ok(trap)
    }

    fn can_escape(
        &self,
        term: &Term,
        action: &Action,
        mutexes: &Mutexes<'_>,
        work: &mut usize,
    ) -> bool {
        *work += 30;
        if !action.precondition.evaluate(&mutexes.beside(term)) {
            return false;
        }
        let mut before: Facts = term.iter().chain(&action.precondition.facts).copied().collect();
        before.sort_unstable();
        before.dedup();
        let mut after = before.clone();
        after.retain(|fact| !mutexes.is_free(fact.variable()));
        for effect in &action.effects {
            let when = effect.when.as_deref();
            let is_certain = when
                .is_none_or(|it| it.rest.is_empty() && it.facts.iter().all(|f| before.contains(f)));
            if is_certain || when.is_some_and(|when| when.evaluate(&mutexes.beside(&before))) {
                let was_so = after.contains(&effect.fact);
                after.retain(|fact| fact.variable != effect.fact.variable);
                if is_certain || was_so {
                    after.push(effect.fact);
                }
            }
        }
        after.sort_unstable();
        *work += 60 + 20 * action.effects.len() + 3 * after.len().pow(self.members.len() as u32);
        self.term_within(&after).is_none()
    }

    fn number(&self, term: &[Fact]) -> usize {
        term.iter()
            .fold(0, |number, &it| number * self.task.fact_count() + self.task.fact_index(it))
    }

    fn set(&mut self, term: &Term, is_member: bool) {
        let number = self.number(term);
        self.members[term.len() - 1].set(number, is_member);
    }

    /// A smallest term of the trap among these sorted facts.
    pub(crate) fn term_within(&self, facts: &[Fact]) -> Option<Term> {
        (1..=self.members.len()).find_map(|size| self.complete(&mut Term::new(), facts, size))
    }

    fn complete(&self, term: &mut Term, facts: &[Fact], size: usize) -> Option<Term> {
        if term.len() == size {
            return self.members[size - 1][self.number(term)].then(|| term.clone());
        }
        (0..facts.len()).find_map(|position| {
            term.push(facts[position]);
            let found = self.complete(term, &facts[position + 1..], size);
            term.pop();
            found
        })
    }

    pub(crate) fn term_in(&self, state: &[u64]) -> Option<Term> {
        let facts: Facts =
            self.task.basic_variables().map(|it| self.task.fact_of(state, it)).collect();
        self.term_within(&facts)
    }
}
