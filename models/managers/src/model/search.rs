//! The search that networks guide. It backs up one value for each side, since the game is not zero-sum.
//!
//! Nothing is sampled. A step takes the leaf that play is likeliest to reach, and values all of its
//! options at once. The mover's policy is then tilted towards the options that are better for it,
//! and the position is worth the mean of its options under that tilted policy. A random player's is
//! never tilted, nor a curious one's. Taking a mean, and not the best, keeps the networks' errors from adding up.
//!
//! Many trees take a step together, so that the networks get large batches. A step is begun and finished
//! apart, so that other trees can be searched while a GPU works.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use aem_game::{Choice, End, Game, PlayerKind, Position};
use aem_semantics::Side;
use itertools::Itertools;

use super::{Encoder, Evaluator, Head, NetworkId, Query, learners, network_ids};

/// An option that is better by one point in a hundred gains a logit of 1.
const TILT: f32 = 100.0;
/// These two keep a policy from growing so sure that no value could change its mind.
const PRIOR_WEIGHT: f32 = 0.9;
const LEAST_LOGIT: f32 = -6.0;

/// A position that the search has reached.
#[derive(Clone, Debug)]
pub struct Branch {
    /// What led here. `None` is a pass.
    pub choice: Option<Choice>,
    pub position: Position,
    pub to_move: Side,
    pub end: Option<End>,
    /// By side.
    pub values: [f32; 2],
    /// The chance of `choice` under the tilted policy.
    pub chance: f32,
    /// By the mover's policy network, less that of the likeliest option.
    logit: f32,
    parent: usize,
    children: Range<usize>,
    /// How likely the likeliest open leaf is from here.
    promise: f32,
}

impl Branch {
    fn new(position: Position, to_move: Side) -> Self {
        Self {
            choice: None,
            position,
            to_move,
            end: None,
            values: [0.0; 2],
            chance: 1.0,
            logit: 0.0,
            parent: 0,
            children: 0..0,
            promise: 1.0,
        }
    }

    /// The square root widens the search: an option that is a little worse is still looked into.
    fn urgency(&self) -> f32 {
        self.chance.sqrt() * self.promise
    }
}

#[derive(Clone, Debug)]
pub struct Tree(Vec<Branch>);

impl Tree {
    /// For a position that does not end the game.
    pub fn new(position: Position, to_move: Side) -> Self {
        Self(vec![Branch::new(position, to_move)])
    }

    /// Starts again from one of the options.
    pub fn descend(&mut self, option: usize) {
        let Branch { position, to_move, .. } = self.0.swap_remove(1 + option);
        self.0.clear();
        self.0.push(Branch::new(position, to_move));
    }

    pub fn root(&self) -> &Branch {
        &self.0[0]
    }

    /// Passing comes first, unless it is not safe.
    pub fn options(&self) -> &[Branch] {
        &self.0[self.root().children.clone()]
    }

    /// The likeliest option, and of equals the first.
    pub fn best(&self) -> usize {
        let options = self.options().iter().enumerate().rev();
        options.max_by(|left, right| left.1.chance.total_cmp(&right.1.chance)).map_or(0, |it| it.0)
    }

    /// Replaces what the search supposed of the options' chances with what they are.
    pub fn set_chances(&mut self, chances: &[f32]) {
        let options = self.root().children.clone();
        for (option, &chance) in self.0[options].iter_mut().zip(chances) {
            option.chance = chance;
        }
        self.0[0].values = mean_values(self.options());
    }

    fn children(&mut self, node: usize) -> &mut [Branch] {
        let children = self.0[node].children.clone();
        &mut self.0[children]
    }

    fn likeliest_leaf(&self) -> usize {
        let urgency = |node: &usize| self.0[*node].urgency();
        let step = |node: &usize| {
            self.0[*node]
                .children
                .clone()
                .max_by(|left, right| urgency(left).total_cmp(&urgency(right)))
        };
        std::iter::successors(Some(0), step).last().unwrap_or(0)
    }
}

fn mean_values(options: &[Branch]) -> [f32; 2] {
    [0, 1].map(|side| options.iter().map(|it| it.chance * it.values[side]).sum())
}

