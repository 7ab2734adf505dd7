//! Expected rewards against the random player, by backward induction over the rounds left.
//!
//! A row of values for each round would fill the memory in a long story. So only every so many rows are
//! kept, and those between are worked out again when they are asked for. That is cheap for a caller that goes
//! through the rounds in order. Games do not, when many are played, but they need only the best replies,
//! which seldom change from one round to the next and are all kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use aem_engine::{Edge, SolvedGraph, StateId};
use aem_game::{Choice, Game, Position};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use parking_lot::Mutex;
use smallvec::SmallVec;

/// Up to so many values, every row is kept.
const FEW_VALUES: usize = 1_000_000;

/// With the player to move, and some number of rounds left.
type Row = Arc<IdVec<StateId, f64>>;

/// A state that does not end the game, and those among which the manager chooses there.
type OpenState = (StateId, SmallVec<[StateId; 4]>);
/// Where the manager takes each open state, from so many rounds left up to the next entry's.
type Replies = IdVec<StateId, SmallVec<[(u32, StateId); 1]>>;

/// How the manager chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Pass,
    /// The best of the options in the safe region, or of all where none is.
    BestSafe,
}

pub struct Values {
    game: Arc<Game>,
    open: Vec<OpenState>,
    replies: Replies,
    /// By rounds left.
    kept: BTreeMap<usize, Row>,
    /// Those that were last worked out again.
    recent: Mutex<BTreeMap<usize, Row>>,
}

/// The values at one side's turn, with some number of rounds left.
pub struct TurnValues<'a> {
    values: &'a Values,
    to_move: Side,
    rounds: usize,
    /// At the player's next turn, which may be this one.
    row: Row,
}

impl TurnValues<'_> {
    pub fn of(&self, id: StateId) -> f64 {
        match self.to_move {
            Side::Player => self.row[id],
            Side::Manager => self.row[self.values.best_state(id, self.rounds)],
        }
    }
}

/// The states that a side can bring about, passing first.
pub fn reachable_in_a_turn(
    graph: &SolvedGraph,
    id: StateId,
    side: Side,
) -> impl Iterator<Item = StateId> + Clone {
    std::iter::once(id).chain(graph.moves(id, side).iter().map(|edge| edge.to))
}

fn permitted(graph: &SolvedGraph, id: StateId, policy: Policy) -> SmallVec<[StateId; 4]> {
    let count = match policy {
        Policy::Pass => 1,
        Policy::BestSafe => usize::MAX,
    };
    let all = reachable_in_a_turn(graph, id, Side::Manager).take(count);
    let has_safe = all.clone().any(|it| graph.is_safe(it, Side::Player));
    all.filter(|&it| !has_safe || graph.is_safe(it, Side::Player)).collect()
}

impl Values {
    /// `None` where the game has no solved graph.
    pub fn new(game: &Arc<Game>, policy: Policy) -> Option<Self> {
        let (graph, distances) = game.solved_graph().zip(game.distances_to_win())?;
        let mut at_horizon = IdVec::from(vec![game.scoring.draw; graph.state_count()]);
        let mut open = Vec::new();
        for id in graph.ids() {
            if let Some(end) = game.end_in(graph, id) {
                at_horizon[id] = game.reward(end);
            } else {
                // Of equals the first is taken: the nearer to a win, and then passing.
                let mut options = permitted(graph, id, policy);
                options.sort_by_key(|&it| distances[it].unwrap_or(u32::MAX));
                open.push((id, options));
            }
        }

        let horizon = game.scoring.horizon;
        let stride = (graph.state_count() * horizon).div_ceil(FEW_VALUES).min(horizon.isqrt());
        let mut replies: Replies = graph.ids().map(|_| SmallVec::new()).collect();
        let mut row = Arc::new(at_horizon);
        let mut kept = BTreeMap::from([(0, row.clone())]);
        for rounds in 1..=horizon {
            row = one_round_earlier(graph, &open, &row, |id, best| {
                if replies[id].last().is_none_or(|&(_, last)| last != best) {
                    replies[id].push((rounds as u32, best));
                }
            });
            // A hover asks for the last two.
            if rounds % stride == 0 || rounds + 1 >= horizon {
                kept.insert(rounds, row.clone());
            }
        }
        Some(Self { game: game.clone(), open, replies, kept, recent: Mutex::default() })
    }

    fn row(&self, graph: &SolvedGraph, rounds: usize) -> Row {
        let (&nearest, row) =
            self.kept.range(..=rounds).next_back().expect("the first row is kept");
        let mut row = row.clone();
        if nearest == rounds {
            return row;
        }
        let mut recent = self.recent.lock();
        if !recent.contains_key(&rounds) {
            recent.clear();
            for between in nearest + 1..=rounds {
                row = one_round_earlier(graph, &self.open, &row, |_, _| {});
                recent.insert(between, row.clone());
            }
        }
        recent[&rounds].clone()
    }

    /// `None` for a state that is not in the graph, as one past the end of the story is not.
    pub fn of(&self, position: &Position, to_move: Side) -> Option<f64> {
        let (graph, id) = self.game.locate(position)?;
        Some(self.at_turn(graph, to_move, position.rounds_left).of(id))
    }

    pub fn at_turn(&self, graph: &SolvedGraph, to_move: Side, rounds: usize) -> TurnValues<'_> {
        let row = self.row(graph, rounds.saturating_sub(usize::from(to_move == Side::Manager)));
        TurnValues { values: self, to_move, rounds, row }
    }

    pub fn of_start(&self) -> f64 {
        self.kept[&self.game.scoring.horizon][StateId::START]
    }

    /// The move that takes the story to its best state. `None` is a pass.
    pub fn best_reply(&self, position: &Position) -> Option<Choice> {
        let (graph, id) = self.game.locate(position)?;
        self.best_edge(graph, id, position.rounds_left).map(Choice::from)
    }

    /// The same, for a state of the graph.
    pub fn best_edge(&self, graph: &SolvedGraph, id: StateId, rounds: usize) -> Option<Edge> {
        let best = self.best_state(id, rounds);
        graph.moves(id, Side::Manager).iter().find(|edge| edge.to == best).copied()
    }

    fn best_state(&self, id: StateId, rounds: usize) -> StateId {
        let replies = &self.replies[id];
        let begun = replies.partition_point(|&(from, _)| from as usize <= rounds);
        replies[..begun].last().map_or(id, |&(_, best)| best)
    }
}

/// Tells `choose` where the manager takes each open state.
fn one_round_earlier(
    graph: &SolvedGraph,
    open: &[OpenState],
    later: &IdVec<StateId, f64>,
    mut choose: impl FnMut(StateId, StateId),
) -> Row {
    let mut for_manager = later.clone();
    for (id, options) in open {
        let mut best = options[0];
        for &option in &options[1..] {
            if later[option] > later[best] {
                best = option;
            }
        }
        for_manager[*id] = later[best];
        choose(*id, best);
    }
    let mut for_player = later.clone();
    for &(id, _) in open {
        let options = reachable_in_a_turn(graph, id, Side::Player);
        let total: f64 = options.map(|it| for_manager[it]).sum();
        for_player[id] = total / (1 + graph.moves(id, Side::Player).len()) as f64;
    }
    Arc::new(for_player)
}
