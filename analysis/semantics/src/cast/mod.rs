//! Who the player is, and who owns each move.

mod actors;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lower::Domain;
use crate::{Action, Atom, Hierarchy, Name, Term, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum Side {
    Player,
    Manager,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Manager => "manager",
        }
    }

    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Player => Self::Manager,
            Self::Manager => Self::Player,
        }
    }
}

/// The rule that named the players. They are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum PlayerSource {
    StoryFile,
    InitFact,
    Type,
    ObjectName,
    Hero,
    OnlyActor,
}

impl PlayerSource {
    const ALL: [Self; 6] = [
        Self::StoryFile,
        Self::InitFact,
        Self::Type,
        Self::ObjectName,
        Self::Hero,
        Self::OnlyActor,
    ];

    pub fn describe(self) -> &'static str {
        match self {
            Self::StoryFile => "from the story file",
            Self::InitFact => "from `(player ...)` in `:init`",
            Self::Type => "by the type `player`",
            Self::ObjectName => "by its name",
            Self::Hero => "as the one hero",
            Self::OnlyActor => "as the only one who acts",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Cast {
    pub players: BTreeSet<Name>,
    pub source: Option<PlayerSource>,
    pub characters: BTreeSet<Name>,
    /// Objects that act when no character is at hand: the kin of the type `player`.
    understudies: BTreeSet<Name>,
    /// The actions whose owner the story file gives.
    assigned: BTreeMap<Name, Side>,
    uses_agents: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ownership<'a> {
    pub side: Side,
    pub actor: Option<&'a Name>,
}

/// What the inference reads.
pub(crate) struct Evidence<'a> {
    pub(crate) hierarchy: &'a Hierarchy,
    /// Each object with its declared type.
    pub(crate) objects: &'a BTreeMap<Name, Name>,
    pub(crate) init: &'a [&'a Atom],
    pub(crate) domain: &'a Domain,
    pub(crate) story_players: BTreeSet<Name>,
    pub(crate) assigned: BTreeMap<Name, Side>,
}

impl Evidence<'_> {
    fn marked(&self, predicate: &str) -> BTreeSet<Name> {
        let marks = self.init.iter().filter(|it| it.predicate.name() == predicate);
        marks
            .filter(|it| it.arguments.len() == 1)
            .map(|it| it.arguments[0].name().clone())
            .collect()
    }

    fn of_type(&self, ancestor: &str) -> BTreeSet<Name> {
        self.of_types([Name::from(ancestor)].iter())
    }

    fn of_types<'n>(&self, types: impl Iterator<Item = &'n Name>) -> BTreeSet<Name> {
        let types: Vec<Name> = types.filter(|name| **name != Types::ROOT).cloned().collect();
        let kinds = self.hierarchy.descendants(&types);
        self.objects.iter().filter(|(_, own)| kinds.contains(own)).map(|it| it.0.clone()).collect()
    }

    fn named(&self, names: &[&str]) -> BTreeSet<Name> {
        names.iter().filter(|it| self.objects.contains_key(**it)).map(|&it| it.into()).collect()
    }

    fn players(&self, source: PlayerSource) -> BTreeSet<Name> {
        match source {
            PlayerSource::StoryFile => self.story_players.clone(),
            PlayerSource::InitFact => self.marked("player"),
            PlayerSource::Type => self.of_type("player"),
            PlayerSource::ObjectName => self.named(&["player"]),
            PlayerSource::Hero => {
                let heroes = &self.named(&Cast::HEROES)
                    | &self.of_types(Cast::HEROES.map(Name::from).iter());
                if heroes.len() == 1 { heroes } else { BTreeSet::new() }
            }
            PlayerSource::OnlyActor => actors::only_first_argument(self).into_iter().collect(),
        }
    }
}

impl Cast {
    /// The names of types and predicates that the cast is inferred from.
    pub const ROLES: [&str; 3] = ["player", "npc", "character"];
    /// The names of an object or a type that make it the player, where there is just one.
    pub const HEROES: [&str; 3] = ["hero", "protagonist", "you"];

    pub(crate) fn infer(evidence: Evidence<'_>) -> Self {
        let candidates = PlayerSource::ALL.into_iter().map(|it| (it, evidence.players(it)));
        let (source, players) = candidates.into_iter().find(|(_, it)| !it.is_empty()).unzip();
        let players = players.unwrap_or_default();

        let mut characters = players.clone();
        for word in ["character", "npc"] {
            characters.extend(evidence.of_type(word));
            characters.extend(evidence.marked(word));
        }
        characters
            .extend(evidence.of_types(players.iter().filter_map(|p| evidence.objects.get(p))));
        Self {
            players,
            source,
            characters,
            understudies: evidence.of_types(evidence.hierarchy.parents("player")),
            uses_agents: evidence.domain.actions.iter().any(|it| it.action.agents.is_some()),
            assigned: evidence.assigned,
        }
    }

    pub fn has_player(&self) -> bool {
        !self.players.is_empty()
    }

    /// Who owns `action` with these arguments. With no player named, the player owns every move.
    pub fn owner<'a>(&self, action: &'a Action, arguments: &[&'a Name]) -> Ownership<'a> {
        let first_of =
            |set: &BTreeSet<Name>| arguments.iter().copied().find(|it| set.contains(*it));
        let actor = match action.agents.as_deref() {
            Some([Term::Object(name), ..]) => Some(name),
            Some([Term::Variable(variable), ..]) => arguments.get(variable.slot).copied(),
            _ if self.uses_agents => None,
            _ => first_of(&self.characters).or_else(|| first_of(&self.understudies)),
        };
        let inferred = match actor {
            Some(actor) if !self.players.contains(actor) => Side::Manager,
            None if self.uses_agents => Side::Manager,
            _ => Side::Player,
        };
        let side = self.assigned.get(&action.name).copied().unwrap_or(inferred);
        Ownership { side: if self.has_player() { side } else { Side::Player }, actor }
    }
}
