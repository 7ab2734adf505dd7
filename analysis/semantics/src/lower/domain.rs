//! A domain's declarations, and the whole domain as those with its items.

use std::collections::{BTreeMap, BTreeSet};

use aem_diagnostics::{Diagnostic, Edit, FileId, Rule, Span, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, TextSize, keywords};
use rustc_hash::FxHashMap;

use super::action::TRIGGER;
use super::{ActionSource, AxiomSource, DeclaredObject, Item, Lowerer, MethodSource};
use crate::ids::IdVec;
use crate::narrative::Constraint;
use crate::{
    Document, Name, Notes, Parameter, Role, SchemaId, Signature, SymbolKind, Variable, edits,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    pub name: Option<Name>,
    pub signature: Signature,
    pub constants: Vec<DeclaredObject>,
    pub(crate) requirements: Vec<Name>,
    pub(crate) constraints: Vec<(Constraint, TextRange)>,
    /// The predicates that an `expression` parameter may stand for, where the domain lists them.
    pub(crate) delegatable: Option<BTreeSet<Name>>,
    /// Of the whole `define`.
    range: TextRange,
    notes: Notes,
}

pub fn declarations(file: FileId, document: &Document) -> Declarations {
    let known =
        [keywords::ITEM_SECTIONS, keywords::DOMAIN_SECTIONS, keywords::INTENTION_SECTIONS].concat();
    let mut result = Declarations { range: document.define.range(), ..Declarations::default() };

    // Sections may come in any order, and each of these passes needs what the one before found.
    let mut signature = Signature::default();
    let mut lowerer = Lowerer::new(file, &result.signature);
    let sections = lowerer.sections(document, &known);
    let each = |keyword| sections.iter().filter(move |it| it.0 == keyword).map(|it| &it.1);
    let name = document.name().map(|it| lowerer.occurs(SymbolKind::Domain, Role::Declaration, &it));
    let requirements: Vec<Name> =
        each(":requirements").flat_map(|it| lowerer.requirements(it)).collect();
    for section in each(":types") {
        lowerer.types(section, &mut signature.hierarchy);
    }

    let typed = signature.clone();
    let mut lowerer = Lowerer { notes: lowerer.notes, ..Lowerer::new(file, &typed) };
    result.constants = each(":constants").flat_map(|section| lowerer.objects(section)).collect();
    for section in each(":predicates") {
        lowerer.skeletons(section, SymbolKind::Predicate, &mut signature.predicates);
    }
    for section in each(":functions") {
        lowerer.skeletons(section, SymbolKind::Function, &mut signature.functions);
    }

    if each(":task").chain(each(":method")).next().is_some()
        || requirements.iter().any(|it| it == ":hierarchy")
    {
        let mut reader = Lowerer::new(file, &typed);
        for (keyword, declared) in
            [(":task", &mut signature.tasks), (":action", &mut signature.actions)]
        {
            for (name, parameters) in each(keyword).filter_map(|it| reader.heading(it)) {
                declared.entry(name).or_default().push(parameters);
            }
        }
    }

    let mut lowerer = Lowerer { notes: lowerer.notes, ..Lowerer::new(file, &signature) };
    result.constraints =
        each(":constraints").flat_map(|section| lowerer.constraints(section)).collect();
    for section in each(":intendable").chain(each(":delegatable")) {
        result.delegatable = Some(lowerer.predicate_names(section));
    }
    Declarations { name, requirements, notes: lowerer.notes, signature, ..result }
}

type Skeletons = BTreeMap<Name, Vec<Vec<Parameter>>>;

