//! Small changes to a world, and the edits that make them in its files.
//!
//! An [`Amendment`] has no spans, so it outlasts any edit that leaves the world as it is.

mod conjunction;
mod spelling;
mod write;

use std::iter::repeat_n;

use itertools::Itertools;

pub use self::write::Manuscript;
use crate::numbers::Number;
use crate::{Action, Atom, Effect, Formula, SchemaId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Amendment {
    /// One more part for an action's precondition.
    Guard(SchemaId, Formula),
    /// Takes out a part of an action's precondition, by its position.
    Waive(SchemaId, usize),
    /// One more effect, which has no variables of its own.
    Effect(SchemaId, Effect),
    /// A new action with plain effects, written after that one and laid out like it.
    Action(SchemaId, Action),
    AddFact(Atom),
    RemoveFact(Atom),
    /// Where a fluent starts.
    SetValue(Atom, Number),
}

impl Amendment {
    /// The action that it changes, or is written after.
    pub fn action_mut(&mut self) -> Option<&mut SchemaId> {
        match self {
            Self::Guard(schema, _)
            | Self::Waive(schema, _)
            | Self::Effect(schema, _)
            | Self::Action(schema, _) => Some(schema),
            Self::AddFact(_) | Self::RemoveFact(_) | Self::SetValue(..) => None,
        }
    }

    /// How much there is to read: the pairs of brackets that it writes or takes out.
    pub fn size(&self) -> usize {
        let text = match self {
            Self::Guard(_, condition) => condition.to_string(),
            Self::Effect(_, effect) => effect_parts(effect).concat(),
            Self::Action(_, action) => {
                let conditions = action.precondition.iter().map(Formula::to_string);
                let effects = action.effects.iter().flat_map(effect_parts);
                // The action itself, its parameters, and its two conjunctions.
                repeat_n("(".to_owned(), 4).chain(conditions).chain(effects).collect()
            }
            Self::Waive(..) | Self::AddFact(_) | Self::RemoveFact(_) | Self::SetValue(..) => {
                return 1;
            }
        };
        text.matches('(').count()
    }
}

/// An effect with no variables of its own, as the parts of a conjunction.
pub fn effect_parts(effect: &Effect) -> Vec<String> {
    let literals = effect.literals().map(|literal| literal.formula().to_string());
    let changes = literals.chain(effect.assignments.iter().map(ToString::to_string)).collect_vec();
    if effect.condition.is_empty() {
        return changes;
    }
    let condition = effect.condition.iter().map(ToString::to_string).collect_vec();
    vec![format!("(when {} {})", all_of(&condition), all_of(&changes))]
}

fn all_of(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("(and {})", parts.join(" ")),
    }
}
