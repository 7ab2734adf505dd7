//! What is kept of one sitting. `docs/playtesting.md` describes the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Journal;

/// From 1 to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "u8")]
pub struct Score(pub(crate) u8);

impl TryFrom<u8> for Score {
    type Error = &'static str;

    fn try_from(score: u8) -> Result<Self, Self::Error> {
        match score {
            1..=5 => Ok(Self(score)),
            _ => Err("expected a number from 1 to 5"),
        }
    }
}

impl Score {
    /// From 0 to 1.
    pub(crate) fn share(self) -> f64 {
        f64::from(self.0 - 1) / 4.0
    }
}

/// What is asked before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Profile {
    pub experience: Score,
    pub times_played: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Rating {
    pub rating: Score,
    pub confidence: Score,
}

/// What is asked after one. Any of it may go unanswered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Ratings {
    pub overall: Option<Rating>,
    pub plot_points: BTreeMap<String, Rating>,
    pub interventions: BTreeMap<String, Rating>,
}

impl Ratings {
    /// What is left unanswered stays as it was.
    pub(crate) fn add(&mut self, later: Self) {
        self.overall = later.overall.or(self.overall);
        self.plot_points.extend(later.plot_points);
        self.interventions.extend(later.interventions);
    }
}

/// A move of the player's, or an intervention.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct TraceEntry {
    pub name: String,
    /// The action, or the intervention's influence.
    pub kind: String,
    /// Since the last of its sort.
    pub seconds: f64,
    /// That happened from here until the next.
    pub plot_points: Vec<String>,
}

/// It refers to everything by name, so it outlasts edits to its world.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Playtest {
    pub manager: String,
    pub profile: Profile,
    pub outcome: String,
    pub moves: Vec<TraceEntry>,
    pub interventions: Vec<TraceEntry>,
    pub ratings: Ratings,
    /// With one, the game can be resumed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journal: Option<Journal>,
}
