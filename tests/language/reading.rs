//! What is a move, what is only offered, and what is neither.

use aem_language::{Dialogue, Meaning};
use aem_semantics::Side;

use crate::{Story, repository};

const CELLAR: &str = "hall / take key / cellar";
const CHAPEL: &str = "harbour road / square / chandlery / buy rum / square / chapel";

#[test]
fn what_is_only_near_a_move_does_not_make_it() {
    let office = Story::example("office", "");
    for line in [
        "put the fire out",
        "break the door",
        "put the key by the furnace",
        "Will the key melt?",
        "I would hate to burn the key",
        "burn the key?",
        "I burned the key",
        "burn the key. just kidding",
        "burn the office",
        "burn the silver key",
        "burn the key later",
        "burn the furnace",
        "burn",
        "use the key",
        "don't burn the key",
        "caretaker, go to the kitchen",
        "yes",
    ] {
        let answer = office.last(&format!("{CELLAR} / {line}"));
        assert!(
            !answer.starts_with("You burn") && !answer.starts_with("You move"),
            "{line}: {answer}"
        );
    }
    let comedy = Story::example("comedy", "");
    for line in [
        "Theo, take the diary",
        "tell Theo that Noor hates tulips",
        "tell Noor that Theo likes tulips",
    ] {
        let answer = comedy.last(line);
        assert!(
            !answer.starts_with("You take") && !answer.starts_with("You tell"),
            "{line}: {answer}"
        );
    }
}

#[test]
fn a_guess_is_made_only_on_a_yes_to_it() {
    let office = Story::example("office", "");
    let after = |lines| office.last(&format!("{CELLAR} / throw the key in the fire{lines}"));
    assert_eq!(after(""), "Did you mean: burn the brass key?");
    assert_eq!(after(" / yes"), "You burn the brass key.");
    assert_eq!(after(" / no"), "All right.");
    assert_eq!(after(" / x key / yes"), "Say what you would like to do.");
}

#[test]
fn ambiguity_gets_a_question_that_the_next_line_answers() {
    let office = Story::example("office", "");
    assert_eq!(
        office.last("hall / leave"),
        "Did you mean: move to the cellar (1), move to the kitchen (2) or move to the porch (3)?"
    );
    assert_eq!(office.last("hall / leave / the porch"), "You move to the porch.");
    assert_eq!(office.last("hall / leave / yes / 1"), "You move to the cellar.");
}

#[test]
fn the_story_files_words_are_part_of_the_grammar() {
    let words = r#"(:synonyms kitchen "scullery") (:synonyms brass-key "old thing")
        (:verbs take "liberate") (:verbs unlock "try ?k in the door of ?to")"#;
    let lines = "hall / Please liberate the old thing / scullery / lounge / try it in the door of the office";
    let told = Story::example("office", words).play(lines);
    assert_eq!(told[1..3], ["You take the brass key.", "You move to the kitchen."]);
    assert_eq!(told[4], "Did you mean: try the brass key in the door of the office?");
    let lines = lines.replace("try it", "try key");
    assert_eq!(
        Story::example("office", words).last(&lines),
        "You try the brass key in the door of the office."
    );
}

#[test]
fn the_idioms_of_text_adventures_work() {
    let gullwrack = Story::example("gullwrack", "(:player wren) (:ending sailed (sailed))");
    for (lines, answer) in [
        ("x crowbar / get it", "You take the crowbar."),
        ("pick the crowbar up", "You take the crowbar."),
        ("harbour road / go back", "You walk to the jetty."),
        (
            "take crowbar, then go to the harbour road",
            "You take the crowbar. You walk to the harbour road.",
        ),
        (
            &format!("{CHAPEL} / take all but the hymnbook"),
            "You take the candle. You take the tiny key.",
        ),
        (
            &format!("{CHAPEL} / take candle and hymnbook"),
            "You take the candle. You take the hymnbook.",
        ),
        (&format!("{CHAPEL} / drop all"), "You drop the rum."),
        (&format!("{CHAPEL} / talk to obb"), "You could trade the rum to Obb for the iron key."),
        (&format!("{CHAPEL} / give rum to obb / y"), "You trade the rum to Obb for the iron key."),
        (
            &format!("{CHAPEL} / swap the rum for the iron key"),
            "You trade the rum to Obb for the iron key.",
        ),
        (
            "harbour road / cottage / open cupboard / look in it",
            "The cupboard is here. The cupboard holds the matches. You could take the matches from the cupboard.",
        ),
    ] {
        assert_eq!(gullwrack.last(lines), answer, "{lines}");
    }
}

#[test]
fn go_to_walks_to_a_known_place_and_asks_before_what_costs_something() {
    let gullwrack = Story::example("gullwrack", "");
    assert_eq!(
        gullwrack.last(&format!("{CHAPEL} / go to the cottage")),
        "You walk to the square. You walk to the harbour road. You walk to the cottage."
    );
    assert_eq!(
        gullwrack.last("go to the chapel"),
        "You have not yet walked any open way to the chapel. Try a step at a time."
    );

    let walkthrough =
        std::fs::read_to_string(repository().join("examples/gullwrack/walkthrough.plan")).unwrap();
    let steps: Vec<&str> = walkthrough.lines().filter(|it| it.starts_with('(')).collect();
    let in_the_gallery = steps.iter().position(|it| it.ends_with("adit gallery)")).unwrap();
    let lines = steps[..=in_the_gallery].join(" / ") + " / go to the farmyard";
    assert_eq!(
        gullwrack.last(&lines),
        "That is no plain walk. You would creep to the adit, walk to the mine mouth and walk to the farmyard. Go on?"
    );
    assert!(gullwrack.last(&(lines + " / yes")).ends_with("You walk to the farmyard."));
}

