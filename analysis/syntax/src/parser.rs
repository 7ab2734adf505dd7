//! Builds the tree from repaired tokens, and reports the repairs.

use rowan::{GreenNode, GreenNodeBuilder, TextRange, TextSize};

use crate::brackets::{self, Piece};
use crate::lexer::{self, Token};
use crate::{List, SyntaxKind, transcript};

/// How deep lists may nest. Later stages recurse, and a stack overflow cannot be caught.
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    green: GreenNode,
    pub errors: Vec<SyntaxError>,
    pub commas: Vec<TextRange>,
    /// Those outside strings and comments that are not ASCII's.
    pub typeset_dashes: Vec<TextRange>,
    /// Whether it is a plan with some of a planner's output around it.
    pub is_transcript: bool,
}

impl Parse {
    pub fn root(&self) -> List {
        List::new(self.green.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// `count` brackets belong after the range; the innermost would close `opening`.
    MissingClose {
        opening: TextRange,
        count: usize,
        at_end_of_file: bool,
    },
    /// A bracket belongs before the range.
    MissingOpen,
    SurplusBracket,
    ForeignText,
    TooDeep,
}

/// Parses any text of less than 4 GB.
pub fn parse(text: &str) -> Parse {
    build(&lexer::tokenize(text, 0..text.len()))
}

/// The same for a plan, in which whatever a planner printed around the steps is a comment.
pub fn parse_plan(text: &str) -> Parse {
    let steps = transcript::steps(text);
    Parse { is_transcript: steps.len() < text.len(), ..build(&lexer::tokenize(text, steps)) }
}

fn build(tokens: &[Token<'_>]) -> Parse {
    let mut builder = Builder {
        tokens,
        emitted: 0,
        last_significant: tokens.iter().rposition(|token| !token.kind.is_trivia()),
        tree: GreenNodeBuilder::new(),
        open: Vec::new(),
        errors: Vec::new(),
    };
    builder.tree.start_node(SyntaxKind::Root.into());
    for piece in brackets::repair(tokens) {
        builder.push(piece);
    }
    builder.emit_trivia();
    for _ in 0..=builder.open.len().min(MAX_DEPTH) {
        builder.tree.finish_node();
    }
    let mut errors = builder.errors;
    if let Some(too_deep) = errors.iter().find(|error| error.kind == SyntaxErrorKind::TooDeep) {
        errors = vec![too_deep.clone()];
    }
    let commas = tokens.iter().filter(|token| token.kind == SyntaxKind::Comma).map(Token::range);
    let typeset_dashes = typeset_dashes(tokens);
    Parse {
        green: builder.tree.finish(),
        errors,
        commas: commas.collect(),
        typeset_dashes,
        is_transcript: false,
    }
}

fn typeset_dashes(tokens: &[Token<'_>]) -> Vec<TextRange> {
    let mut found = Vec::new();
    let words = tokens.iter().filter(|it| it.kind.is_word() && it.kind != SyntaxKind::String);
    for token in words.filter(|it| !it.text.is_ascii()) {
        for (at, dash) in token.text.match_indices(|c| lexer::is_dash(c) && c != '-') {
            found.push(TextRange::at(TextSize::new((token.start + at) as u32), TextSize::of(dash)));
        }
    }
    found
}

struct Builder<'t, 'a> {
    tokens: &'t [Token<'a>],
    emitted: usize,
    last_significant: Option<usize>,
    tree: GreenNodeBuilder<'static>,
    /// The first token of each open list.
    open: Vec<usize>,
    errors: Vec<SyntaxError>,
}

impl Builder<'_, '_> {
    fn push(&mut self, piece: Piece) {
        if piece != Piece::MissingClose {
            self.emit_trivia();
        }
        match piece {
            Piece::Token(index) => self.token(index),
            Piece::Surplus(index) => {
                self.report(SyntaxErrorKind::SurplusBracket, index);
                self.emit(SyntaxKind::Error);
            }
            Piece::MissingOpen => {
                self.report(SyntaxErrorKind::MissingOpen, self.emitted);
                self.start_list();
            }
            Piece::MissingClose => {
                self.report_missing_close();
                self.finish_list();
            }
        }
    }

    fn token(&mut self, index: usize) {
        let kind = self.tokens[index].kind;
        match kind {
            SyntaxKind::Open => self.start_list(),
            SyntaxKind::Error => self.report(SyntaxErrorKind::ForeignText, index),
            _ => {}
        }
        self.emit(if self.open.len() > MAX_DEPTH { SyntaxKind::Error } else { kind });
        if kind == SyntaxKind::Close {
            self.finish_list();
        }
    }

    fn start_list(&mut self) {
        self.open.push(self.emitted);
        if self.open.len() <= MAX_DEPTH {
            self.tree.start_node(SyntaxKind::List.into());
        } else if self.open.len() == MAX_DEPTH + 1 {
            self.report(SyntaxErrorKind::TooDeep, self.emitted);
        }
    }

    fn finish_list(&mut self) {
        if self.open.pop().is_some() && self.open.len() < MAX_DEPTH {
            self.tree.finish_node();
        }
    }

    fn emit(&mut self, kind: SyntaxKind) {
        self.tree.token(kind.into(), self.tokens[self.emitted].text);
        self.emitted += 1;
    }

    fn emit_trivia(&mut self) {
        while let Some(token) = self.tokens.get(self.emitted).filter(|t| t.kind.is_trivia()) {
            self.emit(token.kind);
        }
    }

    fn report_missing_close(&mut self) {
        let Some(&first) = self.open.last() else { return };
        let previous = self.emitted - 1;
        let range = self.range(previous);
        if let Some(SyntaxError { kind: SyntaxErrorKind::MissingClose { count, .. }, .. }) =
            self.errors.last_mut().filter(|error| error.range == range)
        {
            *count += 1;
            return;
        }
        let has_head = self.tokens.get(first + 1).is_some_and(|token| token.kind.is_word());
        let opening = self.range(first).cover(self.range(first + usize::from(has_head)));
        let at_end_of_file = self.last_significant == Some(previous);
        self.report(SyntaxErrorKind::MissingClose { opening, count: 1, at_end_of_file }, previous);
    }

    /// Reports a run of like errors, such as `)))`, as one.
    fn report(&mut self, kind: SyntaxErrorKind, token: usize) {
        let range = self.range(token);
        match self.errors.last_mut() {
            Some(last) if last.kind == kind && last.range.end() == range.start() => {
                last.range = last.range.cover(range);
            }
            _ => self.errors.push(SyntaxError { kind, range }),
        }
    }

    fn range(&self, token: usize) -> TextRange {
        self.tokens[token].range()
    }
}
