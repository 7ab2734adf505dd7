//! The moves that may not be undone, which are the only ones that can be fatal.
//!
//! This only tells the hunter where to look, so it may err either way.

use aem_semantics::Side;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::task::{Action, Components, Effect, Fact, Formula};
use crate::{ActionId, Budget, Stop, Task};

/// How many moves that would put things back are tried for being sure to be open.
const MAX_INVERSES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Risk {
    /// It gives a variable a value from which there is no way back.
    Final,
    /// No one move puts back what it changes.
    OneWay,
    /// One does, but may not be open afterwards.
    Doubtful,
}

/// Moves of one action that do the same, and differ only in where or by whom.
pub(super) struct Hazard {
    pub(super) risk: Risk,
    pub(super) actions: Vec<ActionId>,
    /// What must hold besides, for a conditional effect that cannot be undone.
    pub(super) facts: Vec<Fact>,
}

pub(super) struct Hazards {
    /// The player's first, then the riskiest, and each action has a turn before any has a second.
    pub(super) all: Vec<Hazard>,
    /// The variables that most moves set, such as whose turn it is. No move is judged by them.
    pub(super) bookkeeping: FixedBitSet,
}

/// The facts that an action is sure to replace, each with what replaces it. Sorted.
type Changes = Vec<(Fact, Fact)>;

struct RiskEstimator<'a> {
    task: &'a Task,
    components: &'a Components,
    bookkeeping: FixedBitSet,
    by_changes: FxHashMap<Changes, Vec<&'a Action>>,
}

impl Hazards {
    pub(super) fn new(
        task: &Task,
        components: &Components,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        budget.spend(task.actions().iter().map(|it| 500 + 60 * it.effects.len()).sum())?;
        let mut estimator = RiskEstimator {
            task,
            components,
            bookkeeping: bookkeeping(task),
            by_changes: FxHashMap::default(),
        };
        for action in task.actions() {
            if let Some(changes) = estimator.changes(action) {
                estimator.by_changes.entry(changes).or_default().push(action);
            }
        }

        let mut groups: IndexMap<_, Hazard, FxBuildHasher> = IndexMap::default();
        for (id, action) in task.actions().iter_enumerated() {
            let conditional = action.effects.iter().filter(|it| estimator.is_final(action, it));
            let conditional = conditional
                .filter_map(|effect| Some((Risk::Final, effect.when.as_ref()?.facts.clone())));
            for (risk, facts) in estimator
                .risk(action)
                .map(|it| (it, Vec::new()))
                .into_iter()
                .chain(conditional.unique_by(|it| it.1.clone()))
            {
                let key = (action.schema, action.side, &action.effects, facts.clone());
                let hazard =
                    groups.entry(key).or_insert(Hazard { risk, actions: Vec::new(), facts });
                hazard.risk = hazard.risk.min(risk);
                hazard.actions.push(id);
            }
        }
        let mut turns: FxHashMap<_, usize> = FxHashMap::default();
        let ranked = groups.into_iter().map(|((schema, side, ..), hazard)| {
            let turn = turns.entry((schema, side, hazard.risk)).or_default();
            *turn += 1;
            ((side != Side::Player, hazard.risk, *turn), hazard)
        });
        let all = ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, hazard)| hazard).collect();
        Ok(Self { all, bookkeeping: estimator.bookkeeping })
    }
}

fn bookkeeping(task: &Task) -> FixedBitSet {
    let written = task
        .actions()
        .iter()
        .flat_map(|action| action.effects.iter().map(|it| it.fact.variable()).dedup());
    let hub = task.hub();
    let mut found = FixedBitSet::with_capacity(task.variables.len());
    for (variable, writers) in written.counts() {
        found.set(
            variable,
            Some(variable) != hub && writers > 20 && 2 * writers > task.actions().len(),
        );
    }
    found
}

impl RiskEstimator<'_> {
    /// Of two values, an effect that changes anything replaces the other.
    fn replaced(&self, action: &Action, effect: &Effect) -> Option<Fact> {
        let others = self.task.values(effect.fact.variable()).filter(|&it| it != effect.fact);
        action.replaced_by(effect).or(others.exactly_one().ok())
    }

    fn is_final(&self, action: &Action, effect: &Effect) -> bool {
        let component = |fact: Fact| self.components.of(self.task, fact);
        !self.bookkeeping[effect.fact.variable()]
            && self
                .replaced(action, effect)
                .is_some_and(|it| component(it) != component(effect.fact))
    }

    /// `None` where it replaces a value that is not known.
    fn changes(&self, action: &Action) -> Option<Changes> {
        let plain = action
            .effects
            .iter()
            .filter(|it| it.when.is_none() && !self.bookkeeping[it.fact.variable()]);
        let mut changes: Changes =
            plain.map(|it| Some((self.replaced(action, it)?, it.fact))).collect::<Option<_>>()?;
        changes.retain(|(from, to)| from != to);
        changes.sort_unstable();
        Some(changes)
    }

    fn risk(&self, action: &Action) -> Option<Risk> {
        if action.effects.iter().any(|it| it.when.is_none() && self.is_final(action, it)) {
            return Some(Risk::Final);
        }
        let Some(changes) = self.changes(action) else { return Some(Risk::OneWay) };
        let has_conditions = action.effects.iter().any(|it| it.when.is_some());
        if changes.is_empty() {
            // What it does to a counter may be all that it does.
            let only_counts = action.effects.iter().all(|it| self.bookkeeping[it.fact.variable()])
                && !action.updates.is_empty();
            return if only_counts {
                Some(Risk::OneWay)
            } else {
                has_conditions.then_some(Risk::Doubtful)
            };
        }
        let back = changes.iter().map(|&(from, to)| (to, from)).collect_vec();
        let after = |variable: u32| {
            let changed = changes.iter().find(|(from, _)| from.variable == variable);
            changed.map(|(_, to)| to.value).or(action.precondition.value_of(variable))
        };
        let judged = |inverse: &'_ Action| {
            let facts = inverse.precondition.facts.iter();
            facts
                .filter(|it| !self.bookkeeping[it.variable()])
                .map(|it| after(it.variable).map(|value| value == it.value))
                .collect_vec()
        };
        let is_about_counters = |part: &Formula| {
            let mut is_so = true;
            part.visit(&mut |literal| is_so &= self.task.counter(literal.variable()).is_some());
            is_so
        };
        let mut risk = Risk::OneWay;
        for inverse in self.by_changes.get(&back).into_iter().flatten().take(MAX_INVERSES) {
            let facts = judged(inverse);
            if facts.contains(&Some(false)) {
                continue;
            }
            risk = Risk::Doubtful;
            let mut rest = inverse.precondition.rest.iter();
            if !has_conditions
                && !facts.contains(&None)
                && rest.all(|it| is_about_counters(it) || action.precondition.rest.contains(it))
            {
                return None;
            }
        }
        Some(risk)
    }
}
