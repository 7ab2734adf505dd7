//! A line as clauses, and the mood of each.

use itertools::Itertools;

use crate::english::{self, CLOSINGS, List, OPENINGS, words};

/// Without the courtesies at either end.
pub(super) fn bare(said: &[String]) -> &[String] {
    let said = OPENINGS.trim(said);
    &said[..said.len() - said.iter().rev().take_while(|it| CLOSINGS.has(it)).count()]
}

/// Parted by punctuation, and by the `joints`.
pub(super) fn clauses(line: &str, joints: List) -> Vec<Vec<String>> {
    let sentences = line.split([',', '.', ';', '!', '?', ':']).map(words);
    let parts = sentences
        .flat_map(|it| it.split(|word| joints.has(word)).map(<[String]>::to_vec).collect_vec());
    parts.filter(|it| !it.is_empty()).collect()
}

pub(super) fn is_question(clause: &[String]) -> bool {
    let clause = List("so, ok, okay, well, hmm, um, and, but").trim(clause);
    english::REQUESTS.strip(clause).is_none() && english::QUESTIONS.strip(clause).is_some()
}

pub(super) fn is_negated(clause: &[String]) -> bool {
    let clause = english::REQUESTS.strip(clause).unwrap_or(clause);
    english::NEGATIONS.has_any(clause) || english::after(clause, "no way").is_some()
}
