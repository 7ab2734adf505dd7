//! What the actions do to each fluent, taking all else to be possible.

use aem_semantics::numbers::{Assignment, Comparison};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::bounds::{Bounds, Writer};
use crate::Task;
use crate::ground::arithmetic::{Arithmetic, FluentId};
use crate::ground::{Limit, Meter};
use crate::task::{Components, Formula};

/// What some actions do to one fluent.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) guard: Formula,
    /// When each assignment may be made, and when it may not.
    pub(super) changes: Vec<(Formula, Formula, usize)>,
    /// Whether the actions can do it only once.
    pub(super) is_one_shot: bool,
}

/// All that bears on one fluent.
pub(super) struct Usage<'a> {
    pub(super) steps: IndexSet<Step>,
    pub(super) bounds: Bounds,
    pub(super) tests: Vec<&'a Comparison<FluentId>>,
    pub(super) changes: Vec<&'a Assignment<FluentId>>,
    /// That the story has not ended.
    pub(super) goes_on: Formula,
}

pub(super) fn usages<'a>(
    draft: &Task,
    arithmetic: &'a Arithmetic,
    meter: &Meter<'_>,
) -> Result<Vec<Usage<'a>>, Limit> {
    let count = arithmetic.fluents.len();
    let mut writers: Vec<Vec<Writer<'_>>> = (0..count).map(|_| Vec::new()).collect();
    for action in draft.actions() {
        let mut by_fluent: IndexMap<FluentId, Vec<_>> = IndexMap::new();
        for update in &action.updates {
            by_fluent.entry(update.variable).or_default().push(update);
        }
        for (fluent, updates) in by_fluent {
            writers[fluent].push(Writer { action, updates });
        }
    }
    let mut tests = vec![Vec::new(); count];
    for test in &arithmetic.tests {
        for &fluent in test.fluents().unique() {
            tests[fluent].push(test);
        }
    }
    let components = Components::new(draft);
    let goes_on = Formula::any([draft.win.clone(), draft.loss.clone()]).negated();

    let mut usages = Vec::new();
    for (fluent, (writers, tests)) in writers.iter().zip(tests).enumerate() {
        // All that is not a comparison with this fluent is taken to hold.
        let hopefully = |formula: &Formula| {
            formula.rewritten(&|literal| match arithmetic.test(literal.variable()) {
                Some(test) if test.fluents().contains(&fluent) => Formula::Literal(literal),
                _ => Formula::TRUE,
            })
        };
        let mut bounds = Bounds::of_weights(draft, arithmetic, fluent, writers, meter)?;
        let mut steps = IndexSet::new();
        let are_one_shot = bounds.count_one_shots(draft, arithmetic, &components, writers);
        for (Writer { action, updates }, is_one_shot) in writers.iter().zip(are_one_shot) {
            meter.steps(10 + action.precondition.size() + action.effects.len())?;
            let changes = updates.iter().map(|it| {
                (hopefully(&it.condition()), hopefully(&it.condition().negated()), it.table)
            });
            let guard = hopefully(&action.precondition.to_formula());
            steps.insert(Step { guard, changes: changes.collect(), is_one_shot });
        }
        let changes = writers.iter().flat_map(|it| &it.updates).unique_by(|it| it.table);
        let changes = changes.map(|it| arithmetic.change(it)).collect();
        meter.steps(if writers.is_empty() { 1 } else { goes_on.size() })?;
        let goes_on = if writers.is_empty() { Formula::TRUE } else { hopefully(&goes_on) };
        usages.push(Usage { steps, bounds, tests, changes, goes_on });
    }
    Ok(usages)
}

impl Usage<'_> {
    /// The fluents whose values go into this one.
    pub(super) fn sources(&self) -> impl Iterator<Item = FluentId> {
        self.changes.iter().flat_map(|it| it.operand.fluents()).copied()
    }

    /// The same, and those that it is compared with.
    pub(super) fn partners(&self) -> impl Iterator<Item = FluentId> {
        self.sources().chain(self.tests.iter().flat_map(|it| it.fluents()).copied())
    }
}
