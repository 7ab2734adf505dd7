//! All the states that can follow from some, and more: one region for each class of a pattern.
//!
//! With the empty pattern this is relaxed reachability. Where the pattern has the player's place, a
//! thing that can be had only beyond a chute is not had above it, and each place knows the most oil
//! that can be left on getting there. Where it has every variable, it is exhaustive search. If no
//! region may win, no state in any of them can.
//!
//! An action that keeps to a region's class only adds to that region, and is looked at again only when
//! something that it reads is new there. The others are its exits.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::index::Index;
use super::pattern::Pattern;
use super::region::{Region, Span};
use crate::task::{Action, Formula};
use crate::{ActionId, Budget, Stop};

/// The interval of a counter with no more values than this grows one step at a time.
const NARROW: usize = 64;
/// A wider one jumps to the next threshold after growing so often, and to the end after twice that.
const PATIENCE: u8 = 12;

type Key = SmallVec<[u32; 8]>;

#[derive(Clone)]
struct Node {
    key: Key,
    region: Region,
    /// The part of it in which the story goes on, as of the last time that the actions were tried.
    seen: Option<Region>,
    exits: Vec<ActionId>,
    /// For each counter, how often its interval has grown downwards and upwards.
    growth: SmallVec<[[u8; 2]; 4]>,
    is_queued: bool,
}

#[derive(Clone)]
pub(crate) struct Exploration<'a> {
    index: &'a Index<'a>,
    pattern: &'a Pattern,
    nodes: Vec<Node>,
    numbers: FxHashMap<Key, usize>,
    queue: VecDeque<usize>,
}

impl<'a> Exploration<'a> {
    pub(crate) fn new(index: &'a Index<'a>, pattern: &'a Pattern) -> Self {
        Self {
            index,
            pattern,
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
            queue: VecDeque::new(),
        }
    }

    /// About what a clone costs.
    pub(super) fn size(&self) -> usize {
        self.nodes.len()
            * (250 + 4 * self.pattern.classes.len() + self.index.regions.fact_count() / 16)
    }

    /// Takes in more states, and says whether `target` may hold in any that follow. Where it says
    /// so, or fails, the exploration is of no more use.
    pub(crate) fn may_reach(
        &mut self,
        from: Region,
        target: &Formula,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let positions = (0..self.pattern.classes.len()).collect_vec();
        self.add(from, &positions, &mut Key::from_elem(0, positions.len()), budget)?;
        let mut candidates = FixedBitSet::with_capacity(self.index.regions.task.actions().len());
        while let Some(node) = self.queue.pop_front() {
            budget.fit(2 * self.size())?;
            let is_too_wide =
                self.pattern.max_regions.is_some_and(|limit| self.nodes.len() > limit);
            if is_too_wide || self.close(node, target, &mut candidates, budget)? {
                return Ok(true);
            }
            self.nodes[node].is_queued = false;
            self.leave(node, budget)?;
        }
        Ok(false)
    }

    /// All the regions as one.
    pub(crate) fn union(&self) -> Option<Region> {
        let mut regions = self.nodes.iter().map(|node| &node.region);
        let mut union = regions.next()?.clone();
        for region in regions {
            union.include(region);
        }
        Some(union)
    }

    /// Adds what the actions give that keep to a node's class. Says whether `target` may hold there.
    fn close(
        &mut self,
        number: usize,
        target: &Formula,
        candidates: &mut FixedBitSet,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let index = self.index;
        let regions = &self.index.regions;
        loop {
            let node = &mut self.nodes[number];
            regions.derive(&mut node.region);
            if regions.may_hold(&node.region, target) {
                return Ok(true);
            }
            let Some(goes_on) =
                index.goes_on.as_ref().filter(|it| regions.may_satisfy(&node.region, it))
            else {
                return Ok(false);
            };
            let mut view = node.region.clone();
            regions.narrow(&mut view, goes_on);
            candidates.clear();
            index.candidates(&view, node.seen.as_ref(), candidates);
            for action in &self.pattern.forgone {
                candidates.remove(action.index());
            }
            let mut work = index.work_per_pass + regions.task.actions().len() / 32;
            for id in candidates.ones().map(ActionId::new) {
                work += 10;
                let action = &regions.task.actions()[id];
                if !index
                    .preconditions
                    .get(id.index())
                    .iter()
                    .all(|&fact| view.facts[fact as usize])
                {
                    continue;
                }
                work += self.work_to_try(id) + 4 * self.pattern.classes.len();
                if !regions.may_satisfy(&view, &action.precondition) {
                    continue;
                }
                if self.keeps_to(number, &view, action) {
                    self.add_effects(number, &view, action);
                } else {
                    self.nodes[number].exits.push(id);
                }
            }
            budget.spend(work)?;
            self.nodes[number].seen = Some(view);
            if candidates.is_clear() {
                return Ok(false);
            }
        }
    }

    fn work_to_try(&self, id: ActionId) -> usize {
        let [of_facts, of_counters] = self.index.work_to_try[id];
        let mut updated = self.index.regions.task.actions()[id].updates.iter();
        of_facts
            + if updated.any(|it| !self.pattern.ignored.contains(&it.variable)) {
                of_counters
            } else {
                0
            }
    }

    fn keeps_to(&self, node: usize, view: &Region, action: &Action) -> bool {
        let regions = &self.index.regions;
        let key = &self.nodes[node].key;
        self.pattern.classes.iter().zip(key).all(|((variable, classes), &class)| {
            let mut effects = action.effects.iter().filter(|it| it.fact.variable() == *variable);
            action.updates.iter().all(|it| it.variable != *variable)
                && effects.all(|effect| {
                    classes[effect.fact.value()] == class
                        || effect.when.as_ref().is_some_and(|when| !regions.may_satisfy(view, when))
                })
        })
    }

