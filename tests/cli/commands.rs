use serde_json::json;

use crate::{Office, aem, repository, run};

#[test]
fn the_examples_have_their_verdicts_and_counts() {
    for (name, dead_ends, counts, shortest) in [
        ("apprentice", "forced", [2521, 47, 411], 14),
        ("ferry", "stalled", [5, 1, 1], 3),
        ("house", "forced", [3280, 208, 1824], 4),
        ("mansion", "avoidable", [99, 8, 32], 6),
        ("monster", "avoidable", [298, 9, 81], 6),
        ("office", "avoidable", [294, 24, 50], 6),
        ("thief", "forced", [288, 8, 32], 6),
    ] {
        let checked = aem(&format!("check examples/{name} --format json"));
        assert_eq!(checked.json()["worlds"][0]["dead_ends"], dead_ends);
        assert_eq!(checked.status, i32::from(dead_ends != "avoidable"));
        let explored = aem(&format!("explore examples/{name} --format json")).json();
        assert_eq!(
            json!([explored["states"], explored["goal_states"], explored["dead_end_states"]]),
            json!(counts)
        );
        let planned = aem(&format!("plan examples/{name} --shortest --format json")).json();
        assert_eq!(planned["plan"].as_array().unwrap().len(), shortest);
    }
}

#[test]
fn aem_check_is_aem_check() {
    let alone = run(env!("CARGO_BIN_EXE_aem-check"), &repository(), "examples/office");
    assert_eq!((alone.status, alone.stdout), (0, aem("check examples/office").stdout));
}

#[test]
fn the_output_is_the_same_at_any_thread_count() {
    let with = |threads: usize| {
        aem(&format!("check examples --effort 0.05 --format json --threads {threads}")).stdout
    };
    assert_eq!(with(1), with(3));
}

#[test]
fn warnings_can_be_denied() {
    assert_eq!(aem("check examples/office --deny warnings").status, 1);
    assert_eq!(aem("check examples/office --deny softlock").status, 0);
    assert_eq!(aem("check examples/office --deny softlok").status, 2);
}

#[test]
fn a_small_budget_gives_incomplete_and_no_false_verdict() {
    let output = aem("check examples/great-house --effort 0.01 --engine explicit --format concise");
    assert!(
        output.stdout.contains("warning[incomplete]") && output.stdout.contains("0 errors"),
        "{}",
        output.stdout
    );
}

#[test]
fn a_world_is_a_folder_a_file_or_a_pair() {
    let office = Office::new();
    office.write(
        "night.story",
        "(define (story night) (:problem enter-the-office) (:player caretaker))",
    );
    for world in [".", "domain.pddl", "problem.pddl", "night.story", "problem.pddl domain.pddl"] {
        assert_eq!(
            office.aem(&format!("check {world} --format json")).json()["worlds"][0]["players"],
            json!(["caretaker"])
        );
    }
    office.write("levels/two.pddl", office.text("problem.pddl").replace("enter-the-office", "two"));
    assert_eq!(office.aem("explore levels/two.pddl --format json").json()["states"], 294);
    assert!(office.aem("explore .").stderr.contains("there are 2 worlds here"));
}

#[test]
fn folders_are_walked_with_gitignore_respected() {
    let office = Office::new();
    office.write("drafts/broken.pddl", "(define");
    assert_eq!(office.aem("check").status, 1);
    office.write(".gitignore", "drafts/\n");
    assert_eq!(office.aem("check").status, 0);
}

#[test]
fn a_plan_that_aem_writes_replays() {
    let office = Office::new();
    let before = office.aem("check --format concise").stdout;
    office.write("found.plan", office.aem("plan .").stdout);
    assert_eq!(office.aem("check --format concise").stdout, before);
    office.write("sas_plan", "(move visitor hall cellar)\n");
    let failed = office.aem("check domain.pddl problem.pddl sas_plan --format concise");
    assert!(failed.stdout.contains(
        "sas_plan:1:1: error[failed-step]: step 1 fails: `(at visitor hall)` does not hold"
    ));
}

#[test]
fn plan_says_why_there_is_none() {
    let office = Office::new();
    office.write("problem.pddl", office.text("problem.pddl").replace("(lies brass-key hall)", ""));
    let output = office.aem("plan . --format json");
    assert_eq!((output.status, output.json()), (1, json!({"goal": "unreachable", "plan": null})));
    assert!(
        output.stderr.contains("`(lies brass-key ?r)` is not in `:init`, and no action adds it")
    );
}

