//! Which actions an exploration must look at again when a region grows.

use aem_semantics::ids::IdVec;
use fixedbitset::FixedBitSet;

use super::region::{Region, Regions};
use crate::lists::Lists;
use crate::task::{Action, Condition, Fact, Literal};
use crate::{ActionId, Budget, Stop, Task};

pub(crate) struct Index<'t> {
    pub(crate) regions: Regions<'t>,
    /// By action: the facts of its precondition, but for those of counters.
    pub(super) preconditions: Lists,
    /// By fact: the actions whose preconditions have it, and those that have it first.
    readers: Vec<Vec<ActionId>>,
    first_readers: Vec<Vec<ActionId>>,
    /// Those whose preconditions have no plain fact.
    unconditional: Vec<ActionId>,
    /// By variable: the actions that read it in any other way.
    other_readers: Vec<Vec<ActionId>>,
    variables: Vec<u32>,
    /// What is sure to hold where no ending has been lost.
    pub(super) goes_on: Option<Condition>,
    pub(super) boundaries: FixedBitSet,
    /// Of going once over a region.
    pub(super) work_per_pass: usize,
    /// What an action's precondition and effects cost, and what its updates do.
    pub(super) work_to_try: IdVec<ActionId, [usize; 2]>,
}

impl<'t> Index<'t> {
    pub(crate) fn new(task: &'t Task, budget: &mut Budget) -> Result<Self, Stop> {
        let regions = Regions::new(task);
        let mut readers = vec![Vec::new(); regions.fact_count()];
        let mut preconditions = Lists::default();
        let mut first_readers = readers.clone();
        let mut unconditional = Vec::new();
        let mut other_readers: Vec<Vec<ActionId>> = vec![Vec::new(); task.variables.len()];
        for (id, action) in task.actions().iter_enumerated() {
            budget.spend(60 + 25 * action.conditions().map(Condition::size).sum::<usize>())?;
            let (facts, counted): (Vec<Fact>, Vec<Fact>) = action
                .precondition
                .facts
                .iter()
                .partition(|it| it.variable() < regions.first_counter);
            preconditions.push(facts.iter().map(|&fact| task.fact_index(fact) as u32));
            for &fact in &facts {
                readers[task.fact_index(fact)].push(id);
            }
            // The fact of the widest variable is the least likely to hold.
            match facts.iter().max_by_key(|it| task.variables[it.variable()].size()) {
                Some(&fact) => first_readers[task.fact_index(fact)].push(id),
                None => unconditional.push(id),
            }
            let mut read = |variable: usize| {
                if other_readers[variable].last() != Some(&id) {
                    other_readers[variable].push(id);
                }
            };
            for variable in counted.iter().map(|it| it.variable()).chain(action.updated()) {
                read(variable);
            }
            let mut read = |literal: Literal| read(literal.variable());
            for part in &action.precondition.rest {
                part.visit(&mut read);
            }
            for when in action.conditions().skip(1) {
                when.visit(&mut read);
            }
        }
        let deriving: usize = task.rules.axioms.iter().map(|it| 4 + it.condition.size()).sum();
        Ok(Self {
            variables: (0..regions.first_counter)
                .flat_map(|it| task.values(it))
                .map(|it| it.variable)
                .collect(),
            goes_on: Condition::new([task.lost_ending().negated()]),
            work_to_try: task.actions().iter().map(work_to_try).collect(),
            boundaries: task.boundaries(&[]),
            work_per_pass: 150
                + regions.fact_count() / 8
                + 5 * (deriving + task.win.size() + task.loss.size()),
            regions,
            preconditions,
            readers,
            first_readers,
            unconditional,
            other_readers,
        })
    }

    /// The actions that may do something in `region` that they could not in `seen`.
    pub(super) fn candidates(
        &self,
        region: &Region,
        seen: Option<&Region>,
        found: &mut FixedBitSet,
    ) {
        let mut note = |actions: &[ActionId]| {
            for action in actions {
                found.insert(action.index());
            }
        };
        let Some(seen) = seen else {
            note(&self.unconditional);
            for fact in region.facts.ones() {
                note(&self.first_readers[fact]);
            }
            return;
        };
        let mut last_variable = None;
        for fact in region.facts.difference(&seen.facts) {
            note(&self.readers[fact]);
            let variable = self.variables[fact];
            if last_variable.replace(variable) != Some(variable) {
                note(&self.other_readers[variable as usize]);
            }
        }
        for (counter, (new, old)) in
            self.regions.counters().zip(region.spans.iter().zip(&seen.spans))
        {
            if new != old {
                note(&self.other_readers[counter]);
            }
        }
    }
}

fn work_to_try(action: &Action) -> [usize; 2] {
    let size = |when: &Option<Box<Condition>>| when.as_ref().map_or(0, |it| it.size());
    let effects: usize = action.effects.iter().map(|it| 1 + size(&it.when)).sum();
    let updates =
        action.updates.iter().map(|it| 70 + 12 * size(&it.when) + 4 * action.precondition.size());
    [40 + 9 * (action.precondition.size() + effects), updates.sum()]
}
