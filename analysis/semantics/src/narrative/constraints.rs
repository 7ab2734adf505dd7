//! PDDL3's trajectory constraints. Each becomes a few facts that remember what it needs of the story
//! so far, triggers that keep them, and a condition on every win.

use std::sync::Arc;

use itertools::Itertools;

use crate::{Action, Atom, Effect, Formula, Parameter, Predicate, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    AtEnd,
    Always,
    Sometime,
    AtMostOnce,
    /// Whenever the first holds, the second has held in an earlier state.
    SometimeBefore,
    /// Whenever the first holds, the second holds then or later.
    SometimeAfter,
}

impl Timing {
    pub(crate) const ALL: [Self; 6] = [
        Self::AtEnd,
        Self::Always,
        Self::Sometime,
        Self::AtMostOnce,
        Self::SometimeBefore,
        Self::SometimeAfter,
    ];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::AtEnd => "at end",
            Self::Always => "always",
            Self::Sometime => "sometime",
            Self::AtMostOnce => "at-most-once",
            Self::SometimeBefore => "sometime-before",
            Self::SometimeAfter => "sometime-after",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// Of the `forall`s around it.
    pub variables: Vec<Parameter>,
    pub timing: Timing,
    pub conditions: Vec<Formula>,
}

impl Constraint {
    fn memory(&self, status: &'static str, text: &str) -> Atom {
        let variables = self.variables.iter().map(|it| it.variable.name.clone()).collect();
        Atom {
            predicate: Predicate::monitor(status, text.to_owned(), variables),
            arguments: self.variables.iter().map(Parameter::term).collect(),
        }
    }

    pub(crate) fn impose(&self, world: &mut World) {
        let (first, second) = (&self.conditions[0], &self.conditions[self.conditions.len() - 1]);
        let text = format!("({} {})", self.timing.keyword(), self.conditions.iter().join(" "));
        let broken = self.memory("broken", &text);
        let owed = self.memory("pending", &text);
        // Each constraint has its own, since the order in which they change matters.
        let seen = self.memory("begun", &text);
        let over = self.memory("over", &text);
        let holds = |atom: &Atom| Formula::Atom(atom.clone());
        let (rules, at_the_end) = match self.timing {
            Timing::AtEnd => (vec![], first.clone()),
            Timing::Always => {
                (vec![(vec![first.negated()], &broken, true)], holds(&broken).negated())
            }
            Timing::Sometime => {
                let met = self.memory("met", &text);
                world.triggers.push(self.trigger(vec![first.clone()], &met, true));
                (vec![], holds(&met))
            }
            Timing::AtMostOnce => (
                vec![
                    (vec![first.clone(), holds(&over)], &broken, true),
                    (vec![first.clone()], &seen, true),
                    (vec![first.negated(), holds(&seen)], &over, true),
                ],
                holds(&broken).negated(),
            ),
            Timing::SometimeBefore => (
                vec![
                    (vec![first.clone(), holds(&seen).negated()], &broken, true),
                    (vec![second.clone()], &seen, true),
                ],
                holds(&broken).negated(),
            ),
            Timing::SometimeAfter => (
                vec![
                    (vec![first.clone(), second.negated()], &owed, true),
                    (vec![second.clone()], &owed, false),
                ],
                holds(&owed).negated(),
            ),
        };
        world.triggers.extend(
            rules.into_iter().map(|(context, atom, holds)| self.trigger(context, atom, holds)),
        );

        let kept = if self.variables.is_empty() {
            at_the_end
        } else {
            Formula::Forall(self.variables.clone(), at_the_end.into())
        };
        for ending in world.endings.iter_mut().filter(|ending| ending.reward.wins()) {
            ending.condition = Formula::And(vec![ending.condition.clone(), kept.clone()]);
        }
        if let Some(goal) = &mut world.goal {
            goal.push(kept.clone());
        }
    }

    fn trigger(&self, precondition: Vec<Formula>, atom: &Atom, holds: bool) -> Arc<Action> {
        let atom = vec![atom.clone()];
        let none = Vec::new();
        let (adds, deletes) = if holds { (atom, none) } else { (none, atom) };
        let effects = vec![Effect { adds, deletes, ..Effect::default() }];
        Arc::new(Action {
            name: self.timing.keyword().into(),
            parameters: self.variables.clone(),
            precondition,
            effects,
            agents: None,
        })
    }
}
