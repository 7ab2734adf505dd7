//! Helpers for messages.

use std::fmt::Display;

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let stem = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let length = name.trim_start_matches(['?', ':']).chars().count();
    let allowed = (length / 3).min(2);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= 2 * allowed)
        .map(|candidate| (strsim::osa_distance(name, candidate), candidate))
        // `room7` is a sibling of `room6`, not a slip for it.
        .filter(|&(distance, candidate)| {
            (1..=allowed).contains(&distance) && stem(candidate) != stem(name)
        })
        .min()
        .map(|(_, candidate)| candidate)
}

/// `1 move`, `1,024 moves`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    let ending = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A whole number with commas between the thousands.
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for position in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(position, ',');
    }
    digits
}

/// `a`, `a and b`, `a, b and c`.
pub fn series(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

pub fn code(text: impl Display) -> String {
    format!("`{text}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_likely_slips() {
        assert_eq!(nearest("lti", ["lit", "at"]), Some("lit"));
        assert_eq!(nearest("in", ["on"]), None);
        assert_eq!(nearest("room7", ["room6"]), None);
    }

    #[test]
    fn groups_thousands() {
        assert_eq!([999, 1000, 1234567].map(grouped), ["999", "1,000", "1,234,567"]);
    }
}
