//! Amendments as edits, in the spelling and the layout of the text around them.

use aem_diagnostics::{Edit, Span};
use aem_syntax::{List, Sexp, SyntaxKind};
use itertools::Itertools;

use super::spelling::Spelling;
use super::{Amendment, conjunction, effect_parts};
use crate::edits::{self, separator_before};
use crate::lower::{Domain, Problem};
use crate::numbers::{self, Number};
use crate::{Action, Atom, Document, Formula, SchemaId, Term};

/// The two files that an amendment can change, each lowered and as it is written.
pub struct Manuscript<'a> {
    pub domain: (&'a Domain, Document),
    pub problem: (&'a Problem, Document),
}

impl Manuscript<'_> {
    /// In the order of their places. `None` where the text has no place for it, or it would lose a comment.
    pub fn edits(&self, amendment: &Amendment) -> Option<Vec<Edit>> {
        match amendment {
            Amendment::Guard(schema, condition) => {
                let parts = match condition {
                    Formula::And(parts) => parts.iter().map(Formula::to_string).collect(),
                    _ => vec![condition.to_string()],
                };
                self.extend(*schema, ":precondition", &parts)
            }
            Amendment::Waive(schema, part) => {
                let (domain, _) = self.domain;
                let (_, value) = field(&self.action(*schema)?, ":precondition")?;
                let place = *domain.actions[*schema].precondition.get(*part)?;
                Some(vec![conjunction::shorten(domain.file, &value, place)?])
            }
            Amendment::Effect(schema, effect) => {
                self.extend(*schema, ":effect", &effect_parts(effect))
            }
            Amendment::Action(model, action) => Some(vec![self.add_action(*model, action)?]),
            Amendment::AddFact(atom) => Some(vec![self.add_fact(atom)?]),
            Amendment::RemoveFact(atom) => {
                let fact = self.stated(atom)?;
                Some(vec![edits::remove(self.problem.0.file, &fact, &fact)?])
            }
            Amendment::SetValue(fluent, value) => Some(vec![self.set_value(fluent, value)?]),
        }
    }

    /// The edits of a fix, in the files' spelling. Any line of theirs before the last may end in a comment.
    pub fn respelt(&self, edits: &[Edit]) -> Vec<Edit> {
        let spelling = self.spelling(None);
        let respelt = |edit: &Edit| {
            let (kept, last) = edit.text.split_at(edit.text.rfind('\n').unwrap_or(0));
            Edit::replace(edit.span, kept.to_owned() + &spelling.apply(last))
        };
        edits.iter().map(respelt).collect()
    }

    fn action(&self, schema: SchemaId) -> Option<List> {
        let (domain, document) = &self.domain;
        document.items().find(|item| item.range().contains_range(domain.actions[schema].name))
    }

    /// Variables are spelt as in the `action`.
    fn spelling(&self, action: Option<&List>) -> Spelling {
        Spelling::of(action.into_iter().chain([&self.domain.1.define, &self.problem.1.define]))
    }

    fn extend(&self, schema: SchemaId, keyword: &str, parts: &[String]) -> Option<Vec<Edit>> {
        let file = self.domain.0.file;
        let action = self.action(schema)?;
        let spelling = self.spelling(Some(&action));
        let parts = parts.iter().map(|part| spelling.apply(part)).collect_vec();
        if let Some((_, value)) = field(&action, keyword) {
            return Some(conjunction::extend(file, &value, &spelling.apply("and"), &parts));
        }
        let (effect, _) = field(&action, ":effect")?;
        let text = spelling.apply(&format!("{keyword} {}", super::all_of(&parts)));
        Some(vec![Edit::insert(file, effect.range().start(), text + &separator_before(&effect))])
    }

    fn add_action(&self, model: SchemaId, action: &Action) -> Option<Edit> {
        let model = self.action(model)?;
        let value_of = |keyword: &str| field(&model, keyword).map(|(_, value)| value);
        let conditions = action.precondition.iter().map(Formula::to_string).collect_vec();
        let effects = action.effects.iter().flat_map(effect_parts).collect_vec();
        let mut fields = vec![
            (":parameters", format!("({})", action.parameters.iter().join(" "))),
            (":precondition", conjunction::like(value_of(":precondition").as_ref(), &conditions)),
            (":effect", conjunction::like(value_of(":effect").as_ref(), &effects)),
        ];
        if let Some(agents) = &action.agents {
            let keyword = if value_of(":actors").is_some() { ":actors" } else { ":agents" };
            fields.push((keyword, format!("({})", agents.iter().map(Term::name).join(" "))));
        }

        let mut text = format!("(:action {}", action.name);
        for (keyword, value) in fields {
            let (own_keyword, own_value) = field(&model, keyword).or(field(&model, ":effect"))?;
            text += &separator_before(&own_keyword);
            text += keyword;
            text += &separator_before(&own_value);
            text += &value;
        }
        text += &conjunction::closing(&model);

        let text = self.spelling(Some(&model)).apply(&text);
        let mut items = self.domain.1.items();
        let blank_line = if items.any(|item| follows_blank_line(&item)) { "\n" } else { "" };
        let mut edit = edits::insert_after(self.domain.0.file, &Sexp::List(model), &text);
        if edit.text.starts_with('\n') {
            edit.text.insert_str(0, blank_line);
        }
        Some(edit)
    }

    /// The items of `:init`.
    fn facts(&self) -> Vec<Sexp> {
        let Some(init) = self.problem.1.section(":init") else { return Vec::new() };
        init.lists().find(|list| list.is_headed("and")).unwrap_or(init).tail()
    }

    fn stated(&self, atom: &Atom) -> Option<Sexp> {
        let place = self.problem.0.init.get(atom)?;
        self.facts().into_iter().find(|fact| fact.range().contains_range(*place))
    }

    /// After the fact of its predicate that has most of its objects.
    fn add_fact(&self, atom: &Atom) -> Option<Edit> {
        let kin = self.problem.0.init.iter().filter(|(it, _)| it.predicate == atom.predicate);
        let shared =
            |it: &Atom| it.arguments.iter().filter(|it| atom.arguments.contains(it)).count();
        let nearest = kin.max_by_key(|(it, place)| (shared(it), place.start()));
        self.add_to_init(nearest.and_then(|(it, _)| self.stated(it)), &atom.to_string())
    }

    fn add_to_init(&self, after: Option<Sexp>, fact: &str) -> Option<Edit> {
        let (problem, document) = &self.problem;
        let text = self.spelling(None).apply(fact);
        match after {
            Some(after) => Some(edits::insert_after(problem.file, &after, &text)),
            None => edits::add_to_section(problem.file, document, ":init", &text),
        }
    }

    fn set_value(&self, fluent: &Atom, value: &Number) -> Option<Edit> {
        let value = numbers::written(value);
        let mut last = None;
        for fact in self.facts() {
            let Some(list) = fact.as_list().filter(|list| list.is_headed("=")) else { continue };
            if let [target, old] = &list.tail()[..]
                && spells(target, fluent)
            {
                return Some(Edit::replace(Span::new(self.problem.0.file, old.range()), value));
            }
            last = Some(fact);
        }
        self.add_to_init(last, &format!("(= {fluent} {value})"))
    }
}

/// The keyword and its value. People also write a keyword in the plural.
fn field(action: &List, keyword: &str) -> Option<(Sexp, Sexp)> {
    let is_it = |item: &Sexp| {
        let name = item.as_word().map(|word| word.name());
        name.is_some_and(|name| name.trim_end_matches('s') == keyword.trim_end_matches('s'))
    };
    action.items().tuple_windows().find(|(key, _)| is_it(key))
}

/// With or without comments between.
fn follows_blank_line(item: &List) -> bool {
    let first = item.0.first_token().and_then(|token| token.prev_token());
    let before = std::iter::successors(first, |token| token.prev_token());
    let mut trivia = before.take_while(|token| token.kind().is_trivia());
    trivia.any(|it| it.kind() == SyntaxKind::Whitespace && it.text().matches('\n').count() > 1)
}

fn spells(written: &Sexp, atom: &Atom) -> bool {
    let words = written.as_list().map_or(vec![written.clone()], |list| list.items().collect());
    let names = [atom.predicate.name()].into_iter().chain(atom.arguments.iter().map(Term::name));
    words.iter().map(|it| it.as_word().map(|word| word.name())).eq(names.cloned().map(Some))
}
