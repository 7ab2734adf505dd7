//! One cached search over stories, for both `drama` and `ttd` (Nelson and Mateas 2008).
//!
//! The search deepens for as long as it can afford to sample each leaf a few times, and spends what is
//! left on more samples. A sample finishes the story with no more interventions, and lets what was
//! temporarily denied happen (SAS+). The tree is kept from one decision to the next, and has an answer
//! whenever it is stopped.

use std::rc::Rc;
use std::time::{Duration, Instant};

use aem_game::plot::{InterventionId, PlotGraph, PlotHistory, SmallSet, Taste};
use aem_game::{Random, Reason, random_stream};
use itertools::Itertools;
use rand::RngCore;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;
use statrs::statistics::Statistics;

use super::clocks::ExponentialClocks;
use super::objective::{Judge, Objective};
use super::tree::{Branch, Node};

/// With fewer, the best of many leaves is mostly the luckiest.
const SAMPLES_TO_DEEPEN: usize = 24;
const MAX_NODES: usize = 300_000;
/// Under a target from quality, a gain of one standard deviation multiplies a story's mass by e to this power.
const SHARPNESS: f64 = 20.0;
const CALIBRATION_STORIES: usize = 200;
/// How many states are searched for a win before a denial is given up as unsafe.
const MAX_CHECKED_STATES: usize = 2_000;
/// A smaller gain in quality is a rounding error.
const LEAST_GAIN: f64 = 1e-12;

/// For one decision.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How many stories may be sampled.
    pub(super) samples: usize,
    pub(super) time: Option<Duration>,
    /// In plot points.
    pub(super) depth: usize,
}

#[derive(Clone)]
pub(super) struct StorySearch {
    graph: PlotGraph,
    limits: Limits,
    objective: Objective,
    taste: Option<Taste>,
    /// The branch that was last chosen, and what it was searched for. Copies share it.
    kept: Option<(Objective, Rc<Branch>)>,
}

impl StorySearch {
    pub(super) fn for_quality(graph: PlotGraph, limits: Limits) -> Self {
        Self { graph, limits, objective: Objective::Quality, taste: None, kept: None }
    }

    /// Aims at the distribution of the example stories, or else at one that favours quality.
    pub(super) fn for_variety(graph: PlotGraph, limits: Limits) -> Self {
        let search = Self::for_quality(graph, limits);
        let task = &search.graph.game.task;
        if !task.world.drama.examples.is_empty() {
            return Self { objective: Objective::Examples, ..search };
        }
        let start = PlotHistory::new(task, task.initial_state());
        let sample = |number| search.sample(&start, &mut random_stream(0, number));
        let spread = (0..CALIBRATION_STORIES).map(sample).std_dev().max(0.01);
        Self { objective: Objective::Tilted { sharpness: SHARPNESS / spread }, ..search }
    }

    pub(super) fn set_taste(&mut self, taste: &Taste) {
        if self.taste.as_ref() != Some(taste) {
            self.taste = Some(taste.clone());
            self.forget();
        }
    }

    pub(super) fn forget(&mut self) {
        self.kept = None;
    }

    /// `None` is to do nothing.
    pub(super) fn decide(
        &mut self,
        history: &PlotHistory,
        random: &mut Random,
    ) -> Option<(InterventionId, Reason)> {
        if self.objective != Objective::Quality {
            let (root, depth) = self.search(history, self.objective, random);
            if let Some(mix) = self.judge(self.objective).mix(&root, depth) {
                let weighted = mix.into_iter().enumerate().collect_vec();
                let intervention = self.choose(self.objective, root, &weighted, random)?;
                return Some((intervention, Reason::TargetDistribution));
            }
        }
        // Also the fallback, where the story has left the target.
        let (root, depth) = self.search(history, Objective::Quality, random);
        let judge = self.judge(Objective::Quality);
        let expected = root.branches.iter().map(|it| judge.expectation(it, depth)).collect_vec();
        let mut best = 0;
        for branch in 1..expected.len() {
            if expected[branch] > expected[best] + LEAST_GAIN {
                best = branch;
            }
        }
        let intervention = self.choose(Objective::Quality, root, &[(best, 1.0)], random)?;
        Some((
            intervention,
            Reason::BetterStory { quality: expected[best], otherwise: expected[0] },
        ))
    }

    /// Draws one of the root's branches by its weight, and keeps it for the next decision.
    fn choose(
        &mut self,
        objective: Objective,
        mut root: Node,
        weighted: &[(usize, f64)],
        random: &mut Random,
    ) -> Option<InterventionId> {
        let drawn = weighted.choose_weighted(random, |(_, weight)| *weight);
        let branch = root.branches.swap_remove(drawn.map_or(0, |(branch, _)| *branch));
        let intervention = branch.intervention;
        self.kept = Some((objective, Rc::new(branch)));
        intervention
    }

