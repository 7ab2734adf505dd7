//! How the states of a task map to those of a smaller one that was made from it.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Fact, Formula, Layout, Literal, State, Task};

/// For each variable of the smaller task, where it comes from.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Abstraction(pub(crate) Vec<Source>);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Source {
    pub(crate) variable: usize,
    /// What became of each of that variable's values.
    pub(crate) values: Vec<u32>,
}

impl Abstraction {
    /// Forgets all but the `kept` variables.
    pub(crate) fn projection(task: &Task, kept: &FixedBitSet) -> Self {
        let source = |variable| Source {
            variable,
            values: task.values(variable).map(|fact| fact.value).collect(),
        };
        Self(kept.ones().map(source).collect())
    }

    /// This one, and then `next`.
    #[must_use]
    pub(crate) fn then(&self, next: &Self) -> Self {
        let source = |second: &Source| {
            let first = &self.0[second.variable];
            let values = first.values.iter().map(|&value| second.values[value as usize]);
            Source { variable: first.variable, values: values.collect() }
        };
        Self(next.0.iter().map(source).collect())
    }

    /// A formula of the `smaller` task that holds in the image of every state in which this one does.
    pub(crate) fn image_of(&self, formula: &Formula, smaller: &Task) -> Formula {
        formula.rewritten(&|literal| {
            let Some(variable) = self.0.iter().position(|it| it.variable == literal.variable())
            else {
                return Formula::TRUE;
            };
            let images = self.0[variable].values.iter().enumerate();
            let allowed = images.filter(|(value, _)| literal.allows(*value));
            let allowed = allowed.map(|(_, &image)| image as usize).sorted().dedup().collect_vec();
            // Only a counter's values have an order, and so make runs.
            let is_counter = smaller.counter(variable).is_some();
            let runs = allowed.chunk_by(|lower, higher| is_counter && lower + 1 == *higher);
            let within = |run: &[usize]| Literal::within(variable, run[0]..run[0] + run.len());
            Formula::any(runs.map(within).map(Formula::Literal))
        })
    }

    /// The value of a variable of the smaller task, in the image of a state that is laid out as `from`.
    #[inline]
    pub(crate) fn value(&self, from: &Layout, state: &[u64], variable: usize) -> usize {
        let source = &self.0[variable];
        source.values[from.get(state, source.variable)] as usize
    }
}

/// An abstraction that works on packed states without either task.
#[derive(Deserialize, Serialize)]
pub(crate) struct StateMap {
    abstraction: Abstraction,
    from: Layout,
    to: Layout,
}

impl StateMap {
    pub(crate) fn new(abstraction: Abstraction, from: &Task, to: &Task) -> Self {
        Self { abstraction, from: from.layout.clone(), to: to.layout.clone() }
    }

    /// Derived variables are copied like the others, since no abstraction changes what they read.
    pub(crate) fn image(&self, state: &[u64]) -> State {
        let mut image = State::from_elem(0, self.to.words);
        for variable in 0..self.to.fields.len() {
            let value = self.abstraction.value(&self.from, state, variable);
            self.to.set(&mut image, Fact::new(variable, value));
        }
        image
    }
}
