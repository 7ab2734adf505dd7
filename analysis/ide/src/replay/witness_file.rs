//! The plan files that aem writes for witnesses, and how they are told from the author's own.

use aem_diagnostics::wording::count;
use aem_diagnostics::{FileId, Rule};

use crate::{Workspace, WorldFiles};

/// The rules whose findings have a witness.
const WITNESSED: [Rule; 10] = [
    Rule::Softlock,
    Rule::DeadEnd,
    Rule::Trap,
    Rule::FailedTest,
    Rule::HiddenEnding,
    Rule::Unmotivated,
    Rule::SequenceBreak,
    Rule::SkippablePlotPoint,
    Rule::InterventionSoftlock,
    Rule::ConflictingUpdates,
];

/// What a witness was written to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Finding(Rule),
    /// The answer of a test, which need not be a fault.
    Answer,
}

impl Shown {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Finding(rule) => rule.code(),
            Self::Answer => "test",
        }
    }

    fn named(name: &str) -> Option<Self> {
        let mut all = WITNESSED.into_iter().map(Self::Finding).chain([Self::Answer]);
        all.find(|it| it.name() == name)
    }

    /// It counts the steps, so that a plan which the author has gone on with is theirs.
    fn header(self, steps: usize) -> String {
        format!("{}, {}", self.name(), count(steps, "step"))
    }
}

impl Workspace {
    pub(crate) fn witness_text(&self, world: WorldFiles, shown: Shown, steps: &[String]) -> String {
        let header = format!(";;!witness: {}", shown.header(steps.len()));
        self.plan_text(world, &[&[header], steps].concat())
    }

    /// `None` for a plan of the author's own, and for one that they have made a test.
    pub(super) fn shown_by(&self, file: FileId, world: WorldFiles) -> Option<Shown> {
        let plan = self.plan(file);
        if plan.ending.is_some() || plan.notes.has_fault() {
            return None;
        }
        let Some((header, _)) = aem_semantics::directive(&self.parse(file).root(), "witness")
        else {
            return self.shown_by_name(file, world);
        };
        let shown = Shown::named(header.split(',').next()?)?;
        (header == shown.header(plan.steps.len())).then_some(shown)
    }

    /// A stored witness may have no line that says so. It is then named as in `problem-softlock-2.plan`,
    /// and holds nothing but its world's names and its steps.
    fn shown_by_name(&self, file: FileId, world: WorldFiles) -> Option<Shown> {
        let stem = |file: FileId| self.path(file).file_stem()?.to_str();
        let tag = stem(file)?.strip_prefix(stem(world.problem?)?)?.strip_prefix('-')?;
        let tag = match tag.rsplit_once('-') {
            Some((tag, number)) if number.parse::<u32>().is_ok() => tag,
            _ => tag,
        };
        let mut lines = self.text(file).lines();
        let is_as_written = lines.next()?.starts_with(";;!domain: ")
            && lines.next()?.starts_with(";;!problem: ")
            && lines.all(|line| line.starts_with('(') && line.ends_with(')'));
        // An author may well name a plan of their own `problem-test.plan`.
        Shown::named(tag).filter(|&it| is_as_written && it != Shown::Answer)
    }
}
