//! What domains, problems and stories share: a `define` that holds sections.

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, Word, keywords};

use super::Lowerer;
use crate::link::requirements::REQUIREMENTS;
use crate::{Document, DocumentKind, Name, document, edits};

impl Lowerer<'_> {
    /// Checks the outer shape, and gives the sections that are in `known`, with their keywords.
    pub(super) fn sections(&mut self, document: &Document, known: &[&str]) -> Vec<(Name, List)> {
        self.check_outside(document);
        if document.name().is_none() || document.title.items().count() != 2 {
            let message = format!("expected `({} NAME)`", document.kind.keyword());
            self.malformed(document.title.focus(), message);
        }
        let mut sections: Vec<(Name, List)> = Vec::new();
        for item in document.define.items().skip(1) {
            let head = item.as_list().and_then(List::head);
            match (&item, head.filter(|head| head.kind() == SyntaxKind::Keyword)) {
                (Sexp::List(list), _) if *list == document.title => {}
                (Sexp::List(list), Some(head)) if keywords::contains(known, head.text()) => {
                    self.check_place(document.kind, list, &head, &sections);
                    sections.push((head.name(), list.clone()));
                }
                (Sexp::List(_), Some(head)) if keywords::is_section(head.text()) => {
                    let kind = document.kind.keyword();
                    let message = format!("`{}` does not belong in a {kind}", head.name());
                    self.malformed(head.range(), message);
                }
                (Sexp::List(list), Some(head)) => {
                    self.unknown_keyword(&head, known);
                    self.mention(&list.tail());
                }
                (Sexp::List(list), None) if known.iter().any(|it| list.is_headed(&it[1..])) => {
                    self.malformed(list.focus(), "a section's keyword starts with `:`");
                }
                _ => self.expected(&format!("a section such as `({} ...)`", known[0]), &item),
            }
        }
        sections
    }

    fn check_outside(&mut self, document: &Document) {
        let Some(root) = document.define.parent() else { return };
        if let Some((_, range)) = document::directive(&root, "pre-parsing") {
            self.unsupported("a `;;!pre-parsing` template", range);
        }
        let documents = Document::all(&root);
        let is_read = |list: &List| documents.iter().any(|it| it.define == *list);
        let is_stray = |item: &Sexp| {
            item.as_list().is_none_or(|it| !is_read(it) && !it.is_headed("in-package"))
        };
        match root.items().find(is_stray) {
            Some(Sexp::List(list)) if list.is_headed("define") => {
                self.malformed(
                    list.focus(),
                    "only a domain and one problem can share a file: give this its own",
                );
            }
            Some(stray) => self.malformed(stray.focus(), "this text is outside the `define`"),
            None => {}
        }
    }

    fn check_place(&mut self, kind: DocumentKind, list: &List, head: &Word, seen: &[(Name, List)]) {
        let order = edits::section_order(kind);
        let rank = |name: &str| order.iter().position(|it| *it == name).unwrap_or(order.len());
        let name = head.name();
        if rank(&name) == order.len() {
            return;
        }
        if seen.iter().any(|(other, _)| *other == name) {
            let is_single = matches!(name.as_str(), ":goal" | ":domain" | ":htn");
            let rule = if is_single { Rule::Conflict } else { Rule::Duplicate };
            self.report(self.diagnostic(rule, head.range(), format!("a second `{name}` section")));
        } else if let Some((other, target)) = seen.iter().find(|(it, _)| {
            rank(it) > rank(&name) && !keywords::INTENTION_SECTIONS.contains(&it.as_str())
        }) {
            // One section that comes too early is one slip, however many it has overtaken.
            let message = format!("`{name}` belongs before `{other}`");
            let suffix = format!("before `{other}`");
            if self.notes.diagnostics.iter().any(|it| it.message.ends_with(&suffix)) {
                return;
            }
            let edits = edits::move_before(self.file, list, target).into_iter().flatten();
            let diagnostic = self.diagnostic(Rule::Nonstandard, head.range(), message);
            self.report(diagnostic.safe_fix("Move the section", edits));
        }
    }

    /// A section's contents, less any repeat of its own keyword.
    pub(super) fn section_items(&mut self, section: &List) -> Vec<Sexp> {
        let mut items = section.tail();
        let Some(head) = section.head() else { return items };
        items.retain(|item| {
            let is_repeat = item.as_word().is_some_and(|word| word.is(head.text()));
            if is_repeat {
                let message = format!("`{}` is written twice", head.name());
                let diagnostic = self.diagnostic(Rule::Duplicate, item.range(), message);
                self.report(diagnostic.safe_fix("Remove it", edits::remove(self.file, item, item)));
            }
            !is_repeat
        });
        items
    }

    pub(super) fn requirements(&mut self, section: &List) -> Vec<Name> {
        let mut listed = Vec::new();
        for item in self.section_items(section) {
            let Some(word) = item.as_word() else {
                self.expected("a requirement such as `:typing`", &item);
                continue;
            };
            let name = word.name();
            let known = || REQUIREMENTS.iter().map(|(name, _)| *name);
            if known().any(|it| it == name) {
                listed.push(name);
                continue;
            }
            let near = wording::nearest(&name, known());
            listed.extend(near.map(Name::from));
            let message = format!("`{name}` is not a requirement that aem knows");
            let diagnostic = self.diagnostic(Rule::UnknownRequirement, word.range(), message);
            self.report(diagnostic.did_you_mean(near));
        }
        listed
    }
}
