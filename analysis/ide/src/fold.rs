//! Many slips of one kind as one finding. An editor marks each where it stands, but a list of them
//! would bury what matters.

use aem_diagnostics::wording::count;
use aem_diagnostics::{Category, Diagnostic, Label};
use itertools::Itertools;

use crate::Checked;

/// So many of a kind are still listed one by one.
const MAX_APART: usize = 3;

/// What slips of one kind have in common: the message, less the names that it quotes.
fn wording_of(diagnostic: &Diagnostic) -> String {
    diagnostic.message.split('`').step_by(2).collect()
}

impl Checked {
    /// The first of a kind in each file stands for the others, which become its labels.
    pub fn fold_slips(&mut self) {
        let kind = |it: &Diagnostic| (it.span.file, it.rule, wording_of(it));
        let slips = self.diagnostics.iter().filter(|it| it.rule.category() == Category::Slip);
        let mut kinds = slips
            .map(|it| (kind(it), Label { span: it.span, text: it.message.clone() }))
            .into_group_map();
        kinds.retain(|_, places| places.len() > MAX_APART);
        self.diagnostics.retain_mut(|diagnostic| {
            let Some(places) = kinds.get_mut(&kind(diagnostic)) else { return true };
            let is_first = !places.is_empty();
            if is_first {
                diagnostic.message += &format!(" ({} like it)", count(places.len() - 1, "other"));
                diagnostic.labels.extend(places.drain(..).skip(1));
            }
            is_first
        });
    }
}
