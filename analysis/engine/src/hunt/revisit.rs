//! A hunt along paths that are given, because they led into dead-ends before the world was edited.

use super::{Hunter, Route, blame};
use crate::detect::Precision;
use crate::diagnose::Finding;
use crate::{ActionId, Budget, Stop};

impl Hunter<'_> {
    /// Calls `found` for each path that is proved to end in a dead-end. Those that a detector sees at
    /// once come first, so that one which has been mended, and takes a search to clear, holds none up.
    pub(crate) fn revisit(
        &mut self,
        paths: &[Vec<ActionId>],
        found: &mut dyn FnMut(Finding),
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let mut doubtful = Vec::new();
        for path in paths {
            let route = Route::new(self.task, self.view.reduce_path(path));
            if self.judge(route.clone(), Precision::Counted, budget)? {
                self.blame_alone(route, found, budget);
            } else {
                doubtful.push(route);
            }
        }
        for route in doubtful {
            if self.judge(route.clone(), Precision::Refined, budget)?
                || self.settle(route.clone(), budget)?
            {
                self.blame_alone(route, found, budget);
            }
        }
        Ok(())
    }

    /// Each path was a finding of its own, so it is not taken for a repeat of another.
    fn blame_alone(&mut self, route: Route, found: &mut dyn FnMut(Finding), budget: &mut Budget) {
        // Where that runs out, there is no discovery.
        let _ = budget.share(blame::SHARE, |budget| self.blame(route, budget));
        if let Some(discovery) = self.discoveries.pop() {
            found(discovery.finding);
        }
    }
}
