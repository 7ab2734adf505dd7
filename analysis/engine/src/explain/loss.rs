//! What a fatal move loses, and the chain by which a win needed that.
//!
//! Relaxed reachability says what can still hold before the move, and after it. The chain runs back from
//! a win, through needs that are now out of reach, to one that held before the move. It follows only the
//! ways by which each would first have come about: a thing can be taken in any room where it could be
//! dropped, but that is not how to get it. Where no win is seen to be closed off, there is no chain.

use std::collections::VecDeque;

use aem_semantics::Formula;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::binding::Binding;
use super::evaluator::{Evaluator, Knowledge, WORK_PER_LOOK_UP};
use super::{Explainer, Link, Way, trail};
use crate::report::{Loss, Need, Root, WayIn, Win};
use crate::search::Relaxation;
use crate::task::{self, Fact};
use crate::{Budget, Stop, Task};

/// For the trails of one way in.
const MAX_LOOK_UPS: usize = 200_000;

/// Fills in the loss of each way in, as far as the budget goes.
pub(crate) fn find(task: &Task, ways_in: &mut [WayIn], budget: &mut Budget) -> Result<(), Stop> {
    if ways_in.is_empty() {
        return Ok(());
    }
    let mut relaxation = Relaxation::new(task, &task.win);
    budget.spend(relaxation.size())?;
    for way_in in ways_in.iter_mut().filter(|it| it.is_blamed) {
        let states = task.trace(&task.initial_state(), &task.number_path(&way_in.witness));
        let [.., before, after] = &states[..] else { continue };
        let mut work = 0;
        let [earlier, later] =
            [before, after].map(|state| Prospects::new(task, &mut relaxation, state, &mut work));
        let may_hold = |formula: &task::Formula| later.allow(formula);
        let explainer = Explainer::knowing(task, Knowledge::Reachability(&may_hold));
        explainer.look_ups_left.set(MAX_LOOK_UPS);
        way_in.loss = Tracer { explainer: &explainer, before, after, earlier }.loss().map(Box::new);
        work += WORK_PER_LOOK_UP * (MAX_LOOK_UPS - explainer.look_ups_left.get());
        budget.spend(work)?;
    }
    Ok(())
}

/// The facts that may yet hold from some state on, and in what order they first can.
struct Prospects<'t> {
    task: &'t Task,
    ranks: Vec<Option<usize>>,
}

impl<'t> Prospects<'t> {
    fn new(
        task: &'t Task,
        relaxation: &mut Relaxation<'_>,
        state: &[u64],
        work: &mut usize,
    ) -> Self {
        let mut ranks = relaxation.ranks(state, work);
        // The relaxation follows a derived fact's becoming false only where an action needs that.
        for variable in task.variables.iter().positions(|it| it.is_derived) {
            ranks[task.fact_index(Fact::boolean(variable, false))].get_or_insert(0);
        }
        Self { task, ranks }
    }

    fn allow(&self, formula: &task::Formula) -> bool {
        self.allow_before(usize::MAX, formula)
    }

    fn allow_before(&self, rank: usize, formula: &task::Formula) -> bool {
        formula.evaluate(&|literal| self.rank_of(literal).is_some_and(|it| it < rank))
    }

    fn rank_of(&self, literal: task::Literal) -> Option<usize> {
        self.task.facts_of(literal).filter_map(|fact| self.ranks[self.task.fact_index(fact)]).min()
    }
}

struct Tracer<'a> {
    /// Knows the prospects after the move.
    explainer: &'a Explainer<'a>,
    before: &'a [u64],
    after: &'a [u64],
    earlier: Prospects<'a>,
}

