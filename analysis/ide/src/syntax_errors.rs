//! What is wrong with a file before its meaning is looked at.

use aem_diagnostics::{Category, Diagnostic, Edit, FileId, Rule, Span, wording};
use aem_syntax::{MAX_DEPTH, SyntaxError, SyntaxErrorKind, TextRange};

use crate::{DocumentKind, Layout, Workspace};

/// More than this says only that the file is not PDDL.
const MAX_ERRORS: usize = 20;

impl Workspace {
    /// Whether every file but the plans is what it should be, so that no part of a world is lost.
    pub fn is_readable(&self, layout: &Layout) -> bool {
        let mut files =
            layout.files.iter().filter(|&&file| self.kind(file) != Some(DocumentKind::Plan));
        files.all(|&file| {
            self.syntax_errors(file).iter().all(|it| it.rule.category() != Category::Fault)
                && layout.diagnostics.iter().all(|it| it.span.file != file)
        })
    }

    pub fn syntax_errors(&self, file: FileId) -> Vec<Diagnostic> {
        let name = self.path(file).file_name().unwrap_or_default().display();
        let unreadable = |reason: &str| {
            let message = format!("cannot read `{name}`: {reason}");
            vec![Diagnostic::new(Rule::UnreadableFile, Span::start_of(file), message)]
        };
        if let Some(reason) = self.unreadable(file) {
            return unreadable(reason);
        }
        if self.is_config(file) {
            return self.config(file).diagnostics.clone();
        }
        if let Some(mark) = self.template_mark(file) {
            let message = "aem does not analyse a template, so the verdicts are unknown";
            let diagnostic = Diagnostic::new(Rule::Unsupported, Span::new(file, mark), message);
            return vec![diagnostic.note("Check the PDDL that is made from it.")];
        }
        let parse = self.parse(file);
        let errors =
            parse.errors.iter().take(MAX_ERRORS).map(|error| self.syntax_error(file, error));
        match parse.root().items().next() {
            _ if self.kind(file).is_some() => {
                errors.chain(self.commas(file)).chain(self.dashes(file)).collect()
            }
            None if parse.errors.is_empty() => unreadable("it is empty"),
            _ if self.is_cut_short(file) => errors.take(1).collect(),
            first => {
                let span = Span::new(file, first.map(|first| first.focus()).unwrap_or_default());
                let message =
                    "expected `(define (domain NAME) ...)`, or a `problem` or `story` in its place";
                vec![Diagnostic::new(Rule::Syntax, span, message)]
            }
        }
    }

    fn commas(&self, file: FileId) -> Option<Diagnostic> {
        let commas = &self.parse(file).commas;
        let edits = commas.iter().map(|&comma| {
            let has_space = self.text(file)[comma.end().into()..].starts_with(char::is_whitespace);
            Edit::replace(Span::new(file, comma), if has_space { "" } else { " " })
        });
        let span = Span::new(file, *commas.first()?);
        let diagnostic =
            Diagnostic::new(Rule::Nonstandard, span, "PDDL has no commas: each is read as a space");
        Some(diagnostic.safe_fix("Remove the commas", edits))
    }

    fn dashes(&self, file: FileId) -> Option<Diagnostic> {
        let dashes = &self.parse(file).typeset_dashes;
        let first = *dashes.first()?;
        let message =
            format!("`{}` is a word processor's dash, and is read as `-`", &self.text(file)[first]);
        let edits = dashes.iter().map(|&dash| Edit::replace(Span::new(file, dash), "-"));
        let diagnostic = Diagnostic::new(Rule::Nonstandard, Span::new(file, first), message);
        Some(diagnostic.safe_fix("Change each to `-`", edits))
    }

    /// The first sign that the file is not PDDL, but a template from which some is made.
    pub(crate) fn template_mark(&self, file: FileId) -> Option<TextRange> {
        let (parse, text) = (self.parse(file), self.text(file));
        let is_tag = |range: &TextRange| {
            let (before, rest) = text.split_at(range.start().into());
            ["{{", "{%", "{#"].iter().any(|it| rest.starts_with(it))
                || (before.ends_with('$') && rest.starts_with('{'))
        };
        let declared = aem_semantics::directive(&parse.root(), "pre-parsing").map(|it| it.1);
        declared.or_else(|| parse.errors.iter().map(|error| error.range).find(is_tag))
    }

    fn syntax_error(&self, file: FileId, error: &SyntaxError) -> Diagnostic {
        let (span, text) = (Span::new(file, error.range), self.text(file));
        let diagnostic = |message: String| Diagnostic::new(Rule::Syntax, span, message);
        match error.kind {
            SyntaxErrorKind::MissingClose { opening, count, at_end_of_file } => {
                let (opened, brackets) = (&text[opening], ")".repeat(count));
                let message = if at_end_of_file {
                    let missing = wording::count(count, "bracket");
                    format!("the file ends inside `{opened}`: it is cut short, or lacks {missing}")
                } else {
                    format!("a `{brackets}` is missing after this, to close `{opened}`")
                };
                let edit = Edit::insert(file, error.range.end(), &brackets);
                diagnostic(message)
                    .label(Span::new(file, opening), "opened here")
                    .offer(format!("Add `{brackets}`"), [edit])
            }
            SyntaxErrorKind::MissingOpen => diagnostic("a `(` is missing before this".to_owned())
                .offer("Add `(`", [Edit::insert(file, error.range.start(), "(")]),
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

    pub(crate) fn ends_early(&self, file: FileId) -> bool {
        let last = self.parse(file).errors.last().map(|error| &error.kind);
        matches!(last, Some(SyntaxErrorKind::MissingClose { at_end_of_file: true, .. }))
    }

    /// Whether so much is missing that nothing else about the file is worth saying.
    pub(crate) fn is_cut_short(&self, file: FileId) -> bool {
        self.parse(file).errors.iter().any(|error| match error.kind {
            SyntaxErrorKind::MissingClose { count, at_end_of_file, .. } => {
                at_end_of_file && count > 1
            }
            SyntaxErrorKind::TooDeep => true,
            _ => false,
        })
    }

    /// Whether a finding may be no more than an echo of a syntax error.
    pub(crate) fn echoes_syntax_error(&self, diagnostic: &Diagnostic) -> bool {
        let Span { file, range } = diagnostic.span;
        let errors = &self.parse(file).errors;
        if errors.is_empty() {
            return false;
        }
        let documents = self.documents(file);
        let sections = documents.iter().flat_map(|document| document.sections());
        let section = sections.map(|it| it.range()).find(|it| it.contains_range(range));
        let is_near = |error: &SyntaxError| {
            section.is_none_or(|it: TextRange| it.intersect(error.range).is_some())
        };
        match diagnostic.rule {
            Rule::Syntax | Rule::WrongArity | Rule::Unsupported => errors.iter().any(is_near),
            _ => self.is_cut_short(file) && errors.last().is_some_and(is_near),
        }
    }
}
