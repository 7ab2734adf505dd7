//! One finding for each cause, which says what is lost and what needed it.

use aem_diagnostics::Rule;
use aem_engine::Engine;
use itertools::Itertools;

use crate::causes::{PICNIC, findings};
use crate::fixture::{Fixture, edited, only, outcome};

/// What each softlock's headline says after its colon.
fn losses(text: &str) -> Vec<String> {
    let softlocks = findings(text, Rule::Softlock).into_iter();
    softlocks
        .map(|it| it.message.split_once("unwinnable: ").expect("a loss").1.to_owned())
        .collect()
}

fn why(text: &str) -> Vec<String> {
    only(text, Rule::Softlock).why
}

/// The food can be thrown away too, by an action under this comment.
fn wasteful_picnic(comment: &str) -> String {
    let toss = format!(
        "{comment}
  (:action toss :parameters (?p - player ?f - food) :precondition (has ?p ?f) :effect (not (has ?p ?f)))
  (:action feed"
    );
    edited(PICNIC, &[("(:action feed", &toss)])
}

#[test]
fn the_ways_of_losing_one_thing_are_one_finding_and_two_things_are_two() {
    let text = wasteful_picnic("");
    assert_eq!(
        losses(&text),
        [
            "it loses `(has nell apple)` for good, and `feed` needs it",
            "it loses `(has nell herring)` for good, and `feed` needs it"
        ]
    );
    let apple = &findings(&text, Rule::Softlock)[0];
    assert_eq!(apple.notes[0], "The same can happen by `(toss nell apple)`.");
    let [other] = &apple.other_ways[..] else { panic!("{:?}", apple.other_ways) };
    assert!(other.text.starts_with("`(toss nell apple)` can make") && other.span != apple.span);
}

#[test]
fn accepting_one_way_in_hides_no_other_of_its_cause() {
    let mistakes = |text: &str| {
        assert_eq!(findings(text, Rule::UnusedSuppression), []);
        let found = findings(text, Rule::Softlock).into_iter();
        found.map(|it| format!("{} +{}", it.mistake.unwrap(), it.other_ways.len())).join(", ")
    };
    assert_eq!(
        mistakes(&wasteful_picnic("; aem: allow(softlock (toss ?p apple))")),
        "(eat ?p apple) +0, (eat ?p herring) +1"
    );
    let allowed = "; aem: allow(softlock)\n(:action eat";
    assert_eq!(
        mistakes(&edited(&wasteful_picnic(""), &[("(:action eat", allowed)])),
        "(toss ?p apple) +0, (toss ?p herring) +0"
    );
}

#[test]
fn whoever_takes_a_thing_from_where_it_lies_takes_it_from_the_player() {
    let text = "
== domain.pddl
(define (domain altar) (:requirements :typing) (:types player npc)
  (:predicates (on-altar) (held ?p - player) (hoarded ?n - npc) (broken) (fitted))
  (:action take :parameters (?p - player) :precondition (on-altar) :effect (and (not (on-altar)) (held ?p)))
  (:action snatch :parameters (?n - npc) :precondition (on-altar) :effect (and (not (on-altar)) (hoarded ?n)))
  (:action smash :parameters (?p - player) :precondition (held ?p) :effect (and (not (held ?p)) (broken)))
  (:action fit :parameters (?p - player) :precondition (held ?p) :effect (fitted)))
== problem.pddl
(define (problem p) (:domain altar) (:objects tam - player pip - npc) (:init (on-altar)) (:goal (fitted)))";
    let found = only(text, Rule::Softlock);
    assert!(found.message.starts_with("`(smash tam)`"), "{}", found.message);
    assert!(found.other_ways[0].text.contains("it leaves `(held tam)` out of reach for good"));
    assert_eq!(findings(text, Rule::DeadEnd), []);
}

/// A lamp costs 3 of the 4 coins and a bun 2, and the cave is dark.
const CAVE: &str = "
== domain.pddl
(define (domain cave) (:requirements :adl :numeric-fluents) (:types player room thing)
  (:predicates (at ?p - player ?r - room) (door ?a ?b - room) (dark ?r - room) (has ?t - thing) (lies ?t - thing ?r - room))
  (:functions (coins) (price ?t - thing)) (:constants lamp - thing)
  (:action buy :parameters (?p - player ?t - thing) :precondition (and (not (has ?t)) (>= (coins) (price ?t)))
    :effect (and (has ?t) (decrease (coins) (price ?t))))
  (:action go :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (door ?a ?b) (imply (dark ?b) (has lamp)))
    :effect (and (not (at ?p ?a)) (at ?p ?b))))
