//! What an editor asks about a place in a file. No answer waits for the engine: each shows what is
//! known so far.

mod actions;
mod completion;
mod hints;
mod hover;
mod markdown;
mod navigation;
mod outline;
mod place;
mod rename;
mod signature_help;
mod subject;
mod templates;

use std::sync::Arc;

use aem_diagnostics::{Diagnostic, FileId, Level, Rule};
use aem_semantics::lower::PlanSource;
use aem_semantics::{DocumentKind, Notes, Occurrence};
pub use aem_semantics::{Role, SymbolKind};
use aem_syntax::TextSize;

pub use self::actions::{Action, ActionKind, NewFile};
pub use self::completion::{Completion, CompletionKind, Consequence};
pub use self::hints::{Hint, Lens};
pub use self::markdown::Markdown;
pub use self::outline::{Fold, Outline, Token};
pub use self::signature_help::SignatureHelp;
pub use self::subject::Subject;
use crate::workspace::Lowered;
use crate::{Analyses, Analysis, Layout, Workspace, WorldFiles};

#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub workspace: &'a Workspace,
    pub layout: &'a Layout,
    pub analyses: &'a Analyses,
}

impl<'a> Editor<'a> {
    /// An empty file fails a check. One that the author has open is about to be written.
    pub fn excuse_new_file(&self, diagnostics: &mut [Diagnostic]) {
        for it in diagnostics {
            if it.rule == Rule::UnreadableFile && self.workspace.unreadable(it.span.file).is_none()
            {
                it.level = Level::Note;
                it.message =
                    "this file is empty: completion offers a `domain`, a `problem` or a `story`"
                        .to_owned();
            }
        }
    }

    /// The first world of the file.
    fn world(&self, file: FileId) -> Option<WorldFiles> {
        self.layout.worlds_of(file).next()
    }

    fn lowered(&self, file: FileId) -> Option<Lowered<'a>> {
        Some(self.workspace.lowered(self.world(file)?))
    }

    fn is_plan(&self, file: FileId) -> bool {
        self.workspace.kind(file) == Some(DocumentKind::Plan)
    }

    fn plan(&self, file: FileId) -> Option<&'a PlanSource> {
        if self.is_plan(file) { Some(self.workspace.plan(file)) } else { None }
    }

    /// Of the first world of the file.
    fn search_result(&self, file: FileId) -> Option<Arc<Analysis>> {
        self.workspace.search_result(self.world(file)?, self.analyses)
    }

    /// Those of each document in the file.
    fn notes(&self, file: FileId) -> impl DoubleEndedIterator<Item = &'a Notes> + use<'a> {
        let plan = self.plan(file).map(|it| &it.notes);
        let lowered = self.lowered(file).into_iter().flat_map(Lowered::notes);
        lowered.filter(move |(own, _)| *own == file).map(|(_, notes)| notes).chain(plan)
    }

    fn occurrence_at(&self, file: FileId, offset: TextSize) -> Option<&'a Occurrence> {
        let all = self.notes(file).flat_map(|notes| &notes.occurrences);
        let touching = all.filter(|it| it.range.contains_inclusive(offset));
        touching.max_by_key(|occurrence| occurrence.range.start())
    }
}
