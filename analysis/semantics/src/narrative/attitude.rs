//! Facts about facts, flattened into plain atoms.
//!
//! `(intends hero (not (alive ?m)))` is an atom of `hero` and `?m`. Its predicate stands for the rest: the
//! verb, and the shape of the literal.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::predicate::Meaning;
use crate::{Atom, Formula, Parameter, Predicate, Term, Types, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Verb {
    Intends,
    Delegated,
    /// The holder is the object that stands for the literal.
    Denotes,
    /// As a means to an intention, so many subgoals away from it.
    Wants(usize),
}

impl Display for Verb {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Intends => f.write_str("intends"),
            Self::Delegated => f.write_str("delegated"),
            Self::Denotes => f.write_str("denotes"),
            Self::Wants(level) => write!(f, "wants-{level}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Atom,
    pub positive: bool,
}

/// A literal without its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Shape {
    pub predicate: Predicate,
    pub arity: usize,
    pub positive: bool,
}

impl Literal {
    pub fn shape(&self) -> Shape {
        Shape {
            predicate: self.atom.predicate.clone(),
            arity: self.atom.arguments.len(),
            positive: self.positive,
        }
    }

    pub fn formula(&self) -> Formula {
        let atom = Formula::Atom(self.atom.clone());
        if self.positive { atom } else { atom.negated() }
    }
}

impl Shape {
    /// With a new variable for each argument, in the slots from `first`.
    pub(super) fn instance(&self, first: usize) -> (Vec<Parameter>, Literal) {
        let variables: Vec<Parameter> = (first..first + self.arity).map(Parameter::fresh).collect();
        let atom = Atom {
            predicate: self.predicate.clone(),
            arguments: variables.iter().map(Parameter::term).collect(),
        };
        (variables, Literal { atom, positive: self.positive })
    }
}

impl Parameter {
    pub(super) fn fresh(slot: usize) -> Self {
        Self { variable: Variable { slot, name: format!("?x{slot}").into() }, types: Types::any() }
    }
}

/// What a character thinks of a literal: `(verb holder literal others...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attitude {
    pub verb: Verb,
    pub holder: Term,
    pub literal: Literal,
    /// To whom it is delegated.
    pub others: Vec<Term>,
}

impl Attitude {
    pub fn atom(&self) -> Atom {
        let Self { verb, holder, literal, others } = self;
        Atom {
            predicate: Predicate::attitude(*verb, literal.shape(), others.len()),
            arguments: itertools::chain!([holder], &literal.atom.arguments, others)
                .cloned()
                .collect(),
        }
    }

    pub fn of(atom: &Atom) -> Option<Self> {
        let Meaning::Attitude { verb, literal: shape } = atom.predicate.meaning()? else {
            return None;
        };
        let (holder, terms) = atom.arguments.split_first()?;
        let (arguments, others) = terms.split_at(shape.arity);
        let atom = Atom { predicate: shape.predicate.clone(), arguments: arguments.to_vec() };
        Some(Self {
            verb: *verb,
            holder: holder.clone(),
            literal: Literal { atom, positive: shape.positive },
            others: others.to_vec(),
        })
    }

    pub fn intention(atom: &Atom) -> Option<Self> {
        Self::of(atom).filter(|it| it.verb == Verb::Intends)
    }
}
