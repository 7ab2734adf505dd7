//! What an atom says of its arguments.
//!
//! The dialects are compiled to plain atoms, so that they ground like any other. The predicates that
//! this takes remember what they were made for, and their atoms print as an author would write them.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::iter::repeat_n;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::narrative::{Constraint, Memory, Shape, Verb};
use crate::world::write_list;
use crate::{Name, Term};

/// Or a function, or a task. It is known by its name, and no file can spell that of a generated one.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Predicate(Origin);

#[derive(Clone, Debug, Deserialize, Serialize)]
enum Origin {
    Written(Name),
    Generated(Arc<(Name, Meaning)>),
}

/// What a predicate was generated for.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) enum Meaning {
    /// The arguments are the holder, those of the literal, and the others.
    Attitude { verb: Verb, literal: Shape },
    /// Something that a trajectory constraint remembers, for each binding of its variables.
    Monitor { memory: Memory, constraint: Constraint },
    /// That a fluent of this function changes.
    Change(Predicate),
    /// The literal that its one argument, an `expression` parameter, stands for.
    Expression,
    /// One that prints as its name alone.
    Statement { subject: Name },
}

impl Predicate {
    /// One whose atoms print as `text`, which is in brackets and is about the `subject`.
    pub fn statement(subject: impl Into<Name>, text: impl Into<Name>) -> Self {
        let meaning = Meaning::Statement { subject: subject.into() };
        Self(Origin::Generated(Arc::new((text.into(), meaning))))
    }

    pub(crate) fn attitude(verb: Verb, literal: Shape, others: usize) -> Self {
        let arity = 1 + literal.arity + others;
        Self::with_blanks(Meaning::Attitude { verb, literal }, arity)
    }

    pub(crate) fn monitor(memory: Memory, constraint: Constraint) -> Self {
        let arity = constraint.variables.len();
        Self::with_blanks(Meaning::Monitor { memory, constraint }, arity)
    }

    pub(crate) fn change(function: Self) -> Self {
        let name = format!("changed:{function}").into();
        Self(Origin::Generated(Arc::new((name, Meaning::Change(function)))))
    }

    pub(crate) fn expression() -> Self {
        Self(Origin::Generated(Arc::new((":expression".into(), Meaning::Expression))))
    }

    /// Named by the text of its atoms, with `?` for each argument.
    fn with_blanks(meaning: Meaning, arity: usize) -> Self {
        let blanks = repeat_n("?", arity).collect_vec();
        let name = fmt::from_fn(|f| write_atom(f, "", Some(&meaning), &blanks)).to_string();
        Self(Origin::Generated(Arc::new((name.into(), meaning))))
    }

    #[inline]
    pub fn name(&self) -> &Name {
        match &self.0 {
            Origin::Written(name) => name,
            Origin::Generated(generated) => &generated.0,
        }
    }

    /// Whether it is the author's own.
    pub fn is_written(&self) -> bool {
        self.meaning().is_none()
    }

    pub(crate) fn meaning(&self) -> Option<&Meaning> {
        match &self.0 {
            Origin::Written(_) => None,
            Origin::Generated(generated) => Some(&generated.1),
        }
    }

    /// One word for what it is about.
    pub fn subject(&self) -> Name {
        match self.meaning() {
            Some(Meaning::Attitude { verb, .. }) => verb.to_string().into(),
            Some(Meaning::Monitor { memory, .. }) => Name::new_static(memory.word()),
            Some(Meaning::Statement { subject }) => subject.clone(),
            Some(Meaning::Change(_) | Meaning::Expression) | None => self.name().clone(),
        }
    }

    pub(crate) fn write_atom(&self, f: &mut Formatter<'_>, arguments: &[Term]) -> fmt::Result {
        let arguments = arguments.iter().map(|term| term.name().as_str()).collect_vec();
        write_atom(f, self.name(), self.meaning(), &arguments)
    }
}

fn write_atom(
    f: &mut Formatter<'_>,
    name: &str,
    meaning: Option<&Meaning>,
    arguments: &[&str],
) -> fmt::Result {
    match meaning {
        Some(Meaning::Attitude { verb, literal }) => {
            let (own, others) = arguments[1..].split_at(literal.arity);
            let atom = fmt::from_fn(|f| write_list(f, literal.predicate.name(), own));
            write!(f, "({verb} {} ", arguments[0])?;
            if literal.positive {
                write!(f, "{atom}")?;
            } else {
                write!(f, "(not {atom})")?;
            }
            for other in others {
                write!(f, " {other}")?;
            }
            write!(f, ")")
        }
        Some(Meaning::Monitor { memory, constraint }) => {
            write!(f, "({} {constraint}", memory.word())?;
            for (parameter, argument) in constraint.variables.iter().zip(arguments) {
                write!(f, " {}={argument}", parameter.variable.name)?;
            }
            write!(f, ")")
        }
        Some(Meaning::Statement { .. }) => f.write_str(name),
        Some(Meaning::Change(_) | Meaning::Expression) | None => write_list(f, name, arguments),
    }
}

impl From<Name> for Predicate {
    fn from(name: Name) -> Self {
        Self(Origin::Written(name))
    }
}

impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl PartialEq for Predicate {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Predicate {}

impl PartialOrd for Predicate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Predicate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl Hash for Predicate {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}
