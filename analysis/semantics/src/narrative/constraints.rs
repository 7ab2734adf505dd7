//! PDDL3's trajectory constraints. Each becomes a few facts that remember what it needs of the story
//! so far, triggers that keep them, and a condition on every win.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::predicate::Meaning;
use crate::{Action, Atom, Effect, Formula, Parameter, Predicate, Term, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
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

/// What a constraint remembers of the story so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Memory {
    Broken,
    /// Its first condition has held, and the second is still to come.
    Pending,
    Met,
    /// Its last condition has held.
    Begun,
    /// And has since stopped holding.
    Over,
}

impl Memory {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Pending => "pending",
            Self::Met => "met",
            Self::Begun => "begun",
            Self::Over => "over",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Constraint {
    /// Of the `forall`s around it.
    pub variables: Vec<Parameter>,
    pub timing: Timing,
    pub conditions: Vec<Formula>,
}

/// Without the `forall`s around it.
impl Display for Constraint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({} {})", self.timing.keyword(), self.conditions.iter().join(" "))
    }
}

impl Atom {
    /// If a constraint keeps this atom: what it remembers, and that constraint for the atom's objects.
    pub fn as_memory(&self) -> Option<(Memory, Constraint)> {
        let Some(Meaning::Monitor { memory, constraint }) = self.predicate.meaning() else {
            return None;
        };
        let bind = |term: &Term| match constraint.variables.iter().position(|it| it.term() == *term)
        {
            Some(place) => self.arguments[place].clone(),
            None => term.clone(),
        };
        let conditions = constraint.conditions.iter().map(|it| it.map_terms(&bind)).collect();
        Some((*memory, Constraint { variables: Vec::new(), timing: constraint.timing, conditions }))
    }
}

impl Formula {
    /// For showing: what a constraint remembers is put as a constraint.
    #[must_use]
    pub fn as_written(&self) -> Self {
        let Some((atom, holds)) = self.as_literal() else {
            return self.map_children(Self::as_written);
        };
        let Some((memory, constraint)) = atom.as_memory() else { return self.clone() };
        let statement = |constraint: &Constraint| {
            let predicate =
                Predicate::statement(constraint.timing.keyword(), constraint.to_string());
            Self::Atom(Atom { predicate, arguments: Vec::new() })
        };
        let last = &constraint.conditions[constraint.conditions.len() - 1];
        let has_held = statement(&Constraint {
            variables: Vec::new(),
            timing: Timing::Sometime,
            conditions: vec![last.clone()],
        });
        let remembered = match memory {
            Memory::Broken | Memory::Pending => statement(&constraint).negated(),
            Memory::Met => statement(&constraint),
            Memory::Begun => has_held,
            Memory::Over => Self::And(vec![has_held, last.negated()]),
        };
        if holds { remembered } else { remembered.negated() }
    }
}

impl Constraint {
    fn memory(&self, memory: Memory) -> Atom {
        Atom {
            predicate: Predicate::monitor(memory, self.clone()),
            arguments: self.variables.iter().map(Parameter::term).collect(),
        }
    }

    pub(crate) fn impose(&self, world: &mut World) {
        let (first, second) = (&self.conditions[0], &self.conditions[self.conditions.len() - 1]);
        let broken = self.memory(Memory::Broken);
        let owed = self.memory(Memory::Pending);
        // Each constraint has its own, since the order in which they change matters.
        let seen = self.memory(Memory::Begun);
        let over = self.memory(Memory::Over);
        let holds = |atom: &Atom| Formula::Atom(atom.clone());
        let (rules, at_the_end) = match self.timing {
            Timing::AtEnd => (vec![], first.clone()),
            Timing::Always => {
                (vec![(vec![first.negated()], &broken, true)], holds(&broken).negated())
            }
            Timing::Sometime => {
                let met = self.memory(Memory::Met);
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
