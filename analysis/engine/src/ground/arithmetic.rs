//! The ground comparisons and assignments.
//!
//! Until `numbers` spells them out, each has a Boolean variable of its own, after those of the atoms: a
//! condition reads it, or an effect sets it.

use aem_semantics::numbers::{Assignment, Comparison};
use aem_semantics::{Atom, Term, World};
use indexmap::IndexSet;

use crate::task::Fact;

pub(super) type FluentId = usize;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Calculation {
    Test(Comparison<FluentId>),
    Change(Assignment<FluentId>),
}

#[derive(Default)]
pub(super) struct Arithmetic {
    /// The number of atoms.
    first: usize,
    pub(super) fluents: IndexSet<Atom>,
    pub(super) calculations: IndexSet<Calculation>,
}

impl Arithmetic {
    pub(super) fn after(atoms: usize) -> Self {
        Self { first: atoms, ..Self::default() }
    }

    pub(super) fn fluent(&mut self, world: &World, fluent: &Atom, binding: &[u32]) -> FluentId {
        let ground = fluent.map_terms(&|term| match term {
            Term::Variable(variable) => {
                Term::Object(world.objects[binding[variable.slot] as usize].name.clone())
            }
            object => object.clone(),
        });
        self.fluents.insert_full(ground).0
    }

    pub(super) fn variable(&mut self, calculation: Calculation) -> usize {
        self.first + self.calculations.insert_full(calculation).0
    }

    fn get(&self, fact: Fact) -> Option<&Calculation> {
        self.calculations.get_index(fact.variable().checked_sub(self.first)?)
    }

    pub(super) fn test(&self, fact: Fact) -> Option<&Comparison<FluentId>> {
        if let Calculation::Test(comparison) = self.get(fact)? { Some(comparison) } else { None }
    }

    pub(super) fn change(&self, fact: Fact) -> Option<&Assignment<FluentId>> {
        if let Calculation::Change(assignment) = self.get(fact)? { Some(assignment) } else { None }
    }
}
