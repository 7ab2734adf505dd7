//! What an author may have left out, where something that a win needs can never hold: a fact or an effect.

use aem_engine::Task;
use aem_engine::report::{Provider, Reason};
use aem_semantics::amend::Amendment;
use aem_semantics::lower::Declarations;
use aem_semantics::narrative::Literal;
use aem_semantics::{Action, Atom, Effect, Formula, Parameter, Term, World};
use itertools::Itertools;

use super::{Kind, Proposal, passages, things};

/// Of one need that has variables, and of the passages that go only one way.
const MAX_FACTS: usize = 10;
/// To one place.
const MAX_NEW_PASSAGES: usize = 3;
/// Words that begin with so many of the same letters are taken to have one stem.
const STEM: usize = 4;

/// That a change is what the author meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    Likely,
    Possible,
    Unlikely,
}

pub(super) fn for_reason(
    task: &Task,
    declarations: &Declarations,
    reason: &Reason,
) -> Vec<(Likelihood, Proposal)> {
    let world = &*task.source;
    let mut changes = Vec::new();
    for (_, back) in passages::one_way(world).into_iter().take(MAX_FACTS) {
        changes.push((Likelihood::Likely, adding(world, back)));
    }
    for fact in things::places_for_the_unplaced(world).take(MAX_FACTS) {
        changes.push((Likelihood::Likely, adding(world, fact)));
    }
    for (literal, provider) in missing_literals(world, reason) {
        let facts = facts(world, &literal, provider);
        for atom in facts.iter().cloned() {
            changes.extend(effects(world, declarations, &Literal { atom, ..literal }));
        }
        for passage in passages::towards(world, &literal.atom).into_iter().take(MAX_NEW_PASSAGES) {
            changes.push((Likelihood::Possible, adding(world, passage)));
        }
        // To start with what the goal asks for leaves nothing to do for it.
        let likelihood =
            if provider.is_some() { Likelihood::Possible } else { Likelihood::Unlikely };
        // Nobody is put in a second place.
        let is_amiss = |fact: &Atom| {
            world.init.contains(fact) != literal.positive && !things::is_a_whereabouts(world, fact)
        };
        for fact in facts.into_iter().filter(is_amiss) {
            changes.push((
                likelihood,
                if literal.positive { adding(world, fact) } else { removing(fact) },
            ));
        }
    }
    changes.extend(rare_facts(world).map(|it| (Likelihood::Unlikely, removing(it.clone()))));
    changes.into_iter().unique_by(|(_, it)| it.amendments.clone()).collect()
}

/// Those of the reason's chain that a file can make true, from the root up, each with what needs it.
fn missing_literals(world: &World, reason: &Reason) -> Vec<(Literal, Option<Provider>)> {
    let needs = reason.needs.iter().rev().map(|need| (&need.formula, Some(need.provider)));
    let mut literals = Vec::new();
    for (formula, provider) in needs.chain(reason.wanted.iter().map(|it| (it, None))) {
        let parts = match formula {
            Formula::Or(parts) | Formula::And(parts) => parts,
            _ => std::slice::from_ref(formula),
        };
        for (atom, positive) in parts.iter().filter_map(Formula::as_literal) {
            if atom.predicate.is_written() && !world.strata.contains_key(atom.predicate.name()) {
                literals.push((Literal { atom: atom.clone(), positive }, provider));
            }
        }
    }
    literals
}

/// A thing that is elsewhere is moved.
fn adding(world: &World, fact: Atom) -> Proposal {
    let Some(old) = things::elsewhere(world, &fact) else {
        return Proposal::new(
            Kind::Fact,
            format!("Add `{fact}` to `:init`"),
            Amendment::AddFact(fact),
        );
    };
    let title = format!("Start with `{fact}`, not `{old}`");
    let mut proposal = Proposal::new(Kind::Fact, title, Amendment::AddFact(fact));
    proposal.amendments.push(Amendment::RemoveFact(old.clone()));
    proposal
}

fn removing(fact: Atom) -> Proposal {
    Proposal::new(Kind::Fact, format!("Take `{fact}` out of `:init`"), Amendment::RemoveFact(fact))
}

