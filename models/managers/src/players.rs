//! Simulated players.

use aem_engine::{Relaxation, StateId};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::drama::{Points, Stage, Telling};
use crate::values::options;
use crate::{Choice, End, Game, Nudge, Position, Random};

/// How often the cooperative player acts at random.
pub(crate) const NOISE: f64 = 0.2;

pub trait PlayerModel {
    /// Forgets any earlier game.
    fn begin(&mut self) {}

    /// Sees the story so far before each choice, where it has plot points.
    fn notice(&mut self, _telling: &Telling) {}

    /// One of the `choices`, from which the denied moves have been taken, or a pass.
    fn choose(
        &mut self,
        position: &Position,
        choices: &[Choice],
        nudges: &[Nudge],
        random: &mut Random,
    ) -> Option<Choice>;
}

/// What a player wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    #[default]
    Random,
    Cooperative,
    Adversarial,
    /// Picks its next plot point at random, and goes straight there.
    Plot,
    /// Only watches.
    Spectator,
}

impl Aim {
    pub const ALL: [Self; 5] =
        [Self::Random, Self::Cooperative, Self::Adversarial, Self::Plot, Self::Spectator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Cooperative => "cooperative",
            Self::Adversarial => "adversarial",
            Self::Plot => "plot",
            Self::Spectator => "spectator",
        }
    }

    pub fn player<'g>(self, game: &'g Game) -> Box<dyn PlayerModel + 'g> {
        if let Some(stage) = Stage::new(game).filter(|_| self == Self::Plot) {
            return Box::new(Wanderer { stage, telling: None, target: None });
        }
        let estimator = |target| Compass::Estimated(Box::new(Relaxation::new(&game.task, target)));
        let (compass, noise) = match (self, game.solved_graph(), game.dead_end_formula()) {
            (Self::Cooperative, Some(_), _) => {
                (Compass::Charted(game.distances_to_win().cloned().unwrap_or_default()), NOISE)
            }
            (Self::Cooperative, None, _) => (estimator(&game.task.win), NOISE),
            (Self::Adversarial, Some(graph), _) => {
                (Compass::Charted(graph.distances(|id| graph.is_dead(id))), 0.0)
            }
            (Self::Adversarial, None, Some(dead_ends)) => (estimator(dead_ends), 0.0),
            (Self::Spectator, ..) => return Box::new(Spectator),
            _ => return Box::new(RandomPlayer),
        };
        Box::new(Seeker { game, aim: self, compass, noise })
    }

    /// How much the player likes an end, from 0 to 1.
    pub fn payoff(self, game: &Game, end: End) -> f64 {
        match self {
            Self::Adversarial => f64::from(end == End::DeadEnd),
            _ => f64::from(game.is_win(end)),
        }
    }
}

struct Spectator;

impl PlayerModel for Spectator {
    fn choose(
        &mut self,
        _: &Position,
        _: &[Choice],
        _: &[Nudge],
        _: &mut Random,
    ) -> Option<Choice> {
        None
    }
}

/// Picks among its moves and passing, uniformly except where it is nudged.
pub struct RandomPlayer;

impl PlayerModel for RandomPlayer {
    #[inline]
    fn choose(
        &mut self,
        _: &Position,
        choices: &[Choice],
        nudges: &[Nudge],
        random: &mut Random,
    ) -> Option<Choice> {
        if nudges.is_empty() {
            return choices.get(random.random_range(0..=choices.len() as u32) as usize).copied();
        }
        let weight = |option: &Option<Choice>| -> f64 {
            nudges
                .iter()
                .filter(|it| Some(it.action) == option.map(Choice::action))
                .map(|it| it.weight)
                .product()
        };
        let options = choices.iter().copied().map(Some).chain([None]).collect_vec();
        options.choose_weighted(random, weight).ok().copied().flatten()
    }
}

/// Acts at random at the level of plot points, except where it is hinted.
struct Wanderer<'g> {
    stage: Stage<'g>,
    telling: Option<Telling>,
    target: Option<Points>,
}

impl PlayerModel for Wanderer<'_> {
    fn begin(&mut self) {
        (self.telling, self.target) = (None, None);
    }

    fn notice(&mut self, telling: &Telling) {
        if self.telling.as_ref() != Some(telling) {
            (self.telling, self.target) = (Some(telling.clone()), None);
        }
    }

    fn choose(
        &mut self,
        position: &Position,
        choices: &[Choice],
        _: &[Nudge],
        random: &mut Random,
    ) -> Option<Choice> {
        let telling = self.telling.as_ref()?;
        let scene = self.stage.scene(&position.state, telling.happened);
        let prospects = telling.prospects(self.stage.plot, &scene);
        let kept = prospects.iter().find(|(step, _)| Some(step.points) == self.target);
        let (step, _) = kept.or_else(|| prospects.choose_weighted(random, |it| it.1).ok())?;
        self.target = Some(step.points);
        choices.iter().copied().find(|choice| choice.action() == step.first_move)
    }
}

/// How far a state is from what the player wants.
enum Compass<'g> {
    Charted(IdVec<StateId, Option<u32>>),
    Estimated(Box<Relaxation<'g>>),
}

/// Takes a step that gets nearest to its aim.
struct Seeker<'g> {
    game: &'g Game,
    aim: Aim,
    compass: Compass<'g>,
    noise: f64,
}

impl Seeker<'_> {
    /// The turns in which a dead-end can be forced, for a player who wants one, and the distance.
    fn remoteness(&mut self, next: &Position) -> (u32, u32) {
        if let Some(end) = self.game.end(next) {
            return if self.aim.payoff(self.game, end) > 0.0 {
                (0, 0)
            } else {
                (u32::MAX, u32::MAX)
            };
        }
        let forced =
            self.game.solved_graph().filter(|_| self.aim == Aim::Adversarial).and_then(|graph| {
                let replies =
                    options(graph, next.id(), Side::Manager).filter(|&it| !graph.is_dead(it));
                replies.map(|it| graph.turns_to_loss(it).unwrap_or(u32::MAX)).max()
            });
        let distance = match &mut self.compass {
            Compass::Charted(distances) => distances[next.id()],
            Compass::Estimated(relaxation) => {
                relaxation.estimate(&next.state, &mut 0).map(|it| it as u32)
            }
        };
        (forced.unwrap_or(u32::MAX), distance.unwrap_or(u32::MAX - 1))
    }
}

impl PlayerModel for Seeker<'_> {
    fn choose(
        &mut self,
        position: &Position,
        choices: &[Choice],
        nudges: &[Nudge],
        random: &mut Random,
    ) -> Option<Choice> {
        if random.random_bool(self.noise) {
            return RandomPlayer.choose(position, choices, nudges, random);
        }
        let (game, options) = (self.game, choices.iter().copied().map(Some).chain([None]));
        let nearest =
            options.min_set_by_key(|&option| self.remoteness(&game.after(position, option)));
        nearest.choose(random).copied().flatten()
    }
}
