//! Typed English: on the model-labelled commands, and on what each kind of line should get.

use std::path::Path;
use std::sync::Arc;

use aem_engine::{State, Task};
use aem_ide::Workspace;
use aem_language::{Interpreter, Meaning, SpeechAct};
use aem_semantics::wording::Wording;

fn world(example: &str, story: &str) -> (Arc<Task>, Wording) {
    let mut workspace = Workspace::default();
    for file in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../examples")
        .join(example)
        .read_dir()
        .expect("the example")
        .flatten()
    {
        if file.path().extension().is_some_and(|it| it == "pddl" || it == "hddl" || it == "story") {
            workspace.set_file(
                Path::new(&file.file_name()),
                std::fs::read_to_string(file.path()).map_err(|it| it.to_string()),
            );
        }
    }
    if !story.is_empty() {
        workspace.set_file(Path::new("problem.story"), Ok(format!("(define (story s) {story})")));
    }
    let files = workspace.layout().worlds[0];
    (workspace.ground(files).expect("a world").expect("a small one"), workspace.wording(files))
}

fn after(task: &Task, steps: &str) -> State {
    steps.split_inclusive(')').fold(task.initial_state(), |state, step| {
        let mut moves = task.moves(&state).into_iter();
        moves
            .find(|(action, _)| task.name_move(*action).to_string() == step.trim())
            .unwrap_or_else(|| panic!("{step} is no move"))
            .1
    })
}

/// The shares that were right, and that made a wrong move.
fn score(labelled: &str) -> (f64, f64) {
    let (mut total, mut right, mut wrong) = (0.0, 0.0, 0.0);
    for section in labelled.split("\nworld ").skip(1) {
        let (task, wording) = world(section.lines().next().unwrap_or_default().trim(), "");
        let (interpreter, mut state) = (Interpreter::new(&task, wording), task.initial_state());
        for line in section
            .lines()
            .skip(1)
            .map(str::trim)
            .filter(|it| !it.is_empty() && !it.starts_with('#'))
        {
            let Some((command, label)) = line.split_once(" => ") else {
                state = after(&task, line.strip_prefix("after").expect("a command or a state"));
                continue;
            };
            let meaning = interpreter.understand(command, &state, &[]);
            let made = if let Meaning::Move(action) = meaning {
                task.name_move(action).to_string()
            } else {
                "none".to_owned()
            };
            total += 1.0;
            if made == label {
                right += 1.0;
            } else {
                wrong += f64::from(made != "none");
                println!("{command:?} is {label}, not {made}: {meaning:?}");
            }
        }
    }
    println!("{right} right and {wrong} wrong moves, of {total}");
    (right / total, wrong / total)
}

#[test]
fn the_labelled_commands_are_understood() {
    let (right, wrong) = score(include_str!("commands.txt"));
    assert!(right >= 0.9 && wrong < 0.01);
}

#[test]
fn so_are_those_that_it_was_not_tuned_on() {
    let (right, wrong) = score(include_str!("held-out.txt"));
    assert!(right >= 0.75 && wrong < 0.01);
}

/// What each line gets, in a state: a move, or words.
fn answers<const N: usize>(
    example: &str,
    story: &str,
    steps: &str,
    lines: [&str; N],
) -> [String; N] {
    let (task, wording) = world(example, story);
    let (interpreter, state, mut asked) =
        (Interpreter::new(&task, wording), after(&task, steps), Vec::new());
    lines.map(|line| match interpreter.understand(line, &state, &std::mem::take(&mut asked)) {
        Meaning::Move(action) => interpreter.narrator.narrate(action),
        Meaning::Ambiguous(actions) => {
            asked.clone_from(&actions);
            interpreter.question(&actions)
        }
        Meaning::Remark(SpeechAct::Command, text) => text,
        Meaning::Remark(act, text) => format!("{act:?}: {text}"),
        other => format!("{other:?}"),
    })
}

const HALL: &str = "(move visitor porch hall)";

