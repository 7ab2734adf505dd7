//! What an analysis knows of single states, kept for whoever plays the world or asks about it.
//!
//! A rung that accounts for every state leaves a [`Classifier`] of the task that it worked on, and a state
//! is looked up by its image there. Without one, there are still the [`Implications`] of the findings.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use aem_semantics::Side;
use serde::{Deserialize, Serialize};

use super::implications::Implications;
use super::{DeadEnds, Report, WayIn};
use crate::task::{ActionId, Formula, State, StateMap, Task};

/// Answers for the states of the task that was analysed, under that task's rules. The default knows nothing,
/// and nor does that of an `:htn`.
///
/// As in the definition of a dead-end, the state is taken to be one that play can reach. Where the reachable
/// states were found and it is not among them, nothing is known of it. Where they were not, this cannot
/// tell, and an answer about an unreachable state means nothing.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Solution {
    solved: Option<Arc<SolvedStates>>,
    implied: Option<Arc<Implications>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    /// A win can be reached, or has been.
    Live,
    DeadEnd,
    /// A losing ending holds.
    Lost,
    Unknown,
}

/// Why a position is not safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Danger<'s> {
    /// No win can be reached from the start.
    Unwinnable,
    /// With a way in whose formula holds here. Deep inside a dead-end there may be none.
    DeadEnd(Option<&'s WayIn>),
    /// The player can reach a dead-end within so many `turns`, whatever the manager does.
    Forced {
        turns: u32,
        /// How to begin, where it is the player's turn and that is known.
        first_move: Option<ActionId>,
    },
    /// To prevent that, the manager may have to keep the story from ever ending.
    Stalled,
}

/// What an engine keeps of a task that it has solved. `None` is for a state that it did not cover, or a
/// game that it did not play that far.
pub(crate) trait Classifier: Any + Send + Sync {
    fn is_dead_end(&self, state: &[u64]) -> Option<bool>;
    /// For a state that is no dead-end.
    fn is_safe(&self, state: &[u64], to_move: Side) -> Option<bool>;
    /// Within how many turns the player, to move, can force a dead-end.
    fn turns_to_dead_end(&self, state: &[u64]) -> Option<u32>;
}

#[derive(Deserialize, Serialize)]
pub(crate) struct SolvedStates {
    /// To the task that was solved.
    pub(crate) map: StateMap,
    #[serde(with = "crate::classifiers")]
    pub(crate) classifier: Box<dyn Classifier>,
    /// Whether it is proved that no move of the player's is fatal. Then passing keeps every live state safe.
    pub(crate) is_player_harmless: bool,
}

impl Solution {
    pub fn liveness(&self, state: &[u64]) -> Liveness {
        let Some(implied) = &self.implied else { return Liveness::Unknown };
        if implied.holds(state, &implied.outgrown) {
            Liveness::Unknown
        } else if implied.holds(state, &implied.win) {
            Liveness::Live
        } else if implied.holds(state, &implied.loss) {
            Liveness::Lost
        } else {
            match self.is_dead_end(implied, state) {
                Some(true) => Liveness::DeadEnd,
                Some(false) => Liveness::Live,
                None => Liveness::Unknown,
            }
        }
    }

    /// Whether a position lies in the safe region, as every ending does.
    pub fn is_safe(&self, state: &[u64], to_move: Side) -> Option<bool> {
        let implied = self.implied.as_ref()?;
        match self.liveness(state) {
            Liveness::Unknown => None,
            Liveness::DeadEnd => Some(false),
            Liveness::Lost => Some(true),
            Liveness::Live if implied.holds(state, &implied.win) => Some(true),
            Liveness::Live => {
                let solved = self.solved.as_ref().and_then(|it| it.is_safe(state, to_move));
                solved.or_else(|| implied.is_safe(state, to_move))
            }
        }
    }

