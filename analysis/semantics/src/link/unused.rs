//! Declarations that nothing in this world refers to.

use std::collections::BTreeMap;

use aem_diagnostics::{Category, Diagnostic, Rule, Span};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Linker;
use crate::{Formula, Name, Role, Symbol, SymbolKind, Term, Types};

impl Linker<'_> {
    pub(super) fn check_unused(&mut self, objects: &BTreeMap<Name, Name>) {
        let is_unclear = self.diagnostics.iter().any(|it| it.rule.category() == Category::Fault);
        if self.is_partial() || is_unclear {
            return;
        }
        let occurrences = self.files().flat_map(|(_, notes)| &notes.occurrences);
        let uses = occurrences.filter(|it| it.role != Role::Declaration).map(|it| &it.symbol);
        let used: FxHashSet<&Symbol> = uses.chain(&self.suggested).collect();
        let free = self.free_types();
        let pickable = self.signature.hierarchy.descendants(free.iter().flat_map(|types| &types.0));
        let can_be_picked = |own: &Name| pickable.contains(own) || pickable.contains(&Types::ROOT);

        let mut found = Vec::new();
        for (file, notes) in self.files() {
            let declarations = notes.occurrences.iter().filter(|it| it.role == Role::Declaration);
            let unused = declarations.filter(|it| !used.contains(&it.symbol));
            for declaration in unused.unique_by(|it| &it.symbol) {
                let Symbol { kind, name } = &declaration.symbol;
                let (rule, noun) = match kind {
                    SymbolKind::Predicate => (Rule::UnusedPredicate, "predicate"),
                    // A type that only a problem would use cannot be judged without one.
                    SymbolKind::Type if self.problem.is_some() && *name != Types::ROOT => {
                        (Rule::UnusedType, "type")
                    }
                    SymbolKind::Object
                        if self.problem.is_some()
                            && !objects.get(name).is_some_and(can_be_picked) =>
                    {
                        (Rule::UnusedObject, "object")
                    }
                    _ => continue,
                };
                let message = format!("the {noun} `{name}` is never used");
                found.push(Diagnostic::new(rule, Span::new(file, declaration.range), message));
            }
        }
        self.diagnostics.extend(found);
    }

    /// The types of the variables that can stand for an object that is in no fact.
    fn free_types(&self) -> Vec<Types> {
        let mut free = Vec::new();
        let mut parameters = FxHashSet::default();
        for source in &self.domain.actions {
            let action = &source.action;
            for parameter in &action.parameters {
                let term = Term::Variable(parameter.variable.clone());
                let binds = |part: &Formula| matches!(part, Formula::Atom(atom) if atom.arguments.contains(&term));
                if !action.precondition.iter().any(binds) {
                    free.push(parameter.types.clone());
                }
            }
            let next = self
                .domain
                .notes
                .bindings
                .partition_point(|it| it.range.start() < source.name.start());
            let own = self.domain.notes.bindings[next..].iter().take(action.parameters.len());
            parameters.extend(own.map(|binding| Span::new(self.domain.file, binding.range)));
        }
        // Every quantifier ranges over its whole type.
        for (file, notes) in self.files() {
            let quantified =
                notes.bindings.iter().filter(|it| !parameters.contains(&Span::new(file, it.range)));
            free.extend(quantified.map(|binding| binding.types.clone()));
        }
        free.into_iter().unique().collect()
    }
}