#[test]
fn the_papers_sentences_work_with_the_story_files_words() {
    let story = r#"(:synonyms kitchen "living room") (:synonyms brass-key "flask") (:verbs take "liberate") (:narration take "?k is cold in your hand.")"#;
    let lines = [
        "Could you take me to the living room",
        "give me the flask please i need it",
        "liberate it",
    ];
    assert_eq!(
        answers("office", story, HALL, lines),
        [
            "You move to the kitchen.",
            "The brass key is cold in your hand.",
            "The brass key is cold in your hand."
        ]
    );
}

#[test]
fn ambiguity_gets_a_question_that_the_next_line_answers() {
    let [question, by_name, _, by_number] =
        answers("office", "", HALL, ["go", "the porch", "leave", "1"]);
    assert_eq!(
        question,
        "Do you mean move to the cellar (1), move to the kitchen (2) or move to the porch (3)?"
    );
    assert_eq!([by_name, by_number], ["You move to the porch.", "You move to the cellar."]);
}

#[test]
fn an_impossible_move_gets_its_reason() {
    assert_eq!(
        answers("office", "", "", ["take the key", "go to the lounge", "burn the key"]),
        [
            "You can't: the brass key is not here.",
            "You can't: there is no door from the porch to the lounge.",
            "You can't: you don't have the brass key."
        ]
    );
}

#[test]
fn what_is_no_command_makes_no_move() {
    let lines = [
        "take the banana",
        "take the silver key",
        "don't take the key",
        "where is the caretaker?",
        "hello",
        "i love this hall",
        "go to the hall",
    ];
    let [banana, silver, refused, question, greeting, opinion, here] =
        answers("office", "", HALL, lines);
    assert!(
        banana.contains("\"banana\"")
            && silver.contains("\"silver\"")
            && refused.contains("you don't")
    );
    assert_eq!(question, "Question: Caretaker is at the lounge.");
    assert!(
        greeting.starts_with("Greeting")
            && opinion.starts_with("Opinion")
            && !here.starts_with("You move"),
        "{here}"
    );
}

#[test]
fn what_is_only_near_a_move_does_not_make_it() {
    let cellar = format!("{HALL} (take visitor brass-key hall) (move visitor hall cellar)");
    let office = [
        "put key in pocket",
        "drop key",
        "use the key",
        "pretend to burn key",
        "save the key from burning",
        "think about burning the key",
        "caretaker, go to the kitchen",
        "give up",
    ];
    let comedy = [
        "Theo, take the diary",
        "go to kitchen",
        "move the diary out of the kitchen",
        "tell Theo that Noor hates tulips",
        "tell Theo Noor is allergic to tulips",
        "tell Noor that Theo likes tulips",
    ];
    for answer in
        answers("office", "", &cellar, office).into_iter().chain(answers("comedy", "", "", comedy))
    {
        assert!(
            !["You burn", "You move", "You take", "You tell"]
                .iter()
                .any(|it| answer.starts_with(it)),
            "{answer}"
        );
    }
    assert_eq!(
        answers("office", "", &cellar, ["put the key in the fire"]),
        ["You burn the brass key."]
    );
}

#[test]
fn every_suggested_command_means_its_own_move() {
    for example in [
        "office",
        "monster",
        "thief",
        "house",
        "apprentice",
        "mansion",
        "ferry",
        "princess",
        "mystery",
        "great-house",
        "comedy",
    ] {
        let (task, wording) = world(example, "");
        let (interpreter, mut state) = (Interpreter::new(&task, wording), task.initial_state());
        for turn in 0..60 {
            let moves = task.moves(&state);
            for (action, _) in
                moves.iter().filter(|it| task.actions()[it.0].side == aem_semantics::Side::Player)
            {
                let command = interpreter.narrator.command(*action);
                assert_eq!(
                    interpreter.understand(&command, &state, &[]),
                    Meaning::Move(*action),
                    "{example}: {command}"
                );
            }
            state = moves
                .get(turn * turn % moves.len().max(1))
                .map_or_else(|| task.initial_state(), |it| it.1.clone());
        }
    }
}
