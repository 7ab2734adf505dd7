//! The lifted world. It has no spans and keeps its sets sorted, so two ways of writing the same
//! world give equal values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;

use crate::{Cast, Name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// Sorted by name.
    pub objects: Vec<Object>,
    pub actions: Vec<Arc<Action>>,
    pub axioms: Vec<Arc<Axiom>>,
    /// The derived predicates. Each reads the negations of lower strata only.
    pub strata: BTreeMap<Name, u32>,
    /// Sorted, and without variables.
    pub init: Vec<Atom>,
    /// The parts of a conjunction. A story with endings needs no goal.
    pub goal: Option<Vec<Formula>>,
    pub endings: Vec<Ending>,
    pub cast: Cast,
}

impl World {
    pub fn object_index(&self, name: &str) -> Option<usize> {
        self.objects.binary_search_by(|object| object.name.as_str().cmp(name)).ok()
    }

    /// Whether no action and no axiom changes the predicate.
    pub fn is_static(&self, predicate: &str) -> bool {
        let effects = self.actions.iter().flat_map(|action| &action.effects);
        let mut changed = effects.flat_map(|effect| effect.adds.iter().chain(&effect.deletes));
        !self.strata.contains_key(predicate) && !changed.any(|atom| atom.predicate == predicate)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub name: Name,
    /// Its own type and every ancestor of it.
    pub types: Arc<BTreeSet<Name>>,
}

impl Object {
    pub fn is_of(&self, types: &Types) -> bool {
        types.0.iter().any(|name| self.types.contains(name))
    }
}

/// One type, or the members of an `either`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Types(pub Vec<Name>);

impl Types {
    pub const ROOT: Name = Name::new_inline("object");

    pub fn any() -> Self {
        Self(vec![Self::ROOT])
    }

    pub fn is_any(&self) -> bool {
        self.0.contains(&Self::ROOT)
    }
}

/// Each variable of an action has its own slot, whatever it shadows. Parameters come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    pub slot: usize,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub variable: Variable,
    pub types: Types,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Object(Name),
    Variable(Variable),
}

impl Term {
    pub fn name(&self) -> &Name {
        match self {
            Self::Object(name) | Self::Variable(Variable { name, .. }) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub predicate: Name,
    pub arguments: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Atom(Atom),
    Equal(Term, Term),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Exists(Vec<Parameter>, Box<Formula>),
    Forall(Vec<Parameter>, Box<Formula>),
}

impl Formula {
    pub const TRUE: Self = Self::And(Vec::new());

    /// Calls `visit` with each atom, and whether it stands under an even number of negations.
    pub fn visit_atoms<'f>(&'f self, positive: bool, visit: &mut impl FnMut(&'f Atom, bool)) {
        match self {
            Self::Atom(atom) => visit(atom, positive),
            Self::Equal(..) => {}
            Self::Not(inner) => inner.visit_atoms(!positive, visit),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.visit_atoms(positive, visit));
            }
            Self::Exists(_, body) | Self::Forall(_, body) => body.visit_atoms(positive, visit),
        }
    }

    /// A copy with every term replaced.
    #[must_use]
    pub fn map_terms(&self, replace: &impl Fn(&Term) -> Term) -> Self {
        let all = |parts: &[Self]| parts.iter().map(|part| part.map_terms(replace)).collect();
        let boxed = |inner: &Self| Box::new(inner.map_terms(replace));
        match self {
            Self::Atom(atom) => Self::Atom(Atom {
                predicate: atom.predicate.clone(),
                arguments: atom.arguments.iter().map(replace).collect(),
            }),
            Self::Equal(left, right) => Self::Equal(replace(left), replace(right)),
            Self::Not(inner) => Self::Not(boxed(inner)),
            Self::And(parts) => Self::And(all(parts)),
            Self::Or(parts) => Self::Or(all(parts)),
            Self::Exists(bound, body) => Self::Exists(bound.clone(), boxed(body)),
            Self::Forall(bound, body) => Self::Forall(bound.clone(), boxed(body)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// The parts of a conjunction.
    pub precondition: Vec<Formula>,
    pub effects: Vec<Effect>,
    /// From `:agents` or `:actors`.
    pub agents: Option<Vec<Term>>,
}

/// For all `variables` for which `condition` holds, `deletes` become false and `adds` true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effect {
    pub variables: Vec<Parameter>,
    pub condition: Vec<Formula>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
}

/// `predicate` holds of `parameters` where `body` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axiom {
    pub predicate: Name,
    pub parameters: Vec<Parameter>,
    pub body: Formula,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ending {
    pub name: Name,
    pub condition: Formula,
    pub reward: Reward,
}

/// A finite number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reward(pub f64);

impl Reward {
    pub fn wins(self) -> bool {
        self.0 >= 0.0
    }
}

impl Eq for Reward {}

impl Hash for Reward {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero turns -0.0 into the 0.0 that it equals.
        (self.0 + 0.0).to_bits().hash(state);
    }
}

impl Display for Types {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.0[..] {
            [name] => write!(f, "{name}"),
            names => write!(f, "(either {})", names.iter().format(" ")),
        }
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.types.is_any() {
            write!(f, "{}", self.variable.name)
        } else {
            write!(f, "{} - {}", self.variable.name, self.types)
        }
    }
}

fn write_list<T: Display>(
    f: &mut Formatter<'_>,
    head: &str,
    items: impl IntoIterator<Item = T>,
) -> fmt::Result {
    write!(f, "({head}")?;
    items.into_iter().try_for_each(|item| write!(f, " {item}"))?;
    write!(f, ")")
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_list(f, &self.predicate, self.arguments.iter().map(Term::name))
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let typed = |bound: &[Parameter]| {
            bound.iter().map(|it| format!("{} - {}", it.variable.name, it.types)).join(" ")
        };
        match self {
            Self::Atom(atom) => atom.fmt(f),
            Self::Equal(left, right) => write_list(f, "=", [left.name(), right.name()]),
            Self::Not(inner) => write_list(f, "not", [inner]),
            Self::And(parts) => write_list(f, "and", parts),
            Self::Or(parts) => write_list(f, "or", parts),
            Self::Exists(bound, body) => write!(f, "(exists ({}) {body})", typed(bound)),
            Self::Forall(bound, body) => write!(f, "(forall ({}) {body})", typed(bound)),
        }
    }
}
