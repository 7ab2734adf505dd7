//! Relaxed reachability as a Datalog program, evaluated semi-naively.
//!
//! An action's instances are a relation that its precondition derives, and so are those of each
//! conditional effect and axiom. Rows are revealed one at a time, and each is joined with those
//! revealed before, so a match is found once: when its last row appears.

use std::collections::VecDeque;

use aem_semantics::ids::IdVec;
use aem_semantics::{ObjectId, SchemaId};

use super::database::Database;
use super::join::{Join, Query};
use super::program::{Argument, Condition, Literal, Pattern, Program, Slot};
use super::{Limit, Meter};
use crate::relation::Rows;

/// Past this many cases a disjunction is taken to hold, and instantiation sorts it out.
const MAX_CASES: usize = 24;
/// A first disjunction multiplies nothing, so it may be longer.
const MAX_WAYS: usize = 200;

/// The relations that hold the instances.
#[derive(Default)]
pub(super) struct Instances {
    pub(super) actions: IdVec<SchemaId, usize>,
    /// For each effect of each action, unless it is plain. A row starts with the action's.
    pub(super) effects: IdVec<SchemaId, Vec<Option<usize>>>,
    pub(super) axioms: Vec<usize>,
}

/// A relation of instances.
struct Head<'p> {
    relation: usize,
    variables: Vec<Slot>,
    adds: Vec<&'p Pattern>,
    schema: Option<SchemaId>,
    is_action: bool,
}

struct Rule {
    head: usize,
    query: Query,
    /// The changing atoms that it reads which have no match yet. Until then it need not run.
    waiting: usize,
    /// For each literal, planned when first needed.
    joins: Vec<Option<Join>>,
}

#[derive(Clone, Copy)]
struct Trigger {
    rule: usize,
    literal: usize,
    has_fired: bool,
}

struct Explorer<'a> {
    program: &'a Program,
    database: &'a mut Database,
    meter: &'a Meter<'a>,
    heads: Vec<Head<'a>>,
    rules: Vec<Rule>,
    /// A relation for each row that is still to be revealed.
    queue: VecDeque<usize>,
    binding: Vec<ObjectId>,
    found: Rows,
    actions: usize,
}

pub(super) fn explore(
    program: &Program,
    database: &mut Database,
    meter: &Meter<'_>,
) -> Result<Instances, Limit> {
    let mut explorer = Explorer {
        program,
        database,
        meter,
        heads: Vec::new(),
        rules: Vec::new(),
        queue: VecDeque::new(),
        binding: vec![ObjectId::new(0); program.slots],
        found: Rows::default(),
        actions: 0,
    };
    let instances = explorer.write_rules();
    explorer.run()?;
    Ok(instances)
}

impl<'a> Explorer<'a> {
    fn write_rules(&mut self) -> Instances {
        let mut instances = Instances::default();
        for (index, schema) in self.program.schemas.iter_enumerated() {
            let head = |variables, adds, is_action| Head {
                relation: 0,
                variables,
                adds,
                schema: Some(index),
                is_action,
            };
            let plain = schema.effects.iter().filter(|it| it.is_plain()).flat_map(|it| &it.adds);
            let action = head(schema.parameters.clone(), plain.collect(), true);
            let relation = self.define(action, &schema.precondition, None);
            let arguments = schema.parameters.iter().map(|it| Argument::Slot(it.index)).collect();
            let instance = Literal::Atom(Pattern { relation, arguments }, true);
            let effects = schema.effects.iter().map(|effect| {
                if effect.is_plain() {
                    return None;
                }
                let variables = [&schema.parameters[..], &effect.variables].concat();
                let head = head(variables, effect.adds.iter().collect(), false);
                Some(self.define(head, &effect.condition, Some(instance.clone())))
            });
            instances.effects.push(effects.collect());
            instances.actions.push(relation);
        }
        for axiom in &self.program.axioms {
            let variables = axiom.parameters.clone();
            let adds = vec![&axiom.head];
            let head = Head { relation: 0, variables, adds, schema: None, is_action: false };
            instances.axioms.push(self.define(head, &axiom.body, None));
        }
        instances
    }

    fn define(
        &mut self,
        mut head: Head<'a>,
        condition: &Condition,
        also: Option<Literal>,
    ) -> usize {
        let relation = self.database.add_relation(head.variables.len(), false);
        head.relation = relation;
        let start = Query { variables: head.variables.clone(), literals: Vec::from_iter(also) };
        for query in self.cases(condition, vec![start]) {
            let joins = query.literals.iter().map(|_| None).collect();
            self.rules.push(Rule { head: self.heads.len(), query, waiting: 0, joins });
        }
        self.heads.push(head);
        relation
    }

