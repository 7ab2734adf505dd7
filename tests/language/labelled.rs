//! Model-labelled lines. A command is right if its move is made, or is the first that is offered.

use aem_language::{Dialogue, Meaning};

use crate::{Story, repository};

#[derive(Debug, Default)]
struct Score {
    commands: usize,
    made: usize,
    offered: usize,
    others: usize,
    wrong: usize,
}

impl Score {
    fn share(&self) -> f64 {
        (self.made + self.offered) as f64 / self.commands as f64
    }
}

fn score(worlds: &str, labelled: &str) -> Score {
    let mut score = Score::default();
    for section in labelled.split("\nworld ").skip(1) {
        let mut lines = section.lines().map(str::trim);
        let story = Story::open(&repository().join(worlds).join(lines.next().expect("a name")), "");
        let mut state = story.after("");
        for line in lines.filter(|it| !it.is_empty() && !it.starts_with('#')) {
            let Some((typed, label)) = line.split_once(" => ") else {
                state = story.after(line.strip_prefix("after").expect("a line or a state"));
                continue;
            };
            let mut dialogue = Dialogue::default();
            let meaning = story.interpreter.understand(typed, &state, &mut dialogue);
            let is_label = |moves: &[_]| matches!(moves, [it] if story.task.name_move(*it).to_string() == label);
            *if label == "none" { &mut score.others } else { &mut score.commands } += 1;
            match &meaning {
                Meaning::Moves(moves) if is_label(moves) => score.made += 1,
                Meaning::Moves(moves) => {
                    score.wrong += 1;
                    println!("WRONG: {typed:?} is {label}, not {:?}", story.task.name_path(moves));
                }
                _ if label == "none" => {}
                _ if dialogue.offers().first().is_some_and(|it| is_label(it)) => score.offered += 1,
                _ => println!("{typed:?} is {label}: {meaning:?}"),
            }
        }
    }
    println!("{score:?}");
    score
}

#[test]
fn in_worlds_that_the_parser_was_not_made_for_no_move_is_wrong_and_most_are_found() {
    let score = score("tests/language/worlds", include_str!("unseen.txt"));
    assert_eq!((score.commands, score.others, score.wrong), (100, 100, 0));
    assert!(score.share() >= 0.9);
}

#[test]
fn so_it_is_on_the_lines_that_it_was_tuned_on() {
    for (worlds, lines) in [
        ("examples", include_str!("examples.txt")),
        ("tests/language/worlds", include_str!("tuned.txt")),
    ] {
        let score = score(worlds, lines);
        assert!(score.wrong == 0 && score.share() >= 0.9, "{score:?}");
    }
}
