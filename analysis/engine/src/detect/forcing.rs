//! Shows, without solving the game, that the manager can do nothing about a way in.
//!
//! The player makes the moves of the witness, and one region stands for all that the manager's replies
//! can make of them. If each move is sure to be open, and the last sure to end in a dead-end, it is forced.

use aem_semantics::Side;

use super::region::{Region, Regions};
use crate::diagnose::Finding;
use crate::report::Defence;
use crate::task::Formula;
use crate::{Budget, Stop, Task};

impl Finding {
    /// Gives a defence to a move of the player's that has none, if it is plain that there can be none.
    pub(crate) fn try_to_prove_forced(&mut self, task: &Task, budget: &mut Budget) {
        let is_players = self.witness.iter().all(|&it| task.actions()[it].side == Side::Player);
        if task.world.cast.has_player()
            && self.defence.is_none()
            && is_players
            && self.survives_every_reply(task, budget) == Ok(true)
        {
            self.defence =
                Some(Defence::None { turns: self.witness.len() as u32, is_fewest: false });
        }
    }

    fn survives_every_reply(&self, task: &Task, budget: &mut Budget) -> Result<bool, Stop> {
        if task.actions().iter().all(|it| it.side == Side::Player) {
            return Ok(true);
        }
        let regions = Regions::new(task);
        let is_over = Formula::any([task.win.clone(), task.loss.clone()]);
        let mut region = regions.of_state(&task.initial_state());
        for (turn, &action) in self.witness.iter().enumerate() {
            if turn > 0 {
                region = with_replies(&regions, region, budget)?;
            }
            let action = &task.actions()[action];
            if regions.may_hold(&region, &is_over)
                || !regions.must_satisfy(&region, &action.precondition)
            {
                return Ok(false);
            }
            region = regions.after(&region, action, &[]);
            regions.derive(&mut region);
            if regions.may_hold(&region, &is_over) {
                return Ok(false);
            }
        }
        Ok(self.cubes.iter().any(|cube| regions.lies_within(&region, cube)))
    }
}

/// The region, and wherever one move of the manager's leads from it.
fn with_replies(
    regions: &Regions<'_>,
    before: Region,
    budget: &mut Budget,
) -> Result<Region, Stop> {
    let task = regions.task;
    let mut all = before.clone();
    budget.spend(10 * task.actions().len())?;
    for (id, action) in task.actions().iter_enumerated() {
        if action.side == Side::Manager && regions.may_satisfy(&before, &action.precondition) {
            budget.spend(200 + 8 * task.work_of(id))?;
            all.include(&regions.after(&before, action, &[]));
        }
    }
    regions.derive(&mut all);
    Ok(all)
}
