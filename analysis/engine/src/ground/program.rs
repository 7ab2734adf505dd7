//! The lifted world with numbers for names, and negation only on atoms and quantifiers.

use std::collections::HashMap;
use std::iter::repeat;

use aem_semantics::ids::IdVec;
use aem_semantics::numbers::{Assignment, Comparison};
use aem_semantics::{
    self as lifted, Atom, Formula, Name, ObjectId, Parameter, Predicate, SchemaId, Term, Types,
    World,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::database::{Database, Domain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    Object(ObjectId),
    Slot(usize),
}

impl Argument {
    #[inline]
    pub(super) fn value(self, binding: &[ObjectId]) -> ObjectId {
        match self {
            Self::Object(object) => object,
            Self::Slot(slot) => binding[slot],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    pub(super) relation: usize,
    pub(super) arguments: SmallVec<[Argument; 3]>,
}

impl Pattern {
    #[inline]
    pub(super) fn values(&self, binding: &[ObjectId]) -> impl Iterator<Item = ObjectId> + Clone {
        self.arguments.iter().map(|argument| argument.value(binding))
    }
}

/// A variable and its domain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) index: usize,
    pub(super) domain: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Literal {
    Atom(Pattern, bool),
    Equal(Argument, Argument, bool),
}

#[derive(Debug)]
pub(super) enum Condition {
    Literal(Literal),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    /// An index of [`Program::quantifiers`]. `forall` is a negated `exists`.
    Exists(usize, bool),
    Compare(Box<Comparison>, bool),
}

impl Condition {
    /// The literals that must hold wherever this does.
    pub(super) fn necessary(&self) -> impl Iterator<Item = &Literal> {
        let parts = if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) };
        parts.iter().filter_map(|part| if let Self::Literal(it) = part { Some(it) } else { None })
    }
}

#[derive(Debug)]
pub(super) struct Quantifier {
    pub(super) variables: Vec<Slot>,
    pub(super) body: Condition,
}

#[derive(Debug)]
pub(super) struct Effect {
    pub(super) variables: Vec<Slot>,
    pub(super) condition: Condition,
    pub(super) adds: Vec<Pattern>,
    pub(super) deletes: Vec<Pattern>,
    pub(super) assignments: Vec<Assignment>,
}

impl Effect {
    pub(super) fn is_plain(&self) -> bool {
        self.variables.is_empty() && matches!(&self.condition, Condition::All(it) if it.is_empty())
    }
}

#[derive(Debug)]
pub(super) struct Schema {
    pub(super) parameters: Vec<Slot>,
    pub(super) precondition: Condition,
    pub(super) effects: Vec<Effect>,
}

#[derive(Debug)]
pub(super) struct Axiom {
    pub(super) parameters: Vec<Slot>,
    pub(super) head: Pattern,
    pub(super) body: Condition,
    pub(super) stratum: u32,
}

#[derive(Debug, Default)]
pub(super) struct Program {
    pub(super) schemas: IdVec<SchemaId, Schema>,
    pub(super) axioms: Vec<Axiom>,
    pub(super) goal: Vec<Condition>,
    pub(super) endings: Vec<Condition>,
    pub(super) watched: Vec<Condition>,
    pub(super) quantifiers: Vec<Quantifier>,
    /// The length of a binding that serves every formula.
    pub(super) slots: usize,
}

/// The program, and a database that holds `:init`.
pub(super) fn compile(world: &World) -> (Program, Database) {
    let effects = world.schemas().flat_map(|action| &action.effects);
    let written = effects.flat_map(|effect| effect.adds.iter().chain(&effect.deletes));
    let memberships =
        world.objects.iter_enumerated().flat_map(|(id, it)| it.types.iter().zip(repeat(id)));
    let mut compiler = Compiler {
        world,
        objects: world.objects.iter_enumerated().map(|(id, object)| (&object.name, id)).collect(),
        changing: written.map(|atom| atom.predicate.name()).chain(world.strata.keys()).collect(),
        members: memberships.into_group_map(),
        domains: FxHashMap::default(),
        program: Program::default(),
        database: Database::default(),
    };
    let needs = |schema: SchemaId| world.ledger.needs.get(&schema).into_iter().flatten();
    let schemas = world.schemas_with_ids().map(|(at, it)| compiler.schema(it, needs(at))).collect();
    let axioms = world.axioms.iter().map(|axiom| compiler.axiom(axiom)).collect();
    let goal = match &world.goal {
        Some(parts) => parts.iter().map(|part| compiler.condition(part, true)).collect(),
        None => vec![Condition::Any(Vec::new())],
    };
    let endings = world.endings.iter().map(|it| compiler.condition(&it.condition, true)).collect();
    let watched = world.watched().map(|it| compiler.condition(it, true)).collect();
    for atom in &world.init {
        let pattern = compiler.pattern(atom);
        compiler.database.relations[pattern.relation].insert(pattern.values(&[]));
    }
    let mut database = compiler.database;
    database.initial = database.relations.iter().map(|relation| relation.rows.len()).collect();
    (Program { schemas, axioms, goal, endings, watched, ..compiler.program }, database)
}

struct Compiler<'w> {
    world: &'w World,
    objects: FxHashMap<&'w Name, ObjectId>,
    changing: FxHashSet<&'w Name>,
    /// The objects of each type, in order.
    members: HashMap<&'w Name, Vec<ObjectId>>,
    domains: FxHashMap<&'w Types, usize>,
    program: Program,
    database: Database,
}

