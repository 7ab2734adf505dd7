//! What findings say of why a story breaks, and accepting one mistake.

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_syntax::TextRange;
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, at_cursor, edited, kitchen, only, outcome};

/// The goat needs the apple, and the cat the herring.
pub(crate) const PICNIC: &str = "
== domain.pddl
(define (domain picnic) (:requirements :adl) (:types player food beast)
  (:predicates (has ?p - player ?f - food) (likes ?b - beast ?f - food) (fed ?b - beast))
  (:action eat :parameters (?p - player ?f - food) :precondition (has ?p ?f) :effect (not (has ?p ?f)))
  (:action feed :parameters (?p - player ?b - beast ?f - food) :precondition (and (has ?p ?f) (likes ?b ?f))
    :effect (and (not (has ?p ?f)) (fed ?b))))
== problem.pddl
(define (problem lunch) (:domain picnic) (:objects nell - player apple herring bun - food goat cat - beast)
  (:init (has nell apple) (has nell herring) (has nell bun) (likes goat apple) (likes cat herring))
  (:goal (and (fed goat) (fed cat))))
";

pub(crate) fn findings(text: &str, rule: Rule) -> Vec<Diagnostic> {
    let mut found = Fixture::new(text).check().diagnostics;
    found.retain(|it| it.rule == rule);
    found
}

fn allowing(comment: &str) -> String {
    edited(PICNIC, &[("  (:action eat", &format!("  {comment}\n  (:action eat"))])
}

#[test]
fn a_suppression_with_a_move_accepts_that_mistake_and_no_other() {
    for (comment, left) in [
        ("; aem: allow(softlock (eat ?p apple)) it is meant to tempt", "(eat ?p herring)"),
        ("; aem: allow( softlock  (EAT Nell Apple) )", "(eat ?p herring)"),
        ("; aem: allow(softlock (eat ?p herring)", "(eat ?p apple)"),
        ("; aem: allow(softlock (eat ?p apple), softlock (eat ?p herring))", ""),
        ("; aem: allow(softlock (eat ?who ?what))", ""),
    ] {
        let text = allowing(comment);
        let mut mistakes = findings(&text, Rule::Softlock).into_iter().filter_map(|it| it.mistake);
        assert_eq!(mistakes.join(" "), left, "{comment}");
        assert_eq!(findings(&text, Rule::UnusedSuppression), [], "{comment}");
    }
}

#[test]
fn a_move_that_fits_no_finding_silences_nothing_and_is_reported() {
    for mistake in ["(eat ?p bun)", "(eat ?x ?x)", "(eat apple)", "(feed ?p apple)", "()"] {
        let text = allowing(&format!("; aem: allow(softlock {mistake})"));
        assert_eq!(findings(&text, Rule::Softlock).len(), 2, "{mistake}");
        assert_eq!(
            only(&text, Rule::UnusedSuppression).message,
            format!("there is no `softlock` by `{mistake}` here to allow")
        );
    }
}

#[test]
fn the_quick_fix_allows_one_mistake() {
    let comments = at_cursor(
        &edited(PICNIC, &[("(:action eat", "(:action e$0at")]),
        |editor, file, offset| {
            let diagnostics = editor.workspace.check(editor.layout, editor.analyses).diagnostics;
            let actions = editor.actions(Span::new(file, TextRange::empty(offset)), &diagnostics);
            let allowing = actions.into_iter().filter(|it| it.title.starts_with("Allow"));
            allowing.map(|it| it.edits[0].text.trim().to_owned()).collect_vec()
        },
    );
    assert_eq!(
        comments,
        ["; aem: allow(softlock (eat ?p apple))", "; aem: allow(softlock (eat ?p herring))"]
    );
}

#[test]
fn with_no_manager_every_dead_end_is_a_softlock() {
    let story =
        |section: &str| format!("== s.story\n(define (story s) (:problem escape) {section})");
    let helped = only(KITCHEN, Rule::DeadEnd);
    assert!(helped.notes.iter().any(|it| it.contains("only if the game runs such a manager")));

    let alone = only(&(KITCHEN.to_owned() + &story("(:manager none)")), Rule::Softlock);
    assert!(helped.message.starts_with(&alone.message) && !alone.message.contains("prevent"));
    assert!(alone.notes.iter().all(|it| !it.contains("manager")));

    let by_the_cook = kitchen(&[(
        "(:action burn :parameters (?p - player)",
        "(:action burn :parameters (?n - npc ?p - player)",
    )]);
    assert_eq!(outcome(&by_the_cook), "dead-end => reachable avoidable");
    assert_eq!(
        outcome(&(by_the_cook + &story("(:manager none)"))),
        "softlock => reachable avoidable"
    );
    assert_eq!(
        outcome(&(KITCHEN.to_owned() + &story("(:manager some)"))),
        "syntax => unknown unknown"
    );
}

