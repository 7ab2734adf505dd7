//! A formula in a form that is quick to test, since play tests the dead-ends' after every move.
//!
//! That a thing is lost is a literal for each place where it is not. Here all that a conjunction or a
//! disjunction says of one variable is one table.

use std::collections::BTreeMap;

use aem_engine::Task;
use aem_engine::task::Formula;

pub(crate) enum Matcher {
    Values { variable: usize, allowed: Vec<bool> },
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Matcher {
    pub(crate) fn new(task: &Task, formula: &Formula) -> Self {
        match formula {
            Formula::Literal(literal) => {
                let variable = literal.variable();
                let allowed = task.values(variable).map(|fact| literal.allows(fact.value()));
                Self::Values { variable, allowed: allowed.collect() }
            }
            Formula::All(parts) => {
                Self::joined(task, parts, |left, right| left && right, Self::All)
            }
            Formula::Any(parts) => {
                Self::joined(task, parts, |left, right| left || right, Self::Any)
            }
        }
    }

    fn joined(
        task: &Task,
        parts: &[Formula],
        join: fn(bool, bool) -> bool,
        whole: fn(Vec<Self>) -> Self,
    ) -> Self {
        let mut tables: BTreeMap<usize, Vec<bool>> = BTreeMap::new();
        let mut others = Vec::new();
        for part in parts {
            match Self::new(task, part) {
                Self::Values { variable, allowed } => {
                    let table = tables.entry(variable).or_insert_with(|| allowed.clone());
                    for (own, other) in table.iter_mut().zip(allowed) {
                        *own = join(*own, other);
                    }
                }
                other => others.push(other),
            }
        }
        let tables =
            tables.into_iter().map(|(variable, allowed)| Self::Values { variable, allowed });
        let mut parts: Vec<Self> = tables.chain(others).collect();
        if parts.len() == 1 { parts.remove(0) } else { whole(parts) }
    }

    pub(crate) fn holds(&self, task: &Task, state: &[u64]) -> bool {
        match self {
            Self::Values { variable, allowed } => allowed[task.fact_of(state, *variable).value()],
            Self::All(parts) => parts.iter().all(|part| part.holds(task, state)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(task, state)),
        }
    }
}
