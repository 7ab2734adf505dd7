//! Grounds a network from the top down. A method's free parameters are bound one at a time, and each
//! condition and action is tried as soon as its variables are bound.

use aem_semantics::network as lifted;
use aem_semantics::{Atom, Name, ObjectId, Parameter, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Compound, CompoundId, Htn, Method, Network, Role, Subtask};
use crate::explain::binding::{self, Binding};
use crate::explain::evaluator::BYTES_PER_LOOK_UP;
use crate::mutexes::Mutexes;
use crate::task::Formula;
use crate::{ActionId, Budget, Stop, Task};

const WORK_PER_CHECK: usize = 150;
const BYTES_PER_METHOD: usize = 600;

enum Check<'w> {
    Condition(&'w aem_semantics::Formula),
    Action(&'w Atom),
}

struct Grounder<'a> {
    task: &'a Task,
    mutexes: Option<Mutexes<'a>>,
    budget: &'a mut Budget,
    network: Network,
    numbers: FxHashMap<(Name, Vec<ObjectId>), CompoundId>,
    /// In the preconditions of the methods so far.
    literals: usize,
}

/// One lifted method, for one ground task.
struct Attempt<'w> {
    source: &'w lifted::Method,
    schema: Option<usize>,
    task: CompoundId,
    free: Vec<&'w Parameter>,
    /// What can be tried once so many of the `free` parameters are bound.
    checks: Vec<Vec<Check<'w>>>,
}

impl Network {
    pub fn new(task: &Task, budget: &mut Budget) -> Result<Self, Stop> {
        let source = &task.source.network;
        let mutexes = budget.share(0.04, |it| Mutexes::compute(task, it)).ok();
        let mut grounder = Grounder {
            task,
            mutexes,
            budget,
            network: Self::default(),
            numbers: FxHashMap::default(),
            literals: 0,
        };
        if let Some(htn) = &source.htn {
            let goal = aem_semantics::Formula::And(htn.goal.clone());
            let goal = task.ground_formula(&goal, &mut Binding::new(), grounder.budget)?;
            grounder.network.htn = Some(Htn { root: grounder.anonymous(&htn.root)?, goal });
        }
        for part in &source.casting.roles {
            let reactions = part.reactions.iter().map(|it| grounder.top(it)).try_collect()?;
            let role = Role { task: grounder.top(&part.task)?, reactions };
            grounder.network.roles.push(role);
        }
        let methods = source
            .methods
            .iter()
            .enumerate()
            .filter_map(|it| Some((it.1.task.as_ref()?.predicate.name(), it)))
            .into_group_map();
        for id in (0..).map(CompoundId::new) {
            let Some(Compound { name, .. }) = grounder.network.tasks.get(id) else { break };
            for &(schema, method) in methods.get(name).into_iter().flatten() {
                grounder.instantiate(method, Some(schema), id)?;
            }
        }
        grounder.network.settle_costs();
        Ok(grounder.network)
    }
}

