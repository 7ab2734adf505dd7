//! How a check stands to its baseline, in words.

use aem_diagnostics::Level;
use aem_diagnostics::wording::series;
use aem_ide::{Checked, Entry};

use super::printable;

/// What is gone, a line for each.
pub(super) fn departures(checked: &Checked) -> Vec<String> {
    let Some(baseline) = &checked.baseline else { return Vec::new() };
    let line = |lead: &str, Entry { file, rule, cause, .. }: &Entry| {
        printable(&format!("{lead}: {file}: {rule}: {cause}"), false)
    };
    let mended = baseline.mended.iter().map(|entry| line("Mended", entry));
    mended.chain(baseline.not_found.iter().map(|entry| line("No longer found", entry))).collect()
}

pub(super) fn totals(checked: &Checked) -> Option<String> {
    let baseline = checked.baseline.as_ref()?;
    let new = checked.diagnostics.iter().filter(|it| it.level > Level::Note).count();
    let mut counts = vec![
        format!("{new} new"),
        format!("{} known", baseline.known.len()),
        format!("{} mended", baseline.mended.len()),
    ];
    if !baseline.not_found.is_empty() {
        counts.push(format!("{} no longer found", baseline.not_found.len()));
    }
    let is_stale = !baseline.mended.is_empty() || !baseline.not_found.is_empty();
    let advice = if is_stale { " `--update-baseline` takes out what is gone." } else { "" };
    Some(format!("Against the baseline: {}.{advice}", series(counts, "and")))
}
