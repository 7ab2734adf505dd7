//! How a game ends, and what each end is worth.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    Goal,
    /// By its index in the story file, which also gives its reward.
    Ending(usize),
    DeadEnd,
    Draw,
}

/// Stored models hold this.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Scoring {
    /// After this many rounds it is a draw.
    pub horizon: usize,
    pub goal: f64,
    pub dead_end: f64,
    pub draw: f64,
}

impl Scoring {
    /// No story has a shorter one, unless the user says.
    pub const LEAST_HORIZON: usize = 50;
    /// Long enough for a story of many plot points, or of many roles, to be told to its end.
    pub const LONG_HORIZON: usize = 1000;
}

/// What the user has set of a game's [`Scoring`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    /// With none, it follows the story.
    pub horizon: Option<usize>,
    pub rewards: Rewards,
}

impl Terms {
    /// A player who wanders and errs is given so many rounds for each move that a win takes.
    const ROUNDS_PER_MOVE: usize = 4;

    /// For a story whose shortest known plan has so many moves.
    pub(crate) fn scoring(self, shortest_win: Option<usize>) -> Scoring {
        let own = Scoring::LEAST_HORIZON.max(Self::ROUNDS_PER_MOVE * shortest_win.unwrap_or(0));
        let Rewards([goal, dead_end, draw]) = self.rewards;
        Scoring { horizon: self.horizon.unwrap_or(own), goal, dead_end, draw }
    }
}

impl From<Scoring> for Terms {
    fn from(Scoring { horizon, goal, dead_end, draw }: Scoring) -> Self {
        Self { horizon: Some(horizon), rewards: Rewards([goal, dead_end, draw]) }
    }
}

/// For the goal, a dead-end and a draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rewards(pub(crate) [f64; 3]);

impl Default for Rewards {
    fn default() -> Self {
        Self([1.0, -1.0, 0.5])
    }
}

/// As in `1,-1,0.5`.
impl fmt::Display for Rewards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().format(","))
    }
}
