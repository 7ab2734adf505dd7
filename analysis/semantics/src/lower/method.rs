//! HDDL's tasks and methods, and a problem's `:htn`.

use std::sync::Arc;

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, TextRange, Word, keywords};
use itertools::Itertools;

use super::Lowerer;
use super::action::Fields;
use crate::network::Method;
use crate::{Atom, Name, Parameter, Role, SymbolKind};

const ORDERED: [&str; 2] = [":ordered-subtasks", ":ordered-tasks"];
const UNORDERED: [&str; 2] = [":subtasks", ":tasks"];
const ORDERINGS: [&str; 2] = [":ordering", ":order"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodSource {
    pub method: Arc<Method>,
    pub name: TextRange,
}

/// The members of `(and ...)` or `()`, or else the one thing.
fn members(written: &Sexp) -> Vec<Sexp> {
    match written.as_list() {
        Some(list) if list.is_headed("and") || list.items().next().is_none() => list.tail(),
        _ => vec![written.clone()],
    }
}

impl Lowerer<'_> {
    /// The name and the parameters of a task or an action. Its own item reports what is wrong with them.
    pub(super) fn heading(&mut self, list: &List) -> Option<(Name, Vec<Parameter>)> {
        let items = list.tail();
        let fields = self.fields(items.get(1..)?, keywords::FIELDS);
        self.scope = Vec::new();
        self.next_slot = 0;
        Some((items[0].as_name()?.name(), self.parameters(fields.get(":parameters"), list)))
    }

    fn named(&mut self, list: &List, head: &Word, kind: SymbolKind) -> Option<(Name, TextRange)> {
        self.needs(":hierarchy", head.range());
        let Some(word) = list.tail().first().and_then(Sexp::as_name).cloned() else {
            self.malformed(head.range(), format!("the {} has no name", &head.name()[1..]));
            return None;
        };
        Some((self.occurs(kind, Role::Declaration, &word), word.range()))
    }

    pub(super) fn task(&mut self, list: &List, head: &Word) -> Option<()> {
        self.named(list, head, SymbolKind::Task)?;
        let fields = self.fields(&list.tail()[1..], &[":parameters"]);
        self.parameters(fields.get(":parameters"), list);
        Some(())
    }

    pub(super) fn method(&mut self, list: &List, head: &Word) -> Option<MethodSource> {
        let (name, range) = self.named(list, head, SymbolKind::Method)?;
        let fields = self.fields(&list.tail()[1..], keywords::METHOD_FIELDS);
        let parameters = self.parameters(fields.get(":parameters"), list);
        let task = fields.get(":task").and_then(|it| self.call(it, Role::Write));
        match &task {
            None if self.notes.is_exhaustive() => {
                self.malformed(range, format!("`{name}` has no `:task`"));
            }
            Some(task) if self.is_primitive(task.predicate.name()) => {
                self.malformed(
                    range,
                    format!("`{}` is an action, so it can have no method", task.predicate),
                );
            }
            _ => {}
        }
        let method = self.body(name, parameters, task, &fields);
        Some(MethodSource { method, name: range })
    }

    pub(super) fn htn(&mut self, section: &List) -> Option<MethodSource> {
        let head = section.head()?;
        self.needs(":hierarchy", head.range());
        let known = keywords::METHOD_FIELDS
            .iter()
            .copied()
            .filter(|it| ![":task", ":precondition"].contains(it));
        let fields = self.fields(&section.tail(), &known.collect_vec());
        self.next_slot = 0;
        let parameters = self.parameters(fields.get(":parameters"), section);
        Some(MethodSource {
            method: self.body(head.name(), parameters, None, &fields),
            name: head.range(),
        })
    }

    fn body(
        &mut self,
        name: Name,
        parameters: Vec<Parameter>,
        task: Option<Atom>,
        fields: &Fields,
    ) -> Arc<Method> {
        let mut precondition = Vec::new();
        if let Some(written) = fields.get(":precondition") {
            precondition = self.conjunction(written).0;
        }
        for constraint in fields.get(":constraints").into_iter().flat_map(members) {
            match constraint.as_list().filter(|it| it.is_headed("sortof")) {
                Some(list) => self.unsupported("`sortof`", list.focus()),
                None => precondition
                    .extend(self.without_requirements(|this| this.conjunction(&constraint)).0),
            }
        }
        let subtasks = self.subtasks(fields);
        self.unbind(parameters.len());
        Arc::new(Method { name, parameters, task, precondition, subtasks })
    }

    fn is_primitive(&self, name: &Name) -> bool {
        self.signature.actions.contains_key(name) && !self.signature.tasks.contains_key(name)
    }

    /// A task or an action, with its arguments.
    pub(super) fn call(&mut self, written: &Sexp, role: Role) -> Option<Atom> {
        let items = written.as_list().map(|it| it.items().collect_vec()).unwrap_or_default();
        let Some(head) = items.first().and_then(Sexp::as_name) else {
            self.expected("a task such as `(visit ?who ?where)`", written);
            return None;
        };
        let kind =
            if self.is_primitive(&head.name()) { SymbolKind::Action } else { SymbolKind::Task };
        Some(self.application(kind, role, head, &items[1..]))
    }

    fn subtasks(&mut self, fields: &Fields) -> Vec<Atom> {
        let mut given =
            ORDERED.into_iter().chain(UNORDERED).filter_map(|key| Some((key, fields.get(key)?)));
        let Some((key, written)) = given.next() else { return Vec::new() };
        if let Some((_, extra)) = given.next() {
            self.report(self.diagnostic(
                Rule::Conflict,
                extra.focus(),
                "the subtasks are given twice",
            ));
        }
        let mut labels = Vec::new();
        let mut subtasks = Vec::new();
        for member in members(written) {
            let items = member.as_list().map(|it| it.items().collect_vec()).unwrap_or_default();
            let (label, call) = match &items[..] {
                [Sexp::Word(label), call @ Sexp::List(_)] => (Some(label.name()), call),
                _ => (None, &member),
            };
            subtasks.push(self.call(call, Role::Read));
            labels.push(label);
        }
        let orderings = ORDERINGS.into_iter().filter_map(|key| fields.get(key)).flat_map(members);
        let mut pairs = orderings.filter_map(|it| self.ordering(&it, &labels)).collect_vec();
        if ORDERED.contains(&key) {
            pairs.extend((0..labels.len()).tuple_windows::<(usize, usize)>());
        }
        let order = self.total_order(labels.len(), &pairs, written.focus());
        order.into_iter().filter_map(|it| subtasks[it].take()).collect()
    }

    fn ordering(&mut self, written: &Sexp, labels: &[Option<Name>]) -> Option<(usize, usize)> {
        let items = written.as_list().map(|it| it.items().collect_vec()).unwrap_or_default();
        let pair = match &items[..] {
            // Early HDDL put the sign in the middle.
            [Sexp::Word(sign), Sexp::Word(first), Sexp::Word(then)] if sign.is("<") => {
                [first, then]
            }
            [Sexp::Word(first), Sexp::Word(sign), Sexp::Word(then)] if sign.is("<") => {
                [first, then]
            }
            _ => {
                self.expected("an ordering such as `(< first second)`", written);
                return None;
            }
        };
        let [first, then] = pair.map(|word| {
            let name = word.name();
            let known = labels.iter().flatten().map(Name::as_str);
            labels.iter().position(|it| it.as_ref() == Some(&name)).or_else(|| {
                let diagnostic = self.diagnostic(
                    Rule::UnknownName,
                    word.range(),
                    format!("no subtask has the label `{name}`"),
                );
                self.report(diagnostic.did_you_mean(wording::nearest(&name, known)));
                None
            })
        });
        first.zip(then)
    }

    fn total_order(
        &mut self,
        count: usize,
        pairs: &[(usize, usize)],
        range: TextRange,
    ) -> Vec<usize> {
        let mut waiting = vec![0; count];
        let followers = pairs.iter().copied().into_group_map();
        for &(_, then) in pairs {
            waiting[then] += 1;
        }
        let mut ready = waiting.iter().positions(|&it| it == 0).collect_vec();
        let mut order = Vec::new();
        while let Some(next) = ready.pop() {
            if !ready.is_empty() && !self.notes.has_fault() {
                self.unsupported("subtasks that are only partly ordered", range);
            }
            order.push(next);
            for &then in followers.get(&next).into_iter().flatten() {
                waiting[then] -= 1;
                if waiting[then] == 0 {
                    ready.push(then);
                }
            }
        }
        if order.len() < count {
            self.report(self.diagnostic(
                Rule::Conflict,
                range,
                "the order of these subtasks goes in a circle",
            ));
        }
        order
    }
}