/// The slide is one way. The coin buys either the map or the cake.
const FAIR: &str = "
== domain.pddl
(define (domain fair) (:requirements :adl) (:types player place ware)
  (:predicates (at ?p - player ?l - place) (path ?a ?b - place) (coin) (owns ?w - ware) (woken))
  (:action wake :parameters (?p - player) :effect (woken))
  (:action buy :parameters (?p - player ?w - ware) :precondition (coin) :effect (and (not (coin)) (owns ?w)))
  (:action walk :parameters (?p - player ?a ?b - place) :precondition (and (at ?p ?a) (path ?a ?b))
    :effect (and (not (at ?p ?a)) (at ?p ?b))))
== problem.pddl
(define (problem day) (:domain fair) (:objects tam - player tower green gate - place cake map - ware)
  (:init (at tam tower) (coin) (path tower green) (path green tower) (path green gate) (path gate green))
  (:goal (and (woken) (at tam gate))))
";

fn traps(text: &str) -> Vec<String> {
    findings(text, Rule::Trap).into_iter().map(|it| it.message).collect()
}

#[test]
fn a_trap_is_reported_only_where_it_costs_something() {
    let story = |sections: &str| format!("{FAIR}== s.story\n(define (story s) {sections})");
    for harmless in [FAIR, PICNIC, KITCHEN, &story("(:plot-point up :when (not (woken)))")] {
        assert_eq!(traps(harmless), [""; 0]);
    }
    assert_eq!(
        traps(&edited(FAIR, &[("(path green tower)", "")])),
        ["`(walk tam tower green)` closes off `(at tam tower)` for good"]
    );
    assert_eq!(
        traps(&story("(:plot-point treat :when (owns cake))")),
        ["`(buy tam map)` closes off the plot point `treat` for good"]
    );
    assert_eq!(
        traps(&story("(:ending explorer (and (owns map) (at tam gate)))")),
        ["`(buy tam cake)` closes off the ending `explorer` for good"]
    );
}

/// Each crossing costs 2, and the inn is two crossings away.
const TOLLS: &str = "
== domain.pddl
(define (domain tolls) (:requirements :adl :fluents :constraints) (:types player bank)
  (:predicates (on ?t - player ?b - bank) (span ?a ?b - bank) (inn ?b - bank) (haunted ?b - bank) (rested))
  (:functions (purse) (depth ?b - bank))
  (:action cross :parameters (?t - player ?a ?b - bank)
    :precondition (and (on ?t ?a) (span ?a ?b) (>= (purse) 2) (< (depth ?b) 9))
    :effect (and (not (on ?t ?a)) (on ?t ?b) (decrease (purse) 2)))
  (:action sleep :parameters (?t - player ?b - bank) :precondition (and (on ?t ?b) (inn ?b)) :effect (rested)))
== problem.pddl
(define (problem inn) (:domain tolls) (:objects odo - player west isle east - bank)
  (:init (on odo west) (span west isle) (span isle east) (inn east) (haunted isle)
    (= (purse) 4) (= (depth west) 1) (= (depth isle) 1) (= (depth east) 1))
  (:goal (rested)))
";

fn cause(text: &str) -> String {
    let message = only(text, Rule::UnreachableGoal).message;
    message.split_once("cannot be finished: ").expect("the headline").1.to_owned()
}

#[test]
fn an_unreachable_goal_ends_at_the_value_that_is_in_the_way() {
    for (from, to, expected) in [
        (
            "(purse) 4)",
            "(purse) 3)",
            "`(>= (purse) 2)` is needed where `(on odo isle)` holds, and there `(purse)` is 1",
        ),
        ("(purse) 4)", "(purse) 1)", "`(>= (purse) 2)` is needed, and `(purse)` is 1"),
        (
            "(depth east) 1)",
            "(depth east) 9.5)",
            "`(< (depth east) 9)` is needed, and `(depth east)` is 9.5",
        ),
        (
            " (= (depth east) 1)",
            "",
            "`(< (depth east) 9)` is needed, and `(depth east)` has no value",
        ),
    ] {
        assert_eq!(
            cause(&edited(TOLLS, &[(from, to)])),
            format!("`(rested)` never holds, because {expected}")
        );
    }
}

