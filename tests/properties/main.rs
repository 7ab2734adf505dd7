//! The engines against a naive interpreter, on seeded random worlds.

mod adventures;
mod beyond;
mod case;
mod causes;
mod claims;
mod games;
mod generate;
mod interpreter;
mod naive;
mod networks;
mod order;
mod overflow;
mod rechecks;
mod repairs;
mod solutions;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use aem_engine::report::{Defence, WayIn};
use aem_engine::{Budget, Cancel, Engine, Settings, Task};
use aem_ide::{Analyses, Workspace};
use itertools::Itertools;

use crate::case::Case;
use crate::generate::World;

static CASES: LazyLock<Vec<Case>> =
    LazyLock::new(|| case::cases(1500, 700, |seed| World::random(seed).files()));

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
    let findings = workspace.check(workspace.layout(), &Analyses::default()).diagnostics;
    assert!(
        findings.iter().all(|it| it.rule.code().starts_with("unused")),
        "{findings:?} in {files:?}"
    );
    ground(files).expect("the world is clear")
}

fn for_each_case(test: impl FnMut(&Case)) {
    case::for_each(CASES.iter(), test);
}

fn budget() -> Budget {
    Budget::new(1.0, Cancel::default())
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
fn the_hunts_are_sound_with_traps_of_every_size_and_find_most_dead_ends() {
    let mut found = 0;
    let mut present = 0;
    for_each_case(|case| {
        let trap_size = 1 + case.seed as usize % 3;
        let report = case.analyse(Settings { engine: Engine::Traps, trap_size, effort: 0.01 });
        found += usize::from(!report.ways_in.is_empty());
        present += usize::from(case.truth.falls().next().is_some());
    });
    assert!(10 * found > 9 * present, "{found} of {present}");
}

#[test]
fn the_reduction_changes_no_verdict() {
    for_each_case(|case| {
        let report = case.analyse(Settings { engine: Engine::Reduced, ..Settings::default() });
        assert_eq!(report.dead_ends.name(), case.truth.dead_ends());
    });
}

#[test]
fn a_starved_analysis_says_less_and_nothing_false() {
    for_each_case(|case| {
        for effort in [2e-6, 2e-5, 6e-5, 2e-4] {
            for engine in [Engine::Auto, Engine::Symbolic, Engine::Backward] {
                case.analyse(Settings { effort, engine, ..Settings::default() });
            }
        }
    });
}

#[test]
fn every_verdict_has_its_diagnostic() {
    for_each_case(|case| {
        let workspace = workspace(case.files.clone());
        let analyses = Analyses::default();
        let layout = workspace.layout();
        let job = workspace
            .prepare(layout.worlds[0], &Default::default(), &analyses)
            .expect("nothing is cached");
        job.run(&analyses, Cancel::default(), &|| {});
        let codes = workspace
            .check(layout, &analyses)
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
