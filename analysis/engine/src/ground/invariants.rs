//! Groups of atoms of which at most one holds, such as the places of a key.
//!
//! Candidates are guessed on the lifted actions, after Helmert (2009): where an action adds an atom
//! of a candidate and deletes none, the candidate is widened with something that the action does
//! delete. Each ground group is then proved by induction on the ground actions, so a guess can be
//! loose, and a candidate that fails for one object still serves for the others.
//!
//! Induction on one group cannot see that a thing is made only once, or that two things swap places.
//! Such groups are kept as doubtful, for `places` to settle.

use aem_semantics::ObjectId;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::program::{Argument, Effect as LiftedEffect, Pattern, Program, Schema};
use crate::task::{Action, AtomId, Atoms, Effect, Fact, Rules};

/// Missing a group costs only bits, so the search stops after this much for each part of the task.
const WORK_PER_EFFECT: usize = 60;
const BASE_WORK: usize = 40_000;

/// The atoms of a predicate, grouped by some columns. At most one other column is counted over.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Part {
    relation: usize,
    key: SmallVec<[usize; 2]>,
}

impl Part {
    fn key_of<'p>(&'p self, pattern: &'p Pattern) -> impl Iterator<Item = Argument> + Clone {
        self.key.iter().map(|&column| pattern.arguments[column])
    }
}

/// Sorted, with one part for a predicate.
type Candidate = Vec<Part>;

#[derive(Default)]
pub(super) struct Groups {
    pub(super) proved: Vec<Vec<AtomId>>,
    /// Those that failed where others like them held, or only because two adds might happen together.
    pub(super) doubtful: Vec<Vec<AtomId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Balance {
    Kept,
    /// Kept unless two conditional effects can happen together.
    Rivalled,
    Lost,
}

pub(super) fn find(
    program: &Program,
    atoms: &Atoms,
    rules: &Rules,
    constants: &[Option<bool>],
) -> Groups {
    let mut prover = Prover::new(rules, atoms);
    let mut adders: FxHashMap<usize, Vec<(&Schema, &LiftedEffect, &Pattern)>> =
        FxHashMap::default();
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut seen: FxHashSet<Candidate> = FxHashSet::default();
    for (schema, effect) in
        program.schemas.iter().flat_map(|it| it.effects.iter().map(move |e| (it, e)))
    {
        for add in &effect.adds {
            adders.entry(add.relation).or_default().push((schema, effect, add));
        }
        for Pattern { relation, arguments } in effect.adds.iter().chain(&effect.deletes) {
            for counted in 0..=arguments.len() {
                let key = (0..arguments.len()).filter(|&column| column != counted).collect();
                let candidate = vec![Part { relation: *relation, key }];
                if seen.insert(candidate.clone()) {
                    candidates.push(candidate);
                }
            }
        }
    }

    let mut groups = Groups::default();
    let mut next = 0;
    while next < candidates.len() && prover.work_left > 0 {
        let candidate = std::mem::take(&mut candidates[next]);
        next += 1;
        let instances = instances(&candidate, atoms, constants, &mut prover);
        // Widening never helps a group that starts with two true atoms.
        let starts_well =
            |group: &Vec<AtomId>| group.iter().filter(|&&it| atoms.is_initial(it)).count() <= 1;
        let instances: Vec<Vec<AtomId>> = instances.into_iter().filter(starts_well).collect();
        if instances.is_empty() {
            continue;
        }
        let judged =
            instances.into_iter().filter(|group| group.len() > 1).map(|it| (prover.judge(&it), it));
        let judged = judged.collect_vec();
        let has_held = judged.iter().any(|(balance, _)| *balance == Balance::Kept);
        for (balance, group) in judged {
            match balance {
                Balance::Kept => groups.proved.push(group),
                Balance::Lost if !has_held => {}
                _ => groups.doubtful.push(group),
            }
        }
        let mut adds = candidate.iter().flat_map(|part| {
            adders.get(&part.relation).into_iter().flatten().map(move |adder| (part, adder))
        });
        let wider = adds.find_map(|(part, &(schema, effect, add))| {
            prover.spend(schema.effects.len());
            Some(widenings(&candidate, part, schema, effect, add)).filter(|it| !it.is_empty())
        });
        candidates.extend(wider.into_iter().flatten().filter(|it| seen.insert(it.clone())));
    }
    groups
}

/// The wider candidates in which `add` would be balanced, unless it is already.
fn widenings(
    candidate: &Candidate,
    part: &Part,
    schema: &Schema,
    effect: &LiftedEffect,
    add: &Pattern,
) -> Vec<Candidate> {
    let key = part.key_of(add);
    let alongside = schema.effects.iter().filter(|it| it.is_plain() || std::ptr::eq(*it, effect));
    let mut wider = Vec::new();
    for delete in alongside.flat_map(|effect| &effect.deletes) {
        if let Some(own) = candidate.iter().find(|part| part.relation == delete.relation) {
            if own.key_of(delete).eq(key.clone()) {
                return Vec::new();
            }
            continue;
        }
        let columns =
            key.clone().map(|argument| delete.arguments.iter().position(|it| *it == argument));
        if let Some(key) = columns.collect::<Option<SmallVec<_>>>()
            && key.iter().all_unique()
            && delete.arguments.len() <= key.len() + 1
        {
            let part = Part { relation: delete.relation, key };
            wider.push(candidate.iter().cloned().chain([part]).sorted().collect());
        }
    }
    wider
}

fn instances(
    candidate: &Candidate,
    atoms: &Atoms,
    constants: &[Option<bool>],
    prover: &mut Prover<'_>,
) -> Vec<Vec<AtomId>> {
    let mut numbers: FxHashMap<SmallVec<[ObjectId; 4]>, usize> = FxHashMap::default();
    let mut groups: Vec<Vec<AtomId>> = Vec::new();
    for part in candidate {
        prover.spend(8);
        for (atom, row) in atoms.of_relation(part.relation).filter(|it| constants[it.0].is_none()) {
            prover.spend(2);
            let key = part.key.iter().map(|&column| row[column]).collect();
            let number = *numbers.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(atom);
        }
    }
    groups
}

struct Prover<'r> {
    adders: Vec<Vec<(&'r Action, &'r Effect)>>,
    is_member: Vec<bool>,
    work_left: usize,
}

