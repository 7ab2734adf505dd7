//! What the findings alone say of single states: a dead-end formula holds only in dead-ends, a plan passes
//! only through live states, and a verdict is about the start.

use aem_semantics::Side;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{DeadEnds, Defence, Goal, Report, WayIn};
use crate::task::{Formula, Layout, State, Task};

#[derive(Deserialize, Serialize)]
pub(super) struct Implications {
    layout: Layout,
    pub(super) win: Formula,
    pub(super) loss: Formula,
    /// That a fluent has left its range.
    pub(super) outgrown: Formula,
    start: State,
    pub(super) is_unwinnable: bool,
    pub(super) verdict: DeadEnds,
    /// The formula of each way in, in the task's numbers.
    pub(super) dead_ends: Vec<Formula>,
    /// In the same order. Only an author needs them, so they are not stored.
    #[serde(skip)]
    ways_in: Vec<WayIn>,
    /// Within how many the player forces a dead-end from the start.
    turns: Option<u32>,
    /// The states of the plan, and those before a move that is blamed.
    live: FxHashSet<State>,
}

impl Implications {
    pub(super) fn new(task: &Task, report: &Report) -> Self {
        let start = task.initial_state();
        let mut live = FxHashSet::default();
        if !report.solution.has_solved_states() {
            let blamed = report.ways_in.iter().filter(|way_in| way_in.is_blamed);
            let approaches = blamed.map(|way_in| &way_in.witness[..way_in.witness.len() - 1]);
            for path in report.goal.plan().into_iter().chain(approaches) {
                live.extend(task.trace(&start, &task.number_path(path)));
            }
        }
        let numbered =
            |way_in: &WayIn| Some((way_in.clone(), task.number_formula(&way_in.formula)?));
        let (ways_in, dead_ends): (Vec<WayIn>, _) =
            report.ways_in.iter().filter_map(numbered).unzip();
        let turns = ways_in.iter().filter_map(|way_in| match way_in.defence {
            Defence::None { turns, .. } => Some(turns),
            _ => None,
        });
        let was_unwinnable = report.solution.is_unwinnable();
        Self {
            layout: task.layout.clone(),
            win: task.win.clone(),
            loss: task.loss.clone(),
            outgrown: Formula::any(task.rules.limits.iter().map(|(beyond, _)| beyond.clone())),
            start,
            is_unwinnable: was_unwinnable || matches!(report.goal, Goal::Unreachable(_)),
            verdict: report.dead_ends,
            turns: turns.min(),
            ways_in,
            dead_ends,
            live,
        }
    }

    pub(super) fn holds(&self, state: &[u64], formula: &Formula) -> bool {
        formula.evaluate(&|literal| literal.allows(self.layout.get(state, literal.variable())))
    }

    pub(super) fn is_start(&self, state: &[u64], to_move: Side) -> bool {
        to_move == Side::Player && *state == *self.start
    }

    pub(super) fn ways_into<'s>(&'s self, state: &[u64]) -> impl Iterator<Item = &'s WayIn> {
        let covering = self
            .ways_in
            .iter()
            .zip(&self.dead_ends)
            .filter(|(_, formula)| self.holds(state, formula));
        covering.map(|(way_in, _)| way_in)
    }

    /// For a state in which the story goes on.
    pub(super) fn is_dead_end(&self, state: &[u64]) -> Option<bool> {
        if self.is_unwinnable || self.dead_ends.iter().any(|it| self.holds(state, it)) {
            Some(true)
        } else if self.verdict == DeadEnds::None || self.live.contains(state) {
            Some(false)
        } else {
            None
        }
    }

    pub(super) fn is_safe(&self, live: &[u64], to_move: Side) -> Option<bool> {
        match self.verdict {
            DeadEnds::None => Some(true),
            DeadEnds::Avoidable if self.is_start(live, to_move) => Some(true),
            DeadEnds::Forced | DeadEnds::Stalled if self.is_start(live, to_move) => Some(false),
            _ => None,
        }
    }

    pub(super) fn turns_to_dead_end(&self, state: &[u64]) -> Option<u32> {
        self.turns.filter(|_| self.is_start(state, Side::Player))
    }
}
