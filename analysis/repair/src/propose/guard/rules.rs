//! Learns which moves to forbid, by sequential covering.
//!
//! A beam search finds the conjunction that best fits the first example still to be forbidden: it takes in
//! many of the others, no step of a story, and few harmless moves, and it is short. What it covers is set
//! aside, and so on until nothing is left.

use aem_engine::{Budget, Task};
use aem_semantics::{Formula, Term};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::examples::{Examples, Use};
use super::features::{self, Feature};
use super::wording::opposite;

/// Of each class. The start of a longer list is read whole, and the rest at even steps.
const MAX_EXAMPLES: usize = 2048;
const READ_WHOLE: usize = 64;
const MAX_RULES: usize = 5;
const MAX_LITERALS: usize = 5;
const BEAM: usize = 24;
/// What a unit of cost is worth, beside covering every example.
const PRICE: f64 = 0.02;
const NEGATION: f64 = 0.2;
/// The cost of forbidding every object but one, and so any that the author adds later.
const ALL_BUT_ONE: f64 = 1.5;
const WORK_PER_TEST: usize = 50;

const FORBIDDEN: usize = 0;
const REQUIRED: usize = 1;
const PLAYERS: usize = 2;
const MANAGERS: usize = 3;

/// Some of the examples, by class.
type Cover = [FixedBitSet; 4];

/// What it is worth to spare all the player's harmless moves, and all the manager's.
#[derive(Clone, Copy)]
pub(super) struct Tolerance([f64; 2]);

impl Tolerance {
    const NONE: f64 = 1e9;
    pub(super) const ALL: [Self; 4] =
        [Self([Self::NONE; 2]), Self([Self::NONE, 0.2]), Self([2.0, 0.2]), Self([0.1, 0.1])];
}

struct Literal {
    formula: Formula,
    cost: f64,
    cover: Cover,
}

/// Which literals hold in which examples. Of those that hold in the same, it has the cheapest.
pub(super) struct Table {
    literals: Vec<Literal>,
    everything: Cover,
}

#[derive(Clone)]
struct Rule {
    literals: Vec<usize>,
    cost: f64,
    /// How much of each class it covers.
    shares: [f64; 4],
}

impl Rule {
    fn worth(&self, Tolerance([players, managers]): Tolerance) -> f64 {
        self.shares[FORBIDDEN]
            - players * self.shares[PLAYERS]
            - managers * self.shares[MANAGERS]
            - PRICE * self.cost
    }

    fn is_admissible(&self, tolerance: Tolerance) -> bool {
        self.shares[REQUIRED] == 0.0 && self.worth(tolerance) > -Tolerance::NONE.sqrt()
    }

    /// For choosing which to make longer.
    fn promise(&self, Tolerance(weights): Tolerance) -> f64 {
        self.worth(Tolerance(weights.map(|it| it.min(0.5)))) - 0.5 * self.shares[REQUIRED]
    }
}

impl Table {
    pub(super) fn new(
        task: &Task,
        examples: &Examples<'_>,
        features: &[Feature],
        budget: &mut Budget,
    ) -> Self {
        let classes = [
            examples.forbidden.iter().collect(),
            examples.required.iter().collect(),
            examples.to_spare(0),
            examples.to_spare(1),
        ];
        let classes = classes.map(thinned);
        let mut literals = Vec::new();
        for Feature { formula, cost } in features {
            if budget.spend(WORK_PER_TEST * classes.iter().map(Vec::len).sum::<usize>()).is_err() {
                break;
            }
            let cover =
                classes.each_ref().map(|uses| features::where_it_holds(task, formula, uses));
            let mut rest = cover.clone();
            for class in &mut rest {
                class.toggle_range(..);
            }
            let is_an_object = matches!(formula, Formula::Equal(_, Term::Object(_)));
            let denied = cost + if is_an_object { ALL_BUT_ONE } else { 0.0 };
            literals.push(Literal { formula: opposite(formula), cost: denied, cover: rest });
            // The guard denies the rule, so it is a literal that holds which takes a `not`.
            literals.push(Literal { formula: formula.clone(), cost: cost + NEGATION, cover });
        }
        literals.sort_by(|left, right| left.cost.total_cmp(&right.cost));
        let literals = literals.into_iter().unique_by(|it| it.cover.clone()).collect();
        let all = |uses: &Vec<&Use>| {
            let mut all = FixedBitSet::with_capacity(uses.len());
            all.insert_range(..);
            all
        };
        Self { literals, everything: classes.each_ref().map(all) }
    }

