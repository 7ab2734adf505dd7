//! Problem files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use aem_diagnostics::{Edit, FileId, Rule};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word, keywords};

use super::{DeclaredObject, Lowerer, MethodSource};
use crate::narrative::Constraint;
use crate::numbers::{Assignment, Number};
use crate::{Atom, Document, Formula, Name, Notes, Role, Signature, SymbolKind, edits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub file: FileId,
    pub name: Option<Name>,
    /// `(problem NAME)`.
    pub title: TextRange,
    pub objects: Vec<DeclaredObject>,
    pub init: BTreeMap<Atom, TextRange>,
    pub init_keyword: Option<TextRange>,
    pub goal: Option<Goal>,
    pub htn: Option<MethodSource>,
    pub notes: Notes,
    pub(crate) requirements: Vec<Name>,
    pub(crate) values: BTreeMap<Atom, Number>,
    pub(crate) constraints: Vec<(Constraint, TextRange)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub keyword: TextRange,
    pub parts: Vec<Formula>,
    pub ranges: Vec<TextRange>,
}

#[derive(Default)]
struct Init {
    facts: BTreeMap<Atom, TextRange>,
    negated: Vec<(Atom, Sexp)>,
    values: BTreeMap<Atom, Number>,
}

pub fn problem(file: FileId, document: &Document, signature: &Signature) -> Problem {
    let mut lowerer = Lowerer::new(file, signature);
    let name =
        document.name().map(|it| lowerer.occurs(SymbolKind::Problem, Role::Declaration, &it));
    if let Some(word) = document.name().filter(|it| it.text().starts_with(char::is_numeric)) {
        let message = format!("a name starts with a letter, and `{}` does not", word.text());
        let edit = Edit::insert(file, word.range().start(), "p");
        let diagnostic = lowerer.diagnostic(Rule::Nonstandard, word.range(), message);
        // Stories and plans may refer to it by this name.
        lowerer.report(diagnostic.offer(format!("Change to `p{}`", word.text()), [edit]));
    }
    if let Some(domain) = document.belongs_to() {
        lowerer.occurs(SymbolKind::Domain, Role::Read, &domain);
    }

    let mut objects = Vec::new();
    let mut requirements = Vec::new();
    let mut constraints = Vec::new();
    let mut init = Init::default();
    let mut init_keyword = None;
    let mut goal = None;
    let mut htn = None;
    for (keyword, section) in lowerer.sections(document, keywords::PROBLEM_SECTIONS) {
        match keyword.as_str() {
            ":requirements" => requirements.extend(lowerer.requirements(&section)),
            ":objects" => objects.extend(lowerer.objects(&section)),
            ":init" => {
                init_keyword = init_keyword.or(section.head().map(|head| head.range()));
                for it in &lowerer.section_items(&section) {
                    lowerer.fact(it, &mut init);
                }
            }
            ":htn" => htn = lowerer.htn(&section),
            ":goal" => goal = lowerer.goal(&section),
            ":constraints" => constraints.extend(lowerer.constraints(&section)),
            ":metric" => {
                for it in section.tail().iter().skip(1) {
                    lowerer.expression(it);
                }
            }
            _ => {}
        }
    }
    lowerer.negated_facts(&init);
    let title = document.title.focus();
    let notes = lowerer.notes;
    Problem {
        file,
        name,
        title,
        objects,
        init: init.facts,
        init_keyword,
        goal,
        htn,
        notes,
        requirements,
        values: init.values,
        constraints,
    }
}