    fn add_effects(&mut self, node: usize, view: &Region, action: &Action) {
        let regions = &self.index.regions;
        for effect in &action.effects {
            if effect.when.as_ref().is_none_or(|when| regions.may_satisfy(view, when)) {
                self.nodes[node].region.facts.insert(regions.task.fact_index(effect.fact));
            }
        }
        for counter in action.updated().filter(|it| !self.pattern.ignored.contains(it)) {
            self.grow_span(node, counter, regions.span_after(view, action, counter));
        }
    }

    /// Says whether it grew.
    fn grow_span(&mut self, node: usize, counter: usize, more: Span) -> bool {
        let regions = &self.index.regions;
        let node = &mut self.nodes[node];
        let old = regions.span(&node.region, counter);
        let mut new = old.hull(more);
        if new == old {
            return false;
        }
        let facts = regions.task.fact_range(counter);
        if facts.len() > NARROW && self.pattern.classes_of(counter).is_none() {
            let [falls, rises] = &mut node.growth[counter - regions.first_counter];
            let is_boundary = |value: &usize| self.index.boundaries[facts.start + value];
            if new.low < old.low {
                *falls += 1;
                match *falls / PATIENCE {
                    0 => {}
                    1 => new.low = (0..=new.low).rfind(is_boundary).unwrap_or(0),
                    _ => new.low = 0,
                }
            }
            if new.high > old.high {
                *rises += 1;
                match *rises / PATIENCE {
                    0 => {}
                    1 => new.high = (new.high + 1..).find(is_boundary).unwrap_or(facts.len()) - 1,
                    _ => new.high = facts.len() - 1,
                }
            }
        }
        regions.set_span(&mut node.region, counter, new);
        true
    }

    fn leave(&mut self, node: usize, budget: &mut Budget) -> Result<(), Stop> {
        let regions = &self.index.regions;
        let Node { exits, seen: Some(view), key, .. } = &mut self.nodes[node] else {
            return Ok(());
        };
        exits.sort_unstable();
        exits.dedup();
        let view = view.clone();
        let key = key.clone();
        for id in exits.clone() {
            let action = &regions.task.actions()[id];
            budget.spend(150 + 2 * self.work_to_try(id) + view.facts.len() / 32)?;
            let written =
                action.writes().filter_map(|(variable, _)| self.pattern.position_of(variable));
            let changed: SmallVec<[usize; 8]> = written.dedup().collect();
            self.add(
                regions.after(&view, action, &self.pattern.ignored),
                &changed,
                &mut key.clone(),
                budget,
            )?;
        }
        Ok(())
    }

    /// Splits a region by the pattern's variables at some `positions`, and adds each part to its node.
    fn add(
        &mut self,
        region: Region,
        positions: &[usize],
        key: &mut Key,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let regions = &self.index.regions;
        let task = self.index.regions.task;
        let Some((&position, later)) = positions.split_first() else {
            return self.join(key, region, budget);
        };
        let (variable, classes) = &self.pattern.classes[position];
        let mut present: SmallVec<[u32; 4]> = SmallVec::new();
        if *variable >= regions.first_counter {
            let span = regions.span(&region, *variable);
            present.extend(classes[span.low]..=classes[span.high]);
        } else {
            let values =
                task.fact_range(*variable).zip(classes).filter(|(fact, _)| region.facts[*fact]);
            present.extend(values.map(|(_, &class)| class));
            present.sort_unstable();
            present.dedup();
            budget.spend(2 * classes.len() * present.len())?;
        }
        budget.spend(80 * present.len())?;
        let parts = std::iter::repeat_n(region, present.len());
        for (mut part, &class) in parts.zip(&present) {
            if *variable >= regions.first_counter {
                let span = regions.span(&part, *variable);
                let [first, end] =
                    [class, class + 1].map(|edge| classes.partition_point(|&it| it < edge));
                regions.set_span(
                    &mut part,
                    *variable,
                    Span { low: span.low.max(first), high: span.high.min(end - 1) },
                );
            } else if present.len() > 1 {
                let others = task.values(*variable).filter(|it| classes[it.value()] != class);
                for fact in others {
                    part.facts.remove(task.fact_index(fact));
                }
            }
            key[position] = class;
            self.add(part, later, key, budget)?;
        }
        Ok(())
    }

    fn join(&mut self, key: &Key, mut region: Region, budget: &mut Budget) -> Result<(), Stop> {
        budget.spend(25 * self.pattern.dead.len())?;
        if self.pattern.dead.iter().any(|cube| self.index.regions.lies_within(&region, cube)) {
            return Ok(());
        }
        for &counter in &self.pattern.ignored {
            self.index.regions.free(&mut region, counter);
        }
        budget.spend(80 + 8 * key.len() + region.facts.len() / 32)?;
        let Some(&number) = self.numbers.get(key) else {
            self.numbers.insert(key.clone(), self.nodes.len());
            self.queue.push_back(self.nodes.len());
            let growth = SmallVec::from_elem([0; 2], region.spans.len());
            self.nodes.push(Node {
                key: key.clone(),
                region,
                seen: None,
                exits: Vec::new(),
                growth,
                is_queued: true,
            });
            return budget.spend(500 + 15 * key.len());
        };
        let facts = &mut self.nodes[number].region.facts;
        let mut has_grown = !region.facts.is_subset(facts);
        facts.union_with(&region.facts);
        for (counter, &span) in self.index.regions.counters().zip(&region.spans) {
            has_grown |= self.grow_span(number, counter, span);
        }
        if has_grown && !std::mem::replace(&mut self.nodes[number].is_queued, true) {
            self.queue.push_back(number);
        }
        Ok(())
    }
}
