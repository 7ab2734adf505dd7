//! What a guard could ask of a move and its state, and how much each question costs a reader.
//!
//! In a world that was solved, any fact will do, since the examples show when one misleads. Elsewhere there
//! are few examples, which something beside the point would fit by chance. So only the facts that the
//! finding speaks of are used there, and those that come about with them.

use aem_engine::Task;
use aem_engine::report::WayIn;
use aem_engine::task::Fact;
use aem_semantics::lower::Declarations;
use aem_semantics::numbers::{Comparison, Expression};
use aem_semantics::{Action, Atom, Formula, Name, ObjectId, Term};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::examples::{Examples, Use};
use crate::examination::Examination;
use crate::propose::{bound, is_written, supply};

/// How many different moves of each kind lend their objects to be replaced by parameters.
const MAX_SEEDS: usize = 12;
const MAX_ATOMS: usize = 400;
const MAX_THRESHOLDS: usize = 6;
const MAX_FEATURES: usize = 1500;

/// The costs beside a feature's brackets: of a constant, of an object that would have to become one, and of
/// a fact that the finding does not speak of.
const CONSTANT: f64 = 0.3;
const NEW_CONSTANT: f64 = 1.2;
const BESIDE_THE_POINT: f64 = 0.6;

pub(super) struct Feature {
    pub(super) formula: Formula,
    pub(super) cost: f64,
}

/// The cheapest first.
pub(super) fn for_examples(
    world: &Examination,
    declarations: &Declarations,
    cause: &[WayIn],
    examples: &Examples<'_>,
) -> Vec<Feature> {
    let task = &*world.task;
    let action = &*task.source.actions[examples.schema()];
    let seeds =
        [&examples.forbidden, &examples.required, &examples.optional[0], &examples.optional[1]]
            .into_iter()
            .flat_map(|uses| uses.iter().map(|it| it.action).unique().take(MAX_SEEDS));
    let seeds = seeds.unique().map(|it| task.name_move(it).arguments).collect_vec();

    let mut formulas = identities(action, &seeds);
    formulas.extend(effect_conditions(action));
    formulas.extend(thresholds(task, action, cause, &examples.forbidden));
    let relevant = relevant_atoms(task, cause);
    let fixed = task.source.init.iter().filter(|it| task.source.is_static(it.predicate.name()));
    for atom in relevant.iter().chain(fixed).take(2 * MAX_ATOMS) {
        formulas.extend(liftings(atom, action, &seeds, declarations));
    }
    let to_the_point: FxHashSet<Formula> = formulas.iter().cloned().collect();
    if world.is_solved() {
        let facts = (0..task.variables.len())
            .filter(|&it| task.counter(it).is_none())
            .flat_map(|it| task.values(it));
        for atom in facts.filter_map(|fact| task.atom(fact)).take(MAX_ATOMS) {
            formulas.extend(liftings(&atom, action, &seeds, declarations));
        }
    }

    let constants: FxHashSet<&Name> = declarations.constants.iter().map(|it| &it.name).collect();
    let mut features = Vec::new();
    for formula in formulas.into_iter().unique() {
        let is_asked_already =
            action.precondition.iter().any(|it| *it == formula || it.negated() == formula);
        if is_asked_already || !is_written(&formula) {
            continue;
        }
        let mut cost = formula.to_string().matches('(').count() as f64;
        for term in formula.terms() {
            if let Term::Object(name) = term {
                cost += if constants.contains(name) { CONSTANT } else { NEW_CONSTANT };
            }
        }
        if !to_the_point.contains(&formula) {
            cost += BESIDE_THE_POINT;
        }
        features.push(Feature { formula, cost });
    }
    features.sort_by(|left, right| left.cost.total_cmp(&right.cost));
    features.truncate(MAX_FEATURES);
    features
}

/// The uses, by position, in which a formula over their action's parameters holds.
pub(super) fn where_it_holds(task: &Task, formula: &Formula, uses: &[&Use]) -> FixedBitSet {
    let slots = formula.terms().into_iter().filter_map(|term| match term {
        Term::Variable(variable) => Some(variable.slot),
        Term::Object(_) => None,
    });
    let slots = slots.unique().collect_vec();
    // Most moves differ only in parameters that it does not speak of.
    let mut instances = FxHashMap::default();
    let mut holds = FixedBitSet::with_capacity(uses.len());
    for (position, Use { state, action }) in uses.iter().enumerate() {
        let objects = slots.iter().filter_map(|&slot| task.actions()[*action].arguments.get(slot));
        let key: SmallVec<[ObjectId; 4]> = objects.copied().collect();
        let (instance, numbered) = instances.entry(key).or_insert_with(|| {
            let arguments = task.name_move(*action).arguments;
            let instance = formula.map_terms(&|term| bound(term, &arguments));
            let numbered = task.number_formula(&instance);
            (instance, numbered)
        });
        holds.set(
            position,
            match numbered {
                Some(numbered) => task.holds(state, numbered),
                None => task.truth_in(state, instance) == Some(true),
            },
        );
    }
    holds
}

