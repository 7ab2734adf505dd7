use aem_diagnostics::Rule;

use crate::fixture::{check, kitchen, only, outcome};

#[test]
fn a_missing_bracket_is_placed_and_the_rest_is_still_checked() {
    let verdicts = check(
        "
== domain.pddl
(define (domain lamp)
  (:predicates (lit ?l) (near ?l))
  (:action press :parameters (?l) :precondition (and (near ?l (lit ?l)) :effect (lit ?l))
;                                                          ^^ syntax
  (:action wave :parameters (?l) :effect (naer ?l)))
;                                         ^^^^ undeclared-predicate
== problem.pddl
(define (problem dark) (:domain lamp) (:objects a) (:init (near a)) (:goal (lit a)))",
    );
    assert_eq!(verdicts, "unknown unknown");
}

#[test]
fn unused_names_are_reported_where_they_are_declared() {
    check(
        "
== domain.pddl
(define (domain lamp) (:requirements :typing)
  (:types lamp moth)
;              ^^^^ unused-type
  (:predicates (lit ?l - lamp) (wired ?l - lamp) (hot))
;                                                 ^^^ unused-predicate
  (:action press :parameters (?l - lamp ?how) :precondition (wired ?l) :effect (lit ?l)))
;                                       ^^^^ unused-parameter
== problem.pddl
(define (problem dark) (:domain lamp) (:objects a - lamp) (:init (wired a)) (:goal (lit a)))",
    );
    let spare = kitchen(&[("cook - npc", "cook - npc spoon")]);
    assert_eq!(only(&spare, Rule::UnusedObject).message, "the object `spoon` is never used");
}

#[test]
fn what_one_problem_uses_is_not_unused() {
    let second = "== second.pddl\n(define (problem b) (:domain kitchen) (:objects tam - player) (:init (lying) (soot)) (:goal (out tam)))";
    assert_eq!(
        outcome(&(kitchen(&[("(lying)", "(lying) (soot)")]) + second)),
        "dead-end => reachable avoidable, reachable none"
    );
}

#[test]
fn a_clear_slip_gets_one_finding_and_the_same_verdicts() {
    let slips: &[(&str, &[(&str, &str)])] = &[
        ("undeclared-predicate", &[("(fire) (out", "(out")]),
        ("undeclared-type", &[("player npc)", "player npc - person)")]),
        ("undeclared-object", &[("tam - player ", "")]),
        ("undeclared-object", &[(":effect (out ?p)", ":effect (out tam)")]),
        ("missing-requirement", &[("(:requirements :typing)", "")]),
        ("unknown-requirement", &[(":typing", ":typeing")]),
        ("duplicate", &[("(fire) (out", "(fire) (fire) (out")]),
        ("duplicate", &[("(fire) (out", "(holds ?n - npc) (fire) (out")]),
        ("duplicate", &[("(:init (lying)", "(:init (lying) (lying)")]),
        ("duplicate", &[("cook - npc", "cook cook - npc")]),
        ("nonstandard", &[("(out ?p - player))", "(out tam))")]),
        ("nonstandard", &[("player npc)", "npc - npc player)")]),
        ("nonstandard", &[("player npc)", "a b - object npc - a npc - b player)")]),
        ("nonstandard", &[("(?n - npc)", "(?n -npc)")]),
        ("nonstandard", &[("player cook", "player, cook")]),
        ("nonstandard", &[("(:init (lying)", "(:init (not (out tam)) (lying)")]),
        ("nonstandard", &[("(:init (lying) (fire))", "(:init (and (lying) (fire)))")]),
        (
            "nonstandard",
            &[("(:init (lying) (fire))", ""), ("(:objects", "(:init (lying) (fire)) (:objects")],
        ),
        ("nonstandard", &[("(problem escape)", "(problem 01)")]),
        ("nonstandard", &[("(:action douse", "(:action wait :effect (and)) (:action douse")]),
        ("domain-mismatch", &[("(:domain kitchen)", "(:domain scullery)")]),
        ("domain-mismatch", &[("(:domain kitchen)", "")]),
        ("nonstandard", &[("cook - npc", "cook- npc")]),
        ("nonstandard", &[("player npc)", "player npc- object)")]),
        ("undeclared-type", &[("player npc)", "npc - npcs player)")]),
        (
            "undeclared-object",
            &[
                ("(fire) (out", "(fire) (here ?x) (out"),
                (":precondition (fire)", ":precondition (and (fire) (here ?n))"),
                ("cook - npc", ""),
                ("(:init", "(:init (here cook)"),
            ],
        ),
        ("type-mismatch", &[("(:init (lying)", "(:init (holds cook) (lying)")]),
        ("undeclared-function", &[("(:init (lying)", "(:init (= (total-cost) 0) (lying)")]),
    ];
    for (rule, changes) in slips {
        let found = outcome(&kitchen(changes)).replacen("dead-end ", "", 1);
        assert_eq!(found, format!("{rule} => reachable avoidable"), "{changes:?}");
    }
}

#[test]
fn an_unclear_meaning_gets_one_finding_and_no_verdicts() {
    let faults: &[(&str, &[(&str, &str)])] = &[
        ("wrong-arity", &[(":effect (out ?p)", ":effect (out ?p ?p)")]),
        ("unbound-variable", &[(":effect (out ?p)", ":effect (and (out ?q) (out ?q))")]),
        ("unknown-name", &[(":effect (out ?p)", ":effect (out p)")]),
        ("unknown-name", &[("(?n - npc)", "(?n - playr)")]),
        ("conflict", &[("(:init (lying)", "(:init (not (fire)) (lying)")]),
        ("conflict", &[("cook - npc", "cook tam - npc")]),
        ("conflict", &[("player npc)", "player - npc npc - player)")]),
        (
            "conflict",
            &[
                ("(fire) (out", "(fire) (paid ?n - npc) (out"),
                ("(:init", "(:init (paid x) (out x)"),
            ],
        ),
        (
            "conflict",
            &[
                (":typing", ":adl :derived-predicates"),
                ("(fire) (out", "(fire) (odd) (out"),
                ("(:action take", "(:derived (odd) (not (odd))) (:action take"),
            ],
        ),
        ("syntax", &[(":precondition (fire)", ":precondtion (fire)")]),
        ("syntax", &[("(:predicates", "(:predicate")]),
        ("syntax", &[("(and (holds ?p) (fire))", "(adn (holds ?p) (fire))")]),
        ("syntax", &[("(and (holds ?p) (fire))", "(holds ?p) (fire)")]),
        ("syntax", &[("(:goal (out tam))", "")]),
        ("syntax", &[("cook - npc", "cook – npc")]),
        ("syntax", &[("(?n - npc)", "(?n npc)")]),
        ("syntax", &[(":effect (out ?p)", ":effect (out ?p - player)")]),
        ("syntax", &[(":effect (out ?p)", ": effect (out ?p)")]),
        ("syntax", &[(":effect (out ?p)", "effect (out ?p)")]),
        ("syntax", &[(":parameters (?n", ":params (?n")]),
        ("syntax", &[(":precondition (fire)", ":precondition (!= ?n ?n)")]),
        ("syntax", &[("(:objects", "(:object")]),
        ("syntax", &[("(:types", "(types")]),
        ("syntax", &[("(:init", "// the first room (lit\n(:init")]),
        ("wrong-arity", &[("(holds ?p - player)", "(holds)")]),
        ("unsupported", &[(":parameters (?n", ":vars (?n")]),
        ("unsupported", &[("(:init", "(:title \"a ; (b\") (:init")]),
        (
            "unsupported",
            &[
                (":typing", ":typing :fluents"),
                ("(:action take", "(:functions (boss)) (:action take"),
                (":precondition (fire)", ":precondition (= (boss) ?n)"),
            ],
        ),
        ("unsupported", &[("(:init (lying)", "(:init (at 10 (fire)) (lying)")]),
        ("unsupported", &[("(:goal (out tam))", "(:goal (preference p (out tam)))")]),
        (
            "unsupported",
            &[(
                "(:action douse",
                "(:durative-action d :parameters () :duration (= ?duration 1) :condition (at start (fire)) :effect (at end (not (fire)))) (:action douse",
            )],
        ),
        (
            "unsupported",
            &[("(define (problem", ";;!pre-parsing:{type: \"command\"}\n(define (problem")],
        ),
    ];
    for (rule, changes) in faults {
        assert_eq!(outcome(&kitchen(changes)), format!("{rule} => unknown unknown"), "{changes:?}");
    }
}

#[test]
fn a_misspelling_has_a_suggestion_and_no_echoes() {
    let text = kitchen(&[(":precondition (fire)", ":precondition (frie)")]);
    let message = only(&text, Rule::UndeclaredPredicate).message;
    assert_eq!(message, "the predicate `frie` is not declared; did you mean `fire`?");
    assert_eq!(outcome(&text), "softlock undeclared-predicate => reachable forced");
}

#[test]
fn a_name_may_end_in_a_dash() {
    let text = crate::fixture::KITCHEN
        .replace("cook - npc", "cook- pal - npc")
        .replace("(out tam)", "(and (out tam) (not (= cook- pal)))")
        .replace(":typing", ":adl");
    assert_eq!(outcome(&(text + "== a.plan\n(douse cook-)")), "dead-end => reachable avoidable");
}

#[test]
fn every_truncation_is_one_error() {
    let (domain, problem) = crate::fixture::KITCHEN.split_once("\n== problem").expect("two files");
    for end in domain.find("(define").expect("a define")..domain.len() {
        let found = outcome(&format!("{}\n== problem{problem}", &domain[..end]));
        assert!(
            found.starts_with("syntax =>") || found.starts_with("unreadable-file =>"),
            "{found}: {}",
            &domain[..end]
        );
    }
}

#[test]
fn a_type_that_takes_the_next_lines_parent_is_pointed_out() {
    let text =
        kitchen(&[("(:types player npc)", "(:types person - object\n player\n npc - person)")]);
    assert_eq!(
        only(&text, Rule::SwallowedType).message,
        "`player` is a kind of `person`, from the next line"
    );
}