    /// Why a position is not safe, if that can be shown. This tries the moves of a round in `task`, which must
    /// be the one that was analysed. So it costs more than [`Self::is_safe`], and may see more.
    pub fn danger(&self, task: &Task, state: &[u64], to_move: Side) -> Option<Danger<'_>> {
        let implied = self.implied.as_ref()?;
        if self.liveness(state) == Liveness::DeadEnd {
            let dead_end = Danger::DeadEnd(self.way_in(state));
            return Some(if implied.is_unwinnable { Danger::Unwinnable } else { dead_end });
        }
        if implied.holds(state, &implied.win) || implied.holds(state, &implied.loss) {
            return None;
        }
        let is_safe = self.is_safe(state, to_move);
        if is_safe == Some(true) {
            return None;
        }
        let forced = match to_move {
            Side::Player => self.attack(task, state),
            Side::Manager => self.longest_defence(task, state).map(|turns| (turns, None)),
        };
        if let Some((turns, first_move)) = forced {
            return Some(Danger::Forced { turns, first_move });
        }
        let is_forced = implied.verdict == DeadEnds::Forced && implied.is_start(state, to_move);
        if is_safe == Some(false) && !is_forced { Some(Danger::Stalled) } else { None }
    }

    /// A way in whose formula holds in a dead-end. One that lacks more than a motive comes first.
    pub fn way_in(&self, state: &[u64]) -> Option<&WayIn> {
        if self.liveness(state) != Liveness::DeadEnd {
            return None;
        }
        let covering = self.implied.as_ref()?.ways_into(state);
        covering.min_by_key(|way_in| way_in.missing_motive.is_some())
    }

    /// Of the reachable states in which the story goes on, only dead-ends satisfy it. A search can aim at it.
    pub fn dead_end_formula(&self) -> Formula {
        match &self.implied {
            Some(implied) if implied.is_unwinnable => Formula::TRUE,
            Some(implied) => Formula::any(implied.dead_ends.iter().cloned()),
            None => Formula::FALSE,
        }
    }

    /// Whether the liveness of every reachable state is known, as long as the fluents keep to their ranges.
    pub fn knows_every_dead_end(&self) -> bool {
        self.implied.as_ref().is_some_and(|implied| {
            self.solved.is_some() || implied.is_unwinnable || implied.verdict == DeadEnds::None
        })
    }

    /// Whether it is proved that no win can be reached from the start.
    pub fn is_unwinnable(&self) -> bool {
        self.implied.as_ref().is_some_and(|it| it.is_unwinnable)
    }

    pub(crate) fn has_solved_states(&self) -> bool {
        self.solved.is_some()
    }

    pub(crate) fn keep(&mut self, solved: SolvedStates) {
        self.solved = Some(Arc::new(solved));
    }

    fn is_dead_end(&self, implied: &Implications, state: &[u64]) -> Option<bool> {
        match &self.solved {
            Some(solved) => solved.classifier.is_dead_end(&solved.map.image(state)),
            None => implied.is_dead_end(state),
        }
    }

    /// For the state after a move. A fluent that leaves its range by it may be one that no verdict reads.
    fn is_fatal_result(&self, after: &[u64]) -> bool {
        match &self.solved {
            Some(solved) => solved.classifier.is_dead_end(&solved.map.image(after)) == Some(true),
            None => self.liveness(after) == Liveness::DeadEnd,
        }
    }

    fn turns_to_dead_end(&self, state: &[u64]) -> Option<u32> {
        let solved = self.solved.as_ref();
        let turns = solved.and_then(|it| it.classifier.turns_to_dead_end(&it.map.image(state)));
        turns.or_else(|| self.implied.as_ref()?.turns_to_dead_end(state))
    }

    /// Within how many turns the player, to move, forces a dead-end, and by which move.
    fn attack(&self, task: &Task, state: &[u64]) -> Option<(u32, Option<ActionId>)> {
        let moves = task.moves_of(state, Side::Player);
        if let Some((fatal, _)) = moves.iter().find(|(_, after)| self.is_fatal_result(after)) {
            return Some((1, Some(*fatal)));
        }
        let turns = self.turns_to_dead_end(state)?;
        let gains = |after: &State| self.longest_defence(task, after).is_some_and(|it| it < turns);
        Some((turns, moves.iter().find(|(_, after)| gains(after)).map(|(action, _)| *action)))
    }

    /// For how many of the player's turns the manager, to move, can hold out, if it is sure to lose.
    fn longest_defence(&self, task: &Task, state: &[u64]) -> Option<u32> {
        let mut longest = self.turns_to_dead_end(state)?;
        for (_, after) in task.moves_of(state, Side::Manager) {
            if !self.is_fatal_result(&after) {
                longest = longest.max(self.turns_to_dead_end(&after)?);
            }
        }
        Some(longest)
    }
}

impl SolvedStates {
    fn is_safe(&self, live: &[u64], to_move: Side) -> Option<bool> {
        if self.is_player_harmless {
            return Some(true);
        }
        self.classifier.is_safe(&self.map.image(live), to_move)
    }
}

impl Report {
    /// Brings the solution up to date with the findings, which are about `task`.
    pub(crate) fn draw_implications(&mut self, task: &Task) {
        self.solution.implied = Some(Arc::new(Implications::new(task, self)));
    }
}

/// Two reports that have the same findings are equal, however much each has kept of the work behind them.
impl PartialEq for Solution {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Solution {}

impl Debug for Solution {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").finish_non_exhaustive()
    }
}
