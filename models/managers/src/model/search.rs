//! The search that networks guide. It backs up one value for each side, since the game is not zero-sum.
//!
//! Nothing is sampled. A step takes the leaf that play is likeliest to reach, and values all of its
//! options at once. The mover's policy is then tilted towards the options that are better for it,
//! and the position is worth the mean of its options under that tilted policy. A random player's is
//! never tilted. Taking a mean, and not the best, keeps the networks' errors from adding up.
//!
//! Many trees take their steps together, so that the networks get large batches.

use std::ops::Range;
use std::sync::Arc;

use aem_game::{Choice, End, Game, PlayerKind, Position};
use aem_semantics::Side;

use super::{Encoder, Evaluator, Head, NetworkId, learners};

/// An option that is better by one point in a hundred gains a logit of 1.
const TILT: f32 = 100.0;
/// These two keep a policy from growing so sure that no value could change its mind.
const PRIOR_WEIGHT: f32 = 0.9;
const LEAST_LOGIT: f32 = -6.0;
/// A larger batch is split.
const MAX_INPUTS: usize = 1 << 21;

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
    log_prior: f32,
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
            log_prior: 0.0,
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

    /// Passing comes first.
    pub fn options(&self) -> &[Branch] {
        &self.0[self.root().children.clone()]
    }

    /// The likeliest option, and of equals the first.
    pub fn best(&self) -> usize {
        let options = self.options().iter().enumerate().rev();
        options.max_by(|left, right| left.1.chance.total_cmp(&right.1.chance)).map_or(0, |it| it.0)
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

pub struct GuidedSearch {
    game: Arc<Game>,
    player: PlayerKind,
    encoder: Encoder,
    /// By side: the least and the greatest value.
    ranges: [(f32, f32); 2],
}

impl GuidedSearch {
    pub fn new(game: &Arc<Game>, player: PlayerKind) -> Self {
        let (least, most) = game.reward_range();
        Self {
            game: game.clone(),
            player,
            encoder: Encoder::new(&game.task, game.scoring.horizon),
            ranges: [(0.0, 1.0), (least as f32, most as f32)],
        }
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

    /// Grows each tree until it has valued `budget` positions, and by one step at least.
    pub fn search(&self, networks: &impl Evaluator, trees: &mut [&mut Tree], budget: usize) {
        loop {
            let open = trees
                .iter_mut()
                .filter(|it| it.0.len() <= budget.max(1) && it.root().promise > 0.0);
            let mut leaves: Vec<(usize, &mut Tree)> =
                open.map(|tree| (tree.likeliest_leaf(), &mut **tree)).collect();
            if leaves.is_empty() {
                return;
            }
            self.expand(&mut leaves);
            self.value_children(networks, &mut leaves);
            for &side in learners(self.player) {
                self.weigh_children(networks, side, &mut leaves);
            }
            for (leaf, tree) in leaves {
                self.back_up(tree, leaf);
            }
        }
    }

    fn expand(&self, leaves: &mut [(usize, &mut Tree)]) {
        let game = &*self.game;
        let mut choices = Vec::new();
        for (leaf, Tree(nodes)) in leaves {
            let mover = nodes[*leaf].to_move;
            let first = nodes.len();
            game.fill_choices(&nodes[*leaf].position, mover, &mut choices);
            for choice in [None].into_iter().chain(choices.iter().copied().map(Some)) {
                let mut child = Branch {
                    choice,
                    parent: *leaf,
                    ..Branch::new(nodes[*leaf].position.clone(), mover.other())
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
            nodes[*leaf].children = first..nodes.len();
        }
    }

    fn value_children(&self, networks: &impl Evaluator, leaves: &mut [(usize, &mut Tree)]) {
        let children = leaves.iter_mut().flat_map(|(leaf, Tree(nodes))| {
            let children = nodes[*leaf].children.clone();
            &mut nodes[children]
        });
        let mut open: Vec<&mut Branch> = children.filter(|child| child.end.is_none()).collect();
        for batch in open.chunks_mut(MAX_INPUTS.div_ceil(self.encoder.width())) {
            let mut rows = Vec::with_capacity(batch.len() * self.encoder.width());
            for child in batch.iter() {
                self.encoder.push(&child.position, &mut rows);
            }
            for &side in learners(self.player) {
                let outputs = networks.evaluate(NetworkId { side, head: Head::Value }, &rows);
                for (child, outputs) in batch.iter_mut().zip(outputs.chunks_exact(2)) {
                    child.values[side as usize] =
                        self.to_value(side, outputs[child.to_move as usize]);
                }
            }
        }
    }

    /// Reads only the logits of the options, which masks the illegal moves.
    fn weigh_children(
        &self,
        networks: &impl Evaluator,
        side: Side,
        leaves: &mut [(usize, &mut Tree)],
    ) {
        let has_say = |node: &Branch| node.to_move == side && node.children.len() > 1;
        let mut rows = Vec::new();
        for (leaf, Tree(nodes)) in leaves.iter() {
            if has_say(&nodes[*leaf]) {
                self.encoder.push(&nodes[*leaf].position, &mut rows);
            }
        }
        let logits = networks.evaluate(NetworkId { side, head: Head::Policy }, &rows);
        let deciding = leaves.iter_mut().filter(|(leaf, tree)| has_say(&tree.0[*leaf]));
        for ((leaf, Tree(nodes)), logits) in
            deciding.zip(logits.chunks_exact(1 + self.game.task.actions().len()))
        {
            let children = nodes[*leaf].children.clone();
            let logit = |child: &Branch| logits[Encoder::option(child.choice)];
            let most = nodes[children.clone()].iter().map(logit).fold(f32::MIN, f32::max);
            for child in &mut nodes[children] {
                child.log_prior = PRIOR_WEIGHT * (logit(child) - most).max(LEAST_LOGIT);
            }
        }
    }

    fn back_up(&self, Tree(nodes): &mut Tree, mut node: usize) {
        loop {
            let mover = nodes[node].to_move;
            let children = nodes[node].children.clone();
            let children = &mut nodes[children];
            self.tilt(mover, children);
            let mean = |side: usize| children.iter().map(|it| it.chance * it.values[side]).sum();
            let values = [mean(0), mean(1)];
            nodes[node].promise = children.iter().map(Branch::urgency).fold(0.0, f32::max);
            nodes[node].values = values;
            if node == 0 {
                return;
            }
            node = nodes[node].parent;
        }
    }

    fn tilt(&self, mover: Side, options: &mut [Branch]) {
        let noise = if mover == Side::Player { self.player.noise() as f32 } else { 0.0 };
        let score =
            |it: &Branch| it.log_prior + TILT * self.to_output(mover, it.values[mover as usize]);
        let most = options.iter().map(score).fold(f32::MIN, f32::max);
        let mut total = 0.0;
        for option in options.iter_mut() {
            option.chance = (score(option) - most).exp();
            total += option.chance;
        }
        let count = options.len() as f32;
        for option in options {
            option.chance = (1.0 - noise) * option.chance / total + noise / count;
        }
    }
}