impl Grounder<'_> {
    fn anonymous(&mut self, method: &lifted::Method) -> Result<CompoundId, Stop> {
        let id = self.network.tasks.push_and_get_key(Compound::default());
        self.instantiate(method, None, id).map(|()| id)
    }

    /// A task for what a role names, even if that is an action.
    fn top(&mut self, call: &Atom) -> Result<CompoundId, Stop> {
        match self.subtask(call, &Binding::new()) {
            Some(Subtask::Task(id)) => Ok(id),
            _ => self.anonymous(&lifted::Method {
                name: Name::default(),
                parameters: Vec::new(),
                task: None,
                precondition: Vec::new(),
                subtasks: vec![call.clone()],
            }),
        }
    }

    fn action(&self, call: &Atom, binding: &Binding) -> Option<ActionId> {
        let task = self.task;
        let arguments = binding::arguments(&self.task.world, call, binding)?;
        let mut schemas = task.source.actions_named(call.predicate.name());
        let action = schemas.find_map(|schema| task.find_action(schema, &arguments))?;
        self.mutexes
            .as_ref()
            .is_none_or(|it| it.allows(&task.actions()[action].precondition))
            .then_some(action)
    }

    fn subtask(&mut self, call: &Atom, binding: &Binding) -> Option<Subtask> {
        let world = &self.task.world;
        let Some(parameters) = self.task.source.network.tasks.get(call.predicate.name()) else {
            return self.action(call, binding).map(Subtask::Action);
        };
        let arguments = binding::arguments(world, call, binding)?;
        let tasks = &mut self.network.tasks;
        if !parameters.iter().zip(&arguments).all(|(own, &it)| world.objects[it].is_of(&own.types))
        {
            return None;
        }
        let id = self.numbers.entry((call.predicate.name().clone(), arguments)).or_insert_with_key(
            |(name, arguments)| {
                tasks.push_and_get_key(Compound {
                    name: name.clone(),
                    arguments: arguments.clone(),
                    ..Compound::default()
                })
            },
        );
        Some(Subtask::Task(*id))
    }

    fn instantiate(
        &mut self,
        source: &lifted::Method,
        schema: Option<usize>,
        task: CompoundId,
    ) -> Result<(), Stop> {
        let world = &self.task.world;
        let mut binding = Binding::new();
        self.budget.spend(10 * WORK_PER_CHECK)?;
        for (term, &object) in
            source.task.iter().flat_map(|it| &it.arguments).zip(&self.network.tasks[task].arguments)
        {
            let fits = match term {
                Term::Object(name) => world.objects[object].name == *name,
                Term::Variable(it) => {
                    *binding.entry(it.slot).or_insert(object) == object
                        && world.objects[object].is_of(&source.parameters[it.slot].types)
                }
            };
            if !fits {
                return Ok(());
            }
        }
        let free = source
            .parameters
            .iter()
            .filter(|it| !binding.contains_key(&it.variable.slot))
            .collect_vec();
        let depth =
            |term: &Term| free.iter().position(|it| it.term() == *term).map_or(0, |it| it + 1);
        let mut checks = (0..=free.len()).map(|_| Vec::new()).collect_vec();
        for part in &source.precondition {
            checks[part.terms().into_iter().map(depth).max().unwrap_or(0)]
                .push(Check::Condition(part));
        }
        for call in source
            .subtasks
            .iter()
            .filter(|it| !self.task.source.network.tasks.contains_key(it.predicate.name()))
        {
            checks[call.arguments.iter().map(depth).max().unwrap_or(0)].push(Check::Action(call));
        }
        self.bind(&Attempt { source, schema, task, free, checks }, 0, &mut binding, &mut Vec::new())
    }

    fn bind(
        &mut self,
        attempt: &Attempt<'_>,
        depth: usize,
        binding: &mut Binding,
        parts: &mut Vec<Formula>,
    ) -> Result<(), Stop> {
        self.budget.spend(WORK_PER_CHECK * (1 + attempt.checks[depth].len()))?;
        for check in &attempt.checks[depth] {
            let is_possible = match check {
                Check::Action(call) => self.action(call, binding).is_some(),
                Check::Condition(part) => {
                    parts.push(self.task.ground_formula(part, binding, self.budget)?);
                    !parts[parts.len() - 1].is_constant(false)
                }
            };
            if !is_possible {
                return Ok(());
            }
        }
        let Some(parameter) = attempt.free.get(depth) else {
            return self.add(attempt, binding, Formula::all(parts.iter().cloned()));
        };
        let task = self.task;
        let known = parts.len();
        for object in task.world.objects_of(&parameter.types) {
            binding.insert(parameter.variable.slot, object);
            parts.truncate(known);
            self.bind(attempt, depth + 1, binding, parts)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        &Attempt { source, schema, task, .. }: &Attempt<'_>,
        binding: &Binding,
        precondition: Formula,
    ) -> Result<(), Stop> {
        self.budget.spend(WORK_PER_CHECK * (precondition.size() + 2 * source.subtasks.len()))?;
        if self.mutexes.as_ref().is_none_or(|it| it.allows_formula(&precondition))
            && let Some(subtasks) =
                source.subtasks.iter().map(|it| self.subtask(it, binding)).collect()
        {
            self.literals += precondition.size();
            let arguments = binding.values().copied().take(source.parameters.len()).collect();
            self.network.tasks[task].methods.push(self.network.methods.next_key());
            self.network.methods.push(Method {
                schema,
                task,
                arguments,
                precondition,
                subtasks,
                cost: None,
            });
        }
        let nodes = self.network.methods.len() + self.network.tasks.len();
        self.budget.fit(BYTES_PER_METHOD * nodes + BYTES_PER_LOOK_UP * self.literals)
    }
}
