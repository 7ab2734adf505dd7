//! Types, predicates and functions that are used and not declared. Each is reported once.

use std::collections::BTreeMap;

use aem_diagnostics::{Diagnostic, Rule, Span, wording};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::narrative::expressions;
use crate::notes::UndeclaredUse;
use crate::{Name, Role, Symbol, SymbolKind, Term, Types};

impl Linker<'_> {
    pub(super) fn check_undeclared_types(&mut self) {
        if self.has_unread_section {
            return;
        }
        let declared = self.domain.notes.declarations(SymbolKind::Type).map(|it| &it.symbol.name);
        let declared: FxHashSet<&Name> = declared.collect();
        let mut reported = FxHashSet::default();
        for (file, notes) in self.files() {
            for occurrence in notes.of_kind(SymbolKind::Type) {
                let name = &occurrence.symbol.name;
                let is_built_in = *name == Types::ROOT || name == expressions::TYPES[0];
                if !is_built_in && !declared.contains(name) && reported.insert(name) {
                    self.undeclared_type(name, Span::new(file, occurrence.range));
                }
            }
        }
    }

    fn undeclared_type(&mut self, name: &Name, span: Span) {
        let hierarchy = &self.signature.hierarchy;
        let kinds = hierarchy.descendants([name]);
        let unrelated = hierarchy.names().filter(|it| !kinds.contains(&Name::from(*it)));
        let near = self.suggest(SymbolKind::Type, name, unrelated);
        let message = format!("the type `{name}` is not declared");
        let title = format!("Declare `{name}`");
        let edit = self.add_to_domain(":types", name);
        if near.is_none() {
            return self.report(
                Diagnostic::new(Rule::UndeclaredType, span, message).safe_fix(title, edit),
            );
        }
        // A misspelt type parts objects from the variables that were meant to range over them.
        let objects = self.problem.iter().flat_map(|problem| &problem.objects);
        let mut objects = objects.chain(&self.domain.declarations.constants);
        let mut variables = self.domain.notes.bindings.iter();
        let mut parameters = self.signature.predicates.values().flatten().flatten();
        let is_consistent = if variables.any(|variable| variable.types.0.contains(name)) {
            objects.any(|object| kinds.contains(&object.type_name))
        } else {
            hierarchy.contains(name) || parameters.any(|it| it.types.0.contains(name))
        };
        let rule = if is_consistent { Rule::UndeclaredType } else { Rule::UnknownName };
        self.report(Diagnostic::new(rule, span, message).did_you_mean(near).offer(title, edit));
    }

    pub(super) fn check_undeclared_applications(&mut self) {
        let mut first_uses: FxHashMap<&Symbol, (Span, usize)> = FxHashMap::default();
        let mut conflicting = FxHashSet::default();
        let mut misfits: BTreeMap<&Symbol, Vec<(Span, usize)>> = BTreeMap::new();
        for (file, notes) in self.files() {
            for used in &notes.undeclared {
                let span = Span::new(file, used.range);
                let arity = used.arguments.len();
                if self.signature.skeletons(used.symbol.kind).contains_key(&used.symbol.name) {
                    misfits
                        .entry(&used.symbol)
                        .or_default()
                        .push((Span::new(file, used.whole), arity));
                    continue;
                }
                let (first, first_arity) = *first_uses.entry(&used.symbol).or_insert((span, arity));
                if first == span {
                    self.undeclared_application(used, span);
                } else if first_arity != arity && conflicting.insert(&used.symbol) {
                    let name = &used.symbol.name;
                    let here = wording::count(arity, "argument");
                    let message = format!("`{name}` has {here} here, and {first_arity} elsewhere");
                    let diagnostic = Diagnostic::new(Rule::WrongArity, span, message);
                    self.report(diagnostic.label(first, "its first use"));
                }
            }
        }
        for (symbol, uses) in &misfits {
            self.wrong_arity(symbol, uses);
        }
    }

    fn wrong_arity(&mut self, symbol: &Symbol, uses: &[(Span, usize)]) {
        let name = &symbol.name;
        let declared = &self.signature.skeletons(symbol.kind)[&symbol.name][0];
        let takes = wording::count(declared.len(), "argument");
        let all = self
            .files()
            .flat_map(|(_, notes)| &notes.occurrences)
            .filter(|it| it.symbol == *symbol);
        let (declarations, others): (Vec<_>, Vec<_>) =
            all.partition(|it| it.role == Role::Declaration);
        // Where many uses all agree, the slip is in the declaration.
        if uses.len() > 2 && uses.len() == others.len() && uses.iter().map(|it| it.1).all_equal() {
            let message =
                format!("`{name}` is declared with {takes}, but is always given {}", uses[0].1);
            let diagnostic = Diagnostic::new(
                Rule::WrongArity,
                Span::new(self.domain.file, declarations[0].range),
                message,
            );
            return self.report(diagnostic.label(uses[0].0, "as here"));
        }
        let parameters = declared.iter().map(|parameter| format!(" {parameter}")).join("");
        for &(span, given) in uses {
            let diagnostic = Diagnostic::new(
                Rule::WrongArity,
                span,
                format!("`{name}` takes {takes}, but is given {given}"),
            );
            self.report(diagnostic.note(format!("It is declared as `({name}{parameters})`.")));
        }
    }

    fn undeclared_application(&mut self, used: &UndeclaredUse, span: Span) {
        let Symbol { kind, name } = &used.symbol;
        let (rule, noun, section) = match kind {
            SymbolKind::Function => (Rule::UndeclaredFunction, "function", ":functions"),
            _ => (Rule::UndeclaredPredicate, "predicate", ":predicates"),
        };
        if self.has_unread_section {
            return;
        }
        if *kind == SymbolKind::Task {
            let known = self.signature.tasks.keys().chain(self.signature.actions.keys());
            let near = self.suggest(*kind, name, known.map(Name::as_str));
            let message = format!("there is no task or action `{name}`");
            return self
                .report(Diagnostic::new(Rule::UnknownName, span, message).did_you_mean(near));
        }
        let declared = self.signature.skeletons(*kind);
        let near = self.suggest(*kind, name, declared.keys().map(Name::as_str));
        let diagnostic =
            Diagnostic::new(rule, span, format!("the {noun} `{name}` is not declared"));
        let declaration = skeleton(name, &used.arguments);
        let title = format!("Declare `{declaration}`");
        let edit = self.add_to_domain(section, &declaration);
        // Declaring a misspelling, or a predicate that can never hold, would hide the only clue.
        let mut occurrences = self.files().flat_map(|(_, notes)| &notes.occurrences);
        let is_set = occurrences.any(|it| it.symbol == used.symbol && it.role == Role::Write);
        self.report(match near {
            None if is_set => diagnostic.safe_fix(title, edit),
            _ => diagnostic.did_you_mean(near).offer(title, edit),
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
