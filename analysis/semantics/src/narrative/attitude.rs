//! Facts about facts, flattened into plain atoms.
//!
//! `(intends hero (not (alive ?m)))` is an atom of `hero` and `?m`, whose predicate is that very text
//! with a hole for each. So it grounds like any other atom, and prints as the author wrote it.

use crate::world::HOLE;
use crate::{Atom, Formula, Name, Parameter, Term, Types, Variable};

pub(crate) const INTENDS: &str = "intends";
pub(crate) const DELEGATED: &str = "delegated";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Atom,
    pub positive: bool,
}

/// A literal without its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub predicate: Name,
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
    pub verb: Name,
    pub holder: Term,
    pub literal: Literal,
    /// To whom it is delegated.
    pub others: Vec<Term>,
}

impl Attitude {
    pub fn atom(&self) -> Atom {
        let Self { verb, holder, literal: Literal { atom, positive }, others } = self;
        let holes = |count: usize| format!(" {HOLE}").repeat(count);
        let inner = format!("({}{})", atom.predicate, holes(atom.arguments.len()));
        let inner = if *positive { inner } else { format!("(not {inner})") };
        Atom {
            predicate: format!("({verb} {HOLE} {inner}{})", holes(others.len())).into(),
            arguments: itertools::chain!([holder], &atom.arguments, others).cloned().collect(),
        }
    }

    pub fn of(atom: &Atom) -> Option<Self> {
        let (verb, rest) = atom.predicate.strip_prefix('(')?.split_once(' ')?;
        let rest = rest.strip_prefix(HOLE)?.strip_prefix(" (")?;
        let negated = rest.strip_prefix("not (");
        let (inner, _) = negated.unwrap_or(rest).split_once(')')?;
        let (holder, terms) = atom.arguments.split_first()?;
        let (arguments, others) = terms.split_at(inner.matches(HOLE).count());
        let atom =
            Atom { predicate: inner.split(' ').next()?.into(), arguments: arguments.to_vec() };
        Some(Self {
            verb: verb.into(),
            holder: holder.clone(),
            literal: Literal { atom, positive: negated.is_none() },
            others: others.to_vec(),
        })
    }

    pub fn intention(atom: &Atom) -> Option<Self> {
        Self::of(atom).filter(|it| it.verb == INTENDS)
    }
}