#[test]
fn a_world_too_large_to_list_is_settled() {
    let checked = aem("check examples/great-house --format json");
    assert_eq!(checked.json()["worlds"][0]["dead_ends"], "forced");
    assert!(!checked.stdout.contains("incomplete"));
}

#[test]
fn states_are_counted_past_any_integer() {
    let office = Office::new();
    let lamps: String = (0..130).map(|lamp| format!(" l{lamp}")).collect();
    office.write("domain.pddl", "(define (domain d) (:predicates (lit ?l) (won)) (:action light :parameters (?l) :effect (lit ?l)))");
    office.write(
        "problem.pddl",
        format!("(define (problem p) (:domain d) (:objects{lamps}) (:init) (:goal (won)))"),
    );
    assert!(
        office
            .aem("explore . --format json")
            .stdout
            .contains("\"states\": 1361129467683753853853498429727072845824,")
    );
}

#[test]
fn eval_is_seeded_and_says_what_it_assumes() {
    let with = |options: &str| {
        aem(&format!(
            "eval examples/office --manager mediation,mcts --games 40 --simulations 50 {options}"
        ))
        .stdout
    };
    assert_eq!(with("--seed 1 --threads 1"), with("--seed 1 --threads 2"));
    assert_ne!(with("--seed 1"), with("--seed 2"));
    let office = Office::new();
    for name in ["domain.pddl", "problem.pddl"] {
        office.write(name, office.text(name).replace("player", "guest"));
    }
    assert!(office.aem("eval .").stdout.contains("every move is assumed to be the player's"));
    let drawn =
        office.aem("eval . --manager idle --horizon 2 --rewards 1,-1,0.25 --format json").json();
    assert_eq!(drawn["managers"][0]["expected_value"], 25.0);
}

#[test]
fn losing_endings_are_counted_and_fatal() {
    let office = Office::new();
    office.write("s.story", "(define (story s) (:problem enter-the-office) (:ending caught (at visitor cellar) :reward -5))");
    let lost = |options: &str| {
        office.aem(&format!("eval . --manager mediation --format json {options}")).json()["managers"][0]["losing_ending_rate"].as_f64().unwrap()
    };
    assert!(lost("") > 0.2);
    assert_eq!(lost("--intervene=fatal"), 0.0);
    assert!(office.aem("eval .").stdout.contains("losing ending %"));
    assert!(office.aem("eval . --horizon 3 --breadth 4").stderr.contains("over after 3 rounds"));
}

#[test]
fn exact_refuses_a_world_too_large_for_it() {
    let output = aem("eval examples/great-house --manager exact --effort 0.01");
    assert!(output.status == 2 && output.stderr.contains("use `safe`"));
}

#[test]
fn fmt_checks_rewrites_and_leaves_a_damaged_file() {
    assert_eq!(aem("fmt --check examples").status, 0);
    let office = Office::new();
    let tidy = office.text("domain.pddl");
    office.write("domain.pddl", tidy.replace("\n  ", "\n\t"));
    let checked = office.aem("fmt --check");
    assert_eq!((checked.status, checked.stdout.as_str()), (1, "Would format domain.pddl\n"));
    office.write("broken.pddl", "(define   (domain d)");
    assert_eq!(office.aem("fmt").status, 1);
    assert_eq!(
        [office.text("domain.pddl"), office.text("broken.pddl")],
        [&tidy, "(define   (domain d)"]
    );
}

#[test]
fn the_rules_page_is_fresh() {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    assert_eq!(page, aem("explain --all").stdout, "run `aem explain --all > docs/rules.md`");
    assert!(aem("explain values").stdout.starts_with("# Values"));
    assert!(aem("explain softlock").stdout.starts_with("softlock (error)"));
}

