//! Numbers. Whether a function matters is known only once the world is linked: one that no condition
//! depends on, such as a cost, is left out, however it is written.

use aem_diagnostics::Rule;
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word, keywords};

use super::Lowerer;
use crate::numbers::{self, Assignment, Comparison, Expression, Number, Operator};
use crate::{Atom, Formula, Role, SymbolKind};

/// Functions that PDDL provides.
const BUILT_IN: &[&str] = &["total-time", "is-violated", "#t", "?duration", "undefined"];
const NOT_A_NUMBER: &str = "a fluent whose value is not a number";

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
        self.needs(":numeric-fluents", head.range());
        let symbol = keywords::COMPARISONS.iter().find(|it| head.is(it))?;
        let (Some(left), Some(right)) = (self.expression(&left), self.expression(&right)) else {
            if self.notes.is_exhaustive() {
                self.unsupported(NOT_A_NUMBER, list.focus());
            }
            return None;
        };
        Some(Formula::Compare(
            Comparison { symbol, sides: [left, right], is_denied: self.is_negated }.into(),
        ))
    }

    /// `(increase (total-cost) 1)` in an effect, or `(= (total-cost) 0)` in `:init`.
    pub(super) fn assignment(&mut self, list: &List, head: &Word) -> Option<Assignment> {
        let usage = format!("({} (FUNCTION) VALUE)", head.text());
        let [target, operand] = self.arguments(list, &usage)?;
        let target = self.function(&target, Role::Write)?;
        let operand = self.expression(&operand);
        if operand.is_none() {
            self.doubt(
                &target,
                Rule::Unsupported,
                list.focus(),
                format!("aem does not analyse {NOT_A_NUMBER}, so the verdicts are unknown"),
            );
        }
        let operator = Operator::ALL.into_iter().find(|it| head.is(it.names()[1]));
        Some(Assignment { operator, target, operand: operand? })
    }

    /// A finding that stands only if the fluent's function matters.
    pub(super) fn doubt(&mut self, fluent: &Atom, rule: Rule, range: TextRange, message: String) {
        self.notes
            .doubts
            .push((fluent.predicate.name().clone(), self.diagnostic(rule, range, message)));
    }

    /// `None` for what is not a number, such as an object.
    pub(super) fn expression(&mut self, item: &Sexp) -> Option<Expression> {
        match item {
            Sexp::Word(word) if word.kind() == SyntaxKind::Number => {
                numbers::parse(&word.name()).map(Expression::Number)
            }
            Sexp::Word(word) if keywords::contains(BUILT_IN, word.text()) => None,
            Sexp::Word(word) if !self.is_function(word) => {
                self.term(item, None);
                None
            }
            Sexp::List(list) if is_headed_by(list, keywords::ARITHMETIC) => self.operation(list),
            Sexp::List(list) if is_headed_by(list, BUILT_IN) => None,
            _ => self.function(item, Role::Read).map(Expression::Fluent),
        }
    }

    fn operation(&mut self, list: &List) -> Option<Expression> {
        let operator = Operator::ALL.into_iter().find(|it| list.is_headed(it.names()[0]))?;
        let mut operands: Vec<_> =
            list.tail().iter().map(|operand| self.expression(operand)).collect();
        match (operands.len(), operator) {
            (1, Operator::Subtract) => {
                operands.insert(0, Some(Expression::Number(Number::default())));
            }
            (0 | 1, _) => {
                self.malformed(list.focus(), format!("expected `({} A B)`", operator.names()[0]));
            }
            _ => {}
        }
        balanced(operator, operands.into_iter().collect::<Option<_>>()?)
    }

    fn function(&mut self, item: &Sexp, role: Role) -> Option<Atom> {
        let (head, arguments) = match item {
            Sexp::List(list) => (list.items().next(), list.tail()),
            Sexp::Word(_) => (Some(item.clone()), Vec::new()),
        };
        let Some(head) = head.as_ref().and_then(Sexp::as_name) else {
            self.expected("a function", item);
            return None;
        };
        let is_value = |it: &Sexp| it.as_list().is_some() || it.is(SyntaxKind::Number);
        if !self.is_function(head) && arguments.iter().any(is_value) {
            self.unsupported(&format!("`{}`", head.name()), head.range());
            self.mention(&arguments);
            return None;
        }
        Some(self.application(SymbolKind::Function, role, head, &arguments))
    }
}

/// `(- a b c)` is `(- a (+ b c))`. Halving the list keeps a long one from making a deep tree.
fn balanced(operator: Operator, mut operands: Vec<Expression>) -> Option<Expression> {
    let (at, rest) = match operator {
        _ if operands.len() < 2 => return operands.pop(),
        Operator::Subtract => (1, Operator::Add),
        Operator::Divide => (1, Operator::Multiply),
        _ => (operands.len() / 2, operator),
    };
    let right = balanced(rest, operands.split_off(at))?;
    Some(Expression::Operation(operator, Box::new([balanced(operator, operands)?, right])))
}

fn is_headed_by(list: &List, words: &[&str]) -> bool {
    list.head().is_some_and(|head| keywords::contains(words, head.text()))
}
