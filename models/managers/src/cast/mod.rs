//! The autonomous characters of Cavazza, Charles and Mead. Each follows its own role, and the plot is
//! what comes of their meeting.

mod actor;
mod plan;
mod reviews;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use aem_engine::network::{Network, Role};
use aem_engine::task::Fact;
use aem_engine::{ActionId, Budget, Cancel, State, Task};
use aem_semantics::ids::IdVec;
use aem_semantics::network::Traits;
use aem_semantics::{Name, SchemaId, Term};
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub(crate) use self::actor::{Actor, Scene};
pub use self::reviews::{Reviews, Tally, Uses};

/// In rounds, where the story file gives none.
const USUAL_DURATION: RangeInclusive<u8> = 1..=2;

/// What a character does or meets with, besides its moves. Methods are given by their schemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    Chooses(usize),
    GivesUp(usize),
    /// An action that changes nothing, and so is no move.
    Performs(ActionId),
    Fails(ActionId),
    Waits(ActionId),
    /// Its whole role has failed. It will try again later.
    Despairs,
}

/// Replaces some of a character's traits, perhaps only in its dealings with one other.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub character: Name,
    /// Each with whether to have more of it, or less.
    pub traits: Vec<(Name, bool)>,
    pub toward: Option<Name>,
}

/// All that stays the same from one performance to the next.
pub(crate) struct Script {
    network: Network,
    pub(crate) parts: Vec<Part>,
    /// By the method's schema.
    tags: Vec<Traits>,
    durations: IdVec<SchemaId, RangeInclusive<u8>>,
}

pub(crate) struct Part {
    pub(crate) character: Name,
    role: Role,
    personality: Traits,
    own_actions: Vec<ActionId>,
    /// That it is in each of the places where it may start.
    pub(crate) starts: Vec<Fact>,
}

impl Script {
    /// `None` where there are no roles, or too many ground methods. An `:htn` by itself is one role.
    pub(crate) fn new(task: &Task) -> Option<Self> {
        let world = Some(&task.source).filter(|it| it.network.has_roles())?;
        let (network, casting) = (
            Network::new(task, &mut Budget::new(1.0, Cancel::default())).ok()?,
            &world.network.casting,
        );
        let mut by_actor = task.actions().keys().into_group_map_by(|&it| task.name_move(it).actor);
        let mut parts = casting
            .roles
            .iter()
            .zip(&network.roles)
            .map(|(source, role)| Part {
                character: source.character.clone(),
                role: role.clone(),
                personality: source.personality.clone(),
                own_actions: by_actor.remove(&Some(source.character.clone())).unwrap_or_default(),
                starts: source
                    .starting_places
                    .iter()
                    .filter_map(|place| being_at(task, &source.character, place))
                    .collect(),
            })
            .collect_vec();
        if let Some(htn) = network.htn.as_ref().filter(|_| parts.is_empty()) {
            let role = Role { task: htn.root, reactions: Vec::new() };
            parts.push(Part {
                character: Name::default(),
                role,
                personality: Traits::new(),
                own_actions: Vec::new(),
                starts: Vec::new(),
            });
        }
        Some(Self {
            tags: world
                .network
                .methods
                .iter()
                .map(|it| casting.tags.get(&it.name).cloned().unwrap_or_default())
                .collect(),
            durations: world
                .actions
                .iter()
                .map(|it| casting.durations.get(&it.name).cloned().unwrap_or(USUAL_DURATION))
                .collect(),
            network,
            parts,
        })
    }
}

/// The fact that is about just these two. Of several, a location is the one with the most alternatives.
fn being_at(task: &Task, character: &Name, place: &Name) -> Option<Fact> {
    let facts = task.basic_variables().flat_map(|it| task.values(it));
    let is_about = |atom: aem_semantics::Atom| {
        atom.arguments.iter().map(Term::name).sorted().eq([character, place].into_iter().sorted())
    };
    facts
        .filter(|&it| task.atom(it).is_some_and(is_about))
        .max_by_key(|it| task.variables[it.variable()].size())
}

impl Part {
    /// It walks to its starting place, so that every story is still a plan from `:init`.
    pub(crate) fn way_to(&self, task: &Task, start: &State, place: Fact) -> Option<Vec<ActionId>> {
        let is_travel = |&action: &ActionId| {
            task.actions()[action].effects.iter().any(|it| it.fact.variable == place.variable)
        };
        let travels = self.own_actions.iter().copied().filter(is_travel).collect_vec();
        let (mut pending, mut seen) =
            (VecDeque::from([(start.clone(), Vec::new())]), FxHashSet::default());
        while let Some((state, way)) = pending.pop_front() {
            if task.has(&state, place) {
                return Some(way);
            }
            if seen.insert(task.fact_of(&state, place.variable())) {
                let open = travels.iter().filter(|&&it| task.is_applicable(&state, it));
                pending
                    .extend(open.map(|&it| (task.apply(&state, it), [&way[..], &[it]].concat())));
            }
        }
        None
    }
}
