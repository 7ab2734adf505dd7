//! What findings say of why a story breaks, and accepting one mistake.

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_syntax::TextRange;
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, at_cursor, edited, kitchen, only, outcome};

/// The goat needs the apple, and the cat the herring.
const PICNIC: &str = "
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

fn findings(text: &str, rule: Rule) -> Vec<Diagnostic> {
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
    assert_eq!(alone.message, "`burn` can lead `escape` into a dead-end in 2 moves");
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
