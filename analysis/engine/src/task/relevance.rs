//! The part of a world that can affect how it ends.
//!
//! A variable is relevant if a terminal condition reads it, or an effect on a relevant variable
//! depends on it. Moves that change nothing relevant are as good as a pass, which is always
//! allowed, so forgetting the rest keeps every verdict. It does change a random player's odds.

use aem_semantics::ids::IdSet;
use fixedbitset::FixedBitSet;

use super::{Action, Formula, Literal, Rules, Task};

impl Task {
    /// The variables on which those that `roots` read depend.
    pub(crate) fn relevant_variables(&self, roots: &[&Formula]) -> FixedBitSet {
        let count = self.variables.len();
        let mut writers = vec![Vec::new(); count];
        for (id, action) in self.actions().iter_enumerated() {
            for (variable, when) in action.writes() {
                writers[variable].push((id, when));
            }
        }
        let mut axioms = vec![Vec::new(); count];
        for axiom in &self.rules.axioms {
            axioms[axiom.variable].push(axiom);
        }

        let mut relevant = FixedBitSet::with_capacity(count);
        let mut seen_actions = IdSet::with_capacity(self.actions().len());
        let mut pending = Vec::new();
        for root in roots {
            root.visit(&mut |fact| pending.push(fact.variable()));
        }
        while let Some(variable) = pending.pop() {
            if relevant.put(variable) {
                continue;
            }
            let mut read = |literal: Literal| pending.push(literal.variable());
            for axiom in &axioms[variable] {
                axiom.condition.visit(&mut read);
            }
            for &(action, when) in &writers[variable] {
                if let Some(when) = when {
                    when.visit(&mut read);
                }
                if seen_actions.insert(action) {
                    self.actions()[action].precondition.visit(&mut read);
                }
            }
        }
        relevant
    }

    /// The variables that the goal and the endings depend on.
    pub(crate) fn story_variables(&self) -> FixedBitSet {
        self.relevant_variables(&self.terminal_conditions().collect::<Vec<_>>())
    }

    pub(crate) fn terminal_conditions(&self) -> impl Iterator<Item = &Formula> {
        let endings = self.rules.endings.iter().map(|(condition, _)| condition);
        self.rules.goal.iter().chain(endings)
    }

    /// The task with only what can affect the `target` or how the story ends, and the target in its terms.
    pub(crate) fn relevant_to(&self, target: &Formula) -> (Self, Formula) {
        let kept = self
            .relevant_variables(&self.terminal_conditions().chain([target]).collect::<Vec<_>>());
        (self.project(&kept, |_| true), Renumbering::new(&kept).formula(target))
    }

    /// The task over the `kept` variables, which must include [`Self::story_variables`] and all that
    /// they depend on, with only the actions that `keep` accepts.
    pub(crate) fn project(&self, kept: &FixedBitSet, keep: impl Fn(&Action) -> bool) -> Self {
        let numbers = Renumbering::new(kept);
        let mut rules = Rules {
            goal: self.rules.goal.clone(),
            endings: self.rules.endings.clone(),
            limits: self.rules.limits.clone(),
            ..Rules::default()
        };
        rules.limits.retain(|(beyond, _)| beyond.evaluate(&|it| kept[it.variable()]));
        for action in self.actions() {
            if action.writes().any(|(variable, _)| kept[variable]) && keep(action) {
                let mut action = action.clone();
                action.effects.retain(|effect| kept[effect.fact.variable()]);
                action.updates.retain(|update| kept[update.variable]);
                for update in &mut action.updates {
                    update.variable = numbers.0[update.variable];
                }
                for effect in &mut action.effects {
                    effect.fact.variable = numbers.0[effect.fact.variable()] as u32;
                }
                rules.actions.push(action);
            }
        }
        rules.axioms.extend(self.rules.axioms.iter().filter(|axiom| kept[axiom.variable]).cloned());
        for axiom in &mut rules.axioms {
            axiom.variable = numbers.0[axiom.variable];
        }
        rules.rewrite_conditions(&|literal| numbers.literal(literal));
        let variables = kept.ones().map(|variable| self.variables[variable].clone()).collect();
        let initial = kept.ones().map(|variable| self.initial_values[variable]).collect();
        self.recoded(variables, initial, rules)
    }

    /// The task with only what can affect how the story ends.
    pub fn relevant(&self) -> Self {
        self.project(&self.story_variables(), |_| true)
    }
}

/// For each variable that a projection keeps, its number there.
pub(crate) struct Renumbering(Vec<usize>);

impl Renumbering {
    pub(crate) fn new(kept: &FixedBitSet) -> Self {
        let mut numbers = vec![0; kept.len()];
        for (new, old) in kept.ones().enumerate() {
            numbers[old] = new;
        }
        Self(numbers)
    }

    fn literal(&self, literal: Literal) -> Formula {
        Formula::Literal(literal.of(self.0[literal.variable()]))
    }

    pub(crate) fn formula(&self, formula: &Formula) -> Formula {
        formula.rewritten(&|literal| self.literal(literal))
    }
}
