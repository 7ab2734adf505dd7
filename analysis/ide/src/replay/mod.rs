//! Plan files, checked and played step by step.

mod findings;
mod outdated;
mod witness_file;

use aem_diagnostics::{Diagnostic, FileId, Rule, Span, wording};
use aem_engine::report::WayIn;
use aem_engine::task::Formula;
use aem_engine::{ActionId, Move, Outcome, Report, State, StepFailure, Task};
use aem_semantics::lower::{PlanSource, PlanStep};
use aem_semantics::{DocumentKind, Name, ObjectId, SchemaId, World};
use itertools::Itertools;

pub(crate) use self::witness_file::Shown;
use crate::{Workspace, WorldFiles, db};

/// A step's action and objects, by their indices. Several actions can share a name.
type Instances = Vec<(SchemaId, Vec<ObjectId>)>;

/// How many states the steps of a plan may lead to at once, where actions share a name.
const MAX_BRANCHES: usize = 64;

#[derive(Default)]
pub(crate) struct Replay {
    /// The start, and then the state after each step that was taken.
    pub(crate) states: Vec<State>,
    pub(crate) actions: Vec<ActionId>,
    /// The action of the next step, and what stopped it.
    pub(crate) failure: Option<(SchemaId, StepFailure)>,
    is_too_ambiguous: bool,
}

fn resolve(world: &World, file: FileId, step: &PlanStep) -> Result<Instances, Box<Diagnostic>> {
    let (name, range) = &step.action;
    let error = |rule, range, message: String| {
        Box::new(Diagnostic::new(rule, Span::new(file, range), message))
    };
    let mut arguments = Vec::new();
    let named: Vec<SchemaId> = world.actions_named(name).collect();
    if named.is_empty() {
        let near = wording::nearest(name, world.actions.iter().map(|it| it.name.as_str()));
        return Err(error(Rule::UnknownName, *range, format!("there is no action `{name}`"))
            .did_you_mean(near)
            .into());
    }
    for (object, range) in &step.arguments {
        let Some(index) = world.find_object(object) else {
            let near = wording::nearest(object, world.objects.iter().map(|it| it.name.as_str()));
            return Err(error(Rule::UnknownName, *range, format!("there is no object `{object}`"))
                .did_you_mean(near)
                .into());
        };
        arguments.push(index);
    }
    let misfit = |schema: SchemaId| {
        let parameters = &world.actions[schema].parameters;
        if parameters.len() != arguments.len() {
            let takes = wording::count(parameters.len(), "argument");
            let message = format!("`{name}` takes {takes}, but is given {}", arguments.len());
            return Some(error(Rule::WrongArity, step.range, message));
        }
        let at = (0..parameters.len())
            .find(|&at| !world.objects[arguments[at]].is_of(&parameters[at].types))?;
        let (object, range) = &step.arguments[at];
        let wanted = &parameters[at];
        let message = format!("`{name}` needs `{wanted}` here, and `{object}` is not of that type");
        Some(error(Rule::FailedStep, *range, message))
    };
    match misfit(named[0]) {
        Some(error) if named.iter().all(|&schema| misfit(schema).is_some()) => Err(error),
        _ => Ok(named
            .into_iter()
            .filter(|&it| misfit(it).is_none())
            .map(|it| (it, arguments.clone()))
            .collect()),
    }
}

/// FF closes a plan with a step of its own, where the goal has alternatives.
fn steps_of<'p>(plan: &'p PlanSource, world: &World) -> &'p [PlanStep] {
    let is_own = |name: &Name| world.actions.iter().any(|action| action.name == *name);
    match &plan.steps[..] {
        [steps @ .., last] if last.action.0 == "reach-goal" && !is_own(&last.action.0) => steps,
        steps => steps,
    }
}

/// A state that the steps so far can lead to, with the last action and the index of the state before it.
type Branch = (State, Option<(ActionId, usize)>);

