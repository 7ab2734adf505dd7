//! How a game ends, and what each end is worth.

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
    /// Long enough for a story of many plot points, or of many roles, to be told to its end.
    pub const LONG_HORIZON: usize = 1000;
}

impl Default for Scoring {
    fn default() -> Self {
        Self { horizon: 50, goal: 1.0, dead_end: -1.0, draw: 0.5 }
    }
}
