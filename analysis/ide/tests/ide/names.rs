use aem_diagnostics::{Category, Rule};

use crate::fixture::{Fixture, KITCHEN, check, kitchen, only, outcome};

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
        ("nonstandard", &[("cook - npc", "cook – npc"), ("tam - player", "tam — player")]),
        ("nonstandard", &[("cook - npc", "cook-\tnpc")]),
        ("nonstandard", &[("cook - npc", "cook- ; who\n npc")]),
        ("nonstandard", &[(":precondition (fire)", ":preconditions (fire)")]),
        ("nonstandard", &[(":effect (out", ":effects (out")]),
        ("nonstandard", &[(":parameters (?n", ":parameter (?n")]),
        ("nonstandard", &[("(not (holds ?p))", "(not holds ?p)")]),
        ("nonstandard", &[("(not (fire))", "(not fire)")]),
        ("nonstandard", &[("(:init (lying)", "(:init (not out tam) (lying)")]),
        (
            "nonstandard",
            &[
                (":typing", ":adl"),
                (":precondition (lying)", ":precondition (and (lying) (not out ?p))"),
            ],
        ),
        (
            "nonstandard",
            &[
                ("player npc)", "npc - object object player - thing thing)"),
                ("(?n - npc)", "(?n - object)"),
                (":precondition (fire)", ":precondition (and (fire) (= ?n ?n))"),
                (":typing", ":adl"),
            ],
        ),
        (
            "undeclared-object",
            &[
                ("(fire) (out", "(fire) (is ?x) (out"),
                (":precondition (fire)", ":precondition (and (fire) (is n))"),
                ("(:init", "(:init (is n)"),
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

#[test]
fn a_variable_twice_in_a_rules_head_makes_its_arguments_equal() {
    let with_goal = |goal: &str| {
        outcome(&kitchen(&[
            (":typing", ":adl :derived-predicates"),
            (
                "(fire) (out ?p - player))",
                "(fire) (out ?p - player) (is ?a ?b)) (:derived (is ?a ?a) (and))",
            ),
            ("(:goal (out tam))", &format!("(:goal (and (out tam) {goal}))")),
        ]))
    };
    assert_eq!(with_goal("(is cook cook)"), "nonstandard dead-end => reachable avoidable");
    assert_eq!(with_goal("(is tam cook)"), "nonstandard unreachable-goal => unreachable reachable");
}

#[test]
fn a_preference_is_no_condition_wherever_it_stands() {
    let text = kitchen(&[
        (":typing", ":typing :preferences"),
        (":precondition (lying)", ":precondition (and (lying) (preference (out ?p)))"),
        (
            "(:goal (out tam))",
            "(:goal (and (out tam) (preference a (lying)))) (:constraints (preference b (within 0 (out tam)))) (:metric minimize (is-violated a))",
        ),
    ]);
    assert_eq!(outcome(&text), "dead-end => reachable avoidable");
}

#[test]
fn a_template_gets_one_finding() {
    for tag in ["{% for it in data.cooks %}{{ it }} {% endfor %}", "{{cook}}", "${cook}"] {
        assert_eq!(
            outcome(&kitchen(&[("cook - npc", &format!("{tag} - npc"))])),
            "unsupported => unknown unknown"
        );
    }
}

#[test]
fn many_slips_of_one_kind_fold_into_one() {
    let text = KITCHEN.replace(":effect", ":effects").replace(":precondition", ":preconditions");
    let mut checked = Fixture::new(&text.replace("(:init", "(:init (lying)")).check();
    checked.fold_slips();
    let slips = checked.diagnostics.iter().filter(|it| it.rule.category() == Category::Slip);
    assert_eq!(
        slips.map(|it| (it.message.as_str(), it.labels.len())).collect::<Vec<_>>(),
        [
            ("`:preconditions` is read as `:precondition` (7 others like it)", 7),
            ("`(lying)` is in `:init` twice", 1)
        ]
    );
}

#[test]
fn the_player_is_the_one_hero_or_else_the_only_one_who_acts() {
    let players = |objects: &str, init: &str| {
        let text = format!(
            "\n== d.pddl\n(define (domain d) (:types hero) (:predicates (awake ?x) (up ?x) (bell ?x))
               (:action rise :parameters (?x) :precondition (awake ?x) :effect (up ?x))
               (:action ring :parameters (?x ?y) :precondition (and (up ?x) (bell ?y)) :effect (awake ?y)))
             \n== p.pddl\n(define (problem p) (:domain d) (:objects {objects} bed) (:init {init}) (:goal (up bed)))"
        );
        Vec::from_iter(Fixture::new(&text).check().worlds[0].cast.players.clone()).join(" ")
    };
    assert_eq!(players("ann - hero bob", "(awake bob)"), "ann");
    assert_eq!(players("you bob", "(awake you) (awake bob)"), "you");
    assert_eq!(players("ann bob - hero", "(awake bob)"), "bob");
    assert_eq!(players("ann bob", "(awake bob) (bell bob)"), "bob");
    assert_eq!(players("ann bob", "(awake bob) (bell ann)"), "");
}