== problem.pddl
(define (problem delve) (:domain cave) (:objects nell - player bun - thing yard mouth shaft lode - room)
  (:init (at nell yard) (door yard mouth) (door mouth yard) (door mouth shaft) (door shaft lode) (dark mouth)
    (= (coins) 4) (= (price lamp) 3) (= (price bun) 2))
  (:goal (at nell lode)))
";

#[test]
fn the_chain_runs_from_the_loss_to_the_goal_with_the_numbers_and_one_link_for_a_journey() {
    assert_eq!(
        losses(CAVE),
        ["it takes `(coins)` from 4 to 2, which is too little for `(has lamp)`"]
    );
    let links = only(CAVE, Rule::Softlock).chain.into_iter().map(|link| link.text).collect_vec();
    assert_eq!(
        links,
        [
            "`(price lamp)` is 3 and `(coins)` is 2, and nothing raises `(coins)`",
            "`buy` needs `(>= (coins) (price lamp))` for `(has lamp)`",
            "`go` needs `(has lamp)` for `(at nell mouth)`",
            "`go` needs `(at nell mouth)` on the way to `(at nell lode)`",
            "the goal needs `(at nell lode)`",
        ]
    );
    assert_eq!(why(CAVE), [&links[0], &links[1], "that is the way to `(at nell lode)`", &links[4]]);
}

#[test]
fn a_purse_runs_short_although_it_can_be_filled_a_little() {
    let beg = "(:action beg :parameters (?p - player) :precondition (not (begged))
        :effect (and (begged) (increase (coins) 1))) (:action go";
    let text = edited(
        CAVE,
        &[
            ("(:action go", beg),
            ("(:predicates", "(:predicates (begged)"),
            ("(price bun) 2", "(price bun) 3"),
        ],
    );
    assert_eq!(
        why(&text)[..2],
        [
            "`(price lamp)` is 3 and `(coins)` is 1, and from there `beg` cannot raise `(coins)` enough",
            "`buy` needs `(>= (coins) (price lamp))` for `(has lamp)`"
        ]
    );
}

#[test]
fn where_there_is_no_way_back_the_loss_is_what_that_needs() {
    let world = edited(
        CAVE,
        &[
            ("(= (coins) 4)", "(= (coins) 0) (door mouth pit) (door pit mouth)"),
            ("(at nell yard) (door yard mouth) (door mouth yard)", "(at nell mouth)"),
            ("shaft lode - room", "shaft lode pit - room"),
            ("(= (price bun) 2)", "(= (price bun) 2) (lies lamp lode)"),
            (
                "(:action go",
                "(:action take :parameters (?p - player ?t - thing ?r - room)
                :precondition (and (at ?p ?r) (lies ?t ?r)) :effect (has ?t)) (:action go",
            ),
            ("(:goal (at nell lode))", "(:goal (has lamp))"),
        ],
    );
    assert_eq!(
        losses(&world),
        ["it leaves `(has lamp)` out of reach, and the way back to `mouth` needs it"]
    );
    assert_eq!(
        why(&world)[0],
        "the way back by `go` needs `(has lamp)`, which is now out of reach"
    );
}

/// The ore lies two steps in, and each step burns oil.
const MINE: &str = "
== domain.pddl
(define (domain mine) (:requirements :adl :numeric-fluents) (:types player room)
  (:predicates (at ?p - player ?r - room) (door ?a ?b - room) (vein ?r - room) (ore))
  (:functions (oil))
  (:action creep :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (door ?a ?b) (> (oil) 0))
    :effect (and (not (at ?p ?a)) (at ?p ?b) (decrease (oil) 1)))
  (:action read :parameters (?p - player) :precondition (> (oil) 0) :effect (decrease (oil) 1))
  (:action dig :parameters (?p - player ?r - room) :precondition (and (at ?p ?r) (vein ?r)) :effect (ore)))
== problem.pddl
(define (problem shift) (:domain mine) (:objects nell - player yard adit lode - room)
  (:init (at nell yard) (door yard adit) (door adit yard) (door adit lode) (door lode adit) (vein lode) (= (oil) 4))
  (:goal (and (ore) (at nell yard))))
";

#[test]
fn oil_that_must_last_there_and_back_is_one_cause_with_its_numbers() {
    assert_eq!(outcome(MINE), "softlock => reachable forced");
    let found = only(MINE, Rule::Softlock);
    assert_eq!(
        found.message,
        "`(read nell)` can make `shift` unwinnable: it takes `(oil)` from 4 to 3, which is too little to win from there"
    );
    assert_eq!(found.why[0], "`(oil)` is 3, `creep` lowers it further, and nothing raises it");
    assert!(found.why[1].starts_with("`creep` needs `(> (oil) 0)` for "), "{:?}", found.why);
    assert!(found.other_ways.iter().all(|it| it.text.starts_with("`(creep nell")));
    assert!(found.formula.unwrap().starts_with("(or "));
}

