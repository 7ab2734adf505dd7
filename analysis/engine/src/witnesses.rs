//! Takes the last needless steps out of the witnesses of a solved world.
//!
//! One that comes from a reduced task keeps to the very state that was found there. The solution can say of
//! any other state whether the story is still winnable, so here that is all that must stay.

use aem_semantics::{Formula, Side};

use crate::report::{Clause, Defence, Liveness, Solution, WayIn};
use crate::search::shorten;
use crate::{Budget, Move, Outcome, Report, Task};

/// Says whether any became shorter.
pub(crate) fn shorten_all(task: &Task, report: &mut Report, budget: &mut Budget) -> bool {
    if !report.solution.has_solved_states() {
        return false;
    }
    let plays_alone = task.actions_of(Side::Manager).next().is_none();
    let mut is_changed = false;
    for way_in in &mut report.ways_in {
        // Any other defence, and any story that lacks a motive, is about the witness as it is.
        let is_free = match way_in.defence {
            Defence::Moot | Defence::Unproved | Defence::Abstain => true,
            _ => plays_alone,
        };
        if is_free
            && way_in.missing_motive.is_none()
            && let Some(witness) = shorter(task, &report.solution, way_in, budget)
        {
            way_in.witness = witness;
            is_changed = true;
        }
    }
    is_changed
}

fn shorter(
    task: &Task,
    solution: &Solution,
    way_in: &WayIn,
    budget: &mut Budget,
) -> Option<Vec<Move>> {
    let case = Formula::And(way_in.cases[0].iter().flat_map(Clause::conjuncts).collect());
    let case = task.number_formula(&case)?;
    let mut path = task.number_path(&way_in.witness);
    let fatal = path.pop()?;
    let is_the_brink = |state: &[u64]| {
        if task.outcome(state) != Outcome::Ongoing || !task.is_applicable(state, fatal) {
            return false;
        }
        let after = task.apply(state, fatal);
        task.outcome(&after) == Outcome::Ongoing
            && task.holds(&after, &case)
            && solution.liveness(state) == Liveness::Live
    };
    let mut path = shorten(task, &task.initial_state(), path, &is_the_brink, &|_| false, budget);
    path.push(fatal);
    (path.len() < way_in.witness.len()).then(|| task.name_path(&path))
}
