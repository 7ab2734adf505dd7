//! Small files that would take for ever, were their work not shared or counted.

use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{Fixture, only, outcome, verdicts};

fn world(domain: &str, objects: usize, problem: &str) -> String {
    let objects = (0..objects).map(|it| format!("o{it}")).join(" ");
    format!(
        "\n== d.pddl\n(define (domain d) (:requirements :adl :derived-predicates :constraints :hierarchy) {domain})
         \n== p.pddl\n(define (problem p) (:domain d) (:objects {objects}) {problem})"
    )
}

#[test]
fn a_quantifier_is_explained_by_a_join() {
    let domain = "(:predicates (q) (e ?x ?y)) (:action a :parameters () :effect (q))
        (:action b :parameters () :precondition (exists (?a ?d ?b ?c) (and (e ?a ?b) (e ?b ?c) (e ?c ?d))) :effect (q))";
    let text = world(domain, 200, "(:init (e o1 o2)) (:goal (q))") + "\n== a.plan\n(b)";
    assert_eq!(outcome(&text), "failed-step unreachable-action => reachable none");
    assert!(only(&text, Rule::FailedStep).message.contains("`(exists"));
}

#[test]
fn a_step_that_takes_too_long_to_explain_still_fails() {
    let domain = "(:predicates (q) (e ?a ?b ?c ?d ?e)) (:action a :parameters () :effect (q))
        (:action b :parameters () :precondition (exists (?a ?b ?c ?d ?e) (e ?a ?b ?c ?d ?e)) :effect (q))";
    let text = world(domain, 200, "(:init) (:goal (q))") + "\n== a.plan\n(b)";
    assert_eq!(
        only(&text, Rule::FailedStep).message,
        "step 1 fails: its precondition does not hold"
    );
}

#[test]
fn a_quantifier_in_a_method_is_within_the_budget() {
    let domain = "(:predicates (p ?x)) (:task t :parameters ()) (:action a :parameters (?x) :effect (p ?x))
        (:method m :parameters () :task (t) :ordered-subtasks ()
          :precondition (forall (?a ?b ?c ?d ?e ?f) (or (p ?a) (p ?b) (p ?c) (p ?d) (p ?e) (p ?f))))";
    let text =
        world(domain, 50, "(:htn :ordered-subtasks (t)) (:init)") + "\n== aem.toml\neffort = 0.01";
    assert_eq!(outcome(&text), "incomplete => unknown unknown");
}

/// Each level turns the last one over if a switch is on, so that `(d61)` is `(x)`, and `(d60)` is false.
#[test]
fn derived_predicates_are_shared_by_the_constraints_that_read_them() {
    let predicates = (0..=61).map(|it| format!("(d{it})")).join(" ");
    let rules = (0..61).map(|it| {
        let switch = if it % 2 == 0 { "(x)" } else { "(y)" };
        format!(
            "(:derived (d{}) (or (and (d{it}) (not {switch})) (and (not (d{it})) {switch})))",
            it + 1
        )
    });
    let domain = format!(
        "(:predicates (x) (y) {predicates}) {}
         (:action flip :parameters () :effect (x)) (:action flop :parameters () :effect (y))",
        rules.format(" ")
    );
    for (goal, constraint, expected) in [
        ("(y)", "(sometime (d61))", "reachable none"),
        ("(and (y) (not (x)))", "(sometime (d61))", "unreachable reachable"),
        ("(y)", "(always (not (d61)))", "reachable reachable"),
        ("(x)", "(always (not (d61)))", "unreachable reachable"),
        ("(x)", "(always (not (d60)))", "reachable none"),
    ] {
        let text =
            world(&domain, 0, &format!("(:init) (:goal {goal}) (:constraints {constraint})"));
        assert_eq!(verdicts(&Fixture::new(&text).check()), expected, "{goal} {constraint}");
    }
}

#[test]
fn a_deep_hierarchy_is_read() {
    let types = (0..3000).map(|it| format!("t{} - t{it}", it + 1)).join(" ");
    let domain = format!(
        "(:types t0 - object {types}) (:predicates (p ?x - t3000) (q ?x - t0))
         (:action a :parameters (?x - t1500) :precondition (p ?x) :effect (q ?x))"
    );
    assert_eq!(
        outcome(&world(&domain, 0, "(:init (p stray)) (:goal (q stray))")),
        "undeclared-object => reachable none"
    );
}