/// A step that waits for the networks.
pub struct Step<Pending> {
    /// The one that each tree has expanded.
    leaves: Vec<usize>,
    answers: Vec<(NetworkId, Pending)>,
}

pub struct GuidedSearch {
    game: Arc<Game>,
    player: PlayerKind,
    encoder: Encoder,
    /// Whether the manager has only the options that a shield would allow by proof.
    keeps_safe: bool,
    /// Those that it asks.
    networks: Vec<NetworkId>,
    /// By side: the least and the greatest value.
    ranges: [(f32, f32); 2],
}

impl GuidedSearch {
    pub fn new(game: &Arc<Game>, player: PlayerKind, is_shielded: bool) -> Self {
        let (least, most) = game.reward_range();
        Self {
            game: game.clone(),
            player,
            encoder: Encoder::new(&game.task),
            keeps_safe: is_shielded && game.knows_the_safe_region(),
            networks: network_ids(player).collect(),
            ranges: [(0.0, 1.0), (least as f32, most as f32)],
        }
    }

    /// For a caller that knows the player's chances, and so needs no network to imitate them.
    pub fn without_imitation(mut self) -> Self {
        self.networks.retain(|id| learners(self.player).contains(&id.side));
        self
    }

    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// A value network's outputs run from -1 to 1, whatever the rewards are.
    pub fn to_output(&self, side: Side, value: f32) -> f32 {
        let (least, most) = self.ranges[side as usize];
        2.0 * (value - least) / (most - least).max(f32::EPSILON) - 1.0
    }

    fn to_value(&self, side: Side, output: f32) -> f32 {
        let (least, most) = self.ranges[side as usize];
        least + (most - least) * (output.clamp(-1.0, 1.0) + 1.0) / 2.0
    }

    /// Grows a tree until it has valued `budget` positions, and by one step at least.
    pub fn search(&self, networks: &impl Evaluator, tree: &mut Tree, budget: usize) {
        while tree.0.len() <= budget.max(1) && tree.root().promise > 0.0 {
            let step = self.begin_step(networks, &mut [tree]);
            self.finish_step(networks, &mut [tree], step);
        }
    }

    pub fn begin_step<E: Evaluator>(
        &self,
        networks: &E,
        trees: &mut [&mut Tree],
    ) -> Step<E::Pending> {
        let leaves: Vec<usize> = trees.iter().map(|tree| tree.likeliest_leaf()).collect();
        let mut choices = Vec::new();
        for (tree, &leaf) in trees.iter_mut().zip(&leaves) {
            self.expand(tree, leaf, &mut choices);
        }
        let mut to_value = Query::default();
        for child in open_children(trees, &leaves) {
            self.encoder.push(&child.position, iter::once(child.to_move as i32), &mut to_value);
        }
        let mut answers = Vec::new();
        for &id in &self.networks {
            let query = match id.head {
                Head::Value => &to_value,
                Head::Policy => &self.policy_query(id.side, trees, &leaves),
            };
            if query.len > 0 {
                answers.push((id, networks.submit(id, query)));
            }
        }
        Step { leaves, answers }
    }

    /// For the same trees that it was begun with.
    pub fn finish_step<E: Evaluator>(
        &self,
        networks: &E,
        trees: &mut [&mut Tree],
        step: Step<E::Pending>,
    ) {
        let Step { leaves, answers } = step;
        for (NetworkId { side, head }, pending) in answers {
            let outputs = networks.collect(pending);
            if head == Head::Policy {
                weigh_options(side, trees, &leaves, &outputs);
                continue;
            }
            for (child, output) in open_children(trees, &leaves).zip(outputs) {
                child.values[side as usize] = self.to_value(side, output);
            }
        }
        for (tree, leaf) in trees.iter_mut().zip(leaves) {
            self.back_up(tree, leaf);
        }
    }

