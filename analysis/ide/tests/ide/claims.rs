//! Endings, tests, and plans that say where they end.

use aem_diagnostics::{Level, Rule};
use itertools::Itertools;

use crate::fixture::{Fixture, KITCHEN, at_cursor, check, only, outcome};

fn told(sections: &str) -> String {
    format!(
        "{KITCHEN}\n== problem.story\n(define (story s) (:problem escape) (:manager-actions douse)\n{sections})"
    )
}

fn answer(claim: &str) -> String {
    let test = Fixture::new(&told(&format!("(:test t {claim})"))).check().tests.remove(0);
    format!("{}: {}", test.verdict.name(), test.evidence.message)
}

#[test]
fn each_claim_says_what_shows_its_answer() {
    for (claim, expected) in [
        ("(possible (holds tam))", "yes: a play reaches `(holds tam)` in 1 move"),
        (
            "(never (and (lying) (holds tam)))",
            "yes: no play reaches `(and (lying) (holds tam))`: `(lying)` and `(holds tam)` exclude each other",
        ),
        (
            "(before (holds tam) (ending goal))",
            "yes: no play reaches `(ending goal)` before `(holds tam)`",
        ),
        (
            "(before (fire) (and (lying) (out tam)))",
            "yes: no play reaches `(and (lying) (out tam))` at all",
        ),
        ("(needed (not (fire)))", "no: a play wins in 2 moves without `(not (fire))`"),
        (
            "(possible (out tam) :avoiding (holds tam))",
            "no: no play that avoids `(holds tam)` reaches `(out tam)`",
        ),
        (
            "(recoverable (holds tam))",
            "no: after a play of 2 moves, of which the last is `(burn tam)`, `(holds tam)` is out of reach",
        ),
        (
            "(recoverable (not (fire)))",
            "yes: wherever a play goes on, `(not (fire))` can still be reached",
        ),
    ] {
        assert_eq!(answer(claim), expected);
    }
}

#[test]
fn a_test_that_fails_is_an_error_on_its_name_with_a_witness() {
    let failed = only(&told("(:test stays-in (never (out tam)))"), Rule::FailedTest);
    assert_eq!(failed.message, "the test `stays-in` fails: a play reaches `(out tam)` in 2 moves");
    assert_eq!((failed.level, failed.witness.unwrap().steps.len()), (Level::Error, 2));
}

#[test]
fn a_misspelt_name_cannot_make_a_test_pass() {
    for claim in ["(never (hold tam))", "(never (holds tom))", "(never (ending lost))"] {
        assert_eq!(
            outcome(&told(&format!("(:test t {claim})"))),
            "unknown-name => unknown unknown"
        );
    }
    for claim in [
        "(nevr (fire))",
        "(before (fire))",
        "(never (exists (?p - player) (and (out ?p) (ending goal))))",
    ] {
        assert_eq!(outcome(&told(&format!("(:test t {claim})"))), "syntax => unknown unknown");
    }
}

#[test]
fn a_test_that_is_not_settled_is_a_risk_of_its_own() {
    let text = told("(:test t (recoverable (out tam)))")
        + "\n== aem.toml\neffort = 0.000001\n[rules]\nincomplete = 'allow'";
    assert!(only(&text, Rule::UnsettledTest).is_open_risk());
    let timed = told("(:test t (never (fire)))").replace("(:init (lying)", "(:init (at 9 (lying))");
    assert!(only(&timed, Rule::UnsettledTest).is_open_risk());
}

#[test]
fn an_ending_out_of_reach_is_an_error_if_it_wins_and_a_note_if_it_loses() {
    let ending =
        |reward| told(&format!("(:ending both (and (lying) (holds tam)) :reward {reward})"));
    let [win, loss] = [1, -1].map(|reward| only(&ending(reward), Rule::UnreachableEnding));
    assert_eq!(
        win.message,
        "the ending `both` can never be reached: `(lying)` and `(holds tam)` exclude each other"
    );
    assert_eq!([win.level, loss.level], [Level::Error, Level::Note]);
}

#[test]
fn an_ending_that_another_always_cuts_short_says_so() {
    let text = told("(:ending early (holds tam)) (:ending late (and (out tam) (fire)))");
    assert_eq!(
        only(&text, Rule::UnreachableEnding).message,
        "the ending `late` can never be reached: the story always ends first, as it does in `early`"
    );
}

#[test]
fn a_loss_that_a_win_always_hides_is_reported() {
    let hidden =
        only(&told("(:ending singed (and (out tam) (fire)) :reward -1)"), Rule::HiddenEnding);
    assert_eq!(hidden.witness.unwrap().steps.len(), 2);
}

#[test]
fn an_order_that_goes_in_a_circle_is_reported_once() {
    let points =
        "(:plot-point a :when (holds tam) :after (b)) (:plot-point b :when (out tam) :after (a))";
    assert_eq!(
        only(&told(points), Rule::CircularOrder).message,
        "`:after` goes in a circle: `a` is after `b`, which is after `a`"
    );
}

