//! The outer shape of a file: what it defines, and its sections.

use aem_syntax::{List, Sexp, SyntaxKind, SyntaxToken, TextRange, Word, keywords};

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DocumentKind {
    Domain,
    Problem,
    Story,
    Plan,
}

impl DocumentKind {
    const ALL: [Self; 4] = [Self::Domain, Self::Problem, Self::Story, Self::Plan];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Domain => "domain",
            Self::Problem => "problem",
            Self::Story => "story",
            Self::Plan => "plan",
        }
    }
}

/// What pairing needs to know of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: DocumentKind,
    pub name: Option<Name>,
    /// A problem's domain; a story's or a plan's problem.
    pub belongs_to: Option<Name>,
}

/// A `(define (kind name) ...)`.
#[derive(Clone, Debug)]
pub struct Document {
    pub kind: DocumentKind,
    pub define: List,
    pub title: List,
}

impl Document {
    /// The file's first, or else a domain and its problem, in that order.
    pub fn all(root: &List) -> Vec<Self> {
        let mut defines = root.lists().filter(|list| list.is_headed("define")).map(Self::of);
        let Some(Some(first)) = defines.next() else { return Vec::new() };
        match (first.kind, defines.next().flatten()) {
            (DocumentKind::Domain, Some(it)) if it.kind == DocumentKind::Problem => vec![first, it],
            (DocumentKind::Problem, Some(it)) if it.kind == DocumentKind::Domain => vec![it, first],
            _ => vec![first],
        }
    }

    fn of(define: List) -> Option<Self> {
        let title = define.lists().next()?;
        let kind = DocumentKind::ALL.into_iter().find(|kind| title.is_headed(kind.keyword()))?;
        Some(Self { kind, define, title })
    }

    pub fn name(&self) -> Option<Word> {
        first_name(&self.title)
    }

    pub fn sections(&self) -> impl Iterator<Item = List> + use<> {
        self.define.lists().skip(1)
    }

    pub fn section(&self, keyword: &str) -> Option<List> {
        self.sections().find(|section| section.is_headed(keyword))
    }

    /// The actions and axioms, each of which is lowered by itself.
    pub fn items(&self) -> impl Iterator<Item = List> + use<> {
        self.sections().filter(|section| {
            section.head().is_some_and(|it| keywords::contains(keywords::ITEM_SECTIONS, it.text()))
        })
    }

    pub fn belongs_to(&self) -> Option<Word> {
        match self.kind {
            DocumentKind::Domain => None,
            DocumentKind::Problem => first_name(&self.section(":domain")?),
            DocumentKind::Story | DocumentKind::Plan => first_name(&self.section(":problem")?),
        }
    }
}

impl Header {
    /// A file with no `define` can only be a plan, which its name or its user must tell.
    pub fn all(root: &List, is_plan: bool) -> Vec<Self> {
        let documents = Document::all(root);
        if documents.is_empty() && is_plan {
            let belongs_to = directive(root, "problem").map(|(name, _)| name);
            return vec![Self { kind: DocumentKind::Plan, name: None, belongs_to }];
        }
        let header = |document: &Document| Self {
            kind: document.kind,
            name: document.name().map(|word| word.name()),
            belongs_to: document.belongs_to().map(|word| word.name()),
        };
        documents.iter().map(header).collect()
    }
}

fn first_name(list: &List) -> Option<Word> {
    list.items().nth(1).as_ref().and_then(Sexp::as_name).cloned()
}

/// The value of a `;;!key: value` comment, as vscode-pddl writes them.
pub fn directive(root: &List, key: &str) -> Option<(Name, TextRange)> {
    let tokens = root.0.children_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(|token| token.kind() == SyntaxKind::Comment).find_map(|it| read(&it, key))
}

fn read(comment: &SyntaxToken, key: &str) -> Option<(Name, TextRange)> {
    let (written, value) = comment.text().strip_prefix(";;")?.split_once(':')?;
    written.trim().strip_prefix('!').filter(|name| name.trim().eq_ignore_ascii_case(key))?;
    let start = comment.text_range().end() - aem_syntax::TextSize::of(value.trim_start());
    let value = value.trim();
    Some((value.to_lowercase().into(), TextRange::at(start, aem_syntax::TextSize::of(value))))
}
