//! The ground task: one transition system over finite-domain variables, packed into words.

mod abstraction;
mod alteration;
mod atoms;
mod axioms;
mod clash;
mod coarsen;
pub(crate) mod comparison;
mod components;
pub(crate) mod counter;
mod drama;
mod formula;
mod layout;
mod lift;
mod names;
mod overflow;
mod reach_avoid;
mod readings;
mod relevance;
mod successors;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aem_semantics::claims::End;
use aem_semantics::ids::{IdSlice, IdVec};
use aem_semantics::{Atom, Name, ObjectId, Reward, SchemaId, Side, World, id_type};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use self::abstraction::{Abstraction, Source, StateMap};
pub use self::alteration::Unsettable;
pub(crate) use self::atoms::{AtomId, Atoms, Extension};
pub(crate) use self::clash::{Clash, CompetingUpdates};
pub(crate) use self::components::Components;
pub use self::counter::{Counter, Update};
pub use self::drama::searched_part;
pub use self::formula::{Condition, Fact, Formula, Literal};
pub(crate) use self::layout::Layout;
pub use self::names::Move;
pub use self::overflow::Overflow;
pub use self::readings::{Bounds, Reading};
pub(crate) use self::relevance::Renumbering;
use self::successors::Successors;
pub(crate) use self::successors::same;

/// Packed values, those of derived variables included.
pub type State = SmallVec<[u64; 4]>;
id_type! {
/// A ground action, by its place in one task. They are sorted by schema, and then by arguments.
pub struct ActionId;
}

/// Atoms of which at most one holds. Value `i` says that atom `i` does, and the value after the
/// last atom says that none does.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Variable {
    pub(crate) atoms: Vec<AtomId>,
    pub can_be_none: bool,
    pub is_derived: bool,
    /// Counters come after all the other variables.
    pub(crate) counter: Option<Arc<Counter>>,
}

impl Variable {
    pub fn size(&self) -> usize {
        self.atoms.len() + usize::from(self.can_be_none)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Action {
    pub schema: SchemaId,

    pub arguments: SmallVec<[ObjectId; 4]>,
    pub side: Side,
    pub precondition: Condition,
    /// Where two set one variable, the later wins.
    pub effects: Vec<Effect>,
    /// Its effects on counters, in the order in which they are made.
    pub updates: Vec<Update>,
}

impl Action {
    /// The variable of each effect and update, with its condition.
    pub fn writes(&self) -> impl Iterator<Item = (usize, Option<&Condition>)> + Clone {
        let effects = self.effects.iter().map(|it| (it.fact.variable(), it.when.as_deref()));
        effects.chain(self.updates.iter().map(|it| (it.variable, it.when.as_deref())))
    }

    /// The counters that it may change. One may come twice.
    pub(crate) fn updated(&self) -> impl Iterator<Item = usize> {
        self.updates.iter().map(|update| update.variable).dedup()
    }

    /// Takes out of the conditions of its effects and updates what the precondition decides.
    pub(crate) fn simplify_conditions(&mut self) {
        let given = |literal: Literal| match self.precondition.value_of(literal.variable() as u32) {
            Some(value) => Formula::constant(literal.allows(value as usize)),
            None => Formula::Literal(literal),
        };
        self.effects.retain_mut(|effect| rewrite(&mut effect.when, &given));
        self.updates.retain_mut(|update| rewrite(&mut update.when, &given));
    }

    /// Its precondition, and the conditions of its effects and updates.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        [&self.precondition].into_iter().chain(self.writes().filter_map(|(_, when)| when))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Effect {
    pub fact: Fact,
    pub when: Option<Box<Condition>>,
}

impl Effect {
    /// `None` where it plainly never happens.
    pub(crate) fn new(fact: Fact, when: Formula) -> Option<Self> {
        Some(Self {
            fact,
            when: Some(Condition::new([when])?).filter(|it| !it.is_true()).map(Box::new),
        })
    }

    pub fn condition(&self) -> Formula {
        self.when.as_ref().map_or(Formula::TRUE, |when| when.to_formula())
    }
}

/// Rewrites the condition of an effect or an update, and says whether it can still hold.
fn rewrite(when: &mut Option<Box<Condition>>, replace: &impl Fn(Literal) -> Formula) -> bool {
    let is_possible = when.as_mut().is_none_or(|it| it.rewrite(replace).is_some());
    when.take_if(|when| when.is_true());
    is_possible
}

/// Makes a derived variable true.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Axiom {
    pub variable: usize,
    pub stratum: u32,
    pub condition: Condition,
}

/// Everything that reads or writes variables.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Rules {
    pub actions: IdVec<ActionId, Action>,
    /// Sorted by stratum.
    pub axioms: Vec<Axiom>,
    /// The parts of the world's goal, in their order. With no goal, the one part is false.
    pub goal: Vec<Formula>,
    pub endings: Vec<(Formula, Reward)>,
    /// For each fluent that may have more values than were grounded: that it has left them, and its name.
    pub limits: Vec<(Formula, Name)>,
    /// The conditions of the world's drama and tests, in their order. A projection has none.
    pub watched: Vec<Formula>,
    /// Only while the world is being grounded.
    #[serde(skip)]
    pub(crate) competing_updates: Vec<CompetingUpdates>,
}