/// One ending needs the oar to sail away. The other needs it to bring the lens back up from the cove.
const ISLAND: &str = "
== domain.pddl
(define (domain island) (:requirements :adl) (:types player room) (:constants cliff cove tower - room)
  (:predicates (at ?p - player ?r - room) (path ?a ?b - room) (apple) (fed) (oar) (lens) (lit) (sailed))
  (:action eat :parameters (?p - player) :precondition (apple) :effect (not (apple)))
  (:action feed :parameters (?p - player) :precondition (apple) :effect (and (not (apple)) (fed)))
  (:action fetch :parameters (?p - player) :precondition (fed) :effect (oar))
  (:action go :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (path ?a ?b))
    :effect (and (not (at ?p ?a)) (at ?p ?b)))
  (:action find :parameters (?p - player) :precondition (at ?p cove) :effect (lens))
  (:action row :parameters (?p - player) :precondition (and (at ?p cove) (oar)) :effect (and (not (at ?p cove)) (at ?p cliff)))
  (:action light :parameters (?p - player) :precondition (and (at ?p tower) (lens)) :effect (lit))
  (:action sail :parameters (?p - player) :precondition (and (at ?p cove) (oar)) :effect (sailed)))
== problem.pddl
(define (problem p) (:domain island) (:objects nell - player)
  (:init (at nell cliff) (apple) (path cliff cove) (path cliff tower) (path tower cliff)))
== s.story
(define (story s) (:ending keeper (lit)) (:ending smuggler (sailed)))
";

#[test]
fn the_chain_ends_at_what_every_winning_ending_needs() {
    assert_eq!(
        why(ISLAND),
        [
            "`feed` needs `(apple)` for `(fed)`",
            "`fetch` needs `(fed)` for `(oar)`",
            "both winning endings, `keeper` and `smuggler`, need `(oar)`"
        ]
    );
    let hungry = edited(ISLAND, &[("(at ?p tower) (lens))", "(at ?p tower) (apple))")]);
    assert_eq!(
        why(&hungry).last().unwrap(),
        "the ending `keeper` needs `(lit)`, and no other win is left either"
    );
}

/// A corridor of 14 rooms, with a pit at its end and a gate after the sixth.
fn corridor(toll: &str) -> String {
    let rooms = (0..14).map(|it| format!("r{it}")).join(" ");
    let doors =
        (0..13).filter(|&it| it != 5).map(|it| format!("(door r{it} r{})", it + 1)).join(" ");
    format!(
        "
== domain.pddl
(define (domain corridor) (:requirements :adl :numeric-fluents) (:types player room)
  (:predicates (at ?p - player ?r - room) (door ?a ?b - room) (gate ?a ?b - room) (pit ?r - room) (won))
  (:functions (shoes))
  (:action go :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (door ?a ?b) (> (shoes) 0))
    :effect (and (not (at ?p ?a)) (at ?p ?b) {toll}))
  (:action lift :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (gate ?a ?b)) :effect (door ?a ?b))
  (:action win :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (door ?a ?b) (pit ?b)) :effect (won)))
== problem.pddl
(define (problem walk) (:domain corridor) (:objects nell - player {rooms} - room)
  (:init (at nell r0) {doors} (gate r5 r6) (pit r13) (= (shoes) 20)) (:goal (won)))
"
    )
}

fn told(text: &str) -> Vec<String> {
    let witness = only(text, Rule::Softlock).witness.expect("a witness");
    assert_eq!(witness.steps.len(), 14);
    witness.legs().iter().map(|leg| format!("{}. {}", leg.numbers, leg.text)).collect()
}

#[test]
fn runs_of_walking_fold_but_not_the_fatal_move() {
    assert_eq!(
        told(&corridor("")),
        ["1-5. go to r5", "6. (lift nell r5 r6)", "7-13. go to r12", "14. (go nell r12 r13)"]
    );
}

#[test]
fn steps_that_cost_something_do_not_fold_and_a_long_witness_is_abridged() {
    let legs = told(&corridor("(decrease (shoes) 1)"));
    assert_eq!(legs[..2], ["1-7. ... 7 moves", "8. (go nell r6 r7)"]);
    assert_eq!(legs.len(), 8);
}

