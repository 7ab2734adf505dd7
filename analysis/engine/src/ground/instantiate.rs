//! Writes out the reachable instances, over one Boolean variable for each atom.

use std::cell::RefCell;

use aem_semantics::{Name, ObjectId, SchemaId, Side, World};
use itertools::Itertools;

use super::arithmetic::Arithmetic;

use super::database::Database;
use super::join::{Join, Query};
use super::program::{self, Literal, Pattern, Program, Slot};
use super::reach::Instances;
use super::{Limit, Meter, clashes};
use crate::task::{Action, AtomId, Atoms, Axiom, Condition, Effect, Fact, Formula, Rules};

struct Instantiator<'a> {
    world: &'a World,
    arithmetic: RefCell<Arithmetic>,
    program: &'a Program,
    database: &'a Database,
    meter: &'a Meter<'a>,
    offsets: Vec<AtomId>,
    /// For each quantifier, the bindings under which its body could hold.
    guards: Vec<Join>,
}

/// The actions come sorted by schema and then by arguments.
pub(super) fn instantiate(
    world: &World,
    program: &Program,
    mut database: Database,
    instances: &Instances,
    meter: &Meter<'_>,
) -> Result<(Rules, Atoms, Arithmetic), Limit> {
    let guard = |quantifier: &program::Quantifier| {
        let mut query = Query { variables: quantifier.variables.clone(), literals: Vec::new() };
        for literal in quantifier.body.necessary() {
            query.add(literal, &database);
        }
        Join::plan(&query, None, &query.variables, &mut database)
    };
    let guards = program.quantifiers.iter().map(guard).collect();
    let offsets = database.atom_offsets();
    let arithmetic = RefCell::new(Arithmetic::new(world, offsets[offsets.len() - 1]));
    let this =
        Instantiator { world, arithmetic, program, database: &database, meter, offsets, guards };
    let binding = &mut vec![ObjectId::new(0); program.slots];

    let mut rules = Rules::default();
    rules
        .actions
        .reserve(instances.actions.iter().map(|&it| database.relations[it].rows.len()).sum());
    for schema in program.schemas.keys() {
        meter.schema.set(Some(schema));
        this.actions(schema, instances, binding, &mut rules.actions.raw)?;
    }
    for action in rules.actions.iter().filter(|it| it.updates.len() > 1) {
        rules
            .competing_updates
            .extend(clashes::competing_updates(action, &this.arithmetic.borrow()));
    }
    meter.schema.set(None);
    for (axiom, &relation) in program.axioms.iter().zip(&instances.axioms) {
        let rows = &database.relations[relation].rows;
        for row in 0..rows.len() {
            bind(&axiom.parameters, rows.get(row), binding);
            if let Some(variable) = this.atom(&axiom.head, binding)
                && let Some(condition) = this.condition(&axiom.body, binding)?
            {
                rules.axioms.push(Axiom { variable, stratum: axiom.stratum, condition });
            }
        }
    }
    rules.axioms.sort_by_key(|axiom| axiom.stratum);
    for part in &program.goal {
        rules.goal.push(this.formula(part, true, binding)?);
    }
    for (condition, ending) in program.endings.iter().zip(&world.endings) {
        rules.endings.push((this.formula(condition, true, binding)?, ending.reward));
    }
    for condition in &program.watched {
        rules.watched.push(this.formula(condition, true, binding)?);
    }
    let arithmetic = this.arithmetic.into_inner();
    Ok((rules, database.into_atoms(|it| world.strata.contains_key(it.name())), arithmetic))
}

fn bind(variables: &[Slot], row: &[ObjectId], binding: &mut [ObjectId]) {
    for (slot, &value) in variables.iter().zip(row) {
        binding[slot.index] = value;
    }
}

