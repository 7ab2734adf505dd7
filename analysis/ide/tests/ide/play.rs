use aem_diagnostics::Rule;
use itertools::Itertools;

use crate::causes::findings;
use crate::fixture::{Fixture, KITCHEN, edited, kitchen, only, outcome};

fn with_story(sections: &str) -> String {
    format!("{KITCHEN}== escape.story\n(define (story s) (:problem escape) {sections})")
}

#[test]
fn an_avoidable_dead_end_has_its_witness_formula_and_saving_move() {
    let found = only(KITCHEN, Rule::DeadEnd);
    assert_eq!(
        found.message,
        "`(burn tam)` can make `escape` unwinnable: it loses `(holds tam)` for good, and `leave` needs it; \
         cook can prevent it with `douse`"
    );
    assert_eq!(found.formula.as_deref(), Some("(and (not (holds tam)) (not (lying)))"));
    assert_eq!(
        found.witness.unwrap().steps.iter().map(|it| &it.text).join(" "),
        "(take tam) (burn tam)"
    );
}

#[test]
fn a_softlock_witness_has_the_managers_best_replies() {
    let text = "
== domain.pddl
(define (domain cliff) (:requirements :typing) (:types player npc)
  (:predicates (home) (edge) (rope) (fallen) (won))
  (:action go :parameters (?p - player) :precondition (home) :effect (and (not (home)) (edge)))
  (:action pull :parameters (?n - npc) :precondition (and (edge) (rope)) :effect (and (not (edge)) (not (rope)) (home)))
  (:action jump :parameters (?p - player) :precondition (edge) :effect (and (not (edge)) (fallen)))
  (:action win :parameters (?p - player) :precondition (home) :effect (won))
  (:action return :parameters (?p - player) :precondition (edge) :effect (and (not (edge)) (home))))
== problem.pddl
(define (problem p) (:domain cliff) (:objects tam - player pal - npc) (:init (home) (rope)) (:goal (won)))";
    let found = only(text, Rule::Softlock);
    assert!(found.full_text().ends_with("force it in 3 moves, whatever the manager does."));
    assert_eq!(
        found.witness.unwrap().steps.iter().map(|it| &it.text).join(" "),
        "(go tam) (pull pal) (go tam) (jump tam)"
    );
}

#[test]
fn only_what_cannot_be_guarded_against_is_a_softlock() {
    let swallow = "(:action swallow :parameters (?p - player) :precondition (holds ?p) :effect (not (holds ?p)))";
    let text = kitchen(&[("(:action leave", &format!("{swallow} (:action leave"))]);
    assert_eq!(outcome(&text), "softlock => reachable forced");
    assert!(only(&text, Rule::Softlock).message.starts_with("`(swallow tam)`"));
    let allowed = text.replace("(:action swallow", "; aem: allow(softlock)\n(:action swallow");
    assert_eq!(outcome(&allowed), "dead-end => reachable forced");
    assert!(only(&allowed, Rule::DeadEnd).message.starts_with("`(burn tam)`"));
}

