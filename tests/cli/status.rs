//! Giving up never looks like passing.

use crate::{Office, aem};

const TIMED: &str =
    "(:durative-action wait :parameters () :duration (= ?duration 1)) (:action move";

#[test]
fn what_was_not_settled_exits_with_3_and_says_how_to_accept_it() {
    for format in ["text", "concise", "json", "github", "sarif"] {
        let output = aem(&format!("check examples/great-house --effort 0.0001 --format {format}"));
        assert_eq!(output.status, 3, "{format}");
        assert!(output.stdout.contains("To accept the risk, set `incomplete ="), "{format}");
    }
}

#[test]
fn the_author_can_accept_the_risk_or_make_it_an_error() {
    let office = Office::new();
    office.write("domain.pddl", office.text("domain.pddl").replace("(:action move", TIMED));
    assert_eq!(office.aem("check").status, 3);
    for (level, status) in [("allow", 0), ("note", 0), ("warning", 3), ("error", 1)] {
        office.write("aem.toml", format!("[rules]\nunsupported = '{level}'"));
        assert_eq!(office.aem("check").status, status, "{level}");
        assert_ne!(office.aem("plan .").status, 0, "{level}");
    }
}

#[test]
fn an_error_outranks_an_open_question() {
    assert_eq!(aem("check examples/ferry examples/great-house --effort 0.001").status, 1);
}

#[test]
fn plan_tells_giving_up_from_there_being_none() {
    assert_eq!(aem("plan examples/gullwrack --effort 0.0001").status, 3);
    let office = Office::new();
    office.write("problem.pddl", office.text("problem.pddl").replace("(lies brass-key hall)", ""));
    assert_eq!(office.aem("plan .").status, 1);
}

#[test]
fn a_story_that_its_characters_would_not_finish_does_not_pass() {
    let office = Office::new();
    office.write(
        "domain.pddl",
        "(define (domain d) (:requirements :intentionality) (:predicates (open) (fed))
           (:action unlock :parameters (?who) :agents (?who) :effect (open))
           (:action eat :parameters (?who) :agents (?who) :effect (fed)))",
    );
    office.write(
        "problem.pddl",
        "(define (problem p) (:domain d) (:objects ann bob) (:init (intends bob (fed))) (:goal (open)))",
    );
    let output = office.aem("check --format concise");
    assert!(output.stdout.contains("warning[unmotivated]"), "{}", output.stdout);
    assert_eq!([output.status, office.aem("plan .").status], [3, 3]);
}

#[test]
fn a_world_that_the_settings_name_is_checked_wherever_it_is() {
    let office = Office::new();
    office.write("lost.txt", office.text("problem.pddl").replace("(lies brass-key hall)", ""));
    office.write("game/aem.toml", "[[world]]\ndomain = '../domain.pddl'\nproblem = '../lost.txt'");
    assert_eq!(office.aem("check game").status, 1);
}

#[test]
fn a_stored_witness_passes_once_it_is_mended_and_the_same_steps_in_a_plan_do_not() {
    let office = Office::new();
    let witness = ";;!domain: office\n;;!problem: enter-the-office\n(move visitor porch hall)\n\
        (take visitor brass-key hall)\n(move visitor hall cellar)\n(burn visitor brass-key cellar)\n";
    office.write("problem-dead-end.plan", witness);
    assert_eq!(office.aem("repair . --write").status, 0);
    let output = office.aem("check");
    assert!(output.status == 0 && output.stdout.contains("is mended"), "{}", output.stdout);

    office.write("mine.plan", witness);
    assert_eq!(office.aem("check").status, 1);
}
