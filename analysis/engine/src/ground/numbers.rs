//! Spells out the arithmetic over one atom for each value that a fluent takes, such as `(= (gold) 30)`.
//!
//! A comparison becomes the values for which it holds, and an assignment an effect for each value that
//! it can meet. One that would leave the fluent's range sets its `beyond` atom instead.

use aem_semantics::Name;
use aem_semantics::numbers::{self, Assignment, Comparison};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arithmetic::{Arithmetic, Calculation, FluentId};
use super::ranges::{Ranges, combinations, look_up};
use super::{AtomId, Atoms, Limit, Meter};
use crate::task::{Action, Condition, Effect, Fact, Formula, Rules};

/// The most conditional assignments that one action may make to one fluent.
const MAX_CHOICES: usize = 10;

struct Speller<'a> {
    arithmetic: &'a Arithmetic,
    ranges: &'a Ranges,
    meter: &'a Meter<'a>,
    /// By fluent: the atom of its first value. The others follow, and then `beyond`.
    first_atoms: Vec<AtomId>,
}

/// Gives each fluent's atoms, of which exactly one holds.
pub(super) fn spell_out(
    rules: &mut Rules,
    atoms: &mut Atoms,
    arithmetic: &Arithmetic,
    ranges: &Ranges,
    meter: &Meter<'_>,
) -> Result<Vec<Vec<AtomId>>, Limit> {
    let mut groups = Vec::new();
    for (fluent, values) in arithmetic.fluents.iter().zip(&ranges.values) {
        let text = |value: &numbers::Value| {
            value.as_ref().map_or("undefined".to_owned(), numbers::written)
        };
        let named = values
            .iter()
            .enumerate()
            .map(|(at, it)| atoms.add(format!("(= {fluent} {})", text(it)).into(), at == 0));
        let group = named.collect_vec();
        atoms
            .fluents
            .insert(fluent.clone(), values.iter().cloned().zip(group.iter().copied()).collect());
        atoms.add(format!("(beyond {fluent})").into(), false);
        groups.push(group);
    }
    let speller =
        Speller { arithmetic, ranges, meter, first_atoms: groups.iter().map(|it| it[0]).collect() };

    // The new atoms have the numbers that the calculations had, so nothing is rewritten twice.
    let mut tests = FxHashMap::default();
    for calculation in &arithmetic.calculations {
        if let Calculation::Test(test) = calculation {
            tests.insert(test, speller.test(test)?);
        }
    }
    rules.rewrite_conditions(&|fact| match arithmetic
        .test(Fact::new(fact.variable(), 0))
        .map(|it| &tests[it])
    {
        Some(formula) if meter.store(formula.size()).is_err() => Formula::FALSE,
        Some(formula) if fact.is_true() => formula.clone(),
        Some(formula) => formula.negated(),
        None => Formula::Literal(fact),
    });
    meter.store(1)?;
    for action in std::mem::take(&mut rules.actions) {
        rules.actions.extend(speller.action(action)?);
    }
    if !ranges.are_complete {
        // Where it is not settled which one grows, the first is blamed.
        let widest_first = arithmetic
            .fluents
            .iter()
            .enumerate()
            .sorted_by_key(|(id, _)| std::cmp::Reverse(ranges.values[*id].len()));
        let limits = widest_first
            .map(|(id, it)| (Formula::is(speller.beyond(id)), Name::from(it.to_string())));
        rules.limits = limits.collect();
    }
    Ok(groups)
}

