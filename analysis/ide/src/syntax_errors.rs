//! What is wrong with a file before its meaning is looked at.

use aem_diagnostics::{Category, Diagnostic, Edit, FileId, Rule, Span, wording};
use aem_syntax::{MAX_DEPTH, SyntaxError, SyntaxErrorKind, TextRange};
use salsa::Database;

use crate::source::{SourceFile, Status};
use crate::{DocumentKind, Layout, Workspace, config};

/// More than this says only that the file is not PDDL.
const MAX_ERRORS: usize = 20;

impl Workspace {
    /// Whether every file but the plans is what it should be, so that no part of a world is lost.
    pub fn is_readable(&self, layout: &Layout) -> bool {
        let mut files =
            layout.files.iter().filter(|&&file| self.kind(file) != Some(DocumentKind::Plan));
        files.all(|&file| {
            self.syntax_errors(file).iter().all(|it| it.rule.category() != Category::Fault)
                && !layout.has_pairing_error(file)
        })
    }

    pub fn syntax_errors(&self, file: FileId) -> Vec<Diagnostic> {
        syntax_errors(&self.db, self.source(file))
    }
}

#[salsa::tracked(returns(clone))]
fn syntax_errors(db: &dyn Database, file: SourceFile) -> Vec<Diagnostic> {
    let name = file.path(db).file_name().unwrap_or_default().display();
    let unreadable = |reason: &str| {
        let message = format!("cannot read `{name}`: {reason}");
        vec![Diagnostic::new(Rule::UnreadableFile, Span::start_of(file.id(db)), message)]
    };
    if let Status::Unreadable(reason) = file.status(db) {
        return unreadable(reason);
    }
    if file.is_config(db) {
        return config::config(db, file).diagnostics.clone();
    }
    if file.is_baseline(db) {
        return Vec::from_iter(crate::baseline::error(db, file));
    }
    if let Some(mark) = file.template_mark(db) {
        let message = "aem does not analyse a template, so the verdicts are unknown";
        let diagnostic = Diagnostic::new(Rule::Unsupported, file.span(db, mark), message);
        return vec![diagnostic.note("Check the PDDL that is made from it.")];
    }
    let parse = file.parse(db);
    let errors = parse.errors.iter().take(MAX_ERRORS).map(|error| file.syntax_error(db, error));
    match parse.root().items().next() {
        _ if file.kind(db).is_some() => {
            errors.chain(file.commas(db)).chain(file.dashes(db)).collect()
        }
        None if parse.errors.is_empty() => unreadable("it is empty"),
        _ if file.is_cut_short(db) => errors.take(1).collect(),
        first => {
            let span = file.span(db, first.map(|first| first.focus()).unwrap_or_default());
            let message =
                "expected `(define (domain NAME) ...)`, or a `problem` or `story` in its place";
            vec![Diagnostic::new(Rule::Syntax, span, message)]
        }
    }
}

impl SourceFile {
    fn commas(self, db: &dyn Database) -> Option<Diagnostic> {
        let commas = &self.parse(db).commas;
        let edits = commas.iter().map(|&comma| {
            let has_space = self.text(db)[comma.end().into()..].starts_with(char::is_whitespace);
            Edit::replace(self.span(db, comma), if has_space { "" } else { " " })
        });
        let span = self.span(db, *commas.first()?);
        let diagnostic =
            Diagnostic::new(Rule::Nonstandard, span, "PDDL has no commas: each is read as a space");
        Some(diagnostic.safe_fix("Remove the commas", edits))
    }

    fn dashes(self, db: &dyn Database) -> Option<Diagnostic> {
        let dashes = &self.parse(db).typeset_dashes;
        let first = *dashes.first()?;
        let message =
            format!("`{}` is a word processor's dash, and is read as `-`", &self.text(db)[first]);
        let edits = dashes.iter().map(|&dash| Edit::replace(self.span(db, dash), "-"));
        let diagnostic = Diagnostic::new(Rule::Nonstandard, self.span(db, first), message);
        Some(diagnostic.safe_fix("Change each to `-`", edits))
    }

