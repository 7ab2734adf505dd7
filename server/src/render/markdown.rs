//! A check at a glance, for the summary of a CI job.

use std::io::{self, Write};

use aem_diagnostics::Level;
use aem_ide::Checked;
use aem_ide::editor::Markdown;

use super::{View, baseline, text};

impl View<'_> {
    /// All that a file could have put in it is in a listing, where it stays text.
    pub(crate) fn markdown(&self, out: &mut impl Write, checked: &Checked) -> io::Result<()> {
        let mut summary = Markdown::default();
        summary.line("## aem");
        summary.line(text::counts(checked));
        if let Some(totals) = baseline::totals(checked) {
            summary.line(totals);
        }
        let findings = checked.diagnostics.iter().filter(|it| it.level > Level::Note);
        let sections = [
            (
                if checked.baseline.is_some() { "New" } else { "Findings" },
                findings.map(|it| self.line(it)).collect(),
            ),
            ("Gone", baseline::departures(checked)),
        ];
        for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            summary.line(format!("### {heading}"));
            // A file's name could start with a fence.
            summary.listing("text", lines.iter().map(|line| format!("- {line}")));
        }
        writeln!(out, "{}", summary.finish().unwrap_or_default())
    }
}
