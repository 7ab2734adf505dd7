//! Fluents with no value, and rules whose order might matter.

use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{Fixture, only, outcome};

fn world(rules: &str, init: &str, goal: &str) -> String {
    format!(
        "\n== d.pddl\n(define (domain d) (:requirements :adl :fluents) (:constants a b) (:predicates (p) (q))
           (:functions (x) (y) (f ?o)) {rules})
         \n== p.pddl\n(define (problem p) (:domain d) (:init {init}) (:goal {goal}))"
    )
}

/// The findings that these tests are about, and the verdict on the goal.
fn judge(rules: &str, init: &str, goal: &str) -> String {
    let checked = Fixture::new(&world(rules, init, goal)).check();
    let wanted = [Rule::UndefinedFluent, Rule::ConflictingUpdates, Rule::Unsupported];
    let found = checked.diagnostics.iter().filter(|it| wanted.contains(&it.rule));
    found.map(|it| it.rule.code()).chain(["=>", checked.worlds[0].goal.name()]).join(" ")
}

fn action(precondition: &str, effect: &str) -> String {
    format!(
        "(:action act :parameters () :precondition (and {precondition}) :effect (and {effect}))"
    )
}

#[test]
fn a_move_that_calculates_with_no_value_does_not_exist() {
    for effect in [
        "(increase (x) (f a))",
        "(decrease (y) 1)",
        "(assign (x) (y))",
        "(forall (?o) (increase (x) (f ?o)))",
    ] {
        let found = judge(&action("", &format!("(p) {effect}")), "(= (x) 0) (= (f b) 1)", "(p)");
        assert_eq!(found, "undefined-fluent => unreachable", "{effect}");
    }
    let too_late = action("(> (y) 8)", "(p) (assign (y) 8)");
    assert_eq!(judge(&too_late, "", "(p)"), "undefined-fluent => unreachable");
    let divides = action("", "(p) (increase (x) (/ 1 (y)))");
    assert_eq!(judge(&divides, "(= (x) 0) (= (y) 0)", "(p)"), "=> unreachable");
    let elsewhere = action("", "(p) (when (q) (increase (x) (y)))");
    assert_eq!(judge(&elsewhere, "(= (x) 0)", "(p)"), "=> reachable");
}

#[test]
fn a_value_that_an_effect_gives_is_there_from_then_on() {
    let rules = action("", "(p) (increase (x) (y))")
        + "(:action set :parameters () :effect (assign (y) 1))";
    let text = world(&rules, "(= (x) 0)", "(p)");
    assert!(!outcome(&format!("{text}\n== a.plan\n(set)\n(act)")).contains("failed-step"));
    assert!(
        only(&format!("{text}\n== a.plan\n(act)"), Rule::FailedStep).message.contains("no value")
    );
}

#[test]
fn neither_a_comparison_with_no_value_nor_its_negation_is_true() {
    for test in [
        "(> (y) 0)",
        "(not (> (y) 0))",
        "(not (= (y) 0))",
        "(imply (> (y) 0) (q))",
        "(not (forall (?o) (< (f ?o) 5)))",
    ] {
        assert_eq!(
            judge(&action(test, "(p)"), "(= (f a) 1)", "(p)"),
            "undefined-fluent => unreachable",
            "{test}"
        );
    }
    let later =
        action("(not (> (y) 0))", "(p)") + "(:action set :parameters () :effect (assign (y) 1))";
    assert_eq!(judge(&later, "", "(p)"), "=> unreachable");
    assert_eq!(judge(&later.replace("(y) 1", "(y) 0"), "", "(p)"), "=> reachable");
}

#[test]
fn what_is_only_increased_starts_at_zero_and_the_fix_says_so() {
    let rules = action("(< (f a) 2)", "(increase (f a) 1)");
    assert_eq!(judge(&rules, "", "(= (f a) 2)"), "undefined-fluent => reachable");
    let finding =
        only(&world(&action("", "(p) (increase (x) 1)"), "", "(p)"), Rule::UndefinedFluent);
    assert_eq!(
        finding.message,
        "`:init` gives no value to `(x)`: what is only ever increased is read as starting at 0"
    );
    assert_eq!(finding.fixes[0].edits()[0].text, " (= (x) 0)");
}

#[test]
fn a_missing_value_beside_given_ones_is_not_guessed_where_it_decides_a_move() {
    let compared = action("(< (f b) 2)", "(p) (increase (f b) 1)");
    assert_eq!(judge(&compared, "(= (f a) 0)", "(p)"), "undefined-fluent => unreachable");
    let only_counted = action("", "(p) (increase (f b) 1)");
    assert_eq!(judge(&only_counted, "(= (f a) 0)", "(p)"), "undefined-fluent => reachable");
}

#[test]
fn updates_whose_order_would_matter_take_the_move_away() {
    for [first, second] in [
        ["(assign (x) 0)", "(increase (x) 1)"],
        ["(assign (x) 0)", "(assign (x) 1)"],
        ["(scale-up (x) 2)", "(decrease (x) 3)"],
        ["(when (> (x) 2) (assign (x) 0))", "(when (< (x) 4) (decrease (x) 1))"],
    ] {
        for effect in [format!("{first} {second}"), format!("{second} {first}")] {
            assert_eq!(
                judge(&action("", &effect), "(= (x) 3)", "(< (x) 3)"),
                "conflicting-updates => unreachable",
                "{effect}"
            );
        }
    }
    for effect in [
        "(increase (x) 1) (decrease (x) 2)",
        "(when (> (x) 2) (assign (x) 0)) (when (<= (x) 2) (increase (x) 1))",
    ] {
        assert_eq!(
            judge(&action("", effect), "(= (x) 3)", "(< (x) 3)"),
            "=> reachable",
            "{effect}"
        );
    }
}

#[test]
fn an_axiom_that_can_switch_another_off_goes_first() {
    let axiom =
        |context: &str, implies: &str| format!("(:axiom :context {context} :implies {implies})");
    for (first, second, expected) in [
        (axiom("(> (x) 5)", "(assign (x) 5)"), axiom("(> (x) 10)", "(p)"), "=> unreachable"),
        (axiom("(> (x) 5)", "(q)"), axiom("(and (> (x) 5) (not (q)))", "(p)"), "=> unreachable"),
        (
            axiom("(> (x) 5)", "(assign (x) 5)"),
            axiom("(< (x) 0)", "(assign (x) 0)"),
            "=> unreachable",
        ),
        (axiom("(not (p))", "(q)"), axiom("(not (q))", "(p)"), "unsupported => unknown"),
    ] {
        for axioms in [format!("{first} {second}"), format!("{second} {first}")] {
            let rules = axioms + &action("(< (x) 6)", "(increase (x) 12)");
            assert_eq!(judge(&rules, "(= (x) 0)", "(p)"), expected, "{rules}");
        }
    }
}