    /// Conjunctions that between them fit every example that is to be forbidden, if a few will do.
    pub(super) fn learn(
        &self,
        tolerance: Tolerance,
        budget: &mut Budget,
    ) -> Option<Vec<Vec<Formula>>> {
        let mut left = self.everything.clone();
        let mut rules = Vec::new();
        while !left[FORBIDDEN].is_clear() {
            if rules.len() == MAX_RULES {
                return None;
            }
            let rule = self.best_rule(&left, tolerance, budget)?;
            let covered = self.cover(&rule, &left);
            left[FORBIDDEN].difference_with(&covered[FORBIDDEN]);
            rules.push(rule);
        }
        // A later rule may take in all that an earlier one did.
        for position in (0..rules.len()).rev() {
            let mut left = self.everything[FORBIDDEN].clone();
            for other in rules[..position].iter().chain(&rules[position + 1..]) {
                left.difference_with(&self.cover(other, &self.everything)[FORBIDDEN]);
            }
            if left.is_clear() {
                rules.remove(position);
            }
        }
        let formulas = |rule: &Rule| {
            rule.literals.iter().map(|&it| self.literals[it].formula.clone()).collect()
        };
        (!rules.is_empty()).then(|| rules.iter().map(formulas).collect())
    }

    fn best_rule(&self, left: &Cover, tolerance: Tolerance, budget: &mut Budget) -> Option<Rule> {
        let seed = left[FORBIDDEN].minimum()?;
        let usable = self.literals.iter().positions(|it| it.cover[FORBIDDEN][seed]).collect_vec();
        let totals = left.each_ref().map(|class| class.count_ones(..).max(1) as f64);
        let words: usize = left.iter().map(|class| class.len() / 64 + 8).sum();

        let mut best: Option<Rule> = None;
        let mut beam = vec![Rule { literals: Vec::new(), cost: 0.0, shares: [1.0; 4] }];
        for _ in 0..MAX_LITERALS {
            budget.spend(2 * words * beam.len() * usable.len()).ok()?;
            let mut longer = Vec::new();
            for rule in &beam {
                let covered = self.cover(rule, left);
                for &index in &usable {
                    let literal = &self.literals[index];
                    let shares: [f64; 4] = std::array::from_fn(|class| {
                        covered[class].intersection_count(&literal.cover[class]) as f64
                            / totals[class]
                    });
                    if shares[REQUIRED..] != rule.shares[REQUIRED..] {
                        let literals = [&rule.literals[..], &[index]].concat();
                        longer.push(Rule { literals, cost: rule.cost + literal.cost, shares });
                    }
                }
            }
            for rule in longer.iter().filter(|it| it.is_admissible(tolerance)) {
                if best.as_ref().is_none_or(|best| rule.worth(tolerance) > best.worth(tolerance)) {
                    best = Some(rule.clone());
                }
            }
            // A longer rule covers no more, and costs more.
            let to_beat = best.as_ref().map_or(f64::MIN, |best| best.worth(tolerance));
            longer.retain(|it| it.shares[FORBIDDEN] - PRICE * (it.cost + 1.0) > to_beat);
            longer.sort_by(|left, right| {
                right.promise(tolerance).total_cmp(&left.promise(tolerance))
            });
            beam =
                longer.into_iter().unique_by(|it| it.shares.map(f64::to_bits)).take(BEAM).collect();
        }
        best
    }

    fn cover(&self, rule: &Rule, among: &Cover) -> Cover {
        let mut cover = among.clone();
        for &index in &rule.literals {
            for (own, literals) in cover.iter_mut().zip(&self.literals[index].cover) {
                own.intersect_with(literals);
            }
        }
        cover
    }
}

fn thinned(mut uses: Vec<&Use>) -> Vec<&Use> {
    let rest = uses.split_off(READ_WHOLE.min(uses.len()));
    let step = rest.len().div_ceil(MAX_EXAMPLES).max(1);
    uses.extend(rest.into_iter().step_by(step));
    uses
}
