//! Expected rewards against the random player, by backward induction over the rounds left.

use aem_engine::Atlas;
use aem_semantics::Side;
use smallvec::SmallVec;

use crate::{Choice, Game, Position};

/// How the manager chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Pass,
    /// The best of the options in the safe region, or of all where none is.
    BestSafe,
}

pub struct Values {
    policy: Policy,
    /// For the states that end the game.
    rewards: Vec<Option<f64>>,
    /// By rounds left and then by state, with the player to move.
    table: Vec<Vec<f64>>,
}

/// The states that a side can bring about, passing first.
pub(crate) fn options(atlas: &Atlas, id: usize, side: Side) -> impl Iterator<Item = usize> + Clone {
    [id].into_iter().chain(atlas.moves(id, side).iter().map(|edge| edge.to as usize))
}

impl Values {
    /// How many numbers a table may hold.
    pub const MAX_ENTRIES: usize = 100_000_000;

    /// `None` where the game has no atlas.
    pub fn new(game: &Game, policy: Policy) -> Option<Self> {
        let atlas = game.atlas()?;
        let all = 0..atlas.state_count();
        let rewards: Vec<_> =
            all.clone().map(|id| game.end_of(atlas, id).map(|end| game.reward(end))).collect();
        let open: Vec<usize> = all.filter(|&id| rewards[id].is_none()).collect();
        let last = rewards.iter().map(|reward| reward.unwrap_or(game.rules.draw)).collect();
        let mut values = Self { policy, rewards, table: vec![last] };
        let permitted: Vec<SmallVec<[u32; 4]>> = open
            .iter()
            .map(|&id| values.permitted(atlas, id).map(|it| it as u32).collect())
            .collect();

        let mut for_manager = values.table[0].clone();
        for rounds in 0..game.rules.horizon {
            let later = &values.table[rounds];
            for (&id, options) in open.iter().zip(&permitted) {
                for_manager[id] =
                    options.iter().map(|&it| later[it as usize]).fold(f64::MIN, f64::max);
            }
            let mut for_player = later.clone();
            for &id in &open {
                let total: f64 = options(atlas, id, Side::Player).map(|it| for_manager[it]).sum();
                for_player[id] = total / (1 + atlas.moves(id, Side::Player).len()) as f64;
            }
            values.table.push(for_player);
        }
        Some(values)
    }

    /// The states among which the manager chooses.
    pub(crate) fn permitted(&self, atlas: &Atlas, id: usize) -> impl Iterator<Item = usize> {
        let all = options(atlas, id, Side::Manager).take(if self.policy == Policy::Pass {
            1
        } else {
            usize::MAX
        });
        let has_safe = all.clone().any(|it| atlas.is_safe(it, Side::Player));
        all.filter(move |&it| !has_safe || atlas.is_safe(it, Side::Player))
    }

    pub(crate) fn of(&self, atlas: &Atlas, id: usize, to_move: Side, rounds_left: usize) -> f64 {
        match (self.rewards[id], to_move) {
            (Some(reward), _) => reward,
            (None, Side::Player) => self.table[rounds_left][id],
            (None, Side::Manager) => self
                .permitted(atlas, id)
                .map(|it| self.table[rounds_left - 1][it])
                .fold(f64::MIN, f64::max),
        }
    }

    pub fn of_start(&self) -> f64 {
        self.table[self.table.len() - 1][0]
    }

    /// The move that takes the story to its best state. `None` is a pass.
    pub(crate) fn best_reply(
        &self,
        game: &Game,
        atlas: &Atlas,
        position: &Position,
    ) -> Option<Choice> {
        let best = self.best(game, atlas, position.id(), position.rounds_left);
        game.choices(position, Side::Manager).into_iter().find(|choice| choice.target() == best)
    }

    /// Where the manager takes the story. Of equals it prefers the nearer to a win, and then passing.
    pub(crate) fn best(&self, game: &Game, atlas: &Atlas, id: usize, rounds_left: usize) -> usize {
        let distance =
            |id: usize| game.distances_to_win().and_then(|it| it[id]).unwrap_or(u32::MAX);
        let value = |id: usize| self.table[rounds_left - 1][id];
        let order = |&left: &usize, &right: &usize| {
            value(right).total_cmp(&value(left)).then_with(|| distance(left).cmp(&distance(right)))
        };
        self.permitted(atlas, id).min_by(order).unwrap_or(id)
    }
}
