//! Short formulas for the dead-ends that an action leads into.
//!
//! Take one such state, and make it as general as it can be while it describes no reachable state
//! that can be won: first drop variables, then allow the others more values. Unreachable states do not
//! count, which is what keeps the result short. Nor do lost ones, or any fact that happens to go with
//! being alive could stand in for that. Repeat until all are covered.

use itertools::Itertools;

use super::cube::only;
use super::{Cube, StateSet};
use crate::task::Fact;
use crate::{ActionId, Budget, Stop, Task};

/// Cubes of up to this many variables are found by exact search, for the cases that people read.
const EXACT_SIZE: usize = 3;
const EXACT_CASES: usize = 8;
const EXACT_TRIES: usize = 400;

/// Cubes that cover the `landings`, starting with the end of the `witness`, and whether they all do.
pub(super) fn cover<S: StateSet>(
    task: &Task,
    survivors: &S,
    mut landings: S,
    witness: &[ActionId],
    budget: &mut Budget,
) -> (Vec<Cube>, bool) {
    let trace = task.trace(&task.initial_state(), witness);
    let end = &trace[witness.len()];
    let used_up = witness.last().map_or(Vec::new(), |&fatal| used_up_by(task, fatal, end));
    let mut cubes = Vec::new();
    let mut add_cubes = || {
        let mut next = Some(end.clone());
        while let Some(state) = next {
            let mut learner = Learner { task, survivors, state: &state, budget };
            let mut cube = learner.generalise(&landings, cubes.len() < EXACT_CASES)?;
            if cubes.is_empty() {
                cube = learner.speaking_of(&used_up, cube, &landings)?;
            }
            cubes.push(cube.clone());
            landings.remove(&cube, budget)?;
            next = landings.pick(&Cube::default(), budget)?;
        }
        Ok::<(), Stop>(())
    };
    let is_covered = add_cubes().is_ok();
    if cubes.is_empty() {
        cubes.push(Cube::of_state(task, end));
    }
    (cubes, is_covered)
}

/// The variables that no longer have the value that a move needed.
fn used_up_by(task: &Task, action: ActionId, after: &[u64]) -> Vec<usize> {
    let is_used_up = |&variable: &usize| {
        let needed = task.actions()[action].precondition.value_of(variable as u32);
        needed.is_some_and(|value| value != task.fact_of(after, variable).value)
    };
    task.basic_variables().filter(is_used_up).collect()
}

/// A cube around a dead state that allows all that it can.
pub(super) fn widest_cube(
    task: &Task,
    survivors: &impl StateSet,
    state: &[u64],
    budget: &mut Budget,
) -> Result<Cube, Stop> {
    let mut learner = Learner { task, survivors, state, budget };
    let core = learner.drop_variables(task.basic_variables().collect())?;
    learner.widen(learner.cube(&core))
}

struct Learner<'a, S> {
    task: &'a Task,
    survivors: &'a S,
    state: &'a [u64],
    budget: &'a mut Budget,
}

