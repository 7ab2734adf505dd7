//! A file at a glance: its symbols, its tokens and its folds.

use aem_diagnostics::{FileId, Span};
use aem_semantics::{Document, Name, Occurrence, Role, SymbolKind};
use aem_syntax::{List, SyntaxKind, TextRange};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Editor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    /// `None` for a section.
    pub kind: Option<SymbolKind>,
    pub range: TextRange,
    pub name_range: TextRange,
    pub children: Vec<Outline>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub range: TextRange,
    pub kind: SymbolKind,
    pub is_declaration: bool,
    /// For a predicate that nothing changes.
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub is_comment: bool,
}

impl Editor<'_> {
    /// What the file declares, other than variables, in order.
    fn declared(&self, file: FileId) -> Vec<&Occurrence> {
        let all = self.notes(file).flat_map(|notes| &notes.occurrences);
        let named = all.filter(|it| {
            it.role == Role::Declaration && !matches!(it.symbol.kind, SymbolKind::Variable(_))
        });
        named.sorted_by_key(|occurrence| occurrence.range.start()).collect()
    }

    /// One for each document in the file.
    pub fn outline(&self, file: FileId) -> Vec<Outline> {
        let declared = self.declared(file);
        let symbol = |it: &Occurrence, range: TextRange| Outline {
            name: it.symbol.name.to_string(),
            kind: Some(it.symbol.kind),
            range,
            name_range: it.range,
            children: Vec::new(),
        };
        let section = |list: List| {
            let range = list.range();
            let head = list.head()?;
            let inside =
                declared[declared.partition_point(|it| it.range.start() < range.start())..].iter();
            let inside = inside.take_while(|it| range.contains_range(it.range)).collect_vec();
            Some(match inside[..] {
                [only]
                    if matches!(
                        only.symbol.kind,
                        SymbolKind::Action | SymbolKind::Task | SymbolKind::Method
                    ) || only.symbol.kind.is_of_story() =>
                {
                    symbol(only, range)
                }
                _ => {
                    let children = inside.iter().map(|it| symbol(it, it.range)).collect();
                    Outline {
                        name: head.name().to_string(),
                        kind: None,
                        range,
                        name_range: head.range(),
                        children,
                    }
                }
            })
        };
        let outline = |document: Document| Outline {
            name: document
                .name()
                .map_or(document.kind.keyword().to_owned(), |it| it.name().to_string()),
            kind: Some(SymbolKind::Domain),
            range: document.define.range(),
            name_range: document.title.range(),
            children: document.sections().filter_map(&section).collect(),
        };
        self.workspace.documents(file).into_iter().map(outline).collect()
    }

    /// The declarations in all files whose names have the letters of `query`, in order.
    pub fn search(&self, query: &str) -> Vec<(Name, SymbolKind, Span)> {
        let query = query.to_lowercase();
        let matches = |name: &str| {
            let mut letters = name.chars();
            query.chars().all(|wanted| letters.any(|letter| letter == wanted))
        };
        let declared = self
            .layout
            .files
            .iter()
            .flat_map(|&file| self.declared(file).into_iter().map(move |it| (file, it)));
        let found = declared.filter(|(_, occurrence)| matches(&occurrence.symbol.name));
        found
            .map(|(file, it)| (it.symbol.name.clone(), it.symbol.kind, Span::new(file, it.range)))
            .collect()
    }

    pub fn tokens(&self, file: FileId) -> Vec<Token> {
        let writes = self
            .lowered(file)
            .into_iter()
            .flat_map(|it| it.domain.notes.of_kind(SymbolKind::Predicate));
        let changing: FxHashSet<&Name> =
            writes.filter(|it| it.role == Role::Write).map(|it| &it.symbol.name).collect();
        let token = |it: &Occurrence| Token {
            range: it.range,
            kind: it.symbol.kind,
            is_declaration: it.role == Role::Declaration,
            is_static: it.symbol.kind == SymbolKind::Predicate
                && !changing.contains(&it.symbol.name),
        };
        let tokens = self.notes(file).flat_map(|notes| &notes.occurrences).map(token);
        tokens
            .sorted_by_key(|token| token.range.start())
            .dedup_by(|left, right| left.range == right.range)
            .collect()
    }

    pub fn folds(&self, file: FileId) -> Vec<Fold> {
        let index = self.workspace.line_index(file);
        let elements = self.workspace.parse(file).root().0.descendants_with_tokens();
        let foldable =
            elements.filter(|it| matches!(it.kind(), SyntaxKind::List | SyntaxKind::Comment));
        let folds = foldable.map(|element| Fold {
            first_line: index.line_col(element.text_range().start()).line,
            last_line: index.line_col(element.text_range().end()).line,
            is_comment: element.kind() == SyntaxKind::Comment,
        });
        let folds = folds.coalesce(|above, below| match above.is_comment && below.is_comment {
            true if above.last_line + 1 == below.first_line => {
                Ok(Fold { last_line: below.last_line, ..above })
            }
            _ => Err((above, below)),
        });
        folds
            .filter(|fold| fold.last_line > fold.first_line)
            .unique_by(|fold| fold.first_line)
            .collect()
    }
}
