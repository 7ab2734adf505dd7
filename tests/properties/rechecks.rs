//! Old plans and witnesses, rechecked in a world that has changed.

use std::sync::Arc;

use aem_engine::{Budget, Cancel, Evidence, Report, Settings, Task};
use aem_semantics::World;

use crate::case::{self, Case};

fn evidence_of(task: &Task) -> Option<Evidence> {
    Evidence::of(&aem_engine::analyse(task, Settings::default(), Cancel::default())?)
}

/// Checks that all that is announced is sound, and gives the number of ways in at the end.
fn recheck(case: &Case, evidence: &Evidence) -> usize {
    let mut count = 0;
    evidence.recheck(
        &case.task,
        &[],
        &mut Budget::new(1.0, Cancel::default()),
        &mut |report: &Report| {
            case.assert_sound(report);
            count = report.ways_in.len();
        },
    );
    count
}

fn all_cases() -> impl Iterator<Item = &'static Case> {
    crate::CASES.iter().chain(crate::games::CASES.iter())
}

#[test]
fn nearly_all_findings_come_back_in_a_world_that_has_not_changed() {
    let mut witnesses = 0;
    let mut back = 0;
    case::for_each(all_cases(), |case| {
        if let Some(evidence) = evidence_of(&case.task) {
            witnesses += evidence.witness_count();
            back += recheck(case, &evidence);
        }
    });
    assert!(witnesses > 100 && 10 * back >= 9 * witnesses, "{back} of {witnesses}");
}

#[test]
fn nothing_false_comes_back_from_a_world_that_lacked_a_fact_or_an_action() {
    let mut witnesses = 0;
    let mut back = 0;
    case::for_each(all_cases(), |case| {
        let mut old = World::clone(&case.task.source);
        if case.seed % 2 == 0 {
            old.init.pop();
        } else {
            old.actions = old.actions.iter().skip(1).cloned().collect();
        }
        let old = aem_engine::ground(&Arc::new(old), 1.0, &|| {}).expect("it is small");
        if let Some(evidence) = evidence_of(&old) {
            witnesses += evidence.witness_count();
            back += recheck(case, &evidence);
        }
    });
    assert!(0 < back && back < witnesses, "{back} of {witnesses}");
}
