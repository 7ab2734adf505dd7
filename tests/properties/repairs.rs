//! All that a repair claims as proved, against the naive interpreter's view of the edited files.

use std::collections::{BTreeMap, BTreeSet};

use aem_diagnostics::FileId;
use aem_engine::report::WayIn;
use aem_engine::{Cancel, Settings};
use aem_ide::Excerpt;
use aem_repair::{Assurance, Benefit, Fault, MAX_ALTERNATIVES, Repair, Repairer, Toll};
use aem_semantics::amend::Amendment;
use itertools::Itertools;
use rayon::prelude::*;

use crate::case::{self, Case};
use crate::naive::Solved;
use crate::{CASES, games, workspace};

/// It settles any of these worlds, and soon gives up on a proposal that makes one endless.
const EFFORT: f64 = 0.05;

/// Some of each kind of world, of those that have something to mend.
fn cases() -> Vec<&'static Case> {
    let faulty = |all: &'static [Case], share: usize| {
        let faulty = all.iter().filter(|it| !it.truth.is_endless && it.truth.dead_ends() != "none");
        faulty.step_by(share)
    };
    faulty(&CASES, 3).chain(faulty(&games::CASES, 2)).collect()
}

fn excerpt(case: &Case) -> Excerpt {
    let mut workspace = workspace(case.files.clone());
    workspace.overrides.effort = Some(EFFORT);
    workspace.excerpt(workspace.layout().worlds[0], workspace.layout())
}

fn solve(texts: &BTreeMap<FileId, String>, max_states: usize) -> Option<Solved> {
    let files = texts.values().map(|text| ("", text.clone())).collect_vec();
    Solved::new(&files, max_states)
}

/// The goal and the endings that play can come to, by position.
fn ends(world: &Solved) -> BTreeSet<usize> {
    world.states.iter().flat_map(|state| world.world.ends_at(state)).collect()
}

/// The pairs of states that the same steps lead to in both worlds.
fn pairs(before: &Solved, after: &Solved) -> BTreeSet<(usize, usize)> {
    let mut pairs = BTreeSet::new();
    let mut open = vec![(0, 0)];
    while let Some((old, new)) = open.pop() {
        if pairs.insert((old, new)) {
            for edge in &before.edges[old] {
                let same = after.edges[new].iter().filter(|it| it.step == edge.step);
                open.extend(same.map(|it| (edge.to, it.to)));
            }
        }
    }
    pairs
}

fn assert_only_other_findings_are_left(case: &Case, fault: &Fault, after: &Solved) {
    let report = case.analyse(Settings::default());
    let steps = fault.finding.witness.iter().flat_map(|it| &it.steps).map(|it| it.text.clone());
    let steps = steps.collect_vec();
    let is_shown = |it: &&WayIn| it.witness.iter().map(ToString::to_string).eq(steps.clone());
    let cause = report.causes().into_iter().find(|it| it.ways_in.iter().any(is_shown));
    let cause = cause.expect("it is a finding of the world").ways_in;

    let mut undescribed: BTreeSet<_> = after.falls().map(|(_, it)| (&it.step, it.to)).collect();
    for way_in in &report.ways_in {
        let holds = after.judge(&way_in.formula);
        let name = way_in.fatal().name.as_str();
        let fits =
            |step: &str, to: usize| holds[to] && step[1..].split([' ', ')']).next() == Some(name);
        if cause.contains(&way_in) {
            assert!(!after.falls().any(|(_, it)| fits(&it.step, it.to)), "the cause remains");
        }
        undescribed.retain(|(step, to)| !fits(step, *to));
    }
    assert!(undescribed.is_empty(), "new ways in: {undescribed:?}");
}

/// For a repair that leaves the start and the old moves' effects as they are.
fn assert_takes_what_it_says(before: &Solved, repair: &Repair, after: &Solved) {
    for (old, new) in pairs(before, after).into_iter().filter(|(old, _)| !before.is_dead[*old]) {
        assert!(!after.is_dead[new], "a live state became a dead-end");
        let is_gone = |step: &String| after.edges[new].iter().all(|it| it.step != *step);
        let mut forbidden = before.edges[old].iter().filter(|it| is_gone(&it.step));
        match repair.toll {
            Toll::Nothing => assert_eq!(forbidden.count(), 0),
            Toll::FatalMoves(Assurance::Proved) => {
                assert!(forbidden.all(|it| before.is_dead[it.to]))
            }
            _ => {}
        }
    }
}

fn assert_claims_hold(case: &Case, fault: &Fault, repair: &Repair, after: &Solved) {
    assert!(after.all().any(|state| after.is_win(state)));
    if repair.unchecked_ends.is_empty() {
        assert!(ends(after).is_superset(&ends(&case.truth)), "an ending is lost");
    }
    if repair.assurance != Assurance::Proved {
        return;
    }
    match repair.benefit {
        Benefit::Winnable => assert!(!after.is_win(0)),
        Benefit::NoDeadEnd => assert_eq!(after.dead_ends(), "none"),
        Benefit::FindingGone => assert_only_other_findings_are_left(case, fault, after),
    }
    let only_adds_or_guards =
        |it: &Amendment| matches!(it, Amendment::Guard(..) | Amendment::Action(..));
    if repair.amendments.iter().all(only_adds_or_guards) {
        assert_takes_what_it_says(&case.truth, repair, after);
    }
}

#[test]
fn each_repair_does_what_it_is_said_to_be_proved_to() {
    let claims = |case: &Case| {
        let mut claims = Vec::new();
        case::for_each([case], |case| {
            let mut repairer = Repairer::new(excerpt(case), None, Cancel::default()).unwrap();
            for fault in repairer.faults() {
                for repair in repairer.alternatives(&fault, MAX_ALTERNATIVES) {
                    let mut edited = excerpt(case);
                    edited.amend(&repair.amendments).expect("it was written before");
                    let Some(after) = solve(&edited.texts(), 5_000) else {
                        claims.push(None);
                        continue;
                    };
                    assert_claims_hold(case, &fault, &repair, &after);
                    if repair.assurance == Assurance::Proved {
                        claims.push(Some(repair.benefit));
                    }
                }
            }
        });
        claims
    };
    let claims: Vec<_> = cases().into_par_iter().flat_map(claims).collect();
    let count = |claim| claims.iter().filter(|&&it| it == claim).count();
    for benefit in [Benefit::Winnable, Benefit::NoDeadEnd, Benefit::FindingGone] {
        assert!(count(Some(benefit)) >= 20, "{benefit:?}");
    }
    assert!(10 * count(None) <= claims.len(), "too many edited worlds could not be listed");
}

#[test]
fn a_set_of_repairs_frees_most_worlds_and_says_so_only_then() {
    let is_freed = |case: &Case| {
        let mut is_freed = false;
        case::for_each([case], |case| {
            let repairer = Repairer::new(excerpt(case), None, Cancel::default());
            let mended = repairer.unwrap().mend(&|_| {});
            let after = solve(&mended.texts, 40_000)
                .expect("mending a dead-end leaves a small world small");
            is_freed = after.dead_ends() == "none";
            assert!(ends(&after).is_superset(&ends(&case.truth)), "an ending is lost");
            assert_eq!(mended.unmended.is_empty(), is_freed);
        });
        is_freed
    };
    let mut cases = cases();
    cases.retain(|case| case.truth.all().any(|state| case.truth.is_win(state)));
    let freed = cases.par_iter().filter(|case| is_freed(case)).count();
    assert!(cases.len() >= 100 && 10 * freed >= 8 * cases.len(), "{freed} of {}", cases.len());
}
