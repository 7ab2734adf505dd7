//! The managers, and what they all can do.

mod cast;
mod drama;
mod exact;
mod idle;
mod learned;
pub(crate) mod mcts;
mod mediation;

use std::sync::Arc;

use aem_engine::ActionId;
use smallvec::SmallVec;

pub use self::learned::Learned;
pub use self::mediation::Intervention;
use crate::cast::{Advice, Incident, Script};
use crate::drama::{Director, Effort, Purpose, Stage, Taste, Telling};
use crate::learned::Model;
use crate::players::Aim;
use crate::{Choice, Game, Policy, Position, Random, Values};

pub trait Manager<'g> {
    /// Forgets any earlier game.
    fn begin(&mut self, _start: &Position) {}

    /// Sees each move that the player tries, and makes it fail by saying no.
    fn allows(&mut self, _before: &Position, _attempt: Choice) -> bool {
        true
    }

    /// Sees the story so far before each reply, where it has plot points.
    fn notice(&mut self, _telling: &Telling) {}

    /// Learns what this player is likely to enjoy.
    fn suit(&mut self, _taste: Taste) {}

    /// Says whether there is a character to heed it.
    fn advise(&mut self, _advice: Advice) -> bool {
        false
    }

    /// `made` is the player's move, unless it passed or failed.
    fn reply(&mut self, position: &Position, made: Option<Choice>, random: &mut Random) -> Reply;

    /// A copy with the same memory.
    fn fork(&self) -> Box<dyn Manager<'g> + 'g>;

    /// Two copies that remember the same go on alike.
    fn memory(&self) -> Vec<usize> {
        Vec::new()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// In order. With none, the manager passes.
    pub moves: SmallVec<[Choice; 2]>,
    pub nudges: Vec<Nudge>,
    /// Each of the plot's levers that it pulls, after how many of its moves.
    pub interventions: Vec<(usize, usize)>,
    /// Each with how many moves come before it, and the index of its role.
    pub incidents: Vec<(usize, usize, Incident)>,
}

impl From<Option<Choice>> for Reply {
    fn from(choice: Option<Choice>) -> Self {
        Self { moves: choice.into_iter().collect(), ..Self::default() }
    }
}

/// Multiplies the player's liking for a move, for one round: above 1 is a hint, and 0 denies it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nudge {
    pub action: ActionId,
    pub weight: f64,
}

/// Makes one manager for each thread.
pub type Maker<'g> = dyn Fn() -> Box<dyn Manager<'g> + 'g> + Sync + 'g;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Idle,
    Mediation,
    Exact,
    Mcts,
    Learned,
    Drama,
    Ttd,
    Cast,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'m> {
    pub intervention: Intervention,
    /// For each decision of `mcts` or `learned`: how many positions it may value.
    pub simulations: usize,
    /// The player that `mcts` expects.
    pub aim: Aim,
    /// What `learned` plays by.
    pub model: Option<&'m Model>,
    /// For `drama` and `ttd`.
    pub effort: Effort,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            intervention: Intervention::Never,
            simulations: 400,
            aim: Aim::Random,
            model: None,
            effort: Effort::USUAL,
        }
    }
}

/// A kind of manager, made ready for one game.
pub struct Prepared<'g> {
    pub make: Box<Maker<'g>>,
    /// Its value against the random player, where that can be computed.
    pub expected_value: Option<f64>,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Idle,
        Self::Mediation,
        Self::Exact,
        Self::Mcts,
        Self::Learned,
        Self::Drama,
        Self::Ttd,
        Self::Cast,
    ];

    /// Why it could not be prepared.
    pub fn lack(self) -> String {
        let need = if self.steers_plot() {
            "a story file with a `:plot-point`"
        } else if self == Self::Cast {
            "a story file with a `:role`, and a task network that is small enough to ground"
        } else {
            "a world with fewer states: use `mcts` or `learned`"
        };
        format!("`{}` needs {need}", self.name())
    }

    pub fn steers_plot(self) -> bool {
        matches!(self, Self::Drama | Self::Ttd)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Mediation => "mediation",
            Self::Exact => "exact",
            Self::Mcts => "mcts",
            Self::Learned => "learned",
            Self::Drama => "drama",
            Self::Ttd => "ttd",
            Self::Cast => "cast",
        }
    }

    /// `None` where the world is too large for this kind, or lacks a model, plot points or roles.
    pub fn prepare<'g>(self, game: &'g Game, options: Options<'g>) -> Option<Prepared<'g>> {
        let (make, expected_value): (Box<Maker<'g>>, _) = match self {
            Self::Idle => (
                Box::new(|| Box::new(idle::Idle)),
                Values::new(game, Policy::Pass).map(|it| it.of_start()),
            ),
            Self::Mediation => (
                Box::new(move || Box::new(mediation::Mediation::new(game, options.intervention))),
                None,
            ),
            Self::Mcts => (
                Box::new(move || Box::new(mcts::Mcts::new(game, options.aim, options.simulations))),
                None,
            ),
            Self::Drama | Self::Ttd => {
                game.plot.as_ref()?;
                let purpose = if self == Self::Drama { Purpose::Best } else { Purpose::Target };
                let director = move || {
                    Director::new(
                        Stage::new(game).expect("the game has a plot"),
                        purpose,
                        options.effort,
                    )
                };
                (Box::new(move || Box::new(drama::Drama::new(director()))), None)
            }
            Self::Cast => {
                let script = Arc::new(Script::new(&game.task)?);
                (Box::new(move || Box::new(cast::Cast::new(game, script.clone()))), None)
            }
            Self::Learned => {
                let model = options.model?;
                (Box::new(move || Box::new(Learned::new(game, model, options.simulations))), None)
            }
            Self::Exact => {
                let (graph, values) =
                    (game.solved_graph()?, Arc::new(Values::new(game, Policy::BestSafe)?));
                let expected_value = Some(values.of_start());
                (
                    Box::new(move || {
                        Box::new(exact::Exact { game, graph, values: values.clone() })
                    }),
                    expected_value,
                )
            }
        };
        Some(Prepared { make, expected_value })
    }
}
