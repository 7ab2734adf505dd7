//! Brings preconditions into the form of plain facts, as far as that keeps them small: derived atoms
//! give way to their definitions, and an action with a disjunction becomes one for each case.

use itertools::Itertools;

use crate::task::{Action, Condition, Formula, Literal, Rules};
use crate::{ActionId, Budget, Stop, Task};

/// The most literals that may be looked at to replace one derived atom, and that may be left of them.
const MAX_READ: usize = 400;
const MAX_KEPT: usize = 24;
const MAX_CASES: usize = 8;

struct Definitions<'t> {
    /// By variable. One that is basic, or that is derived from itself, has none.
    bodies: Vec<Option<Formula>>,
    task: &'t Task,
}

/// The task over the same variables, with the original of each of its actions.
pub(super) fn normalise(task: &Task, budget: &mut Budget) -> Result<(Task, Vec<ActionId>), Stop> {
    let definitions = Definitions::new(task);
    let mut actions = Vec::new();
    let mut origins = Vec::new();
    for (id, action) in task.actions().iter_enumerated() {
        let mut work = 600 + 60 * action.conditions().map(Condition::size).sum::<usize>();
        let precondition =
            definitions.inline(&action.precondition.to_formula(), &action.precondition, &mut work);
        for precondition in Condition::new([precondition]).into_iter().flat_map(cases) {
            work += 100 * action.writes().count();
            actions.push(definitions.action(action, precondition, &mut work));
            origins.push(id);
        }
        budget.spend(work)?;
    }
    let mut rules = Rules { actions: actions.into(), ..task.rules.clone() };
    let endings = rules.endings.iter_mut().map(|(condition, _)| condition);
    for formula in rules.goal.iter_mut().chain(endings) {
        *formula = definitions.inline(formula, &Condition::default(), &mut 0);
    }
    let mut normal = task.with_rules(rules);
    let read = normal.story_variables();
    let mut rules = std::mem::take(&mut normal.rules);
    rules.axioms.retain(|axiom| read[axiom.variable]);
    Ok((task.with_rules(rules), origins))
}

impl<'t> Definitions<'t> {
    fn new(task: &'t Task) -> Self {
        let mut bodies = vec![None; task.variables.len()];
        for axiom in task.strata().filter(|it| !it.is_recursive).flat_map(|it| it.axioms) {
            let body: &mut Option<Formula> = &mut bodies[axiom.variable];
            *body =
                Some(Formula::any(body.take().into_iter().chain([axiom.condition.to_formula()])));
        }
        Self { bodies, task }
    }

    fn action(&self, action: &Action, precondition: Condition, work: &mut usize) -> Action {
        let mut action = Action { precondition, ..action.clone() };
        let mut inline = |when: &mut Option<Box<Condition>>| {
            let Some(condition) = when.take() else { return true };
            let inlined = self.inline(&condition.to_formula(), &action.precondition, work);
            *when = Condition::new([inlined]).map(Box::new);
            when.is_some()
        };
        action.effects.retain_mut(|effect| inline(&mut effect.when));
        action.updates.retain_mut(|update| inline(&mut update.when));
        action.simplify_conditions();
        action
    }

    /// Where the facts of `given` hold.
    fn inline(&self, formula: &Formula, given: &Condition, work: &mut usize) -> Formula {
        let spent = std::cell::Cell::new(0);
        let inlined = formula.rewritten(&|literal| {
            let mut read = 0;
            let expanded = self.expand_atom(literal, given, &mut read);
            spent.set(spent.get() + 40 * read);
            expanded.filter(|it| it.size() <= MAX_KEPT).unwrap_or(Formula::Literal(literal))
        });
        *work += spent.get();
        // To deny one of two values is to say the other.
        inlined.rewritten(&|literal| match self.task.facts_of(literal).exactly_one() {
            Ok(fact) => Formula::is(fact),
            Err(_) => Formula::Literal(literal),
        })
    }

    /// `None` for one that has no definition, or too long a one.
    fn expand_atom(
        &self,
        literal: Literal,
        given: &Condition,
        read: &mut usize,
    ) -> Option<Formula> {
        let holds = self.expand(self.bodies[literal.variable()].as_ref()?, given, read)?;
        Some(if literal.is_true() { holds } else { holds.negated() })
    }

    fn expand(&self, formula: &Formula, given: &Condition, read: &mut usize) -> Option<Formula> {
        let (parts, is_conjunction) = match formula {
            Formula::All(parts) => (parts, true),
            Formula::Any(parts) => (parts, false),
            Formula::Literal(literal) => {
                *read += 1;
                let variable = literal.variable();
                return match given.value_of(variable as u32) {
                    _ if *read > MAX_READ => None,
                    _ if self.bodies[variable].is_some() => self.expand_atom(*literal, given, read),
                    Some(value) if !self.task.variables[variable].is_derived => {
                        Some(Formula::constant(literal.allows(value as usize)))
                    }
                    _ => Some(formula.clone()),
                };
            }
        };
        let parts: Option<Vec<Formula>> =
            parts.iter().map(|it| self.expand(it, given, read)).collect();
        Some(Formula::join(is_conjunction, parts?))
    }
}

/// Conditions of which one holds just where this does.
fn cases(condition: Condition) -> Vec<Condition> {
    let count = |part: &Formula| if let Formula::Any(ways) = part { ways.len() } else { 1 };
    let is_worth_it = |part: &Formula| {
        let mut has_fact = false;
        part.visit(&mut |literal| has_fact |= literal.fact().is_some());
        has_fact && (2..=MAX_CASES).contains(&count(part))
    };
    let mut done = Vec::new();
    let mut pending = vec![condition];
    while let Some(mut condition) = pending.pop() {
        let room = MAX_CASES.saturating_sub(done.len() + pending.len());
        let Some(position) =
            condition.rest.iter().position(|it| is_worth_it(it) && count(it) <= room)
        else {
            done.push(condition);
            continue;
        };
        if let Formula::Any(ways) = condition.rest.remove(position) {
            let ways = ways.into_iter().rev().unique();
            pending.extend(ways.filter_map(|way| Condition::new([condition.to_formula(), way])));
        }
    }
    done
}
