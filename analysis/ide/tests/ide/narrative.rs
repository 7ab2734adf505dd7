//! Intentions, axioms, numbers and constraints.

use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::fixture::{Fixture, at_cursor, edited, kitchen, only, outcome};

/// The page fetches the cake from the far end of a corridor, if the queen asks.
const COURT: &str = "
== domain.pddl
(define (domain court)
  (:requirements :adl :intentionality)
  (:types player npc - character character room)
  (:predicates (at ?c - character ?r - room) (door ?a ?b - room) (cake ?r - room) (served) (calm))
  (:action walk :parameters (?c - npc ?a ?b - room) :agents (?c)
    :precondition (and (at ?c ?a) (door ?a ?b)) :effect (and (not (at ?c ?a)) (at ?c ?b)))
  (:action serve :parameters (?c - npc ?r - room) :agents (?c)
    :precondition (and (at ?c ?r) (cake ?r)) :effect (served))
  (:action nod :parameters (?p - player) :agents (?p) :precondition () :effect (calm)))
== problem.pddl
(define (problem tea) (:domain court)
  (:objects queen - player page - npc r0 r1 r2 - room)
  (:init (at page r0) (door r0 r1) (door r1 r2) (cake r2) (intends page (served)))
  (:goal (served)))
";
const ORDER: (&str, &str) = (
    "(:action nod",
    "(:action order :parameters (?c ?to - npc ?wish - expression) :agents (?c)
       :precondition (not (= ?c ?to)) :effect (and (intends ?to ?wish) (delegated ?c ?wish ?to)))
     (:action nod",
);
const PLAN: &str = "== a.plan\n(walk page r0 r1)\n(walk page r1 r2)\n(serve page r2)";

fn court(changes: &[(&str, &str)]) -> String {
    edited(COURT, changes)
}

fn plan(text: &str) -> String {
    Fixture::new(text).check().worlds[0].goal.plan().expect("a plan").iter().join(" ")
}

#[test]
fn a_character_adopts_subgoals_without_moves_and_the_hover_says_why() {
    assert_eq!(outcome(&(court(&[]) + PLAN)), " => reachable none");
    assert_eq!(plan(COURT), "(walk page r0 r1) (walk page r1 r2) (serve page r2)");
    let text = court(&[]) + &PLAN.replacen("walk", "wa$0lk", 1);
    let hover =
        at_cursor(&text, |editor, file, offset| editor.hover(file, offset).expect("a hover").1);
    assert!(
        hover.contains(
            "`page` wants `(at page r1)`, for `(at page r2)`, for `(served)`, which they intend."
        ),
        "{hover}"
    );
    assert!(!hover.contains("wants-"), "{hover}");
}

#[test]
fn a_character_refuses_what_is_possible_but_unmotivated() {
    let text = court(&[("(intends page (served))", "(intends page (at page r2))")]);
    assert_eq!(outcome(&(text.clone() + PLAN)), "unmotivated unmotivated => unknown unknown");
    let finding = only(&text, Rule::Unmotivated);
    assert_eq!(
        finding.message,
        "`tea` could be finished, but `page` has no reason for `(serve page r2)`"
    );
    assert!(finding.notes[0].starts_with("No depth would do"));
}

#[test]
fn what_cannot_happen_is_still_an_error_and_no_intentions_means_no_motives() {
    assert_eq!(
        outcome(&court(&[("(door r1 r2)", "")])),
        "unreachable-goal => unreachable reachable"
    );
    assert_eq!(outcome(&court(&[("(intends page (served))", "")])), " => reachable none");
}