impl Lowerer<'_> {
    fn goal(&mut self, section: &List) -> Option<Goal> {
        let keyword = section.head()?.range();
        let written = section.tail();
        match &written[..] {
            [] => self.malformed(keyword, "the goal is empty"),
            [_] => {}
            [_, extra, ..] => {
                self.malformed(
                    extra.focus(),
                    "the goal is one condition: join several with `(and ...)`",
                );
            }
        }
        let parts = written.iter().map(|part| self.conjunction(part));
        let (parts, ranges): (Vec<_>, Vec<_>) = parts.unzip();
        Some(Goal { keyword, parts: parts.concat(), ranges: ranges.concat() })
    }

    fn fact(&mut self, item: &Sexp, init: &mut Init) -> Option<()> {
        let headed = item.as_list().and_then(|list| Some((list, list.head()?)));
        match headed {
            Some((list, head)) if head.is("and") => {
                self.wrapped_in_and(list, head.range());
                for fact in &list.tail() {
                    self.fact(fact, init);
                }
            }
            Some((list, head)) if head.is("not") => {
                if let Some(atom) = self.unbracketed(list, Role::Read) {
                    init.negated.push((atom, item.clone()));
                    return None;
                }
                let [inner] = self.arguments(list, "(not FACT)")?;
                init.negated.extend(
                    self.facts(&inner, Role::Read).into_iter().map(|it| (it, item.clone())),
                );
            }
            Some((list, head)) if head.is("=") => self.initial_value(list, &head, init)?,
            _ => match headed.and_then(|(list, head)| self.wrapped(list, &head)) {
                Some(timed) => self.check_names(&timed),
                None => {
                    let atoms = self.facts(item, Role::Write);
                    let is_alone = atoms.len() == 1;
                    for atom in atoms {
                        self.state(atom, item, is_alone, init);
                    }
                }
            },
        }
        Some(())
    }

    fn state(&mut self, atom: Atom, item: &Sexp, is_alone: bool, init: &mut Init) {
        match init.facts.entry(atom) {
            Entry::Vacant(entry) => {
                entry.insert(item.focus());
            }
            Entry::Occupied(first) => {
                let message = format!("`{}` is in `:init` twice", first.key());
                let diagnostic = (self.diagnostic(Rule::Duplicate, item.focus(), message))
                    .label(self.span(*first.get()), "first here")
                    .safe_fix(
                        "Remove the repeat",
                        if is_alone { edits::remove(self.file, item, item) } else { None },
                    );
                self.report(diagnostic);
            }
        }
    }

    fn initial_value(&mut self, list: &List, head: &Word, init: &mut Init) -> Option<()> {
        let Assignment { target, operand, .. } = self.assignment(list, head)?;
        let (rule, message) = match (operand.evaluate(&|_| None), init.values.get(&target)) {
            (None, _) => (Rule::Syntax, format!("`{target}` must start as a number")),
            (Some(new), Some(old)) if new != *old => {
                (Rule::Conflict, format!("`:init` gives `{target}` two values"))
            }
            (Some(value), _) => {
                init.values.insert(target, value);
                return Some(());
            }
        };
        self.doubt(&target, rule, list.focus(), message);
        None
    }

    fn wrapped_in_and(&mut self, list: &List, and: TextRange) {
        let opening = TextRange::new(list.range().start(), and.end());
        let close = list.0.last_token().filter(|token| token.kind() == SyntaxKind::Close);
        let space = list.0.token_at_offset(and.end()).right_biased().filter(|it| it.text() == " ");
        let opening_and_space = space.map_or(opening, |space| opening.cover(space.text_range()));
        let ranges = close.into_iter().flat_map(|close| [opening_and_space, close.text_range()]);
        let edits: Vec<Edit> = ranges.map(|range| Edit::delete(self.span(range))).collect();
        let message = "`:init` is a plain list of facts, with no `and`";
        let diagnostic = self.diagnostic(Rule::Nonstandard, opening, message);
        self.report(diagnostic.safe_fix("Remove the `and`", edits));
    }

    fn negated_facts(&mut self, init: &Init) {
        for (atom, item) in &init.negated {
            self.report(match init.facts.get(atom) {
                Some(&stated) => {
                    let message = format!("`:init` says that `{atom}` is both true and false");
                    let diagnostic = self.diagnostic(Rule::Conflict, item.focus(), message);
                    diagnostic.label(self.span(stated), "true here")
                }
                None => {
                    let message =
                        format!("`{atom}` is false already, as is all that `:init` omits");
                    let diagnostic = self.diagnostic(Rule::Nonstandard, item.focus(), message);
                    diagnostic.safe_fix("Remove it", edits::remove(self.file, item, item))
                }
            });
        }
    }
}