#[test]
fn two_threats_that_can_each_be_stopped_but_not_both_are_both_softlocks() {
    let text = kitchen(&[
        ("(fire) (out", "(fire) (well) (out"),
        ("(:init", "(:init (well)"),
        ("(:action leave", "(:action sink :parameters (?p - player) :precondition (and (holds ?p) (well)) :effect (not (holds ?p)))
          (:action cap :parameters (?n - npc) :precondition (well) :effect (not (well))) (:action leave"),
    ]);
    for action in ["(:action burn", "(:action sink"] {
        let allowed = text.replace(action, &format!("; aem: allow(softlock)\n{action}"));
        assert_eq!(outcome(&allowed), "softlock => reachable forced");
    }
}

#[test]
fn the_story_file_says_who_plays_and_who_owns_what() {
    assert_eq!(outcome(&with_story("(:player-actions douse)")), "softlock => reachable forced");
    assert!(
        only(&with_story("(:manager-actions burn)"), Rule::DeadEnd)
            .message
            .ends_with("tam must never do it there")
    );
    assert_eq!(
        Fixture::new(&with_story("(:player cook)")).check().worlds[0].cast.players.iter().join(" "),
        "cook"
    );
    assert_eq!(outcome(&with_story("(:player tim)")), "unknown-name => unknown unknown");
}

#[test]
fn an_ending_is_no_dead_end_but_being_able_to_die_is_no_excuse() {
    let lost = "(and (not (lying)) (not (holds tam)))";
    assert_eq!(
        outcome(&with_story(&format!("(:ending lost {lost} :reward -1)"))),
        " => reachable none"
    );
    let later = format!("(:ending lost (and {lost} (not (fire))) :reward -1)");
    assert_eq!(outcome(&with_story(&later)), "dead-end => reachable avoidable");
    assert_eq!(outcome(&with_story(&later.replace("-1", "0"))), " => reachable none");
}

#[test]
fn with_no_player_dead_ends_are_reachable_and_a_fix_names_one() {
    let text = KITCHEN.replace("player", "guest");
    assert_eq!(outcome(&text), "dead-end => reachable reachable");
    assert!(
        only(&text, Rule::DeadEnd)
            .fixes
            .iter()
            .any(|fix| fix.title == "Name `tam` as the player" && !fix.is_safe)
    );
}

#[test]
fn agents_say_who_acts_and_an_action_without_any_is_an_event() {
    let text = kitchen(&[(":effect (out ?p)", ":effect (out ?p) :agents (?p)")]);
    assert!(only(&text, Rule::DeadEnd).message.ends_with("the manager must never do it there"));
}

#[test]
fn an_unreachable_goal_is_followed_back_and_stands_alone() {
    let text = kitchen(&[("(:init (lying)", "(:init")]);
    let found = only(&text, Rule::UnreachableGoal);
    assert_eq!(
        found.message,
        "`escape` cannot be finished: `(out tam)` never holds, because `(lying)` is not in `:init`, and no action adds it"
    );
    assert_eq!(
        found.notes,
        [
            "For `(out tam)`, `leave` needs `(holds tam)`.",
            "For `(holds tam)`, `take` needs `(lying)`."
        ]
    );
    assert_eq!(outcome(&text), "unreachable-goal => unreachable reachable");
}

#[test]
fn the_trail_goes_where_the_story_was_meant_to_go() {
    let office = |name| {
        include_str!("../../../../examples/office/domain.pddl").to_owned()
            + "== problem.pddl\n"
            + &include_str!("../../../../examples/office/problem.pddl").replace(name, "")
    };
    let reason = |lacking| {
        only(&format!("\n== domain.pddl\n{}", office(lacking)), Rule::UnreachableGoal).message
    };
    assert!(
        reason("(door kitchen lounge)")
            .ends_with("no `(door ?from lounge)` that could be used ever holds")
    );
    assert!(reason("(locked lounge office)").contains("(door ?from office)"));
}

#[test]
fn facts_that_exclude_each_other_are_named() {
    for change in [
        ("(:goal (out tam))", "(:goal (and (lying) (fire) (holds tam)))"),
        (":precondition (holds ?p) ", ":precondition (and (lying) (holds ?p)) "),
    ] {
        let message = only(&kitchen(&[change]), Rule::UnreachableGoal).message;
        assert!(message.ends_with("`(lying)` and `(holds tam)` exclude each other"), "{message}");
    }
}

#[test]
fn an_unreachable_action_blames_its_precondition() {
    let fixture = Fixture::new(&kitchen(&[("(:init (lying) (fire))", "(:init (lying))")]));
    let found =
        fixture.check().diagnostics.into_iter().filter(|it| it.rule == Rule::UnreachableAction);
    let blamed = found.map(|it| fixture.workspace.text(it.span.file)[it.span.range].to_owned());
    assert_eq!(blamed.collect_vec(), ["(fire)", "(fire)"]);
}

#[test]
fn a_goal_that_holds_at_the_start_is_reported() {
    assert_eq!(
        outcome(&kitchen(&[("(:init", "(:init (out tam)")])),
        "goal-already-true => reachable none"
    );
}

#[test]
fn grounding_joins_and_refuses_what_is_too_large() {
    let objects = (0..200).map(|it| format!("o{it}")).join(" ");
    let chain = (0..199).map(|it| format!("(next o{it} o{})", it + 1)).join(" ");
    let world = |precondition: &str| {
        format!("
== domain.pddl
(define (domain d) (:requirements :adl) (:predicates (next ?a ?b) (done ?a ?b ?c ?d ?e))
  (:action hop :parameters (?a ?b ?c ?d ?e) :precondition {precondition} :effect (done ?a ?b ?c ?d ?e)))
== problem.pddl
(define (problem p) (:domain d) (:objects {objects}) (:init {chain}) (:goal (done o0 o1 o2 o3 o4)))")
    };
    let joined = "(and (next ?d ?e) (next ?a ?b) (or (next ?b ?c) (next ?c ?b)) (exists (?x) (and (next ?c ?x) (= ?x ?d))))";
    assert_eq!(outcome(&world(joined)), " => reachable none");
    assert!(
        only(&world("(and)"), Rule::Incomplete)
            .message
            .ends_with("more than 2,000,000 ground actions")
    );
}

#[test]
fn the_saving_move_is_the_one_that_bears_on_the_cause() {
    // Holding the key, tam could sink it, so the well is capped first. That does nothing about the fire.
    let text = "
== domain.pddl
(define (domain yard) (:requirements :adl) (:types player npc)
  (:predicates (key) (map) (near) (nearer) (well) (fire) (out))
  (:action approach :parameters (?p - player) :effect (near))
  (:action close-in :parameters (?p - player) :precondition (near) :effect (nearer))
  (:action sink :parameters (?p - player) :precondition (and (near) (well)) :effect (not (key)))
  (:action burn :parameters (?p - player) :precondition (and (nearer) (fire)) :effect (not (map)))
  (:action leave :parameters (?p - player) :precondition (and (key) (map)) :effect (out))
  (:action cap :parameters (?n - npc) :effect (not (well)))
  (:action douse :parameters (?n - npc) :effect (not (fire))))
== problem.pddl
(define (problem p) (:domain yard) (:objects tam - player cook - npc) (:init (key) (map) (well) (fire)) (:goal (out)))";
    // The fire is put out for the same witness, once it can no longer end at the well.
    let slower = edited(
        text,
        &[
            (
                "(and (near) (well)) :effect (not (key))",
                "(and (nearer) (well) (dry)) :effect (not (key))",
            ),
            (
                "(:action cap",
                "(:action fill :parameters (?n - npc) :precondition (not (nearer)) :effect (not (dry))) (:action cap",
            ),
            (
                "(?n - npc) :effect (not (well))",
                "(?n - npc) :precondition (out) :effect (not (well))",
            ),
            ("(:predicates", "(:predicates (dry)"),
            ("(:init", "(:init (dry)"),
        ],
    );
    let saving_moves = |text: &str| {
        let found = findings(text, Rule::DeadEnd).into_iter();
        found.map(|it| it.message.rsplit('`').nth(1).unwrap().to_owned()).collect_vec()
    };
    assert_eq!(saving_moves(text), ["cap", "douse"]);
    assert_eq!(saving_moves(&slower), ["fill", "douse"]);
}
