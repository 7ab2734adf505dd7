//! The uses of one action, sorted by whether a guard must forbid them, must not, or should not.

use aem_engine::report::{Clause, Liveness, WayIn};
use aem_engine::task::Formula;
use aem_engine::{ActionId, Budget, Move, State, Task};
use aem_semantics::{self as lifted, SchemaId, Side};
use itertools::Itertools;

use super::features;
use crate::Toll;
use crate::examination::Examination;
use crate::sample::Judge;

const MAX_VARIATIONS: usize = 500;

/// A move, and the state that it is made in.
#[derive(Clone, PartialEq)]
pub(super) struct Use {
    pub(super) state: State,
    pub(super) action: ActionId,
}

/// The moves that a guard is to stop: those of one action that make a condition true.
pub(super) struct Target {
    schema: SchemaId,
    condition: Formula,
    /// Whether they lead into a dead-end themselves.
    is_fatal: bool,
    /// Each has one of them.
    witnesses: Vec<Vec<Move>>,
}

impl Target {
    pub(super) fn fatal_moves(task: &Task, cause: &[WayIn]) -> Vec<Self> {
        let steps =
            cause.iter().filter_map(|it| Some((it.schema, task.number_formula(&it.formula)?, it)));
        Self::by_action(steps, true)
    }

    /// The last move before each fatal one that helps to make its formula true, such as putting down what
    /// is then left behind. There are none unless every way in has one.
    pub(super) fn preparations(task: &Task, cause: &[WayIn]) -> Vec<Self> {
        let steps: Option<Vec<_>> = cause.iter().map(|way_in| preparation(task, way_in)).collect();
        Self::by_action(steps.into_iter().flatten(), false)
    }

    fn by_action<'w>(
        steps: impl Iterator<Item = (SchemaId, Formula, &'w WayIn)>,
        is_fatal: bool,
    ) -> Vec<Self> {
        let mut targets: Vec<Self> = Vec::new();
        for (schema, condition, way_in) in steps {
            let witness = way_in.witness.clone();
            match targets.iter_mut().find(|it| it.schema == schema) {
                Some(target) => {
                    target.condition = Formula::any([target.condition.clone(), condition]);
                    target.witnesses.push(witness);
                }
                None => {
                    targets.push(Self { schema, condition, is_fatal, witnesses: vec![witness] })
                }
            }
        }
        targets
    }
}

fn preparation<'w>(task: &Task, way_in: &'w WayIn) -> Option<(SchemaId, Formula, &'w WayIn)> {
    let path = task.retrace(&way_in.witness);
    let states = task.trace(&task.initial_state(), &path);
    let clauses = way_in.cases.first()?.iter().filter_map(|clause| match clause {
        Clause::Atoms { atoms, one_holds: true } => {
            let any = atoms.iter().cloned().map(lifted::Formula::Atom).collect();
            task.number_formula(&lifted::Formula::Or(any))
        }
        _ => None,
    });
    let beginnings = clauses.filter_map(|clause| {
        let step = states.iter().rposition(|state| !task.holds(state, &clause))?;
        let schema = task.actions()[*path.get(step)?].schema;
        let is_a_choice = step + 1 < path.len() && task.source.actions[schema].travels().is_empty();
        is_a_choice.then_some((step, schema, clause))
    });
    let (_, schema, clause) = beginnings.max_by_key(|(step, ..)| *step)?;
    Some((schema, clause, way_in))
}

pub(super) struct Examples<'a> {
    world: &'a Examination,
    target: Target,
    pub(super) forbidden: Vec<Use>,
    /// The steps of the stories.
    pub(super) required: Vec<Use>,
    /// The other harmless ones: the player's, and the manager's.
    pub(super) optional: [Vec<Use>; 2],
}

