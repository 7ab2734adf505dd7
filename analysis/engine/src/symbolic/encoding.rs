//! States and formulas as diagrams.
//!
//! A variable is its value in binary. Each bit has an even level, and the odd level after it is the
//! same bit after a move. A derived variable has no bits: it is a diagram over the others.

use std::ops::Range;

use dashu_int::UBig;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Order;
use super::bdd::{Bdd, BddTable};
use crate::diagnose::Cube;
use crate::task::{Condition, Fact, Formula, Literal};
use crate::{Budget, State, Stop, Task};

/// Operations recurse through the levels, and with more than this could overflow the stack.
const MAX_BITS: u32 = 3000;

pub(super) struct Encoding<'a> {
    pub(super) bdds: &'a BddTable,
    pub(super) task: &'a Task,
    /// For each variable, highest bit first.
    bits: Vec<Range<u32>>,
    /// For each bit, its variable and its weight.
    owners: Vec<(usize, usize)>,
    derived: Vec<Bdd>,
    /// The levels that are true at the start.
    initial: FxHashSet<u32>,
}

impl Task {
    pub(super) fn fits_in_a_diagram(&self) -> bool {
        self.basic_variables().map(|it| u32::from(self.layout.fields[it].bits)).sum::<u32>()
            <= MAX_BITS
    }
}

impl<'a> Encoding<'a> {
    pub(super) fn new(
        bdds: &'a BddTable,
        task: &'a Task,
        order: Order,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        budget.spend(
            200 * task
                .actions()
                .iter()
                .map(|it| it.writes().count() * (1 + it.precondition.size() / 4))
                .sum::<usize>(),
        )?;
        let count = task.variables.len();
        let mut this = Self {
            bdds,
            task,
            bits: vec![0..0; count],
            owners: Vec::new(),
            derived: vec![Bdd::FALSE; count],
            initial: FxHashSet::default(),
        };
        for variable in order.of(task) {
            let first = this.owners.len() as u32;
            this.owners.extend(
                (0..task.layout.fields[variable].bits).rev().map(|bit| (variable, 1 << bit)),
            );
            this.bits[variable] = first..this.owners.len() as u32;
        }
        let start = task.initial_state();
        let is_set = |(_, (variable, weight)): &(u32, &(usize, usize))| {
            task.fact_of(&start, *variable).value() & weight != 0
        };
        this.initial =
            (0..).step_by(2).zip(&this.owners).filter(is_set).map(|(level, _)| level).collect();
        for stratum in task.rules.axioms.chunk_by(|left, right| left.stratum == right.stratum) {
            let mut has_grown = true;
            while has_grown {
                has_grown = false;
                for axiom in stratum {
                    let wider = bdds.or(
                        this.derived[axiom.variable],
                        this.condition(&axiom.condition, budget)?,
                        budget,
                    )?;
                    has_grown |=
                        std::mem::replace(&mut this.derived[axiom.variable], wider) != wider;
                }
            }
        }
        Ok(this)
    }

    /// The even levels of a variable.
    pub(super) fn levels(&self, variable: usize) -> impl DoubleEndedIterator<Item = u32> + use<> {
        self.bits[variable].clone().map(|bit| 2 * bit)
    }

    /// The first level of the variable that `level` belongs to.
    pub(super) fn top_of(&self, level: u32) -> u32 {
        2 * self.bits[self.owners[level as usize / 2].0].start
    }

    /// Where in a packed state the bit of `level` lies.
    pub(super) fn packed_bit(&self, level: u32) -> u32 {
        let (variable, weight) = self.owners[level as usize / 2];
        let field = self.task.layout.fields[variable];
        64 * field.word + u32::from(field.shift) + weight.ilog2()
    }

    pub(super) fn value(
        &self,
        fact: Fact,
        is_after: bool,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        self.levels(fact.variable()).rev().enumerate().try_fold(Bdd::TRUE, |below, (bit, level)| {
            let children =
                if fact.value >> bit & 1 == 1 { [Bdd::FALSE, below] } else { [below, Bdd::FALSE] };
            self.bdds.node(level + u32::from(is_after), children, budget)
        })
    }

    /// That a move leaves the variable as it was.
    pub(super) fn unchanged(&self, variable: usize, budget: &mut Budget) -> Result<Bdd, Stop> {
        self.levels(variable).rev().try_fold(Bdd::TRUE, |below, level| {
            let stays_low = self.bdds.node(level + 1, [below, Bdd::FALSE], budget)?;
            let stays_high = self.bdds.node(level + 1, [Bdd::FALSE, below], budget)?;
            self.bdds.node(level, [stays_low, stays_high], budget)
        })
    }

