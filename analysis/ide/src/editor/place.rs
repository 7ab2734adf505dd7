//! Where the cursor is, in a file that is being typed.

use aem_diagnostics::FileId;
use aem_syntax::{List, Sexp, SyntaxKind, SyntaxToken, TextRange, TextSize};

use super::Editor;

pub(super) struct Place {
    /// The innermost list, or the whole file.
    pub(super) list: List,
    /// Its items before the one at the cursor.
    pub(super) before: Vec<Sexp>,
    /// The word at the cursor, or else the cursor itself.
    pub(super) word: TextRange,
    pub(super) comment: Option<SyntaxToken>,
}

impl Place {
    /// 0 for the file, 1 for the `define`, 2 for a section.
    pub(super) fn depth(&self) -> usize {
        self.list.0.ancestors().count() - 1
    }

    /// This list and those around it, innermost first.
    pub(super) fn lists(&self) -> impl Iterator<Item = List> + use<> {
        self.list.0.ancestors().map(List)
    }

    pub(super) fn section(&self) -> Option<List> {
        self.lists().nth(self.depth().checked_sub(2)?)
    }

    /// Whether a list here names a task or an action.
    pub(super) fn is_in_subtasks(&self) -> bool {
        let section = self.section().and_then(|it| it.head()).map(|it| it.name());
        match (section.as_deref(), self.field().as_deref()) {
            (Some(":role"), None | Some(":reacts")) => true,
            (Some(":method" | ":htn"), Some(field)) => field == ":task" || field.ends_with("tasks"),
            _ => false,
        }
    }

    /// The keyword of the action's field that the cursor is in.
    pub(super) fn field(&self) -> Option<String> {
        let before =
            self.section()?.items().skip(1).take_while(|it| it.range().end() <= self.word.start());
        let keyword = before.filter(|item| item.is(SyntaxKind::Keyword)).last()?;
        Some(keyword.as_word()?.name().to_string())
    }
}

impl Editor<'_> {
    pub(super) fn place(&self, file: FileId, offset: TextSize) -> Place {
        let root = self.workspace.parse(file).root();
        let left = root
            .0
            .token_at_offset(offset)
            .left_biased()
            .filter(|it| it.text_range().start() < offset);
        let word = left
            .as_ref()
            .filter(|it| it.kind().is_word())
            .map_or(TextRange::empty(offset), SyntaxToken::text_range);
        // Going by the token before keeps the cursor in a list that has not been closed yet.
        let anchor = std::iter::successors(left.clone(), SyntaxToken::prev_token)
            .find(|it| !it.kind().is_trivia());
        let list = anchor.and_then(|token| {
            token.parent_ancestors().nth(usize::from(token.kind() == SyntaxKind::Close))
        });
        let list = list.map_or(root, List);
        let before = list.items().take_while(|item| item.range().end() <= word.start()).collect();
        Place {
            list,
            before,
            word,
            comment: left.filter(|token| token.kind() == SyntaxKind::Comment),
        }
    }
}
