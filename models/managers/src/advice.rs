//! What an author wants to know of a position, or of an action.

use aem_engine::{Move, SolvedGraph, StateId};
use aem_semantics::ids::IdVec;
use aem_semantics::{SchemaId, Side};

use crate::arena::play;
use crate::managers::mcts::Mcts;
use crate::managers::{Kind, Options};
use crate::plans::{Plan, Planner};
use crate::players::{Aim, RandomPlayer};
use crate::{Choice, Class, End, Game, Policy, Position, Values};

const SIMULATIONS: usize = 4000;
const SAMPLED_GAMES: usize = 2000;
/// A position with more options shows only the first.
const MAX_OPTIONS: usize = 12;

/// Where a number is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Exact,
    Sampled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Appraisal {
    pub value: f64,
    pub end: Option<End>,
    pub is_safe: Option<bool>,
    /// What the manager would do here. `None` is a pass.
    pub reply: Option<Move>,
    pub plan: Option<Vec<Move>>,
    pub options: Vec<PlayerOption>,
    pub hidden_options: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerOption {
    /// `None` is a pass.
    pub attempt: Option<Move>,
    pub class: Option<Class>,
    pub value: f64,
    pub end: Option<End>,
    /// The new plan, after an exceptional move.
    pub replanned: Option<Vec<Move>>,
}

/// What one action does in a game against the random player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// The share of games that it ends in a win, and in a dead-end or a losing ending.
    pub wins: f64,
    pub losses: f64,
    /// Where values are exact: its uses in a game, and the sum of what they do to the value.
    pub uses: f64,
    pub change: f64,
}

/// By schema, with no manager and with `exact`.
pub struct Usages {
    pub unmanaged: IdVec<SchemaId, Usage>,
    pub managed: Option<IdVec<SchemaId, Usage>>,
}

pub struct Adviser {
    pub game: Game,
    values: Option<Values>,
}

impl Adviser {
    pub fn new(game: Game) -> Self {
        Self { values: Values::new(&game, Policy::BestSafe), game }
    }

    /// Follows or samples whole games, so it is worth keeping.
    pub fn usages(&self) -> Usages {
        let game = &self.game;
        let usage = |values: &Values| Some(exact_usage(game, game.solved_graph()?, values));
        let unmanaged = Values::new(game, Policy::Pass)
            .as_ref()
            .and_then(usage)
            .unwrap_or_else(|| sampled_usage(game));
        Usages { managed: self.values.as_ref().and_then(usage), unmanaged }
    }

    pub fn source(&self) -> Source {
        if self.values.is_some() { Source::Exact } else { Source::Sampled }
    }

    /// Where the source is exact this only looks things up. Otherwise it searches.
    pub fn value(&self, position: &Position, to_move: Side) -> f64 {
        match (self.game.end(position), self.game.solved_graph().zip(self.values.as_ref())) {
            (Some(end), _) => self.game.reward(end),
            (None, Some((graph, values))) => {
                values.of(graph, position.id(), to_move, position.rounds_left)
            }
            (None, None) if to_move == Side::Manager => {
                self.searcher().best_reply(position, &mut crate::seeded((0, 0))).value
            }
            (None, None) => mean(&self.option_values(position)),
        }
    }

    /// The same, with a shorter search.
    pub fn rough_value(&self, position: &Position, to_move: Side, simulations: usize) -> f64 {
        if self.source() == Source::Exact || self.game.end(position).is_some() {
            return self.value(position, to_move);
        }
        let findings = Mcts::new(&self.game, Aim::Random, simulations).search(
            position,
            to_move,
            &mut crate::seeded((0, 0)),
        );
        findings.iter().map(|it| it.visits * it.value).sum::<f64>()
            / findings.iter().map(|it| it.visits).sum::<f64>()
    }

