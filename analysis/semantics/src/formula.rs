//! Conditions of the lifted world.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::numbers::Comparison;
use crate::world::write_list;
use crate::{Atom, Parameter, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Formula {
    Atom(Atom),
    Equal(Term, Term),
    Compare(Box<Comparison>),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Exists(Vec<Parameter>, Box<Formula>),
    Forall(Vec<Parameter>, Box<Formula>),
}

impl Formula {
    pub const TRUE: Self = Self::And(Vec::new());

    /// The conjunction of `parts`, for some `bound`.
    pub fn exists(bound: Vec<Parameter>, parts: Vec<Self>) -> Self {
        if bound.is_empty() {
            Self::And(parts)
        } else {
            Self::Exists(bound, Box::new(Self::And(parts)))
        }
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        if let Self::Not(inner) = self {
            Self::clone(inner)
        } else {
            Self::Not(Box::new(self.clone()))
        }
    }

    /// The atom, and whether it is to hold.
    pub fn as_literal(&self) -> Option<(&Atom, bool)> {
        match self {
            Self::Atom(atom) => Some((atom, true)),
            Self::Not(inner) => inner.as_literal().map(|(atom, positive)| (atom, !positive)),
            _ => None,
        }
    }

    /// Whether both are literals of one predicate.
    pub fn has_predicate_of(&self, other: &Self) -> bool {
        let literals = self.as_literal().zip(other.as_literal());
        literals.is_some_and(|((own, _), (other, _))| own.predicate == other.predicate)
    }

    fn children(&self) -> &[Self] {
        match self {
            Self::Atom(_) | Self::Equal(..) | Self::Compare(_) => &[],
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Not(inner) | Self::Exists(_, inner) | Self::Forall(_, inner) => {
                std::slice::from_ref(inner)
            }
        }
    }

    pub(crate) fn comparisons(&self) -> Vec<&Comparison> {
        match self {
            Self::Compare(comparison) => vec![comparison],
            _ => self.children().iter().flat_map(Self::comparisons).collect(),
        }
    }

    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Atom(atom) => atom.arguments.iter().collect(),
            Self::Equal(left, right) => vec![left, right],
            Self::Compare(it) => it.fluents().flat_map(|fluent| &fluent.arguments).collect(),
            _ => self.children().iter().flat_map(Self::terms).collect(),
        }
    }

    pub fn fluents(&self) -> Vec<&Atom> {
        self.comparisons().into_iter().flat_map(Comparison::fluents).collect()
    }

    /// Each fluent once, if it is one comparison or the negation of one, and has no variables.
    pub fn compared_fluents(&self) -> Vec<&Atom> {
        let is_ground = self.terms().iter().all(|term| matches!(term, Term::Object(_)));
        match self {
            Self::Compare(comparison) if is_ground => comparison.fluents().unique().collect(),
            Self::Not(inner) => inner.compared_fluents(),
            _ => Vec::new(),
        }
    }

    pub fn bound_variables(&self) -> Vec<&Parameter> {
        let own = if let Self::Exists(bound, _) | Self::Forall(bound, _) = self {
            &bound[..]
        } else {
            &[]
        };
        own.iter().chain(self.children().iter().flat_map(Self::bound_variables)).collect()
    }

    /// Calls `visit` with each atom, and whether it stands under an even number of negations.
    pub fn visit_atoms<'f>(&'f self, positive: bool, visit: &mut impl FnMut(&'f Atom, bool)) {
        match self {
            Self::Atom(atom) => visit(atom, positive),
            Self::Equal(..) | Self::Compare(_) => {}
            Self::Not(inner) => inner.visit_atoms(!positive, visit),
            Self::And(parts) | Self::Or(parts) => {
                for part in parts {
                    part.visit_atoms(positive, visit);
                }
            }
            Self::Exists(_, body) | Self::Forall(_, body) => body.visit_atoms(positive, visit),
        }
    }

    #[must_use]
    pub fn map_terms(&self, replace: &impl Fn(&Term) -> Term) -> Self {
        match self {
            Self::Atom(atom) => Self::Atom(atom.map_terms(replace)),
            Self::Equal(left, right) => Self::Equal(replace(left), replace(right)),
            Self::Compare(it) => {
                Self::Compare(Box::new(it.map(&mut |fluent| fluent.map_terms(replace))))
            }
            _ => self.map_children(|child| child.map_terms(replace)),
        }
    }

    #[must_use]
    pub fn map_atoms(&self, replace: &impl Fn(&Atom) -> Self) -> Self {
        if let Self::Atom(atom) = self {
            replace(atom)
        } else {
            self.map_children(|child| child.map_atoms(replace))
        }
    }

    pub(crate) fn map_children(&self, replace: impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::Atom(_) | Self::Equal(..) | Self::Compare(_) => self.clone(),
            Self::Not(inner) => Self::Not(Box::new(replace(inner))),
            Self::And(parts) => Self::And(parts.iter().map(replace).collect()),
            Self::Or(parts) => Self::Or(parts.iter().map(replace).collect()),
            Self::Exists(bound, body) => Self::Exists(bound.clone(), Box::new(replace(body))),
            Self::Forall(bound, body) => Self::Forall(bound.clone(), Box::new(replace(body))),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let typed = |bound: &[Parameter]| {
            bound.iter().map(|it| format!("{} - {}", it.variable.name, it.types)).join(" ")
        };
        match self {
            Self::Atom(atom) => atom.fmt(f),
            Self::Compare(comparison) => comparison.fmt(f),
            Self::Equal(left, right) => write_list(f, "=", [left.name(), right.name()]),
            Self::Not(inner) => write_list(f, "not", [inner]),
            Self::And(parts) => write_list(f, "and", parts),
            Self::Or(parts) => write_list(f, "or", parts),
            Self::Exists(bound, body) => write!(f, "(exists ({}) {body})", typed(bound)),
            Self::Forall(bound, body) => write!(f, "(forall ({}) {body})", typed(bound)),
        }
    }
}