#[test]
fn a_failing_step_shows_the_values_that_it_compared() {
    let plan = "== inn.plan\n(cross odo west isle)\n(cross odo isle east)\n";
    assert_eq!(
        only(&(edited(TOLLS, &[("(purse) 4)", "(purse) 3)")]) + plan), Rule::FailedStep).message,
        "step 2 fails: `(>= (purse) 2)` does not hold, since `(purse)` is 1"
    );
}

fn constrained(constraint: &str) -> String {
    edited(TOLLS, &[("(:goal (rested))", &format!("(:goal (rested)) (:constraints {constraint})"))])
}

#[test]
fn a_constraint_is_named_as_it_was_written_and_for_the_place_that_it_forbids() {
    let shunning = "(forall (?b - bank) (always (not (and (haunted ?b) (on odo ?b)))))";
    assert_eq!(
        cause(&constrained(shunning)),
        "no way to `(rested)` keeps the constraint `(always (not (and (haunted isle) (on odo isle))))`"
    );
    assert_eq!(
        cause(&constrained("(always (on odo isle))")),
        "the constraint `(always (on odo isle))` is broken from the start"
    );
    let ferry = "(:action row :parameters (?t - player ?b - bank) :precondition (on ?t west) :effect (and (not (on ?t west)) (on ?t ?b)))";
    let avoidable = edited(
        &constrained(shunning),
        &[
            ("(:action sleep", &format!("{ferry} (:action sleep")),
            ("(:predicates", "(:constants west - bank) (:predicates"),
            ("west isle east -", "isle east -"),
        ],
    );
    let found = only(&avoidable, Rule::Softlock);
    let text = found.full_text() + &found.formula.unwrap();
    let broken = "it breaks the constraint `(always (not (and (haunted isle) (on odo isle))))`";
    assert!(text.contains(broken) && !text.contains("(broken"), "{text}");
}

#[test]
fn a_goal_that_no_method_serves_is_named_with_the_action_that_would() {
    let text = "
== domain.hddl
(define (domain vigil) (:requirements :hierarchy) (:predicates (lit) (rung))
  (:task watch :parameters ())
  (:method quietly :parameters () :task (watch) :ordered-subtasks (light))
  (:action light :parameters () :effect (lit))
  (:action ring :parameters () :effect (rung)))
== problem.hddl
(define (problem night) (:domain vigil) (:htn :ordered-tasks (watch)) (:init) (:goal (and (lit) (rung))))";
    assert_eq!(
        cause(text),
        "the goal needs `(rung)`, and no method of these tasks brings it about"
    );
    assert_eq!(
        only(text, Rule::UnreachableGoal).labels[0].text,
        "`ring` would, but no method leads to it"
    );
}

#[test]
fn a_guessed_type_is_named_where_the_trail_ends_at_its_object() {
    let text = "
== domain.pddl
(define (domain larder) (:requirements :typing) (:types food - thing thing)
  (:predicates (has ?t - thing) (eaten ?t - thing))
  (:action eat :parameters (?f - food) :precondition (has ?f) :effect (eaten ?f)))
== problem.pddl
(define (problem supper) (:domain larder) (:init (has pie)) (:goal (eaten pie)))";
    assert_eq!(
        only(text, Rule::UnreachableGoal).notes,
        [
            "`pie` is not declared, so aem took it to be of type `thing`. The actions may need a narrower one."
        ]
    );
}

#[test]
fn where_only_endings_win_the_first_is_followed_to_its_cause() {
    let story = "== s.story\n(define (story s) (:ending kind (fed goat)) (:ending kinder (and (fed goat) (fed cat))))";
    let world =
        edited(PICNIC, &[("(:goal (and (fed goat) (fed cat)))", ""), ("(likes goat apple)", "")]);
    let finding = only(&(world + story), Rule::UnreachableGoal);
    assert!(finding.message.contains("`(fed goat)` never holds, because"), "{}", finding.message);
    assert!(finding.message.contains("`(likes goat "), "{}", finding.message);
    assert_eq!(finding.notes.last().unwrap(), "Nor is any other winning ending reachable.");
}