impl<'a> Examples<'a> {
    /// The `stories` must go on working too.
    pub(super) fn gather(
        world: &'a Examination,
        target: Target,
        stories: &[Vec<Move>],
        budget: &mut Budget,
    ) -> Self {
        let task = &*world.task;
        let mut examples = Self {
            world,
            target,
            forbidden: Vec::new(),
            required: Vec::new(),
            optional: Default::default(),
        };
        let culprits =
            examples.target.witnesses.iter().filter_map(|it| examples.culprit_in(it)).collect_vec();
        examples.forbidden = culprits.clone();
        for culprit in &culprits {
            examples.forbidden.extend(examples.variations(culprit));
        }
        let steps = world
            .stories
            .iter()
            .chain(stories.iter().map(Vec::as_slice))
            .flat_map(|it| examples.uses_in(it));
        // A way to a losing ending may pass through a dead-end. Another is then looked for.
        let goes_on = |it: &Use| {
            world.report.solution.liveness(&task.apply(&it.state, it.action)) != Liveness::DeadEnd
        };
        examples.required = steps.filter(goes_on).collect();

        let mut judge = Judge::new(world);
        let mut found = Vec::new();
        for state in &world.sample(budget).states {
            let mut actions = Vec::new();
            let mut work = task.for_each_applicable(state, |action| actions.push(action));
            actions.retain(|&action| task.actions()[action].schema == examples.schema());
            for action in actions {
                work += task.work_to_apply(action);
                let after = task.apply(state, action);
                if after != *state {
                    found.push((Use { state: state.clone(), action }, after));
                }
            }
            if budget.spend(work).is_err() {
                break;
            }
        }
        for (used, after) in found
            .into_iter()
            .filter(|(used, _)| !examples.target.is_fatal || !culprits.contains(used))
            .collect_vec()
        {
            let is_fatal = judge.is_dead_end(&after, budget);
            if examples.is_targeted(&used.state, &after) && (is_fatal || !examples.target.is_fatal)
            {
                examples.forbidden.push(used.clone());
            }
            // What another finding is about may go either way.
            if !is_fatal {
                examples.optional[usize::from(examples.side(used.action) == Side::Manager)]
                    .push(used);
            }
        }
        examples
    }

    pub(super) fn schema(&self) -> SchemaId {
        self.target.schema
    }

    /// The harmless uses that a guard should spare: all but those that it is there to forbid.
    pub(super) fn to_spare(&self, side: usize) -> Vec<&Use> {
        let task = &*self.world.task;
        let is_aimed_at = |it: &Use| {
            !self.target.is_fatal && self.is_targeted(&it.state, &task.apply(&it.state, it.action))
        };
        self.optional[side].iter().filter(|it| !is_aimed_at(it)).collect()
    }

    /// The step of a witness that is to be forbidden.
    fn culprit_in(&self, witness: &[Move]) -> Option<Use> {
        let task = &*self.world.task;
        self.uses_in(witness)
            .into_iter()
            .rfind(|it| self.is_targeted(&it.state, &task.apply(&it.state, it.action)))
    }

    /// The same move where one fact of the target is another that does as well. A hunt finds the lantern left
    /// in one room, and the guard must hold for them all. Play need not be able to get to these states.
    fn variations(&self, used: &Use) -> Vec<Use> {
        let task = &*self.world.task;
        if self.world.is_solved() || !self.target.is_fatal {
            return Vec::new();
        }
        let mut variables = Vec::new();
        self.target.condition.visit(&mut |literal| variables.push(literal.variable()));
        let mut variations = Vec::new();
        for fact in
            variables.into_iter().unique().flat_map(|it| task.values(it)).take(MAX_VARIATIONS)
        {
            let state = task.state_from(|variable| {
                if variable == fact.variable() { fact } else { task.fact_of(&used.state, variable) }
                    .value()
            });
            if state != used.state
                && task.is_applicable(&state, used.action)
                && !task.holds(&state, &self.target.condition)
                && self.is_targeted(&state, &task.apply(&state, used.action))
            {
                variations.push(Use { state, action: used.action });
            }
        }
        variations
    }

    /// The harmless moves that a guard forbids, if there are any.
    pub(super) fn toll(&self, guard: &lifted::Formula) -> Option<Toll> {
        let task = &*self.world.task;
        for (side, optional) in [Side::Player, Side::Manager].into_iter().zip(&self.optional) {
            let allowed = features::where_it_holds(task, guard, &optional.iter().collect_vec());
            if let Some(first) = allowed.zeroes().next() {
                let share = allowed.count_zeroes(..) as f64 / optional.len() as f64;
                let example = Move { side, ..task.name_move(optional[first].action) };
                return Some(Toll::HarmlessMoves { share, example });
            }
        }
        None
    }

    /// Where no player is named, any move may be theirs.
    fn side(&self, action: ActionId) -> Side {
        let task = &self.world.task;
        if task.source.cast.has_player() { task.actions()[action].side } else { Side::Player }
    }

    fn is_targeted(&self, before: &[u64], after: &[u64]) -> bool {
        let holds = |state: &[u64]| self.world.task.holds(state, &self.target.condition);
        holds(after) && (self.target.is_fatal || !holds(before))
    }

    fn uses_in(&self, moves: &[Move]) -> Vec<Use> {
        let task = &*self.world.task;
        let path = task.retrace(moves);
        let uses = task.trace(&task.initial_state(), &path).into_iter().zip(path);
        let uses = uses.map(|(state, action)| Use { state, action });
        uses.filter(|it| task.actions()[it.action].schema == self.schema()).collect()
    }
}
