//! Parameters that stand for a literal, as in "order the knight to bring about X".
//!
//! Each such literal becomes an object, named by its own text, and a static fact says what it denotes.
//! So the action stays one action, and its moves read as the author would write them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::{Attitude, Literal, Shape, Verb};
use crate::predicate::Meaning;
use crate::{Action, Atom, Effect, Formula, Name, Object, Parameter, Term, World};

/// The types of such parameters, in the two dialects.
pub(crate) const TYPES: [&str; 2] = ["expression", "fact"];

pub(crate) const MAX_LITERALS: usize = 50_000;

/// The parameter, and what is to be made of each literal that it can stand for.
fn open_use(atom: &Atom) -> Option<(Term, impl Fn(&Literal) -> Literal + use<>)> {
    let attitude = Attitude::of(atom);
    let inner = attitude
        .as_ref()
        .map_or(Literal { atom: atom.clone(), positive: true }, |it| it.literal.clone());
    let Some(Meaning::Expression) = inner.atom.predicate.meaning() else { return None };
    let parameter = inner.atom.arguments[0].clone();
    let fill = move |literal: &Literal| {
        let literal = Literal { positive: literal.positive == inner.positive, ..literal.clone() };
        match &attitude {
            Some(attitude) => {
                Literal { atom: Attitude { literal, ..attitude.clone() }.atom(), positive: true }
            }
            None => literal,
        }
    };
    Some((parameter, fill))
}

fn denotation(object: Term, literal: &Literal) -> Atom {
    Attitude { verb: Verb::Denotes, holder: object, literal: literal.clone(), others: Vec::new() }
        .atom()
}

/// `allowed` is what `:delegatable` lists. Fails where there are more than [`MAX_LITERALS`].
pub(crate) fn expand(world: &mut World, allowed: Option<&BTreeSet<Name>>) -> Result<(), ()> {
    let mut is_used = false;
    for action in world.schemas() {
        action.visit_atoms(&mut |atom| is_used |= open_use(atom).is_some());
    }
    if !is_used {
        return Ok(());
    }
    let literals = achievable(world, allowed).take(MAX_LITERALS + 1).collect_vec();
    if literals.len() > MAX_LITERALS {
        return Err(());
    }
    let shapes: BTreeSet<Shape> = literals.iter().map(Literal::shape).collect();
    for action in world.actions.iter_mut().chain(&mut world.triggers) {
        *action = Arc::new(spell_out(action, &shapes));
    }
    let types: Arc<BTreeSet<Name>> = Arc::new(TYPES.map(Name::from).into());
    for literal in &literals {
        let name = Name::from(literal.formula().to_string());
        world.init.push(denotation(Term::Object(name.clone()), literal));
        world.objects.push(Object { name, types: types.clone() });
    }
    world.init.sort();
    world.objects.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(())
}

/// The literals that some effect could bring about, going by the types of its variables.
fn achievable<'w>(
    world: &'w World,
    allowed: Option<&BTreeSet<Name>>,
) -> impl Iterator<Item = Literal> + use<'w> {
    let mut columns: BTreeMap<Shape, Vec<BTreeSet<&Name>>> = BTreeMap::new();
    let effects =
        world.schemas().flat_map(|action| action.effects.iter().map(move |it| (action, it)));
    for (action, effect) in effects {
        let is_allowed = |it: &Literal| {
            allowed.is_none_or(|names| it.positive && names.contains(it.atom.predicate.name()))
        };
        let is_plain = |it: &Literal| {
            !matches!(
                it.atom.predicate.meaning(),
                Some(Meaning::Expression | Meaning::Attitude { .. })
            )
        };
        for literal in effect.literals().filter(is_plain).filter(is_allowed) {
            let columns = columns
                .entry(literal.shape())
                .or_insert_with(|| vec![BTreeSet::new(); literal.atom.arguments.len()]);
            for (column, term) in columns.iter_mut().zip(&literal.atom.arguments) {
                let variable =
                    action.parameters.iter().chain(&effect.variables).find(|it| it.term() == *term);
                let fits = |object: &&Object| {
                    variable.map_or(object.name == *term.name(), |it| object.is_of(&it.types))
                };
                column.extend(world.objects.iter().filter(fits).map(|it| &it.name));
            }
        }
    }
    columns.into_iter().flat_map(|(Shape { predicate, positive, .. }, columns)| {
        let rows = columns.into_iter().map(Vec::from_iter).multi_cartesian_product();
        rows.map(move |row| {
            let arguments = row.into_iter().cloned().map(Term::Object).collect();
            Literal { atom: Atom { predicate: predicate.clone(), arguments }, positive }
        })
    })
}

/// Replaces each use of such a parameter by a case for each shape.
fn spell_out(action: &Action, shapes: &BTreeSet<Shape>) -> Action {
    let free = action.slot_count();
    // Conditions bind their variables within those of an effect.
    let deeper = free + shapes.iter().map(|it| it.arity).max().unwrap_or(0);
    let cases = |atom: &Atom, first: usize| {
        let (parameter, fill) = open_use(atom)?;
        let instances = shapes.iter().map(|shape| shape.instance(first));
        Some(
            instances
                .map(|(bound, it)| {
                    (bound, Formula::Atom(denotation(parameter.clone(), &it)), fill(&it))
                })
                .collect_vec(),
        )
    };
    let condition = |formula: &Formula| {
        formula.map_atoms(&|atom| {
            let case = |(bound, denotes, literal): (Vec<Parameter>, _, Literal)| {
                Formula::exists(bound, vec![denotes, literal.formula()])
            };
            cases(atom, deeper).map_or_else(
                || Formula::Atom(atom.clone()),
                |it| Formula::Or(it.into_iter().map(case).collect()),
            )
        })
    };
    let mut effects = Vec::new();
    for effect in &action.effects {
        let bare = Effect {
            variables: effect.variables.clone(),
            condition: effect.condition.iter().map(condition).collect(),
            ..Effect::default()
        };
        let mut kept = Effect { assignments: effect.assignments.clone(), ..bare.clone() };
        for written in effect.literals() {
            let Some(cases) = cases(&written.atom, free) else {
                kept.push(written);
                continue;
            };
            for (bound, denotes, literal) in cases {
                let mut case = bare.clone();
                case.variables.extend(bound);
                case.condition.push(denotes);
                case.push(Literal { positive: literal.positive == written.positive, ..literal });
                effects.push(case);
            }
        }
        if !kept.is_empty() {
            effects.push(kept);
        }
    }
    Action {
        precondition: action.precondition.iter().map(condition).collect(),
        effects,
        ..action.clone()
    }
}