#[test]
fn compile_writes_a_classical_world_whose_plan_replays_and_overwrites_only_its_own() {
    let (folder, princess) = (Office::new(), crate::repository().join("examples/princess"));
    for name in ["domain.pddl", "problem.pddl"] {
        folder.write(&format!("source/{name}"), std::fs::read(princess.join(name)).unwrap());
    }
    for _ in 0..2 {
        assert_eq!(folder.aem("compile source --output strict").status, 0);
    }
    assert!(
        folder.text("strict/domain.pddl").contains("(:derived (wants-4-at")
            && !folder.text("strict/domain.pddl").contains(":agents")
    );
    let plan = folder.aem("plan strict").stdout;
    folder.write(
        "source/back.plan",
        plan.lines().filter(|it| it.starts_with('(')).collect::<Vec<_>>().join("\n"),
    );
    assert!(
        plan.contains("(give")
            && !folder.aem("check source --format concise").stdout.contains("back.plan")
    );

    let before = folder.text("domain.pddl");
    assert!(folder.aem("compile source --output .").stderr.contains("left alone"));
    assert_eq!(folder.text("domain.pddl"), before);
}

#[test]
fn eval_reports_the_quality_of_stories_and_explore_draws_their_order() {
    let result = aem("eval examples/mystery --games 12 --simulations 150 --format json").json();
    let percentile =
        |manager: usize| result["managers"][manager]["quality_percentile"].as_f64().unwrap();
    assert!(percentile(0) < 75.0 && percentile(1) > 80.0 && percentile(2) > 80.0, "{result}");
    assert!(
        aem("eval examples/office --manager drama")
            .stderr
            .contains("need a story file with a `:plot-point`")
    );

    let dot = aem("explore examples/mystery --format dot").stdout;
    // From the ledger to the strongbox to the chart, and so not from the ledger to the chart.
    assert!(
        dot.contains("p1 -> p2;") && dot.contains("p2 -> p3;") && !dot.contains("p1 -> p3;"),
        "{dot}"
    );
}

#[test]
fn the_softlocks_of_a_full_size_game_are_found_on_a_third_of_the_budget() {
    let output = aem("check examples/gullwrack --effort 0.3 --format json");
    let diagnostics = output.json()["diagnostics"].as_array().unwrap().clone();
    let softlocks = diagnostics.iter().filter(|it| it["code"] == "softlock");
    let fatal: Vec<String> =
        softlocks.map(|it| it["witness"].as_array().unwrap().last().unwrap().to_string()).collect();
    for action in
        ["buy wren music-box", "give wren locket", "eat wren apple", "stab wren", "slide wren"]
    {
        assert!(fatal.iter().any(|it| it.contains(action)), "no `{action}` in {fatal:?}");
    }
    assert_eq!(output.status, 1);
}

#[test]
fn each_finding_in_a_full_size_game_fits_on_a_screen_and_says_why() {
    let text = aem("check examples/gullwrack --effort 0.3").stdout;
    let findings: Vec<&str> = text.split("\n\n").filter(|it| it.starts_with("error")).collect();
    assert!(findings.len() >= 5 && text.lines().count() <= 25 * findings.len(), "{text}");
    for finding in findings {
        assert!(finding.lines().count() < 25 && finding.contains("= Why: "), "{finding}");
        assert!(finding.lines().all(|line| line.chars().count() <= 200), "{finding}");
    }
    let apple = text.split("\n\n").find(|it| it.contains("`(eat wren apple)` can")).unwrap();
    assert!(apple.contains("Play is stuck when none of `(has wren apple)`"), "{apple}");
}

#[test]
fn a_problem_finds_the_domain_that_it_names_past_a_stray_one() {
    let office = Office::new();
    office.write("levels/one.pddl", office.text("problem.pddl"));
    office.write("levels/scratch.pddl", "(define (domain scratch))");
    for path in ["levels", "levels/one.pddl"] {
        let output = office.aem(&format!("check {path} --fix --format json"));
        assert_eq!(output.json()["worlds"][0]["domain"], "domain.pddl");
        assert_eq!(office.text("levels/one.pddl"), office.text("problem.pddl"));
    }
}

#[test]
fn compile_replaces_both_files_or_neither() {
    let office = Office::new();
    office.aem("compile . --output out");
    assert_eq!(office.aem("compile . --output out").status, 0);
    let (earlier, locked) =
        (office.text("out/domain.pddl"), office.0.path().join("out/problem.pddl"));
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(locked, permissions).unwrap();
    office.write("domain.pddl", office.text("domain.pddl").replace("burn", "melt"));
    assert_eq!(office.aem("compile domain.pddl problem.pddl --output out").status, 2);
    assert_eq!(office.text("out/domain.pddl"), earlier);
    assert_eq!(office.0.path().join("out").read_dir().unwrap().count(), 2);
}
