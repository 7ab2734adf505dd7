//! Moves as relations, and saturation (Ciardo, Lüttgen and Siminiceanu 2001).
//!
//! Ground actions share a relation only if they read and write the same variables: one relation for
//! two characters' `drop` would have to remember where each of them is. Saturation takes a diagram
//! from the bottom up, and closes each part of it under the relations that start there before it
//! looks at any above. The sets on the way then stay about as simple as the last.

use std::collections::{BTreeMap, BTreeSet};

use aem_semantics::{SchemaId, Side};
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, BddTable, Operation, at};
use super::counters::Tables;
use super::encoding::Encoding;
use crate::task::Action;
use crate::{ActionId, Budget, Stop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

pub(super) struct Relation {
    pub(super) schema: SchemaId,
    pub(super) side: Side,
    /// Each ground action's own diagram.
    pub(super) actions: Vec<(ActionId, Bdd)>,
    pub(super) diagram: Bdd,
    /// An index of [`Transitions::written`].
    written: usize,
    top: u32,
}

pub(super) struct Transitions<'a> {
    bdds: &'a BddTable,
    /// From the top down.
    pub(super) relations: Vec<Relation>,
    /// Linked lists of the levels that relations write, sharing their tails. The first is empty.
    written: Vec<(u32, usize)>,
}

impl<'a> Transitions<'a> {
    pub(super) fn new(encoding: &Encoding<'a>, budget: &mut Budget) -> Result<Self, Stop> {
        let bdds = encoding.bdds;
        let mut groups: BTreeMap<_, Vec<(ActionId, Bdd)>> = BTreeMap::new();
        let mut tables = Tables::default();
        let actions = encoding.task.actions().iter_enumerated();
        for (id, action) in actions.filter(|(_, it)| it.writes().next().is_some()) {
            budget.spend(1000)?;
            let written: BTreeSet<usize> = action.writes().map(|(variable, _)| variable).collect();
            let mut read = written.clone();
            for condition in action.conditions() {
                condition.visit(&mut |literal| {
                    read.insert(literal.variable());
                });
            }
            let diagram = relation_of(encoding, action, &written, &mut tables, budget)?;
            groups
                .entry((action.schema, action.side, written, read))
                .or_default()
                .push((id, diagram));
        }

        let mut this = Self { bdds, relations: Vec::new(), written: vec![(u32::MAX, 0)] };
        let mut tails: FxHashMap<(u32, usize), usize> = FxHashMap::default();
        for ((schema, side, written, _), actions) in groups {
            let diagram = bdds.any(&actions.iter().map(|it| it.1).collect::<Vec<_>>(), budget)?;
            let levels: BTreeSet<u32> =
                written.iter().flat_map(|&variable| encoding.levels(variable)).collect();
            let written = levels.into_iter().rfold(0, |tail, level| {
                *tails.entry((level, tail)).or_insert_with(|| {
                    this.written.push((level, tail));
                    this.written.len() - 1
                })
            });
            let top = encoding.top_of(bdds.level(diagram).min(this.written[written].0));
            this.relations.push(Relation { schema, side, actions, diagram, written, top });
        }
        this.relations.sort_by_key(|relation| relation.top);
        Ok(this)
    }

    /// One move of `diagram`, which is the relation's or that of one of its actions.
    pub(super) fn step(
        &self,
        set: Bdd,
        relation: &Relation,
        diagram: Bdd,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        self.product(set, diagram, relation.written, direction, budget)
    }

    /// One move of any relation that `accepts`.
    pub(super) fn step_all(
        &self,
        set: Bdd,
        direction: Direction,
        accepts: impl Fn(&Relation) -> bool,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let accepted: Vec<&Relation> = self.relations.iter().filter(|it| accepts(it)).collect();
        self.step_below(set, &accepted, direction, &mut FxHashMap::default(), budget)
    }

    /// One move of any of the `chosen` actions. Those that are `harmless` may be taken for chosen.
    pub(super) fn step_some(
        &self,
        set: Bdd,
        direction: Direction,
        [chosen, harmless]: [&dyn Fn(ActionId) -> bool; 2],
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let mut parts = Vec::new();
        for relation in self.relations.iter().filter(|it| it.actions.iter().any(|it| chosen(it.0)))
        {
            let mut part = Relation { actions: Vec::new(), ..*relation };
            if !relation.actions.iter().all(|&(action, _)| chosen(action) || harmless(action)) {
                let diagrams = relation.actions.iter().filter(|it| chosen(it.0)).map(|it| it.1);
                part.diagram = self.bdds.any(&diagrams.collect::<Vec<_>>(), budget)?;
            }
            parts.push(part);
        }
        self.step_below(
            set,
            &parts.iter().collect::<Vec<_>>(),
            direction,
            &mut FxHashMap::default(),
            budget,
        )
    }

