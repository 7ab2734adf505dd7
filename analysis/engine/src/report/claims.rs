//! The answers to a story's tests, and the verdicts on its endings.

use super::Reason;
use crate::Move;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Verdict {
    Yes,
    No,
    #[default]
    Unknown,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub verdict: Verdict,
    /// For yes to `possible`, and for no to any other claim.
    pub witness: Option<Vec<Move>>,
    /// Why its condition never holds, whatever is avoided.
    pub reason: Option<Box<Reason>>,
    pub vacuity: Option<Vacuity>,
    /// Where there is no way without some fact: a move that asks for it, on one way that has it.
    pub dependant: Option<Move>,
}

/// Why a claim would have the same answer whatever it said of its first condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vacuity {
    /// So no play counts.
    AvoidedAtTheStart,
    /// No play that counts comes to the later condition, or to a win.
    NeverComesUp,
}

/// What becomes of an ending.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    Reachable(Vec<Move>),
    Unreachable(Box<Reason>),
    /// It loses, and holds only where a win does too, as after these moves.
    Hidden(Vec<Move>),
    /// These moves would lead to it, but the characters have no motive for any that do.
    Unmotivated(Vec<Move>),
    #[default]
    Unknown,
}

impl Fate {
    /// In the words for a goal.
    pub fn verdict(&self) -> &'static str {
        match self {
            Self::Reachable(_) => "reachable",
            Self::Unreachable(_) | Self::Hidden(_) => "unreachable",
            Self::Unmotivated(_) | Self::Unknown => "unknown",
        }
    }
}
