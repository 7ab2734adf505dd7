//! The `:types` section.

use aem_diagnostics::{Edit, Rule};
use aem_syntax::{List, Sexp};

use super::Lowerer;
use super::typed_list::Entry;
use crate::{Hierarchy, Role, SymbolKind, Types, edits};

/// Names that would have fitted in this many columns were not wrapped for want of room.
const SHORT_LINE: usize = 60;

impl Lowerer<'_> {
    pub(super) fn types(&mut self, section: &List, hierarchy: &mut Hierarchy) {
        self.needs(":typing", section.focus());
        let items = self.section_items(section);
        let mut entries = self.typed_names(&items);
        let is_object = |entry: &Entry| entry.word.name() == Types::ROOT;
        if let Some(entry) = entries.iter().find(|it| is_object(it) && !it.types.is_any()) {
            let message =
                format!("`object` is PDDL's root type, but is read as a kind of `{}`", entry.types);
            let diagnostic = self.diagnostic(Rule::Nonstandard, entry.word.range(), message);
            self.report(
                diagnostic.note(
                    "To other planners everything is an `object`: give this type another name.",
                ),
            );
            hierarchy.add(&Types::OWN_OBJECT, &Types::ROOT);
        }
        for entry in entries.iter_mut().filter(|it| it.annotation.is_some()) {
            entry.types.0[0] = hierarchy.meaning_of(entry.types.0[0].clone());
        }
        for group in entries.chunk_by(|left, right| left.annotation == right.annotation) {
            self.check_layout(group);
            for entry in group {
                self.declare_type(entry, group.len() == 1, hierarchy);
            }
        }
    }

    fn declare_type(&mut self, entry: &Entry, is_alone: bool, hierarchy: &mut Hierarchy) {
        let name =
            hierarchy.meaning_of(self.occurs(SymbolKind::Type, Role::Declaration, &entry.word));
        let parent = &entry.types.0[0];
        let range = entry.word.range();
        let other_parent = hierarchy.parents(&name).find(|it| *it != parent).cloned();
        if *parent == Types::ROOT {
            // Everything is an object: saying so adds nothing and contradicts nothing.
        } else if name == *parent {
            let message = format!("`{name}` is given as its own parent");
            let written = if is_alone { entry.annotation.as_ref() } else { None };
            let edit = written.map(|[_, it]| Edit::replace(self.span(it.range()), "object"));
            let diagnostic = self.diagnostic(Rule::Nonstandard, range, message);
            self.report(diagnostic.safe_fix("Make it a kind of `object`", edit));
        } else if hierarchy.descends(parent, &name) {
            let message = format!("`{name}` and `{parent}` are each a kind of the other");
            return self.report(self.diagnostic(Rule::Conflict, range, message));
        } else if hierarchy.parents(&name).any(|it| it == parent) {
            let message = format!("the type `{name}` is declared twice");
            self.report(self.diagnostic(Rule::Duplicate, range, message));
        } else if let Some(other) = other_parent {
            let message = format!("`{name}` has two parents, `{other}` and `{parent}`");
            let diagnostic = self.diagnostic(Rule::Nonstandard, range, message);
            self.report(diagnostic.note("It is read as a kind of both."));
        }
        hierarchy.add(&name, parent);
    }

    /// Warns of a short line of names that looks finished, yet takes the next line's parent.
    fn check_layout(&mut self, group: &[Entry]) {
        let starts_line = |it: &Entry| edits::separator_before(&Sexp::Word(it.word.clone())) != " ";
        let breaks: Vec<usize> = (1..group.len()).filter(|&at| starts_line(&group[at])).collect();
        let width: usize = group.iter().map(|entry| entry.word.text().len() + 1).sum();
        let (Some(&split), Some([dash, _])) = (breaks.last(), &group[0].annotation) else { return };
        let is_a_column = breaks.len() > 1 && breaks.len() == group.len() - 1;
        let has_own_line = edits::separator_before(dash) != " ";
        if width > SHORT_LINE || is_a_column || has_own_line || group[0].types.is_any() {
            return;
        }
        let Entry { word, types, .. } = &group[split - 1];
        let message = format!("`{}` is a kind of `{types}`, from the next line", word.name());
        let edit = Edit::insert(self.file, word.range().end(), " - object");
        let diagnostic = self.diagnostic(Rule::SwallowedType, word.range(), message);
        self.report(diagnostic.offer("Make it a kind of `object`", [edit]));
    }
}
