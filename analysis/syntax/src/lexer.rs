//! Splits text into tokens, which together hold every byte of it.

use std::collections::HashMap;
use std::ops::Range;

use crate::{SyntaxKind, TextRange, TextSize};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: SyntaxKind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl Token<'_> {
    pub(crate) fn range(&self) -> TextRange {
        TextRange::at(TextSize::new(self.start as u32), TextSize::of(self.text))
    }
}

/// Each line outside the range of `code` is a comment.
pub(crate) fn tokenize(text: &str, code: Range<usize>) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut start = 0;
    while let Some((mut kind, mut length)) = next_token(&text[start..]) {
        if kind != SyntaxKind::Whitespace && !code.contains(&start) {
            kind = SyntaxKind::Comment;
            length = line_length(&text[start..]);
        }
        tokens.push(Token { kind, text: &text[start..start + length], start });
        start += length;
    }
    split_glued_dashes(tokens)
}

/// In `hall- room` the dash is no part of the name. A name can end in a dash, but one that does is
/// written more than once.
fn split_glued_dashes(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let is_dashed = |it: &Token<'_>| {
        matches!(it.kind, SyntaxKind::Name | SyntaxKind::Variable)
            && it.text.len() > 2
            && it.text.ends_with(is_dash)
    };
    let mut counts: HashMap<String, usize> = HashMap::new();
    for it in tokens.iter().filter(|it| is_dashed(it)) {
        *counts.entry(it.text.to_lowercase()).or_default() += 1;
    }
    if counts.is_empty() {
        return tokens;
    }
    let mut split = Vec::with_capacity(tokens.len() + counts.len());
    let mut in_section = false;
    for (position, &token) in tokens.iter().enumerate() {
        in_section =
            token.kind == SyntaxKind::Keyword || (in_section && token.kind != SyntaxKind::Open);
        // However it is spaced, or formatting would change the meaning.
        let mut following = tokens[position + 1..].iter().filter(|it| !it.kind.is_trivia());
        if is_dashed(&token)
            && following.next().is_some_and(|it| it.kind == SyntaxKind::Name && !is_dashed(it))
            && (token.kind == SyntaxKind::Variable
                || (counts[&token.text.to_lowercase()] == 1 && in_section))
        {
            let (name, dash) =
                token.text.split_at(token.text.floor_char_boundary(token.text.len() - 1));
            split.push(Token { text: name, ..token });
            split.push(Token {
                kind: SyntaxKind::Dash,
                text: dash,
                start: token.start + name.len(),
            });
        } else {
            split.push(token);
        }
    }
    split
}

fn line_length(rest: &str) -> usize {
    rest.find(['\n', '\r']).unwrap_or(rest.len())
}

fn next_token(rest: &str) -> Option<(SyntaxKind, usize)> {
    let first = rest.chars().next()?;
    let after = &rest[first.len_utf8()..];
    let run = |belongs: fn(char) -> bool| {
        first.len_utf8() + after.find(|c| !belongs(c)).unwrap_or(after.len())
    };
    let line = || line_length(rest);
    Some(match first {
        '(' => (SyntaxKind::Open, 1),
        ')' => (SyntaxKind::Close, 1),
        ',' => (SyntaxKind::Comma, 1),
        ';' => (SyntaxKind::Comment, line()),
        '/' if after.starts_with('/') => (SyntaxKind::Error, line()),
        '#' if !after.starts_with(is_word_character) => (SyntaxKind::Error, line()),
        '"' => match after.find(['"', '\n', '\r']).filter(|&end| after[end..].starts_with('"')) {
            Some(end) => (SyntaxKind::String, end + 2),
            None => (SyntaxKind::Error, 1),
        },
        ':' => (SyntaxKind::Keyword, run(is_word_character)),
        '?' => (SyntaxKind::Variable, run(is_word_character)),
        '[' => {
            // LPG prints `[D:1.00; C:1.00]`.
            let length = run(|c| c.is_ascii_digit() || ".-DC:; ".contains(c));
            if rest[length..].starts_with(']') {
                (SyntaxKind::Duration, length + 1)
            } else {
                (SyntaxKind::Error, 1)
            }
        }
        _ if is_space(first) => (SyntaxKind::Whitespace, run(is_space)),
        _ if is_word_character(first) => {
            let word = &rest[..run(is_word_character)];
            if is_number(word) {
                (SyntaxKind::Number, word.len())
            } else if is_dash(first) {
                // No name starts with a dash, so `-owl` is `- owl`.
                (SyntaxKind::Dash, first.len_utf8())
            } else {
                (SyntaxKind::Name, word.len())
            }
        }
        _ => (SyntaxKind::Error, run(is_foreign)),
    })
}

/// Includes the invisible characters that come along with pasted text.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Includes what word processors turn one into.
pub(crate) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2014}' | '\u{2212}')
}

fn is_word_character(c: char) -> bool {
    let is_combining_accent = ('\u{300}'..='\u{36f}').contains(&c);
    c.is_alphanumeric() || is_dash(c) || "_.+*/<>=#'!@&$%".contains(c) || is_combining_accent
}

fn is_foreign(c: char) -> bool {
    !is_space(c) && !is_word_character(c) && !"(),;:?[\"".contains(c)
}

fn is_number(word: &str) -> bool {
    let unsigned = word.strip_prefix(is_dash).unwrap_or(word);
    unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && unsigned.parse::<f64>().is_ok()
}
