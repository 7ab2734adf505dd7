//! The managers' names, what each needs, and which one runs where the user names none.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use aem_engine::Task;
use aem_game::{Game, PlayerKind};
use anyhow::anyhow;
use itertools::Itertools;

use crate::methods::Guard;
use crate::{Options, Prepared, Setting, cast, drama, exact, idle, learned, mcts, mediation, safe};

/// In the order in which they are listed to the user.
pub const ALL: [Kind; 9] = [IDLE, MEDIATION, SAFE, EXACT, MCTS, LEARNED, DRAMA, TTD, CAST];

const IDLE: Kind = Kind::new("idle", Need::Nothing, &[], idle::prepare);
const MEDIATION: Kind = Kind::new("mediation", Need::Nothing, &[Setting::Veto], mediation::prepare);
const SAFE: Kind = Kind::new("safe", Need::Nothing, &[], safe::prepare);
const EXACT: Kind = Kind::new("exact", Need::SolvedGraph, &[], exact::prepare);
const MCTS: Kind = Kind::new("mcts", Need::Nothing, &[Setting::Positions], mcts::prepare);
const LEARNED: Kind =
    Kind::new("learned", Need::Model, &[Setting::Positions, Setting::Model], learned::prepare);
const DRAMA: Kind = Kind::new("drama", Need::Plot, &[Setting::Stories], drama::prepare_for_quality);
const TTD: Kind = Kind::new("ttd", Need::Plot, &[Setting::Stories], drama::prepare_for_variety);
const CAST: Kind = Kind::new("cast", Need::Roles, &[], cast::prepare);

/// What the others are compared with: it does nothing.
pub const UNMANAGED: Kind = IDLE;
/// The one that guards a world of any size.
pub const FOR_SAFETY: Kind = SAFE;
/// The one that plays by a trained model.
pub const FOR_MODEL: Kind = LEARNED;
/// The one that hovers ask about plot points.
pub const FOR_PLOT: Kind = DRAMA;
/// The one that hovers ask about tasks and methods.
pub const FOR_ROLES: Kind = CAST;

/// How many positions one decision may value.
pub const USUAL_POSITIONS: usize = 400;
/// How many stories one decision may sample.
pub const USUAL_STORIES: usize = 2_000;
/// A reply may take several decisions, and someone is waiting.
pub const STORIES_IN_PLAY: usize = 250;

pub const DEFAULT_IN_PLAY: &str = "cast where there are roles, drama where there are plot points, else exact, else learned or safe";

/// As [`DEFAULT_IN_PLAY`] says.
pub fn default_in_play(game: &Game, has_model: bool) -> Kind {
    match Need::of_story(&game.task) {
        Need::Roles => CAST,
        Need::Plot => DRAMA,
        _ if game.solved_graph().is_some() => EXACT,
        _ if has_model => LEARNED,
        _ => SAFE,
    }
}

pub const DEFAULT_LINE_UP: &str = "idle, mediation, and exact or else safe; with plot points, idle, drama and ttd; with roles, cast";

/// The managers to compare, as [`DEFAULT_LINE_UP`] says.
pub fn default_line_up(game: &Game) -> Vec<Kind> {
    match Need::of_story(&game.task) {
        Need::Roles => vec![CAST],
        Need::Plot => vec![IDLE, DRAMA, TTD],
        _ => vec![IDLE, MEDIATION, guardian(game)],
    }
}

/// The one that keeps the player safest, with nothing trained.
pub fn guardian(game: &Game) -> Kind {
    if game.solved_graph().is_some() { EXACT } else { SAFE }
}

/// The player to simulate against managers with these needs, if they call for one.
pub fn player_for(needs: &[Need]) -> Option<PlayerKind> {
    if needs.contains(&Need::Roles) {
        Some(PlayerKind::Spectator)
    } else if needs.contains(&Need::Plot) {
        Some(PlayerKind::Plot)
    } else {
        None
    }
}

/// Their names in backticks, with `conjunction` between them.
pub fn readers_of(setting: Setting, conjunction: &str) -> String {
    let readers = ALL.iter().filter(|kind| kind.settings.contains(&setting));
    readers.map(|kind| format!("`{kind}`")).join(conjunction)
}

/// What a manager cannot run without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    SolvedGraph,
    Model,
    /// It steers the plot points.
    Plot,
    /// It plays the roles. Its first reply only takes the characters to their places.
    Roles,
}

impl Need {
    /// That of the managers which a story file is written for.
    pub fn of_story(task: &Task) -> Self {
        if task.source.network.has_roles() {
            Self::Roles
        } else if !task.world.drama.points.is_empty() {
            Self::Plot
        } else {
            Self::Nothing
        }
    }

    pub fn is_met(self, game: &Game, options: &Options) -> bool {
        match self {
            Self::Nothing => true,
            Self::SolvedGraph => game.solved_graph().is_some(),
            Self::Model => options.model.is_some(),
            Self::Plot => game.plot.is_some(),
            Self::Roles => game.task.source.network.has_roles(),
        }
    }

    fn description(self) -> String {
        match self {
            Self::Nothing => "nothing".to_owned(),
            Self::SolvedGraph => {
                format!("a world with fewer states: use `{SAFE}`, `{MCTS}` or `{LEARNED}`")
            }
            Self::Model => "a model".to_owned(),
            Self::Plot => "a story file with a `:plot-point`".to_owned(),
            Self::Roles => {
                "a story file with a `:role`, and a task network that is small enough to ground"
                    .to_owned()
            }
        }
    }
}

/// `None` where its need is not met.
type Prepare = fn(&Arc<Game>, &Options) -> Option<Prepared>;

/// One of the managers. It is shown as its name.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub need: Need,
    settings: &'static [Setting],
    prepare: Prepare,
}

impl Kind {
    const fn new(
        name: &'static str,
        need: Need,
        settings: &'static [Setting],
        prepare: Prepare,
    ) -> Self {
        Self { name, need, settings, prepare }
    }

    /// The error says what it lacks.
    pub fn prepare(self, game: &Arc<Game>, options: &Options) -> anyhow::Result<Prepared> {
        let prepared = (self.prepare)(game, options)
            .ok_or_else(|| anyhow!("`{self}` needs {}", self.need.description()))?;
        // A model takes a risk wherever one pays, so it is shielded unless the user says not.
        let wants_a_shield = options.shield.unwrap_or(self.need == Need::Model);
        let needs_one = !prepared.has_a_shield && self.need != Need::SolvedGraph;
        Ok(if wants_a_shield && needs_one { safe::shield(game, prepared) } else { prepared })
    }

    /// What its guard goes by, as a sentence, if it has been `prepared` with one.
    pub fn assurance(self, game: &Game, prepared: &Prepared) -> Option<String> {
        let basis = prepared.has_a_shield.then(|| Guard::basis(game))?;
        Some(if self.name == SAFE.name {
            format!("`{self}` {basis}.")
        } else {
            format!("`{self}` plays behind a shield that {basis}.")
        })
    }
}

impl FromStr for Kind {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        ALL.into_iter().find(|kind| kind.name == name).ok_or("no manager has this name")
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
