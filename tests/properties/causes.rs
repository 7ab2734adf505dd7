//! What findings say of why a move is fatal, held to the naive interpreter.

use std::collections::BTreeSet;

use aem_engine::report::{Defence, WayIn};
use aem_engine::{Cancel, Engine, Move, Settings};
use aem_ide::Analyses;
use aem_semantics::Formula;

use crate::case::{self, Case};
use crate::{CASES, games, workspace};

impl Case {
    /// For a way in whose fatal move leads from `before` to `after`.
    pub(crate) fn assert_explanation(&self, way_in: &WayIn, before: usize, after: usize) {
        let truth = &self.truth;
        if let Some(loss) = &way_in.loss {
            assert!(truth.judge(loss.lost())[before]);
            let future = truth.reachable_from(after);
            for link in loss.links().chain(loss.way_back.iter().map(|need| &need.formula)) {
                let holds = truth.judge(link);
                assert!(future.iter().all(|&state| !holds[state]), "{link} can still hold");
            }
        }

        let explanation = &way_in.explanation;
        let told = explanation.circumstances.iter().map(|it| it.formula.clone());
        let told = Formula::And(told.collect());
        let holds = truth.judge(&told);
        let is_stuck = |state: usize| truth.is_dead[state] || truth.rewards[state].is_some();
        assert!(holds[after] && truth.all().all(|it| is_stuck(it) || !holds[it]), "{told}");
        for new in explanation.circumstances.iter().filter(|it| it.is_new) {
            assert!(!truth.judge(&new.formula)[before], "{} is not new", new.formula);
        }

        if let Some((chain, position)) = way_in.chain().zip(explanation.landmark) {
            let landmark = chain.links().nth(position).expect("it is on the chain");
            assert!(!self.can_win_without(landmark), "{landmark} is not needed");
        }
        if let Some(shortage) = explanation.shortage.as_ref().filter(|it| it.refills.is_empty()) {
            let symbol = if shortage.is_too_high { "<" } else { ">" };
            let refilled =
                format!("({symbol} {} {})", shortage.after.fluent, shortage.after.bounds);
            // A counter that saturates has no one value.
            if !refilled.contains(" at ") {
                let is_refilled = truth.judge(&refilled);
                assert!(truth.reachable_from(after).iter().all(|&it| !is_refilled[it]));
            }
        }
    }

    /// From the start, by moves after none of which the `formula` holds.
    fn can_win_without(&self, formula: &Formula) -> bool {
        let holds = self.truth.judge(formula);
        let mut reached = BTreeSet::new();
        let mut open = vec![0];
        while let Some(state) = open.pop() {
            if reached.insert(state) {
                open.extend(
                    self.truth.edges[state].iter().map(|it| it.to).filter(|&it| !holds[it]),
                );
            }
        }
        reached.iter().any(|&state| self.truth.is_win(state))
    }
}

fn all_cases() -> impl Iterator<Item = &'static Case> {
    CASES.iter().chain(games::CASES.iter())
}

#[test]
fn the_worlds_have_every_kind_of_explanation() {
    let mut ways_in = Vec::new();
    let mut shared_causes = 0;
    case::for_each(all_cases(), |case| {
        let report = case.analyse(Settings::default());
        shared_causes += report.causes().iter().filter(|it| it.ways_in.len() > 1).count();
        ways_in.extend(report.ways_in);
    });
    let count = |has: fn(&WayIn) -> bool| ways_in.iter().filter(|it| has(it)).count();
    let counts = [
        count(|it| it.loss.is_some()),
        count(|it| it.explanation.shortage.is_some()),
        count(|it| it.explanation.landmark.is_some()),
        count(|it| it.explanation.place_left.is_some()),
        count(|it| matches!(it.defence, Defence::Moves(_))),
        shared_causes,
    ];
    assert!(counts[0] >= 50 && counts.iter().all(|&it| it >= 3), "{counts:?}");
}

#[test]
fn the_merged_findings_still_cover_every_way_in_and_nothing_else() {
    case::for_each(CASES.iter().filter(|case| !case.truth.is_dead[0]), |case| {
        let truth = &case.truth;
        let workspace = workspace(case.files.clone());
        let analyses = Analyses::default();
        let layout = workspace.layout();
        let job = workspace.prepare(layout.worlds[0], &Default::default(), &analyses);
        job.expect("nothing is cached").run(&analyses, Cancel::default(), &|| {});
        let mut is_covered = vec![false; truth.states.len()];
        for found in workspace.check(layout, &analyses).diagnostics {
            let Some(formula) = found.formula.filter(|_| found.cause.is_some()) else { continue };
            let holds = truth.judge(&formula);
            assert!(truth.all().all(|state| truth.is_dead[state] || !holds[state]), "{formula}");
            for state in truth.all() {
                is_covered[state] |= holds[state];
            }
        }
        assert!(truth.falls().all(|(_, edge)| is_covered[edge.to]));
    });
}

#[test]
fn no_step_can_be_dropped_from_a_witness_of_a_reduced_world() {
    let mut long_witnesses = 0;
    case::for_each(games::CASES.iter(), |case| {
        let report = case.analyse(Settings { engine: Engine::Reduced, ..Settings::default() });
        let truth = &case.truth;
        let is_free = |it: &&WayIn| matches!(it.defence, Defence::Unproved | Defence::Abstain);
        let plays_alone = truth.edges.iter().flatten().all(|edge| edge.is_players);
        for way_in in report.ways_in.iter().filter(|it| plays_alone || is_free(it)) {
            let told = way_in.explanation.circumstances.iter().map(|it| it.formula.clone());
            let is_alike = truth.judge(&Formula::And(told.collect()));
            let follow = |path: &[Move]| {
                path.iter().try_fold(0, |state, step| {
                    Some(truth.edges[state].iter().find(|it| it.step == step.to_string())?.to)
                })
            };
            for dropped in 0..way_in.witness.len() - 1 {
                let mut path = way_in.witness.clone();
                path.remove(dropped);
                let ends = follow(&path[..path.len() - 1]).zip(follow(&path));
                let is_as_good = ends.is_some_and(|(before, after)| {
                    !truth.is_dead[before] && truth.is_dead[after] && is_alike[after]
                });
                assert!(!is_as_good, "{} is needless", way_in.witness[dropped]);
            }
            long_witnesses += usize::from(way_in.witness.len() > 3);
        }
    });
    assert!(long_witnesses >= 10, "{long_witnesses}");
}
