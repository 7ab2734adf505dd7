//! A story file's plot, made ready for one task.

use aem_engine::{ActionId, Task};
use aem_semantics::drama::{Drama, Influence};
use aem_semantics::ids::{IdSet, IdVec};
use aem_semantics::{Name, Side};
use itertools::Itertools;

/// A set of plot points, or of the author's interventions: a bit for each.
pub type Points = u128;

pub(crate) fn members(mut set: Points) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

pub(super) fn set_of<'i>(points: impl IntoIterator<Item = &'i usize>) -> Points {
    points.into_iter().fold(0, |set, point| set | 1 << point)
}

/// An intervention: one of the author's, which can be used once, or a synthetic one.
#[derive(Clone, Debug)]
pub struct Lever {
    pub name: String,
    pub influence: Influence,
    pub point: usize,
    pub strength: f64,
    pub cost: f64,
    pub text: Option<String>,
}

/// What the quality of a story depends on, of one plot point.
pub(super) struct Traits {
    pub(super) subplot: Option<usize>,
    pub(super) same_location: Points,
    pub(super) shared_thought: Points,
    pub(super) motivators: Points,
    pub(super) builds_on: Points,
}

pub struct Plot {
    /// The author's come first.
    pub levers: Vec<Lever>,
    pub(super) authored: usize,
    pub(super) traits: Vec<Traits>,
    pub(super) subplots: usize,
    /// From which points, and until which.
    pub(super) player_goals: Vec<(Points, Points)>,
    /// By action: the points that it may bring about.
    pub(super) may_bring: IdVec<ActionId, Points>,
    pub(super) matters: IdSet<ActionId>,
    pub(super) needs_other_characters: bool,
}

impl Plot {
    /// `None` where the story has no plot points.
    pub fn new(task: &Task) -> Option<Self> {
        let Drama { points, player_goals, interventions, .. } = &task.world.drama;
        let subplots: Vec<&Name> =
            points.iter().filter_map(|it| it.subplot.as_ref()).unique().collect();
        let traits = points.iter().map(|own| Traits {
            subplot: subplots.iter().position(|&it| Some(it) == own.subplot.as_ref()),
            same_location: set_of(
                &points
                    .iter()
                    .positions(|it| it.location.is_some() && it.location == own.location)
                    .collect_vec(),
            ),
            shared_thought: set_of(
                &points
                    .iter()
                    .positions(|it| it.thoughts.iter().any(|it| own.thoughts.contains(it)))
                    .collect_vec(),
            ),
            motivators: set_of(&own.motivators),
            builds_on: set_of(&own.builds_on),
        });
        let matters = (!points.is_empty()).then(|| task.actions_that_affect_the_plot())?;
        Some(Self {
            levers: levers(&task.world.drama),
            authored: interventions.len(),
            traits: traits.collect(),
            subplots: subplots.len(),
            player_goals: player_goals
                .iter()
                .map(|it| (set_of(&it.from), set_of(&it.until)))
                .collect(),
            may_bring: may_bring(task),
            needs_other_characters: task.actions_of(Side::Manager).any(|it| matters.contains(it)),
            matters,
        })
    }

    /// Synthetic interventions come with no explanation, so a person meets them only where the author wrote
    /// none. Even then none is a causer, which would make their moves for them.
    pub fn suit_a_person(&mut self) {
        match self.authored {
            0 => self.levers.retain(|it| it.influence != Influence::Cause),
            authored => self.levers.truncate(authored),
        }
    }

    /// The points, other than those that have `happened`, that hold after an action.
    #[inline]
    pub(crate) fn brought(
        &self,
        task: &Task,
        action: ActionId,
        after: &[u64],
        happened: Points,
    ) -> Points {
        holding(task, after, self.may_bring[action] & !happened)
    }
}

pub(super) fn holding(task: &Task, state: &[u64], among: Points) -> Points {
    members(among)
        .filter(|&point| task.holds(state, task.plot_point(point)))
        .fold(0, |set, point| set | 1 << point)
}

fn levers(drama: &Drama) -> Vec<Lever> {
    let authored = drama.interventions.iter().map(|it| Lever {
        name: it.name.to_string(),
        influence: it.influence,
        point: it.point,
        strength: it.strength.0,
        cost: it.cost.0,
        text: it.text.clone(),
    });
    let kinds = [Influence::Cause, Influence::TemporarilyDeny, Influence::ReEnable];
    let synthetic = itertools::iproduct!(drama.points.iter().enumerate(), kinds).map(
        |((point, it), influence)| {
            let name = format!("{} {}", &influence.keyword()[1..], it.name);
            Lever {
                name,
                influence,
                point,
                strength: 1.0,
                cost: influence.usual_cost(),
                text: None,
            }
        },
    );
    authored.chain(synthetic.filter(|_| drama.has_synthetic_interventions)).collect()
}

fn may_bring(task: &Task) -> IdVec<ActionId, Points> {
    let (mut readers, mut derived) = (vec![0; task.variables.len()], 0);
    for point in 0..task.world.drama.points.len() {
        task.plot_point(point).visit(&mut |fact| {
            *(if task.variables[fact.variable()].is_derived {
                &mut derived
            } else {
                &mut readers[fact.variable()]
            }) |= 1 << point;
        });
    }
    let actions = task.actions().iter();
    actions
        .map(|action| action.writes().fold(derived, |set, (variable, _)| set | readers[variable]))
        .collect()
}
