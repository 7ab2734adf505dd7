//! Witnesses, and how they are told to people.

use std::ops::Range;

use crate::wording::count;
use crate::{FileId, Span};

/// A witness is told in no more lines than this.
const MAX_LEGS: usize = 8;
/// A longer narration is cut short.
const MAX_NARRATION: usize = 100;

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
    /// The story file's words for it.
    pub narration: Option<String>,
    /// Whether it bears on the finding, and so should be among the last to be left out.
    pub is_key: bool,
}

/// A step that only changes where someone is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Walk {
    /// The action's name, and whom it moves unless that is the player: `drive truck`.
    pub manner: String,
    pub destination: String,
}

/// A line of a witness: one step, a run of walking, or some steps that are left out.
pub struct Leg {
    /// Its place in the plan: `4`, or `1-3`.
    pub numbers: String,
    pub text: String,
    /// Of all its steps.
    pub owner: Option<&'static str>,
    /// That of its last step.
    pub action: Span,
}

impl Step {
    fn walks_on_from(&self, earlier: &Self) -> bool {
        let Some((walk, before)) = self.walk.as_ref().zip(earlier.walk.as_ref()) else {
            return false;
        };
        walk.manner == before.manner && self.owner == earlier.owner
    }

    /// On one line, whatever the story file has.
    fn told(&self) -> String {
        let Some(narration) = &self.narration else { return self.text.clone() };
        let words = narration.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(MAX_NARRATION) {
            Some((end, _)) => format!("{}...", &line[..end]),
            None => line,
        }
    }
}

impl Witness {
    /// A short witness is told step by step. In a longer one runs of walking fold, and then all is left
    /// out but the key steps and the end.
    pub fn legs(&self) -> Vec<Leg> {
        let runs = self.runs();
        let mut legs = Vec::new();
        for line in lines(&self.runs_to_tell(&runs)) {
            let steps = runs[line.start].start..runs[line.end - 1].end;
            legs.push(self.leg(steps, line.len() > 1));
        }
        legs
    }

    /// The same with nothing left out, for a plan that is to be followed.
    pub fn all_legs(&self) -> Vec<Leg> {
        self.runs().into_iter().map(|run| self.leg(run, false)).collect()
    }

    /// The last step is the one that the finding is about, so it always stands alone.
    fn runs(&self) -> Vec<Range<usize>> {
        let foldable = if self.steps.len() > MAX_LEGS { self.steps.len() - 1 } else { 0 };
        let (start, rest) = self.steps.split_at(foldable);
        ranges(start.chunk_by(|earlier, it| it.walks_on_from(earlier)).chain(rest.chunks(1)))
    }

    fn runs_to_tell(&self, runs: &[Range<usize>]) -> Vec<bool> {
        let is_key = |run: &usize| {
            self.steps[runs[*run].clone()].iter().any(|it| it.is_key && it.walk.is_none())
        };
        let latest_first = (0..runs.len()).rev();
        let key_runs = latest_first.clone().filter(is_key).take(MAX_LEGS);
        let mut is_told = vec![runs.len() <= MAX_LEGS; runs.len()];
        for run in latest_first.clone().take(1).chain(key_runs).chain(latest_first.take(MAX_LEGS)) {
            let was_told = std::mem::replace(&mut is_told[run], true);
            if lines(&is_told).len() > MAX_LEGS {
                is_told[run] = was_told;
            }
        }
        is_told
    }

    fn leg(&self, range: Range<usize>, is_left_out: bool) -> Leg {
        let steps = &self.steps[range.clone()];
        let last = &steps[steps.len() - 1];
        let (numbers, text) = match &last.walk {
            _ if steps.len() == 1 => (range.end.to_string(), last.told()),
            Some(Walk { manner, destination }) if !is_left_out => {
                (format!("{}-{}", range.start + 1, range.end), format!("{manner} to {destination}"))
            }
            _ => {
                let text = format!("... {}", count(steps.len(), "move"));
                (format!("{}-{}", range.start + 1, range.end), text)
            }
        };
        Leg { numbers, text, owner: last.owner.filter(|_| !is_left_out), action: last.action }
    }
}

/// The runs of each line: one that is told, or all that are left out between two that are.
fn lines(is_told: &[bool]) -> Vec<Range<usize>> {
    ranges(is_told.chunk_by(|earlier, later| !earlier && !later))
}

/// Where each of the chunks of a slice lies in it.
fn ranges<'a, T: 'a>(chunks: impl Iterator<Item = &'a [T]>) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for chunk in chunks {
        ranges.push(start..start + chunk.len());
        start += chunk.len();
    }
    ranges
}
