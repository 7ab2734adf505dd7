//! Numbers. They are checked, and left out of the world: a function that no condition reads, such
//! as a cost, cannot affect play, and one that a condition reads is unsupported.

use aem_syntax::{List, Sexp, SyntaxKind, Word, keywords};

use super::Lowerer;
use crate::{Formula, Role, SymbolKind};

/// Functions that PDDL provides.
const BUILT_IN: &[&str] = &["total-time", "is-violated", "#t", "?duration", "undefined"];

impl Lowerer<'_> {
    pub(super) fn comparison(&mut self, list: &List, head: &Word) -> Option<Formula> {
        let [left, right] = self.arguments(list, &format!("({} A B)", head.text()))?;
        let is_term = |item: &Sexp| {
            item.as_word().is_some_and(|it| !self.is_function(it) && !it.is("?duration"))
        };
        if head.is("=") && is_term(&left) && is_term(&right) {
            self.needs(":equality", head.range());
            return Some(Formula::Equal(self.term(&left, None), self.term(&right, None)));
        }
        self.unsupported("a numeric condition", list.focus());
        self.expression(&left);
        self.expression(&right);
        None
    }

    /// `(increase (total-cost) 1)` in an effect, or `(= (total-cost) 0)` in `:init`.
    pub(super) fn assignment(&mut self, list: &List, head: &Word) {
        let usage = format!("({} (FUNCTION) VALUE)", head.text());
        let Some([target, value]) = self.arguments(list, &usage) else { return };
        self.function(&target, Role::Write);
        self.expression(&value);
    }

    pub(super) fn expression(&mut self, item: &Sexp) {
        match item {
            Sexp::Word(word) if word.kind() == SyntaxKind::Number => {}
            Sexp::Word(word) if keywords::contains(BUILT_IN, word.text()) => {}
            Sexp::Word(word) if !self.is_function(word) => drop(self.term(item, None)),
            Sexp::List(list) if is_headed_by(list, keywords::ARITHMETIC) => {
                list.tail().iter().for_each(|operand| self.expression(operand));
            }
            Sexp::List(list) if is_headed_by(list, BUILT_IN) => {}
            _ => self.function(item, Role::Read),
        }
    }

    fn function(&mut self, item: &Sexp, role: Role) {
        let (head, arguments) = match item {
            Sexp::List(list) => (list.items().next(), list.tail()),
            Sexp::Word(_) => (Some(item.clone()), Vec::new()),
        };
        let Some(head) = head.as_ref().and_then(Sexp::as_name) else {
            return self.expected("a function", item);
        };
        let is_value = |it: &Sexp| it.as_list().is_some() || it.is(SyntaxKind::Number);
        if !self.is_function(head) && arguments.iter().any(is_value) {
            self.unsupported(&format!("`{}`", head.name()), head.range());
            return self.mention(&arguments);
        }
        self.application(SymbolKind::Function, role, head, &arguments);
    }
}

fn is_headed_by(list: &List, words: &[&str]) -> bool {
    list.head().is_some_and(|head| keywords::contains(words, head.text()))
}
