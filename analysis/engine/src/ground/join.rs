//! Finds the bindings that satisfy some literals, by nested index look-ups.
//!
//! The planner tests whatever is fully bound as early as it can, and otherwise scans the atom that
//! it expects to have the fewest matches. It runs through a type's objects only for a variable
//! that no atom binds.

use aem_semantics::ObjectId;
use smallvec::SmallVec;

use super::database::Database;
use super::program::{Argument, Literal, Pattern, Slot};
use super::{Limit, Meter};

/// The literals, less those that a relaxed world cannot refute: that a changing atom is false.
#[derive(Clone, Debug, Default)]
pub(super) struct Query {
    pub(super) variables: Vec<Slot>,
    pub(super) literals: Vec<Literal>,
}

impl Query {
    pub(super) fn add(&mut self, literal: &Literal, database: &Database) {
        if !matches!(literal, Literal::Atom(pattern, false) if !database.is_static[pattern.relation])
        {
            self.literals.push(literal.clone());
        }
    }
}

#[derive(Debug)]
enum Column {
    Bind(Slot),
    Check(Argument),
}

/// How a row extends a binding.
#[derive(Debug, Default)]
pub(super) struct Unifier(Vec<(usize, Column)>);

impl Unifier {
    #[inline]
    pub(super) fn unify(
        &self,
        row: &[ObjectId],
        binding: &mut [ObjectId],
        database: &Database,
    ) -> bool {
        self.0.iter().all(|(position, column)| match *column {
            Column::Check(argument) => argument.value(binding) == row[*position],
            Column::Bind(slot) => {
                binding[slot.index] = row[*position];
                database.domains[slot.domain].contains.contains(row[*position])
            }
        })
    }
}

#[derive(Debug)]
enum Step {
    Test(Literal),
    Scan { relation: usize, index: usize, key: Vec<Argument>, unifier: Unifier },
    Each(Slot),
}

#[derive(Debug, Default)]
pub(super) struct Join {
    /// Binds the row that set the join off.
    pub(super) trigger: Unifier,
    steps: Vec<Step>,
    /// From this step on, all that is wanted is bound, and one match is enough.
    cut: usize,
}

struct JoinPlanner {
    unbound: Vec<Slot>,
}

impl JoinPlanner {
    fn find(&self, argument: Argument) -> Option<usize> {
        self.unbound.iter().position(|slot| Argument::Slot(slot.index) == argument)
    }

    fn is_ready(&self, literal: &Literal) -> bool {
        match literal {
            Literal::Atom(pattern, _) => {
                pattern.arguments.iter().all(|&it| self.find(it).is_none())
            }
            Literal::Equal(left, right, _) => self.find(*left).or(self.find(*right)).is_none(),
        }
    }

    fn expected_matches(&self, pattern: &Pattern, database: &Database) -> f64 {
        let free = pattern.arguments.iter().filter_map(|&argument| self.find(argument));
        let sizes = free.map(|it| database.domains[self.unbound[it].domain].members.len() as f64);
        let product: f64 = sizes.clone().product();
        if !database.is_static[pattern.relation] {
            return product;
        }
        let share = sizes.count() as f64 / pattern.arguments.len() as f64;
        (database.relations[pattern.relation].rows.len() as f64).powf(share).min(product) / 2.0
    }

    fn unifier(&mut self, pattern: &Pattern, skipped: &[usize]) -> Unifier {
        let columns = pattern.arguments.iter().enumerate().filter(|(at, _)| !skipped.contains(at));
        let column = |(position, &argument): (usize, &Argument)| match self.find(argument) {
            Some(found) => (position, Column::Bind(self.unbound.remove(found))),
            None => (position, Column::Check(argument)),
        };
        Unifier(columns.map(column).collect())
    }

