//! A line as clauses, and the mood of each.

use itertools::Itertools;

use crate::english::verbs::is_verb;
use crate::english::{self, CLOSINGS, JOINTS, List, OPENINGS, words};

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

fn split_at_exception(phrase: &[String]) -> (&[String], &[String]) {
    let is_exception = |pair: &[String]| {
        pair[1] == "except" || pair[1] == "but" && List("all, everything, anything").has(&pair[0])
    };
    phrase.split_at(phrase.windows(2).position(is_exception).map_or(phrase.len(), |at| at + 1))
}

/// The words that say what to leave alone: "sell all except the watch".
pub(super) fn exceptions(line: &str) -> Vec<String> {
    clauses(line, List("so, then"))
        .iter()
        .flat_map(|it| split_at_exception(it).1)
        .cloned()
        .collect()
}

/// The clauses that ask for something. What is denied or excepted is left out to the end of its phrase:
/// "don't drink the red potion and the blue one", "burn all but the chart".
pub(super) fn wishes(line: &str) -> Vec<Vec<String>> {
    let mut wishes = Vec::new();
    for phrase in clauses(line, List("so, then")) {
        let parts =
            split_at_exception(&phrase).0.split(|it| JOINTS.has(it)).filter(|it| !it.is_empty());
        let mut is_denied = false;
        for clause in parts {
            is_denied = is_question(clause)
                || is_negated(clause)
                || is_denied && !clause.iter().any(|it| is_verb(it));
            wishes.extend((!is_denied).then(|| clause.to_vec()));
        }
    }
    wishes
}
