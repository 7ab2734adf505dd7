use aem_diagnostics::Category;

use crate::dead_ends::CELLAR;
use crate::{FARM, Fixture, assert_has};

/// In capitals, with a line for each part, and tabs.
const SHOUTED: &str = "
== domain.pddl
(define (domain Well)
\t(:requirements :strips)
\t(:predicates (isDry ?W) (hasWater) (isPoisoned ?W) (isWell ?W))

\t(:action poison_Well
\t\t:parameters (?W)
\t\t:precondition
\t\t\t(AND
\t\t\t\t(isWell ?W)
\t\t\t\t(isDry ?W) ; or it washes out
\t\t\t)
\t\t:effect
\t\t\t(AND
\t\t\t\t(NOT (isDry ?W))
\t\t\t\t(isPoisoned ?W)
\t\t\t)
\t)

\t(:action dig_Well
\t\t:parameters (?W)
\t\t:precondition (AND (isWell ?W) (isDry ?W))
\t\t:effect (hasWater)
\t)
)
== problem.pddl
(define (problem p) (:domain Well)
\t(:objects North)
\t(:init (isWell North) (isDry North))
\t(:goal (hasWater)))
";

#[test]
fn a_new_action_is_spelt_and_laid_out_like_the_one_that_it_undoes() {
    assert_has(
        &Fixture::new(SHOUTED).repaired("undo", "domain.pddl"),
        "\t)

\t(:action undo_poison_Well
\t\t:parameters (?W)
\t\t:precondition
\t\t\t(AND
\t\t\t\t(isWell ?W)
\t\t\t\t(isPoisoned ?W)
\t\t\t)
\t\t:effect
\t\t\t(AND
\t\t\t\t(NOT (isPoisoned ?W))
\t\t\t\t(isDry ?W)
\t\t\t)
\t)

\t(:action dig_Well",
    );
}

#[test]
fn a_guard_gets_a_line_of_its_own_after_the_comment_and_the_files_line_ending() {
    let two_wells = SHOUTED
        .replace("North)\n", "North South)\n")
        .replace("(isDry North)", "(isDry North) (isWell South) (isDry South)")
        .replace(
            ":precondition (AND (isWell ?W) (isDry ?W))",
            ":precondition (AND (isDry ?W) (isDeep ?W))",
        )
        .replace("(hasWater) (isP", "(hasWater) (isDeep ?W) (isP")
        .replace("(:init", "(:init (isDeep North)");
    let windows =
        two_wells.replace('\n', "\r\n").replace("\r\n== ", "\n== ").replace(".pddl\r", ".pddl");
    let domain = Fixture::new(&windows).repaired("Forbid", "domain.pddl");
    assert_has(&domain, "; or it washes out\r\n\t\t\t\t(NOT (isDeep ?W))\r\n\t\t\t)");
    assert_eq!(domain.matches('\n').count(), domain.matches("\r\n").count());
}

#[test]
fn what_a_guard_uses_is_declared() {
    let domain = Fixture::new(FARM).repaired("Forbid", "domain.pddl");
    assert_has(&domain, "(:requirements :typing :disjunctive-preconditions :equality)");
}

#[test]
fn an_object_that_a_guard_names_becomes_a_constant_in_every_problem() {
    // The first name of a group is the hard one to take out.
    let first = CELLAR
        .replace("hall cellar attic", "cellar hall attic")
        .replace("(door attic garden)", "(door attic garden) (door hall garden)");
    let twin =
        first.split("== problem.pddl").nth(1).unwrap().replace("problem out", "problem twin");
    let house = Fixture::new(&format!("{first}\n== twin.pddl{twin}"));
    assert_has(&house.repaired("Forbid", "domain.pddl"), "(:constants cellar - room)");
    for problem in ["problem.pddl", "twin.pddl"] {
        assert_has(
            &house.repaired("Forbid", problem),
            "(:objects tam - player hall attic garden - room)",
        );
    }
}

#[test]
fn no_repair_leaves_a_slip() {
    for world in [FARM, CELLAR, SHOUTED] {
        let fixture = Fixture::new(world);
        for repair in fixture.repairs() {
            let mut excerpt = fixture.excerpt();
            excerpt.amend(&repair.amendments).unwrap();
            let found = excerpt.workspace.check(&excerpt.layout, &Default::default()).diagnostics;
            assert!(found.iter().all(|it| it.rule.category() == Category::Play), "{found:?}");
        }
    }
}

#[test]
fn an_action_with_no_precondition_gets_one() {
    let rash = FARM
        .replace("    :precondition (has ?p ?f)\n", "")
        .replace("(not (has ?p ?f)))", "(and (not (grows ?f)) (not (has ?p ?f))))");
    assert_has(
        &Fixture::new(&rash).repaired("Forbid", "domain.pddl"),
        "food)\n    :precondition (or (not (= ?f apple)) (goat-fed))\n    :effect",
    );
}

#[test]
fn a_file_in_capitals_stays_so() {
    let capitals = FARM.to_uppercase().replace("DOMAIN.PDDL", "domain.pddl");
    let farm = Fixture::new(&capitals.replace("PROBLEM.PDDL", "problem.pddl"));
    let domain = farm.repaired("Forbid", "domain.pddl");
    assert_has(&domain, ":EQUALITY");
    assert_eq!(domain, domain.to_uppercase());
}

#[test]
fn a_line_of_facts_is_neither_split_nor_joined() {
    let moved = CELLAR.replace("(door hall cellar)", "\n    (door hall cellar) (at tam hall)");
    assert_has(
        &Fixture::new(&moved).repaired("way back", "problem.pddl"),
        "\n    (door hall cellar) (door cellar hall) (at tam hall)",
    );
}