#[test]
fn an_abridged_witness_keeps_the_steps_that_bear_on_the_cause() {
    let text = edited(
        &corridor("(decrease (shoes) 1)"),
        &[
            ("(won))\n", "(won) (crowbar))\n"),
            (
                "(gate ?a ?b)) :effect (door ?a ?b)",
                "(gate ?a ?b)) :effect (and (door ?a ?b) (crowbar))",
            ),
            (
                "(pit ?b)) :effect (won)",
                "(pit ?b) (crowbar)) :effect (won))
             (:action sell :parameters (?p - player ?a ?b - room)
               :precondition (and (at ?p ?a) (door ?a ?b) (pit ?b)) :effect (not (crowbar))",
            ),
            ("(:action go", "; aem: allow(softlock)\n(:action go"),
        ],
    );
    assert_eq!(told(&text)[..3], ["1-5. ... 5 moves", "6. (lift nell r5 r6)", "7-9. ... 3 moves"]);
}

#[test]
fn a_step_is_told_in_the_words_of_the_story_file_on_one_line() {
    let story =
        "== s.story\n(define (story s) (:narration lift \"?p heaves up   the gate\tto ?b.\"))";
    assert_eq!(told(&(corridor("") + story))[1], "6. nell heaves up the gate to r6.");
}

#[test]
fn nothing_stands_in_for_being_alive() {
    // Whoever still has the flask has not drunk it, but that is not why they are stuck.
    let text = "
== domain.pddl
(define (domain cell) (:requirements :adl) (:types player)
  (:predicates (flask) (key) (dead) (out))
  (:action drink :parameters (?p - player) :precondition (flask) :effect (and (dead) (not (key)) (not (flask))))
  (:action swallow :parameters (?p - player) :precondition (flask) :effect (not (key)))
  (:action leave :parameters (?p - player) :precondition (key) :effect (out)))
== problem.pddl
(define (problem p) (:domain cell) (:objects tam - player) (:init (flask) (key)) (:goal (out)))
== s.story
(define (story s) (:ending poisoned (dead) :reward -1))";
    let found = only(text, Rule::Softlock);
    assert_eq!(found.formula.unwrap(), "(and (not (key)) (not (dead)))");
    assert_eq!(found.notes, ["Play is stuck when `(key)` does not hold."]);
}

#[test]
fn a_hunted_witness_makes_no_detour_to_put_something_down() {
    let text = "
== domain.pddl
(define (domain porter) (:requirements :adl :numeric-fluents) (:types player room thing) (:constants vase - thing)
  (:predicates (at ?p - player ?r - room) (door ?a ?b - room) (lies ?t - thing ?r - room) (has ?t - thing) (shelf ?r - room) (won))
  (:functions (load))
  (:action go :parameters (?p - player ?a ?b - room) :precondition (and (at ?p ?a) (door ?a ?b))
    :effect (and (not (at ?p ?a)) (at ?p ?b)))
  (:action take :parameters (?p - player ?t - thing ?r - room) :precondition (and (at ?p ?r) (lies ?t ?r) (< (load) 1))
    :effect (and (not (lies ?t ?r)) (has ?t) (increase (load) 1)))
  (:action drop :parameters (?p - player ?t - thing ?r - room) :precondition (and (at ?p ?r) (has ?t))
    :effect (and (not (has ?t)) (lies ?t ?r) (decrease (load) 1)))
  (:action smash :parameters (?p - player) :precondition (has vase) :effect (and (not (has vase)) (decrease (load) 1)))
  (:action shelve :parameters (?p - player ?r - room) :precondition (and (at ?p ?r) (shelf ?r) (has vase)) :effect (won)))
== problem.pddl
(define (problem p) (:domain porter) (:objects tam - player attic barn cellar den - room boot - thing)
  (:init (at tam cellar) (has boot) (= (load) 1) (lies vase den) (shelf attic)
    (door attic barn) (door barn attic) (door barn cellar) (door cellar barn) (door cellar den) (door den cellar))
  (:goal (won)))";
    for engine in [Engine::Traps, Engine::Reduced] {
        let mut fixture = Fixture::new(text);
        fixture.workspace.overrides.engine = engine;
        let found = fixture.check().diagnostics.into_iter().find(|it| it.rule == Rule::Softlock);
        let steps = found.unwrap().witness.unwrap().steps.into_iter().map(|it| it.text);
        let steps = steps.collect_vec();
        assert_eq!(steps.len(), 4, "{steps:?}");
    }
}

#[test]
fn a_formula_names_what_was_used_up_and_not_a_coincidence() {
    let text = "
== domain.pddl
(define (domain hearth) (:requirements :typing) (:types player fuel) (:constants map - fuel)
  (:predicates (has ?f - fuel) (warm) (knows-way) (home))
  (:action burn :parameters (?p - player ?f - fuel) :precondition (has ?f) :effect (and (not (has ?f)) (warm)))
  (:action read :parameters (?p - player) :precondition (and (has map) (warm)) :effect (knows-way))
  (:action leave :parameters (?p - player) :precondition (knows-way) :effect (home)))
== problem.pddl
(define (problem p) (:domain hearth) (:objects tam - player log - fuel)
  (:init (has map) (has log)) (:goal (home)))";
    let found = Fixture::new(text).check().diagnostics.remove(0);
    assert_eq!(found.notes[0], "Play is stuck when neither `(has map)` nor `(knows-way)` holds.");
}
