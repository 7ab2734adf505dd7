//! Renames a symbol in every file that can see it.

use aem_diagnostics::{Edit, FileId, Span};
use aem_semantics::{
    Cast, Name, Notes, Occurrence, PlayerSource, Symbol, SymbolKind, Types, World,
};
use aem_syntax::{List, SyntaxKind, TextRange, TextSize, Word, keywords};
use rustc_hash::FxHashSet;

use super::Editor;

fn is_role(kind: SymbolKind, name: &Name, heroes_count: bool) -> bool {
    match kind {
        SymbolKind::Type | SymbolKind::Object if Cast::HEROES.contains(&name.as_str()) => {
            heroes_count
        }
        SymbolKind::Type | SymbolKind::Predicate => Cast::ROLES.contains(&name.as_str()),
        SymbolKind::Object => name == "player",
        _ => false,
    }
}

impl Editor<'_> {
    /// The name under the cursor, if it is the author's own.
    pub fn renameable(&self, file: FileId, offset: TextSize) -> Option<TextRange> {
        self.authors_name(file, offset).map(|occurrence| occurrence.range)
    }

    fn authors_name(&self, file: FileId, offset: TextSize) -> Option<&Occurrence> {
        let is_root = |it: &Symbol| it.kind == SymbolKind::Type && it.name == Types::ROOT;
        let is_the_goal = |it: &Symbol| {
            it.kind == SymbolKind::Ending
                && it.name == World::GOAL
                && self.declarations(file, it).is_empty()
        };
        self.occurrence_at(file, offset)
            .filter(|it| !is_root(&it.symbol) && !is_the_goal(&it.symbol))
    }

    /// The edits, or why there can be none.
    pub fn rename(
        &self,
        file: FileId,
        offset: TextSize,
        new_name: &str,
    ) -> Result<Vec<Edit>, String> {
        let symbol =
            &self.authors_name(file, offset).ok_or("there is no name here to rename")?.symbol;
        let (text, kind) = match symbol.kind {
            SymbolKind::Variable(_) => {
                (format!("?{}", new_name.trim_start_matches('?')), SyntaxKind::Variable)
            }
            _ => (new_name.to_owned(), SyntaxKind::Name),
        };
        let starts_well = text.trim_start_matches('?').starts_with(char::is_alphabetic);
        let name = match aem_syntax::parse(&text).root().head() {
            Some(word) if starts_well && word.kind() == kind && word.text() == text => word.name(),
            _ => {
                let advice = "use a letter, then letters, digits, `-` and `_`";
                return Err(format!("`{new_name}` is not a name: {advice}"));
            }
        };
        if name != symbol.name && self.is_taken(file, symbol, &name) {
            return Err(format!("`{name}` already means something else here"));
        }
        let mut sources =
            self.layout.worlds_of(file).map(|it| self.workspace.lowered(it).linked.cast.source);
        let heroes_count = sources.any(|source| source.is_none_or(|it| it >= PlayerSource::Hero));
        if let Some(role) =
            [&symbol.name, &name].into_iter().find(|it| is_role(symbol.kind, it, heroes_count))
        {
            return Err(format!(
                "who plays is inferred from the name `{role}`, so this would change the game"
            ));
        }
        let known = self.occurrences(file, symbol).into_iter().map(|(span, _)| span);
        let unread = self
            .scope(file, symbol)
            .into_iter()
            .flat_map(|file| self.unread_mentions(file, symbol));
        Ok(known.chain(unread).map(|span| Edit::replace(span, &text)).collect())
    }

    fn is_taken(&self, file: FileId, symbol: &Symbol, name: &Name) -> bool {
        if let SymbolKind::Variable(binder) = symbol.kind {
            let bindings: Vec<_> = self.notes(file).flat_map(|notes| &notes.bindings).collect();
            let Some(own) = bindings.iter().find(|it| it.range.start() == binder) else {
                return false;
            };
            return bindings.iter().any(|it| {
                it.name == *name && it.scope.intersect(own.scope).is_some_and(|it| !it.is_empty())
            });
        }
        let is_reserved = match symbol.kind {
            SymbolKind::Predicate | SymbolKind::Function => {
                [keywords::CONNECTIVES, keywords::ASSIGNMENTS, keywords::MODALITIES]
                    .iter()
                    .any(|it| keywords::contains(it, name))
            }
            SymbolKind::Type => *name == Types::ROOT || name == "either",
            _ => false,
        };
        let mut notes = self.scope(file, symbol).into_iter().flat_map(|file| self.notes(file));
        let is_callable = |kind| matches!(kind, SymbolKind::Task | SymbolKind::Action);
        let clashes = |other: &Symbol| {
            other.name == *name
                && (other.kind == symbol.kind
                    || is_callable(other.kind) && is_callable(symbol.kind))
        };
        is_reserved || notes.any(|notes| notes.occurrences.iter().any(|it| clashes(&it.symbol)))
    }

    /// The same word in text that could not be read, which is unlikely to mean anything else.
    fn unread_mentions(&self, file: FileId, symbol: &Symbol) -> Vec<Span> {
        let is_local = matches!(symbol.kind, SymbolKind::Variable(_));
        if is_local || self.notes(file).all(Notes::is_exhaustive) {
            return Vec::new();
        }
        let occurrences = self.notes(file).flat_map(|notes| &notes.occurrences);
        let read: FxHashSet<TextRange> = occurrences.map(|it| it.range).collect();
        // The `at` of `(at start (...))` is PDDL's own.
        let is_operator = |word: &Word| {
            let list = word.0.parent().map(List);
            list.is_some_and(|it| it.head().as_ref() == Some(word) && it.lists().next().is_some())
        };
        let tokens = self
            .workspace
            .parse(file)
            .root()
            .0
            .descendants_with_tokens()
            .filter_map(|it| it.into_token());
        let words = tokens.filter(|token| token.kind() == SyntaxKind::Name).map(Word);
        let unread = words.filter(|it| {
            it.name() == symbol.name && !read.contains(&it.range()) && !is_operator(it)
        });
        unread.map(|word| Span::new(file, word.range())).collect()
    }
}
