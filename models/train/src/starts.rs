//! Where games of self-play begin.
//!
//! From the beginning alone, the networks would learn only what good play shows them, and would seldom see
//! the end of a long story or the moment before a mistake. So most games start a few random moves from
//! somewhere else: along a known plan, near a known way into a dead-end, or where play has been.

use aem_engine::{ActionId, State};
use aem_game::{Game, Position, Random};
use aem_semantics::Side;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::episode::Sample;

const FROM_THE_BEGINNING: f64 = 0.3;
/// Of the others.
const FROM_THE_LORE: f64 = 0.3;
/// How many of a witness's last states count as near its fatal move.
const APPROACH: usize = 10;
const MAX_DETOUR: usize = 10;

pub(crate) struct Starts<'g> {
    game: &'g Game,
    /// Those along the plans, and those near the ways in.
    known: Vec<Vec<State>>,
}

impl<'g> Starts<'g> {
    pub(crate) fn new(game: &'g Game) -> Self {
        let last_states = |path: &[ActionId], count: usize| {
            let states = game.task.trace(&game.start().state, path).into_iter();
            states.rev().skip(1).take(count)
        };
        let on_plans = game.lore.plans.iter().flat_map(|plan| last_states(plan, plan.len()));
        let near_ways_in = game.lore.entrances().flat_map(|it| last_states(&it.witness, APPROACH));
        let mut known: Vec<Vec<State>> = vec![on_plans.collect(), near_ways_in.collect()];
        for states in &mut known {
            // A witness may pass through a dead-end, where its last move could not be blamed.
            states.retain(|state| game.end(&game.position(state.clone())).is_none());
        }
        known.retain(|states| !states.is_empty());
        Self { game, known }
    }

    pub(crate) fn draw(
        &self,
        count: usize,
        visited: &[Sample],
        random: &mut Random,
    ) -> Vec<Position> {
        (0..count).map(|_| self.draw_one(visited, random)).collect()
    }

    fn draw_one(&self, visited: &[Sample], random: &mut Random) -> Position {
        let game = self.game;
        if random.random_bool(FROM_THE_BEGINNING) {
            return game.start();
        }
        let mut position = match visited.choose(random) {
            Some(sample) if !random.random_bool(FROM_THE_LORE) => sample.position.clone(),
            _ => {
                let state = self.known.choose(random).and_then(|states| states.choose(random));
                state.map_or_else(|| game.start(), |state| game.position(state.clone()))
            }
        };
        for _ in 0..random.random_range(0..=MAX_DETOUR) {
            let side = if random.random() { Side::Player } else { Side::Manager };
            let next = game.after(&position, game.choices(&position, side).choose(random).copied());
            if game.end(&next).is_none() {
                position = next;
            }
        }
        // Hovers ask about every state with the whole horizon to go.
        let horizon = game.scoring.horizon;
        position.rounds_left = horizon.min(random.random_range(1..=2 * horizon));
        position
    }
}
