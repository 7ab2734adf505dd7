//! Preconditions and effects, added to and made in the layout of those that are there.

use aem_diagnostics::{Edit, FileId, Span};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange};

use crate::edits::{self, separator_before};

/// The list, if `item` is an `(and ...)`.
fn as_conjunction(item: &Sexp) -> Option<&List> {
    item.as_list().filter(|list| list.is_headed("and"))
}

/// Adds `parts` to the `value` of a field, which need not be a conjunction yet. `and` is that word.
pub(super) fn extend(file: FileId, value: &Sexp, and: &str, parts: &[String]) -> Vec<Edit> {
    if let Some(last) = as_conjunction(value).and_then(|list| list.items().last()) {
        let text = parts.join(&separator_before(&last));
        return vec![edits::insert_after(file, &last, &text)];
    }
    let range = value.range();
    let text = parts.join(" ");
    if value.as_list().is_some_and(|list| list.items().next().is_none()) {
        return vec![Edit::replace(Span::new(file, range), format!("({and} {text})"))];
    }
    vec![
        Edit::insert(file, range.start(), format!("({and} ")),
        Edit::insert(file, range.end(), format!(" {text})")),
    ]
}

/// Takes out the part of a conjunction that `place` lies at the start of.
pub(super) fn shorten(file: FileId, value: &Sexp, place: TextRange) -> Option<Edit> {
    let Some(list) = as_conjunction(value) else {
        return Some(Edit::replace(Span::new(file, value.range()), "(and)"));
    };
    let part = list.items().find(|part| part.range().contains(place.start()))?;
    if as_conjunction(&part).is_some() {
        return shorten(file, &part, place);
    }
    edits::remove(file, &part, &part)
}

/// A conjunction of `parts`, on one line or on a line each as the `model` is.
pub(super) fn like(model: Option<&Sexp>, parts: &[String]) -> String {
    let Some(list) = model.and_then(as_conjunction) else { return super::all_of(parts) };
    let separators: Vec<String> = list.tail().iter().map(separator_before).collect();
    let has_a_line_each = separators.iter().skip(1).all(|it| it != " ");
    let mut text = "(and".to_owned();
    for (position, part) in parts.iter().enumerate() {
        let separator = separators.get(position).or(separators.last());
        text += separator.filter(|_| has_a_line_each).map_or(" ", String::as_str);
        text += part;
    }
    text + &closing(list)
}

/// The list's last bracket, on a line of its own if it has one.
pub(super) fn closing(list: &List) -> String {
    let before = list.0.last_token().and_then(|close| close.prev_token());
    let space = before.filter(|token| token.kind() == SyntaxKind::Whitespace);
    match space.as_ref().and_then(|token| token.text().rsplit_once('\n')) {
        Some((_, indentation)) => format!("\n{indentation})"),
        None => ")".to_owned(),
    }
}
