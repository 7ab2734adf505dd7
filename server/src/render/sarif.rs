//! SARIF 2.1.0, with each witness as a code flow.

use std::ops::RangeInclusive;
use std::path::Path;

use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_ide::Checked;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Location, View};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// SARIF allows no empty flow, and GitHub no longer one. Either would have the whole file refused.
const STEPS_IN_A_FLOW: RangeInclusive<usize> = 1..=10_000;

impl View<'_> {
    pub(crate) fn sarif(&self, checked: &Checked) -> Value {
        let rule = |rule: &Rule| {
            json!({
                "id": rule.code(),
                "shortDescription": { "text": rule.summary() },
                "fullDescription": { "text": rule.explanation().split_whitespace().join(" ") },
                "help": { "text": rule.explanation(), "markdown": rule.explanation() },
                "defaultConfiguration": { "level": rule.level().name() },
            })
        };
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "aem",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Rule::ALL.iter().map(rule).collect::<Value>(),
                } },
                "columnKind": "unicodeCodePoints",
                "results": checked.diagnostics.iter().map(|it| self.result(it)).collect::<Value>(),
            }],
        })
    }

    fn result(&self, diagnostic: &Diagnostic) -> Value {
        // The schema wants no two alike.
        let related = diagnostic.related().unique().map(|it| self.place(it.span, &it.text));
        let mut result = json!({
            "ruleId": diagnostic.rule.code(),
            "level": diagnostic.level.name(),
            "message": message(&diagnostic.full_text()),
            "locations": [self.place(diagnostic.span, &diagnostic.message)],
            "partialFingerprints": { "aemCause/v1": self.workspace.fingerprint_of(diagnostic) },
            "relatedLocations": related.collect::<Value>(),
        });
        let steps = diagnostic.witness.as_ref().map_or(&[][..], |witness| &witness.steps);
        if STEPS_IN_A_FLOW.contains(&steps.len()) {
            let steps =
                steps.iter().map(|it| json!({ "location": self.place(it.action, &it.text) }));
            result["codeFlows"] =
                json!([{ "threadFlows": [{ "locations": steps.collect::<Value>() }] }]);
        }
        result
    }

    fn place(&self, span: Span, text: &str) -> Value {
        let Location { file, line, column, end_line, end_column } = self.locate(span);
        let scheme = if Path::new(&file).is_absolute() { "file://" } else { "" };
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        json!({
            "physicalLocation": {
                "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(&file, RESERVED)) },
                "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
            },
            "message": message(text),
        })
    }
}

/// In a SARIF message, square brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}
