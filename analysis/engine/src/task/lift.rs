//! A ground task as a world again, with an action for each move. Its numbers are then plain facts.

use std::collections::BTreeMap;
use std::sync::Arc;

use aem_semantics::{self as lifted, Ending, World};

use super::{Action, Fact, Task};

impl Task {
    pub fn to_world(&self) -> World {
        let start = self.initial_state();
        let axiom = |axiom: &super::Axiom| {
            let predicate = self.atom(Fact::boolean(axiom.variable, true))?.to_string().into();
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
        World {
            objects: Vec::new(),
            actions: (0..self.actions().len()).map(|it| Arc::new(self.lifted_action(it))).collect(),
            triggers: Vec::new(),
            axioms: self.rules.axioms.iter().filter_map(axiom).collect(),
            init: self
                .basic_variables()
                .filter_map(|it| self.flat_atom(self.fact_of(&start, it)))
                .collect(),
            values: BTreeMap::new(),
            drama: Default::default(),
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
        }
    }

    fn flat_atom(&self, fact: Fact) -> Option<lifted::Atom> {
        self.atom(fact).as_ref().map(flatten)
    }

    fn flat_formula(&self, formula: &super::Formula) -> lifted::Formula {
        self.name_formula(formula).map_atoms(&|atom| lifted::Formula::Atom(flatten(atom)))
    }

    fn lifted_action(&self, id: usize) -> lifted::Action {
        let Action { precondition, effects, .. } = &self.actions()[id];
        let effect = |effect: &super::Effect| {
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
    lifted::Atom { predicate: atom.to_string().into(), arguments: Vec::new() }
}