#[test]
fn a_role_for_the_player_is_reported() {
    only(&told("(:role tam (take tam))"), Rule::PlayerRole);
}

#[test]
fn a_plan_must_end_where_it_says() {
    let planned = |plan: &str| {
        told("(:ending ashes (and (not (lying)) (not (holds tam))) :reward -1)")
            + "\n== p.plan\n"
            + plan
    };
    check(&planned(";;!ending: ashes\n(take tam)\n(burn tam)"));
    check(&planned(";;!ending: Goal\n(take tam)\n(leave tam)"));
    let wrong = |plan| only(&planned(plan), Rule::WrongEnding).message;
    assert_eq!(
        wrong(";;!ending: goal\n(take tam)\n(burn tam)"),
        "the plan should end in `goal`, but ends in `ashes`"
    );
    assert_eq!(
        wrong(";;!ending: goal\n(take tam)"),
        "the plan should end in `goal`, but after 1 step the story goes on"
    );
    assert_eq!(outcome(&planned(";;!ending: ashs\n(take tam)")), "unknown-name => reachable none");
    assert_eq!(outcome(&planned(";;!ending: goal\n(leave tam)")), "failed-step => reachable none");
}

#[test]
fn a_test_completes_claims_conditions_and_endings() {
    let offered = |test: &str| {
        let text = told(&format!("(:ending ashes (fire) :reward -1) (:test t {test})"));
        at_cursor(&text, |editor, file, at| {
            editor.completions(file, at).into_iter().map(|it| it.label).collect_vec()
        })
    };
    assert_eq!(offered("($0)"), ["possible", "never", "before", "needed", "recoverable"]);
    assert!(["holds", "ending"].iter().all(|it| offered("(never ($0))").contains(&it.to_string())));
    assert_eq!(offered("(never (holds $0))"), ["tam"]);
    assert_eq!(offered("(never (ending $0))"), ["ashes", "goal"]);
    assert_eq!(offered("(never (fire)) $0"), [":avoiding"]);
}

#[test]
fn renaming_an_ending_reaches_its_tests_and_its_plans() {
    let text = told("(:ending as$0hes (fire) :reward -1) (:test t (never (ending ashes)))")
        + "\n== p.plan\n;;!ending: ashes";
    let edits = at_cursor(&text, |editor, file, at| editor.rename(file, at, "cinders"));
    assert_eq!(edits.unwrap().len(), 3);
}

#[test]
fn a_lens_has_the_answer_and_opens_the_witness() {
    let lenses = at_cursor(&told("$0(:test t (never (out tam)))"), |editor, file, _| {
        editor.test_lenses(file)
    });
    assert_eq!(lenses[0].title, "fails: a play reaches (out tam) in 2 moves");
    assert!(lenses[0].plan.as_ref().unwrap().text.ends_with("(take tam)\n(leave tam)\n"));
}

#[test]
fn a_test_that_no_play_puts_to_the_test_is_reported() {
    let vacuous = only(&told("(:test t (never (out tam)) :avoiding (fire))"), Rule::VacuousTest);
    assert!(vacuous.message.ends_with("no play counts, since `(fire)` holds at the start"));
    only(&told("(:test t (before (fire) (and (lying) (out tam))))"), Rule::VacuousTest);
    assert_eq!(outcome(&told("(:test t (never (holds cook)))")), "conflict => unknown unknown");
}

#[test]
fn a_slip_in_the_header_does_not_leave_a_plan_untested() {
    for header in [";;!endng: goal", ";;!ending goal", "; !ending: goal"] {
        only(&format!("{KITCHEN}\n== p.plan\n{header}\n(take tam)"), Rule::Syntax);
    }
}

#[test]
fn an_ending_that_a_purse_cannot_pay_for_names_the_purse() {
    let text = "
== domain.pddl
(define (domain d) (:requirements :numeric-fluents) (:predicates (lit) (sailed) (slept)) (:functions (coins))
  (:action light :parameters () :precondition (>= (coins) 1) :effect (and (lit) (decrease (coins) 1)))
  (:action sail :parameters () :precondition (and (lit) (>= (coins) 2)) :effect (sailed))
  (:action sleep :parameters () :precondition (lit) :effect (slept)))
== problem.pddl
(define (problem p) (:domain d) (:init (= (coins) 2)) (:goal (slept)))
== problem.story
(define (story s) (:ending rich (sailed)))";
    let checked = Fixture::new(text).check();
    assert!(checked.diagnostics.iter().all(|it| it.rule != Rule::Trap));
    let message = only(text, Rule::UnreachableEnding).message;
    assert!(message.contains("`(>= (coins) 2)` is needed"), "{message}");
}
