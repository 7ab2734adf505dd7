//! What full-size games need: walkthroughs, several mistakes of one action, and numbers.

use std::cell::RefCell;
use std::path::Path;

use aem_diagnostics::Rule;
use aem_engine::{Cancel, Engine};
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, edited, only, outcome, verdicts};

/// Both foods are needed, and either can be eaten in either room.
const PICNIC: &str = "
== domain.pddl
(define (domain picnic) (:requirements :adl :numeric-fluents) (:types player food room)
  (:constants apple herring - food shed lawn - room)
  (:predicates (at ?r - room) (has ?f - food) (served))
  (:functions (coins))
  (:action walk :parameters (?p - player ?a ?b - room) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
  (:action eat :parameters (?p - player ?f - food ?r - room) :precondition (and (at ?r) (has ?f)) :effect (not (has ?f)))
  (:action serve :parameters (?p - player) :precondition (and (at lawn) (has apple) (has herring)) :effect (served)))
== problem.pddl
(define (problem p) (:domain picnic) (:objects tam - player)
  (:init (at shed) (has apple) (has herring) (= (coins) 0))
  (:goal (served)))
";

const WALKTHROUGH: &str = "(walk tam shed lawn)\n(serve tam)\n";

fn messages(fixture: &Fixture, rule: Rule) -> Vec<String> {
    let diagnostics = fixture.check().diagnostics.into_iter();
    diagnostics
        .filter(|it| it.rule == rule)
        .map(|it| [vec![it.message], it.notes].concat().join("\n"))
        .collect()
}

fn hunting(text: &str) -> Fixture {
    let mut fixture = Fixture::new(text);
    fixture.workspace.overrides.engine = Engine::Traps;
    fixture
}

fn with_action(action: &str) -> String {
    edited(PICNIC, &[("(:action serve", &format!("(:action {action}) (:action serve"))])
}

#[test]
fn a_walkthrough_proves_the_goal_and_is_asked_for_where_there_is_none() {
    let mut fixture = Fixture::new(PICNIC);
    fixture.workspace.overrides.effort = Some(1e-9);
    assert_eq!(verdicts(&fixture.check()), "unknown unknown");
    assert!(messages(&fixture, Rule::Incomplete)[0].contains("A walkthrough would help most"));

    for (steps, expected) in [
        ("(walk tam shed lawn)", "unknown"),
        (WALKTHROUGH, "reachable"),
        ("(serve tam)", "unknown"),
    ] {
        fixture.workspace.set_file(Path::new("/try.plan"), Ok(steps.to_owned()));
        assert_eq!(fixture.check().worlds[0].goal.name(), expected, "{steps}");
    }
}

#[test]
fn typing_in_a_plan_starts_a_search_only_when_the_plans_that_win_change() {
    let mut fixture = Fixture::new(PICNIC);
    fixture.check();
    let commented = format!("; the short way\n{WALKTHROUGH}");
    for (steps, is_news) in
        [("(walk tam shed lawn)", false), (WALKTHROUGH, true), (&commented, false)]
    {
        fixture.workspace.set_file(Path::new("/try.plan"), Ok(steps.to_owned()));
        let (workspace, layout) = (&fixture.workspace, fixture.workspace.layout());
        let job =
            workspace.prepare(layout.worlds[0], &workspace.plan_files(layout), &fixture.analyses);
        assert_eq!(job.is_some(), is_news, "{steps}");
        assert_eq!(messages(&fixture, Rule::Softlock).len(), 2);
    }
}

#[test]
fn two_things_lost_by_one_action_are_two_findings_and_two_rooms_make_no_more() {
    for fixture in [Fixture::new(PICNIC), hunting(PICNIC)] {
        let found = messages(&fixture, Rule::Softlock);
        let moves = found.iter().map(|it| it.split('`').nth(1).unwrap()).sorted().collect_vec();
        assert_eq!(moves, ["(eat tam apple shed)", "(eat tam herring shed)"]);
    }
}

#[test]
fn each_finding_is_announced_as_it_is_made() {
    let (fixture, counts) = (hunting(PICNIC), RefCell::new(Vec::new()));
    let (workspace, layout) = (&fixture.workspace, fixture.workspace.layout());
    let job = workspace.prepare(layout.worlds[0], &Default::default(), &fixture.analyses).unwrap();
    job.run(&fixture.analyses, Cancel::default(), &|| {
        let diagnostics = workspace.check(layout, &fixture.analyses).diagnostics;
        counts.borrow_mut().push(diagnostics.iter().filter(|it| it.rule == Rule::Softlock).count());
    });
    assert_eq!(counts.take().into_iter().dedup().collect_vec(), [0, 1, 2]);
}

#[test]
fn a_way_in_is_an_error_until_the_manager_is_proved_able_to_prevent_it() {
    let fixture = hunting(KITCHEN);
    assert!(
        messages(&fixture, Rule::Softlock)[0]
            .contains("No way for the manager to prevent it is known")
    );
    let incomplete = &messages(&fixture, Rule::Incomplete)[0];
    assert!(incomplete.contains("whether the manager can prevent them is not settled"));
    assert!(incomplete.contains("moves that cannot be undone, from "), "{incomplete}");
}

#[test]
fn a_purse_that_can_always_be_filled_hides_nothing() {
    let text = edited(
        &with_action(
            "beg :parameters (?p - player) :precondition (at shed) :effect (increase (coins) 3)",
        ),
        &[(
            "(has herring)) :effect (served)",
            "(has herring) (>= (coins) 7)) :effect (and (served) (decrease (coins) 7))",
        )],
    );
    assert_eq!(outcome(&text), "softlock softlock => reachable forced");
}

#[test]
fn a_clock_of_thousands_is_exact() {
    let text = edited(
        &with_action(
            "doze :parameters (?p - player) :precondition (and) :effect (increase (coins) 1)",
        ),
        &[("(and (at lawn)", "(and (at lawn) (< (coins) 3000)")],
    );
    let dozing = messages(&Fixture::new(&text), Rule::Softlock);
    assert!(
        dozing
            .iter()
            .any(|it| it.contains("it takes `(coins)` from 2999 to 3000, which is too much")
                && it.contains("(>= (coins) 3000)")),
        "{dozing:?}"
    );
    assert_eq!(outcome(&text), "softlock softlock softlock => reachable forced");
}

#[test]
fn only_a_fluent_that_does_grow_is_said_to() {
    let text = edited(
        &with_action(
            "bet :parameters (?p - player) :precondition (at shed) :effect (increase (coins) 2)) (:action tip :parameters (?p - player) :precondition (at shed) :effect (decrease (coins) 2)",
        ),
        &[("(and (at lawn)", "(and (at lawn) (= (coins) 4)")],
    );
    assert!(only(&text, Rule::Incomplete).message.starts_with("`(coins)` grows past"));
    assert_eq!(outcome(&text), "softlock softlock incomplete => reachable forced");

    let guarded = edited(
        &text,
        &[
            ("(at shed) :effect (increase", "(< (coins) 9) :effect (increase"),
            ("(at shed) :effect (decrease", "(> (coins) 0) :effect (decrease"),
        ],
    );
    assert_eq!(outcome(&guarded), "softlock softlock => reachable forced");
}
