//! From one dead state to a short formula: give variables more values for as long as the proof holds.

use itertools::Itertools;

use super::exploration::Exploration;
use super::region::{Region, Regions, Span};
use crate::diagnose::Cube;
use crate::task::{Fact, Formula};
use crate::{Budget, Stop};

/// How often the values of one variable may be tried in vain.
const MAX_FAILURES: usize = 10;

struct Generaliser<'a> {
    regions: &'a Regions<'a>,
    region: Region,
    /// Of the region. The `target` holds nowhere in it.
    proof: Exploration<'a>,
    target: &'a Formula,
    budget: &'a mut Budget,
}

/// The variables in `last` are given up only after all the others. Says whether the budget lasted
/// until the cube could grow no more.
pub(super) fn generalise<'a>(
    regions: &'a Regions<'a>,
    state: &[u64],
    proof: Exploration<'a>,
    target: &'a Formula,
    last: &[usize],
    budget: &'a mut Budget,
) -> (Cube, bool) {
    let region = regions.of_state(state);
    let mut generaliser = Generaliser { regions, region, proof, target, budget };
    let is_finished = generaliser.run(last).is_ok();
    (regions.to_cube(&generaliser.region), is_finished)
}

impl Generaliser<'_> {
    fn run(&mut self, last: &[usize]) -> Result<(), Stop> {
        let task = self.regions.task;
        // What play can change from here is the least likely to matter.
        let reached = self.proof.union().unwrap_or(self.region.clone());
        let can_change = |&variable: &usize| {
            task.values(variable)
                .filter(|&it| self.regions.may(&reached, it.into()))
                .nth(1)
                .is_some()
        };
        let others = task.basic_variables().filter(|it| !last.contains(it));
        let (changing, fixed): (Vec<usize>, Vec<usize>) = others.partition(can_change);
        let mut needed = Vec::new();
        for variables in [&changing[..], &fixed, last] {
            self.free(variables, &mut needed)?;
        }
        for variable in needed {
            if task.counter(variable).is_some() {
                self.widen_counter(variable)?;
            } else if task.variables[variable].size() > 2 {
                self.widen(variable)?;
            }
        }
        Ok(())
    }

    /// Takes on the change if the proof holds with it.
    fn attempt(&mut self, change: impl FnOnce(&mut Region)) -> Result<bool, Stop> {
        self.budget.spend(self.proof.size())?;
        let mut region = self.region.clone();
        let mut proof = self.proof.clone();
        change(&mut region);
        let holds = !proof.may_reach(region.clone(), self.target, self.budget)?;
        if holds {
            self.region = region;
            self.proof = proof;
        }
        Ok(holds)
    }

    fn free(&mut self, variables: &[usize], needed: &mut Vec<usize>) -> Result<(), Stop> {
        let regions = self.regions;
        if variables.is_empty()
            || self.attempt(|region| {
                for &it in variables {
                    regions.free(region, it);
                }
            })?
        {
            return Ok(());
        }
        if let [only] = variables {
            needed.push(*only);
            return Ok(());
        }
        let (front, back) = variables.split_at(variables.len() / 2);
        self.free(front, needed)?;
        self.free(back, needed)
    }

    fn widen(&mut self, variable: usize) -> Result<(), Stop> {
        let regions = self.regions;
        let task = self.regions.task;
        let reached = self.proof.union().unwrap_or(self.region.clone());
        let lacking = task.values(variable).filter(|&it| !regions.may(&self.region, it.into()));
        let (near, far): (Vec<Fact>, Vec<Fact>) =
            lacking.partition(|&it| regions.may(&reached, it.into()));
        let mut pending = vec![&far[..], &near[..]];
        let mut failures = 0;
        while let Some(facts) = pending.pop()
            && failures < MAX_FAILURES
        {
            let indices = facts.iter().map(|&it| task.fact_index(it)).collect_vec();
            if facts.is_empty() || self.attempt(|region| region.facts.extend(indices))? {
                continue;
            }
            if facts.len() == 1 {
                failures += 1;
            } else {
                let (front, back) = facts.split_at(facts.len() / 2);
                pending.extend([back, front]);
            }
        }
        Ok(())
    }

    fn widen_counter(&mut self, counter: usize) -> Result<(), Stop> {
        let regions = self.regions;
        let own = regions.span(&self.region, counter);
        for (mut good, end) in
            [(own.low, 0), (own.high, regions.task.variables[counter].size() - 1)]
        {
            let mut reach = |value: usize| {
                self.attempt(|region| {
                    regions.set_span(
                        region,
                        counter,
                        regions.span(region, counter).hull(Span::point(value)),
                    );
                })
            };
            if good == end || reach(end)? {
                continue;
            }
            let mut bad = end;
            while good.abs_diff(bad) > 1 {
                let middle = good.midpoint(bad);
                *(if reach(middle)? { &mut good } else { &mut bad }) = middle;
            }
        }
        Ok(())
    }
}
