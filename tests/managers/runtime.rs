//! What a game that ships a story needs: the exported file, saved games, set facts, and foresight.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_game::{End, Game, Terms, random_stream};
use aem_ide::Workspace;
use aem_managers::Options;
use aem_play::{Answer, Outcome, Session, Setup};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::{described, game, games, ground, read, session};

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests")
}

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(tests_folder().join("models").join(name)).expect("a kept file")
}

pub(crate) fn call(session: &mut Session, request: Value) -> Value {
    serde_json::from_str(&session.respond(request.to_string().as_bytes()).to_json()).expect("JSON")
}

pub(crate) fn say(session: &mut Session, lines: &str) -> Value {
    lines
        .split(" / ")
        .map(|text| call(session, json!({ "op": "say", "text": text })))
        .last()
        .expect("a line")
}

fn set(session: &mut Session, facts: Value) -> Value {
    call(session, json!({ "op": "set", "facts": facts }))
}

pub(crate) fn foresee(session: &mut Session, step: &str) -> Value {
    call(session, json!({ "op": "foresee", "move": step }))["unwinnable"].clone()
}

pub(crate) fn idle(game: &Arc<Game>) -> Session {
    session(game, "idle", Options::default())
}

#[test]
fn an_export_and_a_save_in_format_1_open_whole() {
    for manager in ["idle", "mediation", "safe", "exact", "mcts", "learned"] {
        let setup = Setup::import(&stored("office-1.aem"), Some(manager)).unwrap();
        let won = say(
            &mut Session::new(setup).unwrap(),
            "hall / take key / kitchen / lounge / unlock office / office",
        );
        assert_eq!(won["state"]["outcome"], "won", "{manager}");
    }
    for (name, moves) in
        [("market-1.aem", 1), ("great-house-1.aem", 1), ("mystery-1.aem", 6), ("comedy-1.aem", 8)]
    {
        let mut session = Session::new(Setup::import(&stored(name), None).unwrap()).unwrap();
        assert_eq!(session.moves().len(), moves, "{name}");
        assert_eq!(session.would_be_unwinnable(session.moves()[0]).unwrap(), Answer::No, "{name}");
    }
    let mut session = Session::new(Setup::import(&stored("office-1.aem"), None).unwrap()).unwrap();
    let save: Value = serde_json::from_slice(&stored("office-1.save")).unwrap();
    let state = call(&mut session, json!({ "op": "restore", "save": save }))["state"].clone();
    assert_eq!(
        (&state["here"], &state["offers"]),
        (&json!("kitchen"), &json!(["move to the lounge"]))
    );
    assert_eq!(call(&mut session, json!({ "op": "save" }))["save"], save);
    assert_eq!(say(&mut session, "yes")["state"]["here"], "lounge");
}

#[test]
fn a_damaged_or_newer_export_is_a_clear_error() {
    let file = stored("office-1.aem");
    let error = |file: &[u8]| Setup::import(file, None).err().expect("an error").to_string();
    for at in (12..file.len()).step_by(97) {
        let mut changed = file.clone();
        changed[at] ^= 1;
        assert!(error(&changed).contains("damaged") && error(&file[..at]).contains("damaged"));
    }
    assert!(
        error(&[&file[..8], &[2, 0, 0, 0], &file[12..]].concat())
            .contains("format 2, which needs a newer aem")
    );
    assert!(error(b"(define (domain d))").contains("not a file that `aem export` wrote"));
}

#[test]
fn every_sort_of_world_plays_the_same_after_an_export() {
    let folders =
        ["fuzz/seeds", "language/worlds"].map(|it| tests_folder().join(it).read_dir().unwrap());
    for folder in folders.into_iter().flatten().flatten() {
        let mut workspace = Workspace::default();
        for file in folder.path().read_dir().unwrap().flatten() {
            workspace.set_file(
                Path::new(&file.file_name()),
                Ok(std::fs::read_to_string(file.path()).unwrap()),
            );
        }
        let task = workspace.ground(workspace.layout().worlds[0]).unwrap().unwrap();
        let mut original =
            session(&Arc::new(described(&task, Terms::default())), "safe", Options::default());
        let mut copy =
            Session::new(Setup::import(&original.setup.export().unwrap(), None).unwrap()).unwrap();
        assert_eq!(copy.setup.game.task.world, task.world);
        let mut random = random_stream(0, 0);
        for _ in 0..30 {
            let step =
                original.moves().choose(&mut random).map(|&it| task.name_move(it).to_string());
            for request in [
                json!({ "op": "foresee", "move": step }),
                json!({ "op": "act", "move": step }),
                json!({ "op": "reply" }),
            ] {
                assert_eq!(
                    call(&mut copy, request.clone()),
                    call(&mut original, request),
                    "{folder:?}"
                );
            }
        }
    }
}

