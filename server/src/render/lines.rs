//! The formats with a line for each finding.

use std::io::{self, Write};

use aem_diagnostics::{Diagnostic, Level};
use aem_ide::Checked;

use super::{Location, View, details, printable, text};

impl View<'_> {
    pub(super) fn line(&self, diagnostic: &Diagnostic) -> String {
        let Location { file, line, column, .. } = self.locate(diagnostic.span);
        let level = diagnostic.level.name();
        let code = diagnostic.rule.code();
        printable(
            &format!("{file}:{line}:{column}: {level}[{code}]: {}", diagnostic.message),
            false,
        )
    }

    pub(crate) fn concise(&self, out: &mut Vec<u8>, checked: &Checked) -> io::Result<()> {
        for diagnostic in &checked.diagnostics {
            writeln!(out, "{}", self.line(diagnostic))?;
        }
        for rule in text::open_risks(checked) {
            writeln!(out, "{}", rule.how_to_accept())?;
        }
        writeln!(out, "{}", text::totals(checked))
    }

    /// Workflow commands, escaped as `@actions/core` does it. GitHub makes annotations of only ten of each
    /// level, and its log shows no properties, so the message repeats the place and the rule.
    pub(crate) fn github(&self, out: &mut Vec<u8>, checked: &Checked) -> io::Result<()> {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        for diagnostic in &checked.diagnostics {
            let Location { file, line, column, end_line, end_column } =
                self.locate(diagnostic.span);
            let command =
                if diagnostic.level == Level::Note { "notice" } else { diagnostic.level.name() };
            write!(out, "::{command} file={},line={line},endLine={end_line}", property(&file))?;
            if line == end_line {
                write!(out, ",col={column},endColumn={end_column}")?;
            }
            let message = [vec![self.line(diagnostic)], details(diagnostic)].concat().join("\n");
            writeln!(out, ",title=aem {}::{}", diagnostic.rule.code(), data(&message))?;
        }
        writeln!(out, "{}", text::totals(checked))
    }
}
