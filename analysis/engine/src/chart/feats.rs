//! The facts that a designer would put on a puzzle dependency chart, found without being told of any.
//!
//! A feat is a change that lasts, such as a door that opens, or the one place of a thing that the actions
//! care most about, which is the player's hand. Where someone stands is none.

use aem_semantics::Predicate;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Task;
use crate::task::{Action, Components, Fact, Literal};

pub(super) struct Feat {
    pub(super) fact: Fact,
    /// Whether some action that may lead to a win asks for it.
    pub(super) is_of_use: bool,
}

pub(super) fn all(task: &Task) -> Vec<Feat> {
    let components = Components::new(task);
    let of_use = facts_of_use(task);
    let readers = readers(task);
    let start = task.initial_state();
    let mut feats = Vec::new();
    let whereabouts = whereabouts(task);
    for variable in
        task.basic_variables().filter(|&it| can_have_feats(task, whereabouts.as_ref(), it))
    {
        let first = task.fact_of(&start, variable);
        let is_a_switch = task.variables[variable].size() == 2;
        let groups = task.values(variable).into_group_map_by(|&it| components.of(task, it));
        for values in groups.into_values().sorted() {
            let fact = match values.iter().max_set_by_key(|&&it| readers[task.fact_index(it)])[..] {
                _ if is_a_switch => values.iter().copied().find(|&it| it != first),
                [&only] if only != first && task.atom(only).is_some() => Some(only),
                _ => None,
            };
            let Some(fact) = fact else { continue };
            let is_of_use = of_use[task.fact_index(fact)];
            // Each way of being rid of a thing would be one more that nothing needs.
            if is_of_use || is_a_switch || values.len() > 1 || readers[task.fact_index(fact)] > 0 {
                feats.push(Feat { fact, is_of_use });
            }
        }
    }
    feats
}

/// The predicate that says where the player is, if the world has a map.
fn whereabouts(task: &Task) -> Option<Predicate> {
    let atoms = task.values(task.hub()?).filter_map(|fact| task.atom(fact));
    atoms.map(|atom| atom.predicate).all_equal_value().ok()
}

fn can_have_feats(task: &Task, whereabouts: Option<&Predicate>, variable: usize) -> bool {
    let atoms = task.values(variable).filter_map(|fact| task.atom(fact)).collect_vec();
    task.counter(variable).is_none()
        && atoms.iter().all(|atom| atom.predicate.is_written())
        && !atoms.iter().all(|atom| Some(&atom.predicate) == whereabouts)
}

/// For each fact, how many of the actions as written ask for it.
fn readers(task: &Task) -> Vec<usize> {
    let mut readings = FxHashSet::default();
    for action in task.actions() {
        readings.extend(action.precondition.facts.iter().map(|&it| (action.schema, it)));
    }
    let mut readers = vec![0; task.fact_count()];
    for (_, fact) in readings {
        readers[task.fact_index(fact)] += 1;
    }
    readers
}

/// What a win asks for, what the moves that bring that about ask for, and so on. What holds at the start
/// needs no move, unless it is where the player is.
fn facts_of_use(task: &Task) -> FixedBitSet {
    let start = task.initial_state();
    let hub = task.hub();
    let mut of_use = FixedBitSet::with_capacity(task.fact_count());
    let want = |of_use: &mut FixedBitSet, literal: Literal| {
        let variable = literal.variable();
        if !task.fits(&start, literal) || Some(variable) == hub || task.counter(variable).is_some()
        {
            of_use.extend(task.facts_of(literal).map(|fact| task.fact_index(fact)));
        }
    };
    task.won().visit(&mut |literal| want(&mut of_use, literal));
    // Being rid of a thing lightens the load, but only by what taking it added.
    let mut burdens = FxHashSet::default();
    for action in task.actions() {
        let facts = action.effects.iter().map(|effect| effect.fact);
        burdens.extend(facts.cartesian_product(action.updated().collect_vec()));
    }
    let only_takes_back = |action: &Action, counter: usize| {
        let mut replaced = action.effects.iter().filter_map(|effect| action.replaced_by(effect));
        replaced.any(|fact| burdens.contains(&(fact, counter)))
    };
    let mut unused = task.actions().iter().collect_vec();
    loop {
        let known = of_use.clone();
        let is_wanted = |variable: usize| known.contains_any_in_range(task.fact_range(variable));
        let helps = |action: &mut &Action| {
            action.effects.iter().any(|effect| known[task.fact_index(effect.fact)])
                || action.updated().any(|it| is_wanted(it) && !only_takes_back(action, it))
        };
        for condition in unused.extract_if(.., helps).flat_map(Action::conditions) {
            condition.visit(&mut |literal| want(&mut of_use, literal));
        }
        for axiom in task.rules.axioms.iter().filter(|axiom| is_wanted(axiom.variable)) {
            axiom.condition.visit(&mut |literal| want(&mut of_use, literal));
        }
        if of_use == known {
            return of_use;
        }
    }
}