#[test]
fn foresight_is_never_wrong_and_in_a_solved_world_always_answers() {
    for example in ["office", "thief", "apprentice", "house", "ferry"] {
        let [listed, unlisted] = games(example, "");
        for (number, game) in [&listed, &unlisted].into_iter().cycle().take(20).enumerate() {
            let (mut session, mut random) = (idle(game), random_stream(1, number));
            for _ in 0..40 {
                for (action, after) in game.task.moves(session.state()) {
                    let is_lost =
                        listed.end(&listed.position(after)).is_some_and(|end| !listed.is_win(end));
                    let truth = if is_lost { Answer::Yes } else { Answer::No };
                    assert_eq!(session.would_be_unwinnable(action).unwrap(), truth, "{example}");
                }
                session.act(session.moves().choose(&mut random).copied()).unwrap();
                if session.outcome() != Outcome::Playing {
                    break;
                }
            }
        }
    }
}

#[test]
fn facts_that_play_could_bring_about_keep_the_proofs() {
    for game in games("office", "") {
        let mut session = idle(&game);
        let state = set(
            &mut session,
            json!({ "(AT visitor cellar)": true, "(has visitor brass-key)": true }),
        )["state"]
            .clone();
        assert_eq!((&state["here"], &state["proofs_hold"]), (&json!("cellar"), &json!(true)));
        assert!(!state["facts"].to_string().contains("lies"));
        assert_eq!(foresee(&mut session, "(burn visitor brass-key cellar)"), "yes");
        assert_eq!(foresee(&mut session, "(put-out caretaker cellar)"), Value::Null);

        assert_eq!(say(&mut session, "burn key")["state"]["outcome"], "dead-end");
        assert_eq!(
            set(&mut session, json!({ "(has visitor brass-key)": true }))["state"]["outcome"],
            "playing"
        );
        let ended = set(&mut session, json!({ "(at visitor office)": true }));
        assert_eq!(
            (&ended["state"]["outcome"], &ended["events"][0]["voice"]),
            (&json!("won"), &json!("end"))
        );
        assert_eq!(
            set(&mut session, json!({ "(at visitor hall)": true }))["state"]["outcome"],
            "playing"
        );
    }
}

#[test]
fn outside_what_was_solved_nothing_is_claimed() {
    for game in games("office", "") {
        let mut session = session(&game, "safe", Options::default());
        // No play opens the door while the key lies in the hall, and with it open the key can be burnt.
        let state = set(&mut session, json!({ "(door lounge office)": true }))["state"].clone();
        assert_eq!(state["proofs_hold"], false);
        assert_eq!(foresee(&mut session, "(move visitor porch hall)"), "unknown");
        say(&mut session, "hall / take key / cellar");
        set(&mut session, json!({ "(furnace-lit cellar)": true }));
        assert_eq!(foresee(&mut session, "(burn visitor brass-key cellar)"), "unknown");
        assert_eq!(
            call(&mut session, json!({ "op": "act", "move": "(burn visitor brass-key cellar)" }))["state"]
                ["outcome"],
            "playing"
        );
        let insight = call(&mut session, json!({ "op": "insight" }));
        assert!(
            insight["exact"] == false && !insight.to_string().contains(r#""is_fatal":true"#),
            "{insight}"
        );
        assert_eq!(say(&mut session, "kitchen / lounge / office")["state"]["outcome"], "won");
        assert_ne!(session.playthrough().end(), Some(End::DeadEnd));
    }
}

#[test]
fn what_cannot_be_set_is_refused_and_changes_nothing() {
    let task = ground([
        ("d.pddl", "(define (domain d) (:requirements :adl :numeric-fluents :derived-predicates) (:constants a b)
            (:predicates (at ?p) (road ?p ?q) (rich) (done)) (:functions (coins) (price)) (:derived (rich) (>= (coins) (price)))
            (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q)) :effect (and (not (at ?p)) (at ?q)))
            (:action earn :precondition (< (coins) 6) :effect (increase (coins) 2)) (:action retire :precondition (and (rich) (at b)) :effect (done)))"),
        ("p.pddl", "(define (problem p) (:domain d) (:init (at a) (road a b) (= (coins) 0) (= (price) 4)) (:goal (done)))"),
        ("s.story", "(define (story s))"),
    ]);
    let mut session = idle(&Arc::new(described(&task, Terms::default())));
    for (alteration, why) in [
        (json!({ "facts": { "(at c)": true } }), "the world has no `(at c)`"),
        (json!({ "facts": { "(att a)": false } }), "the world has no `(att a)`"),
        (json!({ "facts": { "at a": true } }), "is not written as"),
        (json!({ "facts": { "(road b a)": true } }), "no move can change"),
        (json!({ "facts": { "(rich)": true } }), "is derived"),
        (json!({ "facts": { "(at a)": true, "(at b)": true } }), "contradicts"),
        (json!({ "facts": { "(at a)": false } }), "can only be replaced"),
        (
            json!({ "facts": { "(at b)": true }, "values": { "(purse)": 1 } }),
            "the world has no `(purse)`",
        ),
        (json!({ "values": { "(price)": 1 } }), "no move can change"),
    ] {
        let mut request = alteration;
        request["op"] = "set".into();
        let answer = call(&mut session, request);
        assert!(answer["error"].as_str().is_some_and(|it| it.contains(why)), "{why}: {answer}");
    }
    assert_eq!(session.version(), 0);
    let state = call(
        &mut session,
        json!({ "op": "set", "facts": { "(at b)": true }, "values": { "(coins)": 4 } }),
    )["state"]
        .clone();
    assert!(
        state["moves"].to_string().contains("(retire)") && state["proofs_hold"] == true,
        "{state}"
    );
}