#[test]
fn the_depth_bounds_the_subgoals() {
    let at_depth = |depth: usize| {
        format!("{COURT}== s.story\n(define (story s) (:problem tea) (:intention-depth {depth}))")
    };
    assert_eq!(outcome(&at_depth(2)), " => reachable none");
    assert_eq!(outcome(&at_depth(1)), "unmotivated => unknown unknown");
    let finding = only(&at_depth(0), Rule::Unmotivated);
    assert!(
        finding.message.ends_with("`(walk page r0 r1)` within intention depth 0"),
        "{}",
        finding.message
    );
    assert!(finding.notes[0].contains("(:intention-depth 2)"));
    assert_eq!(outcome(&at_depth(65)), "syntax => unknown unknown");
}

#[test]
fn a_goal_can_be_delegated_in_either_dialect() {
    let steward =
        [ORDER, ("page - npc", "page steward - npc"), ("(intends page", "(intends steward")];
    assert!(plan(&court(&steward)).starts_with("(order steward page (served)) (walk page"));
    let replayed =
        court(&steward) + &PLAN.replace("plan\n", "plan\n(order steward page (SERVED))\n");
    assert_eq!(outcome(&replayed), " => reachable none");

    let other = |listed: &str| {
        let text = court(&steward).replace(":agents", ":actors").replace("- expression", "- fact");
        outcome(&edited(
            &text,
            &[(
                "room)\n  (:predicates",
                &format!("room fact)\n(:delegatable {listed}) (:predicates"),
            )],
        ))
    };
    assert_eq!(
        [other("served"), other("calm")],
        [" => reachable none", "unmotivated => unknown unknown"]
    );
}

#[test]
fn a_dead_end_that_only_intentions_make_is_no_error_and_no_pass() {
    let text = court(&[(
        ":effect (calm)",
        ":effect (and (calm) (forall (?c - npc) (not (intends ?c (served)))))",
    )]);
    assert_eq!(outcome(&text), "unmotivated => reachable forced");
    let finding = only(&text, Rule::Unmotivated);
    assert!(finding.is_open_risk());
    assert_eq!(finding.formula.as_deref(), Some("(not (intends page (served)))"));
    assert_eq!(finding.witness.unwrap().steps[0].text, "(nod queen)");
    assert_eq!(
        outcome(&court(&[(
            ":effect (calm)",
            ":effect (and (calm) (forall (?r - room) (not (cake ?r))))"
        )])),
        "softlock => reachable forced"
    );
}

#[test]
fn idle_actions_and_hopeless_intentions_are_named() {
    assert_eq!(
        outcome(&court(&[
            ("(?p - player)", "(?p - npc)"),
            ("(cake r2)", "(cake r2) (at queen r2)")
        ])),
        "unmotivated-action => reachable none"
    );
    let text =
        court(&[("(cake r2)", "(cake r2) (intends page (cake r0)) (intends page (door r0 r1))")]);
    assert_eq!(
        only(&text, Rule::UnachievableIntention).message,
        "`page` intends `(cake r0)`, which nothing can bring about"
    );
}

#[test]
fn a_joint_action_needs_every_agents_motive_and_consent_is_a_slip() {
    let joint = [
        ("page - npc", "page cook - npc"),
        ("(?c - npc ?r - room) :agents (?c)", "(?c ?d - npc ?r - room) :consent (?c ?d)"),
        ("(cake ?r)) :effect", "(cake ?r) (not (= ?c ?d))) :effect"),
    ];
    assert_eq!(outcome(&court(&joint)), "nonstandard unmotivated => unknown unknown");
    assert_eq!(
        outcome(&court(&joint).replace("(cake r2)", "(cake r2) (intends cook (served))")),
        "nonstandard => reachable none"
    );
}

