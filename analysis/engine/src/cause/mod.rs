//! Why a way in is fatal.
//!
//! Its formula proves that it is, and this finds the story behind that: the thing that is lost or the
//! counter that runs short, and the chain by which a win needed it. Ways in that lose the same thing have
//! one cause. No verdict depends on any of this, so what the budget does not cover is left unsaid.

mod circumstances;
mod landmark;
mod prospects;
mod shortage;
mod stake;

use self::landmark::Landmarks;
use crate::explain::loss::{self, Prospects};
use crate::report::{Explanation, Loss, WayIn};
use crate::search::Relaxation;
use crate::{Budget, State, Stop, Task};

/// The part of a search's effort that explaining its ways in may have.
pub(crate) const EFFORT: f64 = 0.04;

/// The witness of a way in, played out.
struct Fall<'t> {
    task: &'t Task,
    states: Vec<State>,
}

impl Fall<'_> {
    fn before(&self) -> &State {
        &self.states[self.states.len() - 2]
    }

    fn after(&self) -> &State {
        &self.states[self.states.len() - 1]
    }
}

/// Keeps its work, since a search announces most ways in many times.
pub(crate) struct Investigator<'t> {
    task: &'t Task,
    relaxation: Option<Relaxation<'t>>,
    landmarks: Landmarks<'t>,
    explained: Vec<WayIn>,
}

impl<'t> Investigator<'t> {
    pub(crate) fn new(task: &'t Task) -> Self {
        Self { task, relaxation: None, landmarks: Landmarks::new(task), explained: Vec::new() }
    }

    /// Towards any win.
    pub(crate) fn relaxation(&mut self, budget: &mut Budget) -> Result<&mut Relaxation<'t>, Stop> {
        let task = self.task;
        let is_new = self.relaxation.is_none();
        let relaxation = self.relaxation.get_or_insert_with(|| Relaxation::new(task, &task.win));
        budget.spend(if is_new { relaxation.size() } else { 0 })?;
        Ok(relaxation)
    }

    /// Fills in the loss and the explanation of each.
    pub(crate) fn explain(&mut self, ways_in: &mut [WayIn], budget: &mut Budget) {
        let count = ways_in.len();
        for (done, way_in) in ways_in.iter_mut().enumerate() {
            let is_the_same = |it: &&WayIn| {
                (&it.witness, &it.cases[0], it.is_blamed)
                    == (&way_in.witness, &way_in.cases[0], way_in.is_blamed)
            };
            if let Some(known) = self.explained.iter().find(is_the_same) {
                way_in.loss = known.loss.clone();
                way_in.explanation = known.explanation.clone();
                continue;
            }
            // The first ones may have more than their share, since most take far less.
            let kept = 1.0 - (3.0 / (count - done + 2) as f64);
            if budget.keeping(kept, |budget| self.investigate(way_in, budget)).is_ok() {
                self.explained.push(way_in.clone());
            }
        }
    }

    fn investigate(&mut self, way_in: &mut WayIn, budget: &mut Budget) -> Result<(), Stop> {
        let task = self.task;
        let states = task.trace(&task.initial_state(), &task.number_path(&way_in.witness));
        let fall = Fall { task, states };
        way_in.explanation = Explanation {
            circumstances: circumstances::of(&fall, &way_in.cases[0]),
            ..Explanation::default()
        };
        let has_a_chain = way_in.is_blamed && way_in.missing_motive.is_none();
        let outcome = if has_a_chain { self.find_chain(&fall, way_in, budget) } else { Ok(()) };
        way_in.explanation.key_steps = circumstances::key_steps(&fall, &way_in.explanation);
        outcome
    }

    fn find_chain(
        &mut self,
        fall: &Fall<'_>,
        way_in: &mut WayIn,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let relaxation = self.relaxation(budget)?;
        let earlier = prospects::relaxed(fall.task, relaxation, fall.before(), budget)?;
        let later = prospects::relaxed(fall.task, relaxation, fall.after(), budget)?;
        way_in.loss = find_loss(fall, &earlier, &later, budget)?;
        let mut exact = None;
        if way_in.loss.is_none() {
            exact = budget.keeping(0.6, |budget| prospects::exact(fall.task, fall.after(), budget));
        }
        if let Some(later) = &exact {
            way_in.loss = find_loss(fall, &earlier, later, budget)?;
        }

        let explanation = &mut way_in.explanation;
        if let Some(loss) = &way_in.loss {
            stake::find(fall, loss, explanation);
        } else {
            shortage::find(fall, &earlier, exact.as_ref(), explanation, budget)?;
        }
        if let Some(chain) = way_in.chain() {
            // It can cost far more than the chain, and tells less.
            let landmark = budget.keeping(0.7, |it| self.landmarks.find(chain, it));
            way_in.explanation.landmark = landmark.ok().flatten();
        }
        Ok(())
    }
}

fn find_loss(
    fall: &Fall<'_>,
    earlier: &Prospects<'_>,
    later: &Prospects<'_>,
    budget: &mut Budget,
) -> Result<Option<Box<Loss>>, Stop> {
    let end = loss::End::HeldIn(fall.before());
    Ok(loss::trace(earlier, later, end, fall.after(), budget)?.map(Box::new))
}