impl<S: StateSet> Learner<'_, S> {
    fn generalise(&mut self, landings: &S, seeks_the_smallest: bool) -> Result<Cube, Stop> {
        let mut cores = vec![self.drop_variables(self.task.basic_variables().collect())?];
        if seeks_the_smallest {
            cores.push(self.drop_variables(
                self.task.basic_variables().collect_vec().into_iter().rev().collect(),
            )?);
            let mut tries = EXACT_TRIES;
            let least = cores[0].len().min(cores[1].len());
            for size in 1..=least.min(EXACT_SIZE) {
                self.search(&mut Vec::new(), size, &mut tries, &mut cores)?;
            }
        }
        let least = cores.iter().map(Vec::len).min().unwrap_or(0);
        let cores = cores
            .into_iter()
            .filter(|it| it.len() == least)
            .map(|it| it.into_iter().sorted().collect_vec());
        let mut best: Option<Cube> = None;
        for core in cores.unique().take(6) {
            let cube = self.widen(self.cube(&core))?;
            let cube = self.narrow(cube, landings)?;
            if best.as_ref().is_none_or(|best| cube.length(self.task) < best.length(self.task)) {
                best = Some(cube);
            }
        }
        Ok(best.unwrap_or_else(|| Cube::of_state(self.task, self.state)))
    }

    /// The smallest cube may rest on a coincidence, such as a fire with no log burnt. A short one that names
    /// what the move has `used_up` tells more.
    fn speaking_of(&mut self, used_up: &[usize], cube: Cube, landings: &S) -> Result<Cube, Stop> {
        if used_up.is_empty() || cube.0.iter().any(|(variable, _)| used_up.contains(variable)) {
            return Ok(cube);
        }
        let variables = self.task.basic_variables().sorted_by_key(|it| used_up.contains(it));
        let core = self.drop_variables(variables.collect())?;
        if core.len() > cube.0.len().min(EXACT_SIZE) || core.iter().all(|it| !used_up.contains(it))
        {
            return Ok(cube);
        }
        let wide = self.widen(self.cube(&core.into_iter().sorted().collect_vec()))?;
        self.narrow(wide, landings)
    }

    fn cube(&self, variables: &[usize]) -> Cube {
        Cube::of_facts(self.task, variables.iter().map(|&it| self.task.fact_of(self.state, it)))
    }

    /// Drops what it can from the front, in runs that grow while that works.
    fn drop_variables(&mut self, mut variables: Vec<usize>) -> Result<Vec<usize>, Stop> {
        let mut kept = 0;
        let mut run = 1;
        while kept < variables.len() {
            let end = variables.len().min(kept + run);
            let fewer = [&variables[..kept], &variables[end..]].concat();
            if self.survivors.pick(&self.cube(&fewer), self.budget)?.is_none() {
                variables = fewer;
                run *= 2;
            } else if run > 1 {
                run = 1;
            } else {
                kept += 1;
            }
        }
        Ok(variables)
    }

    /// Adds to `found` the sound sets of `size` variables. A survivor in the cube so far shows which
    /// variables can come next: those in which it differs.
    fn search(
        &mut self,
        chosen: &mut Vec<usize>,
        size: usize,
        tries: &mut usize,
        found: &mut Vec<Vec<usize>>,
    ) -> Result<(), Stop> {
        if *tries == 0 {
            return Ok(());
        }
        *tries -= 1;
        let Some(survivor) = self.survivors.pick(&self.cube(chosen), self.budget)? else {
            found.push(chosen.clone());
            return Ok(());
        };
        let task = self.task;
        let state = self.state;
        for variable in
            task.basic_variables().filter(|&it| !task.has(&survivor, task.fact_of(state, it)))
        {
            if chosen.len() < size {
                chosen.push(variable);
                self.search(chosen, size, tries, found)?;
                chosen.pop();
            }
        }
        Ok(())
    }

    fn widen(&mut self, mut cube: Cube) -> Result<Cube, Stop> {
        for position in 0..cube.0.len() {
            cube.0[position].1.insert_range(..);
            let variable = cube.0[position].0;
            while let Some(survivor) = self.survivors.pick(&cube, self.budget)? {
                cube.0[position].1.remove(self.task.fact_of(&survivor, variable).value());
            }
        }
        Ok(cube)
    }

    /// Values that no landing has were allowed only because they are harmless.
    fn narrow(&mut self, mut cube: Cube, landings: &S) -> Result<Cube, Stop> {
        for position in 0..cube.0.len() {
            let variable = cube.0[position].0;
            let mut rest = cube.clone();
            let mut narrow = cube.clone();
            narrow.0[position].1 = only(self.task, self.task.fact_of(self.state, variable));
            while let Some(landing) = landings.pick(&rest, self.budget)? {
                let Fact { value, .. } = self.task.fact_of(&landing, variable);
                rest.0[position].1.remove(value as usize);
                narrow.0[position].1.insert(value as usize);
            }
            if narrow.length(self.task) <= cube.length(self.task) {
                cube = narrow;
            }
        }
        Ok(cube)
    }
}
