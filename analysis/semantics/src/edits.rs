//! Edits that fit in with the text around them, and keep its comments.

use aem_diagnostics::{Edit, FileId, Span};
use aem_syntax::{List, Sexp, SyntaxKind, SyntaxToken, TextRange, TextSize, Word, keywords};
use itertools::Itertools;

use crate::{Document, DocumentKind};

fn first_token(item: &Sexp) -> Option<SyntaxToken> {
    match item {
        Sexp::List(list) => list.0.first_token(),
        Sexp::Word(word) => Some(word.0.clone()),
    }
}

fn last_token(item: &Sexp) -> Option<SyntaxToken> {
    match item {
        Sexp::List(list) => list.0.last_token(),
        Sexp::Word(word) => Some(word.0.clone()),
    }
}

/// The whitespace before `item`: a line break and its indentation, or a space.
pub(crate) fn separator_before(item: &Sexp) -> String {
    let before = first_token(item).and_then(|token| token.prev_token());
    match before.as_ref().and_then(|token| token.text().rsplit_once('\n')) {
        Some((_, indentation)) => format!("\n{indentation}"),
        None => " ".to_owned(),
    }
}

/// The comment that follows `item` on its line.
fn trailing_comment(item: &Sexp) -> Option<SyntaxToken> {
    std::iter::successors(last_token(item)?.next_token(), SyntaxToken::next_token)
        .find(|token| token.kind() != SyntaxKind::Whitespace || token.text().contains('\n'))
        .filter(|token| token.kind() == SyntaxKind::Comment)
}

/// The space after `item`, if another follows on its line.
fn gap_after(item: &Sexp) -> Option<SyntaxToken> {
    let space = last_token(item)?.next_token()?;
    let is_gap = space.kind() == SyntaxKind::Whitespace && !space.text().contains('\n');
    let next = space.next_token()?.kind();
    (is_gap && (next == SyntaxKind::Open || next.is_word())).then_some(space)
}

/// Where `item` ends, together with the comment on its right.
pub(crate) fn end_with_comment(item: &Sexp) -> TextSize {
    trailing_comment(item).map_or(item.range().end(), |comment| comment.text_range().end())
}

/// Deletes from `first` to `last` with the space before, unless a comment would be lost.
pub(crate) fn remove(file: FileId, first: &Sexp, last: &Sexp) -> Option<Edit> {
    let range = first.range().cover(last.range());
    let start = first_token(first)?;
    let mut inside = std::iter::successors(Some(start.clone()), SyntaxToken::next_token)
        .take_while(|token| token.text_range().end() <= range.end());
    if inside.any(|token| token.kind() == SyntaxKind::Comment) {
        return None;
    }
    // After a comment the line break must stay, or the comment would swallow what follows.
    let space = start.prev_token().filter(|space| {
        space.kind() == SyntaxKind::Whitespace
            && space.prev_token().is_some_and(|token| token.kind() != SyntaxKind::Comment)
    });
    let line_break = || last_token(last)?.next_token().filter(|token| token.text().contains('\n'));
    let starts_a_line = separator_before(first) != " ";
    let space = gap_after(last).filter(|_| starts_a_line).or(space).or_else(line_break);
    Some(Edit::delete(Span::new(file, space.map_or(range, |it| range.cover(it.text_range())))))
}

/// Deletes `word` by rewriting the `next` one too, so that this overlaps the deletion of that, and only one is applied.
pub(crate) fn remove_in_favour_of(file: FileId, word: &Word, next: &Word) -> Edit {
    let after = std::iter::successors(word.0.next_token(), SyntaxToken::next_token);
    let kept = after.take_while(|token| token.text_range().end() <= next.range().end());
    let text: String = kept.map(|token| token.text().to_owned()).collect();
    Edit::replace(Span::new(file, word.range().cover(next.range())), text.trim_start())
}

/// Writes `text` after `item`, laid out as `item` is.
pub(crate) fn insert_after(file: FileId, item: &Sexp, text: &str) -> Edit {
    let separator = gap_after(item).map_or_else(|| separator_before(item), |_| " ".to_owned());
    let offset = if separator == " " { item.range().end() } else { end_with_comment(item) };
    Edit::insert(file, offset, separator + text)
}

