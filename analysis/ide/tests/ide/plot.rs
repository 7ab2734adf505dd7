//! Plot points and interventions in a story file.

use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{at_cursor, check, kitchen, only, outcome};

const POINTS: &str = "(:plot-point find :when (holds tam)) (:plot-point dark :when (not (fire)))";

/// In a kitchen where nothing burns.
fn story(sections: &str) -> String {
    format!(
        "{}== s.story\n(define (story s) (:problem escape) {POINTS}\n{sections})",
        kitchen(&[(
            "(and (holds ?p) (fire)) :effect (not (holds ?p))",
            "(holds ?p) :effect (holds ?p)"
        )])
    )
}

fn witness(sections: &str, rule: Rule) -> String {
    only(&story(sections), rule)
        .witness
        .expect("a witness")
        .steps
        .iter()
        .map(|it| &it.text)
        .join(" ")
}

#[test]
fn a_sound_plot_has_no_findings() {
    let sections = "(:plot-point go :when (out tam) :after (find) :essential :location porch :subplot x :thoughts (y))
        (:intervention a :hint go :strength 2 :text \"Go.\") (:intervention b :deny dark :when (lying)) (:quality (choices 1))";
    assert_eq!(outcome(&story(sections)), " => reachable none");
}

#[test]
fn breaks_and_skips_have_witnesses() {
    assert_eq!(
        witness("(:plot-point go :when (out tam) :after (find dark))", Rule::SequenceBreak),
        "(take tam) (leave tam)"
    );
    assert_eq!(
        witness("(:plot-point calm :when (not (fire)) :essential)", Rule::SkippablePlotPoint),
        "(take tam) (leave tam)"
    );
    // It has happened, though it no longer holds.
    assert_eq!(
        outcome(&story(
            "(:plot-point early :when (lying)) (:plot-point go :when (out tam) :after early)"
        )),
        " => reachable none"
    );
}

#[test]
fn what_can_never_happen_says_why() {
    let message = only(
        &story("(:plot-point both :when (and (lying) (holds tam)))"),
        Rule::UnreachablePlotPoint,
    )
    .message;
    assert!(message.starts_with("`both` can never happen"), "{message}");
    assert!(
        only(&story("(:intervention i :hint find :when (holds tam))"), Rule::UnusableIntervention)
            .message
            .contains("never holds while `find`")
    );
    assert!(
        only(&story("(:intervention i :re-enable find)"), Rule::UnusableIntervention)
            .message
            .contains("nothing denies")
    );
}

#[test]
fn an_intervention_can_be_a_softlock() {
    assert_eq!(
        witness("(:intervention i :deny find :when (not (fire)))", Rule::InterventionSoftlock),
        "(douse cook)"
    );
    assert_eq!(outcome(&story("(:intervention i :temporarily-deny find)")), " => reachable none");
    let ash = "(:plot-point ash :when (and (not (lying)) (not (holds tam)))) (:intervention i :cause ash)";
    let finding = only(
        &format!("{}== s.story\n(define (story s) {ash})", kitchen(&[])),
        Rule::InterventionSoftlock,
    );
    assert_eq!(finding.witness.unwrap().steps.len(), 2);
}

#[test]
fn a_mistake_is_located() {
    for marked in [
        "(:plot-point go :when (out tam) :after (fnid))\n;                                       ^^^^ unknown-name",
        "(:plot-point go :location hall)\n;            ^^ syntax",
        "(:plot-point go :wen (out tam))\n;               ^^^^ syntax",
        "(:plot-point find :when (out tam))\n;            ^^^^ conflict",
        "(:plot-point go :when (out tom))\n;                          ^^^ unknown-name",
        "(:intervention i :hint find :deny dark)\n;              ^ syntax",
        "(:intervention i :hint find :cost 2)\n;                                 ^ syntax",
        "(:intervention i :hint find :text go)\n;                                 ^^ syntax",
        "(:quality (choice 1))\n;          ^^^^^^ unknown-name",
        "(:quality (choices -1))\n;                  ^^ syntax",
        "(:example-story (find find))\n;               ^^^^^^^^^^^ conflict",
    ] {
        assert_eq!(check(&story(&format!("{marked}\n"))), "unknown unknown");
    }
}

#[test]
fn plot_points_are_completed_and_renamed() {
    let labels = |sections: &str| {
        at_cursor(&story(sections), |editor, file, offset| {
            editor.completions(file, offset).into_iter().map(|it| it.label).join(" ")
        })
    };
    assert_eq!(labels("(:intervention i :hint $0)"), "find dark");
    assert!(labels("(:plot-point go :when (out tam) $0)").contains(":motivators"));
    assert!(labels("(:plot-point go :when (o$0))").contains("out"));
    assert!(labels("(:quality ($0))").contains("plot-homing"));
    let edits = at_cursor(
        &story("(:intervention i :hint fi$0nd) (:example-story (find))"),
        |editor, file, offset| editor.rename(file, offset, "get"),
    );
    assert_eq!(edits.map(|it| it.len()), Ok(3));
}

#[test]
fn a_denial_that_does_harm_in_one_state_of_hundreds_is_found() {
    let text = "
== d.pddl
(define (domain d) (:requirements :adl :fluents) (:predicates (bridge) (over)) (:functions (hour))
  (:action wait :parameters () :precondition (< (hour) 300) :effect (increase (hour) 1))
  (:action build :parameters () :effect (bridge))
  (:action cross :parameters () :precondition (or (bridge) (< (hour) 300)) :effect (over)))
== p.pddl
(define (problem p) (:domain d) (:init (= (hour) 0)) (:goal (over)))
== s.story
(define (story s) (:plot-point built :when (bridge)) (:intervention flood :deny built))";
    assert_eq!(only(text, Rule::InterventionSoftlock).witness.unwrap().steps.len(), 300);
    assert_eq!(
        outcome(&text.replace("(or (bridge) (< (hour) 300", "(or (bridge) (< (hour) 301")),
        " => reachable none"
    );
}
