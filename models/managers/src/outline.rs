//! A story's shape: its states, condensed between the points of no return.
//!
//! States that can reach each other are one stage. Where that leaves too many to read, stages that
//! lie about equally deep in the story are merged, and moves that skip a stage are left out.

use std::collections::{BTreeMap, BTreeSet};

use aem_engine::{ActionId, Move, SolvedGraph, StateId};
use aem_semantics::ids::IdVec;
use aem_semantics::{Atom, Side};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{End, Game};

const MAX_STAGES: usize = 9;
const MERGED_STAGES: usize = 5;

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
    pub fn new(game: &Game, graph: &SolvedGraph) -> Self {
        let (stage_of, is_merged) = stages(game, graph);
        let mut members =
            vec![BTreeSet::new(); stage_of.iter().flatten().max().map_or(1, |it| it + 1)];
        members[0].insert(StateId::START);
        let mut passages: BTreeMap<(usize, usize), BTreeSet<ActionId>> = BTreeMap::new();
        // Each stage has ends of its own, which spares the picture lines from top to bottom.
        let mut ends: BTreeMap<(usize, Kind), usize> = BTreeMap::new();
        for (id, from) in stage_of.iter_enumerated().filter_map(|(id, stage)| Some((id, (*stage)?)))
        {
            members[from].insert(id);
            for edge in graph.all_moves(id) {
                let target = edge.to;
                let to = stage_of[target].unwrap_or_else(|| {
                    *ends.entry((from, kind(game, graph, &[target]))).or_insert(members.len())
                });
                members.resize_with(members.len().max(to + 1), BTreeSet::new);
                members[to].insert(target);
                if to != from {
                    passages.entry((from, to)).or_default().insert(edge.action);
                }
            }
        }
        if is_merged {
            let all: BTreeSet<(usize, usize)> = passages.keys().copied().collect();
            passages.retain(|&(from, to), _| {
                !all.contains(&(from, from + 1)) || to <= from + 1 || ends.values().contains(&to)
            });
        }
        let members = members.into_iter().map(Vec::from_iter).collect_vec();
        let named = |actions: BTreeSet<ActionId>| {
            actions.into_iter().map(|it| game.task.name_move(it)).collect()
        };
        Self {
            stages: members.iter().map(|members| describe(game, graph, members)).collect(),
            passages: passages.into_iter().map(|(ends, actions)| (ends, named(actions))).collect(),
        }
    }
}

fn kind(game: &Game, graph: &SolvedGraph, members: &[StateId]) -> Kind {
    let safe = members.iter().filter(|&&id| graph.is_safe(id, Side::Player)).count();
    match game.end_of(graph, members[0]) {
        Some(End::Goal) => Kind::Goal,
        Some(End::Ending(index)) => Kind::Ending(index),
        Some(_) => Kind::DeadEnd,
        None if safe == members.len() => Kind::Safe,
        None if safe == 0 => Kind::Unsafe,
        None => Kind::Risky,
    }
}

/// The stage of each state in which a game goes on, and whether stages had to be merged.
fn stages(game: &Game, graph: &SolvedGraph) -> (IdVec<StateId, Option<usize>>, bool) {
    let edges = graph.ids().flat_map(|id| {
        graph.all_moves(id).iter().map(move |it| (id.index() as u32, it.to.index() as u32))
    });
    let mut moves = DiGraph::<(), ()>::from_edges(edges);
    while moves.node_count() < graph.state_count() {
        moves.add_node(());
    }
    let components = kosaraju_scc(&moves)
        .into_iter()
        .rev()
        .map(|it| it.iter().map(|node| StateId::new(node.index())).collect_vec());

    // Sources come first, so a component's depth is known when its turn comes.
    let mut depths: IdVec<StateId, Option<usize>> = vec![None; graph.state_count()].into();
    depths[StateId::START] = Some(0);
    let mut met = Vec::new();
    for members in components {
        let Some(depth) = members.iter().filter_map(|&id| depths[id]).max() else { continue };
        for edge in members.iter().flat_map(|&id| graph.all_moves(id)) {
            depths[edge.to] = depths[edge.to].max(Some(depth + 1));
        }
        met.push((depth, kind(game, graph, &members), members));
    }

    met.retain(|(_, kind, _)| *kind < Kind::Goal);
    let deepest = met.iter().map(|(depth, ..)| *depth).max().unwrap_or(0);
    let is_merged = met.len() > MAX_STAGES;
    let key = |index: usize| match met[index].0 {
        depth if is_merged => (depth.div_ceil(deepest.div_ceil(MERGED_STAGES - 1).max(1)), 0),
        depth => (depth, index),
    };
    let keys: BTreeSet<_> = (0..met.len()).map(key).collect();
    let numbers: BTreeMap<_, usize> = keys.into_iter().zip(0..).collect();
    let mut stage_of = IdVec::from(vec![None; graph.state_count()]);
    for (index, (.., members)) in met.iter().enumerate() {
        members.iter().for_each(|&id| stage_of[id] = Some(numbers[&key(index)]));
    }
    (stage_of, is_merged)
}

fn describe(game: &Game, graph: &SolvedGraph, members: &[StateId]) -> Stage {
    let (task, mut gained, mut lost) = (&game.task, Vec::new(), Vec::new());
    for variable in task.basic_variables() {
        let initial = task.fact_of(graph.state(StateId::START), variable);
        let facts: BTreeSet<_> =
            members.iter().map(|&id| task.fact_of(graph.state(id), variable)).collect();
        match facts.iter().exactly_one().ok().and_then(|&only| task.atom(only)) {
            _ if facts.contains(&initial) => {}
            Some(atom) => gained.push(atom),
            None => lost.extend(task.atom(initial)),
        }
    }
    Stage { kind: kind(game, graph, members), states: members.len(), gained, lost }
}
