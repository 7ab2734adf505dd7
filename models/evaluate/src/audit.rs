//! Judges a model against the exact values, by following every game that the random player can play.

use std::sync::Arc;

use aem_game::{Choice, End, Game, Position};
use aem_managers::methods::{Policy, Values};
use aem_managers::model::{Model, Predictor};
use aem_semantics::Side;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How many positions the searches may value in all.
const MAX_WORK: usize = 20_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Audit {
    pub expected_value: f64,
    pub dead_end_chance: f64,
    /// The mean distance between the model's values and the exact ones, over the positions that play visits.
    pub value_error: f64,
}

/// What may be done in a position, each as likely as the others, and how far the model's value is off there.
struct Turn {
    options: Vec<Option<Choice>>,
    error: f64,
}

impl Audit {
    /// `None` where the world is too large.
    pub fn new(
        game: &Arc<Game>,
        model: Arc<Model>,
        simulations: usize,
        is_shielded: bool,
    ) -> Option<Self> {
        let values = Values::new(game, Policy::BestSafe)?;
        let predictor = Predictor::new(game, model, simulations, is_shielded);
        let mut audit = Self::default();
        let mut chances = vec![(game.start(), 1.0)];
        let mut side = Side::Player;
        let mut visits = 0.0;
        let mut work = 0;
        while !chances.is_empty() {
            work += chances.len() * if side == Side::Manager { simulations } else { 1 };
            if work > MAX_WORK {
                return None;
            }
            let turn = |(position, _): &(Position, f64)| {
                let options = match side {
                    Side::Player => game.options(position, side),
                    Side::Manager => vec![predictor.best_reply(position)],
                };
                let error = (predictor.value(position, side) - values.of(position, side)?).abs();
                Some(Turn { options, error })
            };
            let turns: Vec<Turn> = chances.par_iter().map(turn).collect::<Option<_>>()?;
            let mut next: FxHashMap<Position, f64> = FxHashMap::default();
            for ((position, chance), Turn { options, error }) in chances.iter().zip(turns) {
                visits += chance;
                audit.value_error += chance * error;
                let chance = chance / options.len() as f64;
                for option in options {
                    let mut position = position.clone();
                    match game.take_turn(&mut position, side, option) {
                        Some(end) => audit.add_end(game, end, chance),
                        None => *next.entry(position).or_default() += chance,
                    }
                }
            }
            chances = next.into_iter().collect();
            side = side.other();
        }
        audit.value_error /= visits;
        Some(audit)
    }

    fn add_end(&mut self, game: &Game, end: End, chance: f64) {
        self.expected_value += chance * game.reward(end);
        if end == End::DeadEnd {
            self.dead_end_chance += chance;
        }
    }
}