impl Rules {
    /// Rewrites every condition, and drops whatever that makes impossible.
    pub(crate) fn rewrite_conditions(&mut self, replace: &impl Fn(Literal) -> Formula) {
        self.actions.retain_mut(|action| {
            action.effects.retain_mut(|effect| rewrite(&mut effect.when, replace));
            action.updates.retain_mut(|update| rewrite(&mut update.when, replace));
            action.precondition.rewrite(replace).is_some()
        });
        self.axioms.retain_mut(|axiom| axiom.condition.rewrite(replace).is_some());
        for competing in &mut self.competing_updates {
            competing.rivals.retain_mut(|(_, when)| when.rewrite(replace).is_some());
        }
        let endings = self.endings.iter_mut().map(|(condition, _)| condition);
        let limits = self.limits.iter_mut().map(|(beyond, _)| beyond);
        for it in self.goal.iter_mut().chain(endings).chain(limits).chain(&mut self.watched) {
            *it = it.rewritten(replace);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Outcome {
    Ongoing,
    Win,
    /// An ending with a negative reward.
    Loss,
}

/// What became of an atom of the lifted world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Truth {
    Constant(bool),
    Fact(Fact),
}

impl Truth {
    /// That the atom holds, or that it does not.
    pub(crate) fn formula(self, wanted: bool) -> Formula {
        match self {
            Self::Constant(holds) => Formula::constant(holds == wanted),
            Self::Fact(fact) if wanted => Formula::is(fact),
            Self::Fact(fact) => Formula::is_not(fact),
        }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Task {
    /// What was grounded: the `source`, with its characters' motives compiled in.
    pub world: Arc<World>,
    pub source: Arc<World>,
    pub variables: Vec<Variable>,
    pub rules: Rules,
    /// The goal, or an ending that wins.
    pub win: Formula,
    /// An ending that loses or a fluent beyond its range, unless `win` holds too.
    pub loss: Formula,
    /// The fluents that are used, and that nothing gives a value. A projection has none.
    #[serde(skip)]
    pub unset: Vec<Atom>,
    /// Where moves were taken away for their clashes. A projection has none.
    #[serde(skip)]
    pub(crate) clashes: Vec<Clash>,
    /// What grounding took, as a part of the budget of effort 1.
    pub(crate) effort_to_ground: f64,
    pub(crate) atoms: Arc<Atoms>,
    /// For each atom. A projection has none, since it has forgotten some.
    pub(crate) truth: Vec<Truth>,
    pub(crate) layout: Layout,
    initial_values: Vec<u32>,
    /// The number of facts before each variable, and then of all facts.
    offsets: Vec<usize>,
    strata: Vec<(Range<usize>, bool)>,
    #[serde(skip)]
    successors: OnceLock<Successors>,
}

/// What a task is made from.
pub(crate) struct Parts {
    pub(crate) world: Arc<World>,
    pub(crate) source: Arc<World>,
    pub(crate) atoms: Arc<Atoms>,
    pub(crate) truth: Vec<Truth>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) initial_values: Vec<u32>,
    pub(crate) rules: Rules,
}

impl Task {
    pub(crate) fn new(parts: Parts) -> Self {
        let Parts { world, source, atoms, truth, variables, initial_values, rules } = parts;
        let endings = |wins: bool| {
            rules.endings.iter().filter(move |it| it.1.wins() == wins).map(|it| it.0.clone())
        };
        let win = Formula::any(endings(true).chain([Formula::all(rules.goal.iter().cloned())]));
        let beyond = Formula::any(rules.limits.iter().map(|(beyond, _)| beyond.clone()));
        let win = Formula::all([win, beyond.negated()]);
        let loss = Formula::any(endings(false).chain([beyond]));
        let mut offsets = vec![0];
        for it in &variables {
            offsets.push(offsets[offsets.len() - 1] + it.size());
        }
        Self {
            layout: Layout::new(&variables),
            strata: axioms::find_strata(&rules.axioms, variables.len()),
            successors: OnceLock::new(),
            effort_to_ground: 0.0,
            unset: Vec::new(),
            clashes: Vec::new(),
            world,
            source,
            variables,
            rules,
            win,
            loss,
            atoms,
            truth,
            initial_values,
            offsets,
        }
    }

    pub(crate) fn into_parts(self) -> Parts {
        let Self { world, source, atoms, truth, variables, initial_values, rules, .. } = self;
        Parts { world, source, atoms, truth, variables, initial_values, rules }
    }

    /// Of the same world, over other variables.
    pub(crate) fn recoded(
        &self,
        variables: Vec<Variable>,
        initial_values: Vec<u32>,
        rules: Rules,
    ) -> Self {
        let world = self.world.clone();
        let source = self.source.clone();
        let atoms = self.atoms.clone();
        Self::new(Parts {
            world,
            source,
            atoms,
            truth: Vec::new(),
            variables,
            initial_values,
            rules,
        })
    }

    /// Over the same variables.
    pub(crate) fn with_rules(&self, rules: Rules) -> Self {
        let task = self.recoded(self.variables.clone(), self.initial_values.clone(), rules);
        Self { truth: self.truth.clone(), ..task }
    }

    pub(crate) fn starting_at(self, state: &[u64]) -> Self {
        Self {
            initial_values: (0..self.variables.len())
                .map(|it| self.fact_of(state, it).value)
                .collect(),
            ..self
        }
    }

    #[inline]
    pub fn actions(&self) -> &IdSlice<ActionId, Action> {
        &self.rules.actions
    }

    pub fn actions_of(&self, side: Side) -> impl Iterator<Item = ActionId> {
        self.actions().keys().filter(move |&action| self.actions()[action].side == side)
    }

    /// Whether it allows all that its world does: no fluent is cut off, and no step needs a motive.
    pub fn is_exact(&self) -> bool {
        self.rules.limits.is_empty() && !self.source.is_intentional()
    }

    /// How many atoms can change.
    pub fn atom_count(&self) -> usize {
        self.variables.iter().map(|variable| variable.atoms.len()).sum()
    }

    /// What it takes to tell one state from another.
    pub(crate) fn bits(&self) -> f64 {
        self.basic_variables().map(|it| (self.variables[it].size() as f64).log2()).sum()
    }

    pub fn fact_count(&self) -> usize {
        self.offsets[self.variables.len()]
    }

    /// A dense number for the fact.
    #[inline]
    pub fn fact_index(&self, fact: Fact) -> usize {
        self.offsets[fact.variable()] + fact.value()
    }

    #[inline]
    pub(crate) fn fact_range(&self, variable: usize) -> Range<usize> {
        self.offsets[variable]..self.offsets[variable + 1]
    }

    /// The values by which a literal can hold, in at most two runs.
    pub(crate) fn runs_of(&self, literal: Literal) -> impl Iterator<Item = Range<usize>> + use<> {
        let run = literal.run();
        let runs = if literal.is_negated() {
            [0..run.start, run.end..self.variables[literal.variable()].size()]
        } else {
            [run, 0..0]
        };
        runs.into_iter().filter(|run| !run.is_empty())
    }

    pub(crate) fn facts_of(&self, literal: Literal) -> impl Iterator<Item = Fact> + use<> {
        self.runs_of(literal).flatten().map(move |value| Fact::new(literal.variable(), value))
    }

    pub fn values(&self, variable: usize) -> impl Iterator<Item = Fact> + use<> {
        (0..self.variables[variable].size()).map(move |value| Fact::new(variable, value))
    }

    /// The variables that are not derived. They determine a state.
    pub fn basic_variables(&self) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.variables.len()).filter(|&variable| !self.variables[variable].is_derived)
    }

    pub fn initial_state(&self) -> State {
        self.state_from(|variable| self.initial_values[variable] as usize)
    }

    /// The state with these values for the basic variables.
    pub fn state_from(&self, mut value_of: impl FnMut(usize) -> usize) -> State {
        let mut state = State::from_elem(0, self.layout.words);
        self.set(&mut state, self.basic_variables().map(|it| Fact::new(it, value_of(it))));
        state
    }

    /// Makes some facts of basic variables true, and derives what follows.
    pub(crate) fn set(&self, state: &mut [u64], facts: impl IntoIterator<Item = Fact>) {
        for fact in facts {
            self.layout.set(state, fact);
        }
        self.derive(state);
    }

    #[inline]
    pub fn fact_of(&self, state: &[u64], variable: usize) -> Fact {
        Fact::new(variable, self.layout.get(state, variable))
    }

    #[inline]
    pub fn has(&self, state: &[u64], fact: Fact) -> bool {
        self.layout.get(state, fact.variable()) == fact.value()
    }

    #[inline]
    pub fn fits(&self, state: &[u64], literal: Literal) -> bool {
        literal.allows(self.layout.get(state, literal.variable()))
    }

    pub fn holds(&self, state: &[u64], formula: &Formula) -> bool {
        formula.evaluate(&|literal| self.fits(state, literal))
    }

    #[inline]
    pub fn satisfies(&self, state: &[u64], condition: &Condition) -> bool {
        condition.evaluate(&|literal| self.fits(state, literal))
    }

    /// That the goal or a winning ending holds, whatever has become of the fluents.
    pub(crate) fn won(&self) -> Formula {
        let winning = self.rules.endings.iter().filter(|(_, reward)| reward.wins());
        let conditions = winning.map(|(condition, _)| condition.clone());
        Formula::any(conditions.chain([self.ending_in(End::Goal)]))
    }

    /// As [`World::ending_in`].
    pub fn ending_in(&self, end: End) -> Formula {
        let End::Ending(index) = end else {
            return Formula::all(self.rules.goal.iter().cloned());
        };
        let (condition, reward) = self.rules.endings[index].clone();
        if reward.wins() { condition } else { Formula::all([condition, self.won().negated()]) }
    }

    /// Those that the story has come to in a state.
    pub fn ends_at(&self, state: &[u64]) -> Vec<End> {
        self.source.ends().filter(|&end| self.holds(state, &self.ending_in(end))).collect()
    }

    /// That one of the losing endings holds.
    pub(crate) fn lost_ending(&self) -> Formula {
        let losing = self.rules.endings.iter().filter(|(_, reward)| !reward.wins());
        Formula::any(losing.map(|(condition, _)| condition.clone()))
    }

    /// Whether the story is over wherever this one fact holds.
    pub(crate) fn ends_the_story(&self, fact: Fact) -> bool {
        let is_sure = |literal: Literal| {
            literal.variable() == fact.variable() && literal.allows(fact.value())
        };
        self.win.evaluate(&is_sure) || self.loss.evaluate(&is_sure)
    }

    /// The fluent that has left its range in this state, which play cannot go on from.
    pub fn outgrown(&self, state: &[u64]) -> Option<&Name> {
        self.rules.limits.iter().find(|(beyond, _)| self.holds(state, beyond)).map(|(_, name)| name)
    }

    pub fn outcome(&self, state: &[u64]) -> Outcome {
        if self.holds(state, &self.win) {
            Outcome::Win
        } else if self.holds(state, &self.loss) {
            Outcome::Loss
        } else {
            Outcome::Ongoing
        }
    }

    /// Whether an action is applicable, and the story is lost neither before nor after it.
    pub(crate) fn is_safe_to_take(&self, state: &[u64], action: ActionId) -> bool {
        self.is_applicable(state, action)
            && [state, &self.apply(state, action)]
                .iter()
                .all(|it| self.outcome(it) != Outcome::Loss)
    }

    /// The states along `path`, starting with `start`.
    pub fn trace(&self, start: &[u64], path: &[ActionId]) -> Vec<State> {
        let mut states = vec![State::from_slice(start)];
        for &action in path {
            states.push(self.apply(&states[states.len() - 1], action));
        }
        states
    }
}
