//! The story so far, and what the manager has done to it.

use aem_engine::{ActionId, State, Task};
use aem_semantics::drama::Influence;
use smallvec::SmallVec;

use super::{InterventionId, Plot, PlotStep, SmallSet, Successors};
use crate::Game;

#[derive(Clone, Debug, PartialEq)]
pub struct PlotHistory {
    pub sequence: SmallVec<[u8; 32]>,
    pub happened: SmallSet,
    /// When the last of them happened.
    pub state: State,
    pub denied: SmallSet,
    /// Denied for a time.
    pub suspended: SmallSet,
    /// The point that the manager is bringing about.
    pub caused: Option<usize>,
    /// Of the author's interventions.
    pub used: SmallSet,
    pub intervention_count: usize,
    pub(super) cost: f64,
    /// The sum, over the points so far, of the share of its choices that the player had left.
    pub(super) freedom: f64,
}

/// A step that can come next.
#[derive(Clone, Copy, Debug)]
pub struct Prospect<'s> {
    pub step: &'s PlotStep,
    /// Its odds against the others.
    pub weight: f64,
}

impl PlotHistory {
    pub fn new(task: &Task, state: State) -> Self {
        let all = 0..task.world.drama.points.len();
        let happened: SmallSet =
            all.filter(|&it| task.holds(&state, task.plot_point(it))).collect();
        Self {
            sequence: happened.iter().map(|point| point as u8).collect(),
            happened,
            state,
            denied: SmallSet::EMPTY,
            suspended: SmallSet::EMPTY,
            caused: None,
            used: SmallSet::EMPTY,
            intervention_count: 0,
            cost: 0.0,
            freedom: happened.len() as f64,
        }
    }

    /// The same story, seen from a state that play has reached since its last point.
    pub fn at(&self, state: &State) -> Self {
        Self { state: state.clone(), ..self.clone() }
    }

    pub fn points(&self) -> impl Iterator<Item = usize> + Clone {
        self.sequence.iter().map(|&point| point.into())
    }

    /// Whether the manager has narrowed the player's choice.
    fn is_constrained(&self) -> bool {
        self.caused.is_some() || !((self.denied | self.suspended) - self.happened).is_empty()
    }

    /// The points that cannot happen now. A temporary denial gives way where it would leave nothing to do.
    pub fn blocked(&self, next: &Successors) -> SmallSet {
        let both = self.denied | self.suspended;
        let leaves_a_step = next.enabled().iter().any(|step| !step.points.intersects(both));
        if leaves_a_step { both } else { self.denied }
    }

    pub fn prospects<'s>(&self, plot: &Plot, next: &'s Successors) -> SmallVec<[Prospect<'s>; 12]> {
        let mut prospects = SmallVec::new();
        if let Some(point) = self.caused {
            if let Some(step) = self.way_to(point, next) {
                prospects.push(Prospect { step, weight: 1.0 });
            }
            return prospects;
        }
        let blocked = self.blocked(next);
        for step in next.enabled() {
            if !step.points.intersects(blocked) {
                prospects.push(Prospect { step, weight: self.hint_strength(plot, step) });
            }
        }
        prospects
    }

    /// What the hints so far multiply the player's wish to take a step by.
    pub fn hint_strength(&self, plot: &Plot, step: &PlotStep) -> f64 {
        let used = self.used.iter().map(|index| &plot.interventions[index]);
        used.filter(|it| it.influence == Influence::Hint && step.points.contains(it.point))
            .map(|it| it.strength)
            .product()
    }

    fn way_to<'s>(&self, point: usize, next: &'s Successors) -> Option<&'s PlotStep> {
        next.possible().iter().find(|step| {
            step.points.contains(point) && !step.points.intersects(self.denied) && !step.is_fatal()
        })
    }

    /// The interventions that can be used, and would do something.
    pub fn open_interventions(
        &self,
        task: &Task,
        plot: &Plot,
        next: &Successors,
    ) -> Vec<InterventionId> {
        let near = next.enabled().iter().fold(SmallSet::EMPTY, |set, step| set | step.points);
        let mut open = Vec::new();
        for (index, intervention) in plot.interventions.iter().enumerate() {
            let point = intervention.point;
            let is_authored = plot.is_authored(InterventionId(index));
            let has_effect = match intervention.influence {
                _ if (self.happened | self.denied).contains(point) => false,
                Influence::Hint | Influence::Deny => true,
                Influence::Cause => self.way_to(point, next).is_some(),
                // A synthetic one can always wait until its point is near.
                Influence::TemporarilyDeny => {
                    !self.suspended.contains(point) && (is_authored || near.contains(point))
                }
                Influence::ReEnable => self.suspended.contains(point),
            };
            let is_usable = || {
                !self.used.contains(index)
                    && task.holds(&self.state, task.intervention_precondition(index))
            };
            if has_effect && (!is_authored || is_usable()) {
                open.push(InterventionId(index));
            }
        }
        open
    }

    pub fn intervene(&mut self, plot: &Plot, id: InterventionId) {
        let intervention = &plot[id];
        match intervention.influence {
            Influence::Hint => {}
            Influence::Cause => self.caused = Some(intervention.point),
            Influence::Deny => self.denied.insert(intervention.point),
            Influence::TemporarilyDeny => self.suspended.insert(intervention.point),
            Influence::ReEnable => self.suspended.remove(intervention.point),
        }
        if plot.is_authored(id) {
            self.used.insert(id.0);
        }
        self.intervention_count += 1;
        self.cost += intervention.cost;
    }

    /// Records the points, if any, that a move has brought about.
    #[inline]
    pub(crate) fn follow(&mut self, game: &Game, action: ActionId, after: &State) {
        let Some(plot) = &game.plot else { return };
        let points = plot.brought(&game.task, action, after, self.happened);
        if points.is_empty() {
            return;
        }
        // The search for what else the player could have done is needed only where that was narrowed.
        if self.is_constrained() {
            let options = Successors::new(game, plot, &self.state, self.happened);
            self.record(plot, &options, points, after);
        } else {
            self.append(points, 1.0, after);
        }
    }

    /// For a state that no move has led to.
    pub(crate) fn catch_up(&mut self, task: &Task, state: &State) {
        let points = Self::new(task, state.clone()).happened - self.happened;
        self.append(points, 1.0, state);
    }

    /// `options` are the successors of [`Self::state`].
    pub fn record(&mut self, plot: &Plot, options: &Successors, points: SmallSet, after: &State) {
        let mut share_left = 1.0;
        if self.is_constrained() {
            let left = self.prospects(plot, options).len();
            share_left = left as f64 / options.enabled().len().max(1) as f64;
        }
        self.append(points, share_left, after);
    }

    fn append(&mut self, points: SmallSet, share_left: f64, after: &State) {
        self.freedom += points.len() as f64 * share_left;
        self.sequence.extend(points.iter().map(|point| point as u8));
        self.state.clone_from(after);
        self.happened |= points;
        self.caused = None;
    }
}
