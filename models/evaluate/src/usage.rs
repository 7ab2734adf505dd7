//! What each action does in whole games, and how often each finding catches a curious player.

use std::cell::LazyCell;
use std::sync::Arc;

use aem_engine::{SolvedGraph, StateId};
use aem_game::{End, Game, PlayerKind};
use aem_managers::methods::{Policy, Values};
use aem_managers::{Kind, Options, registry};
use aem_semantics::ids::IdVec;
use aem_semantics::{SchemaId, Side};

use crate::arena::{Match, Record, games_to_wait_for};
use crate::{Estimate, Summary};

const SAMPLED_GAMES: usize = 2000;
/// A curious player's game in a world that is not listed takes far longer.
const LONG_GAMES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// The share of games that it ends in a win, and in a dead-end or a losing ending.
    pub wins: f64,
    pub losses: f64,
    /// Where values are exact: its uses in a game, and the sum of what they do to the value.
    pub uses: f64,
    pub change: f64,
}

impl Usage {
    fn add_end(&mut self, game: &Game, end: End, share: f64) {
        if game.is_win(end) {
            self.wins += share;
        } else {
            self.losses += share;
        }
    }
}

#[derive(Debug)]
pub struct Usages {
    pub unmanaged: IdVec<SchemaId, Usage>,
    /// With the best safe manager, where that is known.
    pub managed: Option<IdVec<SchemaId, Usage>>,
    /// Where there are findings.
    pub falls: Option<Falls>,
}

/// For each of the lore's pitfalls, the share of a curious player's games that end in it.
#[derive(Debug)]
pub struct Falls {
    pub unmanaged: Vec<Estimate>,
    pub managed: Vec<Estimate>,
    pub manager: &'static str,
    pub games: usize,
}

impl Usages {
    /// Against the `player` that the values are for.
    pub(crate) fn new(game: &Arc<Game>, player: PlayerKind, best_safe: Option<&Values>) -> Self {
        let computed = |values: &Values| Some(compute(game, game.solved_graph()?, values));
        let unmanaged = best_safe.and_then(|_| computed(&Values::new(game, Policy::Pass)?));
        let curious = LazyCell::new(|| records(game, registry::UNMANAGED, PlayerKind::Curious));
        let sampled = || match player {
            PlayerKind::Curious => tally(game, &curious),
            _ => tally(game, &records(game, registry::UNMANAGED, player)),
        };
        Self {
            unmanaged: unmanaged.unwrap_or_else(sampled),
            managed: best_safe.and_then(computed),
            falls: (!game.lore.pitfalls.is_empty()).then(|| Falls::new(game, &curious)),
        }
    }
}

impl Falls {
    fn new(game: &Arc<Game>, unmanaged: &[Record]) -> Self {
        let manager = registry::guardian(game);
        let unmanaged = Summary::new(game, unmanaged);
        let managed = Summary::new(game, &records(game, manager, PlayerKind::Curious));
        let games = managed.rewards.len();
        Self { unmanaged: unmanaged.falls, managed: managed.falls, manager: manager.name, games }
    }
}

/// On this thread alone, so that the others stay free for the author's edits.
fn records(game: &Arc<Game>, manager: Kind, player: PlayerKind) -> Vec<Record> {
    let Ok(manager) = manager.prepare(game, &Options::default()) else { return Vec::new() };
    let is_slow = player == PlayerKind::Curious && game.solved_graph().is_none();
    let mut games = Match::new(game, &manager, player, game.scoring.horizon);
    let count = if is_slow { games_to_wait_for(game, LONG_GAMES) } else { SAMPLED_GAMES };
    (0..count).map(|it| games.play(0, it)).collect()
}

fn unused(game: &Game) -> IdVec<SchemaId, Usage> {
    vec![Usage::default(); game.task.world.actions.len()].into()
}

/// Follows the chance of being in each state, turn by turn.
fn compute(game: &Game, graph: &SolvedGraph, values: &Values) -> IdVec<SchemaId, Usage> {
    let mut usages = unused(game);
    let nowhere = || IdVec::from(vec![0.0; graph.state_count()]);
    let mut chances = nowhere();
    chances[StateId::START] = f64::from(game.end_in(graph, StateId::START).is_none());
    let turns =
        itertools::iproduct!((1..=game.scoring.horizon).rev(), [Side::Player, Side::Manager]);
    for (rounds, side) in turns {
        let rounds_after = if side == Side::Manager { rounds - 1 } else { rounds };
        let values_after = values.at_turn(graph, side.other(), rounds_after);
        let mut next = nowhere();
        for (id, &chance) in chances.iter_enumerated() {
            if chance == 0.0 {
                continue;
            }
            let best;
            let (taken, share) = if side == Side::Player {
                let moves = graph.moves(id, side);
                (moves, chance / (1 + moves.len()) as f64)
            } else {
                best = values.best_edge(graph, id, rounds);
                (best.as_slice(), chance)
            };
            let may_pass = side == Side::Player || taken.is_empty();
            if may_pass {
                next[id] += share;
            }
            let if_passing = values_after.of(id);
            for edge in taken {
                let usage = &mut usages[game.task.actions()[edge.action].schema];
                usage.uses += share;
                usage.change += share * (values_after.of(edge.to) - if_passing);
                match game.end_in(graph, edge.to) {
                    Some(end) => usage.add_end(game, end, share),
                    None => next[edge.to] += share,
                }
            }
        }
        chances = next;
    }
    usages
}

fn tally(game: &Game, records: &[Record]) -> IdVec<SchemaId, Usage> {
    let mut usages = unused(game);
    for record in records {
        if record.end != End::Draw
            && let Some(action) = record.last_move
        {
            let schema = game.task.actions()[action].schema;
            usages[schema].add_end(game, record.end, 1.0 / records.len() as f64);
        }
    }
    usages
}
