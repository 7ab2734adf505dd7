use aem_syntax::{SyntaxKind, format, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn formatted(text: &str) -> Option<String> {
    format(&parse(text), "\n")
}

fn tokens(text: &str) -> Vec<(SyntaxKind, String)> {
    let tokens = parse(text).root().0.descendants_with_tokens().filter_map(|it| it.into_token());
    let kept = tokens.filter(|token| token.kind() != SyntaxKind::Whitespace);
    kept.map(|token| (token.kind(), token.text().trim_end().to_owned())).collect()
}

#[test]
fn lays_out_sections_fields_and_long_formulas() {
    let text = "; a lamp  \n\n\n( define (domain lamp) (:types lamp -thing\nthing )\n\t(:predicates\n(lit ?l)  ; on\n) \
        (:action press :parameters (?lamp ?person) :precondition (and (not (lit ?lamp)) (near ?person ?lamp) \
        (connected-to-the-mains ?lamp) (awake ?person)) :effect (and\n(lit ?lamp)\n)\n)\n)";
    let expected = "\
; a lamp

(define (domain lamp)
  (:types lamp - thing
          thing)
  (:predicates
    (lit ?l) ; on
  )
  (:action press
    :parameters (?lamp ?person)
    :precondition (and (not (lit ?lamp))
                       (near ?person ?lamp)
                       (connected-to-the-mains ?lamp)
                       (awake ?person))
    :effect (and
      (lit ?lamp))))
";
    assert_eq!(formatted(text).as_deref(), Some(expected));
}

#[test]
fn keeps_a_plans_times_and_its_line_ends() {
    assert_eq!(
        format(&parse("0.5:(go  a)[1]\r\n (go b)"), "\r\n").as_deref(),
        Some("0.5: (go a) [1]\r\n(go b)\r\n")
    );
}

#[test]
fn leaves_a_damaged_file_alone() {
    assert_eq!(formatted("(define (domain d)"), None);
}

fn expression() -> impl Strategy<Value = String> {
    let word = r"and|forall|:action|:effect|:init|-|-a|, |1|\?x|é|[a-z]{1,40}|;[ a(]{0,4}\n";
    word.prop_recursive(5, 80, 9, |inner| {
        let items = prop::collection::vec((inner, " | | | | |\n|\t|\r\n\n"), 0..9);
        items.prop_map(|items| {
            items.into_iter().fold("(".to_owned(), |text, (it, space)| text + &it + &space) + ")"
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn keeps_every_token_and_is_idempotent(body in expression()) {
        let text = format!("(define (domain d) (:goal {body}))");
        if let Some(once) = formatted(&text) {
            prop_assert_eq!(tokens(&once), tokens(&text));
            prop_assert_eq!(formatted(&once), Some(once));
        }
    }
}
