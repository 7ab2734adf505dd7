//! Between the task's numbers and the author's names.

use std::fmt;
use std::ops::Range;

use aem_semantics::narrative::{Memory, motives};
use aem_semantics::numbers::{Comparison, Value};
use aem_semantics::{
    self as lifted, Atom, Name, ObjectId, Ownership, Predicate, SchemaId, Side, Term,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::comparison::{Operand, where_it_holds};
use super::{Action, ActionId, Fact, Formula, State, Task, Truth};

/// A ground action in the author's terms.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Move {
    pub schema: SchemaId,
    pub name: Name,
    pub arguments: Vec<Name>,
    pub side: Side,
    pub actor: Option<Name>,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}", self.name)?;
        for argument in &self.arguments {
            write!(f, " {argument}")?;
        }
        write!(f, ")")
    }
}

impl Task {
    pub fn name_move(&self, action: ActionId) -> Move {
        let action = &self.actions()[action];
        Move { side: action.side, ..self.name_instance(action.schema, &action.arguments) }
    }

    pub(crate) fn name_instance(&self, schema: SchemaId, arguments: &[ObjectId]) -> Move {
        let action = &self.world.actions[schema];
        let arguments = arguments.iter().map(|&it| &self.world.objects[it].name).collect_vec();
        let Ownership { side, actor } = self.world.cast.owner(action, &arguments);
        let name = action.name.clone();
        let actor = actor.cloned();
        Move { schema, name, side, actor, arguments: arguments.into_iter().cloned().collect() }
    }

    pub fn name_path(&self, path: &[ActionId]) -> Vec<Move> {
        path.iter().map(|&action| self.name_move(action)).collect()
    }

    pub(crate) fn number_arguments(&self, step: &Move) -> Vec<ObjectId> {
        step.arguments.iter().filter_map(|name| self.world.find_object(name)).collect()
    }

    /// The state after moves that are possible in the world. A projection skips those that it has dropped.
    pub(crate) fn follow(&self, moves: &[Move]) -> State {
        let actions = self.number_path(moves).into_iter();
        actions.fold(self.initial_state(), |state, action| self.apply(&state, action))
    }

    pub fn number_path(&self, moves: &[Move]) -> Vec<ActionId> {
        moves
            .iter()
            .filter_map(|it| self.find_action(it.schema, &self.number_arguments(it)))
            .collect()
    }

    /// The instances of a schema that grounding found possible.
    pub fn instances(&self, schema: SchemaId) -> &[Action] {
        &self.actions()[self.instance_range(schema)].raw
    }

    pub fn instance_ids(
        &self,
        schema: SchemaId,
    ) -> impl ExactSizeIterator<Item = ActionId> + Clone + use<> {
        let Range { start, end } = self.instance_range(schema);
        (start.index()..end.index()).map(ActionId::new)
    }

    fn instance_range(&self, schema: SchemaId) -> Range<ActionId> {
        self.actions().partition_point(|it| it.schema < schema)
            ..self.actions().partition_point(|it| it.schema <= schema)
    }

    /// Whether two moves are of one action, and differ only in what they need.
    pub(crate) fn do_the_same(&self, left: ActionId, right: ActionId) -> bool {
        let [left, right] = [left, right].map(|it| &self.actions()[it]);
        (left.schema, &left.effects, &left.updates)
            == (right.schema, &right.effects, &right.updates)
    }

    pub fn find_action(&self, schema: SchemaId, arguments: &[ObjectId]) -> Option<ActionId> {
        let range = self.instance_range(schema);
        let sorted = &self.actions()[range.clone()].raw;
        let position = sorted.binary_search_by(|it| it.arguments.as_slice().cmp(arguments)).ok()?;
        Some(ActionId::new(range.start.index() + position))
    }

    /// The atom that the fact stands for, unless it says that none of its variable's holds.
    pub fn atom(&self, fact: Fact) -> Option<Atom> {
        let (predicate, arguments) =
            self.atoms.get(*self.variables[fact.variable()].atoms.get(fact.value())?);
        let objects = arguments.iter().map(|&it| self.world.objects[it].name.clone());
        Some(Atom { predicate: predicate.clone(), arguments: objects.map(Term::Object).collect() })
    }

    /// The atoms that hold in `state` and can change, sorted. The subgoals of characters are left out, and
    /// so is a fluent that has left its range.
    pub fn true_atoms(&self, state: &[u64]) -> Vec<Atom> {
        let shown = self.variables.iter().positions(|it| !self.atoms.is_auxiliary(it.atoms[0]));
        let is_beyond = |fact: &Fact| {
            self.counter(fact.variable()).is_some_and(|it| it.beyond() == Some(fact.value()))
        };
        let facts = shown.map(|variable| self.fact_of(state, variable));
        let mut atoms: Vec<Atom> = facts
            .filter(|fact| !is_beyond(fact))
            .filter_map(|fact| self.atom(fact))
            .filter(|it| motives::want(it).is_none())
            .collect();
        atoms.sort();
        atoms
    }

