//! `; aem: allow(rule)` comments. One covers the form below it, or else the one that it follows.
//!
//! With a move after the rule, it accepts only the findings whose witnesses end in such a move.

use aem_diagnostics::{Diagnostic, Edit, Rule, Span, wording};
use aem_syntax::{List, SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};
use salsa::Database;

use crate::config;
use crate::move_pattern::MovePattern;
use crate::source::SourceFile;

#[derive(PartialEq, Eq)]
pub(crate) struct Suppression {
    code: String,
    mistake: Option<MovePattern>,
    span: Span,
    covered: TextRange,
    /// Deletes the comment, where it says nothing else.
    removal: Option<Edit>,
}

impl Suppression {
    pub(crate) fn rule(&self) -> Option<Rule> {
        Rule::from_code(&self.code).filter(|&rule| config::can_be_silenced(rule))
    }

    /// For a finding in the same file.
    pub(crate) fn silences(&self, diagnostic: &Diagnostic) -> bool {
        let fatal = diagnostic.witness.as_ref().and_then(|witness| witness.steps.last());
        let is_its_mistake =
            |mistake: &MovePattern| fatal.is_some_and(|step| mistake.fits(&step.text));
        self.covered.contains(diagnostic.span.range.start())
            && self.rule() == Some(diagnostic.rule)
            && self.mistake.as_ref().is_none_or(is_its_mistake)
    }

    pub(crate) fn unused(&self) -> Diagnostic {
        let code = &self.code;
        let diagnostic =
            |message: String| Diagnostic::new(Rule::UnusedSuppression, self.span, message);
        match Rule::from_code(code) {
            Some(_) if self.rule().is_none() => diagnostic(format!("`{code}` cannot be silenced")),
            Some(_) => {
                let by = self.mistake.as_ref().map(|it| format!(" by `{it}`")).unwrap_or_default();
                diagnostic(format!("there is no `{code}`{by} here to allow"))
                    .offer("Remove the comment", self.removal.clone())
            }
            None => diagnostic(format!("there is no rule `{code}`"))
                .did_you_mean(wording::nearest(code, Rule::ALL.iter().map(|rule| rule.code()))),
        }
    }
}

/// What is in a list whose opening bracket has been read, and what follows the list.
fn split_at_closing_bracket(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => return (&text[..at], &text[at + 1..]),
            ')' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

/// The list that ends just before a comment, on its line.
fn form_before(comment: &SyntaxToken) -> Option<SyntaxNode> {
    let mut before = std::iter::successors(comment.prev_token(), SyntaxToken::prev_token);
    let last = before.find(|token| !token.kind().is_trivia())?;
    if last.kind() != SyntaxKind::Close {
        return None;
    }
    let closed = last.parent()?;
    // After the last action, the brackets close the whole file too.
    let is_define = closed.ancestors().count() == 2;
    if is_define { closed.last_child() } else { Some(closed) }
}

/// A form, with the rest of a line that it is on. `aem fmt` gives each section its own line, so one stands alone.
fn coverage(form: &SyntaxNode, line: TextRange) -> TextRange {
    let is_section = List(form.clone()).head().is_some_and(|it| it.kind() == SyntaxKind::Keyword);
    if is_section { form.text_range() } else { line.cover(form.text_range()) }
}

#[salsa::tracked(returns(deref))]
pub(crate) fn suppressions(db: &dyn Database, file: SourceFile) -> Vec<Suppression> {
    if file.kind(db).is_none() {
        return Vec::new();
    }
    let text = file.text(db);
    let root = file.parse(db).root();
    let mentions = text.match_indices("aem:").chain(text.match_indices("AEM:"));
    let mut comments: Vec<SyntaxToken> = mentions
        .filter_map(|(at, _)| root.0.token_at_offset(TextSize::new(at as u32)).right_biased())
        .filter(|token| token.kind() == SyntaxKind::Comment)
        .collect();
    comments.sort_by_key(|token| token.text_range().start());
    comments.dedup();
    comments.iter().filter_map(|comment| file.read_comment(db, comment)).flatten().collect()
}

impl SourceFile {
    fn read_comment(self, db: &dyn Database, comment: &SyntaxToken) -> Option<Vec<Suppression>> {
        let (_, directive) = comment
            .text()
            .split_once(':')
            .filter(|it| it.0.trim_matches([';', ' ', '\t']).eq_ignore_ascii_case("aem"))?;
        let (verb, rest) = directive.trim_start().split_at_checked("allow".len())?;
        if !verb.eq_ignore_ascii_case("allow") {
            return None;
        }
        let listed = rest.trim_start().trim_start_matches('(');
        let (codes, reason) = split_at_closing_bracket(listed);
        let range = comment.text_range();
        let line = self.line_at(db, range.start());
        let is_alone = self.text(db)[TextRange::new(line.start(), range.start())].trim().is_empty();
        let covered = if is_alone {
            self.form_below(db, comment)
        } else {
            Some(form_before(comment).map_or(line, |form| coverage(&form, line)))
        };
        let is_bare = !codes.contains(',') && reason.trim().is_empty();
        let removal =
            is_bare.then(|| Edit::delete(self.span(db, if is_alone { line } else { range })));

        let mut start = range.end() - TextSize::of(listed);
        let suppression = |written: &str| {
            let (code, mistake) = match written.split_once('(') {
                Some((code, mistake)) => (code.trim(), Some(MovePattern::parse(mistake))),
                None => (written.trim(), None),
            };
            let offset = start + TextSize::of(written) - TextSize::of(written.trim_start());
            start += TextSize::of(written) + TextSize::of(',');
            Suppression {
                code: code.to_lowercase(),
                mistake,
                span: self.span(db, TextRange::at(offset, TextSize::of(code))),
                covered: covered.unwrap_or_default(),
                removal: removal.clone(),
            }
        };
        Some(codes.split(',').map(suppression).collect())
    }

    /// The next line, and all of the first list that starts on it.
    fn form_below(self, db: &dyn Database, comment: &SyntaxToken) -> Option<TextRange> {
        let following =
            std::iter::successors(comment.next_sibling_or_token(), |it| it.next_sibling_or_token());
        let mut following = following.filter(|it| !it.kind().is_trivia()).peekable();
        let line = self.line_at(db, following.peek()?.text_range().start());
        let start = following.peek()?.as_node().map_or(line, |form| coverage(form, line));
        let on_line = following
            .map(|it| it.text_range())
            .take_while(|it| line.contains(it.start()) && start.contains(it.start()));
        Some(on_line.fold(start, TextRange::cover))
    }
}
