//! Objects for the variables of a lifted formula.

use std::collections::BTreeMap;

use aem_semantics::{Atom, Formula, Parameter, Term, World};

/// Objects by the slots of their variables.
pub(crate) type Binding = BTreeMap<usize, u32>;

pub(crate) fn object(world: &World, term: &Term, binding: &Binding) -> Option<u32> {
    match term {
        Term::Object(name) => world.object_index(name).map(|index| index as u32),
        Term::Variable(variable) => binding.get(&variable.slot).copied(),
    }
}

pub(crate) fn arguments(world: &World, atom: &Atom, binding: &Binding) -> Option<Vec<u32>> {
    atom.arguments.iter().map(|term| object(world, term, binding)).collect()
}

pub(crate) fn candidates<'w>(
    world: &'w World,
    variable: &'w Parameter,
) -> impl Iterator<Item = u32> {
    (0..).zip(&world.objects).filter(|(_, it)| it.is_of(&variable.types)).map(|(index, _)| index)
}

/// The formula with its bound variables replaced by their objects.
pub(crate) fn substitute(world: &World, formula: &Formula, binding: &Binding) -> Formula {
    formula.map_terms(&|term| substitute_term(world, term, binding))
}

pub(crate) fn substitute_term(world: &World, term: &Term, binding: &Binding) -> Term {
    match object(world, term, binding) {
        Some(object) => Term::Object(world.objects[object as usize].name.clone()),
        None => term.clone(),
    }
}
