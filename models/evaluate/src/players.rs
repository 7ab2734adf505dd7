//! Simulated players.

use std::sync::Arc;

use aem_engine::task::Formula;
use aem_engine::{Relaxation, StateId};
use aem_game::plot::{PlotGraph, PlotHistory, SmallSet};
use aem_game::{Choice, Game, PlayerKind, PlayerModel, Playthrough, Position, Random};
use aem_managers::methods::reachable_in_a_turn;
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;

pub fn simulate(kind: PlayerKind, game: &Arc<Game>) -> Box<dyn PlayerModel + '_> {
    match (kind, &game.plot) {
        (PlayerKind::Random, _) | (PlayerKind::Plot, None) => Box::new(RandomPlayer),
        (PlayerKind::Cooperative, _) => {
            Box::new(GreedyPlayer { game, kind, distances: Distances::to_a_win(game) })
        }
        (PlayerKind::Adversarial, _) => {
            Box::new(GreedyPlayer { game, kind, distances: Distances::to_a_dead_end(game) })
        }
        (PlayerKind::Plot, Some(plot)) => {
            Box::new(PlotPlayer { graph: PlotGraph::new(game.clone(), plot.clone()), aim: None })
        }
        (PlayerKind::Spectator, _) => Box::new(Spectator),
    }
}

fn with_a_pass(choices: &[Choice]) -> impl Iterator<Item = Option<Choice>> {
    choices.iter().copied().map(Some).chain([None])
}

struct Spectator;

impl PlayerModel for Spectator {
    fn choose(&mut self, _: &Playthrough, _: &[Choice], _: &mut Random) -> Option<Choice> {
        None
    }
}

/// Picks among its moves and passing, uniformly except where it is hinted.
pub struct RandomPlayer;

impl PlayerModel for RandomPlayer {
    #[inline]
    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let nudges = playthrough.nudges();
        if nudges.is_empty() {
            return choices.get(random.random_range(0..=choices.len() as u32) as usize).copied();
        }
        let weight =
            |option: &Option<Choice>| option.map_or(1.0, |it| nudges.strength_of(it.action()));
        *with_a_pass(choices).collect_vec().choose_weighted(random, weight).ok()?
    }
}

/// Acts at random at the level of plot points, except where it is hinted.
struct PlotPlayer {
    graph: PlotGraph,
    /// The points that it has set out for, and the story as it was then.
    aim: Option<(SmallSet, PlotHistory)>,
}

impl PlayerModel for PlotPlayer {
    fn begin(&mut self) {
        self.aim = None;
    }

    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let history = playthrough.history()?;
        let next = self.graph.successors(&playthrough.position().state, history.happened);
        let prospects = history.prospects(&self.graph.plot, &next);
        let mut kept = None;
        if let Some((points, then)) = &self.aim
            && then == history
        {
            kept = prospects.iter().find(|it| it.step.points == *points);
        }
        let step = match kept {
            Some(prospect) => prospect.step,
            None => {
                let step = prospects.choose_weighted(random, |it| it.weight).ok()?.step;
                self.aim = Some((step.points, history.clone()));
                step
            }
        };
        choices.iter().copied().find(|choice| choice.action() == step.first_move)
    }
}

/// How far each state is from what a player wants.
enum Distances<'g> {
    Exact(IdVec<StateId, Option<u32>>),
    Estimated(Box<Relaxation<'g>>),
}

impl<'g> Distances<'g> {
    fn to_a_win(game: &'g Game) -> Self {
        match game.distances_to_win() {
            Some(distances) => Self::Exact(distances.clone()),
            None => Self::estimated(game, &game.task.win),
        }
    }

    fn to_a_dead_end(game: &'g Game) -> Self {
        match game.solved_graph() {
            Some(graph) => Self::Exact(graph.distances(|id| graph.is_dead(id))),
            None => Self::estimated(game, game.dead_end_formula().unwrap_or(&Formula::FALSE)),
        }
    }

    fn estimated(game: &'g Game, aim: &Formula) -> Self {
        Self::Estimated(Box::new(Relaxation::new(&game.task, aim)))
    }

    fn from(&mut self, game: &Game, position: &Position) -> Option<u32> {
        match self {
            Self::Exact(distances) => distances[game.locate(position)?.1],
            Self::Estimated(relaxation) => {
                Some(relaxation.estimate(&position.state, &mut 0)? as u32)
            }
        }
    }
}

/// Takes a step that gets nearest to what it wants.
struct GreedyPlayer<'g> {
    game: &'g Game,
    kind: PlayerKind,
    distances: Distances<'g>,
}

/// The nearer comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remoteness {
    Arrived,
    /// Whatever the manager does.
    Forced {
        turns: u32,
        distance: u32,
    },
    Away(u32),
    OutOfReach,
    /// The game is over, and not as the player wanted.
    Missed,
}

impl GreedyPlayer<'_> {
    fn remoteness(&mut self, next: &Position) -> Remoteness {
        match self.game.end(next) {
            Some(end) if self.kind.payoff(self.game, end) > 0.0 => return Remoteness::Arrived,
            Some(_) => return Remoteness::Missed,
            None => {}
        }
        let Some(distance) = self.distances.from(self.game, next) else {
            return Remoteness::OutOfReach;
        };
        match self.turns_to_force_a_dead_end(next) {
            Some(turns) => Remoteness::Forced { turns, distance },
            None => Remoteness::Away(distance),
        }
    }

    /// With the manager to move, and for a player who wants one.
    fn turns_to_force_a_dead_end(&self, position: &Position) -> Option<u32> {
        if self.kind != PlayerKind::Adversarial {
            return None;
        }
        let (graph, id) = self.game.locate(position)?;
        let mut most = 0;
        for reply in reachable_in_a_turn(graph, id, Side::Manager) {
            if !graph.is_dead(reply) {
                most = most.max(graph.turns_to_dead_end(reply)?);
            }
        }
        Some(most)
    }
}

impl PlayerModel for GreedyPlayer<'_> {
    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        if random.random_bool(self.kind.noise()) {
            return RandomPlayer.choose(playthrough, choices, random);
        }
        let game = self.game;
        let nearest = with_a_pass(choices)
            .min_set_by_key(|&option| self.remoteness(&game.after(playthrough.position(), option)));
        *nearest.choose(random)?
    }
}
