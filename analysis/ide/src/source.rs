//! Salsa's inputs: each file, and the list of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aem_diagnostics::{FileId, Span};
use aem_semantics::{Document, DocumentKind, Header};
use aem_syntax::{Parse, TextRange, TextSize};
use line_index::LineIndex;
use salsa::Database;

use crate::{BASELINE_FILE, CONFIG_FILE, index_lines, with_line_feeds};

#[salsa::input]
pub(crate) struct SourceFile {
    #[returns(copy)]
    pub(crate) id: FileId,
    #[returns(deref)]
    pub(crate) path: PathBuf,
    pub(crate) status: Status,
    #[returns(deref)]
    pub(crate) text: String,
    /// Set along with the text. Pairing reads those of every file, and were they a query, each
    /// keystroke would have salsa follow all of them back to their texts.
    #[returns(deref)]
    pub(crate) headers: Vec<Header>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Status {
    Read,
    Unreadable(String),
    /// Salsa never frees an input, so the file keeps its own for when it comes back.
    Removed,
}

#[salsa::input(singleton)]
pub(crate) struct FileList {
    pub(crate) by_path: BTreeMap<PathBuf, SourceFile>,
}

pub(crate) fn file_at(db: &dyn Database, path: &Path) -> Option<SourceFile> {
    FileList::get(db).by_path(db).get(path).copied().filter(|file| file.exists(db))
}

/// In the order of their paths.
pub(crate) fn all_files(db: &dyn Database) -> impl Iterator<Item = SourceFile> {
    FileList::get(db).by_path(db).values().copied().filter(|file| file.exists(db))
}

#[salsa::tracked]
fn parse(db: &dyn Database, file: SourceFile) -> Parse {
    let parse = if file.has_plan_name(db) { aem_syntax::parse_plan } else { aem_syntax::parse };
    parse(&with_line_feeds(file.text(db)))
}

#[salsa::tracked]
fn lines(db: &dyn Database, file: SourceFile) -> LineIndex {
    index_lines(file.text(db))
}

impl SourceFile {
    pub(crate) fn exists(self, db: &dyn Database) -> bool {
        *self.status(db) != Status::Removed
    }

    pub(crate) fn folder(self, db: &dyn Database) -> &Path {
        self.path(db).parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn is_config(self, db: &dyn Database) -> bool {
        self.path(db).file_name().is_some_and(|name| name == CONFIG_FILE)
    }

    pub(crate) fn is_baseline(self, db: &dyn Database) -> bool {
        self.path(db).ends_with(BASELINE_FILE)
    }

    /// Whether it says how to check worlds, and is no part of one.
    pub(crate) fn is_setting(self, db: &dyn Database) -> bool {
        self.is_config(db) || self.is_baseline(db)
    }

    /// Any but the names of other kinds, since Fast Downward calls its plans `sas_plan`.
    fn has_plan_name(self, db: &dyn Database) -> bool {
        let extension = self.path(db).extension().unwrap_or_default();
        !["pddl", "hddl", "story"].iter().any(|it| extension.eq_ignore_ascii_case(it))
    }

    pub(crate) fn span(self, db: &dyn Database, range: TextRange) -> Span {
        Span::new(self.id(db), range)
    }

    pub(crate) fn parse(self, db: &dyn Database) -> &Parse {
        parse(db, self)
    }

    pub(crate) fn line_index(self, db: &dyn Database) -> &LineIndex {
        lines(db, self)
    }

    /// With its line ending.
    pub(crate) fn line_at(self, db: &dyn Database, offset: TextSize) -> TextRange {
        let index = self.line_index(db);
        index.line(index.line_col(offset).line).unwrap_or(TextRange::empty(offset))
    }

    pub(crate) fn documents(self, db: &dyn Database) -> Vec<Document> {
        Document::all(&self.parse(db).root())
    }

    pub(crate) fn document(self, db: &dyn Database, kind: DocumentKind) -> Option<Document> {
        self.documents(db).into_iter().find(|document| document.kind == kind)
    }

    /// What [`Self::headers`] is to be set to.
    pub(crate) fn read_headers(self, db: &dyn Database) -> Vec<Header> {
        if *self.status(db) != Status::Read || self.is_setting(db) {
            return Vec::new();
        }
        Header::all(&self.parse(db).root(), self.has_plan_name(db))
    }

    pub(crate) fn header(self, db: &dyn Database, kind: DocumentKind) -> Option<&Header> {
        self.headers(db).iter().find(|header| header.kind == kind)
    }

    pub(crate) fn kind(self, db: &dyn Database) -> Option<DocumentKind> {
        self.headers(db).first().map(|header| header.kind)
    }
}
