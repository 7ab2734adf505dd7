//! For people: each finding with its source, and then each world's verdicts.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};

use aem_diagnostics::wording::{count, series};
use aem_diagnostics::{Category, Diagnostic, Level, Rule, Span};
use aem_engine::report::{Goal, Verdict};
use aem_ide::{Checked, TestResult, WorldSummary, with_line_feeds};
use codespan_reporting::diagnostic::{self as codespan, Label, Severity};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::termcolor::{Ansi, NoColor, WriteColor};
use codespan_reporting::term::{self, Config, DisplayStyle};
use itertools::Itertools;

use super::{View, baseline, details, printable};

/// A longer line is not worth showing, and would be shown again for each finding on it.
const MAX_LINE: u32 = 1000;
/// How many of the slips that were folded into another are shown with it.
const MAX_ALIKE: usize = 10;

impl View<'_> {
    pub(crate) fn text(&self, out: &mut Vec<u8>, checked: &Checked) -> anyhow::Result<()> {
        self.coloured_for(&io::stdout(), out, &checked.diagnostics)?;
        for world in &checked.worlds {
            self.summary(out, world, checked)?;
        }
        if checked.worlds.iter().any(|world| world.files.story.is_none()) {
            writeln!(
                out,
                "A `.story` file can name the player and say who owns each action: `(:player NAME)`,"
            )?;
            writeln!(
                out,
                "`(:player-actions ...)`, `(:manager-actions ...)`. `aem explain RULE` explains a finding.\n"
            )?;
        }
        Ok(writeln!(out, "{}", totals(checked))?)
    }

    pub(crate) fn to_stderr(&self, diagnostics: &[Diagnostic]) -> anyhow::Result<()> {
        let mut out = Vec::new();
        self.coloured_for(&io::stderr(), &mut out, diagnostics)?;
        Ok(io::stderr().write_all(&out)?)
    }

    fn coloured_for(
        &self,
        stream: &impl IsTerminal,
        out: &mut Vec<u8>,
        diagnostics: &[Diagnostic],
    ) -> anyhow::Result<()> {
        if stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()) {
            self.diagnostics(&mut Ansi::new(out), diagnostics)
        } else {
            self.diagnostics(&mut NoColor::new(out), diagnostics)
        }
    }

    fn diagnostics(
        &self,
        out: &mut impl WriteColor,
        diagnostics: &[Diagnostic],
    ) -> anyhow::Result<()> {
        let mut files = SimpleFiles::new();
        let mut ids = BTreeMap::new();
        // Notes take a line each, and come first so that the worst is what stays on the screen.
        let (notes, others): (Vec<_>, Vec<_>) =
            diagnostics.iter().partition(|it| it.level == Level::Note);
        for (position, diagnostic) in notes.iter().chain(&others).enumerate() {
            let mut id_of = |span: Span| {
                *ids.entry(span.file).or_insert_with(|| {
                    files.add(
                        printable(&self.path(span.file), false),
                        printable(&with_line_feeds(self.workspace.text(span.file)), true),
                    )
                })
            };
            let (own, others): (Vec<_>, Vec<_>) =
                diagnostic.labels.iter().partition(|it| it.span == diagnostic.span);
            let primary = Label::primary(id_of(diagnostic.span), diagnostic.span.range);
            let secondary = others
                .iter()
                .take(if diagnostic.rule.category() == Category::Slip {
                    MAX_ALIKE
                } else {
                    usize::MAX
                })
                .map(|it| Label::secondary(id_of(it.span), it.span.range).with_message(&it.text));
            let severity = match diagnostic.level {
                Level::Error => Severity::Error,
                Level::Warning => Severity::Warning,
                Level::Note => Severity::Note,
            };
            let fixes = diagnostic
                .fixes
                .iter()
                .filter(|fix| fix.is_safe)
                .map(|fix| format!("`--fix`: {}.", fix.title));
            let rendered = codespan::Diagnostic::new(severity)
                .with_code(diagnostic.rule.code())
                .with_message(printable(&diagnostic.message, false))
                .with_label(primary.with_message(own.first().map_or("", |label| &label.text)))
                .with_labels_iter(secondary)
                .with_notes_iter(details(diagnostic).into_iter().chain(fixes));
            let index = self.workspace.line_index(diagnostic.span.file);
            let line = index.line(index.line_col(diagnostic.span.range.start()).line);
            let display_style = match line {
                _ if diagnostic.level == Level::Note => DisplayStyle::Short,
                Some(line) if u32::from(line.len()) <= MAX_LINE => DisplayStyle::Rich,
                _ => DisplayStyle::Medium,
            };
            term::emit_to_write_style(
                out,
                &Config { display_style, ..Config::default() },
                &files,
                &rendered,
            )?;
            if position + 1 == notes.len() {
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn summary(
        &self,
        out: &mut Vec<u8>,
        world: &WorldSummary,
        checked: &Checked,
    ) -> io::Result<()> {
        let path =
            self.path(world.files.story.or(world.files.problem).unwrap_or(world.files.domain));
        writeln!(out, "{} ({})", world.name, printable(&path, false))?;
        let folder = |file| self.workspace.path(file).parent();
        if world.files.problem.is_some_and(|problem| folder(problem) != folder(world.files.domain))
        {
            writeln!(out, "  domain     {}", printable(&self.path(world.files.domain), false))?;
        }
        match world.cast.source {
            Some(source) => writeln!(
                out,
                "  player     {}, {}",
                series(&world.cast.players, "and"),
                source.describe()
            )?,
            None => writeln!(out, "  player     none is named")?,
        }
        match &world.goal {
            Goal::Reachable(plan) => {
                writeln!(out, "  goal       reachable, by a plan of {}", count(plan.len(), "move"))?
            }
            goal => writeln!(out, "  goal       {}", goal.name())?,
        }
        for (position, (name, fate)) in world.endings.iter().enumerate() {
            let heading = if position == 0 { "endings" } else { "" };
            writeln!(out, "  {heading:9}  {name}: {}", fate.verdict())?;
        }
        if let Some(tally) = tally(checked.tests.iter().filter(|test| test.world == world.files)) {
            writeln!(out, "  tests      {tally}")?;
        }
        if !world.is_game {
            return writeln!(
                out,
                "  dead-ends  not looked for: a problem with an `:htn` is no game\n"
            );
        }
        let gloss = world.dead_ends.meaning().map(|it| format!(": {it}")).unwrap_or_default();
        writeln!(out, "  dead-ends  {}{gloss}\n", world.dead_ends.name())
    }
}

/// As in "3 passed and 1 failed".
pub(super) fn tally<'t>(tests: impl IntoIterator<Item = &'t TestResult>) -> Option<String> {
    let counts = tests.into_iter().counts_by(|test| test.verdict);
    let words =
        [(Verdict::Yes, "passed"), (Verdict::No, "failed"), (Verdict::Unknown, "not settled")];
    let parts =
        words.iter().filter_map(|(verdict, word)| Some(format!("{} {word}", counts.get(verdict)?)));
    (!counts.is_empty()).then(|| series(parts, "and"))
}

/// The last lines of a check.
pub(super) fn totals(checked: &Checked) -> String {
    let lines = baseline::departures(checked).into_iter().chain(baseline::totals(checked));
    lines.chain([counts(checked)]).join("\n")
}

pub(super) fn counts(checked: &Checked) -> String {
    let of = |level: Level| {
        count(checked.diagnostics.iter().filter(|it| it.level == level).count(), level.name())
    };
    let levels = series([Level::Error, Level::Warning, Level::Note].map(of), "and");
    let doubt =
        if open_risks(checked).next().is_some() { " Not everything was settled." } else { "" };
    let mut subjects = count(checked.worlds.len(), "world");
    if checked.lone_domains > 0 {
        subjects += &format!(
            ", and only the names of {} with no problem",
            count(checked.lone_domains, "domain")
        );
    }
    let tests = tally(&checked.tests).map(|it| format!(" Tests: {it}.")).unwrap_or_default();
    format!("Checked {subjects}: {levels}.{tests}{doubt}")
}

pub(super) fn open_risks(checked: &Checked) -> impl Iterator<Item = Rule> {
    checked.diagnostics.iter().filter(|it| it.is_open_risk()).map(|it| it.rule).unique()
}