/// That a parameter is some object, or the same as another.
fn identities(action: &Action, seeds: &[Vec<Name>]) -> Vec<Formula> {
    let mut formulas = Vec::new();
    for arguments in seeds {
        let pairs = action.parameters.iter().zip(arguments);
        for (parameter, object) in pairs.clone() {
            formulas.push(Formula::Equal(parameter.term(), Term::Object(object.clone())));
        }
        for (left, right) in pairs.tuple_combinations() {
            if left.1 == right.1 {
                formulas.push(Formula::Equal(left.0.term(), right.0.term()));
            }
        }
    }
    formulas
}

/// That one of the action's conditional effects happens, and each part of that.
fn effect_conditions(action: &Action) -> Vec<Formula> {
    let mut formulas = Vec::new();
    for effect in action.effects.iter().filter(|effect| !effect.condition.is_empty()) {
        let is_own = |term: &&Term| effect.variables.iter().any(|it| it.term() == **term);
        let (quantified, plain): (Vec<_>, Vec<_>) =
            effect.condition.iter().cloned().partition(|part| part.terms().iter().any(is_own));
        formulas.extend(plain.into_iter().map(|part| match part {
            Formula::Not(inner) => *inner,
            _ => part,
        }));
        if !quantified.is_empty() {
            formulas.push(Formula::exists(effect.variables.clone(), quantified));
        }
    }
    formulas
}

/// That a counter of the finding is as low or as high as in some fatal move, before it or after.
fn thresholds(task: &Task, action: &Action, cause: &[WayIn], forbidden: &[Use]) -> Vec<Formula> {
    let assignments =
        action.effects.iter().filter(|it| it.is_plain()).flat_map(|it| &it.assignments);
    let fluents = cause.iter().flat_map(|way_in| supply::counters(task, way_in)).unique();
    let mut amounts = fluents.map(Expression::Fluent).collect_vec();
    amounts.extend(
        assignments
            .filter(|it| it.shift().is_none() && it.operator.is_some())
            .map(|it| it.result()),
    );

    let mut formulas = Vec::new();
    for amount in amounts {
        let value = |used: &Use| {
            let arguments = task.name_move(used.action).arguments;
            amount.evaluate(&|it: &Atom| {
                task.value_in(&used.state, &it.map_terms(&|term| bound(term, &arguments)))
            })
        };
        let values = forbidden.iter().filter_map(value).sorted().dedup().collect_vec();
        let highest = values.iter().rev().take(MAX_THRESHOLDS).map(|it| ("<=", it));
        for (symbol, value) in
            highest.chain(values.iter().take(MAX_THRESHOLDS).map(|it| (">=", it)))
        {
            let sides = [amount.clone(), Expression::Number(value.clone())];
            formulas.push(Formula::Compare(Comparison::new(symbol, sides).into()));
        }
    }
    formulas
}

/// Those of the formulas and the chains, and what is always brought about together with one.
fn relevant_atoms(task: &Task, cause: &[WayIn]) -> Vec<Atom> {
    let mut atoms = Vec::new();
    for way_in in cause {
        let needs =
            way_in.chain().into_iter().flat_map(|loss| loss.way_back.iter().chain(&loss.needs));
        for formula in needs.map(|need| &need.formula).chain([&way_in.formula]) {
            formula.visit_atoms(true, &mut |atom, _| atoms.push(atom.clone()));
        }
    }
    let atoms = atoms.into_iter().unique().take(MAX_ATOMS).collect_vec();
    let companions = atoms.iter().flat_map(|atom| companions(task, atom)).collect_vec();
    atoms.into_iter().chain(companions).unique().collect()
}

fn companions(task: &Task, atom: &Atom) -> Vec<Atom> {
    let numbered = task.number_formula(&Formula::Atom(atom.clone()));
    let Some(aem_engine::task::Formula::Literal(literal)) = numbered else { return Vec::new() };
    let effects = task.actions().iter().map(|action| action.effects.iter().map(|it| it.fact));
    let achievers = effects.filter(|facts| facts.clone().any(|it| Some(it) == literal.fact()));
    let shared = achievers.map(Vec::from_iter).reduce(|mut shared: Vec<Fact>, facts| {
        shared.retain(|it| facts.contains(it));
        shared
    });
    shared.into_iter().flatten().filter_map(|fact| task.atom(fact)).collect()
}

/// The atom with parameters for any of the objects that some move has for them, where the types allow it.
fn liftings(
    atom: &Atom,
    action: &Action,
    seeds: &[Vec<Name>],
    declarations: &Declarations,
) -> Vec<Formula> {
    let signature = &declarations.signature;
    let declared = signature.predicates.get(atom.predicate.name()).map(|overloads| &overloads[0]);
    let mut formulas = Vec::new();
    for arguments in seeds {
        let choices = atom.arguments.iter().enumerate().map(|(column, term)| {
            let wanted = declared.and_then(|parameters| parameters.get(column));
            let parameters =
                action.parameters.iter().zip(arguments).filter(|(parameter, object)| {
                    let fits = |name: &Name| {
                        wanted.is_none_or(|it| signature.hierarchy.fits(name, &it.types))
                    };
                    *object == term.name() && parameter.types.0.iter().all(fits)
                });
            parameters.map(|(parameter, _)| parameter.term()).chain([term.clone()]).collect_vec()
        });
        for arguments in choices.multi_cartesian_product() {
            formulas.push(Formula::Atom(Atom { predicate: atom.predicate.clone(), arguments }));
        }
    }
    formulas.into_iter().unique().collect()
}
