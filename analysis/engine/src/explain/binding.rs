//! Lifted formulas under a partial binding, judged by whatever is known of ground atoms.

use std::collections::BTreeMap;

use aem_semantics::numbers::Comparison;
use aem_semantics::{Atom, Formula, Parameter, Term, World};
use itertools::Itertools;

use crate::Task;
use crate::task::{self, Truth};

/// Objects by the slots of their variables.
pub(crate) type Binding = BTreeMap<usize, u32>;

/// Says whether a ground atom is, or can be, true (or false, as the last argument asks).
pub(crate) type Judge<'a> = &'a dyn Fn(Truth, bool) -> bool;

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

fn substitute_term(world: &World, term: &Term, binding: &Binding) -> Term {
    match object(world, term, binding) {
        Some(object) => Term::Object(world.objects[object as usize].name.clone()),
        None => term.clone(),
    }
}

pub(crate) struct Evaluator<'a> {
    pub(crate) task: &'a Task,
    pub(crate) judge: Judge<'a>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn world(&self) -> &'a World {
        &self.task.world
    }

    fn compares(&self, wanted: bool, comparison: &Comparison) -> bool {
        let holds = self.task.number_comparison(comparison);
        let formula = if wanted { holds } else { holds.negated() };
        formula.evaluate(&|literal| {
            self.task.facts_of(literal).any(|fact| (self.judge)(Truth::Fact(fact), true))
        })
    }

    /// Whether `formula`, all of whose free variables are bound, has the `wanted` value.
    pub(crate) fn is(&self, wanted: bool, formula: &Formula, binding: &mut Binding) -> bool {
        match formula {
            Formula::Atom(atom) => {
                arguments(self.world(), atom, binding).is_some_and(|arguments| {
                    (self.judge)(self.task.truth_of(&atom.predicate, &arguments), wanted)
                })
            }
            Formula::Compare(_) => {
                matches!(substitute(self.world(), formula, binding), Formula::Compare(it) if self.compares(wanted, &it))
            }
            Formula::Equal(left, right) => {
                (object(self.world(), left, binding) == object(self.world(), right, binding))
                    == wanted
            }
            Formula::Not(inner) => self.is(!wanted, inner, binding),
            Formula::And(parts) | Formula::Or(parts) => {
                let mut values = parts.iter().map(|part| self.is(wanted, part, binding));
                let needs_all = matches!(formula, Formula::And(_)) == wanted;
                if needs_all { values.all(|it| it) } else { values.any(|it| it) }
            }
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                let needs_all = matches!(formula, Formula::Forall(..)) == wanted;
                let mut decides =
                    |binding: &mut Binding| self.is(wanted, body, binding) != needs_all;
                self.any_binding(bound, binding, &mut decides) != needs_all
            }
        }
    }

    /// Tries the ways to bind `variables`, until `accept` takes one.
    pub(crate) fn any_binding(
        &self,
        variables: &[Parameter],
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        let Some((first, rest)) = variables.split_first() else { return accept(binding) };
        let found = candidates(self.world(), first).any(|object| {
            binding.insert(first.variable.slot, object);
            self.any_binding(rest, binding, accept)
        });
        binding.remove(&first.variable.slot);
        found
    }

    /// The smallest part of a failing formula that shows it to fail, with objects for variables.
    pub(crate) fn culprit(&self, formula: &Formula, binding: &mut Binding) -> Formula {
        let mut found = None;
        let mut inspect = |part: &Formula, binding: &mut Binding| {
            found = (!self.is(true, part, binding)).then(|| self.culprit(part, binding));
            found.is_some()
        };
        match formula {
            Formula::And(parts) => _ = parts.iter().any(|part| inspect(part, binding)),
            Formula::Forall(bound, body) => {
                _ = self.any_binding(bound, binding, &mut |it| inspect(body, it))
            }
            _ => {}
        }
        found.unwrap_or_else(|| substitute(self.world(), formula, binding))
    }
}

impl Task {
    /// A formula over facts, for one whose free variables are all bound.
    pub(crate) fn ground_formula(&self, formula: &Formula, binding: &mut Binding) -> task::Formula {
        let world = &self.world;
        let is_conjunction = matches!(formula, Formula::And(_) | Formula::Forall(..));
        match formula {
            Formula::Atom(atom) => arguments(world, atom, binding)
                .map_or(task::Formula::FALSE, |it| {
                    self.truth_of(&atom.predicate, &it).formula(true)
                }),
            Formula::Equal(left, right) => task::Formula::constant(
                object(world, left, binding) == object(world, right, binding),
            ),
            Formula::Compare(comparison) => {
                let ground = |term: &Term| substitute_term(world, term, binding);
                self.number_comparison(&comparison.map(&mut |fluent| fluent.map_terms(&ground)))
            }
            Formula::Not(inner) => self.ground_formula(inner, binding).negated(),
            Formula::And(parts) | Formula::Or(parts) => task::Formula::join(
                is_conjunction,
                parts.iter().map(|it| self.ground_formula(it, binding)),
            ),
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                let cases = bound
                    .iter()
                    .map(|it| candidates(world, it).collect_vec())
                    .multi_cartesian_product();
                task::Formula::join(
                    is_conjunction,
                    cases.map(|objects| {
                        binding.extend(bound.iter().map(|it| it.variable.slot).zip(objects));
                        self.ground_formula(body, binding)
                    }),
                )
            }
        }
    }
}
