//! Why a character takes a step, or will not.

use aem_semantics::narrative::motives::{self, want, wants};
use aem_semantics::{Atom, Formula, Name};

use crate::explain::binding::{self, Binding};
use crate::explain::evaluator::Evaluator;
use crate::{ActionId, Move, Task};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Motive {
    pub character: Name,
    /// What the step does for it, what that is for, and so on to what it intends.
    pub chain: Vec<String>,
}

impl Task {
    /// The first step of a possible story that a character has no motive for, and that character.
    pub(super) fn first_refusal(&self, story: &[Move]) -> Option<(usize, Name)> {
        let mut state = self.initial_state();
        for (index, step) in story.iter().enumerate() {
            let arguments = self.number_arguments(step);
            let Some(action) = self.applicable_instance(&state, step.schema, &arguments) else {
                return Some((
                    index,
                    self.why_not(&state, step.schema, &arguments).unwilling()?.clone(),
                ));
            };
            state = self.apply(&state, action);
        }
        None
    }

    /// For each agent of an applicable action, other than a player.
    pub fn motives(&self, state: &[u64], action: ActionId) -> Vec<Motive> {
        let schema = self.actions()[action].schema;
        let arguments = &self.actions()[action].arguments;
        let mut binding: Binding = arguments.iter().copied().enumerate().collect();
        let parts = self.world.actions[schema].precondition.iter().enumerate();
        self.evaluating(state, |evaluator| {
            let motive = |(part, formula)| {
                let character = self.agent_of(schema, part, &binding)?;
                let first = support(evaluator, formula, &mut binding)
                    .and_then(|it| shallowest(evaluator, &it));
                let chain =
                    std::iter::successors(Some(first?), |wanted| purpose(evaluator, wanted));
                Some(Motive {
                    character,
                    chain: chain
                        .filter_map(|it| Some(motives::describe(&want(&it)?.1.literal)))
                        .collect(),
                })
            };
            parts.filter_map(motive).collect()
        })
        .unwrap_or_default()
    }
}

/// A want by which the formula holds.
fn support(evaluator: &Evaluator<'_>, formula: &Formula, binding: &mut Binding) -> Option<Atom> {
    match formula {
        Formula::Exists(bound, body) => {
            let mut found = None;
            evaluator.any_binding(bound, binding, &mut |binding| {
                found = support(evaluator, body, binding);
                found.is_some()
            });
            found
        }
        Formula::Or(parts) => parts.iter().find_map(|part| support(evaluator, part, binding)),
        _ if !evaluator.is(true, formula, binding) => None,
        Formula::And(parts) => parts.iter().find_map(|part| support(evaluator, part, binding)),
        _ => binding::substitute(evaluator.world(), formula, binding)
            .as_literal()
            .map(|it| it.0.clone())
            .filter(|it| want(it).is_some()),
    }
}

fn shallowest(evaluator: &Evaluator<'_>, wanted: &Atom) -> Option<Atom> {
    let (level, attitude) = want(wanted)?;
    let mut levels = (0..=level).map(|level| wants(level, &attitude.holder, &attitude.literal));
    levels.find(|it| evaluator.is(true, &Formula::Atom(it.clone()), &mut Binding::new()))
}

/// The want that this one serves, unless it is an intention.
fn purpose(evaluator: &Evaluator<'_>, wanted: &Atom) -> Option<Atom> {
    let world = evaluator.world();
    let objects = binding::arguments(world, wanted, &Binding::new())?;
    let served =
        world.axioms.iter().filter(|axiom| axiom.predicate == wanted.predicate).find_map(|axiom| {
            let pairs = axiom.parameters.iter().zip(objects.iter().copied());
            let fits = pairs
                .clone()
                .all(|(parameter, object)| world.objects[object].is_of(&parameter.types));
            if !fits {
                return None;
            }
            support(
                evaluator,
                &axiom.body,
                &mut pairs.map(|(it, object)| (it.variable.slot, object)).collect(),
            )
        });
    shallowest(evaluator, &served?)
}
