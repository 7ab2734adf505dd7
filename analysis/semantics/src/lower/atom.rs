//! Atoms and their terms, checked against the signature.

use aem_diagnostics::{Edit, Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, Word, keywords};
use itertools::Itertools;

use super::{Lowerer, placeholder};
use crate::notes::{ObjectUse, UndeclaredUse};
use crate::{Atom, Name, Role, Symbol, SymbolKind, Term, Types};

impl Lowerer<'_> {
    pub(super) fn atom(&mut self, list: &List, role: Role) -> Option<Atom> {
        let items: Vec<Sexp> = list.items().collect();
        let Some((first, arguments)) = items.split_first() else {
            self.malformed(list.range(), "expected a fact such as `(at hero hall)`, found `()`");
            return None;
        };
        let is_operator = |head: &&Word| {
            (keywords::contains(keywords::CONNECTIVES, head.text()) || head.is("="))
                && !self.is_predicate(head)
        };
        let Some(head) = first.as_name().filter(|head| !is_operator(head)) else {
            self.expected("a predicate", first);
            return None;
        };
        if let Some(dash) = arguments.iter().find(|it| it.is(SyntaxKind::Dash)) {
            self.malformed(
                dash.range(),
                "types are given where names are declared, not where they are used",
            );
            self.mention(&items);
            return None;
        }
        if !head.text().contains(char::is_alphanumeric) && !self.is_predicate(head) {
            let message =
                format!("`{}` is not an operator: write `(= A B)` or `(not (= A B))`", head.text());
            self.malformed(head.range(), message);
            self.mention(arguments);
            return None;
        }

        if arguments.iter().any(|it| it.as_list().is_some_and(|it| !self.is_function_call(it))) {
            self.nested(head, arguments);
            return None;
        }
        Some(self.application(SymbolKind::Predicate, role, head, arguments))
    }

    /// The fact of `(not has a b)`, which lacks its own brackets.
    pub(super) fn unbracketed(&mut self, negation: &List, role: Role) -> Option<Atom> {
        let items = negation.tail();
        let head = items.first()?.as_name()?;
        let arguments = &items[1..];
        let is_term = |it: &Sexp| it.as_name().is_some() || it.is(SyntaxKind::Variable);
        if !self.is_predicate(head) || !arguments.iter().all(is_term) {
            return None;
        }
        Some(self.application(SymbolKind::Predicate, role, head, arguments))
    }

    /// The same, with the finding that asks for them.
    pub(super) fn with_brackets(&mut self, negation: &List, role: Role) -> Option<Atom> {
        let atom = self.unbracketed(negation, role)?;
        let items = negation.tail();
        let range = items.first()?.range().cover(items.last()?.range());
        let message = format!("this is read as `(not {atom})`");
        let edits = [
            Edit::insert(self.file, range.start(), "("),
            Edit::insert(self.file, range.end(), ")"),
        ];
        let diagnostic = self.diagnostic(Rule::Nonstandard, negation.focus(), message);
        self.report(diagnostic.safe_fix("Add the brackets", edits));
        Some(atom)
    }

    pub(super) fn is_predicate(&self, word: &Word) -> bool {
        self.signature.predicates.contains_key(&word.name())
    }

    pub(super) fn is_function(&self, word: &Word) -> bool {
        self.signature.functions.contains_key(&word.name())
    }

    fn is_function_call(&self, list: &List) -> bool {
        list.head().is_some_and(|head| self.is_function(&head))
    }

    /// A list within an atom: a misspelt connective, or an operator of some dialect.
    fn nested(&mut self, head: &Word, arguments: &[Sexp]) {
        let name = head.name();
        let connective = wording::nearest(&name, keywords::CONNECTIVES.iter().copied());
        if self.is_predicate(head) {
            let message = format!("the arguments of `{name}` must be objects or variables");
            self.malformed(head.range(), message);
        } else if connective.is_some() {
            let message = format!("`{name}` is not an operator");
            self.report(
                self.diagnostic(Rule::Syntax, head.range(), message).did_you_mean(connective),
            );
        } else {
            self.unsupported(&format!("`{name}`"), head.range());
        }
        self.mention(arguments);
    }

    /// Checks the terms and formulas of a construct that the analysis does not model.
    pub(super) fn check_names(&mut self, items: &[Sexp]) {
        for item in items {
            match item {
                Sexp::List(_) => {
                    self.without_requirements(|this| this.formula(item));
                }
                Sexp::Word(word) if word.kind() == SyntaxKind::Number => {}
                Sexp::Word(_) => {
                    self.term(item, None);
                }
            }
        }
    }

    /// Notes the known names in text whose grammar is unknown, so that none seems unused.
    pub(super) fn mention(&mut self, items: &[Sexp]) {
        for item in items {
            match item {
                Sexp::List(list) => self.mention(&list.items().collect::<Vec<_>>()),
                Sexp::Word(word) if self.is_predicate(word) => {
                    self.occurs(SymbolKind::Predicate, Role::Read, word);
                }
                Sexp::Word(word) if self.is_bound(word) => {
                    self.variable(word);
                }
                Sexp::Word(_) => {}
            }
        }
    }

    pub(super) fn is_bound(&self, word: &Word) -> bool {
        let name = word.name();
        self.scope.iter().any(|it| it.parameter.variable.name == name)
    }

    pub(super) fn without_requirements<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let noted = self.notes.features.len();
        let result = read(self);
        self.notes.features.truncate(noted);
        result
    }

    /// A predicate or a function with its arguments.
    pub(super) fn application(
        &mut self,
        kind: SymbolKind,
        role: Role,
        head: &Word,
        arguments: &[Sexp],
    ) -> Atom {
        let name = self.occurs(kind, role, head);
        let declared = self.signature.skeletons(kind).get(&name);
        let fitting = || declared.into_iter().flatten().filter(|it| it.len() == arguments.len());
        let mut terms = Vec::with_capacity(arguments.len());
        for (position, argument) in arguments.iter().enumerate() {
            let types = fitting().flat_map(|it| &it[position].types.0).dedup().cloned();
            let types = Some(Types(types.collect())).filter(|it| !it.0.is_empty() && !it.is_any());
            terms.push(self.term(argument, types.map(|types| (name.clone(), types))));
        }
        if fitting().next().is_none() {
            let symbol = Symbol { kind, name: name.clone() };
            let whole =
                arguments.last().map_or(head.range(), |last| head.range().cover(last.range()));
            self.notes.undeclared.push(UndeclaredUse {
                symbol,
                range: head.range(),
                whole,
                arguments: terms.clone(),
            });
        }
        Atom { predicate: name.into(), arguments: terms }
    }

    /// `expected` is the predicate that takes the term, and the types that it declares for it.
    pub(super) fn term(&mut self, item: &Sexp, expected: Option<(Name, Types)>) -> Term {
        match item {
            Sexp::Word(word) if word.kind() == SyntaxKind::Variable => {
                let Some(parameter) = self.variable(word) else { return placeholder() };
                if let Some((predicate, types)) = expected {
                    self.check_variable_type(word, &parameter.types, &predicate, &types);
                }
                Term::Variable(parameter.variable)
            }
            Sexp::Word(word) if item.as_name().is_some() => {
                let name = self.occurs(SymbolKind::Object, Role::Read, word);
                let names_variable =
                    self.scope.iter().any(|it| it.parameter.variable.name[1..] == name);
                let noted =
                    ObjectUse { name: name.clone(), range: word.range(), expected, names_variable };
                self.notes.object_uses.push(noted);
                Term::Object(name)
            }
            Sexp::List(list) if self.is_function_call(list) => {
                self.unsupported("a function as an argument", list.focus());
                self.expression(item);
                placeholder()
            }
            _ => {
                self.expected("an object or a variable", item);
                placeholder()
            }
        }
    }

    fn check_variable_type(&mut self, word: &Word, own: &Types, predicate: &str, wanted: &Types) {
        let hierarchy = &self.signature.hierarchy;
        if own == wanted || !hierarchy.knows(own) || !hierarchy.knows(wanted) {
            return;
        }
        if !hierarchy.overlap(own, wanted) {
            let name = word.name();
            let message =
                format!("`{name}` is of type `{own}`, but `{predicate}` expects `{wanted}` here");
            self.report(self.diagnostic(Rule::TypeMismatch, word.range(), message));
        }
    }
}
