//! Witnesses that were written as plan files, once the world has changed.

use aem_diagnostics::{Change, Rule};

use crate::fixture::{Fixture, at_cursor, kitchen, only, outcome};

const NAMES: &str = ";;!domain: kitchen\n;;!problem: escape\n";
const STEPS: &str = "(take tam)\n(burn tam)";
const MENDED: &str = "the `dead-end` by `(burn tam)` is mended, so this witness can be deleted";
const FORBID: (&str, &str) = ("(and (holds ?p) (fire))", "(and (holds ?p) (fire) (out ?p))");

/// The one that the quick fix on `burn` writes.
fn witness() -> String {
    at_cursor(&kitchen(&[("burn", "bu$0rn")]), |editor, file, offset| {
        let found = editor.workspace.check(editor.layout, editor.analyses).diagnostics;
        let cursor = aem_diagnostics::Span::new(file, aem_syntax::TextRange::empty(offset));
        let file = editor.actions(cursor, &found).into_iter().find_map(|it| it.opens);
        format!("== any-name.plan\n{}", file.expect("a witness").text)
    })
}

fn message(changes: &[(&str, &str)]) -> String {
    only(&(kitchen(changes) + &witness()), Rule::OutdatedWitness).message
}

fn has(text: &str, rule: Rule) -> bool {
    Fixture::new(text).check().diagnostics.iter().any(|it| it.rule == rule)
}

#[test]
fn a_witness_is_marked_while_its_bug_is_there() {
    let text = kitchen(&[]) + &witness();
    assert_eq!(outcome(&text), "dead-end-step dead-end => reachable avoidable");
    assert!(!has(&text, Rule::OutdatedWitness));
}

#[test]
fn a_witness_says_that_its_bug_is_mended_and_offers_to_go() {
    let text = kitchen(&[FORBID]) + &witness();
    let found = only(&text, Rule::OutdatedWitness);
    assert_eq!(found.message, format!("{MENDED}: step 2 fails: `(out tam)` does not hold"));
    assert_eq!(found.fixes[0].change, Change::DeleteFile(found.span.file));
    assert!(!has(&text, Rule::FailedStep));

    let way_back = (":effect (not (holds ?p))", ":effect (and (not (holds ?p)) (lying))");
    assert_eq!(message(&[way_back]), MENDED);
    let removed = ("(:action burn", "; (:action burn");
    assert_eq!(message(&[removed]), format!("{MENDED}: there is no action `burn`"));
}

#[test]
fn a_witness_that_breaks_while_its_bug_stays_is_not_called_mended() {
    let renamed = ("(:action burn", "(:action incinerate");
    let other_way = ("(:init (lying)", "(:init (holds tam)");
    let unwinnable = ("(:init (lying)", "(:init");
    for change in [renamed, other_way, unwinnable] {
        let message = message(&[change]);
        assert!(message.starts_with("this witness is out of date: "), "{message}");
    }
}

#[test]
fn a_stored_witness_without_its_header_is_known_by_its_name_and_form() {
    for name in ["problem-dead-end", "problem-dead-end-2"] {
        let text = kitchen(&[FORBID]) + &format!("== {name}.plan\n{NAMES}{STEPS}");
        assert!(only(&text, Rule::OutdatedWitness).message.starts_with(MENDED));
        assert!(!has(&text, Rule::FailedStep));
    }
}

#[test]
fn a_plan_of_the_authors_own_that_breaks_is_an_error() {
    for plan in [
        format!("== problem.plan\n{NAMES}{STEPS}"),
        format!("== problem-dead-end.plan\n{STEPS}"),
        format!("== problem-test.plan\n{NAMES}{STEPS}"),
        format!("== problem-dead-end.plan\n{NAMES}; Mine.\n{STEPS}"),
        witness() + "(douse cook)",
        witness() + ";;!ending: goal",
    ] {
        let text = kitchen(&[FORBID]) + &plan;
        assert!(has(&text, Rule::FailedStep) && !has(&text, Rule::OutdatedWitness), "{plan}");
    }
}

#[test]
fn the_witness_of_a_failed_test_is_mended_once_the_test_passes() {
    let story = "== s.story\n(define (story s) (:test kept (never (and (not (lying)) (not (holds tam))))))\n";
    let plan = format!("== a.plan\n;;!witness: failed-test, 2 steps\n{STEPS}");
    assert!(!has(&(kitchen(&[]) + story + &plan), Rule::OutdatedWitness));
    let found = only(&(kitchen(&[FORBID]) + story + &plan), Rule::OutdatedWitness);
    assert!(found.message.starts_with("the `failed-test` is mended"));
}
