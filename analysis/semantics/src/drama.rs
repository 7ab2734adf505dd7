//! What a story file says of the plot: its points, what a drama manager may do, and what makes it good.
//!
//! Plot points are referred to by their positions.

use serde::{Deserialize, Serialize};

use crate::{Cost, Formula, Name, Strength, Weight};

/// Of plot points, and of interventions. A set of either is one number.
pub const MAX_ITEMS: usize = u128::BITS as usize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Drama {
    pub points: Vec<PlotPoint>,
    pub interventions: Vec<Intervention>,
    /// Whether every plot point can also be caused, denied for a time, and re-enabled.
    pub has_synthetic_interventions: bool,
    pub player_goals: Vec<PlayerGoal>,
    pub weights: Vec<(Feature, Weight)>,
    /// Stories for a manager to aim at, with their weights.
    pub examples: Vec<(Vec<usize>, Weight)>,
}

impl Drama {
    /// Those of the plot points, and then the interventions' preconditions.
    pub fn conditions(&self) -> impl Iterator<Item = &Formula> {
        self.points
            .iter()
            .map(|it| &it.condition)
            .chain(self.interventions.iter().map(|it| &it.precondition))
    }
}

/// It happens once: when its condition first holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct PlotPoint {
    pub name: Name,
    pub condition: Formula,
    pub location: Option<Name>,
    pub subplot: Option<Name>,
    pub thoughts: Vec<Name>,
    /// Any one of these gives the player a reason for it.
    pub motivators: Vec<usize>,
    /// It is at its best straight after one of these.
    pub builds_on: Vec<usize>,
    /// All of these should have happened first.
    pub after: Vec<usize>,
    pub is_essential: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Influence {
    Hint,
    Cause,
    Deny,
    TemporarilyDeny,
    ReEnable,
}

impl Influence {
    pub const ALL: [Self; 5] =
        [Self::Hint, Self::Cause, Self::Deny, Self::TemporarilyDeny, Self::ReEnable];

    /// Where the author gives none.
    pub fn usual_cost(self) -> f64 {
        match self {
            Self::Hint => 0.1,
            Self::Cause => 1.0,
            Self::Deny | Self::TemporarilyDeny => 0.5,
            Self::ReEnable => 0.0,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Hint => ":hint",
            Self::Cause => ":cause",
            Self::Deny => ":deny",
            Self::TemporarilyDeny => ":temporarily-deny",
            Self::ReEnable => ":re-enable",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Intervention {
    pub name: Name,
    pub influence: Influence,
    pub point: usize,
    pub precondition: Formula,
    pub strength: Strength,
    pub cost: Cost,
    pub text: Option<String>,
}

/// Something that the player may be pursuing: from any one of some points, until any one of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct PlayerGoal {
    pub from: Vec<usize>,
    pub until: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Feature {
    LocationFlow,
    ThoughtFlow,
    Motivation,
    Momentum,
    PlotMixing,
    PlotHoming,
    Choices,
    Options,
    Manipulativity,
}

impl Feature {
    pub const ALL: [Self; 9] = [
        Self::LocationFlow,
        Self::ThoughtFlow,
        Self::Motivation,
        Self::Momentum,
        Self::PlotMixing,
        Self::PlotHoming,
        Self::Choices,
        Self::Options,
        Self::Manipulativity,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LocationFlow => "location-flow",
            Self::ThoughtFlow => "thought-flow",
            Self::Motivation => "motivation",
            Self::Momentum => "momentum",
            Self::PlotMixing => "plot-mixing",
            Self::PlotHoming => "plot-homing",
            Self::Choices => "choices",
            Self::Options => "options",
            Self::Manipulativity => "manipulativity",
        }
    }
}