    fn expand(&self, Tree(nodes): &mut Tree, leaf: usize, choices: &mut Vec<Choice>) {
        let game = &*self.game;
        let mover = nodes[leaf].to_move;
        let first = nodes.len();
        game.fill_choices(&nodes[leaf].position, mover, choices);
        for choice in [None].into_iter().chain(choices.iter().copied().map(Some)) {
            let mut child = Branch {
                choice,
                parent: leaf,
                ..Branch::new(nodes[leaf].position.clone(), mover.other())
            };
            child.end = game.take_turn(&mut child.position, mover, choice);
            if let Some(end) = child.end {
                child.values = [self.player.payoff(game, end) as f32, game.reward(end) as f32];
                child.promise = 0.0;
            }
            // The manager never steps into a known dead-end, since it can always pass.
            if mover == Side::Player || child.end != Some(End::DeadEnd) {
                nodes.push(child);
            }
        }
        if mover == Side::Manager && self.keeps_safe {
            let is_unsafe =
                |it: &mut Branch| game.is_safe(&it.position, Side::Player) == Some(false);
            let unsafe_ones = nodes.extract_if(first.., is_unsafe).collect_vec();
            if nodes.len() == first {
                nodes.extend(unsafe_ones);
            }
        }
        nodes[leaf].children = first..nodes.len();
    }

    /// Asks only for the logits of the options, which masks the illegal moves.
    fn policy_query(&self, side: Side, trees: &mut [&mut Tree], leaves: &[usize]) -> Query {
        let counts = deciding(side, trees, leaves).map(|(tree, leaf)| tree.children(leaf).len());
        let most = counts.max().unwrap_or(0);
        let mut query = Query::default();
        for (Tree(nodes), leaf) in deciding(side, trees, leaves) {
            let options = nodes[nodes[leaf].children.clone()].iter();
            let outputs = options.map(|it| Encoder::option(it.choice)).pad_using(most, |_| 0);
            self.encoder.push(&nodes[leaf].position, outputs, &mut query);
        }
        query
    }

    fn back_up(&self, tree: &mut Tree, mut node: usize) {
        loop {
            let mover = tree.0[node].to_move;
            let children = tree.children(node);
            self.tilt(mover, children);
            let values = mean_values(children);
            tree.0[node].promise = children.iter().map(Branch::urgency).fold(0.0, f32::max);
            tree.0[node].values = values;
            if node == 0 {
                return;
            }
            node = tree.0[node].parent;
        }
    }

    fn tilt(&self, mover: Side, options: &mut [Branch]) {
        let noise = if mover == Side::Player { self.player.noise() as f32 } else { 0.0 };
        let has_an_aim = learners(self.player).contains(&mover);
        let score = |it: &Branch| {
            if !has_an_aim {
                return it.logit;
            }
            PRIOR_WEIGHT * it.logit.max(LEAST_LOGIT)
                + TILT * self.to_output(mover, it.values[mover as usize])
        };
        let most = options.iter().map(score).fold(f32::MIN, f32::max);
        let mut total = 0.0;
        for option in options.iter_mut() {
            option.chance = libm::expf(score(option) - most);
            total += option.chance;
        }
        let count = options.len() as f32;
        for option in options {
            option.chance = (1.0 - noise) * option.chance / total + noise / count;
        }
    }
}

/// The children of the `leaves` in which the game goes on.
fn open_children<'a>(
    trees: &'a mut [&mut Tree],
    leaves: &'a [usize],
) -> impl Iterator<Item = &'a mut Branch> {
    let children = trees.iter_mut().zip(leaves).flat_map(|(tree, &leaf)| tree.children(leaf));
    children.filter(|child| child.end.is_none())
}

/// The `leaves` in which a side has a choice to make.
fn deciding<'a>(
    side: Side,
    trees: &'a mut [&mut Tree],
    leaves: &'a [usize],
) -> impl Iterator<Item = (&'a mut Tree, usize)> {
    let all = trees.iter_mut().map(|tree| &mut **tree).zip(leaves.iter().copied());
    all.filter(move |(tree, leaf)| {
        tree.0[*leaf].to_move == side && tree.0[*leaf].children.len() > 1
    })
}

fn weigh_options(side: Side, trees: &mut [&mut Tree], leaves: &[usize], logits: &[f32]) {
    let width = logits.len() / deciding(side, trees, leaves).count();
    for ((tree, leaf), logits) in deciding(side, trees, leaves).zip(logits.chunks_exact(width)) {
        let options = tree.children(leaf);
        let most = logits[..options.len()].iter().copied().fold(f32::MIN, f32::max);
        for (option, logit) in options.iter_mut().zip(logits) {
            option.logit = logit - most;
        }
    }
}
