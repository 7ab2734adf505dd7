//! Lifted formulas under a binding, judged by whatever is known of ground atoms.
//!
//! A quantifier is a join: its variables are bound one at a time, and each literal that its body needs is
//! tried as soon as it can be. Even so a small formula can take for ever, so every look-up is counted.

use std::cell::Cell;

use aem_semantics::numbers::Comparison;
use aem_semantics::{Formula, Parameter, World};

use super::binding::{Binding, arguments, object, substitute, substitute_term};
use crate::mutexes::Mutexes;
use crate::task;
use crate::{Budget, Stop, Task};

pub(super) const WORK_PER_LOOK_UP: usize = 250;
/// That of the part of a ground formula that one may leave behind.
pub(crate) const BYTES_PER_LOOK_UP: usize = 150;
/// Passing over so many objects for their type is worth one look-up.
const OBJECTS_PER_LOOK_UP: usize = 6;

#[derive(Clone, Copy)]
pub(crate) enum Knowledge<'a> {
    State(&'a [u64]),
    /// Of what can ever hold. A formula and its negation may then both be true.
    Possibility(Option<&'a Mutexes<'a>>),
    /// The same, from all the reachable states: whether a formula may hold in one.
    Reachability(&'a dyn Fn(&task::Formula) -> bool),
}

/// Once it is spent its answers mean nothing, so whoever asks must check.
pub(crate) struct Evaluator<'a> {
    task: &'a Task,
    knowledge: Knowledge<'a>,
    look_ups_left: Cell<usize>,
}

/// A formula with no quantifier or connective, and the value that it must have.
type Need<'f> = (&'f Formula, bool);
type Test<'t> = &'t dyn Fn(Need<'_>, &mut Binding) -> bool;

impl<'a> Evaluator<'a> {
    pub(crate) fn new(task: &'a Task, knowledge: Knowledge<'a>, look_ups: usize) -> Self {
        Self { task, knowledge, look_ups_left: Cell::new(look_ups) }
    }

    pub(crate) fn world(&self) -> &'a World {
        &self.task.world
    }

    pub(crate) fn look_ups_left(&self) -> usize {
        self.look_ups_left.get()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.look_ups_left() == 0
    }

    fn spend(&self, look_ups: usize) {
        self.look_ups_left.set(self.look_ups_left().saturating_sub(look_ups));
    }

    pub(crate) fn allows(&self, formula: &task::Formula) -> bool {
        match self.knowledge {
            Knowledge::State(state) => self.task.holds(state, formula),
            Knowledge::Possibility(Some(mutexes)) => mutexes.allows_formula(formula),
            Knowledge::Reachability(may_hold) => may_hold(formula),
            Knowledge::Possibility(None) => task::Condition::new([formula.clone()]).is_some(),
        }
    }

    /// Whether `formula`, all of whose free variables are bound, has the `wanted` value.
    pub(crate) fn is(&self, wanted: bool, formula: &Formula, binding: &mut Binding) -> bool {
        let needs_all = matches!(formula, Formula::And(_) | Formula::Forall(..)) == wanted;
        match formula {
            Formula::Not(inner) => self.is(!wanted, inner, binding),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().any(|part| self.is(wanted, part, binding) != needs_all) != needs_all
            }
            Formula::Exists(bound, body) | Formula::Forall(bound, body) if needs_all => {
                !self.any_failure(wanted, bound, body, binding, &mut |_| true)
            }
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                self.any_example(wanted, bound, body, binding, &mut |_| true)
            }
            _ => {
                let holds = self.ground(formula, binding);
                self.allows(&if wanted { holds } else { holds.negated() })
            }
        }
    }

    /// Offers `accept` each binding under which the `body` has the `wanted` value, until it takes one.
    pub(super) fn any_example(
        &self,
        wanted: bool,
        bound: &[Parameter],
        body: &Formula,
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        let can_be = |(leaf, value): Need<'_>, it: &mut Binding| self.is(value, leaf, it);
        self.join(bound, (body, wanted), &can_be, binding, &mut |it| {
            self.is(wanted, body, it) && accept(it)
        })
    }

    /// Offers `accept` each binding under which the `body` does not have the `wanted` value, until it takes one.
    fn any_failure(
        &self,
        wanted: bool,
        bound: &[Parameter],
        body: &Formula,
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        let must_be = |(leaf, value): Need<'_>, it: &mut Binding| !self.is(!value, leaf, it);
        self.join(bound, (body, !wanted), &must_be, binding, &mut |it| {
            !self.is(wanted, body, it) && accept(it)
        })
    }

    /// The smallest part of a failing formula that shows it to fail, with objects for variables.
    pub(crate) fn culprit(&self, formula: &Formula, binding: &mut Binding) -> Formula {
        let mut found = None;
        match formula {
            Formula::And(parts) => {
                let failing = parts.iter().find(|part| !self.is(true, part, binding));
                found = failing.map(|part| self.culprit(part, binding));
            }
            Formula::Forall(bound, body) => {
                self.any_failure(true, bound, body, binding, &mut |it| {
                    found = Some(self.culprit(body, it));
                    true
                });
            }
            _ => {}
        }
        match found {
            Some(part) if !self.is_spent() => part,
            _ => substitute(self.world(), formula, binding),
        }
    }

    /// A formula over facts, for one whose free variables are all bound.
    pub(super) fn ground(&self, formula: &Formula, binding: &mut Binding) -> task::Formula {
        self.spend(1);
        let world = self.world();
        let is_conjunction = matches!(formula, Formula::And(_) | Formula::Forall(..));
        match formula {
            Formula::Atom(atom) => arguments(world, atom, binding)
                .map_or(task::Formula::FALSE, |it| {
                    self.task.truth_of(&atom.predicate, &it).formula(true)
                }),
            Formula::Equal(left, right) => task::Formula::constant(
                object(world, left, binding) == object(world, right, binding),
            ),
            Formula::Compare(it) => self.compare(&it.map(&mut |fluent| {
                fluent.map_terms(&|term| substitute_term(world, term, binding))
            })),
            Formula::Not(inner) => self.ground(inner, binding).negated(),
            Formula::And(parts) | Formula::Or(parts) => {
                task::Formula::join(is_conjunction, parts.iter().map(|it| self.ground(it, binding)))
            }
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                let can_be = |(leaf, value): Need<'_>, it: &mut Binding| {
                    !self.ground(leaf, it).is_constant(!value)
                };
                let mut cases = Vec::new();
                self.join(bound, (body, !is_conjunction), &can_be, binding, &mut |it| {
                    cases.push(self.ground(body, it));
                    cases[cases.len() - 1].is_constant(!is_conjunction)
                });
                task::Formula::join(is_conjunction, cases)
            }
        }
    }

    fn compare(&self, comparison: &Comparison) -> task::Formula {
        let state = if let Knowledge::State(state) = self.knowledge { Some(state) } else { None };
        let mut work = 0;
        let holds = self.task.number_comparison(comparison, state, &mut work, self.look_ups_left());
        self.spend(work);
        holds
    }

    /// Tries the ways to bind `variables`, until `accept` takes one.
    pub(crate) fn any_binding(
        &self,
        variables: &[Parameter],
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        self.join(variables, (&Formula::TRUE, true), &|_, _| true, binding, accept)
    }

    /// The same, for only those under which all that the `body` needs, to have its value, `passes`.
    fn join(
        &self,
        variables: &[Parameter],
        body: Need<'_>,
        passes: Test<'_>,
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        let mut unbound = Vec::from_iter(variables);
        let mut levels = Vec::<Level<'_>>::new();
        for need in needs(body) {
            let terms = need.0.terms();
            let fresh = unbound.extract_if(.., |it| terms.contains(&&it.term()));
            levels.extend(fresh.map(Level::new));
            if let Some(level) = levels.iter_mut().rfind(|it| terms.contains(&&it.variable.term()))
            {
                level.needs.push(need);
            }
            self.spend(1);
        }
        levels.extend(unbound.into_iter().map(Level::new));
        self.descend(&levels, passes, binding, accept)
    }

    fn descend(
        &self,
        levels: &[Level<'_>],
        passes: Test<'_>,
        binding: &mut Binding,
        accept: &mut dyn FnMut(&mut Binding) -> bool,
    ) -> bool {
        let Some((Level { variable, needs }, deeper)) = levels.split_first() else {
            return accept(binding);
        };
        self.spend(1 + self.world().objects.len() / OBJECTS_PER_LOOK_UP);
        let found = self.world().objects_of(&variable.types).take_while(|_| !self.is_spent()).any(
            |object| {
                self.spend(1);
                binding.insert(variable.variable.slot, object);
                needs.iter().all(|&need| passes(need, binding))
                    && self.descend(deeper, passes, binding, accept)
            },
        );
        binding.remove(&variable.variable.slot);
        found
    }
}

