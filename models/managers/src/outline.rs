//! A story's shape: its states, condensed between the points of no return.
//!
//! States that can reach each other are one stage. Where that leaves too many to read, stages that
//! lie equally deep in the story and are equally safe are merged, and then neighbouring depths.

use std::collections::{BTreeMap, BTreeSet};

use aem_engine::{ActionId, Atlas, Move};
use aem_semantics::{Atom, Side};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{End, Game};

const MAX_STAGES: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Whether the manager can keep the story winnable from all of its states, from some, or none.
    Safe,
    Risky,
    Unsafe,
    Goal,
    Ending(usize),
    DeadEnd,
}

pub struct Stage {
    pub kind: Kind,
    pub states: usize,
    /// What holds in all its states and not at the start, and the reverse.
    pub gained: Vec<Atom>,
    pub lost: Vec<Atom>,
}

pub struct Outline {
    /// The first has the start.
    pub stages: Vec<Stage>,
    /// The moves from one stage to another.
    pub passages: BTreeMap<(usize, usize), Vec<Move>>,
}

impl Outline {
    pub fn new(game: &Game, atlas: &Atlas) -> Self {
        let stage_of = stages(game, atlas);
        let mut members: Vec<Vec<usize>> =
            vec![Vec::new(); stage_of.iter().flatten().max().map_or(0, |it| it + 1)];
        let mut passages: BTreeMap<(usize, usize), BTreeSet<ActionId>> = BTreeMap::new();
        for (id, &stage) in stage_of.iter().enumerate() {
            let Some(from) = stage else { continue };
            members[from].push(id);
            for edge in atlas.all_moves(id) {
                if let Some(to) = stage_of[edge.to as usize].filter(|&to| to != from) {
                    passages.entry((from, to)).or_default().insert(edge.action as ActionId);
                }
            }
        }
        let named = |actions: BTreeSet<ActionId>| {
            actions.into_iter().map(|it| game.task.name_move(it)).collect()
        };
        Self {
            stages: members.iter().map(|members| describe(game, atlas, members)).collect(),
            passages: passages.into_iter().map(|(ends, actions)| (ends, named(actions))).collect(),
        }
    }
}

fn kind(game: &Game, atlas: &Atlas, members: &[usize]) -> Kind {
    let safe = members.iter().filter(|&&id| atlas.is_safe(id, Side::Player)).count();
    match game.end_of(atlas, members[0]) {
        Some(End::Goal) => Kind::Goal,
        Some(End::Ending(index)) => Kind::Ending(index),
        Some(_) => Kind::DeadEnd,
        None if safe == members.len() => Kind::Safe,
        None if safe == 0 => Kind::Unsafe,
        None => Kind::Risky,
    }
}

/// The stage of each state that a game can meet.
fn stages(game: &Game, atlas: &Atlas) -> Vec<Option<usize>> {
    let edges = (0..atlas.state_count())
        .flat_map(|id| atlas.all_moves(id).iter().map(move |it| (id as u32, it.to)));
    let mut graph = DiGraph::<(), ()>::from_edges(edges);
    (graph.node_count()..atlas.state_count()).for_each(|_| _ = graph.add_node(()));
    let components = kosaraju_scc(&graph)
        .into_iter()
        .rev()
        .map(|it| it.iter().map(|node| node.index()).collect_vec());

    // Sources come first, so a component's depth is known when its turn comes.
    let mut depths: Vec<Option<usize>> = vec![None; atlas.state_count()];
    depths[0] = Some(0);
    let mut met = Vec::new();
    for members in components {
        let Some(depth) = members.iter().filter_map(|&id| depths[id]).max() else { continue };
        for edge in members.iter().flat_map(|&id| atlas.all_moves(id)) {
            depths[edge.to as usize] = depths[edge.to as usize].max(Some(depth + 1));
        }
        met.push((depth, kind(game, atlas, &members), members));
    }

    let key = |coarseness: usize, index: usize| match &met[index] {
        (_, kind, _) if *kind >= Kind::Goal => (usize::MAX, *kind, 0),
        (depth, kind, _) if coarseness == 0 => (*depth, *kind, index),
        (depth, kind, _) if coarseness == 1 => (*depth, *kind, 0),
        (depth, ..) => (depth.div_ceil(coarseness - 1), Kind::Safe, 0),
    };
    let keys = |coarseness: usize| {
        (0..met.len()).map(|index| key(coarseness, index)).collect::<BTreeSet<_>>()
    };
    let is_readable = |&coarseness: &usize| {
        keys(coarseness).iter().filter(|it| it.0 != usize::MAX).count() <= MAX_STAGES
    };
    let coarseness = (0..).find(is_readable).unwrap_or(0);
    let numbers: BTreeMap<_, usize> = keys(coarseness).into_iter().zip(0..).collect();
    let mut stage_of = vec![None; atlas.state_count()];
    for (index, (.., members)) in met.iter().enumerate() {
        members.iter().for_each(|&id| stage_of[id] = Some(numbers[&key(coarseness, index)]));
    }
    stage_of
}

fn describe(game: &Game, atlas: &Atlas, members: &[usize]) -> Stage {
    let (task, mut gained, mut lost) = (&game.task, Vec::new(), Vec::new());
    for variable in task.basic_variables() {
        let initial = task.fact_of(atlas.state(0), variable);
        let facts: BTreeSet<_> =
            members.iter().map(|&id| task.fact_of(atlas.state(id), variable)).collect();
        match facts.iter().exactly_one().ok().and_then(|&only| task.atom(only)) {
            _ if facts.contains(&initial) => {}
            Some(atom) => gained.push(atom),
            None => lost.extend(task.atom(initial)),
        }
    }
    Stage { kind: kind(game, atlas, members), states: members.len(), gained, lost }
}
