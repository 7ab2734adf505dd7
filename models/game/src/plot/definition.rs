//! A story file's plot, made ready for one task.

use std::ops::Index;

use aem_engine::{ActionId, Task};
use aem_semantics::drama::{Drama, Influence, PlotPoint};
use aem_semantics::ids::{IdSet, IdVec};
use aem_semantics::{Name, Side};
use itertools::Itertools;

use super::SmallSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InterventionId(pub(super) usize);

/// One of the author's, which can be used once, or a synthetic one.
#[derive(Clone, Debug)]
pub struct Intervention {
    pub name: String,
    pub influence: Influence,
    pub point: usize,
    pub strength: f64,
    pub cost: f64,
    pub text: Option<String>,
}

/// How one plot point is tied to the others, which is what a story's quality depends on.
#[derive(Clone)]
pub(super) struct Ties {
    pub(super) subplot: Option<usize>,
    pub(super) same_location: SmallSet,
    pub(super) shared_thought: SmallSet,
    pub(super) motivators: SmallSet,
    pub(super) builds_on: SmallSet,
}

/// The player pursues it from any one of some points, until any one of others.
#[derive(Clone)]
pub(super) struct PlayerGoal {
    pub(super) from: SmallSet,
    pub(super) until: SmallSet,
}

#[derive(Clone)]
pub struct Plot {
    /// The author's come first.
    pub(super) interventions: Vec<Intervention>,
    authored_count: usize,
    /// By plot point.
    pub(super) ties: Vec<Ties>,
    pub(super) subplot_count: usize,
    pub(super) player_goals: Vec<PlayerGoal>,
    /// By action: the points that it may bring about.
    may_bring: IdVec<ActionId, SmallSet>,
    /// The actions that can affect the plot.
    pub(super) relevant_actions: IdSet<ActionId>,
    pub(super) needs_other_characters: bool,
}

impl Plot {
    /// `None` where the story has no plot points.
    pub(crate) fn new(task: &Task) -> Option<Self> {
        let Drama { points, player_goals, interventions, .. } = &task.world.drama;
        if points.is_empty() {
            return None;
        }
        let subplots = points.iter().filter_map(|it| it.subplot.as_ref()).unique().collect_vec();
        let relevant_actions = task.actions_that_affect_the_plot();
        let needs_other_characters =
            task.actions_of(Side::Manager).any(|action| relevant_actions.contains(action));
        let player_goals = player_goals
            .iter()
            .map(|goal| PlayerGoal { from: set_of(&goal.from), until: set_of(&goal.until) });
        Some(Self {
            interventions: all_interventions(&task.world.drama),
            authored_count: interventions.len(),
            ties: points.iter().map(|point| ties_of(point, points, &subplots)).collect(),
            subplot_count: subplots.len(),
            player_goals: player_goals.collect(),
            may_bring: may_bring(task),
            relevant_actions,
            needs_other_characters,
        })
    }

    /// Synthetic interventions come with no explanation, so a person meets them only where the author wrote
    /// none. Even then none is a causer, which would make their moves for them.
    pub(crate) fn for_a_person(mut self) -> Self {
        match self.authored_count {
            0 => self.interventions.retain(|it| it.influence != Influence::Cause),
            count => self.interventions.truncate(count),
        }
        self
    }

    pub fn intervention_named(&self, name: &str) -> Option<InterventionId> {
        self.interventions.iter().position(|it| it.name == name).map(InterventionId)
    }

    pub fn point_count(&self) -> usize {
        self.ties.len()
    }

    pub(super) fn is_authored(&self, intervention: InterventionId) -> bool {
        intervention.0 < self.authored_count
    }

    /// The points, other than those that have `happened`, that hold after an action.
    #[inline]
    pub fn brought(
        &self,
        task: &Task,
        action: ActionId,
        after: &[u64],
        happened: SmallSet,
    ) -> SmallSet {
        let candidates = self.may_bring[action] - happened;
        candidates.iter().filter(|&point| task.holds(after, task.plot_point(point))).collect()
    }
}

impl Index<InterventionId> for Plot {
    type Output = Intervention;

    fn index(&self, id: InterventionId) -> &Intervention {
        &self.interventions[id.0]
    }
}

fn set_of(points: &[usize]) -> SmallSet {
    points.iter().copied().collect()
}

fn ties_of(point: &PlotPoint, all: &[PlotPoint], subplots: &[&Name]) -> Ties {
    let is_near = |other: &PlotPoint| other.location.is_some() && other.location == point.location;
    let is_alike = |other: &PlotPoint| other.thoughts.iter().any(|it| point.thoughts.contains(it));
    Ties {
        subplot: subplots.iter().position(|&it| Some(it) == point.subplot.as_ref()),
        same_location: all.iter().positions(is_near).collect(),
        shared_thought: all.iter().positions(is_alike).collect(),
        motivators: set_of(&point.motivators),
        builds_on: set_of(&point.builds_on),
    }
}

fn all_interventions(drama: &Drama) -> Vec<Intervention> {
    let mut all = Vec::new();
    for authored in &drama.interventions {
        all.push(Intervention {
            name: authored.name.to_string(),
            influence: authored.influence,
            point: authored.point,
            strength: authored.strength.0,
            cost: authored.cost.0,
            text: authored.text.clone(),
        });
    }
    if !drama.has_synthetic_interventions {
        return all;
    }
    for (point, PlotPoint { name, .. }) in drama.points.iter().enumerate() {
        for influence in [Influence::Cause, Influence::TemporarilyDeny, Influence::ReEnable] {
            all.push(Intervention {
                name: format!("{} {name}", influence.keyword().trim_start_matches(':')),
                influence,
                point,
                strength: 1.0,
                cost: influence.usual_cost(),
                text: None,
            });
        }
    }
    all
}

fn may_bring(task: &Task) -> IdVec<ActionId, SmallSet> {
    let mut readers = vec![SmallSet::EMPTY; task.variables.len()];
    // Any action may change a derived fact.
    let mut readers_of_derived = SmallSet::EMPTY;
    for point in 0..task.world.drama.points.len() {
        task.plot_point(point).visit(&mut |fact| {
            if task.variables[fact.variable()].is_derived {
                readers_of_derived.insert(point);
            } else {
                readers[fact.variable()].insert(point);
            }
        });
    }
    let mut by_action = IdVec::new();
    for action in task.actions() {
        let mut points = readers_of_derived;
        for (variable, _) in action.writes() {
            points |= readers[variable];
        }
        by_action.push(points);
    }
    by_action
}
