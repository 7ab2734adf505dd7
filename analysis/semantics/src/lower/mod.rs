//! Reads one piece of a file. Nothing here fails: what cannot be read is reported and left out.

mod action;
mod atom;
mod attitude;
mod casting;
mod claim;
mod constraints;
mod domain;
mod drama;
mod effect;
mod formula;
mod method;
mod numeric;
mod plan;
mod problem;
mod sections;
mod story;
mod typed_list;
mod types;
mod words;

use aem_diagnostics::{Diagnostic, FileId, Rule, Span, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word};

pub use self::action::{ActionSource, AxiomSource, Item, item};
pub use self::casting::CastingSource;
pub use self::claim::TestSource;
pub use self::domain::{Declarations, Domain, declarations};
pub use self::drama::{DramaSource, INTERVENTION_FIELDS, PLAYER_GOAL_FIELDS, PLOT_POINT_FIELDS};
pub use self::method::MethodSource;
pub use self::plan::{PlanSource, PlanStep, plan};
pub use self::problem::{Goal, Problem, problem};
pub use self::story::{Story, story};
pub use self::typed_list::DeclaredObject;
use self::typed_list::Entry;
pub use self::words::{WordedAction, WordingSource};
use crate::notes::Binding;
use crate::{
    Name, Notes, Occurrence, Parameter, Role, Signature, Symbol, SymbolKind, Term, Types, Variable,
};

struct Lowerer<'a> {
    file: FileId,
    signature: &'a Signature,
    notes: Notes,
    scope: Vec<InScope>,
    next_slot: usize,
    /// Unbound variables that have been reported.
    unbound: Vec<Name>,
    is_in_action: bool,
    is_in_claim: bool,
    /// Whether what is being read stands under an odd number of negations.
    is_negated: bool,
}

struct InScope {
    parameter: Parameter,
    range: TextRange,
    is_used: bool,
}

impl<'a> Lowerer<'a> {
    fn new(file: FileId, signature: &'a Signature) -> Self {
        let notes = Notes::default();
        Self {
            file,
            signature,
            notes,
            scope: Vec::new(),
            next_slot: 0,
            unbound: Vec::new(),
            is_in_action: false,
            is_in_claim: false,
            is_negated: false,
        }
    }

    fn span(&self, range: TextRange) -> Span {
        Span::new(self.file, range)
    }

    fn diagnostic(&self, rule: Rule, range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(rule, self.span(range), message)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.notes.diagnostics.push(diagnostic);
    }

    fn malformed(&mut self, range: TextRange, message: impl Into<String>) {
        self.report(self.diagnostic(Rule::Syntax, range, message));
    }

    fn expected(&mut self, what: &str, found: &Sexp) {
        let text = match found {
            Sexp::Word(word) => wording::code(word.text()),
            Sexp::List(_) => "a list".to_owned(),
        };
        self.malformed(found.focus(), format!("expected {what}, found {text}"));
    }

    /// The `N` arguments of `list`. With any other number, shows the `usage`.
    fn arguments<const N: usize>(&mut self, list: &List, usage: &str) -> Option<[Sexp; N]> {
        let arguments = list.tail();
        let found = wording::count(arguments.len(), "argument");
        let arguments = arguments.try_into().ok();
        if arguments.is_none() {
            self.malformed(list.focus(), format!("expected `{usage}`, found {found}"));
        }
        arguments
    }

    fn needs(&mut self, requirement: &'static str, range: TextRange) {
        if self.notes.features.iter().all(|(noted, _)| *noted != requirement) {
            self.notes.features.push((requirement, range));
        }
    }

    fn unsupported(&mut self, construct: &str, range: TextRange) {
        if self.notes.unsupported.iter().all(|(noted, _)| noted != construct) {
            self.notes.unsupported.push((construct.to_owned(), range));
        }
    }

    fn occurs(&mut self, kind: SymbolKind, role: Role, word: &Word) -> Name {
        let name = word.name();
        let symbol = Symbol { kind, name: name.clone() };
        self.notes.occurrences.push(Occurrence { symbol, role, range: word.range() });
        name
    }