    /// The same as the author would write them. Of what constraints remember, it has only how they stand.
    pub fn true_facts(&self, state: &[u64]) -> Vec<String> {
        let mut atoms = self.true_atoms(state);
        atoms.retain(|it| !matches!(it.as_memory(), Some((Memory::Begun | Memory::Over, _))));
        atoms.into_iter().map(|it| lifted::Formula::Atom(it).as_written().to_string()).collect()
    }

    pub(crate) fn truth_of(&self, predicate: &Predicate, arguments: &[ObjectId]) -> Truth {
        self.atoms.find(predicate, arguments).map_or(Truth::Constant(false), |it| self.truth[it])
    }

    /// The way back from [`Self::name_formula`]. `None` for a formula with variables.
    pub fn number_formula(&self, formula: &lifted::Formula) -> Option<Formula> {
        let all = |parts: &[lifted::Formula]| {
            parts.iter().map(|it| self.number_formula(it)).collect::<Option<Vec<_>>>()
        };
        Some(match formula {
            lifted::Formula::Atom(atom) => {
                let objects = atom.arguments.iter().map(|it| self.world.find_object(it.name()));
                self.truth_of(&atom.predicate, &objects.collect::<Option<Vec<_>>>()?).formula(true)
            }
            lifted::Formula::Compare(comparison) => {
                self.number_comparison(comparison, None, &mut 0, usize::MAX)
            }
            lifted::Formula::Equal(Term::Object(left), Term::Object(right)) => {
                Formula::constant(left == right)
            }
            lifted::Formula::Not(inner) => self.number_formula(inner)?.negated(),
            lifted::Formula::And(parts) => Formula::all(all(parts)?),
            lifted::Formula::Or(parts) => Formula::any(all(parts)?),
            _ => return None,
        })
    }

    /// For one with no variables. In a `state`, it is a constant. The `work` is as for [`where_it_holds`].
    pub(crate) fn number_comparison(
        &self,
        comparison: &Comparison,
        state: Option<&[u64]>,
        work: &mut usize,
        limit: usize,
    ) -> Formula {
        let fluents = comparison.fluents().unique().collect_vec();
        // A fluent that grounding never met keeps the value that it starts with.
        let starts = fluents.iter().map(|it| [self.world.starting_value(it)]).collect_vec();
        let operand = |(&fluent, start): (&&Atom, _)| {
            let (values, variable) = self.values_of(fluent, state).unwrap_or((start, None));
            Operand { fluent: fluent.clone(), values, variable }
        };
        let operands =
            || fluents.iter().zip(starts.iter().map(|it| &it[..])).map(operand).collect_vec();
        let holds = where_it_holds(comparison, operands(), work, limit);
        let difference = comparison.difference();
        let has_gap = operands().iter().any(|it| it.values.first() == Some(&None));
        if !comparison.is_denied || !(has_gap || difference.may_divide_by_zero()) {
            return holds;
        }
        let is_defined =
            where_it_holds(&Comparison::is_defined(difference), operands(), work, limit);
        Formula::any([holds, is_defined.negated()])
    }

    /// The values that a fluent can have, and the variable that says which.
    pub(super) fn values_of(
        &self,
        fluent: &Atom,
        state: Option<&[u64]>,
    ) -> Option<(&[Value], Option<usize>)> {
        let (values, first) = self.atoms.fluents.get(fluent)?;
        Some(match (self.truth[*first], state) {
            (Truth::Constant(_), _) => (values, None),
            (Truth::Fact(fact), None) => (values, Some(fact.variable())),
            (Truth::Fact(fact), Some(state)) => {
                let value = self.fact_of(state, fact.variable()).value();
                (values.get(value..=value).unwrap_or_default(), None)
            }
        })
    }

    /// The same formula over atoms, comparisons, `and`, `or` and `not`.
    pub fn name_formula(&self, formula: &Formula) -> lifted::Formula {
        use lifted::Formula::{And, Atom, Not, Or};
        let all = |parts: &[Formula]| parts.iter().map(|it| self.name_formula(it)).collect();
        let (fact, positive) = match formula {
            Formula::All(parts) => return And(all(parts)),
            Formula::Any(parts) => return Or(all(parts)),
            Formula::Literal(literal) if let Some(counter) = self.counter(literal.variable()) => {
                let is_beyond = |value: usize| counter.beyond() == Some(value);
                if literal.run().all(is_beyond) {
                    // No formula is about the states in which a fluent has left its range.
                    return if literal.is_negated() { And(Vec::new()) } else { Or(Vec::new()) };
                }
                return counter.describe(|value| literal.allows(value) || is_beyond(value));
            }
            Formula::Literal(literal) => {
                (Fact::new(literal.variable(), literal.run().start), !literal.is_negated())
            }
        };
        let (named, is_plain) = match self.atom(fact) {
            Some(atom) => (Atom(atom), positive),
            None => {
                let atoms = self.values(fact.variable()).filter_map(|it| self.atom(it));
                let mut atoms: Vec<_> = atoms.map(Atom).collect();
                (if atoms.len() == 1 { atoms.swap_remove(0) } else { Or(atoms) }, !positive)
            }
        };
        if is_plain { named } else { Not(Box::new(named)) }
    }
}
