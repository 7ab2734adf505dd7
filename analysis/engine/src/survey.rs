//! A short walk through the whole world, irrelevant moves included, to see each action at work.

use aem_semantics::SchemaId;
use aem_semantics::ids::{IdSet, IdVec};
use fixedbitset::FixedBitSet;

use crate::explicit::Graph;
use crate::report::PointOfNoReturn;
use crate::task::{Fact, Formula};
use crate::{Budget, Outcome, Task};

const MAX_STATES: usize = 15_000;
/// One instance of an action may be harmless, and the next not.
const MAX_POINTS_PER_SCHEMA: usize = 16;

pub(crate) struct Survey {
    /// The schemas that were seen to be applicable.
    pub(crate) seen: IdSet<SchemaId>,
    /// Whether the others are certainly not.
    pub(crate) is_complete: bool,
    pub(crate) points_of_no_return: Vec<PointOfNoReturn>,
}

/// For each variable, the values that some action can enter and can leave.
struct ValueChanges {
    entered: FixedBitSet,
    left: FixedBitSet,
}

impl ValueChanges {
    fn new(task: &Task) -> Self {
        let none = FixedBitSet::with_capacity(task.fact_count());
        let mut value_changes = Self { entered: none.clone(), left: none };
        for action in task.actions() {
            for effect in &action.effects {
                let variable = effect.fact.variable;
                let set = task.fact_index(effect.fact);
                value_changes.entered.insert(set);
                let required = effect.when.as_ref().and_then(|when| when.value_of(variable));
                match required.or(action.precondition.value_of(variable)) {
                    Some(value) if value == effect.fact.value => {}
                    Some(value) => {
                        value_changes.left.insert(task.fact_index(Fact { variable, value }));
                    }
                    None => value_changes
                        .left
                        .extend(task.fact_range(variable as usize).filter(|&it| it != set)),
                }
            }
        }
        value_changes
    }

    /// What stays true after a variable changes from one value to another, if anything does.
    fn trap(&self, task: &Task, from: Fact, to: Fact) -> Option<Formula> {
        let is_atom = |fact: Fact| task.atom(fact).is_some();
        let is_final = !self.left[task.fact_index(to)];
        let is_gone = is_atom(from) && !self.entered[task.fact_index(from)];
        if is_final && (is_atom(to) || !is_gone) {
            Some(Formula::is(to))
        } else {
            is_gone.then_some(Formula::is_not(from))
        }
    }
}

pub(crate) fn survey(task: &Task, budget: &mut Budget) -> Survey {
    let mut graph = Graph::new(task);
    // What was listed serves all the same.
    let _ = budget.keeping(0.6, |budget| graph.grow_until(budget, |it| it.len() > MAX_STATES));
    let value_changes = ValueChanges::new(task);
    let schemas = task.world.actions.len();
    let mut survey = Survey {
        seen: IdSet::with_capacity(schemas),
        is_complete: graph.is_exhaustive(),
        points_of_no_return: Vec::new(),
    };
    let mut is_noted = IdSet::with_capacity(task.actions().len());
    let mut noted_counts = IdVec::from(vec![0; schemas]);
    for id in graph.ids().take(2 * MAX_STATES).filter(|&id| graph.outcome(id) == Outcome::Ongoing) {
        let state = graph.state(id);
        let mut work = 0;
        let walked = task.for_each_applicable(state, |action| {
            let schema = task.actions()[action].schema;
            survey.seen.insert(schema);
            let effects = &task.actions()[action].effects;
            work += 5 * effects.len();
            let changes =
                effects.iter().map(|it| (task.fact_of(state, it.fact.variable()), it.fact));
            let may_be_final = |(from, to): (Fact, Fact)| {
                from != to
                    && !(value_changes.left[task.fact_index(to)]
                        && value_changes.entered[task.fact_index(from)])
            };
            if is_noted.contains(action)
                || noted_counts[schema] == MAX_POINTS_PER_SCHEMA
                || !changes.clone().any(may_be_final)
            {
                return;
            }
            let next = task.apply(state, action);
            work += 100 + task.work_per_move();
            let mut made = changes.filter(|&(from, to)| from != to && task.has(&next, to));
            let trap = made.find_map(|(from, to)| value_changes.trap(task, from, to));
            if let Some(trap) = trap
                && task.outcome(&next) == Outcome::Ongoing
            {
                is_noted.insert(action);
                noted_counts[schema] += 1;
                let witness = task.name_path(&[graph.path_to(id), vec![action]].concat());
                survey.points_of_no_return.push(PointOfNoReturn {
                    schema,
                    trap: task.name_formula(&trap),
                    witness,
                    forfeits: Vec::new(),
                });
            }
        });
        if budget.spend(work + walked).is_err() {
            survey.is_complete = false;
            break;
        }
    }
    survey.is_complete &= graph.len() <= 2 * MAX_STATES;
    survey
}