    /// Extends each of the `cases` with the ways in which `condition` can hold.
    fn cases(&self, condition: &Condition, mut cases: Vec<Query>) -> Vec<Query> {
        match condition {
            Condition::Literal(literal) => {
                for it in &mut cases {
                    it.add(literal, self.database);
                }
            }
            Condition::All(parts) => {
                return parts.iter().fold(cases, |cases, it| self.cases(it, cases));
            }
            Condition::Exists(quantifier, true) => {
                let quantifier = &self.program.quantifiers[*quantifier];
                for it in &mut cases {
                    it.variables.extend(&quantifier.variables);
                }
                return self.cases(&quantifier.body, cases);
            }
            Condition::Exists(_, false) | Condition::Compare(..) => {}
            Condition::Any(parts) => {
                let ways: Vec<Query> = parts
                    .iter()
                    .flat_map(|part| self.cases(part, vec![Query::default()]))
                    .collect();
                if (cases.len() * ways.len() <= MAX_CASES
                    || (cases.len() == 1 && ways.len() <= MAX_WAYS))
                    && ways.iter().all(|it| !it.literals.is_empty())
                {
                    let combine = |(case, way): (&Query, &Query)| Query {
                        variables: [&case.variables[..], &way.variables].concat(),
                        literals: [&case.literals[..], &way.literals].concat(),
                    };
                    return itertools::iproduct!(&cases, &ways).map(combine).collect();
                }
            }
        }
        cases
    }

    fn run(&mut self) -> Result<(), Limit> {
        let mut triggers = vec![Vec::new(); self.database.relations.len()];
        for (index, rule) in self.rules.iter_mut().enumerate() {
            for (literal, written) in rule.query.literals.iter().enumerate() {
                if let Literal::Atom(pattern, true) = written
                    && !self.database.is_static[pattern.relation]
                {
                    triggers[pattern.relation].push(Trigger {
                        rule: index,
                        literal,
                        has_fired: false,
                    });
                    rule.waiting += 1;
                }
            }
        }
        for (index, relation) in self.database.relations.iter_mut().enumerate() {
            if self.database.is_static[index] {
                while relation.reveal().is_some() {}
            } else {
                self.queue.extend(std::iter::repeat_n(index, relation.rows.len()));
            }
        }
        for rule in 0..self.rules.len() {
            if self.rules[rule].waiting == 0 {
                self.fire(rule, None)?;
            }
        }
        while let Some(relation) = self.queue.pop_front() {
            let Some(row) = self.database.relations[relation].reveal() else { continue };
            for trigger in &mut triggers[relation] {
                self.meter.step()?;
                let rule = &mut self.rules[trigger.rule];
                let values = self.database.relations[relation].rows.get(row);
                if !has_constants(&rule.query.literals[trigger.literal], values) {
                    continue;
                }
                if !std::mem::replace(&mut trigger.has_fired, true) {
                    rule.waiting -= 1;
                }
                if rule.waiting == 0 {
                    self.fire(trigger.rule, Some((trigger.literal, relation, row)))?;
                }
            }
        }
        Ok(())
    }

    /// Runs a rule for a row that matches one of its literals, or else in full.
    fn fire(&mut self, rule: usize, cause: Option<(usize, usize, usize)>) -> Result<(), Limit> {
        let Rule { head, query, joins, .. } = &mut self.rules[rule];
        let head = &self.heads[*head];
        self.meter.schema.set(head.schema);
        let mut full = None;
        let planned = cause.map_or(&mut full, |(literal, ..)| &mut joins[literal]);
        let join = planned.get_or_insert_with(|| {
            Join::plan(query, cause.map(|it| it.0), &head.variables, self.database)
        });
        if let Some((_, relation, row)) = cause {
            let row = self.database.relations[relation].rows.get(row);
            if !join.trigger.unify(row, &mut self.binding, self.database) {
                return Ok(());
            }
        }
        self.found.reset(head.variables.len());
        join.run(self.database, self.meter, &mut self.binding, &mut |binding| {
            self.found.push(head.variables.iter().map(|slot| binding[slot.index]));
            match self.found.len() > self.meter.max_actions {
                true if head.is_action => Err(Limit::Actions(self.meter.max_actions)),
                true => Err(Limit::Size),
                false => Ok(()),
            }
        })?;

        for row in (0..self.found.len()).map(|row| self.found.get(row)) {
            if !self.database.relations[head.relation].insert(row.iter().copied()) {
                continue;
            }
            self.queue.push_back(head.relation);
            self.meter.store(1 + head.adds.len())?;
            self.actions += usize::from(head.is_action);
            if self.actions > self.meter.max_actions {
                return Err(Limit::Actions(self.meter.max_actions));
            }
            for (slot, &value) in head.variables.iter().zip(row) {
                self.binding[slot.index] = value;
            }
            for add in &head.adds {
                if self.database.relations[add.relation].insert(add.values(&self.binding)) {
                    self.queue.push_back(add.relation);
                }
            }
        }
        Ok(())
    }
}

fn has_constants(literal: &Literal, row: &[ObjectId]) -> bool {
    let Literal::Atom(pattern, _) = literal else { return false };
    let mut columns = pattern.arguments.iter().zip(row);
    columns.all(|(argument, value)| !matches!(argument, Argument::Object(it) if it != value))
}
