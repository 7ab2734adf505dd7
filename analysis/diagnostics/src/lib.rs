//! Findings as plain data, and the one catalogue of rules that every layer reports under.

mod rules;
mod witness;
pub mod wording;

pub use rules::{Category, Level, Rule};
use text_size::{TextRange, TextSize};
pub use witness::{Leg, Step, Walk, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub range: TextRange,
}

impl Span {
    pub fn new(file: FileId, range: TextRange) -> Self {
        Self { file, range }
    }

    pub fn start_of(file: FileId) -> Self {
        Self { file, range: TextRange::default() }
    }

    /// Orders spans as a reader meets them.
    pub fn position(self) -> (FileId, TextSize, TextSize) {
        (self.file, self.range.start(), self.range.end())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub rule: Rule,
    pub level: Level,
    pub span: Span,
    /// One line that makes sense alone in a CI log.
    pub message: String,
    pub labels: Vec<Label>,
    /// From what a move loses to the win that needed it, link by link.
    pub chain: Vec<Label>,
    /// The same in a few lines.
    pub why: Vec<String>,
    pub cause: Option<CauseId>,
    /// What a dead-end loses, in words that outlast an edit which changes its witness.
    pub stake: Option<String>,
    /// The other fatal moves that have its cause.
    pub other_ways: Vec<Label>,
    pub notes: Vec<String>,
    pub fixes: Vec<Fix>,
    pub witness: Option<Witness>,
    /// A ground PDDL formula that the witness ends in.
    pub formula: Option<String>,
    /// The move by which a suppression would name this finding and no other, as in `(eat ?p apple)`.
    pub mistake: Option<String>,
    /// Whether it stands for a question that was left open, and so must not pass as a mere warning.
    pub is_unsettled: bool,
}

/// One of a world's causes of dead-ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CauseId {
    pub problem: FileId,
    /// Its place among the causes of that world's report.
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub title: String,
    /// Whether it leaves the meaning of every world as it is. `--fix` applies only these.
    pub is_safe: bool,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Edits(Vec<Edit>),
    /// A new file named like `beside`, but for its extension.
    NewFile {
        beside: FileId,
        extension: &'static str,
        text: String,
    },
    DeleteFile(FileId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(file: FileId, offset: TextSize, text: impl Into<String>) -> Self {
        Self::replace(Span::new(file, TextRange::empty(offset)), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

impl Fix {
    pub fn edits(&self) -> &[Edit] {
        match &self.change {
            Change::Edits(edits) => edits,
            Change::NewFile { .. } | Change::DeleteFile(_) => &[],
        }
    }

    pub fn edits_mut(&mut self) -> &mut [Edit] {
        match &mut self.change {
            Change::Edits(edits) => edits,
            Change::NewFile { .. } | Change::DeleteFile(_) => &mut [],
        }
    }
}

impl Diagnostic {
    /// The other places that it speaks of.
    pub fn related(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().chain(&self.chain).chain(&self.other_ways)
    }

    /// The message, then the cause, then the notes: an editor shows only the first lines.
    pub fn full_text(&self) -> String {
        let mut lines = vec![self.message.clone()];
        if !self.why.is_empty() {
            lines.push(format!("Why: {}.", self.why.join("; ")));
        }
        lines.extend_from_slice(&self.notes);
        lines.join("\n")
    }

    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            level: rule.level(),
            span,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            fixes: Vec::new(),
            chain: Vec::new(),
            why: Vec::new(),
            cause: None,
            stake: None,
            other_ways: Vec::new(),
            witness: None,
            formula: None,
            mistake: None,
            is_unsettled: matches!(
                rule,
                Rule::Incomplete | Rule::Unsupported | Rule::UnsettledTest
            ),
        }
    }

    /// Whether it leaves a question open at a level at which the author has not accepted that.
    pub fn is_open_risk(&self) -> bool {
        self.is_unsettled && self.level == Level::Warning
    }

    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    #[must_use]
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// Adds a fix that keeps the meaning. With no edits there is no fix.
    #[must_use]
    pub fn safe_fix(self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fix(title.into(), true, edits.into_iter().collect())
    }

    /// Adds a fix that is a guess, or could change a verdict: the author must choose it.
    #[must_use]
    pub fn offer(self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fix(title.into(), false, edits.into_iter().collect())
    }

    /// Suggests `name` in place of the text that the finding is on.
    #[must_use]
    pub fn did_you_mean(mut self, name: Option<&str>) -> Self {
        let Some(name) = name else { return self };
        self.message += &format!("; did you mean `{name}`?");
        let edit = Edit::replace(self.span, name);
        self.offer(format!("Change to `{name}`"), [edit])
    }

    fn fix(mut self, title: String, is_safe: bool, edits: Vec<Edit>) -> Self {
        if !edits.is_empty() {
            self.fixes.push(Fix { title, is_safe, change: Change::Edits(edits) });
        }
        self
    }

    /// Moves a finding about a piece of a file to where that piece starts.
    pub fn shift(&mut self, offset: TextSize) {
        self.span.range += offset;
        for label in self.labels.iter_mut().chain(&mut self.chain).chain(&mut self.other_ways) {
            label.span.range += offset;
        }
        let edits = self.fixes.iter_mut().flat_map(Fix::edits_mut);
        for edit in edits {
            edit.span.range += offset;
        }
    }
}