impl Instantiator<'_> {
    fn actions(
        &self,
        index: SchemaId,
        instances: &Instances,
        binding: &mut [ObjectId],
        actions: &mut Vec<Action>,
    ) -> Result<(), Limit> {
        let world = self.world;
        let schema = &self.program.schemas[index];
        let relation = &self.database.relations[instances.actions[index]];
        let mut order: Vec<usize> = (0..relation.rows.len()).collect();
        order.sort_unstable_by_key(|&row| relation.rows.get(row));
        let mut made: Vec<Option<usize>> = vec![None; order.len()];
        let plain = || schema.effects.iter().filter(|effect| effect.is_plain());
        let plain_count = plain().map(|effect| effect.adds.len() + effect.deletes.len()).sum();
        let mut names: Vec<&Name> = Vec::new();
        for row in order {
            let arguments = relation.rows.get(row);
            bind(&schema.parameters, arguments, binding);
            let Some(precondition) = self.condition(&schema.precondition, binding)? else {
                continue;
            };
            names.clear();
            names.extend(arguments.iter().map(|&object| &world.objects[object].name));
            let side = world
                .actions
                .get(index)
                .map_or(Side::Manager, |it| world.cast.owner(it, &names).side);
            made[row] = Some(actions.len());
            let mut action = Action {
                schema: index,
                arguments: arguments.into(),
                side,
                precondition,
                effects: Vec::with_capacity(plain_count),
                updates: Vec::new(),
            };
            for effect in plain() {
                self.effect(effect, &Condition::default(), binding, &mut action)?;
            }
            actions.push(action);
        }

        for (effect, rows) in schema.effects.iter().zip(&instances.effects[index]) {
            let Some(rows) = rows.map(|it| &self.database.relations[it].rows) else { continue };
            for row in 0..rows.len() {
                let (arguments, own) = rows.get(row).split_at(relation.arity());
                bind(&schema.parameters, arguments, binding);
                bind(&effect.variables, own, binding);
                if let Some(action) =
                    relation.find(arguments.iter().copied()).and_then(|it| made[it])
                    && let Some(when) = self.condition(&effect.condition, binding)?
                {
                    self.effect(effect, &when, binding, &mut actions[action])?;
                }
            }
        }
        Ok(())
    }

    fn effect(
        &self,
        effect: &program::Effect,
        when: &Condition,
        binding: &[ObjectId],
        action: &mut Action,
    ) -> Result<(), Limit> {
        let mut push = |variable: usize, holds: bool| {
            let when = (!when.is_true()).then(|| Box::new(when.clone()));
            self.meter.store(when.as_ref().map_or(1, |it| 4 + it.size()))?;
            action.effects.push(Effect { fact: Fact::boolean(variable, holds), when });
            Ok(())
        };
        for (patterns, holds) in [(&effect.deletes, false), (&effect.adds, true)] {
            for atom in patterns.iter().filter_map(|pattern| self.atom(pattern, binding)) {
                push(atom, holds)?;
            }
        }
        for assignment in &effect.assignments {
            self.meter.store(4 + when.size())?;
            let arithmetic = &mut *self.arithmetic.borrow_mut();
            let change = arithmetic.ground_change(self.world, assignment, binding);
            action.updates.extend(arithmetic.add_change(change, when.to_formula()));
        }
        Ok(())
    }

    fn atom(&self, pattern: &Pattern, binding: &[ObjectId]) -> Option<AtomId> {
        let row = self.database.relations[pattern.relation].find(pattern.values(binding))?;
        Some(self.offsets[pattern.relation] + row)
    }

    /// A condition for which `binding` came out of a join, which has tested its static literals.
    fn condition(
        &self,
        condition: &program::Condition,
        binding: &mut [ObjectId],
    ) -> Result<Option<Condition>, Limit> {
        let parts = match condition {
            program::Condition::All(parts) => parts,
            single => std::slice::from_ref(single),
        };
        let untested = parts.iter().filter(|part| match part {
            program::Condition::Literal(Literal::Atom(it, _)) => {
                !self.database.is_static[it.relation]
            }
            program::Condition::Literal(Literal::Equal(..)) => false,
            _ => true,
        });
        let formulas = untested.map(|part| self.formula(part, true, binding));
        itertools::process_results(formulas, |formulas| Condition::new(formulas))
    }

    fn formula(
        &self,
        condition: &program::Condition,
        positive: bool,
        binding: &mut [ObjectId],
    ) -> Result<Formula, Limit> {
        let (parts, is_conjunction) = match condition {
            program::Condition::Literal(literal) => {
                return self.literal(literal, positive, binding);
            }
            program::Condition::Compare(comparison, sign) => {
                self.meter.store(4)?;
                let holds =
                    self.arithmetic.borrow_mut().ground_test(self.world, comparison, binding);
                return Ok(if positive == *sign { holds } else { holds.negated() });
            }
            program::Condition::Exists(quantifier, sign) => {
                let body = &self.program.quantifiers[*quantifier].body;
                let positive = positive == *sign;
                let mut cases = Vec::new();
                self.guards[*quantifier].run(
                    self.database,
                    self.meter,
                    binding,
                    &mut |binding| {
                        let case = self.formula(body, positive, binding)?;
                        self.meter.store(4 * usize::from(!case.is_constant(!positive)))?;
                        if case.is_constant(positive) {
                            cases.clear();
                        }
                        if !case.is_constant(!positive) {
                            cases.push(case);
                        }
                        Ok(())
                    },
                )?;
                return Ok(Formula::join(!positive, cases.into_iter().unique()));
            }
            program::Condition::All(parts) => (parts, positive),
            program::Condition::Any(parts) => (parts, !positive),
        };
        let parts = parts.iter().map(|part| self.formula(part, positive, binding));
        itertools::process_results(parts, |parts| Formula::join(is_conjunction, parts))
    }

    fn literal(
        &self,
        literal: &Literal,
        positive: bool,
        binding: &[ObjectId],
    ) -> Result<Formula, Limit> {
        let (pattern, wanted) = match literal {
            Literal::Atom(pattern, sign) => (pattern, *sign == positive),
            Literal::Equal(left, right, sign) => {
                let is_equal = left.value(binding) == right.value(binding);
                return Ok(Formula::constant(is_equal == (*sign == positive)));
            }
        };
        Ok(match self.atom(pattern, binding) {
            None => Formula::constant(!wanted),
            Some(_) if self.database.is_static[pattern.relation] => Formula::constant(wanted),
            Some(atom) => {
                self.meter.store(1)?;
                Formula::is(Fact::boolean(atom, wanted))
            }
        })
    }
}
