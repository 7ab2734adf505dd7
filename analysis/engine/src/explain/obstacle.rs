//! Finds the part of a precondition that stops an action.
//!
//! The parts are tried in order, those that no action can bring about first, binding variables as they come. The part to
//! blame is the furthest that any binding gets to: all before it can hold together, and it cannot.
//!
//! Where two parts fail only together, either could be blamed: the player is at no door to the vault, or the
//! vault has no door to where the player is. The one to blame is that which something was meant to bring about.

use aem_semantics::{Atom, Formula, Parameter, Term};
use itertools::Itertools;

use super::binding::{self, Binding};
use super::evaluator::Evaluator;
use super::{Explainer, Way};
use crate::report::Root;
use crate::task;

const MAX_EXAMPLES: usize = 64;

pub(super) enum Obstacle {
    Part { part: usize, examples: Vec<Formula>, is_given: bool },
    Root(Vec<usize>, Root),
}

impl Obstacle {
    /// Whether the action was never meant for these objects.
    pub(super) fn is_structural(&self) -> bool {
        matches!(self, Self::Part { is_given: true, .. } | Self::Root(_, Root::EmptyType(_)))
    }

    fn example_count(&self) -> usize {
        if let Self::Part { examples, .. } = self { examples.len() } else { 0 }
    }
}

struct Attempt<'a> {
    explainer: &'a Explainer<'a>,
    evaluator: &'a Evaluator<'a>,
    way: &'a Way<'a>,
    /// The parts in order, each with the variables that it is the first to use.
    order: &'a [(usize, Vec<Parameter>)],
    depth: usize,
    examples: Vec<Formula>,
    exclusion: Option<(Vec<usize>, Root)>,
}

impl Explainer<'_> {
    pub(super) fn obstacle(&self, way: &Way<'_>) -> Obstacle {
        let world = &*self.task.world;
        if self.is_spent() {
            return Obstacle::Root(Vec::new(), Root::NeverTogether);
        }
        if let Some(empty) =
            way.variables.iter().find(|it| world.objects_of(&it.types).next().is_none())
        {
            return Obstacle::Root(Vec::new(), Root::EmptyType(empty.types.clone()));
        }
        let (given, others) = self.given_and_other_parts(way);
        // A part that fails by itself says more than one that fails only after some others.
        let alone = others.iter().map(|&part| self.try_parts(way, &[&given[..], &[part]].concat()));
        let mut failing = alone.filter(|obstacle| matches!(obstacle, Obstacle::Part { .. }));
        if let Some(obstacle) = failing.next() {
            return self.with_intended_examples(way, &obstacle).unwrap_or(obstacle);
        }
        let in_order = self.try_parts(way, &[&given[..], &others].concat());
        if !matches!(in_order, Obstacle::Part { .. }) {
            return in_order;
        }
        let mut candidates = Vec::from_iter(self.with_intended_examples(way, &in_order));
        for &last in others.iter().rev().skip(1) {
            let earlier = given.iter().chain(&others).copied().filter(|&it| it != last);
            let obstacle = self.try_parts(way, &earlier.chain([last]).collect_vec());
            candidates.extend(self.with_intended_examples(way, &obstacle));
        }
        candidates.into_iter().min_by_key(Obstacle::example_count).unwrap_or(in_order)
    }

    /// Whether a part only says which objects an action is for.
    fn selects_objects(&self, part: &Formula) -> bool {
        self.is_given(part) && !part.terms().is_empty()
    }

    /// Those that select objects, and the rest. In each the atoms come first.
    fn given_and_other_parts(&self, way: &Way<'_>) -> (Vec<usize>, Vec<usize>) {
        let is_positive = |part: &usize| matches!(way.parts[*part], Formula::Atom(_));
        let parts = (0..way.parts.len()).sorted_by_key(|part| !is_positive(part));
        parts.partition(|&it| self.selects_objects(way.parts[it]))
    }

    /// With only the examples that some action was meant for, if there are any.
    fn with_intended_examples(&self, blocked: &Way<'_>, obstacle: &Obstacle) -> Option<Obstacle> {
        let Obstacle::Part { part, examples, is_given: false } = obstacle else { return None };
        let is_meant_for_it = |way: &Way<'_>| {
            !blocked.adds.as_ref().is_some_and(|wanted| self.presupposes(way, wanted))
                && !self.try_parts(way, &self.given_and_other_parts(way).0).is_structural()
        };
        let is_intended = |example: &&Formula| {
            let literal = example.as_literal();
            literal.is_none_or(|(atom, holds)| self.ways(atom, holds).iter().any(is_meant_for_it))
        };
        let examples = examples.iter().filter(is_intended).cloned().collect_vec();
        (!examples.is_empty()).then_some(Obstacle::Part { part: *part, examples, is_given: false })
    }

    /// As a door that opens only from inside a room presupposes being there.
    fn presupposes(&self, way: &Way<'_>, wanted: &Atom) -> bool {
        way.parts.iter().any(|part| {
            let Formula::Atom(needed) = binding::substitute(&self.task.world, part, &way.binding)
            else {
                return false;
            };
            let mut pairs = needed.arguments.iter().zip(&wanted.arguments);
            needed.predicate == wanted.predicate
                && needed.arguments.last() == wanted.arguments.last()
                && pairs.all(|(own, other)| own == other || matches!(own, Term::Variable(_)))
        })
    }

    fn try_parts(&self, way: &Way<'_>, parts: &[usize]) -> Obstacle {
        let is_given = |part: usize| self.selects_objects(way.parts[part]);
        let mut unbound = way.unbound();
        let mut order = Vec::new();
        for &part in parts {
            let terms = way.parts[part].terms();
            let is_used = |it: &mut Parameter| terms.contains(&&it.term());
            order.push((part, unbound.extract_if(.., is_used).collect()));
        }

        self.with_evaluator(|evaluator| {
            let mut attempt = Attempt {
                explainer: self,
                evaluator,
                way,
                order: &order,
                depth: 0,
                examples: Vec::new(),
                exclusion: None,
            };
            let passes = attempt.descend(0, &mut way.binding.clone());
            match (attempt.exclusion, order.get(attempt.depth)) {
                _ if passes || evaluator.is_spent() => {
                    Obstacle::Root(Vec::new(), Root::NeverTogether)
                }
                (Some((parts, root)), _) => Obstacle::Root(parts, root),
                (None, Some(&(part, _))) => {
                    Obstacle::Part { part, examples: attempt.examples, is_given: is_given(part) }
                }
                (None, None) => Obstacle::Root(Vec::new(), Root::NeverTogether),
            }
        })
    }
}

