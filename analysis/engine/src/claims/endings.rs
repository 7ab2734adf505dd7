//! Whether each of a story's endings can be reached.

use aem_semantics::claims::End;

use super::{Inquiry, REASON_SHARE, in_turns};
use crate::report::{Fate, Goal};
use crate::task::Formula;
use crate::{Budget, Stop, ground};

/// The most of a check's budget for a losing ending, whose finding would be only a note.
const LOSS_SHARE: f64 = 0.1;

pub(crate) fn check_endings(
    inquiry: &mut Inquiry<'_>,
    goal: &Goal,
    budget: &mut Budget,
) -> Vec<Fate> {
    let endings = &inquiry.task.source.endings;
    let fates = in_turns(endings.len(), budget, |index, budget| match goal {
        Goal::Unreachable(reason) if endings[index].reward.wins() => {
            Some(Fate::Unreachable(reason.clone()))
        }
        // The search for any win at all has just failed.
        Goal::Unknown if endings[index].reward.wins() => Some(Fate::Unknown),
        _ if endings[index].reward.wins() => inquiry.fate(index, budget).ok(),
        _ => budget.share(LOSS_SHARE, |budget| inquiry.fate(index, budget)).ok(),
    });
    fates.into_iter().map(Option::unwrap_or_default).collect()
}

impl Inquiry<'_> {
    fn fate(&mut self, index: usize, budget: &mut Budget) -> Result<Fate, Stop> {
        let task = self.task;
        let end = End::Ending(index);
        if let Some(way) = self.way(&task.ending_in(end), &Formula::FALSE, budget)? {
            return Ok(Fate::Reachable(way));
        }
        let (condition, reward) = &task.rules.endings[index];
        if !reward.wins()
            && let Some(way) = self.way(condition, &Formula::FALSE, budget)?
        {
            return Ok(Fate::Hidden(way));
        }
        if task.source.is_intentional() {
            let free = ground::as_it_is(&task.source, &task.source, self.settings.effort, &|| {});
            let free = free.or(Err(Stop::Work))?;
            let mut inquiry = Inquiry::new(&free, self.settings);
            if let Some(way) = inquiry.way(&free.ending_in(end), &Formula::FALSE, budget)? {
                return Ok(Fate::Unmotivated(way));
            }
        }
        let written = &task.source.endings[index].condition;
        Ok(Fate::Unreachable(
            budget.share(REASON_SHARE, |it| self.reason(written, condition, it)).into(),
        ))
    }
}
