//! Whether play can get somewhere before some condition has ever held.
//!
//! That is a planning task, in which the condition is a losing ending. Questions about one story are much
//! alike, so every way that is found is kept, and is the first thing tried for the next.

use std::sync::Arc;

use aem_semantics::claims::End;
use aem_semantics::{self as lifted, Cast, World};

use crate::detect::{Detector, Precision};
use crate::report::{Goal, Reason, Root};
use crate::search::shorten;
use crate::task::{Formula, Rules};
use crate::{ActionId, Budget, Engine, Move, Report, Settings, State, Stop, Task, ladder};

/// The most of a check's budget that goes to finding a shorter witness.
const SHORTENING: f64 = 0.003;

/// `None` where it is proved that there is none.
pub(crate) type Way = Result<Option<Vec<Move>>, Stop>;

pub(crate) struct Play {
    pub(crate) actions: Vec<ActionId>,
    /// From the start, for as long as the fluents keep to their ranges.
    pub(crate) states: Vec<State>,
}

pub(crate) struct Inquiry<'t> {
    pub(crate) task: &'t Task,
    pub(super) settings: Settings,
    /// The first has no moves.
    pub(crate) plays: Vec<Play>,
}

impl<'t> Inquiry<'t> {
    pub(crate) fn new(task: &'t Task, settings: Settings) -> Self {
        let start = Play { actions: Vec::new(), states: vec![task.initial_state()] };
        Self { task, settings, plays: vec![start] }
    }

    /// For moves that can be made in turn from the start.
    pub(crate) fn remember(&mut self, moves: &[Move]) {
        let task = self.task;
        let actions = task.number_path(moves);
        if self.plays.iter().all(|play| !play.actions.starts_with(&actions)) {
            let mut states = task.trace(&task.initial_state(), &actions);
            states.truncate(states.iter().take_while(|it| task.outgrown(it).is_none()).count());
            self.plays.push(Play { actions, states });
        }
    }

    /// Moves from the start to where `target` holds, on which `avoided` never does.
    pub(crate) fn way(&mut self, target: &Formula, avoided: &Formula, budget: &mut Budget) -> Way {
        let task = self.task;
        let found = match self.recall(target, avoided, budget)? {
            None if self.cannot_begin(avoided) => None,
            None => self.search(target, avoided, budget)?.map(|moves| task.number_path(&moves)),
            known => known,
        };
        let Some(path) = found else { return Ok(None) };
        let has_arrived =
            |state: &[u64]| task.holds(state, target) && task.outgrown(state).is_none();
        let is_avoided = |state: &[u64]| task.holds(state, avoided);
        let path = shorten(task, &task.initial_state(), path, &has_arrived, &is_avoided, budget);
        let moves = task.name_path(&path);
        self.remember(&moves);
        Ok(Some(moves))
    }

    /// The fewest moves that do what a `way` does, where those are quickly found.
    pub(super) fn shortest_like(
        &self,
        way: Vec<Move>,
        target: &Formula,
        avoided: &Formula,
        budget: &mut Budget,
    ) -> Vec<Move> {
        let task = self.task;
        let found = budget.share(SHORTENING, |budget| {
            budget.spend(600 * task.actions().len())?;
            ladder::shortest_plan(&task.reach_avoid(target, avoided), budget)
        });
        found.ok().flatten().unwrap_or(way)
    }

    /// Whether no play that counts has a first move.
    pub(super) fn cannot_begin(&self, avoided: &Formula) -> bool {
        let task = self.task;
        let start = task.initial_state();
        [avoided, &task.won(), &task.lost_ending()].iter().any(|it| task.holds(&start, it))
    }

    /// The shortest beginning of a known play that will do.
    fn recall(
        &self,
        target: &Formula,
        avoided: &Formula,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let mut ways = Vec::new();
        for play in &self.plays {
            budget.spend(play.states.len() * (10 + target.size() + avoided.size()))?;
            let mut allowed = play.states.iter().take_while(|it| !self.task.holds(it, avoided));
            let length = allowed.position(|state| self.task.holds(state, target));
            ways.extend(length.map(|length| &play.actions[..length]));
        }
        Ok(ways.into_iter().min_by_key(|way| way.len()).map(<[_]>::to_vec))
    }

