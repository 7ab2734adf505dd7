//! One cached search over stories, for both `drama` and `ttd` (Nelson and Mateas 2008).
//!
//! A node is a story so far. Its branches are the manager's interventions, and theirs are the plot
//! points that may follow. The search deepens for as long as it can afford to sample each leaf a few
//! times, and spends what is left on more samples. A sample finishes the story with no more
//! interventions, and lets what was temporarily denied happen (SAS+). The tree is kept from one decision
//! to the next, and has an answer whenever it is stopped.
//!
//! The two differ only in how a node is backed up and what is chosen. `drama` takes the best
//! expected quality. `ttd` sums the target's mass, and mixes interventions so as to come nearest to it.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::RngCore;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;
use statrs::statistics::Statistics;

use super::divergence::nearest_mix;
use super::race::Race;
use super::{Points, Stage, Step, Taste, Telling};
use crate::{End, Random};

/// With fewer, the best of many leaves is mostly the luckiest.
const SAMPLES_TO_DEEPEN: usize = 24;
const MAX_NODES: usize = 300_000;
/// Under a target from quality, a gain of one standard deviation multiplies a story's mass by e to this power.
const SHARPNESS: f64 = 20.0;
const CALIBRATION_STORIES: usize = 200;
/// How many scenes are searched for a win before a denial is given up as unsafe.
const MAX_CHECKED_SCENES: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The highest expected quality.
    Best,
    /// A distribution: that of the example stories, or else one that favours quality.
    Target,
}

/// For one decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// How many stories may be sampled.
    pub samples: usize,
    pub time: Option<Duration>,
    /// In plot points.
    pub depth: usize,
}

impl Effort {
    pub const USUAL: Self = Self { samples: 2_000, time: None, depth: usize::MAX };
}

#[derive(Clone, Copy, PartialEq)]
enum Objective {
    Quality,
    /// Stories have mass by the quality that their interventions lead one to expect. The luck of the player's
    /// choices is left out, since a target that counted on it could not be met.
    Tilted {
        sharpness: f64,
    },
    Examples,
}

struct Node {
    telling: Telling,
    end: Option<End>,
    samples: usize,
    total: f64,
    /// Doing nothing comes first.
    branches: Vec<Branch>,
}

struct Branch {
    lever: Option<usize>,
    outcomes: Vec<(f64, Node)>,
}

impl Node {
    fn new(telling: Telling, end: Option<End>) -> Self {
        Self { telling, end, samples: 0, total: 0.0, branches: Vec::new() }
    }

    fn children(&mut self) -> impl Iterator<Item = &mut Self> {
        self.branches.iter_mut().flat_map(|branch| &mut branch.outcomes).map(|(_, node)| node)
    }

    /// The stories that are still open `depth` points from here.
    fn gather<'n>(&'n mut self, depth: usize, leaves: &mut Vec<&'n mut Self>) {
        match (self.end, depth) {
            (Some(_), _) => {}
            (None, 0) => leaves.push(self),
            (None, _) => self.children().for_each(|child| child.gather(depth - 1, leaves)),
        }
    }
}

pub struct Director<'g> {
    pub stage: Stage<'g>,
    effort: Effort,
    objective: Objective,
    taste: Option<Taste>,
    /// The tree of the last decision.
    cache: Option<(Objective, Node)>,
}

impl<'g> Director<'g> {
    pub fn new(stage: Stage<'g>, purpose: Purpose, effort: Effort) -> Self {
        let mut director =
            Self { stage, effort, objective: Objective::Quality, taste: None, cache: None };
        let game = director.stage.game;
        if purpose == Purpose::Target && !game.task.world.drama.examples.is_empty() {
            director.objective = Objective::Examples;
        } else if purpose == Purpose::Target {
            let start = Telling::new(&game.task, game.start().state);
            let qualities = (0..CALIBRATION_STORIES)
                .map(|it| director.sample(&start, &mut crate::seeded((0, it))))
                .collect_vec();
            let spread = qualities.iter().std_dev().max(0.01);
            director.objective = Objective::Tilted { sharpness: SHARPNESS / spread };
        }
        director
    }

    /// The same, with no tree.
    pub fn afresh(&self) -> Self {
        Self { stage: self.stage.clone(), taste: self.taste.clone(), cache: None, ..*self }
    }

    pub fn suit(&mut self, taste: Taste) {
        (self.taste, self.cache) = (Some(taste), None);
    }

    pub fn forget(&mut self) {
        self.cache = None;
    }

    /// `None` is to do nothing.
    pub fn decide(&mut self, telling: &Telling, random: &mut Random) -> Option<usize> {
        self.weigh(telling, random).choose_weighted(random, |it| it.1).ok().and_then(|it| it.0)
    }

