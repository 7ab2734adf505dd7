//! The game on the explicit graph.
//!
//! A position is a state and the side to move, and either side may pass. The player's attractor of
//! the dead-ends is found backwards: a player's position falls when one option has, and a manager's
//! when all have. The safe region is what remains after also taking out, again and again, the
//! positions from which no win can be reached inside it, with their attractor.

use std::collections::VecDeque;

use aem_semantics::Side;
use aem_semantics::ids::{IdSet, IdSlice, IdVec};
use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::StateId;
use super::graph::{Graph, Predecessors};
use crate::{Budget, Outcome, Stop};

/// The moves between states that are not dead-ends.
pub(super) struct GameGraph {
    pub(super) player_moves: Predecessors,
    pub(super) manager_moves: Predecessors,
    /// The manager's options in each state, passing included.
    pub(super) options: IdVec<StateId, u32>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Game {
    /// For the player to move in each state, the turns needed to force a loss, or 0 if it cannot.
    turns: IdVec<StateId, u32>,
    pub(super) unsafe_positions: FixedBitSet,
}

impl Game {
    pub(super) fn turns_to_dead_end(&self, state: StateId) -> Option<u32> {
        Some(self.turns[state]).filter(|&turns| turns > 0)
    }
}

pub(super) fn position(state: StateId, side: Side) -> usize {
    2 * state.index() + usize::from(side == Side::Manager)
}

impl GameGraph {
    /// Solves the game in which the player can step into a dead-end from the `brinks`.
    pub(super) fn solve(
        &self,
        graph: &Graph<'_>,
        live: &IdSet<StateId>,
        brinks: impl Iterator<Item = StateId>,
        budget: &mut Budget,
    ) -> Result<Game, Stop> {
        let pass_work = 20 * graph.len()
            + 6 * (self.player_moves.edge_count() + self.manager_moves.edge_count());
        let mut game = Game {
            turns: vec![0; graph.len()].into(),
            unsafe_positions: FixedBitSet::with_capacity(2 * graph.len()),
        };
        let mut options = self.options.clone();
        let mut falling: VecDeque<(StateId, Side, u32)> =
            brinks.map(|it| (it, Side::Player, 1)).collect();
        budget.spend(pass_work)?;
        while !falling.is_empty() {
            self.attract(&mut game, &mut options, falling);
            budget.spend(pass_work)?;
            let hopeful = self.hopeful(graph, &game.unsafe_positions);
            let positions =
                live.iter().flat_map(|state| [(state, Side::Player), (state, Side::Manager)]);
            let is_stalled = |at: usize| !hopeful[at] && !game.unsafe_positions[at];
            falling = positions
                .filter(|&(state, side)| is_stalled(position(state, side)))
                .map(|(state, side)| (state, side, 0))
                .collect();
        }
        Ok(game)
    }

    /// Takes out the `falling` positions and their attractor, nearest first. Turns count from 1.
    fn attract(
        &self,
        game: &mut Game,
        options: &mut IdSlice<StateId, u32>,
        mut falling: VecDeque<(StateId, Side, u32)>,
    ) {
        falling.retain(|&(state, side, _)| !game.unsafe_positions.put(position(state, side)));
        while let Some((state, side, turns)) = falling.pop_front() {
            if side == Side::Player {
                game.turns[state] = turns;
                for source in self.manager_moves.of(state).chain([state]) {
                    options[source] -= 1;
                    if options[source] == 0
                        && !game.unsafe_positions.put(position(source, Side::Manager))
                    {
                        falling.push_back((source, Side::Manager, turns));
                    }
                }
            } else {
                let turns = turns + u32::from(turns > 0);
                for source in self.player_moves.of(state).chain([state]) {
                    if !game.unsafe_positions.put(position(source, Side::Player)) {
                        falling.push_back((source, Side::Player, turns));
                    }
                }
            }
        }
    }

    /// The positions from which a win can be reached without touching an unsafe one.
    fn hopeful(&self, graph: &Graph<'_>, unsafe_positions: &FixedBitSet) -> FixedBitSet {
        let mut hopeful = FixedBitSet::with_capacity(2 * graph.len());
        let wins = graph.ids().filter(|&state| graph.outcome(state) == Outcome::Win);
        let mut pending: Vec<_> =
            wins.flat_map(|it| [(it, Side::Player), (it, Side::Manager)]).collect();
        for &(state, side) in &pending {
            hopeful.insert(position(state, side));
        }
        while let Some((state, side)) = pending.pop() {
            let mover = side.other();
            let moves =
                if mover == Side::Player { &self.player_moves } else { &self.manager_moves };
            for source in moves.of(state).chain([state]) {
                let at = position(source, mover);
                if !unsafe_positions[at] && !hopeful.put(at) {
                    pending.push((source, mover));
                }
            }
        }
        hopeful
    }
}
