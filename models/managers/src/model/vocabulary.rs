//! How a world's positions and moves are numbered for a network.

use aem_engine::Task;
use aem_semantics::{Name, Side, Term};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::CLOCKS;

/// A network's inputs are the clocks and then the facts. A policy's outputs are the pass and then the moves.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Vocabulary {
    pub facts: Vec<String>,
    pub moves: Vec<String>,
    /// Changes with the world's meaning, and not with its layout or comments.
    pub fingerprint: String,
}

impl Vocabulary {
    pub fn of(task: &Task) -> Self {
        let facts = (0..task.variables.len()).flat_map(|variable| task.values(variable));
        let moves =
            task.actions().keys().map(|action| task.name_move(action).to_string()).collect_vec();
        Self {
            facts: facts.filter_map(|fact| Some(task.atom(fact)?.to_string())).collect(),
            fingerprint: fingerprint(task, &moves),
            moves,
        }
    }

    /// Whether it was made for a world that means the same, by whichever version of the grounder.
    pub fn is_of(&self, task: &Task) -> bool {
        self.fingerprint == fingerprint(task, &self.moves)
    }

    pub fn input_count(&self) -> usize {
        CLOCKS.len() + self.facts.len()
    }

    pub fn option_count(&self) -> usize {
        1 + self.moves.len()
    }

    /// For each of our inputs, the same one of `other`'s.
    pub(super) fn inputs_in(&self, other: &Self) -> Vec<Option<usize>> {
        correspondence(CLOCKS.len(), &self.facts, &other.facts)
    }

    pub(super) fn options_in(&self, other: &Self) -> Vec<Option<usize>> {
        correspondence(1, &self.moves, &other.moves)
    }
}

fn correspondence(shared: usize, ours: &[String], theirs: &[String]) -> Vec<Option<usize>> {
    let index: rustc_hash::FxHashMap<&String, usize> = theirs.iter().zip(shared..).collect();
    (0..shared).map(Some).chain(ours.iter().map(|name| index.get(name).copied())).collect()
}

/// Those of some `moves` that are the manager's. Grounding may have seen since that one is impossible.
fn managers_moves<'a>(task: &Task, moves: &'a [String]) -> Vec<&'a String> {
    let grounded = task.actions().keys().map(|action| task.name_move(action));
    let grounded = grounded.map(|it| (it.to_string(), it.side)).into_group_map();
    let by_the_cast = |text: &str| {
        let words = text.trim_matches(['(', ')']).split(' ').map(Name::from).collect_vec();
        let action = task.world.actions.iter().find(|it| it.name == words[0])?;
        Some(task.world.cast.owner(action, &words[1..].iter().collect_vec()).side)
    };
    let mut owned = Vec::new();
    for text in moves.iter().unique() {
        // Several actions may share a name.
        let sides =
            grounded.get(text).cloned().unwrap_or_else(|| Vec::from_iter(by_the_cast(text)));
        owned.extend(sides.into_iter().filter(|&it| it == Side::Manager).map(|_| text));
    }
    owned
}

/// Stored models hold this, so it is made from text that no change to our own types alters.
fn fingerprint(task: &Task, moves: &[String]) -> String {
    let world = &task.source;
    let objects =
        world.objects.iter().map(|it| format!("{} - {}", it.name, it.types.iter().join(" ")));
    let actions = world.schemas().map(|action| {
        let effects = action.effects.iter().map(|it| {
            let bound = it.variables.iter().join(" ");
            let condition = it.condition.iter().join(" ");
            format!(
                "{bound}:{condition}+{}-{}",
                itertools::chain(
                    it.adds.iter().map(ToString::to_string),
                    it.assignments.iter().map(ToString::to_string)
                )
                .join(" "),
                it.deletes.iter().join(" ")
            )
        });
        let parameters = action.parameters.iter().join(" ");
        let precondition = action.precondition.iter().join(" ");
        format!("{} {parameters}:{precondition}:{}", action.name, effects.format(";"))
    });
    let axioms = world
        .axioms
        .iter()
        .map(|it| format!("{} {}:{}", it.predicate, it.parameters.iter().join(" "), it.body));
    let init = world.init.iter().map(|atom| format!("init {atom}"));
    let goal = world.goal.iter().flatten().map(|part| format!("goal {part}"));
    let endings = world.endings.iter().map(|it| format!("ending {} {}", it.condition, it.reward.0));
    let owned = managers_moves(task, moves).into_iter().map(|it| format!("manager {it}"));
    let values = world.values.iter().map(|(fluent, value)| format!("init {fluent} {value}"));
    let intentional = if world.is_intentional() { &world.actions.raw[..] } else { &[] };
    let agents = intentional.iter().map(|action| {
        format!(
            "{} {} {}",
            action.name,
            action.agents.iter().flatten().map(Term::name).join(" "),
            world.intention_depth
        )
    });
    let lines =
        itertools::chain!(objects, actions, axioms, init, goal, endings, owned, values, agents);
    format!("{:032x}", xxh3_128(lines.sorted().join("\n").as_bytes()))
}