    fn search(&self, target: &Formula, avoided: &Formula, budget: &mut Budget) -> Way {
        budget.spend(600 * self.task.actions().len())?;
        let question = self.task.reach_avoid(target, avoided);
        if self.settings.engine == Engine::Auto {
            if budget.keeping(0.8, |budget| is_hopeless(&question, budget)) == Ok(true) {
                return Ok(None);
            }
            if let Ok(found) = budget.keeping(0.5, |budget| ladder::find_plan(&question, budget)) {
                return Ok(found);
            }
            if let Some(way) = budget.keeping(0.5, |it| self.branch_off(target, avoided, it)) {
                return Ok(Some(way));
            }
        }
        match budget.as_a_whole(|budget| self.climb(question, Vec::new(), budget)) {
            Goal::Reachable(plan) => Ok(Some(plan)),
            Goal::Unreachable(_) => Ok(None),
            Goal::Unknown => Err(Stop::Work),
        }
    }

    /// Goes on from late in the longest known play. Endings share most of their way, and a walkthrough may
    /// have got further than any search would.
    fn branch_off(
        &self,
        target: &Formula,
        avoided: &Formula,
        budget: &mut Budget,
    ) -> Option<Vec<Move>> {
        let task = self.task;
        let allowed = |play: &Play| {
            play.states.iter().skip(1).take_while(|state| !task.holds(state, avoided)).count()
        };
        let play = self.plays.iter().max_by_key(|play| allowed(play))?;
        let lengths = [9, 7, 4].map(|tenths| allowed(play) * tenths / 10);
        lengths.into_iter().filter(|&length| length > 0).find_map(|length| {
            let from = &play.states[length];
            let sequel =
                budget.keeping(0.5, |it| ladder::find_way(task, from, target, avoided, it));
            Some([task.name_path(&play.actions[..length]), sequel.ok()??].concat())
        })
    }

    /// The ladder's verdict on a question, whose `goal` as written is for its reason to speak of.
    fn climb(&self, mut question: Task, goal: Vec<lifted::Formula>, budget: &mut Budget) -> Goal {
        // With no player, the ladder does no more than it is asked.
        question.world = Arc::new(World {
            goal: Some(goal),
            endings: Vec::new(),
            cast: Cast::default(),
            ..World::clone(&question.world)
        });
        let is_enough = |report: &Report| report.goal != Goal::Unknown;
        ladder::climb_until(&question, &[], self.settings, budget, &|_| {}, is_enough).goal
    }

    /// Why a condition that is out of reach is so.
    pub(crate) fn reason(
        &self,
        written: &lifted::Formula,
        ground: &Formula,
        budget: &mut Budget,
    ) -> Reason {
        let task = self.task;
        if let Some(end) = budget.keeping(0.5, |budget| self.end_in_the_way(ground, budget)) {
            return Reason::plain(vec![0], Root::Preempted(end));
        }
        // A trail knows nothing of motives.
        if !task.source.is_intentional()
            && let Goal::Unreachable(reason) =
                self.climb(task.reach_avoid(ground, &Formula::FALSE), vec![written.clone()], budget)
        {
            return Reason { parts: vec![0], ..*reason };
        }
        Reason::plain(vec![0], Root::Never)
    }

    /// The first that is met on a way to the condition, if there would be one did the story never end.
    fn end_in_the_way(&self, condition: &Formula, budget: &mut Budget) -> Option<End> {
        let task = self.task;
        let goal = vec![condition.clone()];
        let endless = task.with_rules(Rules { goal, endings: Vec::new(), ..task.rules.clone() });
        let way = task.number_path(&ladder::find_plan(&endless, budget).ok()??);
        let states = task.trace(&task.initial_state(), &way);
        states.iter().find_map(|state| task.ends_at(state).first().copied())
    }
}

fn is_hopeless(question: &Task, budget: &mut Budget) -> Result<bool, Stop> {
    let task = question.coarsened().as_ref().map_or(question, |(coarse, _)| coarse).relevant();
    Detector::new(&task, budget)?.is_dead(&task.initial_state(), Precision::Counted, budget)
}
