//! Takes out the atoms that nothing changes, and then the actions that needed them otherwise.

use crate::task::{Atoms, Fact, Formula, Rules};

/// Each pass can reveal more. Those that are missed cost a bit of the state, and no more.
const MAX_PASSES: usize = 6;

/// The value of each atom, if it is constant.
pub(super) fn remove(rules: &mut Rules, atoms: &Atoms) -> Vec<Option<bool>> {
    let initial: Vec<bool> = (0..atoms.len()).map(|atom| atoms.is_initial(atom)).collect();
    let mut constants = vec![None; atoms.len()];
    for _ in 0..MAX_PASSES {
        let mut found: Vec<Option<bool>> = initial.iter().copied().map(Some).collect();
        for effect in rules.actions.iter().flat_map(|action| &action.effects) {
            let atom = effect.fact.variable();
            if effect.fact != Fact::boolean(atom, initial[atom]) {
                found[atom] = None;
            }
        }
        for axiom in &rules.axioms {
            found[axiom.variable] = None;
        }
        for axiom in rules.axioms.iter().filter(|axiom| axiom.condition.is_true()) {
            found[axiom.variable] = Some(true);
        }
        for (known, found) in constants.iter_mut().zip(found) {
            *known = known.or(found);
        }

        rules.axioms.retain(|axiom| constants[axiom.variable].is_none());
        for action in &mut rules.actions {
            action.effects.retain(|effect| constants[effect.fact.variable()].is_none());
        }
        let before = writers(rules);
        rules.rewrite_conditions(&|literal| match constants.get(literal.variable()) {
            Some(Some(holds)) => Formula::constant(literal.is_true() == *holds),
            _ => Formula::is(Fact::boolean(literal.variable(), literal.is_true())),
        });
        let has_new_constant = rules.axioms.iter().any(|axiom| axiom.condition.is_true());
        if writers(rules) == before && !has_new_constant {
            break;
        }
    }
    constants
}

fn writers(rules: &Rules) -> usize {
    rules.axioms.len() + rules.actions.iter().map(|action| action.effects.len()).sum::<usize>()
}
