//! Repairs, in words and as a diff. `git apply` and `patch` skip the words.

use std::collections::BTreeMap;
use std::io::{self, Write};

use aem_diagnostics::wording::{code, count, series};
use aem_diagnostics::{Diagnostic, FileId, Level};
use aem_repair::{Assurance, Benefit, Fault, Mended, Repair};
use itertools::Itertools;
use similar::TextDiff;

use super::{View, printable};

impl View<'_> {
    pub(crate) fn repairs(&self, out: &mut Vec<u8>, mended: &Mended) -> io::Result<()> {
        for (fault, repair) in &mended.repairs {
            headline(out, &fault.finding)?;
            describe(out, "Repair", repair)?;
        }
        for fault in &mended.unmended {
            self.alternatives(out, fault, &[])?;
        }
        self.diff(out, &mended.texts)
    }

    /// Each with the files as it would leave them.
    pub(crate) fn alternatives(
        &self,
        out: &mut Vec<u8>,
        fault: &Fault,
        repairs: &[(Repair, BTreeMap<FileId, String>)],
    ) -> io::Result<()> {
        headline(out, &fault.finding)?;
        if repairs.is_empty() {
            writeln!(out, "  No repair was found that could be verified.\n")?;
        }
        for (number, (repair, texts)) in (1..).zip(repairs) {
            describe(out, &format!("Repair {number}"), repair)?;
            self.diff(out, texts)?;
        }
        Ok(())
    }

    fn diff(&self, out: &mut Vec<u8>, texts: &BTreeMap<FileId, String>) -> io::Result<()> {
        let patch = self.patch(texts);
        if patch.is_empty() { Ok(()) } else { writeln!(out, "{patch}") }
    }

    pub(super) fn patch(&self, texts: &BTreeMap<FileId, String>) -> String {
        let mut text = String::new();
        for (&file, new) in texts {
            let path = printable(&self.path(file), false);
            let diff = TextDiff::from_lines(self.workspace.text(file), new);
            text +=
                &diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
        }
        printable(&text, true)
    }
}

fn headline(out: &mut Vec<u8>, finding: &Diagnostic) -> io::Result<()> {
    let message = printable(&finding.message, false);
    writeln!(out, "{}[{}]: {message}", finding.level.name(), finding.rule.code())
}

fn describe(out: &mut Vec<u8>, label: &str, repair: &Repair) -> io::Result<()> {
    let lines = [
        format!("{label}: {}.", repair.title),
        repair.describe_toll(),
        repair.describe_assurance(),
    ];
    for line in lines {
        writeln!(out, "  {}", printable(&line, false))?;
    }
    writeln!(out)
}

/// What the set does as a whole, and what is left to do.
pub(crate) fn summary(mended: &Mended, is_written: bool) -> String {
    let mut sentences = Vec::new();
    if let Some((_, last)) = mended.repairs.last() {
        let repairs = count(mended.repairs.len(), "repair");
        let together = if mended.repairs.len() > 1 { ", verified together" } else { "" };
        sentences
            .push(format!("{} {repairs}{together}.", if is_written { "Made" } else { "Found" }));
        sentences.push(format!("Still working: {}.", series(&mended.still_working, "and")));
        if (last.benefit, last.assurance) == (Benefit::NoDeadEnd, Assurance::Proved) {
            sentences.push("No dead-end is left.".to_owned());
        }
    } else if mended.unmended.is_empty() {
        let proviso = if mended.has_allowed_dead_ends { ", but for what is allowed" } else { "" };
        sentences.push(format!("There is no dead-end or unreachable goal to repair{proviso}."));
    }
    if !mended.unmended.is_empty() {
        let verb = if mended.unmended.len() == 1 { "is" } else { "are" };
        sentences.push(format!("{} {verb} left.", count(mended.unmended.len(), "finding")));
        if mended.is_cut_short {
            sentences.push("The budget ran out: run it again, or with `--effort 3`.".to_owned());
        }
    }
    let is_other = |it: &&Diagnostic| {
        it.level > Level::Note
            && !it.is_unsettled
            && mended.unmended.iter().all(|fault| fault.finding != **it)
    };
    let others = mended.findings.iter().filter(is_other).map(|it| it.rule).unique().collect_vec();
    if !others.is_empty() {
        let rules = series(others.iter().map(|rule| code(rule.code())), "and");
        sentences.push(format!("`aem check` has more to say of it: {rules}."));
    }
    if mended.findings.iter().any(Diagnostic::is_open_risk) {
        sentences.push("Not everything was settled, so there may be more.".to_owned());
    }
    if !is_written && !mended.repairs.is_empty() {
        sentences.push("`--write` makes the changes.".to_owned());
    }
    sentences.join(" ")
}
