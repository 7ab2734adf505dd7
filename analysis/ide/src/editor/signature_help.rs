//! The parameters of the predicate, function or step that is being typed.

use std::ops::Range;

use aem_diagnostics::FileId;
use aem_semantics::{Name, Parameter, Symbol, SymbolKind};
use aem_syntax::TextSize;

use super::Editor;
use super::place::Place;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// Byte ranges of the label.
    pub parameters: Vec<Range<usize>>,
    pub active: usize,
    /// Plain text.
    pub documentation: Option<String>,
}

/// `(name ?a - room)`, and where each parameter is in it.
pub(super) fn label(name: &str, parameters: &[Parameter]) -> (String, Vec<Range<usize>>) {
    let mut label = format!("({name}");
    let ranges = parameters.iter().map(|parameter| {
        let start = label.len() + 1;
        label += &format!(" {parameter}");
        start..label.len()
    });
    let ranges = ranges.collect();
    (label + ")", ranges)
}

impl<'a> Editor<'a> {
    /// Each declaration of a predicate, a function, an action, a task or a method.
    pub(super) fn overloads(
        &self,
        file: FileId,
        kind: SymbolKind,
        name: &Name,
    ) -> Vec<&'a [Parameter]> {
        let Some(domain) = self.lowered(file).map(|lowered| lowered.domain) else {
            return Vec::new();
        };
        let declared = match kind {
            SymbolKind::Predicate => &domain.declarations.signature.predicates,
            SymbolKind::Function => &domain.declarations.signature.functions,
            SymbolKind::Task => &domain.declarations.signature.tasks,
            SymbolKind::Method => {
                let named = domain.methods.iter().filter(|source| source.method.name == *name);
                return named.map(|source| &source.method.parameters[..]).collect();
            }
            _ => {
                let named = domain.actions.iter().filter(|source| source.action.name == *name);
                return named.map(|source| &source.action.parameters[..]).collect();
            }
        };
        declared.get(name).into_iter().flatten().map(Vec::as_slice).collect()
    }

    /// What the list at `place` applies, and its parameters.
    pub(super) fn callee(&self, file: FileId, place: &Place) -> Option<(Symbol, &'a [Parameter])> {
        let name = place.before.first()?.as_name()?.name();
        let kinds: &[_] = if self.is_plan(file) {
            &[SymbolKind::Action]
        } else if place.is_in_subtasks() {
            &[SymbolKind::Task, SymbolKind::Action]
        } else {
            &[SymbolKind::Predicate, SymbolKind::Function]
        };
        kinds.iter().find_map(|&kind| {
            let overloads = self.overloads(file, kind, &name);
            let parameters =
                overloads.into_iter().min_by_key(|it| it.len() < place.before.len())?;
            Some((Symbol { kind, name: name.clone() }, parameters))
        })
    }

    pub fn signature_help(&self, file: FileId, offset: TextSize) -> Option<SignatureHelp> {
        let place = self.place(file, offset);
        let is_declaration = place
            .section()
            .is_some_and(|it| it.is_headed(":predicates") || it.is_headed(":functions"));
        if is_declaration || place.comment.is_some() {
            return None;
        }
        let (symbol, parameters) = self.callee(file, &place)?;
        let (label, parameters) = label(&symbol.name, parameters);
        Some(SignatureHelp {
            label,
            parameters,
            active: place.before.len() - 1,
            documentation: self.doc_comment(file, &symbol),
        })
    }
}
