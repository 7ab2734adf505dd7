//! HDDL, and roles in a story file.

use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{Fixture, at_cursor, check, edited, only, outcome};

/// `reach` is left-recursive.
const ROADS: &str = "
== domain.hddl
(define (domain roads)
  (:requirements :hierarchy :typing :equality :negative-preconditions :method-preconditions)
  (:types town)
  (:predicates (at ?t - town) (road ?a ?b - town))
  (:task reach :parameters (?t - town))
  (:method via :parameters (?a ?b - town) :task (reach ?b)
    :subtasks (and (last (drive ?a ?b)) (first (reach ?a))) :ordering (< first last)
    :constraints (not (= ?a ?b)))
  (:method there :parameters (?t - town) :task (reach ?t) :precondition (at ?t) :ordered-subtasks ())
  (:action drive :parameters (?a ?b - town) :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b))))
== problem.hddl
(define (problem trip) (:domain roads)
  (:objects x y z - town)
  (:htn :parameters () :ordered-tasks (and (reach z) (reach x)))
  (:init (at x) (road x y) (road y z) (road z x)))
";

fn roads(changes: &[(&str, &str)]) -> String {
    edited(ROADS, changes)
}

fn with_story(sections: &str) -> String {
    format!(
        "{}== s.story\n(define (story s) {sections})",
        roads(&[
            ("(road y z)", ""),
            ("(:htn :parameters () :ordered-tasks (and (reach z) (reach x)))", ""),
            ("(road z x))", "(road y x)) (:goal (at y))")
        ])
    )
}

#[test]
fn a_network_is_solved_and_its_plan_replays() {
    let checked = Fixture::new(ROADS).check();
    let plan = checked.worlds[0].goal.plan().expect("a plan").iter().join("\n");
    assert_eq!(plan, "(drive x y)\n(drive y z)\n(drive z x)");
    assert_eq!(outcome(&format!("{ROADS}== a.plan\n{plan}")), " => reachable unknown");
}

#[test]
fn the_goal_must_hold_at_the_end_and_not_on_the_way() {
    let with_goal =
        |goal: &str| outcome(&roads(&[("(road z x))", &format!("(road z x)) (:goal {goal})"))]));
    assert_eq!(
        [with_goal("(at x)"), with_goal("(at z)")],
        [" => reachable unknown", "unreachable-goal => unreachable unknown"]
    );
}

#[test]
fn constraints_numbers_and_derived_predicates_count() {
    let constrained = roads(&[("(road z x))", "(road z x)) (:constraints (always (not (at y))))")]);
    assert!(outcome(&constrained).ends_with("=> unreachable unknown"));
    let with_fuel = |litres: usize| {
        outcome(&roads(&[
            (
                "(:task reach",
                "(:functions (fuel)) (:derived (home ?t - town) (at ?t)) (:task reach",
            ),
            (":precondition (at ?t)", ":precondition (and (home ?t) (>= (fuel) 1))"),
            (
                "(road ?a ?b)) :effect (and",
                "(road ?a ?b) (> (fuel) 0)) :effect (and (decrease (fuel) 1)",
            ),
            ("(:init", &format!("(:init (= (fuel) {litres})")),
            ("(reach x)", "(reach z)"),
        ]))
    };
    assert!(
        with_fuel(3).ends_with("=> reachable unknown")
            && with_fuel(2).ends_with("=> unreachable unknown")
    );
}

#[test]
fn mistakes_are_located() {
    for (from, to, expected) in [
        ("(first (reach ?a))", "(first (raech ?a))", "unknown-name"),
        ("(first (reach ?a))", "(first (reach ?a ?b))", "wrong-arity"),
        ("(< first last)", "(< frist last)", "unknown-name"),
        ("(< first last)", "(and (< first last) (< last first))", "conflict"),
        (":ordering (< first last)", "", "unsupported"),
        (":task (reach ?t)", ":task (drive ?t ?t)", "syntax"),
        (":task (reach ?t)", "", "syntax"),
        ("(not (= ?a ?b))", "(sortof ?a - town)", "unsupported"),
        (":task (reach ?b)", ":task (reach ?b", "syntax"),
        ("(:task reach", "(:task drive) (:task reach", "conflict"),
    ] {
        let found = outcome(&roads(&[(from, to)]));
        assert!(found.contains(expected) && found.ends_with("=> unknown unknown"), "{to}: {found}");
    }
}

