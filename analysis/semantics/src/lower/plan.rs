//! Plan files: one `(step a b)` a line, perhaps with a time before it and a duration after.

use aem_diagnostics::FileId;
use aem_syntax::{List, Sexp, SyntaxKind, TextRange};

use super::Lowerer;
use crate::{Document, Name, Notes, Occurrence, Role, Signature, Symbol, SymbolKind, document};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub file: FileId,
    pub steps: Vec<PlanStep>,
    pub notes: Notes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanStep {
    pub range: TextRange,
    pub action: (Name, TextRange),
    pub arguments: Vec<(Name, TextRange)>,
}

pub fn plan(file: FileId, root: &List) -> Plan {
    let signature = Signature::default();
    let mut lowerer = Lowerer::new(file, &signature);
    for (key, kind) in [("domain", SymbolKind::Domain), ("problem", SymbolKind::Problem)] {
        if let Some((name, range)) = document::directive(root, key) {
            let occurrence = Occurrence { symbol: Symbol { kind, name }, role: Role::Read, range };
            lowerer.notes.occurrences.push(occurrence);
        }
    }
    let items = match Document::of(root) {
        Some(document) => {
            document.belongs_to().map(|it| lowerer.occurs(SymbolKind::Problem, Role::Read, &it));
            document.section(":steps").map(|steps| steps.tail()).unwrap_or_default()
        }
        None => root.items().collect(),
    };
    let mut steps = Vec::new();
    for item in items {
        match &item {
            Sexp::List(list) if list.is_headed("non-executed") => {
                list.lists().for_each(|it| _ = lowerer.step(&it))
            }
            Sexp::List(list) => steps.extend(lowerer.step(list)),
            Sexp::Word(word) if word.is(":") => {}
            _ if item.is(SyntaxKind::Number) || item.is(SyntaxKind::Duration) => {}
            _ if lowerer.notes.has_fault() => {}
            _ => lowerer.expected("a step in brackets, such as `(move hero hall)`", &item),
        }
    }
    Plan { file, steps, notes: lowerer.notes }
}

impl Lowerer<'_> {
    /// The value of an `expression` parameter, as the object that stands for it is named.
    fn literal_argument(&mut self, list: &List) -> String {
        let words = list.items().enumerate().map(|(place, item)| match item {
            Sexp::List(inner) => self.literal_argument(&inner),
            Sexp::Word(word) if word.is("not") => word.name().to_string(),
            Sexp::Word(word) => self
                .occurs(
                    if place == 0 { SymbolKind::Predicate } else { SymbolKind::Object },
                    Role::Read,
                    &word,
                )
                .to_string(),
        });
        format!("({})", words.collect::<Vec<_>>().join(" "))
    }

    fn step(&mut self, list: &List) -> Option<PlanStep> {
        let mut words = Vec::new();
        for item in list.items() {
            if let (Sexp::List(literal), false) = (&item, words.is_empty()) {
                words.push((self.literal_argument(literal).into(), literal.range()));
                continue;
            }
            let Some(word) = item.as_name() else {
                self.expected("a name", &item);
                return None;
            };
            let kind = if words.is_empty() { SymbolKind::Action } else { SymbolKind::Object };
            words.push((self.occurs(kind, Role::Read, word), word.range()));
        }
        if words.is_empty() {
            self.malformed(list.range(), "the step is empty");
            return None;
        }
        Some(PlanStep { range: list.range(), action: words.remove(0), arguments: words })
    }
}