impl Lowerer<'_> {
    fn predicate_names(&mut self, section: &List) -> BTreeSet<Name> {
        let names = self.names(section, SymbolKind::Predicate);
        let declared = &self.signature.predicates;
        for (name, range) in names.iter().filter(|(name, _)| !declared.contains_key(name)) {
            let near = wording::nearest(name, declared.keys().map(Name::as_str));
            let message = format!("the predicate `{name}` is not declared");
            self.report(
                self.diagnostic(Rule::UndeclaredPredicate, *range, message).did_you_mean(near),
            );
        }
        names.into_iter().map(|(name, _)| name).collect()
    }

    fn skeletons(&mut self, section: &List, kind: SymbolKind, declared: &mut Skeletons) {
        let items = self.section_items(section);
        let mut items = items.iter();
        while let Some(item) = items.next() {
            if kind == SymbolKind::Function && item.is(SyntaxKind::Dash) {
                let result = items.next().and_then(Sexp::as_name);
                let known = result.filter(|it| self.signature.hierarchy.contains(&it.name()));
                if let Some(word) = known {
                    self.occurs(SymbolKind::Type, Role::Read, word);
                }
            } else {
                self.skeleton(item, kind, declared);
            }
        }
    }

    fn skeleton(&mut self, item: &Sexp, kind: SymbolKind, declared: &mut Skeletons) {
        let written: Vec<Sexp> = item.as_list().into_iter().flat_map(List::items).collect();
        let Some(word) = written.first().and_then(Sexp::as_name) else {
            return self.expected("a declaration such as `(at ?who ?where)`", item);
        };
        if word.is("=") {
            let diagnostic = self.diagnostic(Rule::Nonstandard, word.range(), "`=` is built in");
            let edit = edits::remove(self.file, item, item);
            return self.report(diagnostic.safe_fix("Remove the declaration", edit));
        }
        if kind == SymbolKind::Function {
            self.needs(":action-costs", word.range());
        }
        let name = self.occurs(kind, Role::Declaration, word);
        let parameters = self.skeleton_parameters(&name, &written[1..]);
        let overloads = declared.entry(name.clone()).or_default();
        let types = |list: &[Parameter]| list.iter().map(|it| it.types.clone()).collect::<Vec<_>>();
        let is_repeat = overloads.iter().any(|other| types(other) == types(&parameters));
        if !overloads.is_empty() {
            let message = format!("`{name}` is declared twice");
            let diagnostic = self.diagnostic(Rule::Duplicate, word.range(), message);
            self.report(if is_repeat {
                diagnostic.safe_fix("Remove this declaration", edits::remove(self.file, item, item))
            } else {
                diagnostic.note("A use may fit either declaration.")
            });
        }
        overloads.push(parameters);
    }

    fn skeleton_parameters(&mut self, owner: &Name, written: &[Sexp]) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for (slot, entry) in self.typed_list(written).into_iter().enumerate() {
            let mut name = entry.word.name();
            let types = entry.types;
            let range = entry.word.range();
            if entry.word.kind() == SyntaxKind::Variable {
                self.occurs(SymbolKind::Variable(range.start()), Role::Declaration, &entry.word);
            } else {
                let message = format!("`{name}` in the declaration of `{owner}` is not a variable");
                let edit = Edit::insert(self.file, range.start(), "?");
                let diagnostic = self.diagnostic(Rule::Nonstandard, range, message);
                self.report(diagnostic.safe_fix(format!("Change to `?{name}`"), [edit]));
                name = format!("?{name}").into();
            }
            parameters.push(Parameter { variable: Variable { slot, name }, types });
        }
        parameters
    }
}

/// A whole domain file, with every range counted from its start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain {
    pub file: FileId,
    pub declarations: Declarations,
    pub actions: IdVec<SchemaId, ActionSource>,
    /// The `:axiom`s, which change the state.
    pub triggers: Vec<ActionSource>,
    pub axioms: Vec<AxiomSource>,
    pub methods: Vec<MethodSource>,
    pub notes: Notes,
}

impl Domain {
    /// The problem may be in the same file.
    pub fn contains(&self, span: Span) -> bool {
        span.file == self.file && self.declarations.range.contains_range(span.range)
    }

    pub fn assemble<'a>(
        file: FileId,
        declarations: &Declarations,
        items: impl IntoIterator<Item = (TextSize, &'a Item)>,
    ) -> Self {
        let mut declarations = declarations.clone();
        let mut notes = std::mem::take(&mut declarations.notes);
        let mut actions = IdVec::new();
        let mut triggers = Vec::new();
        let mut axioms = Vec::new();
        let mut methods = Vec::new();
        let mut defined: FxHashMap<Name, TextRange> = FxHashMap::default();
        for (offset, item) in items {
            notes.absorb(&item.notes, offset);
            axioms.extend(
                item.axiom.iter().map(|it| AxiomSource { name: it.name + offset, ..it.clone() }),
            );
            methods.extend(
                item.method.iter().map(|it| MethodSource { name: it.name + offset, ..it.clone() }),
            );
            let Some(mut source) = item.action.clone() else { continue };
            source.name += offset;
            for range in &mut source.precondition {
                *range += offset;
            }
            let name = &source.action.name;
            if name == TRIGGER {
                triggers.push(source);
                continue;
            }
            if let Some(first) = defined.insert(name.clone(), source.name) {
                let message = format!("a second action named `{name}`");
                let diagnostic =
                    Diagnostic::new(Rule::Duplicate, Span::new(file, source.name), message)
                        .label(Span::new(file, first), "the first")
                        .note("Both are analysed, but a plan cannot tell them apart.");
                notes.diagnostics.push(diagnostic);
            }
            actions.push(source);
        }
        Self { file, declarations, actions, triggers, axioms, methods, notes }
    }
}
