//! A random world with what is true of it, and what a report on it must and must not say.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_engine::report::{Defence, WayIn};
use aem_engine::{Cancel, Move, Report, Settings, Task};
use aem_semantics::SchemaId;
use itertools::Itertools;
use rayon::prelude::*;

use crate::ground;
use crate::naive::Solved;

type Files = [(&'static str, String); 3];

pub(crate) struct Case {
    pub(crate) seed: u64,
    pub(crate) files: Files,
    pub(crate) task: Arc<Task>,
    pub(crate) truth: Solved,
}

/// Of so many worlds, those with at most `max_states`. `AEM_WORLDS=30` makes 30 times as many.
pub(crate) fn cases(count: u64, max_states: usize, write: fn(u64) -> Files) -> Vec<Case> {
    let factor = std::env::var("AEM_WORLDS").map_or(1, |it| it.parse().expect("a number"));
    let case = |seed| {
        let files = write(seed);
        let truth = Solved::new(&files, max_states)?;
        let task = ground(files.clone()).unwrap_or_else(|| panic!("unclear: {files:?}"));
        Some(Case { seed, files, task, truth })
    };
    (0..count * factor).into_par_iter().filter_map(case).collect()
}

pub(crate) fn for_each<'a>(cases: impl IntoIterator<Item = &'a Case>, mut test: impl FnMut(&Case)) {
    for case in cases {
        let outcome = catch_unwind(AssertUnwindSafe(|| test(case)));
        assert!(
            outcome.is_ok(),
            "seed {}:\n{}",
            case.seed,
            case.files.iter().map(|it| &it.1).join("\n")
        );
    }
}

impl Case {
    pub(crate) fn analyse(&self, settings: Settings) -> Report {
        self.analyse_with(&[], settings)
    }

    /// Checks that it, and all that is announced on the way, is sound.
    pub(crate) fn analyse_with(&self, plans: &[Vec<Move>], settings: Settings) -> Report {
        let progress = |report: &Report| self.assert_sound(report);
        let report =
            aem_engine::analyse_with(&self.task, plans, settings, Cancel::default(), &progress);
        let report = report.expect("nothing cancels it");
        self.assert_sound(&report);
        if report.shortfall.is_none() {
            assert_eq!(report.dead_ends.name(), self.truth.dead_ends());
        }
        if report.goal.plan().is_some()
            && report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in)
            && report.ways_in.iter().all(|it| it.is_covered)
        {
            self.assert_every_fall_is_covered(&report);
        }
        assert!(
            self.truth.is_endless
                || report.shortfall.as_ref().is_none_or(|it| it.outgrown.is_none())
        );
        report
    }

    /// Nothing in the report is false, however much it leaves open.
    pub(crate) fn assert_sound(&self, report: &Report) {
        let truth = &self.truth;
        let can_win = truth.all().any(|state| truth.is_win(state));
        assert!(
            ["unknown", if can_win { "reachable" } else { "unreachable" }]
                .contains(&report.goal.name())
        );
        if let Some(plan) = report.goal.plan() {
            assert!(truth.is_win(truth.replay(plan)[plan.len()]));
        }
        match report.dead_ends.name() {
            "unknown" => {}
            "reachable" => assert_ne!(truth.dead_ends(), "none"),
            verdict => assert_eq!(verdict, truth.dead_ends()),
        }
        for way_in in report.ways_in.iter() {
            self.assert_way_in(way_in);
        }
        assert!(
            report.unreachable_actions.iter().all(|(schema, _)| !truth.applicable.contains(schema))
        );
        for point in &report.points_of_no_return {
            let trap = &point.trap;
            let trapped = truth.judge(&point.trap);
            let is_trapped = |state: usize| trapped[state];
            let path = truth.replay(&point.witness);
            assert!(!is_trapped(path[path.len() - 2]) && is_trapped(path[path.len() - 1]));
            let mut exits =
                truth.all().filter(|&it| is_trapped(it)).flat_map(|it| &truth.edges[it]);
            assert!(exits.all(|edge| is_trapped(edge.to)), "{trap} is no trap");
        }
    }

    fn assert_way_in(&self, way_in: &WayIn) {
        let truth = &self.truth;
        let formula = &way_in.formula;
        let satisfying = truth.judge(&way_in.formula);
        let satisfies = |state: usize| satisfying[state];
        let [.., before, after] = truth.replay(&way_in.witness)[..] else {
            panic!("an empty witness")
        };
        assert!(truth.is_dead[after] && satisfies(after));
        assert!(!way_in.is_blamed || !truth.is_dead[before]);
        assert!(
            truth.all().all(|state| truth.is_dead[state] || !satisfies(state)),
            "{formula} is unsound"
        );
        if let Defence::None { turns, .. } = way_in.defence {
            assert!(truth.forced_in().is_some_and(|fewest| fewest <= turns as usize));
        }
        self.assert_explanation(way_in, before, after);
    }

    fn assert_every_fall_is_covered(&self, report: &Report) {
        let formulas = report
            .ways_in
            .iter()
            .map(|it| (it.schema, self.truth.judge(&it.formula)))
            .into_group_map();
        for (_, edge) in self.truth.falls() {
            assert!(
                formulas[&edge.schema].iter().any(|it| it[edge.to]),
                "{} is not covered",
                edge.step
            );
        }
    }

    pub(crate) fn assert_settled(&self, report: &Report) {
        let truth = &self.truth;
        assert_eq!(report.shortfall, None);
        if report.goal.plan().is_none_or(<[_]>::is_empty) {
            return;
        }
        let schemas: BTreeSet<SchemaId> = truth.falls().map(|(_, edge)| edge.schema).collect();
        assert_eq!(
            report.ways_in.iter().map(|it| it.schema).dedup().collect_vec(),
            Vec::from_iter(schemas)
        );
        assert_eq!(report.unreachable_actions.len() + truth.applicable.len(), truth.world.schemas);
        let is_softlock = |it: &WayIn| matches!(it.defence, Defence::None { .. } | Defence::Stall);
        assert_eq!(
            report.ways_in.iter().any(is_softlock),
            ["forced", "stalled"].contains(&truth.dead_ends())
        );
        for way_in in &report.ways_in {
            assert!(way_in.is_covered);
            assert_ne!(way_in.defence, Defence::Unproved);
            if let (Defence::None { turns, is_fewest: true }, 1) =
                (&way_in.defence, report.ways_in.len())
            {
                assert_eq!(truth.forced_in(), Some(*turns as usize));
            } else if !is_softlock(way_in) {
                let falls = truth.falls().filter(|(_, it)| it.step == way_in.fatal().to_string());
                assert_eq!(
                    falls.map(|(from, _)| truth.depth[from] + 1).min(),
                    Some(way_in.witness.len())
                );
            }
        }
    }
}
