//! The engines against a naive interpreter, on seeded random worlds.

mod beyond;
mod generate;
mod naive;
mod networks;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use aem_engine::report::{Defence, WayIn};
use aem_engine::{Budget, Cancel, Engine, Report, Settings, Task};
use aem_ide::{Analyses, Workspace};
use itertools::Itertools;
use rayon::prelude::*;

use crate::generate::World;
use crate::naive::{Solved, holds, read_formula};

struct Case {
    seed: u64,
    world: World,
    task: Arc<Task>,
    truth: Solved,
}

/// `AEM_WORLDS=50000` makes a longer run.
static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let count = std::env::var("AEM_WORLDS").map_or(1500, |it| it.parse().expect("a number"));
    let case = |seed| {
        let world = World::random(seed);
        let truth = Solved::new(&world, 700)?;
        let task = ground(world.files()).expect("the world is clear");
        Some(Case { seed, world, task, truth })
    };
    (0..count).into_par_iter().filter_map(case).collect()
});

fn workspace(files: impl IntoIterator<Item = (&'static str, String)>) -> Workspace {
    let mut workspace = Workspace::default();
    for (name, text) in files {
        workspace.set_file(Path::new(name), Ok(text));
    }
    workspace
}

fn ground(files: impl IntoIterator<Item = (&'static str, String)>) -> Option<Arc<Task>> {
    let workspace = workspace(files);
    Some(workspace.ground(workspace.layout().worlds[0])?.expect("it is small"))
}

/// What `aem compile` writes, read back. It has no slips.
fn strictly(world: &aem_semantics::World) -> Arc<Task> {
    let aem_semantics::export::Files { domain, problem } =
        aem_semantics::export::strict(world, "d", "p");
    let files = [("d.pddl", domain), ("p.pddl", problem)];
    let workspace = workspace(files.clone());
    let findings = workspace.check(&workspace.layout(), &Analyses::default()).diagnostics;
    assert!(
        findings.iter().all(|it| it.rule.code().starts_with("unused")),
        "{findings:?} in {files:?}"
    );
    ground(files).expect("the world is clear")
}

fn for_each_case(test: impl Fn(&Case)) {
    for case in CASES.iter() {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(case)));
        assert!(
            outcome.is_ok(),
            "seed {}:\n{}",
            case.seed,
            case.world.files().map(|it| it.1).join("\n")
        );
    }
}

fn budget() -> Budget {
    Budget::new(1.0, Cancel::default())
}

impl Case {
    fn analyse(&self, settings: Settings) -> Report {
        aem_engine::analyse(&self.task, settings, Cancel::default()).expect("nothing cancels it")
    }

