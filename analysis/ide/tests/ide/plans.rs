use aem_diagnostics::Rule;

use crate::fixture::{KITCHEN, only, outcome};

fn with_plan(steps: &str) -> String {
    format!("{KITCHEN}== try.plan\n{steps}")
}

#[test]
fn plans_are_read_as_other_tools_write_them() {
    for steps in [
        "(take tam)\n(leave tam)\n; cost = 2 (unit cost)",
        ";;!domain: kitchen\n;;!problem: ESCAPE\n0.001: (TAKE TAM) [1.000]\n1.002: (leave tam)[1]",
        "(define (plan p) (:problem escape) (:steps (take tam) (leave tam)))",
    ] {
        let checked = crate::fixture::Fixture::new(&with_plan(steps)).check();
        assert!(
            checked.diagnostics.iter().all(|it| matches!(it.rule, Rule::Trap | Rule::DeadEnd)),
            "{steps}"
        );
    }
}

#[test]
fn the_first_failing_step_names_its_precondition() {
    let found =
        only(&with_plan("(take tam)\n(douse cook)\n(burn tam)\n(take tam)"), Rule::FailedStep);
    assert_eq!(found.message, "step 3 fails: `(fire)` does not hold");
}

#[test]
fn steps_are_checked_by_name_number_and_type() {
    for (step, rule) in [
        ("(tkae tam)", "unknown-name"),
        ("(take tom)", "unknown-name"),
        ("(take)", "wrong-arity"),
        ("(take cook)", "failed-step"),
    ] {
        assert_eq!(outcome(&with_plan(step)), format!("dead-end {rule} => reachable avoidable"));
    }
}

#[test]
fn a_step_into_a_dead_end_is_marked() {
    let found = only(&with_plan("(take tam)\n(burn tam)\n(douse cook)"), Rule::DeadEndStep);
    assert_eq!(found.message, "after step 2 the story cannot be won");
}

#[test]
fn a_plan_that_stops_short_says_what_is_missing() {
    assert!(
        only(&with_plan("(take tam)"), Rule::UnfinishedPlan)
            .message
            .ends_with("`(out tam)` does not hold")
    );
}
