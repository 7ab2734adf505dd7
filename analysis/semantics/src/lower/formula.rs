//! Conditions.

use aem_syntax::{List, Sexp, SyntaxKind, TextRange, Word, keywords};

use itertools::Itertools;

use super::Lowerer;
use crate::narrative::Timing;
use crate::{Formula, Role};

impl Lowerer<'_> {
    /// A condition as the parts of a conjunction, and where each is written.
    pub(super) fn conjunction(&mut self, item: &Sexp) -> (Vec<Formula>, Vec<TextRange>) {
        let mut parts = (Vec::new(), Vec::new());
        self.gather(item, &mut parts);
        parts
    }

    fn gather(&mut self, item: &Sexp, parts: &mut (Vec<Formula>, Vec<TextRange>)) {
        match item {
            Sexp::List(list) if list.is_headed("and") || list.items().next().is_none() => {
                for part in &list.tail() {
                    self.gather(part, parts);
                }
            }
            _ => parts.extend([(self.formula(item), item.focus())]),
        }
    }

    pub(super) fn formula(&mut self, item: &Sexp) -> Formula {
        let formula = match item {
            Sexp::List(list) if list.items().next().is_none() => None,
            Sexp::List(list) => self.compound(list),
            Sexp::Word(word) => self.bare_word("a condition in brackets", word).map(Formula::Atom),
        };
        formula.unwrap_or(Formula::TRUE)
    }

    fn compound(&mut self, list: &List) -> Option<Formula> {
        let Some(head) = list.head() else { return self.atom(list, Role::Read).map(Formula::Atom) };
        let range = head.range();
        Some(match head.name().as_str() {
            "and" => Formula::And(self.formulas(list)),
            "or" => {
                self.needs(":disjunctive-preconditions", range);
                Formula::Or(self.formulas(list))
            }
            "not" => {
                let inner = match self.with_brackets(list, Role::Read) {
                    Some(atom) => Formula::Atom(atom),
                    None => self
                        .arguments(list, "(not CONDITION)")
                        .map(|[it]| self.under_negation(&it))?,
                };
                match inner {
                    Formula::Equal(..) => {}
                    Formula::Atom(_) => self.needs(":negative-preconditions", range),
                    _ if inner == Formula::TRUE => {}
                    _ => self.needs(":disjunctive-preconditions", range),
                }
                Formula::Not(Box::new(inner))
            }
            "imply" => {
                self.needs(":disjunctive-preconditions", range);
                let [premise, conclusion] = self.arguments(list, "(imply CONDITION CONDITION)")?;
                let premise = Formula::Not(Box::new(self.under_negation(&premise)));
                Formula::Or(vec![premise, self.formula(&conclusion)])
            }
            "exists" => {
                self.needs(":existential-preconditions", range);
                self.quantified(list, "(exists (VARIABLES) CONDITION)", |this, bound, body| {
                    Formula::Exists(bound.to_vec(), Box::new(this.formula(body)))
                })?
            }
            "forall" => {
                self.needs(":universal-preconditions", range);
                self.quantified(list, "(forall (VARIABLES) CONDITION)", |this, bound, body| {
                    Formula::Forall(bound.to_vec(), Box::new(this.formula(body)))
                })?
            }
            "when" if !self.is_predicate(&head) => {
                self.malformed(range, "`when` is for effects: in a condition, write `imply`");
                return None;
            }
            "ending" if self.is_in_claim && !self.is_predicate(&head) => {
                self.mention_of_ending(list)?
            }
            "preference" if list.lists().next().is_some() => {
                self.preference(list, &head);
                return None;
            }
            name if keywords::COMPARISONS.contains(&name) => self.comparison(list, &head)?,
            _ => match self.wrapped(list, &head) {
                Some(inner) => {
                    self.check_names(&inner);
                    return None;
                }
                None => {
                    let atoms = self.atoms(list, Role::Read).into_iter().map(Formula::Atom);
                    atoms.exactly_one().unwrap_or_else(|all| Formula::And(all.collect()))
                }
            },
        })
    }

    fn under_negation(&mut self, item: &Sexp) -> Formula {
        self.is_negated = !self.is_negated;
        let formula = self.formula(item);
        self.is_negated = !self.is_negated;
        formula
    }

    /// It makes one win better than another, and so has no bearing on whether there is one.
    fn preference(&mut self, list: &List, head: &Word) {
        self.needs(":preferences", head.range());
        let noted = self.notes.unsupported.len();
        self.check_names(&list.lists().map(Sexp::List).collect_vec());
        self.notes.unsupported.truncate(noted);
    }

    fn formulas(&mut self, list: &List) -> Vec<Formula> {
        list.tail().iter().map(|part| self.formula(part)).collect()
    }

    /// The lists inside `(at start ...)`, `(always ...)` and their kin.
    pub(super) fn wrapped(&mut self, list: &List, head: &Word) -> Option<Vec<Sexp>> {
        let is_moment = |item: Sexp| {
            item.is(SyntaxKind::Number)
                || item.as_word().is_some_and(|it| ["start", "end", "all"].iter().any(|w| it.is(w)))
        };
        let construct = match head.name().as_str() {
            "at" | "over" if list.items().nth(1).is_some_and(is_moment) => None,
            name if keywords::TRAJECTORY_OPERATORS.contains(&name) => Some(format!("`{name}`")),
            _ => return None,
        };
        let inner: Vec<Sexp> = list.lists().map(Sexp::List).collect();
        if inner.is_empty() {
            return None;
        }
        // Time is usually within a durative action or a constraint, which is noted already.
        if let Some(construct) = construct {
            let is_misplaced = Timing::ALL.iter().any(|it| head.is(it.keyword()));
            if is_misplaced && !self.notes.unsupported.is_empty() {
                return Some(inner);
            }
            self.unsupported(
                &if is_misplaced {
                    format!("{construct} outside `:constraints`")
                } else {
                    construct
                },
                head.range(),
            );
        } else if self.notes.unsupported.is_empty() {
            self.unsupported("a timed fact", list.focus());
        }
        Some(inner)
    }
}
