//! Turns groups of Boolean variables into finite-domain ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use aem_semantics::World;
use itertools::Itertools;

use crate::task::{
    Action, AtomId, Atoms, Condition, Effect, Fact, Formula, Parts, Rules, Task, Truth, Variable,
};

/// It has a variable for each of so many comparisons, after all the others. They count as derived,
/// though nothing derives them, so that no proof takes their values for known.
pub(super) fn encode(
    [world, source]: [&Arc<World>; 2],
    atoms: &Arc<Atoms>,
    mut rules: Rules,
    constants: &[Option<bool>],
    groups: Vec<Vec<AtomId>>,
    tests: usize,
) -> Task {
    let variable = |members: Vec<AtomId>| Variable {
        can_be_none: members.len() == 1,
        is_derived: atoms.is_derived(members[0]),
        atoms: members,
        counter: None,
    };
    let mut variables: Vec<Variable> =
        cover(groups, constants, atoms).into_iter().map(variable).collect();
    let mut homes = vec![Fact::new(0, 0); atoms.len()];
    let mut initial = Vec::with_capacity(variables.len());
    for (index, variable) in variables.iter_mut().enumerate() {
        let members = variable.atoms.iter().enumerate();
        for (value, &atom) in members {
            homes[atom] = Fact::new(index, value);
        }
        let value = variable.atoms.iter().position(|&atom| atoms.is_initial(atom));
        variable.can_be_none |= value.is_none();
        initial.push(value.unwrap_or(variable.atoms.len()) as u32);
    }

    for _ in 0..tests {
        homes.push(Fact::new(variables.len(), 0));
        variables.push(Variable {
            atoms: vec![0],
            can_be_none: true,
            is_derived: true,
            counter: None,
        });
        initial.push(0);
    }

    rules.rewrite_conditions(&|literal| match homes[literal.variable()] {
        home if literal.is_true() => Formula::is(home),
        home if variables[home.variable()].atoms.len() == 1 => {
            Formula::is(Fact::boolean(home.variable(), false))
        }
        home => Formula::is_not(home),
    });
    for axiom in &mut rules.axioms {
        axiom.variable = homes[axiom.variable].variable();
    }
    let mut adds = Vec::new();
    for it in &mut rules.actions {
        encode_effects(it, &homes, &mut variables, &mut adds);
    }

    let truth =
        constants.iter().zip(homes).map(|(it, home)| it.map_or(Truth::Fact(home), Truth::Constant));
    Task::new(Parts {
        world: world.clone(),
        source: source.clone(),
        atoms: atoms.clone(),
        truth: truth.collect(),
        variables,
        initial_values: initial,
        rules,
    })
}

/// Splits the changing atoms into variables, taking the largest group that is left each time.
fn cover(
    mut groups: Vec<Vec<AtomId>>,
    constants: &[Option<bool>],
    atoms: &Atoms,
) -> Vec<Vec<AtomId>> {
    let mut is_free: Vec<bool> = constants.iter().map(Option::is_none).collect();
    let mut largest: BinaryHeap<_> =
        groups.iter().enumerate().map(|(at, it)| (it.len(), Reverse(at))).collect();
    let mut variables = Vec::new();
    while let Some((size, Reverse(index))) = largest.pop().filter(|(size, _)| *size > 1) {
        groups[index].retain(|&atom| is_free[atom]);
        if groups[index].len() < size {
            largest.push((groups[index].len(), Reverse(index)));
        } else {
            for &atom in &groups[index] {
                is_free[atom] = false;
            }
            variables.push(std::mem::take(&mut groups[index]));
        }
    }
    for members in &mut variables {
        members.sort_unstable_by_key(|&atom| atoms.get(atom));
    }
    variables.extend((0..is_free.len()).filter(|&atom| is_free[atom]).map(|atom| vec![atom]));
    variables
}

/// The variables of which some `deletes` take every atom, with the condition under which they do.
fn emptied(
    deletes: &[Effect],
    homes: &[Fact],
    variables: &[Variable],
) -> Vec<(u32, Option<Box<Condition>>)> {
    let is_wide = |delete: &&Effect| {
        (2..=deletes.len())
            .contains(&variables[homes[delete.fact.variable()].variable()].atoms.len())
    };
    if !deletes.iter().any(|it| is_wide(&it)) {
        return Vec::new();
    }
    let wide = deletes.iter().filter(is_wide).unique();
    let counts = wide.counts_by(|it| (homes[it.fact.variable()].variable, &it.when));
    let whole = counts
        .into_iter()
        .filter(|((variable, _), count)| *count == variables[*variable as usize].atoms.len());
    whole.map(|((variable, when), _)| (variable, when.clone())).collect()
}

/// Deletes go first, so that adds win. `adds` is scratch space.
fn encode_effects(
    action: &mut Action,
    homes: &[Fact],
    variables: &mut [Variable],
    adds: &mut Vec<Effect>,
) {
    action.simplify_conditions();
    let Action { precondition, effects, .. } = action;
    adds.extend(effects.extract_if(.., |it| it.fact.is_true()));
    for add in adds.iter_mut() {
        add.fact = homes[add.fact.variable()];
    }
    adds.sort_by_key(|add| add.fact.variable);

    let emptied = emptied(effects, homes, variables);
    effects.retain_mut(|delete| {
        let deleted = homes[delete.fact.variable()];
        let is_emptied = emptied.contains(&(deleted.variable, delete.when.clone()));
        if is_emptied && deleted.value > 0 {
            return false;
        }
        let first = adds.partition_point(|add| add.fact.variable < deleted.variable);
        let mut rivals =
            adds[first..].iter().take_while(|add| add.fact.variable == deleted.variable);
        if rivals.any(|add| add.when.is_none() || add.when == delete.when) {
            return false;
        }
        let variable = &mut variables[deleted.variable()];
        let known = delete.when.as_ref().and_then(|when| when.value_of(deleted.variable));
        match known.or(precondition.value_of(deleted.variable)) {
            _ if is_emptied => {}
            Some(value) if value != deleted.value => return false,
            None if variable.atoms.len() > 1 => {
                // Deleting an atom that is false must leave the one that is true.
                let when = delete.when.iter().map(|when| when.to_formula());
                let Some(when) = Condition::new(when.chain([Formula::is(deleted)])) else {
                    return false;
                };
                delete.when = Some(Box::new(when));
            }
            _ => {}
        }
        variable.can_be_none = true;
        delete.fact = Fact::new(deleted.variable(), variable.atoms.len());
        true
    });
    effects.append(adds);
    effects.dedup();

    if effects.iter().all(|effect| effect.when.is_none()) {
        effects.retain(|effect| !precondition.requires(effect.fact));
    }
}
