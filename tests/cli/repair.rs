//! `aem repair`.

use std::fs;

use crate::{Office, repository};

#[test]
fn it_shows_a_diff_and_changes_nothing() {
    let office = Office::new();
    let before = office.text("domain.pddl");
    let output = office.aem("repair .");
    insta::assert_snapshot!(output.stdout);
    assert_eq!((output.status, office.text("domain.pddl")), (0, before));
}

#[test]
fn what_it_writes_checks_clean_and_leaves_nothing_to_repair() {
    let office = Office::new();
    assert!(office.aem("repair --write .").stdout.contains("Made 1 repair."));
    let checked = office.aem("check --format json .").json();
    assert_eq!(checked["worlds"][0]["dead_ends"], "none");
    assert_eq!(checked["diagnostics"], serde_json::json!([]));
    assert_eq!(
        office.aem("repair .").stdout,
        "There is no dead-end or unreachable goal to repair.\n"
    );
}

#[test]
fn each_shows_several_for_one_finding() {
    let output = crate::aem("repair --each examples/thief");
    assert!(output.stdout.contains("  Repair 1: ") && output.stdout.contains("  Repair 2: "));
    assert_eq!(output.status, 1);
}

#[test]
fn a_file_that_cannot_be_written_keeps_the_other_as_it_was() {
    let office = Office::new();
    let domain = office.text("domain.pddl");
    let problem = office.0.path().join("problem.pddl");
    let mut permissions = fs::metadata(&problem).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&problem, permissions).unwrap();
    let output = office.aem("repair --write .");
    assert!(output.stderr.contains("cannot write `problem.pddl`, so nothing was written"));
    assert_eq!((output.status, office.text("domain.pddl")), (2, domain));
}

#[test]
fn another_problem_of_the_domain_is_checked_wherever_it_lies_below() {
    let office = Office::new();
    let arson = office.text("problem.pddl").replace("enter-the-office", "arson").replace(
        "(:goal (at visitor office))",
        "(:goal (and (locked lounge office) (not (has visitor brass-key)) (not (lies brass-key hall))))",
    );
    office.write("sequel/arson.pddl", arson);
    let domain = office.text("domain.pddl");
    let output = office.aem("repair --write problem.pddl");
    assert!(
        output.stdout.contains("No repair was found that could be verified."),
        "{}",
        output.stdout
    );
    assert_eq!(office.text("domain.pddl"), domain);
}

#[test]
fn a_walkthrough_beside_a_named_pair_is_kept_working() {
    let office = Office::new();
    let plan = office.aem("plan .").stdout;
    office.write("walkthrough.plan", plan);
    let output = office.aem("repair domain.pddl problem.pddl");
    assert!(
        output.stdout.contains("Still working: the goal and 1 walkthrough."),
        "{}",
        output.stdout
    );
}

#[test]
fn every_small_example_with_a_dead_end_is_freed_of_them() {
    for world in ["apprentice", "ferry", "house", "mansion", "monster", "thief"] {
        let office = Office::new();
        let brackets =
            || ["domain.pddl", "problem.pddl"].map(|it| office.text(it).matches('(').count());
        for name in ["domain.pddl", "problem.pddl"] {
            office.write(
                name,
                fs::read(repository().join("examples").join(world).join(name)).unwrap(),
            );
        }
        let before: usize = brackets().iter().sum();
        assert_eq!(office.aem("repair --write .").status, 0, "{world}");
        assert_eq!(
            office.aem("check --format json .").json()["worlds"][0]["dead_ends"],
            "none",
            "{world}"
        );
        assert!(brackets().iter().sum::<usize>() <= before + 30, "{world}");
    }
}

#[test]
fn a_plan_that_still_fails_is_said_to_and_fails_the_command() {
    let office = Office::new();
    office.write("problem.plan", "(move visitor porch office)\n");
    let output = office.aem("repair --write .");
    assert!(output.stdout.contains("has more to say of it: `failed-step`."), "{}", output.stdout);
    assert_eq!((output.status, office.aem("check .").status), (1, 1));
}
