//! Typed English and narration: on model-labelled lines, and on what each kind of line should get.

mod labelled;
mod reading;
mod telling;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_engine::{ActionId, State, Task};
use aem_ide::Workspace;
use aem_language::{Dialogue, Interpreter, Meaning, SpeechAct};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

struct Story {
    task: Arc<Task>,
    interpreter: Interpreter,
}

impl Story {
    /// With any `sections`, those are the story file.
    fn open(folder: &Path, sections: &str) -> Self {
        let mut workspace = Workspace::default();
        for file in folder.read_dir().expect("the world").flatten() {
            if file
                .path()
                .extension()
                .is_some_and(|it| it == "pddl" || it == "hddl" || it == "story")
            {
                let text = std::fs::read_to_string(file.path()).map_err(|it| it.to_string());
                workspace.set_file(Path::new(&file.file_name()), text);
            }
        }
        if !sections.is_empty() {
            workspace
                .set_file(Path::new("problem.story"), Ok(format!("(define (story s) {sections})")));
        }
        let files = workspace.layout().worlds[0];
        let task = workspace.ground(files).expect("a world").expect("a small one");
        Self { interpreter: Interpreter::new(&task, workspace.wording(files)), task }
    }

    fn example(name: &str, sections: &str) -> Self {
        Self::open(&repository().join("examples").join(name), sections)
    }

    fn move_named(&self, step: &str, state: &State) -> ActionId {
        let mut moves = self.task.moves(state).into_iter();
        let found = moves.find(|(it, _)| self.task.name_move(*it).to_string() == step.trim());
        found.unwrap_or_else(|| panic!("{step} is no move")).0
    }

    fn after(&self, steps: &str) -> State {
        let take = |state: State, step| self.task.apply(&state, self.move_named(step, &state));
        steps.split_inclusive(')').fold(self.task.initial_state(), take)
    }

    fn meaning(&self, line: &str, state: &State, dialogue: &mut Dialogue) -> Meaning {
        if line.starts_with('(') {
            return Meaning::Moves(vec![self.move_named(line, state)]);
        }
        self.interpreter.understand(line, state, dialogue)
    }

    /// Plays the lines from the start, and gives what each gets. One in brackets is anyone's move.
    fn play(&self, lines: &str) -> Vec<String> {
        let narrator = &self.interpreter.narrator;
        let (mut state, mut dialogue) = (self.task.initial_state(), Dialogue::default());
        dialogue.arrive(narrator.geography.whereabouts(&state).here);
        let answer = |line: &str| match self.meaning(line, &state, &mut dialogue) {
            Meaning::Moves(moves) => {
                let mut told = Vec::new();
                for action in moves {
                    assert!(self.task.is_applicable(&state, action), "{line}");
                    state = self.task.apply(&state, action);
                    dialogue.arrive(narrator.geography.whereabouts(&state).here);
                    told.push(narrator.narrate(action));
                }
                told.join(" ")
            }
            Meaning::Aside(aem_language::Aside::Look) => narrator.look(&state),
            Meaning::Aside(aem_language::Aside::Inventory) => narrator.inventory(&state),
            Meaning::Remark(SpeechAct::Command | SpeechAct::Question, text) => text,
            other => format!("{other:?}"),
        };
        lines.split(" / ").map(answer).collect()
    }

    /// What the last of the lines gets.
    fn last(&self, lines: &str) -> String {
        self.play(lines).pop().expect("a line")
    }
}
