//! Makes many moves that no plan does, since each may be affordable and all of them not.

use aem_semantics::Side;
use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::hazards::{Hazard, Risk};
use super::{Hunter, Route};
use crate::detect::Precision;
use crate::{ActionId, Budget, Outcome, Stop, Task};

/// A needless move is made up to so many times in a row.
const REPEATS: usize = 3;
/// One that changes only counters is made so many times before the result is looked at.
const COUNTED_REPEATS: usize = 12;
/// A walk from a point of the plan, and one from the start.
const SHORT_WALK: usize = 40;
const LONG_WALK: usize = 160;

impl Hunter<'_> {
    pub(super) fn make_needless_moves(
        &mut self,
        round: usize,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let task = self.task;
        let mut route = self.base().prefix(0);
        for (hazard, action) in self.needless_moves(round, budget)? {
            for _ in 0..REPEATS {
                let Some(before) =
                    self.approach(&route, action, Vec::new(), round.min(2), budget)?
                else {
                    break;
                };
                let before = run_down(task, before, action, budget)?;
                let after = before.playing_out(task, action);
                if !after.goes_on(task)
                    || self.try_move(hazard, &before, action, Precision::Relaxed, budget)?
                    || self.settle(after.clone(), budget)?
                {
                    break;
                }
                route = after;
                if !route.allows(task, action) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// With their hazards. In every other round, they come in the order in which the plan is ready for them.
    fn needless_moves(
        &mut self,
        round: usize,
        budget: &mut Budget,
    ) -> Result<Vec<(usize, ActionId)>, Stop> {
        let task = self.task;
        let plan = self.base();
        let is_needless = |Hazard { risk, actions, facts }: &Hazard| {
            *risk < Risk::Doubtful
                && task.actions()[actions[0]].side == Side::Player
                && facts.is_empty()
                && !self.is_settled(actions[0])
                && !actions.iter().any(|it| plan.actions.contains(it))
        };
        let mut moves = Vec::new();
        for hazard in self.hazards.all.iter().positions(is_needless).collect_vec() {
            let (action, position) = self.choose_occasion(hazard, &plan, round, budget)?;
            moves.push((position, hazard, action));
        }
        moves.shuffle(&mut self.random);
        if round % 2 == 1 {
            moves.sort_by_key(|(position, ..)| *position);
        }
        Ok(moves.into_iter().map(|(_, hazard, action)| (hazard, action)).collect())
    }

    /// Random moves from a random point, for whatever the other trials did not think of.
    pub(super) fn walk_at_random(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let plan = self.base();
        let point = self.random.random_range(0..plan.len().max(1) as u32) as usize;
        let (mut route, length) = if self.random.random_bool(0.5) {
            (plan.prefix(point), SHORT_WALK)
        } else {
            (plan.prefix(0), LONG_WALK)
        };
        for _ in 0..length {
            let Some(action) = self.random_move(&route, budget)? else { break };
            route.push(self.task, action);
        }
        self.judge(route, Precision::Placed, budget).map(drop)
    }

    fn random_move(
        &mut self,
        route: &Route,
        budget: &mut Budget,
    ) -> Result<Option<ActionId>, Stop> {
        let task = self.task;
        let mut moves = self.task.moves(route.end());
        budget
            .spend(moves.len() * (100 + task.work_per_move() + self.detector.work_to_recall()))?;
        moves.retain(|(action, next)| {
            let is_old_news = self.is_settled(*action) && self.detector.recall(next).is_some();
            task.outcome(next) == Outcome::Ongoing
                && self.planners[0].may_take(*action)
                && !is_old_news
        });
        // By schema first, or a rare action would be lost among all the ways to walk about.
        let schema = |action: ActionId| task.actions()[action].schema;
        let schemas = moves.chunk_by(|left, right| schema(left.0) == schema(right.0)).collect_vec();
        let chosen = schemas.choose(&mut self.random).and_then(|it| it.choose(&mut self.random));
        Ok(chosen.map(|(action, _)| *action))
    }
}

/// Repeats a move that changes only counters, up to the last time but one that it can be made.
fn run_down(
    task: &Task,
    mut route: Route,
    action: ActionId,
    budget: &mut Budget,
) -> Result<Route, Stop> {
    if !task.actions()[action].effects.is_empty() {
        return Ok(route);
    }
    for _ in 1..COUNTED_REPEATS {
        budget.spend(60 * route.len())?;
        let longer = route.then(task, &[action]);
        if !longer.allows(task, action) {
            break;
        }
        route = longer;
    }
    Ok(route)
}
