//! A smaller task with the same dead-ends.
//!
//! Most moves of a game can be taken back: walking about, opening a door, putting a thing down in
//! one room and not the next. `normalise` brings the actions into a plain form, `merge` joins the
//! values that only such moves tell apart, and `history` puts those moves back into a path.
//!
//! A state of the task can be won just if its image here can. How many turns that takes is lost,
//! so nothing follows about the game between the player and the manager.

mod history;
mod merge;
mod normalise;
mod renewable;
mod view;

use aem_semantics::ids::IdVec;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use self::history::History;
use self::merge::Merger;
pub(crate) use self::view::TaskView;
use crate::diagnose::Cube;
use crate::mutexes::Mutexes;
use crate::task::{Abstraction, Fact, Formula, Source, Variable};
use crate::{ActionId, Budget, State, Task};

pub(crate) struct Reduction<'t> {
    original: &'t Task,
    task: Task,
    abstraction: Abstraction,
    /// For each action, its number in the history.
    actions: IdVec<ActionId, usize>,
    history: History,
}

impl<'t> Reduction<'t> {
    /// `None` where nothing was merged. Each merge is exact by itself, so where the budget ends, those
    /// so far are kept.
    pub(crate) fn new(original: &'t Task, budget: &mut Budget) -> Option<Self> {
        let (normal, origins) = normalise::normalise(original, budget).ok()?;
        let mut merger = Merger::new(&normal, origins);
        if let Ok(mutexes) = budget.keeping(0.4, |budget| Mutexes::compute(&normal, budget)) {
            let _ = merger.run(&mutexes, budget);
        }
        let (numbered, history) = merger.finish();
        if history.is_empty() {
            return None;
        }
        let mut actions = IdVec::new();
        let mut rules = normal.rules.clone();
        rules.actions.clear();
        for (number, action) in numbered {
            actions.push(number);
            rules.actions.push(action);
        }
        rules
            .limits
            .retain(|(beyond, _)| beyond.evaluate(&|it| !history.is_renewable(it.variable())));

        let (variables, values): (Vec<Variable>, Vec<Vec<u32>>) =
            (0..normal.variables.len()).map(|it| merged_variable(&normal, &history, it)).unzip();
        let image = |fact: Fact| Fact { value: values[fact.variable()][fact.value()], ..fact };
        for effect in rules.actions.iter_mut().flat_map(|action| &mut action.effects) {
            effect.fact = image(effect.fact);
        }
        rules.rewrite_conditions(&|literal| match literal.fact().or(literal.negated().fact()) {
            _ if variables[literal.variable()].size() == 1 => Formula::TRUE,
            Some(fact) if literal.is_negated() => Formula::is_not(image(fact)),
            Some(fact) => Formula::is(image(fact)),
            None => Formula::Literal(literal),
        });
        let start = normal.initial_state();
        let start =
            (0..variables.len()).map(|it| image(normal.fact_of(&start, it)).value).collect();
        let merged = normal.recoded(variables, start, rules);

        let kept = merged.story_variables();
        let mut is_relevant =
            merged.actions().iter().map(|it| it.writes().any(|(variable, _)| kept[variable]));
        actions.retain(|_| is_relevant.next() == Some(true));
        let variables = values.into_iter().enumerate().filter(|(variable, _)| kept[*variable]);
        Some(Self {
            original,
            task: merged.project(&kept, |_| true),
            abstraction: Abstraction(
                variables.map(|(variable, values)| Source { variable, values }).collect(),
            ),
            actions,
            history,
        })
    }

    /// The share of a state's bits that it does without. All, where it has no fluent left that may outgrow its range.
    pub(crate) fn gain(&self) -> f64 {
        let is_now_finite =
            self.task.rules.limits.is_empty() && !self.original.rules.limits.is_empty();
        if is_now_finite { 1.0 } else { 1.0 - self.task.bits() / self.original.bits() }
    }

    fn image(&self, state: &[u64]) -> State {
        self.task
            .state_from(|variable| self.abstraction.value(&self.original.layout, state, variable))
    }

    /// A path of the original from its start, less the moves that change nothing here.
    fn reduce_path(&self, path: &[ActionId]) -> Vec<ActionId> {
        let states = self.original.trace(&self.original.initial_state(), path);
        let images = states.iter().map(|state| self.image(state)).dedup();
        let steps = images.tuple_windows().map_while(|(before, after)| {
            let mut moves = self.task.moves(&before).into_iter();
            moves.find(|(_, next)| *next == after).map(|(action, _)| action)
        });
        steps.collect()
    }

    /// A path of the original that goes the same way, and ends with a move of the same kind. `None`
    /// where a fluent would leave its range on the way.
    fn restore_path(&self, path: &[ActionId]) -> Option<Vec<ActionId>> {
        self.history.restore(self.original, path.iter().map(|&it| self.actions[it]))
    }

    fn reduce_formula(&self, formula: &Formula) -> Formula {
        formula.rewritten(&|literal| {
            let Ok(variable) =
                self.abstraction.0.binary_search_by_key(&literal.variable(), |it| it.variable)
            else {
                return Formula::TRUE;
            };
            let images = self
                .original
                .facts_of(literal)
                .map(|it| self.abstraction.0[variable].values[it.value()]);
            match self.task.counter(variable) {
                Some(_) => Formula::Literal(literal.of(variable)),
                None => Formula::any(
                    images.unique().map(|it| Formula::is(Fact::new(variable, it as usize))),
                ),
            }
        })
    }

    fn restore_cube(&self, cube: &Cube) -> Cube {
        let restore = |(variable, allowed): &(usize, FixedBitSet)| {
            let Source { variable: original, values } = &self.abstraction.0[*variable];
            let mut restored = FixedBitSet::with_capacity(values.len());
            restored.extend(values.iter().positions(|&it| allowed[it as usize]));
            (*original, restored)
        };
        Cube(cube.0.iter().map(restore).collect())
    }
}

/// A variable with one value for each set of merged ones, and the new value of each of the old.
fn merged_variable(task: &Task, history: &History, variable: usize) -> (Variable, Vec<u32>) {
    let mut merged = task.variables[variable].clone();
    let leaders = task.values(variable).map(|fact| history.leader(fact).value()).collect_vec();
    let kept = (0..leaders.len()).filter(|&value| leaders[value] == value).collect_vec();
    merged.can_be_none = kept.last() == Some(&merged.atoms.len());
    merged.atoms = kept.iter().filter_map(|&value| merged.atoms.get(value).copied()).collect();
    let values = leaders.iter().map(|leader| kept.partition_point(|it| it < leader) as u32);
    (merged, values.collect())
}
