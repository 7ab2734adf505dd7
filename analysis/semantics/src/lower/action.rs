//! Actions and axioms. Ranges count from the start of the item, so moving it changes nothing.

use std::sync::Arc;

use aem_diagnostics::{Edit, FileId, Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word};

use super::{Lowerer, MethodSource};
use crate::{
    Action, Axiom, Formula, Name, Notes, Parameter, Role, Signature, SymbolKind, Term, edits,
};

/// The keyword of a trigger, which also serves as its name.
pub(super) const TRIGGER: &str = ":axiom";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub(super) action: Option<ActionSource>,
    pub(super) axiom: Option<AxiomSource>,
    pub(super) method: Option<MethodSource>,
    pub(super) notes: Notes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionSource {
    pub action: Arc<Action>,
    pub name: TextRange,
    /// One for each part of the precondition.
    pub precondition: Vec<TextRange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AxiomSource {
    pub axiom: Arc<Axiom>,
    pub name: TextRange,
}

pub fn item(file: FileId, list: &List, signature: &Signature) -> Item {
    let mut lowerer = Lowerer::new(file, signature);
    let mut action = None;
    let mut axiom = None;
    let mut method = None;
    match list.head() {
        Some(head) if head.is(":derived") => axiom = lowerer.derived(list, &head),
        Some(head) if head.is(TRIGGER) => action = Some(lowerer.trigger(list, &head)),
        Some(head) if head.is(":task") => {
            lowerer.task(list, &head);
        }
        Some(head) if head.is(":method") => method = lowerer.method(list, &head),
        Some(head) => action = lowerer.action(list, &head),
        None => {}
    }
    Item { action, axiom, method, notes: lowerer.notes }
}

/// The `:keyword value` pairs of a list.
pub(super) struct Fields(Vec<(Name, Word, Sexp)>);

impl Fields {
    pub(super) fn get(&self, keyword: &str) -> Option<&Sexp> {
        self.0.iter().find(|(name, ..)| name == keyword).map(|(.., value)| value)
    }
}

/// The keyword itself, or else its singular or its plural.
fn meant_by<'k>(key: &Word, known: &[&'k str]) -> Option<&'k str> {
    let name = key.name();
    let is_other_number = |it: &&str| it.trim_end_matches('s') == name.trim_end_matches('s');
    let mut known = known.iter().copied();
    known.clone().find(|it| *it == name).or_else(|| known.find(is_other_number))
}

