use aem_syntax::{MAX_DEPTH, SyntaxErrorKind, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DOMAIN: &str = "\
(define (domain lamp)
  (:predicates (lit ?l) (near ?a ?b))
  (:action press
    :parameters (?l ?p)
    :precondition (and (not (lit ?l)) (near ?p ?l))
    :effect (and (lit ?l)
                 (when (near ?l ?p) (lit ?p))
                 (near ?l ?l)))
  (:action wait
    :parameters ()
    :effect (and)))
";

/// The text with the parser's repairs written in.
fn repaired(text: &str) -> String {
    let mut text = text.to_owned();
    for error in parse(&text).errors.iter().rev() {
        let (start, end) = (usize::from(error.range.start()), usize::from(error.range.end()));
        match error.kind {
            SyntaxErrorKind::MissingClose { count, .. } => text.insert_str(end, &")".repeat(count)),
            SyntaxErrorKind::MissingOpen => text.insert(start, '('),
            _ => text.replace_range(start..end, ""),
        }
    }
    text
}

#[test]
fn every_missing_close_is_put_back_where_it_was() {
    for (offset, _) in DOMAIN.match_indices(')') {
        let damaged = format!("{}{}", &DOMAIN[..offset], &DOMAIN[offset + 1..]);
        assert_eq!(parse(&damaged).errors.len(), 1, "{damaged}");
        assert_eq!(repaired(&damaged), DOMAIN, "{damaged}");
    }
}

#[test]
fn every_missing_open_before_a_word_is_put_back() {
    for (offset, _) in DOMAIN.match_indices('(').filter(|(at, _)| !DOMAIN[*at..].starts_with("()"))
    {
        let damaged = format!("{}{}", &DOMAIN[..offset], &DOMAIN[offset + 1..]);
        assert_eq!(repaired(&damaged), DOMAIN, "{damaged}");
    }
}

#[test]
fn every_doubled_bracket_is_one_error() {
    for (offset, bracket) in DOMAIN.match_indices(['(', ')']) {
        let damaged = format!("{}{bracket}{}", &DOMAIN[..offset], &DOMAIN[offset..]);
        assert_eq!(parse(&damaged).errors.len(), 1, "{damaged}");
        assert_eq!(parse(&repaired(&damaged)).errors, [], "{damaged}");
    }
}

#[test]
fn faults_that_cancel_out_are_both_found() {
    let damaged = DOMAIN.replace("(lit ?l) (near", "(lit ?l (near").replace("(and)", "(and))");
    assert_eq!(repaired(&damaged), DOMAIN);
}

#[test]
fn a_plan_step_ends_with_its_line() {
    assert_eq!(repaired("(go a b\n(go b c)\n"), "(go a b)\n(go b c)\n");
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let text = "(a ".repeat(100_000) + &")".repeat(100_000);
    let parsed = parse(&text);
    let kinds: Vec<_> = parsed.errors.iter().map(|error| &error.kind).collect();
    assert_eq!(kinds, [&SyntaxErrorKind::TooDeep]);
    assert_eq!(parsed.root().0.descendants().count(), MAX_DEPTH + 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_round_trips(text in any::<String>()) {
        prop_assert_eq!(parse(&text).root().0.to_string(), text);
    }

    #[test]
    fn any_jumble_of_pddl_round_trips(
        text in r"(\(|\(|\)|\)| | |\n|define|:action|:effect|:init|and|not|\?x|at|-|;|1|é|\[){0,60}"
    ) {
        prop_assert_eq!(parse(&text).root().0.to_string(), text);
    }
}