impl<'w> Compiler<'w> {
    fn schema(
        &mut self,
        action: &'w lifted::Action,
        needs: impl Iterator<Item = &'w Formula>,
    ) -> Schema {
        let effect = |this: &mut Self, effect: &'w lifted::Effect| Effect {
            variables: this.slots(&effect.variables),
            condition: this.junction(&effect.condition, true, true),
            adds: effect.adds.iter().map(|atom| this.pattern(atom)).collect(),
            deletes: effect.deletes.iter().map(|atom| this.pattern(atom)).collect(),
            assignments: effect.assignments.clone(),
        };
        Schema {
            parameters: self.slots(&action.parameters),
            precondition: self.junction(action.precondition.iter().chain(needs), true, true),
            effects: action.effects.iter().map(|it| effect(self, it)).collect(),
        }
    }

    fn axiom(&mut self, axiom: &'w lifted::Axiom) -> Axiom {
        let parameters = self.slots(&axiom.parameters);
        let arguments = parameters.iter().map(|slot| Argument::Slot(slot.index)).collect();
        let head =
            Pattern { relation: self.relation(&axiom.predicate, parameters.len()), arguments };
        let stratum = self.world.strata[axiom.predicate.name()];
        Axiom { parameters, head, body: self.condition(&axiom.body, true), stratum }
    }

    fn slots(&mut self, parameters: &'w [Parameter]) -> Vec<Slot> {
        let slot = |parameter: &'w Parameter| {
            self.program.slots = self.program.slots.max(parameter.variable.slot + 1);
            Slot { index: parameter.variable.slot, domain: self.domain(&parameter.types) }
        };
        parameters.iter().map(slot).collect()
    }

    fn domain(&mut self, types: &'w Types) -> usize {
        *self.domains.entry(types).or_insert_with(|| {
            let of_each = types.0.iter().filter_map(|name| self.members.get(name));
            let members: Vec<ObjectId> = of_each.kmerge().dedup().copied().collect();
            let contains = members.iter().copied().collect();
            self.database.domains.push(Domain { members, contains });
            self.database.domains.len() - 1
        })
    }

    fn relation(&mut self, predicate: &Predicate, arity: usize) -> usize {
        let key = (predicate.clone(), arity);
        self.database.predicates.get(&key).copied().unwrap_or_else(|| {
            let relation =
                self.database.add_relation(arity, !self.changing.contains(predicate.name()));
            self.database.predicates.insert(key, relation);
            relation
        })
    }

    fn argument(&self, term: &Term) -> Argument {
        match term {
            Term::Object(name) => Argument::Object(self.objects[name]),
            Term::Variable(variable) => Argument::Slot(variable.slot),
        }
    }

    fn pattern(&mut self, atom: &Atom) -> Pattern {
        let relation = self.relation(&atom.predicate, atom.arguments.len());
        Pattern { relation, arguments: atom.arguments.iter().map(|it| self.argument(it)).collect() }
    }

    fn condition(&mut self, formula: &'w Formula, positive: bool) -> Condition {
        match formula {
            Formula::Atom(atom) => Condition::Literal(Literal::Atom(self.pattern(atom), positive)),
            Formula::Equal(left, right) => Condition::Literal(Literal::Equal(
                self.argument(left),
                self.argument(right),
                positive,
            )),
            Formula::Compare(comparison) => Condition::Compare(comparison.clone(), positive),
            Formula::Not(inner) => self.condition(inner, !positive),
            Formula::And(parts) => self.junction(parts, positive, positive),
            Formula::Or(parts) => self.junction(parts, !positive, positive),
            Formula::Exists(bound, body) => {
                Condition::Exists(self.exists(bound, body, true), positive)
            }
            Formula::Forall(bound, body) => {
                Condition::Exists(self.exists(bound, body, false), !positive)
            }
        }
    }

    fn junction(
        &mut self,
        parts: impl IntoIterator<Item = &'w Formula>,
        is_conjunction: bool,
        positive: bool,
    ) -> Condition {
        let mut flat = Vec::new();
        for part in parts {
            match (self.condition(part, positive), is_conjunction) {
                (Condition::All(inner), true) | (Condition::Any(inner), false) => {
                    flat.extend(inner);
                }
                (part, _) => flat.push(part),
            }
        }
        if is_conjunction { Condition::All(flat) } else { Condition::Any(flat) }
    }

    fn exists(&mut self, bound: &'w [Parameter], body: &'w Formula, positive: bool) -> usize {
        let mut variables = self.slots(bound);
        let body = self.condition(body, positive);
        if let Condition::Exists(inner, true) = body {
            // One join over both lists, or the outer would run through all its objects.
            self.program.quantifiers[inner].variables.append(&mut variables);
            return inner;
        }
        self.program.quantifiers.push(Quantifier { variables, body });
        self.program.quantifiers.len() - 1
    }
}
