//! Judges a model against the exact values, by following every game that the random player can play.

use aem_semantics::Side;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::learned::Model;
use crate::managers::Learned;
use crate::{End, Game, Policy, Position, Values};

/// How many positions the searches may value in all.
const MAX_WORK: usize = 20_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Audit {
    pub expected_value: f64,
    pub dead_end_chance: f64,
    /// The mean distance between learned and exact values, over the positions that play visits.
    pub value_error: f64,
}

impl Audit {
    /// `None` where the world is too large.
    pub fn new(game: &Game, model: &Model, simulations: usize) -> Option<Self> {
        let (graph, values) = (game.solved_graph()?, Values::new(game, Policy::BestSafe)?);
        let (learned, mut audit) = (Learned::new(game, model, simulations), Self::default());
        let (mut level, mut side) = (vec![(game.start(), 1.0)], Side::Player);
        let (mut visits, mut work) = (0.0, 0);
        while !level.is_empty() {
            work += level.len() * if side == Side::Manager { simulations } else { 1 };
            if work > MAX_WORK {
                return None;
            }
            let turn = |(position, _): &(Position, f64)| {
                let options = match side {
                    Side::Player => {
                        game.choices(position, side).into_iter().map(Some).chain([None]).collect()
                    }
                    Side::Manager => vec![learned.best_reply(position)],
                };
                let exact = values.of(graph, position.id(), side, position.rounds_left);
                (options, (learned.value(position, side) - exact).abs())
            };
            let turns: Vec<_> = level.par_iter().map(turn).collect();
            let mut next: FxHashMap<Position, f64> = FxHashMap::default();
            for ((position, chance), (options, error)) in level.iter().zip(turns) {
                (visits, audit.value_error) = (visits + chance, audit.value_error + chance * error);
                let chance = chance / options.len() as f64;
                for option in options {
                    let mut position = position.clone();
                    match game.take_turn(&mut position, side, option) {
                        Some(end) => audit.add_end(game, end, chance),
                        None => *next.entry(position).or_default() += chance,
                    }
                }
            }
            (level, side) = (next.into_iter().collect_vec(), side.other());
        }
        Some(Self { value_error: audit.value_error / visits, ..audit })
    }

    fn add_end(&mut self, game: &Game, end: End, chance: f64) {
        self.expected_value += chance * game.reward(end);
        self.dead_end_chance += if end == End::DeadEnd { chance } else { 0.0 };
    }
}
