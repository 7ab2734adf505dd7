//! Types, predicates and functions that are used and not declared. Each is reported once.

use aem_diagnostics::{Diagnostic, Rule, Span, wording};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::notes::UndeclaredUse;
use crate::{Name, Symbol, SymbolKind, Term, Types};

impl Linker<'_> {
    pub(super) fn check_undeclared_types(&mut self) {
        let declared = self.domain.notes.declarations(SymbolKind::Type).map(|it| &it.symbol.name);
        let declared: FxHashSet<&Name> = declared.collect();
        let mut reported = FxHashSet::default();
        for (file, notes) in self.files() {
            for occurrence in notes.of_kind(SymbolKind::Type) {
                let name = &occurrence.symbol.name;
                let is_built_in = *name == Types::ROOT || name == "expression";
                if !is_built_in && !declared.contains(name) && reported.insert(name) {
                    self.undeclared_type(name, Span::new(file, occurrence.range));
                }
            }
        }
    }

    fn undeclared_type(&mut self, name: &Name, span: Span) {
        let hierarchy = &self.signature.hierarchy;
        let near = self.suggest(SymbolKind::Type, name, hierarchy.names());
        let message = format!("the type `{name}` is not declared");
        let (title, edit) = (format!("Declare `{name}`"), self.add_to_domain(":types", name));
        if near.is_none() {
            return self.report(
                Diagnostic::new(Rule::UndeclaredType, span, message).safe_fix(title, edit),
            );
        }
        // A misspelt type parts objects from the variables that were meant to range over them.
        let objects = self.problem.iter().flat_map(|problem| &problem.objects);
        let mut objects = objects.chain(&self.domain.declarations.constants);
        let mut variables = self.domain.notes.bindings.iter();
        let is_consistent = objects.any(|object| hierarchy.descends(&object.type_name, name))
            && variables.any(|variable| variable.types.0.contains(name));
        let rule = if is_consistent { Rule::UndeclaredType } else { Rule::UnknownName };
        self.report(Diagnostic::new(rule, span, message).did_you_mean(near).offer(title, edit));
    }

    pub(super) fn check_undeclared_applications(&mut self) {
        let mut first_uses: FxHashMap<&Symbol, (Span, usize)> = FxHashMap::default();
        let mut conflicting = FxHashSet::default();
        for (file, notes) in self.files() {
            for used in &notes.undeclared {
                let (span, arity) = (Span::new(file, used.range), used.arguments.len());
                let (first, first_arity) = *first_uses.entry(&used.symbol).or_insert((span, arity));
                if first == span {
                    self.undeclared_application(used, span);
                } else if first_arity != arity && conflicting.insert(&used.symbol) {
                    let (name, here) = (&used.symbol.name, wording::count(arity, "argument"));
                    let message = format!("`{name}` has {here} here, and {first_arity} elsewhere");
                    let diagnostic = Diagnostic::new(Rule::WrongArity, span, message);
                    self.report(diagnostic.label(first, "its first use"));
                }
            }
        }
    }

    fn undeclared_application(&mut self, used: &UndeclaredUse, span: Span) {
        let Symbol { kind, name } = &used.symbol;
        let (rule, noun, section, declared) = match kind {
            SymbolKind::Function => {
                (Rule::UndeclaredFunction, "function", ":functions", &self.signature.functions)
            }
            _ => {
                (Rule::UndeclaredPredicate, "predicate", ":predicates", &self.signature.predicates)
            }
        };
        // A section that was not read may well declare it.
        let is_unread = |section: aem_syntax::List| {
            section.head().is_none_or(|head| !aem_syntax::keywords::is_section(head.text()))
        };
        if self.sources.domain.1.sections().any(is_unread) {
            return;
        }
        let near = self.suggest(*kind, name, declared.keys().map(Name::as_str));
        let diagnostic =
            Diagnostic::new(rule, span, format!("the {noun} `{name}` is not declared"));
        let declaration = skeleton(name, &used.arguments);
        let title = format!("Declare `{declaration}`");
        let edit = self.add_to_domain(section, &declaration);
        self.report(match near {
            Some(_) => diagnostic.did_you_mean(near).offer(title, edit),
            None => diagnostic.safe_fix(title, edit),
        });
    }
}

fn skeleton(name: &Name, arguments: &[Term]) -> String {
    let are_variables = arguments.iter().all(|term| matches!(term, Term::Variable(_)));
    let parameters = arguments.iter().enumerate().map(|(position, term)| {
        if are_variables && arguments.iter().map(Term::name).all_unique() {
            format!(" {}", term.name())
        } else {
            format!(" ?x{}", position + 1)
        }
    });
    format!("({name}{})", parameters.format(""))
}