    /// Brings the variables of a typed list into scope, for the extent of `scope`.
    fn bind(&mut self, items: &[Sexp], scope: TextRange) -> Vec<Parameter> {
        let outer = self.scope.len();
        let mut parameters = Vec::new();
        for entry in self.typed_list(items) {
            let name = entry.word.name();
            if self.scope[outer..].iter().any(|it| it.parameter.variable.name == name) {
                let message = format!("`{name}` is bound twice in one list");
                self.report(self.diagnostic(Rule::Conflict, entry.word.range(), message));
            }
            parameters.push(self.bind_entry(entry, scope));
        }
        parameters
    }

    fn bind_entry(&mut self, Entry { word, types, .. }: Entry, scope: TextRange) -> Parameter {
        let mut name = word.name();
        let range = word.range();
        if word.kind() != SyntaxKind::Variable {
            name = format!("?{name}").into();
            self.malformed(range, format!("a variable starts with `?`: write `{name}`"));
        }
        self.occurs(SymbolKind::Variable(range.start()), Role::Declaration, &word);
        self.notes.bindings.push(Binding {
            name: name.clone(),
            types: types.clone(),
            range,
            scope,
        });
        let parameter = self.new_parameter(name, types);
        self.scope.push(InScope { parameter: parameter.clone(), range, is_used: false });
        parameter
    }

    fn new_parameter(&mut self, name: Name, types: Types) -> Parameter {
        self.next_slot += 1;
        Parameter { variable: Variable { slot: self.next_slot - 1, name }, types }
    }

    /// Takes the last `count` variables out of scope.
    fn unbind(&mut self, count: usize) {
        let hierarchy = &self.signature.hierarchy;
        for InScope { parameter, range, is_used } in self.scope.split_off(self.scope.len() - count)
        {
            let says_who_acts =
                parameter.types.0.iter().any(|name| {
                    crate::Cast::ROLES.iter().any(|actor| hierarchy.descends(name, actor))
                });
            let is_understood =
                hierarchy.knows(&parameter.types) && self.notes.unsupported.is_empty();
            if !is_used && !says_who_acts && is_understood && !self.notes.has_fault() {
                let message = format!("`{}` is never used", parameter.variable.name);
                self.report(self.diagnostic(Rule::UnusedParameter, range, message));
            }
        }
    }

    /// Reads `(quantifier (variables) body)`, giving the body to `read`.
    fn quantified<T>(
        &mut self,
        list: &List,
        usage: &str,
        read: impl FnOnce(&mut Self, &[Parameter], &Sexp) -> T,
    ) -> Option<T> {
        let [variables, body] = self.arguments(list, usage)?;
        let Sexp::List(variables) = variables else {
            self.expected("a list of variables", &variables);
            return None;
        };
        let bound = self.bind(&variables.items().collect::<Vec<_>>(), list.range());
        let result = read(self, &bound, &body);
        self.unbind(bound.len());
        Some(result)
    }

    fn variable(&mut self, word: &Word) -> Option<Parameter> {
        let name = word.name();
        let Some(found) = self.scope.iter_mut().rfind(|it| it.parameter.variable.name == name)
        else {
            self.report_unbound(word);
            return None;
        };
        found.is_used = true;
        let parameter = found.parameter.clone();
        let binder = found.range.start();
        self.occurs(SymbolKind::Variable(binder), Role::Read, word);
        Some(parameter)
    }

    fn report_unbound(&mut self, word: &Word) {
        let name = word.name();
        if self.unbound.contains(&name) {
            return;
        }
        let in_scope = self.scope.iter().map(|it| it.parameter.variable.name.as_str());
        let message = format!("`{name}` is not bound by a parameter or a quantifier");
        let diagnostic = self.diagnostic(Rule::UnboundVariable, word.range(), message);
        self.report(diagnostic.did_you_mean(wording::nearest(&name, in_scope)));
        self.unbound.push(name);
    }
}

/// The items of a field's list, or its one word.
fn listed(written: Option<&Sexp>) -> Vec<Sexp> {
    written.map_or(Vec::new(), |it| {
        it.as_list().map_or(vec![it.clone()], |list| list.items().collect())
    })
}

/// Stands in for a term that could not be read. No world with one is analysed.
fn placeholder() -> Term {
    Term::Object(Name::default())
}
