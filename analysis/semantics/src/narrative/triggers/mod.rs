//! Glaive's axioms, which change the state: after every move they fire until none has anything to do.
//!
//! They are sorted so that none can set off an earlier one. Then a single pass settles a state, and
//! the engine can fold that pass into each action. Where that leaves a choice, one that can switch another off
//! goes first, as a lower stratum does. Any two that are still unordered leave each other alone, so the order
//! of the text decides nothing.

mod causes;
mod exclusion;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

pub(crate) use self::causes::Causes;
use self::causes::changes;
use self::exclusion::{Context, are_opposites, conclusion, is_out_of_range};
use crate::{Action, Atom, Formula, Term, World};

/// Every two are compared.
pub(crate) const MAX_TRIGGERS: usize = 1000;

/// Why there is no order, with the index of a trigger that is involved.
pub(crate) enum Disorder {
    Circle(usize),
    /// Each of some can switch another off, so whichever came first would decide.
    Race(usize),
    /// It updates one fluent in two ways.
    Clash(usize),
}

pub(crate) fn sort(world: &mut World) -> Result<(), Disorder> {
    let causes = Causes::new(world);
    let triggers = &world.triggers;
    if let Some(index) = triggers.iter().position(|it| may_clash(it)) {
        return Err(Disorder::Clash(index));
    }
    let occasions =
        triggers.iter().map(|it| causes.occasions(it).unwrap_or_default()).collect_vec();
    let contexts = triggers.iter().map(|it| Context::new(&it.precondition)).collect_vec();
    let mut before = DiGraphMap::<usize, ()>::new();
    let mut rivals = Vec::new();
    for (at, first) in triggers.iter().enumerate() {
        before.add_node(at);
        for (later, then) in triggers.iter().enumerate() {
            let touches = |grows_alike: bool| {
                changes(first)
                    .any(|(name, grows)| occasions[later].contains(&(name, grows == grows_alike)))
            };
            if !(touches(true) || touches(false)) || are_opposites(&causes, first, then) {
                continue;
            }
            if touches(true) && !is_out_of_range(&causes, first, then) {
                before.add_edge(at, later, ());
            } else if at != later
                && !contexts[at].excludes(&contexts[later])
                && switches_off(&causes, first, then)
            {
                rivals.push((at, later));
            }
        }
    }
    toposort(&before, None).map_err(|it| Disorder::Circle(it.node_id()))?;
    let set_off: Vec<FixedBitSet> =
        (0..triggers.len()).map(|it| Dfs::new(&before, it).iter(&before).collect()).collect();
    rivals.retain(|&(first, then)| !set_off[then].contains(first));
    before.extend(rivals);
    let order = toposort(&before, None).map_err(|it| Disorder::Race(it.node_id()))?;
    world.triggers = order.into_iter().map(|it| Arc::clone(&triggers[it])).collect();
    Ok(())
}

/// Whether the first can take away a condition of the second.
fn switches_off<'w>(causes: &Causes<'w>, first: &Action, second: &'w Action) -> bool {
    // If all that it does has been done for it, nothing is lost.
    let guard = conclusion(second).map(|it| it.formula().negated());
    let falsifies = |part: &'w Formula| {
        let mut read = Vec::new();
        part.visit_atoms(true, &mut |atom, positive| read.push((atom, positive)));
        if !part.fluents().is_empty()
            || read.iter().any(|(atom, _)| causes.is_derived(atom.predicate.name()))
        {
            return causes
                .of(part, false)
                .is_none_or(|all| changes(first).any(|it| all.contains(&it)));
        }
        let mut written = first.effects.iter().flat_map(|effect| effect.literals());
        written.any(|it| {
            read.iter()
                .any(|&(atom, positive)| positive != it.positive && may_be_equal(atom, &it.atom))
        })
    };
    second.conditions().filter(|&it| Some(it) != guard.as_ref()).any(falsifies)
}

fn may_clash(trigger: &Action) -> bool {
    let all =
        trigger.effects.iter().flat_map(|it| it.assignments.iter().map(|own| (own, &it.condition)));
    all.collect_vec().into_iter().tuple_combinations().any(|((left, when), (right, other_when))| {
        may_be_equal(&left.target, &right.target)
            && left.kind() != right.kind()
            && !Context::new(when).excludes(&Context::new(other_when))
    })
}

fn may_be_equal(left: &Atom, right: &Atom) -> bool {
    let differ = |pair: (&Term, &Term)| matches!(pair, (Term::Object(own), Term::Object(other)) if own != other);
    left.predicate == right.predicate && !left.arguments.iter().zip(&right.arguments).any(differ)
}
