//! `a b - room c - (either key coin)`.

use aem_diagnostics::{Edit, Rule};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word};

use super::Lowerer;
use crate::{Name, Role, SymbolKind, Types, edits};

pub(super) struct Entry {
    pub(super) word: Word,
    pub(super) types: Types,
    /// The dash and the type after it.
    pub(super) annotation: Option<[Sexp; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredObject {
    pub name: Name,
    pub type_name: Name,
    pub range: TextRange,
    /// Takes the declaration out of its list.
    pub(crate) removal: Option<Edit>,
}

impl Lowerer<'_> {
    pub(super) fn typed_list(&mut self, items: &[Sexp]) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut untyped = 0;
        let mut items = items.iter();
        while let Some(item) = items.next() {
            match item {
                Sexp::Word(dash) if dash.kind() == SyntaxKind::Dash => {
                    let Some(written) = items.next() else {
                        self.malformed(dash.range(), "expected a type after `-`");
                        break;
                    };
                    let types = self.annotation(dash, written);
                    for entry in &mut entries[untyped..] {
                        entry.types = types.clone();
                        entry.annotation = Some([item.clone(), written.clone()]);
                    }
                    untyped = entries.len();
                }
                Sexp::Word(word) if self.lacks_dash(word, &entries[untyped..]) => {
                    let message = format!("the type `{}` needs a `-` before it", word.name());
                    let edit = Edit::insert(self.file, word.range().start(), "- ");
                    self.report(
                        self.diagnostic(Rule::Syntax, word.range(), message)
                            .offer("Add the dash", [edit]),
                    );
                    let types = Types(vec![self.occurs(SymbolKind::Type, Role::Read, word)]);
                    for entry in &mut entries[untyped..] {
                        entry.types = types.clone();
                    }
                    untyped = entries.len();
                }
                Sexp::Word(word) if item.as_name().is_some() || item.is(SyntaxKind::Variable) => {
                    entries.push(Entry {
                        word: word.clone(),
                        types: Types::any(),
                        annotation: None,
                    });
                }
                _ => self.expected("a name", item),
            }
        }
        entries
    }

    /// `?r room`.
    fn lacks_dash(&self, word: &Word, untyped: &[Entry]) -> bool {
        untyped.last().is_some_and(|entry| entry.word.kind() == SyntaxKind::Variable)
            && word.kind() == SyntaxKind::Name
            && self.signature.hierarchy.contains(&word.name())
    }

    fn annotation(&mut self, dash: &Word, written: &Sexp) -> Types {
        self.needs(":typing", dash.range().cover(written.focus()));
        if let Some(name) = written.as_name().filter(|it| it.range().start() == dash.range().end())
        {
            let range = dash.range().cover(name.range());
            let message = format!("`-{0}` is read as `- {0}`", name.text());
            let edit = Edit::insert(self.file, dash.range().end(), " ");
            let diagnostic = self.diagnostic(Rule::Nonstandard, range, message);
            self.report(diagnostic.safe_fix("Add the space", [edit]));
        }
        if let Some(name) = dash.0.prev_token().filter(|token| token.kind().is_word()) {
            let message = format!("`{0}-` is read as `{0} -`", name.text());
            let diagnostic =
                self.diagnostic(Rule::Nonstandard, name.text_range().cover(dash.range()), message);
            self.report(
                diagnostic.safe_fix(
                    "Add the space",
                    [Edit::insert(self.file, dash.range().start(), " ")],
                ),
            );
        }
        let members = match written {
            Sexp::List(list) if list.is_headed("either") && list.items().count() > 1 => list.tail(),
            _ => vec![written.clone()],
        };
        let names: Vec<Name> = members.iter().filter_map(|it| self.type_name(it)).collect();
        if names.is_empty() { Types::any() } else { Types(names) }
    }

    fn type_name(&mut self, item: &Sexp) -> Option<Name> {
        let Some(word) = item.as_name() else {
            self.expected("a type", item);
            return None;
        };
        Some(self.signature.hierarchy.meaning_of(self.occurs(SymbolKind::Type, Role::Read, word)))
    }

    /// The names of `:types`, `:constants` or `:objects`, each with one type.
    pub(super) fn typed_names(&mut self, items: &[Sexp]) -> Vec<Entry> {
        let mut entries = self.typed_list(items);
        entries.retain(|entry| {
            if entry.word.kind() == SyntaxKind::Variable {
                self.expected("a name", &Sexp::Word(entry.word.clone()));
            } else if entry.types.0.len() > 1 {
                self.unsupported("`either` as a parent or as an object's type", entry.word.range());
            }
            entry.word.kind() != SyntaxKind::Variable
        });
        entries
    }

    pub(super) fn objects(&mut self, section: &List) -> Vec<DeclaredObject> {
        let items = self.section_items(section);
        let entries = self.typed_names(&items);
        let mut objects = Vec::with_capacity(entries.len());
        for group in entries.chunk_by(|left, right| left.annotation == right.annotation) {
            for entry in group {
                let word = Sexp::Word(entry.word.clone());
                let last = match (&entry.annotation, group) {
                    (Some([_, written]), [_]) => written,
                    _ => &word,
                };
                let removal = match group {
                    // Removing each name of a group at once would leave its type to the group before.
                    [first, second, ..] if entry.word == first.word => {
                        Some(edits::remove_in_favour_of(self.file, &first.word, &second.word))
                    }
                    _ => edits::remove(self.file, &word, last),
                };
                objects.push(DeclaredObject {
                    name: self.occurs(SymbolKind::Object, Role::Declaration, &entry.word),
                    type_name: entry.types.0[0].clone(),
                    range: entry.word.range(),
                    removal,
                });
            }
        }
        objects
    }
}