    fn scan(&mut self, pattern: &Pattern, database: &mut Database) -> Step {
        let Pattern { relation, arguments } = pattern;
        let known: Vec<usize> =
            (0..arguments.len()).filter(|&at| self.find(arguments[at]).is_none()).collect();
        Step::Scan {
            relation: *relation,
            key: known.iter().map(|&position| arguments[position]).collect(),
            unifier: self.unifier(pattern, &known),
            index: database.relations[*relation].index_on(known),
        }
    }
}

impl Join {
    /// Plans `query` for when its literal `trigger` has just been matched. Only the `wanted`
    /// variables tell one match from another.
    pub(super) fn plan(
        query: &Query,
        trigger: Option<usize>,
        wanted: &[Slot],
        database: &mut Database,
    ) -> Self {
        let mut planner = JoinPlanner { unbound: query.variables.clone() };
        let mut pending: Vec<&Literal> = query.literals.iter().collect();
        let mut join = Self::default();
        if let Some(Literal::Atom(pattern, _)) = trigger.map(|position| pending.remove(position)) {
            join.trigger = planner.unifier(pattern, &[]);
        }
        loop {
            let ready = pending.extract_if(.., |literal| planner.is_ready(literal));
            join.steps.extend(ready.cloned().map(Step::Test));
            let Some(&first) = planner.unbound.first() else { return join };
            if wanted.iter().any(|slot| planner.find(Argument::Slot(slot.index)).is_some()) {
                join.cut = join.steps.len() + 1;
            }
            let scans =
                pending.iter().enumerate().filter_map(|(position, &literal)| match literal {
                    Literal::Atom(it, true) => {
                        Some((planner.expected_matches(it, database), position, it))
                    }
                    _ => None,
                });
            join.steps.push(match scans.min_by(|left, right| left.0.total_cmp(&right.0)) {
                Some((_, position, pattern)) => {
                    pending.remove(position);
                    planner.scan(pattern, database)
                }
                None => {
                    planner.unbound.remove(0);
                    Step::Each(first)
                }
            });
        }
    }

    pub(super) fn run(
        &self,
        database: &Database,
        meter: &Meter<'_>,
        binding: &mut [ObjectId],
        found: &mut impl FnMut(&mut [ObjectId]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        self.run_from(0, database, meter, binding, found).map(drop)
    }

    fn run_from(
        &self,
        mut position: usize,
        database: &Database,
        meter: &Meter<'_>,
        binding: &mut [ObjectId],
        found: &mut impl FnMut(&mut [ObjectId]) -> Result<(), Limit>,
    ) -> Result<bool, Limit> {
        while let Some(Step::Test(literal)) = self.steps.get(position) {
            if !test(literal, binding, database) {
                return Ok(false);
            }
            position += 1;
        }
        let mut descend = |binding: &mut [ObjectId]| {
            let has_match = self.run_from(position + 1, database, meter, binding, found)?;
            Ok(has_match && position >= self.cut)
        };
        match self.steps.get(position) {
            Some(Step::Scan { relation, index, key, unifier }) => {
                let key: SmallVec<[ObjectId; 8]> = key.iter().map(|it| it.value(binding)).collect();
                for row in database.relations[*relation].matching(*index, &key) {
                    meter.step()?;
                    if unifier.unify(row, binding, database) && descend(binding)? {
                        return Ok(true);
                    }
                }
            }
            Some(Step::Each(slot)) => {
                for &object in &database.domains[slot.domain].members {
                    meter.step()?;
                    binding[slot.index] = object;
                    if descend(binding)? {
                        return Ok(true);
                    }
                }
            }
            _ => return found(binding).map(|()| true),
        }
        Ok(false)
    }
}

#[inline]
fn test(literal: &Literal, binding: &[ObjectId], database: &Database) -> bool {
    match literal {
        Literal::Equal(left, right, equal) => {
            (left.value(binding) == right.value(binding)) == *equal
        }
        Literal::Atom(pattern, positive) => {
            let relation = &database.relations[pattern.relation];
            relation.find(pattern.values(binding)).is_some_and(|row| row < relation.visible)
                == *positive
        }
    }
}
