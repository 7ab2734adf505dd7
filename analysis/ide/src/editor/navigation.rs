//! Definitions and references.

use aem_diagnostics::{FileId, Span};
use aem_semantics::{Role, Symbol, SymbolKind, wording};
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;

use super::Editor;
use crate::WorldFiles;

impl Editor<'_> {
    /// The files in which `symbol`, as seen from `file`, is the same thing.
    pub(super) fn scope(&self, file: FileId, symbol: &Symbol) -> Vec<FileId> {
        let Some(own) = self.world(file) else { return vec![file] };
        let in_domain = || {
            self.workspace
                .lowered(own)
                .domain
                .notes
                .occurrences
                .iter()
                .any(|it| it.symbol == *symbol)
        };
        let is_per_problem = match symbol.kind {
            SymbolKind::Ending => {
                let plans = self.layout.plans.iter().filter(|(_, world)| *world == own);
                return own.story.into_iter().chain(plans.map(|(plan, _)| *plan)).collect();
            }
            kind if kind.is_of_story() || matches!(kind, SymbolKind::Variable(_)) => {
                return vec![file];
            }
            SymbolKind::Problem => true,
            SymbolKind::Object => !in_domain(),
            _ => false,
        };
        let shares = |world: &WorldFiles| {
            world.domain == own.domain && (!is_per_problem || world.problem == own.problem)
        };
        let worlds =
            self.layout.worlds.iter().filter(|it| shares(it)).flat_map(|world| world.iter());
        let plans =
            self.layout.plans.iter().filter(|(_, world)| shares(world)).map(|(plan, _)| *plan);
        own.iter().chain(worlds).chain(plans).unique().collect()
    }

    pub(super) fn occurrences(&self, file: FileId, symbol: &Symbol) -> Vec<(Span, Role)> {
        let in_file = |file: FileId| {
            let all = self.notes(file).flat_map(|notes| &notes.occurrences);
            let same = all
                .filter(|occurrence| occurrence.symbol == *symbol)
                .sorted_by_key(|it| it.range.start());
            same.map(move |occurrence| (Span::new(file, occurrence.range), occurrence.role))
        };
        let worded = self.in_templates(file, symbol).unwrap_or_default();
        let worded = worded.into_iter().map(|span| (span, Role::Read));
        self.scope(file, symbol).into_iter().flat_map(in_file).chain(worded).collect()
    }

    /// Where the stories of a domain name a parameter of one of its actions.
    fn in_templates(&self, file: FileId, symbol: &Symbol) -> Option<Vec<Span>> {
        let SymbolKind::Variable(binder) = symbol.kind else { return None };
        let domain = self.lowered(file)?.domain;
        let source = domain.actions.iter().rfind(|it| it.name.start() < binder)?;
        let bindings =
            domain.notes.bindings.iter().filter(|it| it.scope.contains_range(source.name));
        bindings.map(|it| it.range.start()).find(|&it| it == binder && domain.file == file)?;

        let mut found = Vec::new();
        let worlds = self.layout.worlds.iter().filter(|world| world.domain == file);
        for story in worlds.filter_map(|&world| self.workspace.lowered(world).story) {
            let worded = story.wording.actions.iter().filter(|it| it.name == source.action.name);
            for &(_, template) in worded.flat_map(|it| &it.templates) {
                let mut start = template.start();
                for piece in wording::pieces(&self.workspace.text(story.file)[template]) {
                    let range = TextRange::at(start, TextSize::of(piece));
                    if piece.to_lowercase() == symbol.name {
                        found.push(Span::new(story.file, range));
                    }
                    start = range.end();
                }
            }
        }
        Some(found.into_iter().unique().collect())
    }

    pub fn references(&self, file: FileId, offset: TextSize) -> Vec<(Span, Role)> {
        self.occurrence_at(file, offset)
            .map(|it| self.occurrences(file, &it.symbol))
            .unwrap_or_default()
    }

    pub fn definitions(&self, file: FileId, offset: TextSize) -> Vec<Span> {
        let Some(occurrence) = self.occurrence_at(file, offset) else { return Vec::new() };
        self.declarations(file, &occurrence.symbol)
    }

    pub(super) fn declarations(&self, file: FileId, symbol: &Symbol) -> Vec<Span> {
        let own = self.layout.worlds_of(file).flat_map(WorldFiles::iter).unique();
        let in_file = |file: FileId| {
            let declared = self.notes(file).flat_map(|notes| notes.declarations(symbol.kind));
            declared
                .filter(|it| it.symbol.name == symbol.name)
                .map(move |it| Span::new(file, it.range))
        };
        let is_local = matches!(symbol.kind, SymbolKind::Variable(_));
        own.filter(|&other| !is_local || other == file).flat_map(in_file).collect()
    }
}
