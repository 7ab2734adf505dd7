//! The words of a story file.

use aem_diagnostics::Rule;

use crate::fixture::{kitchen, only, outcome};

fn story(sections: &str) -> String {
    format!("{}== s.story\n(define (story s) (:problem escape) {sections})", kitchen(&[]))
}

#[test]
fn sound_wording_changes_no_finding() {
    let sections = r#"(:aim "Get out.") (:wording (holds ?who) "?Who has it" "?who lacks it") (:wording (out tam) "Tam is out")
        (:refusal leave "?p stays.") (:refusal leave holds "?p needs it.") (:verbs take "let ?p have it")"#;
    assert_eq!(outcome(&story(sections)), outcome(&story("")));
}

#[test]
fn a_slip_in_wording_is_named() {
    for (sections, rule, message) in [
        (r#"(:wording (hold ?x) "")"#, Rule::UnknownName, "no predicate, function or task `hold`"),
        (r#"(:wording (holds) "")"#, Rule::Syntax, "`holds` takes 1 argument"),
        (r#"(:wording (holds ?x) "?y has it")"#, Rule::UnboundVariable, "`?y` is not an argument"),
        (r#"(:wording holds "")"#, Rule::Syntax, "expected `(:wording (FACT)"),
        (r#"(:refusal leave "?q stays.")"#, Rule::UnboundVariable, "no parameter `?q`"),
        (r#"(:refusal leave hold "No.")"#, Rule::UnknownName, "`hold`"),
        (r#"(:verbs take "grab ?q")"#, Rule::UnboundVariable, "no parameter `?q`"),
        ("(:aim)", Rule::Syntax, "expected `(:aim"),
    ] {
        let found = only(&story(sections), rule).message;
        assert!(found.contains(message), "{sections}: {found}");
    }
}
