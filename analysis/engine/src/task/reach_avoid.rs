//! Questions about play, as tasks of their own.

use aem_semantics::Reward;

use super::{Formula, Rules, Task};

impl Task {
    /// The task of reaching `target` while `avoided` has never held, and the story has not ended before.
    pub(crate) fn reach_avoid(&self, target: &Formula, avoided: &Formula) -> Self {
        let mut rules = Rules {
            goal: vec![Formula::all([target.clone(), avoided.negated()])],
            endings: [avoided.clone(), self.won(), self.lost_ending()]
                .map(|it| (it, Reward(-1.0)))
                .into(),
            ..self.rules.clone()
        };
        // Relaxed reachability knows nothing of endings, but with these gone it settles most questions.
        if let Formula::Literal(literal) = avoided
            && let Some(fact) = literal.fact()
        {
            rules.actions.retain(|action| {
                let last = action.effects.iter().rfind(|it| it.fact.variable == fact.variable);
                !last.is_some_and(|it| it.fact == fact && it.when.is_none())
            });
        }
        self.with_rules(rules)
    }
}