/// Takes steps until one cannot be read or taken, or the story ends. A step that names several actions can be any.
pub(crate) fn replay(task: &Task, plan: &PlanSource) -> Replay {
    let mut layers: Vec<Vec<Branch>> = vec![vec![(task.initial_state(), None)]];
    let mut replay = Replay::default();
    for step in steps_of(plan, &task.world) {
        let Ok(choices) = resolve(&task.world, plan.file, step) else { break };
        let mut next = Vec::<Branch>::new();
        let mut stuck = None;
        for (index, (state, _)) in layers[layers.len() - 1].iter().enumerate() {
            if task.outcome(state) != Outcome::Ongoing {
                continue;
            }
            for (schema, arguments) in &choices {
                match task.applicable_instance(state, *schema, arguments) {
                    Some(action) => next.push((task.apply(state, action), Some((action, index)))),
                    None => stuck = stuck.or(Some((state, *schema, arguments))),
                }
            }
        }
        next.sort_by(|left, right| left.0.cmp(&right.0));
        next.dedup_by(|left, right| left.0 == right.0);
        replay.is_too_ambiguous = next.len() > MAX_BRANCHES;
        if next.is_empty()
            && let Some((state, schema, arguments)) = stuck
        {
            replay.failure = Some((schema, task.why_not(state, schema, arguments)));
        }
        if next.is_empty() || replay.is_too_ambiguous {
            break;
        }
        layers.push(next);
    }
    let wins = |(state, _): &Branch| task.outcome(state) == Outcome::Win;
    let mut index = layers[layers.len() - 1].iter().position(wins).unwrap_or(0);
    for mut layer in layers.into_iter().rev() {
        let (state, origin) = layer.swap_remove(index);
        replay.states.push(state);
        if let Some((action, before)) = origin {
            replay.actions.push(action);
            index = before;
        }
    }
    replay.states.reverse();
    replay.actions.reverse();
    replay
}

/// The dead-ends that are known, by the findings that describe them.
pub(crate) struct KnownDeadEnds<'r>(Vec<(Formula, &'r WayIn)>);

impl<'r> KnownDeadEnds<'r> {
    pub(crate) fn new(task: &Task, report: &'r Report) -> Self {
        // What no motive would mend comes first.
        let ways_in = report.ways_in.iter().sorted_by_key(|it| it.missing_motive.is_some());
        Self(ways_in.filter_map(|it| Some((task.number_formula(&it.formula)?, it))).collect())
    }

    pub(crate) fn describing(&self, task: &Task, state: &[u64]) -> Option<&'r WayIn> {
        self.0.iter().find(|(formula, _)| task.holds(state, formula)).map(|(_, way_in)| *way_in)
    }
}

impl Replay {
    /// The first step that ends in a known dead-end, and the finding that describes it.
    pub(crate) fn first_dead_end<'r>(
        &self,
        task: &Task,
        report: &'r Report,
    ) -> Option<(usize, &'r WayIn)> {
        let known = KnownDeadEnds::new(task, report);
        let mut states = self.states.iter().skip(1).enumerate();
        states.find_map(|(step, state)| Some((step, known.describing(task, state)?)))
    }
}

impl Workspace {
    pub(crate) fn plan(&self, file: FileId) -> &PlanSource {
        db::plan(&self.db, self.source(file))
    }

    /// A plan's steps, or the number of the first that cannot be taken.
    pub fn plan_actions(&self, file: FileId, task: &Task) -> Result<Vec<ActionId>, usize> {
        let plan = self.plan(file);
        let Replay { states, actions, .. } = replay(task, plan);
        let is_over = states.last().is_some_and(|it| task.outcome(it) != Outcome::Ongoing);
        if !plan.notes.has_fault()
            && (is_over || actions.len() == steps_of(plan, &task.world).len())
        {
            Ok(actions)
        } else {
            Err(actions.len() + 1)
        }
    }

    /// Those of a plan that replays to a win. Under an `:htn` only the engine can tell, so it gets every plan.
    pub(crate) fn walkthrough(&self, file: FileId, task: &Task) -> Option<Vec<Move>> {
        let Replay { states, actions, .. } = replay(task, self.plan(file));
        let may_win = task.outcome(states.last()?) == Outcome::Win
            || !task.source.formalism().wins_by_state();
        if may_win { Some(task.name_path(&actions)) } else { None }
    }

    /// A plan file, with the headers that tie it to its world.
    pub fn plan_text(&self, world: WorldFiles, steps: &[String]) -> String {
        let header = |kind: DocumentKind, file: Option<FileId>| {
            Some(format!(";;!{}: {}", kind.keyword(), self.header(file?, kind)?.name.as_ref()?))
        };
        let headers = [
            header(DocumentKind::Domain, Some(world.domain)),
            header(DocumentKind::Problem, world.problem),
        ];
        headers.iter().flatten().chain(steps).map(|line| format!("{line}\n")).collect()
    }
}