#[test]
fn no_set_goes_unseen_by_a_constraint_or_ends_an_unrelated_fact() {
    let task = ground([
        ("d.pddl", "(define (domain d) (:requirements :adl :constraints :derived-predicates) (:constants rope key fig)
            (:predicates (has ?i) (ready) (spare) (met) (done)) (:derived (ready) (and (has rope) (has key)))
            (:action take :parameters (?i) :effect (has ?i)) (:action drop :parameters (?i) :effect (not (has ?i)))
            (:action refill :precondition (spare) :effect (and (not (spare)) (met))) (:action end :precondition (and (met) (has fig)) :effect (done)))"),
        ("p.pddl", "(define (problem p) (:domain d) (:init (spare)) (:goal (done)) (:constraints (sometime (ready))))"),
        ("s.story", "(define (story s))"),
    ]);
    let mut session = idle(&Arc::new(described(&task, Terms::default())));
    let mut error = |facts| set(&mut session, facts)["error"].as_str().map(str::to_owned);
    assert!(
        error(json!({ "(has key)": true }))
            .unwrap()
            .contains("a constraint or an `:axiom` reads `(has key)`")
    );
    assert_eq!(error(json!({ "(has fig)": true, "(has key)": false })), None);
    assert!(error(json!({ "(met)": true })).unwrap().contains("together with `(spare)`"));
    assert_eq!(error(json!({ "(met)": true, "(spare)": false })), None);
}

#[test]
fn a_save_that_does_not_fit_is_refused_and_the_game_goes_on() {
    let [game, _] = games("office", "");
    let mut session = idle(&game);
    say(&mut session, "hall");
    let save = call(&mut session, json!({ "op": "save" }))["save"].clone();
    for (field, value, why) in [
        ("aem_save", json!(2), "needs a newer aem"),
        ("aem_save", Value::Null, "not a saved game"),
        ("world", json!("another"), "of the world `another`"),
        ("manager", json!("exact"), "against the manager `exact`"),
        ("steps", json!([{ "act": 1 }]), "damaged"),
        ("steps", json!([{ "act": { "move": "(fly)" } }]), "`(fly)` is no longer possible"),
        ("steps", json!(["turn", { "act": { "move": "(fly)" } }, "turn", "undo"]), "`(fly)`"),
        ("steps", json!([{ "act": { "move": "(fly)" } }, "undo"]), "nothing to undo"),
    ] {
        let mut changed = save.clone();
        changed[field] = value;
        let answer = call(&mut session, json!({ "op": "restore", "save": changed }));
        assert!(answer["error"].as_str().is_some_and(|it| it.contains(why)), "{why}: {answer}");
        assert_eq!(call(&mut session, json!({ "op": "save" }))["save"], save);
    }
}

#[test]
fn a_save_outlasts_an_edit_that_forbids_a_move_which_was_undone() {
    let mut before = idle(&game("office"));
    let played = "hall / take key / cellar / burn key / kitchen / undo / undo / kitchen";
    let stood = say(&mut before, played)["state"]["moves"].clone();
    let save = call(&mut before, json!({ "op": "save" }))["save"].clone();
    assert!(save.to_string().contains("(burn visitor brass-key cellar)"));

    let mended = ground([
        ("d.pddl", &read("office", "domain.pddl")),
        ("p.pddl", &read("office", "problem.pddl").replace("(furnace-lit cellar)", "")),
        ("s.story", "(define (story s))"),
    ]);
    let mut after = idle(&Arc::new(described(&mended, Terms::default())));
    let restored = call(&mut after, json!({ "op": "restore", "save": save }));
    assert_eq!(restored["state"]["moves"], stood, "{restored}");
    assert_eq!(after.plan(), before.plan());
    assert_eq!(call(&mut after, json!({ "op": "save" }))["save"], save);
}

#[test]
fn a_move_may_be_written_in_any_case_and_spacing() {
    let mut session = idle(&game("office"));
    let step = " ( MOVE  Visitor\tporch hall )\n";
    assert_eq!(foresee(&mut session, step), "no");
    assert_eq!(call(&mut session, json!({ "op": "act", "move": step }))["state"]["here"], "hall");
}
