//! A witness, told as a story with a picture of each step. Nobody plays, so there is no game or manager.

use std::sync::Arc;

use aem_engine::task::Counter;
use aem_engine::{ActionId, Move, Task};
use aem_language::{Geography, Narrator};
use aem_semantics::numbers;
use aem_semantics::wording::Wording;
use serde::Serialize;

use crate::protocol::{PlaceView, SceneView};

/// Of a longer story, only the end is told.
const MAX_SCENES: usize = 300;
const MAX_COUNTERS: usize = 8;

pub struct Storyteller {
    task: Arc<Task>,
    pub narrator: Narrator,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scene {
    /// How many moves have been made.
    pub number: usize,
    /// The last of them, as in a plan file and in English.
    pub r#move: Option<String>,
    pub text: Option<String>,
    /// What the counters read, as in `coins: 3`.
    pub counters: Vec<String>,
    #[serde(flatten)]
    pub view: SceneView,
}

impl Storyteller {
    pub fn new(task: &Arc<Task>, wording: Wording) -> Self {
        Self { task: task.clone(), narrator: Narrator::new(Geography::new(task), wording) }
    }

    pub fn places(&self) -> Vec<PlaceView> {
        PlaceView::all(&self.narrator, &self.task.initial_state())
    }

    /// The start, and then each step, for as long as they can be taken.
    pub fn tell(&self, steps: impl ExactSizeIterator<Item = String>) -> Vec<Scene> {
        let task = &self.task;
        let first_told = (steps.len() + 1).saturating_sub(MAX_SCENES);
        let mut state = task.initial_state();
        let mut scenes = Vec::new();
        if first_told == 0 {
            scenes.push(self.scene(0, None, &state));
        }
        for (number, step) in (1..).zip(steps) {
            let is_it = |named: Move| named.to_string() == step;
            let mut moves = task.moves(&state).into_iter();
            let Some((action, next)) = moves.find(|(it, _)| is_it(task.name_move(*it))) else {
                break;
            };
            state = next;
            if number >= first_told {
                scenes.push(self.scene(number, Some(action), &state));
            }
        }
        scenes
    }

    fn scene(&self, number: usize, action: Option<ActionId>, state: &[u64]) -> Scene {
        let task = &self.task;
        let counters = (0..task.variables.len()).filter_map(|it| task.counter(it));
        let reading = |counter: &Counter| {
            let value = numbers::written(&task.value_in(state, &counter.fluent)?);
            Some(format!("{}: {value}", counter.fluent.to_string().trim_matches(['(', ')'])))
        };
        Scene {
            number,
            r#move: action.map(|it| task.name_move(it).to_string()),
            text: action.map(|it| self.narrator.narrate(it)),
            counters: counters.filter_map(reading).take(MAX_COUNTERS).collect(),
            view: SceneView::of(&self.narrator, state),
        }
    }
}
