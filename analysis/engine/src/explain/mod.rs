//! Why a goal or a precondition never holds, in terms of what the author wrote.
//!
//! Grounding leaves out all that cannot happen, so the reason has to be found on the lifted world:
//! take a literal that never holds, find the actions that would bring it about, and for each the
//! precondition that stops it. That is another literal that never holds. The trail ends at one that
//! nothing provides, at two that exclude each other, or in a circle.

pub(crate) mod binding;
pub(crate) mod evaluator;
mod goal;
pub(crate) mod loss;
mod obstacle;

use std::cell::Cell;
use std::iter::repeat;

use aem_semantics::{Atom, Formula, Name, Parameter, SchemaId, Term};
use rustc_hash::FxHashSet;

use self::binding::Binding;
use self::evaluator::{Evaluator, Knowledge};
use self::obstacle::Obstacle;
use crate::mutexes::Mutexes;
use crate::report::{Need, Provider, Reason, Root};
use crate::task::{Literal, Reading};
use crate::{Task, task};

/// How many literals a trail may visit, and how many atoms may be looked up on the way.
const MAX_LITERALS: usize = 5000;
const MAX_LOOK_UPS: usize = 800_000;
/// The look-ups of all the trails of one world.
const RESERVE: usize = 6_000_000;

pub(crate) struct Explainer<'a> {
    task: &'a Task,
    knowledge: Knowledge<'a>,
    /// The predicates that something can make true, and those that something can make false.
    changes: FxHashSet<(&'a Name, bool)>,
    look_ups_left: Cell<usize>,
    reserve: Cell<usize>,
}

/// One way to bring a literal about.
struct Way<'w> {
    provider: Provider,
    /// The atom, where the literal is one.
    adds: Option<Atom>,
    variables: Vec<Parameter>,
    /// The action's precondition, and then the effect's condition.
    parts: Vec<&'w Formula>,
    own_parts: usize,
    binding: Binding,
}

impl Way<'_> {
    /// The variables that the wanted literal leaves open.
    fn unbound(&self) -> Vec<Parameter> {
        let mut unbound = self.variables.clone();
        unbound.retain(|it| !self.binding.contains_key(&it.variable.slot));
        unbound
    }
}

impl<'a> Explainer<'a> {
    pub(crate) fn new(task: &'a Task, mutexes: Option<&'a Mutexes<'a>>) -> Self {
        Self::knowing(task, Knowledge::Possibility(mutexes))
    }

    fn knowing(task: &'a Task, knowledge: Knowledge<'a>) -> Self {
        let effects = task.world.schemas().flat_map(|action| &action.effects);
        let written = effects.flat_map(|it| {
            it.adds.iter().zip(repeat(true)).chain(it.deletes.iter().zip(repeat(false)))
        });
        let derived = task.world.strata.keys().flat_map(|name| [(name, true), (name, false)]);
        let changes =
            written.map(|(atom, adds)| (atom.predicate.name(), adds)).chain(derived).collect();
        Self { task, knowledge, changes, look_ups_left: Cell::new(0), reserve: Cell::new(RESERVE) }
    }

    /// Whether the formula holds at the start if it ever does.
    fn is_given(&self, formula: &Formula) -> bool {
        let mut is_given = formula.fluents().is_empty();
        formula.visit_atoms(true, &mut |atom, positive| {
            is_given &= !self.changes.contains(&(atom.predicate.name(), positive));
        });
        is_given
    }

    fn allows(&self, formula: &task::Formula) -> bool {
        self.evaluator(0).allows(formula)
    }

