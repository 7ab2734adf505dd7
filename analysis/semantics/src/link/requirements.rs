//! Features that are used and not listed.

use aem_diagnostics::{Diagnostic, Rule, Span};
use rustc_hash::FxHashSet;

use super::Linker;
use crate::Name;

const ADL: &[&str] = &[
    ":typing",
    ":negative-preconditions",
    ":disjunctive-preconditions",
    ":equality",
    ":existential-preconditions",
    ":universal-preconditions",
    ":conditional-effects",
];

/// Each requirement, with the others that it covers.
pub const REQUIREMENTS: &[(&str, &[&str])] = &[
    (":strips", &[]),
    (":typing", &[]),
    (":negative-preconditions", &[]),
    (":disjunctive-preconditions", &[":negative-preconditions"]),
    (":equality", &[]),
    (":existential-preconditions", &[]),
    (":universal-preconditions", &[]),
    (":quantified-preconditions", &[":existential-preconditions", ":universal-preconditions"]),
    (":conditional-effects", &[]),
    (":adl", ADL),
    (":ucpop", ADL),
    (":derived-predicates", &[]),
    (":domain-axioms", &[":derived-predicates"]),
    (":action-costs", &[]),
    (":fluents", &[":action-costs", ":numeric-fluents"]),
    (":numeric-fluents", &[":action-costs"]),
    (":object-fluents", &[":action-costs", ":numeric-fluents"]),
    (":durative-actions", &[]),
    (":duration-inequalities", &[]),
    (":continuous-effects", &[]),
    (":timed-initial-literals", &[]),
    (":preferences", &[]),
    (":constraints", &[]),
    (":intentionality", &[]),
    (":delegation", &[]),
    (":expression-variables", &[]),
    (":belief", &[]),
    (":hierarchy", &[]),
    (":method-preconditions", &[]),
];

fn covered(listed: &[Name]) -> impl Iterator<Item = &'static str> {
    let listed = REQUIREMENTS.iter().filter(|(name, _)| listed.iter().any(|it| it == name));
    listed.flat_map(|(name, implied)| implied.iter().chain([name])).copied()
}

impl Linker<'_> {
    pub(super) fn check_requirements(&mut self) {
        let mut known: FxHashSet<&str> = covered(&self.domain.declarations.requirements).collect();
        for (file, notes) in self.files() {
            if let Some(problem) = self.problem.filter(|problem| problem.file == file) {
                known.extend(covered(&problem.requirements));
            }
            for &(requirement, range) in &notes.features {
                if known.insert(requirement) {
                    let message = format!("this needs `{requirement}` in `:requirements`");
                    let edit = self.add_to_domain(":requirements", requirement);
                    let diagnostic =
                        Diagnostic::new(Rule::MissingRequirement, Span::new(file, range), message);
                    self.report(diagnostic.safe_fix(format!("Add `{requirement}`"), edit));
                }
            }
        }
    }
}
