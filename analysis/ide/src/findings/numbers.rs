//! `undefined-fluent` and `conflicting-updates`.

use aem_diagnostics::wording::{code, count, series};
use aem_diagnostics::{Diagnostic, Edit, Rule, Span};
use aem_engine::{Move, Report, Task};
use aem_semantics::{Atom, Role, SymbolKind};
use itertools::Itertools;

use super::Findings;

/// How many fluents of one function are named, and how many the fix gives a value.
const MAX_NAMED: usize = 4;
const MAX_FIXED: usize = 1000;

impl Findings<'_> {
    pub(super) fn numbers(&self, task: &Task, report: &Report) -> Vec<Diagnostic> {
        let functions = task.unset.chunk_by(|left, right| left.predicate == right.predicate);
        let clashes = report.clashes.iter().map(|(fluent, moves)| self.clash(fluent, moves));
        functions.map(|fluents| self.undefined(fluents)).chain(clashes).collect()
    }

    /// The fluents are of one function.
    fn undefined(&self, fluents: &[Atom]) -> Diagnostic {
        let function = fluents[0].predicate.name();
        let file = self.problem.file;
        let mut names = fluents.iter().take(MAX_NAMED).map(code).collect_vec();
        if fluents.len() > MAX_NAMED {
            names.push(count(fluents.len() - MAX_NAMED, "other"));
        }
        let consequence = if self.world.ledger.tallies.contains(function) {
            "what is only ever increased is read as starting at 0"
        } else {
            "no move can use what has none"
        };
        let message = format!("`:init` gives no value to {}: {consequence}", series(names, "or"));
        let span = self.problem.init_keyword.map_or(self.title(), |it| Span::new(file, it));
        let mut diagnostic = Diagnostic::new(Rule::UndefinedFluent, span, message);

        let mut uses = self.lowered.domain.notes.of_kind(SymbolKind::Function);
        if let Some(used) =
            uses.find(|it| it.symbol.name == *function && it.role != Role::Declaration)
        {
            diagnostic =
                diagnostic.label(Span::new(self.lowered.domain.file, used.range), "used here");
        }
        let values = fluents.iter().take(MAX_FIXED).map(|it| format!(" (= {it} 0)")).join("\n   ");
        let edit = self.problem.init_keyword.map(|it| Edit::insert(file, it.end(), values));
        diagnostic.offer(format!("Start `{function}` at 0"), edit)
    }

    fn clash(&self, fluent: &Atom, moves: &[Move]) -> Diagnostic {
        let last = &moves[moves.len() - 1];
        let message = format!(
            "`{last}` would change `{fluent}` in two ways at once, so there is no such move"
        );
        Diagnostic {
            witness: Some(self.witness(moves)),
            ..Diagnostic::new(Rule::ConflictingUpdates, self.action(last.schema), message)
        }
    }
}
