//! What part each object has in a move, as in a case grammar: what is done, to what, with what, to whom.
//!
//! It follows from the action's name and from what the action needs and changes. The same frame words a
//! move and reads a command, so whatever the narrator suggests can be typed.

mod evidence;

use aem_semantics::Name;

use crate::english::List;
use crate::english::verbs::Sense;

/// In the order in which they are said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// What it is done to.
    Theme,
    /// A noun of the action's name that follows a preposition.
    Complement,
    Recipient,
    Source,
    Target,
    Destination,
    Topic,
    Instrument,
    /// What is had in return.
    Reward,
    Other,
    /// Where the actor is.
    Setting,
}

impl Role {
    /// The first is the usual one.
    pub(crate) fn prepositions(self) -> List {
        List(match self {
            Self::Theme | Self::Complement => "",
            Self::Recipient => "to, with",
            Self::Source => "from, out of, off",
            Self::Target => "in, into, inside, on, onto, to",
            Self::Destination => "to, into, in, inside, onto, toward, towards",
            Self::Topic => "about, and",
            Self::Instrument => "with, using",
            Self::Reward => "for",
            Self::Other => "with, and",
            Self::Setting => "in, at, from",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Noun {
    Object(Name),
    /// One that the world has only in a name, as the goat of `feed-goat`.
    Words(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) role: Role,
    pub(crate) noun: Noun,
    /// The one that is said, where it is not the role's usual one.
    pub(crate) preposition: Option<String>,
    /// Whether the move's wording needs it.
    pub(crate) is_said: bool,
}

impl Part {
    pub(crate) fn object(&self) -> Option<&Name> {
        match &self.noun {
            Noun::Object(name) => Some(name),
            Noun::Words(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) verb: String,
    pub(crate) sense: Option<Sense>,
    /// Sorted by role.
    pub(crate) parts: Vec<Part>,
    /// What the action's name calls its theme.
    pub(crate) alias: Vec<String>,
    /// The words of what it needs of its place, or of the way from there: a furnace, a cracked wall.
    pub(crate) scenery: Vec<String>,
    /// The words of all that it changes, and the senses that those have, whatever its name.
    pub(crate) upshot: Vec<String>,
    pub(crate) outcomes: Vec<Sense>,
}

impl Frame {
    pub(crate) fn object(&self, role: Role) -> Option<&Name> {
        self.parts.iter().find(|it| it.role == role)?.object()
    }

    pub(crate) fn has(&self, role: Role) -> bool {
        self.parts.iter().any(|it| it.role == role)
    }

    pub(crate) fn involves(&self, name: &Name) -> bool {
        self.parts.iter().any(|it| it.role != Role::Setting && it.object() == Some(name))
    }
}
