//! Rules as a precondition, and in words. A rule is a conjunction, and forbids the moves that it fits.

use aem_diagnostics::wording::{code, count, series};
use aem_semantics::numbers::Comparison;
use aem_semantics::{Action, Formula, Term};
use itertools::Itertools;

const MAX_TITLE: usize = 100;

/// That no rule fits. What they all share is said once.
pub(super) fn guard(rules: &[Vec<Formula>]) -> Formula {
    let [first, _, ..] = rules else { return denial(&rules.concat()) };
    let is_shared = |literal: &&Formula| rules.iter().all(|rule| rule.contains(literal));
    let shared = first.iter().filter(is_shared).collect_vec();
    let mut rests = Vec::new();
    for rule in rules {
        rests.push(denial(&rule.iter().filter(|it| !shared.contains(it)).cloned().collect_vec()));
    }
    if shared.is_empty() {
        return Formula::And(rests);
    }
    Formula::Or(shared.into_iter().map(opposite).chain([Formula::And(rests)]).collect())
}

/// The shorter of `(or (not a) b)` and `(not (and a (not b)))`.
fn denial(rule: &[Formula]) -> Formula {
    if let [literal] = rule {
        return opposite(literal);
    }
    let forms =
        [Formula::Or(rule.iter().map(opposite).collect()), Formula::And(rule.to_vec()).negated()];
    let [spread, gathered] = forms;
    let brackets = |it: &Formula| it.to_string().matches('(').count();
    if brackets(&gathered) < brackets(&spread) { gathered } else { spread }
}

pub(super) fn opposite(literal: &Formula) -> Formula {
    let Formula::Compare(comparison) = literal else { return literal.negated() };
    let symbol = match comparison.symbol {
        "<" => ">=",
        "<=" => ">",
        ">" => "<=",
        ">=" => "<",
        _ => return literal.negated(),
    };
    Formula::Compare(Comparison::new(symbol, comparison.sides.clone()).into())
}

/// What follows "Forbid". More than fits on a line is left to the edit itself.
pub(super) fn prohibition(action: &Action, rules: &[Vec<Formula>]) -> String {
    let text = rules.iter().map(|rule| case(action, rule)).join(", and ");
    if rules.len() == 1 || text.len() <= MAX_TITLE {
        return text;
    }
    format!("{}, and in {}", case(action, &rules[0]), count(rules.len() - 1, "other case"))
}

/// As in "`(eat ?p apple)` unless `(goat-fed)`".
fn case(action: &Action, rule: &[Formula]) -> String {
    let mut arguments = action.parameters.iter().map(|it| it.term()).collect_vec();
    let mut conditions = Vec::new();
    for literal in rule {
        match literal {
            Formula::Equal(Term::Variable(variable), object @ Term::Object(_)) => {
                arguments[variable.slot] = object.clone();
            }
            _ => conditions.push(literal),
        }
    }
    let filled_in = |term: &Term| match term {
        Term::Variable(variable) => arguments.get(variable.slot).unwrap_or(term).clone(),
        Term::Object(_) => term.clone(),
    };
    let mut text = code(&action.name);
    let is_a_parameter =
        |term: &&Term| matches!(term, Term::Variable(it) if it.slot < arguments.len());
    let has_parameters = conditions.iter().any(|it| it.terms().iter().any(is_a_parameter));
    if conditions.len() < rule.len() || has_parameters {
        text = format!("`({} {})`", action.name, arguments.iter().map(Term::name).join(" "));
    }
    let conditions = conditions.into_iter().map(|it| it.map_terms(&filled_in));
    let (exceptions, conditions): (Vec<_>, Vec<_>) =
        conditions.partition(|it| matches!(it, Formula::Not(_)));
    if !conditions.is_empty() {
        text += &format!(" while {}", series(conditions.iter().map(code), "and"));
    }
    if !exceptions.is_empty() {
        text +=
            &format!(" unless {}", series(exceptions.iter().map(|it| code(it.negated())), "or"));
    }
    text
}
