//! Conjunctions that allow each variable some of its values.

use aem_semantics::Formula;
use fixedbitset::FixedBitSet;

use crate::Task;
use crate::report::Clause;
use crate::task::Fact;

/// Variables with the values that they may have. Any other variable is free.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cube(pub(crate) Vec<(usize, FixedBitSet)>);

impl Cube {
    pub(crate) fn of_facts(task: &Task, facts: impl IntoIterator<Item = Fact>) -> Self {
        Self(facts.into_iter().map(|fact| (fact.variable(), only(task, fact))).collect())
    }

    pub(crate) fn of_state(task: &Task, state: &[u64]) -> Self {
        Self::of_facts(task, task.basic_variables().map(|it| task.fact_of(state, it)))
    }

    #[inline]
    pub(crate) fn contains(&self, task: &Task, state: &[u64]) -> bool {
        self.0.iter().all(|(variable, values)| values[task.fact_of(state, *variable).value()])
    }

    /// How long it is to write. An atom that holds reads better than one that does not, and either
    /// better than a number, which may only happen to go with the facts that matter.
    pub(super) fn length(&self, task: &Task) -> usize {
        let length = |(variable, values): &(usize, FixedBitSet)| {
            if task.counter(*variable).is_some() {
                let ends = (1..values.len()).filter(|&value| values[value] != values[value - 1]);
                return 8 * ends.count().min(values.count_ones(..)) + 2;
            }
            let (listed, one_holds) = written(task, *variable, values);
            8 * listed.len() + usize::from(!one_holds)
        };
        self.0.iter().map(length).sum()
    }

    /// Leaves out what goes without saying. It holds in the same states, of those that have no pair of
    /// facts for which `can_coexist` is false.
    pub(crate) fn simplify(&mut self, task: &Task, can_coexist: &dyn Fn(Fact, Fact) -> bool) {
        self.0.sort_by_cached_key(|clause| Self(vec![clause.clone()]).length(task));
        for position in (0..self.0.len()).rev() {
            let (variable, values) = self.0.remove(position);
            let is_possible = |&value: &usize| {
                let fits = |(other, allowed): &(usize, FixedBitSet)| {
                    allowed
                        .ones()
                        .any(|it| can_coexist(Fact::new(*other, it), Fact::new(variable, value)))
                };
                self.0.iter().all(fits)
            };
            if !values.zeroes().any(|it| is_possible(&it)) {
                continue;
            }
            let mut fewer = values.clone();
            fewer.remove_range(..);
            fewer.extend(values.ones().filter(is_possible));
            let choices = [values, fewer].map(|it| Self(vec![(variable, it)]));
            self.0.splice(
                position..position,
                choices
                    .into_iter()
                    .min_by_key(|it| it.length(task))
                    .into_iter()
                    .flat_map(|it| it.0),
            );
        }
    }

    pub(crate) fn clauses(&self, task: &Task) -> Vec<Clause> {
        let clause = |(variable, values): &(usize, FixedBitSet)| {
            if let Some(counter) = task.counter(*variable) {
                return Clause::Number(counter.describe(|value| values[value]));
            }
            let (listed, one_holds) = written(task, *variable, values);
            let atoms =
                listed.into_iter().filter_map(|value| task.atom(Fact::new(*variable, value)));
            Clause::Atoms { atoms: atoms.collect(), one_holds }
        };
        let mut clauses: Vec<Clause> = self.0.iter().map(clause).collect();
        clauses.sort_by_cached_key(|clause| match clause {
            Clause::Atoms { atoms, one_holds } => (!one_holds, atoms.clone()),
            Clause::Number(formula) => (false, formula.fluents().into_iter().cloned().collect()),
        });
        clauses
    }
}

pub(crate) fn only(task: &Task, fact: Fact) -> FixedBitSet {
    let mut values = FixedBitSet::with_capacity(task.variables[fact.variable()].size());
    values.insert(fact.value());
    values
}

/// The values to list, and whether they are the allowed ones. "None" has no atom to list it by.
fn written(task: &Task, variable: usize, values: &FixedBitSet) -> (Vec<usize>, bool) {
    let lists_allowed = if task.variables[variable].can_be_none {
        !values[values.len() - 1]
    } else {
        2 * values.count_ones(..) <= values.len()
    };
    (if lists_allowed { values.ones().collect() } else { values.zeroes().collect() }, lists_allowed)
}

/// One of the `cases`, and also the `proviso`.
pub(crate) fn formula(cases: &[Vec<Clause>], proviso: Option<Formula>) -> Formula {
    let join = |mut parts: Vec<Formula>, connective: fn(Vec<Formula>) -> Formula| {
        if parts.len() == 1 { parts.swap_remove(0) } else { connective(parts) }
    };
    let case = |clauses: &Vec<Clause>| {
        join(clauses.iter().flat_map(Clause::conjuncts).collect(), Formula::And)
    };
    let any = join(cases.iter().map(case).collect(), Formula::Or);
    let parts = [any].into_iter().chain(proviso).flat_map(|part| match part {
        Formula::And(parts) => parts,
        part => vec![part],
    });
    join(parts.collect(), Formula::And)
}
