//! `(intends WHO LITERAL)` and `(delegated WHO LITERAL TO-WHOM)`.

use aem_syntax::{List, Sexp, SyntaxKind, Word, keywords};

use super::Lowerer;
use crate::narrative::{Attitude, Literal, Verb, expressions};
use crate::{Atom, Formula, Predicate, Role, Term};

impl Lowerer<'_> {
    /// An atom, or one for each literal of an intended conjunction.
    pub(super) fn atoms(&mut self, list: &List, role: Role) -> Vec<Atom> {
        match list.head().filter(|head| self.is_modal(head, &list.tail())) {
            Some(head) if head.is("intends") => {
                self.attitudes(list, Verb::Intends).unwrap_or_default()
            }
            Some(head) if head.is("delegated") => {
                self.attitudes(list, Verb::Delegated).unwrap_or_default()
            }
            Some(head) => {
                self.unsupported(&format!("`{}`", head.name()), head.range());
                self.check_names(&list.tail());
                Vec::new()
            }
            None => self.atom(list, role).into_iter().collect(),
        }
    }

    /// A domain may have a predicate of its own with such a name.
    fn is_modal(&self, head: &Word, arguments: &[Sexp]) -> bool {
        let is_formula =
            |item: &Sexp| item.as_word().is_none_or(|word| self.stands_for_formula(word));
        keywords::contains(keywords::MODALITIES, head.text())
            && (!self.is_predicate(head) || arguments.iter().any(is_formula))
    }

    fn attitudes(&mut self, list: &List, verb: Verb) -> Option<Vec<Atom>> {
        let (holder, content, delegate) = if verb == Verb::Intends {
            self.arguments(list, "(intends WHO FACT)")
                .map(|[holder, content]| (holder, content, None))?
        } else {
            self.arguments(list, "(delegated WHO FACT TO-WHOM)")
                .map(|[holder, content, to]| (holder, content, Some(to)))?
        };
        let holder = self.term(&holder, None);
        let (parts, ranges) = self.without_requirements(|this| this.conjunction(&content));
        let others: Vec<Term> = delegate.iter().map(|it| self.term(it, None)).collect();
        let mut atoms = Vec::new();
        for (part, range) in parts.iter().zip(ranges).filter(|(part, _)| **part != Formula::TRUE) {
            match part.as_literal().filter(|(atom, _)| Attitude::of(atom).is_none()) {
                Some((atom, positive)) => {
                    let literal = Literal { atom: atom.clone(), positive };
                    atoms.push(
                        Attitude { verb, holder: holder.clone(), literal, others: others.clone() }
                            .atom(),
                    );
                }
                None => self.unsupported(
                    "an intention that is not a fact, its negation or an `and` of those",
                    range,
                ),
            }
        }
        Some(atoms)
    }

    fn stands_for_formula(&self, word: &Word) -> bool {
        let mut parameters = self.scope.iter().rev().map(|it| &it.parameter);
        let found = parameters
            .find(|it| word.kind() == SyntaxKind::Variable && it.variable.name == word.name());
        found.is_some_and(|it| {
            it.types.0.iter().any(|name| expressions::TYPES.contains(&name.as_str()))
        })
    }

    /// A word where a condition or an effect should be. Only an `expression` parameter can be one.
    pub(super) fn bare_word(&mut self, expected: &str, word: &Word) -> Option<Atom> {
        if !self.stands_for_formula(word) {
            self.expected(expected, &Sexp::Word(word.clone()));
            return None;
        }
        let parameter = self.variable(word)?;
        if !self.is_in_action {
            self.unsupported("an `expression` variable outside an action", word.range());
        }
        Some(Atom { predicate: Predicate::expression(), arguments: vec![parameter.term()] })
    }
}
