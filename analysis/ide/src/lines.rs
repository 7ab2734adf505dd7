//! Line ends. LSP, and editors, end a line at LF, CRLF or a lone CR.

use std::borrow::Cow;

use line_index::LineIndex;

/// With LF for each lone CR, so that offsets stay and all later code need look only for LF.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.split('\r').skip(1).all(|rest| rest.starts_with('\n')) {
        return Cow::Borrowed(text);
    }
    let lines: Vec<String> = text.split("\r\n").map(|it| it.replace('\r', "\n")).collect();
    Cow::Owned(lines.join("\r\n"))
}

pub fn index_lines(text: &str) -> LineIndex {
    LineIndex::new(&with_line_feeds(text))
}

/// How the text ends its lines.
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}