#[test]
fn axioms_settle_each_state_unless_they_go_in_circles() {
    let with = |axioms: &str| {
        kitchen(&[
            (":typing", ":adl"),
            ("(lying) (holds", "(armed ?p - player) (lying) (holds"),
            ("(holds ?p) :effect (out", "(armed ?p) :effect (out"),
            ("(:action douse", &format!("{axioms} (:action douse")),
        ])
    };
    let arm = "(:axiom :vars (?p - player) :context (and (not (armed ?p)) (holds ?p)) :implies (armed ?p))";
    let disarm = "(:axiom :vars (?q - player) :context (and (armed ?q) (not (holds ?q))) :implies (not (armed ?q)))";
    assert_eq!(outcome(&with(arm)), " => reachable none");
    assert_eq!(outcome(&with(&format!("{arm} {disarm}"))), "dead-end => reachable avoidable");
    assert_eq!(
        outcome(&with(&format!("{arm} {}", disarm.replace("(not (holds ?q))", "(fire)")))),
        "unsupported => unknown unknown"
    );
}

/// A lamp that costs `price`, and a job that pays 0.1 where `limit` allows.
fn shop(price: &str, limit: &str, more: &str) -> String {
    format!(
        "\n== d.pddl\n(define (domain shop) (:requirements :adl :fluents) (:predicates (lamp)) (:functions (gold) (steps) (price))
           (:action work :parameters () :precondition (and {limit}) :effect (and (increase (gold) 0.1) (increase (steps) 1)))
           (:action buy :parameters () :precondition (= (gold) (price)) :effect (and (lamp) (assign (gold) 0))) {more})
        \n== p.pddl\n(define (problem p) (:domain shop) (:init (= (steps) 0) (= (gold) 0) (= (price) {price})) (:goal (lamp)) (:metric minimize (steps)))"
    )
}

#[test]
fn arithmetic_is_exact_and_what_only_the_metric_reads_is_left_out() {
    let capped = "(< (gold) 0.5)";
    assert_eq!(plan(&shop("0.3", capped, "")), "(work) (work) (work) (buy)");
    assert_eq!(
        only(&shop("0.3", capped, ""), Rule::DeadEnd).formula.as_deref(),
        Some("(= (gold) 0.4)")
    );
    assert_eq!(outcome(&shop("0.25", capped, "")), "unreachable-goal => unreachable reachable");
    let cap = "(:axiom :context (> (gold) 0.3) :implies (assign (gold) 0.3))";
    assert_eq!(outcome(&shop("0.3", "", cap)), " => reachable none");
}

#[test]
fn a_fluent_that_only_rises_is_exact_however_far_it_goes() {
    assert_eq!(
        only(&shop("0.3", "", ""), Rule::DeadEnd).formula.as_deref(),
        Some("(>= (gold) 0.4)")
    );
    assert_eq!(outcome(&shop("500", "", "")), "dead-end => reachable reachable");
    let no_lamp = shop("0.3", "", "").replace("(and (lamp) (assign", "(and (not (lamp)) (assign");
    assert_eq!(outcome(&no_lamp), "unreachable-goal => unreachable reachable");
}

#[test]
fn a_fluent_with_no_value_stops_the_actions_that_use_it() {
    let text = shop("0.3", "", "").replace("(= (gold) 0) ", "") + "\n== a.plan\n(work)";
    assert!(only(&text, Rule::FailedStep).message.contains("has no value"));
    assert_eq!(
        outcome(&shop("0.3", "", "").replace("(= (gold) 0)", "(= (gold) 0) (= (gold) 1)")),
        "conflict => unknown unknown"
    );
}

#[test]
fn breaking_a_constraint_for_good_is_a_dead_end() {
    let with = |constraint: &str| {
        kitchen(&[
            (":typing", ":adl :constraints"),
            ("(:goal (out tam))", &format!("(:goal (out tam)) (:constraints {constraint})")),
        ])
    };
    let before = with("(sometime-before (holds tam) (not (fire)))");
    assert_eq!(outcome(&before), "softlock => reachable forced");
    assert!(
        only(&before, Rule::Softlock).notes[0]
            .contains("`(sometime-before (holds tam) (not (fire)))` has been broken")
    );
    assert_eq!(
        outcome(&with("(forall (?p - player) (always (not (holds ?p))))")),
        "unreachable-goal => unreachable reachable"
    );
    assert_eq!(outcome(&with("(within 3 (out tam))")), "unsupported => unknown unknown");
}

