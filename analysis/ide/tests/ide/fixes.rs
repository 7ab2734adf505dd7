use crate::fixture::{Fixture, verdicts};

fn fixed(text: &str) -> Fixture {
    let mut fixture = Fixture::new(text);
    let before = verdicts(&fixture.check());
    let layout = fixture.workspace.layout().clone();
    fixture.workspace.apply_safe_fixes(&layout);
    assert_eq!(verdicts(&fixture.check()), before);
    fixture
}

#[test]
fn safe_fixes_make_a_loose_world_strict_and_keep_its_comments() {
    let fixture = fixed(
        "
== domain.pddl
(define (domain loose) ; the title
  ; what holds
  (:predicates
    (at ?p -person ?r - room) ; who is where
    (at ?p - person ?r - room)
    (near ?a - room, ?b - room)) ; the map
  ; the kinds
  (:types hero - person room - room)
  (:action go
    :parameters (?p - hero ?a ?b - room)
    :precondition (and (at ?p ?a) (near ?a ?b) (not (shut ?b)))
    :effect (and (not (at ?p ?a)) (at ?p ?b) (shut ?a)))
  (:action wait
    :effect (and)))
== problem.pddl
(define (problem p)
  (:domain lose)
  (:objects tam tam - hero hall - room spare)
  (:init
    (and (at tam hall) (near hall cellar))
    (not (shut hall)) ; open
    (at tam hall))
  (:goal (at tam cellar)))",
    );
    insta::assert_snapshot!(format!(
        "{}{}",
        fixture.text("domain.pddl"),
        fixture.text("problem.pddl")
    ));
    let left = fixture.check().diagnostics.into_iter().map(|it| it.rule.code());
    assert_eq!(left.collect::<Vec<_>>(), ["unused-object"]);
}

#[test]
fn a_guess_is_never_applied() {
    let text = crate::fixture::kitchen(&[
        (":precondition (fire)", ":precondition (frie)"),
        (":effect (out ?p)", ":effect (out tam)"),
    ]);
    assert_eq!(fixed(&text).text("domain.pddl"), Fixture::new(&text).text("domain.pddl"));
}

#[test]
fn a_fix_that_would_harm_another_world_is_left_and_the_rest_are_applied() {
    let text = crate::fixture::kitchen(&[("(:init", "(:init (soot) (lying)")])
        + "== second.pddl\n(define (problem b) (:domain kitchen) (:objects tam - player) (:init (lying) (soot tam)) (:goal (out tam)))";
    let fixture = fixed(&text);
    assert!(!fixture.text("domain.pddl").contains("soot"));
    assert_eq!(fixture.text("problem.pddl").matches("(lying)").count(), 1);
}

#[test]
fn two_problems_that_need_one_declaration_get_one() {
    let text = crate::fixture::kitchen(&[("(:init", "(:init (soot)")])
        + "== second.pddl\n(define (problem b) (:domain kitchen) (:objects tam - player) (:init (lying) (soot)) (:goal (out tam)))";
    assert_eq!(fixed(&text).text("domain.pddl").matches("(soot)").count(), 1);
}