    /// The first sign that the file is not PDDL, but a template from which some is made.
    pub(crate) fn template_mark(self, db: &dyn Database) -> Option<TextRange> {
        let parse = self.parse(db);
        let text = self.text(db);
        let is_tag = |range: &TextRange| {
            let (before, rest) = text.split_at(range.start().into());
            ["{{", "{%", "{#"].iter().any(|it| rest.starts_with(it))
                || (before.ends_with('$') && rest.starts_with('{'))
        };
        let declared = aem_semantics::directive(&parse.root(), "pre-parsing").map(|it| it.1);
        declared.or_else(|| parse.errors.iter().map(|error| error.range).find(is_tag))
    }

    fn syntax_error(self, db: &dyn Database, error: &SyntaxError) -> Diagnostic {
        let span = self.span(db, error.range);
        let text = self.text(db);
        let diagnostic = |message: String| Diagnostic::new(Rule::Syntax, span, message);
        match error.kind {
            SyntaxErrorKind::MissingClose { opening, count, at_end_of_file } => {
                let opened = &text[opening];
                let brackets = ")".repeat(count);
                let message = if at_end_of_file {
                    let missing = wording::count(count, "bracket");
                    format!("the file ends inside `{opened}`: it is cut short, or lacks {missing}")
                } else {
                    format!("a `{brackets}` is missing after this, to close `{opened}`")
                };
                let edit = Edit::insert(self.id(db), error.range.end(), &brackets);
                diagnostic(message)
                    .label(self.span(db, opening), "opened here")
                    .offer(format!("Add `{brackets}`"), [edit])
            }
            SyntaxErrorKind::MissingOpen => diagnostic("a `(` is missing before this".to_owned())
                .offer("Add `(`", [Edit::insert(self.id(db), error.range.start(), "(")]),
            SyntaxErrorKind::SurplusBracket => {
                let message = format!("this `{}` is a bracket too many", &text[error.range][..1]);
                diagnostic(message).offer("Remove it", [Edit::delete(span)])
            }
            SyntaxErrorKind::ForeignText => {
                let character = text[error.range].chars().next().unwrap_or_default();
                diagnostic(match character {
                    '\u{10ff00}'.. => {
                        "this is not UTF-8, which only a comment can do without".to_owned()
                    }
                    '/' | '#' => "a comment starts with `;`".to_owned(),
                    '"' => "this string is not closed on its line".to_owned(),
                    _ if character.is_control() => format!(
                        "the control character {} is not part of PDDL",
                        character.escape_unicode()
                    ),
                    _ => format!("`{character}` is not part of PDDL"),
                })
            }
            SyntaxErrorKind::TooDeep => {
                diagnostic(format!("brackets nest deeper here than the limit of {MAX_DEPTH}"))
            }
        }
    }

    pub(crate) fn ends_early(self, db: &dyn Database) -> bool {
        let last = self.parse(db).errors.last().map(|error| &error.kind);
        matches!(last, Some(SyntaxErrorKind::MissingClose { at_end_of_file: true, .. }))
    }

    /// Whether so much is missing that nothing else about the file is worth saying.
    pub(crate) fn is_cut_short(self, db: &dyn Database) -> bool {
        self.parse(db).errors.iter().any(|error| match error.kind {
            SyntaxErrorKind::MissingClose { count, at_end_of_file, .. } => {
                at_end_of_file && count > 1
            }
            SyntaxErrorKind::TooDeep => true,
            _ => false,
        })
    }

    /// Whether a finding in this file may be no more than an echo of a syntax error.
    pub(crate) fn echoes_syntax_error(self, db: &dyn Database, diagnostic: &Diagnostic) -> bool {
        let range = diagnostic.span.range;
        let errors = &self.parse(db).errors;
        if errors.is_empty() {
            return false;
        }
        let documents = self.documents(db);
        let sections = documents.iter().flat_map(|document| document.sections());
        let section = sections.map(|it| it.range()).find(|it| it.contains_range(range));
        let is_near = |error: &SyntaxError| {
            section.is_none_or(|it: TextRange| it.intersect(error.range).is_some())
        };
        match diagnostic.rule {
            Rule::Syntax | Rule::WrongArity | Rule::Unsupported => errors.iter().any(is_near),
            _ => self.is_cut_short(db) && errors.last().is_some_and(is_near),
        }
    }
}
