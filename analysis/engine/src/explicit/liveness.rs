//! The states from which a win can be reached.
//!
//! A backward search would need every edge in memory. Most states can be shown live without that:
//! a live state's parent is live, and a sweep in breadth-first order finds the states that can step
//! to one already known. Only the edges among what is left are stored.

use aem_semantics::ids::IdSet;

use super::StateId;
use super::graph::{Graph, Predecessors, RUN, RUNS};
use crate::{Budget, Outcome, Stop};

/// The wins, and the states that lead to one. The graph must be complete.
pub(crate) fn live_states(graph: &Graph<'_>, budget: &mut Budget) -> Result<IdSet<StateId>, Stop> {
    let mut live = IdSet::with_capacity(graph.len());
    for id in graph.ids() {
        if graph.outcome(id) == Outcome::Win {
            mark(graph, &mut live, id);
        }
    }
    if live.is_empty() {
        return Ok(live);
    }

    let mut edges = Vec::new();
    let mut first = 0;
    while first < graph.len() {
        // Short rounds let liveness spread further within the sweep.
        let end = graph.len().min(first + (first / 16).clamp(RUN, RUN * RUNS));
        let round: Vec<_> =
            (first..end).map(StateId::new).filter(|&id| !live.contains(id)).collect();
        first = end;
        let mut found = Vec::new();
        let edge = |from, _, to| Some((from, to));
        graph.collect_edges(&round, budget, edge, |run, _| {
            found.extend(run);
            Ok(())
        })?;
        for &(from, to) in &found {
            if live.contains(to) {
                mark(graph, &mut live, from);
            }
        }
        edges.extend(found.into_iter().filter(|&(from, _)| !live.contains(from)));
        budget.fit(graph.bytes() + 4 * graph.len() + 12 * edges.len())?;
    }

    budget.spend(20 * edges.len())?;
    let predecessors = Predecessors::new(graph.len(), &edges);
    let mut pending: Vec<_> =
        live.iter().filter(|&id| predecessors.of(id).next().is_some()).collect();
    while let Some(id) = pending.pop() {
        for source in predecessors.of(id) {
            if live.insert(source) {
                pending.push(source);
            }
        }
    }
    Ok(live)
}

fn mark(graph: &Graph<'_>, live: &mut IdSet<StateId>, mut id: StateId) {
    while live.insert(id) {
        id = graph.parent(id);
    }
}
