//! What a baseline accepts.

use std::path::Path;

use aem_diagnostics::{Level, Rule};
use aem_ide::Checked;
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, kitchen};

/// Checks `later` against the baseline of `earlier`.
fn against(earlier: &str, later: &str) -> Checked {
    let fixture = Fixture::new(earlier);
    let workspace = &fixture.workspace;
    let texts =
        workspace.updated_baselines(&fixture.check(), workspace.layout(), Path::new("/"), |_| true);
    let text = texts.into_values().exactly_one().expect("one baseline");
    Fixture::new(&format!("{later}\n== aem-baseline.json\n{text}")).check()
}

fn new_rules(checked: &Checked) -> Vec<Rule> {
    checked.diagnostics.iter().filter(|it| it.level > Level::Note).map(|it| it.rule).collect()
}

#[test]
fn a_finding_stays_known_when_its_line_its_witness_and_its_action_change() {
    let later = kitchen(&[
        (
            "(:action burn :parameters (?p - player) :precondition (and",
            "\n(:action char :parameters (?p - player) :precondition (and (near)",
        ),
        (
            "(:action leave",
            "(:action approach :parameters (?p - player) :precondition (holds ?p) :effect (near))\n(:action leave",
        ),
        ("(:predicates", "(:predicates (near)"),
    ]);
    let checked = against(KITCHEN, &later);
    assert_eq!((new_rules(&checked), checked.baseline.unwrap().known.len()), (vec![], 1));
}

#[test]
fn a_dead_end_that_becomes_a_softlock_is_new() {
    let checked = against(KITCHEN, &kitchen(&[("(:init (lying)", "(:init (holds tam)")]));
    assert!(new_rules(&checked).contains(&Rule::Softlock));
}

#[test]
fn a_finding_that_is_gone_is_said_to_be_mended() {
    let checked =
        against(KITCHEN, &kitchen(&[(":effect (not (holds ?p))", ":effect (not (fire))")]));
    let mended = checked.baseline.unwrap().mended;
    assert_eq!(
        mended.iter().map(|it| (&*it.file, &*it.cause)).collect_vec(),
        [("problem.pddl", "loses (holds tam)")]
    );
}

#[test]
fn a_world_that_cannot_be_analysed_has_mended_nothing() {
    let checked = against(KITCHEN, &kitchen(&[("(:init (lying)", "(:init (lying ?x)")]));
    let baseline = checked.baseline.unwrap();
    assert!(baseline.mended.is_empty() && baseline.not_found.is_empty());
}

#[test]
fn the_same_slip_in_another_action_is_new() {
    let idle = |action: &'static str| (action, action.replace("(?p - player)", "(?p - player ?x)"));
    let [take, leave] =
        ["take :parameters (?p - player)", "leave :parameters (?p - player)"].map(idle);
    let checked = against(&kitchen(&[(leave.0, &leave.1)]), &kitchen(&[(take.0, &take.1)]));
    assert_eq!(new_rules(&checked), [Rule::UnusedParameter]);
}

#[test]
fn a_baseline_that_cannot_be_read_is_an_error_and_accepts_nothing() {
    for text in ["<<<<<<< HEAD", r#"{"version": 2, "findings": []}"#] {
        let checked = Fixture::new(&format!("{KITCHEN}\n== aem-baseline.json\n{text}")).check();
        assert_eq!(new_rules(&checked), [Rule::InvalidConfig, Rule::DeadEnd]);
    }
}