#[test]
fn names_inside_these_constructs_are_completed_and_renamed() {
    let labels = |text: &str| {
        at_cursor(text, |editor, file, offset| {
            editor.completions(file, offset).into_iter().map(|it| it.label).join(" ")
        })
    };
    assert!(
        labels(&court(&[("(intends page (served))", "(intends page (s$0))")])).contains("served")
    );
    assert!(labels(&court(&[("(intends page", "(intends $0")])).contains("page"));
    assert_eq!(labels(&shop("1", "(< ($0) 1)", "")), "gold price steps");
    assert!(
        labels(&kitchen(&[("(:goal", "(:constraints (and ($0))) (:goal")]))
            .starts_with("always sometime")
    );

    let text = court(&[ORDER, ("(served) (calm)", "(ser$0ved) (calm)")])
        + "== a.plan\n(order page page (served))";
    assert_eq!(
        at_cursor(&text, |editor, file, offset| editor
            .rename(file, offset, "fed")
            .map(|it| it.len())),
        Ok(5)
    );
}

#[test]
fn a_fluent_takes_a_value_that_only_an_axiom_gives() {
    for context in ["(> (hp) 10)", "(drunk)"] {
        let world = |goal: &str| {
            format!("\n== d.pddl\n(define (domain d) (:requirements :adl :fluents) (:predicates (drunk)) (:functions (hp))
            (:action drink :parameters () :precondition (not (drunk)) :effect (and (drunk) (increase (hp) 5)))
            (:axiom :vars () :context {context} :implies (assign (hp) 10)))
== p.pddl\n(define (problem p) (:domain d) (:init (= (hp) 7)) (:goal (and (drunk) {goal})))")
        };
        assert_eq!(outcome(&world("(= (hp) 10)")), " => reachable none");
        assert!(outcome(&world("(< (hp) 9)")).starts_with("unreachable-goal"));
    }
}

#[test]
fn a_want_of_motive_hides_no_softlock_on_the_same_action() {
    let text = "
== d.pddl
(define (domain d) (:requirements :adl :intentionality) (:types player npc) (:constants key letter)
  (:predicates (has ?i) (open) (lies) (asked))
  (:action take :parameters (?p - player) :agents (?p) :precondition (lies) :effect (and (has key) (not (lies))))
  (:action ask :parameters (?p - player ?n - npc) :agents (?p) :precondition (and (has letter) (has key))
    :effect (and (asked) (intends ?n (open))))
  (:action drop-all :parameters (?p - player) :agents (?p) :precondition (not (asked))
    :effect (and (not (has key)) (not (has letter))))
  (:action unlock :parameters (?n - npc) :agents (?n) :precondition (has key) :effect (open)))
== p.pddl
(define (problem p) (:domain d) (:objects me - player bob - npc) (:init (has letter) (lies)) (:goal (open)))";
    assert_eq!(outcome(text), "softlock unmotivated => reachable forced");
    let steps = only(text, Rule::Softlock).witness.unwrap().steps;
    assert_eq!(steps.iter().map(|it| &it.text).join(" "), "(take me) (drop-all me)");
}

#[test]
fn an_intention_can_be_met_by_counting_on_past_the_goal() {
    let text = "
== d.pddl
(define (domain d) (:requirements :adl :fluents :intentionality) (:types player npc) (:predicates (rich)) (:functions (gold))
  (:action dig :parameters (?p - player) :agents (?p) :precondition (< (gold) 9) :effect (increase (gold) 1))
  (:action retire :parameters (?n - npc) :agents (?n) :precondition (> (gold) 5) :effect (rich)))
== p.pddl
(define (problem p) (:domain d) (:objects me - player bob - npc) (:init (= (gold) 0) (intends bob (rich))) (:goal (>= (gold) 2)))";
    assert!(!outcome(text).contains("unachievable-intention"));
}
