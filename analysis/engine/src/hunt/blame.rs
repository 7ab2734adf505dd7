//! From a path that ends in a dead state to the move that did it.

use aem_semantics::Side;

use super::{Hunter, Route};
use crate::detect::Precision;
use crate::diagnose::{Finding, MAX_MISTAKES, Mistake};
use crate::{ActionId, Budget, State, Stop};

/// The most of the whole budget that one path may have.
pub(super) const SHARE: f64 = 0.06;
/// How often it tries to blame one mistake, each time by another path.
const MAX_TRIES: usize = 3;

/// A mistake that has been found, in the terms of the task, and its finding in those of the original.
pub(super) struct Discovery {
    pub(super) mistake: Mistake,
    pub(super) finding: Finding,
    /// The states before it that were not proved live.
    pub(super) doubts: Vec<State>,
    /// The witness less its last move.
    pub(super) approach: Route,
    /// Of the witness.
    pub(super) end: State,
}

impl Hunter<'_> {
    /// Says whether the end of a route is dead. If so, it is looked into later.
    pub(super) fn judge(
        &mut self,
        route: Route,
        precision: Precision,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let is_dead = route.goes_on(self.task)
            && !self.live.contains(route.end())
            && self.detector.is_dead(route.end(), precision, budget)?;
        if is_dead {
            self.suspects.push(route);
        }
        Ok(is_dead)
    }

    /// The latest first, and also those that looking into them turns up.
    pub(super) fn look_into_suspects(&mut self, budget: &mut Budget) -> Result<(), Stop> {
        while let Some(route) = self.suspects.pop() {
            let _ = budget.share(SHARE, |budget| self.blame(route, budget));
            budget.spend(0)?;
        }
        budget.spend(0)
    }

    pub(super) fn blame(&mut self, mut route: Route, budget: &mut Budget) -> Result<(), Stop> {
        self.detector.forget_hasty_cubes();
        route.play_out(self.task);
        loop {
            let first = route.states.iter().rposition(|it| self.live.contains(it)).unwrap_or(0);
            let fall = self.detector.trace_back(&route.states[first..], budget)?;
            let Some((length, cube)) = fall.filter(|(length, _)| first + length > 0) else {
                return Ok(());
            };
            let before = route.prefix(first + length - 1);
            let fatal = route.actions[first + length - 1];
            let mistake = Mistake::new(self.task, self.hub, before.end(), fatal, cube);
            if self.is_known(&mistake, before.end()) {
                return Ok(());
            }
            self.planners[0].guard_against(fatal, before.end(), &mistake.cube, budget)?;
            let is_live = if self.has_plan() {
                budget.keeping(0.15, |budget| self.is_live(&before, budget))
            } else {
                None
            };
            if is_live != Some(false) {
                self.record(mistake, before, is_live == Some(true), budget);
                return Ok(());
            }
            route = before;
        }
    }

    /// The position of an earlier discovery of the same mistake.
    fn earlier(&self, mistake: &Mistake, before: &[u64]) -> Option<usize> {
        self.discoveries.iter().position(|Discovery { mistake: known, .. }| {
            known.is_repeated_by(self.task, self.hub, before, mistake.action)
                || known.exhausts_the_same(self.task, mistake)
        })
    }

    /// Whether a discovery that is not blamed adds nothing to one that is: it ends in the same dead-end, or
    /// its move is the manager's, or can be undone.
    pub(super) fn is_explained(&self, discovery: &Discovery) -> bool {
        let mut blamed = self.discoveries.iter().filter(|it| it.finding.is_blamed);
        let is_managers = self.task.actions()[discovery.mistake.action].side == Side::Manager;
        let is_harmless =
            !self.hazards.all.iter().any(|it| it.actions.contains(&discovery.mistake.action));
        !discovery.finding.is_blamed
            && blamed.any(|it| {
                is_managers || is_harmless || it.mistake.cube.contains(self.task, &discovery.end)
            })
    }

    fn is_known(&self, mistake: &Mistake, before: &[u64]) -> bool {
        let task = self.task;
        let action = &self.task.actions()[mistake.action];
        let Some(earlier) = self.earlier(mistake, before).map(|it| &self.discoveries[it]) else {
            let is_alike =
                |it: &&Discovery| it.finding.is_blamed && it.mistake.schema(task) == action.schema;
            return self.discoveries.iter().filter(is_alike).count() >= MAX_MISTAKES;
        };
        let is_hopeless =
            earlier.doubts.len() >= MAX_TRIES || earlier.doubts.iter().any(|it| **it == *before);
        self.settles(earlier, action.side) || (is_hopeless && !self.live.contains(before))
    }

    /// Whether a move that does the same has been caught, so that there is no need to try this one.
    pub(super) fn is_settled(&self, action: ActionId) -> bool {
        let side = self.task.actions()[action].side;
        self.discoveries
            .iter()
            .any(|it| self.settles(it, side) && self.task.do_the_same(it.mistake.action, action))
    }

    /// Whether a discovery leaves nothing to say about the same mistake by this side.
    fn settles(&self, discovery: &Discovery, side: Side) -> bool {
        let is_players = self.task.actions()[discovery.mistake.action].side == Side::Player;
        (discovery.finding.is_blamed || !self.has_plan()) && (is_players || side == Side::Manager)
    }

    fn record(&mut self, mistake: Mistake, before: Route, is_live: bool, budget: &mut Budget) {
        let short = budget.keeping(0.7, |budget| self.shortened(&before, &mistake, budget));
        // The shorter way has done less, which may make it the easier to win from, or the harder.
        let is_short_live = self.has_plan()
            && short.end() != before.end()
            && budget.keeping(0.4, |budget| self.prove_live(&short, budget));
        let earlier = self.earlier(&mistake, before.end());
        let doubt = before.end().clone();
        let is_blamed = is_live || is_short_live;
        let is_as_good = is_short_live || !is_live || short.end() == before.end();
        let approach = if is_as_good { short } else { before };
        let witness = approach.then(self.task, &[mistake.action]);
        let mut doubts = earlier.map(|it| self.discoveries[it].doubts.clone()).unwrap_or_default();
        if self.has_plan() && !is_blamed {
            doubts.push(doubt);
        }
        if let Some(earlier) =
            earlier.filter(|&it| !is_blamed && self.discoveries[it].finding.is_blamed)
        {
            self.discoveries[earlier].doubts = doubts;
            return;
        }
        let Some(discovery) = self.discovery(mistake, approach, is_blamed, budget) else { return };
        let discovery = Discovery { doubts, ..discovery };
        if !self.has_plan() {
            self.unblamed.push(witness);
        }
        match earlier {
            Some(earlier) => self.discoveries[earlier] = discovery,
            None => self.discoveries.push(discovery),
        }
        (self.on_news)(self.findings());
    }
}
