//! The story so far, and what the manager has done to it.

use aem_engine::{State, Task};
use aem_semantics::drama::Influence;
use smallvec::SmallVec;

use super::plot::{holding, members};
use super::{Plot, Points, Scene, Step};
use crate::End;

#[derive(Clone, Debug, PartialEq)]
pub struct Telling {
    pub sequence: SmallVec<[u8; 32]>,
    pub happened: Points,
    /// When the last of them happened.
    pub state: State,
    pub(crate) denied: Points,
    pub(crate) suspended: Points,
    /// Of the author's interventions.
    pub used: Points,
    pub interventions: usize,
    pub(crate) cost: f64,
    /// Over the points so far, the share of its choices that the player had left.
    pub(crate) freedom: f64,
    /// The point that the manager is bringing about.
    pub(crate) caused: Option<usize>,
}

impl Telling {
    pub fn new(task: &Task, state: State) -> Self {
        let happened = holding(
            task,
            &state,
            (0..task.world.drama.points.len()).fold(0, |all, it| all | 1 << it),
        );
        let sequence: SmallVec<_> = members(happened).map(|it| it as u8).collect();
        Self {
            freedom: sequence.len() as f64,
            sequence,
            happened,
            state,
            denied: 0,
            suspended: 0,
            used: 0,
            interventions: 0,
            cost: 0.0,
            caused: None,
        }
    }

    pub fn points(&self) -> impl Iterator<Item = usize> + Clone {
        self.sequence.iter().map(|&point| point.into())
    }

    /// Whether the manager has narrowed the player's choice.
    pub fn is_constrained(&self) -> bool {
        self.caused.is_some() || (self.denied | self.suspended) & !self.happened != 0
    }

    /// The points that cannot happen now. A temporary denial gives way where it would leave nothing to do.
    pub fn blocked(&self, scene: &Scene) -> Points {
        let both = self.denied | self.suspended;
        if scene.enabled().iter().any(|step| step.points & both == 0) { both } else { self.denied }
    }

    /// What can come next, each with its weight.
    pub fn prospects<'s>(&self, plot: &Plot, scene: &'s Scene) -> SmallVec<[(&'s Step, f64); 12]> {
        if let Some(point) = self.caused {
            return self.way_to(point, scene).map(|step| (step, 1.0)).into_iter().collect();
        }
        let blocked = self.blocked(scene);
        scene
            .enabled()
            .iter()
            .filter(|step| step.points & blocked == 0)
            .map(|step| (step, self.liking(plot, step)))
            .collect()
    }

    /// What the hints do to the player's wish to take a step.
    pub fn liking(&self, plot: &Plot, step: &Step) -> f64 {
        let used = members(self.used).map(|it| &plot.levers[it]);
        used.filter(|it| it.influence == Influence::Hint && step.points >> it.point & 1 == 1)
            .map(|it| it.strength)
            .product()
    }

    fn way_to<'s>(&self, point: usize, scene: &'s Scene) -> Option<&'s Step> {
        let is_open =
            |step: &&Step| step.points & self.denied == 0 && step.end != Some(End::DeadEnd);
        scene.possible().iter().filter(is_open).find(|step| step.points >> point & 1 == 1)
    }

    /// The interventions that can be used, and would do something.
    pub fn levers(&self, task: &Task, plot: &Plot, scene: &Scene) -> impl Iterator<Item = usize> {
        let next = scene.enabled().iter().fold(0, |set, step| set | step.points);
        (0..plot.levers.len()).filter(move |&index| {
            let (lever, bit) = (&plot.levers[index], 1 << plot.levers[index].point);
            let is_authored = index < plot.authored;
            let has_effect = match lever.influence {
                _ if (self.happened | self.denied) & bit != 0 => false,
                Influence::Hint | Influence::Deny => true,
                Influence::Cause => self.way_to(lever.point, scene).is_some(),
                // A synthetic one can always wait until its point is near.
                Influence::TemporarilyDeny => {
                    self.suspended & bit == 0 && (is_authored || next & bit != 0)
                }
                Influence::ReEnable => self.suspended & bit != 0,
            };
            has_effect
                && (!is_authored
                    || self.used >> index & 1 == 0
                        && task.holds(&self.state, task.intervention_precondition(index)))
        })
    }

    pub fn intervene(&mut self, plot: &Plot, index: usize) {
        let (lever, bit) = (&plot.levers[index], 1 << plot.levers[index].point);
        match lever.influence {
            Influence::Hint => {}
            Influence::Cause => self.caused = Some(lever.point),
            Influence::Deny => self.denied |= bit,
            Influence::TemporarilyDeny => self.suspended |= bit,
            Influence::ReEnable => self.suspended &= !bit,
        }
        self.used |= if index < plot.authored { 1 << index } else { 0 };
        (self.interventions, self.cost) = (self.interventions + 1, self.cost + lever.cost);
    }

    /// `scene` is that of [`Self::state`]. It is needed only where the manager has narrowed the choice.
    pub fn record(&mut self, plot: &Plot, scene: Option<&Scene>, points: Points, state: &State) {
        let share = |scene: &Scene| {
            self.prospects(plot, scene).len() as f64 / scene.enabled().len().max(1) as f64
        };
        self.freedom += f64::from(points.count_ones())
            * scene.filter(|_| self.is_constrained()).map_or(1.0, share);
        self.sequence.extend(members(points).map(|it| it as u8));
        self.state.clone_from(state);
        (self.happened, self.caused) = (self.happened | points, None);
    }
}
