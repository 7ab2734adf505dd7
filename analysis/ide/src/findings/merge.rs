//! One finding for each cause.
//!
//! Each way in is worded alone, and they are joined only after suppressions and levels have been applied.
//! So accepting one fatal move brings the next to light, and never hides it.

use std::cmp::Reverse;

use aem_diagnostics::wording::code;
use aem_diagnostics::{Diagnostic, Label};
use aem_semantics::Side;
use itertools::Itertools;

use super::prose;

/// The gravest finding of each cause takes in the others. Of equals, that is the first.
pub(crate) fn merge_causes(found: &mut Vec<Diagnostic>) {
    let mut ways_in = found.extract_if(.., |it| it.cause.is_some()).collect_vec();
    ways_in.sort_by_key(|it| (it.cause, Reverse(it.level)));
    for (_, mut cause) in &ways_in.into_iter().chunk_by(|it| it.cause) {
        if let Some(shown) = cause.next() {
            found.push(merged(shown, &cause.collect_vec()));
        }
    }
}

fn merged(mut shown: Diagnostic, others: &[Diagnostic]) -> Diagnostic {
    let formulas = [&shown].into_iter().chain(others).filter_map(|it| it.formula.as_ref());
    let formulas = formulas.unique().collect_vec();
    if formulas.len() > 1 {
        shown.formula = Some(format!("(or {})", formulas.iter().join(" ")));
    }
    let mut moves = Vec::new();
    for other in others {
        shown.other_ways.push(Label { span: other.span, text: other.message.clone() });
        for fatal in other.witness.iter().flat_map(|it| it.steps.last()) {
            let whose =
                if fatal.owner == Some(Side::Manager.name()) { "the manager's " } else { "" };
            moves.push(format!("{whose}{}", code(&fatal.text)));
        }
    }
    if !moves.is_empty() {
        let moves = prose::abridged(moves.into_iter().unique().collect(), "or");
        shown.notes.insert(0, format!("The same can happen by {moves}."));
    }
    shown
}
