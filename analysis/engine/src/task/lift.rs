//! A ground task as a world again, with an action for each move. Its numbers are then plain facts.

use std::collections::BTreeMap;
use std::sync::Arc;

use aem_semantics::ids::IdVec;
use aem_semantics::{self as lifted, Ending, Predicate, World};
use itertools::Itertools;

use super::{Action, ActionId, Effect, Fact, Task};

/// The most ways in which one action's conditional assignments to one fluent may combine.
const MAX_CASES: usize = 1024;
const MAX_EFFECTS: usize = 3_000_000;

impl Task {
    /// `None` where its numbers would take too many effects.
    pub fn to_world(&self) -> Option<World> {
        let mut actions = Vec::new();
        let mut room = MAX_EFFECTS;
        for (id, action) in self.actions().iter_enumerated() {
            let effects = self.spelled_out(action)?;
            room = room.checked_sub(effects.len() - action.effects.len())?;
            actions.push(Arc::new(self.lifted_action(id, &effects)));
        }
        let start = self.initial_state();
        let axiom = |axiom: &super::Axiom| {
            let predicate = self.flat_atom(Fact::boolean(axiom.variable, true))?.predicate;
            Some(Arc::new(lifted::Axiom {
                predicate,
                parameters: Vec::new(),
                body: self.flat_formula(&axiom.condition.to_formula()),
            }))
        };
        let ending = |((condition, reward), written): (&(super::Formula, _), &Ending)| Ending {
            name: written.name.clone(),
            condition: self.flat_formula(condition),
            reward: *reward,
        };
        Some(World {
            objects: IdVec::new(),
            actions: actions.into(),
            triggers: Vec::new(),
            axioms: self.rules.axioms.iter().filter_map(axiom).collect(),
            init: self
                .basic_variables()
                .filter_map(|it| self.flat_atom(self.fact_of(&start, it)))
                .collect(),
            values: BTreeMap::new(),
            ledger: Default::default(),
            drama: Default::default(),
            tests: Vec::new(),
            network: Default::default(),
            goal: Some(vec![self.flat_formula(&self.win)]),
            endings: self
                .rules
                .endings
                .iter()
                .zip(&self.world.endings)
                .map(ending)
                .filter(|it| !it.reward.wins())
                .collect(),
            ..World::clone(&self.world)
        })
    }

    fn flat_atom(&self, fact: Fact) -> Option<lifted::Atom> {
        self.atom(fact).as_ref().map(flatten)
    }

    fn flat_formula(&self, formula: &super::Formula) -> lifted::Formula {
        let all = |parts: &[super::Formula]| parts.iter().map(|it| self.flat_formula(it)).collect();
        match formula {
            super::Formula::All(parts) => lifted::Formula::And(all(parts)),
            super::Formula::Any(parts) => lifted::Formula::Or(all(parts)),
            super::Formula::Literal(literal) if self.counter(literal.variable()).is_some() => {
                // Of the values that it allows and those that it forbids, the fewer are written.
                let is_wide =
                    2 * self.facts_of(*literal).count() > self.variables[literal.variable()].size();
                let listed = self.facts_of(if is_wide { literal.negated() } else { *literal });
                let atoms = listed.filter_map(|it| self.flat_atom(it)).map(lifted::Formula::Atom);
                let atoms = atoms.collect_vec();
                let one_holds = atoms
                    .iter()
                    .exactly_one()
                    .cloned()
                    .unwrap_or(lifted::Formula::Or(atoms.clone()));
                if is_wide { one_holds.negated() } else { one_holds }
            }
            super::Formula::Literal(_) => {
                self.name_formula(formula).map_atoms(&|atom| lifted::Formula::Atom(flatten(atom)))
            }
        }
    }

    /// An effect for each value that an action can meet and change.
    fn spelled_out(&self, action: &Action) -> Option<Vec<Effect>> {
        let mut effects = action.effects.clone();
        for variable in action.updates.iter().map(|it| it.variable).unique() {
            for (case, results) in self.update_cases(action, variable, MAX_CASES)? {
                for (from, to) in self.values(variable).zip(results) {
                    let is_from =
                        |it: super::Literal| it.variable() != variable || it.allows(from.value());
                    if to != from.value && action.precondition.evaluate(&is_from) {
                        let when =
                            super::Formula::all([case.to_formula(), super::Formula::is(from)]);
                        effects.extend(Effect::new(Fact { value: to, ..from }, when));
                    }
                }
            }
        }
        Some(effects)
    }

    fn lifted_action(&self, id: ActionId, effects: &[Effect]) -> lifted::Action {
        let precondition = &self.actions()[id].precondition;
        let effect = |effect: &Effect| {
            let Fact { variable, value } = effect.fact;
            let known = effect
                .when
                .as_ref()
                .and_then(|when| when.value_of(variable))
                .or(precondition.value_of(variable));
            let former = self
                .values(variable as usize)
                .filter(|it| it.value != value && known.is_none_or(|known| known == it.value));
            lifted::Effect {
                condition: effect
                    .when
                    .iter()
                    .map(|when| self.flat_formula(&when.to_formula()))
                    .collect(),
                adds: self.flat_atom(effect.fact).into_iter().collect(),
                deletes: former.filter_map(|it| self.flat_atom(it)).collect(),
                ..lifted::Effect::default()
            }
        };
        lifted::Action {
            name: self.name_move(id).to_string().into(),
            parameters: Vec::new(),
            precondition: vec![self.flat_formula(&precondition.to_formula())],
            effects: effects.iter().map(effect).filter(|it| !it.is_empty()).collect(),
            agents: None,
        }
    }
}

fn flatten(atom: &lifted::Atom) -> lifted::Atom {
    let predicate = Predicate::statement(atom.predicate.subject(), atom.to_string());
    lifted::Atom { predicate, arguments: Vec::new() }
}
