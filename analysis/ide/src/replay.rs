//! Plan files, checked and played step by step.

use aem_diagnostics::{Diagnostic, FileId, Rule, Span, wording};
use aem_engine::report::WayIn;
use aem_engine::{ActionId, Move, Outcome, Report, State, StepFailure, Task};
use aem_semantics::lower::{Plan, PlanStep};
use aem_semantics::{DocumentKind, World};

use crate::{Analysis, Workspace, WorldFiles, db};

/// A step's action and objects, by their indices. Several actions can share a name.
type Resolved = Vec<(usize, Vec<u32>)>;

pub(crate) struct Replay {
    /// The start, and then the state after each step that was taken.
    pub(crate) states: Vec<State>,
    pub(crate) actions: Vec<ActionId>,
    /// The action of the next step, and what stopped it.
    pub(crate) failure: Option<(usize, StepFailure)>,
}

fn resolve(world: &World, file: FileId, step: &PlanStep) -> Result<Resolved, Box<Diagnostic>> {
    let (name, range) = &step.action;
    let error = |rule, range, message: String| {
        Box::new(Diagnostic::new(rule, Span::new(file, range), message))
    };
    let mut arguments = Vec::new();
    let named: Vec<usize> =
        (0..world.actions.len()).filter(|&it| world.actions[it].name == *name).collect();
    if named.is_empty() {
        let near = wording::nearest(name, world.actions.iter().map(|it| it.name.as_str()));
        return Err(error(Rule::UnknownName, *range, format!("there is no action `{name}`"))
            .did_you_mean(near)
            .into());
    }
    for (object, range) in &step.arguments {
        let Some(index) = world.object_index(object) else {
            let near = wording::nearest(object, world.objects.iter().map(|it| it.name.as_str()));
            return Err(error(Rule::UnknownName, *range, format!("there is no object `{object}`"))
                .did_you_mean(near)
                .into());
        };
        arguments.push(index as u32);
    }
    let misfit = |schema: usize| {
        let parameters = &world.actions[schema].parameters;
        if parameters.len() != arguments.len() {
            let takes = wording::count(parameters.len(), "argument");
            let message = format!("`{name}` takes {takes}, but is given {}", arguments.len());
            return Some(error(Rule::WrongArity, step.range, message));
        }
        let at = (0..parameters.len())
            .find(|&at| !world.objects[arguments[at] as usize].is_of(&parameters[at].types))?;
        let ((object, range), wanted) = (&step.arguments[at], &parameters[at]);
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

/// Takes steps until one cannot be read or taken, or the story ends.
pub(crate) fn replay(task: &Task, plan: &Plan) -> Replay {
    let mut replay =
        Replay { states: vec![task.initial_state()], actions: Vec::new(), failure: None };
    for step in &plan.steps {
        let state = &replay.states[replay.states.len() - 1];
        let Some(choices) = resolve(&task.world, plan.file, step)
            .ok()
            .filter(|_| task.outcome(state) == Outcome::Ongoing)
        else {
            break;
        };
        let attempts = choices
            .iter()
            .map(|(schema, it)| task.take_step(state, *schema, it).map_err(|why| (*schema, why)));
        match attempts.min_by_key(Result::is_err) {
            Some(Ok(action)) => {
                replay.states.push(task.apply(state, action));
                replay.actions.push(action);
            }
            failure => {
                replay.failure = failure.and_then(Result::err);
                break;
            }
        }
    }
    replay
}

impl Replay {
    /// The first step that ends in a known dead-end, and the finding that describes it.
    pub(crate) fn fall<'r>(&self, task: &Task, report: &'r Report) -> Option<(usize, &'r WayIn)> {
        self.states.iter().skip(1).enumerate().find_map(|(step, state)| {
            Some((
                step,
                report.ways_in.iter().find(|way_in| task.is_true_in(state, &way_in.formula))?,
            ))
        })
    }
}

impl Workspace {
    pub(crate) fn plan(&self, file: FileId) -> &Plan {
        db::plan(&self.db, self.source(file))
    }

    /// A plan's steps, or the number of the first that cannot be taken.
    pub fn plan_actions(&self, file: FileId, task: &Task) -> Result<Vec<ActionId>, usize> {
        let (plan, actions) = (self.plan(file), replay(task, self.plan(file)).actions);
        let is_over = task
            .trace(&task.initial_state(), &actions)
            .last()
            .is_some_and(|it| task.outcome(it) != Outcome::Ongoing);
        if !plan.notes.has_fault() && (is_over || actions.len() == plan.steps.len()) {
            Ok(actions)
        } else {
            Err(actions.len() + 1)
        }
    }

    /// Those of a plan that replays to a win.
    pub(crate) fn winning_moves(&self, file: FileId, task: &Task) -> Option<Vec<Move>> {
        let Replay { states, actions, .. } = replay(task, self.plan(file));
        (task.outcome(states.last()?) == Outcome::Win).then(|| task.name_path(&actions))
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

    pub(crate) fn plan_findings(
        &self,
        file: FileId,
        files: WorldFiles,
        analysis: Option<&Analysis>,
    ) -> Vec<Diagnostic> {
        let (plan, pieces) = (self.plan(file), self.pieces(files));
        let mut found: Vec<_> = plan
            .notes
            .diagnostics
            .iter()
            .filter(|it| !self.echoes_syntax_error(it))
            .cloned()
            .collect();
        let Some(world) = &pieces.linked.world else { return found };
        found.extend(
            plan.steps.iter().filter_map(|step| resolve(world, file, step).err()).map(|it| *it),
        );
        let Some((task, report)) =
            analysis.and_then(Analysis::grounded).filter(|_| !plan.notes.has_fault())
        else {
            return found;
        };

        let replay = replay(task, plan);
        let taken = replay.states.len() - 1;
        let at = |step: usize| Span::new(file, plan.steps[step].range);
        let fall = replay.fall(task, report);
        if let Some((step, way_in)) = fall {
            let diagnostic = Diagnostic::new(
                Rule::DeadEndStep,
                at(step),
                format!(
                    "after step {} the story cannot be won{}",
                    step + 1,
                    if way_in.excuse.is_some() {
                        " by characters who act on their intentions"
                    } else {
                        ""
                    }
                ),
            );
            let action = Span::new(files.domain, pieces.domain.actions[way_in.schema].name);
            let mut diagnostic = diagnostic.label(action, "see the finding on this action");
            if report.shortfall.as_ref().is_some_and(|it| !it.found_every_way_in) {
                diagnostic = diagnostic.note("Not all of this world's dead-ends are known, so it may have been lost at an earlier step.");
            }
            found.push(diagnostic);
        }
        let is_over = task.outcome(&replay.states[taken]) != Outcome::Ongoing;
        if let Some((schema, failure)) = &replay.failure {
            let (number, action) = (taken + 1, &pieces.domain.actions[*schema]);
            let failed = Diagnostic::new(
                Rule::FailedStep,
                at(taken),
                format!("step {number} fails: {failure}"),
            );
            found.push(match failure {
                StepFailure::Precondition { part, .. } => failed.label(
                    Span::new(files.domain, action.precondition[*part]),
                    "this precondition",
                ),
                StepFailure::Undefined => {
                    failed.label(Span::new(files.domain, action.name), "in this action")
                }
                StepFailure::Unmotivated(_) => {
                    let message = format!(
                        "step {number} is possible, but {failure} within intention depth {}",
                        world.intention_depth
                    );
                    Diagnostic::new(Rule::Unmotivated, at(taken), message)
                }
            });
        } else if let Some(fluent) = task.outgrown(&replay.states[taken]) {
            let message = format!(
                "step {taken} takes `{fluent}` past the values that aem follows, so the plan is replayed no further"
            );
            found.push(Diagnostic::new(Rule::Incomplete, at(taken - 1), message));
        } else if is_over && taken < plan.steps.len() {
            found.push(Diagnostic::new(
                Rule::UnfinishedPlan,
                at(taken),
                "the story has ended before this step",
            ));
        } else if !is_over && taken == plan.steps.len() && fall.is_none() {
            let mut goal = world.goal.iter().flatten().chain(&world.network.goal);
            let unmet = goal.find(|it| !task.is_true_in(&replay.states[taken], it));
            if unmet.is_none() && world.network.root.is_some() {
                return found;
            }
            let reason = unmet.map(|part| format!(": `{part}` does not hold")).unwrap_or_default();
            found.push(Diagnostic::new(
                Rule::UnfinishedPlan,
                taken.checked_sub(1).map_or(Span::start_of(file), at),
                format!("the plan stops before the story ends{reason}"),
            ));
        }
        found
    }
}