impl<'r> Prover<'r> {
    fn new(rules: &'r Rules, atoms: &Atoms) -> Self {
        let mut adders = vec![Vec::new(); atoms.len()];
        let mut work_left = BASE_WORK;
        for action in &rules.actions {
            work_left += WORK_PER_EFFECT * action.effects.len();
            for effect in action.effects.iter().filter(|effect| effect.fact.is_true()) {
                adders[effect.fact.variable()].push((action, effect));
            }
        }
        Self { adders, is_member: vec![false; atoms.len()], work_left }
    }

    fn spend(&mut self, work: usize) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    /// Whether no action can make a second atom of the group true.
    fn judge(&mut self, group: &[AtomId]) -> Balance {
        for &atom in group {
            self.is_member[atom] = true;
        }
        let mut work = 0;
        let mut worst = Balance::Kept;
        for &(action, add) in group.iter().flat_map(|&atom| &self.adders[atom]) {
            work += 1 + action.effects.len() / 4;
            let balance = if work < self.work_left {
                self.balance(action, add, group.len())
            } else {
                Balance::Lost
            };
            worst = worst.max(balance);
            if worst == Balance::Lost {
                break;
            }
        }
        self.spend(work);
        for &atom in group {
            self.is_member[atom] = false;
        }
        worst
    }

    fn balance(&self, action: &Action, add: &Effect, size: usize) -> Balance {
        let is_member = |fact: &Fact| self.is_member.get(fact.variable()) == Some(&true);
        let given = || action.precondition.facts.iter().chain(facts(add)).copied();
        let mut required = given().filter(|fact| fact.is_true() && is_member(fact));
        let held = required.next();
        if required.any(|other| Some(other) != held) {
            return Balance::Kept;
        }

        let excludes = |fact: &Fact| {
            given().any(|it| it.variable == fact.variable && it != *fact)
                || (fact.is_true() && is_member(fact) && held.is_some_and(|held| held != *fact))
        };
        let others = || {
            action
                .effects
                .iter()
                .filter(|it| is_member(&it.fact) && it.fact.variable != add.fact.variable)
        };
        let mut rivals =
            others().filter(|other| other.fact.is_true() && !facts(other).any(excludes));
        let at_best = match rivals.next() {
            None => Balance::Kept,
            Some(rival) if rival.when != add.when => Balance::Rivalled,
            Some(_) => return Balance::Lost,
        };

        let is_certain = |effect: &&Effect| {
            let is_given = |fact: &Fact| given().any(|it| it == *fact);
            effect.when == add.when
                || effect
                    .when
                    .as_ref()
                    .is_none_or(|it| it.rest.is_empty() && it.facts.iter().all(is_given))
        };
        let mut deleted =
            others().filter(|it| !it.fact.is_true()).filter(is_certain).map(|it| it.fact);
        let is_replaced = match held {
            Some(held) => held == add.fact || deleted.any(|fact| fact.variable == held.variable),
            None => {
                let absent = given().filter(|it| is_member(it) && it.variable != add.fact.variable);
                deleted.chain(absent).unique().count() == size - 1
            }
        };
        if is_replaced { at_best } else { Balance::Lost }
    }
}

fn facts(effect: &Effect) -> impl Iterator<Item = &Fact> {
    effect.when.iter().flat_map(|when| &when.facts)
}