/// A variable of a join, and what can be tried once it is bound.
struct Level<'f> {
    variable: &'f Parameter,
    needs: Vec<Need<'f>>,
}

impl<'f> Level<'f> {
    fn new(variable: &'f Parameter) -> Self {
        Self { variable, needs: Vec::new() }
    }
}

/// What must be so for a formula to have a value.
fn needs((formula, value): Need<'_>) -> Vec<Need<'_>> {
    match (formula, value) {
        (Formula::Atom(_) | Formula::Equal(..) | Formula::Compare(_), _) => vec![(formula, value)],
        (Formula::Not(inner), _) => needs((inner, !value)),
        (Formula::And(parts), true) | (Formula::Or(parts), false) => {
            parts.iter().flat_map(|part| needs((part, value))).collect()
        }
        _ => Vec::new(),
    }
}

impl Task {
    /// A formula over facts, for one whose free variables are all bound.
    pub(crate) fn ground_formula(
        &self,
        formula: &Formula,
        binding: &mut Binding,
        budget: &mut Budget,
    ) -> Result<task::Formula, Stop> {
        let allowed =
            (budget.left() as usize / WORK_PER_LOOK_UP).min(budget.memory() / BYTES_PER_LOOK_UP);
        let evaluator = Evaluator::new(self, Knowledge::Possibility(None), allowed);
        let ground = evaluator.ground(formula, binding);
        budget.spend(WORK_PER_LOOK_UP * (allowed - evaluator.look_ups_left()))?;
        if evaluator.is_spent() { Err(Stop::Memory) } else { Ok(ground) }
    }
}