impl Speller<'_> {
    fn value(&self, fluent: FluentId, position: usize, holds: bool) -> Fact {
        Fact::boolean(self.first_atoms[fluent] + position, holds)
    }

    fn beyond(&self, fluent: FluentId) -> Fact {
        self.value(fluent, self.ranges.values[fluent].len(), true)
    }

    /// That the fluents have these values. Of one with a single value there is nothing to say.
    fn case(&self, fluents: &[FluentId], combination: &[usize]) -> Formula {
        let varying = fluents
            .iter()
            .zip(combination)
            .filter(|(fluent, _)| self.ranges.values[**fluent].len() > 1);
        Formula::all(
            varying.map(|(&fluent, &position)| Formula::is(self.value(fluent, position, true))),
        )
    }

    /// The cases in which it holds, or none of those in which it does not, whichever is shorter.
    fn test(&self, test: &Comparison<FluentId>) -> Result<Formula, Limit> {
        let (fluents, mut cases) =
            (test.fluents().copied().unique().collect_vec(), [Vec::new(), Vec::new()]);
        for combination in combinations(&self.ranges.values, &fluents) {
            self.meter.store(4 * fluents.len())?;
            let holds = test.holds(&look_up(&self.ranges.values, &fluents, &combination));
            cases[usize::from(holds)].push(self.case(&fluents, &combination));
        }
        let [failing, holding] = cases;
        Ok(if failing.len() < holding.len() {
            Formula::any(failing).negated()
        } else {
            Formula::any(holding)
        })
    }

    /// `None` where an assignment is always undefined, which makes the action impossible.
    fn action(&self, mut action: Action) -> Result<Option<Action>, Limit> {
        let changes = action
            .effects
            .extract_if(.., |it| self.arithmetic.change(it.fact).is_some())
            .collect_vec();
        let changes = changes
            .iter()
            .filter_map(|it| Some((self.arithmetic.change(it.fact)?, it.when.as_deref())));
        let (mut undefined, by_target) =
            (Vec::new(), changes.sorted_by_key(|it| it.0.target).collect_vec());
        for changes in by_target.chunk_by(|left, right| left.0.target == right.0.target) {
            let choices = changes.iter().positions(|(_, when)| when.is_some()).collect_vec();
            (choices.len() <= MAX_CHOICES).then_some(()).ok_or(Limit::Size)?;
            for skipped in choices.into_iter().powerset().filter(|it| it.len() < changes.len()) {
                let conditions = changes.iter().enumerate().filter_map(|(at, (_, when))| {
                    when.map(|it| {
                        if skipped.contains(&at) {
                            it.to_formula().negated()
                        } else {
                            it.to_formula()
                        }
                    })
                });
                let made = changes
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !skipped.contains(at))
                    .map(|(_, it)| it.0)
                    .collect_vec();
                self.assign(&made, &Formula::all(conditions), &mut action.effects, &mut undefined)?;
            }
        }
        let precondition =
            Condition::new([action.precondition.to_formula(), Formula::any(undefined).negated()]);
        Ok(precondition.map(|precondition| Action { precondition, ..action }))
    }

    /// The effects of making all these `changes` to one fluent, where `condition` holds.
    fn assign(
        &self,
        changes: &[&Assignment<FluentId>],
        condition: &Formula,
        effects: &mut Vec<Effect>,
        undefined: &mut Vec<Formula>,
    ) -> Result<(), Limit> {
        let (target, values) = (changes[0].target, &self.ranges.values);
        let fluents = [target]
            .into_iter()
            .chain(changes.iter().flat_map(|it| it.operand.fluents()).copied())
            .unique()
            .collect_vec();
        for combination in combinations(values, &fluents) {
            let (value_of, case) = (
                look_up(values, &fluents, &combination),
                Formula::all([condition.clone(), self.case(&fluents, &combination)]),
            );
            self.meter.store(2 * (6 + case.size()))?;
            let result = changes
                .iter()
                .try_fold(value_of(&target), |so_far, it| it.apply(so_far, &value_of).map(Some));
            let facts = match result.map(|it| values[target].get_index_of(&it)) {
                None => {
                    undefined.push(case);
                    continue;
                }
                Some(Some(new)) if new != combination[0] => {
                    vec![self.value(target, combination[0], false), self.value(target, new, true)]
                }
                Some(None) if !self.ranges.are_complete => vec![self.beyond(target)],
                Some(_) => continue,
            };
            effects.extend(facts.into_iter().filter_map(|fact| Effect::new(fact, case.clone())));
        }
        Ok(())
    }
}
