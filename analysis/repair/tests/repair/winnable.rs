use aem_repair::Benefit;

use crate::{Fixture, assert_has};

/// It can be won. Each test breaks it.
const VAULT: &str = "
== domain.pddl
(define (domain vault)
  (:requirements :typing :negative-preconditions :numeric-fluents)
  (:types player room key)
  (:predicates (at ?p - player ?r - room) (door ?from ?to - room) (locked ?r - room)
               (lies ?k - key ?r - room) (has ?p - player ?k - key))
  (:functions (oil))
  (:action go
    :parameters (?p - player ?from ?to - room)
    :precondition (and (at ?p ?from) (door ?from ?to) (not (locked ?to)) (> (oil) 0))
    :effect (and (not (at ?p ?from)) (at ?p ?to) (decrease (oil) 1)))
  (:action take
    :parameters (?p - player ?k - key ?r - room)
    :precondition (and (at ?p ?r) (lies ?k ?r))
    :effect (and (not (lies ?k ?r)) (has ?p ?k)))
  (:action unlock
    :parameters (?p - player ?k - key ?from ?to - room)
    :precondition (and (at ?p ?from) (door ?from ?to) (has ?p ?k) (locked ?to))
    :effect (and (not (has ?p ?k)) (not (locked ?to)))))
== problem.pddl
(define (problem heist) (:domain vault)
  (:objects tam - player hall shed vault - room brass - key)
  (:init (at tam hall) (locked vault) (lies brass shed) (= (oil) 9)
         (door hall shed) (door shed hall) (door hall vault) (door vault hall))
  (:goal (at tam vault)))
";

fn best(edits: &[(&str, &str)]) -> String {
    let mut text = VAULT.to_owned();
    for (old, new) in edits {
        assert_has(&text, old);
        text = text.replace(old, new);
    }
    let repairs = Fixture::new(&text).repairs();
    assert!(repairs.iter().all(|it| it.benefit != Benefit::FindingGone));
    repairs.into_iter().next().expect("there is a repair").title
}

#[test]
fn a_door_that_was_written_one_way_gets_the_other() {
    assert_eq!(best(&[(" (door shed hall)", "")]), "Add `(door shed hall)` to `:init`");
    assert_eq!(best(&[(" (door hall vault)", "")]), "Add `(door hall vault)` to `:init`");
}

#[test]
fn a_forgotten_effect_is_added_to_the_action_that_was_meant_to_have_it() {
    let title = best(&[("(not (has ?p ?k)) (not (locked ?to))", "(not (has ?p ?k))")]);
    assert_eq!(title, "Give `unlock` the effect `(not (locked ?to))`");
}

#[test]
fn a_number_moves_as_little_as_it_must() {
    assert_eq!(best(&[("(= (oil) 9)", "(= (oil) 1)")]), "Start `(oil)` at 3, not 1");
    assert_eq!(best(&[(" (= (oil) 9)", "")]), "Start `(oil)` at 3");
}

#[test]
fn a_key_behind_its_own_lock_is_moved_and_not_copied() {
    let title = best(&[("(lies brass shed)", "(lies brass vault)")]);
    assert!(
        title.starts_with("Start with `(") && title.ends_with("not `(lies brass vault)`"),
        "{title}"
    );
}

#[test]
fn a_key_that_is_nowhere_is_put_where_most_of_the_story_is_left() {
    assert_eq!(best(&[(" (lies brass shed)", "")]), "Add `(lies brass shed)` to `:init`");
}

#[test]
fn two_slips_take_two_changes() {
    let title = best(&[(" (door hall vault)", ""), ("(= (oil) 9)", "(= (oil) 0)")]);
    assert_has(&title, "`(door hall vault)`");
    assert_has(&title, "`(oil)` at 3, not 0");
    assert_eq!(title.matches(", and ").count(), 1, "{title}");
}

#[test]
fn a_fact_that_makes_a_constraint_bar_the_way_is_taken_out() {
    let title = best(&[
        (":typing", ":typing :adl :constraints"),
        ("(locked ?r - room)", "(locked ?r - room) (cursed ?r - room)"),
        ("(locked vault)", "(locked vault) (cursed shed)"),
        (
            "(:goal (at tam vault))",
            "(:goal (at tam vault)) (:constraints (forall (?r - room) (always (imply (cursed ?r) (not (at tam ?r))))))",
        ),
    ]);
    assert_eq!(title, "Take `(cursed shed)` out of `:init`");
}

#[test]
fn an_action_that_only_takes_away_gets_what_it_was_to_give() {
    assert_eq!(
        best(&[("(not (lies ?k ?r)) (has ?p ?k)", "(not (lies ?k ?r))")]),
        "Give `take` the effect `(has ?p ?k)`"
    );
    assert_eq!(best(&[(" (at ?p ?to)", "")]), "Give `go` the effect `(at ?p ?to)`");
}

#[test]
fn a_player_who_is_nowhere_gets_a_place() {
    assert_eq!(best(&[("(at tam hall) ", "")]), "Add `(at tam hall)` to `:init`");
}

#[test]
fn the_repair_that_mends_the_walkthrough_comes_first() {
    let plan = "\n== problem.plan\n(go tam hall shed)\n(take tam brass shed)\n(go tam shed hall)\n\
                (unlock tam brass hall vault)\n(go tam hall vault)\n";
    let nowhere = VAULT.replace("(lies brass shed) ", "");
    let mended = Fixture::new(&(nowhere + plan)).mend();
    assert_eq!(mended.repairs[0].1.title, "Add `(lies brass shed)` to `:init`");
    assert_eq!(mended.still_working, ["the goal", "1 walkthrough"]);
}