#[test]
fn one_action_that_closes_off_two_endings_gets_a_note_for_each() {
    let story =
        "== s.story\n(define (story s) (:ending goatherd (fed goat)) (:ending purr (fed cat)))";
    let world = edited(PICNIC, &[("(:goal (and (fed goat) (fed cat)))", "")]);
    let notes = findings(&(world + story), Rule::Trap).into_iter().map(|it| it.message);
    assert_eq!(
        notes.sorted().collect_vec(),
        [
            "`(eat nell apple)` closes off the ending `goatherd` for good",
            "`(eat nell herring)` closes off the ending `purr` for good"
        ]
    );
}

#[test]
fn with_no_goal_a_constraint_is_still_named() {
    let shunning = "(:constraints (always (not (on odo isle))))";
    let story = "== s.story\n(define (story s) (:ending asleep (rested)))";
    assert_eq!(
        cause(&(edited(TOLLS, &[("(:goal (rested))", shunning)]) + story)),
        "no way to `(rested)` keeps the constraint `(always (not (on odo isle)))`"
    );
}

#[test]
fn two_things_that_cannot_both_be_paid_for_are_said_to_share_a_purse() {
    let text = "
== domain.pddl
(define (domain shop) (:requirements :numeric-fluents) (:predicates (has ?t)) (:functions (coins))
  (:action buy :parameters (?t) :precondition (>= (coins) 3) :effect (and (has ?t) (decrease (coins) 3))))
== problem.pddl
(define (problem p) (:domain shop) (:objects rum rope) (:init (= (coins) 5)) (:goal (and (has rum) (has rope))))";
    assert_eq!(
        only(text, Rule::UnreachableGoal).notes,
        ["Each of them costs `(coins)`, which starts at 5 and which nothing raises."]
    );
}

#[test]
fn a_step_that_calculates_with_an_unset_fluent_names_it() {
    let world = edited(
        TOLLS,
        &[
            ("(decrease (purse) 2)", "(decrease (purse) (toll ?b))"),
            ("(:functions", "(:functions (toll ?b - bank)"),
            ("(= (purse) 4)", "(= (purse) 4) (= (toll isle) 1)"),
        ],
    );
    let plan = "== inn.plan\n(cross odo west isle)\n(cross odo isle east)\n";
    assert_eq!(
        only(&(world + plan), Rule::FailedStep).message,
        "step 2 fails: an effect uses `(toll east)`, which has no value"
    );
}

#[test]
fn a_state_shows_how_its_constraints_stand_and_not_how_that_is_kept() {
    let once = "(forall (?b - bank) (at-most-once (on odo ?b))) (always (not (on odo isle)))";
    let text = constrained(&format!("(and {once})")) + "== inn.plan\n(cr$0oss odo west isle)\n";
    let hover = at_cursor(&text, |editor, file, offset| editor.hover(file, offset).unwrap().1);
    assert!(hover.contains("+ (not (always (not (on odo isle))))"), "{hover}");
    for internal in ["(broken", "(begun", "(over", "?b="] {
        assert!(!hover.contains(internal), "{hover}");
    }
}

#[test]
fn a_trail_follows_the_door_that_there_is_and_not_one_that_was_never_meant() {
    let text = "
== domain.pddl
(define (domain d) (:requirements :typing :numeric-fluents) (:types room thing)
  (:predicates (at ?r - room) (door ?a ?b - room) (has ?t - thing) (opens ?t - thing ?a ?b - room))
  (:functions (coins))
  (:action go :parameters (?a ?b - room) :precondition (and (at ?a) (door ?a ?b)) :effect (and (not (at ?a)) (at ?b)))
  (:action buy :parameters (?t - thing) :precondition (>= (coins) 3) :effect (and (has ?t) (decrease (coins) 3)))
  (:action unlock :parameters (?t - thing ?a ?b - room)
    :precondition (and (at ?a) (has ?t) (opens ?t ?a ?b)) :effect (door ?a ?b)))
== problem.pddl
(define (problem p) (:domain d) (:objects hall yard vault exit - room key - thing)
  (:init (at hall) (door hall yard) (door yard hall) (opens key hall vault) (door vault exit) (= (coins) 2))
  (:goal (at exit)))";
    let found = Fixture::new(text).check().diagnostics.remove(0);
    assert!(
        found.message.ends_with("`(>= (coins) 3)` is needed, and `(coins)` is 2"),
        "{}",
        found.message
    );
    assert_eq!(found.notes[0], "For `(at exit)`, `go` needs `(at vault)`.");
}
