use aem_diagnostics::{Level, Rule};

use crate::fixture::{KITCHEN, kitchen, only, outcome};

#[test]
fn a_comment_silences_the_form_below_it_or_beside_it() {
    for change in [
        ("  (:action burn", "  ; aem: allow(dead-end) by design\n  (:action burn"),
        ("(not (holds ?p)))\n", "(not (holds ?p))) ;aem:allow(dead-end)\n"),
    ] {
        assert_eq!(outcome(&kitchen(&[change])), " => reachable avoidable");
    }
}

#[test]
fn a_comment_that_silences_nothing_is_reported() {
    let text = kitchen(&[("  (:action take", "  ; aem: allow(dead-end)\n  (:action take")]);
    assert_eq!(outcome(&text), "unused-suppression dead-end => reachable avoidable");
    assert!(
        only(&text.replace("dead-end", "deadend"), Rule::UnusedSuppression)
            .message
            .ends_with("did you mean `dead-end`?")
    );
}

#[test]
fn the_config_sets_levels_and_effort() {
    let with = |config: &str| format!("{KITCHEN}== aem.toml\n{config}");
    assert_eq!(only(&with("[rules]\ndead-end = 'error'"), Rule::DeadEnd).level, Level::Error);
    assert_eq!(
        outcome(&with("effort = 2\n[rules]\ndead-end = 'allow'")),
        " => reachable avoidable"
    );
    for mistake in [
        "efort = 2",
        "effort = -1",
        "trap-size = 4",
        "[rules]\nsyntax = 'allow'",
        "[rules]\nsoftlok = 'note'",
        "[[world]]\ndomain = 'no.pddl'\nproblem = 'problem.pddl'",
    ] {
        assert_eq!(only(&with(mistake), Rule::InvalidConfig).level, Level::Error, "{mistake}");
    }
}

#[test]
fn a_comment_covers_one_action_of_two_on_a_line() {
    let wait = "(:action wait :parameters () :effect (and))";
    let above =
        kitchen(&[("(:action burn", &format!("; aem: allow(dead-end)\n{wait} (:action burn"))]);
    let after = kitchen(&[(
        "(not (holds ?p)))",
        &format!("(not (holds ?p))) {wait} ; aem: allow(dead-end)"),
    )]);
    assert_eq!(outcome(&above), "unused-suppression dead-end => reachable avoidable");
    assert_eq!(outcome(&after), "dead-end unused-suppression => reachable avoidable");
}