impl Attempt<'_> {
    /// True where a binding passes every test.
    fn descend(&mut self, depth: usize, binding: &mut Binding) -> bool {
        if depth > self.depth {
            self.depth = depth;
            self.examples.clear();
        }
        let Some((part, variables)) = self.order.get(depth) else {
            let exclusion = self.exclusion_among(binding);
            let passes = exclusion.is_none();
            self.exclusion = self.exclusion.take().or(exclusion);
            return passes;
        };
        let evaluator = self.evaluator;
        let formula = self.way.parts[*part];
        let is_fixed = formula.as_literal().is_some() && self.explainer.is_given(formula);
        // "No `(door ?from vault)`" says more than any one room that has no door.
        let pattern = is_fixed.then(|| binding::substitute(evaluator.world(), formula, binding));
        evaluator.any_binding(variables, binding, &mut |binding| {
            if evaluator.is(true, formula, binding) {
                return self.descend(depth + 1, binding);
            }
            if depth == self.depth && self.examples.len() < MAX_EXAMPLES {
                let example =
                    pattern.clone().unwrap_or_else(|| evaluator.culprit(formula, binding));
                if !self.examples.contains(&example) {
                    self.examples.push(example);
                }
            }
            false
        })
    }

    fn exclusion_among(&self, binding: &Binding) -> Option<(Vec<usize>, Root)> {
        let world = self.evaluator.world();
        let literals = self.order.iter().filter_map(|&(part, _)| {
            let formula = self.way.parts[part];
            if formula.as_literal().is_none() && !is_comparison(formula) {
                return None;
            }
            Some((part, self.evaluator.ground(formula, &mut binding.clone())))
        });
        let literals: Vec<_> = literals.filter(|(_, literal)| !literal.is_constant(true)).collect();
        let ((left, _), (right, _)) =
            literals.iter().tuple_combinations().find(|((_, left), (_, right))| {
                !self.explainer.allows(&task::Formula::all([left.clone(), right.clone()]))
            })?;
        let named = |part: usize| binding::substitute(world, self.way.parts[part], binding);
        Some((vec![*left, *right], Root::Exclusive(named(*left), named(*right))))
    }
}

fn is_comparison(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => is_comparison(inner),
        _ => matches!(formula, Formula::Compare(_)),
    }
}
