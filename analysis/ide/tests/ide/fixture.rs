//! Files in one string, each under a `== name` line. A `; ^^^ rule` line marks a finding above it.

use std::path::Path;

use aem_diagnostics::{Diagnostic, FileId, Level, Rule};
use aem_engine::Cancel;
use aem_ide::editor::Editor;
use aem_ide::{Analyses, Checked, Workspace};
use aem_syntax::TextSize;
use itertools::Itertools;

pub(crate) struct Fixture {
    pub(crate) workspace: Workspace,
    pub(crate) analyses: Analyses,
    /// The file, the line, the columns and the rule.
    marks: Vec<(String, u32, std::ops::Range<u32>, String)>,
}

/// A key that can burn, unless the cook puts out the fire.
pub(crate) const KITCHEN: &str = "
== domain.pddl
(define (domain kitchen)
  (:requirements :typing)
  (:types player npc)
  (:predicates (lying) (holds ?p - player) (fire) (out ?p - player))
  (:action take :parameters (?p - player) :precondition (lying) :effect (and (not (lying)) (holds ?p)))
  (:action burn :parameters (?p - player) :precondition (and (holds ?p) (fire)) :effect (not (holds ?p)))
  (:action leave :parameters (?p - player) :precondition (holds ?p) :effect (out ?p))
  (:action douse :parameters (?n - npc) :precondition (fire) :effect (not (fire))))
== problem.pddl
(define (problem escape) (:domain kitchen)
  (:objects tam - player cook - npc)
  (:init (lying) (fire))
  (:goal (out tam)))
";

impl Fixture {
    pub(crate) fn new(text: &str) -> Self {
        Self::in_workspace(Workspace::default(), text)
    }

    pub(crate) fn in_workspace(mut workspace: Workspace, text: &str) -> Self {
        let mut marks = Vec::new();
        for file in text.split("\n== ").skip(1) {
            let (name, body) = file.split_once('\n').unwrap_or((file, ""));
            let mut lines = Vec::new();
            for line in body.lines() {
                match (line.starts_with(';').then(|| line.find('^')).flatten(), line.rfind('^')) {
                    (Some(first), Some(last)) => {
                        let rule = line[last + 1..].trim().to_owned();
                        marks.push((
                            name.to_owned(),
                            lines.len() as u32 - 1,
                            first as u32..last as u32 + 1,
                            rule,
                        ));
                    }
                    _ => lines.push(line),
                }
            }
            workspace.set_file(&Path::new("/").join(name), Ok(lines.join("\n") + "\n"));
        }
        Self { workspace, analyses: Analyses::default(), marks }
    }

    pub(crate) fn check(&self) -> Checked {
        let layout = self.workspace.layout();
        let plans = self.workspace.plan_files(layout);
        for &world in &layout.worlds {
            if let Some(job) = self.workspace.prepare(world, &plans, &self.analyses) {
                job.run(&self.analyses, Cancel::default(), &|| {});
            }
        }
        self.workspace.check(layout, &self.analyses)
    }

    pub(crate) fn text(&self, name: &str) -> &str {
        self.workspace
            .text(self.workspace.file_id(&Path::new("/").join(name)).expect("the file exists"))
    }
}

/// Asserts that the errors and warnings are just the marked ones, and gives each world's verdicts.
#[track_caller]
pub(crate) fn check(text: &str) -> String {
    let fixture = Fixture::new(text);
    let checked = fixture.check();
    let found = checked.diagnostics.iter().filter(|it| it.level > Level::Note).map(|diagnostic| {
        let (file, range) = (diagnostic.span.file, diagnostic.span.range);
        let [start, end] =
            [range.start(), range.end()].map(|it| fixture.workspace.line_index(file).line_col(it));
        let name = fixture.workspace.path(file).to_string_lossy()[1..].to_owned();
        (name, start.line, start.col..end.col, diagnostic.rule.code().to_owned())
    });
    let order =
        |mark: &(String, u32, std::ops::Range<u32>, String)| (mark.0.clone(), mark.1, mark.2.start);
    assert_eq!(
        found.sorted_by_key(order).collect_vec(),
        fixture.marks.into_iter().sorted_by_key(order).collect_vec()
    );
    verdicts(&checked)
}

pub(crate) fn verdicts(checked: &Checked) -> String {
    checked
        .worlds
        .iter()
        .map(|world| format!("{} {}", world.goal.name(), world.dead_ends.name()))
        .join(", ")
}

/// The codes of the errors and warnings, and then the verdicts.
pub(crate) fn outcome(text: &str) -> String {
    let checked = Fixture::new(text).check();
    let mut codes =
        checked.diagnostics.iter().filter(|it| it.level > Level::Note).map(|it| it.rule.code());
    format!("{} => {}", codes.join(" "), verdicts(&checked))
}

#[track_caller]
pub(crate) fn only(text: &str, rule: Rule) -> Diagnostic {
    let diagnostics = Fixture::new(text).check().diagnostics;
    let listed = diagnostics.iter().map(|it| &it.message).join("\n");
    diagnostics
        .into_iter()
        .filter(|it| it.rule == rule)
        .exactly_one()
        .unwrap_or_else(|_| panic!("{listed}"))
}

/// [`KITCHEN`] with each `from` replaced by its `to`.
#[track_caller]
pub(crate) fn kitchen(changes: &[(&str, &str)]) -> String {
    edited(KITCHEN, changes)
}

#[track_caller]
pub(crate) fn edited(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no `{from}` in the fixture");
        text.replacen(from, to, 1)
    })
}

/// Runs `ask` at the `$0` in the fixture, once the engine has finished.
pub(crate) fn at_cursor<T>(text: &str, ask: impl FnOnce(Editor<'_>, FileId, TextSize) -> T) -> T {
    let marked = Fixture::new(text).workspace;
    let cursor = marked.files().find_map(|file| Some((file, marked.text(file).find("$0")?)));
    let (file, offset) = cursor.expect("the fixture has a `$0`");
    let fixture = Fixture::new(&text.replace("$0", ""));
    fixture.check();
    let editor = Editor {
        workspace: &fixture.workspace,
        layout: fixture.workspace.layout(),
        analyses: &fixture.analyses,
    };
    ask(editor, file, TextSize::new(offset as u32))
}
