//! A story file's words: for things, for actions, for facts, and for the player's aim.

use aem_diagnostics::{Rule, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word};

use super::Lowerer;
use crate::wording::{Phrasing, VALUE, Wording, is_variable, pieces};
use crate::{Name, Role, SymbolKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordingSource {
    pub wording: Wording,
    pub actions: Vec<WordedAction>,
}

/// One section about an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WordedAction {
    pub name: Name,
    pub range: TextRange,
    pub templates: Vec<(String, TextRange)>,
}

impl Lowerer<'_> {
    pub(super) fn wording(&mut self, keyword: &str, section: &List, source: &mut WordingSource) {
        let items = section.tail();
        let (is_read, shape) = match keyword {
            ":synonyms" => (self.synonyms(&items, source), "OBJECT \"TEXT\"..."),
            ":description" => (self.description(&items, source), "OBJECT \"TEXT\""),
            ":verbs" => (self.verbs(&items, source), "ACTION \"TEXT\"..."),
            ":narration" => (self.narration(&items, source), "ACTION \"TEXT\""),
            ":refusal" => (self.refusal(&items, source), "ACTION [PREDICATE] \"TEXT\""),
            ":wording" => (self.phrasing(&items, source), "(FACT) \"IF TRUE\" [\"IF FALSE\"]"),
            _ => (self.aim(&items, source), "\"TEXT\""),
        };
        if is_read.is_none() {
            self.malformed(section.focus(), format!("expected `({keyword} {shape})`"));
        }
    }

    fn synonyms(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let (object, texts @ [_, ..]) = items.split_first()? else { return None };
        let name = self.occurs(SymbolKind::Object, Role::Read, object.as_name()?);
        let synonyms = source.wording.synonyms.entry(name).or_default();
        synonyms.extend(texts.iter().filter_map(|it| self.text(it)));
        Some(())
    }

    fn description(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let [object, text] = items else { return None };
        let name = self.occurs(SymbolKind::Object, Role::Read, object.as_name()?);
        source.wording.descriptions.extend(self.text(text).map(|it| (name, it)));
        Some(())
    }

    fn verbs(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let (action, texts @ [_, ..]) = items.split_first()? else { return None };
        let (name, templates) = self.templates(action.as_name()?, texts, source);
        source.wording.verbs.entry(name).or_default().extend(templates);
        Some(())
    }

    fn narration(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let [action, _] = items else { return None };
        let (name, mut templates) = self.templates(action.as_name()?, &items[1..], source);
        source.wording.narrations.extend(templates.pop().map(|it| (name, it)));
        Some(())
    }

    fn refusal(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let obstacle = match items {
            [_, _] => None,
            [_, obstacle, _] => Some(self.worded_symbol(obstacle.as_name()?)),
            _ => return None,
        };
        let text = &items[items.len() - 1..];
        let (name, mut templates) = self.templates(items[0].as_name()?, text, source);
        source.wording.refusals.extend(templates.pop().map(|it| ((name, obstacle), it)));
        Some(())
    }

    fn aim(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let [text] = items else { return None };
        source.wording.aim = self.text(text);
        Some(())
    }

    fn phrasing(&mut self, items: &[Sexp], source: &mut WordingSource) -> Option<()> {
        let (Sexp::List(head), texts @ ([_] | [_, _])) = items.split_first()? else { return None };
        let word = head.head()?;
        let mut arguments = Vec::new();
        for item in head.tail() {
            arguments.push(match item.as_word().filter(|it| it.kind() == SyntaxKind::Variable) {
                Some(variable) => variable.name(),
                None => self.occurs(SymbolKind::Object, Role::Read, item.as_name()?),
            });
        }
        let name = self.worded_symbol(&word);
        let kind = self.kind_of(&name);
        let declared = self.signature.skeletons(kind).get(&name).map_or(&[][..], Vec::as_slice);
        if let [first, ..] = declared
            && declared.iter().all(|it| it.len() != arguments.len())
        {
            let takes = wording::count(first.len(), "argument");
            self.malformed(head.range(), format!("`{name}` takes {takes}"));
        }
        let mut templates = Vec::new();
        for item in texts {
            let Some(text) = self.text(item) else { return Some(()) };
            for variable in pieces(&text).filter(|it| is_variable(it)).map(str::to_lowercase) {
                let is_value = kind == SymbolKind::Function && variable == VALUE;
                if !is_value && arguments.iter().all(|it| *it != variable) {
                    let message = format!("`{variable}` is not an argument of this `{name}`");
                    self.report(self.diagnostic(Rule::UnboundVariable, item.range(), message));
                }
            }
            templates.push(text);
        }
        let mut templates = templates.into_iter();
        let (holds, fails) = (templates.next()?, templates.next());
        source.wording.phrasings.push(Phrasing { name, arguments, holds, fails });
        Some(())
    }

    /// The linker checks their variables, since it knows the action's parameters.
    fn templates(
        &mut self,
        action: &Word,
        texts: &[Sexp],
        source: &mut WordingSource,
    ) -> (Name, Vec<String>) {
        let name = self.occurs(SymbolKind::Action, Role::Read, action);
        let templates: Vec<(String, TextRange)> =
            texts.iter().filter_map(|it| Some((self.text(it)?, it.range()))).collect();
        let texts = templates.iter().map(|(text, _)| text.clone()).collect();
        source.actions.push(WordedAction { name: name.clone(), range: action.range(), templates });
        (name, texts)
    }

    fn kind_of(&self, name: &Name) -> SymbolKind {
        let mut others = [SymbolKind::Function, SymbolKind::Task].into_iter();
        let declared = others.find(|&kind| self.signature.skeletons(kind).contains_key(name));
        declared.unwrap_or(SymbolKind::Predicate)
    }

    /// A predicate, a function or a task.
    fn worded_symbol(&mut self, word: &Word) -> Name {
        let name = word.name();
        let kind = self.kind_of(&name);
        let known = self.signature.skeletons(kind);
        if !known.contains_key(&name) {
            let message = format!("no predicate, function or task `{name}` is declared");
            let unknown = self.diagnostic(Rule::UnknownName, word.range(), message);
            let near = wording::nearest(&name, known.keys().map(Name::as_str));
            self.report(unknown.did_you_mean(near));
        }
        self.occurs(kind, Role::Read, word)
    }
}
