use aem_repair::{Assurance, Benefit};

use crate::dead_ends::CELLAR;
use crate::{FARM, Fixture, assert_has};

/// Below the cellar is a well, where the player drowns.
fn with_a_well(more_doors: &str) -> String {
    let house = CELLAR.replace("hall cellar attic", "hall cellar well attic").replace(
        "(door attic garden)",
        &format!("(door attic garden) (door cellar well) {more_doors}"),
    );
    format!(
        "{house}\n== problem.story\n(define (story s) (:problem out) (:ending drowned (at tam well) :reward -1))"
    )
}

fn offers_a_guard(world: &str) -> bool {
    let titles = Fixture::new(world).titles();
    assert!(!titles.is_empty());
    titles.iter().any(|title| title.starts_with("Forbid"))
}

#[test]
fn a_walkthrough_must_work_as_it_is_written() {
    let house = with_a_well("(door attic well)");
    let walked = format!("{house}\n== drowning.plan\n(go tam hall cellar)\n(go tam cellar well)\n");
    assert!(offers_a_guard(&house) && !offers_a_guard(&walked));
    assert_eq!(
        Fixture::new(&walked).mend().still_working,
        ["the goal", "1 ending", "1 walkthrough"]
    );
}

#[test]
fn a_plan_that_only_shows_the_bug_is_no_walkthrough() {
    let world = format!("{FARM}\n== problem-softlock.plan\n(pick tam apple)\n(eat tam apple)\n");
    assert_eq!(Fixture::new(&world).mend().repairs.len(), 1);
}

#[test]
fn an_ending_that_lies_beyond_the_dead_end_is_not_closed_off() {
    assert!(!offers_a_guard(&with_a_well("")));
}

#[test]
fn what_the_author_has_allowed_is_left_alone() {
    let allowed =
        FARM.replace("  (:action eat", "  ; aem: allow(softlock (eat ?p apple))\n  (:action eat");
    assert!(Fixture::new(&allowed).repairer().faults().is_empty());
}

#[test]
fn one_of_two_findings_is_mended_with_a_proof_and_then_both_together() {
    let two = CELLAR
        .replace("hall cellar attic", "hall cellar roof attic")
        .replace("(door attic garden)", "(door attic garden) (door attic roof)");
    let house = Fixture::new(&two);
    let repair = &house.repairs()[0];
    assert_eq!((repair.benefit, repair.assurance), (Benefit::FindingGone, Assurance::Proved));
    let mended = house.mend();
    assert_eq!(mended.repairs.len(), 2);
    assert_eq!(mended.repairs[1].1.benefit, Benefit::NoDeadEnd);
}

#[test]
fn a_repair_that_breaks_another_problem_of_the_domain_is_refused() {
    let hungry = "== supper.pddl
(define (problem supper) (:domain farm) (:requirements :negative-preconditions)
  (:objects tam - player)
  (:init (has tam apple))
  (:goal (and (not (has tam apple)) (not (goat-fed)))))";
    assert!(Fixture::new(&format!("{FARM}\n{hungry}")).repairs().is_empty());

    let twin =
        FARM.split("== problem.pddl").nth(1).unwrap().replace("problem barn", "problem stable");
    let repairs =
        Fixture::new(&format!("{FARM}\n== stable.pddl{}", twin.replace("(grows pie)", "")))
            .repairs();
    assert_has(
        &repairs[0].describe_assurance(),
        "It changes 1 other world of the domain, where it adds no",
    );
}
