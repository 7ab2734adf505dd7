//! Witnesses, and how they are told to people.

use crate::{FileId, Span};

/// A witness of no more moves is easier to read in full.
const MOST_UNFOLDED: usize = 10;

/// Moves from the start of a world that show a finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Witness {
    pub problem: FileId,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// As in a plan file: `(move visitor porch hall)`.
    pub text: String,
    /// `player` or `manager`, where the world names a player.
    pub owner: Option<&'static str>,
    /// The name of the step's action in the domain.
    pub action: Span,
    pub walk: Option<Walk>,
}

/// A step that only changes where someone is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Walk {
    /// The action's name, and whom it moves unless that is the player: `drive truck`.
    pub manner: String,
    pub destination: String,
}

/// A line of a witness: one step, or a run of walking.
pub struct Leg<'a> {
    /// Its place in the plan: `4`, or `1-3`.
    pub numbers: String,
    pub text: String,
    pub last: &'a Step,
}

impl Step {
    fn walks_on_from(&self, earlier: &Self) -> bool {
        let Some((walk, before)) = self.walk.as_ref().zip(earlier.walk.as_ref()) else {
            return false;
        };
        walk.manner == before.manner && self.owner == earlier.owner
    }
}

impl Witness {
    /// The last step is the one that the finding is about, so it always stands alone.
    pub fn legs(&self) -> Vec<Leg<'_>> {
        let foldable = if self.steps.len() > MOST_UNFOLDED { self.steps.len() - 1 } else { 0 };
        let (start, rest) = self.steps.split_at(foldable);
        let mut legs = Vec::new();
        let mut told = 0;
        for run in start.chunk_by(|earlier, it| it.walks_on_from(earlier)).chain(rest.chunks(1)) {
            let first = told + 1;
            told += run.len();
            let last = &run[run.len() - 1];
            let (numbers, text) = match &last.walk {
                Some(Walk { manner, destination }) if run.len() > 1 => {
                    (format!("{first}-{told}"), format!("{manner} to {destination}"))
                }
                _ => (first.to_string(), last.text.clone()),
            };
            legs.push(Leg { numbers, text, last });
        }
        legs
    }
}