impl Tracer<'_> {
    /// For the goal, or else the first winning ending that the move closes off.
    fn loss(&self) -> Option<Loss> {
        let world = &self.explainer.task.world;
        let parts = world.goal.iter().flatten().enumerate();
        let goal = parts.map(|(part, formula)| (Win::GoalPart(part), formula));
        let endings = world.endings.iter().enumerate().filter(|(_, it)| it.reward.wins());
        let endings = endings.map(|(index, it)| (Win::Ending(index), &it.condition));
        let mut wins = goal.chain(endings).filter(|(_, condition)| self.was_possible(condition));
        wins.find_map(|(win, condition)| self.loss_for(win, condition))
    }

    fn loss_for(&self, win: Win, condition: &Formula) -> Option<Loss> {
        let wanted = self.missing_from(condition, &mut Binding::new()).into_iter().next()?;
        let needs = self.needs(&wanted)?;
        let lost = needs.last().map_or(&wanted, |need| &need.formula);
        let read = |fluent| self.explainer.task.reading_in(self.after, fluent);
        Some(Loss {
            win,
            readings: lost.compared_fluents().into_iter().filter_map(read).collect(),
            way_back: self.way_back(lost),
            wanted,
            needs,
        })
    }

    /// The shortest trail from `wanted` to a literal that held before the move.
    fn needs(&self, wanted: &Formula) -> Option<Vec<Need>> {
        let link = |formula, from| Link { formula, from, pattern: None, variety: 0 };
        let mut seen = FxHashSet::from_iter([wanted.clone()]);
        let mut links = vec![link(wanted.clone(), None)];
        let mut next = 0;
        while next < links.len() {
            let formula = links[next].formula.clone();
            let is_lost = self.held(&formula);
            if self.explainer.is_spent() {
                return None;
            }
            if is_lost {
                return Some(trail(0, &links, next, Root::Never).needs);
            }
            let rank = match self.explainer.task.number_formula(&formula) {
                Some(task::Formula::Literal(literal)) => self.earlier.rank_of(literal),
                _ => None,
            };
            for need in self.blocked_ways(&formula, rank.unwrap_or(usize::MAX)).concat() {
                if seen.insert(need.formula.clone()) {
                    links.push(link(need.formula, Some((next, need.provider, need.part))));
                }
            }
            next += 1;
        }
        None
    }

    /// The nearest thing that is all that keeps `lost` away. That a room needs the next one is no news,
    /// nor that taking an eaten apple needs it to lie somewhere.
    fn way_back(&self, lost: &Formula) -> Option<Need> {
        let players = &self.explainer.task.world.cast.players;
        let mut seen = FxHashSet::from_iter([lost.clone()]);
        let mut queue = VecDeque::from([lost.clone()]);
        while let Some(wanted) = queue.pop_front() {
            let mut things = wanted.terms();
            things.retain(|it| !players.contains(it.name()));
            for missing in self.blocked_ways(&wanted, usize::MAX) {
                let Ok(need) = missing.into_iter().exactly_one() else { continue };
                if need.formula.has_predicate_of(lost) {
                    if seen.insert(need.formula.clone()) {
                        queue.push_back(need.formula);
                    }
                } else if !need.formula.terms().iter().any(|it| things.contains(it)) {
                    return Some(need).filter(|_| !self.explainer.is_spent());
                }
            }
        }
        None
    }

    /// For each move that could have brought `wanted` about from facts before that `rank`, what it now lacks.
    fn blocked_ways(&self, wanted: &Formula, rank: usize) -> Vec<Vec<Need>> {
        let Some((atom, holds)) = wanted.as_literal() else { return Vec::new() };
        let mut blocked = Vec::new();
        for way in self.explainer.ways(atom, holds) {
            for mut binding in self.instances(&way, rank) {
                let mut needs = Vec::new();
                for (part, formula) in way.parts.iter().enumerate() {
                    let part = Some(part).filter(|&it| it < way.own_parts);
                    for formula in self.missing_from(formula, &mut binding) {
                        needs.push(Need { provider: way.provider, part, formula });
                    }
                }
                blocked.push(needs);
            }
        }
        blocked
    }

    fn instances(&self, way: &Way<'_>, rank: usize) -> Vec<Binding> {
        let all_parts = Formula::And(way.parts.iter().copied().cloned().collect());
        let unbound = way.unbound();
        let mut binding = way.binding.clone();
        let mut instances = Vec::new();
        self.ask(Knowledge::Reachability(&|it| self.earlier.allow_before(rank, it)), |evaluator| {
            evaluator.any_example(true, &unbound, &all_parts, &mut binding, &mut |binding| {
                instances.push(binding.clone());
                false
            })
        });
        instances
    }

    /// What a condition now lacks, if anything. Of a choice, each option that there was.
    fn missing_from(&self, condition: &Formula, binding: &mut Binding) -> Vec<Formula> {
        let culprit = self.explainer.with_evaluator(|it| {
            (!it.is(true, condition, binding)).then(|| it.culprit(condition, binding))
        });
        let Some(Formula::Or(mut options)) = culprit else { return Vec::from_iter(culprit) };
        options.retain(|it| self.was_possible(it));
        options.iter().flat_map(|it| self.missing_from(it, &mut Binding::new())).collect()
    }

    fn was_possible(&self, formula: &Formula) -> bool {
        let earlier = Knowledge::Reachability(&|it| self.earlier.allow(it));
        self.ask(earlier, |it| it.is(true, formula, &mut Binding::new()))
    }

    fn held(&self, formula: &Formula) -> bool {
        self.ask(Knowledge::State(self.before), |it| it.is(true, formula, &mut Binding::new()))
    }

    /// With other knowledge than the explainer's, but out of its look-ups.
    fn ask(&self, knowledge: Knowledge<'_>, question: impl FnOnce(&Evaluator<'_>) -> bool) -> bool {
        let left = &self.explainer.look_ups_left;
        let evaluator = Evaluator::new(self.explainer.task, knowledge, left.get());
        let answer = question(&evaluator);
        left.set(evaluator.look_ups_left());
        answer
    }
}