impl Lowerer<'_> {
    pub(super) fn fields(&mut self, items: &[Sexp], known: &[&str]) -> Fields {
        let mut fields = Fields(Vec::new());
        for field in items.chunk_by(|_, next| !next.is(SyntaxKind::Keyword)) {
            let Some(key) = field[0].as_word().filter(|it| it.kind() == SyntaxKind::Keyword) else {
                self.expected(&format!("a keyword such as `{}`", known[0]), &field[0]);
                continue;
            };
            let Some(name) = meant_by(key, known).map(Name::from) else {
                self.unknown_keyword(key, known);
                continue;
            };
            if !key.is(&name) {
                let message = format!("`{}` is read as `{name}`", key.name());
                let edit = Edit::replace(self.span(key.range()), name.clone());
                let diagnostic = self.diagnostic(Rule::Nonstandard, key.range(), message);
                self.report(diagnostic.safe_fix(format!("Change to `{name}`"), [edit]));
            }
            if fields.get(&name).is_some() {
                let message = format!("`{name}` is given twice");
                self.report(self.diagnostic(Rule::Conflict, key.range(), message));
            } else if let [_, value, extra @ ..] = field {
                if let Some(extra) = extra.first() {
                    let message = match extra.as_word() {
                        Some(word) if known.contains(&format!(":{}", word.name()).as_str()) => {
                            format!("`{}` needs a `:` before it", word.name())
                        }
                        None => format!("`{name}` takes one value: join several with `(and ...)`"),
                        Some(_) => format!("`{name}` takes one value"),
                    };
                    self.malformed(extra.focus(), message);
                }
                if !value.is(SyntaxKind::Dash) {
                    fields.0.push((name, key.clone(), value.clone()));
                }
            } else {
                self.malformed(key.range(), format!("`{name}` has no value"));
            }
        }
        fields
    }

    /// A misspelling is an error; anything else may be some dialect's.
    pub(super) fn unknown_keyword(&mut self, key: &Word, known: &[&str]) {
        let name = key.name();
        let begins_alike = |it: &&str| it.starts_with(name.trim_end_matches('s')) && name.len() > 3;
        match wording::nearest(&name, known.iter().copied())
            .or(known.iter().copied().find(begins_alike))
        {
            _ if name == ":" => self.malformed(key.range(), "a keyword has no space after its `:`"),
            None => self.unsupported(&wording::code(name), key.range()),
            near => {
                let message = format!("`{name}` is not a keyword here");
                self.report(self.diagnostic(Rule::Syntax, key.range(), message).did_you_mean(near));
            }
        }
    }

    fn action(&mut self, list: &List, head: &Word) -> Option<ActionSource> {
        let items = list.tail();
        let Some(word) = items.first().and_then(Sexp::as_name) else {
            self.malformed(head.range(), "the action has no name");
            return None;
        };
        let name = self.occurs(SymbolKind::Action, Role::Declaration, word);
        let mut known = vec![":parameters", ":effect", ":agents", ":actors", ":consent"];
        self.is_in_action = true;
        if head.is(":durative-action") {
            self.unsupported("`:durative-action`", head.range());
            known.extend([":duration", ":condition"]);
        } else {
            known.push(":precondition");
        }
        let fields = self.fields(&items[1..], &known);
        let parameters = self.parameters(fields.get(":parameters"), list);
        if fields.get(":parameters").is_none() && !self.notes.is_exhaustive() && head.is(":action")
        {
            // Its parameters are probably in the part that could not be read.
            self.mention(&items);
            return None;
        }
        fields.get(":duration").map(|it| self.without_requirements(|this| this.formula(it)));
        let condition = fields.get(":precondition").or(fields.get(":condition"));
        let (precondition, ranges) = condition.map(|it| self.conjunction(it)).unwrap_or_default();
        let effects = fields.get(":effect").map(|it| self.effects(it)).unwrap_or_default();
        let agents = self.agents(&fields);
        self.mention_unread(&items, &known);
        self.unbind(parameters.len());
        if fields.get(":parameters").is_none() {
            self.missing_parameters(&name, word, items.get(1));
        }
        let action = Arc::new(Action { name, parameters, precondition, effects, agents });
        Some(ActionSource { action, name: word.range(), precondition: ranges })
    }

    fn mention_unread(&mut self, items: &[Sexp], known: &[&str]) {
        for pair in items.windows(2).filter(|pair| pair[0].is(SyntaxKind::Keyword)) {
            if pair[0].as_word().is_some_and(|key| meant_by(key, known).is_none()) {
                self.mention(&pair[1..]);
            }
        }
    }

    pub(super) fn parameters(&mut self, written: Option<&Sexp>, owner: &List) -> Vec<Parameter> {
        match written {
            Some(Sexp::List(list)) => self.bind(&list.items().collect::<Vec<_>>(), owner.range()),
            Some(other) => {
                self.expected("a list of parameters", other);
                Vec::new()
            }
            None => Vec::new(),
        }
    }

    fn missing_parameters(&mut self, name: &Name, word: &Word, first_field: Option<&Sexp>) {
        if self.notes.has_fault() {
            return;
        }
        let edit = match first_field {
            Some(field) => {
                let text = format!(":parameters (){}", edits::separator_before(field));
                Edit::insert(self.file, field.range().start(), text)
            }
            None => Edit::insert(self.file, word.range().end(), " :parameters ()"),
        };
        let message = format!("`{name}` has no `:parameters`");
        let diagnostic = self.diagnostic(Rule::Nonstandard, word.range(), message);
        self.report(diagnostic.safe_fix("Add `:parameters ()`", [edit]));
    }

    fn derived(&mut self, list: &List, keyword: &Word) -> Option<AxiomSource> {
        self.needs(":derived-predicates", keyword.range());
        let [head, body] = self.arguments(list, "(:derived (PREDICATE VARIABLES) CONDITION)")?;
        let Some((head, word)) = head.as_list().and_then(|it| Some((it, it.head()?))) else {
            self.expected("a predicate with its variables", &head);
            return None;
        };
        let written = head.tail();
        let (parameters, equalities) = self.bind_head(&written, list.range());
        // The head declares its variables, so it is no further occurrence of them.
        let noted = self.notes.occurrences.len();
        let variables: Vec<Sexp> =
            written.into_iter().filter(|it| it.is(SyntaxKind::Variable)).collect();
        let predicate =
            self.application(SymbolKind::Predicate, Role::Write, &word, &variables).predicate;
        self.notes.occurrences.truncate(noted + 1);
        let mut body = self.formula(&body);
        self.unbind(parameters.len() - equalities.len());
        if !equalities.is_empty() {
            body = Formula::And(equalities.into_iter().chain([body]).collect());
        }
        Some(AxiomSource {
            axiom: Arc::new(Axiom { predicate, parameters, body }),
            name: word.range(),
        })
    }

    /// A variable that comes again is a parameter of its own, which must equal the first.
    fn bind_head(&mut self, written: &[Sexp], scope: TextRange) -> (Vec<Parameter>, Vec<Formula>) {
        let mut parameters = Vec::new();
        let mut equalities = Vec::new();
        for entry in self.typed_list(written) {
            let earlier =
                if self.is_bound(&entry.word) { self.variable(&entry.word) } else { None };
            let Some(first) = earlier else {
                parameters.push(self.bind_entry(entry, scope));
                continue;
            };
            let message = format!(
                "`{}` is in the head twice, so these arguments must be equal",
                first.variable.name
            );
            self.report(self.diagnostic(Rule::Nonstandard, entry.word.range(), message));
            let again =
                self.new_parameter(format!("{}-again", first.variable.name).into(), entry.types);
            equalities.push(Formula::Equal(first.term(), again.term()));
            parameters.push(again);
        }
        (parameters, equalities)
    }

    fn trigger(&mut self, list: &List, keyword: &Word) -> ActionSource {
        self.is_in_action = true;
        let fields = self.fields(&list.tail(), &[":vars", ":context", ":implies"]);
        let parameters = self.parameters(fields.get(":vars"), list);
        let (precondition, ranges) =
            fields.get(":context").map(|it| self.conjunction(it)).unwrap_or_default();
        let effects = fields.get(":implies").map(|it| self.effects(it)).unwrap_or_default();
        self.unbind(parameters.len());
        let action = Arc::new(Action {
            name: TRIGGER.into(),
            parameters,
            precondition,
            effects,
            agents: None,
        });
        ActionSource { action, name: keyword.range(), precondition: ranges }
    }

    fn agents(&mut self, fields: &Fields) -> Option<Vec<Term>> {
        let mut terms = |written: &Sexp| -> Vec<Term> {
            super::listed(Some(written)).iter().map(|agent| self.term(agent, None)).collect()
        };
        let agents = fields.get(":agents").or(fields.get(":actors")).map(&mut terms);
        let Some((_, key, written)) = fields.0.iter().find(|it| it.0 == ":consent") else {
            return agents;
        };
        let consenting = terms(written);
        self.report(if agents.is_some() {
            self.diagnostic(
                Rule::Nonstandard,
                key.range(),
                "`:consent` is not a keyword, and is ignored beside `:agents`",
            )
        } else {
            let diagnostic =
                self.diagnostic(Rule::Nonstandard, key.range(), "`:consent` is read as `:agents`");
            diagnostic
                .safe_fix("Change to `:agents`", [Edit::replace(self.span(key.range()), ":agents")])
        });
        agents.or(Some(consenting))
    }
}
