use aem_repair::{Assurance, Benefit, Toll};

use crate::{FARM, Fixture, assert_has};

pub(crate) const CELLAR: &str = "
== domain.pddl
(define (domain house)
  (:requirements :typing)
  (:types player room)
  (:predicates (at ?p - player ?r - room) (door ?from ?to - room))
  (:action go
    :parameters (?p - player ?from ?to - room)
    :precondition (and (at ?p ?from) (door ?from ?to))
    :effect (and (not (at ?p ?from)) (at ?p ?to))))
== problem.pddl
(define (problem out) (:domain house)
  (:objects tam - player hall cellar attic garden - room)
  (:init (at tam hall)
         (door hall attic) (door attic hall)
         (door hall cellar) ; mind the step
         (door attic garden))
  (:goal (at tam garden)))
";

/// The guard has the key, and hands it over only while alive.
const GUARD: &str = "
== domain.pddl
(define (domain gate)
  (:requirements :typing)
  (:types player npc - character character item room)
  (:predicates (at ?c - character ?r - room) (alive ?n - npc) (holds ?n - npc ?i - item)
               (lies ?i - item ?r - room) (has ?p - player ?i - item))
  (:action ask
    :parameters (?p - player ?n - npc ?i - item)
    :precondition (and (alive ?n) (holds ?n ?i))
    :effect (and (not (holds ?n ?i)) (has ?p ?i)))
  (:action take
    :parameters (?p - player ?i - item ?r - room)
    :precondition (and (at ?p ?r) (lies ?i ?r))
    :effect (and (not (lies ?i ?r)) (has ?p ?i)))
  (:action stab
    :parameters (?p - player ?n - npc ?r - room)
    :precondition (and (at ?p ?r) (at ?n ?r) (alive ?n))
    :effect (not (alive ?n))))
== problem.pddl
(define (problem through) (:domain gate)
  (:objects tam - player guard - npc key coin - item yard - room)
  (:init (at tam yard) (at guard yard) (alive guard) (holds guard key) (lies coin yard))
  (:goal (and (has tam key) (has tam coin))))
";

const SHOP: &str = "
== domain.pddl
(define (domain shop)
  (:requirements :typing :numeric-fluents)
  (:types player item)
  (:predicates (for-sale ?i - item) (has ?p - player ?i - item))
  (:functions (coins) (price ?i - item))
  (:action buy
    :parameters (?p - player ?i - item)
    :precondition (and (for-sale ?i) (>= (coins) (price ?i)))
    :effect (and (not (for-sale ?i)) (has ?p ?i) (decrease (coins) (price ?i)))))
== problem.pddl
(define (problem climb) (:domain shop)
  (:objects tam - player rope toy - item)
  (:init (for-sale rope) (for-sale toy) (= (price rope) 3) (= (price toy) 2) (= (coins) 4))
  (:goal (has tam rope)))
";

#[test]
fn a_guard_forbids_the_fatal_move_only_while_it_is_fatal() {
    let farm = Fixture::new(FARM);
    let repair = &farm.repairs()[0];
    assert_eq!(repair.title, "Forbid `(eat ?p apple)` unless `(goat-fed)`");
    assert_eq!(repair.toll, Toll::FatalMoves(Assurance::Proved));
    assert_eq!((repair.benefit, repair.assurance), (Benefit::NoDeadEnd, Assurance::Proved));
    assert_has(
        &farm.repaired("Forbid", "domain.pddl"),
        ":precondition (and (has ?p ?f) (or (goat-fed) (not (= ?f apple))))",
    );
}

#[test]
fn a_guard_is_over_the_parameters_where_a_fact_tells_the_fatal_moves() {
    let pits = CELLAR
        .replace("(door ?from ?to - room))", "(door ?from ?to - room) (pit ?r - room))")
        .replace("hall cellar attic", "hall cellar well attic")
        .replace("(door attic garden)", "(door attic garden) (door attic well) (pit cellar) (pit well) (door well cellar) (door cellar well)");
    let titles = Fixture::new(&pits).titles();
    assert!(
        titles.contains(&"Forbid `(go ?p ?from ?to)` while `(pit ?to)`".to_owned()),
        "{titles:?}"
    );
}

