//! What an action does to a counter, as a relation between its values before and after.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bdd::Bdd;
use super::encoding::Encoding;
use crate::task::{Action, Fact};
use crate::{Budget, Stop};

/// The relations so far, by their variable and by the tables that were applied in turn.
#[derive(Default)]
pub(super) struct Tables(FxHashMap<(usize, Vec<usize>), Bdd>);

impl Tables {
    pub(super) fn relation(
        &mut self,
        encoding: &Encoding<'_>,
        action: &Action,
        variable: usize,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let bdds = encoding.bdds;
        // For each list of tables, where just those are applied.
        let mut cases = BTreeMap::from([(Vec::new(), Bdd::TRUE)]);
        for update in action.updates.iter().filter(|it| it.variable == variable) {
            let when = encoding.formula(&update.condition(), budget)?;
            for (tables, case) in std::mem::take(&mut cases) {
                budget.spend(200)?;
                let fired = [&tables[..], &[update.table]].concat();
                for (tables, condition) in [(fired, when), (tables, !when)] {
                    let case = bdds.and(case, condition, budget)?;
                    if case != Bdd::FALSE {
                        let known = cases.entry(tables).or_insert(Bdd::FALSE);
                        *known = bdds.or(*known, case, budget)?;
                    }
                }
            }
        }
        let mut parts = Vec::new();
        for (tables, case) in cases {
            let change = self.change(encoding, variable, tables, budget)?;
            parts.push(bdds.and(case, change, budget)?);
        }
        bdds.any(&parts, budget)
    }

    fn change(
        &mut self,
        encoding: &Encoding<'_>,
        variable: usize,
        tables: Vec<usize>,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let key = (variable, tables);
        if let Some(&known) = self.0.get(&key) {
            return Ok(known);
        }
        let counter = encoding.task.counter(variable).expect("only a counter has tables");
        let mut pairs = Vec::new();
        for from in encoding.task.values(variable) {
            let tables = key.1.iter().map(|&table| &counter.tables[table]);
            let to = tables.fold(from.value(), |so_far, it| it.apply(from.value(), so_far));
            let before = encoding.value(from, false, budget)?;
            let after = encoding.value(Fact::new(variable, to), true, budget)?;
            pairs.push(encoding.bdds.and(before, after, budget)?);
        }
        let change = encoding.bdds.any(&pairs, budget)?;
        self.0.insert(key, change);
        Ok(change)
    }
}
