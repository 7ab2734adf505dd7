//! The states from which a win can be reached.
//!
//! A backward search would need every edge in memory. Most states can be shown live without that:
//! a live state's parent is live, and a sweep in breadth-first order finds the states that can step
//! to one already known. Only the edges among what is left are stored.

use fixedbitset::FixedBitSet;

use super::graph::{Graph, Predecessors, RUN, RUNS};
use crate::{Budget, Outcome, Stop};

/// The wins, and the states that lead to one. The graph must be complete.
pub(crate) fn live_states(graph: &Graph<'_>, budget: &mut Budget) -> Result<FixedBitSet, Stop> {
    let mut live = FixedBitSet::with_capacity(graph.len());
    (0..graph.len())
        .filter(|&id| graph.outcome(id) == Outcome::Win)
        .for_each(|id| mark(graph, &mut live, id));
    if live.is_clear() {
        return Ok(live);
    }

    let mut edges: Vec<(u32, u32)> = Vec::new();
    let mut first = 0;
    while first < graph.len() {
        // Short rounds let liveness spread further within the sweep.
        let end = graph.len().min(first + (first / 16).clamp(RUN, RUN * RUNS));
        let round: Vec<u32> = (first..end).filter(|&id| !live[id]).map(|id| id as u32).collect();
        first = end;
        let mut found = Vec::new();
        let edge = |from: usize, _, to: usize| Some((from as u32, to as u32));
        graph.collect_edges(&round, budget, edge, |run, _| {
            found.extend(run);
            Ok(())
        })?;
        for &(from, to) in &found {
            if live[to as usize] {
                mark(graph, &mut live, from as usize);
            }
        }
        edges.extend(found.into_iter().filter(|&(from, _)| !live[from as usize]));
        budget.fit(graph.bytes() + 4 * graph.len() + 12 * edges.len())?;
    }

    budget.spend(20 * edges.len())?;
    let predecessors = Predecessors::new(graph.len(), &edges);
    let mut pending: Vec<usize> =
        live.ones().filter(|&id| predecessors.of(id).next().is_some()).collect();
    while let Some(id) = pending.pop() {
        pending.extend(predecessors.of(id).filter(|&source| !live.put(source)));
    }
    Ok(live)
}

fn mark(graph: &Graph<'_>, live: &mut FixedBitSet, mut id: usize) {
    while !live.put(id) {
        id = graph.parent(id);
    }
}
