//! The reduction, the counters and the hunter, on random adventures.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aem_engine::{Engine, Settings};
use itertools::Itertools;

use crate::case::{self, Case};
use crate::{adventures, budget};

pub(crate) static CASES: LazyLock<Vec<Case>> =
    LazyLock::new(|| case::cases(400, 4000, adventures::random));

fn only(engine: Engine) -> Settings {
    Settings { engine, effort: 0.05, ..Settings::default() }
}

#[test]
fn the_adventures_are_of_every_kind() {
    let counts = CASES.iter().map(|it| (it.truth.dead_ends(), it.truth.is_endless)).counts();
    for verdict in ["none", "avoidable", "forced", "reachable"] {
        assert!(counts.get(&(verdict, false)).is_some_and(|&count| count >= 3), "{counts:?}");
    }
    assert!(counts[&("none", true)] >= 3 && counts[&("forced", true)] >= 3, "{counts:?}");
}

#[test]
fn every_engine_settles_an_adventure_with_an_end_and_counts_its_states() {
    case::for_each(CASES.iter().filter(|it| !it.truth.is_endless), |case| {
        for engine in [Engine::Explicit, Engine::Symbolic, Engine::Backward] {
            let report = case.analyse(Settings { engine, ..Settings::default() });
            assert_eq!(report.shortfall, None);
        }
        let census = aem_engine::census(&case.task, None, Engine::Explicit, &mut budget());
        assert_eq!(census.states, case.truth.states.len().into());
    });
}

#[test]
fn the_reduction_keeps_every_dead_end_and_settles_purses_with_no_cap() {
    let mut settled_purses = 0;
    case::for_each(CASES.iter(), |case| {
        let report = case.analyse(Settings { engine: Engine::Reduced, ..Settings::default() });
        assert!(case.truth.is_endless || report.shortfall.is_none());
        settled_purses += usize::from(
            case.truth.is_endless && report.shortfall.is_none() && report.goal.plan().is_some(),
        );
    });
    assert!(settled_purses >= 3);
}

#[test]
fn a_plan_is_found_or_proved_not_to_exist() {
    case::for_each(CASES.iter(), |Case { task, truth, .. }| {
        match aem_engine::find_plan(task, &mut budget()) {
            Ok(Some(plan)) => assert!(truth.is_win(truth.replay(&plan)[plan.len()])),
            Ok(None) => assert!(!truth.all().any(|state| truth.is_win(state))),
            Err(_) => assert!(truth.is_endless && truth.is_dead[0]),
        }
    });
}

#[test]
fn the_hunter_blames_nine_in_ten_of_the_actions_that_can_be_fatal() {
    let mut found = 0;
    let mut present = 0;
    case::for_each(CASES.iter().filter(|it| !it.truth.is_dead[0]), |case| {
        let walkthrough = aem_engine::shortest_plan(&case.task, &mut budget()).ok().flatten();
        let plans = if case.seed % 2 == 0 { Vec::from_iter(walkthrough) } else { Vec::new() };
        let report = case.analyse_with(&plans, only(Engine::Traps));
        found += report.ways_in.iter().filter(|it| it.is_blamed).unique_by(|it| it.schema).count();
        present += case.truth.falls().map(|(_, edge)| edge.schema).collect::<BTreeSet<_>>().len();
    });
    assert!(10 * found >= 9 * present, "{found} of {present}");
}

#[test]
fn a_starved_hunt_says_less_and_nothing_false() {
    case::for_each(CASES.iter(), |case| {
        for effort in [1e-4, 4e-4, 2e-3] {
            for engine in [Engine::Auto, Engine::Traps, Engine::Reduced] {
                case.analyse(Settings { effort, ..only(engine) });
            }
        }
    });
}