    /// Each safe intervention with its expected quality, after doing nothing with its own.
    pub fn appraise(
        &mut self,
        telling: &Telling,
        random: &mut Random,
    ) -> Vec<(Option<usize>, f64)> {
        let (root, depth) = self.search(telling, Objective::Quality, random);
        let expected = root
            .branches
            .iter()
            .map(|it| (it.lever, self.expectation(it, depth, Objective::Quality)))
            .collect();
        self.cache = Some((Objective::Quality, root));
        expected
    }

    /// Each intervention with its chance.
    fn weigh(&mut self, telling: &Telling, random: &mut Random) -> Vec<(Option<usize>, f64)> {
        if self.objective != Objective::Quality {
            let (root, depth) = self.search(telling, self.objective, random);
            let mix = self.mix(&root, depth);
            self.cache = Some((self.objective, root));
            if let Some(mix) = mix {
                return mix;
            }
        }
        // Also the fallback, where the story has left the target.
        let best = self
            .appraise(telling, random)
            .into_iter()
            .reduce(|best, it| if it.1 > best.1 + 1e-12 { it } else { best });
        best.map(|(lever, _)| (lever, 1.0)).into_iter().collect()
    }

    /// The tree, and the depth to which all of it has been sampled.
    fn search(
        &mut self,
        telling: &Telling,
        objective: Objective,
        random: &mut Random,
    ) -> (Node, usize) {
        let deadline = self.effort.time.map(|time| Instant::now() + time);
        let mut root = self.recall(telling, objective);
        self.expand(&mut root);
        root.branches.retain(|branch| self.is_safe(branch));
        // The mass of the examples is known at any node, so there is nothing to search for.
        if objective == Objective::Examples || root.branches.len() < 2 {
            return (root, 1);
        }
        let (seed, mut left, mut depth, mut settled) =
            (random.next_u64(), self.effort.samples, 1, 1);
        let has_time = || deadline.is_none_or(|it| Instant::now() < it);
        for round in 0.. {
            let mut leaves = Vec::new();
            root.gather(depth, &mut leaves);
            // Every leaf meets the same luck, so that what differs between them is the intervention.
            for leaf in leaves.iter_mut().take_while(|_| round == 0 || has_time()) {
                leaf.total += self.sample(&leaf.telling, &mut crate::seeded((seed, round)));
                leaf.samples += 1;
            }
            left = left.saturating_sub(leaves.len());
            let is_sampled = leaves.iter().all(|leaf| leaf.samples >= SAMPLES_TO_DEEPEN);
            settled = if is_sampled { depth } else { settled };
            if leaves.is_empty() || left < leaves.len() || !has_time() {
                break;
            }
            let affordable = deadline.zip(self.effort.time).map_or(left, |(deadline, time)| {
                let to_go = deadline.saturating_duration_since(Instant::now());
                left.min(
                    ((self.effort.samples - left) as f64 * to_go.div_duration_f64(time - to_go))
                        as usize,
                )
            });
            if is_sampled
                && depth < self.effort.depth
                && self.deepen(&mut leaves, (affordable / SAMPLES_TO_DEEPEN).min(MAX_NODES))
            {
                depth += 1;
            }
        }
        (root, settled)
    }

    /// Expands the leaves, and says whether their children are at most `room`.
    fn deepen(&mut self, leaves: &mut [&mut Node], room: usize) -> bool {
        let mut width = 0;
        leaves.iter_mut().all(|leaf| {
            self.expand(leaf);
            width += leaf.children().count();
            width <= room
        })
    }

    fn recall(&mut self, telling: &Telling, objective: Objective) -> Node {
        let branches = self
            .cache
            .take()
            .filter(|it| it.0 == objective)
            .into_iter()
            .flat_map(|(_, root)| root.branches);
        let known = branches
            .flat_map(|branch| branch.outcomes)
            .map(|(_, node)| node)
            .find(|it| it.telling == *telling);
        known.unwrap_or_else(|| Node::new(telling.clone(), None))
    }

    fn expand(&mut self, node: &mut Node) {
        if !node.branches.is_empty() {
            return;
        }
        let (scene, Stage { game, plot, .. }) =
            (self.stage.scene(&node.telling.state, node.telling.happened), &self.stage);
        let branch = |lever: Option<usize>| {
            let mut telling = node.telling.clone();
            lever.into_iter().for_each(|lever| telling.intervene(plot, lever));
            let prospects = telling.prospects(plot, &scene);
            let total: f64 = prospects.iter().map(|(_, weight)| weight).sum();
            let outcome = |&(step, weight): &(&Step, f64)| {
                let mut next = telling.clone();
                next.record(plot, Some(&scene), step.points, &step.state);
                (weight / total, Node::new(next, step.end))
            };
            let stuck =
                prospects.is_empty().then(|| (1.0, Node::new(telling.clone(), Some(End::DeadEnd))));
            Branch { lever, outcomes: prospects.iter().map(outcome).chain(stuck).collect() }
        };
        node.branches = [None]
            .into_iter()
            .chain(node.telling.levers(&game.task, plot, &scene).map(Some))
            .map(branch)
            .collect();
    }

