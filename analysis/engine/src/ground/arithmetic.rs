//! The ground comparisons and assignments, before it is known which values the fluents take.
//!
//! Until `counters` has run, a comparison is a Boolean variable of its own, after all the others. An
//! update's variable is a fluent's number here, and its table an assignment's.

use std::collections::BTreeSet;

use aem_semantics::numbers::{Assignment, Comparison, Expression, Value};
use aem_semantics::{Atom, Name, ObjectId, Term, World};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::Task;
use crate::task::{Fact, Formula, Update};

pub(super) type FluentId = usize;

pub(super) struct Arithmetic {
    /// The variable of the first comparison.
    pub(super) first_test: usize,
    pub(super) fluents: IndexSet<Atom>,
    /// By fluent.
    pub(super) start: Vec<Value>,
    pub(super) tests: IndexSet<Comparison<FluentId>>,
    pub(super) changes: IndexSet<Assignment<FluentId>>,
    /// The functions that some effect assigns to.
    changing: FxHashSet<Name>,
    /// The fluents that have been met, and that `:init` says nothing of.
    unstated: BTreeSet<Atom>,
}

impl Arithmetic {
    pub(super) fn new(world: &World, atom_count: usize) -> Self {
        let assignments = world.schemas().flat_map(|it| &it.effects).flat_map(|it| &it.assignments);
        Self {
            first_test: atom_count,
            fluents: IndexSet::new(),
            start: Vec::new(),
            tests: IndexSet::new(),
            changes: IndexSet::new(),
            changing: assignments.map(|it| it.target.predicate.name().clone()).collect(),
            unstated: BTreeSet::new(),
        }
    }

    fn fluent(&mut self, world: &World, ground: Atom) -> FluentId {
        let (id, is_new) = self.fluents.insert_full(ground);
        if is_new {
            let start = self.starting_value(world, &self.fluents[id].clone());
            self.start.push(start);
        }
        id
    }

    fn starting_value(&mut self, world: &World, fluent: &Atom) -> Value {
        world.stated_value(fluent).cloned().or_else(|| {
            self.unstated.insert(fluent.clone());
            world.starting_value(fluent)
        })
    }

    /// Those that are used, and that neither `:init` nor any move gives a value. Some are read as 0.
    pub(super) fn unset(&self, task: &Task) -> Vec<Atom> {
        let gets_one = |fluent: &Atom| {
            let values = task.atoms.fluents.get(fluent).into_iter().flat_map(|(values, _)| values);
            values.flatten().next().is_some() && task.world.starting_value(fluent).is_none()
        };
        self.unstated.iter().filter(|it| !gets_one(it)).cloned().collect()
    }

    /// With numbers for the functions that never change, so that two things of one weight are alike.
    fn expression(
        &mut self,
        world: &World,
        lifted: &Expression,
        binding: &[ObjectId],
    ) -> Expression<FluentId> {
        lifted.substitute(&mut |fluent| {
            let ground = bound(world, fluent, binding);
            match self.starting_value(world, &ground) {
                Some(number) if !self.changing.contains(ground.predicate.name()) => {
                    Expression::Number(number)
                }
                _ => Expression::Fluent(self.fluent(world, ground)),
            }
        })
    }

    pub(super) fn ground_test(
        &mut self,
        world: &World,
        lifted: &Comparison,
        binding: &[ObjectId],
    ) -> Formula {
        let sides = lifted.sides.each_ref().map(|side| self.expression(world, side, binding));
        let mut doubts = Vec::new();
        if lifted.is_denied {
            for side in &sides {
                let unset = side.fluents().into_iter().filter(|&&it| self.start[it].is_none());
                doubts.extend(unset.map(|&it| Expression::Fluent(it)));
                if side.may_divide_by_zero() {
                    doubts.push(side.clone());
                }
            }
        }
        let holds = self.add_test(Comparison::new(lifted.symbol, sides));
        let undefined =
            doubts.into_iter().map(|it| self.add_test(Comparison::is_defined(it)).negated());
        Formula::any([holds].into_iter().chain(undefined))
    }

    pub(super) fn add_test(&mut self, test: Comparison<FluentId>) -> Formula {
        if test.fluents().all(|&it| !self.changing.contains(self.fluents[it].predicate.name())) {
            return Formula::constant(test.holds(&|_| None));
        }
        Formula::is(Fact::boolean(self.first_test + self.tests.insert_full(test).0, true))
    }

    pub(super) fn ground_change(
        &mut self,
        world: &World,
        lifted: &Assignment,
        binding: &[ObjectId],
    ) -> Assignment<FluentId> {
        Assignment {
            operator: lifted.operator,
            target: self.fluent(world, bound(world, &lifted.target, binding)),
            operand: self.expression(world, &lifted.operand, binding),
        }
    }

    /// `None` where it plainly never happens.
    pub(super) fn add_change(
        &mut self,
        change: Assignment<FluentId>,
        when: Formula,
    ) -> Option<Update> {
        Update::new(change.target, self.changes.insert_full(change).0, when)
    }

    pub(super) fn test(&self, variable: usize) -> Option<&Comparison<FluentId>> {
        self.tests.get_index(variable.checked_sub(self.first_test)?)
    }

    pub(super) fn change(&self, update: &Update) -> &Assignment<FluentId> {
        &self.changes[update.table]
    }

    /// Whether it reads a fluent that starts with no value, or might divide by zero.
    pub(super) fn may_be_undefined(&self, change: &Assignment<FluentId>) -> bool {
        let result = change.result();
        result.may_divide_by_zero() || result.fluents().iter().any(|&&it| self.start[it].is_none())
    }

    /// The values after some updates, unless one is undefined. `pass` sees each result on the way.
    pub(super) fn apply<'u>(
        &self,
        updates: impl Iterator<Item = &'u Update>,
        before: &[Value],
        mut pass: impl FnMut(FluentId, &Value),
    ) -> Option<Vec<Value>> {
        let mut after = before.to_vec();
        for change in updates.map(|it| self.change(it)) {
            let so_far = after[change.target].take();
            after[change.target] = Some(change.apply(so_far, &|&it| before[it].clone())?);
            pass(change.target, &after[change.target]);
        }
        Some(after)
    }
}

fn bound(world: &World, fluent: &Atom, binding: &[ObjectId]) -> Atom {
    fluent.map_terms(&|term| match term {
        Term::Variable(variable) => {
            Term::Object(world.objects[binding[variable.slot]].name.clone())
        }
        object => object.clone(),
    })
}