    fn searcher(&self) -> Mcts<'_> {
        Mcts::new(&self.game, Aim::Random, SIMULATIONS)
    }

    /// The player's options, passing first.
    fn option_values(&self, position: &Position) -> Vec<(Option<Choice>, f64)> {
        if self.source() == Source::Sampled {
            let findings =
                self.searcher().search(position, Side::Player, &mut crate::seeded((0, 0)));
            return findings.into_iter().map(|finding| (finding.choice, finding.value)).collect();
        }
        let options = [None]
            .into_iter()
            .chain(self.game.choices(position, Side::Player).into_iter().map(Some));
        options.map(|it| (it, self.value(&self.game.after(position, it), Side::Manager))).collect()
    }

    fn best_reply(&self, position: &Position) -> Option<Choice> {
        let Some((graph, values)) = self.game.solved_graph().zip(self.values.as_ref()) else {
            return self.searcher().best_reply(position, &mut crate::seeded((0, 0))).choice;
        };
        values.best_reply(&self.game, graph, position)
    }

    /// Where the source is exact this only looks things up. Otherwise it searches.
    pub fn appraise(&self, position: &Position, to_move: Side) -> Appraisal {
        let (game, task) = (&self.game, &self.game.task);
        let mut appraisal = Appraisal {
            value: self.value(position, to_move),
            end: game.end(position),
            is_safe: game.is_safe(position, to_move),
            reply: None,
            plan: None,
            options: Vec::new(),
            hidden_options: 0,
        };
        if appraisal.end.is_some() {
            return appraisal;
        }
        let mut planner = Planner::new(game);
        let (plan, named) = (planner.plan(position), |plan: &Plan| task.name_path(&plan.0));
        let mut options = self.option_values(position);
        options.rotate_left(1);
        appraisal.hidden_options = options.len().saturating_sub(MAX_OPTIONS);
        for (choice, value) in options.into_iter().take(MAX_OPTIONS) {
            let (action, next) = (choice.map(Choice::action), game.after(position, choice));
            let class = plan.as_ref().map(|plan| plan.classify(task, &position.state, action));
            let (end, attempt) = (game.end(&next), action.map(|action| task.name_move(action)));
            let replanned = (class == Some(Class::Exceptional) && end.is_none())
                .then(|| planner.plan(&next))
                .flatten();
            appraisal.options.push(PlayerOption {
                attempt,
                class,
                value,
                end,
                replanned: replanned.as_ref().map(named),
            });
        }
        let reply = self.best_reply(position).map(|choice| task.name_move(choice.action()));
        Appraisal { reply, plan: plan.as_ref().map(named), ..appraisal }
    }
}

fn mean(options: &[(Option<Choice>, f64)]) -> f64 {
    options.iter().map(|(_, value)| value).sum::<f64>() / options.len() as f64
}

impl Usage {
    fn add_end(&mut self, game: &Game, end: End, share: f64) {
        *(if game.is_win(end) { &mut self.wins } else { &mut self.losses }) += share;
    }
}

/// Follows the chance of being in each state, round by round.
fn exact_usage(game: &Game, graph: &SolvedGraph, values: &Values) -> IdVec<SchemaId, Usage> {
    let mut usage = IdVec::from(vec![Usage::default(); game.task.world.actions.len()]);
    let mut chances = IdVec::from(vec![0.0; graph.state_count()]);
    chances[StateId::START] = f64::from(game.end_of(graph, StateId::START).is_none());
    for (rounds, side) in
        (1..=game.rules.horizon).rev().flat_map(|it| [(it, Side::Player), (it, Side::Manager)])
    {
        let mut next = IdVec::from(vec![0.0; chances.len()]);
        let worth = |id: StateId| {
            values.of(graph, id, side.other(), rounds - usize::from(side == Side::Manager))
        };
        for (id, &chance) in chances.iter_enumerated().filter(|(_, chance)| **chance > 0.0) {
            let moves = graph.moves(id, side);
            let (taken, share) = match side {
                Side::Player => (moves, chance / (1 + moves.len()) as f64),
                Side::Manager => {
                    let best = values.best(game, graph, id, rounds);
                    (
                        moves.iter().find(|it| it.to == best).map_or(&[][..], std::slice::from_ref),
                        chance,
                    )
                }
            };
            next[id] += if side == Side::Player || taken.is_empty() { share } else { 0.0 };
            let if_passing = worth(id);
            for edge in taken {
                let (to, usage) = (edge.to, &mut usage[game.task.actions()[edge.action].schema]);
                usage.uses += share;
                usage.change += share * (worth(to) - if_passing);
                match game.end_of(graph, to) {
                    Some(end) => usage.add_end(game, end, share),
                    None => next[to] += share,
                }
            }
        }
        chances = next;
    }
    usage
}

fn sampled_usage(game: &Game) -> IdVec<SchemaId, Usage> {
    let mut usage = IdVec::from(vec![Usage::default(); game.task.world.actions.len()]);
    let Some(idle) = Kind::Idle.prepare(game, Options::default()) else { return usage };
    let (mut manager, start) = ((idle.make)(), game.start());
    for number in 0..SAMPLED_GAMES {
        let record =
            play(game, &mut *manager, &mut RandomPlayer, &start, &mut crate::seeded((0, number)));
        if let Some(action) = record.last_move.filter(|_| record.end != End::Draw) {
            usage[game.task.actions()[action].schema].add_end(
                game,
                record.end,
                1.0 / SAMPLED_GAMES as f64,
            );
        }
    }
    usage
}
