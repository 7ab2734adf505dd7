//! A story's shape: its states, condensed between the points of no return.
//!
//! States that can reach each other are one phase. Where that leaves too many to read, phases that
//! lie about equally deep in the story are merged, and moves that skip a phase are left out.

use std::collections::{BTreeMap, BTreeSet};

use aem_engine::{ActionId, Move, SolvedGraph, StateId};
use aem_game::{End, Game};
use aem_semantics::ids::IdVec;
use aem_semantics::{Atom, Side};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

const MAX_PHASES: usize = 9;
const MERGED_PHASES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Whether the manager can keep the story winnable from all of its states, from some, or none.
    Safe,
    Risky,
    Unsafe,
    Goal,
    Ending(usize),
    DeadEnd,
}

impl Standing {
    fn of(game: &Game, graph: &SolvedGraph, members: &[StateId]) -> Self {
        let safe = members.iter().filter(|&&id| graph.is_safe(id, Side::Player)).count();
        match game.end_in(graph, members[0]) {
            Some(End::Goal) => Self::Goal,
            Some(End::Ending(index)) => Self::Ending(index),
            Some(_) => Self::DeadEnd,
            None if safe == members.len() => Self::Safe,
            None if safe == 0 => Self::Unsafe,
            None => Self::Risky,
        }
    }

    pub fn ends_the_game(self) -> bool {
        matches!(self, Self::Goal | Self::Ending(_) | Self::DeadEnd)
    }
}

pub struct Phase {
    pub standing: Standing,
    pub states: usize,
    /// What holds in all its states and not at the start, and the reverse.
    pub gained: Vec<Atom>,
    pub lost: Vec<Atom>,
}

pub struct Outline {
    /// The first has the start.
    pub phases: Vec<Phase>,
    /// The moves from one phase to another.
    pub passages: BTreeMap<(usize, usize), Vec<Move>>,
}

impl Outline {
    /// `None` where the game has no solved graph.
    pub fn new(game: &Game) -> Option<Self> {
        let graph = game.solved_graph()?;
        let components = open_components(game, graph);
        let phase_of = number_phases(graph, &components);
        let count = phase_of.iter().flatten().max().map_or(1, |last| last + 1);
        let mut members = vec![BTreeSet::new(); count];
        members[0].insert(StateId::START);
        let mut passages: BTreeMap<(usize, usize), BTreeSet<ActionId>> = BTreeMap::new();
        // Each phase has ends of its own, which spares the picture lines from top to bottom.
        let mut ends: BTreeMap<(usize, Standing), usize> = BTreeMap::new();
        for id in graph.ids() {
            let Some(from) = phase_of[id] else { continue };
            members[from].insert(id);
            for edge in graph.all_moves(id) {
                let to = phase_of[edge.to].unwrap_or_else(|| {
                    let end = Standing::of(game, graph, &[edge.to]);
                    *ends.entry((from, end)).or_insert(members.len())
                });
                if to == members.len() {
                    members.push(BTreeSet::new());
                }
                members[to].insert(edge.to);
                if to != from {
                    passages.entry((from, to)).or_default().insert(edge.action);
                }
            }
        }
        if components.len() > MAX_PHASES {
            let all: BTreeSet<(usize, usize)> = passages.keys().copied().collect();
            passages.retain(|&(from, to), _| {
                let skips_a_phase = to > from + 1 && all.contains(&(from, from + 1));
                !skips_a_phase || ends.values().contains(&to)
            });
        }
        let phase = |members| describe(game, graph, &Vec::from_iter(members));
        let named = |actions| game.task.name_path(&Vec::from_iter(actions));
        Some(Self {
            phases: members.into_iter().map(phase).collect(),
            passages: passages.into_iter().map(|(ends, actions)| (ends, named(actions))).collect(),
        })
    }
}

/// States that can all reach each other.
struct Component {
    /// The most points of no return on a way here from the start.
    depth: usize,
    members: Vec<StateId>,
}

/// Those in which the game goes on, sources first.
fn open_components(game: &Game, graph: &SolvedGraph) -> Vec<Component> {
    let mut moves = DiGraph::<(), ()>::new();
    let nodes: IdVec<StateId, _> = graph.ids().map(|_| moves.add_node(())).collect();
    for id in graph.ids() {
        for edge in graph.all_moves(id) {
            moves.add_edge(nodes[id], nodes[edge.to], ());
        }
    }
    let mut depths: IdVec<StateId, Option<usize>> = vec![None; graph.state_count()].into();
    depths[StateId::START] = Some(0);
    let mut open = Vec::new();
    // Sources come first, so a component's depth is known when its turn comes.
    for component in kosaraju_scc(&moves).into_iter().rev() {
        let members = component.iter().map(|node| StateId::new(node.index())).collect_vec();
        let Some(depth) = members.iter().filter_map(|&id| depths[id]).max() else { continue };
        for edge in members.iter().flat_map(|&id| graph.all_moves(id)) {
            depths[edge.to] = depths[edge.to].max(Some(depth + 1));
        }
        if game.end_in(graph, members[0]).is_none() {
            open.push(Component { depth, members });
        }
    }
    open
}

/// The phase of each state in which a game goes on.
fn number_phases(graph: &SolvedGraph, components: &[Component]) -> IdVec<StateId, Option<usize>> {
    let deepest = components.iter().map(|it| it.depth).max().unwrap_or(0);
    let depths_per_phase = deepest.div_ceil(MERGED_PHASES - 1).max(1);
    let key = |index: usize| match components[index].depth {
        depth if components.len() > MAX_PHASES => (depth.div_ceil(depths_per_phase), 0),
        depth => (depth, index),
    };
    let keys: BTreeSet<(usize, usize)> = (0..components.len()).map(key).collect();
    let numbers: BTreeMap<(usize, usize), usize> = keys.into_iter().zip(0..).collect();
    let mut phase_of = IdVec::from(vec![None; graph.state_count()]);
    for (index, component) in components.iter().enumerate() {
        for &id in &component.members {
            phase_of[id] = Some(numbers[&key(index)]);
        }
    }
    phase_of
}

fn describe(game: &Game, graph: &SolvedGraph, members: &[StateId]) -> Phase {
    let task = &game.task;
    let standing = Standing::of(game, graph, members);
    let mut phase = Phase { standing, states: members.len(), gained: Vec::new(), lost: Vec::new() };
    for variable in task.basic_variables() {
        let initial = task.fact_of(graph.state(StateId::START), variable);
        let facts: BTreeSet<_> =
            members.iter().map(|&id| task.fact_of(graph.state(id), variable)).collect();
        if facts.contains(&initial) {
            continue;
        }
        match facts.iter().exactly_one().ok().and_then(|&only| task.atom(only)) {
            Some(atom) => phase.gained.push(atom),
            None => phase.lost.extend(task.atom(initial)),
        }
    }
    phase
}
