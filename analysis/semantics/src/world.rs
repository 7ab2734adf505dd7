//! The lifted world. It has no spans and keeps its sets sorted, so two ways of writing the same
//! world give equal values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::claims::Claim;
use crate::drama::Drama;
use crate::ids::IdVec;
use crate::ledger::Ledger;
use crate::narrative::{Attitude, Literal};
use crate::network::Network;
use crate::numbers::{Assignment, Number, Value};
use crate::{Cast, Formula, Name, Predicate, Reward, id_type};

id_type! {
/// An object, by its place among the world's.
pub struct ObjectId;
}

id_type! {
/// An action as it is written, by its place among the world's actions and then its triggers.
pub struct SchemaId;
}

/// Which sequences of moves count as stories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formalism {
    /// All that the actions allow.
    Classical,
    /// Those in which each character has a motive for what it does.
    Intentional,
    /// Those that carry out the problem's `:htn`, whether or not the characters need motives too.
    Hierarchical,
}

impl Formalism {
    /// Whether a state alone says if the story is won. Only then is the world a game.
    pub fn wins_by_state(self) -> bool {
        self != Self::Hierarchical
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct World {
    /// Sorted by name.
    pub objects: IdVec<ObjectId, Object>,
    pub actions: IdVec<SchemaId, Arc<Action>>,
    /// Rules that fire by themselves, once each and in this order, at the start and after every move.
    pub triggers: Vec<Arc<Action>>,
    pub axioms: Vec<Arc<Axiom>>,
    /// The derived predicates. Each reads the negations of lower strata only.
    pub strata: BTreeMap<Name, u32>,
    /// Sorted, and without variables.
    pub init: Vec<Atom>,
    /// Where the fluents that matter start.
    pub values: BTreeMap<Atom, Number>,
    pub ledger: Ledger,
    /// The parts of a conjunction. A story with endings needs no goal.
    pub goal: Option<Vec<Formula>>,
    pub endings: Vec<Ending>,
    pub drama: Drama,
    /// The story file's, in its order.
    pub tests: Vec<Claim>,
    pub network: Network,
    pub cast: Cast,
    pub intention_depth: usize,
}

impl World {
    /// Where there is no goal, the first winning ending is the one to explain in its place.
    pub fn ending_for_goal(&self) -> Option<usize> {
        self.endings.iter().position(|it| it.reward.wins()).filter(|_| self.goal.is_none())
    }

    pub fn find_object(&self, name: &str) -> Option<ObjectId> {
        self.objects.binary_search_by(|object| object.name.as_str().cmp(name)).ok()
    }

    pub fn objects_of(&self, types: &Types) -> impl Iterator<Item = ObjectId> {
        self.objects.keys().filter(|&object| self.objects[object].is_of(types))
    }

    /// The actions, and then the triggers.
    pub fn schemas(&self) -> impl Iterator<Item = &Action> + Clone {
        self.actions.iter().chain(&self.triggers).map(|it| &**it)
    }

    pub fn schemas_with_ids(&self) -> impl Iterator<Item = (SchemaId, &Action)> {
        (0..).map(SchemaId::new).zip(self.schemas())
    }

    /// Several may share a name.
    pub fn actions_named(&self, name: &str) -> impl Iterator<Item = SchemaId> {
        self.actions.keys().filter(move |&schema| self.actions[schema].name == name)
    }

    pub fn formalism(&self) -> Formalism {
        if self.network.htn.is_some() {
            Formalism::Hierarchical
        } else if self.is_intentional() {
            Formalism::Intentional
        } else {
            Formalism::Classical
        }
    }

    /// Whether some character can intend something, and some action needs a character's consent.
    pub fn is_intentional(&self) -> bool {
        let added = self.schemas().flat_map(|action| &action.effects).flat_map(|it| &it.adds);
        self.actions.iter().any(|action| action.agents.as_ref().is_some_and(|it| !it.is_empty()))
            && added.chain(&self.init).any(|atom| Attitude::intention(atom).is_some())
    }

    pub fn has_numbers(&self) -> bool {
        self.conditions().any(|it| !it.comparisons().is_empty())
    }

    /// What the story file asks about, though the story does not depend on it.
    pub fn watched(&self) -> impl Iterator<Item = &Formula> {
        self.drama.conditions().chain(self.tests.iter().flat_map(Claim::conditions))
    }

    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Formula> {
        itertools::chain!(
            self.schemas().flat_map(Action::conditions),
            self.axioms.iter().map(|axiom| &axiom.body),
            self.goal.iter().flatten(),
            self.endings.iter().map(|ending| &ending.condition),
            self.watched(),
            self.network.conditions()
        )
    }

    /// The value that `:init` gives a fluent.
    pub fn stated_value(&self, fluent: &Atom) -> Option<&Number> {
        self.values.get(fluent).or_else(|| self.ledger.values.get(fluent))
    }

    pub fn starting_value(&self, fluent: &Atom) -> Value {
        let is_tally = || self.ledger.tallies.contains(fluent.predicate.name());
        self.stated_value(fluent).cloned().or_else(|| is_tally().then_some(Number::ZERO))
    }

    /// Whether no action and no axiom changes the predicate.
    pub fn is_static(&self, predicate: &str) -> bool {
        let effects = self.schemas().flat_map(|action| &action.effects);
        let mut changed = effects.flat_map(|effect| effect.adds.iter().chain(&effect.deletes));
        !self.strata.contains_key(predicate)
            && !changed.any(|atom| atom.predicate.name() == predicate)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Types(pub Vec<Name>);

impl Types {
    pub const ROOT: Name = Name::new_inline("object");
    /// `object` in a domain that gives it a parent, and so means less by it than everything. Names are kept
    /// in lower case, so this is no other type's, and it reads back as itself.
    pub(crate) const OWN_OBJECT: Name = Name::new_inline("Object");

    pub fn any() -> Self {
        Self(vec![Self::ROOT])
    }

    pub fn is_any(&self) -> bool {
        self.0.contains(&Self::ROOT)
    }
}

/// Each variable of an action has its own slot, whatever it shadows. Parameters come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Variable {
    pub slot: usize,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Parameter {
    pub variable: Variable,
    pub types: Types,
}

impl Parameter {
    pub fn term(&self) -> Term {
        Term::Variable(self.variable.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Atom {
    pub predicate: Predicate,
    pub arguments: Vec<Term>,
}

impl Atom {
    #[must_use]
    pub fn map_terms(&self, replace: &impl Fn(&Term) -> Term) -> Self {
        Self {
            predicate: self.predicate.clone(),
            arguments: self.arguments.iter().map(replace).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// The parts of a conjunction.
    pub precondition: Vec<Formula>,
    pub effects: Vec<Effect>,
    /// From `:agents` or `:actors`.
    pub agents: Option<Vec<Term>>,
}

impl Action {
    /// The parts of its precondition, and of its effects' conditions.
    pub fn conditions(&self) -> impl Iterator<Item = &Formula> {
        self.precondition.iter().chain(self.effects.iter().flat_map(|effect| &effect.condition))
    }

    pub fn visit_atoms<'a>(&'a self, visit: &mut impl FnMut(&'a Atom)) {
        for part in self.conditions() {
            part.visit_atoms(true, &mut |atom, _| visit(atom));
        }
        for effect in &self.effects {
            for atom in effect.adds.iter().chain(&effect.deletes) {
                visit(atom);
            }
        }
    }

    /// Those of its parameters, its effects and its quantifiers.
    pub fn variables(&self) -> impl Iterator<Item = &Parameter> {
        let own =
            self.parameters.iter().chain(self.effects.iter().flat_map(|effect| &effect.variables));
        own.chain(self.conditions().flat_map(Formula::bound_variables))
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.variables().map(|it| it.variable.slot + 1).max().unwrap_or(0)
    }
}

/// For all `variables` for which `condition` holds, `deletes` become false and `adds` true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Effect {
    pub variables: Vec<Parameter>,
    pub condition: Vec<Formula>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
    pub assignments: Vec<Assignment>,
}

impl Effect {
    pub fn literals(&self) -> impl Iterator<Item = Literal> {
        let sides = [(&self.deletes, false), (&self.adds, true)].into_iter();
        sides.flat_map(|(atoms, positive)| {
            atoms.iter().map(move |atom| Literal { atom: atom.clone(), positive })
        })
    }

    pub fn push(&mut self, Literal { atom, positive }: Literal) {
        if positive {
            self.adds.push(atom);
        } else {
            self.deletes.push(atom);
        }
    }

    /// Whether it always happens, and once.
    pub fn is_plain(&self) -> bool {
        self.variables.is_empty() && self.condition.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.adds.is_empty() && self.deletes.is_empty() && self.assignments.is_empty()
    }
}

/// `predicate` holds of `parameters` where `body` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Axiom {
    pub predicate: Predicate,
    pub parameters: Vec<Parameter>,
    pub body: Formula,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Ending {
    pub name: Name,
    pub condition: Formula,
    pub reward: Reward,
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

pub(crate) fn write_list<T: Display>(
    f: &mut Formatter<'_>,
    head: &str,
    items: impl IntoIterator<Item = T>,
) -> fmt::Result {
    write!(f, "({head}")?;
    for item in items {
        write!(f, " {item}")?;
    }
    write!(f, ")")
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.predicate.write_atom(f, &self.arguments)
    }
}