#[test]
fn a_one_way_door_gets_its_way_back_beside_it() {
    let house = Fixture::new(CELLAR);
    assert_eq!(house.titles()[0], "Add the way back, `(door cellar hall)`, to `:init`");
    assert_has(
        &house.repaired("way back", "problem.pddl"),
        "(door hall cellar) ; mind the step\n         (door cellar hall)\n",
    );
}

#[test]
fn what_the_dead_held_stays_behind() {
    assert_has(
        &Fixture::new(GUARD).repaired("Have `stab` turn", "domain.pddl"),
        "(when (holds ?n key) (and (not (holds ?n key)) (lies key ?r)))",
    );
}

#[test]
fn a_purse_is_filled_by_no_more_than_it_takes_or_a_purchase_is_taken_back() {
    let shop = Fixture::new(SHOP);
    assert_eq!(shop.titles()[0], "Start `(coins)` at 5, not 4");
    assert_has(&shop.repaired("Start", "problem.pddl"), "(= (coins) 5))");
    let bigger = SHOP.replace("(has tam rope)", "(and (has tam rope) (not (has tam toy)))");
    let bigger = Fixture::new(&bigger.replace(":typing", ":typing :negative-preconditions"));
    assert_has(
        &bigger.repaired("undo-buy", "domain.pddl"),
        "(and (not (has ?p ?i)) (for-sale ?i) (increase (coins) (price ?i)))",
    );
}

#[test]
fn what_any_amount_of_walking_uses_up_is_refilled() {
    let dark = CELLAR
        .replace(":typing", ":typing :numeric-fluents")
        .replace("  (:action go", "  (:functions (oil))\n  (:action go")
        .replace("(door ?from ?to))", "(door ?from ?to) (> (oil) 0))")
        .replace("(at ?p ?to))", "(at ?p ?to) (decrease (oil) 1))")
        .replace("(door hall cellar)", "(door hall cellar) (door cellar hall) (= (oil) 5)");
    let titles = Fixture::new(&dark).titles();
    assert!(
        titles.iter().any(|it| it.starts_with("Add `refill-oil`, which puts `(oil)` back to 5")),
        "{titles:?}"
    );
    assert!(!titles.iter().any(|it| it.starts_with("Start") || it.contains("undo")), "{titles:?}");
}

#[test]
fn nothing_is_undone_that_was_never_done() {
    // An `undo-eat` would put the apple in the hand while it still hangs on the tree.
    assert!(!Fixture::new(FARM).titles().iter().any(|title| title.contains("undo")));

    // An `undo-stab` would raise one who was dead from the start.
    let undoes = |world: &str| Fixture::new(world).titles().iter().any(|it| it.contains("undo"));
    let haunted = GUARD
        .replace("guard - npc", "guard ghost - npc")
        .replace("(at guard yard)", "(at guard yard) (at ghost yard)");
    assert!(undoes(GUARD) && !undoes(&haunted));
}

#[test]
fn the_repair_that_takes_least_comes_first() {
    let spared = |title: &str| {
        let repairs = Fixture::new(title).repairs();
        repairs.iter().map(|it| !matches!(it.toll, Toll::HarmlessMoves { .. })).collect::<Vec<_>>()
    };
    for world in [FARM, CELLAR, GUARD, SHOP] {
        let spared = spared(world);
        assert!(spared[0] && spared.is_sorted_by(|earlier, later| earlier >= later));
    }
}

#[test]
fn a_repair_that_leaves_an_action_nothing_to_do_is_the_last_resort_and_says_so() {
    let only_apples = FARM
        .replace(" (grows pie)", "")
        .replace("(past-goat tam)", "(and (past-goat tam) (has tam apple))");
    let repairs = Fixture::new(&only_apples).repairs();
    assert_eq!(repairs.len(), 1);
    assert_has(&repairs[0].describe_toll(), "With it, `eat` can never run.");
}