/// Those that never change, of the predicates that have fewest. One may be the curse that bars the only way.
fn rare_facts(world: &World) -> impl Iterator<Item = &Atom> {
    let by_predicate = world.init.chunk_by(|left, right| left.predicate == right.predicate);
    let fixed = by_predicate
        .filter(|it| it[0].predicate.is_written() && world.is_static(it[0].predicate.name()));
    fixed.sorted_by_key(|facts| facts.len()).flatten().take(MAX_FACTS)
}

/// The literal's atom, with objects for any variables that it has.
fn facts(world: &World, literal: &Literal, provider: Option<Provider>) -> Vec<Atom> {
    let variables = match provider {
        Some(Provider::Action(schema)) if let Some(action) = world.actions.get(schema) => {
            action.variables().collect()
        }
        _ => Vec::new(),
    };
    let objects_for = |term: &Term| match variables.iter().find(|it| it.term() == *term) {
        Some(variable) => things::objects_of(world, variable).collect(),
        None => Vec::from_iter(matches!(term, Term::Object(_)).then(|| term.clone())),
    };
    let choices = literal.atom.arguments.iter().map(objects_for).multi_cartesian_product();
    choices
        .take(MAX_FACTS)
        .map(|arguments| Atom { predicate: literal.atom.predicate.clone(), arguments })
        .collect()
}

/// The literal as an effect of each action that could have it.
fn effects(
    world: &World,
    declarations: &Declarations,
    literal: &Literal,
) -> Vec<(Likelihood, Proposal)> {
    let is_a_whereabouts = things::is_a_whereabouts(world, &literal.atom);
    let mut changes = Vec::new();
    for (schema, action) in world.actions.iter_enumerated() {
        let changed = action.effects.iter().flat_map(Effect::literals).collect_vec();
        for atom in instances(world, declarations, action, &literal.atom) {
            let literal = Literal { atom, positive: literal.positive };
            let formula = literal.formula();
            if changed.iter().any(|it| it.atom == literal.atom)
                || action.precondition.contains(&formula)
            {
                continue;
            }
            let only_takes_away = literal.positive && changed.iter().all(|it| !it.positive);
            let leaves_a_place = changed
                .iter()
                .any(|it| !it.positive && it.atom.predicate == literal.atom.predicate);
            let is_likely = action.precondition.contains(&formula.negated())
                || shares_a_stem(&action.name, literal.atom.predicate.name())
                || (only_takes_away && !literal.atom.arguments.is_empty());
            if is_a_whereabouts && !(only_takes_away && leaves_a_place) {
                continue;
            }
            let title = format!("Give `{}` the effect `{formula}`", action.name);
            let mut effect = Effect::default();
            effect.push(literal);
            let proposal = Proposal::new(Kind::Effect, title, Amendment::Effect(schema, effect));
            changes.push((
                if is_likely { Likelihood::Likely } else { Likelihood::Possible },
                proposal,
            ));
        }
    }
    changes
}

/// The atom over the action's parameters. Where none fits an argument, a constant stays.
fn instances(
    world: &World,
    declarations: &Declarations,
    action: &Action,
    atom: &Atom,
) -> Vec<Atom> {
    let terms_for = |term: &Term| {
        let object = world.find_object(term.name());
        let fits =
            |it: &&Parameter| object.is_some_and(|object| world.objects[object].is_of(&it.types));
        let mut terms = action.parameters.iter().filter(fits).map(Parameter::term).collect_vec();
        if terms.is_empty() && declarations.constants.iter().any(|it| it.name == *term.name()) {
            terms.push(term.clone());
        }
        terms
    };
    let choices = atom.arguments.iter().map(terms_for).multi_cartesian_product();
    let distinct = choices.filter(|arguments| arguments.iter().all_unique());
    distinct
        .map(|arguments| Atom { predicate: atom.predicate.clone(), arguments })
        .take(MAX_FACTS)
        .collect()
}

/// As `unlock-door` and `locked` do.
fn shares_a_stem(action: &str, predicate: &str) -> bool {
    let mut stems = predicate.split(['-', '_']).filter_map(|word| word.get(..STEM));
    stems.any(|stem| action.contains(stem))
}
