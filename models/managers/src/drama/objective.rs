//! What the search wants of a story, and so how a node is backed up and what is chosen at the root.
//!
//! `drama` takes the best expected quality. `ttd` sums the target's mass, and mixes interventions so
//! as to come nearest to it.

use aem_game::End;
use aem_game::plot::{PlotGraph, PlotHistory, Taste};
use itertools::Itertools;
use statrs::statistics::Statistics;

use super::divergence::nearest_mix;
use super::tree::{Branch, Node, Outcome};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objective {
    Quality,
    /// Stories have mass by the quality that their interventions lead one to expect. The luck of the player's
    /// choices is left out, since a target that counted on it could not be met.
    Tilted {
        sharpness: f64,
    },
    /// Stories have the mass that the author's examples give them.
    Examples,
}

/// An objective, with all that it needs to put a number on a story.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) objective: Objective,
    pub(super) graph: &'a PlotGraph,
    pub(super) taste: Option<&'a Taste>,
}

impl Judge<'_> {
    /// Of a story that has ended.
    pub(super) fn worth(&self, history: &PlotHistory, end: End) -> f64 {
        let quality = history.quality(&self.graph.game, &self.graph.plot, end);
        match self.taste {
            Some(taste) if end != End::DeadEnd => taste.blend(history, quality),
            _ => quality,
        }
    }

    /// `depth` is that to which all of the tree has been sampled.
    pub(super) fn expectation(&self, branch: &Branch, depth: usize) -> f64 {
        branch.outcomes.iter().map(|it| it.chance * self.value(&it.node, depth - 1)).sum()
    }

    fn value(&self, node: &Node, depth: usize) -> f64 {
        if let Some(end) = node.end {
            return self.worth(&node.history, end);
        }
        if depth == 0 {
            return node.total / node.samples.max(1) as f64;
        }
        let expectations = node.branches.iter().map(|branch| self.expectation(branch, depth));
        let Objective::Tilted { sharpness } = self.objective else {
            return expectations.fold(0.0, f64::max);
        };
        // The mean mass, as the quality that would have it.
        let expected = expectations.collect_vec();
        let best = expected.iter().copied().fold(0.0, f64::max);
        best + libm::log(expected.iter().map(|it| libm::exp(sharpness * (it - best))).mean())
            / sharpness
    }

    /// The chance to give each of the root's branches, or `None` where the target has no mass left.
    ///
    /// An example is a sequence of plot points, so interventions that lead to one point share an
    /// outcome. Quality tells them apart.
    pub(super) fn mix(&self, root: &Node, depth: usize) -> Option<Vec<f64>> {
        let expected = root.branches.iter().map(|it| self.expectation(it, depth)).collect_vec();
        let best = expected.iter().copied().fold(0.0, f64::max);
        let mut keys = Vec::new();
        let mut masses = Vec::new();
        let mut chances_by_branch = Vec::new();
        for (branch, expected) in root.branches.iter().zip(expected) {
            let mut chances = Vec::new();
            for Outcome { chance, node } in &branch.outcomes {
                let (told_apart_by, mass) = match self.objective {
                    Objective::Tilted { sharpness } => {
                        (branch.intervention, chance * libm::exp(sharpness * (expected - best)))
                    }
                    _ => (None, self.mass_of_examples(node)),
                };
                let key = (node.history.happened, told_apart_by);
                let outcome = keys.iter().position(|it| *it == key).unwrap_or(keys.len());
                if outcome == keys.len() {
                    keys.push(key);
                    masses.push(mass);
                }
                chances.push((outcome, *chance));
            }
            chances_by_branch.push(chances);
        }
        if masses.iter().sum::<f64>() <= 0.0 {
            return None;
        }
        Some(nearest_mix(&chances_by_branch, &masses))
    }

    /// Of the examples that begin as this story does.
    fn mass_of_examples(&self, node: &Node) -> f64 {
        if node.end == Some(End::DeadEnd) {
            return 0.0;
        }
        let told = node.history.points().collect_vec();
        let examples = self.graph.game.task.world.drama.examples.iter();
        examples.filter(|(points, _)| points.starts_with(&told)).map(|(_, weight)| weight.0).sum()
    }
}