    fn judge(&self, objective: Objective) -> Judge<'_> {
        Judge { objective, graph: &self.graph, taste: self.taste.as_ref() }
    }

    /// The tree, and the depth to which all of it has been sampled.
    fn search(
        &mut self,
        history: &PlotHistory,
        objective: Objective,
        random: &mut Random,
    ) -> (Node, usize) {
        // Some platforms have no clock.
        let began = self.limits.time.map(|_| Instant::now());
        let mut root = self.recall(history, objective);
        root.expand(&self.graph);
        root.branches.retain(|branch| self.is_safe(branch));
        // The mass of the examples is known at any node, so there is nothing to search for.
        if objective == Objective::Examples || root.branches.len() < 2 {
            return (root, 1);
        }
        let depth = self.sample_tree(&mut root, began, random.next_u64());
        (root, depth)
    }

    fn sample_tree(&self, root: &mut Node, began: Option<Instant>, seed: u64) -> usize {
        let has_time =
            || self.limits.time.zip(began).is_none_or(|(time, began)| began.elapsed() < time);
        let mut samples_left = self.limits.samples;
        let mut depth = 1;
        let mut sampled_depth = 1;
        for round in 0.. {
            let mut leaves = Vec::new();
            root.gather(depth, &mut leaves);
            for leaf in &mut leaves {
                if round > 0 && !has_time() {
                    break;
                }
                // Every leaf meets the same luck, so that what differs between them is the intervention.
                leaf.total += self.sample(&leaf.history, &mut random_stream(seed, round));
                leaf.samples += 1;
            }
            samples_left = samples_left.saturating_sub(leaves.len());
            let is_sampled = leaves.iter().all(|leaf| leaf.samples >= SAMPLES_TO_DEEPEN);
            if is_sampled {
                sampled_depth = depth;
            }
            if leaves.is_empty() || samples_left < leaves.len() || !has_time() {
                break;
            }
            let room = self.affordable_samples(samples_left, began) / SAMPLES_TO_DEEPEN;
            if is_sampled && depth < self.limits.depth && self.deepen(leaves, room.min(MAX_NODES)) {
                depth += 1;
            }
        }
        sampled_depth
    }

    /// Those that are left, or as many as the time left allows at the pace so far.
    fn affordable_samples(&self, samples_left: usize, began: Option<Instant>) -> usize {
        let Some((time, began)) = self.limits.time.zip(began) else { return samples_left };
        let spent = began.elapsed();
        let taken = (self.limits.samples - samples_left) as f64;
        samples_left.min((taken * time.saturating_sub(spent).div_duration_f64(spent)) as usize)
    }

    /// Expands the leaves, and says whether their children are at most `room`.
    fn deepen(&self, leaves: Vec<&mut Node>, room: usize) -> bool {
        let mut width = 0;
        for leaf in leaves {
            leaf.expand(&self.graph);
            width += leaf.child_count();
            if width > room {
                return false;
            }
        }
        true
    }

    /// The node for this story, with all that the last decision found below it.
    fn recall(&mut self, history: &PlotHistory, objective: Objective) -> Node {
        if let Some((searched_for, branch)) = self.kept.take()
            && searched_for == objective
            && let Some(place) = branch.outcomes.iter().position(|it| it.node.history == *history)
        {
            return Rc::unwrap_or_clone(branch).outcomes.swap_remove(place).node;
        }
        Node::new(history.clone(), None)
    }

    /// A denial or a cause must leave a win that can be found, with all that is denied so far.
    fn is_safe(&self, branch: &Branch) -> bool {
        let denied = branch.outcomes[0].node.history.denied;
        if branch.intervention.is_none() || denied.is_empty() {
            return true;
        }
        let nodes = branch.outcomes.iter().map(|outcome| &outcome.node);
        let mut pending =
            nodes.map(|it| (it.history.state.clone(), it.history.happened, it.end)).collect_vec();
        let mut seen = FxHashSet::default();
        while seen.len() < MAX_CHECKED_STATES
            && let Some((state, happened, end)) = pending.pop()
        {
            if end.is_some_and(|end| self.graph.game.is_win(end)) {
                return true;
            }
            if end.is_some() || !seen.insert((state.clone(), happened)) {
                continue;
            }
            for step in self.graph.successors(&state, happened).enabled() {
                if !step.points.intersects(denied) {
                    pending.push((step.state.clone(), happened | step.points, step.end));
                }
            }
        }
        false
    }

    /// The quality of one way for the story to go on by itself.
    fn sample(&self, so_far: &PlotHistory, random: &mut Random) -> f64 {
        let plot = &self.graph.plot;
        let mut history = so_far.clone();
        history.suspended = SmallSet::EMPTY;
        let mut clocks = ExponentialClocks::new(plot.point_count(), random);
        loop {
            let next = self.graph.successors(&history.state, history.happened);
            let prospects = history.prospects(plot, &next);
            let Some(step) = clocks.first_to_run_out(&prospects, random) else { return 0.0 };
            history.record(plot, &next, step.points, &step.state);
            if let Some(end) = step.end {
                return self.judge(Objective::Quality).worth(&history, end);
            }
        }
    }
}
