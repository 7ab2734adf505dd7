//! A story file's tests.

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange};

use super::Lowerer;
use crate::claims::{self, Assertion, Claim};
use crate::{Formula, Name, Role, SymbolKind};

const CLAIMS: [&str; 5] = ["possible", "never", "before", "needed", "recoverable"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestSource {
    pub name: Name,
    pub name_range: TextRange,
    /// Of the whole section.
    pub range: TextRange,
    /// Its `(ending NAME)`s are as they are written.
    pub claim: Claim,
}

impl Lowerer<'_> {
    pub(super) fn test(&mut self, section: &List, earlier: &[TestSource]) -> Option<TestSource> {
        let items = section.tail();
        let (Some(word), Some(Sexp::List(written))) =
            (items.first().and_then(Sexp::as_name), items.get(1))
        else {
            self.malformed(section.focus(), "expected `(:test NAME CLAIM)`");
            return None;
        };
        let name = self.occurs(SymbolKind::Test, Role::Declaration, word);
        if earlier.iter().any(|test| test.name == name) {
            let message = format!("a second test named `{name}`");
            self.report(self.diagnostic(Rule::Duplicate, word.range(), message));
        }
        self.next_slot = 0;
        self.is_in_claim = true;
        let claim = self.claim(written, &items[2..]);
        self.is_in_claim = false;
        Some(TestSource { name, name_range: word.range(), range: section.range(), claim: claim? })
    }

    /// `:avoiding` may stand after the claim's closing bracket, or before it.
    fn claim(&mut self, written: &List, after: &[Sexp]) -> Option<Claim> {
        let kind = written.head().map(|head| head.name()).unwrap_or_default();
        if !CLAIMS.contains(&kind.as_str()) {
            let all = wording::series(CLAIMS.map(wording::code), "or");
            let range = written.head().map_or(written.focus(), |head| head.range());
            let unknown =
                self.diagnostic(Rule::Syntax, range, format!("a claim starts with {all}"));
            self.report(unknown.did_you_mean(wording::nearest(&kind, CLAIMS)));
            return None;
        }
        let items = written.tail();
        let is_a_field = |item: &Sexp| item.is(SyntaxKind::Keyword);
        let (arguments, inside) =
            items.split_at(items.iter().position(is_a_field).unwrap_or(items.len()));
        let conditions: Vec<Formula> = arguments.iter().map(|it| self.formula(it)).collect();
        let fields = self.fields(&[inside, after].concat(), &[":avoiding"]);
        let avoided = fields.get(":avoiding").map(|it| self.formula(it));
        let assertion = match (kind.as_str(), &conditions[..]) {
            ("possible", [it]) => Assertion::Possible(it.clone()),
            ("never", [it]) => Assertion::Never(it.clone()),
            ("before", [first, second]) => Assertion::Before(first.clone(), second.clone()),
            ("needed", [it]) => Assertion::Needed(it.clone()),
            ("recoverable", [it]) => Assertion::Recoverable(it.clone()),
            _ => {
                let usage = if kind == "before" { "EARLIER LATER" } else { "CONDITION" };
                let found = wording::count(conditions.len(), "condition");
                let message = format!("expected `({kind} {usage})`, found {found}");
                self.malformed(written.focus(), message);
                return None;
            }
        };
        Some(Claim { assertion, avoided })
    }

    /// The linker checks the name.
    pub(super) fn mention_of_ending(&mut self, list: &List) -> Option<Formula> {
        let [written] = self.arguments(list, "(ending NAME)")?;
        let Some(word) = written.as_name() else {
            self.expected("the name of an ending", &written);
            return None;
        };
        // The ending's own variables would take the slots of those around it.
        if !self.scope.is_empty() {
            self.malformed(list.focus(), "`(ending NAME)` cannot stand inside a quantifier");
        }
        Some(Formula::Atom(claims::mention_of(&self.occurs(SymbolKind::Ending, Role::Read, word))))
    }
}
