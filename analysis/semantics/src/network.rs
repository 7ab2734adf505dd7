//! HDDL's task networks, and the roles that a story file gives to characters.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Atom, Formula, Name, Parameter, Weight};

/// A weight for each of some traits: a method's tags, or a character's personality.
pub type Traits = BTreeMap<Name, Weight>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Network {
    /// The compound tasks. Any other subtask is an action.
    pub tasks: BTreeMap<Name, Vec<Parameter>>,
    pub methods: Vec<Arc<Method>>,
    pub htn: Option<Htn>,
    pub casting: Casting,
}

/// A problem's `:htn`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Htn {
    /// A method with no task.
    pub root: Arc<Method>,
    /// The problem's goal, which need hold only at the end.
    pub goal: Vec<Formula>,
}

impl Network {
    /// What must hold once the `:htn` is done.
    pub fn goal(&self) -> &[Formula] {
        self.htn.as_ref().map_or(&[], |htn| &htn.goal)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Formula> {
        let root = self.htn.as_ref().map(|htn| &htn.root);
        self.methods.iter().chain(root).flat_map(|it| &it.precondition).chain(self.goal())
    }

    /// Whether there is something for characters to play by themselves.
    pub fn has_roles(&self) -> bool {
        self.htn.is_some() || !self.casting.roles.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Method {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub task: Option<Atom>,
    /// The parts of a conjunction, the `:constraints` among them.
    pub precondition: Vec<Formula>,
    /// In order.
    pub subtasks: Vec<Atom>,
}

/// What the story file adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Casting {
    pub roles: Vec<Part>,
    /// By method.
    pub tags: BTreeMap<Name, Traits>,
    /// By action, in rounds.
    pub durations: BTreeMap<Name, RangeInclusive<u8>>,
}

/// One character's role.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Part {
    pub character: Name,
    pub task: Atom,
    pub personality: Traits,
    /// Tasks that interrupt the role whenever one of their methods comes to apply.
    pub reactions: Vec<Atom>,
    pub starting_places: Vec<Name>,
}