    fn evaluator(&self, look_ups: usize) -> Evaluator<'a> {
        Evaluator::new(self.task, self.knowledge, look_ups)
    }

    /// Runs `ask` with an evaluator that knows which literals can ever hold.
    fn with_evaluator<T>(&self, ask: impl FnOnce(&Evaluator<'_>) -> T) -> T {
        let evaluator = self.evaluator(self.look_ups_left.get());
        let answer = ask(&evaluator);
        self.look_ups_left.set(evaluator.look_ups_left());
        answer
    }

    /// Begins another trail, with what the last one left unused and a part of the reserve.
    fn refill(&self) {
        let all = self.reserve.get() + self.look_ups_left.get();
        self.look_ups_left.set(MAX_LOOK_UPS.min(all / 2));
        self.reserve.set(all - self.look_ups_left.get());
    }

    fn is_spent(&self) -> bool {
        self.look_ups_left.get() == 0
    }

    /// Why no instance of an action is ever applicable.
    pub(crate) fn action(&self, schema: SchemaId) -> Reason {
        self.refill();
        let action = &self.task.world.actions[schema];
        let parts: Vec<&Formula> = action.precondition.iter().collect();
        let variables = action.parameters.clone();
        let own_parts = parts.len();
        let way = Way {
            provider: Provider::Action(schema),
            adds: None,
            variables,
            parts,
            own_parts,
            binding: Binding::new(),
        };
        match self.obstacle(&way) {
            Obstacle::Part { part, examples, .. } => self.follow(part, examples),
            Obstacle::Root(parts, root) => Reason {
                readings: self.readings(&Formula::TRUE, &root),
                ..Reason::plain(parts, root)
            },
        }
    }

    /// A breadth-first search from the `wanted` literals, for the most telling end of a trail.
    fn follow(&self, part: usize, wanted: Vec<Formula>) -> Reason {
        let mut seen: FxHashSet<Formula> = wanted.iter().cloned().collect();
        let start = |formula| Link { formula, from: None, pattern: None, variety: 0 };
        let mut links: Vec<Link> = wanted.into_iter().map(start).collect();
        let mut next = 0;
        let mut is_circular = true;
        let mut ends = Vec::new();
        while next < links.len() && next < MAX_LITERALS && !self.is_spent() {
            let current = next;
            let link = links[next].clone();
            next += 1;
            let Some((atom, positive)) = link.formula.as_literal() else {
                ends.push((current, Root::Never));
                continue;
            };
            let ways = self.ways(atom, positive);
            if ways.is_empty() {
                ends.push((current, Root::Unprovided));
            }
            let mut obstacles: Vec<_> = ways.iter().map(|way| (way, self.obstacle(way))).collect();
            // That `slide` needs a chute is no news if the room has a door.
            if obstacles.iter().any(|(_, obstacle)| !obstacle.is_structural()) {
                obstacles.retain(|(_, obstacle)| !obstacle.is_structural());
            }
            for (way, obstacle) in obstacles {
                let further = |part: Option<usize>, formula: Formula| Link {
                    pattern: part
                        .map(|it| {
                            binding::substitute(&self.task.world, way.parts[it], &way.binding)
                        })
                        .filter(|it| *it != formula && it.as_literal().is_some()),
                    formula,
                    from: Some((current, way.provider, part.filter(|&it| it < way.own_parts))),
                    variety: link.variety
                        + usize::from(link.from.is_none_or(|it| it.1 != way.provider)),
                };
                match obstacle {
                    Obstacle::Part { part, examples, .. } => {
                        let fresh = examples.into_iter().filter(|it| seen.insert(it.clone()));
                        links.extend(fresh.map(|example| further(Some(part), example)));
                    }
                    Obstacle::Root(parts, Root::Exclusive(left, right)) => {
                        links.push(further(
                            parts.last().copied(),
                            Formula::And(vec![left.clone(), right.clone()]),
                        ));
                        ends.push((links.len() - 1, Root::Exclusive(left, right)));
                    }
                    Obstacle::Root(_, root @ Root::EmptyType(_)) if ways.len() == 1 => {
                        ends.push((current, root));
                    }
                    Obstacle::Root(..) => is_circular = false,
                }
            }
        }
        let root = if is_circular && next == links.len() { Root::Circular } else { Root::Never };
        let open_ends = (0..links.len()).map(|link| (link, root.clone()));
        let best =
            ends.into_iter().chain(open_ends).rev().max_by_key(|(end, _)| links[*end].variety);
        let Some((end, root)) = best else { return Reason::plain(vec![part], Root::Never) };
        // Where any of several objects would have done, what one of them lacks is beside the point.
        let parent = links[end].from.map(|(parent, ..)| parent);
        for example in parent.into_iter().chain([end]).filter(|_| root == Root::Unprovided) {
            if let Some(pattern) = links[example].pattern.clone()
                && links.iter().filter(|it| it.from == links[example].from).count() > 1
            {
                links[example].formula = pattern;
                return trail(part, &links, example, Root::Unfilled);
            }
        }
        Reason {
            readings: self.readings(&links[end].formula, &root),
            ..trail(part, &links, end, root)
        }
    }

    /// The values that the fluents of a failing comparison can have, where it is needed.
    fn readings(&self, last: &Formula, root: &Root) -> Vec<Reading> {
        let (comparison, context) = match root {
            Root::Exclusive(left, right) if right.compared_fluents().is_empty() => (left, right),
            Root::Exclusive(left, right) => (right, left),
            _ => (last, &Formula::TRUE),
        };
        let Some(context) = self.task.number_formula(context) else { return Vec::new() };
        let possible_run = |variable: usize| {
            let values = Vec::from_iter(0..self.task.variables[variable].size());
            let can_be = |run| {
                let literal = task::Formula::Literal(Literal::within(variable, run));
                self.allows(&task::Formula::all([context.clone(), literal]))
            };
            let first = values.partition_point(|&value| !can_be(0..value + 1));
            let end = values.partition_point(|&value| can_be(value..values.len()));
            first..=end.saturating_sub(1)
        };
        let fluents = comparison.compared_fluents().into_iter();
        fluents.filter_map(|fluent| self.task.reading(fluent, possible_run)).collect()
    }

    fn ways(&self, atom: &Atom, positive: bool) -> Vec<Way<'a>> {
        let world = &*self.task.world;
        let unify = |pattern: &[Term], variables: &[Parameter]| {
            let mut binding = Binding::new();
            let fits = pattern.len() == atom.arguments.len()
                && pattern.iter().zip(&atom.arguments).all(|(term, wanted)| {
                    let Some(object) = binding::object(world, wanted, &Binding::new()) else {
                        return true;
                    };
                    let Term::Variable(variable) = term else { return term == wanted };
                    let mut declared = variables.iter().filter(|it| it.variable == *variable);
                    declared.all(|it| world.objects[object].is_of(&it.types))
                        && *binding.entry(variable.slot).or_insert(object) == object
                });
            fits.then_some(binding)
        };
        let mut ways = Vec::new();
        for (schema, action) in world.schemas_with_ids() {
            for effect in &action.effects {
                let written = if positive { &effect.adds } else { &effect.deletes };
                for pattern in written.iter().filter(|it| it.predicate == atom.predicate) {
                    let variables = [&action.parameters[..], &effect.variables].concat();
                    let Some(binding) = unify(&pattern.arguments, &variables) else { continue };
                    let parts = action.precondition.iter().chain(&effect.condition).collect();
                    let own_parts = action.precondition.len();
                    ways.push(Way {
                        provider: Provider::Action(schema),
                        adds: positive.then(|| atom.clone()),
                        variables,
                        parts,
                        own_parts,
                        binding,
                    });
                }
            }
        }
        for (index, axiom) in
            world.axioms.iter().enumerate().filter(|it| it.1.predicate == atom.predicate)
        {
            let head: Vec<Term> =
                axiom.parameters.iter().map(|it| Term::Variable(it.variable.clone())).collect();
            let Some(binding) = unify(&head, &axiom.parameters) else { continue };
            let parts = match &axiom.body {
                _ if !positive => Vec::new(),
                Formula::And(parts) => parts.iter().collect(),
                body => vec![body],
            };
            let variables = axiom.parameters.clone();
            ways.push(Way {
                provider: Provider::Axiom(index),
                adds: positive.then(|| atom.clone()),
                variables,
                parts,
                own_parts: 0,
                binding,
            });
        }
        ways
    }
}

/// A literal on a trail.
#[derive(Clone)]
struct Link {
    formula: Formula,
    /// The link that needs it, for which provider, and in which part of its precondition.
    from: Option<(usize, Provider, Option<usize>)>,
    /// The precondition, where the formula is just one example of it.
    pattern: Option<Formula>,
    /// How often the provider changes on the way here. The most varied trail says most.
    variety: usize,
}

fn trail(part: usize, links: &[Link], mut end: usize, root: Root) -> Reason {
    let mut needs = Vec::new();
    while let Some((before, provider, part)) = links[end].from {
        needs.push(Need { provider, part, formula: links[end].formula.clone() });
        end = before;
    }
    needs.reverse();
    Reason {
        parts: vec![part],
        wanted: Some(links[end].formula.clone()),
        needs,
        root,
        readings: Vec::new(),
    }
}

impl Reason {
    pub(crate) fn plain(parts: Vec<usize>, root: Root) -> Self {
        Self { parts, wanted: None, needs: Vec::new(), root, readings: Vec::new() }
    }
}
