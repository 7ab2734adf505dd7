//! Takes out what PDDL has no word for.

use std::sync::Arc;

use itertools::chain;

use crate::{Action, Atom, Axiom, Formula, Predicate, World};

/// A trigger becomes an action that must be taken before any later one, and before anything else. A
/// winning ending becomes a way to meet the goal, and a losing one stops every action.
pub(super) fn without_triggers_or_endings(world: &World) -> World {
    let mut plain = World { triggers: Vec::new(), endings: Vec::new(), ..world.clone() };
    let mut settled = Vec::new();
    let mut define = |subject: &str, text: String, body: Formula| {
        let predicate = Predicate::statement(subject, text);
        plain.axioms.push(Arc::new(Axiom {
            predicate: predicate.clone(),
            parameters: Vec::new(),
            body,
        }));
        Formula::Atom(Atom { predicate, arguments: Vec::new() })
    };
    let mut steps = Vec::new();
    for (number, trigger) in (1..).zip(&world.triggers) {
        let changes = trigger.effects.iter().flat_map(|effect| {
            effect.literals().map(|it| {
                Formula::exists(
                    effect.variables.clone(),
                    chain!(effect.condition.clone(), [it.formula().negated()]).collect(),
                )
            })
        });
        let is_due: Vec<Formula> =
            chain!(trigger.precondition.clone(), [Formula::Or(changes.collect())]).collect();
        let precondition = [&is_due[..], &settled].concat();
        steps.push(Arc::new(Action {
            name: format!("settle-{number}").into(),
            precondition,
            ..Action::clone(trigger)
        }));
        settled.push(
            define(
                "unsettled",
                format!("(unsettled {number})"),
                Formula::exists(trigger.parameters.clone(), is_due),
            )
            .negated(),
        );
    }
    let endings = |wins: bool| {
        world
            .endings
            .iter()
            .filter(move |it| it.reward.wins() == wins)
            .map(|it| it.condition.clone())
    };
    let goes_on = endings(false).next().map(|_| {
        define("story", "(story lost)".to_owned(), Formula::Or(endings(false).collect())).negated()
    });
    let wins = Formula::Or(chain!(world.goal.clone().map(Formula::And), endings(true)).collect());

    for action in &mut plain.actions {
        Arc::make_mut(action).precondition.extend(chain!(&settled, &goes_on).cloned());
    }
    plain.actions.extend(steps);
    World { goal: Some(chain!([wins], settled).collect()), ..plain }
}
