//! `; aem: allow(rule)` comments. One covers the form below it, or else the one that it follows.

use aem_diagnostics::{Diagnostic, Edit, FileId, Rule, Span, wording};
use aem_syntax::{List, SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::{Workspace, config};

pub(crate) struct Suppression {
    code: String,
    span: Span,
    covered: TextRange,
    /// Deletes the comment, where it says nothing else.
    removal: Option<Edit>,
    is_used: bool,
}

impl Suppression {
    pub(crate) fn rule(&self) -> Option<Rule> {
        Rule::from_code(&self.code).filter(|&rule| config::can_be_silenced(rule))
    }

    pub(crate) fn file(&self) -> FileId {
        self.span.file
    }

    pub(crate) fn silences(&mut self, diagnostic: &Diagnostic) -> bool {
        let Span { file, range } = diagnostic.span;
        let applies = file == self.span.file
            && self.covered.contains(range.start())
            && self.rule() == Some(diagnostic.rule);
        self.is_used |= applies;
        applies
    }

    pub(crate) fn report_if_unused(&self) -> Option<Diagnostic> {
        let code = &self.code;
        let diagnostic =
            |message: String| Diagnostic::new(Rule::UnusedSuppression, self.span, message);
        (!self.is_used).then(|| match Rule::from_code(code) {
            Some(_) if self.rule().is_none() => diagnostic(format!("`{code}` cannot be silenced")),
            Some(_) => diagnostic(format!("there is no `{code}` here to allow"))
                .offer("Remove the comment", self.removal.clone()),
            None => diagnostic(format!("there is no rule `{code}`"))
                .did_you_mean(wording::nearest(code, Rule::ALL.iter().map(|rule| rule.code()))),
        })
    }
}

/// The list that ends just before a comment, on its line.
fn form_before(comment: &SyntaxToken) -> Option<SyntaxNode> {
    let mut before = std::iter::successors(comment.prev_token(), SyntaxToken::prev_token);
    let last = before.find(|token| !token.kind().is_trivia())?;
    let closed = last.parent().filter(|_| last.kind() == SyntaxKind::Close)?;
    // After the last action, the brackets close the whole file too.
    let is_define = closed.ancestors().count() == 2;
    if is_define { closed.last_child() } else { Some(closed) }
}

/// A form, with the rest of a line that it is on. `aem fmt` gives each section its own line, so one stands alone.
fn coverage(form: &SyntaxNode, line: TextRange) -> TextRange {
    let is_section = List(form.clone()).head().is_some_and(|it| it.kind() == SyntaxKind::Keyword);
    if is_section { form.text_range() } else { line.cover(form.text_range()) }
}

impl Workspace {
    pub(crate) fn suppressions(&self, file: FileId) -> Vec<Suppression> {
        let text = self.text(file);
        if self.kind(file).is_none() {
            return Vec::new();
        }
        let root = self.parse(file).root();
        let mentions = text
            .match_indices("aem:")
            .chain(text.match_indices("AEM:"))
            .map(|(at, _)| TextSize::new(at as u32));
        let mut comments: Vec<SyntaxToken> =
            mentions.filter_map(|at| root.0.token_at_offset(at).right_biased()).collect();
        comments.sort_by_key(|token| token.text_range().start());
        comments.dedup();
        comments.retain(|token| token.kind() == SyntaxKind::Comment);
        comments.iter().flat_map(|comment| self.read_comment(file, comment)).flatten().collect()
    }

    fn read_comment(&self, file: FileId, comment: &SyntaxToken) -> Option<Vec<Suppression>> {
        let (_, directive) = comment
            .text()
            .split_once(':')
            .filter(|it| it.0.trim_matches([';', ' ', '\t']).eq_ignore_ascii_case("aem"))?;
        let (verb, rest) = directive.trim_start().split_at_checked("allow".len())?;
        let listed = verb
            .eq_ignore_ascii_case("allow")
            .then(|| rest.trim_start().trim_start_matches('('))?;
        let (codes, reason) = listed.split_once(')').unwrap_or((listed, ""));
        let range = comment.text_range();
        let line = self.line_at(file, range.start());
        let is_alone =
            self.text(file)[TextRange::new(line.start(), range.start())].trim().is_empty();
        let covered = if is_alone {
            self.form_below(file, comment)
        } else {
            Some(form_before(comment).map_or(line, |form| coverage(&form, line)))
        };
        let is_bare = !codes.contains(',') && reason.trim().is_empty();
        let removal =
            is_bare.then(|| Edit::delete(Span::new(file, if is_alone { line } else { range })));

        let mut start = range.end() - TextSize::of(listed);
        let suppression = |written: &str| {
            let code = written.trim();
            let offset = start + TextSize::of(written) - TextSize::of(written.trim_start());
            start += TextSize::of(written) + TextSize::of(',');
            Suppression {
                code: code.to_lowercase(),
                span: Span::new(file, TextRange::at(offset, TextSize::of(code))),
                covered: covered.unwrap_or_default(),
                removal: removal.clone(),
                is_used: false,
            }
        };
        Some(codes.split(',').map(suppression).collect())
    }

    /// The next line, and all of the first list that starts on it.
    fn form_below(&self, file: FileId, comment: &SyntaxToken) -> Option<TextRange> {
        let following =
            std::iter::successors(comment.next_sibling_or_token(), |it| it.next_sibling_or_token());
        let mut following = following.filter(|it| !it.kind().is_trivia()).peekable();
        let line = self.line_at(file, following.peek()?.text_range().start());
        let start = following.peek()?.as_node().map_or(line, |form| coverage(form, line));
        let on_line = following
            .map(|it| it.text_range())
            .take_while(|it| line.contains(it.start()) && start.contains(it.start()));
        Some(on_line.fold(start, TextRange::cover))
    }

    /// With its line ending.
    pub(crate) fn line_at(&self, file: FileId, offset: TextSize) -> TextRange {
        let index = self.line_index(file);
        index.line(index.line_col(offset).line).unwrap_or(TextRange::empty(offset))
    }
}