    /// Nothing in the report is false, however much it leaves open.
    fn assert_sound(&self, report: &Report) {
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
            verdict if report.shortfall.is_none() => assert_eq!(verdict, truth.dead_ends()),
            "unknown" => {}
            "reachable" => assert_ne!(truth.dead_ends(), "none"),
            verdict => assert_eq!(verdict, truth.dead_ends()),
        }
        report.ways_in.iter().for_each(|way_in| self.assert_way_in(way_in));
        assert!(
            report.unreachable_actions.iter().all(|(schema, _)| !truth.applicable.contains(schema))
        );
        for point in &report.points_of_no_return {
            let trap = read_formula(&point.trap.to_string());
            let is_trapped = |state: usize| holds(&trap, &truth.states[state], &Vec::new());
            let path = truth.replay(&point.witness);
            assert!(!is_trapped(path[path.len() - 2]) && is_trapped(path[path.len() - 1]));
            let mut exits =
                truth.all().filter(|&it| is_trapped(it)).flat_map(|it| &truth.edges[it]);
            assert!(exits.all(|edge| is_trapped(edge.to)), "{trap} is no trap");
        }
    }

    fn assert_way_in(&self, way_in: &WayIn) {
        let truth = &self.truth;
        let formula = read_formula(&way_in.formula.to_string());
        let satisfies = |state: usize| holds(&formula, &truth.states[state], &Vec::new());
        let [.., before, after] = truth.replay(&way_in.witness)[..] else {
            panic!("an empty witness")
        };
        assert!(truth.is_dead[after] && satisfies(after));
        assert!(!way_in.is_blamed || !truth.is_dead[before]);
        assert!(
            truth.all().all(|state| truth.is_dead[state] || !satisfies(state)),
            "{formula} is unsound"
        );
        let fatal = way_in.fatal().to_string();
        let mut falls = truth.falls().filter(|(_, edge)| edge.step == fatal);
        assert!(
            !way_in.is_covered || falls.all(|(_, edge)| satisfies(edge.to)),
            "{formula} misses some"
        );
        if let Defence::None { turns, .. } = way_in.defence {
            assert!(truth.forced_in().is_some_and(|fewest| fewest <= turns as usize));
        }
    }

    fn assert_every_fall_is_covered(&self, report: &Report) {
        let formulas = report
            .ways_in
            .iter()
            .map(|it| (it.schema, read_formula(&it.formula.to_string())))
            .into_group_map();
        for (_, edge) in self.truth.falls() {
            let landing = &self.truth.states[edge.to];
            assert!(
                formulas[&edge.schema].iter().any(|it| holds(it, landing, &Vec::new())),
                "{} is not covered",
                edge.step
            );
        }
    }

    fn assert_settled(&self, report: &Report) {
        let truth = &self.truth;
        self.assert_sound(report);
        assert_eq!(report.shortfall, None);
        if report.goal.plan().is_none_or(<[_]>::is_empty) {
            return;
        }
        let schemas: BTreeSet<usize> = truth.falls().map(|(_, edge)| edge.schema).collect();
        assert_eq!(
            report.ways_in.iter().map(|it| it.schema).dedup().collect_vec(),
            Vec::from_iter(schemas)
        );
        self.assert_every_fall_is_covered(report);
        assert_eq!(
            report.unreachable_actions.len() + truth.applicable.len(),
            self.world.actions.len()
        );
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

#[test]
fn the_worlds_have_every_verdict() {
    let counts = CASES.iter().map(|case| case.truth.dead_ends()).counts();
    for verdict in ["none", "avoidable", "forced", "stalled", "reachable"] {
        assert!(counts.get(verdict).is_some_and(|&count| count >= 3), "{counts:?}");
    }
}

#[test]
fn states_are_counted_exactly() {
    for_each_case(|Case { task, truth, .. }| {
        let dead = truth.all().filter(|&state| truth.is_dead[state]).count();
        let wins = truth.all().filter(|&state| truth.is_win(state)).count();
        for engine in [Engine::Explicit, Engine::Symbolic] {
            let census = aem_engine::census(task, None, engine, &mut budget());
            let expected = (truth.states.len().into(), wins.into(), Some(dead.into()));
            assert_eq!((census.states, census.goal_states, census.dead_end_states), expected);
        }
    });
}

#[test]
fn plans_replay_and_the_shortest_is_shortest() {
    for_each_case(|Case { task, truth, .. }| {
        let fewest = truth.all().find(|&state| truth.is_win(state)).map(|state| truth.depth[state]);
        let [any, shortest] = [aem_engine::find_plan, aem_engine::shortest_plan]
            .map(|search| search(task, &mut budget()).expect("it is small"));
        assert_eq!(shortest.as_ref().map(Vec::len), fewest);
        assert_eq!(any.is_some(), fewest.is_some());
        assert!(
            any.iter().chain(&shortest).all(|plan| truth.is_win(truth.replay(plan)[plan.len()]))
        );
    });
}

#[test]
fn the_strict_export_has_plans_of_the_same_length() {
    for_each_case(|Case { task, truth, .. }| {
        let plan =
            aem_engine::shortest_plan(&strictly(&task.world), &mut budget()).expect("it is small");
        assert_eq!(
            plan.as_ref().map(Vec::len),
            truth.all().find(|&state| truth.is_win(state)).map(|state| truth.depth[state])
        );
        assert!(plan.iter().all(|plan| truth.is_win(truth.replay(plan)[plan.len()])));
    });
}

#[test]
fn the_explicit_engine_settles_everything() {
    for_each_case(|case| {
        case.assert_settled(
            &case.analyse(Settings { engine: Engine::Explicit, ..Settings::default() }),
        )
    });
}

#[test]
fn the_symbolic_engine_settles_everything_as_the_explicit_one_does() {
    for_each_case(|case| {
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic]
            .map(|engine| case.analyse(Settings { engine, ..Settings::default() }));
        case.assert_settled(&symbolic);
        let gist = |it: &WayIn| {
            let turns =
                if let Defence::None { turns, .. } = it.defence { Some(turns) } else { None };
            (it.schema, it.instances, turns, it.defence == Defence::Stall)
        };
        assert_eq!(
            symbolic.ways_in.iter().map(gist).collect_vec(),
            explicit.ways_in.iter().map(gist).collect_vec()
        );
    });
}

#[test]
fn the_backward_engine_settles_everything_too() {
    for_each_case(|case| {
        let report = case.analyse(Settings { engine: Engine::Backward, ..Settings::default() });
        case.assert_settled(&report);
    });
}

#[test]
fn traps_of_every_size_are_sound_and_find_most_dead_ends() {
    let (found, present) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_each_case(|case| {
        let trap_size = 1 + case.seed as usize % 3;
        let report =
            case.analyse(Settings { engine: Engine::Traps, trap_size, ..Settings::default() });
        case.assert_sound(&report);
        found.set(found.get() + usize::from(!report.ways_in.is_empty()));
        present.set(present.get() + usize::from(case.truth.falls().next().is_some()));
    });
    assert!(2 * found.get() > present.get(), "{found:?} of {present:?}");
}

#[test]
fn a_starved_analysis_says_less_and_nothing_false() {
    for_each_case(|case| {
        for effort in [2e-6, 2e-5, 6e-5, 2e-4] {
            for engine in [Engine::Auto, Engine::Symbolic, Engine::Backward] {
                case.assert_sound(&case.analyse(Settings {
                    effort,
                    engine,
                    ..Settings::default()
                }));
            }
        }
    });
}

#[test]
fn every_verdict_has_its_diagnostic() {
    for_each_case(|case| {
        let (workspace, analyses) = (workspace(case.world.files()), Analyses::default());
        let layout = workspace.layout();
        let job = workspace
            .prepare(layout.worlds[0], &Default::default(), &analyses)
            .expect("nothing is cached");
        job.run(&analyses, Cancel::default(), &|| {});
        let codes = workspace
            .check(&layout, &analyses)
            .diagnostics
            .iter()
            .map(|it| it.rule.code())
            .collect_vec();
        let can_win = case.truth.all().any(|state| case.truth.is_win(state));
        assert_eq!(codes.contains(&"unreachable-goal"), !can_win);
        assert_eq!(
            codes.contains(&"softlock"),
            ["forced", "stalled"].contains(&case.truth.dead_ends())
        );
        assert!(!codes.contains(&"internal-error") && !codes.contains(&"incomplete"));
    });
}
