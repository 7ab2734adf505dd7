//! Derived predicates: only axioms make them true, and none may depend on its own negation.

use std::collections::BTreeMap;

use aem_diagnostics::{Diagnostic, Rule, Span};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::Linker;
use crate::{Name, Role, SymbolKind};

impl Linker<'_> {
    /// The stratum of each derived predicate.
    pub(super) fn strata(&mut self) -> BTreeMap<Name, u32> {
        let axioms = &self.domain.axioms;
        // An edge leads to a predicate that is read, and says whether it is read negated.
        let mut reads: DiGraphMap<&Name, bool> = DiGraphMap::new();
        for source in axioms {
            reads.add_node(source.axiom.predicate.name());
        }
        for source in axioms {
            let head = source.axiom.predicate.name();
            source.axiom.body.visit_atoms(true, &mut |atom, positive| {
                if reads.contains_node(atom.predicate.name()) {
                    let was_negated = reads.edge_weight(head, atom.predicate.name()) == Some(&true);
                    reads.add_edge(head, atom.predicate.name(), was_negated || !positive);
                }
            });
        }

        let mut strata = BTreeMap::new();
        for (stratum, component) in (0..).zip(tarjan_scc(&reads)) {
            strata.extend(component.iter().map(|&name| (name.clone(), stratum)));
            let mut edges = component.iter().flat_map(|name| reads.edges(name));
            let circular =
                edges.find(|(_, to, negated)| **negated && strata.get(*to) == Some(&stratum));
            if let Some((name, ..)) = circular
                && let Some(source) = axioms.iter().find(|it| it.axiom.predicate.name() == name)
            {
                let message = format!("`{name}` is derived from its own negation");
                let span = Span::new(self.domain.file, source.name);
                self.report(Diagnostic::new(Rule::Conflict, span, message));
            }
        }
        self.check_writes(&strata);
        strata
    }

    fn check_writes(&mut self, derived: &BTreeMap<Name, u32>) {
        for (file, notes) in self.files() {
            let writes = notes.of_kind(SymbolKind::Predicate).filter(|it| it.role == Role::Write);
            for write in writes.filter(|it| derived.contains_key(&it.symbol.name)) {
                let is_head = file == self.domain.file
                    && self.domain.axioms.iter().any(|axiom| axiom.name == write.range);
                if !is_head {
                    let name = &write.symbol.name;
                    let message = format!("`{name}` is derived, so no effect or fact can set it");
                    self.report(Diagnostic::new(
                        Rule::Conflict,
                        Span::new(file, write.range),
                        message,
                    ));
                }
            }
        }
    }
}
