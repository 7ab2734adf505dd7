//! All that stays the same from one performance to the next.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use aem_engine::network::{Compound, CompoundId, Network, Role};
use aem_engine::task::Fact;
use aem_engine::{ActionId, Budget, Cancel, State, Task};
use aem_semantics::ids::IdVec;
use aem_semantics::network::Traits;
use aem_semantics::{Atom, Name, SchemaId, Term, World};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// In rounds, where the story file gives none.
const USUAL_DURATION: RangeInclusive<u8> = 1..=2;

pub(super) struct Script {
    pub(super) network: Network,
    /// By role.
    pub(super) characters: Vec<Character>,
    /// By the method's schema.
    pub(super) tags: Vec<Traits>,
    /// By the action's.
    pub(super) durations: IdVec<SchemaId, RangeInclusive<u8>>,
}

pub(super) struct Character {
    pub(super) name: Name,
    pub(super) role: Role,
    pub(super) personality: Traits,
    pub(super) own_actions: Vec<ActionId>,
    /// That it is in each of the places where it may start.
    pub(super) starts: Vec<Fact>,
}

impl Script {
    /// `None` where there are no roles, or too many ground methods. An `:htn` by itself is one role.
    pub(super) fn new(task: &Task) -> Option<Self> {
        let world = &task.source;
        if !world.network.has_roles() {
            return None;
        }
        let network = Network::new(task, &mut Budget::new(1.0, Cancel::default())).ok()?;
        let casting = &world.network.casting;
        let mut by_actor = task.actions().keys().into_group_map_by(|&it| task.name_move(it).actor);
        let mut characters = Vec::new();
        for (declared, role) in casting.roles.iter().zip(&network.roles) {
            let name = &declared.character;
            let places = declared.starting_places.iter();
            characters.push(Character {
                name: name.clone(),
                role: role.clone(),
                personality: declared.personality.clone(),
                own_actions: by_actor.remove(&Some(name.clone())).unwrap_or_default(),
                starts: places.filter_map(|place| being_at(task, name, place)).collect(),
            });
        }
        if characters.is_empty()
            && let Some(htn) = &network.htn
        {
            characters.push(Character {
                name: Name::default(),
                role: Role { task: htn.root, reactions: Vec::new() },
                personality: Traits::new(),
                own_actions: Vec::new(),
                starts: Vec::new(),
            });
        }
        let tags_of = |name| casting.tags.get(name).cloned().unwrap_or_default();
        let duration_of = |name| casting.durations.get(name).cloned().unwrap_or(USUAL_DURATION);
        Some(Self {
            tags: world.network.methods.iter().map(|method| tags_of(&method.name)).collect(),
            durations: world.actions.iter().map(|action| duration_of(&action.name)).collect(),
            network,
            characters,
        })
    }

    pub(super) fn role_of(&self, character: &Name) -> Option<usize> {
        self.characters.iter().position(|it| it.name == *character)
    }

    /// `None` for the root of a role, which no file has.
    pub(super) fn as_written(&self, world: &World, task: CompoundId) -> Option<Atom> {
        let Compound { name, arguments, .. } = &self.network.tasks[task];
        let arguments = arguments.iter().map(|&it| Term::Object(world.objects[it].name.clone()));
        let atom = Atom { predicate: name.clone().into(), arguments: arguments.collect() };
        world.network.tasks.contains_key(name).then_some(atom)
    }
}

/// The fact that is about just these two. Of several, a location is the one with the most alternatives.
fn being_at(task: &Task, character: &Name, place: &Name) -> Option<Fact> {
    let facts = task.basic_variables().flat_map(|it| task.values(it));
    let is_about_them = |atom: Atom| {
        atom.arguments.iter().map(Term::name).sorted().eq([character, place].into_iter().sorted())
    };
    facts
        .filter(|&it| task.atom(it).is_some_and(is_about_them))
        .max_by_key(|it| task.variables[it.variable()].size())
}

impl Character {
    /// The fewest of its own steps that take it to a place.
    pub(super) fn way_to(&self, task: &Task, start: &State, place: Fact) -> Option<Vec<ActionId>> {
        let is_travel = |&action: &ActionId| {
            task.actions()[action].effects.iter().any(|it| it.fact.variable == place.variable)
        };
        let travels = self.own_actions.iter().copied().filter(is_travel).collect_vec();
        let mut pending = VecDeque::from([(start.clone(), Vec::new())]);
        let mut seen = FxHashSet::default();
        while let Some((state, way)) = pending.pop_front() {
            if task.has(&state, place) {
                return Some(way);
            }
            if !seen.insert(task.fact_of(&state, place.variable())) {
                continue;
            }
            for &travel in &travels {
                if task.is_applicable(&state, travel) {
                    pending.push_back((task.apply(&state, travel), [&way[..], &[travel]].concat()));
                }
            }
        }
        None
    }
}