    /// A denial or a cause must leave a win that can be found, with all that is denied so far.
    fn is_safe(&mut self, branch: &Branch) -> bool {
        let (game, outcomes) = (self.stage.game, branch.outcomes.iter().map(|(_, node)| node));
        let denied = branch.outcomes[0].1.telling.denied;
        if branch.lever.is_none() || denied == 0 {
            return true;
        }
        let mut seen = FxHashSet::default();
        let mut pending = outcomes
            .map(|it| (it.telling.state.clone(), it.telling.happened, it.end))
            .collect_vec();
        while let Some((state, happened, end)) =
            pending.pop().filter(|_| seen.len() < MAX_CHECKED_SCENES)
        {
            match end {
                Some(end) if game.is_win(end) => return true,
                None if seen.insert((state.clone(), happened)) => {
                    let scene = self.stage.scene(&state, happened);
                    let open = scene.enabled().iter().filter(|step| step.points & denied == 0);
                    pending.extend(
                        open.map(|step| (step.state.clone(), happened | step.points, step.end)),
                    );
                }
                _ => {}
            }
        }
        false
    }

    /// The quality of one way for the story to go on by itself.
    fn sample(&mut self, so_far: &Telling, random: &mut Random) -> f64 {
        let (plot, mut telling) = (self.stage.plot, Telling { suspended: 0, ..so_far.clone() });
        let mut race = Race::new(plot.traits.len(), random);
        loop {
            let scene = self.stage.scene(&telling.state, telling.happened);
            let prospects = telling.prospects(plot, &scene);
            let Some(step) = race.winner(&prospects, random) else {
                return 0.0;
            };
            telling.record(plot, Some(&scene), step.points, &step.state);
            if let Some(end) = step.end {
                return self.worth(&telling, end);
            }
        }
    }

    fn worth(&self, telling: &Telling, end: End) -> f64 {
        let quality = telling.quality(self.stage.game, self.stage.plot, end);
        self.taste
            .as_ref()
            .filter(|_| end != End::DeadEnd)
            .map_or(quality, |taste| taste.blend(telling, quality))
    }

    fn value(&self, node: &Node, depth: usize, objective: Objective) -> f64 {
        let expectations =
            node.branches.iter().map(|branch| self.expectation(branch, depth, objective));
        match (node.end, depth, objective) {
            (Some(end), ..) => self.worth(&node.telling, end),
            (None, 0, _) => node.total / node.samples.max(1) as f64,
            (None, _, Objective::Tilted { sharpness }) => {
                // The mean mass, as the quality that would have it.
                let expected = expectations.collect_vec();
                let best = expected.iter().copied().fold(0.0, f64::max);
                best + expected.iter().map(|it| (sharpness * (it - best)).exp()).mean().ln()
                    / sharpness
            }
            (None, ..) => expectations.fold(0.0, f64::max),
        }
    }

    fn expectation(&self, branch: &Branch, depth: usize, objective: Objective) -> f64 {
        branch
            .outcomes
            .iter()
            .map(|(chance, node)| chance * self.value(node, depth - 1, objective))
            .sum()
    }

    /// `None` where the target has no mass left. An example is a sequence of plot points, so interventions
    /// that lead to one point share an outcome. Quality tells them apart.
    fn mix(&self, root: &Node, depth: usize) -> Option<Vec<(Option<usize>, f64)>> {
        let expected = root
            .branches
            .iter()
            .map(|it| self.expectation(it, depth, self.objective))
            .collect_vec();
        let best = expected.iter().copied().fold(0.0, f64::max);
        let (mut keys, mut masses) = (Vec::<(Points, Option<usize>)>::new(), Vec::new());
        let mut outcome = |lever: Option<usize>, expected: f64, (chance, node): &(f64, Node)| {
            let (key, mass) = match self.objective {
                Objective::Tilted { sharpness } => {
                    ((node.telling.happened, lever), chance * (sharpness * (expected - best)).exp())
                }
                _ => ((node.telling.happened, None), self.mass_of_examples(node)),
            };
            if !keys.contains(&key) {
                keys.push(key);
                masses.push(mass);
            }
            (keys.iter().position(|it| *it == key).unwrap_or_default(), *chance)
        };
        let actions = root
            .branches
            .iter()
            .zip(expected)
            .map(|(branch, expected)| {
                branch.outcomes.iter().map(|it| outcome(branch.lever, expected, it)).collect()
            })
            .collect_vec();
        (masses.iter().sum::<f64>() > 0.0).then(|| {
            root.branches.iter().map(|it| it.lever).zip(nearest_mix(&actions, &masses)).collect()
        })
    }

    /// Of the examples that begin as this story does.
    fn mass_of_examples(&self, node: &Node) -> f64 {
        let told = node.telling.points().collect_vec();
        let examples = self.stage.game.task.world.drama.examples.iter();
        examples
            .filter(|(points, _)| points.starts_with(&told) && node.end != Some(End::DeadEnd))
            .map(|(_, weight)| weight.0)
            .sum()
    }
}