#[test]
fn a_task_needs_a_method_and_a_method_a_use() {
    let extras = "(:task rest :parameters ())
;      ^^^^ task-without-method
(:method nap :parameters (?t - town) :task (reach ?t) :ordered-subtasks (rest))
;        ^^^ unusable-method
(:method split :parameters (?a ?b - town) :task (reach ?b) :precondition (and (at ?a) (at ?b) (road ?a ?b)))
;        ^^^^^ unusable-method
(:action";
    assert_eq!(check(&roads(&[("  (:action", extras)])), "reachable unknown");
}

#[test]
fn a_method_that_another_problem_uses_is_not_reported() {
    let home = "== home.hddl\n(define (problem home) (:domain roads) (:objects x - town) (:htn :subtasks (reach x)) (:init (at x)))";
    assert_eq!(outcome(&format!("{ROADS}{home}")), " => reachable unknown, reachable unknown");
}

#[test]
fn a_role_that_cannot_be_completed_is_named() {
    assert_eq!(
        outcome(&with_story(
            "(:role x (reach y) :personality (bold 2)) (:tags via bold) (:duration drive 2 3)"
        )),
        " => reachable none"
    );
    assert_eq!(
        only(&with_story("(:role x (reach y)) (:role y (reach z))"), Rule::ImpossibleRole).message,
        "`y` can never complete `(reach z)`"
    );
    for (sections, expected) in [
        ("(:role x (reach y) :personality (bold))", "unused-trait"),
        ("(:tags vai bold)", "unknown-name"),
        ("(:duration drive 3 2)", "syntax"),
    ] {
        assert!(outcome(&with_story(sections)).starts_with(expected), "{sections}");
    }
}

#[test]
fn the_editor_knows_tasks_and_methods() {
    let completions = |from, to| {
        at_cursor(&roads(&[(from, to)]), |editor, file, offset| {
            editor.completions(file, offset).into_iter().map(|it| it.label).join(" ")
        })
    };
    assert_eq!(completions(":ordered-subtasks ()", ":ordered-subtasks ($0)"), "reach drive");
    assert_eq!(completions("(reach z)", "(reach $0)"), "x y z");
    assert_eq!(
        completions(":precondition (at ?t) :ordered-subtasks ()", "$0"),
        ":ordered-subtasks :precondition"
    );
    at_cursor(&roads(&[("(reach z)", "(re$0ach z)")]), |editor, file, offset| {
        assert_eq!(
            editor.hover(file, offset).expect("a hover").1,
            "```pddl\n(reach ?t - town)\n```"
        );
        assert_eq!(editor.rename(file, offset, "visit").map(|it| it.len()), Ok(6));
        assert!(
            editor.rename(file, offset, "drive").is_err()
                && editor.definitions(file, offset).len() == 1
        );
    });
}

#[test]
fn a_plan_must_follow_the_methods() {
    let with_plan = |steps: &str| {
        let text = roads(&[
            ("(and (reach z) (reach x))", "(and (drive x y) (reach x))"),
            ("(road x y)", "(road x y) (road x z)"),
        ]);
        format!("{text}== a.plan\n{steps}")
    };
    assert_eq!(
        outcome(&with_plan("(drive x y)\n(drive y z)\n(drive z x)")),
        " => reachable unknown"
    );
    assert_eq!(
        only(&with_plan("(drive x z)\n(drive z x)"), Rule::FailedStep).message,
        "step 1 fails: no method of the `:htn` leads to it here"
    );
    assert!(
        only(&with_plan("(drive x y)"), Rule::UnfinishedPlan).message.ends_with("are not done")
    );
}

#[test]
fn what_a_network_cannot_be_analysed_with_is_unsupported() {
    let plot = "== s.story\n(define (story s) (:plot-point there :when (at z)))";
    let twin = roads(&[(
        "(:action drive",
        "(:action drive :parameters (?a ?b - town) :precondition (road ?b ?a) :effect (at ?b)) (:action drive",
    )]);
    assert_eq!(outcome(&format!("{ROADS}{plot}")), "unsupported => unknown unknown");
    let ending = plot.replace(":plot-point there :when", ":ending there");
    assert_eq!(outcome(&format!("{ROADS}{ending}")), "unsupported => unknown unknown");
    assert_eq!(outcome(&twin), "unsupported duplicate => unknown unknown");
}
