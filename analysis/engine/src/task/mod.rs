//! The ground task: one transition system over finite-domain variables, packed into words.

mod formula;
mod layout;
mod lift;
mod names;
mod relevance;
mod successors;

use std::sync::{Arc, OnceLock};

use aem_semantics::{Name, Reward, Side, World};
use smallvec::SmallVec;

pub use self::formula::{Condition, Fact, Formula, Literal};
pub(crate) use self::layout::Layout;
pub use self::names::Move;
pub(crate) use self::relevance::Renumbering;
use self::successors::Successors;
pub(crate) use self::successors::same;
use crate::ground::{AtomId, Atoms};

/// Packed values, those of derived variables included.
pub type State = SmallVec<[u64; 4]>;
pub type ActionId = usize;

/// Atoms of which at most one holds. Value `i` says that atom `i` does, and the value after the
/// last atom says that none does.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(crate) atoms: Vec<AtomId>,
    pub can_be_none: bool,
    pub is_derived: bool,
}

impl Variable {
    pub fn size(&self) -> usize {
        self.atoms.len() + usize::from(self.can_be_none)
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    /// Its index among the world's actions.
    pub schema: usize,
    /// Indices of the world's objects.
    pub arguments: SmallVec<[u32; 4]>,
    pub side: Side,
    pub precondition: Condition,
    /// Where two set one variable, the later wins.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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

/// Makes a derived variable true.
#[derive(Clone, Debug)]
pub struct Axiom {
    pub variable: usize,
    pub stratum: u32,
    pub condition: Condition,
}

/// Everything that reads or writes variables.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub actions: Vec<Action>,
    /// Sorted by stratum.
    pub axioms: Vec<Axiom>,
    /// The parts of the world's goal, in their order. With no goal, the one part is false.
    pub goal: Vec<Formula>,
    pub endings: Vec<(Formula, Reward)>,
    /// For each fluent that may have more values than were grounded: that it has left them, and its name.
    pub limits: Vec<(Formula, Name)>,
    /// The conditions of the world's drama, in their order. A projection has none.
    pub watched: Vec<Formula>,
}

impl Rules {
    /// Rewrites every condition, and drops whatever that makes impossible.
    pub(crate) fn rewrite_conditions(&mut self, replace: &impl Fn(Literal) -> Formula) {
        self.actions.retain_mut(|action| {
            action.effects.retain_mut(|effect| {
                let is_possible =
                    effect.when.as_mut().is_none_or(|it| it.rewrite(replace).is_some());
                effect.when.take_if(|when| when.is_true());
                is_possible
            });
            action.precondition.rewrite(replace).is_some()
        });
        self.axioms.retain_mut(|axiom| axiom.condition.rewrite(replace).is_some());
        let endings = self.endings.iter_mut().map(|(condition, _)| condition);
        let limits = self.limits.iter_mut().map(|(beyond, _)| beyond);
        self.goal
            .iter_mut()
            .chain(endings)
            .chain(limits)
            .chain(&mut self.watched)
            .for_each(|it| *it = it.rewritten(replace));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ongoing,
    Win,
    /// An ending with a negative reward.
    Loss,
}

/// What became of an atom of the lifted world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Debug)]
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
    pub(crate) atoms: Arc<Atoms>,
    /// For each atom. A projection has none, since it has forgotten some.
    pub(crate) truth: Vec<Truth>,
    pub(crate) layout: Layout,
    initial_values: Vec<u32>,
    /// The number of facts before each variable, and then of all facts.
    offsets: Vec<usize>,
    successors: OnceLock<Successors>,
}

impl Task {
    pub(crate) fn new(
        world: Arc<World>,
        atoms: Arc<Atoms>,
        variables: Vec<Variable>,
        initial_values: Vec<u32>,
        rules: Rules,
    ) -> Self {
        let endings = |wins: bool| {
            rules.endings.iter().filter(move |it| it.1.wins() == wins).map(|it| it.0.clone())
        };
        let win = Formula::any(endings(true).chain([Formula::all(rules.goal.iter().cloned())]));
        let beyond = Formula::any(rules.limits.iter().map(|(beyond, _)| beyond.clone()));
        let (win, loss) =
            (Formula::all([win, beyond.negated()]), Formula::any(endings(false).chain([beyond])));
        let mut offsets = vec![0];
        variables.iter().for_each(|it| offsets.push(offsets[offsets.len() - 1] + it.size()));
        let (layout, truth, successors) = (Layout::new(&variables), Vec::new(), OnceLock::new());
        Self {
            source: world.clone(),
            world,
            variables,
            rules,
            win,
            loss,
            atoms,
            truth,
            layout,
            initial_values,
            offsets,
            successors,
        }
    }

    /// Over the same variables.
    pub(crate) fn with_rules(&self, rules: Rules) -> Self {
        let task = Self::new(
            self.world.clone(),
            self.atoms.clone(),
            self.variables.clone(),
            self.initial_values.clone(),
            rules,
        );
        Self { source: self.source.clone(), truth: self.truth.clone(), ..task }
    }

    pub(crate) fn starting_at(self, state: &[u64]) -> Self {
        Self {
            initial_values: (0..self.variables.len())
                .map(|it| self.fact_of(state, it).value)
                .collect(),
            ..self
        }
    }

    pub fn actions(&self) -> &[Action] {
        &self.rules.actions
    }

    /// How many atoms can change.
    pub fn atom_count(&self) -> usize {
        self.variables.iter().map(|variable| variable.atoms.len()).sum()
    }

    pub fn fact_count(&self) -> usize {
        self.offsets[self.variables.len()]
    }

    /// A dense number for the fact.
    pub fn fact_index(&self, fact: Fact) -> usize {
        self.offsets[fact.variable()] + fact.value()
    }

    pub(crate) fn fact_range(&self, variable: usize) -> std::ops::Range<usize> {
        self.offsets[variable]..self.offsets[variable + 1]
    }

    /// The facts by which a literal can hold.
    pub(crate) fn facts_of(&self, literal: Literal) -> impl Iterator<Item = Fact> + use<> {
        let (variable, run) = (literal.variable(), literal.run());
        let runs = match literal.is_negated() {
            true => [0..run.start, run.end..self.variables[variable].size()],
            false => [run, 0..0],
        };
        runs.into_iter().flatten().map(move |value| Fact::new(variable, value))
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
        for variable in self.basic_variables() {
            self.layout.set(&mut state, Fact::new(variable, value_of(variable)));
        }
        self.derive(&mut state);
        state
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

    pub fn satisfies(&self, state: &[u64], condition: &Condition) -> bool {
        condition.evaluate(&|literal| self.fits(state, literal))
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

    /// The states along `path`, starting with `start`.
    pub fn trace(&self, start: &[u64], path: &[ActionId]) -> Vec<State> {
        let mut states = vec![State::from_slice(start)];
        for &action in path {
            states.push(self.apply(&states[states.len() - 1], action));
        }
        states
    }
}
