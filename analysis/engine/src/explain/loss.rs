//! What a fatal move loses, and the chain by which a win needed that.
//!
//! It is given what can still hold before the move, and after it. The chain runs back from a win, through
//! needs that are now out of reach, to one that held before the move. It prefers the ways by which
//! each would first have come about: a thing can be taken in any room where it could be dropped, but that
//! is not how to get it. Where no win is seen to be closed off, there is no chain.

use std::collections::VecDeque;

use aem_semantics::{Atom, Formula};
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::binding::Binding;
use super::evaluator::{Evaluator, Knowledge, WORK_PER_LOOK_UP};
use super::{Explainer, Link, Way, trail};
use crate::report::{Loss, Need, Provider, Root, Win};
use crate::task::{self, Fact};
use crate::{Budget, Stop, Task};

/// For the trails of one way in.
const MAX_LOOK_UPS: usize = 200_000;

/// What the last link of a chain must be.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    HeldIn(&'a [u64]),
    Compares(&'a Atom),
}

/// Which needs a trail may follow. The fewer, the more it tells.
#[derive(Clone, Copy, PartialEq)]
enum Ways {
    /// What every way lacks, where there is such a thing: the tonic, and not a room in which to give it.
    Indispensable,
    /// Those of the ways by which each thing would first have come about.
    First,
    Any,
}

/// The chain for a move into the state `after`, by the prospects before it and after it.
pub(crate) fn trace(
    earlier: &Prospects<'_>,
    later: &Prospects<'_>,
    end: End<'_>,
    after: &[u64],
    budget: &mut Budget,
) -> Result<Option<Loss>, Stop> {
    let may_hold = |formula: &task::Formula| later.allow(formula);
    let explainer = Explainer::knowing(later.task, Knowledge::Reachability(&may_hold));
    explainer.look_ups_left.set(MAX_LOOK_UPS);
    let loss = Tracer { explainer: &explainer, end, after, earlier }.loss();
    let spent = budget.spend(WORK_PER_LOOK_UP * (MAX_LOOK_UPS - explainer.look_ups_left.get()));
    // A chain that has been found is worth keeping, whatever it cost.
    if loss.is_some() { Ok(loss) } else { spent.map(|()| None) }
}

/// The facts that may yet hold from some state on, and in what order they first can.
pub(crate) struct Prospects<'t> {
    task: &'t Task,
    ranks: Vec<Option<usize>>,
}

impl<'t> Prospects<'t> {
    /// The `ranks` are by the index of the fact.
    pub(crate) fn new(task: &'t Task, mut ranks: Vec<Option<usize>>) -> Self {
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
    end: End<'a>,
    after: &'a [u64],
    earlier: &'a Prospects<'a>,
}

impl Tracer<'_> {
    /// For the goal, or else the first winning ending that the move closes off.
    fn loss(&self) -> Option<Loss> {
        let world = &self.explainer.task.world;
        let parts = world.goal.iter().flatten().enumerate();
        let goal = parts.map(|(part, formula)| (Win::GoalPart(part), formula));
        let endings = world.endings.iter().enumerate().filter(|(_, it)| it.reward.wins());
        let endings = endings.map(|(index, it)| (Win::Ending(index), &it.condition));
        let mut wants = Vec::new();
        for (win, condition) in goal.chain(endings).filter(|(_, it)| self.was_possible(it)) {
            let parts = match condition {
                Formula::And(parts) => &parts[..],
                _ => std::slice::from_ref(condition),
            };
            for part in parts {
                let missing = self.missing_from(part, &mut Binding::new());
                wants.extend(missing.into_iter().next().map(|wanted| (win, wanted)));
            }
        }
        let mut tries = iproduct!([Ways::Indispensable, Ways::First, Ways::Any], &wants);
        tries.find_map(|(ways, (win, wanted))| self.loss_for(*win, wanted.clone(), ways))
    }

    fn loss_for(&self, win: Win, wanted: Formula, ways: Ways) -> Option<Loss> {
        let needs = self.needs(&wanted, ways)?;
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

    /// The shortest trail from `wanted` to the end.
    fn needs(&self, wanted: &Formula, ways: Ways) -> Option<Vec<Need>> {
        let link = |formula, from| Link { formula, from, pattern: None, variety: 0 };
        let mut seen = FxHashSet::from_iter([wanted.clone()]);
        let mut links = vec![link(wanted.clone(), None)];
        let mut next = 0;
        while next < links.len() {
            let formula = links[next].formula.clone();
            let is_lost = self.is_the_end(&formula);
            if self.explainer.is_spent() {
                return None;
            }
            if is_lost {
                return Some(trail(0, &links, next, Root::Never).needs);
            }
            let rank = match self.explainer.task.number_formula(&formula) {
                Some(task::Formula::Literal(it)) if ways != Ways::Any => self.earlier.rank_of(it),
                _ => None,
            };
            let mut needs = self.blocked_ways(&formula, rank.unwrap_or(usize::MAX)).concat();
            if ways == Ways::Indispensable && !needs.iter().map(|need| &need.formula).all_equal() {
                self.keep_the_indispensable(&formula, &mut needs);
            }
            for need in needs {
                if seen.insert(need.formula.clone()) {
                    links.push(link(need.formula, Some((next, need.provider, need.part))));
                }
            }
            next += 1;
        }
        None
    }

    fn keep_the_indispensable(&self, wanted: &Formula, needs: &mut Vec<Need>) {
        let ways = self.blocked_ways(wanted, usize::MAX);
        let is_indispensable = |need: &Need| {
            ways.iter().all(|missing| missing.iter().any(|it| it.formula == need.formula))
        };
        if needs.iter().any(is_indispensable) {
            needs.retain(is_indispensable);
        }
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
                let (places, others): (Vec<_>, Vec<_>) =
                    missing.into_iter().partition(|it| it.formula.has_predicate_of(lost));
                match (&places[..], &others[..]) {
                    ([place], _) if seen.insert(place.formula.clone()) => {
                        queue.push_back(place.formula.clone());
                    }
                    ([], [need]) if !need.formula.terms().iter().any(|it| things.contains(it)) => {
                        return Some(need.clone()).filter(|_| !self.explainer.is_spent());
                    }
                    _ => {}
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
                    if self.is_a_motive(way.provider, part) {
                        continue;
                    }
                    for formula in self.missing_from(formula, &mut binding) {
                        needs.push(Need { provider: way.provider, part, formula });
                    }
                }
                blocked.push(needs);
            }
        }
        blocked
    }

    /// Whether a need was compiled in for a character's intentions. The author could not follow it.
    fn is_a_motive(&self, provider: Provider, part: Option<usize>) -> bool {
        let source = &self.explainer.task.source;
        match provider {
            Provider::Action(schema) => source
                .actions
                .get(schema)
                .is_some_and(|written| part.is_some_and(|part| part >= written.precondition.len())),
            Provider::Axiom(index) => index >= source.axioms.len(),
        }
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

    fn is_the_end(&self, formula: &Formula) -> bool {
        match self.end {
            End::HeldIn(state) => {
                self.ask(Knowledge::State(state), |it| it.is(true, formula, &mut Binding::new()))
            }
            End::Compares(fluent) => formula.compared_fluents().contains(&fluent),
        }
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
