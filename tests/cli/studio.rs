//! Claims, baselines, the chart and the hook, as a CI job would use them.

use std::process::Command;

use serde_json::json;

use crate::{Office, Output, aem, repository};

const STORY: &str = "(define (story s)
  (:test key (needed (has visitor brass-key)))
  (:test <cellar> (never (at visitor cellar))))";

/// With arguments that have spaces in them.
fn ask(world: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aem"));
    command.current_dir(repository()).arg("ask").args(arguments).arg(world);
    command.output().expect("it starts").into()
}

#[test]
fn the_exit_status_of_a_question_is_its_answer() {
    let office = |claim| ask("examples/office", &[claim]);
    assert_eq!(office("(needed (has visitor brass-key))").status, 0);
    assert_eq!(office("(never (at visitor cellar))").status, 1);
    let misspelt = office("(never (at visitor celar))");
    assert!(misspelt.status == 2 && misspelt.stderr.contains("did you mean `cellar`?"));
    for claim in [
        "",
        "(at visitor hall)",
        "(never (at visitor hall)",
        "(never (and))) (:test b (never (and))",
    ] {
        assert_eq!(office(claim).status, 2, "{claim}");
    }
    let starved =
        ask("examples/gullwrack", &["(recoverable (has wren oar))", "--effort", "0.00001"]);
    assert_eq!(starved.status, 3);
}

#[test]
fn questions_about_a_full_size_game_are_answered() {
    let answer = |arguments: &[&str]| {
        ask("examples/gullwrack", &[arguments, &["--format", "json"]].concat()).json()["answer"]
            .clone()
    };
    assert_eq!(answer(&["(needed (has wren oar))"]), "yes");
    assert_eq!(answer(&["(possible (at wren tower))", "--avoiding", "(has wren rope)"]), "yes");
    assert_eq!(answer(&["(possible (ending keeper))"]), "yes");
    assert_eq!(answer(&["(possible (ending smuggler))"]), "yes");
    assert_eq!(answer(&["(recoverable (has wren oar))"]), "no");
}

#[test]
fn the_chart_of_a_full_size_game_has_its_chain_of_puzzles() {
    let dot = aem("explore examples/gullwrack --puzzles --format dot").stdout;
    let node = |label: &str| {
        let line = dot.lines().find(|line| line.contains(label));
        line.and_then(|it| it.split_whitespace().next()).unwrap_or_else(|| panic!("{label}: {dot}"))
    };
    for [first, second] in
        [["(has wren apple)", "feed the goat"], ["feed the goat", "(has wren oar)"]]
    {
        assert!(dot.contains(&format!("{} -> {};", node(first), node(second))), "{dot}");
    }
    assert_eq!(node("(has wren music-box)"), "unneeded");
}

#[test]
fn a_world_with_too_many_states_is_drawn_by_its_puzzles() {
    assert!(
        aem("explore examples/office --max-states 5 --format dot")
            .stdout
            .starts_with("digraph puzzles")
    );
}

#[test]
fn tests_are_counted_in_every_format() {
    let office = Office::new();
    office.write("problem.story", STORY);
    assert!(office.aem("check --format concise").stdout.contains("Tests: 1 passed and 1 failed."));
    let tests = &office.aem("check --format json").json()["worlds"][0]["tests"];
    assert_eq!(
        [&tests[0]["answer"], &tests[0]["witness"], &tests[1]["answer"]],
        [&json!("yes"), &json!(null), &json!("no")]
    );
    insta::assert_snapshot!(office.aem("check --format junit").stdout);
}

#[test]
fn a_baseline_accepts_today_and_says_what_is_new_and_what_is_mended() {
    let office = Office::new();
    let fingerprint = office.aem("check --format sarif").json()["runs"][0]["results"][0]["partialFingerprints"]["aemCause/v1"].clone();
    assert_eq!(office.aem("check --deny warnings --update-baseline").status, 0);
    assert!(office.text("aem-baseline.json").contains(&fingerprint.to_string()));
    assert_eq!(office.aem("check --deny warnings problem.pddl").status, 0);

    office.aem("repair --write .");
    office.write("problem.story", STORY);
    office.write("summary.md", "Earlier steps.\n");
    assert_eq!(office.aem("check --summary summary.md").status, 1);
    insta::assert_snapshot!(office.text("summary.md"));
}

#[test]
fn an_update_loses_no_entry_that_it_could_not_check() {
    let office = Office::new();
    office.write("sequel/problem.pddl", office.text("problem.pddl"));
    office.aem("check --update-baseline");
    let both = office.text("aem-baseline.json");
    assert_eq!(both.matches("dead-end").count(), 2);
    office.aem("check --update-baseline sequel/problem.pddl");
    assert_eq!(office.text("aem-baseline.json"), both);
    office.write("problem.pddl", office.text("problem.pddl").replace("(:goal", "(:goal ("));
    assert_eq!(office.aem("check --update-baseline").status, 1);
    assert_eq!(office.text("aem-baseline.json"), both);
}

#[cfg(unix)]
#[test]
fn the_hook_uses_a_program_that_is_installed() {
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_aem-check")).with_file_name("");
    let mut hook = Command::new(repository().join("editors/ci/aem-check"));
    // With no cargo to be found, it cannot have built one.
    hook.env("PATH", format!("{}:/usr/bin:/bin", programs.display())).env("CARGO_HOME", "/none");
    let output: Output = hook.arg(repository().join("examples/office")).output().unwrap().into();
    assert!(output.stdout.contains("Checked 1 world"), "{}", output.stderr);
}
