//! Positions as a network reads them: not a number for each fact, but the few facts that hold.

use std::iter;
use std::sync::Arc;

use aem_engine::Task;
use aem_game::{Choice, Position};

/// The first inputs are the rounds left, as decays at these paces, since the last few matter most.
pub const CLOCKS: [f32; 5] = [1.5, 4.0, 10.0, 25.0, 60.0];
/// What a clock reads when no round is left.
pub const CLOCK_HEIGHT: f32 = 2.0;
/// In place of an input, for a variable of which no atom holds. It is a clock's, so it is no fact's.
pub const NO_FACT: i32 = 0;

/// Some positions, and which of a network's outputs are wanted for each.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// For each position its rounds left, and then an input for each variable.
    pub rows: Vec<i32>,
    /// As many for each position.
    pub outputs: Vec<i32>,
    pub len: usize,
}

impl Query {
    /// The row and the wanted outputs of each position.
    pub fn parts(&self) -> impl Iterator<Item = (&[i32], &[i32])> {
        let chunk = |all: &[i32]| (all.len() / self.len.max(1)).max(1);
        self.rows.chunks(chunk(&self.rows)).zip(self.outputs.chunks(chunk(&self.outputs)))
    }
}

/// Numbers the inputs as [`Vocabulary::of`](super::Vocabulary::of) the task does.
pub struct Encoder {
    task: Arc<Task>,
    /// The first input of each variable, and then the end.
    starts: Vec<usize>,
}

impl Encoder {
    pub fn new(task: &Arc<Task>) -> Self {
        let mut end = CLOCKS.len();
        let ends = task.variables.iter().map(|variable| {
            end += variable.size() - usize::from(variable.can_be_none);
            end
        });
        Self { task: task.clone(), starts: iter::once(CLOCKS.len()).chain(ends).collect() }
    }

    pub fn push(&self, position: &Position, outputs: impl Iterator<Item = i32>, query: &mut Query) {
        query.rows.push(position.rounds_left as i32);
        query.rows.extend(self.starts.windows(2).enumerate().map(|(variable, bounds)| {
            let input = bounds[0] + self.task.fact_of(&position.state, variable).value();
            if input < bounds[1] { input as i32 } else { NO_FACT }
        }));
        query.outputs.extend(outputs);
        query.len += 1;
    }

    /// Its place among a policy's outputs.
    pub fn option(choice: Option<Choice>) -> i32 {
        choice.map_or(0, |choice| 1 + choice.action().index() as i32)
    }
}