#[test]
fn every_suggested_command_means_its_own_move() {
    let folders =
        ["examples", "tests/language/worlds"].map(|it| repository().join(it).read_dir().unwrap());
    for folder in folders.into_iter().flatten().flatten().filter(|it| {
        it.path().join("domain.pddl").exists() || it.path().join("domain.hddl").exists()
    }) {
        let Story { task, interpreter } = Story::open(&folder.path(), "");
        let mut state = task.initial_state();
        for turn in 0..60 {
            let moves = task.moves(&state);
            let own: Vec<_> = moves
                .iter()
                .map(|it| it.0)
                .filter(|&it| task.actions()[it].side == Side::Player)
                .collect();
            for (&action, command) in own.iter().zip(interpreter.narrator.commands(&own)) {
                let meaning = interpreter.understand(&command, &state, &mut Dialogue::default());
                assert_eq!(meaning, Meaning::Moves(vec![action]), "{folder:?}: {command}");
            }
            let next = moves.get(turn * turn % moves.len().max(1));
            state = next.map_or_else(|| task.initial_state(), |it| it.1.clone());
        }
    }
}

/// A player who is a constant, a `person` who is no character, and two potions.
fn observatory() -> Story {
    Story::open(&repository().join("tests/language/worlds/observatory"), "")
}

#[test]
fn it_is_what_the_player_named_and_never_what_was_offered() {
    let told = observatory().play("take all / x red potion / drink potion / no / drink it");
    assert!(told[4].starts_with("Did you mean"), "{told:?}");
    assert_eq!(
        observatory().last("take all / x red potion / drink it"),
        "You drink the red potion."
    );
}

#[test]
fn what_cannot_be_taken_back_is_not_done_on_words_that_could_mean_less() {
    let observatory = observatory();
    for (lines, answer) in [
        ("go to the well", "Did you mean: slide to the well?"),
        ("slide to the well", "You slide to the well."),
        ("take all / smash the potion", "Did you mean: smash the red potion?"),
        ("take all / smash the red potion", "You smash the red potion."),
        ("take all / don't drink the red potion and the blue potion", "All right: you don't."),
        ("take all / drop all potions", "You drop the blue potion. You drop the red potion."),
    ] {
        assert_eq!(observatory.last(lines), answer, "{lines}");
    }
    assert!(!observatory.last("take all / smash all but the red potion").starts_with("You smash"));
}

#[test]
fn a_constant_player_and_a_mere_person_have_their_parts() {
    let told =
        observatory().play("take key / open tin / take key from tin / shop / give baker the key");
    assert_eq!(told[0], "You can't: you see no such thing here.");
    assert_eq!(
        told[2..],
        [
            "You take out the tin key from the tin.",
            "You walk to the shop.",
            "You give the tin key to the baker."
        ]
    );
}

#[test]
fn speech_is_understood_as_it_is_written_down() {
    let comedy = Story::example("comedy", "");
    for (line, character, is_more) in [
        ("Gosh, be chatty.", "gus", true),
        ("Bee, be quiet.", "bea", false),
        ("CEO, don't be nosey.", "theo", false),
        ("Now be nosy.", "theo", true),
        ("Do not be nosy.", "theo", false),
    ] {
        let meaning = comedy.meaning(line, &comedy.after(""), &mut Dialogue::default());
        let Meaning::Advice(advice) = meaning else { panic!("{line}: {meaning:?}") };
        assert_eq!(
            (advice.character.as_str(), advice.traits[0].is_more),
            (character, is_more),
            "{line}"
        );
    }
    assert_eq!(
        Story::example("office", "").last("hall / leave / Number two."),
        "You move to the kitchen."
    );
}

#[test]
fn the_authors_verb_needs_no_article() {
    for (verb, line, told) in [
        ("feed the flames with", "feed flames with key", "You burn the brass key."),
        ("feed ?k to the flames", "feed key to flames", "You feed the brass key to the flames."),
    ] {
        let office = Story::example("office", &format!(r#"(:verbs burn "{verb}")"#));
        assert_eq!(office.last(&format!("{CELLAR} / {line}")), told);
    }
}

#[test]
fn on_a_box_is_not_in_it() {
    let lines = "open tin / take red potion / put it on the tin / put red potion into tin";
    assert_eq!(
        observatory().play(lines)[2..],
        ["Did you mean: put the red potion in the tin?", "You put the red potion in the tin."]
    );
}

#[test]
fn what_is_excepted_is_not_offered() {
    let answer = Story::example("office", "").last(&format!("{CELLAR} / burn all except the key"));
    assert!(!answer.contains("Did you mean"), "{answer}");
}

#[test]
fn a_line_about_the_players_own_place_is_no_wish_to_go_there() {
    let answer = Story::example("office", "").last("polish the porch");
    assert!(answer.contains("You are at the porch."), "{answer}");
}
