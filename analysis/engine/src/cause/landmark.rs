//! Where the chains of all the wins meet.
//!
//! A chain leads to one win. The others may need the same thing by a road that the relaxation does not
//! see: the oar, only to get home. A link is needed by them all if the detector proves that none can be
//! had without the moves that bring it about. It asks that of the start: just before the fatal move, some
//! of the wins may be gone already, and then seem to need anything.

use aem_semantics::Formula;

use crate::detect::{Detector, Precision};
use crate::report::Loss;
use crate::task::{self, Action};
use crate::{ActionId, Budget, Stop, Task};

pub(super) struct Landmarks<'t> {
    task: &'t Task,
    detector: Option<Detector<'t>>,
}

impl<'t> Landmarks<'t> {
    pub(super) fn new(task: &'t Task) -> Self {
        Self { task, detector: None }
    }

    /// The position of a link of the chain that every win needs, where there are several wins.
    pub(super) fn find(
        &mut self,
        chain: &Loss,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Stop> {
        let task = self.task;
        let endings = task.world.endings.iter().filter(|ending| ending.reward.wins());
        if endings.count() + usize::from(task.world.goal.is_some()) < 2 {
            return Ok(None);
        }
        let detector = match &mut self.detector {
            Some(detector) => detector,
            empty => empty.insert(Detector::new(task, budget)?),
        };
        let start = task.initial_state();
        for precision in [Precision::Relaxed, Precision::Placed] {
            for (position, link) in chain.links().enumerate() {
                budget.spend(10 * task.actions().len())?;
                let achievers = achievers(task, link);
                if !achievers.is_empty()
                    && detector.is_dead_without(&start, achievers, precision, budget)?
                {
                    return Ok(Some(position));
                }
            }
        }
        Ok(None)
    }
}

/// The moves after which a literal is sure to hold.
fn achievers(task: &Task, literal: &Formula) -> Vec<ActionId> {
    let Some(task::Formula::Literal(literal)) = task.number_formula(literal) else {
        return Vec::new();
    };
    let achieves = |action: &Action| {
        let last = action.effects.iter().rfind(|it| it.fact.variable() == literal.variable());
        last.is_some_and(|effect| effect.when.is_none() && literal.allows(effect.fact.value()))
    };
    task.actions().keys().filter(|&it| achieves(&task.actions()[it])).collect()
}
