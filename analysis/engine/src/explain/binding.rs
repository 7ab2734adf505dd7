//! Objects for the variables of a lifted formula.

use std::collections::BTreeMap;

use aem_semantics::{Atom, Formula, ObjectId, Term, World};

/// Objects by the slots of their variables.
pub(crate) type Binding = BTreeMap<usize, ObjectId>;

pub(crate) fn object(world: &World, term: &Term, binding: &Binding) -> Option<ObjectId> {
    match term {
        Term::Object(name) => world.find_object(name),
        Term::Variable(variable) => binding.get(&variable.slot).copied(),
    }
}

pub(crate) fn arguments(world: &World, atom: &Atom, binding: &Binding) -> Option<Vec<ObjectId>> {
    atom.arguments.iter().map(|term| object(world, term, binding)).collect()
}

/// The formula with its bound variables replaced by their objects.
pub(crate) fn substitute(world: &World, formula: &Formula, binding: &Binding) -> Formula {
    formula.map_terms(&|term| substitute_term(world, term, binding))
}

pub(crate) fn substitute_term(world: &World, term: &Term, binding: &Binding) -> Term {
    match object(world, term, binding) {
        Some(object) => Term::Object(world.objects[object].name.clone()),
        None => term.clone(),
    }
}
