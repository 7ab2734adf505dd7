//! Makes one risky move where it is likely to hurt.

use aem_semantics::Side;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::agenda::Trial;
use super::hazards::Risk;
use super::{Hunter, Route};
use crate::detect::Precision;
use crate::search::Target;
use crate::task::Fact;
use crate::{ActionId, Budget, Stop};

/// From how many of the states of a plan in which it is open a move is tried.
const DIRECT_TRIES: usize = 4;
const MAX_TOOLS: usize = 2;

impl Hunter<'_> {
    /// Says whether the result is dead.
    pub(super) fn try_move(
        &mut self,
        hazard: usize,
        before: &Route,
        action: ActionId,
        precision: Precision,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        self.tried.insert(hazard);
        self.points.insert(before.end().clone());
        budget.spend(60 * before.len())?;
        self.judge(before.playing_out(self.task, action), precision, budget)
    }

    pub(super) fn deviations(&self, budget: &mut Budget) -> Result<Vec<Trial>, Stop> {
        let mut trials = Vec::new();
        for (plan, route) in self.plans.iter().enumerate() {
            let mut open: FxHashMap<ActionId, Vec<(usize, ActionId)>> = FxHashMap::default();
            for (position, (state, &planned)) in route.states.iter().zip(&route.actions).enumerate()
            {
                budget.spend(self.task.for_each_applicable(state, |action| {
                    if action != planned {
                        open.entry(action).or_default().push((position, action));
                    }
                }))?;
            }
            for (hazard, it) in self
                .hazards
                .all
                .iter()
                .enumerate()
                .filter(|(_, it)| it.risk < Risk::Doubtful && it.facts.is_empty())
            {
                let all = it
                    .actions
                    .iter()
                    .filter_map(|action| open.get(action))
                    .flatten()
                    .sorted()
                    .collect_vec();
                if !all.is_empty() {
                    let occasions = all
                        .iter()
                        .step_by(all.len().div_ceil(DIRECT_TRIES))
                        .map(|&&it| it)
                        .collect();
                    trials.push(Trial::Deviate { hazard, plan, occasions });
                }
            }
        }
        Ok(trials)
    }

    pub(super) fn deviate(
        &mut self,
        hazard: usize,
        plan: usize,
        occasions: &[(usize, ActionId)],
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        for &(position, action) in occasions {
            let before = self.plans[plan].prefix(position);
            if self.is_settled(action)
                || self.try_move(hazard, &before, action, Precision::Relaxed, budget)?
            {
                break;
            }
        }
        Ok(())
    }

    /// As soon as the plan is ready for it, and with no more done than it needs.
    pub(super) fn make_earliest(&mut self, hazard: usize, budget: &mut Budget) -> Result<(), Stop> {
        let Some((action, before)) = self.set_out(hazard, 0, budget)? else { return Ok(()) };
        // The one that keeps to the plan is the easier to blame, so it is looked into first.
        let unprepared = self.unprepared(&before, action, budget);
        self.try_move(hazard, &unprepared, action, Precision::Relaxed, budget)?;
        self.try_move(hazard, &before, action, Precision::Relaxed, budget).map(drop)
    }

    /// Where no detector sees anything, a failure to win from there may show what to look for.
    pub(super) fn make_and_settle(
        &mut self,
        hazard: usize,
        round: usize,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let Some((action, before)) = self.set_out(hazard, round, budget)? else { return Ok(()) };
        let before =
            if round.is_multiple_of(2) { self.unprepared(&before, action, budget) } else { before };
        if !self.try_move(hazard, &before, action, Precision::Relaxed, budget)? {
            self.settle(before.playing_out(self.task, action), budget)?;
        }
        Ok(())
    }

    /// Under stronger detectors, after one other move, with counters run down, and with things left behind.
    pub(super) fn vary(
        &mut self,
        hazard: usize,
        round: usize,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let Some((action, before)) = self.set_out(hazard, round, budget)? else { return Ok(()) };
        let task = self.task;
        let is_certain = self.hazards.all[hazard].risk < Risk::Doubtful;
        let unprepared = self.unprepared(&before, action, budget);
        let precision = if is_certain { Precision::Refined } else { Precision::Relaxed };
        self.try_move(hazard, &unprepared, action, precision.min(Precision::Placed), budget)?;
        if self.try_move(hazard, &before, action, precision, budget)? {
            return Ok(());
        }

        let mut variations = vec![before.clone()];
        variations.extend(self.after_one_more_move(&before, action));
        if is_certain {
            variations.extend(self.at_the_last_moments(&before, action, budget)?);
        }
        let reachable = self.detector.reachable(before.end(), budget)?;
        let mut losses = Vec::new();
        for before in variations {
            let after = before.playing_out(task, action);
            if !after.goes_on(task) {
                continue;
            }
            let left = self.detector.reachable(after.end(), budget)?;
            if !self.detector.may_win(&left) {
                self.try_move(hazard, &before, action, Precision::Relaxed, budget)?;
                continue;
            }
            let is_lost = |&fact: &Fact| {
                self.detector.may_have(&reachable, fact) && !self.detector.may_have(&left, fact)
            };
            let kept = self
                .things()
                .filter(|&it| task.fact_of(before.end(), it) == task.fact_of(after.end(), it));
            let lost = kept.filter_map(|it| task.values(it).filter(is_lost).last());
            for fact in lost.filter(|it| !losses.contains(it)).collect_vec() {
                losses.push(fact);
                if self.leave_behind(hazard, &before, action, fact, budget)? {
                    return Ok(());
                }
            }
        }
        if is_certain {
            for fact in self.places_for_what_undoes(&before, action, budget)? {
                if self.leave_behind(hazard, &before, action, fact, budget)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Each of the player's that stays in the same place, and leaves the move open.
    fn after_one_more_move(&self, before: &Route, action: ActionId) -> Vec<Route> {
        let task = self.task;
        let is_local = |&first: &ActionId| {
            let own = &task.actions()[first];
            first != action
                && own.side == Side::Player
                && own.writes().all(|(variable, _)| Some(variable) != self.hub)
        };
        let firsts = task.moves(before.end()).into_iter().map(|(first, _)| first).filter(is_local);
        firsts
            .map(|first| before.playing_out(task, first))
            .filter(|it| it.allows(task, action))
            .collect()
    }

    /// As a counter runs down, the last time that a move is open with each set of its effects.
    fn at_the_last_moments(
        &self,
        before: &Route,
        action: ActionId,
        budget: &mut Budget,
    ) -> Result<Vec<Route>, Stop> {
        let task = self.task;
        let mut moments = Vec::new();
        for drained in self.drained(before, budget)? {
            let fired = |&length: &usize| {
                let conditions =
                    task.actions()[action].effects.iter().filter_map(|it| it.when.as_ref());
                conditions.map(|it| task.satisfies(&drained.states[length], it)).collect_vec()
            };
            let open = (before.len() + 1..=drained.len())
                .rev()
                .filter(|&it| task.is_applicable(&drained.states[it], action));
            moments.extend(open.unique_by(fired).map(|length| drained.prefix(length)));
        }
        Ok(moments)
    }

    /// The other values of each thing that it takes to undo a move, such as the key to a spring lock.
    fn places_for_what_undoes(
        &mut self,
        before: &Route,
        action: ActionId,
        budget: &mut Budget,
    ) -> Result<Vec<Fact>, Stop> {
        let task = self.task;
        let after = self.task.apply(before.end(), action);
        let old = self.things().chain(self.hub).map(|it| task.fact_of(before.end(), it));
        let (kept, changed): (Vec<Fact>, Vec<Fact>) = old.partition(|&it| task.has(&after, it));
        let needed = self.planners[0].needs(&after, &Target::Facts(changed), kept, budget)?;
        let tools = needed.into_iter().filter(|it| {
            Some(it.variable()) != self.hub && task.variables[it.variable()].size() > 2
        });
        let others = |now: Fact| task.values(now.variable()).filter(move |&it| it != now);
        let is_mislaid = |now: Fact, other: Fact| {
            self.components.of(task, now) == self.components.of(task, other)
        };
        Ok(tools
            .take(MAX_TOOLS)
            .flat_map(|now| others(now).filter(move |&it| is_mislaid(now, it)))
            .collect())
    }

    /// Tries a move with a thing in a place that it shuts off, if the story would be lost by that.
    fn leave_behind(
        &mut self,
        hazard: usize,
        before: &Route,
        action: ActionId,
        fact: Fact,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let task = self.task;
        let mut imagined = before.end().clone();
        task.set(&mut imagined, [fact]);
        let is_promising = task.is_applicable(&imagined, action)
            && self.detector.is_dead(&task.apply(&imagined, action), Precision::Relaxed, budget)?
            && !self.detector.is_dead(&imagined, Precision::Relaxed, budget)?;
        if !is_promising {
            return Ok(false);
        }
        // The move before may be a variation, so what it did is to hold again.
        let latest = self.things().map(|it| task.fact_of(before.end(), it));
        let latest = latest
            .filter(|&it| !task.has(before.before_the_end(), it) && it.variable != fact.variable);
        let facts = latest.chain([fact]).collect();
        let placed =
            budget.keeping(0.5, |budget| self.reach(0, before, &Target::Facts(vec![fact]), budget));
        let Ok(Some(placed)) = placed else { return Ok(false) };
        let Some(before) = self.approach(&placed, action, facts, 2, budget)? else {
            return Ok(false);
        };
        self.try_move(hazard, &before, action, Precision::Relaxed, budget)
    }
}
