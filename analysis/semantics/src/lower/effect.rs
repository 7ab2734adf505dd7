//! Effects, flattened so that each has its own variables and condition.

use aem_syntax::{Sexp, keywords};

use super::Lowerer;
use crate::{Atom, Effect, Role};

impl Lowerer<'_> {
    pub(super) fn effects(&mut self, item: &Sexp) -> Vec<Effect> {
        let mut effects = Vec::new();
        self.nested_effect(item, Effect::default(), &mut effects);
        effects
    }

    fn nested_effect(&mut self, item: &Sexp, mut effect: Effect, all: &mut Vec<Effect>) {
        let position = all.len();
        self.effect(item, &mut effect, all);
        if !effect.is_empty() {
            all.insert(position, effect);
        }
    }

    fn effect(&mut self, item: &Sexp, current: &mut Effect, all: &mut Vec<Effect>) -> Option<()> {
        let list = match item {
            Sexp::List(list) => list,
            Sexp::Word(word) => {
                current.adds.extend(self.bare_word("an effect in brackets", word));
                return None;
            }
        };
        let first = list.items().next()?;
        let Some(head) = first.as_word() else {
            self.malformed(list.focus(), "several effects need an `and` before them");
            return None;
        };
        let inherited = || Effect {
            variables: current.variables.clone(),
            condition: current.condition.clone(),
            ..Effect::default()
        };
        match head.name().as_str() {
            "and" => {
                for part in &list.tail() {
                    self.effect(part, current, all);
                }
            }
            "not" if let Some(atom) = self.with_brackets(list, Role::Write) => {
                current.deletes.push(atom);
            }
            "not" => {
                let [inner] = self.arguments(list, "(not FACT)")?;
                current.deletes.extend(self.facts(&inner, Role::Write));
            }
            "forall" => {
                self.needs(":conditional-effects", head.range());
                let mut effect = inherited();
                self.quantified(list, "(forall (VARIABLES) EFFECT)", |this, bound, body| {
                    effect.variables.extend_from_slice(bound);
                    this.nested_effect(body, effect, all);
                });
            }
            "when" => {
                self.needs(":conditional-effects", head.range());
                let [condition, body] = self.arguments(list, "(when CONDITION EFFECT)")?;
                let mut effect = inherited();
                effect.condition.extend(self.conjunction(&condition).0);
                self.nested_effect(&body, effect, all);
            }
            name @ ("or" | "imply" | "exists" | "=") if !self.is_predicate(head) => {
                let message =
                    format!("`{name}` is for conditions: an effect must say what happens");
                self.malformed(head.range(), message);
            }
            name if keywords::ASSIGNMENTS.contains(&name) && !self.is_predicate(head) => {
                current.assignments.extend(self.assignment(list, head));
            }
            _ => match self.wrapped(list, head) {
                Some(inner) => {
                    for part in &inner {
                        self.effect(part, current, all);
                    }
                }
                None => current.adds.extend(self.atoms(list, Role::Write)),
            },
        }
        Some(())
    }

    pub(super) fn facts(&mut self, item: &Sexp, role: Role) -> Vec<Atom> {
        match item {
            Sexp::List(list) => self.atoms(list, role),
            Sexp::Word(word) => self.bare_word("a fact in brackets", word).into_iter().collect(),
        }
    }
}
