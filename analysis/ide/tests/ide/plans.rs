use aem_diagnostics::Rule;

use crate::fixture::{KITCHEN, kitchen, only, outcome};

fn with_plan(steps: &str) -> String {
    format!("{KITCHEN}== try.plan\n{steps}")
}

#[test]
fn plans_are_read_as_other_tools_write_them() {
    for steps in [
        "(take tam)\n(leave tam)\n; cost = 2 (unit cost)",
        ";;!domain: kitchen\n;;!problem: ESCAPE\n0.001: (TAKE TAM) [1.000]\n1.002: (leave tam)[1]",
        "(define (plan p) (:problem escape) (:steps (take tam) (leave tam)))",
        "10.5: (leave tam)\n9: (take tam)",
        // FF, whole and in part.
        "ff: parsing domain file\ndomain 'KITCHEN' defined\nMetric is ((1.00*[RF0](COST)) - () + 0.00)\n   2 into depth [1]\n\n\
         ff: found legal plan as follows\n\nstep    0: TAKE TAM\n        1: LEAVE TAM\n        2: REACH-GOAL\n     \n\n\
         time spent:    0.00 seconds instantiating 4 easy, 0 hard action templates\n     0.00 seconds total time",
        "step    0: TAKE TAM\n        1: LEAVE TAM\nplan cost: 2.000000",
        "(take tam)\n(leave tam)\n(reach-goal)",
        // LPG, on the screen and in its file.
        "Searching ('.' = every 50 search steps):\nPlan computed:\n   Time: (ACTION) [action Duration; action Cost]\n \
         0.0000: (TAKE TAM) [D:1.00; C:1.00]\n 1.0000: (LEAVE TAM) [D:1.00; C:1.00]\n\nSolution number: 1\nActions:  2",
        "; Version LPG-td-1.4\n\n0:   (TAKE TAM) [1]\n1:   (LEAVE TAM) [1]",
        // The 2020 HTN competition, whose numbers are no times.
        "Searching...\n==>\n7 take tam\n3 (leave tam)\nroot 0\n0 flee -> by-the-door 7 3\n<==\nTotal time: 0.01",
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

#[test]
fn steps_happen_in_the_order_of_their_times() {
    let found = only(&with_plan("1: (take tam)\n0: (leave tam)"), Rule::FailedStep);
    assert_eq!(found.message, "step 1 fails: `(holds tam)` does not hold");
}

#[test]
fn a_step_that_names_two_actions_is_whichever_goes_on() {
    let other = "(:action take :parameters (?p - player) :effect (not (fire)))";
    for next in ["(:action take", "(:action burn"] {
        let text =
            kitchen(&[(next, &format!("{other} {next}"))]) + "== try.plan\n(take tam)\n(leave tam)";
        assert!(!outcome(&text).contains("failed-step"), "{next}");
    }
}