    /// Above where a relation starts, it is the same for all: so each is applied where it starts.
    fn step_below(
        &self,
        set: Bdd,
        relations: &[&Relation],
        direction: Direction,
        known: &mut FxHashMap<(Bdd, usize), Bdd>,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        if relations.is_empty() || set == Bdd::FALSE {
            return Ok(Bdd::FALSE);
        }
        let first = relations[0];
        if let Some(&result) = known.get(&(set, relations.len())) {
            return Ok(result);
        }
        budget.spend(100)?;
        let (level, [low, high]) = self.bdds.open(set);
        let result = if level < first.top {
            let low = self.step_below(low, relations, direction, known, budget)?;
            let high = self.step_below(high, relations, direction, known, budget)?;
            self.bdds.node(level, [low, high], budget)?
        } else {
            let (here, below) =
                relations.split_at(relations.partition_point(|it| it.top == first.top));
            let mut parts = vec![self.step_below(set, below, direction, known, budget)?];
            for relation in here {
                parts.push(self.step(set, relation, relation.diagram, direction, budget)?);
            }
            self.bdds.any(&parts, budget)?
        };
        known.insert((set, relations.len()), result);
        Ok(result)
    }

    fn product(
        &self,
        set: Bdd,
        diagram: Bdd,
        written: usize,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let bdds = self.bdds;
        if set == Bdd::FALSE || diagram == Bdd::FALSE {
            return Ok(Bdd::FALSE);
        }
        if written == 0 {
            return bdds.and(set, diagram, budget);
        }
        let operation = Operation::Step(2 * written as u32 + direction as u32);
        bdds.memoised((operation, set, diagram), budget, |budget| {
            let (next_written, tail) = self.written[written];
            let opened_set = bdds.open(set);
            let opened_diagram = bdds.open(diagram);
            let level = opened_set.0.min(opened_diagram.0).min(next_written);
            let sets = at(level, set, opened_set);
            let diagrams = at(level, diagram, opened_diagram);
            let mut children = [Bdd::FALSE; 2];
            if level < next_written {
                for bit in 0..2 {
                    children[bit] =
                        self.product(sets[bit], diagrams[bit], written, direction, budget)?;
                }
                return bdds.node(level, children, budget);
            }
            for (before, diagram) in diagrams.into_iter().enumerate() {
                for (after, diagram) in
                    at(level + 1, diagram, bdds.open(diagram)).into_iter().enumerate()
                {
                    let (from, to) = if direction == Direction::Forward {
                        (before, after)
                    } else {
                        (after, before)
                    };
                    let reached = self.product(sets[from], diagram, tail, direction, budget)?;
                    children[to] = bdds.or(children[to], reached, budget)?;
                }
            }
            bdds.node(level, children, budget)
        })
    }

    /// `set`, and all that any number of moves lead to, or come from, without leaving `within`.
    pub(super) fn saturate(
        &self,
        set: Bdd,
        within: Bdd,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        self.saturate_from(0, set, within, direction, budget)
    }

    fn saturate_from(
        &self,
        first: usize,
        set: Bdd,
        within: Bdd,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let bdds = self.bdds;
        let is_closed =
            set == Bdd::FALSE || set == Bdd::TRUE || within == Bdd::FALSE || set == within;
        if is_closed || first == self.relations.len() {
            return Ok(set);
        }
        let top = self.relations[first].top;
        let operation = Operation::Saturate(2 * first as u32 + direction as u32);
        bdds.memoised((operation, set, within), budget, |budget| {
            let (level, sets, bounds) = bdds.open_both(set, within);
            if level < top {
                let low = self.saturate_from(first, sets[0], bounds[0], direction, budget)?;
                let high = self.saturate_from(first, sets[1], bounds[1], direction, budget)?;
                return bdds.node(level, [low, high], budget);
            }
            let below = first + self.relations[first..].partition_point(|it| it.top == top);
            let mut wider = set;
            loop {
                let set = self.saturate_from(below, wider, within, direction, budget)?;
                wider = set;
                for relation in &self.relations[first..below] {
                    let reached =
                        self.step(wider, relation, relation.diagram, direction, budget)?;
                    wider = bdds.or(wider, bdds.and(reached, within, budget)?, budget)?;
                }
                if wider == set {
                    return Ok(set);
                }
            }
        })
    }
}

fn relation_of(
    encoding: &Encoding<'_>,
    action: &Action,
    written: &BTreeSet<usize>,
    tables: &mut Tables,
    budget: &mut Budget,
) -> Result<Bdd, Stop> {
    let bdds = encoding.bdds;
    let mut parts = vec![encoding.condition(&action.precondition, budget)?];
    for &variable in written {
        if encoding.task.counter(variable).is_some() {
            parts.push(tables.relation(encoding, action, variable, budget)?);
            continue;
        }
        let mut outcome = None;
        for effect in action.effects.iter().filter(|effect| effect.fact.variable() == variable) {
            let set = encoding.value(effect.fact, true, budget)?;
            outcome = Some(match &effect.when {
                None => set,
                Some(when) => {
                    let when = encoding.condition(when, budget)?;
                    let otherwise =
                        outcome.map_or_else(|| encoding.unchanged(variable, budget), Ok)?;
                    bdds.or(
                        bdds.and(when, set, budget)?,
                        bdds.and(!when, otherwise, budget)?,
                        budget,
                    )?
                }
            });
        }
        parts.extend(outcome);
    }
    encoding.all(parts, budget)
}
