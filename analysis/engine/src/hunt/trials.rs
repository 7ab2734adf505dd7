//! Makes the risky moves where they are likely to hurt.

use aem_semantics::Side;
use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashMap;

use super::aims::Risk;
use super::{Hunter, Route};
use crate::detect::Strength;
use crate::search::{Target, shorten};
use crate::task::Fact;
use crate::{ActionId, Budget, Outcome, Stop};

/// The most of the whole budget that the search for one move may have, the first time.
const SHARE: f64 = 0.004;
/// How often a move is tried from the states of a plan in which it is open.
const DIRECT_TRIES: usize = 4;
const ROUNDS: usize = 4;
/// A spree makes a move up to so many times in a row.
const REPEATS: usize = 3;
const WALKS: usize = 24;
const WALK_LENGTH: usize = 40;

impl Hunter<'_> {
    /// The first plan, or just the start.
    pub(super) fn base(&self) -> Route {
        self.plans.first().cloned().unwrap_or_else(|| Route::new(self.task, Vec::new()))
    }

    /// The trials that need little or no search.
    pub(crate) fn hunt_nearby(&mut self, budget: &mut Budget) {
        let _ = budget.keeping(0.7, |budget| self.step_off_the_plans(budget));
        let _ = budget.keeping(0.7, |budget| self.judge_suspects(budget));
        let _ = budget.keeping(0.25, |budget| self.try_aims(0, Risk::OneWay, budget));
        let _ = self.run_counters_down(budget);
    }

    pub(crate) fn hunt_afar(&mut self, budget: &mut Budget) {
        for round in 0..ROUNDS {
            // What one kind of trial does not use is left for the next.
            let _ = budget.keeping(0.65, |budget| self.try_aims(round + 1, Risk::Doubtful, budget));
            let _ = budget.keeping(0.7, |budget| self.go_on_a_spree(round, budget));
            let _ = budget.keeping(0.8, |budget| self.judge_suspects(budget));
            let _ = budget.keeping(0.9, |budget| self.wander(budget));
        }
    }

    pub(super) fn is_settled(&self, action: ActionId) -> bool {
        let side = self.task.actions()[action].side;
        self.found
            .iter()
            .any(|it| self.settles(it, side) && self.task.do_the_same(it.0.action, action))
    }

    fn step_off_the_plans(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let task = self.task;
        for plan in self.plans.clone() {
            let mut occasions: FxHashMap<ActionId, Vec<usize>> = FxHashMap::default();
            for (position, state) in plan.states[..plan.actions.len()].iter().enumerate() {
                budget.spend(task.for_each_applicable(state, |action| {
                    if action != plan.actions[position] {
                        occasions.entry(action).or_default().push(position);
                    }
                }))?;
            }
            for aim in 0..self.aims.all.len() {
                if self.aims.all[aim].risk == Risk::Doubtful || !self.aims.all[aim].facts.is_empty()
                {
                    continue;
                }
                let open = self.aims.all[aim]
                    .actions
                    .iter()
                    .filter_map(|action| Some((action, occasions.get(action)?)));
                let open = open
                    .flat_map(|(&action, positions)| positions.iter().map(move |&it| (it, action)))
                    .sorted()
                    .collect_vec();
                for &(position, action) in
                    open.iter().step_by(open.len().div_ceil(DIRECT_TRIES).max(1))
                {
                    if !self.is_settled(action) {
                        self.try_move(
                            aim,
                            &plan.prefix(position),
                            action,
                            Strength::Relaxed,
                            budget,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Says whether the result is dead.
    fn try_move(
        &mut self,
        aim: usize,
        before: &Route,
        action: ActionId,
        strength: Strength,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        self.tried.insert(aim);
        self.points.insert(before.end().clone());
        budget.spend(30 * before.states.len())?;
        let after = self.with_what_follows(before.then(self.task, &[action]));
        self.judge(&after, strength, budget)
    }

    /// Adds each move that is the only one, short of an ending.
    fn with_what_follows(&self, mut route: Route) -> Route {
        let task = self.task;
        for _ in 0..WALK_LENGTH {
            match &task.moves(route.end())[..] {
                [(only, next)]
                    if task.outcome(route.end()) == Outcome::Ongoing
                        && task.outcome(next) == Outcome::Ongoing =>
                {
                    route.push(task, *only)
                }
                _ => break,
            }
        }
        route
    }

    /// In round 0, each from the first point of the plan that is ready for it. After that, also with
    /// less in hand and with counters run down, and then from other points.
    fn try_aims(
        &mut self,
        round: usize,
        least_risk: Risk,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        for aim in 0..self.aims.all.len() {
            if self.aims.all[aim].risk > least_risk {
                continue;
            }
            let plan = self.plans.choose(&mut self.random).cloned().unwrap_or_else(|| self.base());
            let (action, position) = self.choose_occasion(aim, &plan, round, budget)?;
            if self.is_settled(action) {
                continue;
            }
            let facts = self.aims.all[aim].facts.clone();
            let before = self.approach(&plan.prefix(position), action, facts, round, budget)?;
            let Some(before) = before else { continue };
            let strength = if round == 0 || self.aims.all[aim].risk == Risk::Doubtful {
                Strength::Relaxed
            } else {
                Strength::Learned
            };
            let unprepared = self.unprepared(&before, action, budget);
            if self.try_move(aim, &unprepared, action, Strength::Placed.min(strength), budget)?
                && self.is_settled(action)
            {
                continue;
            }
            if self.try_move(aim, &before, action, strength, budget)? || round == 0 {
                continue;
            }
            self.try_variations(aim, &before, action, budget)?;
        }
        Ok(())
    }

    /// One of an aim's moves, and the position in the plan to start from.
    fn choose_occasion(
        &mut self,
        aim: usize,
        plan: &Route,
        round: usize,
        budget: &mut Budget,
    ) -> Result<(ActionId, usize), Stop> {
        let (task, aim) = (self.task, &self.aims.all[aim]);
        let actions = match round {
            0 | 1 => aim
                .actions
                .iter()
                .copied()
                .sorted_by_key(|&it| !self.planners[0].may_take(it))
                .take(8)
                .collect_vec(),
            _ => aim.actions.choose(&mut self.random).copied().into_iter().collect(),
        };
        let positions = 0..plan.actions.len().max(1);
        budget.spend(30 * actions.len() * positions.len())?;
        // How many things that cannot be undone are still to be done for it, or have been done against it.
        let unreadiness = |&(action, position): &(ActionId, usize)| {
            let (precondition, state) =
                (&task.actions()[action].precondition, &plan.states[position]);
            let is_far = |fact: &&Fact| {
                self.components.of(task, **fact)
                    != self.components.of(task, task.fact_of(state, fact.variable()))
            };
            let far = precondition.facts.iter().chain(&aim.facts).filter(is_far).count();
            let near = precondition.facts.iter().filter(|&&it| !task.has(state, it)).count();
            (
                !self.planners[0].may_take(action),
                far + precondition.rest.iter().filter(|it| !task.holds(state, it)).count(),
                near,
            )
        };
        let occasions = actions.into_iter().cartesian_product(positions);
        let best = match round {
            0 | 1 => occasions.min_by_key(unreadiness).into_iter().collect(),
            _ => occasions.min_set_by_key(|it| unreadiness(it).1),
        };
        Ok(best[self.random.random_range(0..best.len() as u32) as usize])
    }

    /// Goes on from a route to where a move is open and some facts hold.
    pub(super) fn approach(
        &mut self,
        from: &Route,
        action: ActionId,
        facts: Vec<Fact>,
        round: usize,
        budget: &mut Budget,
    ) -> Result<Option<Route>, Stop> {
        let planner =
            if self.planners[0].may_take(action) { 0 } else { self.whole_planner(budget)? };
        let share = SHARE * (1 << round) as f64;
        let before = budget.share(share, |budget| {
            self.reach(planner, from, &Target::Action(action, facts), budget)
        });
        budget.spend(0)?;
        Ok(before.ok().flatten().filter(|it| self.task.outcome(it.end()) == Outcome::Ongoing))
    }

    /// The route without all that the move does not need.
    fn unprepared(&self, before: &Route, action: ActionId, budget: &mut Budget) -> Route {
        let task = self.task;
        let fired = |state: &[u64]| {
            task.actions()[action]
                .writes()
                .map(|(_, when)| when.is_none_or(|it| task.satisfies(state, it)))
                .collect_vec()
        };
        let wanted = fired(before.end());
        let is_open = |state: &[u64]| {
            task.is_applicable(state, action)
                && task.outcome(state) == Outcome::Ongoing
                && fired(state) == wanted
        };
        let avoid = |state: &[u64]| self.detector.recall(state).is_some();
        Route::new(
            task,
            budget.share(SHARE, |budget| {
                shorten(task, &before.states[0], before.actions.clone(), &is_open, &avoid, budget)
            }),
        )
    }

    fn try_variations(
        &mut self,
        aim: usize,
        before: &Route,
        action: ActionId,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let task = self.task;
        let is_open = |route: &Route| {
            task.outcome(route.end()) == Outcome::Ongoing && task.is_applicable(route.end(), action)
        };
        let own = task
            .moves(before.end())
            .into_iter()
            .map(|(it, _)| it)
            .filter(|&it| it != action && task.actions()[it].side == Side::Player);
        let own = own.filter(|&it| {
            task.actions()[it].effects.iter().all(|it| Some(it.fact.variable()) != self.hub)
        });
        let mut variations = own
            .map(|first| self.with_what_follows(before.then(task, &[first])))
            .filter(is_open)
            .collect_vec();
        if self.aims.all[aim].risk < Risk::Doubtful {
            for burnt in self.burnt(before, budget)? {
                // The last time that the move is open, for each set of its effects that happen.
                let fired = |length: &usize| {
                    task.actions()[action]
                        .effects
                        .iter()
                        .map(|it| task.holds(&burnt.states[*length], &it.condition()))
                        .collect_vec()
                };
                let open = (before.states.len()..burnt.states.len())
                    .rev()
                    .filter(|&it| task.is_applicable(&burnt.states[it], action));
                variations.extend(open.unique_by(fired).map(|length| burnt.prefix(length)));
            }
        }
        let reachable = self.detector.reachable(before.end(), budget)?;
        let mut losses = Vec::new();
        for before in [before.clone()].into_iter().chain(variations) {
            let after = self.with_what_follows(before.then(task, &[action]));
            if task.outcome(after.end()) != Outcome::Ongoing {
                continue;
            }
            let left = self.detector.reachable(after.end(), budget)?;
            if !self.detector.may_win(&left) {
                self.try_move(aim, &before, action, Strength::Relaxed, budget)?;
            } else {
                let is_lost = |fact: &Fact| {
                    self.detector.may_have(&reachable, *fact)
                        && !self.detector.may_have(&left, *fact)
                };
                let things = task
                    .basic_variables()
                    .filter(|&it| task.counter(it).is_none() && Some(it) != self.hub);
                let things = things
                    .filter(|&it| task.fact_of(before.end(), it) == task.fact_of(after.end(), it));
                let lost = things
                    .filter_map(|it| task.values(it).filter(is_lost).last())
                    .filter(|it| !losses.contains(it))
                    .collect_vec();
                losses.extend(&lost);
                self.leave_behind(aim, &before, action, &lost, budget)?;
            }
            if self.is_settled(action) {
                break;
            }
        }
        Ok(())
    }

    /// Tries a move with a thing in a place that it shuts off, if the story would be lost by that.
    fn leave_behind(
        &mut self,
        aim: usize,
        before: &Route,
        action: ActionId,
        lost: &[Fact],
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let task = self.task;
        for &fact in lost {
            let mut imagined = before.end().clone();
            task.set(&mut imagined, [fact]);
            let after = task.apply(&imagined, action);
            let is_promising = task.is_applicable(&imagined, action)
                && self.detector.is_dead(&after, Strength::Relaxed, budget)?
                && !self.detector.is_dead(&imagined, Strength::Relaxed, budget)?;
            if !is_promising {
                continue;
            }
            let kept = task
                .basic_variables()
                .filter(|&it| task.counter(it).is_none() && !self.aims.bookkeeping[it]);
            let earlier = &before.states[before.actions.len().saturating_sub(1)];
            let varied = kept.filter(|&it| {
                task.fact_of(earlier, it) != task.fact_of(before.end(), it) && it != fact.variable()
            });
            let facts = varied.map(|it| task.fact_of(before.end(), it)).chain([fact]).collect();
            let placed = budget.share(4.0 * SHARE, |budget| {
                self.reach(0, before, &Target::Facts(vec![fact]), budget)
            });
            if let Ok(Some(placed)) = placed
                && let Some(before) = self.approach(&placed, action, facts, 2, budget)?
                && self.try_move(aim, &before, action, Strength::Relaxed, budget)?
            {
                break;
            }
        }
        Ok(())
    }

    /// Makes one needless move after another, since each may be affordable and all of them not.
    fn go_on_a_spree(&mut self, round: usize, budget: &mut Budget) -> Result<(), Stop> {
        let (task, plan) = (self.task, self.base());
        let mut needless = Vec::new();
        for aim in 0..self.aims.all.len() {
            let super::aims::Aim { risk, actions, facts } = &self.aims.all[aim];
            let is_players = task.actions()[actions[0]].side == Side::Player;
            if *risk == Risk::Doubtful
                || !is_players
                || !facts.is_empty()
                || actions.iter().any(|it| plan.actions.contains(it))
            {
                continue;
            }
            let (action, position) = self.choose_occasion(aim, &plan, round + 1, budget)?;
            needless.push((position, aim, action));
        }
        needless.shuffle(&mut self.random);
        if round % 2 == 0 {
            needless.sort_by_key(|(position, ..)| *position);
        }
        let mut route = plan.prefix(0);
        for (_, aim, action) in needless {
            for _ in 0..REPEATS {
                if self.is_settled(action) {
                    break;
                }
                let Some(before) = self.approach(&route, action, Vec::new(), round + 1, budget)?
                else {
                    break;
                };
                let after = self.with_what_follows(before.then(task, &[action]));
                if task.outcome(after.end()) != Outcome::Ongoing
                    || self.try_move(aim, &before, action, Strength::Relaxed, budget)?
                    || self.settle(&after, budget)?
                {
                    break;
                }
                route = after;
                if !task.is_applicable(route.end(), action) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Random moves from random points, for whatever the other trials did not think of.
    fn wander(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        let (task, plan) = (self.task, self.base());
        for _ in 0..WALKS {
            let mut route =
                plan.prefix(self.random.random_range(0..plan.actions.len().max(1) as u32) as usize);
            for _ in 0..WALK_LENGTH {
                let mut moves = task.moves(route.end());
                budget.spend(
                    moves.len() * (100 + task.work_per_move() + self.detector.work_to_recall()),
                )?;
                moves.retain(|(action, next)| {
                    task.outcome(next) == Outcome::Ongoing
                        && self.planners[0].may_take(*action)
                        && !(self.is_settled(*action) && self.detector.recall(next).is_some())
                });
                // By schema first, or a rare action would be lost among all the ways to walk about.
                let schemas = moves
                    .chunk_by(|left, right| {
                        task.actions()[left.0].schema == task.actions()[right.0].schema
                    })
                    .collect_vec();
                let Some(&(action, _)) =
                    schemas.choose(&mut self.random).and_then(|it| it.choose(&mut self.random))
                else {
                    break;
                };
                route.push(task, action);
            }
            self.judge(&route, Strength::Placed, budget)?;
        }
        Ok(())
    }
}