    fn literal(&self, literal: Literal, budget: &mut Budget) -> Result<Bdd, Stop> {
        let variable = literal.variable();
        let run = literal.run();
        if self.task.variables[variable].is_derived {
            let holds = self.derived[variable];
            return Ok(if literal.is_true() { holds } else { !holds });
        }
        let within = if run.len() == 1 {
            self.value(Fact::new(variable, run.start), false, budget)?
        } else {
            let from_first = !self.at_most(variable, run.start.checked_sub(1), budget)?;
            self.bdds.and(from_first, self.at_most(variable, Some(run.end - 1), budget)?, budget)?
        };
        Ok(if literal.is_negated() { !within } else { within })
    }

    fn at_most(
        &self,
        variable: usize,
        bound: Option<usize>,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let Some(bound) = bound else { return Ok(Bdd::FALSE) };
        let mut below = Bdd::TRUE;
        for (bit, level) in self.levels(variable).rev().enumerate() {
            let children =
                if bound >> bit & 1 == 1 { [Bdd::TRUE, below] } else { [below, Bdd::FALSE] };
            below = self.bdds.node(level, children, budget)?;
        }
        Ok(below)
    }

    /// From the bottom up, so that each step only adds to the top.
    pub(super) fn all(&self, mut parts: Vec<Bdd>, budget: &mut Budget) -> Result<Bdd, Stop> {
        parts.sort_by_key(|&part| self.bdds.level(part));
        parts
            .into_iter()
            .rev()
            .try_fold(Bdd::TRUE, |below, part| self.bdds.and(part, below, budget))
    }

    pub(super) fn formula(&self, formula: &Formula, budget: &mut Budget) -> Result<Bdd, Stop> {
        let (parts, is_conjunction) = match formula {
            Formula::Literal(literal) => return self.literal(*literal, budget),
            Formula::All(parts) => (parts, true),
            Formula::Any(parts) => (parts, false),
        };
        let parts =
            parts.iter().map(|part| self.formula(part, budget)).collect::<Result<Vec<_>, _>>()?;
        if is_conjunction { self.all(parts, budget) } else { self.bdds.any(&parts, budget) }
    }

    pub(super) fn condition(
        &self,
        condition: &Condition,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        self.formula(&condition.to_formula(), budget)
    }

    pub(super) fn cube(&self, cube: &Cube, budget: &mut Budget) -> Result<Bdd, Stop> {
        let mut constraints: Vec<_> = cube.0.iter().collect();
        constraints.sort_by_key(|(variable, _)| self.bits[*variable].start);
        constraints.into_iter().rev().try_fold(Bdd::TRUE, |below, (variable, values)| {
            let leaf = |value: usize| if values.contains(value) { below } else { Bdd::FALSE };
            let mut layer: Vec<Bdd> = (0..1 << self.bits[*variable].len()).map(leaf).collect();
            for level in self.levels(*variable).rev() {
                let pairs = layer
                    .chunks_exact(2)
                    .map(|pair| self.bdds.node(level, [pair[0], pair[1]], budget));
                layer = pairs.collect::<Result<_, _>>()?;
            }
            Ok(layer[0])
        })
    }

    pub(super) fn state(&self, state: &[u64], budget: &mut Budget) -> Result<Bdd, Stop> {
        self.cube(&Cube::of_state(self.task, state), budget)
    }

    pub(super) fn contains(&self, mut set: Bdd, state: &[u64]) -> bool {
        while set != Bdd::TRUE && set != Bdd::FALSE {
            let (level, children) = self.bdds.open(set);
            let (variable, weight) = self.owners[level as usize / 2];
            set = children[usize::from(self.task.fact_of(state, variable).value() & weight != 0)];
        }
        set == Bdd::TRUE
    }

    /// A state much like the first that is in both sets, of which one must hold only real states.
    pub(super) fn pick(
        &self,
        left: Bdd,
        right: Bdd,
        budget: &mut Budget,
    ) -> Result<Option<State>, Stop> {
        Ok(self.bdds.pick(left, right, &self.initial, budget)?.map(|ones| {
            self.task.state_from(|variable| {
                self.levels(variable)
                    .fold(0, |value, it| 2 * value + usize::from(ones.contains(&it)))
            })
        }))
    }

    pub(super) fn count(&self, set: Bdd) -> UBig {
        self.count_from(0, set, &mut FxHashMap::default())
    }

    fn count_from(&self, first_bit: usize, set: Bdd, known: &mut FxHashMap<Bdd, UBig>) -> UBig {
        let (level, children) = self.bdds.open(set);
        let bit = self.owners.len().min(level as usize / 2);
        let count = known.get(&set).cloned().unwrap_or_else(|| match set {
            Bdd::TRUE | Bdd::FALSE => u8::from(set == Bdd::TRUE).into(),
            _ => {
                let count: UBig =
                    children.iter().map(|&child| self.count_from(bit + 1, child, known)).sum();
                known.entry(set).or_insert(count).clone()
            }
        });
        count << (bit - first_bit)
    }
}