/// Adds `text` to a section, which is made if the document lacks it.
pub(crate) fn add_to_section(
    file: FileId,
    document: &Document,
    keyword: &str,
    text: &str,
) -> Option<Edit> {
    let Some(section) = document.section(keyword) else {
        return Some(add_section(file, document, keyword, text));
    };
    let items: Vec<Sexp> = section.items().collect();
    let is_typed = |from_end: usize| {
        items.len().checked_sub(from_end).is_some_and(|at| items[at].is(SyntaxKind::Dash))
    };
    if let Some((name, kind)) = text.split_once(" - ").filter(|_| keyword == ":constants") {
        let mut groups = items.iter().tuple_windows();
        let is_its_kind = |it: &Sexp| it.as_word().is_some_and(|word| word.is(kind));
        if let Some((last, ..)) =
            groups.find(|(_, dash, it)| dash.is(SyntaxKind::Dash) && is_its_kind(it))
        {
            return Some(Edit::insert(file, last.range().end(), format!(" {name}")));
        }
    }
    // At the end of a list, `x - room` would give its type to the untyped names before it.
    if text.contains(" - ") && !text.starts_with('(') && !is_typed(2) {
        return Some(insert_after(file, items.first()?, text));
    }
    let last = items.last()?;
    let separator = items.iter().rev().map(separator_before).find(|it| it != " ");
    Some(match separator {
        Some(separator) if !text.starts_with(':') => {
            Edit::insert(file, end_with_comment(last), separator + text)
        }
        _ => Edit::insert(file, last.range().end(), format!(" {text}")),
    })
}

fn add_section(file: FileId, document: &Document, keyword: &str, text: &str) -> Edit {
    let order = section_order(document.kind);
    let earlier: Vec<&str> = order.iter().copied().take_while(|it| *it != keyword).collect();
    let is_earlier =
        |it: &List| it.head().is_some_and(|it| keywords::contains(&earlier, it.text()));
    let after = document.sections().filter(is_earlier).last();
    let after = Sexp::List(after.unwrap_or_else(|| document.title.clone()));
    let sections = document.sections().map(|section| separator_before(&Sexp::List(section)));
    let separator = sections.into_iter().find(|it| it != " ").unwrap_or_else(|| "\n  ".to_owned());
    // Rewriting the token before makes two such edits overlap, so that only one is applied.
    let before = trailing_comment(&after).or_else(|| last_token(&after));
    let (range, kept) = before.map_or_else(
        || (TextRange::empty(after.range().end()), String::new()),
        |token| (token.text_range(), token.text().to_owned()),
    );
    Edit::replace(Span::new(file, range), format!("{kept}{separator}({keyword} {text})"))
}

pub(crate) fn section_order(kind: DocumentKind) -> &'static [&'static str] {
    match kind {
        DocumentKind::Domain => keywords::DOMAIN_SECTIONS,
        DocumentKind::Problem => keywords::PROBLEM_SECTIONS,
        DocumentKind::Story | DocumentKind::Plan => &[],
    }
}

/// Moves `section`, with the comments above and beside it, to just before `target`.
pub(crate) fn move_before(file: FileId, section: &List, target: &List) -> Option<[Edit; 2]> {
    let start_of = |list: &List| {
        let previous = list.0.prev_sibling()?;
        Some(end_with_comment(&Sexp::List(List(previous))))
    };
    let moved = Sexp::List(section.clone());
    let range = TextRange::new(start_of(section)?, end_with_comment(&moved));
    let define = section.parent()?;
    let text = define.0.text().slice(range - define.range().start()).to_string();
    // On lines of their own, neither can end up inside a comment.
    let has_own_line = |list: &List| separator_before(&Sexp::List(list.clone())) != " ";
    if !has_own_line(section) || !has_own_line(target) {
        return None;
    }
    let follows_comment =
        section.0.prev_sibling().and_then(|it| trailing_comment(&Sexp::List(List(it)))).is_some();
    let ends_line = last_token(&moved)?.next_token().is_some_and(|it| it.text().contains('\n'));
    let needs_break = follows_comment && !ends_line && trailing_comment(&moved).is_none();
    let left_behind = if needs_break { separator_before(&moved) } else { String::new() };
    Some([
        Edit::insert(file, start_of(target)?, text),
        Edit::replace(Span::new(file, range), left_behind),
    ])
}
