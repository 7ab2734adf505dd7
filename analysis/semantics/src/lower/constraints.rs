//! `:constraints`.

use aem_syntax::{List, Sexp, TextRange, keywords};

use super::Lowerer;
use crate::Parameter;
use crate::narrative::{Constraint, Timing};

impl Lowerer<'_> {
    pub(super) fn constraints(&mut self, section: &List) -> Vec<(Constraint, TextRange)> {
        let mut found = Vec::new();
        self.next_slot = 0;
        for item in &section.tail() {
            self.constraint(item, &[], &mut found);
        }
        if let Some(head) = section.head()
            && !found.is_empty()
        {
            self.needs(":constraints", head.range());
        }
        found
    }

    fn constraint(
        &mut self,
        item: &Sexp,
        variables: &[Parameter],
        found: &mut Vec<(Constraint, TextRange)>,
    ) -> Option<()> {
        const EXPECTED: &str = "a constraint such as `(always ...)` or `(sometime ...)`";
        let Sexp::List(list) = item else {
            self.expected(EXPECTED, item);
            return None;
        };
        let head = list.head()?;
        let mut arguments = list.tail();
        let is_at_end = head.is("at")
            && arguments.first().and_then(Sexp::as_word).is_some_and(|it| it.is("end"));
        let timing = Timing::ALL
            .into_iter()
            .find(|it| head.is(it.keyword()) || (is_at_end && *it == Timing::AtEnd));
        match (head.name().as_str(), timing) {
            ("and", _) => {
                for part in &arguments {
                    self.constraint(part, variables, found);
                }
            }
            ("forall", _) => {
                self.quantified(list, "(forall (VARIABLES) CONSTRAINT)", |this, bound, body| {
                    this.constraint(body, &[variables, bound].concat(), found);
                })?;
            }
            (_, Some(timing)) => {
                arguments.drain(..usize::from(is_at_end));
                let count = if matches!(timing, Timing::SometimeBefore | Timing::SometimeAfter) {
                    2
                } else {
                    1
                };
                if arguments.len() != count {
                    self.malformed(
                        list.focus(),
                        format!("expected `({}{})`", timing.keyword(), " CONDITION".repeat(count)),
                    );
                    return None;
                }
                let conditions = arguments.iter().map(|it| self.formula(it)).collect();
                found.push((
                    Constraint { variables: variables.to_vec(), timing, conditions },
                    item.focus(),
                ));
            }
            (name, None)
                if name == "preference" || keywords::TRAJECTORY_OPERATORS.contains(&name) =>
            {
                self.formula(item);
            }
            (_, None) => {
                self.malformed(list.focus(), format!("expected {EXPECTED}"));
                self.mention(&list.items().collect::<Vec<_>>());
            }
        }
        Some(())
    }
}
